//! Queries on concave shapes of growing size. Their cost follows the boundary near the query, so none
//! should grow faster than the shape's boundary does.

use std::f64::consts::TAU;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use narrowphase::prelude::*;

fn ring(count: usize, radius: impl Fn(usize) -> f32) -> Vec<[f32; 2]> {
    let point = |i| {
        let (sin, cos) = (i as f64 * TAU / count as f64).sin_cos();
        [radius(i) * cos as f32, radius(i) * sin as f32]
    };
    (0..count).map(point).collect()
}

fn growth(criterion: &mut Criterion) -> Result<(), Error> {
    let mut group = criterion.benchmark_group("growth");
    group.sample_size(10);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));

    for side in [64, 512, 4096] {
        let map = TileMap::new(vec![true; side * side], side, [1.0_f32, 1.0])?;
        let middle = side as f32 / 2.0 + 0.3;
        group.bench_function(BenchmarkId::new("point in a solid map", side), |bencher| {
            bencher.iter(|| query::project_point(map.at(Pose::IDENTITY), [middle, middle]));
        });
    }
    for count in [10_000, 100_000] {
        let star = Polygon::new(ring(count, |i| if i % 2 == 0 { 1000.0 } else { 500.0 }))?;
        group.bench_function(BenchmarkId::new("point in a star", count), |bencher| {
            bencher.iter(|| query::project_point(star.at(Pose::IDENTITY), [100.0, 50.0]));
        });
    }
    for count in [3_000, 30_000u16] {
        let heights = (0..count).map(|i| (f32::from(i) * 0.05).sin() * 5.0);
        let chain = Chain::from_heights(heights, 1.0, Sides::Both)?;
        let (high, low) = (chain.at(Pose::new([0.3, 25.0], 0.0)?), chain.at(Pose::IDENTITY));
        let fall = Motion::new([0.0, -30.0], 0.01)?;
        group.bench_function(BenchmarkId::new("turning impact of two chains", count), |bencher| {
            bencher.iter(|| query::time_of_impact(high, fall, low, Motion::STILL, 1.0));
        });
    }
    for count in [1_000, 10_000] {
        let half = count as f32 / 3.0;
        let outline = [[-half, -half], [half, -half], [half, half], [-half, half]];
        let cave = Polygon::with_holes(outline, [ring(count, |_| half / 2.0)])?;
        let ground = HalfPlane::new([0.0, 1.0])?;
        let (cave, ground) =
            (cave.at(Pose::IDENTITY), ground.at(Pose::new([0.0, 0.01 - half], 0.0)?));
        group.bench_function(BenchmarkId::new("half-plane under a cave", count), |bencher| {
            bencher.iter(|| query::manifolds(cave, ground, 0.02));
        });
    }
    group.finish();
    Ok(())
}

fn all(criterion: &mut Criterion) {
    growth(criterion).expect("the shapes are valid");
}

criterion_group!(benches, all);
criterion_main!(benches);
