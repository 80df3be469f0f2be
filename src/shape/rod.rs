//! The core of a segment or a capsule.

use super::Edge;
use crate::math::{Lanes, Real, Select, Transform, Vec2};

/// A segment with its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rod<L> {
    pub(crate) start: Vec2<L>,
    pub(crate) end: Vec2<L>,
    /// The unit vector to the right of the way from `start` to `end`; down, if they are equal.
    pub(crate) normal: Vec2<L>,
}

impl<L: Lanes> Rod<L> {
    #[inline(always)]
    pub(crate) fn support(self, direction: Vec2<L>) -> Vec2<L> {
        let zero = direction.x.constant(0.0);
        Vec2::select(self.normal.cross(direction).above(zero), self.end, self.start)
    }

    #[inline(always)]
    pub(crate) fn transformed(self, by: Transform<L>) -> Self {
        Self {
            start: by.apply(self.start),
            end: by.apply(self.end),
            normal: by.rotation.apply(self.normal),
        }
    }

    /// The one of the rod's two sides that faces `direction`.
    #[inline(always)]
    pub(crate) fn edge_facing(self, direction: Vec2<L>) -> Edge<L> {
        self.side(self.normal.dot(direction).at_least(direction.x.constant(0.0)))
    }

    /// The side that the normal points out of where `right` holds, else the other.
    #[inline(always)]
    pub(crate) fn side(self, right: L::Mask) -> Edge<L> {
        let Self { start, end, normal } = self;
        let (zero, one) = (start.x.constant(0.0), start.x.constant(1.0));
        let left = Edge { start: end, end: start, normal: -normal, label: one };
        Edge::select(right, Edge { start, end, normal, label: zero }, left)
    }
}

impl<T: Real> Rod<T> {
    #[inline]
    pub(crate) fn new(start: Vec2<T>, end: Vec2<T>) -> Self {
        let along = (end.cast::<f64>() - start.cast()).unit().unwrap_or(Vec2::X);
        Self { start, end, normal: along.right().cast() }
    }

    /// The rod as side `index` of a polygon.
    pub(crate) fn edge(self, index: usize) -> Edge<T> {
        Edge { label: Edge::label_of(index), ..self.side(true) }
    }
}
