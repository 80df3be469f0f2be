//! The boxes, and which layer a query finds each one in.

use alloc::vec::Vec;

use slotmap::{DefaultKey, SlotMap};

use super::block::Entry;
use super::handle::BoxHandle;
use super::heat::QUIET;
use super::layer::Layer;
use super::strips::Workshop;
use crate::Error;
use crate::math::{Aabb, Real};

/// The one place where a box's entry is current. Its entries elsewhere are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Home(u32);

impl Home {
    /// Fixed boxes that have lain still.
    pub(super) const FIXED: Self = Self(0);
    /// Moving boxes that have stayed in their fat boxes.
    pub(super) const CALM: Self = Self(1);
    /// The other moving boxes.
    pub(super) const HOT: Self = Self(2);
    /// The other fixed boxes.
    pub(super) const HOT_FIXED: Self = Self(3);
    /// The first of the batches that are indexed between updates.
    const BATCHES: Self = Self(4);
    /// Waiting for the next batch.
    pub(super) const LOOSE: Self = Self(u32::MAX - 1);
    /// The slot has no box.
    pub(super) const NONE: Self = Self(u32::MAX);
}

/// What is known of a slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proxy<T: Real> {
    pub(super) bounds: Aabb<T>,
    pub(super) handle: BoxHandle,
    pub(super) home: Home,
    pub(super) is_fixed: bool,
    /// Whether the slot is in [`Store::hot`].
    pub(super) is_hot: bool,
    /// How many reviews in a row have found the box in its pen.
    pub(super) quiet: u8,
    /// Whether the slot is in [`Store::loose`].
    is_loose: bool,
}

impl<T: Real> Proxy<T> {
    /// Whether it is a box that still lies within its entry in a cold layer.
    #[inline(always)]
    pub(super) fn is_cold(&self) -> bool {
        !self.is_hot & (self.home != Home::NONE)
    }
}

/// Buffers that hold nothing between calls, and so are not cloned.
#[derive(Debug)]
pub(super) struct Scratch<T: Real> {
    pub(super) entries: Vec<Entry<T>>,
    pub(super) fixed_entries: Vec<Entry<T>>,
    pub(super) shop: Workshop<T>,
}

impl<T: Real> Default for Scratch<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), fixed_entries: Vec::new(), shop: Workshop::default() }
    }
}

impl<T: Real> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The boxes, kept searchable through every change.
#[derive(Clone, Debug)]
pub(super) struct Store<T: Real> {
    keys: SlotMap<DefaultKey, ()>,
    pub(super) fixed_count: usize,
    /// The number of moving boxes that are cold.
    pub(super) calm_count: usize,
    pub(super) proxies: Vec<Proxy<T>>,
    /// For each slot, its entry's box in its home.
    pub(super) entered: Vec<Aabb<T>>,
    /// Indexed by [`Home`]. Those past `layer_count` only keep their memory.
    layers: Vec<Layer<T>>,
    layer_count: usize,
    /// The number of entries in all batches.
    batched: usize,
    /// The slots that the next update must sweep.
    pub(super) hot: Vec<u32>,
    /// For each hot slot, the fat box that it would have had if cooled at the last review.
    pub(super) pens: Vec<Aabb<T>>,
    /// Whether a box has left a cold layer since the last update.
    pub(super) has_departures: bool,
    /// Slots in no layer, which queries test one by one.
    pub(super) loose: Vec<u32>,
    /// How many loose slots make a batch.
    batch_size: usize,
    pub(super) scratch: Scratch<T>,
}

impl<T: Real> Store<T> {
    pub(super) fn new() -> Self {
        let layer_count = Home::BATCHES.0 as usize;
        Self {
            keys: SlotMap::new(),
            fixed_count: 0,
            calm_count: 0,
            proxies: Vec::new(),
            entered: Vec::new(),
            layers: alloc::vec![Layer::new(); layer_count],
            layer_count,
            batched: 0,
            hot: Vec::new(),
            pens: Vec::new(),
            has_departures: false,
            loose: Vec::new(),
            batch_size: batch_size(0),
            scratch: Scratch::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline(always)]
    pub(super) fn get(&self, handle: BoxHandle) -> Result<&Proxy<T>, Error> {
        match self.proxies.get(handle.index()) {
            Some(proxy) if proxy.handle == handle => Ok(proxy),
            _ => Err(Error::StaleHandle),
        }
    }

    /// The box in a slot, if its entry in `home` is current.
    #[inline(always)]
    pub(super) fn resident(&self, slot: u32, home: Home) -> Option<&Proxy<T>> {
        self.proxies.get(slot as usize).filter(|proxy| proxy.home == home)
    }

    #[inline(always)]
    pub(super) fn layer(&self, home: Home) -> &Layer<T> {
        &self.layers[home.0 as usize]
    }

    /// The layers that have entries.
    #[inline(always)]
    pub(super) fn layers(&self) -> impl Iterator<Item = (Home, &Layer<T>)> {
        let layers = (0..).map(Home).zip(&self.layers[..self.layer_count]);
        layers.filter(|(_, layer)| layer.len() > 0)
    }

    pub(super) fn insert(&mut self, bounds: Aabb<T>, is_fixed: bool) -> BoxHandle {
        let handle = BoxHandle(self.keys.insert(()));
        let slot = handle.index();
        // A fixed box is expected to stay, so one review is enough for it.
        let quiet = if is_fixed { QUIET } else { 0 };
        let fresh = Proxy {
            bounds,
            handle,
            home: Home::NONE,
            is_fixed,
            is_hot: false,
            quiet,
            is_loose: false,
        };
        if let Some(old) = self.proxies.get_mut(slot) {
            *old = Proxy { is_hot: old.is_hot, is_loose: old.is_loose, ..fresh };
        } else {
            self.proxies.push(fresh);
            self.entered.push(bounds);
            self.pens.push(bounds);
        }
        self.fixed_count += usize::from(is_fixed);
        self.heat(slot);
        self.loosen(slot);
        handle
    }

    #[inline(always)]
    pub(super) fn set_aabb(&mut self, handle: BoxHandle, bounds: Aabb<T>) -> Result<(), Error> {
        let Proxy { home, is_hot, .. } = *self.get(handle)?;
        let slot = handle.index();
        let entered = &self.entered[slot];
        if !is_hot && entered.contains(&bounds) {
            self.proxies[slot].bounds = bounds;
            return Ok(());
        }
        let layer = self.layers.get_mut(home.0 as usize);
        let is_found = layer.is_none_or(|layer| layer.stretch(entered, &bounds));
        if !is_hot {
            self.heat(slot);
        }
        self.proxies[slot].bounds = bounds;
        if !is_found {
            self.loosen(slot);
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, handle: BoxHandle) -> Result<Aabb<T>, Error> {
        self.keys.remove(handle.0).ok_or(Error::StaleHandle)?;
        self.note_departure(handle.index());
        let proxy = &mut self.proxies[handle.index()];
        (proxy.handle, proxy.home) = (BoxHandle::null(), Home::NONE);
        self.fixed_count -= usize::from(proxy.is_fixed);
        Ok(proxy.bounds)
    }

    /// Rebuilds a layer from the scratch entries.
    pub(super) fn build(&mut self, home: Home) {
        let Scratch { entries, fixed_entries, shop } = &mut self.scratch;
        let entries = if home == Home::HOT_FIXED { fixed_entries } else { entries };
        self.layers[home.0 as usize].build(entries, shop);
    }

    /// Forgets what was kept for queries between updates. The caller rehouses every hot box.
    pub(super) fn drop_stopgaps(&mut self) {
        for slot in self.loose.drain(..) {
            self.proxies[slot as usize].is_loose = false;
        }
        (self.layer_count, self.batched) = (Home::BATCHES.0 as usize, 0);
        self.batch_size = batch_size(0);
        self.layers[..self.layer_count].iter_mut().for_each(Layer::tighten);
    }

    /// Has the next update sweep a box. Its pen is put around where it is now.
    pub(super) fn heat(&mut self, slot: usize) {
        self.note_departure(slot);
        if !core::mem::replace(&mut self.proxies[slot].is_hot, true) {
            self.hot.push(slot as u32);
            self.pens[slot] = self.proxies[slot].fat_bounds();
        }
    }

    fn note_departure(&mut self, slot: usize) {
        let proxy = &self.proxies[slot];
        self.has_departures |= proxy.is_cold();
        self.calm_count -= usize::from(proxy.is_cold() & !proxy.is_fixed);
    }

    fn loosen(&mut self, slot: usize) {
        let proxy = &mut self.proxies[slot];
        proxy.home = Home::LOOSE;
        if !core::mem::replace(&mut proxy.is_loose, true) {
            self.loose.push(slot as u32);
            if self.loose.len() >= self.batch_size {
                self.index_batch();
            }
        }
    }

    /// Makes a layer of the loose boxes.
    #[cold]
    fn index_batch(&mut self) {
        if self.batched > 2 * self.hot.len() {
            // Most entries in batches are out of date, so one batch replaces them all.
            let is_batched = |&slot: &u32| {
                (Home::BATCHES..Home::LOOSE).contains(&self.proxies[slot as usize].home)
            };
            self.loose.extend(self.hot.iter().copied().filter(is_batched));
            (self.layer_count, self.batched) = (Home::BATCHES.0 as usize, 0);
        }
        let home = Home(self.layer_count as u32);
        self.scratch.entries.clear();
        for slot in self.loose.drain(..) {
            let proxy = &mut self.proxies[slot as usize];
            proxy.is_loose = false;
            if proxy.home != Home::NONE {
                proxy.home = home;
                self.entered[slot as usize] = proxy.bounds;
                self.scratch.entries.push(Entry { bounds: proxy.bounds, slot });
            }
        }
        if self.layers.len() == self.layer_count {
            self.layers.push(Layer::new());
        }
        self.layer_count += 1;
        self.batched += self.scratch.entries.len().max(self.batch_size);
        self.batch_size = batch_size(self.batched);
        self.build(home);
    }
}

/// Balances a query's time among loose boxes against its time in batches. Both grow as a root.
fn batch_size(batched: usize) -> usize {
    (8 * batched.isqrt()).max(512)
}
