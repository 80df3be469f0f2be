//! A run of neighbouring cells: what each step of the narrowphase works on.

use core::ops::Deref;

use super::arena::RUN;
use super::collider_list::ColliderList;
use super::index_set::IndexSet;
use super::manifold_list::ManifoldList;
use super::memory::RunMemory;
use super::pair::Pair;
use super::registry::Registry;
use crate::cache::PairCache;
use crate::math::simd::WIDTH;
use crate::math::{Real, Transform};

/// Cells are counted from the start of the run.
pub(super) struct Run<'w, 'r, T: Real> {
    pub(super) registry: &'w Registry<T>,
    pub(super) colliders: &'w dyn ColliderList<T>,
    pub(super) pairs: &'r mut [Pair],
    /// As in the arena.
    pub(super) marks: &'r mut [u64],
    pub(super) contacts: &'r mut IndexSet,
    pub(super) memory: &'r mut RunMemory<T>,
    pub(super) manifolds: &'r mut dyn ManifoldList<T>,
}

impl<T: Real> Run<'_, '_, T> {
    /// The poses of a cell's colliders.
    #[inline(always)]
    pub(super) fn poses(&self, cell: usize) -> [Transform<T>; 2] {
        let [a, b] = self.pairs[cell].slots();
        [self.registry.poses[a as usize], self.registry.poses[b as usize]].map(Transform::from_row)
    }

    /// Starts to fetch the manifolds of any cell, if it is concave.
    #[inline]
    pub(super) fn prefetch_parts(&self, cell: usize) {
        if let Some(contact) = self.pairs.get(cell).and_then(Pair::contact) {
            self.manifolds.prefetch_parts(contact);
        }
    }

    /// The contact of a cell. If it has none, it gets one with no points.
    #[inline(never)]
    pub(super) fn open_contact(&mut self, cell: usize) -> usize {
        self.pairs[cell].contact().unwrap_or_else(|| {
            let contact = self.contacts.take();
            self.pairs[cell].contact = contact as u16;
            self.manifolds.open(contact);
            if let Some(cache) = self.memory.caches.get_mut(contact) {
                *cache = PairCache::default();
            }
            contact
        })
    }

    /// Frees the contact of a cell that has one.
    #[inline]
    pub(super) fn close_contact(&mut self, cell: usize) {
        let contact = core::mem::replace(&mut self.pairs[cell].contact, Pair::NO_CONTACT);
        self.contacts.free(contact.into());
    }
}

/// Some of a run's cells.
pub(super) struct CellList {
    /// It has room for eight more than a run, so that eight can always be written at once.
    pub(super) cells: [u16; RUN + WIDTH],
    pub(super) len: usize,
}

impl CellList {
    pub(super) const EMPTY: Self = Self { cells: [0; RUN + WIDTH], len: 0 };

    #[inline(always)]
    pub(super) fn push(&mut self, cell: u16) {
        self.cells[self.len] = cell;
        self.len += 1;
    }

    /// Appends those of eight neighbours whose bits are set, with no branch to guess wrong.
    #[inline(always)]
    pub(super) fn extend_by_lanes(&mut self, first: usize, lanes: u32) {
        let (out, mut count) = (&mut self.cells[self.len..self.len + WIDTH], 0);
        for lane in 0..WIDTH {
            out[count % WIDTH] = (first + lane) as u16;
            count += (lanes >> lane & 1) as usize;
        }
        self.len += count;
    }
}

impl Deref for CellList {
    type Target = [u16];

    #[inline(always)]
    fn deref(&self) -> &[u16] {
        &self.cells[..self.len]
    }
}
