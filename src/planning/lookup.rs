//! The tables that let a configuration space answer most poses with no geometry.

use alloc::vec::Vec;
use core::f64::consts::TAU;
use core::hint::select_unpredictable;

use super::raster::Rasterizer;
use super::stamp::{Cell, Raster};
use super::{Coverage, Grid, MAX_CELLS, Scene};
use crate::convex::pseudo_angle;
use crate::math::{Aabb, Lanes, Real, Rotation, Vec2};
use crate::shape::Shape;

/// The cells that the box of a usual grown obstacle covers. A few in a hundred are then on a boundary.
const CELLS_TO_A_PART: f64 = 1024.0;

/// The cells that a slice gets however few its obstacles are.
const LEAST_CELLS: f64 = 65_536.0;

/// The most cells of all slices together. At two bits each they take 64 MiB.
const MOST_CELLS: f64 = (1 << 28) as f64;

/// The most parts of all slices together that are drawn into a table, which takes some seconds.
const MOST_PARTS: f64 = (1 << 27) as f64;

/// The most cells along the diagonal of a table, so that a long, thin one keeps to its share too.
const MOST_ACROSS: f64 = 131_072.0;

/// The tolerance of a table, in cells. A wider one is quicker to draw, and leaves more cells in doubt.
const COARSE: f64 = 0.125;

/// Finds the nearest of some evenly spaced headings without trigonometry.
#[derive(Clone, Debug)]
pub(super) struct HeadingTable<T> {
    /// By pseudo-angle. Each is narrower than half the step between two headings.
    sectors: Vec<Sector<T>>,
    sectors_per_quadrant: T,
}

/// The border between two headings that is nearest to a sector, and their indices.
#[derive(Clone, Copy, Debug)]
struct Sector<T> {
    border: Vec2<T>,
    before: u32,
    after: u32,
}

impl<T: Real> HeadingTable<T> {
    pub(super) fn new(count: usize) -> Self {
        let (per_quadrant, step) = (count.max(16), TAU / count as f64);
        let sector = |index: usize| {
            // This undoes `pseudo_angle`, at the middle of the sector.
            let place = (index as f64 + 0.5) / per_quadrant as f64 - 2.0;
            let x = 1.0 - place.abs();
            let steps = libm::floor(libm::atan2((1.0 - x.abs()).vcopysign(place), x) / step);
            let [before, after] =
                [0, 1].map(|next| (steps as i32 + next).rem_euclid(count as i32) as u32);
            Sector { border: Rotation::by((steps + 0.5) * step).x_axis().cast(), before, after }
        };
        let sectors = (0..4 * per_quadrant).map(sector).collect();
        Self { sectors, sectors_per_quadrant: T::of(per_quadrant as f64) }
    }

    #[inline]
    pub(super) fn nearest(&self, direction: Vec2<T>) -> usize {
        let place = (pseudo_angle(direction) * self.sectors_per_quadrant).widen() as u32;
        let Sector { border, before, after } =
            self.sectors[(place as usize).min(self.sectors.len() - 1)];
        select_unpredictable(border.cross(direction) < T::ZERO, before, after) as usize
    }
}

/// For each slice, the cells that are all free and those that are all blocked.
#[derive(Clone, Debug)]
pub(super) struct PositionTable<T> {
    origin: Vec2<T>,
    cells_per_unit: T,
    /// The numbers of columns and of rows.
    size: Vec2<T>,
    columns: usize,
    rasters: Vec<Raster>,
}

impl<T: Real> PositionTable<T> {
    /// `None` if no obstacle is bounded, or they are too many, or too small for how far out they are.
    pub(super) fn new(slices: &[Scene<T>]) -> Option<Self> {
        let grid = grid_for(slices)?;
        let rasterizer = Rasterizer::new(slices, grid, Coverage::WholeCell, COARSE);
        let [columns, rows] = grid.size();
        Some(Self {
            origin: grid.aabb().min,
            cells_per_unit: T::ONE / grid.cell_size(),
            size: Vec2::new(columns as f64, rows as f64).cast(),
            columns,
            rasters: slices.iter().map(|slice| rasterizer.draw(slice)).collect(),
        })
    }

    #[inline]
    pub(super) fn get(&self, slice: usize, position: Vec2<T>) -> Cell {
        let Vec2 { x, y } = (position - self.origin) * self.cells_per_unit;
        if !((x.vmin(y) >= T::ZERO) & (x < self.size.x) & (y < self.size.y)) {
            return Cell::MAYBE;
        }
        let [column, row] = [x, y].map(|place| place.widen() as u32 as usize);
        self.rasters[slice].get(row * self.columns + column)
    }
}

/// A grid over the bounded obstacles of all slices.
fn grid_for<T: Real>(slices: &[Scene<T>]) -> Option<Grid<T>> {
    let (Scene { layout, layers, .. }, growth) = (&slices[0], Scene::growth_of(slices));
    let (mut region, mut area, mut count) = (None::<Aabb<T>>, 0.0, 0.0);
    for instance in layout.instances.indices() {
        let prototype = layout.instances.all[instance].prototype as usize;
        if !matches!(layers.first()?.shapes[prototype].shape, Shape::HalfPlane(_)) {
            let bounds = layout.bounds(instance).plus(&growth);
            region = Some(region.map_or(bounds, |region| region.union(&bounds)));
            (area, count) = (area + area_of(&bounds), count + 1.0);
        }
    }
    let region =
        region.filter(|_| count * layers.len() as f64 * slices.len() as f64 <= MOST_PARTS)?;
    let wanted = (area_of(&region) / (area / count) * CELLS_TO_A_PART).vmax(LEAST_CELLS);
    let cells = wanted.vmin(MOST_CELLS / slices.len() as f64).vmin((MAX_CELLS / 4) as f64);
    let diagonal = 2.0 * region.half_size().cast::<f64>().length();
    let side = (area_of(&region) / cells).vsqrt().vmax(diagonal / cells.vmin(MOST_ACROSS));
    Grid::covering(region, T::of(side)).ok()
}

fn area_of<T: Real>(aabb: &Aabb<T>) -> f64 {
    let half = aabb.half_size().cast::<f64>();
    4.0 * half.x * half.y
}
