//! The point, segment or triangle that GJK moves toward the origin.

use super::difference::{Direction, Vertex};
use crate::contact::Closest;
use crate::math::{Real, Vec2};

/// One to three vertices of the difference, reduced to those nearest the origin.
///
/// Voronoi regions are told apart by the signs of products of nearby points, never by comparing
/// distances, whose last steps are lost to rounding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Simplex<T> {
    /// A point is stored twice.
    vertices: [Vertex<T>; 3],
    len: usize,
    /// 1 if the origin is to the left of the way from the first vertex to the second, else -1.
    winding: T,
    /// From the origin toward the simplex. A segment's is its own normal.
    pub(super) direction: Direction<T>,
    /// From the origin to the simplex.
    pub(super) distance: T,
}

impl<T: Real> Simplex<T> {
    #[inline(always)]
    pub(super) fn new(vertex: Vertex<T>) -> Self {
        let (direction, vertices) = (Direction::of_unit(vertex.direction), [vertex; 3]);
        let mut simplex = Self { vertices, len: 1, winding: T::ONE, direction, distance: T::ZERO };
        simplex.reduce_to_point(vertex);
        simplex
    }

    /// Takes in a vertex that lies nearer to the origin than the simplex, along its direction.
    #[inline(always)]
    pub(super) fn add(&mut self, new: Vertex<T>) {
        let [to_first, to_second] = [0, 1].map(|index| self.vertices[index].gap - new.gap);
        // Where the origin is: along each new edge from the new vertex, and outside each.
        let along_first = new.gap.dot(to_first) < T::ZERO;
        let along_second = new.gap.dot(to_second) < T::ZERO;
        let outside_first = to_first.cross(new.gap) * self.winding > T::ZERO;
        let outside_second = to_second.cross(new.gap) * self.winding < T::ZERO;

        // Beyond the tip of a sliver, the signs of `outside` are noise, so the tip is tested too.
        let is_beyond_tip = !along_first & !along_second & (new.gap != Vec2::ZERO);
        if (self.len == 2) & !is_beyond_tip & !outside_first & !outside_second {
            (self.vertices[2], self.len, self.distance) = (new, 3, T::ZERO);
            return;
        }
        let keeps_second = outside_second & (along_second | !outside_first);
        self.reduce_to_segment(self.vertices[usize::from(keeps_second)], new);
    }

    /// Becomes the part of the segment from `old` to `new` that is nearest the origin.
    #[inline(always)]
    fn reduce_to_segment(&mut self, old: Vertex<T>, new: Vertex<T>) {
        let along = new.gap - old.gap;
        if new.gap.dot(along) < T::ZERO {
            return self.reduce_to_point(new);
        } else if old.gap.dot(along) > T::ZERO {
            return self.reduce_to_point(old);
        }
        self.winding = T::ONE.vcopysign(along.right().dot(old.gap));
        let raw = along.right() * self.winding;
        let unit = along.polar(Vec2::X).direction.right() * self.winding;
        (self.vertices[0], self.vertices[1], self.len) = (old, new, 2);
        (self.direction, self.distance) = (Direction { raw, unit }, unit.dot(old.gap).vabs());
    }

    #[inline(always)]
    fn reduce_to_point(&mut self, vertex: Vertex<T>) {
        (self.vertices[0], self.vertices[1], self.len) = (vertex, vertex, 1);
        let gap = vertex.gap.polar(vertex.direction);
        self.distance = gap.length;
        self.direction = match vertex.gap == Vec2::ZERO {
            true => Direction::of_unit(vertex.direction),
            false => Direction { raw: vertex.gap, unit: gap.direction },
        };
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The directions that gave the vertices. Those past [`Simplex::len`] mean nothing.
    #[inline(always)]
    pub(super) fn directions(&self) -> [Vec2<T>; 3] {
        let [first, second, third] = &self.vertices;
        [first.direction, second.direction, third.direction]
    }

    /// The counter-clockwise triangle, if the simplex has closed around the origin.
    #[inline(always)]
    pub(crate) fn triangle(&self) -> Option<[Vertex<T>; 3]> {
        let first = usize::from(self.winding < T::ZERO);
        (self.len == 3).then(|| [self.vertices[first], self.vertices[1 - first], self.vertices[2]])
    }

    /// The points of the cores that give the simplex's nearest point.
    #[inline(always)]
    pub(crate) fn closest(&self) -> Closest<T> {
        self.vertices[0].closest_toward(&self.vertices[1], self.direction.unit, self.distance)
    }
}
