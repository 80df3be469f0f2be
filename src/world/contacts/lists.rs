//! The pairs of one round, in a list for each class.

use alloc::vec::Vec;

use crate::buffers::ensure_len;
use crate::math::simd::WIDTH;
use crate::world::pairs::{Class, WORD};

/// A round ends with the word of cells that brings it to so many pairs. Fewer would leave lanes
/// empty, and with more, what was fetched for the first would have left the cache.
pub(super) const ROUND: usize = 512;

/// The lists for pairs of any class whose points may be carried, and whose boxes have parted.
pub(super) const ANCHORED: Class = Class(Class::SENSOR.0 + 1);
pub(super) const PARTED: Class = Class(Class::SENSOR.0 + 2);
const COUNT: usize = PARTED.0 as usize + 1;

#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    /// Each list has `stride` places.
    cells: Vec<u32>,
    stride: usize,
    /// Where each list ends. There are spares, so that an index needs no check.
    ends: [u32; COUNT.next_power_of_two()],
}

/// Adds to the lists, and keeps what it needs of them in registers.
pub(super) struct Writer<'l> {
    cells: &'l mut [u32],
    ends: &'l mut [u32; COUNT.next_power_of_two()],
}

impl Writer<'_> {
    #[inline(always)]
    pub(super) fn push(&mut self, list: Class, cell: usize) {
        debug_assert!(usize::from(list.0) < COUNT, "only live pairs are marked");
        let end = &mut self.ends[usize::from(list.0) % self.ends.len()];
        self.cells[*end as usize] = cell as u32;
        *end += 1;
    }
}

/// Up to eight pairs of a list. The last of them fills the other lanes.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub(super) cells: [u32; WIDTH],
    /// A bit for each lane in use.
    pub(super) lanes: u32,
}

impl Group {
    #[inline(always)]
    pub(super) fn cell(&self, lane: usize) -> usize {
        self.cells[lane] as usize
    }

    /// The items of the pairs in a column.
    #[inline(always)]
    pub(super) fn gather<'c, I>(&self, column: &'c [I]) -> [&'c I; WIDTH] {
        let [a, b, c, d, e, f, g, h] = self.cells;
        let at = |cell: u32| &column[cell as usize];
        [at(a), at(b), at(c), at(d), at(e), at(f), at(g), at(h)]
    }
}

impl Lists {
    /// Empties the lists, and makes room for the rounds of so many cells.
    pub(super) fn prepare(&mut self, cells: usize) {
        self.stride = cells.min(ROUND + WORD) + WIDTH;
        ensure_len(&mut self.cells, COUNT * self.stride, 0);
        self.ends = core::array::from_fn(|list| (list * self.stride) as u32);
    }

    #[inline(always)]
    pub(super) fn writer(&mut self) -> Writer<'_> {
        Writer { cells: &mut self.cells, ends: &mut self.ends }
    }

    /// Empties a list, and returns its length. Its cells can be read until the next is added.
    #[inline]
    pub(super) fn take(&mut self, list: Class) -> usize {
        let start = usize::from(list.0) * self.stride;
        let end = core::mem::replace(&mut self.ends[usize::from(list.0)], start as u32) as usize;
        if end > start {
            let last = self.cells[end - 1];
            self.cells[end..end + WIDTH].fill(last);
        }
        end - start
    }

    #[inline(always)]
    pub(super) fn get(&self, list: Class, index: usize) -> usize {
        self.cells[usize::from(list.0) * self.stride + index] as usize
    }

    /// The group that starts at `index` in a list that had `len` pairs.
    #[inline(always)]
    pub(super) fn group(&self, list: Class, index: usize, len: usize) -> Group {
        let cells = self.cells[usize::from(list.0) * self.stride + index..].first_chunk();
        let lanes = (1 << (len - index).min(WIDTH)) - 1;
        Group { cells: *cells.expect("a list has room for a last group"), lanes }
    }
}
