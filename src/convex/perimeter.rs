//! What SAT and clipping need to know of a convex polygon, however it is stored.

use core::hint::select_unpredictable;

use super::edge::{Edge, IndexedEdge};
use crate::math::simd::WIDTH;
use crate::math::{Real, Vec2};

/// A convex polygon in its own frame. Edge `i` runs from vertex `i` to the next.
///
/// The vertices go counter-clockwise from the lowest of the leftmost. So the edges form a *lower
/// chain* that runs left to right, and then an *upper chain* that runs back. Neither chain turns by
/// more than half a circle, so along one the edges first rise in a given direction and then fall.
/// That keeps searches safe from rounding, even on slivers.
pub(crate) trait Perimeter<T: Real> {
    /// The number of vertices. There are two or more: a point is a segment of no length.
    fn len(&self) -> usize;
    fn vertex(&self, index: usize) -> Vec2<T>;
    fn normal(&self, index: usize) -> Vec2<T>;
    /// A point inside.
    fn center(&self) -> Vec2<T>;
    /// No vertex is farther from the origin than this.
    fn reach(&self) -> T;
    /// The vertex farthest along `direction`, which may have any length.
    fn support_index(&self, direction: Vec2<T>) -> usize;

    /// `index` if there is such a vertex, else 0.
    #[inline(always)]
    fn wrap(&self, index: usize) -> usize {
        select_unpredictable(index < self.len(), index, 0)
    }

    #[inline(always)]
    fn next(&self, index: usize) -> usize {
        self.wrap(index + 1)
    }

    #[inline(always)]
    fn previous(&self, index: usize) -> usize {
        select_unpredictable(index == 0, self.len(), index) - 1
    }

    #[inline(always)]
    fn edge(&self, index: usize) -> Edge<T> {
        let (start, end) = (self.vertex(index), self.vertex(self.next(index)));
        Edge { start, end, normal: self.normal(index) }
    }

    /// The edges from `first` on, one in each lane. Any lanes that are left repeat the last edge.
    #[inline]
    fn eight_edges(&self, first: usize) -> Edge<[T; WIDTH]> {
        let edges: [_; WIDTH] =
            core::array::from_fn(|lane| self.edge((first + lane).min(self.len() - 1)));
        let lanes = |all: [Vec2<T>; WIDTH]| Vec2 { x: all.map(|it| it.x), y: all.map(|it| it.y) };
        Edge {
            start: lanes(edges.map(|it| it.start)),
            end: lanes(edges.map(|it| it.end)),
            normal: lanes(edges.map(|it| it.normal)),
        }
    }

    /// The index of the edge whose normal is nearest to `direction`.
    #[inline(always)]
    fn index_facing(&self, direction: Vec2<T>) -> usize {
        let after = self.support_index(direction);
        let before = self.previous(after);
        let middle = self.normal(before).bisector(self.normal(after));
        let prefer_before = direction.cross(middle) > T::ZERO;
        select_unpredictable(prefer_before, before, after)
    }

    /// The edge whose normal is nearest to `direction`.
    #[inline]
    fn edge_facing(&self, direction: Vec2<T>) -> IndexedEdge<T> {
        let index = self.index_facing(direction);
        IndexedEdge { edge: self.edge(index), index }
    }
}
