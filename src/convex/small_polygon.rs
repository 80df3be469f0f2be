//! Polygons of up to eight vertices, laid out so that all edges are tested at once.

use core::hint::select_unpredictable;

use super::edge::Edge;
use super::perimeter::Perimeter;
use crate::math::simd::{WIDTH, Wide, with_baseline_simd};
use crate::math::{Aabb, Lanes, Mask, Real, Rotation, Vec2};

/// Vertices and the normals of the edges that start at them, one in each lane.
///
/// The order is that of a [`Perimeter`]. Lanes past the last vertex go round the polygon again, so
/// that a search over all lanes needs no mask.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub(crate) struct SmallPolygon<T> {
    pub(crate) vertices: Vec2<[T; WIDTH]>,
    pub(crate) normals: Vec2<[T; WIDTH]>,
    /// Zero for the stand-in of a polygon that has too many vertices.
    count: u8,
    /// A bit for each edge of the lower chain.
    lower_chain: u8,
    /// A bit for each edge.
    lanes: u8,
    /// No vertex is farther from the origin than this.
    pub(crate) reach: T,
    center: Vec2<T>,
}

impl<T: Real> SmallPolygon<T> {
    pub(crate) const CAPACITY: usize = WIDTH;

    /// From `count` edges, of which the first `lower_count` form the lower chain.
    pub(crate) fn of_edges(
        count: usize,
        lower_count: usize,
        edge: impl Fn(usize) -> Edge<T>,
    ) -> Self {
        let zeros = Vec2 { x: [T::ZERO; WIDTH], y: [T::ZERO; WIDTH] };
        let (mut vertices, mut normals, mut reach, mut sum) = (zeros, zeros, T::ZERO, Vec2::ZERO);
        for lane in 0..WIDTH {
            let at =
                |lanes: &Vec2<[T; WIDTH]>| Vec2::new(lanes.x[lane - count], lanes.y[lane - count]);
            let Edge { start, normal, .. } =
                if lane < count { edge(lane) } else { Edge::at(at(&vertices), at(&normals)) };
            (vertices.x[lane], vertices.y[lane], normals.x[lane], normals.y[lane]) =
                (start.x, start.y, normal.x, normal.y);
            (reach, sum) = (reach.vmax(start.taxicab_length()), sum + start);
        }
        let first_bits = |count: usize| ((1_u32 << count) - 1) as u8;
        Self {
            vertices,
            normals,
            count: count as u8,
            lower_chain: first_bits(lower_count),
            lanes: first_bits(count),
            reach,
            center: sum * T::of(0.125),
        }
    }

    /// The stand-in of a polygon that has too many vertices.
    pub(super) fn none() -> Self {
        Self { count: 0, ..Self::of_box(Vec2::ZERO) }
    }

    /// The box around the vertices, once they are turned.
    #[inline(always)]
    pub(crate) fn turned_bounds(&self, rotation: Rotation<T>) -> Aabb<T> {
        with_baseline_simd!(simd => {
            let rotation = Rotation::from_x_axis(Vec2::splat(simd, rotation.x_axis()));
            let turned = rotation.apply(Vec2::<T::Wide<_>>::load(simd, &self.vertices));
            Aabb { min: -(-turned).map(Wide::reduce_max), max: turned.map(Wide::reduce_max) }
        })
    }

    /// The lanes that are not repeats.
    #[inline(always)]
    pub(crate) fn edge_lanes<W: Wide<Scalar = T>>(&self, simd: W::Simd) -> W::Mask {
        first_lanes::<T, W>(simd, self.count.into())
    }

    #[inline(always)]
    pub(crate) fn of_box(half: Vec2<T>) -> Self {
        let (zero, one, Vec2 { x, y }) = (T::ZERO, T::ONE, half);
        Self {
            vertices: Vec2 { x: [-x, x, x, -x, -x, x, x, -x], y: [-y, -y, y, y, -y, -y, y, y] },
            normals: Vec2 {
                x: [zero, one, zero, -one, zero, one, zero, -one],
                y: [-one, zero, one, zero, -one, zero, one, zero],
            },
            count: 4,
            lower_chain: 0b11,
            lanes: 0b1111,
            reach: x + y,
            center: Vec2::ZERO,
        }
    }

    #[inline(always)]
    pub(crate) fn of_segment(segment: Edge<T>) -> Self {
        let Edge { start, end, .. } = segment;
        let lower = if (start.x, start.y) <= (end.x, end.y) { segment } else { segment.reversed() };
        let alternate = |even: Vec2<T>, odd: Vec2<T>| Vec2 {
            x: [even.x, odd.x, even.x, odd.x, even.x, odd.x, even.x, odd.x],
            y: [even.y, odd.y, even.y, odd.y, even.y, odd.y, even.y, odd.y],
        };
        Self {
            vertices: alternate(lower.start, lower.end),
            normals: alternate(lower.normal, -lower.normal),
            count: 2,
            lower_chain: 0b1,
            lanes: 0b11,
            reach: start.taxicab_length().vmax(end.taxicab_length()),
            center: (start + end) * T::HALF,
        }
    }

    /// From convex, counter-clockwise vertices that may start anywhere.
    #[inline(never)]
    pub(crate) fn of_vertices(vertices: &[[T; 2]]) -> Self {
        let count = vertices.len();
        let first =
            (1..count).fold(0, |best, i| if vertices[i] < vertices[best] { i } else { best });
        let last =
            (1..count).fold(0, |best, i| if vertices[i] > vertices[best] { i } else { best });
        let wrap = |i: usize| if i < count { i } else { i - count };
        let vertex = |i: usize| Vec2::new(vertices[i][0], vertices[i][1]);
        Self::of_edges(count, wrap(last + count - first), |edge| {
            let start = wrap(first + edge);
            Edge::new(vertex(start), vertex(wrap(start + 1)))
        })
    }
}

/// The mask of the first `count` lanes.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn first_lanes<T: Real, W: Wide<Scalar = T>>(simd: W::Simd, count: usize) -> W::Mask {
    let indices = W::load(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(T::of));
    indices.below(indices.constant((count as u32).into()))
}

impl<T: Real> Perimeter<T> for SmallPolygon<T> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.count.into()
    }

    #[inline(always)]
    fn vertex(&self, index: usize) -> Vec2<T> {
        Vec2::new(self.vertices.x[index % WIDTH], self.vertices.y[index % WIDTH])
    }

    #[inline(always)]
    fn normal(&self, index: usize) -> Vec2<T> {
        Vec2::new(self.normals.x[index % WIDTH], self.normals.y[index % WIDTH])
    }

    #[inline(always)]
    fn center(&self) -> Vec2<T> {
        self.center
    }

    #[inline(always)]
    fn reach(&self) -> T {
        self.reach
    }

    /// The vertex after the last edge that rises, along the chain that faces that way.
    #[inline(always)]
    fn support_index(&self, direction: Vec2<T>) -> usize {
        let rising = with_baseline_simd!(simd => {
            let normals = Vec2::<T::Wide<_>>::load(simd, &self.normals);
            let slopes = normals.cross(Vec2::splat(simd, direction));
            slopes.above(slopes.constant(0.0)).bits()
        });
        let lower = u32::from(self.lower_chain);
        let passed = select_unpredictable(direction.y < T::ZERO, rising & lower, rising | lower);
        self.wrap(((passed & u32::from(self.lanes)) << 1 | 1).ilog2() as usize)
    }

    /// The lanes go round again, so the end needs no wrapping.
    #[inline(always)]
    fn edge(&self, index: usize) -> Edge<T> {
        Edge { start: self.vertex(index), end: self.vertex(index + 1), normal: self.normal(index) }
    }
}
