//! Axis-aligned boxes.

use nalgebra::{Point2, Vector2};

use super::{IntoPoint, Real, Transform, Vec2, check};
use crate::Error;

/// A closed, axis-aligned box. It may have no width or no height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Aabb<T: Real> {
    pub(crate) min: Vec2<T>,
    pub(crate) max: Vec2<T>,
}

impl<T: Real> Aabb<T> {
    /// The box between two corners, which may be anywhere, even beyond [`Real::RANGE`].
    ///
    /// # Errors
    /// If a coordinate is not finite, or `max` is less than `min` on either axis.
    #[inline]
    pub fn new(min: impl IntoPoint<T>, max: impl IntoPoint<T>) -> Result<Self, Error> {
        let (min, max) = (min.into_vec2(), max.into_vec2());
        check::between("max", max.x, check::finite("min", min.x)?, T::GREATEST)?;
        check::between("max", max.y, check::finite("min", min.y)?, T::GREATEST)?;
        Ok(Self { min, max })
    }

    /// The corner with the least coordinates.
    #[inline]
    pub fn min(&self) -> Point2<T> {
        self.min.point()
    }

    /// The corner with the greatest coordinates.
    #[inline]
    pub fn max(&self) -> Point2<T> {
        self.max.point()
    }

    /// The middle of the box.
    #[inline]
    pub fn center(&self) -> Point2<T> {
        self.middle().point()
    }

    /// Half the width and half the height.
    #[inline]
    pub fn half_extents(&self) -> Vector2<T> {
        self.half_size().vector()
    }

    /// Whether the boxes overlap or touch.
    #[inline(always)]
    pub fn intersects(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    /// Whether `other` lies wholly in this box, its boundary included.
    #[inline(always)]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.x <= other.min.x)
            & (other.max.x <= self.max.x)
            & (self.min.y <= other.min.y)
            & (other.max.y <= self.max.y)
    }

    /// Whether the point is in the box or on its boundary.
    #[inline]
    pub fn contains_point(&self, point: impl IntoPoint<T>) -> bool {
        self.contains(&Self::around(point.into_vec2()))
    }

    /// The gap between the boxes; zero if they overlap or touch.
    #[inline]
    pub fn distance(&self, other: &Self) -> T {
        let gap = (self.min - other.max).vmax(other.min - self.max).vmax(Vec2::ZERO);
        T::of(libm::hypot(gap.x.widen(), gap.y.widen()))
    }

    /// The least box that holds both.
    #[inline(always)]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.vmin(other.min), max: self.max.vmax(other.max) }
    }

    #[inline(always)]
    pub(crate) const fn around(point: Vec2<T>) -> Self {
        Self { min: point, max: point }
    }

    #[inline(always)]
    pub(crate) fn centered(center: Vec2<T>, half_size: Vec2<T>) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// The least box that holds the points, of which there is at least one.
    pub(crate) fn of_points(points: impl IntoIterator<Item = Vec2<T>>) -> Self {
        let boxes = points.into_iter().map(Self::around);
        boxes.reduce(|all, next| all.union(&next)).unwrap_or(Self::around(Vec2::ZERO))
    }

    /// The least box that holds the boxes; the origin if there are none.
    pub(crate) fn of_boxes(boxes: &[Self]) -> Self {
        boxes
            .iter()
            .copied()
            .reduce(|all, next| all.union(&next))
            .unwrap_or(Self::around(Vec2::ZERO))
    }

    #[inline(always)]
    pub(crate) fn middle(&self) -> Vec2<T> {
        self.min * T::HALF + self.max * T::HALF
    }

    #[inline(always)]
    pub(crate) fn half_size(&self) -> Vec2<T> {
        self.max * T::HALF - self.min * T::HALF
    }

    /// The distance from `point` to the farthest corner.
    #[inline(always)]
    pub(crate) fn reach_from(&self, point: Vec2<T>) -> T {
        (self.max - point).vmax(point - self.min).length()
    }

    /// The greatest magnitude of a coordinate: the scale of this box's rounding errors.
    #[inline(always)]
    pub(crate) fn scale(&self) -> T {
        let largest = self.max.vmax(-self.min);
        largest.x.vmax(largest.y)
    }

    #[inline(always)]
    pub(crate) fn grown(&self, margin: T) -> Self {
        let step = Vec2::new(margin, margin);
        Self { min: self.min - step, max: self.max + step }
    }

    #[inline(always)]
    pub(crate) fn shifted(&self, offset: Vec2<T>) -> Self {
        self.plus(&Self::around(offset))
    }

    /// The Minkowski sum.
    #[inline(always)]
    pub(crate) fn plus(&self, other: &Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max }
    }

    /// All that the box covers as it is shifted from one offset to another.
    #[inline(always)]
    pub(crate) fn swept(&self, from: Vec2<T>, to: Vec2<T>) -> Self {
        self.plus(&Self { min: from.vmin(to), max: from.vmax(to) })
    }

    /// The nearest box of another precision.
    #[inline(always)]
    pub(crate) fn cast<U: Real>(&self) -> Aabb<U> {
        Aabb { min: self.min.cast(), max: self.max.cast() }
    }

    /// The box around this one once it is turned and moved.
    #[inline(always)]
    pub(crate) fn transformed(&self, by: Transform<T>) -> Self {
        Self::centered(by.apply(self.middle()), by.rotation.half_size_of(self.half_size()))
    }
}
