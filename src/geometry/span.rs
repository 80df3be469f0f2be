//! Segments with and without a direction, for the exact algorithms.

use core::cmp::Ordering;

use super::predicates::{left_to_right, turn};
#[cfg(feature = "union")]
use crate::math::Aabb;
use crate::math::{Lanes, Vec2};

/// A segment, with its ends in [`left_to_right`] order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) left: Vec2<f64>,
    pub(crate) right: Vec2<f64>,
}

impl Span {
    pub(crate) fn between(a: Vec2<f64>, b: Vec2<f64>) -> Self {
        if left_to_right(a, b).is_le() {
            Self { left: a, right: b }
        } else {
            Self { left: b, right: a }
        }
    }

    /// The distance to the nearest point of the span. It is exactly zero for a point on it.
    pub(crate) fn distance_to(&self, point: Vec2<f64>) -> f64 {
        let along = self.right - self.left;
        if along.dot(point - self.left) <= 0.0 {
            (point - self.left).length()
        } else if along.dot(point - self.right) >= 0.0 {
            (point - self.right).length()
        } else {
            turn(self.left, self.right, point).vabs() / along.length()
        }
    }

    /// Where `point` is: `Greater` above the span's line, `Equal` on it.
    #[inline]
    pub(crate) fn side_of(&self, point: Vec2<f64>) -> Ordering {
        // The exact predicate is at its slowest when the answer is zero.
        if point == self.right || point == self.left {
            return Ordering::Equal;
        }
        turn(self.left, self.right, point).partial_cmp(&0.0).unwrap_or(Ordering::Equal)
    }

    /// Whether each span has an end strictly on either side of the other.
    pub(crate) fn crosses(&self, other: &Self) -> bool {
        let parts = |a: &Self, b: &Self| a.side_of(b.left) as i8 * (a.side_of(b.right) as i8) < 0;
        parts(self, other) && parts(other, self)
    }

    /// Where two spans cross, to within rounding.
    pub(crate) fn crossing(&self, other: &Self) -> Vec2<f64> {
        let [before, after] = [self.left, self.right].map(|end| turn(other.left, other.right, end));
        self.left + (self.right - self.left) * (before / (before - after))
    }
}

#[cfg(feature = "union")]
impl Span {
    pub(crate) fn ends(&self) -> [Vec2<f64>; 2] {
        [self.left, self.right]
    }

    pub(crate) fn aabb(&self) -> Aabb<f64> {
        Aabb { min: self.left.vmin(self.right), max: self.left.vmax(self.right) }
    }

    /// By the left ends, then by the right ends.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        left_to_right(self.left, other.left).then_with(|| left_to_right(self.right, other.right))
    }

    /// The edge that runs to the right if `sign` is positive, and otherwise to the left.
    pub(crate) fn directed(&self, sign: i32) -> DirectedEdge {
        let rightward = DirectedEdge { start: self.left, end: self.right };
        if sign > 0 { rightward } else { rightward.reversed() }
    }
}

/// An edge of a boundary. The solid is on its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DirectedEdge {
    pub(crate) start: Vec2<f64>,
    pub(crate) end: Vec2<f64>,
}

impl DirectedEdge {
    #[cfg(feature = "union")]
    pub(crate) fn all_of(ring: &[Vec2<f64>]) -> impl Iterator<Item = Self> {
        ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&start, &end)| Self { start, end })
    }

    #[cfg(feature = "union")]
    pub(crate) fn span(self) -> Span {
        Span::between(self.start, self.end)
    }

    pub(crate) fn reversed(self) -> Self {
        Self { start: self.end, end: self.start }
    }

    /// Whether it goes the way of [`left_to_right`], so that the solid is above it.
    pub(crate) fn is_rightward(self) -> bool {
        left_to_right(self.start, self.end).is_lt()
    }

    /// By how much the winding number grows across the edge, going up.
    #[cfg(feature = "union")]
    pub(crate) fn sign(self) -> i32 {
        if self.is_rightward() { 1 } else { -1 }
    }
}
