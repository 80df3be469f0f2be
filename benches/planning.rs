//! Sums and distance fields at two sizes. Ten times the size should take about ten times as long.

use std::f64::consts::TAU;

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use fastrand::Rng;
use narrowphase::minkowski;
use narrowphase::planning::{DistanceField, Grid, OccupancyGrid, Scene};
use narrowphase::prelude::*;

fn oval(count: usize) -> ConvexPolygon<f64> {
    let angles = (0..count).map(|index| TAU * index as f64 / count as f64);
    ConvexPolygon::hull(angles.map(|angle| [2.0 * angle.cos(), angle.sin()])).unwrap()
}

/// A square of side 30 with about `cells` cells.
fn grid(cells: usize) -> Grid<f32> {
    Grid::new([0.0, 0.0], 30.0 / cells.isqrt() as f32, [cells.isqrt(); 2]).unwrap()
}

fn boxes(count: usize) -> Scene<f32> {
    let mut rng = Rng::with_seed(1);
    let obstacle = |_| {
        let pose = Pose::new([30.0 * rng.f32(), 30.0 * rng.f32()], 7.0 * rng.f32()).unwrap();
        (Rectangle::new([0.2 + rng.f32(), 0.2 + rng.f32()]).unwrap(), pose)
    };
    Scene::new((0..count).map(obstacle)).unwrap()
}

fn planning(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("planning");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for count in [10_000, 100_000] {
        let (oval, turned) = (oval(count), Pose::new([0.0, 0.0], 1.0).unwrap());
        group.throughput(Throughput::Elements(2 * count as u64));
        group.bench_function(BenchmarkId::new("sum", count), |bencher| {
            bencher.iter(|| minkowski::sum(oval.at(Pose::IDENTITY), oval.at(turned)).unwrap());
        });
    }
    let scene = boxes(100);
    for cells in [100_000, 1_000_000] {
        let grid = grid(cells);
        group.throughput(Throughput::Elements(grid.cells().len() as u64));
        group.bench_function(BenchmarkId::new("field of shapes", cells), |bencher| {
            bencher.iter(|| DistanceField::new(&scene, grid));
        });
        let occupied = grid.cells().map(|cell| scene.contains_point(grid.center(cell)).unwrap());
        let occupancy = OccupancyGrid::new(grid, occupied).unwrap();
        group.bench_function(BenchmarkId::new("field of cells", cells), |bencher| {
            bencher.iter(|| DistanceField::from_occupancy(&occupancy));
        });
    }
    group.finish();
}

criterion_group!(benches, planning);
criterion_main!(benches);
