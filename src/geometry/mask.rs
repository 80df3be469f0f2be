//! The outlines of a bitmap.

use alloc::vec;
use alloc::vec::Vec;

use nalgebra::Point2;

use crate::Error;
use crate::math::{IntoPoint, Real, Vec2, check};

/// The most cells that a mask may have: 8,192 by 8,192.
const MAX_MASK_CELLS: usize = 1 << 26;

/// The rings around the set cells of a mask, such as the opaque pixels of a sprite.
///
/// The arguments are those of [`TileMap::new`](crate::TileMap::new). The rings follow the cells'
/// sides exactly: outlines counter-clockwise, and holes clockwise. Cells that touch at a corner are
/// in one ring. [`simplify_ring`](super::simplify_ring) with a tolerance of one cell smooths the stairs.
///
/// ```
/// use narrowphase::geometry::trace_mask;
///
/// let alpha = [255, 255, 255, 255, 0, 255, 255, 255, 255];
/// let rings = trace_mask(alpha.map(|alpha| alpha > 127), 3, [1.0, -1.0])?;
/// assert_eq!(rings.iter().map(Vec::len).collect::<Vec<_>>(), [4, 4]);
/// # Ok::<(), narrowphase::Error>(())
/// ```
///
/// # Errors
/// If there are no cells or more than 2²⁶, they do not make whole rows, or the cell size is zero or
/// not finite, or takes the mask beyond [`Real::RANGE`].
pub fn trace_mask<T: Real>(
    cells: impl IntoIterator<Item = bool>,
    columns: usize,
    cell_size: impl IntoPoint<T>,
) -> Result<Vec<Vec<Point2<T>>>, Error> {
    let cell_size = check::factors("cell_size", cell_size)?;
    let cells: Vec<bool> = cells.into_iter().take(MAX_MASK_CELLS + 1).collect();
    let rows = checked_rows(cells.len(), MAX_MASK_CELLS, columns, cell_size)?;
    let is_mirrored = (cell_size.x < T::ZERO) != (cell_size.y < T::ZERO);
    let place = |mut ring: Vec<Corner>| {
        if is_mirrored {
            ring.reverse();
        }
        let point = |[x, y]: Corner| Vec2::new(x.into(), y.into()).times(cell_size.cast::<f64>());
        ring.into_iter().map(|corner| point(corner).cast().point()).collect()
    };
    Ok(Mask { cells, columns, rows }.rings().into_iter().map(place).collect())
}

/// The number of rows that `count` cells make, if the grid is whole and within the range.
pub(crate) fn checked_rows<T: Real>(
    count: usize,
    limit: usize,
    columns: usize,
    cell_size: Vec2<T>,
) -> Result<usize, Error> {
    if !check::count("cells", count, 1, limit)?.is_multiple_of(columns) {
        return Err(Error::RaggedGrid { cells: count, columns });
    }
    let counts = Vec2::new(columns as f64, (count / columns) as f64);
    check::point("the map's size", cell_size.times(counts.cast()))?;
    Ok(count / columns)
}

/// A point of the grid. It also names the cell whose least corner it is.
type Corner = [i32; 2];

struct Mask {
    cells: Vec<bool>,
    columns: usize,
    rows: usize,
}

impl Mask {
    fn index(&self, [x, y]: Corner) -> Option<usize> {
        let (column, row) = (usize::try_from(x).ok()?, usize::try_from(y).ok()?);
        (column < self.columns && row < self.rows).then(|| row * self.columns + column)
    }

    fn is_set(&self, cell: Corner) -> bool {
        self.index(cell).is_some_and(|index| self.cells[index])
    }

    /// Every ring runs along the bottom of some set cell, and is traced from the first such cell.
    fn rings(&self) -> Vec<Vec<Corner>> {
        let (mut rings, mut is_traced) = (Vec::new(), vec![false; self.cells.len()]);
        for (index, &is_set) in self.cells.iter().enumerate() {
            let is_covered = index.checked_sub(self.columns).is_some_and(|below| self.cells[below]);
            if is_set && !is_covered && !is_traced[index] {
                let start = [index % self.columns, index / self.columns].map(|at| at as i32);
                rings.push(self.ring_from(start, &mut is_traced));
            }
        }
        rings
    }

    /// Walks along the cells' sides with the set cells on the left, and keeps the turns.
    fn ring_from(&self, start: Corner, is_traced: &mut [bool]) -> Vec<Corner> {
        const EAST: [i32; 2] = [1, 0];
        let (mut ring, mut here, mut heading) = (Vec::new(), start, EAST);
        loop {
            if heading == EAST
                && let Some(index) = self.index(here)
                && core::mem::replace(&mut is_traced[index], true)
            {
                return ring;
            }
            let [dx, dy] = heading;
            here = [here[0] + dx, here[1] + dy];
            let is_set_toward =
                |x: i32, y: i32| self.is_set([here[0] + x.min(0), here[1] + y.min(0)]);
            if is_set_toward(dx + dy, dy - dx) {
                heading = [dy, -dx];
            } else if !is_set_toward(dx - dy, dy + dx) {
                heading = [-dy, dx];
            }
            if heading != [dx, dy] {
                ring.push(here);
            }
        }
    }
}
