//! The `testing` feature's own tools: they pass what is right and name what is wrong.

use narrowphase::prelude::*;
use narrowphase::testing::{self, Claim, Fault, check_contact, check_support_map};
use narrowphase::{Core, SupportEdge};
use proptest::test_runner::{TestCaseError, TestError};

use super::calls::{self, Scalar, scalar};
use super::judge::FAST;
use super::random::{self, for_pairs, pose};

in_both_precisions!(
    right_contacts_pass_and_wrong_distances_fail,
    built_in_shapes_keep_the_contract
);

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

#[test]
fn a_failing_pair_shrinks_to_a_plain_one() {
    let outcome = random::runner(&mut random::rng(), 256).run(
        &testing::Family::Deep.pairs::<f32>(),
        |pair| match calls::intersects(pair.a(), pair.b()) {
            true => Err(TestCaseError::fail("they overlap")),
            false => Ok(()),
        },
    );
    let Err(TestError::Fail(_, pair)) = outcome else { panic!("{outcome:?}") };
    assert_eq!([pair.pose_a, pair.pose_b], [Pose::IDENTITY; 2]);
    assert_eq!(pair.shape_b, Point::new().into());
}
