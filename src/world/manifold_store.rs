//! The manifolds of all the pairs, page by page and run by run.

use alloc::vec::Vec;
use core::mem;

use super::arena::{Arena, RUN};
use super::collider_list::ColliderList;
use super::index_set::IndexSet;
use super::lender::Lender;
use super::manifold_list::RunStore;
use super::memory::CellMemory;
use super::narrow::Lists;
use super::pair::Pair;
use super::pairs::{Location, Pairs};
use super::registry::Registry;
use super::run::Run;
use crate::buffers::{Pool, Scratch, clone_fields, is_oversized};
use crate::math::Real;
use crate::query::ManifoldSet;

/// With fewer pairs, waking other threads costs more than it saves.
#[cfg(feature = "parallel")]
const LEAST_PARALLEL: usize = 4096;

pub(crate) struct ManifoldStore<T: Real, D> {
    /// For each arena of [`Pairs`], its runs.
    pages: Vec<Pool<RunStore<T, D>>>,
    /// The memory of a [`Lender`].
    spare: Scratch<Vec<usize>>,
}

clone_fields!(ManifoldStore<T: Real, D: Clone> { pages, spare });

/// Each function takes a location and the pair that is there.
impl<T: Real, D> ManifoldStore<T, D> {
    #[inline(always)]
    pub(crate) fn at(&self, location: Location, pair: &Pair) -> Option<&ManifoldSet<T, D>> {
        let (Location { page, cell }, contact) = (location, pair.contact()?);
        Some(&self.pages.as_slice()[page].0.as_slice()[cell / RUN].manifolds.as_slice()[contact])
    }

    pub(super) fn at_mut(
        &mut self,
        Location { page, cell }: Location,
        pair: &Pair,
    ) -> Option<&mut ManifoldSet<T, D>> {
        Some(&mut self.pages[page].0[cell / RUN].manifolds[pair.contact()?])
    }

    #[cfg(feature = "serde")]
    pub(crate) fn memory_at(
        &self,
        Location { page, cell }: Location,
        pair: &Pair,
    ) -> CellMemory<T> {
        self.pages[page].0[cell / RUN].memory.read(cell % RUN, pair)
    }
}

impl<T: Real, D> ManifoldStore<T, D> {
    pub(super) fn new() -> Self {
        Self { pages: Vec::new(), spare: Scratch::default() }
    }

    /// Stores what belongs to a pair that has just been appended to an arena with no gaps. It has
    /// manifolds if it has a contact.
    pub(crate) fn push(
        &mut self,
        Location { page, cell }: Location,
        pair: &Pair,
        memory: CellMemory<T>,
        manifolds: Option<ManifoldSet<T, D>>,
    ) {
        self.pages.resize_with(self.pages.len().max(page + 1), Pool::default);
        let run = &mut self.pages[page].grown_to(cell / RUN + 1)[cell / RUN];
        run.memory.write(cell % RUN, pair, memory);
        run.manifolds.extend(manifolds);
    }

    /// Moves the pairs of a page together, and frees all the memory that they do not need.
    fn repack(&mut self, pairs: &mut Pairs, page: usize) {
        let runs = mem::take(&mut self.pages[page]).0.into_iter();
        let (mut manifolds, memory): (Vec<Vec<_>>, Vec<_>) =
            runs.map(|run| (run.manifolds.into_iter().map(Some).collect(), run.memory)).unzip();
        let old = pairs.repack(page);
        for (cell, (pair, (old_cell, old))) in pairs.arenas[page].cells.iter().zip(old).enumerate()
        {
            let set = old.contact().and_then(|contact| manifolds[old_cell / RUN][contact].take());
            let memory = memory[old_cell / RUN].read(old_cell % RUN, &old);
            self.push(Location { page, cell }, pair, memory, set);
        }
        self.pages[page].0.shrink_to_fit();
        for run in &mut self.pages[page].0 {
            run.manifolds.shrink_to_fit();
            run.memory.shrink_to_fit();
        }
    }

    /// Ends an update. It frees what a crowd has left behind, or each page would keep room for the
    /// largest that it has seen.
    pub(super) fn trim(&mut self, pairs: &mut Pairs) {
        while let Some(page) = pairs.marked_pages.pop() {
            if is_oversized(pairs.arenas[page].cells.len(), pairs.arenas[page].used.len()) {
                self.repack(pairs, page);
            }
        }
    }

    pub(super) fn shrink_to_fit(&mut self, pairs: &mut Pairs) {
        (0..self.pages.len()).for_each(|page| self.repack(pairs, page));
        self.pages.shrink_to_fit();
        self.spare = Scratch::default();
    }

    pub(super) fn lender(&mut self) -> Lender<'_, T, D> {
        Lender::new(&mut self.pages, &mut self.spare)
    }
}

impl<T: Real, D: Copy + Default + Send + Sync> ManifoldStore<T, D> {
    /// Runs the narrowphase on the marked pairs.
    pub(super) fn collide(
        &mut self,
        pairs: &mut Pairs,
        registry: &Registry<T>,
        colliders: &(dyn ColliderList<T> + Sync),
    ) {
        self.pages.resize_with(pairs.arenas.len(), Pool::default);
        let collide = |lists: &mut Lists, parts: RunParts<T, D>| {
            let ((pairs, marks), (contacts, RunStore { manifolds, memory })) = parts;
            if marks.iter().any(|&bits| bits != 0) {
                Run { registry, colliders, pairs, marks, contacts, memory, manifolds }
                    .collide(lists);
            }
        };
        #[cfg(feature = "parallel")]
        if pairs.marked_count() >= LEAST_PARALLEL && rayon::current_num_threads() > 1 {
            use rayon::prelude::*;
            let pages = pairs.arenas.par_iter_mut().zip(&mut self.pages).with_max_len(1);
            return pages.filter(|(arena, _)| arena.is_marked).for_each(|(arena, runs)| {
                // A page has many runs when one collider meets very many others.
                let Arena { cells, marks, contacts, .. } = arena;
                let (runs, contacts) = (runs.grown_to(contacts.0.len()), &mut contacts.0);
                let cells = cells.par_chunks_mut(RUN).zip(marks.par_chunks_mut(RUN / 64));
                cells
                    .zip(contacts.par_iter_mut().zip(runs))
                    .for_each_init(|| Lists::EMPTY, collide);
            });
        }
        let mut lists = Lists::EMPTY;
        for &page in &pairs.marked_pages {
            let (Arena { cells, marks, contacts, .. }, runs) =
                (&mut pairs.arenas[page], &mut self.pages[page]);
            let (runs, contacts) = (runs.grown_to(contacts.0.len()), &mut contacts.0);
            let cells = cells.chunks_mut(RUN).zip(marks.chunks_mut(RUN / 64));
            for parts in cells.zip(contacts.iter_mut().zip(runs)) {
                collide(&mut lists, parts);
            }
        }
    }
}

/// The pairs and the marks of a run, then its contacts and what is stored for it.
type RunParts<'r, T, D> =
    ((&'r mut [Pair], &'r mut [u64]), (&'r mut IndexSet, &'r mut RunStore<T, D>));
