//! Counting sorts, for coordinates and for pairs.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::Range;

use fearless_simd::Simd;

use super::block::sample;
use super::threads;
use crate::buffers::ensure_len;
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Real};
use crate::sort;

/// A bucket with more items than this is sorted further.
const BUCKET_LIMIT: u32 = 16;
/// How often an overfull bucket gets another counting pass before a comparison sort takes over.
const MAX_DEPTH: u32 = 4;
/// The most buckets in one pass: few enough to be counted exactly in an `f32`.
const MAX_BUCKETS: usize = 1 << 22;

/// Two slots in one number, which sorts by the lesser slot and then by the greater.
#[inline(always)]
pub(crate) fn pack(one: u32, other: u32) -> u64 {
    u64::from(one.min(other)) << 32 | u64::from(one.max(other))
}

/// The inverse of [`pack`], the lesser slot first.
#[inline(always)]
pub(crate) fn unpack(pair: u64) -> [u32; 2] {
    [(pair >> 32) as u32, pair as u32]
}

/// The order of two numbers, neither of which is NaN.
#[inline(always)]
pub(super) fn compare<T: Real>(a: &T, b: &T) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

/// One pass of a counting sort.
#[derive(Clone, Debug, Default)]
struct Buckets {
    starts: Vec<u32>,
    /// The ranges of the buckets that held too many items, each with the depth of its pass.
    overfull: Vec<(Range<usize>, u32)>,
}

impl Buckets {
    /// Writes items to `out[offset..]` in the order of their buckets, and notes the overfull ones.
    #[inline(always)]
    fn scatter<I>(
        &mut self,
        items: impl Iterator<Item = (usize, I)> + Clone,
        bucket_count: usize,
        out: &mut [I],
        offset: usize,
        depth: u32,
    ) {
        let starts = ensure_len(&mut self.starts, bucket_count, 0);
        starts.fill(0);
        items.clone().for_each(|(bucket, _)| starts[bucket] += 1);
        let mut total = offset as u32;
        for start in &mut *starts {
            let count = core::mem::replace(start, total);
            if count > BUCKET_LIMIT {
                self.overfull.push((total as usize..(total + count) as usize, depth));
            }
            total += count;
        }
        for (bucket, item) in items {
            let position = starts[bucket];
            starts[bucket] = position + 1;
            out[position as usize] = item;
        }
    }
}

/// Sorts packed pairs whose first slots are in a range, with a sorter for each thread.
pub(super) fn sort_pairs(pairs: &mut [u64], slots: Range<usize>, sorters: &mut [PairSorter]) {
    if !threads::should_split(sorters.len(), pairs.len()) {
        return sorters[0].sort(pairs, slots);
    }
    // The median of a sample about halves them.
    let mut samples = [0; 255];
    samples.iter_mut().zip(sample(pairs, 255)).for_each(|(out, &pair)| *out = pair);
    samples.sort_unstable();
    let pivot = samples[samples.len() / 2];
    let ([slot, _], mut middle) = (unpack(pivot), 0);
    for index in 0..pairs.len() {
        let is_lower = pairs[index] < pivot;
        pairs.swap(middle, index);
        middle += usize::from(is_lower);
    }
    let (pairs, sorters) = (pairs.split_at_mut(middle), sorters.split_at_mut(sorters.len() / 2));
    threads::join(
        || sort_pairs(pairs.0, slots.start..slot as usize + 1, sorters.0),
        || sort_pairs(pairs.1, slot as usize..slots.end, sorters.1),
    );
}

/// The buffers for sorting pairs on one thread.
#[derive(Clone, Debug, Default)]
pub(super) struct PairSorter {
    buckets: Buckets,
    spare: Vec<u64>,
}

impl PairSorter {
    fn sort(&mut self, pairs: &mut [u64], slots: Range<usize>) {
        if pairs.len() <= BUCKET_LIMIT as usize {
            return pairs.sort_unstable();
        }
        let shift = (slots.len() / pairs.len()).max(1).ilog2();
        let spare = ensure_len(&mut self.spare, pairs.len(), 0);
        let items =
            pairs.iter().map(|&pair| ((unpack(pair)[0] as usize - slots.start) >> shift, pair));
        self.buckets.scatter(items, (slots.len() >> shift) + 1, spare, 0, 0);
        while let Some((range, depth)) = self.buckets.overfull.pop() {
            if depth == MAX_DEPTH || range.len() < 4 * BUCKET_LIMIT as usize {
                spare[range].sort_unstable();
                continue;
            }
            let subset = &mut pairs[range.clone()];
            subset.copy_from_slice(&spare[range.clone()]);
            let (least, greatest) = subset
                .iter()
                .fold((u64::MAX, 0), |(low, high), &pair| (low.min(pair), high.max(pair)));
            let shift = ((greatest - least) / subset.len() as u64).max(1).ilog2();
            let bucket = |pair: u64| ((pair - least) >> shift) as usize;
            let items = subset.iter().map(|&pair| (bucket(pair), pair));
            self.buckets.scatter(items, bucket(greatest) + 1, spare, range.start, depth + 1);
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

/// Sorts lists of two slots each, packed in either order.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeySorter {
    keys: Vec<u64>,
    sorter: PairSorter,
}

impl KeySorter {
    pub(crate) fn sorted(&mut self, keys: impl Iterator<Item = u64>) -> &[u64] {
        self.keys.clear();
        self.keys.extend(keys);
        let [last, _] = unpack(self.keys.iter().fold(0, |greatest, &key| greatest.max(key)));
        self.sorter.sort(&mut self.keys, 0..last as usize + 1);
        &self.keys
    }
}

/// Sorts by a coordinate.
#[derive(Clone, Debug, Default)]
pub(super) struct Sorter<T> {
    buckets: Buckets,
    order: Vec<u32>,
    subset: Vec<u32>,
    keys: Vec<T>,
    /// The bucket of each key.
    assigned: Vec<u32>,
}

impl<T: Real> Sorter<T> {
    /// The indices of the items, sorted by `key`.
    pub(super) fn order<I>(&mut self, items: &[I], key: impl Fn(&I) -> T) -> &[u32] {
        self.rough_order(items, &key);
        let order = &mut self.order[..items.len()];
        insertion_sort(order, |index| key(&items[index as usize]));
        order
    }

    /// As [`Sorter::order`], except that an index may be a few positions off.
    #[inline]
    pub(super) fn rough_order<I>(&mut self, items: &[I], key: impl Fn(&I) -> T) -> &[u32] {
        let Self { buckets, order, subset, keys, assigned } = self;
        let order = ensure_len(order, items.len(), 0);
        keys.clear();
        keys.extend(items.iter().map(&key));
        match assign_buckets(keys, assigned) {
            Some(count) => {
                let items =
                    assigned.iter().map(|&bucket| bucket as usize).zip(0..items.len() as u32);
                buckets.scatter(items, count, order, 0, 1);
            }
            None => order.iter_mut().zip(0..).for_each(|(out, index)| *out = index),
        }

        let key = |&index: &u32| key(&items[index as usize]);
        while let Some((range, depth)) = buckets.overfull.pop() {
            if depth == MAX_DEPTH {
                sort::unstable_by(&mut order[range], |a, b| compare(&key(a), &key(b)));
                continue;
            }
            subset.clear();
            subset.extend_from_slice(&order[range.clone()]);
            keys.clear();
            keys.extend(subset.iter().map(key));
            if let Some(count) = assign_buckets(keys, assigned) {
                let items =
                    assigned.iter().map(|&bucket| bucket as usize).zip(subset.iter().copied());
                buckets.scatter(items, count, order, range.start, depth + 1);
            }
        }
        order
    }
}

/// Finds each key's bucket, all being equally wide, and counts the buckets; `None` if any order will do.
fn assign_buckets<T: Real>(keys: &mut Vec<T>, assigned: &mut Vec<u32>) -> Option<usize> {
    if keys.len() <= BUCKET_LIMIT as usize {
        return None;
    }
    let count = (keys.len() / 2).min(MAX_BUCKETS);
    keys.resize(keys.len().next_multiple_of(WIDTH), keys[0]);
    let (assigned, keys) =
        (ensure_len(assigned, keys.len(), 0).as_chunks_mut().0, keys.as_chunks().0);
    with_simd!(simd => quantize(simd, keys, assigned, count)).then_some(count)
}

/// Writes the bucket of each key. Returns whether the keys differ.
#[inline(always)]
fn quantize<T: Real, S: Simd>(
    simd: S,
    keys: &[[T; WIDTH]],
    assigned: &mut [[u32; WIDTH]],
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
    for (assigned, keys) in assigned.iter_mut().zip(keys) {
        let keys: T::Wide<S> = Wide::load(simd, keys);
        let along = keys * keys.constant(0.5) - Wide::splat(simd, start);
        let buckets =
            (along * Wide::splat(simd, scale)).vclamp(keys.constant(0.0), Wide::splat(simd, last));
        for (out, bucket) in assigned.iter_mut().zip(buckets.unload()) {
            *out = round_to_u32(bucket.narrow());
        }
    }
    least < greatest
}

/// The nearest whole number to a value in `0..2²³`. Unlike a cast, it needs no range check.
#[inline(always)]
fn round_to_u32(value: f32) -> u32 {
    const SHIFT: f32 = (1 << 23) as f32;
    (value + SHIFT).to_bits() - SHIFT.to_bits()
}

/// Sorts items that are all near their positions already.
#[inline(always)]
fn insertion_sort<I: Copy, K: PartialOrd>(items: &mut [I], key: impl Fn(I) -> K) {
    for mut position in 1..items.len() {
        let item = items[position];
        while position > 0 && key(item) < key(items[position - 1]) {
            items[position] = items[position - 1];
            items[position - 1] = item;
            position -= 1;
        }
    }
}
