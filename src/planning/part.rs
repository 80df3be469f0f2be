//! Convex parts that own their shapes.

use alloc::vec;
use alloc::vec::Vec;

use crate::math::{Pose, Real, Transform};
use crate::shape::{Body, Convex, Place, Shape};

/// A convex shape or a half-plane, with its pose.
#[derive(Clone, Debug)]
pub(super) struct Part<T: Real> {
    pub(super) shape: Shape<T>,
    pub(super) pose: Transform<T>,
}

impl<T: Real> Part<T> {
    /// The convex parts of any shape.
    pub(super) fn all_of(shape: Shape<T>, pose: Transform<T>) -> Vec<Self> {
        vec![Self { shape, pose }]
    }

    #[inline(always)]
    pub(super) fn convex(&self) -> Convex<'_, T> {
        match self.shape.at(Pose(self.pose)).0 {
            Body::Convex(convex) => convex,
        }
    }

    /// The part when the frame that it is in has this pose.
    #[inline(always)]
    pub(super) fn at(&self, frame: Transform<T>) -> Convex<'_, T> {
        self.convex().moved_to(frame.place(self.pose))
    }

    /// The scale of the rounding errors in the part's position.
    pub(super) fn scale(&self) -> T {
        self.pose.translation.taxicab_length() + self.convex().scale()
    }
}
