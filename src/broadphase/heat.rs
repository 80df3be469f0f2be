//! Which boxes are hot, and when it pays to cool them.

use alloc::vec::Vec;
use core::mem;

use super::block::{Entry, widened};
use super::store::{Home, Proxy, Store};
use crate::math::{Aabb, Real};

/// The margin of a fat box on each side, as a fraction of its size along that axis.
const FAT: f64 = 0.125;
/// The updates from one review of the hot boxes to the next, in turn. They differ so that a
/// box that swings in step with one does not pass for still.
const PERIODS: [usize; 2] = [4, 5];
/// How many reviews in a row must find a box in its pen before it counts as quiet.
pub(super) const QUIET: u8 = 2;
/// The updates to wait after fat boxes have made too many pairs.
const BACK_OFF: usize = 100;
/// The cost of cooling a moving box, in sweeps of a hot one.
const COOLING_COST: usize = 3;
/// The cost of looking up a hot box among the calm ones, in the same unit.
const LOOKUP_COST: usize = 3;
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

/// Rebuilds the cold layers once the work that they would have saved equals the cost.
#[derive(Clone, Debug, Default)]
pub(super) struct Thermostat {
    /// The updates to pass before the next review.
    wait: usize,
    /// An index into [`PERIODS`].
    turn: usize,
    calm_waste: usize,
    fixed_waste: usize,
}

/// A count of the hot boxes of one kind, moving or fixed.
#[derive(Clone, Copy, Default)]
struct Census {
    hot: usize,
    quiet: usize,
}

impl Thermostat {
    /// Called once in each update. Returns whether the cold layers have been rebuilt.
    pub(super) fn regulate<T: Real>(&mut self, store: &mut Store<T>) -> bool {
        let calm_count = store.calm_count;
        if self.wait > 0 {
            self.wait -= 1;
            // When most calm boxes are stirred at once, the layer is a burden from then on.
            let is_spent = 2 * calm_count < store.layer(Home::CALM).len();
            if is_spent {
                store.thaw();
            }
            return is_spent;
        }
        self.turn = (self.turn + 1) % PERIODS.len();
        let period = PERIODS[self.turn];
        self.wait = period - 1;
        let [moving, fixed] = store.review();
        let still_count = store.fixed_count - fixed.hot;
        let outdated = |home, count: usize| (store.layer(home).len() - count) / OUTDATED_PER_HOT;
        self.calm_waste += period * (moving.quiet + outdated(Home::CALM, calm_count));
        self.fixed_waste += period * (fixed.quiet + outdated(Home::FIXED, still_count));

        // Restless boxes must look up the calm ones, so it pays to keep only a large majority cold.
        // The two thresholds differ so that a scene near one of them does not flip to and fro.
        let (settled, lookups) =
            (calm_count + moving.quiet, LOOKUP_COST * (moving.hot - moving.quiet));
        let is_majority = if calm_count > 0 { 2 * settled >= lookups } else { settled >= lookups };
        if !is_majority {
            self.calm_waste = 0;
        }
        let fixed_is_due = self.fixed_waste > still_count + fixed.quiet + COOLING_COST * calm_count;
        let calm_is_due = self.calm_waste > COOLING_COST * settled;
        let must_thaw = !is_majority && store.layer(Home::CALM).len() > 0;
        if !(fixed_is_due || calm_is_due || must_thaw) {
            return false;
        }
        if fixed_is_due {
            store.cool(Home::FIXED);
            self.fixed_waste = 0;
        }
        if is_majority {
            store.cool(Home::CALM)
        } else {
            store.thaw()
        }
        self.calm_waste = 0;
        true
    }

    /// Makes every calm box hot for a while: their fat boxes make too many pairs, but the true
    /// ones may not.
    pub(super) fn back_off<T: Real>(&mut self, store: &mut Store<T>) {
        self.wait = BACK_OFF;
        store.thaw();
    }
}

impl<T: Real> Store<T> {
    /// Rebuilds the two hot layers.
    pub(super) fn index_hot(&mut self) {
        let Self { hot, proxies, entered, scratch, .. } = self;
        let (proxies, entered) = (&mut proxies[..], &mut entered[..]);
        scratch.fixed_entries.clear();
        scratch.entries.resize(hot.len(), Entry::padding());
        let (entries, mut moving) = (&mut scratch.entries[..], 0);
        for &slot in &*hot {
            let proxy = &mut proxies[slot as usize];
            let entry = Entry { bounds: proxy.bounds, slot };
            entered[slot as usize] = entry.bounds;
            if proxy.home == Home::NONE {
                proxy.is_hot = false;
            } else if proxy.is_fixed {
                proxy.home = Home::HOT_FIXED;
                scratch.fixed_entries.push(entry);
            } else {
                proxy.home = Home::HOT;
                entries[moving] = entry;
                moving += 1;
            }
        }
        scratch.entries.truncate(moving);
        if moving + scratch.fixed_entries.len() < hot.len() {
            hot.retain(|&slot| proxies[slot as usize].is_hot);
        }
        self.build(Home::HOT);
        self.build(Home::HOT_FIXED);
    }

    /// Marks the hot boxes that have stayed in their pens. Counts the moving, then the fixed.
    fn review(&mut self) -> [Census; 2] {
        let mut counts = [Census::default(); 2];
        for &slot in &self.hot {
            let (proxy, pen) = (&mut self.proxies[slot as usize], &mut self.pens[slot as usize]);
            let is_there = proxy.home != Home::NONE;
            let has_stayed = is_there & pen.contains(&proxy.bounds);
            proxy.quiet = u8::from(has_stayed) * (proxy.quiet + 1).min(QUIET);
            *pen = proxy.fat_bounds();
            let census = &mut counts[usize::from(proxy.is_fixed)];
            census.hot += usize::from(is_there);
            census.quiet += usize::from(proxy.quiet == QUIET);
        }
        counts
    }

    /// Makes every calm box hot.
    fn thaw(&mut self) {
        let mut entries = mem::take(&mut self.scratch.entries);
        self.list_residents(Home::CALM, &mut entries);
        entries.drain(..).for_each(|entry| self.heat(entry.slot as usize));
        self.scratch.entries = entries;
        self.build(Home::CALM);
    }

    /// Makes a fresh entry for each box that is still in a cold layer.
    fn list_residents(&self, home: Home, entries: &mut Vec<Entry<T>>) {
        entries.clear();
        for level in self.layer(home).levels() {
            level.slots().for_each(|slot| {
                let resident = self.resident(slot, home).filter(|proxy| !proxy.is_hot);
                entries.extend(resident.map(|proxy| Entry { bounds: proxy.fat_bounds(), slot }));
            });
        }
    }

    /// Rebuilds a cold layer from its residents and the quiet hot boxes of its kind.
    fn cool(&mut self, home: Home) {
        let mut entries = mem::take(&mut self.scratch.entries);
        self.list_residents(home, &mut entries);
        self.hot.retain(|&slot| {
            let proxy = &mut self.proxies[slot as usize];
            let cools = proxy.quiet == QUIET && proxy.is_fixed == (home == Home::FIXED);
            if cools {
                (proxy.home, proxy.is_hot) = (home, false);
                entries.push(Entry { bounds: proxy.fat_bounds(), slot });
            }
            !cools
        });
        for entry in &entries {
            self.entered[entry.slot as usize] = entry.bounds;
        }
        if home == Home::CALM {
            self.calm_count = entries.len();
        }
        self.scratch.entries = entries;
        self.build(home);
    }
}
