//! The point, segment or triangle that GJK moves toward the origin.

use super::{Closest, Vertex};
use crate::math::{Real, Vec2};

/// One to three vertices of the difference, reduced to those nearest the origin.
///
/// Regions are told apart by the signs of products of nearby points, never by comparing
/// distances, whose last steps are lost to rounding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Simplex<T> {
    /// A segment has the origin on its left, and a triangle is counter-clockwise around it.
    vertices: [Vertex<T>; 3],
    len: usize,
    /// The unit vector from the origin toward the simplex. A segment's is its own normal.
    pub(super) normal: Vec2<T>,
    /// From the origin to the simplex.
    pub(super) distance: T,
}

impl<T: Real> Simplex<T> {
    #[inline]
    pub(super) fn point(vertex: Vertex<T>) -> Self {
        let gap = vertex.gap.polar(vertex.direction);
        Self { vertices: [vertex; 3], len: 1, normal: gap.direction, distance: gap.length }
    }

    /// The part of the segment from `p` to `q` that is nearest the origin.
    #[inline]
    fn segment(p: Vertex<T>, q: Vertex<T>) -> Self {
        let along = q.gap - p.gap;
        if p.gap.dot(along) > T::ZERO {
            return Self::point(p);
        } else if q.gap.dot(along) < T::ZERO {
            return Self::point(q);
        }
        let normal = along.polar(Vec2::X).direction.right();
        match normal.dot(p.gap) {
            distance if distance >= T::ZERO => {
                Self { vertices: [p, q, q], len: 2, normal, distance }
            }
            distance => Self { vertices: [q, p, p], len: 2, normal: -normal, distance: -distance },
        }
    }

    /// Takes in a vertex that lies nearer than the simplex along its normal.
    #[inline]
    pub(super) fn grow(&mut self, r: Vertex<T>) {
        let [p, q, _] = self.vertices;
        if self.len == 1 {
            *self = Self::segment(p, r);
            return;
        }
        let (to_p, to_q) = (p.gap - r.gap, q.gap - r.gap);
        let (toward_p, toward_q) = (r.gap.dot(to_p) < T::ZERO, r.gap.dot(to_q) < T::ZERO);
        let (outside_p, outside_q) = (to_p.cross(r.gap) > T::ZERO, to_q.cross(r.gap) < T::ZERO);
        // The tip comes first: beyond that of a sliver, the sides' signs are noise.
        *self = if !toward_p && !toward_q && r.gap != Vec2::ZERO {
            Self::point(r)
        } else if outside_q && (toward_q || !outside_p) {
            Self::segment(q, r)
        } else if outside_p {
            Self::segment(r, p)
        } else {
            Self { vertices: [p, q, r], len: 3, normal: self.normal, distance: T::ZERO }
        };
    }

    #[inline]
    pub(crate) fn vertices(&self) -> &[Vertex<T>] {
        &self.vertices[..self.len]
    }

    /// The triangle, if the simplex has closed around the origin.
    #[inline]
    pub(crate) fn triangle(&self) -> Option<[Vertex<T>; 3]> {
        (self.len == 3).then_some(self.vertices)
    }

    /// The points of the cores that give the simplex's nearest point.
    pub(crate) fn closest(&self) -> Closest<T> {
        self.vertices[0].closest_toward(&self.vertices[1], self.normal, self.distance)
    }
}

impl<T: Real> Vertex<T> {
    /// The points of the cores that give the point nearest the origin between two vertices.
    pub(crate) fn closest_toward(&self, other: &Self, normal: Vec2<T>, distance: T) -> Closest<T> {
        let along = other.gap - self.gap;
        let fraction = (-self.gap.dot(along) / along.length_squared()).vclamp(T::ZERO, T::ONE);
        let on_a = self.on_a + (other.on_a - self.on_a) * fraction;
        let on_b = self.on_b + (other.on_b - self.on_b) * fraction;
        Closest { normal, distance, on_a, on_b }
    }
}
