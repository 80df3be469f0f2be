//! Frames and queries of the broadphase.

// Criterion's macros define public functions.
#![allow(missing_docs)]

use std::hint::black_box;
use std::ops::ControlFlow;

use common::boxes::{Corners, KINDS, Kind, Scene};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use narrowphase::broadphase::{BoxHandle, SweepAndPrune};
use narrowphase::{Aabb, Ray};

fn aabb(&[left, bottom, right, top]: &Corners) -> Aabb<f32> {
    Aabb::new([left, bottom], [right, top]).unwrap()
}

fn populate(scene: &Scene) -> (SweepAndPrune<f32>, Vec<BoxHandle>) {
    let mut boxes = SweepAndPrune::new();
    let handles = scene.start.iter().map(|corners| boxes.insert(aabb(corners))).collect();
    boxes.update().unwrap();
    (boxes, handles)
}

fn frames(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("frame");
    for count in [400, 10_000, 100_000] {
        group.throughput(Throughput::Elements(count as u64)).sample_size(20);
        for (name, kind) in KINDS {
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                let scene = Scene::new(kind, count);
                let (mut boxes, handles) = populate(&scene);
                let mut playback = Scene::playback();
                bencher.iter(|| {
                    let frame = &scene.frames[playback.next().unwrap()];
                    for (&index, corners) in scene.movers.iter().zip(frame) {
                        boxes.set_aabb(handles[index as usize], aabb(corners)).unwrap();
                    }
                    boxes.update().unwrap().len()
                });
            });
        }
    }
}

fn queries(criterion: &mut Criterion) {
    let (boxes, _) = populate(&Scene::new(Kind::AllMoving, 100_000));
    let places = Scene::new(Kind::Teleporting, 100_000).frames.swap_remove(0);
    let mut places = places.iter().map(aabb).cycle();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut group = criterion.benchmark_group("query of 100000");
    group.bench_function("region", |bencher| {
        bencher.iter(|| {
            boxes.in_region(places.next().unwrap(), |handle| {
                black_box(handle);
                ControlFlow::<()>::Continue(())
            })
        });
    });
    group.bench_function("all along a ray", |bencher| {
        bencher.iter(|| {
            let direction = [rng.f32() - 0.5, rng.f32() - 0.5];
            let ray = Ray::new(places.next().unwrap().center(), direction).unwrap();
            boxes.cast_ray(ray, 50.0, |handle| {
                black_box(handle);
                f32::INFINITY
            });
        });
    });
    group.bench_function("nearest", |bencher| {
        bencher.iter(|| {
            let place = places.next().unwrap();
            boxes.nearest(place, f32::INFINITY, |handle| {
                black_box(boxes.aabb(handle).unwrap().distance(&place))
            });
        });
    });
}

criterion_group!(benches, frames, queries);
criterion_main!(benches);
