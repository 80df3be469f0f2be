//! A convex polygon of any size, with all that queries want precomputed.

use alloc::{boxed::Box, vec::Vec};

use nalgebra::Point2;

use super::edge::Edge;
use super::perimeter::Perimeter;
use super::small_polygon::SmallPolygon;
use crate::cache::Revision;
use crate::compiled::compile_once;
use crate::math::{Lanes, Real, Vec2};

compile_once!(PolygonCore::<T>::new);

/// A sector of the support table starts this much early, in units of [`pseudo_angle`], so that
/// rounding never puts a direction before the edges that its sector lists.
const SECTOR_OVERLAP: f64 = 2e-6;

/// The most sectors. Each must be much wider than [`SECTOR_OVERLAP`].
const MAX_SECTORS: usize = 1 << 18;

/// The vertices of a convex polygon in the order of a [`Perimeter`], and their edges' normals.
#[repr(C)]
pub(crate) struct PolygonCore<T: Real> {
    /// Meaningful only if [`PolygonCore::is_small`].
    pub(crate) small: SmallPolygon<T>,
    pub(crate) revision: Revision,
    /// Two or more: a point is stored twice.
    pub(crate) vertices: Box<[Point2<T>]>,
    normals: Box<[Vec2<T>]>,
    /// For a large polygon, the circle of directions is cut into sectors. This is the first edge
    /// whose normal lies in each sector or after it.
    first_edges: Box<[u32]>,
    sectors_per_quadrant: f32,
    /// The centroid of the boundary, which is inside even a flat polygon.
    center: Vec2<T>,
    /// The distance from the centre to the farthest vertex.
    pub(crate) outer_radius: T,
}

impl<T: Real> PolygonCore<T> {
    /// From one or more strictly convex corners, counter-clockwise from the lowest of the leftmost.
    #[inline(never)]
    pub(crate) fn new(corners: &[Vec2<T>]) -> Self {
        let count = corners.len().max(2);
        let corner = |index: usize| corners[index % corners.len()];
        let mut edges: Vec<_> = (0..count).map(|i| Edge::new(corner(i), corner(i + 1))).collect();
        if count == 2 {
            edges[1].normal = -edges[0].normal;
        }
        let runs_leftward =
            |edge: &Edge<T>| (edge.end.x, edge.end.y) < (edge.start.x, edge.start.y);
        let lower_count = edges.iter().position(runs_leftward).unwrap_or(1);

        let is_small = count <= SmallPolygon::<T>::CAPACITY;
        let sectors = if is_small { 0 } else { (2 * count).min(MAX_SECTORS) };
        let center = boundary_centroid(&edges);
        let distances = edges.iter().map(|edge| (edge.start - center).length());
        Self {
            small: match is_small {
                true => SmallPolygon::of_edges(count, lower_count, |index| edges[index]),
                false => SmallPolygon::none(),
            },
            revision: Revision::new(),
            vertices: edges.iter().map(|edge| edge.start.point()).collect(),
            normals: edges.iter().map(|edge| edge.normal).collect(),
            first_edges: support_table(&edges, lower_count, sectors),
            sectors_per_quadrant: sectors as f32 / 4.0,
            center,
            outer_radius: distances.fold(T::ZERO, Lanes::vmax),
        }
    }

    #[inline(always)]
    pub(crate) fn is_small(&self) -> bool {
        self.small.len() > 0
    }

    /// [`Perimeter::support_index`] for a large polygon: the table leaves only a few edges to test.
    #[inline(always)]
    fn look_up_support(&self, direction: Vec2<T>) -> usize {
        let place = pseudo_angle(direction).narrow() * self.sectors_per_quadrant;
        // Adding 2²³ leaves the nearest whole number in the low bits, sooner than a cast does.
        let sector = ((place + 8_388_608.0).to_bits() & 0x7f_ffff) as usize;
        let (from, to) = (self.first_edges[sector] as usize, self.first_edges[sector + 2] as usize);
        // The vertices are read anyway, so testing on them spares the memory of the normals.
        let rises = |start: &Point2<T>, end: &Point2<T>| {
            (Vec2::from(*end) - Vec2::from(*start)).dot(direction) > T::ZERO
        };
        let rising = match self.vertices[from..].first_chunk::<4>() {
            // A fixed number of tests costs no branch that could be guessed wrong.
            Some(next) if to - from < next.len() => {
                (0..3).map(|k| usize::from((from + k < to) & rises(&next[k], &next[k + 1]))).sum()
            }
            _ => self.normals[from..to].partition_point(|normal| normal.cross(direction) > T::ZERO),
        };
        self.wrap(from + rising)
    }
}

impl<T: Real> Perimeter<T> for PolygonCore<T> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.normals.len()
    }

    #[inline(always)]
    fn vertex(&self, index: usize) -> Vec2<T> {
        self.vertices[index].into()
    }

    #[inline(always)]
    fn normal(&self, index: usize) -> Vec2<T> {
        self.normals[index]
    }

    #[inline(always)]
    fn center(&self) -> Vec2<T> {
        self.center
    }

    #[inline(always)]
    fn reach(&self) -> T {
        self.center.taxicab_length() + self.outer_radius
    }

    #[inline(always)]
    fn support_index(&self, direction: Vec2<T>) -> usize {
        match self.is_small() {
            true => self.small.support_index(direction),
            false => self.look_up_support(direction),
        }
    }
}

/// A number that grows with the angle of `direction`, counter-clockwise from 0 at the negative
/// x axis to 4 at the same axis again. It is 0 or 4 for a direction that is zero or NaN.
#[inline(always)]
pub(crate) fn pseudo_angle<T: Real>(direction: Vec2<T>) -> T {
    let two = T::of(2.0);
    let from_x_axis = (T::ONE - direction.x / direction.taxicab_length()).vmin(two);
    two + from_x_axis.vcopysign(direction.y)
}

/// The first edge of each sector, whose middle is at a whole number of sectors. More entries let a
/// lookup read past the last.
fn support_table<T: Real>(edges: &[Edge<T>], lower_count: usize, sectors: usize) -> Box<[u32]> {
    if sectors == 0 {
        return Box::default();
    }
    // A normal along the x axis takes the sign of its zero from its chain.
    let angle = |index: usize| {
        let Vec2 { x, y } = edges[index].normal.cast::<f64>();
        pseudo_angle(Vec2::new(x, if index < lower_count { -y.abs() } else { y.abs() }))
    };
    let mut index = 0;
    let first_edge = |sector: usize| {
        let start = 4.0 * (sector as f64 - 0.5) / sectors as f64 - SECTOR_OVERLAP;
        while index < edges.len() && angle(index) < start {
            index += 1;
        }
        index as u32
    };
    (0..sectors + 3).map(first_edge).collect()
}

fn boundary_centroid<T: Real>(edges: &[Edge<T>]) -> Vec2<T> {
    let (mut moment, mut perimeter) = (Vec2::<f64>::ZERO, 0.0);
    for edge in edges {
        let (start, end) = (edge.start.cast::<f64>(), edge.end.cast::<f64>());
        moment = moment + (start + end) * (0.5 * (end - start).length());
        perimeter += (end - start).length();
    }
    if perimeter > 0.0 { (moment * perimeter.recip()).cast() } else { edges[0].start }
}
