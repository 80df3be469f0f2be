//! Which boxes are cached, and when it pays to rebuild the cached layers.

use alloc::vec::Vec;
use core::mem;

use super::block::Entry;
use super::store::{BoxStore, LayerId, STEADY};
use crate::math::Real;

/// The updates from one review of the active boxes to the next, in turn. They differ so that a
/// box that oscillates with one of these periods does not seem to be still.
const PERIODS: [usize; 2] = [4, 5];
/// The updates to wait after fat boxes have made too many pairs.
const BACK_OFF: usize = 100;
/// The cost of caching a moving box, in sweeps of an active one.
const CACHING_COST: usize = 3;
/// The cost of looking up an active box among the cached ones, in the same unit.
const LOOKUP_COST: usize = 3;
/// How many outdated entries of a cached layer cost as much in an update as one active box.
const OUTDATED_PER_ACTIVE: usize = 8;

/// Rebuilds a cached layer once the work that this would have saved equals its cost.
#[derive(Clone, Debug, Default)]
pub(super) struct CachePolicy {
    /// The updates to pass before the next review.
    wait: usize,
    /// An index into [`PERIODS`].
    turn: usize,
    /// The work that a rebuild of each cached layer would have saved so far.
    moving_waste: usize,
    fixed_waste: usize,
}

/// The active boxes of one kind, moving or fixed.
#[derive(Clone, Copy, Default)]
struct Counts {
    active: usize,
    /// Those of them that could be cached.
    steady: usize,
}

impl CachePolicy {
    /// Called once in each update. Returns whether a cached layer has been rebuilt.
    pub(super) fn rebuild_if_due<T: Real>(&mut self, store: &mut BoxStore<T>) -> bool {
        let cached = store.cached_count;
        if self.wait > 0 {
            self.wait -= 1;
            // Once most of its boxes have left, the layer costs more than it saves.
            let is_mostly_outdated = 2 * cached < store.layer(LayerId::CACHED_MOVING).len();
            if is_mostly_outdated {
                store.activate_all_moving();
            }
            return is_mostly_outdated;
        }
        self.turn = (self.turn + 1) % PERIODS.len();
        let period = PERIODS[self.turn];
        self.wait = period - 1;
        let [moving, fixed] = store.review();
        let cached_fixed = store.fixed_count - fixed.active;
        let outdated = |id, count: usize| (store.layer(id).len() - count) / OUTDATED_PER_ACTIVE;
        self.moving_waste += period * (moving.steady + outdated(LayerId::CACHED_MOVING, cached));
        self.fixed_waste += period * (fixed.steady + outdated(LayerId::CACHED_FIXED, cached_fixed));

        // Each active box must be looked up in the cache, so that pays only for a large majority.
        // The two thresholds differ so that a scene near one of them does not flip to and fro.
        let cacheable = cached + moving.steady;
        let lookups = LOOKUP_COST * (moving.active - moving.steady);
        let cache_pays = if cached > 0 { 2 * cacheable >= lookups } else { cacheable >= lookups };
        if !cache_pays {
            self.moving_waste = 0;
        }
        let fixed_is_due = self.fixed_waste > cached_fixed + fixed.steady + CACHING_COST * cached;
        let moving_is_due = self.moving_waste > CACHING_COST * cacheable;
        let must_empty = !cache_pays && store.layer(LayerId::CACHED_MOVING).len() > 0;
        if !(fixed_is_due || moving_is_due || must_empty) {
            return false;
        }
        if fixed_is_due {
            store.rebuild_cached(LayerId::CACHED_FIXED);
            self.fixed_waste = 0;
        }
        if cache_pays {
            store.rebuild_cached(LayerId::CACHED_MOVING)
        } else {
            store.activate_all_moving()
        }
        self.moving_waste = 0;
        true
    }

    /// Caches no moving box for a while: their fat boxes make too many pairs, but the true ones may
    /// not.
    pub(super) fn back_off<T: Real>(&mut self, store: &mut BoxStore<T>) {
        self.wait = BACK_OFF;
        store.activate_all_moving();
    }
}

impl<T: Real> BoxStore<T> {
    /// Notes which active boxes are still in the fat boxes of the last review, and gives each a new
    /// one. Counts the moving boxes, then the fixed.
    fn review(&mut self) -> [Counts; 2] {
        let mut counts = [Counts::default(); 2];
        for Entry { bounds: fat, slot } in &mut self.active {
            let proxy = &mut self.proxies[*slot as usize];
            let exists = proxy.layer != LayerId::NONE;
            let has_stayed = exists & fat.contains(&proxy.bounds);
            proxy.steadiness = u8::from(has_stayed) * (proxy.steadiness + 1).min(STEADY);
            *fat = proxy.fat_bounds();
            let counts = &mut counts[usize::from(proxy.is_fixed)];
            counts.active += usize::from(exists);
            counts.steady += usize::from(proxy.steadiness == STEADY);
        }
        counts
    }

    /// Empties the cached layer of moving boxes.
    fn activate_all_moving(&mut self) {
        let mut entries = mem::take(&mut self.scratch.entries);
        self.list_cached(LayerId::CACHED_MOVING, &mut entries);
        entries.drain(..).for_each(|entry| self.activate(entry.slot));
        self.scratch.entries = entries;
        self.build(LayerId::CACHED_MOVING);
    }

    /// Makes a fresh entry for each box that is still in a cached layer.
    fn list_cached(&self, id: LayerId, entries: &mut Vec<Entry<T>>) {
        entries.clear();
        self.layer(id).slots().for_each(|slot| {
            let proxy = self.current(slot, id).filter(|proxy| !proxy.is_active);
            entries.extend(proxy.map(|proxy| Entry { bounds: proxy.fat_bounds(), slot }));
        });
    }

    /// Rebuilds a cached layer from the boxes still in it and the steady active boxes of its kind.
    fn rebuild_cached(&mut self, id: LayerId) {
        let mut entries = mem::take(&mut self.scratch.entries);
        self.list_cached(id, &mut entries);
        self.active.retain(|&Entry { slot, .. }| {
            let proxy = &mut self.proxies[slot as usize];
            let joins =
                proxy.steadiness == STEADY && proxy.is_fixed == (id == LayerId::CACHED_FIXED);
            if joins {
                (proxy.layer, proxy.is_active) = (id, false);
                entries.push(Entry { bounds: proxy.fat_bounds(), slot });
            }
            !joins
        });
        for entry in &entries {
            self.entered[entry.slot as usize] = entry.bounds;
        }
        if id == LayerId::CACHED_MOVING {
            self.cached_count = entries.len();
        }
        self.scratch.entries = entries;
        self.build(id);
    }
}
