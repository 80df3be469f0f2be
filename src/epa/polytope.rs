//! The convex polygon that EPA grows inside the Minkowski difference.

use smallvec::SmallVec;

use crate::gjk::{Closest, Vertex};
use crate::math::{Real, Vec2};

/// Enough for an ellipse in `f64` without the heap.
const INLINE_SIDES: usize = 128;

/// Sides in counter-clockwise order around the origin. There are three or more.
pub(super) struct Polytope<T> {
    sides: SmallVec<[Side<T>; INLINE_SIDES]>,
}

#[derive(Clone, Copy)]
struct Side<T> {
    start: Vertex<T>,
    outward: Vec2<T>,
    /// From the origin to the side's line.
    depth: T,
}

impl<T: Real> Side<T> {
    fn new(start: Vertex<T>, end: Vec2<T>) -> Self {
        let outward = (end - start.gap).polar(-start.direction.left()).direction.right();
        Self { start, outward, depth: outward.dot(start.gap) }
    }

    fn faces(&self, point: Vec2<T>) -> bool {
        self.outward.dot(point - self.start.gap) > T::ZERO
    }
}

impl<T: Real> Polytope<T> {
    #[inline(always)]
    pub(super) fn new([p, q, r]: [Vertex<T>; 3]) -> Self {
        let mut sides = SmallVec::new();
        sides.extend([Side::new(p, q.gap), Side::new(q, r.gap), Side::new(r, p.gap)]);
        Self { sides }
    }

    fn next(&self, index: usize) -> usize {
        if index + 1 == self.sides.len() { 0 } else { index + 1 }
    }

    fn previous(&self, index: usize) -> usize {
        index.checked_sub(1).unwrap_or(self.sides.len() - 1)
    }

    /// The side that holds the boundary's point nearest the origin.
    pub(super) fn nearest_side(&self) -> usize {
        let sides = self.sides.as_slice();
        let shallower =
            |best: usize, i: usize| if sides[i].depth < sides[best].depth { i } else { best };
        let mut nearest = (1..sides.len()).fold(0, shallower);

        // Sides that are almost in line tie on depth. The right one has the origin beside it.
        let is_behind = |i: usize| sides[i].outward.cross(sides[i].start.gap) > T::ZERO;
        let is_ahead = |i: usize| sides[i].outward.cross(sides[self.next(i)].start.gap) < T::ZERO;
        let in_line = |i: usize, j: usize| sides[i].outward.dot(sides[j].outward) > T::HALF;
        for _ in 0..sides.len() {
            nearest = match (self.previous(nearest), self.next(nearest)) {
                (before, _)
                    if is_behind(nearest) && !is_ahead(before) && in_line(nearest, before) =>
                {
                    before
                }
                (_, after) if is_ahead(nearest) && !is_behind(after) && in_line(nearest, after) => {
                    after
                }
                _ => break,
            };
        }
        nearest
    }

    /// The answer if this side were on the difference's boundary.
    pub(super) fn closest(&self, index: usize) -> Closest<T> {
        let side = &self.sides[index];
        side.start.closest_toward(&self.sides[self.next(index)].start, -side.outward, -side.depth)
    }

    /// Takes in a vertex that lies beyond side `index`.
    pub(super) fn insert(&mut self, mut index: usize, vertex: Vertex<T>) {
        // Rounding can put the vertex beyond the neighbours too. They go, or the polygon would dent.
        while self.sides.len() > 2 && self.sides[self.next(index)].faces(vertex.gap) {
            let after = self.next(index);
            self.sides.remove(after);
            index -= usize::from(after < index);
        }
        while self.sides.len() > 2 && self.sides[self.previous(index)].faces(vertex.gap) {
            self.sides.remove(index);
            index = self.previous(index);
        }
        let end = self.sides[self.next(index)].start.gap;
        self.sides[index] = Side::new(self.sides[index].start, vertex.gap);
        self.sides.insert(index + 1, Side::new(vertex, end));
    }
}
