//! Rays.

use nalgebra::{Point2, Vector2};

use super::{IntoPoint, Real, Transform, Vec2, check, tolerance};
use crate::Error;

/// A point that moves in a straight line: at time `t` it is at `origin + t * direction`.
///
/// The direction is not normalised, so times are distances only if it has unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray<T: Real> {
    pub(crate) origin: Vec2<T>,
    pub(crate) direction: Vec2<T>,
    pub(crate) ignores_start: bool,
}

impl<T: Real> Ray<T> {
    /// A ray in the world's frame. One with a zero direction hits only what its origin is in.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn new(origin: impl IntoPoint<T>, direction: impl IntoPoint<T>) -> Result<Self, Error> {
        let origin = check::point("origin", origin)?;
        Ok(Self::unchecked(origin, check::point("direction", direction)?))
    }

    #[inline(always)]
    pub(crate) fn unchecked(origin: Vec2<T>, direction: Vec2<T>) -> Self {
        Self { origin, direction, ignores_start: false }
    }

    /// Ignores the surface that the ray starts on, and a shape that it starts in until it has left.
    ///
    /// A ray that goes on from a hit, such as a ricochet, needs this: rounding puts half of those
    /// starts just inside. In an inner corner it ignores only the wall that it leaves. If it points
    /// into the other, it hits that at time 0, whether the walls belong to one shape or to two
    /// colliders of a world. A list of [crossings](crate::query::ray_crossings) has no entry at the start.
    ///
    /// Go on from the hit's own [`point`](crate::query::RayHit::point). At the corner of a two-sided
    /// chain, and where two solids meet tip to tip, only that says which side the ray is on, so it is
    /// put a few roundings to that side.
    #[inline]
    #[must_use]
    pub fn ignoring_start(self) -> Self {
        Self { ignores_start: true, ..self }
    }

    /// Whether a hit at this time is one at the start, to rounding, and is to be ignored.
    #[inline(always)]
    pub(crate) fn ignores(&self, time: T) -> bool {
        self.ignores_start
            && time * self.direction.taxicab_length()
                <= tolerance::roundings(tolerance::CERTAIN, self.origin.taxicab_length())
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
            ..self
        }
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
