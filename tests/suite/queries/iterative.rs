//! GJK and EPA through their own modules: caps, tolerances, smooth shapes and nonsense.

use std::cell::RefCell;

use fastrand::Rng;
use narrowphase::SupportEdge;
use narrowphase::epa::{Epa, Penetration};
use narrowphase::gjk::{Gjk, Proximity, Status};
use narrowphase::prelude::*;
use narrowphase::testing::Pair;

use super::calls::{self, Scalar, V, narrow, scalar, wide};
use super::judge::{GENERAL, Judge, assert_unit, assert_within};
use super::random::{self, Tally, for_pairs};

in_both_precisions!(
    built_in_shapes_stay_far_from_the_default_caps,
    a_low_cap_gives_honest_bounds,
    a_loose_tolerance_is_kept,
    a_warm_start_saves_iterations,
    a_large_shape_may_err_by_its_size_near_its_origin,
    nonsense_from_a_user_is_marked_and_harmless,
);

fn convex<T: Scalar>(shape: &Shape<T>) -> &dyn SupportMap<Scalar = T> {
    shape.as_support_map().unwrap()
}

fn gjk<T: Scalar>(gjk: Gjk<T>, pair: &Pair<T>, cache: &mut PairCache<T>) -> Proximity<T> {
    gjk.distance(convex(&pair.shape_a), pair.pose_a, convex(&pair.shape_b), pair.pose_b, cache)
}

fn epa<T: Scalar>(epa: Epa<T>, pair: &Pair<T>) -> Penetration<T> {
    let cache = &mut PairCache::default();
    epa.penetration(convex(&pair.shape_a), pair.pose_a, convex(&pair.shape_b), pair.pose_b, cache)
}

#[track_caller]
fn assert_brackets<T: Scalar>([lower, upper]: [T; 2], exact: f64, slack: f64) {
    let is_inside = lower.into() - slack <= exact && exact <= upper.into() + slack;
    assert!(lower <= upper && is_inside, "{exact} is not in {lower}..{upper}");
}

fn built_in_shapes_stay_far_from_the_default_caps<T: Scalar>() {
    for_pairs::<T>(1000, &mut |pair, _| {
        let proximity = gjk(Gjk::new(), pair, &mut PairCache::default());
        assert!(
            proximity.status == Status::Converged && proximity.iterations <= 32,
            "{proximity:?}"
        );
        let penetration = epa(Epa::new(), pair);
        assert!(
            penetration.status == Status::Converged && penetration.iterations <= 512,
            "{penetration:?}"
        );
    });
}

fn a_low_cap_gives_honest_bounds<T: Scalar>() {
    let mut capped = Tally::default();
    for_pairs::<T>(50, &mut |pair, _| {
        let judge = Judge::new(pair, GENERAL);
        let (exact, slack) = (judge.distance(), judge.slack());
        for cap in 0..4 {
            let settings = Gjk::new().with_max_iterations(cap);
            let (a, b, cache) =
                (convex(&pair.shape_a), convex(&pair.shape_b), &mut PairCache::default());
            let early = settings.intersection(a, pair.pose_a, b, pair.pose_b, cache);
            for found in [gjk(settings, pair, &mut PairCache::default()), early] {
                assert!(found.iterations <= cap.max(1));
                assert_brackets([found.lower, found.upper], exact.max(0.0), slack);
                assert!(found.intersects() || exact > -slack, "a cap hid a collision");
                if found.status == Status::Converged {
                    judge.check_intersects(found.intersects());
                }
            }
            for settings in [Epa::new().with_gjk(settings), Epa::new().with_max_iterations(cap)] {
                let found = epa(settings, pair);
                assert_brackets([found.lower, found.upper], exact, slack);
                let gap = judge.difference().least_along(wide(found.normal));
                assert_within("the gap along the normal", gap.error_of(found.lower.into()), slack);
                capped.add(found.status == Status::Capped);
            }
        }
    });
    capped.assert_mixed();
}

fn a_loose_tolerance_is_kept<T: Scalar>() {
    for_pairs::<T>(30, &mut |pair, _| {
        let judge = Judge::new(pair, GENERAL);
        let tolerance = judge.size / 100.0;
        let found =
            gjk(Gjk::new().with_tolerance(scalar(tolerance)), pair, &mut PairCache::default());
        assert_brackets([found.lower, found.upper], judge.distance().max(0.0), judge.slack());
        assert_within(
            "GJK's bracket",
            (found.upper - found.lower).into(),
            tolerance + judge.slack(),
        );
        if let Some(closest) = found.closest {
            let apart = (wide(closest.point_b) - wide(closest.point_a)).norm();
            assert_within("the points' distance", apart - found.upper.into(), judge.world_slack());
        }
        let found = epa(Epa::new().with_tolerance(scalar(tolerance)), pair);
        assert_brackets([found.lower, found.upper], judge.distance(), judge.slack());
        assert_within(
            "EPA's bracket",
            (found.upper - found.lower).into(),
            tolerance + judge.slack(),
        );
    });
}

fn a_warm_start_saves_iterations<T: Scalar>() {
    let (mut cold, mut warm) = (0, 0);
    for_pairs::<T>(50, &mut |pair, _| {
        let mut cache = PairCache::default();
        cold += gjk(Gjk::new(), pair, &mut cache).iterations;
        warm += gjk(Gjk::new(), pair, &mut cache).iterations;
    });
    assert!(2 * warm < cold, "{warm} warm and {cold} cold");
}

/// The top of this dome is its origin, so its support points there are small but not precise.
fn a_large_shape_may_err_by_its_size_near_its_origin<T: Scalar>() {
    let (mut rng, mut tally) = (random::rng(), Tally::default());
    for _ in 0..random::effort(2000) {
        let radius = 2f64.powi(rng.i32(4..=14));
        let center = narrow::<T>([0.0, -radius]);
        let dome = Shape::from(Capsule::new(center, center, scalar(radius)).unwrap());
        let stretch = rng.choice([1.0 / 64.0, 0.5, 2.0]).unwrap();
        let dome = dome.scaled(narrow([stretch, 1.0])).unwrap();
        let (sin, cos) = (random::within(&mut rng, 8.0) / radius).sin_cos();
        let foot = V::new(stretch * sin, cos - 1.0) * radius;
        let (height, ball) = (rng.f64() * 2.0, Circle::new(scalar(1.0)).unwrap());
        let place = random::pose(foot + V::new(sin, stretch * cos).normalize() * height, 1.0);
        let pair = Pair::new(ball, place, dome, Pose::IDENTITY);
        let (expected, slack) = (height - 1.0, GENERAL * pair.unit().into());

        let cache = &mut PairCache::default();
        for _ in 0..2 {
            let contact = calls::warm_contact(cache, pair.a(), pair.b(), f64::INFINITY).unwrap();
            assert!(contact.converged, "{pair:?}");
            assert_within("the signed distance", contact.distance.into() - expected, slack);
            let distance = calls::warm_distance(cache, pair.a(), pair.b());
            assert_within("the distance", distance - expected.max(0.0), slack);
        }
        tally.add(expected <= 0.0);
    }
    tally.assert_mixed();
}

/// Answers with points drawn from a list.
struct Liar<T> {
    answers: Vec<[T; 2]>,
    radius: T,
    rng: RefCell<Rng>,
}

impl<T: Real> SupportMap for Liar<T> {
    type Scalar = T;

    fn support(&self, _: Vector2<T>) -> Point2<T> {
        (*self.rng.borrow_mut().choice(&self.answers).unwrap()).into()
    }

    fn radius(&self) -> T {
        self.radius
    }

    fn support_edge(&self, direction: Vector2<T>) -> Option<SupportEdge<T>> {
        Some(SupportEdge::new(self.support(direction), self.support(direction), u32::MAX))
    }
}

fn nonsense_from_a_user_is_marked_and_harmless<T: Scalar>() {
    let mut rng = random::rng();
    let wild = [[f64::NAN, 0.0], [1.0, f64::INFINITY], [-1e37, 1e37]].map(narrow::<T>);
    let ground = Shape::from(HalfPlane::new(narrow([0.0, 1.0])).unwrap());
    for round in 0..random::effort(3000) {
        let tame = (0..[0, 3, 40][round as usize % 3]).map(|_| narrow(random::spot(&mut rng, 2.0)));
        let mut answers: Vec<[T; 2]> = tame.collect();
        let is_always_wild = answers.is_empty();
        answers.extend(rng.choice(wild).filter(|_| is_always_wild || rng.bool()));
        let radius = scalar(rng.choice([0.0, 0.5, -1.0, f64::NAN, f64::INFINITY]).unwrap());
        let liar = Liar { answers, radius, rng: rng.fork().into() };
        let other = if round % 7 == 0 { ground.clone() } else { random::any_shape(&mut rng) };
        let [pose_a, pose_b] = [(); 2].map(|()| random::any_pose(&mut rng, 2.0));
        let (a, b) = (liar.at(pose_a), calls::at(&other, pose_b));
        let bounds = a.aabb();
        assert!(bounds.min() <= bounds.max() && a.bounding_circle().radius.is_finite());
        let (a, b) = if rng.bool() { (a, b) } else { (b, a) };

        let contact = calls::nearest(a, b);
        assert!(!(is_always_wild && contact.converged));
        assert_unit(contact.normal);
        assert!((wide(contact.point_a) + wide(contact.point_b)).sum().is_finite(), "{contact:?}");
        assert!(contact.distance.is_finite() && calls::distance(a, b).is_finite());
        for manifold in &calls::manifolds(a, b, f64::INFINITY) {
            assert!(!(is_always_wild && manifold.converged()));
            for point in manifold.points() {
                assert!(
                    (wide(point.offset_a) + wide(point.offset_b)).sum().is_finite(),
                    "{point:?}"
                );
            }
        }
        let velocity = narrow(random::spot(&mut rng, 2.0));
        let cast = calls::cast(a, Cast::new(velocity).unwrap(), b, 9.0);
        let spin = Motion::new(velocity, scalar(2.0)).unwrap();
        for hit in
            cast.into_iter().chain(query::time_of_impact(a, spin, b, Motion::STILL, scalar(9.0)))
        {
            assert!(
                (0.0..=9.0).contains(&hit.time.into()) && hit.contact.distance.is_finite(),
                "{hit:?}"
            );
        }
    }
}
