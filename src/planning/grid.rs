//! Grids of square cells, and which of their cells are occupied.

use alloc::vec::Vec;

use nalgebra::Point2;

use crate::Error;
use crate::math::{Aabb, IntoPoint, Real, Vec2, check, tolerance};

/// Roundings in the side of the smallest cell of a grid, so that its samples stay apart.
const LEAST_CELL: f64 = 4.0;

/// The most cells that a [`Grid`] may have: 8,192 by 8,192.
pub const MAX_CELLS: usize = 1 << 26;

/// Square cells in the world. A cell is `[column, row]`, counted along x and y from the origin.
///
/// A list of cells starts with row 0, left to right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid<T: Real> {
    origin: Vec2<T>,
    cell_size: T,
    size: [usize; 2],
}

impl<T: Real> Grid<T> {
    /// A grid of `[columns, rows]` cells whose corner of least x and y is at `origin`.
    ///
    /// # Errors
    /// If there are no cells or more than [`MAX_CELLS`], the grid reaches beyond [`Real::RANGE`],
    /// or `cell_size` is not positive or so small that rounding would merge cells.
    pub fn new(origin: impl IntoPoint<T>, cell_size: T, size: [usize; 2]) -> Result<Self, Error> {
        let origin = check::point("origin", origin)?;
        let cell_size = checked_cell_size(cell_size, Aabb::around(origin))?;
        match size[0].saturating_mul(size[1]) {
            0 => return Err(Error::TooFew { argument: "size".into(), count: 0, min: 1 }),
            1..=MAX_CELLS => {}
            _ => return Err(Error::TooMany { argument: "cells".into(), limit: MAX_CELLS }),
        }
        let grid = Self { origin, cell_size, size };
        check::point("far corner", grid.aabb().max)?;
        checked_cell_size(cell_size, grid.aabb())?;
        Ok(grid)
    }

    /// The least grid that starts at the box's `min` corner and covers it, to rounding: a side of
    /// 10 takes 1,000 cells of 0.01.
    ///
    /// # Errors
    /// As for [`Grid::new`].
    pub fn covering(region: Aabb<T>, cell_size: T) -> Result<Self, Error> {
        let extent = check::point("region", region.max)?.cast::<f64>()
            - check::point("region", region.min)?.cast();
        let cell_size = checked_cell_size(cell_size, region)?;
        let rounding = tolerance::roundings(LEAST_CELL / 2.0, region.scale()).widen();
        let count =
            |length: f64| (libm::ceil((length - rounding) / cell_size.widen()) as usize).max(1);
        Self::new(region.min, cell_size, [count(extent.x), count(extent.y)])
    }

    /// The length of a cell's side.
    pub fn cell_size(&self) -> T {
        self.cell_size
    }

    /// The numbers of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The box that the cells fill.
    pub fn aabb(&self) -> Aabb<T> {
        let [columns, rows] = self.size.map(|count| count as f64);
        Aabb { min: self.origin, max: self.to_world(Vec2::new(columns, rows)).cast() }
    }

    /// The centre of a cell, where a distance field has its sample.
    pub fn center(&self, cell: [usize; 2]) -> Point2<T> {
        self.exact_center(cell).cast().point()
    }

    /// The cell that holds a point, if one does. A cell includes its sides of least x and y.
    pub fn cell_at(&self, point: impl IntoPoint<T>) -> Option<[usize; 2]> {
        let Vec2 { x, y } = self.to_cells(point.into_vec2());
        let cell = [x as usize, y as usize];
        (x >= 0.0 && y >= 0.0 && self.index(cell).is_some()).then_some(cell)
    }

    /// Every cell, row by row.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = [usize; 2]> + use<T> {
        let [columns, rows] = self.size;
        (0..columns * rows).map(move |index| [index % columns, index / columns])
    }

    /// The place of a cell in a list of them all.
    pub(super) fn index(&self, [column, row]: [usize; 2]) -> Option<usize> {
        (column < self.size[0] && row < self.size[1]).then(|| row * self.size[0] + column)
    }

    pub(super) fn exact_center(&self, [column, row]: [usize; 2]) -> Vec2<f64> {
        self.to_world(Vec2::new(column as f64 + 0.5, row as f64 + 0.5))
    }

    /// A point's offset from the origin, in cells.
    pub(super) fn to_cells(self, point: Vec2<T>) -> Vec2<f64> {
        let offset = point.cast::<f64>() - self.origin.cast();
        Vec2::new(offset.x / self.cell_size.widen(), offset.y / self.cell_size.widen())
    }

    fn to_world(self, cells: Vec2<f64>) -> Vec2<f64> {
        self.origin.cast() + cells * self.cell_size.widen()
    }
}

fn checked_cell_size<T: Real>(cell_size: T, region: Aabb<T>) -> Result<T, Error> {
    let least = tolerance::roundings(LEAST_CELL, region.scale());
    check::between("cell_size", cell_size, least.vmax(tolerance::resolution()), T::RANGE)
}

/// A grid whose cells are each free or occupied.
#[derive(Clone, Debug, PartialEq)]
pub struct OccupancyGrid<T: Real> {
    pub(super) grid: Grid<T>,
    pub(super) occupied: Vec<bool>,
}

impl<T: Real> OccupancyGrid<T> {
    /// From whether each cell is occupied, row by row.
    ///
    /// # Errors
    /// Unless there is exactly one value for each cell.
    pub fn new(grid: Grid<T>, occupied: impl IntoIterator<Item = bool>) -> Result<Self, Error> {
        let count = grid.cells().len();
        let occupied: Vec<_> = occupied.into_iter().take(count + 1).collect();
        check::count("occupied", occupied.len(), count, count)?;
        Ok(Self { grid, occupied })
    }

    /// Where the cells are.
    pub fn grid(&self) -> &Grid<T> {
        &self.grid
    }

    /// Whether a cell is occupied; `None` outside the grid.
    pub fn is_occupied(&self, cell: [usize; 2]) -> Option<bool> {
        Some(self.occupied[self.grid.index(cell)?])
    }

    /// Whether each cell is occupied, row by row.
    pub fn values(&self) -> &[bool] {
        &self.occupied
    }
}
