//! Boxes of like size, cut into horizontal strips that are each sorted along x.

use alloc::vec::Vec;
use core::ops::Range;

use super::block::{Block, Entry};
use super::sort::Sorter;
use crate::math::simd::WIDTH;
use crate::math::{Aabb, Real};

/// A strip starts this many boxes for each that crosses its ceiling, which makes it about this
/// many boxes tall and bounds the number of copies.
const HEIGHT: usize = 6;
/// A strip starts at least the square root of all the boxes, brought into this range.
const LEAST_POPULATION: Range<usize> = 48..128;

/// One level of a layer. A box is copied into each strip that it touches.
#[derive(Clone, Debug)]
pub(super) struct Strips<T: Real> {
    /// The heights between strips, ascending. A cut belongs to the strip above it.
    cuts: Vec<T>,
    pub(super) strips: Vec<Strip<T>>,
    pub(super) blocks: Vec<Block<T>>,
    /// One for each block.
    pub(super) spans: Vec<Span<T>>,
    /// The box around all the boxes.
    pub(super) bounds: Aabb<T>,
}

/// The boxes that touch the heights `floor..ceiling`. Those that start there are its *natives*.
#[derive(Clone, Debug)]
pub(super) struct Strip<T> {
    pub(super) floor: T,
    pub(super) ceiling: T,
    /// The least y of its boxes.
    pub(super) bottom: T,
    /// The greatest y of its boxes.
    pub(super) top: T,
    pub(super) blocks: Range<usize>,
}

/// Where a block lies along its strip. Both numbers ascend, so both can be searched.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span<T> {
    /// The least x of this block and all after it.
    pub(super) start: T,
    /// The greatest x of this block and all before it.
    pub(super) reach: T,
}

/// The buffers that building needs.
#[derive(Debug)]
pub(super) struct Workshop<T: Real> {
    pub(super) sorter: Sorter,
    order: Vec<u64>,
    sample: Vec<Aabb<T>>,
    tops: Vec<T>,
    /// The first and last strip of each entry.
    visits: Vec<[u32; 2]>,
    /// Where each strip's part of `binned` ends.
    ends: Vec<usize>,
    binned: Vec<Entry<T>>,
}

impl<T: Real> Default for Workshop<T> {
    fn default() -> Self {
        let (sorter, order, sample, tops, visits, ends, binned) = Default::default();
        Self { sorter, order, sample, tops, visits, ends, binned }
    }
}

/// `count` of the items, evenly spread, but out of step with any pattern in their order.
pub(super) fn sample<I>(items: &[I], count: usize) -> impl Iterator<Item = &I> {
    let stride = (items.len() / count).max(1);
    items.chunks_exact(stride).take(count).enumerate().map(|(index, chunk)| {
        let golden = (index as u32).wrapping_mul(0x9E37_79B9);
        &chunk[((u64::from(golden) * chunk.len() as u64) >> 32) as usize]
    })
}

impl<T: Real> Strips<T> {
    pub(super) fn new() -> Self {
        let (cuts, strips, blocks, spans) = Default::default();
        Self { cuts, strips, blocks, spans, bounds: Entry::padding().bounds }
    }

    /// The index of the strip that holds a height.
    #[inline(always)]
    pub(super) fn strip_at(&self, y: T) -> usize {
        self.cuts.partition_point(|&cut| cut <= y)
    }

    /// The slot of each box, once.
    pub(super) fn slots(&self) -> impl Iterator<Item = u32> {
        self.strips.iter().flat_map(|strip| {
            let blocks = self.blocks[strip.blocks.clone()].iter();
            let lanes = blocks.flat_map(|block| block.min_y.into_iter().zip(block.slots));
            lanes.filter(|&(y, _)| strip.holds(y)).map(|(_, slot)| slot)
        })
    }

    pub(super) fn build(&mut self, entries: &[Entry<T>], shop: &mut Workshop<T>) {
        self.choose_cuts(entries, shop);
        self.bin(entries, shop);

        self.strips.clear();
        let (mut start, mut block) = (0, 0);
        for (index, &end) in shop.ends.iter().enumerate() {
            let blocks = block..block + (end - start).div_ceil(WIDTH);
            (start, block) = (end, blocks.end);
            let floor = index.checked_sub(1).map_or(-T::INFINITY, |below| self.cuts[below]);
            let ceiling = self.cuts.get(index).copied().unwrap_or(T::INFINITY);
            self.strips.push(Strip { floor, ceiling, bottom: floor, top: ceiling, blocks });
        }
        self.blocks.resize(block, Block::default());
        self.spans.resize(block, Span::default());

        self.bounds = Entry::padding().bounds;
        let mut start = 0;
        for (strip, &end) in self.strips.iter_mut().zip(&shop.ends) {
            let entries = &shop.binned[start..end];
            start = end;
            shop.sorter.order_by(&mut shop.order, entries.len(), |i| entries[i].bounds.min.x);
            let blocks = &mut self.blocks[strip.blocks.clone()];
            let bounds = fill(blocks, &mut self.spans[strip.blocks.clone()], entries, &shop.order);
            (strip.bottom, strip.top) = (bounds.min.y, bounds.max.y);
            self.bounds = self.bounds.union(&bounds);
        }
    }

    /// Walks up through a sample, and cuts wherever few boxes cross for the many passed.
    fn choose_cuts(&mut self, entries: &[Entry<T>], shop: &mut Workshop<T>) {
        self.cuts.clear();
        let population = entries.len().isqrt().clamp(LEAST_POPULATION.start, LEAST_POPULATION.end);
        if entries.len() < 2 * population {
            return;
        }
        let stride = population / 6;
        let Workshop { sorter, order, sample: boxes, tops, .. } = shop;
        boxes.clear();
        boxes.extend(sample(entries, entries.len() / stride).map(|entry| entry.bounds));
        sorter.order_by(order, boxes.len(), |i| boxes[i].max.y);
        tops.clear();
        tops.extend(order.iter().map(|&i| boxes[i as u32 as usize].max.y));
        sorter.order_by(order, boxes.len(), |i| boxes[i].min.y);

        let (mut ended, mut started_below, mut previous) = (0, 0, -T::INFINITY);
        for (started, &i) in order.iter().enumerate() {
            let y = boxes[i as u32 as usize].min.y;
            while tops[ended] < y {
                ended += 1;
            }
            let wanted = (HEIGHT * (started - ended)).max(population / stride);
            if y > previous && started - started_below >= wanted {
                self.cuts.push(y);
                started_below = started;
            }
            previous = y;
        }
    }

    /// Groups the entries by strip.
    fn bin(&self, entries: &[Entry<T>], shop: &mut Workshop<T>) {
        let Workshop { visits, ends, binned, .. } = shop;
        ends.clear();
        ends.resize(self.cuts.len() + 1, 0);
        visits.clear();
        visits.extend(entries.iter().map(|Entry { bounds, .. }| {
            let first = self.strip_at(bounds.min.y);
            let mut last = first;
            ends[first] += 1;
            while self.cuts.get(last).is_some_and(|&cut| cut <= bounds.max.y) {
                last += 1;
                ends[last] += 1;
            }
            [first as u32, last as u32]
        }));
        let mut total = 0;
        for end in &mut *ends {
            total += core::mem::replace(end, total);
        }
        if binned.len() < total {
            binned.resize(total, Entry::padding());
        }
        for (entry, &[first, last]) in entries.iter().zip(&*visits) {
            for end in &mut ends[first as usize..=last as usize] {
                binned[*end] = *entry;
                *end += 1;
            }
        }
    }
}

impl<T: Real> Strip<T> {
    #[inline(always)]
    pub(super) fn holds(&self, y: T) -> bool {
        (self.floor <= y) & (y < self.ceiling)
    }
}

/// Lays out one strip's entries in the given order, and returns the box around them.
fn fill<T: Real>(
    blocks: &mut [Block<T>],
    spans: &mut [Span<T>],
    entries: &[Entry<T>],
    order: &[u64],
) -> Aabb<T> {
    let padding = Entry::padding();
    let mut bounds = padding.bounds;
    for ((block, span), order) in blocks.iter_mut().zip(spans).zip(order.chunks(WIDTH)) {
        for lane in 0..WIDTH {
            let entry = order.get(lane).map_or(&padding, |&i| &entries[i as u32 as usize]);
            block.set(lane, entry);
            bounds = bounds.union(&entry.bounds);
        }
        *span = Span { start: block.min_x[0], reach: bounds.max.x };
    }
    bounds
}
