//! A pair is kept to the last bit, as Rust source or through serde.

/// What `Pair::to_test` writes, here to be compiled and run.
#[rustfmt::skip]
#[cfg(feature = "union")]
mod printed;

use narrowphase::prelude::*;
use narrowphase::testing::{self, Pair};

use super::calls::{Scalar, narrow, scalar};
use super::random::pose;

pub fn pairs_of_every_kind<T: Scalar>() -> Result<Vec<Pair<T>>, Error> {
    let xy = |x: f64, y: f64| narrow::<T>([x, y]);
    let wedge = [xy(0.0, 0.0), xy(1.0, 0.0), xy(1.0, 1.0 / 3.0)];
    let square = |low, high| vec![xy(low, low), xy(high, low), xy(high, high), xy(low, high)];
    let window = vec![xy(3.0, 3.0), xy(4.0, 3.0), xy(3.0, 4.0)];
    let capsule = Capsule::new(xy(0.0, -1e-7), xy(0.0, 1e8), scalar(0.1))?;
    let palette = [Tile::convex(wedge)?, Tile::one_way(xy(0.0, 1.0), xy(1.0, 1.0), xy(0.0, 1.0))?];
    let turned = pose::<T>([1.0, -2.5], 0.3);
    let parts =
        [(Shape::from(Circle::new(scalar(1.0))?), turned), (capsule.into(), Pose::IDENTITY)];
    let shapes: Vec<Shape<T>> = vec![
        Point::new().into(),
        Circle::new(scalar(0.1))?.into(),
        Segment::new(xy(-1.0, 0.5), xy(2.0, 3.0))?.into(),
        capsule.into(),
        Rectangle::new(xy(2.0, 1.0))?.rounded(scalar(0.125))?.into(),
        ConvexPolygon::new(wedge)?.into(),
        Ellipse::new(xy(3.0, 1.5))?.into(),
        testing::stretched(capsule, xy(2.0, 0.5), xy(0.0, -0.5))?,
        HalfPlane::new(xy(1.0, 2.0))?.into(),
        Compound::new(parts)?.into(),
        Polygon::new(wedge)?.into(),
        Polygon::with_holes(square(0.0, 5.0), [square(1.0, 2.0), window])?.into(),
        Chain::open(wedge, Sides::Both)?.into(),
        Chain::closed(wedge, Sides::Right)?.into(),
        TileMap::new([true, false, true, true], 2, xy(1.0, -2.0))?.into(),
        TileMap::with_palette([2, 1, 0, 3], 2, xy(1.0, 2.0), palette)?.into(),
        #[cfg(feature = "union")]
        MultiPolygon::from_rings([square(0.0, 5.0), square(1.0, 2.0)], FillRule::EvenOdd)?.into(),
        #[cfg(feature = "union")]
        MultiPolygon::default().into(),
    ];
    // No angle gives this cosine and sine, since they are a little too long.
    let tilted = Pose::from_cos_sin(xy(0.0, 0.0), scalar(1.0 + T::EPSILON), scalar(0.0))?;
    let pair = |two: &[Shape<T>]| Pair::new(two[0].clone(), turned, two[1].clone(), tilted);
    Ok(shapes.chunks(2).map(pair).collect())
}

#[cfg(feature = "union")]
fn is_an_original<T: Scalar>(pair: &Pair<T>) -> Result<(), Error> {
    assert!(pairs_of_every_kind()?.contains(pair), "{pair:#?}");
    Ok(())
}

#[cfg(feature = "union")]
#[test]
fn the_printed_tests_are_those_that_are_compiled() -> Result<(), Error> {
    let check = "super::is_an_original";
    let print = |(index, pair): (usize, &Pair<f32>)| pair.to_test(&format!("pair_{index}"), check);
    let mut tests: Vec<_> = pairs_of_every_kind()?.iter().enumerate().map(print).collect();
    tests.push(pairs_of_every_kind::<f64>()?[2].to_test("pair_in_f64", check));
    let source = tests.join("\n");
    assert!(
        source.lines().eq(include_str!("printed.rs").lines()),
        "printed.rs should be:\n{source}"
    );
    Ok(())
}

#[test]
fn only_a_convex_shape_is_stretched() -> Result<(), Error> {
    let refusal = testing::stretched(HalfPlane::new([0.0, 1.0])?, [1.0, 0.0], [0.0, 2.0_f32]);
    assert!(matches!(refusal, Err(Error::UnsuitableShape { .. })));
    Ok(())
}
