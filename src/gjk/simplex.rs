//! The point, segment or triangle that GJK moves toward the origin.

use super::difference::{Direction, Vertex};
use crate::contact::Closest;
use crate::math::{Real, Vec2};

/// One to three vertices of the difference, reduced to those nearest the origin.
///
/// Voronoi regions are told apart by the signs of products of nearby points, never by comparing
/// distances, whose last steps are lost to rounding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Simplex<T, K> {
    /// A point is stored twice, and a triangle is counter-clockwise.
    vertices: [Vertex<T, K>; 3],
    len: usize,
    /// 1 if the origin is to the left of the way from the first vertex to the second, else -1.
    winding: T,
    /// From the origin toward the simplex. A segment's is its own normal.
    pub(super) direction: Direction<T>,
    /// From the origin to the simplex.
    pub(super) distance: T,
}

impl<T: Real, K: Copy> Simplex<T, K> {
    /// The part of the segment between two vertices that is nearest the origin.
    #[inline(always)]
    pub(super) fn segment(first: Vertex<T, K>, second: Vertex<T, K>) -> Self {
        let (vertices, direction) = ([first; 3], Direction::of_unit(Vec2::Y));
        let mut simplex = Self { vertices, len: 1, winding: T::ONE, direction, distance: T::ZERO };
        match (second.gap - first.gap).length_squared() >= T::of(T::LEAST_SQUARE) {
            true => simplex.reduce_to_segment(first, second),
            false => simplex.reduce_to_point(first),
        }
        simplex
    }

    /// The counter-clockwise triangle, if it holds the origin by more than `slack`.
    #[inline(always)]
    pub(super) fn around_origin(vertices @ [p, q, r]: [Vertex<T, K>; 3], slack: T) -> Option<Self> {
        let clears = |from: Vec2<T>, to: Vec2<T>| {
            from.cross(to - from) > slack * (to - from).taxicab_length()
        };
        let direction = Direction::of_unit(Vec2::Y);
        (clears(p.gap, q.gap) & clears(q.gap, r.gap) & clears(r.gap, p.gap)).then_some(Self {
            vertices,
            len: 3,
            winding: T::ONE,
            direction,
            distance: T::ZERO,
        })
    }

    /// Whether a point or a segment has this vertex already.
    #[inline(always)]
    pub(super) fn has(&self, gap: Vec2<T>) -> bool {
        gap == self.vertices[0].gap || gap == self.vertices[1].gap
    }

    /// Takes in a vertex that lies nearer to the origin than the simplex, along its direction.
    #[inline(always)]
    pub(super) fn add(&mut self, new: Vertex<T, K>) {
        let [first, second, _] = self.vertices;
        let (to_first, to_second) = (first.gap - new.gap, second.gap - new.gap);
        // Where the origin is: outside each of the new edges, and along each from the new vertex.
        let outside_first = to_first.cross(new.gap) * self.winding > T::ZERO;
        let outside_second = to_second.cross(new.gap) * self.winding < T::ZERO;
        let is_along = |edge: Vec2<T>| new.gap.dot(edge) < T::ZERO;

        // Beyond the tip of a sliver, the signs of `outside` are noise, so the tip is tested too.
        let is_beyond_tip = || !is_along(to_first) && !is_along(to_second) && new.gap != Vec2::ZERO;
        let kept = if outside_second && (!outside_first || is_along(to_second)) {
            second
        } else if outside_first || self.len == 1 || is_beyond_tip() {
            first
        } else {
            self.vertices =
                if self.winding > T::ZERO { [first, second, new] } else { [second, first, new] };
            (self.len, self.distance) = (3, T::ZERO);
            return;
        };
        self.reduce_to_segment(kept, new);
    }

    /// Becomes the part of the segment from `old` to `new` that is nearest the origin.
    #[inline(always)]
    fn reduce_to_segment(&mut self, old: Vertex<T, K>, new: Vertex<T, K>) {
        let along = new.gap - old.gap;
        if new.gap.dot(along) < T::ZERO {
            return self.reduce_to_point(new);
        } else if old.gap.dot(along) > T::ZERO {
            return self.reduce_to_point(old);
        }
        self.winding = T::ONE.vcopysign(along.right().dot(old.gap));
        let raw = along.right() * self.winding;
        let unit = raw / along.length();
        (self.vertices[0], self.vertices[1], self.len) = (old, new, 2);
        (self.direction, self.distance) = (Direction { raw, unit }, unit.dot(old.gap).vabs());
    }

    #[inline(always)]
    fn reduce_to_point(&mut self, vertex: Vertex<T, K>) {
        (self.vertices[0], self.vertices[1], self.len) = (vertex, vertex, 1);
        self.distance = vertex.gap.length();
        if vertex.gap != Vec2::ZERO {
            self.direction = Direction { raw: vertex.gap, unit: vertex.gap / self.distance };
        }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The keys of the vertices. Those past [`Simplex::len`] mean nothing.
    #[inline(always)]
    pub(super) fn keys(&self) -> [K; 3] {
        [self.vertices[0].key, self.vertices[1].key, self.vertices[2].key]
    }

    /// The triangle, if the simplex has closed around the origin.
    #[inline(always)]
    pub(crate) fn triangle(&self) -> Option<[Vertex<T, K>; 3]> {
        (self.len == 3).then_some(self.vertices)
    }

    /// The points of the cores that give the simplex's nearest point.
    #[inline(always)]
    pub(crate) fn closest(&self) -> Closest<T> {
        self.vertices[0].closest_toward(&self.vertices[1], self.direction.unit, self.distance)
    }
}
