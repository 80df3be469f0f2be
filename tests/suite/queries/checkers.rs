//! The checkers of the `testing` feature: they pass what is right and name what is wrong.

use narrowphase::prelude::*;
use narrowphase::testing::{
    Claim, Fault, HitClaim, ManifoldClaim, ShapeKind, check_cast, check_contact, check_distance,
    check_intersects, check_manifold, check_normal, check_ray, check_signed_distance,
    check_support_map,
};
use narrowphase::{Core, SupportEdge};

use super::calls::{self, Scalar, scalar, wide};
use super::casts::{aim, step_back};
use super::judge::{FAST, GENERAL, Judge, assert_passes, assert_within, reach};
use super::random::{self, Tally, for_kinds, for_pairs, pose};

in_both_precisions!(
    distances_are_measured_as_by_exact_arithmetic,
    times_are_judged_as_by_exact_arithmetic,
    right_contacts_pass_and_wrong_distances_fail,
    right_answers_for_ellipses_pass,
    right_answers_for_concave_shapes_pass_and_wrong_ones_fail,
    built_in_shapes_keep_the_contract
);

/// Asserts that a verdict is a fault that matches a pattern.
macro_rules! assert_fault {
    ($verdict:expr, $($fault:tt)*) => {
        let verdict = $verdict;
        assert!(matches!(verdict, Err(Fault::$($fault)*)), "{verdict:?}");
    };
}

/// The other tests trust the checkers, so here they must find the edge of the tolerance to 1/1000 u.
fn distances_are_measured_as_by_exact_arithmetic<T: Scalar>() {
    for_pairs::<T>(40, &mut |pair, _| {
        let (a, b, judge) = (pair.a(), pair.b(), Judge::new(pair, 1e-3));
        let apart = wide(pair.pose_b.translation()) - wide(pair.pose_a.translation());
        let size = reach(&pair.shape_a) + reach(&pair.shape_b) + apart.norm();
        assert_within("the pair's size", judge.size - size, 4.0 * T::EPSILON * size);
        let Contact { distance, normal, .. } = calls::nearest(a, b);
        let assert_edge_is = |error: f64, check: &dyn Fn(T) -> Result<(), Fault>| {
            assert_eq!(check(scalar(error + judge.slack())), Ok(()));
            assert!(error <= judge.slack() || check(scalar(error - judge.slack())).is_err());
        };
        let error = judge.exact().error_of(distance.into());
        assert_edge_is(error, &|tolerance| check_signed_distance(a, b, distance, tolerance));
        let shortfall = judge.exact().minus(&judge.difference().least_along(wide(normal)));
        assert_edge_is(shortfall, &|tolerance| check_normal(a, b, normal, tolerance));
    });
}

fn times_are_judged_as_by_exact_arithmetic<T: Scalar>() {
    let mut tally = Tally::default();
    for_pairs::<T>(20, &mut |pair, rng| {
        let pair = step_back(pair, rng);
        let (judge, cast) = (Judge::new(&pair, FAST), Cast::new(aim(&pair, rng)).unwrap());
        let (velocity, slack) = (wide(cast.velocity()), judge.slack());
        let check = |time: Option<T>| {
            check_cast(
                pair.a(),
                cast,
                pair.b(),
                scalar(9.0),
                time.map(HitClaim::new),
                scalar(slack),
            )
        };
        let arrival = judge.difference().arrival(velocity).map(|time| time.value());
        let arrival = arrival.filter(|&time| time <= 2.0);
        tally.add(arrival.is_some());
        let Some(arrival) = arrival else { return };
        assert_eq!(check(Some(scalar(arrival))), Ok(()));
        for share in [0.5, 0.999, 1.001, 1.1] {
            let time = scalar::<T>(arrival * share);
            let gap = judge.difference().moved(-velocity, time.into()).clearance().value();
            if gap.abs() > 1.001 * slack && arrival > 0.0 {
                assert!(check(Some(time)).is_err(), "the gap is {gap} at {time}");
                assert!(gap > 0.0 || check(None).is_err(), "a miss passes, though {gap} deep");
            }
        }
    });
    tally.assert_mixed();
}

fn right_contacts_pass_and_wrong_distances_fail<T: Scalar>() {
    for_pairs::<T>(200, &mut |pair, _| {
        let (contact, tolerance) =
            (calls::nearest(pair.a(), pair.b()), pair.unit() * scalar::<T>(2.0 * FAST));
        let check = |claim| check_contact(pair.a(), pair.b(), claim, tolerance);
        assert_eq!(check(contact.into()), Ok(()));
        let error = tolerance + tolerance + scalar::<T>(T::RESOLUTION);
        let [low, high] = [-error, error]
            .map(|error| check(Claim::new(contact.distance + error, contact.normal)));
        assert!(matches!(low, Err(Fault::DistanceTooLow { .. })), "{low:?}");
        assert!(matches!(high, Err(Fault::GapTooSmall { .. })), "{high:?}");
    });
}

fn right_answers_for_ellipses_pass<T: Scalar>() {
    for_kinds::<T>([&[ShapeKind::Ellipse], ShapeKind::CONVEX], 10, &mut |pair, _| {
        let (a, b, judge) = (pair.a(), pair.b(), Judge::new(pair, GENERAL));
        if calls::nearest(a, b).converged {
            judge.check_pair(a, b);
        }
    });
}

fn right_answers_for_concave_shapes_pass_and_wrong_ones_fail<T: Scalar>() {
    let (mut overlaps, mut hits) = (Tally::default(), Tally::default());
    for_kinds::<T>([ShapeKind::ALL, ShapeKind::CONCAVE], 8, &mut |pair, rng| {
        let pair = step_back(pair, rng);
        let (a, b, size) = (pair.a(), pair.b(), pair.size().into());
        // The bound for concave shapes counts the distance from the world's origin too.
        let slack = 64.0 * T::EPSILON * (size + wide(pair.pose_a.translation()).norm());
        let (distance, tolerance) = (calls::distance(a, b), scalar(slack));
        assert_passes(check_intersects(a, b, calls::intersects(a, b), tolerance), distance);
        assert_passes(check_distance(a, b, scalar(distance), tolerance), distance);
        assert_fault!(
            check_distance(a, b, scalar(distance + 3.0 * slack), tolerance),
            DistanceTooHigh { .. }
        );
        assert!(distance <= 2.0 * slack || check_intersects(a, b, true, tolerance).is_err());
        overlaps.add(distance == 0.0);

        let (cast, end) = (Cast::new(aim(&pair, rng)).unwrap(), scalar(2.0));
        let hit = calls::cast(a, cast, b, 2.0);
        assert_passes(check_cast(a, cast, b, end, hit.map(Into::into), tolerance), (cast, hit));
        let ray = Ray::new(pair.pose_a.translation(), cast.velocity()).unwrap();
        let hit = calls::ray(ray, b, 2.0);
        assert_passes(check_ray(ray, b, end, hit.map(Into::into), tolerance), (ray, hit));
        hits.add(hit.is_some());
    });
    overlaps.assert_mixed();
    hits.assert_mixed();
}

#[test]
fn each_fault_of_a_boolean_a_distance_or_a_normal_is_named() -> Result<(), Error> {
    let (block, ground) = (Rectangle::new([1.0, 1.0])?, HalfPlane::new([0.0, 1.0])?);
    let [a, sunk, touching, apart] =
        [0.0, 1.5, 2.0, 3.0].map(|x| block.at(pose::<f64>([x, 0.0], 0.0)));
    assert_fault!(check_intersects(a, apart, true, 1e-9), FalseOverlap { gap: 1.0, .. });
    assert_fault!(check_intersects(a, sunk, false, 1e-9), MissedOverlap { depth: 0.5, .. });
    assert_eq!([true, false].map(|it| check_intersects(a, touching, it, 0.0)), [Ok(()); 2]);
    assert_fault!(check_intersects(a, ground.at(Pose::IDENTITY), true, 1e-9), Unsupported { .. });

    assert_fault!(check_distance(a, apart, 0.9, 1e-9), DistanceTooLow { gap: 1.0, .. });
    assert_fault!(check_distance(a, sunk, 0.1, 1e-9), DistanceTooHigh { distance: 0.0, .. });
    assert_fault!(check_distance(a, sunk, -0.5, 1e-9), NegativeDistance { .. });
    assert_fault!(check_distance(a, sunk, f64::NAN, 1e-9), NotFinite);
    assert_fault!(
        check_signed_distance(a, sunk, 0.0, 1e-9),
        DistanceTooHigh { distance: -0.5, .. }
    );

    assert_fault!(check_normal(a, sunk, [0.0, 1.0], 1e-9), WrongNormal { gap: -2.0, .. });
    assert_fault!(check_normal(a, sunk, [-1.0, 0.0], 1e-9), NormalReversed);

    let nothing = TileMap::new([false], 1, [1.0, 1.0])?;
    let nothing = nothing.at(Pose::IDENTITY);
    assert_eq!(check_distance(a, nothing, calls::distance(a, nothing), 0.0), Ok(()));
    assert_fault!(check_intersects(a, nothing, true, 1e-9), FalseOverlap { .. });
    Ok(())
}

#[test]
fn each_fault_of_a_manifold_is_named() -> Result<(), Error> {
    let block = Rectangle::new([1.0, 1.0])?;
    let (a, b) = (block.at(Pose::IDENTITY), block.at(pose::<f64>([0.5, 1.75], 0.0)));
    let check = |claim| check_manifold(a, b, 0.1, Some(claim), 1e-9);
    let one_end = |normal: [f64; 2]| ManifoldClaim::new(normal).with_point_on_a([1.0, 1.0], -0.25);
    let up = || one_end([0.0, 1.0]);
    assert_eq!(check(up().with_point_on_b([-0.5, 0.75], -0.25)), Ok(()));
    assert_fault!(check_manifold(a, b, 0.1, None, 1e-9), MissedManifold { distance: -0.25, .. });
    assert_fault!(check(up()), MissingPoint { end: [-0.5, 1.0], .. });
    assert_fault!(check(one_end([0.0, -1.0])), NormalReversed);
    assert_fault!(check(one_end([1.0, 0.0])), WrongNormal { .. });
    assert_fault!(check(up().with_point_on_a([-0.5, 1.0], -0.5)), DistanceTooLow { .. });
    assert_fault!(check(up().with_point_on_a([-0.5, 1.0], 0.5)), BeyondMargin { .. });
    assert_fault!(
        check(up().with_point_on_a([-1.0, 1.0], -0.25)),
        PointOffSurface { name: "point_b", .. }
    );
    assert_fault!(
        check(up().with_point_on_a([0.0, 1.0], -0.125)),
        PointOffSurface { name: "point_b", .. }
    );
    assert_fault!(
        check(up().with_offsets([0.0, 1.0], [0.0, -1.0], -0.25)),
        PointsMisaligned { .. }
    );
    Ok(())
}

#[test]
fn each_fault_of_a_ray_or_a_cast_is_named() -> Result<(), Error> {
    let (block, wall) = (Rectangle::new([1.0, 1.0])?, Segment::new([0.0, -1.0], [0.0, 1.0])?);
    let (block, wall) = (block.at(Pose::IDENTITY), wall.at(Pose::IDENTITY));
    let (ray, at) = (Ray::new([-3.0, 0.0], [1.0, 0.0])?, HitClaim::<f64>::new);
    let check = |shape, hit| check_ray(ray, shape, 9.0, Some(hit), 1e-9);
    assert_eq!(check(block, at(2.0).with_normal([-1.0, 0.0]).with_point([-1.0, 0.0])), Ok(()));
    assert_eq!(check_ray(ray, block, 1.5, None, 1e-9), Ok(()));
    assert_fault!(check_ray(ray, wall, f64::INFINITY, None, 1e-9), MissedHit { .. });
    assert_fault!(check(block, at(1.5)), FalseHit { gap: 0.5, .. });
    assert_fault!(check(block, at(4.0)), LateHit { .. });
    assert_fault!(check(block, at(-1.0)), TimeOutOfRange { .. });
    assert_fault!(check(block, at(2.0).with_normal([0.0, 1.0])), WrongNormal { .. });
    assert_fault!(check(block, at(2.0).with_normal([1.0, 0.0])), NormalReversed);
    assert_fault!(check(wall, at(3.0).with_normal([1.0, 0.0])), NormalReversed);
    assert_fault!(check(block, at(2.0).with_point([-1.0, 0.5])), PointOffSurface { .. });

    let (ball, cast) = (Circle::new(0.5)?, Cast::new([1.0, 0.0])?.with_skin(0.25)?);
    let ball = ball.at(pose([-3.0, 0.0], 0.0));
    let check = |cast, time| check_cast(ball, cast, block, 9.0, Some(at(time)), 1e-9);
    assert_eq!(check(cast, 1.25), Ok(()));
    assert_fault!(check(cast, 1.5), LateHit { depth: 0.25, .. });
    assert_fault!(check(cast.with_allowed_depth(0.1)?, 1.25), Unsupported { .. });
    Ok(())
}

#[test]
fn a_ray_may_graze_a_corner_but_not_leak_through_a_seam_or_a_joint() -> Result<(), Error> {
    let ray = Ray::new([-3.0, 1.0], [1.0, 0.0])?;
    let miss = |shape: Shape<f64>| check_ray(ray, shape.at(Pose::IDENTITY), 9.0, None, 1e-9);
    let chain = |last, sides| Chain::open([[1.0, 0.0], [0.0, 1.0], last], sides).map(Shape::from);
    assert_eq!(miss(chain([-1.0, 0.0], Sides::Both)?), Ok(()));
    assert_eq!(miss(chain([1.0, 2.0], Sides::Both)?), Err(Fault::Leak));
    assert_fault!(miss(chain([1.0, 2.0], Sides::Left)?), Unsupported { .. });
    let tiles = TileMap::new([true, false, false, true], 2, [1.0, 1.0])?;
    assert_eq!(miss(tiles.into()), Err(Fault::Leak));
    let brick = |y| (Rectangle::new([1.0, 0.5]).unwrap(), pose([0.0, y], 0.0));
    assert_eq!(miss(Compound::new([brick(0.5)])?.into()), Ok(()));
    assert_eq!(miss(Compound::new([brick(0.5), brick(1.5)])?.into()), Err(Fault::Leak));
    Ok(())
}

#[test]
fn each_fault_of_a_contact_is_named() {
    let (block, ground) =
        (Rectangle::new([1.0, 1.0]).unwrap(), HalfPlane::new([0.0, 1.0]).unwrap());
    let (a, b) = (block.at(Pose::IDENTITY), block.at(pose::<f64>([1.5, 1.0], 0.0)));
    let check = |claim| check_contact(a, b, claim, 1e-9).unwrap_err();
    let right = Claim::new(-0.5, [1.0, 0.0]);
    assert_eq!(check_contact(a, b, right.with_points([1.0, 0.5], [0.5, 0.5]), 1e-9), Ok(()));
    assert_eq!(check_contact(ground.at(Pose::IDENTITY), b, right, 1e-9), Err(Fault::NotConvex));
    assert_eq!(check(Claim::new(f64::NAN, [1.0, 0.0])), Fault::NotFinite);
    assert!(matches!(
        check(Claim::new(-0.5, [0.0, 0.0])),
        Fault::NormalNotUnit { length: 0.0, .. }
    ));
    assert!(matches!(check(Claim::new(-1.0, [0.0, 1.0])), Fault::DistanceTooLow { gap: -0.5, .. }));
    assert!(matches!(check(Claim::new(-0.5, [0.0, 1.0])), Fault::GapTooSmall { gap: -1.0, .. }));
    assert_eq!(check(Claim::new(-0.5, [-1.0, 0.0])), Fault::NormalReversed);
    let with = |on_a: [f64; 2], on_b: [f64; 2]| check(right.with_points(on_a, on_b));
    assert!(matches!(
        with([1.0, 1.5], [0.5, 1.5]),
        Fault::PointOffSurface { name: "point_a", distance: 0.5, .. }
    ));
    assert!(matches!(
        with([1.0, 0.5], [1.0, 0.5]),
        Fault::PointOffSurface { name: "point_b", distance: -0.5, .. }
    ));
    assert!(matches!(with([1.0, 0.0], [0.5, 1.0]), Fault::PointsMisaligned { error: 1.0, .. }));
}

fn built_in_shapes_keep_the_contract<T: Scalar>() {
    let ellipse = Ellipse::new(calls::narrow::<T>([3.0, 0.01])).unwrap();
    assert_eq!(check_support_map(&ellipse), Ok(()));
    for_pairs::<T>(4, &mut |pair, _| {
        for shape in [&pair.shape_a, &pair.shape_b.scaled(calls::narrow([-2.0, 0.5])).unwrap()] {
            assert_eq!(check_support_map(shape.as_support_map().unwrap()), Ok(()));
        }
    });
}

struct Homemade<'a> {
    support: &'a dyn Fn(Vector2<f64>) -> Vector2<f64>,
    radius: f64,
    core: Option<Core<'static, f64>>,
    edge: Option<SupportEdge<f64>>,
}

impl SupportMap for Homemade<'_> {
    type Scalar = f64;

    fn support(&self, direction: Vector2<f64>) -> Point2<f64> {
        (self.support)(direction).into()
    }

    fn radius(&self) -> f64 {
        self.radius
    }

    fn core(&self) -> Option<Core<'_, f64>> {
        self.core
    }

    fn support_edge(&self, _: Vector2<f64>) -> Option<SupportEdge<f64>> {
        self.edge
    }
}

#[test]
fn each_breach_of_the_contract_is_named() {
    let square = Homemade {
        support: &|direction| direction.map(f64::signum),
        radius: 0.0,
        core: None,
        edge: None,
    };
    let check = |shape: Homemade| check_support_map(&shape).unwrap_err();
    assert_eq!(check_support_map(&square), Ok(()));
    assert!(matches!(check(Homemade { radius: -1.0, ..square }), Fault::InvalidRadius { .. }));
    let on_axes =
        check(Homemade { support: &|direction| direction.map(|x| x / x.abs()), ..square });
    assert!(matches!(on_axes, Fault::InvalidSupport { .. }));
    let unnormalised = check(Homemade { support: &|direction| direction, ..square });
    assert!(matches!(unnormalised, Fault::NotFarthest { .. }));
    let rng = std::cell::RefCell::new(random::rng());
    let fickle =
        check(Homemade { support: &|_| random::spot(&mut rng.borrow_mut(), 1.0), ..square });
    assert!(matches!(fickle, Fault::Unrepeatable { .. }));
    assert!(matches!(
        check(Homemade { core: Some(Core::point()), ..square }),
        Fault::CoreDisagrees { .. }
    ));
    let diagonal = Some(SupportEdge::new([-1.0, -1.0], [1.0, 1.0], 0));
    assert!(matches!(check(Homemade { edge: diagonal, ..square }), Fault::NotASide { .. }));
}
