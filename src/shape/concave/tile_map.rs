//! Grids of solid cells.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use nalgebra::Vector2;

use super::CompoundPart;
use super::MAX_PARTS;
use super::boundary::{Backing, Boundary, BoundaryEdge, EdgeVisitor};
use super::solid::Solid;
use crate::Error;
use crate::bvh::Probe;
use crate::convex::Edge;
use crate::math::{Aabb, IntoPoint, Pose, Real, Transform, Vec2, check};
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
    boundary: Boundary<T>,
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
    /// If the cells do not make whole rows, there are more than [`MAX_PARTS`], or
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
        let mut edges = Vec::new();
        for id in solid_ids(&cells) {
            let (column, row) = ((id as usize % columns) as i64, (id as usize / columns) as i64);
            let corners = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]].map(|[i, j]| {
                Vec2::new((column + i) as f64, (row + j) as f64).times(cell_size.cast()).cast()
            });
            for (side, [i, j]) in [[0, -1], [1, 0], [0, 1], [-1, 0]].into_iter().enumerate() {
                if grid.solid_cell(&cells, column + i, row + j).is_none() {
                    let edge = Edge::new(corners[side], corners[side + 1]);
                    let is_mirrored = (cell_size.x < T::ZERO) != (cell_size.y < T::ZERO);
                    let edge = if is_mirrored { edge.reversed() } else { edge };
                    edges.push(BoundaryEdge::alone(edge, id, Backing::Solid));
                }
            }
        }
        Ok(Self(Arc::new(Inner { grid, cells, boundary: Boundary::linked(edges, T::ZERO) })))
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

    fn solid_cell(&self, cells: &[bool], column: i64, row: i64) -> Option<u32> {
        let column = usize::try_from(column).ok().filter(|&column| column < self.columns)?;
        let id = usize::try_from(row).ok()?.checked_mul(self.columns)?.checked_add(column)?;
        cells.get(id)?.then_some(id as u32)
    }
}

impl<T: Real> Solid<T> for Inner<T> {
    fn bounds(&self) -> Aabb<T> {
        self.boundary.bounds()
    }

    fn edge_count(&self) -> usize {
        self.boundary.edges().len()
    }

    fn search(&self, probe: &Probe<T>, limit: T, visit: &mut EdgeVisitor<T>) -> T {
        self.boundary.search(probe, limit, visit)
    }

    fn contains(&self, point: Vec2<T>) -> bool {
        self.part_at(point).is_some()
    }

    fn part_at(&self, point: Vec2<T>) -> Option<u32> {
        let index = |at: T, size: T| libm::floor(at.widen() / size.widen()) as i64;
        let size = self.grid.cell_size;
        self.grid.solid_cell(&self.cells, index(point.x, size.x), index(point.y, size.y))
    }

    fn convex_parts(&self) -> Vec<CompoundPart<T>> {
        let part =
            |id| CompoundPart { shape: self.grid.tile().into(), pose: Pose(self.grid.pose(id)) };
        solid_ids(&self.cells).map(part).collect()
    }
}

impl<T: Real> Place<T> for TileMap<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        Placed::of_solid(&*self.0, pose)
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
