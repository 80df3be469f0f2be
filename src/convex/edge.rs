//! A segment with its normal: the core of a capsule, or one edge of a polygon.

use crate::math::{Lanes, Real, Select, Transform, Vec2};

/// A directed segment, which may have no length. A polygon's edges run counter-clockwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge<L> {
    pub(crate) start: Vec2<L>,
    pub(crate) end: Vec2<L>,
    /// The unit vector to the right of the way from `start` to `end`, which is out of a polygon.
    pub(crate) normal: Vec2<L>,
}

/// An edge, and which of its shape's edges it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IndexedEdge<T> {
    pub(crate) edge: Edge<T>,
    pub(crate) index: usize,
}

impl<L: Lanes> Edge<L> {
    /// The end that is farther along `direction`.
    #[inline(always)]
    pub(crate) fn support(self, direction: Vec2<L>) -> Vec2<L> {
        let zero = direction.x.constant(0.0);
        Vec2::select(self.normal.cross(direction).above(zero), self.end, self.start)
    }

    /// A point in the edge's own coordinates: `x` along it from its start, and `y` in front of it.
    #[inline(always)]
    pub(crate) fn coordinates(self, point: Vec2<L>) -> Vec2<L> {
        Vec2::new(self.normal.cross(point - self.start), self.normal.dot(point - self.start))
    }

    #[inline(always)]
    pub(crate) fn length(self) -> L {
        self.normal.cross(self.end - self.start)
    }

    /// How far its end is off its line, as where a compound's parts are only nearly flush.
    #[inline(always)]
    pub(crate) fn stretch(self) -> L {
        self.coordinates(self.end).y.vabs()
    }

    #[inline(always)]
    pub(crate) fn transformed(self, by: Transform<L>) -> Self {
        let normal = by.rotation.apply(self.normal);
        Self { start: by.apply(self.start), end: by.apply(self.end), normal }
    }

    /// The same segment, facing the other way.
    #[inline(always)]
    pub(crate) fn reversed(self) -> Self {
        Self { start: self.end, end: self.start, normal: -self.normal }
    }

    /// Whether the normal is within a quarter turn of `direction`.
    #[inline(always)]
    pub(crate) fn faces(self, direction: Vec2<L>) -> L::Mask {
        self.normal.dot(direction).at_least(direction.x.constant(0.0))
    }

    /// The edge or its reverse, whichever faces `direction`.
    #[inline(always)]
    pub(crate) fn facing(self, direction: Vec2<L>) -> Self {
        Self::select(self.faces(direction), self, self.reversed())
    }
}

impl<T: Real> Edge<T> {
    /// The edge between two points. If they are equal, its normal points down.
    #[inline]
    pub(crate) fn new(start: Vec2<T>, end: Vec2<T>) -> Self {
        let along = (end.cast::<f64>() - start.cast()).unit().unwrap_or(Vec2::X);
        Self { start, end, normal: along.right().cast() }
    }

    /// The nearest edge of another precision.
    #[inline]
    pub(crate) fn cast<U: Real>(self) -> Edge<U> {
        Edge { start: self.start.cast(), end: self.end.cast(), normal: self.normal.cast() }
    }

    /// An edge of no length.
    #[inline]
    pub(crate) fn at(point: Vec2<T>, normal: Vec2<T>) -> Self {
        Self { start: point, end: point, normal }
    }

    /// The side of a box around the origin whose `normal`, along an axis, is given.
    #[inline(always)]
    pub(crate) fn of_box(half: Vec2<T>, normal: Vec2<T>) -> Self {
        let (start, end) = (normal + normal.right(), normal + normal.left());
        Self { start: start.times(half), end: end.times(half), normal }
    }

    /// The point of the edge that is nearest to `point`.
    #[inline]
    pub(crate) fn nearest_point(self, point: Vec2<T>) -> Vec2<T> {
        let (past_start, past_end) =
            (self.normal.cross(point - self.start), self.normal.cross(point - self.end));
        match () {
            () if past_start <= T::ZERO => self.start,
            () if past_end >= T::ZERO => self.end,
            () => self.start + self.normal.left() * past_start,
        }
    }
}

impl<L: Lanes> Select<L> for Edge<L> {
    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            start: Vec2::select(mask, yes.start, no.start),
            end: Vec2::select(mask, yes.end, no.end),
            normal: Vec2::select(mask, yes.normal, no.normal),
        }
    }
}
