//! The cells that a convex polygon covers, as a stamp that can be printed on a raster many times.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use crate::math::{Aabb, Lanes, Vec2};

const CELLS_IN_A_WORD: usize = 32;

/// What is known of a cell; zero if it is free. Drawing only sets bits, so the order of the parts does not matter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell(u64);

impl Cell {
    pub(super) const MAYBE: Self = Self(0b01);
    /// All that the coverage asks about is inside an obstacle.
    const BLOCKED: Self = Self(0b11);

    /// For a cell that is not in doubt. Testing one bit keeps the compiler from branching on it.
    #[inline]
    pub(super) fn is_free(self) -> bool {
        self.0 & 0b10 == 0
    }

    /// A word with this value in those of its cells that are in the range.
    fn repeated(self, cells: Range<i64>) -> u64 {
        let below = |cell: i64| !u64::MAX.unbounded_shl(2 * cell.clamp(0, 32) as u32);
        (self.0 * (u64::MAX / 3)) & below(cells.end) & !below(cells.start)
    }
}

/// A [`Cell`] for each cell of a grid, row by row.
#[derive(Clone, Debug)]
pub(super) struct Raster(Vec<u64>);

impl Raster {
    /// It has a spare word, so that a strip can always be written as two.
    pub(super) fn new(cells: usize) -> Self {
        Self(vec![0; cells / CELLS_IN_A_WORD + 2])
    }

    /// For each of the first cells, whether it may be occupied.
    pub(super) fn not_free(&self, count: usize) -> Vec<bool> {
        let mut all = vec![[false; CELLS_IN_A_WORD]; count.div_ceil(CELLS_IN_A_WORD)];
        for (cells, &word) in all.iter_mut().zip(&self.0) {
            *cells = match word {
                0 => continue,
                u64::MAX => [true; CELLS_IN_A_WORD],
                _ => core::array::from_fn(|cell| word >> (2 * cell) & 1 == 1),
            };
        }
        let mut all = all.into_flattened();
        all.truncate(count);
        all
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Cell {
        Cell(self.0[index / CELLS_IN_A_WORD] >> (index % CELLS_IN_A_WORD * 2) & 0b11)
    }

    pub(super) fn print(&mut self, stamp: &[Strip], anchor: usize) {
        for &Strip { offset, cells } in stamp {
            let index = anchor.wrapping_add_signed(offset);
            let cells = u128::from(cells) << (index % CELLS_IN_A_WORD * 2);
            let words = &mut self.0[index / CELLS_IN_A_WORD..][..2];
            words[0] |= cells as u64;
            words[1] |= (cells >> 64) as u64;
        }
    }
}

/// A word of a stamp's cells, and how far its first is from the anchor in the list of all cells.
#[derive(Clone, Copy)]
pub(super) struct Strip {
    offset: isize,
    cells: u64,
}

/// Where a polygon is in each row of cells.
#[derive(Default)]
pub(super) struct Spans {
    first_row: i64,
    rows: Vec<Span>,
}

/// The centres from `outer[0]` to `outer[1]` are within reach of the polygon. For those from
/// `inner[0]` to `inner[1]`, all that is within reach is inside it.
#[derive(Clone, Copy)]
struct Span {
    outer: [f64; 2],
    inner: [f64; 2],
}

impl Spans {
    /// Cuts each side to the band that is within reach of each row's centres.
    pub(super) fn scan(
        &mut self,
        corners: &[Vec2<f64>],
        shift: Vec2<f64>,
        reach: Vec2<f64>,
        window: &Range<i64>,
    ) {
        // From here on, the centres of the cells have whole coordinates.
        let shift = shift - Vec2::new(0.5, 0.5);
        let bounds = Aabb::of_points(corners.iter().map(|&corner| corner + shift));
        let rows_near =
            |low: f64, high: f64| whole_numbers([low - reach.y, high + reach.y], window);
        let (rows, far) = (rows_near(bounds.min.y, bounds.max.y), f64::INFINITY);
        let span = |row: i64| {
            let is_inside =
                bounds.min.y < row as f64 - reach.y && row as f64 + reach.y < bounds.max.y;
            Span { outer: [far, -far], inner: if is_inside { [-far, far] } else { [far, -far] } }
        };
        self.first_row = rows.start;
        self.rows.clear();
        self.rows.extend(rows.map(span));

        for (&start, &end) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let (start, end) = (start + shift, end + shift);
            let (low, high) = if start.y < end.y { (start, end) } else { (end, start) };
            let (run, per_rise) = (high.x - low.x, (high.y - low.y).recip());
            for row in rows_near(low.y, high.y) {
                // A level side gives NaN or infinity here, and must keep both of its ends.
                let from = ((row as f64 - reach.y - low.y) * per_rise).vmax(0.0).vmin(1.0);
                let to = ((row as f64 + reach.y - low.y) * per_rise).vmin(1.0).vmax(0.0);
                let (a, b) = (low.x + run * from, low.x + run * to);
                let (left, right) = (a.vmin(b) - reach.x, a.vmax(b) + reach.x);
                let Span { outer, inner } = &mut self.rows[(row - self.first_row) as usize];
                *outer = [outer[0].vmin(left), outer[1].vmax(right)];
                match start.y < end.y {
                    true => inner[1] = inner[1].vmin(left),
                    false => inner[0] = inner[0].vmax(right),
                }
            }
        }
    }

    pub(super) fn make_stamp(&self, window: &Range<i64>, columns: usize, stamp: &mut Vec<Strip>) {
        stamp.clear();
        for (span, row) in self.rows.iter().zip(self.first_row..) {
            let (outer, inner) =
                (whole_numbers(span.outer, window), whole_numbers(span.inner, window));
            for first in outer.clone().step_by(CELLS_IN_A_WORD) {
                let cells = Cell::MAYBE.repeated(0..outer.end - first)
                    | Cell::BLOCKED.repeated(inner.start - first..inner.end - first);
                stamp.push(Strip { offset: (row * columns as i64 + first) as isize, cells });
            }
        }
    }
}

/// The whole numbers of a window from one bound to the other, both included.
fn whole_numbers([low, high]: [f64; 2], window: &Range<i64>) -> Range<i64> {
    let [low, high] = [low, high].map(|it| it.vclamp(window.start as f64 - 1.0, window.end as f64));
    let (first, last) = (low as i64, high as i64);
    within(first + i64::from((first as f64) < low)..last + i64::from(last as f64 <= high), window)
}

pub(super) fn within(range: Range<i64>, window: &Range<i64>) -> Range<i64> {
    range.start.max(window.start)..range.end.min(window.end)
}
