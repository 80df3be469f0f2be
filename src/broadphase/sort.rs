//! Counting sorts, for coordinates and for pairs.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::Range;

use fearless_simd::Simd;

use super::handle::unpack;
use super::threads;
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Real};

/// A cell with more items than this is sorted further.
const CROWD: u32 = 16;
/// How often a crowd of close coordinates is spread out again before they are compared instead.
const MAX_DEPTH: u32 = 4;
/// The most cells in one pass: few enough to be counted exactly in an `f32`.
const MAX_CELLS: usize = 1 << 22;

/// The order of two numbers, neither of which is NaN.
#[inline(always)]
pub(super) fn compare<T: Real>(a: &T, b: &T) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

/// Makes a buffer at least so long, and returns that much of it.
#[inline(always)]
pub(super) fn room<I: Clone>(buffer: &mut Vec<I>, len: usize, filler: I) -> &mut [I] {
    if buffer.len() < len {
        if buffer.capacity() < len {
            // A little extra lets the need waver from frame to frame without a new allocation.
            buffer.reserve(len + len / 4 - buffer.len());
        }
        buffer.resize(len, filler);
    }
    &mut buffer[..len]
}

/// One pass of a counting sort.
#[derive(Clone, Debug, Default)]
struct Cells {
    starts: Vec<u32>,
    /// The places of cells that held too many items, each with the depth of its pass.
    crowds: Vec<(Range<usize>, u32)>,
}

impl Cells {
    /// Writes items to `out[offset..]` in the order of their cells, and notes the crowded ones.
    #[inline(always)]
    fn spread<I>(
        &mut self,
        items: impl Iterator<Item = (usize, I)> + Clone,
        cell_count: usize,
        out: &mut [I],
        offset: usize,
        depth: u32,
    ) {
        let starts = room(&mut self.starts, cell_count, 0);
        starts.fill(0);
        items.clone().for_each(|(cell, _)| starts[cell] += 1);
        let mut total = offset as u32;
        for start in &mut *starts {
            let count = core::mem::replace(start, total);
            if count > CROWD {
                self.crowds.push((total as usize..(total + count) as usize, depth));
            }
            total += count;
        }
        for (cell, item) in items {
            let place = starts[cell];
            starts[cell] = place + 1;
            out[place as usize] = item;
        }
    }
}

/// Sorts packed pairs whose first slots are in a range, with a sorter for each thread.
pub(super) fn sort_pairs(pairs: &mut [u64], slots: Range<usize>, sorters: &mut [PairSorter]) {
    if !threads::should_split(sorters.len(), pairs.len()) {
        return sorters[0].sort(pairs, slots);
    }
    let middle = pairs.len() / 2;
    let [slot, _] = unpack(*pairs.select_nth_unstable(middle).1);
    let (pairs, sorters) = (pairs.split_at_mut(middle), sorters.split_at_mut(sorters.len() / 2));
    threads::join(
        || sort_pairs(pairs.0, slots.start..slot + 1, sorters.0),
        || sort_pairs(pairs.1, slot..slots.end, sorters.1),
    );
}

/// The buffers for sorting pairs on one thread.
#[derive(Clone, Debug, Default)]
pub(super) struct PairSorter {
    cells: Cells,
    spare: Vec<u64>,
}

impl PairSorter {
    fn sort(&mut self, pairs: &mut [u64], slots: Range<usize>) {
        if pairs.len() <= CROWD as usize {
            return pairs.sort_unstable();
        }
        let shift = (slots.len() / pairs.len()).max(1).ilog2();
        let spare = room(&mut self.spare, pairs.len(), 0);
        let items = pairs.iter().map(|&pair| ((unpack(pair)[0] - slots.start) >> shift, pair));
        self.cells.spread(items, (slots.len() >> shift) + 1, spare, 0, 0);
        while let Some((range, depth)) = self.cells.crowds.pop() {
            if depth == MAX_DEPTH || range.len() < 4 * CROWD as usize {
                spare[range].sort_unstable();
                continue;
            }
            let crowd = &mut pairs[range.clone()];
            crowd.copy_from_slice(&spare[range.clone()]);
            let (least, greatest) = crowd
                .iter()
                .fold((u64::MAX, 0), |(low, high), &pair| (low.min(pair), high.max(pair)));
            let shift = ((greatest - least) / crowd.len() as u64).max(1).ilog2();
            let cell = |pair: u64| ((pair - least) >> shift) as usize;
            let items = crowd.iter().map(|&pair| (cell(pair), pair));
            self.cells.spread(items, cell(greatest) + 1, spare, range.start, depth + 1);
        }

        // Two passes of a bubble sort, which has no branch to mispredict, leave little to insert.
        let [mut second, mut greatest] = [spare[0].min(spare[1]), spare[0].max(spare[1])];
        for (out, &pair) in pairs.iter_mut().zip(&spare[2..]) {
            let lesser = pair.min(greatest);
            (*out, second, greatest) = (lesser.min(second), lesser.max(second), pair.max(greatest));
        }
        pairs[spare.len() - 2..].copy_from_slice(&[second, greatest]);
        insertion_sort(pairs, |pair| pair);
    }
}

/// Sorts by a coordinate.
#[derive(Clone, Debug, Default)]
pub(super) struct Sorter<T> {
    cells: Cells,
    order: Vec<u32>,
    crowd: Vec<u32>,
    keys: Vec<T>,
    places: Vec<u32>,
}

impl<T: Real> Sorter<T> {
    /// The indices of the items, sorted by `key`.
    pub(super) fn order<I>(&mut self, items: &[I], key: impl Fn(&I) -> T) -> &[u32] {
        self.rough_order(items, &key);
        let order = &mut self.order[..items.len()];
        insertion_sort(order, |index| key(&items[index as usize]));
        order
    }

    /// As [`Sorter::order`], except that an index may be a few places off.
    #[inline]
    pub(super) fn rough_order<I>(&mut self, items: &[I], key: impl Fn(&I) -> T) -> &[u32] {
        let Self { cells, order, crowd, keys, places } = self;
        let order = room(order, items.len(), 0);
        keys.clear();
        keys.extend(items.iter().map(&key));
        match lay_grid(keys, places) {
            Some(count) => {
                let items = places.iter().map(|&cell| cell as usize).zip(0..items.len() as u32);
                cells.spread(items, count, order, 0, 1);
            }
            None => order.iter_mut().zip(0..).for_each(|(out, index)| *out = index),
        }

        let key = |&index: &u32| key(&items[index as usize]);
        while let Some((range, depth)) = cells.crowds.pop() {
            if depth == MAX_DEPTH {
                order[range].sort_unstable_by(|a, b| compare(&key(a), &key(b)));
                continue;
            }
            crowd.clear();
            crowd.extend_from_slice(&order[range.clone()]);
            keys.clear();
            keys.extend(crowd.iter().map(key));
            if let Some(count) = lay_grid(keys, places) {
                let items = places.iter().map(|&cell| cell as usize).zip(crowd.iter().copied());
                cells.spread(items, count, order, range.start, depth + 1);
            }
        }
        order
    }
}

/// Finds each key's cell in an even grid, and counts the cells; `None` if any order will do.
fn lay_grid<T: Real>(keys: &mut Vec<T>, places: &mut Vec<u32>) -> Option<usize> {
    if keys.len() <= CROWD as usize {
        return None;
    }
    let count = (keys.len() / 2).min(MAX_CELLS);
    keys.resize(keys.len().next_multiple_of(WIDTH), keys[0]);
    let (places, keys) = (room(places, keys.len(), 0).as_chunks_mut().0, keys.as_chunks().0);
    with_simd!(simd => place(simd, keys, places, count)).then_some(count)
}

/// Returns whether the keys differ.
#[inline(always)]
fn place<T: Real, S: Simd>(
    simd: S,
    keys: &[[T; WIDTH]],
    places: &mut [[u32; WIDTH]],
    count: usize,
) -> bool {
    let mut least: T::Wide<S> = Wide::load(simd, &keys[0]);
    let mut greatest = least;
    for keys in keys {
        let keys = Wide::load(simd, keys);
        (least, greatest) = (least.vmin(keys), greatest.vmax(keys));
    }
    let (least, greatest) = (-(-least).reduce_max(), greatest.reduce_max());
    // Halving first avoids overflow.
    let (start, last) = (least * T::HALF, T::of((count - 1) as f64));
    let scale = last / (greatest * T::HALF - start);
    for (places, keys) in places.iter_mut().zip(keys) {
        let keys: T::Wide<S> = Wide::load(simd, keys);
        let along = keys * keys.constant(0.5) - Wide::splat(simd, start);
        let cells =
            (along * Wide::splat(simd, scale)).vclamp(keys.constant(0.0), Wide::splat(simd, last));
        for (place, cell) in places.iter_mut().zip(cells.unload()) {
            *place = whole(cell.narrow());
        }
    }
    least < greatest
}

/// The nearest whole number to a value in `0..2²³`. Unlike a cast, it needs no range check.
#[inline(always)]
fn whole(value: f32) -> u32 {
    const SHIFT: f32 = (1 << 23) as f32;
    (value + SHIFT).to_bits() - SHIFT.to_bits()
}

/// For items that are all near their places.
#[inline(always)]
fn insertion_sort<I: Copy, K: PartialOrd>(items: &mut [I], key: impl Fn(I) -> K) {
    for mut place in 1..items.len() {
        let item = items[place];
        while place > 0 && key(item) < key(items[place - 1]) {
            items[place] = items[place - 1];
            items[place - 1] = item;
            place -= 1;
        }
    }
}
