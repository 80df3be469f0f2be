//! One update: sweep the hot boxes, cool the quiet ones when it pays, and list the pairs.

use alloc::vec::Vec;
use core::mem;

use super::block::{Entry, widened};
use super::handle::{BoxHandle, BoxPair, unpack};
use super::store::{Home, Proxy, Store};
use super::sweep::{Collector, Overflow};
use crate::math::{Aabb, Real};

/// The margin of a fat box on each side, as a fraction of its size along that axis.
const FAT: f64 = 0.125;
/// For how many updates a hot box must stay in a fat box to be worth cooling.
const QUIET: u32 = 4;
/// The cost of cooling a box, in sweeps of a hot one.
const COOLING_COST: usize = 2;
/// How many outdated entries of a cold layer cost as much in an update as one hot box.
const OUTDATED_PER_HOT: usize = 8;

impl<T: Real> Proxy<T> {
    /// The box's entry in a cold layer.
    #[inline(always)]
    pub(super) fn fat_bounds(&self) -> Aabb<T> {
        let fraction = if self.is_fixed { T::ZERO } else { T::of(2.0 * FAT) };
        widened(&self.bounds, self.bounds.half_size() * fraction)
    }
}

/// The pairs, and what is remembered to find them again.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs {
    pub(super) current: Vec<BoxPair>,
    /// The pairs of entries that overlap in the cold layers, packed and sorted.
    cold: Vec<u64>,
    calm_waste: usize,
    fixed_waste: usize,
    /// The number of updates to pass before cooling is tried again after it failed.
    pause: u32,
    buffers: Buffers,
}

/// Buffers that hold nothing between updates, and so are not cloned.
#[derive(Debug, Default)]
struct Buffers {
    hot: Vec<u64>,
    next: Vec<BoxPair>,
}

impl Clone for Buffers {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A count of the hot boxes of one kind, moving or fixed.
#[derive(Clone, Copy, Default)]
struct Census {
    hot: usize,
    quiet: usize,
}

impl Pairs {
    /// On failure the pairs stay as they were, and the store is still fit for queries.
    pub(super) fn update<T: Real>(
        &mut self,
        store: &mut Store<T>,
        limit: usize,
    ) -> Result<(), Overflow> {
        store.drop_stopgaps();
        let [moving, fixed] = store.gather_hot();
        if self.cool_if_due(store, moving, fixed, limit) {
            store.gather_hot();
        }
        store.build(Home::HOT);
        mem::swap(&mut store.scratch.entries, &mut store.scratch.fixed_entries);
        store.build(Home::HOT_FIXED);
        mem::swap(&mut store.scratch.entries, &mut store.scratch.fixed_entries);

        let outcome = self.find_hot(store, limit).and_then(|()| self.merge(store, limit));
        if outcome.is_err() {
            self.buffers = Buffers::default();
        }
        outcome
    }

    /// Rebuilds the cold layers once the work that they would have saved equals the cost.
    fn cool_if_due<T: Real>(
        &mut self,
        store: &mut Store<T>,
        moving: Census,
        fixed: Census,
        limit: usize,
    ) -> bool {
        let calm_count = store.len() - store.fixed_count - moving.hot;
        let still_count = store.fixed_count - fixed.hot;
        let outdated =
            |home, count: usize| (store.layer(home).len() - count).div_ceil(OUTDATED_PER_HOT);
        self.calm_waste += moving.quiet + outdated(Home::CALM, calm_count);
        self.fixed_waste += fixed.quiet + outdated(Home::FIXED, still_count);
        self.pause = self.pause.saturating_sub(1);

        let calm_cost = COOLING_COST * (calm_count + moving.quiet);
        let fixed_cost = still_count + fixed.quiet + COOLING_COST * calm_count;
        let fixed_is_due = self.fixed_waste >= fixed_cost.max(1);
        if self.pause > 0 || !(fixed_is_due || self.calm_waste > calm_cost) {
            return false;
        }
        if fixed_is_due {
            store.cool(Home::FIXED);
            self.fixed_waste = 0;
        }
        store.cool(Home::CALM);
        self.calm_waste = 0;

        self.cold.clear();
        let mut found = Collector { pairs: &mut self.cold, limit };
        let (calm, fixed) = (store.layer(Home::CALM), store.layer(Home::FIXED));
        if found.within(calm).and_then(|()| found.between(calm, fixed, |_, _| true)).is_ok() {
            store.scratch.shop.sorter.sort_pairs(&mut self.cold, store.proxies.len());
        } else {
            // The fat boxes make too many pairs, but the true ones may not.
            self.cold = Vec::new();
            self.pause = 16 * QUIET;
            store.thaw();
        }
        true
    }

    /// Finds and sorts the pairs that have a hot box.
    fn find_hot<T: Real>(&mut self, store: &mut Store<T>, limit: usize) -> Result<(), Overflow> {
        self.buffers.hot.clear();
        let mut found = Collector { pairs: &mut self.buffers.hot, limit };
        found.within(store.layer(Home::HOT))?;
        for [hot, other] in [
            [Home::HOT, Home::CALM],
            [Home::HOT, Home::FIXED],
            [Home::HOT, Home::HOT_FIXED],
            [Home::HOT_FIXED, Home::CALM],
        ] {
            found.between(store.layer(hot), store.layer(other), |a, b| {
                let (a, b) = (&store.proxies[a as usize], &store.proxies[b as usize]);
                (b.home == other) & a.bounds.intersects(&b.bounds)
            })?;
        }
        store.scratch.shop.sorter.sort_pairs(&mut self.buffers.hot, store.proxies.len());
        Ok(())
    }

    /// Merges the hot pairs with those cold ones whose true boxes overlap.
    fn merge<T: Real>(&mut self, store: &Store<T>, limit: usize) -> Result<(), Overflow> {
        let Buffers { hot, next } = &mut self.buffers;
        let blank = BoxPair { a: BoxHandle::null(), b: BoxHandle::null() };
        next.resize(hot.len() + self.cold.len(), blank);
        let count = merge(&store.proxies, hot, &self.cold, next);
        if count > limit {
            return Err(Overflow);
        }
        next.truncate(count);
        mem::swap(&mut self.current, next);
        Ok(())
    }
}

/// Writes the pairs to `out`, which has room for all, and counts them.
fn merge<T: Real>(proxies: &[Proxy<T>], hot: &[u64], cold: &[u64], out: &mut [BoxPair]) -> usize {
    let named = |pair: u64| {
        let [a, b] = unpack(pair);
        BoxPair { a: proxies[a].handle, b: proxies[b].handle }
    };
    let (mut count, mut taken) = (0, 0);
    for &pair in cold {
        while let Some(&earlier) = hot.get(taken).filter(|&&hot| hot < pair) {
            out[count] = named(earlier);
            (count, taken) = (count + 1, taken + 1);
        }
        let [a, b] = unpack(pair);
        let (a, b) = (&proxies[a], &proxies[b]);
        // Whether a pair is kept is hard to predict, so it is written either way.
        out[count] = BoxPair { a: a.handle, b: b.handle };
        count += usize::from(a.home.is_cold() & b.home.is_cold() & a.bounds.intersects(&b.bounds));
    }
    for (out, &pair) in out[count..].iter_mut().zip(&hot[taken..]) {
        *out = named(pair);
    }
    count + hot.len() - taken
}

impl<T: Real> Store<T> {
    /// Makes entries for the hot layers, and counts the moving and the fixed boxes among them.
    fn gather_hot(&mut self) -> [Census; 2] {
        let Self { hot, proxies, entered, scratch, .. } = self;
        scratch.entries.clear();
        scratch.fixed_entries.clear();
        let (mut quiet, mut quiet_fixed) = (0, 0);
        hot.retain_mut(|hot| {
            let proxy = &mut proxies[hot.slot as usize];
            if proxy.home == Home::NONE {
                proxy.is_hot = false;
                return false;
            }
            if hot.pen.contains(&proxy.bounds) {
                hot.quiet = hot.quiet.saturating_add(1);
            } else {
                (hot.quiet, hot.pen) = (0, proxy.fat_bounds());
            }
            entered[hot.slot as usize] = proxy.bounds;
            let entry = Entry { bounds: proxy.bounds, slot: hot.slot };
            if proxy.is_fixed {
                proxy.home = Home::HOT_FIXED;
                scratch.fixed_entries.push(entry);
                quiet_fixed += usize::from(hot.quiet >= QUIET);
            } else {
                proxy.home = Home::HOT;
                scratch.entries.push(entry);
                quiet += usize::from(hot.quiet >= QUIET);
            }
            true
        });
        [
            Census { hot: scratch.entries.len(), quiet },
            Census { hot: scratch.fixed_entries.len(), quiet: quiet_fixed },
        ]
    }

    /// Rebuilds a cold layer from its residents and the quiet hot boxes of its kind.
    fn cool(&mut self, home: Home) {
        let mut entries = mem::take(&mut self.scratch.entries);
        entries.clear();
        for level in self.layer(home).levels() {
            level.slots().for_each(|slot| {
                let resident = self.resident(slot, home);
                entries.extend(resident.map(|proxy| Entry { bounds: proxy.fat_bounds(), slot }));
            });
        }
        self.hot.retain(|hot| {
            let proxy = &mut self.proxies[hot.slot as usize];
            let cools = hot.quiet >= QUIET && proxy.is_fixed == (home == Home::FIXED);
            if cools {
                (proxy.home, proxy.is_hot) = (home, false);
                entries.push(Entry { bounds: proxy.fat_bounds(), slot: hot.slot });
            }
            !cools
        });
        for entry in &entries {
            self.entered[entry.slot as usize] = entry.bounds;
        }
        self.scratch.entries = entries;
        self.build(home);
    }

    /// Makes every calm box hot.
    fn thaw(&mut self) {
        for slot in 0..self.proxies.len() {
            if self.proxies[slot].home == Home::CALM {
                self.heat(slot, 0);
            }
        }
        self.scratch.entries.clear();
        self.build(Home::CALM);
    }
}
