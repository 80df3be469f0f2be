//! Grids of solid cells.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use nalgebra::Vector2;

use super::parts::{Part, Parts, place};
use super::tree::PartTree;
use super::{CompoundPart, MAX_PARTS};
use crate::Error;
use crate::convex::{Convex, Kind};
use crate::math::{IntoPoint, Pose, Real, Transform, Vec2, check};
use crate::shape::{MassProperties, Place, Placed, Rectangle};

/// A grid of cells, each solid or empty. Clones share their cells.
///
/// The cell in column `i` of row `j` reaches from `(i, j)` to `(i + 1, j + 1)` times the cell size.
/// The seams between cells give no contacts. A part's id is the index of its cell.
#[derive(Clone)]
pub struct TileMap<T: Real>(Arc<Inner<T>>);

struct Inner<T: Real> {
    grid: Grid<T>,
    cells: Vec<bool>,
    tree: PartTree<T>,
}

#[derive(Clone, Copy, PartialEq)]
struct Grid<T> {
    columns: usize,
    cell_size: Vec2<T>,
}

impl<T: Real> TileMap<T> {
    /// A map from its cells, row by row, true where solid.
    ///
    /// With a negative cell height the rows go downward, as in a picture.
    ///
    /// # Errors
    /// If the cells do not make whole rows, none is solid, there are more than [`MAX_PARTS`], or
    /// the cell size is zero or not finite, or takes the map beyond [`Real::RANGE`].
    pub fn new(
        cells: impl IntoIterator<Item = bool>,
        columns: usize,
        cell_size: impl IntoPoint<T>,
    ) -> Result<Self, Error> {
        let cell_size = check::factors("cell_size", cell_size)?;
        let cells: Vec<bool> = cells.into_iter().take(MAX_PARTS + 1).collect();
        check::count("cells", cells.len(), 1, MAX_PARTS)?;
        if !cells.len().is_multiple_of(columns) {
            return Err(Error::RaggedGrid { cells: cells.len(), columns });
        }
        let counts = Vec2::new(columns as f64, (cells.len() / columns) as f64);
        check::point("the map's size", cell_size.times(counts.cast()))?;

        let grid = Grid { columns, cell_size };
        let leaves: Vec<_> = solid_ids(&cells).map(|id| grid.part(id).leaf()).collect();
        check::count("solid cells", leaves.len(), 1, MAX_PARTS)?;
        Ok(Self(Arc::new(Inner { grid, cells, tree: PartTree::new(leaves) })))
    }

    /// The cells, row by row, true where solid.
    pub fn cells(&self) -> &[bool] {
        &self.0.cells
    }

    /// The number of cells in a row.
    pub fn columns(&self) -> usize {
        self.0.grid.columns
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.cells().len() / self.columns()
    }

    /// The width and height of a cell.
    pub fn cell_size(&self) -> Vector2<T> {
        self.0.grid.cell_size.vector()
    }

    /// Area, centroid and inertia.
    pub fn mass_properties(&self) -> MassProperties<T> {
        let tile = self.0.grid.tile().mass_properties();
        MassProperties::of_parts(solid_ids(self.cells()).map(|id| (self.0.grid.pose(id), tile)))
    }

    pub(super) fn tiles(&self) -> impl Iterator<Item = CompoundPart<T>> {
        let grid = self.0.grid;
        solid_ids(self.cells())
            .map(move |id| CompoundPart { shape: grid.tile().into(), pose: Pose(grid.pose(id)) })
    }
}

fn solid_ids(cells: &[bool]) -> impl Iterator<Item = u32> {
    (0..).zip(cells).filter_map(|(id, &is_solid)| is_solid.then_some(id))
}

impl<T: Real> Grid<T> {
    fn tile(&self) -> Rectangle<T> {
        Rectangle { half: self.cell_size.vabs() * T::HALF, radius: T::ZERO }
    }

    fn pose(&self, id: u32) -> Transform<T> {
        let (column, row) = (id as usize % self.columns, id as usize / self.columns);
        Transform::at(
            Vec2::new(column as f64 + 0.5, row as f64 + 0.5).times(self.cell_size.cast()).cast(),
        )
    }

    fn part<'a>(&self, id: u32) -> Part<'a, T> {
        let convex = Convex {
            kind: Kind::Rectangle(self.tile().half),
            radius: T::ZERO,
            pose: self.pose(id),
        };
        Part { id, convex, front: None }
    }
}

impl<T: Real> Parts<T> for Inner<T> {
    fn tree(&self) -> &PartTree<T> {
        &self.tree
    }

    fn part(&self, id: u32) -> Part<'_, T> {
        self.grid.part(id)
    }
}

impl<T: Real> Place<T> for TileMap<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        place(&*self.0, pose)
    }
}

impl<T: Real> PartialEq for TileMap<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.grid == other.0.grid && self.0.cells == other.0.cells
    }
}

impl<T: Real> fmt::Debug for TileMap<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileMap")
            .field("cells", &self.cells())
            .field("columns", &self.columns())
            .field("cell_size", &self.cell_size())
            .finish()
    }
}
