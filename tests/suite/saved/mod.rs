//! Saving and loading, in JSON and in postcard.

mod later_kinds;
mod refusals;

use std::fmt::Debug;

use narrowphase::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Never write these files again: they stand for what users have saved.
const JSON: &str = include_str!("format-1.json");
const POSTCARD_F32: &[u8] = include_bytes!("format-1-f32.postcard");
const POSTCARD_F64: &[u8] = include_bytes!("format-1-f64.postcard");

trait Scalar: Real + Serialize + DeserializeOwned {}

impl Scalar for f32 {}
impl Scalar for f64 {}

fn real<T: Real>(value: f64) -> T {
    narrowphase::nalgebra::convert(value)
}

fn every_shape<T: Real>() -> Result<Vec<Shape<T>>, Error> {
    let xy = |x: f64, y: f64| [real::<T>(x), real(y)];
    let capsule = Capsule::new(xy(0.0, -1.0), xy(0.0, 1.0), real(0.25))?;
    let wedge = [xy(0.0, 0.0), xy(2.0, 0.0), xy(0.0, 1.0)];
    let wall = [xy(0.0, 0.0), xy(3.0, 0.0), xy(3.0, 3.0), xy(0.0, 3.0)];
    let window = [xy(1.0, 1.0), xy(2.0, 1.0), xy(1.5, 2.0)];
    let stretched = Shape::from(capsule).scaled(xy(2.0, -0.5))?;
    let turned = Pose::from_cos_sin(xy(1.0, 2.0), real(0.6), real(0.8))?;
    Ok(vec![
        Point::new().into(),
        Circle::new(real(0.1))?.into(),
        Segment::new(xy(-1.0, 0.5), xy(2.0, 3.0))?.into(),
        capsule.into(),
        Rectangle::new(xy(2.0, 1.0))?.rounded(real(0.125))?.into(),
        ConvexPolygon::new(wedge)?.rounded(real(0.5))?.into(),
        Ellipse::new(xy(3.0, 1.5))?.into(),
        stretched.clone(),
        HalfPlane::new(xy(0.0, 1.0))?.into(),
        Compound::new([(Circle::new(real(1.0))?.into(), Pose::IDENTITY), (stretched, turned)])?
            .into(),
        Polygon::with_holes(wall, [window])?.into(),
        Chain::open(wedge, Sides::Both)?.into(),
        Chain::open(wedge, Sides::Left)?.into(),
        Chain::closed(wedge, Sides::Right)?.into(),
        TileMap::new([true, false, true, true, true, false], 3, xy(1.0, -2.0))?.into(),
    ])
}

#[track_caller]
fn assert_survives<V: Serialize + DeserializeOwned + PartialEq + Debug>(value: &V) {
    let json = serde_json::to_string(value).unwrap();
    assert_eq!(&serde_json::from_str::<V>(&json).unwrap(), value);
    let bytes = postcard::to_allocvec(value).unwrap();
    assert_eq!(&postcard::from_bytes::<V>(&bytes).unwrap(), value);
}

#[test]
fn format_1_opens() -> anyhow::Result<()> {
    assert_eq!(serde_json::from_str::<Vec<Shape<f32>>>(JSON)?, every_shape()?);
    assert_eq!(serde_json::from_str::<Vec<Shape<f64>>>(JSON)?, every_shape()?);
    assert_eq!(postcard::from_bytes::<Vec<Shape<f32>>>(POSTCARD_F32)?, every_shape()?);
    assert_eq!(postcard::from_bytes::<Vec<Shape<f64>>>(POSTCARD_F64)?, every_shape()?);
    Ok(())
}

#[test]
fn format_1_is_what_is_written() -> anyhow::Result<()> {
    let expected: serde_json::Value = serde_json::from_str(JSON)?;
    assert_eq!(serde_json::to_value(every_shape::<f64>()?)?, expected);
    assert_eq!(postcard::to_allocvec(&every_shape::<f32>()?)?, POSTCARD_F32);
    assert_eq!(postcard::to_allocvec(&every_shape::<f64>()?)?, POSTCARD_F64);
    Ok(())
}

#[test]
fn each_concrete_type_is_saved_as_the_contents_of_its_shape() -> anyhow::Result<()> {
    macro_rules! contents {
        ($shape:expr, $($kind:ident)*) => {
            match $shape {
                $(Shape::$kind(concrete) => {
                    assert_survives(concrete);
                    serde_json::to_value(concrete)?
                })*
                other => panic!("{other:?} is of a kind that this test does not know"),
            }
        };
    }
    for shape in every_shape::<f64>()? {
        let contents = contents!(&shape, Point Circle Segment Capsule Rectangle ConvexPolygon
            Ellipse Stretched HalfPlane Compound Polygon Chain TileMap);
        assert!(serde_json::to_value(shape)?.as_object().unwrap().values().eq([&contents]));
    }
    Ok(())
}

#[test]
fn random_shapes_and_poses_come_back_equal() -> Result<(), Error> {
    fn check<T: Scalar>() -> Result<(), Error> {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut xy = |size: f64| [(); 2].map(|()| real::<T>(size * (2.0 * rng.f64() - 1.0)));
        for round in 0..200 {
            let size = 10f64.powi(round % 13 - 6);
            let pose = Pose::new(xy(size), xy(9.0)[0])?;
            assert_survives(&pose);
            assert_survives(&pose.compose(pose)?);
            assert_survives(&HalfPlane::new(xy(size))?);
            assert_survives(&ConvexPolygon::hull((0..=round % 20).map(|_| xy(size)))?);

            let shapes = every_shape::<T>()?;
            let parts =
                shapes.iter().filter(|shape| Compound::new([((*shape).clone(), pose)]).is_ok());
            let compound = Compound::new(parts.map(|shape| (shape.clone(), pose)))?;
            for shape in shapes.iter().chain([&compound.into()]) {
                assert_survives(&shape.scaled(xy(3.0))?);
            }
        }
        Ok(())
    }
    check::<f32>().and(check::<f64>())
}

#[test]
fn a_hull_keeps_its_nearly_collinear_corners() -> Result<(), Error> {
    let corners = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1f32.next_up()], [0.0, 1.0]];
    let hull = ConvexPolygon::hull(corners)?;
    assert_ne!(hull, ConvexPolygon::new(corners)?);
    assert_survives(&hull);
    Ok(())
}

#[test]
fn json_may_be_untidy() -> anyhow::Result<()> {
    let load = serde_json::from_str::<Shape<f32>>;
    let wedge = [[0.0, 0.0], [2.0, 0.0], [0.0, 1.0]];
    assert_eq!(
        load(r#"{"rectangle": {"half_extents": [2, 1]}}"#)?,
        Rectangle::new([2.0, 1.0])?.into()
    );
    assert_eq!(
        load(r#"{"convex_polygon": {"vertices": [[0, 1], [2, 0], [1, 0], [0, 0], [0, 1]]}}"#)?,
        ConvexPolygon::new(wedge)?.into()
    );
    assert_eq!(
        load(
            r#"{"compound": {"parts": [{
                "pose": {"sin": 0, "cos": 5, "translation": [0, 0]},
                "shape": {"polygon": {"outline": [[0, 0], [2, 0], [0, 1]]}}
            }]}}"#
        )?,
        Compound::new([(Polygon::new(wedge)?, Pose::IDENTITY)])?.into()
    );
    Ok(())
}

#[cfg(feature = "testing")]
#[test]
fn a_pair_is_saved_as_its_shapes_and_poses() -> anyhow::Result<()> {
    use narrowphase::testing::Pair;

    let (json, bytes) = (include_str!("pair.json"), include_bytes!("pair-f32.postcard"));
    let (ball, rod) = (Circle::new(0.5)?, Segment::new([0.0, 0.0], [3.0, 0.1])?);
    let pair = Pair::new(ball, Pose::from_cos_sin([1.0, 2.0], 0.6, 0.8)?, rod, Pose::IDENTITY);
    assert_eq!(serde_json::from_str::<Pair<f32>>(json)?, pair);
    assert_eq!(serde_json::to_string(&pair)?, json.trim());
    assert_eq!(postcard::from_bytes::<Pair<f32>>(bytes)?, pair);
    assert_eq!(postcard::to_allocvec(&pair)?, bytes);
    assert!(serde_json::from_str::<Pair<f32>>(&json.replace("0.5", "-0.5")).is_err());
    Ok(())
}
