//! Rays.

use nalgebra::{Point2, Vector2};

use super::{Aabb, IntoPoint, Real, Transform, Vec2, check, tolerance};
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

    /// The same ray in another frame.
    #[inline(always)]
    pub(crate) fn seen_from(self, frame: Transform<T>) -> Self {
        Self {
            origin: frame.inv_apply(self.origin),
            direction: frame.rotation.inv_apply(self.direction),
        }
    }

    /// A time before which a box of `half_size` around the ray's point is clear of `bounds`,
    /// whatever the rounding; infinite if it always is.
    #[inline]
    pub(crate) fn arrival(&self, bounds: &Aabb<T>, half_size: Vec2<T>) -> T {
        let scale = bounds.scale() + self.origin.taxicab_length() + half_size.taxicab_length();
        let doubt = tolerance::roundings(tolerance::CERTAIN, scale);
        let half_size = bounds.half_size() + half_size + Vec2::new(doubt, doubt);
        let local = Self { origin: self.origin - bounds.middle(), ..*self };
        local.slab_entry(half_size).map_or(T::INFINITY, |times| times.x.vmax(times.y))
    }

    /// If the ray meets the box around the origin, when it is first within it on each axis.
    #[inline(always)]
    pub(crate) fn slab_entry(&self, half_size: Vec2<T>) -> Option<Vec2<T>> {
        let speed = self.direction.vabs();
        let origin = self.origin.times(Vec2::new(T::ONE, T::ONE).vcopysign(self.direction));
        let (to_near, to_far) = (-half_size - origin, half_size - origin);
        // A ray along a side gives 0 / 0, which `vmax` and `vmin` pass over.
        let enter = Vec2::new(to_near.x / speed.x, to_near.y / speed.y).vmax(Vec2::ZERO);
        let leave = (to_far.y / speed.y).vmin((to_far.x / speed.x).vmin(T::GREATEST));
        (enter.x.vmax(enter.y) <= leave).then_some(enter)
    }
}
