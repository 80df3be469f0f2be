//! A fan against its rays, one by one.

use std::f64::consts::TAU;

use narrowphase::prelude::*;

use super::scenes::{Scene, narrow};
use super::seeds;

in_both_precisions!(a_fan_has_the_bits_of_its_rays);

fn a_fan_has_the_bits_of_its_rays<T: Real>() {
    let (mut hits, mut outcomes) = (Vec::new(), [0; 3]);
    for seed in seeds(60) {
        let mut scene = Scene::<T>::new(seed);
        for round in 0..6 {
            let (eye, count) = (scene.eye(), [3, 90, 360, 600][scene.random.usize(..4)]);
            let (first, arc) = (TAU * scene.random.f64(), [TAU, 0.5][round % 2]);
            let direction = |index| match round {
                // On a lattice these pass through corners and along seams.
                0 | 1 => narrow([(); 2].map(|()| f64::from(scene.random.i8(-6..=6)))),
                2 => narrow(
                    [(); 2]
                        .map(|()| (scene.random.f64() - 0.5) * 10f64.powi(scene.random.i32(-9..3))),
                ),
                _ => {
                    let (sin, cos) = (first + arc * f64::from(index) / f64::from(count)).sin_cos();
                    narrow([cos, sin])
                }
            };
            let directions: Vec<[T; 2]> = (0..count).map(direction).collect();
            let limit =
                T::from_double([f64::INFINITY, 30.0, 4.0, 1.0, f64::NAN][scene.random.usize(..5)]);
            let is_shown = |handle: ColliderHandle, _: &Collider<T>| handle.index() % 7 != 3;
            let view = scene.world.query().matching(&is_shown);
            view.cast_rays(eye, &directions, limit, &mut hits).unwrap();
            assert_eq!(hits.len(), directions.len());
            for (direction, hit) in directions.iter().zip(&hits) {
                let alone = view.cast_ray(Ray::new(eye, direction).unwrap(), limit);
                assert_eq!(
                    *hit, alone,
                    "scene {seed}, from {eye:?} along {direction:?} until {limit}"
                );
                outcomes[hit.map_or(0, |it| 1 + usize::from(it.hit.time > T::zero()))] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}

#[test]
fn a_fan_allocates_nothing() {
    let directions: Vec<_> =
        (0..1000_u16).map(|it| f32::from(it).sin_cos().into()).collect::<Vec<[f32; 2]>>();
    let mut hits = Vec::with_capacity(directions.len());
    for seed in 0..10 {
        let mut scene = Scene::<f32>::new(seed);
        let eye = scene.point();
        let mut look = || scene.world.query().cast_rays(eye, &directions, 30.0, &mut hits).unwrap();
        // The first query on a compound works out its boundary.
        look();
        assert_eq!(allocation_counter::measure(look).count_total, 0);
    }
}

#[test]
fn a_bad_fan_is_named_and_changes_nothing() {
    let (world, mut hits) = (Scene::<f32>::new(0).world, vec![None; 5]);
    let mut message = |origin, direction| {
        let directions = [[1.0, 0.0], direction];
        world.query().cast_rays(origin, &directions, 1.0, &mut hits).unwrap_err().to_string()
    };
    assert_eq!(message([f32::NAN, 0.0], [0.0, 1.0]), "`origin` must be finite, but is NaN");
    assert_eq!(
        message([0.0, 0.0], [0.0, f32::INFINITY]),
        "`directions[1]` must be finite, but is inf"
    );
    assert_eq!(hits.len(), 5);
}
