//! Finding the pairs within a layer and between two.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use fearless_simd::Simd;

use super::block::{Block, Boxes, sample};
use super::layer::Layer;
use super::sort::pack;
use super::strips::{Strip, Strips, split_point};
use super::threads;
use crate::buffers::reserve_for;
use crate::math::rows::each_lane;
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real};

/// A *tile* is the 64 overlap tests of two blocks, with bit `8 * row + column` for one box of each.
/// These are the bits of its first column.
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
/// The bits of a tile whose column is past their row: each pair within one block, once.
const ABOVE_DIAGONAL: u64 = 0x0080_C0E0_F0F8_FCFE;

/// About as many pairs as a tile of a pile has.
const AT_ONCE: usize = 6;

/// The search stopped at the pair limit.
pub(crate) struct Overflow;

/// Decides whether the slots of two entries that overlap make a pair.
type Wanted<'a> = dyn Fn(u32, u32) -> bool + Sync + 'a;

/// Collects packed pairs, up to a limit.
pub(super) struct Collector<'a> {
    pub(super) pairs: &'a mut Vec<u64>,
    /// A list for each further thread.
    pub(super) spares: &'a mut [Vec<u64>],
    pub(super) limit: usize,
}

impl Collector<'_> {
    /// Adds the pairs of entries within a layer.
    pub(super) fn within<T: Real>(&mut self, layer: &Layer<T>) -> Result<(), Overflow> {
        for (depth, level) in layer.levels().iter().enumerate() {
            self.share(
                &level.strips,
                WIDTH * level.blocks.len(),
                &|found, strip| with_simd!(simd => found.sweep(simd, level, strip)),
            )?;
            for finer in &layer.levels()[..depth] {
                self.join(level, finer, &|_, _| true)?;
            }
        }
        Ok(())
    }

    /// Adds the pairs of one entry from each layer, if their slots, in that order, are `wanted`.
    pub(super) fn between<T: Real>(
        &mut self,
        one: &Layer<T>,
        other: &Layer<T>,
        wanted: &Wanted,
    ) -> Result<(), Overflow> {
        for level in one.levels() {
            other.levels().iter().try_for_each(|other| self.join(level, other, wanted))?;
        }
        Ok(())
    }

    /// Runs `search` on each strip, on as many threads as pay for the `work` on so many boxes.
    fn share<T: Real>(
        &mut self,
        strips: &[Strip<T>],
        work: usize,
        search: &(impl Fn(&mut Collector, &Strip<T>) -> Result<(), Overflow> + Sync),
    ) -> Result<(), Overflow> {
        let Some(middle) = split_point(strips, self.spares.len() + 1, work) else {
            return strips.iter().try_for_each(|strip| search(self, strip));
        };
        let (spares, others) = self.spares.split_at_mut(self.spares.len() / 2);
        let mut lower = Collector { pairs: self.pairs, spares, limit: self.limit };
        let (pairs, spares) = others.split_at_mut(1);
        pairs[0].clear();
        let mut upper = Collector { pairs: &mut pairs[0], spares, limit: self.limit };
        let outcomes = threads::join(
            || lower.share(&strips[..middle], work / 2, search),
            || upper.share(&strips[middle..], work / 2, search),
        );
        outcomes.0.and(outcomes.1)?;
        self.pairs.extend_from_slice(&pairs[0]);
        self.check()
    }

    #[inline(always)]
    fn check(&self) -> Result<(), Overflow> {
        if self.pairs.len() > self.limit { Err(Overflow) } else { Ok(()) }
    }

    /// Tests each block of a strip against itself and those that start before it ends.
    ///
    /// A pair belongs to the strip that owns the higher of its boxes.
    #[inline(always)]
    fn sweep<T: Real, S: Simd>(
        &mut self,
        simd: S,
        level: &Strips<T>,
        strip: &Strip<T>,
    ) -> Result<(), Overflow> {
        let blocks = &level.blocks[strip.blocks.clone()];
        let spans = &level.spans[strip.blocks.clone()];
        let floor: T::Wide<S> = Wide::splat(simd, strip.floor);
        for (index, rows) in blocks.iter().enumerate() {
            let boxes = rows.load(simd);
            let end = boxes.max.x.reduce_max();
            let owned_rows = whole_rows(boxes.min.y.at_least(floor).bits());
            let mut untested = ABOVE_DIAGONAL;
            for (columns, span) in blocks[index..].iter().zip(&spans[index..]) {
                if span.start > end {
                    break;
                }
                let boxes = columns.load(simd);
                let owned_columns = u64::from(boxes.min.y.at_least(floor).bits()) * FIRST_COLUMN;
                let hits = tile(simd, rows, &boxes) & untested & (owned_rows | owned_columns);
                self.push_tile(hits, rows, columns);
                untested = u64::MAX;
            }
            self.check()?;
        }
        Ok(())
    }

    /// Adds the pairs of a tile. They are written several at a time, whether there are so many or
    /// not, as the end of a loop over single pairs would be mispredicted for every tile.
    #[inline(always)]
    fn push_tile<T>(&mut self, mut hits: u64, rows: &Block<T>, columns: &Block<T>) {
        let end = self.pairs.len() + hits.count_ones() as usize;
        reserve_for(self.pairs, end + AT_ONCE);
        while hits != 0 {
            self.pairs.extend_from_slice(&core::array::from_fn::<_, AT_ONCE, _>(|_| {
                let bit = hits.trailing_zeros() as usize % 64;
                hits &= hits.wrapping_sub(1);
                pack(rows.slots[bit / WIDTH], columns.slots[bit % WIDTH])
            }));
        }
        self.pairs.truncate(end);
    }

    /// Looks up the boxes of one level in the other, whichever way is cheaper.
    fn join<T: Real>(
        &mut self,
        one: &Strips<T>,
        other: &Strips<T>,
        wanted: &Wanted,
    ) -> Result<(), Overflow> {
        if !one.bounds.intersects(&other.bounds) {
            return Ok(());
        }
        let swapped = is_cheaper_to_probe(other, one);
        let (probes, target) = if swapped { (other, one) } else { (one, other) };
        let wanted =
            |probe, found| if swapped { wanted(found, probe) } else { wanted(probe, found) };
        // A few large boxes can meet most of the target.
        let work = WIDTH * target.blocks.len().clamp(probes.blocks.len(), 64 * probes.blocks.len());
        self.share(
            &probes.strips,
            work,
            &|found, strip| with_simd!(simd => found.probe(simd, probes, strip, target, &wanted)),
        )
    }

    /// Looks up the boxes that one strip owns in `target`.
    #[inline(always)]
    fn probe<T: Real, S: Simd>(
        &mut self,
        simd: S,
        probes: &Strips<T>,
        strip: &Strip<T>,
        target: &Strips<T>,
        wanted: &impl Fn(u32, u32) -> bool,
    ) -> Result<(), Overflow> {
        for block in &probes.blocks[strip.blocks.clone()] {
            let boxes = block.load(simd);
            let owned = boxes.min.y.at_least(Wide::splat(simd, strip.floor)).bits();
            for lane in each_lane(owned & boxes.overlaps(&Boxes::splat(simd, &target.bounds))) {
                let slot = block.slots[lane];
                let _ = target.overlapping(
                    simd,
                    &block.bounds(lane),
                    #[inline(always)]
                    |found| {
                        if wanted(slot, found) {
                            self.pairs.push(pack(slot, found));
                        }
                        ControlFlow::Continue(())
                    },
                );
                self.check()?;
            }
        }
        Ok(())
    }
}

/// Whether looking up the boxes of `one` in `other` is less work than the reverse.
///
/// Usually the smaller level should probe, but long thin boxes can cross much and touch little.
fn is_cheaper_to_probe<T: Real>(one: &Strips<T>, other: &Strips<T>) -> bool {
    const TRIALS: usize = 16;
    let cost = |probes: &Strips<T>, target: &Strips<T>| {
        let trials = sample(&probes.blocks, TRIALS).map(|block| block.bounds(0));
        trials.map(|bounds| target.search_cost(&bounds) as u64).sum::<u64>()
            * probes.blocks.len() as u64
    };
    if one.blocks.len().min(other.blocks.len()) < 2 * TRIALS {
        one.blocks.len() < other.blocks.len()
    } else {
        cost(one, other) < cost(other, one)
    }
}

/// Which of eight boxes overlap which of eight others.
#[inline(always)]
fn tile<T: Real, S: Simd>(simd: S, rows: &Block<T>, columns: &Boxes<T::Wide<S>>) -> u64 {
    let mut bits = 0;
    for row in 0..WIDTH {
        bits |=
            u64::from(columns.overlaps(&Boxes::splat(simd, &rows.bounds(row)))) << (WIDTH * row);
    }
    bits
}

/// The tile in which row `i` is full if bit `i` is set.
#[inline(always)]
fn whole_rows(bits: u32) -> u64 {
    const DIAGONAL: u64 = 0x8040_2010_0804_0201;
    let diagonal = (u64::from(bits) * FIRST_COLUMN) & DIAGONAL;
    // Adding 127 to a byte carries any set bit into its highest.
    ((diagonal + 0x7F * FIRST_COLUMN) >> 7 & FIRST_COLUMN) * 0xFF
}
