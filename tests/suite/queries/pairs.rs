//! Properties of every pair of polygonal and round shapes.

use std::collections::HashSet;
use std::mem::discriminant;

use narrowphase::Core;
use narrowphase::prelude::*;
use narrowphase::testing::{Family, Pair};

use super::calls::{self, Scalar, V, narrow, scalar, wide};
use super::judge::{FAST, GENERAL, Judge, assert_within, outline};
use super::random::{self, Tally, any_pair, for_families, for_pairs};

in_both_precisions!(
    built_in_paths_pass_the_checkers,
    the_general_path_passes_the_checkers,
    borrowed_vertices_pass_the_checkers,
    touching_boxes_and_circles_intersect_exactly,
    swapping_the_shapes_flips_the_answer,
    moving_or_scaling_both_changes_nothing,
    pushing_by_the_depth_separates,
    fast_paths_agree_with_the_general_path,
    warm_stale_and_foreign_caches_are_harmless,
    a_batch_has_the_bits_of_single_calls,
    a_bad_margin_counts_as_zero,
    polygons_of_65_536_vertices_agree_with_the_oracle,
);

fn built_in_paths_pass_the_checkers<T: Scalar>() {
    let (mut tally, mut kinds) = (Tally::default(), HashSet::new());
    for_pairs::<T>(200, &mut |pair, _| {
        let judge = Judge::new(pair, FAST);
        judge.check_pair(pair.a(), pair.b());
        tally.add(calls::intersects(pair.a(), pair.b()));
        kinds.insert([&pair.shape_a, &pair.shape_b].map(discriminant));
    });
    tally.assert_mixed();
    assert_eq!(kinds.len(), 6 * 6);
}

#[test]
fn both_points_of_a_manifold_are_on_a_sliver_with_blunt_corners() -> Result<(), Error> {
    let lower: [[f32; 2]; 4] = [
        [-0.95694035, 1.6323907e-5],
        [-0.8819213, -2.6508587e-5],
        [-0.29028466, -5.381271e-5],
        [0.47139674, -4.9594077e-5],
    ];
    let sliver = ConvexPolygon::hull(lower.into_iter().flat_map(|[x, y]| [[x, y], [-x, -y]]))?;
    let blob = ConvexPolygon::hull([
        [-0.9297765, 0.24541637],
        [-0.9238795, -0.25512227],
        [-0.77051324, -0.42494932],
        [-0.047106452, -0.6659266],
        [0.309017, -0.6340377],
        [0.93544406, -0.2356499],
        [1.0, 0.0],
        [0.79968464, 0.40028015],
        [0.24868989, 0.6457221],
        [-0.43993917, 0.598685],
    ])?;
    for step in -20..=20 {
        let pose = Pose::new([-0.21531741 + 0.04 * step as f32, -0.94058365], -2.4298255)?;
        let pair = Pair::new(sliver.clone(), Pose::IDENTITY, blob.clone(), pose);
        Judge::new(&pair, FAST).check_pair(pair.a(), pair.b());
    }
    Ok(())
}

fn the_general_path_passes_the_checkers<T: Scalar>() {
    for_pairs::<T>(120, &mut |pair, rng| {
        let hidden = calls::general(pair);
        let b = if rng.bool() { hidden.b() } else { pair.b() };
        Judge::new(pair, GENERAL).check_pair(hidden.a(), b);
    });
}

/// Another engine's polygon.
struct Lender<T> {
    vertices: Vec<[T; 2]>,
    radius: T,
}

impl<T: Real> SupportMap for Lender<T> {
    type Scalar = T;

    fn support(&self, _: Vector2<T>) -> Point2<T> {
        unreachable!("the core answers")
    }

    fn radius(&self) -> T {
        self.radius
    }

    fn core(&self) -> Option<Core<'_, T>> {
        Some(Core::polygon(&self.vertices).unwrap())
    }
}

fn borrowed_vertices_pass_the_checkers<T: Scalar>() {
    for_pairs::<T>(60, &mut |pair, rng| {
        let Shape::ConvexPolygon(polygon) = &pair.shape_a else { return };
        let mut vertices: Vec<[T; 2]> =
            polygon.vertices().iter().map(|&vertex| vertex.into()).collect();
        let count = vertices.len();
        vertices.rotate_left(rng.usize(..count));
        if count >= 3 {
            let lender = Lender { vertices, radius: polygon.radius() };
            let is_small = count.max(outline(&pair.shape_b).0.len()) <= 8;
            let judge = Judge::new(pair, if is_small { FAST } else { GENERAL });
            judge.check_pair(lender.at(pair.pose_a), pair.b());
        }
    });
}

fn touching_boxes_and_circles_intersect_exactly<T: Scalar>() {
    let mut count = 0;
    for_families::<T>(&[Family::Touching, Family::Grid], 800, &mut |pair, _| {
        let is_upright = |shape| {
            let (ring, _) = outline(shape);
            ring.iter().zip(ring.iter().cycle().skip(1)).all(|(p, q)| p[0] == q[0] || p[1] == q[1])
        };
        if is_upright(&pair.shape_a)
            && is_upright(&pair.shape_b)
            && Judge::new(pair, 0.0).distance() == 0.0
        {
            count += 1;
            for pair in [pair, &calls::general(pair)] {
                assert!(calls::intersects(pair.a(), pair.b()));
                assert_eq!(calls::distance(pair.a(), pair.b()), 0.0);
                assert!(calls::contact(pair.a(), pair.b(), 0.0).is_some());
                assert_eq!(calls::manifolds(pair.a(), pair.b(), 0.0).len(), 1);
            }
        }
    });
    assert!(count > 100);
}

fn swapping_the_shapes_flips_the_answer<T: Scalar>() {
    for_pairs::<T>(40, &mut |pair, _| {
        let mut contact = calls::nearest(pair.b(), pair.a());
        (contact.point_a, contact.point_b) = (contact.point_b, contact.point_a);
        contact.normal = -contact.normal;
        Judge::new(pair, FAST).check_contact(&contact);
    });
}

fn moving_or_scaling_both_changes_nothing<T: Scalar>() {
    for_pairs::<T>(200, &mut |pair, rng| {
        let before = calls::signed_distance(pair.a(), pair.b());
        let (unit, size) = (pair.unit().into(), pair.unit().into() / T::EPSILON);

        let by = random::any_pose::<T>(rng, size);
        let [pose_a, pose_b] = [pair.pose_a, pair.pose_b].map(|pose| by.compose(pose).unwrap());
        let after = calls::signed_distance(
            calls::at(&pair.shape_a, pose_a),
            calls::at(&pair.shape_b, pose_b),
        );
        let rounding = 4.0 * T::EPSILON * (wide(pair.pose_a.translation()).norm() + size);
        assert_within("the distance, moved", after - before, 2.0 * FAST * unit + rounding);

        let factor = 2f64.powi(rng.i32(-6..=6));
        let shape = |shape: &Shape<T>| shape.scaled(narrow([factor; 2])).unwrap();
        let pose = |pose: Pose<T>| {
            pose.with_translation(pose.translation() * scalar::<T>(factor)).unwrap()
        };
        let scaled = Pair::new(
            shape(&pair.shape_a),
            pose(pair.pose_a),
            shape(&pair.shape_b),
            pose(pair.pose_b),
        );
        let after = calls::signed_distance(scaled.a(), scaled.b()) / factor;
        assert_within("the distance, scaled", after - before, unit);
    });
}

fn pushing_by_the_depth_separates<T: Scalar>() {
    for_pairs::<T>(40, &mut |pair, _| {
        let (contact, judge) = (calls::nearest(pair.a(), pair.b()), Judge::new(pair, 2.0 * FAST));
        let pushed = judge.difference().moved(wide(contact.normal), -contact.distance.into());
        assert_within("the gap after the push", pushed.clearance().value(), judge.slack());
    });
}

fn fast_paths_agree_with_the_general_path<T: Scalar>() {
    for_pairs::<T>(1000, &mut |pair, _| {
        let hidden = calls::general(pair);
        let error = calls::signed_distance(pair.a(), pair.b())
            - calls::signed_distance(hidden.a(), hidden.b());
        assert_within("the general path", error, GENERAL * pair.unit().into());
    });
}

fn warm_stale_and_foreign_caches_are_harmless<T: Scalar>() {
    for_pairs::<T>(24, &mut |pair, rng| {
        let mut judge = Judge::new(pair, FAST);
        let mut stale = pair.clone();
        stale.pose_b = pair.pose_b.compose(random::any_pose(rng, judge.size)).unwrap();
        let earlier = [pair.clone(), stale, any_pair(rng)];
        for (disguise, units) in [(Pair::clone as fn(&_) -> _, FAST), (calls::general, GENERAL)] {
            let now = disguise(pair);
            judge.units = units;
            for earlier in earlier.iter().map(disguise) {
                let mut cache = PairCache::default();
                calls::warm_contact(&mut cache, earlier.a(), earlier.b(), f64::INFINITY);
                judge.check_queries(now.a(), now.b(), cache);
                let mut manifolds = calls::manifolds(earlier.a(), earlier.b(), f64::INFINITY);
                calls::update(&mut manifolds, now.a(), now.b(), 0.0);
                judge.check_manifolds(&manifolds, 0.0);
            }
        }
    });
}

fn a_batch_has_the_bits_of_single_calls<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    for count in [0, 1, 7, 8, 9, random::effort(3000)] {
        let mut pairs: Vec<Pair<T>> = (0..count).map(|_| any_pair(&mut rng)).collect();
        let mut batch = vec![Manifolds::default(); pairs.len()];
        let mut singles = batch.clone();
        for margin in [0.0, 0.05, f64::INFINITY, 0.01] {
            calls::update_all(&mut batch, &pairs, margin);
            for ((pair, batched), single) in pairs.iter_mut().zip(&mut batch).zip(&mut singles) {
                calls::update(single, pair.a(), pair.b(), margin);
                // Unlike `==`, the text tells the two zeros apart.
                assert_eq!(format!("{batched:?}"), format!("{single:?}"), "{pair:?}");
                tally.add(!single.is_empty());
                for manifold in batched.iter_mut().chain(single.iter_mut()) {
                    manifold.points_mut()[0].data += 1;
                }
                let drift =
                    random::pose(random::spot(&mut rng, 0.01), random::within(&mut rng, 0.01));
                pair.pose_b = pair.pose_b.compose(drift).unwrap();
            }
        }
    }
    tally.assert_mixed();
}

fn a_bad_margin_counts_as_zero<T: Scalar>() {
    for_pairs::<T>(20, &mut |pair, _| {
        let (a, b) = (pair.a(), pair.b());
        for margin in [f64::NAN, -1.0, f64::NEG_INFINITY] {
            assert_eq!(calls::contact(a, b, margin), calls::contact(a, b, 0.0));
            assert_eq!(calls::manifolds(a, b, margin), calls::manifolds(a, b, 0.0));
        }
    });
}

fn polygons_of_65_536_vertices_agree_with_the_oracle<T: Scalar>() {
    const COUNT: u32 = 1 << 16;
    let corner =
        |index| random::heading(std::f64::consts::TAU * f64::from(index) / f64::from(COUNT));
    let polygon = ConvexPolygon::<T>::new((0..COUNT).map(|index| narrow(corner(index)))).unwrap();
    assert!(T::EPSILON > 1e-9 || polygon.vertices().len() == COUNT as usize);
    let (disc, mut rng) = (Shape::from(polygon), random::rng());

    // The disc is as good as a circle, but for the height of its arcs over its sides.
    let sag = 1.0 - (std::f64::consts::PI / f64::from(COUNT)).cos();
    let circle = Shape::from(Circle::new(scalar(1.0)).unwrap());
    for round in 0..random::effort(60) {
        let (other, ideal) = match round % 4 {
            0 => (disc.clone(), circle.clone()),
            _ => [random::any_shape(&mut rng)].map(|shape| (shape.clone(), shape))[0].clone(),
        };
        let [pose_a, pose_b] = [(); 2].map(|()| random::any_pose(&mut rng, 1.2));
        let judge = Judge::new(&Pair::new(circle.clone(), pose_a, ideal, pose_b), FAST);
        let contact = calls::nearest(calls::at(&disc, pose_a), calls::at(&other, pose_b));
        assert!(contact.converged);
        let error = judge.exact().error_of(contact.distance.into());
        assert_within("the distance", error, judge.slack() + 2.0 * sag);
    }

    let wedge = ConvexPolygon::new([[0.0, 0.0], [1.0, 0.25], [0.5, 1.0]].map(narrow)).unwrap();
    let pair = Pair::new(disc, Pose::IDENTITY, wedge, random::pose(V::new(0.3, 0.8), 0.4));
    Judge::new(&pair, FAST).check_contact(&calls::nearest(pair.a(), pair.b()));
}
