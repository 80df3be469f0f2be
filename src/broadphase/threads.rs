//! Sharing work between threads, with the `parallel` feature.

use alloc::vec::Vec;

/// The least number of boxes or pairs worth splitting between two threads.
const GRAIN: usize = 16_384;

/// The number of threads that can take part in a job on so many boxes or pairs.
pub(crate) fn count(work: usize) -> usize {
    #[cfg(feature = "parallel")]
    let available = rayon::current_num_threads;
    #[cfg(not(feature = "parallel"))]
    let available = || 1;
    if work < GRAIN { 1 } else { available().min(2 * work / GRAIN) }
}

/// Whether a job should be halved, if so many threads are free for it.
#[inline(always)]
pub(super) fn should_split(threads: usize, work: usize) -> bool {
    cfg!(feature = "parallel") && threads > 1 && work >= GRAIN
}

/// Has `job` write one output for each item, in as many pieces as pay.
pub(crate) fn map<I: Sync, O: Send>(
    items: &[I],
    outs: &mut [O],
    threads: usize,
    job: &(impl Fn(&[I], &mut [O]) + Sync),
) {
    if !should_split(threads, items.len()) {
        return job(items, outs);
    }
    let middle = items.len() / 2;
    let (items, outs) = (items.split_at(middle), outs.split_at_mut(middle));
    join(
        || map(items.0, outs.0, threads / 2, job),
        || map(items.1, outs.1, threads - threads / 2, job),
    );
}

/// As [`map`], for a `job` that writes outputs for only some items, and counts them.
pub(super) fn filter<I: Sync, O: Copy + Send>(
    items: &[I],
    outs: &mut [O],
    threads: usize,
    job: &(impl Fn(&[I], &mut [O]) -> usize + Sync),
) -> usize {
    if !should_split(threads, items.len()) {
        return job(items, outs);
    }
    let middle = items.len() / 2;
    let (items, halves) = (items.split_at(middle), outs.split_at_mut(middle));
    let (lower, upper) = join(
        || filter(items.0, halves.0, threads / 2, job),
        || filter(items.1, halves.1, threads - threads / 2, job),
    );
    outs.copy_within(middle..middle + upper, lower);
    lower + upper
}

/// Keeps the pairs that pass a test, in their order.
pub(super) fn retain(pairs: &mut Vec<u64>, keep: &(impl Fn(u64) -> bool + Sync)) {
    let threads = count(pairs.len());
    let kept = pack_down(pairs, threads, keep);
    pairs.truncate(kept);
}

/// Moves the pairs that pass a test to the front, and counts them.
fn pack_down(pairs: &mut [u64], threads: usize, keep: &(impl Fn(u64) -> bool + Sync)) -> usize {
    if should_split(threads, pairs.len()) {
        let middle = pairs.len() / 2;
        let (lower, upper) = pairs.split_at_mut(middle);
        let (lower, upper) = join(
            || pack_down(lower, threads / 2, keep),
            || pack_down(upper, threads - threads / 2, keep),
        );
        pairs.copy_within(middle..middle + upper, lower);
        return lower + upper;
    }
    let mut kept = 0;
    for index in 0..pairs.len() {
        // Whether a pair is kept is hard to predict, so it is written either way.
        let pair = pairs[index];
        pairs[kept] = pair;
        kept += usize::from(keep(pair));
    }
    kept
}

/// Does two jobs, at the same time if possible.
pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "parallel")]
    return rayon::join(first, second);
    #[cfg(not(feature = "parallel"))]
    return (first(), second());
}
