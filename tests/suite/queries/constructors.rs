//! What constructors refuse, and the untidy input that they accept.

use std::fmt::Debug;

use narrowphase::Core;
use narrowphase::geometry::MAX_VERTICES;
use narrowphase::prelude::*;

use super::calls::{Scalar, V, narrow, scalar, wide};
use super::judge::assert_within;
use super::random::{self, heading};

in_both_precisions!(
    bad_numbers_are_refused_by_name,
    bad_outlines_are_refused_by_vertex,
    untidy_polygons_equal_tidy_ones,
    flat_polygons_are_segments_or_points,
    poses_are_accurate_and_normalised,
    poses_invert_and_relate,
    rectangles_take_half_extents_or_a_size,
);

#[track_caller]
fn assert_refused(result: Result<impl Debug, Error>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

fn bad_numbers_are_refused_by_name<T: Scalar>() {
    let (one, fine) = (scalar::<T>(1.0), narrow::<T>([1.0, 2.0]));
    let triangle = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(narrow::<T>);
    let causes = [
        (f64::NAN, "NaN"),
        (f64::INFINITY, "inf"),
        (-f64::INFINITY, "-inf"),
        (2.0 * T::RANGE.into(), "between"),
    ];
    for (bad, cause) in causes.into_iter().chain([(-1.0, "but is -1")]) {
        let bad = scalar::<T>(bad);
        assert_refused(Circle::new(bad), &["`radius`", cause]);
        assert_refused(Capsule::new(fine, fine, bad), &["`radius`", cause]);
        assert_refused(Rectangle::new([one, bad]), &["`half_extents[1]`", cause]);
        assert_refused(Rectangle::new(fine).unwrap().rounded(bad), &["`radius`", cause]);
        assert_refused(Ellipse::new([bad, one]), &["`half_extents[0]`", cause]);
        assert_refused(Core::rectangle([bad, one]), &["`half_extents[0]`", cause]);
        assert_refused(ConvexPolygon::new(triangle).unwrap().rounded(bad), &["`radius`", cause]);
        assert_refused(Cast::new(fine).unwrap().with_skin(bad), &["`skin`", cause]);
    }
    for (bad, cause) in causes {
        let point = [one, scalar(bad)];
        let list = [triangle[0], triangle[1], point];
        assert_refused(Segment::new(point, fine), &["`a`", cause]);
        assert_refused(Capsule::new(fine, point, one), &["`b`", cause]);
        assert_refused(ConvexPolygon::new(list), &["`vertices[2]`", cause]);
        assert_refused(ConvexPolygon::hull(list), &["`points[2]`", cause]);
        assert_refused(Core::polygon(&list), &["`vertices[2]`", cause]);
        assert_refused(Polygon::new(list), &["`outline[2]`", cause]);
        assert_refused(Chain::open(list, Sides::Both), &["`points[2]`", cause]);
        assert_refused(Pose::new(point, one), &["`translation`", cause]);
        assert_refused(Ray::new(point, fine), &["`origin`", cause]);
        assert_refused(Ray::new(fine, point), &["`direction`", cause]);
        assert_refused(Cast::new(point), &["`velocity`", cause]);
        assert_refused(Motion::new(fine, point[1]), &["`angular_velocity`", cause]);
        assert_refused(Motion::STILL.about(point), &["`center`", cause]);
        assert_refused(
            super::calls::project(Point::new().at(Pose::IDENTITY), point),
            &["`point`", cause],
        );
    }
    let zero = scalar::<T>(0.0);
    assert_refused(Pose::new(fine, scalar(f64::NAN)), &["`angle`", "NaN"]);
    assert_refused(Pose::from_cos_sin(fine, zero, zero), &["`rotation`", "zero"]);
    assert_refused(HalfPlane::new([zero, zero]), &["`normal`", "zero"]);
    assert_refused(Shape::from(Point::new()).scaled([one, zero]), &["`scale", "zero"]);
    assert_refused(TileMap::new([true; 5], 2, fine), &["5 cells", "rows of 2"]);
    assert_refused(
        Compound::new([(HalfPlane::new(fine).unwrap(), Pose::IDENTITY)]),
        &["`parts[0]`"],
    );
    assert!(T::RANGE.into() >= 1e9 && Circle::new(T::RANGE).is_ok());
}

fn polygon<T: Scalar>(outline: &[[f64; 2]]) -> Result<ConvexPolygon<T>, Error> {
    ConvexPolygon::new(outline.iter().map(|&vertex| narrow::<T>(vertex)))
}

fn bad_outlines_are_refused_by_vertex<T: Scalar>() {
    let dented = |depth: f64| [[0.0, 0.0], [4.0, 0.0], [4.0, 3.0], [2.0, 3.0 - depth], [0.0, 3.0]];
    assert_refused(polygon::<T>(&[]), &["`vertices`", "at least 1"]);
    assert_refused(polygon::<T>(&dented(1.0)), &["concave", "vertex 3", "[2.0, 2.0]"]);
    assert_refused(polygon::<T>(&dented(1e-4)), &["concave", "vertex 3"]);
    assert_eq!(polygon::<T>(&dented(4e-5)), polygon(&dented(0.0)));
    assert_refused(
        polygon::<T>(&[[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]),
        &["crosses itself"],
    );
    let pentagram = [0.0, 2.0, 4.0, 1.0, 3.0].map(|tip| heading(tip * 1.2566).into());
    assert_refused(polygon::<T>(&pentagram), &["crosses itself"]);
    assert_refused(Core::polygon(&pentagram.map(narrow::<T>)), &["crosses itself"]);
    assert_refused(Core::polygon(&dented(1.0).map(narrow::<T>)), &["concave", "vertex 3"]);
    let endless = std::iter::repeat(narrow::<T>([0.0, 0.0]));
    assert_refused(ConvexPolygon::new(endless), &["`vertices`", &MAX_VERTICES.to_string()]);
}

fn untidy_polygons_equal_tidy_ones<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..random::effort(2000) {
        // In 64ths, so that midpoints are exact.
        let points = (0..rng.u32(3..30))
            .map(|_| narrow::<T>((random::spot(&mut rng, 99.0)).map(f64::round) / 64.0));
        let tidy = ConvexPolygon::hull(points).unwrap();
        let ring: Vec<V> = tidy.vertices().iter().map(|&vertex| wide(vertex)).collect();
        let mut outline: Vec<[f64; 2]> = Vec::new();
        for (start, end) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            outline.extend(vec![<[f64; 2]>::from(*start); rng.usize(1..=2)]);
            outline.extend(rng.bool().then(|| <[f64; 2]>::from((start + end) / 2.0)));
        }
        let first = rng.usize(..outline.len());
        outline.rotate_left(first);
        outline.extend(rng.bool().then_some(outline[0]));
        if rng.bool() {
            outline.reverse();
        }
        assert_eq!(polygon(&outline), Ok(tidy), "{outline:?}");
    }
}

fn flat_polygons_are_segments_or_points<T: Scalar>() {
    let corners = |outline: &[[f64; 2]]| -> Vec<[f64; 2]> {
        polygon::<T>(outline)
            .unwrap()
            .vertices()
            .iter()
            .map(|&vertex| wide(vertex).into())
            .collect()
    };
    assert_eq!(corners(&[[1.0, 2.0]; 3]), [[1.0, 2.0]]);
    assert_eq!(
        corners(&[[1.0, 1.0], [3.0, 3.0], [0.0, 0.0], [2.0, 2.0]]),
        [[0.0, 0.0], [3.0, 3.0]]
    );
}

fn poses_are_accurate_and_normalised<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..2000 {
        let angle = scalar::<T>(random::within(&mut rng, 1.0) * 10f64.powi(rng.i32(-3..6)));
        let (expected, length) = (heading(angle.into()), 10f64.powi(rng.i32(-20..20)));
        let ([cos, sin], origin) = (narrow::<T>(expected * length), narrow::<T>([0.0; 2]));
        for pose in
            [Pose::new(origin, angle).unwrap(), Pose::from_cos_sin(origin, cos, sin).unwrap()]
        {
            assert_within(
                "the rotation",
                (wide([pose.cos(), pose.sin()]) - expected).norm(),
                2.0 * T::EPSILON,
            );
        }
    }
}

#[test]
fn an_error_prints_a_number_as_it_was_written() {
    let messages = [Circle::new(-0.1_f32).unwrap_err(), Circle::new(-0.1_f64).unwrap_err()];
    for message in messages.map(|error| error.to_string()) {
        assert!(message.ends_with("but is -0.1"), "{message}");
    }
}

fn poses_invert_and_relate<T: Scalar>() {
    let mut rng = random::rng();
    for _ in 0..100 {
        let [frame, pose] = [(); 2].map(|()| random::any_pose::<T>(&mut rng, 10.0));
        let point = narrow::<T>(random::spot(&mut rng, 10.0));
        let in_world = pose.transform_point(point);
        let back = pose.inverse().unwrap().transform_point(in_world);
        assert_within("the point", (wide(back) - wide(point)).norm(), 256.0 * T::EPSILON);
        let by_frame =
            frame.transform_point(pose.relative_to(frame).unwrap().transform_point(point));
        assert_within("the point", (wide(by_frame) - wide(in_world)).norm(), 256.0 * T::EPSILON);
    }
    let corner = Pose::new([T::RANGE; 2], T::from_double(0.7)).unwrap();
    assert_refused(corner.inverse(), &["`translation`", "between"]);
}

fn rectangles_take_half_extents_or_a_size<T: Scalar>() {
    let rectangle = Rectangle::from_size(narrow::<T>([3.0, 1.0])).unwrap();
    assert_eq!(rectangle.half_extents().map(T::to_double), V::new(1.5, 0.5));
    assert_eq!(Rectangle::from_half_extents(narrow([1.5, 0.5])), Ok(rectangle));
    assert_refused(Rectangle::from_size(narrow::<T>([1.0, -1.0])), &["`size[1]`", "but is -1"]);
}
