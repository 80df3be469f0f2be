//! The manifolds of the pairs, which hold the user's data for each contact point.
//!
//! This is compiled in the user's crate, perhaps without optimisation, so its loops are plain.

use alloc::vec::Vec;
use core::hint::black_box;

use super::memory::{self, Cells, RUN, RunMemory};
use super::pairs::{Arena, Location, Pair, Pairs, each_cell};
use super::registry::Registry;
use super::run::{Computed, ManifoldList, Run};
use crate::buffers::{clone_fields, is_oversized, reserve_for};
use crate::math::rows::Rows;
use crate::math::{Real, Vec2};
use crate::query::reuse::{Frame, Patch};
use crate::query::{ManifoldSet, Queues};
use crate::shape::ShapeRef;

/// With fewer pairs, waking other threads costs more than it saves.
#[cfg(feature = "parallel")]
const LEAST_PARALLEL: usize = 16 * RUN;

/// A page for each arena of [`Pairs`].
pub(crate) struct ManifoldStore<T: Real, D> {
    pub(crate) pages: Vec<Page<T, D>>,
}

clone_fields!(ManifoldStore<T: Real, D: Clone> { pages });

pub(crate) struct Page<T: Real, D> {
    /// For each cell. Those of a sensor are empty.
    pub(crate) manifolds: Vec<ManifoldSet<T, D>>,
    pub(crate) runs: Vec<RunMemory<T>>,
}

clone_fields!(Page<T: Real, D: Clone> { manifolds, runs });

impl<T: Real, D> Page<T, D> {
    pub(crate) fn new() -> Self {
        Self { manifolds: Vec::new(), runs: Vec::new() }
    }
}

impl<T: Real, D> ManifoldStore<T, D> {
    #[inline(always)]
    pub(crate) fn at(&self, Location { page, cell }: Location) -> &ManifoldSet<T, D> {
        &self.pages[page].manifolds[cell]
    }

    /// Puts the cells of every page in the order of their keys, with no gaps.
    pub(super) fn compact(&mut self, pairs: &mut Pairs) {
        (0..self.pages.len()).for_each(|page| self.compact_page(pairs, page));
    }

    fn compact_page(&mut self, pairs: &mut Pairs, page: usize) {
        if pairs.arenas[page].is_shuffled {
            let Page { manifolds, runs } = &mut self.pages[page];
            pairs.compact(page, &mut |one, other| {
                manifolds.swap(one, other);
                memory::swap(runs, one, other);
            });
            manifolds.truncate(pairs.arenas[page].len());
        }
    }

    fn shrink_page(&mut self, pairs: &mut Pairs, page: usize, capacity: usize) {
        self.compact_page(pairs, page);
        pairs.shrink_page(page, capacity);
        let Page { manifolds, runs } = &mut self.pages[page];
        manifolds.shrink_to(capacity);
        memory::shrink(runs, manifolds.len());
    }

    /// Ends an update. It frees what a crowd has left behind, or each page would keep room for the
    /// largest that it has seen.
    pub(super) fn trim(&mut self, pairs: &mut Pairs) {
        while let Some(page) = pairs.marked_pages.pop() {
            let needed = pairs.arenas[page].len();
            if is_oversized(self.pages[page].manifolds.capacity(), needed) {
                self.shrink_page(pairs, page, 2 * needed);
            }
        }
    }

    pub(super) fn shrink_to_fit(&mut self, pairs: &mut Pairs) {
        (0..self.pages.len()).for_each(|page| self.shrink_page(pairs, page, 0));
        self.pages.shrink_to_fit();
    }
}

impl<T: Real, D: Copy + Default + Send + Sync> ManifoldStore<T, D> {
    /// Runs the narrowphase on the marked pairs.
    pub(super) fn collide(&mut self, pairs: &mut Pairs, registry: &Registry<T>) {
        self.pages.resize_with(pairs.arenas.len(), Page::new);
        #[cfg(feature = "parallel")]
        if pairs.marked_count() >= LEAST_PARALLEL {
            use rayon::prelude::*;
            let pages = pairs.arenas.par_iter_mut().zip(&mut self.pages).with_max_len(1);
            return pages.filter(|(arena, _)| arena.is_marked).for_each(|(arena, page)| {
                page.grow(arena);
                // A page has many runs when one collider meets very many others.
                let cells =
                    arena.cells.par_chunks_mut(RUN).zip(arena.marks.par_chunks_mut(RUN / 64));
                let runs = cells.zip(page.manifolds.par_chunks_mut(RUN).zip(&mut page.runs));
                let collide = |queues: &mut _, run| collide_run(registry, run, queues);
                runs.with_min_len(4).for_each_init(|| Queues::EMPTY, collide);
            });
        }
        let mut queues = Queues::EMPTY;
        for &page in &pairs.marked_pages {
            let (arena, page) = (&mut pairs.arenas[page], &mut self.pages[page]);
            page.grow(arena);
            let cells = arena.cells.chunks_mut(RUN).zip(arena.marks.chunks_mut(RUN / 64));
            for run in cells.zip(page.manifolds.chunks_mut(RUN).zip(&mut page.runs)) {
                collide_run(registry, run, &mut queues);
            }
        }
    }
}

impl<T: Real, D: Copy + Default> Page<T, D> {
    fn grow(&mut self, arena: &Arena) {
        let len = arena.cells.len();
        reserve_for(&mut self.manifolds, len);
        self.manifolds.resize_with(len, ManifoldSet::empty);
        if self.runs.len() < len.div_ceil(RUN) {
            self.runs.resize_with(len.div_ceil(RUN), RunMemory::default);
        }
    }
}

/// The pairs and the marks of a run, then its manifolds and its memory.
type RunParts<'r, T, D> =
    ((&'r mut [Pair], &'r mut [u64]), (&'r mut [ManifoldSet<T, D>], &'r mut RunMemory<T>));

#[inline]
fn collide_run<'w, T: Real, D: Copy + Default>(
    registry: &'w Registry<T>,
    parts: RunParts<T, D>,
    queues: &mut Queues<'w, T>,
) {
    let ((pairs, marks), (mut manifolds, memory)) = parts;
    if marks.iter().any(|&bits| bits != 0) {
        Run { registry, pairs, memory, manifolds: &mut manifolds }.collide(marks, queues);
    }
}

impl<T: Real, D: Copy + Default> ManifoldList<T> for &mut [ManifoldSet<T, D>] {
    fn prefetch(&self, cells: &Cells) {
        each_cell(cells, |cell| {
            let ManifoldSet { single, parts } = &self[cell];
            black_box(u32::from(single.len) ^ single.parts[0]);
            black_box(parts.as_ref().map(|parts| parts.current.len()));
        });
    }

    fn clear(&mut self, cell: usize) {
        self[cell].clear();
    }

    fn set(&mut self, mut computed: &[Computed<T>]) {
        while let [Computed { manifold, margin, cell }, rest @ ..] = computed {
            self[*cell].set(manifold, *margin);
            computed = rest;
        }
    }

    fn carry(&mut self, first_cell: usize, mut lanes: u32, [first, second, rest]: &[Rows<T>; 3]) {
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % first.len();
            let patch = Patch::from_rows([first[lane], second[lane], rest[lane]]);
            self[first_cell + lane].single.move_to(&patch);
            lanes &= lanes - 1;
        }
    }

    fn update_parts<'a>(
        &mut self,
        cell: usize,
        &[a, b]: &[ShapeRef<'a, T>; 2],
        margin: T,
        frame: Option<&Frame<T>>,
    ) -> T {
        let set = &mut self[cell];
        set.update_parts(a, b, margin);
        if let (Some(parts), Some(frame)) = (&mut set.parts, frame) {
            parts.anchor(frame);
        }
        set.as_slice().iter().fold(T::INFINITY, |least, it| least.vmin(it.separation()))
    }

    fn carry_parts(&mut self, cell: usize, frame: &Frame<T>, margin: T) -> Option<T> {
        self[cell].parts.as_mut()?.carry(frame, margin)
    }

    fn retain(&mut self, cell: usize, keep: &mut dyn FnMut(Vec2<T>, T) -> bool) {
        self[cell].retain(|manifold| keep(manifold.normal().into(), manifold.separation()));
    }
}
