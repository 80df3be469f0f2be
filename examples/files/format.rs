//! Shapes and poses as the examples' files write them. See `docs/examples.md`.

use clap::ValueEnum;
use narrowphase::prelude::*;
use serde::Deserialize;

/// The scalar that an example computes in.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Precision {
    F32,
    F64,
}

/// A convex shape.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum ShapeRecord {
    Point {},
    Circle { radius: f64 },
    Segment { a: [f64; 2], b: [f64; 2] },
    Capsule { a: [f64; 2], b: [f64; 2], radius: f64 },
    Rectangle { half_extents: [f64; 2], radius: Option<f64> },
    Polygon { vertices: Vec<[f64; 2]>, radius: Option<f64> },
}

impl ShapeRecord {
    pub fn build<T: Real>(&self) -> Result<Shape<T>, Error> {
        let or_zero = |radius: &Option<f64>| scalar(radius.unwrap_or(0.0));
        Ok(match self {
            Self::Point {} => Point::new().into(),
            Self::Circle { radius } => Circle::new(scalar(*radius))?.into(),
            Self::Segment { a, b } => Segment::new(pair(a), pair(b))?.into(),
            Self::Capsule { a, b, radius } => {
                Capsule::new(pair(a), pair(b), scalar(*radius))?.into()
            }
            Self::Rectangle { half_extents, radius } => {
                Rectangle::new(pair(half_extents))?.rounded(or_zero(radius))?.into()
            }
            Self::Polygon { vertices, radius } => {
                ConvexPolygon::new(vertices.iter().map(pair))?.rounded(or_zero(radius))?.into()
            }
        })
    }
}

/// `[x, y, radians]`.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct PoseRecord([f64; 3]);

impl PoseRecord {
    pub fn build<T: Real>(self) -> Result<Pose<T>, Error> {
        let [x, y, angle] = self.0.map(scalar);
        Pose::new([x, y], angle)
    }
}

pub fn scalar<T: Real>(value: f64) -> T {
    T::from_double(value)
}

pub fn pair<T: Real>(values: &[f64; 2]) -> [T; 2] {
    values.map(scalar)
}

/// Results are printed as `f64`, so that no digit of an `f32` is lost.
pub fn widened<T: Real + Into<f64>>(values: impl Into<[T; 2]>) -> [f64; 2] {
    values.into().map(Into::into)
}
