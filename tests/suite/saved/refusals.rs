//! What cannot be loaded or saved.

use std::iter;

use narrowphase::MAX_PARTS;
use narrowphase::prelude::*;
use serde::Deserialize;
use serde::de::value::{self, MapDeserializer, SeqDeserializer};

use super::{JSON, POSTCARD_F32};

const POSE: &str = r#"{"translation": [0, 0], "cos": 1, "sin": 0}"#;

#[track_caller]
fn assert_refused(json: &str, cause: &str) {
    let message = serde_json::from_str::<Shape<f32>>(json).unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} should say {cause:?}");
}

#[test]
fn loading_makes_the_checks_of_the_constructors() {
    assert_refused(r#"{"circle": {"radius": -1}}"#, "`radius` must be between");
    assert_refused(r#"{"segment": {"a": [0, 0], "b": [1e20, 0]}}"#, "`b` must be between");
    assert_refused(r#"{"half_plane": {"normal": [0, 0]}}"#, "`normal` must not be zero");
    assert_refused(r#"{"compound": {"parts": []}}"#, "`parts` needs at least 1");
    assert_refused(
        r#"{"convex_polygon": {"vertices": [[0, 0], [4, 0], [1, 1], [0, 4]]}}"#,
        "concave at vertex 2",
    );
    assert_refused(r#"{"polygon": {"outline": [[0, 0], [1, 1], [1, 0], [0, 1]]}}"#, "crosses");
    assert_refused(
        r#"{"tile_map": {"cells": [true], "columns": 0, "cell_size": [1, 1]}}"#,
        "whole rows of 0",
    );
    assert_refused(
        r#"{"stretched": {"base": {"circle": {"radius": 1e9}}, "x_axis": [9, 0], "y_axis": [0, 1]}}"#,
        "must be between",
    );
    let ground = r#"{"half_plane": {"normal": [0, 1]}}"#;
    assert_refused(
        &format!(r#"{{"compound": {{"parts": [{{"shape": {ground}, "pose": {POSE}}}]}}}}"#),
        "`parts[0]` is a half-plane",
    );
    let nan = postcard::to_allocvec(&[0.0, 0.0, f32::NAN, 0.0]).unwrap();
    assert!(postcard::from_bytes::<Pose<f32>>(&nan).is_err());
}

#[test]
fn a_misspelt_name_is_refused() {
    assert_refused(r#"{"ball": {"radius": 1}}"#, "unknown variant `ball`");
    assert_refused(r#"{"rectangle": {"half_extents": [1, 1], "raduis": 1}}"#, "`raduis`");
    assert!(postcard::from_bytes::<Shape<f32>>(&[13, 0, 0, 0, 0]).is_err());
}

#[test]
fn only_a_plain_convex_shape_can_be_stretched() {
    for (shape, base) in iter::zip(
        serde_json::from_str::<Vec<Shape<f32>>>(JSON).unwrap(),
        serde_json::from_str::<Vec<serde_json::Value>>(JSON).unwrap(),
    ) {
        let json =
            format!(r#"{{"stretched": {{"base": {base}, "x_axis": [2, 0], "y_axis": [1, 1]}}}}"#);
        if shape.as_support_map().is_some() && !matches!(shape, Shape::Stretched(_)) {
            serde_json::from_str::<Shape<f32>>(&json).unwrap();
        } else {
            assert_refused(&json, "expected a base that is convex");
        }
    }
}

#[test]
fn deep_nesting_is_refused() {
    const DEPTH: usize = 100_000;
    assert_refused(&r#"{"compound": {"parts": [{"shape": "#.repeat(DEPTH), "not itself a compound");
    assert_refused(&r#"{"stretched": {"base": "#.repeat(DEPTH), "not itself stretched");
    let (stretched, compound_of_one) = ([7].as_slice(), [9, 1].as_slice());
    for opening in [stretched, compound_of_one, &[compound_of_one, stretched].concat()] {
        let loaded = postcard::from_bytes::<Shape<f32>>(&opening.repeat(DEPTH));
        assert_eq!(loaded, Err(postcard::Error::SerdeDeCustom));
    }
}

#[test]
fn a_declared_length_is_not_believed() {
    let [convex_polygon, compound, polygon, chain, tile_map] = [5u8, 9, 10, 11, 12];
    for kind in [convex_polygon, compound, polygon, chain, tile_map] {
        let bytes = postcard::to_allocvec(&(kind, isize::MAX as usize, [0u8; 32])).unwrap();
        let loaded = postcard::from_bytes::<Shape<f64>>(&bytes);
        assert_eq!(loaded, Err(postcard::Error::DeserializeUnexpectedEnd));
    }
}

#[test]
fn an_endless_list_is_refused_at_its_limit() {
    let cells = SeqDeserializer::<_, value::Error>::new(iter::repeat(true));
    let error = TileMap::<f32>::deserialize(MapDeserializer::new(iter::once(("cells", cells))));
    assert!(error.unwrap_err().to_string().ends_with(&format!("at most {MAX_PARTS} items")));
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for length in 0..POSTCARD_F32.len() {
        assert!(postcard::from_bytes::<Vec<Shape<f32>>>(&POSTCARD_F32[..length]).is_err());
    }
}

#[test]
fn a_custom_shape_cannot_be_saved() -> Result<(), Error> {
    let custom = Shape::custom(Circle::new(1.0)?)?;
    let compound = Compound::new([(custom.clone(), Pose::IDENTITY)])?;
    for shape in [custom.scaled([1.0, 2.0])?, compound.into(), custom] {
        let message = serde_json::to_string(&shape).unwrap_err().to_string();
        assert!(message.contains("`Shape::custom` cannot be saved"), "{message}");
        assert!(postcard::to_allocvec(&shape).is_err());
    }
    Ok(())
}
