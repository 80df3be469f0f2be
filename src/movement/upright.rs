//! Which way is up, and which surfaces can be stood on.

use crate::math::{Real, Vec2};

/// The cosine by which a surface may be past the slope limit, so that one exactly at it is walkable.
const SLOPE_SLACK: f64 = 1e-5;

#[derive(Clone, Copy)]
pub(super) struct Upright<T> {
    pub(super) up: Vec2<T>,
    /// The cosine of the steepest slope.
    pub(super) flatness: T,
}

impl<T: Real> Upright<T> {
    pub(super) fn is_walkable(self, normal: Vec2<T>) -> bool {
        normal.dot(self.up) >= self.flatness - T::of(SLOPE_SLACK)
    }

    /// The part of a vector that is level.
    pub(super) fn level(self, vector: Vec2<T>) -> Vec2<T> {
        self.up.left() * self.up.cross(vector)
    }
}
