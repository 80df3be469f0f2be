//! A convex polygon of any size, with all that queries want precomputed.

use alloc::boxed::Box;

use nalgebra::Point2;
use smallvec::SmallVec;

use super::edge::Edge;
use super::perimeter::Perimeter;
use super::small_polygon::SmallPolygon;
use crate::cache::Revision;
use crate::compiled::compile_once;
use crate::math::simd::WIDTH;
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
    pub(crate) vertices: SmallVec<[Point2<T>; WIDTH]>,
    /// Those of a large polygon. A small one has them in its lanes, and so takes one allocation in all.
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
        let twice = [corners[0]; 2];
        let corners = if corners.len() == 1 { &twice[..] } else { corners };
        let (count, first) = (corners.len(), corners[0].cast::<f64>());
        let is_small = count <= SmallPolygon::<T>::CAPACITY;
        let (mut few, mut lower_count) = ([Vec2::ZERO; WIDTH], 0);
        let mut many = alloc::vec![Vec2::ZERO; if is_small { 0 } else { count }].into_boxed_slice();
        let normals = if is_small { &mut few[..count] } else { &mut many[..] };
        let (mut moment, mut perimeter) = (Vec2::ZERO, 0.0);
        for (index, normal) in normals.iter_mut().enumerate() {
            let (start, end) = (corners[index], *corners.get(index + 1).unwrap_or(&corners[0]));
            let along = end.cast::<f64>() - start.cast();
            let direction = along.unit().unwrap_or(Vec2::X);
            *normal = direction.right().cast();
            lower_count +=
                usize::from((start.x < end.x) | ((start.x == end.x) & (start.y < end.y)));
            moment = moment + (start.cast() - first + along * 0.5) * direction.dot(along);
            perimeter += direction.dot(along);
        }
        if count == 2 {
            (normals[1], lower_count) = (-normals[0], 1);
        }

        let sectors = if is_small { 0 } else { (2 * count).min(MAX_SECTORS) };
        let center = if perimeter > 0.0 { (first + moment / perimeter).cast() } else { corners[0] };
        let squares = corners.iter().map(|&corner| (corner - center).length_squared());
        Self {
            small: match is_small {
                true => SmallPolygon::of_edges(count, lower_count, |it| {
                    Edge::at(corners[it], normals[it])
                }),
                false => SmallPolygon::none(),
            },
            revision: Revision::new(),
            vertices: corners.iter().map(|corner| corner.point()).collect(),
            first_edges: support_table(normals, lower_count, sectors),
            normals: many,
            sectors_per_quadrant: sectors as f32 / 4.0,
            center,
            outer_radius: squares.fold(T::ZERO, Lanes::vmax).vsqrt(),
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
        self.vertices.len()
    }

    #[inline(always)]
    fn vertex(&self, index: usize) -> Vec2<T> {
        self.vertices[index].into()
    }

    #[inline(always)]
    fn normal(&self, index: usize) -> Vec2<T> {
        self.normals.get(index).copied().unwrap_or_else(|| self.small.normal(index))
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
fn support_table<T: Real>(normals: &[Vec2<T>], lower_count: usize, sectors: usize) -> Box<[u32]> {
    if sectors == 0 {
        return Box::default();
    }
    // Each edge is counted in the first sector that starts after it, and the counts are then summed.
    let (mut table, mut sector) = (alloc::vec![0; sectors + 3].into_boxed_slice(), 0);
    for (index, normal) in normals.iter().enumerate() {
        // A normal along the x axis takes the sign of its zero from its chain.
        let Vec2 { x, y } = normal.cast::<f64>();
        let angle =
            pseudo_angle(Vec2::new(x, if index < lower_count { -y.abs() } else { y.abs() }));
        sector = sector.max(((angle + SECTOR_OVERLAP) * (0.25 * sectors as f64) + 1.5) as u32);
        table[sector as usize] += 1;
    }
    let mut before = 0;
    for entry in &mut table {
        before += *entry;
        *entry = before;
    }
    table
}
