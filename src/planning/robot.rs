//! The shape that moves.

use alloc::vec::Vec;

use super::part::{Part, take_apart};
use crate::Error;
use crate::convex::Convex;
use crate::math::{IntoPoint, Real, Transform, check};
use crate::shape::Shape;

/// A shape, convex or not, and its *reference point*: the point that poses place and turn about.
#[derive(Clone, Debug)]
pub struct Robot<T: Real> {
    /// In a frame whose origin is the reference point.
    pub(super) parts: Vec<Part<T>>,
}

impl<T: Real> Robot<T> {
    /// A robot whose reference point is its shape's origin.
    ///
    /// # Errors
    /// If the shape is a half-plane.
    pub fn new(shape: impl Into<Shape<T>>) -> Result<Self, Error> {
        Self::about(shape, [T::ZERO; 2])
    }

    /// A robot with a reference point in its shape's frame, such as the middle of the rear axle.
    ///
    /// # Errors
    /// If the shape is a half-plane, or a coordinate is not finite or is beyond [`Real::RANGE`].
    pub fn about(shape: impl Into<Shape<T>>, reference: impl IntoPoint<T>) -> Result<Self, Error> {
        let pose = Transform::at(-check::point("reference", reference)?);
        let (parts, _) = take_apart(shape.into(), pose);
        if parts.iter().any(|part| matches!(part.shape, Shape::HalfPlane(_))) {
            let reason = "is endless, so it cannot be a robot";
            return Err(Error::UnsuitableShape { argument: "shape".into(), reason });
        }
        Ok(Self { parts })
    }

    pub(super) fn parts_at(&self, pose: Transform<T>) -> impl Iterator<Item = Convex<'_, T>> {
        self.parts.iter().map(move |part| part.at(pose))
    }
}
