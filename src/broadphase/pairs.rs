//! One update: the pairs whose fat boxes have begun to overlap.

use alloc::vec::Vec;

use super::fat::Fresh;
use super::sort::{PairSorter, sort_pairs, unpack};
use super::store::{BoxStore, LayerId, Stack};
use super::sweep::{Collector, Overflow};
use super::threads;
use crate::buffers::{Scratch, clone_fields, ensure_len};
use crate::math::Real;

/// Finds the *candidates* of a store: the pairs whose fat boxes overlap and are not both fixed.
///
/// The caller keeps the list of them, and tests their true boxes. No set of known pairs is needed
/// here: a pair is new if its fat boxes overlap and its old ones did not.
#[derive(Debug, Default)]
pub(crate) struct PairFinder {
    buffers: Scratch<Buffers>,
}

clone_fields!(PairFinder { buffers });

#[derive(Debug, Default)]
struct Buffers {
    found: Vec<u64>,
    /// A list like `found` for each further thread.
    spares: Vec<Vec<u64>>,
    /// One for each thread.
    sorters: Vec<PairSorter>,
}

impl PairFinder {
    /// The new candidates, [packed](super::pack) and in order, for a caller that has `known` others.
    /// Some of the known ones may be among them.
    ///
    /// It fails if more than `limit` true boxes overlap. The store is then still fit for queries.
    pub(crate) fn update<T: Real>(
        &mut self,
        store: &mut BoxStore<T>,
        known: usize,
        limit: usize,
    ) -> Result<&[u64], Overflow> {
        let mut is_exact = store.starts_over;
        // Only a count of all the pairs, with no margins, tells whether there are too many.
        while self.search(store, limit).is_err()
            || !is_exact && known + self.buffers.found.len() > limit
        {
            store.start_over();
            if is_exact {
                // A search that has hit the limit has filled a great deal of memory.
                *self = Self::default();
                return Err(Overflow);
            }
            is_exact = true;
        }
        let Buffers { found, sorters, .. } = &mut *self.buffers;
        let sorters = ensure_len(sorters, threads::count(found.len()), PairSorter::default());
        sort_pairs(found, 0..store.proxies.len(), sorters);
        Ok(found)
    }

    /// Leaves the new candidates in `found`, in no order.
    fn search<T: Real>(&mut self, store: &mut BoxStore<T>, limit: usize) -> Result<(), Overflow> {
        let Buffers { found, spares, .. } = &mut *self.buffers;
        found.clear();
        let fresh = store.index_escaped();
        let spares = ensure_len(spares, threads::count(store.proxies.len()) - 1, Vec::new());
        let outcome = collect(&mut Collector { pairs: found, spares, limit }, store, fresh);
        if outcome.is_ok() && !store.starts_over {
            let proxies = &store.proxies[..];
            threads::retain(found, &|pair| {
                let [a, b] = unpack(pair);
                !proxies[a as usize].fat.intersects(&proxies[b as usize].fat)
            });
        }
        store.settle();
        outcome
    }
}

/// Adds the candidates that have a box in a fresh layer.
fn collect<T: Real>(
    found: &mut Collector,
    store: &BoxStore<T>,
    Fresh { moving, fixed }: Fresh,
) -> Result<(), Overflow> {
    if let Some(moving) = moving {
        found.within(store.layer(moving))?;
    }
    let mut between = |fresh: Option<LayerId>, other: LayerId| match fresh {
        Some(fresh) => found.between(store.layer(fresh), store.layer(other), &|_, slot| {
            store.proxies[slot as usize].layer == other
        }),
        None => Ok(()),
    };
    for (other, _) in store.layers().filter(|&(id, _)| Some(id) != moving) {
        between(moving, other)?;
        between(fixed.filter(|_| other.is_in(Stack::Moving)), other)?;
    }
    Ok(())
}
