//! The edges that a vertical line cuts as it sweeps from left to right.
//!
//! Points of equal x are met from the bottom up, as if the line leant a little. So no edge is
//! vertical to it, and "above an edge" always means to the left of its direction.

use alloc::collections::BTreeMap;
use core::cmp::Ordering;

use crate::geometry::turn;
use crate::math::Vec2;

/// A segment, from the end that the sweep meets first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) left: Vec2<f64>,
    pub(super) right: Vec2<f64>,
}

impl Span {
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

    /// A key that sorts just below every span through `point`.
    fn probe(point: Vec2<f64>) -> Self {
        Self { left: point, right: point }
    }

    /// Where a span that starts no earlier lies, compared with this one.
    #[inline]
    fn side_of_later(&self, later: &Self) -> Ordering {
        self.side_of(later.left).then_with(|| {
            if later.left == later.right { Ordering::Less } else { self.side_of(later.right) }
        })
    }
}

/// Bottom to top. The order is total among spans that the line cuts and that have not yet crossed.
impl Ord for Span {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if (self.left.x, self.left.y) < (other.left.x, other.left.y) {
            self.side_of_later(other).reverse()
        } else {
            other.side_of_later(self)
        }
    }
}

impl PartialOrd for Span {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Span {}

/// The spans that the line cuts, each with a value.
///
/// At each point, take out the spans through it, then look at its neighbours, then insert the
/// spans that start there.
pub(super) struct SweepLine<V>(BTreeMap<Span, V>);

impl<V> SweepLine<V> {
    pub(super) fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub(super) fn insert(&mut self, span: Span, value: V) {
        self.0.insert(span, value);
    }

    /// Removes the lowest span that `point` is on.
    pub(super) fn take_through(&mut self, point: Vec2<f64>) -> Option<(Span, V)> {
        let span = *self.above(point)?.0;
        if span.side_of(point).is_eq() { self.0.remove_entry(&span) } else { None }
    }

    /// The lowest span that is not below `point`.
    pub(super) fn above(&mut self, point: Vec2<f64>) -> Option<(&Span, &mut V)> {
        self.0.range_mut(Span::probe(point)..).next()
    }

    /// The highest span below `point`.
    pub(super) fn below(&mut self, point: Vec2<f64>) -> Option<(&Span, &mut V)> {
        self.0.range_mut(..Span::probe(point)).next_back()
    }
}
