//! Sums, distance fields, maps and configuration spaces, each at two or more sizes.

use common::scan;
use std::f64::consts::TAU;
use std::hint::black_box;

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use fastrand::Rng;
use narrowphase::minkowski;
use narrowphase::planning::{
    ConfigurationSpace, Coverage, DistanceField, Grid, OccupancyGrid, Robot, Scene,
};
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

fn maps(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("maps");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let robot = Robot::new(Rectangle::new([0.45, 0.3]).unwrap()).unwrap();
    for size in [[400, 240], [2000, 2000]] {
        let (map, id) = (scan::office(size), |job| BenchmarkId::new(job, size[0]));
        let load = || Scene::from_occupancy(&map).unwrap();
        let scene = load();
        let slice = || ConfigurationSpace::conservative(&scene, &robot, 72).unwrap();
        let space = slice();
        let draw = || space.occupancies(*map.grid(), Coverage::WholeCell).map(black_box).count();
        group.bench_function(id("load"), |bencher| bencher.iter(load));
        group.bench_function(id("72 slices"), |bencher| bencher.iter(slice));
        group.bench_function(id("72 grids"), |bencher| bencher.iter(draw));
    }
    let mut rng = Rng::with_seed(1);
    let circle = |_| (Circle::new(0.5).unwrap(), random_pose(&mut rng, [100.0; 2]));
    let scene = Scene::new((0..10_000).map(circle)).unwrap();
    let grid = Grid::new([46.0, 46.0], 0.5, [16, 16]).unwrap();
    group.bench_function("small field among 10,000 circles", |bencher| {
        bencher.iter(|| DistanceField::new(&scene, grid));
    });
    for count in [50, 500] {
        let stick = |_| (Rectangle::new([5.0, 0.001]).unwrap(), random_pose(&mut rng, [4.0; 2]));
        let scene = Scene::new((0..count).map(stick)).unwrap();
        let grid = Grid::new([-4.0, -4.0], 0.5, [24, 24]).unwrap();
        group.bench_function(BenchmarkId::new("field of crossing sticks", count), |bencher| {
            bencher.iter(|| DistanceField::new(&scene, grid));
        });
    }
    group.finish();
}

fn random_pose(rng: &mut Rng, extent: [f32; 2]) -> Pose<f32> {
    Pose::new(extent.map(|side| side * rng.f32()), 7.0 * rng.f32()).unwrap()
}

/// The poses are too many for the part of a table that they touch to stay in the cache.
fn poses(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("poses");
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Elements(100_000));
    let robot = Robot::new(Rectangle::new([0.45, 0.3]).unwrap()).unwrap();
    let wary = robot.clone().with_margin(0.1).unwrap();
    let map = |size| Scene::from_occupancy(&scan::office(size)).unwrap();
    let scenes = [
        ("100 boxes", boxes(100), [30.0; 2]),
        ("small map", map([400, 240]), [20.0, 12.0]),
        ("large map", map([2000, 2000]), [100.0; 2]),
    ];
    for (name, scene, extent) in scenes {
        let mut rng = Rng::with_seed(2);
        let poses: Vec<_> = (0..100_000).map(|_| random_pose(&mut rng, extent)).collect();
        let space = ConfigurationSpace::conservative(&scene, &robot, 72).unwrap();
        group.bench_function(BenchmarkId::new("is_free", name), |bencher| {
            bencher.iter(|| poses.iter().filter(|&&pose| space.is_free(pose)).count());
        });
        for (job, robot) in [("collides", &robot), ("collides with a margin", &wary)] {
            group.bench_function(BenchmarkId::new(job, name), |bencher| {
                bencher.iter(|| poses.iter().filter(|&&pose| scene.collides(robot, pose)).count());
            });
        }
    }
    group.finish();
}

criterion_group!(benches, planning, maps, poses);
criterion_main!(benches);
