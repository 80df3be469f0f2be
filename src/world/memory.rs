//! What the narrowphase remembers of the pairs of a run, apart from their manifolds.

use alloc::vec::Vec;

use fearless_simd::Simd;

use super::pair::{Flags, Pair};
use crate::buffers::{clone_fields, room};
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::math::Real;
use crate::math::rows::{Row, each_lane};
use crate::math::simd::{WIDTH, Wide};
use crate::query::reuse::{Anchors, Baseline};

compile_once!(RunMemory::<T>::read, RunMemory::<T>::write);

/// Two rows for each cell. They are stored as the lanes of eight neighbours, as a frame reads more
/// of them than it writes.
#[derive(Debug, Default)]
pub(super) struct Blocks<T: Real> {
    blocks: Vec<Block<T>>,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Block<T>([Row<[T; WIDTH]>; 2]);

clone_fields!(Blocks<T: Real> { blocks });

impl<T: Real> Blocks<T> {
    /// Makes room for so many cells. New rows are zero.
    #[inline]
    pub(super) fn grow(&mut self, cells: usize) {
        room(&mut self.blocks, cells.div_ceil(WIDTH), Block([[[T::ZERO; WIDTH]; 4]; 2]));
    }

    /// The rows of eight cells, by the first one's number divided by eight.
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, block: usize) -> [Row<T::Wide<S>>; 2] {
        let mut lanes = [[Wide::splat(simd, T::ZERO); 4]; 2];
        for (lanes, numbers) in
            lanes.as_flattened_mut().iter_mut().zip(self.blocks[block].0.as_flattened())
        {
            *lanes = Wide::load(simd, numbers);
        }
        lanes
    }

    #[inline(always)]
    pub(super) fn get(&self, cell: usize) -> Option<[Row<T>; 2]> {
        Some(self.blocks.get(cell / WIDTH)?.0.map(|row| row.map(|lanes| lanes[cell % WIDTH])))
    }

    /// Writes each of the `lanes` to its cell.
    #[inline(always)]
    pub(super) fn scatter<W: Wide<Scalar = T>>(
        &mut self,
        rows: [Row<W>; 2],
        lanes: u32,
        cells: &[u16; WIDTH],
    ) {
        let mut block = Block([[[T::ZERO; WIDTH]; 4]; 2]);
        for (numbers, lanes) in block.0.as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
            *numbers = lanes.unload();
        }
        self.copy_lanes(&block, lanes, cells);
    }

    /// Inlined, it would take each number from a register, by way of the stack.
    #[inline(never)]
    fn copy_lanes(&mut self, from: &Block<T>, lanes: u32, cells: &[u16; WIDTH]) {
        for lane in each_lane(lanes) {
            let cell = usize::from(cells[lane]);
            let to = self.blocks[cell / WIDTH].0.as_flattened_mut();
            to.iter_mut()
                .zip(from.0.as_flattened())
                .for_each(|(to, from)| to[cell % WIDTH] = from[lane]);
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, cell: usize, rows: [Row<T>; 2]) {
        let block = self.blocks[cell / WIDTH].0.as_flattened_mut();
        block.iter_mut().zip(rows.as_flattened()).for_each(|(lanes, &it)| lanes[cell % WIDTH] = it);
    }
}

/// Each list takes memory only once the run needs it.
#[derive(Debug, Default)]
pub(super) struct RunMemory<T: Real> {
    pub(super) baselines: Blocks<T>,
    /// Those of the convex pairs, with contact reuse.
    pub(super) anchors: Blocks<T>,
    /// By contact, for the pairs that take the general path.
    pub(super) caches: Vec<PairCache<T>>,
}

clone_fields!(RunMemory<T: Real> { baselines, anchors, caches });

/// What is remembered of one pair.
#[derive(Clone, Copy)]
pub(crate) struct CellMemory<T: Real> {
    pub(crate) baseline: Option<Baseline<T>>,
    pub(crate) anchors: Option<Anchors<T>>,
    pub(crate) cache: Option<PairCache<T>>,
}

impl<T: Real> RunMemory<T> {
    /// `cell` is counted from the start of the run.
    #[inline(never)]
    pub(super) fn read(&self, cell: usize, pair: &Pair) -> CellMemory<T> {
        let baseline = self.baselines.get(cell).filter(|_| pair.flags.has(Flags::HAS_BASELINE));
        CellMemory {
            baseline: baseline.map(Baseline::from_rows),
            anchors: self.anchors.get(cell).map(Anchors::from_rows),
            cache: self.cache(pair),
        }
    }

    #[inline(never)]
    pub(super) fn write(&mut self, cell: usize, pair: &Pair, memory: CellMemory<T>) {
        let rows = [memory.baseline.map(Baseline::to_rows), memory.anchors.map(Anchors::to_rows)];
        for (blocks, rows) in [&mut self.baselines, &mut self.anchors].into_iter().zip(rows) {
            if let Some(rows) = rows {
                blocks.grow(cell + 1);
                blocks.set(cell, rows);
            }
        }
        if let (Some(contact), Some(cache)) = (pair.contact(), memory.cache) {
            self.set_cache(contact, cache);
        }
    }

    #[inline(always)]
    pub(super) fn cache(&self, pair: &Pair) -> Option<PairCache<T>> {
        self.caches.get(pair.contact()?).copied()
    }

    #[inline(always)]
    pub(super) fn set_cache(&mut self, contact: usize, cache: PairCache<T>) {
        room(&mut self.caches, contact + 1, PairCache::default())[contact] = cache;
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.baselines.blocks.shrink_to_fit();
        self.anchors.blocks.shrink_to_fit();
        self.caches.shrink_to_fit();
    }
}
