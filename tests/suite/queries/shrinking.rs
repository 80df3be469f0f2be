//! A failing pair shrinks to few vertices and round numbers.

use std::cell::Cell;
use std::mem::discriminant;

use narrowphase::prelude::*;
use narrowphase::testing::{self, Family, Pair, Pairs, ShapeKind};
use proptest::test_runner::{TestCaseError, TestError};

use super::calls::{self, Scalar};
use super::generators::{has_collapsed, is_of_kind};
use super::random::{self, pose};
use super::regressions::pairs_of_every_kind;

in_both_precisions!(proptest_shrinks_polygons_to_round_triangles, every_kind_of_shape_shrinks);

fn shrunk<T: Scalar>(
    pairs: &Pairs<T>,
    rng: &mut fastrand::Rng,
    fails: impl Fn(&Pair<T>) -> bool,
) -> Pair<T> {
    let outcome = random::runner(rng, 256).run(pairs, |pair| match fails(&pair) {
        true => Err(TestCaseError::fail("as planned")),
        false => Ok(()),
    });
    let Err(TestError::Fail(_, pair)) = outcome else { panic!("{outcome:?}") };
    assert!(fails(&pair));
    pair
}

/// The most significant digits that a number in the pair's source has.
fn digits<T: Scalar>(pair: &Pair<T>) -> usize {
    let source = format!("{pair:?}").replace('.', "");
    let runs = source.split(|letter: char| !letter.is_ascii_digit());
    runs.map(|run| run.trim_matches('0').len()).max().unwrap()
}

fn corners<T: Scalar>(pair: &Pair<T>) -> [usize; 2] {
    [&pair.shape_a, &pair.shape_b].map(|shape| super::judge::outline(shape).0.len())
}

#[test]
fn a_pair_shrinks_within_its_family() {
    let mut rng = random::rng();
    let pair = shrunk::<f32>(&Family::Deep.pairs(), &mut rng, |pair| {
        calls::intersects(pair.a(), pair.b())
    });
    assert_eq!([pair.pose_a, pair.pose_b], [Pose::IDENTITY; 2]);
    assert_eq!(pair.shape_b, Point::new().into());
    let pair = shrunk::<f32>(&Family::Separated.pairs(), &mut rng, |_| true);
    assert!(!calls::intersects(pair.a(), pair.b()));
}

fn proptest_shrinks_polygons_to_round_triangles<T: Scalar>() {
    let pairs = testing::pairs::<T>().of_kinds(&[ShapeKind::ConvexPolygon]).without_collapsed();
    let mut rng = random::rng();
    for _ in 0..random::effort(4) {
        let pair = shrunk(&pairs, &mut rng, |pair| {
            let shapes = [&pair.shape_a, &pair.shape_b];
            assert!(
                shapes
                    .iter()
                    .all(|it| is_of_kind(it, ShapeKind::ConvexPolygon) && !has_collapsed(it))
            );
            calls::intersects(pair.a(), pair.b())
        });
        assert!(corners(&pair) == [3, 3] && digits(&pair) <= 2, "{pair:?}");
    }
}

#[test]
fn a_pair_from_a_log_shrinks() -> Result<(), Error> {
    let wheel =
        ConvexPolygon::hull((0..300).map(|step| random::heading(f64::from(step)) * 1.2345))?;
    let [pose_a, pose_b] = [pose([1234.567, -89.0123], 0.4567), pose([1236.789, -88.7654], 2.3456)];
    let (pair, calls) = (Pair::new(wheel.clone(), pose_a, wheel, pose_b), Cell::new(0));
    let fails = |pair: &Pair<f64>| {
        calls.set(calls.get() + 1);
        (-0.3..-0.1).contains(&calls::signed_distance(pair.a(), pair.b()))
    };
    assert!(fails(&pair));
    let plain = pair.shrink(fails);
    assert!(fails(&plain) && corners(&plain) == [3, 3] && digits(&plain) <= 2, "{plain:?}");
    assert!(
        [plain.pose_a, plain.pose_b].contains(&Pose::IDENTITY) && calls.get() < 1000,
        "{plain:?} after {calls:?}"
    );
    assert_eq!(pair.shrink(|_| false), pair);
    Ok(())
}

fn every_kind_of_shape_shrinks<T: Scalar>() {
    for mut pair in pairs_of_every_kind::<T>().unwrap() {
        pair.shape_a = pair.shape_a.scaled(calls::narrow([1.2345; 2])).unwrap();
        let plain = pair.shrink(|_| true);
        assert_eq!(discriminant(&plain.shape_a), discriminant(&pair.shape_a));
        assert_eq!([plain.pose_a, plain.pose_b], [Pose::IDENTITY; 2]);
        assert!(digits(&plain) <= 2, "{plain:?}");
        for shape in [&plain.shape_a, &plain.shape_b] {
            match shape {
                Shape::Polygon(it) => assert_eq!((it.outline().len(), it.holes().len()), (3, 0)),
                Shape::Compound(it) => assert_eq!(it.parts().len(), 1),
                Shape::TileMap(it) => assert_eq!(it.tiles().count(), 1),
                _ => {}
            }
        }
    }
}

#[test]
fn a_users_shape_is_only_moved() -> Result<(), Error> {
    let own = calls::hidden(&Circle::new(0.123_f32)?.into());
    let pair =
        Pair::new(own.clone(), pose([7.7, 8.8], 0.9), Circle::new(4.56)?, pose([7.0, 8.0], 0.0));
    let plain = pair.shrink(|_| true);
    assert_eq!(plain, Pair::new(own, Pose::IDENTITY, Circle::new(1.0)?, Pose::IDENTITY));
    assert!(format!("{plain:?}").contains("your_shape()"));
    Ok(())
}
