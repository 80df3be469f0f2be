//! Boxes of like size, cut into horizontal strips that are each sorted along x.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::Simd;

use super::block::{Block, Boxes, Entry};
use super::cuts::{CutScratch, Cuts};
use super::sort::Sorter;
use super::threads;
use crate::buffers::{clone_fields, ensure_len, reserve_for};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Aabb, Real, Vec2};

/// Up to this many entries, a level keeps room for a copy of each.
const SMALL_LEVEL: usize = 2048;

/// One level of a layer. A box is copied into each strip that it touches.
#[derive(Debug)]
pub(super) struct Strips<T: Real> {
    pub(super) cuts: Cuts<T>,
    pub(super) strips: Vec<Strip<T>>,
    pub(super) blocks: Vec<Block<T>>,
    /// One for each block.
    pub(super) spans: Vec<Span<T>>,
    /// The box around all the boxes.
    pub(super) bounds: Aabb<T>,
}

clone_fields!(Strips<T: Real> { cuts, strips, blocks, spans, bounds });

/// The boxes that touch the heights `floor..ceiling`. It *owns* those whose bottom is there.
#[derive(Clone, Debug)]
pub(super) struct Strip<T: Real> {
    pub(super) floor: T,
    pub(super) ceiling: T,
    /// The box around its boxes.
    pub(super) bounds: Aabb<T>,
    pub(super) blocks: Range<usize>,
}

/// Where a block lies along its strip.
///
/// Both numbers ascend even though the boxes are only roughly sorted, so both can be searched.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span<T> {
    /// The least x of this block and all after it.
    pub(super) start: T,
    /// The greatest x of this block and all before it.
    pub(super) reach: T,
}

/// The buffers that building needs.
#[derive(Debug, Default)]
pub(super) struct BuildScratch<T: Real> {
    /// One for each thread.
    fillers: Vec<Filler<T>>,
    pub(super) sizes: Vec<u64>,
    cuts: CutScratch<T>,
    /// The strip that owns each entry.
    owners: Vec<u32>,
    /// The entries that reach into further strips.
    straddlers: Vec<u32>,
    /// The number of entries in each strip.
    counts: Vec<usize>,
    /// Where each strip's next entry goes in `binned`.
    cursors: Vec<usize>,
    /// The indices of the entries by strip, each strip starting where its first block does.
    binned: Vec<u32>,
}

/// The buffers that filling one strip needs.
#[derive(Clone, Debug, Default)]
struct Filler<T: Real> {
    entries: Vec<Entry<T>>,
    sorter: Sorter<T>,
}

impl<T: Real> Strips<T> {
    pub(super) fn new() -> Self {
        let (cuts, strips, blocks, spans) = Default::default();
        Self { cuts, strips, blocks, spans, bounds: Entry::padding().bounds }
    }

    /// The slot of each box, once.
    pub(super) fn slots(&self) -> impl Iterator<Item = u32> {
        self.strips.iter().flat_map(|strip| {
            let blocks = self.blocks[strip.blocks.clone()].iter();
            let lanes = blocks.flat_map(|block| block.min_y.into_iter().zip(block.slots));
            lanes.filter(|&(y, _)| strip.holds(y)).map(|(_, slot)| slot)
        })
    }

    pub(super) fn build(&mut self, entries: &[Entry<T>], scratch: &mut BuildScratch<T>) {
        let threads = threads::count(entries.len());
        ensure_len(&mut scratch.fillers, threads, Filler::default());
        self.cuts.choose(entries, &mut scratch.cuts, &mut scratch.fillers[0].sorter);
        let owners = ensure_len(&mut scratch.owners, entries.len(), 0);
        threads::map(entries, owners, threads, &|entries, owners| self.locate(entries, owners));
        self.bin(entries, scratch);
        let unfilled = Unfilled {
            strips: &mut self.strips,
            counts: &scratch.counts,
            entries,
            binned: &scratch.binned,
            blocks: &mut self.blocks,
            spans: &mut self.spans,
        };
        unfilled.fill(&mut scratch.fillers[..threads]);
        let nothing = Entry::padding().bounds;
        self.bounds = self.strips.iter().fold(nothing, |all, strip| all.union(&strip.bounds));
    }

    /// Finds the strip that owns each entry.
    fn locate(&self, entries: &[Entry<T>], owners: &mut [u32]) {
        let (entries, owners) = (entries.as_chunks::<4>(), owners.as_chunks_mut::<4>());
        with_simd!(simd => {
            for (owners, entries) in owners.0.iter_mut().zip(entries.0) {
                let heights = entries.each_ref().map(|entry| entry.bounds.min.y);
                *owners = self.cuts.strips_at(simd, heights).map(|strip| strip as u32);
            }
            for (owner, entry) in owners.1.iter_mut().zip(entries.1) {
                *owner = self.cuts.strip_at(simd, entry.bounds.min.y) as u32;
            }
        });
    }

    /// Makes room for the strips, and groups the entries by strip.
    fn bin(&mut self, entries: &[Entry<T>], scratch: &mut BuildScratch<T>) {
        let (ceilings, owners) = (&self.cuts.ceilings[..], &scratch.owners[..entries.len()]);
        scratch.counts.clear();
        scratch.counts.resize(ceilings.len(), 0);
        let counts = &mut scratch.counts[..];
        // Straddlers are set aside without a branch, which would often be mispredicted.
        let (straddlers, mut straddling) =
            (ensure_len(&mut scratch.straddlers, entries.len(), 0), 0);
        for (index, (entry, &owner)) in entries.iter().zip(owners).enumerate() {
            counts[owner as usize] += 1;
            straddlers[straddling] = index as u32;
            straddling += usize::from(entry.bounds.max.y >= ceilings[owner as usize]);
        }
        let copies = straddlers[..straddling].iter().map(|&index| {
            let (entry, owner) = (&entries[index as usize], owners[index as usize] as usize);
            let crossed = ceilings[owner..].iter().take_while(|&&cut| cut <= entry.bounds.max.y);
            (index, crossed.zip(owner + 1..).map(|(_, strip)| strip))
        });
        copies.clone().for_each(|(_, strips)| strips.for_each(|strip| counts[strip] += 1));

        self.strips.clear();
        scratch.cursors.clear();
        let (mut floor, mut total) = (-T::INFINITY, 0);
        for (&ceiling, count) in ceilings.iter().zip(&*counts) {
            let blocks = total..total + count.div_ceil(WIDTH);
            scratch.cursors.push(WIDTH * total);
            total = blocks.end;
            self.strips.push(Strip { floor, ceiling, bounds: self.bounds, blocks });
            floor = ceiling;
        }
        // The cuts of a small level come from few samples, so its copies vary much from build to build.
        let likely = (2 * entries.len()).min(SMALL_LEVEL).div_ceil(WIDTH);
        reserve_for(&mut self.blocks, likely);
        reserve_for(&mut self.spans, likely);
        reserve_for(&mut scratch.binned, WIDTH * likely);
        ensure_len(&mut self.blocks, total, Block::default());
        ensure_len(&mut self.spans, total, Span::default());
        self.blocks.truncate(total);
        self.spans.truncate(total);

        let binned = ensure_len(&mut scratch.binned, WIDTH * total, 0);
        let cursors = &mut scratch.cursors[..];
        let mut put = |index: u32, strip: usize| {
            let place = cursors[strip];
            cursors[strip] = place + 1;
            binned[place] = index;
        };
        (0..).zip(owners).for_each(|(index, &owner)| put(index, owner as usize));
        copies.for_each(|(index, strips)| strips.for_each(|strip| put(index, strip)));
    }
}

impl<T: Real> Strip<T> {
    /// Whether the strip covers a height.
    #[inline(always)]
    pub(super) fn holds(&self, y: T) -> bool {
        (self.floor <= y) & (y < self.ceiling)
    }
}

/// Where to halve neighbouring strips so that each half has about as many blocks, if it pays.
pub(super) fn split_point<T: Real>(
    strips: &[Strip<T>],
    threads: usize,
    work: usize,
) -> Option<usize> {
    let [first, .., last] = strips else { return None };
    let blocks = last.blocks.end - first.blocks.start;
    threads::should_split(threads, work).then(|| {
        let middle = first.blocks.start + blocks / 2;
        strips.partition_point(|strip| strip.blocks.start < middle).clamp(1, strips.len() - 1)
    })
}

/// Neighbouring strips that are still to be filled. Each slice starts with the first of them.
struct Unfilled<'a, T: Real> {
    strips: &'a mut [Strip<T>],
    counts: &'a [usize],
    /// All those of the level.
    entries: &'a [Entry<T>],
    binned: &'a [u32],
    blocks: &'a mut [Block<T>],
    spans: &'a mut [Span<T>],
}

impl<T: Real> Unfilled<'_, T> {
    fn fill(self, fillers: &mut [Filler<T>]) {
        if let Some(middle) = split_point(self.strips, fillers.len(), self.counts.iter().sum()) {
            let (lower, upper) = self.split_at(middle);
            let fillers = fillers.split_at_mut(fillers.len() / 2);
            threads::join(|| lower.fill(fillers.0), || upper.fill(fillers.1));
            return;
        }
        let mut start = 0;
        for (strip, &count) in self.strips.iter_mut().zip(self.counts) {
            let (Filler { sorter, entries }, indices) =
                (&mut fillers[0], &self.binned[WIDTH * start..][..count]);
            entries.clear();
            entries.extend(indices.iter().map(|&index| self.entries[index as usize]));
            let range = start..start + strip.blocks.len();
            start = range.end;
            let order = sorter.rough_order(entries, |entry| entry.bounds.min.x);
            let (blocks, spans) = (&mut self.blocks[range.clone()], &mut self.spans[range]);
            strip.bounds = with_simd!(simd => write_blocks(simd, entries, order, blocks, spans));
        }
    }

    fn split_at(self, strip: usize) -> (Self, Self) {
        let block = self.strips[strip].blocks.start - self.strips[0].blocks.start;
        let (strips, counts) = (self.strips.split_at_mut(strip), self.counts.split_at(strip));
        let (blocks, spans) = (self.blocks.split_at_mut(block), self.spans.split_at_mut(block));
        let binned = self.binned.split_at(WIDTH * block);
        (
            Self {
                strips: strips.0,
                counts: counts.0,
                entries: self.entries,
                binned: binned.0,
                blocks: blocks.0,
                spans: spans.0,
            },
            Self {
                strips: strips.1,
                counts: counts.1,
                entries: self.entries,
                binned: binned.1,
                blocks: blocks.1,
                spans: spans.1,
            },
        )
    }
}

/// Writes one strip's entries in the given order, and returns the box around them.
#[inline(always)]
fn write_blocks<T: Real, S: Simd>(
    simd: S,
    entries: &[Entry<T>],
    order: &[u32],
    blocks: &mut [Block<T>],
    spans: &mut [Span<T>],
) -> Aabb<T> {
    let (full, rest) = order.as_chunks::<WIDTH>();
    let mut last = [u32::MAX; WIDTH];
    last[..rest.len()].copy_from_slice(rest);
    let padding = Entry::padding();
    let mut all = Boxes::<T::Wide<S>>::splat(simd, &padding.bounds);
    for (index, (block, span)) in blocks.iter_mut().zip(&mut *spans).enumerate() {
        let mut chosen = [&padding; WIDTH];
        for (entry, &index) in chosen.iter_mut().zip(full.get(index).unwrap_or(&last)) {
            *entry = entries.get(index as usize).unwrap_or(&padding);
        }
        let boxes = block.store(simd, chosen);
        (all.min, all.max) = (all.min.vmin(boxes.min), all.max.vmax(boxes.max));
        *span = Span { start: -(-boxes.min.x).reduce_max(), reach: all.max.x.reduce_max() };
    }
    let mut start = T::INFINITY;
    for span in spans.iter_mut().rev() {
        start = start.vmin(span.start);
        span.start = start;
    }
    Aabb {
        min: Vec2::new(start, -(-all.min.y).reduce_max()),
        max: Vec2::new(all.max.x.reduce_max(), all.max.y.reduce_max()),
    }
}
