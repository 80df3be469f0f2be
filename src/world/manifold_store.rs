//! The manifolds of the pairs, which hold the user's data for each contact point.
//!
//! This is compiled in the user's crate, perhaps without optimisation, so its loops are plain.

use alloc::vec::Vec;
use core::hint::black_box;

use super::narrow::{self, Cells, ManifoldList, RUN, Targets};
use super::pairs::{Arena, Location, Pair, Pairs, each_bit};
use super::registry::Registry;
use crate::buffers::{clone_fields, is_oversized, reserve_for};
use crate::math::{Real, Vec2};
use crate::query::Manifolds;

/// With fewer pairs, waking other threads costs more than it saves.
#[cfg(feature = "parallel")]
const LEAST_PARALLEL: usize = 16 * RUN;

/// For each arena of [`Pairs`], the manifolds of its cells. Those of a sensor are empty.
#[derive(Debug)]
pub(crate) struct ManifoldStore<T: Real, D> {
    pub(crate) pages: Vec<Vec<Manifolds<T, D>>>,
}

clone_fields!(ManifoldStore<T: Real, D: Clone> { pages });

impl<T: Real, D> ManifoldStore<T, D> {
    #[inline(always)]
    pub(crate) fn at(&self, Location { page, cell }: Location) -> &Manifolds<T, D> {
        &self.pages[page][cell]
    }

    /// Puts the cells of every page in the order of their keys, with no gaps.
    pub(super) fn compact(&mut self, pairs: &mut Pairs) {
        (0..self.pages.len()).for_each(|page| self.compact_page(pairs, page));
    }

    fn compact_page(&mut self, pairs: &mut Pairs, page: usize) {
        if pairs.arenas[page].is_shuffled {
            let manifolds = &mut self.pages[page];
            pairs.compact(page, &mut |one, other| manifolds.swap(one, other));
            manifolds.truncate(pairs.arenas[page].len());
        }
    }

    fn shrink_page(&mut self, pairs: &mut Pairs, page: usize, capacity: usize) {
        self.compact_page(pairs, page);
        pairs.shrink_page(page, capacity);
        self.pages[page].shrink_to(capacity);
    }

    /// Ends an update. It frees what a crowd has left behind, or each page would keep room for the
    /// largest that it has seen.
    pub(super) fn trim(&mut self, pairs: &mut Pairs) {
        while let Some(page) = pairs.marked_pages.pop() {
            let needed = pairs.arenas[page].len();
            if is_oversized(self.pages[page].capacity(), needed) {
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
        self.pages.resize_with(pairs.arenas.len(), Vec::new);
        #[cfg(feature = "parallel")]
        if pairs.marked_count() >= LEAST_PARALLEL {
            use rayon::prelude::*;
            let pages = pairs.arenas.par_iter_mut().zip(&mut self.pages).with_max_len(1);
            return pages.filter(|(arena, _)| arena.is_marked).for_each(|(arena, manifolds)| {
                grow(manifolds, arena);
                // A page has many runs when one collider meets very many others.
                let runs =
                    arena.cells.par_chunks_mut(RUN).zip(arena.marks.par_chunks_mut(RUN / 64));
                runs.zip(manifolds.par_chunks_mut(RUN)).with_min_len(4).for_each(
                    |((pairs, marks), manifolds)| collide_run(registry, pairs, marks, manifolds),
                );
            });
        }
        for &page in &pairs.marked_pages {
            let (arena, manifolds) = (&mut pairs.arenas[page], &mut self.pages[page]);
            grow(manifolds, arena);
            let runs = arena.cells.chunks_mut(RUN).zip(arena.marks.chunks_mut(RUN / 64));
            for ((pairs, marks), manifolds) in runs.zip(manifolds.chunks_mut(RUN)) {
                collide_run(registry, pairs, marks, manifolds);
            }
        }
    }
}

fn grow<T: Real, D: Copy + Default>(manifolds: &mut Vec<Manifolds<T, D>>, arena: &Arena) {
    reserve_for(manifolds, arena.cells.len());
    manifolds.resize_with(arena.cells.len(), Manifolds::default);
}

#[inline]
fn collide_run<T: Real, D: Copy + Default>(
    registry: &Registry<T>,
    pairs: &mut [Pair],
    marks: &mut [u64],
    mut manifolds: &mut [Manifolds<T, D>],
) {
    if marks.iter().any(|&bits| bits != 0) {
        narrow::collide(registry, pairs, marks, &mut manifolds);
    }
}

impl<T: Real, D: Copy + Default> ManifoldList<T> for &mut [Manifolds<T, D>] {
    fn lend<'m>(&'m mut self, targets: &mut Targets<'m, T>) {
        let (mut rest, mut cell) = (&mut **self, 0);
        while let [manifolds, after @ ..] = rest {
            targets[cell] = Some(manifolds);
            (rest, cell) = (after, cell + 1);
        }
    }

    fn prefetch(&self, cells: &Cells) {
        each_bit(cells, |cell| {
            let Manifolds { single, cache, .. } = &self[cell];
            black_box(u32::from(single.len) ^ single.parts[0] ^ cache.simplex_len);
        });
    }

    fn with_points(&self, cells: &Cells) -> Cells {
        let mut found = Cells::default();
        for (word, found) in found.iter_mut().enumerate() {
            let mut rest = cells[word];
            while rest != 0 {
                let bit = rest.trailing_zeros();
                *found |= (self[64 * word + bit as usize].has_points() as u64) << bit;
                rest &= rest - 1;
            }
        }
        found
    }

    fn reset(&mut self, cell: usize) {
        self[cell] = Manifolds::default();
    }

    fn retain(&mut self, cell: usize, keep: &mut dyn FnMut(Vec2<T>, T) -> bool) {
        self[cell].retain(|manifold| keep(manifold.normal().into(), manifold.separation()));
    }
}
