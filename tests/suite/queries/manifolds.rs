//! What a solver needs of manifolds: two points on a flat contact, steady ids and carried data.

use narrowphase::prelude::*;

use super::calls::{self, Scalar, narrow, scalar, wide};
use super::judge::{GENERAL, assert_within};
use super::random::{self, pose, within};

in_both_precisions!(
    a_flat_contact_has_a_point_at_each_end_of_the_overlap,
    ids_and_data_stay_with_their_points_while_a_body_rests,
    data_follows_a_corner_and_is_dropped_on_parting,
);

/// Shapes with a flat top at y = 0.5 and a flat bottom at y = -0.5, from x = -1 to 1.
fn slabs<T: Scalar>() -> Vec<Shape<T>> {
    let bulging = |count: i32| {
        let rim = (-count..=count).map(|step| f64::from(step) / f64::from(count));
        let points = rim
            .flat_map(|t| [-1.0, 1.0].map(|side| narrow([side * (1.25 - 0.25 * t * t), 0.5 * t])));
        Shape::from(ConvexPolygon::hull(points).unwrap())
    };
    let block = Rectangle::new(narrow([1.0, 0.5])).unwrap();
    vec![
        block.into(),
        Rectangle::new(narrow([1.0, 0.25])).unwrap().rounded(scalar(0.25)).unwrap().into(),
        Capsule::new(narrow([-1.0, 0.0]), narrow([1.0, 0.0]), scalar(0.5)).unwrap().into(),
        ConvexPolygon::new(block.vertices()).unwrap().into(),
        bulging(1),
        bulging(8),
        calls::hidden(&block.into()),
    ]
}

fn for_stacks<T: Scalar>(test: &mut dyn FnMut(&Shape<T>, &Shape<T>)) {
    let slabs = slabs::<T>();
    slabs.iter().for_each(|lower| slabs.iter().for_each(|upper| test(lower, upper)));
}

/// The points from left to right.
fn points<T: Scalar>(manifolds: &Manifolds<T, u32>) -> Vec<query::ManifoldPoint<T, u32>> {
    let mut points = manifolds[0].points().to_vec();
    points.sort_by(|p, q| p.offset_a.x.partial_cmp(&q.offset_a.x).unwrap());
    points
}

fn a_flat_contact_has_a_point_at_each_end_of_the_overlap<T: Scalar>() {
    let slack = 4.0 * GENERAL * T::EPSILON;
    for_stacks::<T>(&mut |lower, upper| {
        for (x, gap, angle) in
            [(0.0, 0.0, 0.0), (0.5, -0.03125, 0.0), (-1.25, 0.03125, 0.0), (0.75, -0.03125, 2.0)]
        {
            let frame = pose::<T>([0.0, 0.0], angle);
            let above = frame.compose(pose([x, 1.0 + gap], 0.0)).unwrap();
            let manifolds =
                calls::manifolds(calls::at(lower, frame), calls::at(upper, above), 0.0625);
            let local = |point: &query::ManifoldPoint<T, u32>| {
                wide(frame.inverse_transform_vector(point.offset_a))
            };
            let mut ends: Vec<_> = manifolds[0].points().iter().map(local).collect();
            ends.sort_by(|p, q| p.x.total_cmp(&q.x));
            assert_eq!(ends.len(), 2, "{lower:?} under {upper:?} at {x}");
            for (end, expected) in ends.iter().zip([x.max(0.0) - 1.0, x.min(0.0) + 1.0]) {
                assert_within("an end", (end.x - expected).hypot(end.y - 0.5), slack);
            }
            for point in manifolds[0].points() {
                assert_within("a separation", point.separation.into() - gap, slack);
            }
        }
    });
}

fn ids_and_data_stay_with_their_points_while_a_body_rests<T: Scalar>() {
    let mut rng = random::rng();
    for_stacks::<T>(&mut |lower, upper| {
        for x in [0.0, 0.5] {
            let mut manifolds = Manifolds::default();
            let mut settle = |manifolds: &mut Manifolds<T, u32>| {
                let [dx, dy, angle] = [(); 3].map(|()| within(&mut rng, 1e-3));
                let above = calls::at(upper, pose([x + dx, 1.0 + dy], angle));
                calls::update(manifolds, calls::at(lower, Pose::IDENTITY), above, 0.02);
            };
            settle(&mut manifolds);
            for (point, data) in manifolds[0].points_mut().iter_mut().zip(1..) {
                point.data = data;
            }
            let labels = |manifolds: &_| {
                points(manifolds).iter().map(|point| (point.id, point.data)).collect::<Vec<_>>()
            };
            let first = labels(&manifolds);
            for _ in 0..100 {
                settle(&mut manifolds);
                assert_eq!(labels(&manifolds), first, "{lower:?} under {upper:?} at {x}");
            }
            assert_eq!(first.len(), 2);
        }
    });
}

fn data_follows_a_corner_and_is_dropped_on_parting<T: Scalar>() {
    let [floor, block] = [[9.0, 0.5], [1.0, 1.0]]
        .map(|half| Shape::from(Rectangle::<T>::new(narrow(half)).unwrap()));
    let mut manifolds = Manifolds::default();
    let mut tip = |angle: f64, lift: f64| {
        let above = pose([0.0, 0.5 + angle.sin() + angle.cos() + lift], angle);
        calls::update(
            &mut manifolds,
            calls::at(&floor, Pose::IDENTITY),
            calls::at(&block, above),
            0.02,
        );
        let point = &mut manifolds.first_mut()?.points_mut()[0];
        point.data += 1;
        Some(point.data)
    };
    // Past an eighth of a turn, another side of the block faces the floor.
    assert_eq!([0.7, 0.75, 0.8, 0.85].map(|angle| tip(angle, 0.0)), [1, 2, 3, 4].map(Some));
    assert_eq!([1.0, 0.0].map(|lift| tip(0.85, lift)), [None, Some(1)]);
}
