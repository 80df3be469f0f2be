//! Sharing work between threads, with the `parallel` feature.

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
pub(super) fn map<I: Sync, O: Send>(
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
