//! Each convex query on 256 random pairs of each kind of shape.

use std::f32::consts::TAU;
use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use narrowphase::prelude::*;

const PAIRS: usize = 256;
const MARGIN: f32 = 0.02;

fn polygon(count: u8) -> Result<Shape<f32>, Error> {
    let angles = (0..count).map(|i| TAU * f32::from(i) / f32::from(count));
    Ok(ConvexPolygon::new(angles.map(|angle| [0.6 * angle.cos(), 0.4 * angle.sin()]))?.into())
}

fn shapes() -> Result<[(&'static str, Shape<f32>); 6], Error> {
    Ok([
        ("circle", Circle::new(0.5)?.into()),
        ("capsule", Capsule::new([-0.4, 0.0], [0.4, 0.0], 0.3)?.into()),
        ("box", Rectangle::new([0.5, 0.4])?.into()),
        ("8-gon", polygon(8)?),
        ("64-gon", polygon(64)?),
        ("ellipse", Ellipse::new([0.6, 0.4])?.into()),
    ])
}

fn queries(criterion: &mut Criterion) {
    let mut rng = fastrand::Rng::with_seed(1);
    // About half of the pairs touch.
    let mut pose = || Pose::new([2.0 * rng.f32(), 2.0 * rng.f32()], TAU * rng.f32()).unwrap();
    let poses: Vec<_> = (0..PAIRS).map(|_| [pose(), pose()]).collect();
    let ray = Ray::new([-1.0, 0.5], [4.0, 1.0]).unwrap();
    let cast = Cast::new([2.0, 0.0]).unwrap();
    let tumble = Motion::new([2.0, 0.0], 1.0).unwrap();

    for (name, shape) in shapes().unwrap() {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(PAIRS as u64));
        group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
        let pairs = || black_box(&poses).iter().map(|&[a, b]| (shape.at(a), shape.at(b)));
        macro_rules! bench {
            ($name:literal, |$a:pat_param, $b:pat_param| $query:expr) => {
                group.bench_function($name, |bencher| {
                    bencher.iter(|| pairs().for_each(|($a, $b)| _ = black_box($query)));
                })
            };
        }
        bench!("intersects", |a, b| query::intersects(a, b));
        bench!("distance", |a, b| query::distance(a, b));
        bench!("contact", |a, b| query::contact(a, b, MARGIN));
        bench!("manifolds", |a, b| query::manifolds(a, b, MARGIN));
        bench!("cast_ray", |a, _| query::cast_ray(ray, a, 1.0));
        bench!("cast_shape", |a, b| query::cast_shape(a, cast, b, 1.0));
        bench!("time_of_impact", |a, b| query::time_of_impact(a, tumble, b, Motion::STILL, 1.0));

        let mut kept = vec![Manifolds::new(); PAIRS];
        group.bench_function("update_manifolds", |bencher| {
            bencher.iter(|| {
                let work = pairs().zip(&mut kept).map(|((a, b), manifolds)| (a, b, manifolds));
                query::update_manifolds(work, MARGIN);
            });
        });
        group.finish();
    }
}

criterion_group!(benches, queries);
criterion_main!(benches);
