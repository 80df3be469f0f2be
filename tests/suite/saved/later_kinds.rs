//! The kinds from number 13 on. Never write their sample files again.

use narrowphase::prelude::*;

use super::{Scalar, assert_survives, real};

#[track_caller]
fn assert_is_saved_as<T: Scalar>(shape: Shape<T>, json: &str, postcard: &[u8]) {
    assert_eq!(serde_json::from_str::<Shape<T>>(json).unwrap(), shape);
    assert_eq!(serde_json::to_string(&shape).unwrap(), json.trim());
    assert_eq!(postcard::from_bytes::<Shape<T>>(postcard).unwrap(), shape);
    assert_eq!(postcard::to_allocvec(&shape).unwrap(), postcard);
    for length in 0..postcard.len() {
        assert!(postcard::from_bytes::<Shape<T>>(&postcard[..length]).is_err());
    }
    assert_survives(&shape.scaled([real(-0.3), real(0.7)]).unwrap());
}

fn palette_map<T: Real>() -> Result<TileMap<T>, Error> {
    let xy = |x: f64, y: f64| [real::<T>(x), real(y)];
    let ramp = Tile::convex([xy(0.0, 0.0), xy(1.0, 0.0), xy(1.0, 0.5)])?;
    let platform = Tile::one_way(xy(0.0, 1.0), xy(1.0, 1.0), xy(0.0, 1.0))?;
    TileMap::with_palette([2, 1, 0, 3], 2, xy(1.0, 2.0), [ramp, platform])
}

#[test]
fn a_map_with_a_palette_has_a_kind_of_its_own() -> Result<(), Error> {
    let json = include_str!("palette-map.json");
    assert_is_saved_as::<f32>(
        palette_map()?.into(),
        json,
        include_bytes!("palette-map-f32.postcard"),
    );
    assert_is_saved_as::<f64>(
        palette_map()?.into(),
        json,
        include_bytes!("palette-map-f64.postcard"),
    );

    // Bare, the two forms can follow each other.
    assert_survives(&vec![
        palette_map::<f32>()?,
        TileMap::new([false], 1, [1.0, 1.0])?,
        palette_map()?,
    ]);
    for (from, to, cause) in
        [("[2,1,0,3]", "[2,1,0,4]", "`cells[3]`"), ("[]", "[true]", "in place of")]
    {
        let error = serde_json::from_str::<Shape<f32>>(&json.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    Ok(())
}

#[cfg(feature = "union")]
#[test]
fn a_multi_polygon_is_saved_as_its_rings() -> Result<(), Error> {
    fn frame<T: Real>() -> Result<MultiPolygon<T>, Error> {
        let triangle = |low: f64, high: f64| {
            [[low, low], [high, low], [low, high]].map(|it| it.map(real::<T>))
        };
        MultiPolygon::from_rings([triangle(0.0, 4.0), triangle(1.0, 2.0)], FillRule::EvenOdd)
    }
    let json = include_str!("multi-polygon.json");
    assert_is_saved_as::<f32>(frame()?.into(), json, include_bytes!("multi-polygon-f32.postcard"));
    assert_is_saved_as::<f64>(frame()?.into(), json, include_bytes!("multi-polygon-f64.postcard"));

    let mut edited = frame::<f32>()?;
    edited.subtract(Circle::new(0.7)?.at(Pose::new([0.1, 0.2], 0.3)?), 0.01)?;
    assert_survives(&edited);
    assert_survives(&MultiPolygon::<f32>::default());
    Ok(())
}
