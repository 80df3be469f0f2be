//! Two shapes and their poses.

use super::check::size_of_pair;
use crate::math::{Real, tolerance};
use crate::{Place, Placed, Pose, Shape};

/// Two shapes and their poses: one case of a test.
///
/// Its `Debug` text is the Rust expression that builds it, to the last bit. With the `serde`
/// feature it can be saved.
#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Pair<T: Real> {
    /// The first shape.
    pub shape_a: Shape<T>,
    /// Where it is.
    pub pose_a: Pose<T>,
    /// The second shape.
    pub shape_b: Shape<T>,
    /// Where it is.
    pub pose_b: Pose<T>,
}

impl<T: Real> Pair<T> {
    /// A pair of your own.
    pub fn new(
        shape_a: impl Into<Shape<T>>,
        pose_a: Pose<T>,
        shape_b: impl Into<Shape<T>>,
        pose_b: Pose<T>,
    ) -> Self {
        Self { shape_a: shape_a.into(), pose_a, shape_b: shape_b.into(), pose_b }
    }

    /// The first shape at its pose.
    pub fn a(&self) -> Placed<'_, T> {
        self.shape_a.at(self.pose_a)
    }

    /// The second shape at its pose.
    pub fn b(&self) -> Placed<'_, T> {
        self.shape_b.at(self.pose_b)
    }

    /// The sum of each shape's reach from its origin and the distance between the origins.
    ///
    /// The reach of a half-plane counts as zero.
    pub fn size(&self) -> T {
        T::of(size_of_pair(self.a(), self.b()))
    }

    /// The unit *u* that accuracy is stated in: machine epsilon times the [`size`](Self::size).
    pub fn unit(&self) -> T {
        tolerance::roundings(1.0, self.size())
    }
}
