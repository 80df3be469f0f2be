//! Two shapes and their poses.

use super::sampler::SupportSampler;
use crate::math::{Real, tolerance};
use crate::{Place, Placed, Pose, Shape};

/// Two shapes and their poses: one case of a test.
#[derive(Clone, Debug, PartialEq)]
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

    /// The unit *u* that accuracy is stated in: machine epsilon times the sum of each convex
    /// shape's reach from its origin and the distance between the origins.
    ///
    /// The reach of a shape that is not convex counts as zero.
    pub fn unit(&self) -> T {
        let reach = |placed| SupportSampler::of(placed).map_or(0.0, |probe| probe.reach());
        let apart = self.pose_b.0.translation.cast::<f64>() - self.pose_a.0.translation.cast();
        tolerance::roundings(1.0, T::of(reach(self.a()) + reach(self.b()) + apart.length()))
    }
}
