//! A convex polygon of any size, as queries see it.

use nalgebra::Point2;

use super::Edge;
use crate::math::{Real, Vec2};

/// Convex vertices, counter-clockwise from the lowest of the leftmost, with their sides' normals.
///
/// Side `i` runs from vertex `i` to the next. The sides before `upper` form the lower chain, which
/// runs left to right. Neither chain turns by more than half a circle, so along one the sides first
/// rise in a given direction and then fall: that makes searches safe from rounding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring<'a, T: Real> {
    pub(crate) vertices: &'a [Point2<T>],
    pub(crate) normals: &'a [Vec2<T>],
    pub(crate) upper: usize,
    pub(crate) discs: Discs<T>,
}

/// Two concentric discs: one inside a polygon and one around it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Discs<T> {
    pub(crate) center: Vec2<T>,
    pub(crate) inner: T,
    pub(crate) outer: T,
}

impl<T: Real> Ring<'_, T> {
    #[inline(always)]
    pub(crate) fn vertex(&self, index: usize) -> Vec2<T> {
        self.vertices[index].into()
    }

    /// The vertex farthest along `direction`: in a step or two if it is `hint` or a neighbour,
    /// else by binary search.
    #[inline(always)]
    pub(crate) fn support_index(&self, direction: Vec2<T>, hint: usize) -> usize {
        let count = self.normals.len();
        let chain = if direction.y < T::ZERO { 0..self.upper } else { self.upper..count };
        let (first, normals) = (chain.start, &self.normals[chain]);
        let rises = |normal: &Vec2<T>| normal.cross(direction) > T::ZERO;

        let near = hint.wrapping_sub(first + 2);
        let summit = match normals.get(near..).and_then(|rest| rest.first_chunk::<4>()) {
            Some([a, b, c, d]) if rises(a) && !rises(d) => {
                near + 1 + usize::from(rises(b)) + usize::from(rises(c))
            }
            _ => normals.partition_point(rises),
        };
        if first + summit < count { first + summit } else { 0 }
    }

    /// The side that faces `direction` best.
    pub(crate) fn edge_facing(&self, direction: Vec2<T>) -> Edge<T> {
        let count = self.normals.len();
        let after = self.support_index(direction, 0);
        let before = (after + count - 1) % count;
        let prefer_before = (self.normals[before] - self.normals[after]).dot(direction) > T::ZERO;
        self.edge(if prefer_before { before } else { after })
    }

    pub(crate) fn edge(&self, index: usize) -> Edge<T> {
        Edge {
            start: self.vertex(index),
            end: self.vertex((index + 1) % self.normals.len()),
            normal: self.normals[index],
            label: Edge::label_of(index),
        }
    }
}

impl<T: Real> Discs<T> {
    /// No point of the polygon is farther than this from its origin.
    #[inline(always)]
    pub(crate) fn reach(&self) -> T {
        self.center.taxicab_length() + self.outer
    }
}
