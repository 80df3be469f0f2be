//! Polygons of up to eight vertices, laid out so that all sides are tested at once.

use core::array::from_fn;

use super::Rod;
use crate::math::simd::WIDTH;
use crate::math::{Real, Vec2};

/// Vertices and the normals of the sides that start at them, one in each lane.
///
/// The order is that of a [`Ring`](super::Ring). Lanes past `count` go round the polygon again,
/// so that a search over all lanes needs no mask.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct SmallPolygon<T> {
    pub(crate) x: [T; WIDTH],
    pub(crate) y: [T; WIDTH],
    pub(crate) normal_x: [T; WIDTH],
    pub(crate) normal_y: [T; WIDTH],
    /// Two or more: a point is a segment of no length.
    pub(crate) count: u8,
    /// The first side of the upper chain.
    pub(crate) upper: u8,
    /// No vertex is farther from the origin than this.
    pub(crate) reach: T,
    /// A point inside.
    pub(crate) center: Vec2<T>,
}

impl<T: Real> SmallPolygon<T> {
    pub(crate) const CAPACITY: usize = WIDTH;

    /// From the first `count` of the polygon's sides, in the order of a ring.
    #[inline]
    pub(crate) fn of_sides(count: usize, upper: usize, side: impl Fn(usize) -> Rod<T>) -> Self {
        let mut sides = [side(0); WIDTH];
        for lane in 1..WIDTH {
            sides[lane] = if lane < count { side(lane) } else { sides[lane - count] };
        }
        Self {
            x: from_fn(|lane| sides[lane].start.x),
            y: from_fn(|lane| sides[lane].start.y),
            normal_x: from_fn(|lane| sides[lane].normal.x),
            normal_y: from_fn(|lane| sides[lane].normal.y),
            count: count as u8,
            upper: upper as u8,
            reach: sides
                .iter()
                .fold(T::ZERO, |reach, side| reach.vmax(side.start.taxicab_length())),
            center: sides.iter().fold(Vec2::ZERO, |sum, side| sum + side.start) * T::of(0.125),
        }
    }

    #[inline(always)]
    pub(crate) fn of_box(half: Vec2<T>) -> Self {
        let (zero, one, Vec2 { x, y }) = (T::ZERO, T::ONE, half);
        Self {
            x: [-x, x, x, -x, -x, x, x, -x],
            y: [-y, -y, y, y, -y, -y, y, y],
            normal_x: [zero, one, zero, -one, zero, one, zero, -one],
            normal_y: [-one, zero, one, zero, -one, zero, one, zero],
            count: 4,
            upper: 2,
            reach: x + y,
            center: Vec2::ZERO,
        }
    }

    #[inline(always)]
    pub(crate) fn of_rod(rod: Rod<T>) -> Self {
        let runs_rightward = (rod.start.x, rod.start.y) <= (rod.end.x, rod.end.y);
        let lower = rod.side(runs_rightward);
        let alternate = |even: T, odd: T| [even, odd, even, odd, even, odd, even, odd];
        Self {
            x: alternate(lower.start.x, lower.end.x),
            y: alternate(lower.start.y, lower.end.y),
            normal_x: alternate(lower.normal.x, -lower.normal.x),
            normal_y: alternate(lower.normal.y, -lower.normal.y),
            count: 2,
            upper: 1,
            reach: rod.start.taxicab_length().vmax(rod.end.taxicab_length()),
            center: (rod.start + rod.end) * T::HALF,
        }
    }

    /// From convex, counter-clockwise vertices that may start anywhere.
    pub(crate) fn of_borrowed(vertices: &[[T; 2]]) -> Self {
        let count = vertices.len();
        let first =
            (1..count).fold(0, |best, i| if vertices[i] < vertices[best] { i } else { best });
        let last =
            (1..count).fold(0, |best, i| if vertices[i] > vertices[best] { i } else { best });
        let wrap = |i: usize| if i < count { i } else { i - count };
        let vertex = |i: usize| Vec2::new(vertices[i][0], vertices[i][1]);
        Self::of_sides(count, wrap(last + count - first), |side| {
            let start = wrap(first + side);
            Rod::new(vertex(start), vertex(wrap(start + 1)))
        })
    }

    #[inline(always)]
    pub(crate) fn vertex(&self, index: usize) -> Vec2<T> {
        Vec2::new(self.x[index % WIDTH], self.y[index % WIDTH])
    }

    #[inline(always)]
    pub(crate) fn normal(&self, index: usize) -> Vec2<T> {
        Vec2::new(self.normal_x[index % WIDTH], self.normal_y[index % WIDTH])
    }
}
