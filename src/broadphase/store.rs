//! The boxes by slot, and the layers in which searches find them.

use alloc::vec::Vec;
use core::mem;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::{AtomicBool, Ordering};

use super::block::Entry;
use super::layer::Layer;
use super::strips::BuildScratch;
use crate::buffers::{Peak, Scratch, clone_fields, ensure_len};
use crate::compiled::compile_once;
use crate::math::{Aabb, Real, Vec2};

compile_once!(BoxStore::<T>::note_escape);

/// The layers form three stacks, each with its largest and oldest layer at the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stack {
    /// The fat boxes of moving boxes, as of the last update.
    Moving,
    /// The same for fixed boxes, which are never swept against each other.
    Fixed,
    /// The boxes that are new or have jumped since the last update. Only queries search these.
    Pending,
}

const STACKS: usize = 3;

/// The layer that holds a box's current entry. Its entries in other layers are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LayerId(u16);

impl LayerId {
    /// The box waits for the next pending layer.
    pub(super) const UNINDEXED: Self = Self(u16::MAX - 1);
    /// The slot has no box.
    pub(super) const NONE: Self = Self(u16::MAX);

    /// The layer with `height` others below it.
    #[inline(always)]
    pub(super) fn new(stack: Stack, height: usize) -> Self {
        Self((STACKS * height + stack as usize) as u16)
    }

    #[inline(always)]
    pub(super) fn is_in(self, stack: Stack) -> bool {
        self.index() % STACKS == stack as usize
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// What is known of a slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proxy<T: Real> {
    /// The true box. That of an empty slot overlaps nothing.
    pub(super) bounds: Aabb<T>,
    /// What stood for the box in the last update. That of a new box overlaps nothing.
    pub(super) fat: Aabb<T>,
    pub(super) layer: LayerId,
    /// The [`BoxStore::clock`] when `fat` was made.
    pub(super) born: u8,
    pub(super) is_fixed: bool,
    /// Whether `fat` is larger than the box that it was made for. A fast box gets no margin.
    pub(super) has_margin: bool,
    /// Whether the slot is in [`BoxStore::escaped`].
    pub(super) has_escaped: bool,
    /// Whether the slot is in [`BoxStore::unindexed`].
    pub(super) is_unindexed: bool,
}

impl<T: Real> Proxy<T> {
    fn vacant() -> Self {
        Self {
            bounds: Entry::padding().bounds,
            fat: Entry::padding().bounds,
            layer: LayerId::NONE,
            born: 0,
            is_fixed: false,
            has_margin: false,
            has_escaped: false,
            is_unindexed: false,
        }
    }

    /// How far the box sticks out of its fat box along each axis; not positive if it is inside.
    #[inline(always)]
    fn excess(&self) -> Vec2<T> {
        (self.fat.min - self.bounds.min).vmax(self.bounds.max - self.fat.max)
    }
}

/// The buffers for building layers.
#[derive(Debug, Default)]
pub(super) struct LayerScratch<T: Real> {
    /// The entries of the next layer of each stack.
    pub(super) entries: [Vec<Entry<T>>; STACKS],
    build: BuildScratch<T>,
}

/// `clone_from` empties the layers that the source lacks, where a `Vec` would drop their memory.
#[derive(Debug)]
pub(super) struct Layers<T: Real>(Vec<Layer<T>>);

impl<T: Real> Clone for Layers<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.resize_with(self.len().max(source.len()), Layer::new);
        let (shared, spare) = self.split_at_mut(source.len());
        for (layer, source) in shared.iter_mut().zip(source.iter()) {
            if source.len() > 0 { layer.clone_from(source) } else { layer.clear() }
        }
        spare.iter_mut().for_each(Layer::clear);
    }
}

impl<T: Real> Deref for Layers<T> {
    type Target = [Layer<T>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Real> DerefMut for Layers<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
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
    /// By slot, where each box that keeps escaping was a few updates ago.
    pub(super) waypoints: Vec<Vec2<T>>,
    /// By [`LayerId`]. Those above the top of their stack are empty, and only keep their memory.
    pub(super) layers: Layers<T>,
    /// The number of layers in each stack.
    pub(super) heights: [usize; STACKS],
    /// The slots whose boxes have come, gone or left their fat boxes since the last update.
    pub(super) escaped: Vec<u32>,
    /// How many of those hold a fixed box.
    pub(super) fixed_escaped: usize,
    /// Whether the next update must take every box for new.
    pub(super) starts_over: bool,
    /// Counts the updates, and wraps.
    pub(super) clock: u8,
    /// The slots in no layer, which queries test one by one.
    pub(super) unindexed: Vec<u32>,
    /// Whether a query has been made since the last update or pending layer.
    pub(super) was_queried: SharedFlag,
    pub(super) peak: Scratch<Peak>,
    pub(super) scratch: Scratch<LayerScratch<T>>,
}

clone_fields!(BoxStore<T: Real> {
    proxies, waypoints, layers, heights, escaped, fixed_escaped, starts_over, clock, unindexed, was_queried,
    peak, scratch,
});

impl<T: Real> Default for BoxStore<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// Changes.
impl<T: Real> BoxStore<T> {
    pub(crate) fn new() -> Self {
        Self {
            proxies: Vec::new(),
            waypoints: Vec::new(),
            layers: Layers(Vec::new()),
            heights: [0; STACKS],
            escaped: Vec::new(),
            fixed_escaped: 0,
            starts_over: false,
            clock: 0,
            unindexed: Vec::new(),
            was_queried: SharedFlag::default(),
            peak: Scratch::default(),
            scratch: Scratch::default(),
        }
    }

    /// Puts a box in an empty slot.
    pub(crate) fn insert(&mut self, slot: u32, bounds: Aabb<T>, is_fixed: bool) {
        let proxy =
            &mut ensure_len(&mut self.proxies, slot as usize + 1, Proxy::vacant())[slot as usize];
        debug_assert!(proxy.layer == LayerId::NONE && !proxy.is_fixed, "the slot is empty");
        self.fixed_escaped += usize::from(is_fixed & proxy.has_escaped);
        (proxy.bounds, proxy.is_fixed, proxy.born) = (bounds, is_fixed, self.clock);
        self.list_escaped(slot);
        self.unindex(slot);
    }

    /// Moves or resizes the box in a slot.
    #[inline(always)]
    pub(crate) fn set(&mut self, slot: u32, bounds: Aabb<T>) {
        let proxy = &mut self.proxies[slot as usize];
        let excess = (proxy.fat.min - bounds.min).vmax(bounds.max - proxy.fat.max);
        proxy.bounds = bounds;
        if proxy.has_margin && !proxy.has_escaped && (excess.x <= T::ZERO) & (excess.y <= T::ZERO) {
            return;
        }
        // Most boxes escape once between two updates, and no farther than another has.
        if !proxy.has_escaped
            && let Some(layer) = self.layers.get_mut(proxy.layer.index())
            && layer.covers(excess)
        {
            (proxy.has_escaped, layer.is_unchanged) = (true, false);
            layer.staying -= 1;
            self.fixed_escaped += usize::from(proxy.is_fixed);
            return self.escaped.push(slot);
        }
        self.note_escape(slot);
    }

    /// Takes the box out of a slot.
    pub(crate) fn remove(&mut self, slot: u32) -> Aabb<T> {
        self.list_escaped(slot);
        let old = self.proxies[slot as usize];
        if let Some(layer) = self.layers.get_mut(old.layer.index()) {
            layer.is_unchanged = false;
        }
        self.fixed_escaped -= usize::from(old.is_fixed);
        self.proxies[slot as usize] =
            Proxy { has_escaped: true, is_unindexed: old.is_unindexed, ..Proxy::vacant() };
        old.bounds
    }

    /// Has the next update give a box a new fat box, and keeps it in sight of queries until then.
    #[inline(never)]
    fn note_escape(&mut self, slot: u32) {
        self.list_escaped(slot);
        let proxy = &self.proxies[slot as usize];
        if let Some(layer) = self.layers.get_mut(proxy.layer.index()) {
            layer.is_unchanged = false;
            if !proxy.layer.is_in(Stack::Pending) && layer.widen_slack(proxy.excess()) {
                return;
            }
        }
        self.unindex(slot);
    }

    #[inline(always)]
    fn list_escaped(&mut self, slot: u32) {
        let proxy = &mut self.proxies[slot as usize];
        if !mem::replace(&mut proxy.has_escaped, true) {
            self.escaped.push(slot);
            self.fixed_escaped += usize::from(proxy.is_fixed);
            if let Some(layer) = self.layers.get_mut(proxy.layer.index()) {
                layer.staying -= 1;
            }
        }
    }

    /// Has the next update take every box for new, and give none a margin.
    pub(crate) fn start_over(&mut self) {
        self.starts_over = true;
        for slot in 0..self.proxies.len() as u32 {
            if self.get(slot).is_some() {
                self.list_escaped(slot);
            }
        }
    }

    /// Builds the store anew, with no memory to spare. The next update starts over.
    pub(crate) fn shrink_to_fit(&mut self) {
        let old = mem::take(self);
        // The last slot goes first, so that the list by slot is allocated once.
        for (slot, proxy) in old.proxies.iter().enumerate().rev() {
            if proxy.layer != LayerId::NONE {
                self.insert(slot as u32, proxy.bounds, proxy.is_fixed);
            }
        }
        self.reindex();
        self.start_over();
        self.free_spare_layers();
        self.proxies.shrink_to_fit();
        self.scratch = Scratch::default();
    }

    /// Frees the memory that is kept for boxes to come.
    pub(super) fn free_spare_layers(&mut self) {
        let count = self.layer_count();
        self.layers.0.truncate(count);
        self.layers.iter_mut().filter(|it| it.len() == 0).for_each(|it| *it = Layer::new());
        self.layers.0.shrink_to_fit();
        self.escaped.shrink_to_fit();
        self.unindexed.shrink_to_fit();
    }

    /// Builds a layer on top of a stack, from that stack's scratch entries, if there are any.
    pub(super) fn push_layer(&mut self, stack: Stack) -> Option<LayerId> {
        let LayerScratch { entries, build } = &mut *self.scratch;
        let (entries, height) = (&mut entries[stack as usize], &mut self.heights[stack as usize]);
        let id = (!entries.is_empty()).then_some(LayerId::new(stack, *height))?;
        *height += 1;
        let count = self.layers.len().max(STACKS * *height);
        self.layers.0.resize_with(count, Layer::new);
        self.layers[id.index()].build(entries, build);
        Some(id)
    }
}

/// Looking boxes up.
impl<T: Real> BoxStore<T> {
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

    /// After an update, whether two slots have fat boxes that overlap and are not both fixed. The
    /// caller may forget any other pair: it will be reported again.
    #[inline(always)]
    pub(crate) fn are_candidates(&self, [a, b]: [u32; 2]) -> bool {
        let both = self.proxies.get(a as usize).zip(self.proxies.get(b as usize));
        both.is_some_and(|(a, b)| a.fat.intersects(&b.fat) & !(a.is_fixed & b.is_fixed))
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
        let is_unchanged = self.layers.get(id.index()).is_some_and(|layer| layer.is_unchanged);
        self.proxies
            .get(slot as usize)
            .is_some_and(|proxy| is_unchanged || (proxy.layer == id && test(&proxy.bounds)))
    }

    #[inline(always)]
    pub(super) fn layer(&self, id: LayerId) -> &Layer<T> {
        &self.layers[id.index()]
    }

    #[inline(always)]
    fn layer_count(&self) -> usize {
        STACKS * self.heights[0].max(self.heights[1]).max(self.heights[2])
    }

    /// The layers that have entries.
    #[inline(always)]
    pub(super) fn layers(&self) -> impl Iterator<Item = (LayerId, &Layer<T>)> {
        let layers = (0..).map(LayerId).zip(&self.layers[..self.layer_count()]);
        layers.filter(|(_, layer)| layer.len() > 0)
    }

    /// Every query calls this. It seldom writes, so threads that query do not slow each other.
    #[inline(always)]
    pub(super) fn note_query(&self) {
        if !self.was_queried.0.load(Ordering::Relaxed) {
            self.was_queried.0.store(true, Ordering::Relaxed);
        }
    }
}
