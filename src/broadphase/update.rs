//! One update: the pairs of the hot boxes, merged with those that are kept for the cold.

use alloc::vec::Vec;
use core::mem;

use super::handle::{BoxHandle, BoxPair, unpack};
use super::heat::Thermostat;
use super::sort::{PairSorter, room, sort_pairs};
use super::store::{Home, Proxy, Store};
use super::sweep::{Collector, Overflow};
use super::threads;
use crate::math::Real;
use crate::math::simd::with_simd;

/// The pairs, and what is remembered to find them again.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs {
    /// The first `count` are the pairs of the last update.
    listed: Vec<BoxPair>,
    count: usize,
    /// The pairs of cold boxes whose entries overlap, in order.
    cold: Vec<BoxPair>,
    thermostat: Thermostat,
    buffers: Buffers,
}

/// Buffers that hold nothing between updates, and so are not cloned.
#[derive(Debug, Default)]
struct Buffers {
    found: Vec<u64>,
    spares: Vec<Vec<u64>>,
    /// One for each thread.
    sorters: Vec<PairSorter>,
    next: Vec<BoxPair>,
}

impl Clone for Buffers {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Buffers {
    /// Leaves in `found`, in order, the pairs that `search` collects.
    fn find<T: Real>(
        &mut self,
        store: &Store<T>,
        limit: usize,
        search: impl FnOnce(&mut Collector) -> Result<(), Overflow>,
    ) -> Result<(), Overflow> {
        self.found.clear();
        let spares = room(&mut self.spares, threads::count(store.len()) - 1, Vec::new());
        if search(&mut Collector { pairs: &mut self.found, spares, limit }).is_err() {
            *self = Self::default();
            return Err(Overflow);
        }
        let threads = threads::count(self.found.len());
        let sorters = room(&mut self.sorters, threads, PairSorter::default());
        sort_pairs(&mut self.found, 0..store.proxies.len(), sorters);
        Ok(())
    }
}

impl Pairs {
    #[inline]
    pub(super) fn current(&self) -> &[BoxPair] {
        &self.listed[..self.count]
    }

    /// On failure the pairs stay as they were, and the store is still fit for queries.
    pub(super) fn update<T: Real>(
        &mut self,
        store: &mut Store<T>,
        limit: usize,
    ) -> Result<(), Overflow> {
        store.drop_stopgaps();
        let has_departures = mem::take(&mut store.has_departures);
        if self.thermostat.regulate(store) {
            if self.find_cold(store, limit).is_err() {
                self.thermostat.back_off(store);
            }
        } else if has_departures {
            self.forget_departed(&store.proxies);
        }
        store.index_hot();
        self.find_hot(store, limit)?;

        let Buffers { found: hot, next, .. } = &mut self.buffers;
        let blank = BoxPair { a: BoxHandle::null(), b: BoxHandle::null() };
        let out = room(next, hot.len() + self.cold.len(), blank);
        let kept = keep_touching(&store.proxies, &self.cold, out, threads::count(self.cold.len()));
        if kept + hot.len() > limit {
            return Err(Overflow);
        }
        merge(&store.proxies, hot, &mut out[..kept + hot.len()]);
        self.count = kept + hot.len();
        mem::swap(&mut self.listed, next);
        Ok(())
    }

    fn find_cold<T: Real>(&mut self, store: &Store<T>, limit: usize) -> Result<(), Overflow> {
        self.cold.clear();
        let (calm, fixed) = (store.layer(Home::CALM), store.layer(Home::FIXED));
        self.buffers.find(store, limit, |found| {
            found.within(calm)?;
            found.between(calm, fixed, |_, slot| {
                store.resident(slot, Home::FIXED).is_some_and(Proxy::is_cold)
            })
        })?;
        self.cold.extend(self.buffers.found.iter().map(|&pair| named(&store.proxies, pair)));
        Ok(())
    }

    fn forget_departed<T: Real>(&mut self, proxies: &[Proxy<T>]) {
        let (cold, mut kept) = (&mut self.cold[..], 0);
        for index in 0..cold.len() {
            let pair @ BoxPair { a, b } = cold[index];
            cold[kept] = pair;
            kept += usize::from(proxies[a.index()].is_cold() & proxies[b.index()].is_cold());
        }
        self.cold.truncate(kept);
    }

    fn find_hot<T: Real>(&mut self, store: &Store<T>, limit: usize) -> Result<(), Overflow> {
        const CROSSINGS: [[Home; 2]; 4] = [
            [Home::HOT, Home::CALM],
            [Home::HOT, Home::FIXED],
            [Home::HOT, Home::HOT_FIXED],
            [Home::HOT_FIXED, Home::CALM],
        ];
        self.buffers.find(store, limit, |found| {
            found.within(store.layer(Home::HOT))?;
            CROSSINGS.into_iter().try_for_each(|[hot, other]| {
                found.between(store.layer(hot), store.layer(other), |a, b| {
                    let (a, b) = (&store.proxies[a as usize], &store.proxies[b as usize]);
                    (b.home == other) & a.bounds.intersects(&b.bounds)
                })
            })
        })
    }
}

#[inline(always)]
fn named<T: Real>(proxies: &[Proxy<T>], pair: u64) -> BoxPair {
    let [a, b] = unpack(pair);
    BoxPair { a: proxies[a].handle, b: proxies[b].handle }
}

/// Copies the pairs whose true boxes overlap to `out`, which has room for all, and counts them.
fn keep_touching<T: Real>(
    proxies: &[Proxy<T>],
    pairs: &[BoxPair],
    out: &mut [BoxPair],
    threads: usize,
) -> usize {
    if threads::should_split(threads, pairs.len()) {
        let middle = pairs.len() / 2;
        let (pairs, outs) = (pairs.split_at(middle), out.split_at_mut(middle));
        let (lower, upper) = threads::join(
            || keep_touching(proxies, pairs.0, outs.0, threads / 2),
            || keep_touching(proxies, pairs.1, outs.1, threads - threads / 2),
        );
        out.copy_within(middle..middle + upper, lower);
        return lower + upper;
    }
    with_simd!(_simd => {
        let (proxies, out, mut kept) = (proxies, out, 0);
        for pair in pairs {
            let (a, b) = (&proxies[pair.a.index()], &proxies[pair.b.index()]);
            // Whether a pair is kept is hard to predict, so it is written either way.
            out[kept] = *pair;
            kept += usize::from(a.bounds.intersects(&b.bounds));
        }
        kept
    })
}

/// Merges the hot pairs into `pairs`, which holds the cold ones and then just enough room.
fn merge<T: Real>(proxies: &[Proxy<T>], hot: &[u64], pairs: &mut [BoxPair]) {
    let mut cold = pairs.len() - hot.len();
    if cold == 0 {
        return threads::map(hot, pairs, threads::count(hot.len()), &|hot, pairs| {
            pairs.iter_mut().zip(hot).for_each(|(out, &pair)| *out = named(proxies, pair));
        });
    }
    for (before, &pair) in hot.iter().enumerate().rev() {
        while cold > 0 && pairs[cold - 1].packed() > pair {
            pairs[cold + before] = pairs[cold - 1];
            cold -= 1;
        }
        pairs[cold + before] = named(proxies, pair);
    }
}
