//! Segments without a direction.

use core::cmp::Ordering;

use super::predicates::{left_to_right, turn};
use crate::math::{Lanes, Vec2};

/// A segment, with its ends in [`left_to_right`] order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) left: Vec2<f64>,
    pub(super) right: Vec2<f64>,
}

impl Span {
    pub(super) fn between(a: Vec2<f64>, b: Vec2<f64>) -> Self {
        if left_to_right(a, b).is_le() {
            Self { left: a, right: b }
        } else {
            Self { left: b, right: a }
        }
    }

    /// The distance to the nearest point of the span. It is exactly zero for a point on it.
    pub(super) fn distance_to(&self, point: Vec2<f64>) -> f64 {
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
    pub(super) fn side_of(&self, point: Vec2<f64>) -> Ordering {
        // The exact predicate is at its slowest when the answer is zero.
        if point == self.right || point == self.left {
            return Ordering::Equal;
        }
        turn(self.left, self.right, point).partial_cmp(&0.0).unwrap_or(Ordering::Equal)
    }

    /// Whether each span has an end strictly on either side of the other.
    pub(super) fn crosses(&self, other: &Self) -> bool {
        let parts = |a: &Self, b: &Self| a.side_of(b.left) as i8 * (a.side_of(b.right) as i8) < 0;
        parts(self, other) && parts(other, self)
    }

    /// Where two spans cross, to within rounding.
    pub(super) fn crossing(&self, other: &Self) -> Vec2<f64> {
        let [before, after] = [self.left, self.right].map(|end| turn(other.left, other.right, end));
        self.left + (self.right - self.left) * (before / (before - after))
    }
}
