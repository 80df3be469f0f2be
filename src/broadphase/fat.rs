//! Fat boxes: an update indexes only the boxes that have escaped from theirs.
//!
//! Those go into a *fresh* layer, which takes in the older layers of about its size. That is the
//! logarithmic method of Bentley and Saxe. When most boxes escape, it takes in all of them, and the
//! update is a plain sweep.

use core::mem;

use super::block::{Entry, widened};
use super::store::{BoxStore, LayerId, Proxy, Stack};
use crate::buffers::{ensure_len, reserve_for};
use crate::math::{Aabb, Real, Vec2};

/// The margin of a fat box on each side, as a fraction of half the box's lesser size.
const MARGIN: f64 = 0.125;
/// A box gets a margin if its last fat box has lasted for so many updates, or if in so many it has
/// ended up within the margin of where it was. Faster boxes would only make more pairs with theirs.
const LEAST_LIFE: u8 = 8;
/// A new layer takes in an older one of up to this many times its size. Looking a box up in
/// another layer costs about as much as sweeping so many.
pub(super) const MERGED_SIZE: usize = 3;

/// Going through so many slots in order takes as long as finding the slot of one entry.
const SLOTS_PER_ENTRY: usize = 4;

/// The layers that an update has built, where it had boxes for them.
pub(super) struct Fresh {
    pub(super) moving: Option<LayerId>,
    pub(super) fixed: Option<LayerId>,
}

impl<T: Real> Proxy<T> {
    #[inline(always)]
    fn margin(&self) -> T {
        let half = self.bounds.half_size();
        half.x.vmin(half.y) * T::of(MARGIN)
    }

    /// Chooses the next fat box of a box that has escaped.
    #[inline(always)]
    fn next_fat(&mut self, clock: u8, is_slow: impl FnOnce(&Self) -> bool) -> Aabb<T> {
        self.has_margin = is_slow(self);
        self.born = clock;
        if !self.has_margin {
            return self.bounds;
        }
        widened(&self.bounds, Vec2::new(self.margin(), self.margin()))
    }
}

impl<T: Real> BoxStore<T> {
    /// Makes queries fast again, in a store whose pairs are not wanted.
    pub(crate) fn reindex(&mut self) {
        self.index_escaped();
        self.settle();
    }

    /// Builds the fresh layers. The proxies keep their old fat boxes until [`BoxStore::settle`].
    pub(super) fn index_escaped(&mut self) -> Fresh {
        self.drop_pending();
        self.clock = self.clock.wrapping_add(1);
        let mut has_margins = [
            self.take_in_layers(Stack::Moving, self.escaped.len() - self.fixed_escaped),
            self.take_in_layers(Stack::Fixed, self.fixed_escaped),
        ];
        let ids = [Stack::Moving, Stack::Fixed].map(|it| self.next_layer(it));
        let has_old_layers = self.heights != [0; 3];
        let [moving, fixed, _] = &mut self.scratch.entries;
        let (clock, may_have_margins) = (self.clock, !self.starts_over);
        let (proxies, is_review) = (&mut self.proxies[..], clock.is_multiple_of(LEAST_LIFE));
        if is_review {
            ensure_len(&mut self.waypoints, proxies.len(), Vec2::new(T::INFINITY, T::INFINITY));
        }
        for &slot in &self.escaped {
            let proxy = &mut proxies[slot as usize];
            proxy.has_escaped = false;
            if proxy.layer == LayerId::NONE {
                continue;
            }
            // A layer that lasts would offer the old entry to search after search.
            if has_old_layers
                && let Some(layer) = self.layers.get_mut(proxy.layer.index())
                && layer.len() > 0
            {
                layer.erase(&Entry { bounds: proxy.fat, slot });
            }
            let is_slow = |proxy: &Proxy<T>| {
                let mut is_slow = clock.wrapping_sub(proxy.born) >= LEAST_LIFE;
                if is_review {
                    let last = mem::replace(&mut self.waypoints[slot as usize], proxy.bounds.min);
                    let way = (proxy.bounds.min - last).vabs();
                    is_slow |= way.x.vmax(way.y) < proxy.margin();
                }
                is_slow & may_have_margins
            };
            let entry = Entry { bounds: proxy.next_fat(clock, is_slow), slot };
            if proxy.is_fixed {
                (proxy.layer, has_margins[1]) = (ids[1], has_margins[1] | proxy.has_margin);
                fixed.push(entry);
            } else {
                (proxy.layer, has_margins[0]) = (ids[0], has_margins[0] | proxy.has_margin);
                moving.push(entry);
            }
        }
        self.escaped.clear();
        self.fixed_escaped = 0;
        let [moving, fixed] = [Stack::Moving, Stack::Fixed].map(|stack| {
            let id = self.push_layer(stack)?;
            self.layers[id.index()].is_unchanged = !has_margins[stack as usize];
            Some(id)
        });
        Fresh { moving, fixed }
    }

    /// Ends an update: the entries of the fresh layers become the fat boxes.
    pub(super) fn settle(&mut self) {
        for entries in &self.scratch.entries[..Stack::Pending as usize] {
            entries.iter().for_each(|it| self.proxies[it.slot as usize].fat = it.bounds);
        }
        self.starts_over = false;
        if self.peak.has_doubled(self.proxies.len()) {
            self.free_spare_layers();
        }
    }

    #[inline]
    pub(super) fn next_layer(&self, stack: Stack) -> LayerId {
        LayerId::new(stack, self.heights[stack as usize])
    }

    /// Starts the entries of a fresh layer for `count` boxes with those of the layers that it takes in:
    /// the small ones, and those that most boxes have left. Returns whether any has a margin.
    fn take_in_layers(&mut self, stack: Stack, mut count: usize) -> bool {
        let (top, mut passed) = (self.heights[stack as usize], 0);
        for height in (0..top).rev() {
            let layer = &mut self.layers[LayerId::new(stack, height).index()];
            layer.clear_slack();
            passed += layer.staying;
            if passed <= MERGED_SIZE * count || 2 * layer.staying < layer.len() {
                (self.heights[stack as usize], count, passed) = (height, count + passed, 0);
            }
        }
        let (fresh, mut has_margins) = (self.next_layer(stack), false);
        let entries = &mut self.scratch.entries[stack as usize];
        entries.clear();
        reserve_for(entries, count);
        // The lowest goes first, as its id is about to name the boxes of the others too.
        for id in (self.heights[stack as usize]..top).map(|height| LayerId::new(stack, height)) {
            let (layer, start) = (&mut self.layers[id.index()], entries.len());
            let slot_count = self.proxies.len();
            let mut take_in = |slot: u32| {
                let proxy = &mut self.proxies[slot as usize];
                if (proxy.layer == id) & !proxy.has_escaped {
                    (proxy.layer, has_margins) = (fresh, has_margins | proxy.has_margin);
                    entries.push(Entry { bounds: proxy.fat, slot });
                }
            };
            if layer.staying > 0 && SLOTS_PER_ENTRY * layer.len() > slot_count {
                (0..slot_count as u32).for_each(take_in);
            } else if layer.staying > 0 {
                layer.slots().for_each(&mut take_in);
            }
            debug_assert_eq!(entries.len() - start, layer.staying);
            layer.clear();
        }
        has_margins
    }
}
