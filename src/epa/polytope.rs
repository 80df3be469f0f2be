//! The convex polygon that EPA grows inside the Minkowski difference.

use core::hint::select_unpredictable;

use smallvec::SmallVec;

use crate::contact::Closest;
use crate::gjk::Vertex;
use crate::math::{Real, Vec2};

/// Enough for an ellipse in `f64` without the heap.
const INLINE_EDGES: usize = 128;

/// A ring of three or more edges, counter-clockwise around the origin.
///
/// The ring is linked, so an insertion moves nothing. An edge that is removed stays in the list,
/// infinitely deep.
pub(super) struct Polytope<'e, T, K> {
    /// Borrowed, so that its kilobytes are never moved.
    edges: &'e mut Edges<T, K>,
    len: usize,
    /// The edge of least depth.
    shallowest: usize,
}

type Edges<T, K> = SmallVec<[PolytopeEdge<T, K>; INLINE_EDGES]>;

#[derive(Clone, Copy)]
pub(super) struct PolytopeEdge<T, K> {
    start: Vertex<T, K>,
    outward: Vec2<T>,
    /// From the origin to the edge's line.
    depth: T,
    previous: u32,
    next: u32,
}

impl<T: Real, K> PolytopeEdge<T, K> {
    #[inline(always)]
    fn new(start: Vertex<T, K>, end: Vec2<T>, previous: u32, next: u32) -> Self {
        let outward = (end - start.gap).polar(Vec2::X).direction.right();
        Self { depth: outward.dot(start.gap), start, outward, previous, next }
    }

    #[inline(always)]
    fn faces(&self, point: Vec2<T>) -> bool {
        self.outward.dot(point - self.start.gap) > T::ZERO
    }
}

/// The edge of least depth among those seen so far.
#[derive(Clone, Copy)]
struct Shallowest<T> {
    index: usize,
    depth: T,
}

impl<T: Real> Shallowest<T> {
    #[inline(always)]
    fn of<K>(edges: &[PolytopeEdge<T, K>]) -> Self {
        let none = Self { index: 0, depth: T::INFINITY };
        edges.iter().enumerate().fold(none, |best, (index, edge)| best.or(index, edge.depth))
    }

    #[inline(always)]
    fn or(self, index: usize, depth: T) -> Self {
        let index = select_unpredictable(depth < self.depth, index, self.index);
        Self { index, depth: depth.vmin(self.depth) }
    }
}

impl<'e, T: Real, K: Copy> Polytope<'e, T, K> {
    #[inline(always)]
    pub(super) fn new(edges: &'e mut Edges<T, K>, [p, q, r]: [Vertex<T, K>; 3]) -> Self {
        edges.push(PolytopeEdge::new(p, q.gap, 2, 1));
        edges.push(PolytopeEdge::new(q, r.gap, 0, 2));
        edges.push(PolytopeEdge::new(r, p.gap, 1, 0));
        Self { shallowest: Shallowest::of(edges).index, edges, len: 3 }
    }

    /// The edge that holds the boundary's point nearest the origin.
    #[inline(always)]
    pub(super) fn nearest_edge(&self) -> usize {
        let (edges, mut nearest) = (self.edges.as_slice(), self.shallowest);
        // Edges that are almost in line tie on depth. The origin projects onto the right one.
        let is_before = |i: usize| edges[i].outward.cross(edges[i].start.gap) > T::ZERO;
        let is_after =
            |i: usize| edges[i].outward.cross(edges[edges[i].next as usize].start.gap) < T::ZERO;
        let in_line = |i: usize, j: usize| edges[i].outward.dot(edges[j].outward) > T::HALF;
        for _ in 0..self.len {
            let (previous, next) = (edges[nearest].previous as usize, edges[nearest].next as usize);
            if is_before(nearest) && !is_after(previous) && in_line(nearest, previous) {
                nearest = previous;
            } else if is_after(nearest) && !is_before(next) && in_line(nearest, next) {
                nearest = next;
            } else {
                break;
            }
        }
        nearest
    }

    #[inline(always)]
    pub(super) fn inward_normal(&self, index: usize) -> Vec2<T> {
        -self.edges[index].outward
    }

    #[inline(always)]
    pub(super) fn depth(&self, index: usize) -> T {
        self.edges[index].depth
    }

    /// The answer if this edge were on the difference's boundary.
    #[inline(always)]
    pub(super) fn closest(&self, index: usize) -> Closest<T> {
        let PolytopeEdge { start, outward, depth, next, .. } = self.edges[index];
        start.closest_toward(&self.edges[next as usize].start, -outward, -depth)
    }

    /// Takes in a vertex that lies beyond edge `index`.
    #[inline(always)]
    pub(super) fn insert(&mut self, mut index: usize, vertex: Vertex<T, K>) {
        let added = self.edges.len() as u32;
        let edges = self.edges.as_mut_slice();
        // The vertex may be beyond the neighbours too. They go, or the polygon would have a dent.
        let mut next = edges[index].next as usize;
        while self.len > 2 && edges[next].faces(vertex.gap) {
            (edges[next].depth, self.len) = (T::INFINITY, self.len - 1);
            next = edges[next].next as usize;
        }
        while self.len > 2 && edges[edges[index].previous as usize].faces(vertex.gap) {
            (edges[index].depth, self.len) = (T::INFINITY, self.len - 1);
            index = edges[index].previous as usize;
        }
        let PolytopeEdge { start, previous, .. } = edges[index];
        // The old edges are searched first, so that the search need not wait for the new ones.
        edges[index].depth = T::INFINITY;
        let old = Shallowest::of(edges);
        let first = PolytopeEdge::new(start, vertex.gap, previous, added);
        let second = PolytopeEdge::new(vertex, edges[next].start.gap, index as u32, next as u32);
        self.shallowest = old.or(index, first.depth).or(added as usize, second.depth).index;
        edges[index] = first;
        edges[next].previous = added;
        self.edges.push(second);
        self.len += 1;
    }
}
