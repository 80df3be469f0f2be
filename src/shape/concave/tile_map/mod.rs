//! Grids of cells that are empty, solid or hold a tile from a palette.

mod blocks;
mod edges;
mod palette;
mod search;
mod walk;

use alloc::{sync::Arc, vec::Vec};
use core::{fmt, iter};

use nalgebra::Vector2;
use once_cell::race::OnceBox;

use self::blocks::{Cell, CellRange, Cells, EMPTY, Run, SOLID};
use self::edges::{CellEdges, GridLines};
#[cfg(feature = "serde")]
pub(crate) use self::palette::MAX_TILE_VERTICES;
pub(crate) use self::palette::MAX_TILES;
use self::palette::Palette;
pub use self::palette::Tile;
use super::{CompoundPart, MAX_PARTS};
use crate::bvh::Probe;
use crate::cache::Revision;
use crate::compiled::compile_for_games;
use crate::geometry::{checked_rows, hull_of};
use crate::math::{Aabb, IntoPoint, Pose, Ray, Real, Transform, Vec2, check};
use crate::shape::concave::boundary::{BoundaryEdge, EdgeVisitor};
use crate::shape::concave::solid::{Entered, Solid, Walk};
use crate::shape::{ConvexPolygon, MassProperties, Place, Placed, Rectangle};
use crate::{Argument, Error};

compile_for_games!(
    TileMap::<T>::of_tiles,
    TileMap::<T>::set_tile,
    <Inner<T> as Solid<T>>::search,
    <Inner<T> as Solid<T>>::walk,
    <Inner<T> as Solid<T>>::part_at,
    <Inner<T> as Solid<T>>::convex_parts,
);

/// A grid of cells that acts as one solid. Clones share their cells, even after a change.
///
/// The cell in column `i` of row `j` reaches from `(i, j)` to `(i + 1, j + 1)` times the cell size.
/// Each holds a tile: 0 is empty, 1 is solid, and 2 and up are those of the palette. A part's id is
/// the index of its cell.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let ramp = Tile::convex([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]])?;
/// let mut map = TileMap::with_palette([2, 1, 1], 3, [1.0, 1.0], [ramp])?;
/// map.set([2, 0], false)?;
/// assert_eq!(map.mass_properties().area, 1.5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct TileMap<T: Real>(Arc<Inner<T>>);

struct Inner<T: Real> {
    cells: Cells,
    lines: GridLines,
    palette: Arc<Palette<T>>,
    revision: Revision,
    bounds: Aabb<T>,
    list: CellList,
}

/// What [`TileMap::cells`] lends, from its first call on.
#[derive(Default)]
struct CellList {
    first: OnceBox<Vec<bool>>,
    /// A `OnceBox` cannot be changed, so the first edit moves the list here.
    edited: Option<Vec<bool>>,
}

impl CellList {
    #[inline]
    fn get(&self, make: impl FnOnce() -> Vec<bool>) -> &[bool] {
        self.edited.as_ref().unwrap_or_else(|| self.first.get_or_init(|| make().into()))
    }

    #[inline]
    fn set(&mut self, index: usize, is_solid: bool) {
        if let Some(first) = core::mem::take(&mut self.first).get() {
            self.edited = Some(first.clone());
        }
        if let Some(list) = &mut self.edited {
            list[index] = is_solid;
        }
    }
}

/// The copy that a change makes of a shared map. It leaves the list of cells behind.
impl<T: Real> Clone for Inner<T> {
    fn clone(&self) -> Self {
        let (cells, palette) = (self.cells.clone(), self.palette.clone());
        Self { cells, palette, list: CellList::default(), ..*self }
    }
}

impl<T: Real> TileMap<T> {
    /// A map from its cells, row by row, true where solid.
    ///
    /// With a negative cell height the rows go downward, as in a picture.
    ///
    /// # Errors
    /// If there are no cells or more than [`MAX_PARTS`], they do not make whole rows, or the cell
    /// size is zero or not finite, or takes the map beyond [`Real::RANGE`].
    pub fn new(
        cells: impl IntoIterator<Item = bool>,
        columns: usize,
        cell_size: impl IntoPoint<T>,
    ) -> Result<Self, Error> {
        Self::with_palette(cells.into_iter().map(u8::from), columns, cell_size, [])
    }

    /// A map from the number of each cell's tile, row by row. The palette's first tile is number 2.
    ///
    /// Tiles that meet on a cell's border to within 10⁻⁵ of a cell are joined there.
    ///
    /// # Errors
    /// As for [`TileMap::new`], and if the palette has more than 254 tiles or lacks a cell's.
    pub fn with_palette(
        cells: impl IntoIterator<Item = u8>,
        columns: usize,
        cell_size: impl IntoPoint<T>,
        palette: impl IntoIterator<Item = Tile<T>>,
    ) -> Result<Self, Error> {
        let cell_size = check::factors("cell_size", cell_size)?;
        let tiles: Vec<u8> = cells.into_iter().take(MAX_PARTS + 1).collect();
        Self::of_tiles(
            &tiles,
            columns,
            cell_size,
            palette.into_iter().take(MAX_TILES + 1).collect(),
        )
    }

    #[inline(never)]
    fn of_tiles(
        tiles: &[u8],
        columns: usize,
        cell_size: Vec2<T>,
        palette: Vec<Tile<T>>,
    ) -> Result<Self, Error> {
        checked_rows(tiles.len(), MAX_PARTS, columns, cell_size)?;
        let tile_count = 2 + check::count("palette", palette.len(), 0, MAX_TILES)?;
        if let Some(index) = tiles.iter().position(|&tile| usize::from(tile) >= tile_count) {
            check_index(Argument::item("cells", index), tiles[index].into(), tile_count)?;
        }
        Ok(Self::unchecked(tiles, columns, cell_size, palette))
    }

    /// For a caller that has made the checks. It may pass [`MAX_PARTS`] if it keeps the map to itself.
    pub(crate) fn unchecked(
        tiles: &[u8],
        columns: usize,
        cell_size: Vec2<T>,
        palette: Vec<Tile<T>>,
    ) -> Self {
        Self::of_cells(Cells::new(tiles, columns), cell_size, palette)
    }

    /// The same cells at another size, which it checks.
    pub(crate) fn resized(&self, cell_size: Vec2<T>) -> Result<Self, Error> {
        let cell_size = check::factors("cell_size", cell_size)?;
        checked_rows(self.columns() * self.rows(), MAX_PARTS, self.columns(), cell_size)?;
        Ok(Self::of_cells(self.0.cells.clone(), cell_size, self.palette().to_vec()))
    }

    fn of_cells(cells: Cells, cell_size: Vec2<T>, palette: Vec<Tile<T>>) -> Self {
        let lines = GridLines::new(cell_size.cast());
        Self(Arc::new(Inner {
            bounds: lines.bounds_of(&cells),
            cells,
            lines,
            palette: Arc::new(Palette::new(palette, cell_size)),
            revision: Revision::new(),
            list: CellList::default(),
        }))
    }

    /// Puts a tile in the cell at `[column, row]`: `false`, `true` or a tile's number.
    ///
    /// It takes about as long at any size, and leaves the map's clones as they were.
    ///
    /// # Errors
    /// If the cell is outside the map, or the palette has no such tile.
    pub fn set(&mut self, cell: [usize; 2], tile: impl Into<u8>) -> Result<(), Error> {
        self.set_tile(cell, tile.into())
    }

    #[inline(never)]
    fn set_tile(&mut self, [column, row]: [usize; 2], tile: u8) -> Result<(), Error> {
        check_index(Argument::item("cell", 0), column, self.columns())?;
        check_index(Argument::item("cell", 1), row, self.rows())?;
        check_index("tile".into(), tile.into(), 2 + self.palette().len())?;
        let index = row * self.columns() + column;
        if self.tile([column, row]) == Some(tile) {
            return Ok(());
        }
        let inner = Arc::make_mut(&mut self.0);
        inner.cells.set([column as i32, row as i32], tile);
        (inner.revision, inner.bounds) = (Revision::new(), inner.lines.bounds_of(&inner.cells));
        inner.list.set(index, tile != EMPTY);
        Ok(())
    }

    /// The number of the tile in the cell at `[column, row]`; `None` outside the map.
    pub fn tile(&self, [column, row]: [usize; 2]) -> Option<u8> {
        let is_in_map = column < self.columns() && row < self.rows();
        is_in_map.then(|| self.0.cells.run_from([column as i32, row as i32]).tile)
    }

    /// The number of each cell's tile, row by row.
    pub fn tiles(&self) -> impl Iterator<Item = u8> {
        let runs = (0..self.0.cells.size[1]).flat_map(|row| self.0.cells.runs(row));
        runs.flat_map(|run| iter::repeat_n(run.tile, (run.end - run.start) as usize))
    }

    /// The cells, row by row, true where not empty.
    ///
    /// The first call makes this list, at a byte for each cell. [`tile`](Self::tile) needs none.
    pub fn cells(&self) -> &[bool] {
        self.0.list.get(|| self.tiles().map(|tile| tile != EMPTY).collect())
    }

    /// The tiles that have the numbers from 2 up.
    pub fn palette(&self) -> &[Tile<T>] {
        &self.0.palette.tiles
    }

    /// The number of cells in a row.
    pub fn columns(&self) -> usize {
        self.0.cells.size[0] as usize
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.cells.size[1] as usize
    }

    /// The width and height of a cell.
    pub fn cell_size(&self) -> Vector2<T> {
        self.0.lines.cell_size.cast().vector()
    }

    /// Area, centroid and inertia.
    pub fn mass_properties(&self) -> MassProperties<T> {
        let (map, tiles) = (&*self.0, 0..=1 + self.palette().len() as u8);
        let of_tiles: Vec<_> =
            tiles.map(|it| Some(map.tile_shape(it)?.mass_properties())).collect();
        let of_run = |run: Run, row: i32| {
            let own = of_tiles[usize::from(run.tile)]?;
            // The copies are spread evenly about the middle one.
            let (count, width) = (f64::from(run.end - run.start), map.lines.cell_size.x);
            let (area, inertia) = (count * own.area.widen(), count * own.inertia.widen());
            let spread = area * width * width * (count * count - 1.0) / 12.0;
            let corner = map.lines.point([run.start, row], Vec2::new(0.5 * (count - 1.0), 0.0));
            let centroid = Vec2::from(own.centroid).cast();
            Some((Transform::at(corner), MassProperties::new(area, centroid, inertia + spread)))
        };
        let of_row = |row| map.cells.runs(row).filter_map(move |run| of_run(run, row));
        MassProperties::of_parts((0..map.cells.size[1]).flat_map(of_row))
    }

    pub(crate) fn has_one_way_cell(&self) -> bool {
        self.palette().iter().any(|tile| tile.facing().is_some())
            && self.tiles().any(|tile| self.0.palette.is_one_way(tile))
    }
}

#[inline]
fn check_index(argument: Argument, index: usize, count: usize) -> Result<(), Error> {
    match index < count {
        true => Ok(()),
        false => check::between(argument, index as f64, 0.0, (count - 1) as f64).map(drop),
    }
}

impl<T: Real> Inner<T> {
    /// A box over a run of solid cells, from the row `bottom` up to but not including `top`.
    fn solid_part(&self, run: Run, bottom: i32, top: i32) -> CompoundPart<T> {
        let half = Vec2::new((run.end - run.start).into(), (top - bottom).into()) * 0.5;
        let pose = Pose(Transform::at(self.lines.point([run.start, bottom], half)));
        let half = half.times(self.lines.cell_size).vabs().cast();
        CompoundPart { shape: Rectangle { half, radius: T::ZERO }.into(), pose }
    }

    /// The shape of a tile from the palette, about its cell's first corner.
    fn tile_shape(&self, tile: u8) -> Option<ConvexPolygon<T>> {
        let corners =
            self.palette.sides(tile).iter().map(|side| self.lines.point([0, 0], side.start));
        let corners: Vec<_> = corners.collect();
        (!corners.is_empty()).then(|| ConvexPolygon::of_hull(&hull_of(&corners)))
    }
}

impl<T: Real> Solid<T> for Inner<T> {
    fn bounds(&self) -> Aabb<T> {
        self.bounds
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn edge_count(&self) -> usize {
        self.cells.root.summary(self.cells.area).map_or(0, |summary| summary.count as usize)
    }

    #[inline(never)]
    fn search(&self, probe: &Probe<T>, limit: T, visit: &mut EdgeVisitor<T>) -> T {
        let Self { cells, lines, palette, .. } = self;
        let (columns, lines) = (cells.size[0], *lines);
        let edges = CellEdges { columns, lines, palette, probe: probe.prepared(), limit, visit };
        search::search(cells, probe, edges)
    }

    fn is_grid(&self) -> bool {
        true
    }

    #[inline(never)]
    fn walk(&self, ray: &Ray<T>, max_time: T, clearance: T) -> Walk<Entered<T>> {
        walk::walk(self, ray, max_time, clearance)
    }

    fn contains(&self, point: Vec2<T>) -> bool {
        self.part_at(point).is_some()
    }

    fn covers(&self, point: Vec2<T>) -> bool {
        if !self.bounds.contains(&Aabb::around(point)) {
            return false;
        }
        // Away from the lines of the grid, a square tile settles it.
        let CellRange { min, max } =
            self.lines.cells_touching(&Aabb::around(point), self.cells.size);
        if min == max && walk::is_within(min, self.cells.size) {
            match self.cells.run_from(min).tile {
                SOLID => return true,
                EMPTY => return false,
                _ => {}
            }
        }
        let on_edge = &mut |edge: &BoundaryEdge<T>, limit| {
            if edge.passes_through(point) { -T::ONE } else { limit }
        };
        self.contains(point)
            || self.search(&Probe::Near(Aabb::around(point)), T::ZERO, on_edge) < T::ZERO
    }

    #[inline(never)]
    fn part_at(&self, point: Vec2<T>) -> Option<u32> {
        let (position, [columns, rows]) = (self.lines.position(point), self.cells.size);
        let cell: Cell = [position.x as i32, position.y as i32];
        if !(position.x >= 0.0 && position.y >= 0.0 && cell[0] < columns && cell[1] < rows) {
            return None;
        }
        let sides = self.palette.sides(self.cells.run_from(cell).tile);
        // The cell's borders are already decided, and a second test could open a seam.
        let mut inner_sides = sides.iter().filter(|side| side.border.is_none());
        let is_inside = sides.len() > 2
            && inner_sides
                .all(|side| side.normal.dot(point - self.lines.point(cell, side.start)) <= T::ZERO);
        is_inside.then_some((cell[1] * columns + cell[0]) as u32)
    }

    /// Equal runs of solid cells in successive rows make one box. Every other tile is a part.
    #[inline(never)]
    fn convex_parts(&self) -> Vec<CompoundPart<T>> {
        let shapes: Vec<_> =
            (0..2 + self.palette.tiles.len()).map(|tile| self.tile_shape(tile as u8)).collect();
        // `open` has the boxes that reach the latest row, left to right.
        let (mut parts, mut open) = (Vec::new(), Vec::<OpenBox>::new());
        for row in 0..self.cells.size[1] {
            let mut below = core::mem::take(&mut open).into_iter().peekable();
            for run in self.cells.runs(row) {
                if run.tile == SOLID {
                    while below.next_if(|it| it.run.start < run.start).is_some() {}
                    let new = OpenBox { run, bottom: row, index: parts.len() };
                    let grown = below.next_if(|it| it.run == run).unwrap_or(new);
                    let part = self.solid_part(run, grown.bottom, row + 1);
                    match parts.get_mut(grown.index) {
                        Some(old) => *old = part,
                        None => parts.push(part),
                    }
                    open.push(grown);
                } else if let Some(shape) = &shapes[usize::from(run.tile)] {
                    parts.extend((run.start..run.end).map(|column| CompoundPart {
                        shape: shape.clone().into(),
                        pose: Pose(Transform::at(self.lines.point([column, row], Vec2::ZERO))),
                    }));
                }
            }
        }
        parts
    }

    fn has_more_parts_than(&self, room: usize) -> bool {
        let [columns, rows] = self.cells.size;
        let new_in_row = |row: i32| {
            let mut below =
                (row > 0).then(|| self.cells.runs(row - 1)).into_iter().flatten().peekable();
            let new_in_run = |run: Run| match run.tile {
                SOLID => {
                    while below.next_if(|it| it.start < run.start).is_some() {}
                    usize::from(below.peek() != Some(&run))
                }
                tile if self.palette.sides(tile).is_empty() => 0,
                _ => (run.end - run.start) as usize,
            };
            self.cells.runs(row).map(new_in_run).sum::<usize>()
        };
        columns as usize * rows as usize > room && (0..rows).map(new_in_row).sum::<usize>() > room
    }
}

/// A box of solid cells that the next row may still extend.
struct OpenBox {
    run: Run,
    bottom: i32,
    /// Its place in the list of parts.
    index: usize,
}

impl<T: Real> Place<T> for TileMap<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        Placed::of_solid(&*self.0, pose)
    }
}

impl<T: Real> PartialEq for TileMap<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.lines == other.0.lines
            && self.palette() == other.palette()
            && self.0.cells == other.0.cells
    }
}

impl<T: Real> fmt::Debug for TileMap<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileMap")
            .field("cells", &self.tiles().collect::<Vec<_>>())
            .field("columns", &self.columns())
            .field("cell_size", &self.cell_size())
            .field("palette", &self.palette())
            .finish()
    }
}
