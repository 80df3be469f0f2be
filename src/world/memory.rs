//! What the narrowphase remembers of the pairs of a run, apart from their manifolds.

use alloc::vec::Vec;

use fearless_simd::Simd;

use crate::buffers::{clone_fields, room};
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::math::Real;
use crate::math::rows::Row;
use crate::math::simd::{WIDTH, Wide};
use crate::query::reuse::{Anchors, Baseline};

/// An arena is computed in runs of this many cells, which fit in the processor's cache.
pub(super) const RUN: usize = 512;

compile_once!(swap::<T>, shrink::<T>);

/// A set of a run's cells, as one bit for each.
pub(super) type Cells = [u64; RUN / 64];

/// Two rows for each cell. They are stored as the lanes of eight neighbours, as a frame reads more of them
/// than it writes.
#[derive(Debug, Default)]
pub(super) struct Blocks<T: Real> {
    blocks: Vec<[Row<[T; WIDTH]>; 2]>,
}

clone_fields!(Blocks<T: Real> { blocks });

impl<T: Real> Blocks<T> {
    /// Makes room for so many cells. New rows are zero.
    #[inline]
    pub(super) fn grow(&mut self, cells: usize) {
        room(&mut self.blocks, cells.div_ceil(WIDTH), [[[T::ZERO; WIDTH]; 4]; 2]);
    }

    /// The rows of eight cells, by the first one's number divided by eight.
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, block: usize) -> [Row<T::Wide<S>>; 2] {
        let mut lanes = [[Wide::splat(simd, T::ZERO); 4]; 2];
        for (lanes, numbers) in
            lanes.as_flattened_mut().iter_mut().zip(self.blocks[block].as_flattened())
        {
            *lanes = Wide::load(simd, numbers);
        }
        lanes
    }

    #[inline(always)]
    pub(super) fn get(&self, cell: usize) -> Option<[Row<T>; 2]> {
        Some(self.blocks.get(cell / WIDTH)?.map(|row| row.map(|lanes| lanes[cell % WIDTH])))
    }

    #[inline(always)]
    pub(super) fn set(&mut self, cell: usize, rows: [Row<T>; 2]) {
        let block = self.blocks[cell / WIDTH].as_flattened_mut();
        block.iter_mut().zip(rows.as_flattened()).for_each(|(lanes, &it)| lanes[cell % WIDTH] = it);
    }

    fn shrink(&mut self, cells: usize) {
        self.blocks.truncate(cells.div_ceil(WIDTH));
        self.blocks.shrink_to_fit();
    }
}

/// Each list takes memory only once the run needs it.
#[derive(Debug, Default)]
pub(crate) struct RunMemory<T: Real> {
    pub(super) baselines: Blocks<T>,
    /// Those of the convex pairs, with contact reuse.
    pub(super) anchors: Blocks<T>,
    /// For the pairs that take the general path.
    pub(super) caches: Vec<PairCache<T>>,
}

clone_fields!(RunMemory<T: Real> { baselines, anchors, caches });

/// What is remembered of one cell.
#[derive(Clone, Copy)]
pub(crate) struct CellMemory<T: Real> {
    pub(crate) baseline: Option<Baseline<T>>,
    pub(crate) anchors: Option<Anchors<T>>,
    pub(crate) cache: Option<PairCache<T>>,
}

impl<T: Real> CellMemory<T> {
    /// Reads a cell of a page.
    pub(crate) fn read(runs: &[RunMemory<T>], cell: usize) -> Self {
        let (run, cell) = (&runs[cell / RUN], cell % RUN);
        Self {
            baseline: run.baselines.get(cell).map(Baseline::from_rows),
            anchors: run.anchors.get(cell).map(Anchors::from_rows),
            cache: run.caches.get(cell).copied(),
        }
    }

    /// Writes a cell of a page.
    pub(crate) fn write(self, runs: &mut Vec<RunMemory<T>>, cell: usize) {
        let run = &mut room(runs, cell / RUN + 1, RunMemory::default())[cell / RUN];
        let cell = cell % RUN;
        run.baselines.grow(cell + 1);
        run.baselines.set(cell, self.baseline.unwrap_or(Baseline::NONE).to_rows());
        if let Some(anchors) = self.anchors {
            run.anchors.grow(cell + 1);
            run.anchors.set(cell, anchors.to_rows());
        }
        if self.cache.is_some() || cell < run.caches.len() {
            room(&mut run.caches, cell + 1, PairCache::default())[cell] =
                self.cache.unwrap_or_default();
        }
    }
}

/// Exchanges two cells of a page.
#[inline(never)]
pub(super) fn swap<T: Real>(runs: &mut Vec<RunMemory<T>>, one: usize, other: usize) {
    let [first, second] = [CellMemory::read(runs, one), CellMemory::read(runs, other)];
    first.write(runs, other);
    second.write(runs, one);
}

/// Frees the memory of a page beyond that for so many cells.
#[inline(never)]
pub(super) fn shrink<T: Real>(runs: &mut Vec<RunMemory<T>>, cells: usize) {
    runs.truncate(cells.div_ceil(RUN));
    runs.shrink_to_fit();
    for (run, start) in runs.iter_mut().zip((0..).step_by(RUN)) {
        run.baselines.shrink(cells - start);
        run.anchors.shrink(cells - start);
        run.caches.truncate(cells - start);
        run.caches.shrink_to_fit();
    }
}
