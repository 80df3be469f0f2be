//! Where the pairs of one page of the map stay for as long as they last.

use alloc::vec::Vec;

use super::index_set::IndexSet;
use super::pair::Pair;
use crate::buffers::{Pool, clone_fields, reserve_for};
use crate::math::simd::WIDTH;

/// An arena is computed in runs of this many cells, which fit in the processor's cache.
pub(super) const RUN: usize = 2048;

#[derive(Debug, Default)]
pub(crate) struct Arena {
    /// Vacant cells pad it to a multiple of [`WIDTH`], so that it can be read eight at a time.
    pub(super) cells: Vec<Pair>,
    pub(super) used: IndexSet,
    /// For each run, which of its contacts are in use.
    pub(super) contacts: Pool<IndexSet>,
    /// A bit for each cell. Before the narrowphase it means that the cell may need computing, and
    /// after it that the pair has begun or ceased to touch. Between updates none is set.
    pub(super) marks: Vec<u64>,
    /// Whether the page is among those that the update in progress has touched.
    pub(super) is_marked: bool,
}

clone_fields!(Arena { cells, used, contacts, marks, is_marked });

impl Arena {
    /// Returns the cell. If the pair `has_contact`, it gets the first that is free in its run.
    #[inline]
    pub(super) fn insert(&mut self, mut pair: Pair, has_contact: bool) -> usize {
        let cell = self.used.take();
        if cell == self.cells.len() {
            reserve_for(&mut self.cells, cell + WIDTH);
            self.cells.resize(cell + WIDTH, Pair::VACANT);
            self.marks.resize(self.used.words.len(), 0);
            self.contacts.grown_to(cell / RUN + 1);
        }
        pair.contact =
            if has_contact { self.contacts.0[cell / RUN].take() as u16 } else { Pair::NO_CONTACT };
        self.cells[cell] = pair;
        cell
    }

    #[inline]
    pub(super) fn remove(&mut self, cell: usize) -> Pair {
        let pair = core::mem::replace(&mut self.cells[cell], Pair::VACANT);
        self.used.free(cell);
        if let Some(contact) = pair.contact() {
            self.contacts.0[cell / RUN].free(contact);
        }
        pair
    }

    /// Marks a cell, if it is in use.
    #[inline(always)]
    pub(super) fn mark(&mut self, cell: usize) {
        self.marks[cell / 64] |= self.used.words[cell / 64] & 1 << (cell % 64);
    }
}
