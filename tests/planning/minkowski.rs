//! Minkowski sums, judged by the hull of all sums of vertices and by brute-force distances.

use super::blobs::*;
use fastrand::Rng;
use narrowphase::geometry::convex_hull;
use narrowphase::minkowski::{self, Posed, Reflected, Sum, Swept};
use narrowphase::prelude::*;

in_both_precisions!(
    sum_on_a_lattice_is_exactly_the_hull_of_vertex_sums,
    sum_is_the_hull_of_vertex_sums_to_rounding,
    sum_stays_strictly_convex_when_rounding_swallows_a_term,
    difference_holds_the_origin_when_the_shapes_intersect,
    concave_sums_measure_like_their_terms,
    implicit_sums_measure_like_explicit_ones,
    implicit_sums_rest_on_two_points,
);

fn vertex_sums<T: Real>(a: &[Point2<T>], b: &[Point2<T>]) -> Vec<Point2<T>> {
    a.iter().flat_map(|a| b.iter().map(move |b| a + b.coords)).collect()
}

fn sum_at_origin<T: Real>(a: &ConvexPolygon<T>, b: &ConvexPolygon<T>) -> ConvexPolygon<T> {
    minkowski::sum(a.at(Pose::IDENTITY), b.at(Pose::IDENTITY)).unwrap()
}

fn sum_on_a_lattice_is_exactly_the_hull_of_vertex_sums<T: Real>() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5_000 {
        let [a, b] = [(); 2].map(|()| {
            let (count, size) = (rng.usize(1..12), [rng.i32(0..6), rng.i32(0..6)]);
            let point = |_| size.map(|size| real::<T>(rng.i32(-size..=size).into()));
            ConvexPolygon::hull((0..count).map(point)).unwrap()
        });
        let expected = convex_hull(vertex_sums(a.vertices(), b.vertices())).unwrap();
        assert_eq!(sum_at_origin(&a, &b).vertices(), expected, "{a:?} + {b:?}");
    }
}

/// Each core is within `bound` of the other.
fn assert_same_core(a: &Blob, b: &Blob, bound: f64) {
    for (a, b) in [(a, b), (b, a)] {
        for &corner in &a.corners {
            let excess = Blob::point(corner).distance(b) + b.radius;
            assert!(excess <= bound, "{corner} is {excess} outside {b:?}");
        }
    }
}

fn sum_is_the_hull_of_vertex_sums_to_rounding<T: Real>() {
    let mut rng = Rng::with_seed(2);
    for round in 0..3_000 {
        let (a, b) = (random_convex::<T>(&mut rng), random_convex::<T>(&mut rng));
        let (pose_a, pose_b) = (random_pose(&mut rng, 2.0), random_pose(&mut rng, 2.0));
        // A shape plus itself has every side parallel to another.
        let (b, pose_b) = if round % 4 == 0 { (a.clone(), pose_a) } else { (b, pose_b) };
        let sum = minkowski::sum(a.0.at(pose_a), b.0.at(pose_b)).unwrap();
        let sums = vertex_sums(&a.1.at(pose_a).corners, &b.1.at(pose_b).corners);
        let found = Blob::new(sum.vertices(), sum.radius());
        assert_same_core(&found, &Blob::new(&sums, 0.0), 16.0 * epsilon::<T>());
        assert!((found.radius - a.1.radius - b.1.radius).abs() <= epsilon::<T>());
    }
}

fn sum_stays_strictly_convex_when_rounding_swallows_a_term<T: Real>() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let [large, small] = [1.0, epsilon::<T>() * 100f64.powf(rng.f64())].map(|radius| {
            let on_circle = |angle: f64| [angle.cos(), angle.sin()].map(|v| real::<T>(v * radius));
            ConvexPolygon::hull((0..40).map(|_| on_circle(7.0 * rng.f64()))).unwrap()
        });
        let sum = sum_at_origin(&large, &small);
        assert_eq!(sum.vertices(), convex_hull(sum.vertices()).unwrap());
        let sums = Blob::new(&vertex_sums(large.vertices(), small.vertices()), T::zero());
        assert_same_core(&Blob::new(sum.vertices(), T::zero()), &sums, 4.0 * epsilon::<T>());
    }
}

fn difference_holds_the_origin_when_the_shapes_intersect<T: Real>() {
    let mut rng = Rng::with_seed(4);
    let mut verdicts = [0, 0];
    for _ in 0..5_000 {
        let (a, b) = (random_convex::<T>(&mut rng), random_convex::<T>(&mut rng));
        let (pose_a, pose_b) = (random_pose(&mut rng, 1.5), random_pose(&mut rng, 1.5));
        let gap = a.1.at(pose_a).distance(&b.1.at(pose_b));
        if gap.abs() > 64.0 * epsilon::<T>() {
            let (a, b) = (a.0.at(pose_a), b.0.at(pose_b));
            let difference = minkowski::difference(a, b).unwrap();
            let holds = query::contains_point(difference.at(Pose::IDENTITY), Point2::origin());
            assert_eq!((holds, query::intersects(a, b)), (Ok(gap < 0.0), gap < 0.0), "{a:?} {b:?}");
            verdicts[usize::from(gap < 0.0)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1_000), "{verdicts:?}");
}

fn concave_sums_measure_like_their_terms<T: Real>() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..1_000 {
        let (a, b) = (random_shape::<T>(&mut rng), random_shape::<T>(&mut rng));
        let (pose_a, pose_b) = (random_pose(&mut rng, 2.0), random_pose(&mut rng, 2.0));
        let point = random_point::<T>(&mut rng, 4.0);
        let sum = minkowski::compound_sum(a.0.at(pose_a), b.0.at(pose_b)).unwrap();
        let difference = minkowski::compound_difference(a.0.at(pose_a), b.0.at(pose_b)).unwrap();
        // A point `p` is in `a + b` when `a` meets `p - b`, and in `a - b` when it meets `p + b`.
        for (compound, sign) in [(sum, -T::one()), (difference, T::one())] {
            let moved =
                placed(&placed(&b.1, pose_b), Pose::from_cos_sin(point, sign, T::zero()).unwrap());
            let expected = least_distance(&placed(&a.1, pose_a), &moved).max(0.0);
            let probe = Point::new();
            let found = query::distance(
                compound.at(Pose::IDENTITY),
                probe.at(Pose::from_translation(point).unwrap()),
            );
            assert!((wide(found) - expected).abs() <= 64.0 * epsilon::<T>());
            assert_eq!(compound.parts().len(), a.1.len() * b.1.len());
        }
    }
}

fn implicit_sums_measure_like_explicit_ones<T: Real>() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..2_000 {
        let (a, b) = (random_convex::<T>(&mut rng), random_convex::<T>(&mut rng));
        let (pose_b, point) = (random_pose(&mut rng, 1.0), random_point::<T>(&mut rng, 3.0));
        let path = random_point::<T>(&mut rng, 2.0);
        let measure = |shape: Placed<T>| wide(query::project_point(shape, point).unwrap().distance);
        let (map_a, map_b) = (a.0.as_support_map().unwrap(), b.0.as_support_map().unwrap());

        let difference = Sum::new(map_a, Reflected::new(Posed::new(map_b, pose_b)));
        let shift = Pose::from_translation(point).unwrap();
        let expected = a.1.distance(&b.1.at(pose_b).at(shift));
        assert!((measure(difference.at(Pose::IDENTITY)) - expected).abs() <= 64.0 * epsilon::<T>());

        let swept = Swept::new(map_a, path).unwrap();
        let ends = vertex_sums(&a.1.corners, &[Point2::origin(), path.map(wide)]);
        let expected = Blob::new(&ends, a.1.radius).distance(&Blob::point(point));
        assert!((measure(swept.at(Pose::IDENTITY)) - expected).abs() <= 64.0 * epsilon::<T>());
    }
}

fn implicit_sums_rest_on_two_points<T: Real>() {
    let ground = Rectangle::new([real::<T>(50.0), real(1.0)]).unwrap();
    let feet = |shape: &dyn SupportMap<Scalar = T>| {
        let manifolds =
            query::manifolds(shape.at(Pose::IDENTITY), ground.at(pose(0.0, -2.0, 0.0)), real(0.01));
        let points = manifolds.iter().flat_map(|manifold| manifold.points());
        let mut feet: Vec<_> = points.map(|point| wide(point.offset_a.x).round() as i32).collect();
        feet.sort();
        feet
    };
    let square = Rectangle::new([T::one(); 2]).unwrap();
    let ellipse = Ellipse::new([real::<T>(2.0), T::one()]).unwrap();
    let path = [real::<T>(3.0), T::zero()];
    assert_eq!(feet(&Swept::new(square, path).unwrap()), [-1, 4]);
    assert_eq!(feet(&Reflected::new(Swept::new(square, path).unwrap())), [-4, 1]);
    assert_eq!(feet(&Swept::new(square, [T::one(); 2]).unwrap()), [-1, 1]);

    let side = Swept::new(ellipse, path).unwrap().support_edge(-Vector2::y()).unwrap();
    assert_eq!([side.start, side.end], [[0.0, -1.0], [3.0, -1.0]].map(|p| p.map(real).into()));
}

#[test]
fn of_two_nearly_parallel_sides_a_sum_offers_the_flatter() {
    for step in 1..200_u8 {
        let rod = |angle: f32| Segment::new([0.0, 0.0], [angle.cos(), angle.sin()]).unwrap();
        let angle = 0.007 * f32::from(step);
        let (flat, tilted) = (rod(angle), rod(angle + 1e-4));
        let down = Vector2::new(angle.sin(), -angle.cos());
        for sum in [Sum::new(flat, tilted), Sum::new(tilted, flat)] {
            let side = sum.support_edge(down).unwrap();
            assert!((side.end - side.start).dot(&down).abs() < 1e-5, "{step}: {side:?}");
        }
    }
}

#[test]
fn shapes_without_vertices_and_sums_out_of_range_are_refused() {
    let (ball, ellipse) = (Circle::new(1.0f32).unwrap(), Ellipse::new([2.0, 1.0]).unwrap());
    let error = minkowski::sum(ball.at(Pose::IDENTITY), ellipse.at(Pose::IDENTITY)).unwrap_err();
    assert!(error.to_string().starts_with("`b` is curved or endless"), "{error}");
    let row = Compound::new([(ball, Pose::IDENTITY); 3_000]).unwrap();
    let row = row.at(Pose::IDENTITY);
    assert!(minkowski::sum(row, row).unwrap_err().to_string().contains("use `compound_sum`"));
    assert!(matches!(minkowski::compound_sum(row, row), Err(Error::TooMany { .. })));
    let far = ball.at(pose(9e8, 0.0, 0.0));
    assert!(matches!(minkowski::sum(far, far), Err(Error::OutOfRange { .. })));
    assert!(minkowski::difference(far, far).is_ok());
    assert!(matches!(Swept::new(ball, [f32::NAN, 0.0]), Err(Error::NotFinite { .. })));
}

#[cfg(feature = "union")]
mod union {
    use narrowphase::geometry::decompose;

    use super::*;

    in_both_precisions!(union_covers_what_the_shapes_cover);

    fn union_covers_what_the_shapes_cover<T: Real>() {
        let mut rng = Rng::with_seed(7);
        let mut hole_count = 0;
        for _ in 0..20 {
            let shapes: Vec<_> = (0..40)
                .map(|_| (random_shape::<T>(&mut rng), random_pose(&mut rng, 4.0)))
                .collect();
            let blobs: Vec<_> =
                shapes.iter().flat_map(|((_, blobs), at)| placed(blobs, *at)).collect();
            let placed = shapes.iter().map(|((shape, _), pose)| shape.at(*pose));
            let mut pieces = Vec::new();
            for region in minkowski::union(placed, real(0.01)).unwrap() {
                hole_count += region.holes.len();
                let convex = decompose(&region.outline, &region.holes).unwrap();
                pieces.extend(convex.iter().map(|piece| Blob::new(piece, T::zero())));
            }
            for _ in 0..200 {
                let point = [Blob::point(random_point::<f64>(&mut rng, 5.0))];
                let (exact, found) =
                    (least_distance(&blobs, &point), least_distance(&pieces, &point));
                assert!(exact > -1e-5 || found < 1e-5, "missed at {point:?}");
                assert!(exact < 0.01001 || found > 0.0, "added at {point:?}");
            }
        }
        assert!(hole_count > 10);
    }

    #[test]
    fn a_curve_is_enclosed_within_the_excess() {
        let ellipse = Ellipse::new([3.0, 0.5]).unwrap();
        let ellipse = ellipse.at(pose::<f64>(5.0, 1.0, 0.7));
        for excess in [0.3, 1e-2, 1e-4] {
            let outline = minkowski::union([ellipse], excess).unwrap().remove(0).outline;
            for (&start, &end) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                assert!(query::project_point(ellipse, start).unwrap().distance <= excess);
                let side = Segment::new(start, end).unwrap();
                assert!(
                    query::contact(ellipse, side.at(Pose::IDENTITY), 1.0).unwrap().distance > -1e-9
                );
            }
        }
    }

    #[test]
    fn nothing_gives_no_region_and_a_half_plane_an_error() {
        assert_eq!(minkowski::union([], 0.1f32), Ok(vec![]));
        let ground = HalfPlane::new([0.0, 1.0]).unwrap();
        let error = minkowski::union([ground.at(Pose::IDENTITY)], 0.1f32).unwrap_err();
        assert_eq!(error.to_string(), "`shapes[0]` is endless");
    }
}
