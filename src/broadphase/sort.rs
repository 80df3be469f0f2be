//! Radix sorts, for coordinates and for pairs.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::Range;

use crate::math::Real;

/// Lists this short are sorted by comparison.
const SHORT: usize = 24;
/// The widest digit. More counters than this would leave the first-level cache.
const DIGIT_BITS: u32 = 11;
/// How often a clump of close coordinates is spread out again before they are compared instead.
const MAX_DEPTH: u32 = 3;

/// The order of two numbers, neither of which is NaN.
#[inline(always)]
pub(super) fn compare<T: Real>(a: &T, b: &T) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

/// The buffers that sorting needs.
#[derive(Debug, Default)]
pub(super) struct Sorter {
    spare: Vec<u64>,
    counts: Vec<u32>,
}

impl Sorter {
    /// Sorts packed pairs of slots, all below `slots`.
    pub(super) fn sort_pairs(&mut self, pairs: &mut [u64], slots: usize) {
        if pairs.len() <= 4 * SHORT {
            return pairs.sort_unstable();
        }
        let bits = slots.ilog2() + 1;
        self.sort_bits(pairs, 0..bits);
        self.sort_bits(pairs, 32..32 + bits);
    }

    /// Fills `order` with `0..count`, sorted by `coordinate`, in the low half of each number.
    #[inline]
    pub(super) fn order_by<T: Real>(
        &mut self,
        order: &mut Vec<u64>,
        count: usize,
        coordinate: impl Fn(usize) -> T,
    ) {
        order.clear();
        order.extend(0..count as u64);
        self.refine(order, &|item| coordinate(item as u32 as usize), MAX_DEPTH);
    }

    /// Sorts by position on a grid laid over the items, then sorts each crowded cell likewise.
    fn refine<T: Real>(&mut self, items: &mut [u64], coordinate: &impl Fn(u64) -> T, depth: u32) {
        if items.len() <= SHORT || depth == 0 {
            return items.sort_unstable_by(|&a, &b| compare(&coordinate(a), &coordinate(b)));
        }
        let (mut least, mut greatest) = (T::INFINITY, -T::INFINITY);
        for &item in &*items {
            least = least.lesser(coordinate(item));
            greatest = greatest.greater(coordinate(item));
        }
        if least == greatest {
            return;
        }
        // Some thirty cells an item make sharing rare. Halving first avoids overflow.
        let bits = (items.len().ilog2() + 6).min(2 * DIGIT_BITS);
        let (start, last_cell) = (least * T::HALF, T::of(f64::from((1u32 << bits) - 1)));
        let scale = last_cell / (greatest * T::HALF - start);
        for item in &mut *items {
            let cell = ((coordinate(*item) * T::HALF - start) * scale).within(T::ZERO, last_cell);
            *item = u64::from(whole(cell.narrow())) << 32 | u64::from(*item as u32);
        }
        self.sort_bits(items, 32..32 + bits);
        for cell in items.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            if cell.len() > 1 {
                self.refine(cell, coordinate, depth - 1);
            }
        }
    }

    /// A stable sort by some of the bits, in an even number of passes.
    fn sort_bits(&mut self, items: &mut [u64], bits: Range<u32>) {
        let width = bits.end - bits.start;
        let rounds = width.div_ceil(2 * DIGIT_BITS);
        let digit = width.div_ceil(2 * rounds);
        let mask = (1 << digit) - 1;
        if self.spare.len() < items.len() {
            self.spare.resize(items.len(), 0);
        }
        let spare = &mut self.spare[..items.len()];
        for round in 0..rounds {
            let shift = bits.start + 2 * digit * round;
            let low = |item: u64| (item >> shift) as usize & mask;
            let high = |item: u64| (item >> (shift + digit)) as usize & mask;
            self.counts.clear();
            self.counts.resize(2 << digit, 0);
            let (lows, highs) = self.counts.split_at_mut(mask + 1);
            for &item in &*items {
                lows[low(item)] += 1;
                highs[high(item)] += 1;
            }
            scatter(items, spare, lows, low);
            scatter(spare, items, highs, high);
        }
    }
}

/// The nearest whole number to a value in `0..2²³`. Unlike a cast, it needs no range check.
#[inline(always)]
pub(super) fn whole(value: f32) -> u32 {
    const SHIFT: f32 = (1 << 23) as f32;
    (value + SHIFT).to_bits() - SHIFT.to_bits()
}

/// One pass of a counting sort, given how many items have each digit.
#[inline(always)]
fn scatter(from: &[u64], to: &mut [u64], counts: &mut [u32], digit: impl Fn(u64) -> usize) {
    let mut total = 0;
    for count in &mut *counts {
        total += core::mem::replace(count, total);
    }
    for &item in from {
        let next = &mut counts[digit(item)];
        to[*next as usize] = item;
        *next += 1;
    }
}
