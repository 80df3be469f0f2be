//! Questions about one shape: points, bounds and mass; and half-planes.

use std::f64::consts::{PI, TAU};

use narrowphase::prelude::*;
use narrowphase::testing::Pair;

use super::calls::{self, Scalar, V, narrow, scalar, wide};
use super::judge::{FAST, Judge, assert_within, outline, reach, solid};
use super::oracle::Solid;
use super::random::{self, Tally, for_pairs, heading, pose};

in_both_precisions!(
    points_agree_with_the_oracle,
    bounds_are_tight_and_hold_the_shape,
    mass_agrees_with_closed_forms,
    mass_agrees_with_a_fine_outline,
    half_planes_agree_with_the_oracle,
    half_planes_are_apart_only_back_to_back,
);

fn points_agree_with_the_oracle<T: Scalar>() {
    let mut tally = Tally::default();
    for_pairs::<T>(60, &mut |pair, rng| {
        let (ring, _) = outline(&pair.shape_a);
        let local =
            V::from(*rng.choice(&ring).unwrap()) * rng.choice([0.0, 0.5, 1.0, 2.0]).unwrap();
        let near = pair.pose_a.transform_point(narrow(local));
        let point = if rng.bool() { near } else { pair.pose_b.translation().into() };
        let probe = Pair::new(
            pair.shape_a.clone(),
            pair.pose_a,
            Point::new(),
            Pose::from_translation(point).unwrap(),
        );
        let (judge, found) =
            (Judge::new(&probe, FAST), calls::project(pair.a(), point.into()).unwrap());
        judge.check_intersects(query::contains_point(pair.a(), point).unwrap());
        judge.check_normal(found.normal);
        judge.check_signed_distance(found.distance);
        let step = wide(point) - wide(found.point) - wide(found.normal) * judge.distance();
        assert_within("the projection", step.norm(), judge.world_slack());
        tally.add(judge.distance() <= 0.0);
    });
    tally.assert_mixed();
}

fn bounds_are_tight_and_hold_the_shape<T: Scalar>() {
    for_pairs::<T>(30, &mut |pair, _| {
        let (exact, size) = (solid(&pair.shape_a, pair.pose_a), reach(&pair.shape_a));
        let slack = FAST * T::EPSILON * (size + wide(pair.pose_a.translation()).norm());
        for shape in [&pair.shape_a, &calls::hidden(&pair.shape_a)] {
            let placed = calls::at(shape, pair.pose_a);
            let (bounds, circle) = (placed.aabb(), placed.bounding_circle());
            for axis in [V::x(), V::y()] {
                assert_within(
                    "min",
                    exact.least_along(axis).error_of(wide(bounds.min()).dot(&axis)),
                    slack,
                );
                assert_within(
                    "max",
                    exact.least_along(-axis).error_of(-wide(bounds.max()).dot(&axis)),
                    slack,
                );
            }
            let (ring, radius) = outline(&pair.shape_a);
            let arm = |&corner: &[f64; 2]| {
                wide(pair.pose_a.transform_point(narrow(corner)) - circle.center).norm()
            };
            let needed = ring.iter().map(arm).fold(0.0, f64::max) + radius;
            assert!(
                (needed - slack..=2.0 * size + slack).contains(&circle.radius.into()),
                "{circle:?}"
            );
        }
    });
}

#[track_caller]
fn assert_mass<T: Scalar>(
    shape: impl Into<Shape<T>>,
    area: f64,
    centroid: [f64; 2],
    inertia: f64,
    fraction: f64,
) {
    let mass = shape.into().mass_properties().unwrap();
    assert_within("the area", mass.area.into() - area, fraction * area);
    assert_within("the centroid", (wide(mass.centroid) - V::from(centroid)).norm(), 4.0 * fraction);
    assert_within("the inertia", mass.inertia.into() - inertia, fraction * inertia);
}

fn mass_agrees_with_closed_forms<T: Scalar>() {
    let (close, two) = (32.0 * T::EPSILON, scalar::<T>(2.0));
    assert_mass::<T>(Point::new(), 0.0, [0.0, 0.0], 0.0, close);
    assert_mass::<T>(
        Segment::new(narrow([1.0, 0.0]), narrow([3.0, 2.0])).unwrap(),
        0.0,
        [2.0, 1.0],
        0.0,
        close,
    );
    assert_mass(Circle::new(two).unwrap(), 4.0 * PI, [0.0, 0.0], 8.0 * PI, close);
    assert_mass::<T>(
        Ellipse::new(narrow([2.0, 1.0])).unwrap(),
        2.0 * PI,
        [0.0, 0.0],
        2.5 * PI,
        close,
    );
    assert_mass::<T>(Rectangle::new(narrow([3.0, 1.0])).unwrap(), 12.0, [0.0, 0.0], 40.0, close);
    let triangle =
        ConvexPolygon::<T>::new([[0.0, 0.0], [3.0, 0.0], [0.0, 6.0]].map(narrow)).unwrap();
    assert_mass(triangle, 9.0, [1.0, 2.0], 22.5, close);

    // A 6 by 4 box, and two half discs whose centroids are 8 / 3π beyond its ends.
    let caps = 8.0 * PI + 4.0 * PI * (9.0 + 6.0 * 8.0 / (3.0 * PI));
    let capsule = Capsule::new(narrow([1.0, -2.0]), narrow([1.0, 4.0]), two).unwrap();
    assert_mass(capsule, 24.0 + 4.0 * PI, [1.0, 1.0], 104.0 + caps, close);

    // Three unit squares in an L.
    let corner =
        [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]].map(narrow::<T>);
    let tiles =
        Shape::from(TileMap::new([true, true, true, false], 2, narrow::<T>([1.0, 1.0])).unwrap());
    let nested = Compound::new([(tiles.clone(), Pose::IDENTITY)]).unwrap();
    for shape in [Polygon::new(corner).unwrap().into(), tiles, nested.into()] {
        assert_mass::<T>(shape, 3.0, [5.0 / 6.0; 2], 11.0 / 6.0, close);
    }
}

fn mass_agrees_with_a_fine_outline<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..100 {
        let points = (0..rng.u32(1..9)).map(|_| narrow::<T>(random::spot(&mut rng, 2.0)));
        let shape = ConvexPolygon::hull(points).unwrap().rounded(scalar(0.1 + rng.f64())).unwrap();
        let rim = |step| {
            let direction = heading(TAU * f64::from(step) / 4096.0);
            wide(shape.support(narrow(direction).into())) + direction * shape.radius().into()
        };
        let (mut area, mut first, mut second) = (0.0, V::zeros(), 0.0);
        for [p, q] in (0..4096).map(|step| [rim(step), rim((step + 1) % 4096)]) {
            area += p.perp(&q) / 2.0;
            first += (p + q) * p.perp(&q) / 6.0;
            second += (p.dot(&p) + p.dot(&q) + q.dot(&q)) * p.perp(&q) / 12.0;
        }
        assert_mass(shape, area, (first / area).into(), second - first.norm_squared() / area, 1e-5);
    }
}

fn half_planes_agree_with_the_oracle<T: Scalar>() {
    let mut tally = Tally::default();
    for_pairs::<T>(40, &mut |pair, rng| {
        let plane = HalfPlane::new(narrow::<T>(heading(TAU * rng.f64()) * 3.0)).unwrap();
        let (ground, origin) = (plane.at(pair.pose_a), wide(pair.pose_a.translation()));
        let (up, body) =
            (wide(pair.pose_a.transform_vector(plane.normal())), solid(&pair.shape_b, pair.pose_b));
        let height = |solid: Solid| solid.moved(-origin, 1.0).least_along(up).value();
        let (expected, slack) = (height(body.clone()), FAST * pair.unit().into());
        for (a, b, normal) in [(ground, pair.b(), up), (pair.b(), ground, -up)] {
            let (contact, manifolds) =
                (calls::nearest(a, b), calls::manifolds(a, b, f64::INFINITY));
            assert_within("the signed distance", contact.distance.into() - expected, slack);
            assert_within("the normal", (wide(contact.normal) - normal).norm(), FAST * T::EPSILON);
            assert_within("the distance", calls::distance(a, b) - expected.max(0.0), slack);
            assert_within(
                "the least separation",
                manifolds[0].separation().into() - expected,
                slack,
            );
            assert!(expected.abs() <= slack || calls::intersects(a, b) == (expected < 0.0));
        }
        if expected > 4.0 * slack {
            let hit = calls::cast(pair.b(), Cast::new(narrow(-up)).unwrap(), ground, f64::INFINITY)
                .unwrap();
            assert_within("the time of a fall", hit.time.into() - expected, 2.0 * slack);
        }
        tally.add(expected <= 0.0);
    });
    tally.assert_mixed();
}

fn half_planes_are_apart_only_back_to_back<T: Scalar>() {
    let [floor, ceiling] = [1.0, -1.0].map(|y| HalfPlane::new(narrow::<T>([0.0, y])).unwrap());
    let gap = |angle| {
        calls::signed_distance(floor.at(Pose::IDENTITY), ceiling.at(pose([7.0, 3.0], angle)))
    };
    assert_eq!([gap(0.0), gap(1e-3)], [3.0, -T::RANGE.into()]);
}
