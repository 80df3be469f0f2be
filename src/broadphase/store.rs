//! The boxes by slot, and the layers in which queries find them.

use alloc::vec::Vec;
use core::mem;
use core::sync::atomic::{AtomicBool, Ordering};

use super::block::{Entry, widened};
use super::layer::Layer;
use super::strips::BuildScratch;
use crate::buffers::{Peak, Scratch, clone_fields, reserve_for, room};
use crate::compiled::compile_once;
use crate::math::{Aabb, Real, Vec2};

compile_once!(BoxStore::<T>::set_farther);

/// The margin of a fat box on each side, as a fraction of its size along that axis.
const FAT: f64 = 0.125;
/// A box may be cached after it has stayed in its fat box for this many reviews in a row.
pub(super) const STEADY: u8 = 2;

/// The layer that holds a box's current entry. Its entries in other layers are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LayerId(pub(super) u16);

impl LayerId {
    /// Fixed boxes that have not moved lately.
    pub(super) const CACHED_FIXED: Self = Self(0);
    /// Moving boxes that have stayed in their fat boxes.
    pub(super) const CACHED_MOVING: Self = Self(1);
    /// The other moving boxes, as of the last update.
    pub(super) const ACTIVE_MOVING: Self = Self(2);
    /// The other fixed boxes, as of the last update.
    pub(super) const ACTIVE_FIXED: Self = Self(3);
    /// The first of the layers that are built between updates, for new boxes and those that jumped.
    pub(super) const FIRST_PENDING: Self = Self(4);
    /// The box waits for the next pending layer.
    pub(super) const UNINDEXED: Self = Self(u16::MAX - 1);
    /// The slot has no box.
    pub(super) const NONE: Self = Self(u16::MAX);

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// What is known of a slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proxy<T: Real> {
    pub(super) bounds: Aabb<T>,
    pub(super) layer: LayerId,
    pub(super) is_fixed: bool,
    /// Whether the slot is in [`BoxStore::active`].
    pub(super) is_active: bool,
    /// How many reviews in a row have found the box in its fat box, up to [`STEADY`].
    pub(super) steadiness: u8,
    /// Whether the slot is in [`BoxStore::unindexed`].
    pub(super) is_unindexed: bool,
}

impl<T: Real> Proxy<T> {
    fn vacant() -> Self {
        Self {
            bounds: Entry::padding().bounds,
            layer: LayerId::NONE,
            is_fixed: false,
            is_active: false,
            steadiness: 0,
            is_unindexed: false,
        }
    }

    /// Whether it is a box that still lies within its entry in a cached layer.
    #[inline(always)]
    pub(super) fn is_cached(&self) -> bool {
        !self.is_active & (self.layer != LayerId::NONE)
    }

    /// The box's entry in a cached layer. A fixed box gets no margin.
    #[inline(always)]
    pub(super) fn fat_bounds(&self) -> Aabb<T> {
        let fraction = if self.is_fixed { T::ZERO } else { T::of(2.0 * FAT) };
        widened(&self.bounds, self.bounds.half_size() * fraction)
    }
}

/// How far a box sticks out of its entry along each axis; not positive if it is inside.
#[inline(always)]
fn excess<T: Real>(entered: &Aabb<T>, bounds: &Aabb<T>) -> Vec2<T> {
    (entered.min - bounds.min).vmax(bounds.max - entered.max)
}

/// The buffers for rebuilding layers.
#[derive(Debug, Default)]
pub(super) struct LayerScratch<T: Real> {
    pub(super) entries: Vec<Entry<T>>,
    fixed_entries: Vec<Entry<T>>,
    build: BuildScratch<T>,
}

/// A flag that a query can set, though it holds only a shared reference.
#[derive(Debug, Default)]
pub(super) struct SharedFlag(pub(super) AtomicBool);

impl Clone for SharedFlag {
    fn clone(&self) -> Self {
        Self(AtomicBool::new(self.0.load(Ordering::Relaxed)))
    }
}

/// Boxes in slots that the caller chooses, kept searchable through every change.
#[derive(Debug)]
pub(crate) struct BoxStore<T: Real> {
    pub(super) proxies: Vec<Proxy<T>>,
    /// For each slot, the box of its current entry.
    pub(super) entered: Vec<Aabb<T>>,
    pub(super) fixed_count: usize,
    /// The number of moving boxes that are cached.
    pub(super) cached_count: usize,
    /// Indexed by [`LayerId`]. Those past `layer_count` only keep their memory.
    pub(super) layers: Vec<Layer<T>>,
    pub(super) layer_count: usize,
    peak: Scratch<Peak>,
    /// The boxes that the next update must sweep, each with the fat box of its last review.
    pub(super) active: Vec<Entry<T>>,
    /// Whether a box has left a cached layer since the last update.
    pub(super) has_evictions: bool,
    /// The slots in no layer, which queries test one by one.
    pub(super) unindexed: Vec<u32>,
    /// Whether a query has been made since the last update or pending layer.
    pub(super) was_queried: SharedFlag,
    pub(super) scratch: Scratch<LayerScratch<T>>,
}

clone_fields!(BoxStore<T: Real> {
    proxies, entered, fixed_count, cached_count, layers, layer_count, peak, active, has_evictions,
    unindexed, was_queried, scratch,
});

impl<T: Real> BoxStore<T> {
    pub(crate) fn new() -> Self {
        let layer_count = LayerId::FIRST_PENDING.index();
        Self {
            proxies: Vec::new(),
            entered: Vec::new(),
            fixed_count: 0,
            cached_count: 0,
            layers: alloc::vec![Layer::new(); layer_count],
            layer_count,
            peak: Scratch::default(),
            active: Vec::new(),
            has_evictions: false,
            unindexed: Vec::new(),
            was_queried: SharedFlag::default(),
            scratch: Scratch::default(),
        }
    }

    /// The box in a slot, if there is one.
    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Option<Aabb<T>> {
        let proxy = self.proxies.get(slot as usize)?;
        (proxy.layer != LayerId::NONE).then_some(proxy.bounds)
    }

    /// Whether the box in a slot is fixed.
    #[inline]
    pub(crate) fn is_fixed(&self, slot: u32) -> bool {
        self.proxies[slot as usize].is_fixed
    }

    /// Puts a box in an empty slot.
    pub(crate) fn insert(&mut self, slot: u32, bounds: Aabb<T>, is_fixed: bool) {
        if self.proxies.len() <= slot as usize {
            room(&mut self.proxies, slot as usize + 1, Proxy::vacant());
            room(&mut self.entered, slot as usize + 1, bounds);
        }
        // A fixed box is expected to stay, so one review is enough for it.
        let steadiness = if is_fixed { STEADY } else { 0 };
        let proxy = &mut self.proxies[slot as usize];
        *proxy = Proxy { bounds, is_fixed, steadiness, ..*proxy };
        self.fixed_count += usize::from(is_fixed);
        self.activate(slot);
        self.unindex(slot);
        self.index_if_due();
    }

    /// Moves or resizes the box in a slot.
    #[inline(always)]
    pub(crate) fn set(&mut self, slot: u32, bounds: Aabb<T>) {
        let (proxy, entered) = (&mut self.proxies[slot as usize], &self.entered[slot as usize]);
        if let Some(layer) = self.layers.get_mut(proxy.layer.index()) {
            layer.is_exact = false;
            // A cached box must stay in its entry, and an active one where queries look for it.
            let allowed = if proxy.is_active { layer.slack } else { Vec2::ZERO };
            let excess = excess(entered, &bounds);
            if (excess.x <= allowed.x) & (excess.y <= allowed.y) {
                proxy.bounds = bounds;
                return;
            }
        }
        self.set_farther(slot, bounds.min, bounds.max);
    }

    /// The box comes in two halves, which are passed in registers.
    #[inline(never)]
    fn set_farther(&mut self, slot: u32, min: Vec2<T>, max: Vec2<T>) {
        let (bounds, entered) = (Aabb { min, max }, &self.entered[slot as usize]);
        let Proxy { layer, is_active, .. } = self.proxies[slot as usize];
        let layer = self.layers.get_mut(layer.index());
        let is_found = layer.is_none_or(|layer| layer.widen_slack(excess(entered, &bounds)));
        if !is_active {
            self.activate(slot);
        }
        self.proxies[slot as usize].bounds = bounds;
        if !is_found {
            self.unindex(slot);
            self.index_if_due();
        }
    }

    /// Takes the box out of a slot.
    pub(crate) fn remove(&mut self, slot: u32) -> Aabb<T> {
        self.note_eviction(slot);
        self.set_inexact(self.proxies[slot as usize].layer);
        let proxy = &mut self.proxies[slot as usize];
        proxy.layer = LayerId::NONE;
        self.fixed_count -= usize::from(proxy.is_fixed);
        proxy.bounds
    }

    pub(super) fn clear_slack(&mut self) {
        self.layers[..self.layer_count].iter_mut().for_each(Layer::clear_slack);
    }

    /// Notes that an entry of a layer is no longer its box.
    #[inline(always)]
    pub(super) fn set_inexact(&mut self, id: LayerId) {
        if let Some(layer) = self.layers.get_mut(id.index()) {
            layer.is_exact = false;
        }
    }

    /// Builds the store anew, with no memory to spare.
    pub(crate) fn shrink_to_fit(&mut self) {
        let old = mem::replace(self, Self::new());
        // The last slot goes first, so that the lists by slot are allocated once.
        for (slot, proxy) in old.proxies.iter().enumerate().rev() {
            if proxy.layer != LayerId::NONE {
                self.insert(slot as u32, proxy.bounds, proxy.is_fixed);
            }
        }
        self.drop_pending();
        self.build_active();
        self.proxies.shrink_to_fit();
        self.entered.shrink_to_fit();
        self.active.shrink_to_fit();
        self.unindexed.shrink_to_fit();
        self.layers.truncate(self.layer_count);
        self.scratch = Scratch::default();
    }
}

/// For queries and updates.
impl<T: Real> BoxStore<T> {
    /// The box in a slot, if its entry in `layer` is current.
    #[inline(always)]
    pub(super) fn current(&self, slot: u32, layer: LayerId) -> Option<&Proxy<T>> {
        self.proxies.get(slot as usize).filter(|proxy| proxy.layer == layer)
    }

    /// Whether an entry that a query has found in a layer is current, and its true box passes `test`.
    #[inline(always)]
    pub(super) fn confirm(
        &self,
        slot: u32,
        id: LayerId,
        test: impl FnOnce(&Aabb<T>) -> bool,
    ) -> bool {
        // In a large store, reading the proxy is a cache miss.
        let is_exact = self.layers.get(id.index()).is_some_and(|layer| layer.is_exact);
        self.proxies
            .get(slot as usize)
            .is_some_and(|proxy| is_exact || (proxy.layer == id && test(&proxy.bounds)))
    }

    #[inline(always)]
    pub(super) fn layer(&self, id: LayerId) -> &Layer<T> {
        &self.layers[id.index()]
    }

    /// The layers that have entries.
    #[inline(always)]
    pub(super) fn layers(&self) -> impl Iterator<Item = (LayerId, &Layer<T>)> {
        let layers = (0..).map(LayerId).zip(&self.layers[..self.layer_count]);
        layers.filter(|(_, layer)| layer.len() > 0)
    }

    /// Every query calls this. It seldom writes, so threads that query do not slow each other.
    #[inline(always)]
    pub(super) fn note_query(&self) {
        if !self.was_queried.0.load(Ordering::Relaxed) {
            self.was_queried.0.store(true, Ordering::Relaxed);
        }
    }

    /// Has the next update sweep a box.
    pub(super) fn activate(&mut self, slot: u32) {
        self.note_eviction(slot);
        let proxy = &mut self.proxies[slot as usize];
        if !mem::replace(&mut proxy.is_active, true) {
            self.active.push(Entry { bounds: proxy.fat_bounds(), slot });
        }
    }

    /// Rebuilds a layer from the scratch entries.
    pub(super) fn build(&mut self, id: LayerId) {
        let LayerScratch { entries, fixed_entries, build } = &mut *self.scratch;
        let entries = if id == LayerId::ACTIVE_FIXED { fixed_entries } else { entries };
        self.layers[id.index()].build(entries, build);
        self.layers[id.index()].is_exact = id != LayerId::CACHED_MOVING;
    }

    /// Forgets what was kept for queries between updates. [`BoxStore::build_active`] must follow.
    pub(super) fn drop_pending(&mut self) {
        for slot in self.unindexed.drain(..) {
            self.proxies[slot as usize].is_unindexed = false;
        }
        self.layer_count = LayerId::FIRST_PENDING.index();
        if self.peak.has_doubled(self.proxies.len()) {
            self.layers.truncate(self.layer_count);
            self.active.shrink_to_fit();
        }
        self.was_queried = SharedFlag::default();
        self.clear_slack();
    }

    /// Rebuilds the two active layers.
    pub(super) fn build_active(&mut self) {
        let Self { active, proxies, entered, scratch, .. } = self;
        let LayerScratch { entries, fixed_entries, .. } = &mut **scratch;
        let (proxies, entered) = (&mut proxies[..], &mut entered[..]);
        fixed_entries.clear();
        reserve_for(entries, active.len());
        entries.resize(active.len(), Entry::padding());
        let (moving_entries, mut moving) = (&mut entries[..], 0);
        for &Entry { slot, .. } in &*active {
            let proxy = &mut proxies[slot as usize];
            let entry = Entry { bounds: proxy.bounds, slot };
            entered[slot as usize] = entry.bounds;
            if proxy.layer == LayerId::NONE {
                proxy.is_active = false;
            } else if proxy.is_fixed {
                proxy.layer = LayerId::ACTIVE_FIXED;
                fixed_entries.push(entry);
            } else {
                proxy.layer = LayerId::ACTIVE_MOVING;
                moving_entries[moving] = entry;
                moving += 1;
            }
        }
        entries.truncate(moving);
        if moving + fixed_entries.len() < active.len() {
            active.retain(|entry| proxies[entry.slot as usize].is_active);
        }
        self.build(LayerId::ACTIVE_MOVING);
        self.build(LayerId::ACTIVE_FIXED);
    }

    fn note_eviction(&mut self, slot: u32) {
        let proxy = &self.proxies[slot as usize];
        self.has_evictions |= proxy.is_cached();
        self.cached_count -= usize::from(proxy.is_cached() & !proxy.is_fixed);
    }
}
