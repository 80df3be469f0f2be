//! Rays.

use nalgebra::{Point2, Vector2};

use super::{Aabb, IntoPoint, Real, Vec2, check};
use crate::Error;

/// A point that moves in a straight line: at time `t` it is at `origin + t * direction`.
///
/// The direction is not normalised, so times are distances only if it has unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray<T: Real> {
    pub(crate) origin: Vec2<T>,
    pub(crate) direction: Vec2<T>,
}

impl<T: Real> Ray<T> {
    /// A ray in the world's frame. One with a zero direction hits only what its origin is in.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn new(origin: impl IntoPoint<T>, direction: impl IntoPoint<T>) -> Result<Self, Error> {
        let origin = check::point("origin", origin)?;
        Ok(Self { origin, direction: check::point("direction", direction)? })
    }

    /// Where the ray is at time 0.
    #[inline]
    pub fn origin(&self) -> Point2<T> {
        self.origin.point()
    }

    /// How far the ray goes in one unit of time.
    #[inline]
    pub fn direction(&self) -> Vector2<T> {
        self.direction.vector()
    }

    /// Where the ray is at `time`.
    #[inline]
    pub fn point_at(&self, time: T) -> Point2<T> {
        (self.origin + self.direction * time).point()
    }

    /// When the ray is first in the box, if that is by `max_time`.
    ///
    /// For culling: the caller grows the box to cover rounding.
    #[inline(always)]
    pub(crate) fn enters(&self, bounds: &Aabb<T>, max_time: T) -> Option<T> {
        let (low, high) = (bounds.min - self.origin, bounds.max - self.origin);
        let (mut enter, mut leave) = (T::ZERO, max_time);
        for (low, high, speed) in
            [(low.x, high.x, self.direction.x), (low.y, high.y, self.direction.y)]
        {
            if speed != T::ZERO {
                let (first, second) = (low / speed, high / speed);
                enter = enter.greater(first.lesser(second));
                leave = leave.lesser(first.greater(second));
            } else if low > T::ZERO || high < T::ZERO {
                return None;
            }
        }
        (enter <= leave).then_some(enter)
    }
}
