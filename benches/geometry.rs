//! Hulls and decompositions at two sizes. Ten times the vertices should take little more than ten
//! times as long.

use std::f64::consts::TAU;

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use narrowphase::geometry::{convex_hull, decompose};

const SIZES: [usize; 2] = [10_000, 100_000];

type Outline = Vec<[f64; 2]>;

fn polar(radius: f64, turns: f64) -> [f64; 2] {
    let (sin, cos) = (TAU * turns).sin_cos();
    [radius * cos, radius * sin]
}

/// A flower of seven petals.
fn smooth(count: usize) -> Outline {
    let turns = (0..count).map(|i| i as f64 / count as f64);
    turns.map(|turns| polar(100.0 + 30.0 * (7.0 * TAU * turns).sin(), turns)).collect()
}

/// Spikes of random length.
fn star(count: usize) -> Outline {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..count).map(|i| polar(50.0 + 50.0 * rng.f64(), i as f64 / count as f64)).collect()
}

/// A band with a hundred vertices a turn on each bank.
fn spiral(count: usize) -> Outline {
    let turns = (0..count / 2).map(|i| i as f64 / 100.0);
    let bank = |start: f64| turns.clone().map(move |turns| polar(start + turns, turns));
    bank(1.5).chain(bank(1.0).rev()).collect()
}

/// Teeth that point along x, so that the sweep line cuts all of them at once.
fn comb(count: usize) -> Outline {
    let tooth = |y: f64| [[0.0, y], [100.0, y], [100.0, y + 1.0], [0.0, y + 1.0]];
    let teeth = (0..count / 4).flat_map(|i| tooth(2.0 * i as f64));
    teeth.chain([[-1.0, count as f64 / 2.0], [-1.0, 0.0]]).collect()
}

fn geometry(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("geometry");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for count in SIZES {
        group.throughput(Throughput::Elements(count as u64));
        let outlines = [smooth, star, spiral, comb].map(|outline| outline(count));
        for (name, outline) in ["smooth", "star", "spiral", "comb"].into_iter().zip(&outlines) {
            group.bench_function(BenchmarkId::new(format!("decompose {name}"), count), |bencher| {
                bencher.iter(|| decompose(outline, []).unwrap());
            });
        }
        let points = star(count);
        group.bench_function(BenchmarkId::new("hull", count), |bencher| {
            bencher.iter(|| convex_hull(&points).unwrap());
        });
    }
    group.finish();
}

criterion_group!(benches, geometry);
criterion_main!(benches);
