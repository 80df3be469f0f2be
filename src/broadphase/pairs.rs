//! One update: the pairs of the active boxes, merged with those that are kept for the cached ones.

use alloc::vec::Vec;
use core::mem;

use super::cache::CachePolicy;
use super::sort::{PairSorter, merge_sorted, sort_pairs, unpack};
use super::store::{BoxStore, LayerId, Proxy};
use super::sweep::{Collector, Overflow};
use super::threads;
use crate::buffers::{Scratch, clone_fields, room};
use crate::math::Real;
use crate::math::simd::with_simd;

/// Finds the pairs among the boxes of one store, update after update.
#[derive(Debug, Default)]
pub(crate) struct PairFinder {
    /// The pairs of cached boxes whose fat boxes overlap, in order.
    cached: Vec<u64>,
    policy: CachePolicy,
    buffers: Scratch<Buffers>,
}

clone_fields!(PairFinder { cached, policy, buffers });

#[derive(Debug, Default)]
struct Buffers {
    found: Vec<u64>,
    /// A list like `found` for each further thread.
    spares: Vec<Vec<u64>>,
    /// One for each thread.
    sorters: Vec<PairSorter>,
    merged: Vec<u64>,
}

impl Buffers {
    /// Leaves in `found`, in order, the pairs that `search` collects.
    fn find(
        &mut self,
        slot_count: usize,
        limit: usize,
        search: &dyn Fn(&mut Collector) -> Result<(), Overflow>,
    ) -> Result<(), Overflow> {
        self.found.clear();
        let spares = room(&mut self.spares, threads::count(slot_count) - 1, Vec::new());
        search(&mut Collector { pairs: &mut self.found, spares, limit })?;
        let threads = threads::count(self.found.len());
        let sorters = room(&mut self.sorters, threads, PairSorter::default());
        sort_pairs(&mut self.found, 0..slot_count, sorters);
        Ok(())
    }
}

impl PairFinder {
    /// The slots of each two boxes that overlap and are not both fixed, [packed](super::pack) and
    /// in order. If there are more than `limit`, the store is still fit for queries.
    pub(crate) fn update<T: Real>(
        &mut self,
        store: &mut BoxStore<T>,
        limit: usize,
    ) -> Result<&[u64], Overflow> {
        store.drop_pending();
        let has_evictions = mem::take(&mut store.has_evictions);
        if self.policy.rebuild_if_due(store) {
            if self.find_cached(store, limit).is_err() {
                self.buffers = Scratch::default();
                self.policy.back_off(store);
            }
        } else if has_evictions {
            self.forget_evicted(&store.proxies);
        }
        store.build_active();
        // A search that has hit the limit has filled a great deal of memory.
        self.find_active(store, limit).inspect_err(|_| self.buffers = Scratch::default())?;

        let Buffers { found: active, merged, .. } = &mut *self.buffers;
        if self.cached.is_empty() {
            return Ok(active);
        }
        let merged = room(merged, active.len() + self.cached.len(), 0);
        let threads = threads::count(self.cached.len());
        let count = keep_overlapping(&store.proxies, &self.cached, merged, threads) + active.len();
        if count > limit {
            return Err(Overflow);
        }
        merge_sorted(active, &mut merged[..count]);
        Ok(&merged[..count])
    }

    /// Those of the pairs that [`PairFinder::update`] would find that have a `changed` slot. The time
    /// depends only on those slots and their pairs.
    ///
    /// `changed` must list every slot that has changed since the last update or the last call. The
    /// search gives up after `budget` pairs, of fixed boxes too.
    pub(crate) fn pairs_around<T: Real>(
        &mut self,
        store: &mut BoxStore<T>,
        changed: &[u32],
        budget: usize,
    ) -> Result<&[u64], Overflow> {
        let (newest, store) = (store.gather_in_layer(changed), &*store);
        self.buffers.find(store.proxies.len(), budget, &|found| {
            let Some(newest) = newest else { return Ok(()) };
            found.within(store.layer(newest))?;
            let mut others = store.layers().filter(|&(id, _)| id != newest);
            others.try_for_each(|(other, _)| between(found, store, [newest, other]))
        })?;
        self.buffers.found.retain(|&pair| {
            let [a, b] = both(&store.proxies, pair);
            !(a.is_fixed & b.is_fixed)
        });
        Ok(&self.buffers.found)
    }

    fn find_cached<T: Real>(&mut self, store: &BoxStore<T>, limit: usize) -> Result<(), Overflow> {
        self.cached.clear();
        let [moving, fixed] =
            [LayerId::CACHED_MOVING, LayerId::CACHED_FIXED].map(|id| store.layer(id));
        self.buffers.find(store.proxies.len(), limit, &|found| {
            found.within(moving)?;
            found.between(moving, fixed, &|_, slot| {
                store.current(slot, LayerId::CACHED_FIXED).is_some_and(Proxy::is_cached)
            })
        })?;
        self.cached.extend_from_slice(&self.buffers.found);
        Ok(())
    }

    fn forget_evicted<T: Real>(&mut self, proxies: &[Proxy<T>]) {
        let (pairs, mut kept) = (&mut self.cached[..], 0);
        for index in 0..pairs.len() {
            let [a, b] = both(proxies, pairs[index]);
            pairs[kept] = pairs[index];
            kept += usize::from(a.is_cached() & b.is_cached());
        }
        self.cached.truncate(kept);
    }

    fn find_active<T: Real>(&mut self, store: &BoxStore<T>, limit: usize) -> Result<(), Overflow> {
        const LAYER_PAIRS: [[LayerId; 2]; 4] = [
            [LayerId::ACTIVE_MOVING, LayerId::CACHED_MOVING],
            [LayerId::ACTIVE_MOVING, LayerId::CACHED_FIXED],
            [LayerId::ACTIVE_MOVING, LayerId::ACTIVE_FIXED],
            [LayerId::ACTIVE_FIXED, LayerId::CACHED_MOVING],
        ];
        self.buffers.find(store.proxies.len(), limit, &|found| {
            found.within(store.layer(LayerId::ACTIVE_MOVING))?;
            LAYER_PAIRS.into_iter().try_for_each(|layers| between(found, store, layers))
        })
    }
}

/// Adds the pairs of a box from a layer that has just been built and a box from any other.
fn between<T: Real>(
    found: &mut Collector,
    store: &BoxStore<T>,
    [fresh, other]: [LayerId; 2],
) -> Result<(), Overflow> {
    found.between(store.layer(fresh), store.layer(other), &|a, b| {
        let (a, b) = (&store.proxies[a as usize], &store.proxies[b as usize]);
        (b.layer == other) & a.bounds.intersects(&b.bounds)
    })
}

#[inline(always)]
fn both<T: Real>(proxies: &[Proxy<T>], pair: u64) -> [&Proxy<T>; 2] {
    let [a, b] = unpack(pair);
    [&proxies[a as usize], &proxies[b as usize]]
}

/// Copies the pairs whose true boxes overlap to `out`, which has room for all, and counts them.
fn keep_overlapping<T: Real>(
    proxies: &[Proxy<T>],
    pairs: &[u64],
    out: &mut [u64],
    threads: usize,
) -> usize {
    if threads::should_split(threads, pairs.len()) {
        let middle = pairs.len() / 2;
        let (pairs, outs) = (pairs.split_at(middle), out.split_at_mut(middle));
        let (lower, upper) = threads::join(
            || keep_overlapping(proxies, pairs.0, outs.0, threads / 2),
            || keep_overlapping(proxies, pairs.1, outs.1, threads - threads / 2),
        );
        out.copy_within(middle..middle + upper, lower);
        return lower + upper;
    }
    with_simd!(_simd => {
        let (proxies, out, mut kept) = (proxies, out, 0);
        for &pair in pairs {
            let [a, b] = both(proxies, pair);
            // Whether a pair is kept is hard to predict, so it is written either way.
            out[kept] = pair;
            kept += usize::from(a.bounds.intersects(&b.bounds));
        }
        kept
    })
}
