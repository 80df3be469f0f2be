//! The generators of the `testing` feature keep to the limits that they are given.

use narrowphase::prelude::*;
use narrowphase::testing::{self, Family, Pairs, ShapeKind};
use proptest::test_runner::TestError;

use super::calls::{self, Scalar};
use super::random::{self, for_each_family};

in_both_precisions!(every_family_makes_every_kind, each_family_places_ellipses_as_it_says);

pub fn is_of_kind<T: Scalar>(shape: &Shape<T>, kind: ShapeKind) -> bool {
    match (shape, kind) {
        (Shape::Rectangle(it), ShapeKind::Rectangle) => it.radius().into() == 0.0,
        (Shape::ConvexPolygon(it), ShapeKind::ConvexPolygon) => it.radius().into() == 0.0,
        (Shape::Rectangle(_), ShapeKind::RoundedRectangle) => true,
        (Shape::ConvexPolygon(_), ShapeKind::RoundedPolygon) => true,
        _ => format!("{shape:?}").starts_with(&format!("{kind:?}(")),
    }
}

pub fn has_collapsed<T: Scalar>(shape: &Shape<T>) -> bool {
    match shape {
        Shape::Point(_) | Shape::Chain(_) => false,
        Shape::Segment(it) => it.a() == it.b(),
        Shape::Capsule(it) if it.a() == it.b() => true,
        Shape::ConvexPolygon(it) if it.vertices().len() < 3 => true,
        _ => shape.mass_properties().unwrap().area.into() == 0.0,
    }
}

fn every_family_makes_every_kind<T: Scalar>() {
    let (mut rng, mut collapsed) = (random::rng(), 0);
    for (&kind, may_collapse) in
        ShapeKind::ALL.iter().flat_map(|kind| [(kind, true), (kind, false)])
    {
        let other = *rng.choice(ShapeKind::ALL).unwrap();
        let limit = |pairs: Pairs<T>| {
            if may_collapse { pairs } else { pairs.without_collapsed() }.between(&[kind], &[other])
        };
        for_each_family(Family::ALL, &limit, 5, &mut |pair, _| {
            assert!(is_of_kind(&pair.shape_a, kind) && is_of_kind(&pair.shape_b, other));
            let has_collapsed = has_collapsed(&pair.shape_a) || has_collapsed(&pair.shape_b);
            assert!(may_collapse || !has_collapsed);
            collapsed += u32::from(has_collapsed);
        });
    }
    assert!(collapsed > 0);
}

fn each_family_places_ellipses_as_it_says<T: Scalar>() {
    let limit = |pairs: Pairs<T>| pairs.between(&[ShapeKind::Ellipse], ShapeKind::CONVEX);
    for (family, range) in
        [(Family::Separated, 0.009..10.1), (Family::NearTouching, -0.0011..0.0011)]
    {
        for_each_family(&[family], &limit, 100, &mut |pair, _| {
            assert!(range.contains(&calls::signed_distance(pair.a(), pair.b())));
        });
    }
}

#[test]
fn an_empty_list_of_kinds_aborts_the_run() {
    let outcome = random::runner(&mut random::rng(), 1)
        .run(&testing::pairs::<f32>().of_kinds(&[]), |_| Ok(()));
    assert_eq!(outcome, Err(TestError::Abort("a list of kinds of shape is empty".into())));
}
