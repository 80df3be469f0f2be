//! What a world costs as it grows while the work stays the same.

// Criterion's macros define public functions.
#![allow(missing_docs)]

use std::time::Duration;

use allocation_counter::measure;
use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;
use narrowphase::prelude::*;

type World = CollisionWorld<f32, (), [f32; 2]>;

fn at(x: f32, y: f32) -> Pose<f32> {
    Pose::from_translation([x, y]).unwrap()
}

/// Stacks of four boxes on one ground, and the handles of the boxes.
fn resting_boxes(count: usize) -> (World, Vec<ColliderHandle>) {
    let mut world = World::default().with_margin(0.02).unwrap();
    let [ground, parcel] = [count as f32, 0.5].map(|half| Rectangle::new([half, 0.5]).unwrap());
    world.insert(Collider::new(ground, at(0.0, -1.0)).fixed());
    let place = |index: usize| at(2.0 * (index / 4) as f32, (index % 4) as f32);
    let handles =
        (0..count).map(|index| world.insert(Collider::new(parcel, place(index)))).collect();
    world.update().unwrap();
    (world, handles)
}

fn one_mover(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("one among many");
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    for count in [1_000, 40_000, 1_000_000] {
        let (mut world, handles) = resting_boxes(count);
        // The ground has changed once, which must cost the later updates nothing.
        let (ground, _) = world.iter().next().unwrap();
        world.refilter(ground).unwrap();
        world.update().unwrap();
        // The top box of a stack hops, so its pair comes and goes.
        let (hopper, mut heights) = (handles[503], (0..20u8).cycle());
        let x = world[hopper].pose().translation().x;
        group.bench_function(BenchmarkId::new("update", count), |bencher| {
            bencher.iter(|| {
                world
                    .set_pose(hopper, at(x, 3.0 + 0.01 * f32::from(heights.next().unwrap())))
                    .unwrap();
                world.update().unwrap()
            });
        });
        group.bench_function(BenchmarkId::new("contacts of one", count), |bencher| {
            bencher.iter(|| world.contacts_of(handles[501]).count());
        });
    }
}

/// Tries to place circles at random, in a square that is as crowded whatever their number.
fn scattering(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("insert if nothing overlaps");
    group.sample_size(10).warm_up_time(Duration::from_millis(200));
    for tries in [10_000, 300_000] {
        let (ball, side) = (Circle::new(0.5).unwrap(), (4.0 * tries as f32).sqrt());
        group.throughput(Throughput::Elements(tries));
        group.bench_function(BenchmarkId::from_parameter(tries), |bencher| {
            bencher.iter(|| {
                let (mut world, mut random) = (World::default(), Rng::with_seed(1));
                for _ in 0..tries {
                    let pose = at(side * random.f32(), side * random.f32());
                    if world.query().overlapping(ball.at(pose)).len() == 0 {
                        world.insert(Collider::new(ball, pose));
                    }
                }
                world
            });
        });
    }
}

fn snapshots(criterion: &mut Criterion) {
    let (world, _) = resting_boxes(10_000);
    let mut snapshot = world.clone();
    let mut group = criterion.benchmark_group("snapshot of 10000");
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    group.bench_function("clone", |bencher| bencher.iter(|| world.clone()));
    group.bench_function("clone_from", |bencher| bencher.iter(|| snapshot.clone_from(&world)));
}

/// Removes all but 100 of 200,000 colliders. It also prints the memory before and after.
fn shrinking(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("shrink 200000 to 100");
    group.sample_size(10).warm_up_time(Duration::from_millis(200));
    for (name, step) in [("the oldest stay", 1), ("scattered ones stay", 2000)] {
        let shrink = |(mut world, handles): (World, Vec<ColliderHandle>)| {
            let leaving =
                (0..).zip(handles).filter(|(index, _)| index % step != 0 || index / step >= 100);
            leaving.for_each(|(_, handle)| _ = world.remove(handle).unwrap());
            world.update().unwrap();
            // The events of that update take memory until the next.
            world.update().unwrap();
            world.shrink_to_fit();
            world
        };
        let (mut full, mut small) = (None, None);
        let before = measure(|| full = Some(resting_boxes(200_000))).bytes_current;
        let after = before + measure(|| small = full.take().map(shrink)).bytes_current;
        println!("{name}: {:.1} MB, then {:.1} MB", before as f64 / 1e6, after as f64 / 1e6);
        group.bench_function(name, |bencher| {
            bencher.iter_batched(|| resting_boxes(200_000), shrink, BatchSize::PerIteration);
        });
    }
}

criterion_group!(benches, one_mover, scattering, snapshots, shrinking);
criterion_main!(benches);
