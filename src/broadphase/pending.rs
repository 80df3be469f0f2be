//! Pending layers, in which queries find the boxes that are new or have jumped since the last update.
//!
//! While queries come between the changes, a new layer is small and takes in the older ones of
//! about its size, so `n` boxes make `log n` layers, and each is indexed `log n` times. Without queries
//! that work would be wasted, so layers are then large and each box is indexed once.

use core::mem;

use super::block::Entry;
use super::fat::MERGED_SIZE;
use super::store::{BoxStore, LayerId, SharedFlag, Stack};
use crate::math::Real;

/// The unindexed boxes that make a pending layer, while queries come between the changes.
const SMALL_LAYER: usize = 48;
/// The least that do so while no queries are made.
const LARGE_LAYER: usize = 512;

const PENDING: usize = Stack::Pending as usize;

impl<T: Real> BoxStore<T> {
    /// Takes a box that has escaped out of its layer.
    #[inline]
    pub(super) fn unindex(&mut self, slot: u32) {
        let proxy = &mut self.proxies[slot as usize];
        proxy.layer = LayerId::UNINDEXED;
        if !mem::replace(&mut proxy.is_unindexed, true) {
            self.unindexed.push(slot);
        }
        let is_queried = *self.was_queried.0.get_mut();
        // Large layers grow with their number, so that a query would spend as long among the
        // unindexed boxes as in the layers. Both times grow as the root of the number of boxes.
        let large_layer = (32 * self.heights[PENDING]).max(LARGE_LAYER);
        if self.unindexed.len() >= if is_queried { SMALL_LAYER } else { large_layer } {
            self.build_pending();
        }
    }

    /// Makes a layer of the unindexed boxes, and of the older pending layers that are due.
    #[cold]
    fn build_pending(&mut self) {
        let is_queried = mem::take(self.was_queried.0.get_mut());
        let id_at = |height| LayerId::new(Stack::Pending, height);
        // A layer costs a query some time even if it has few entries.
        let sizes = (0..self.heights[PENDING]).map(|it| self.layer(id_at(it)).len());
        let size: usize = sizes.map(|size| size.max(SMALL_LAYER)).sum();
        let is_mostly_outdated = size > 2 * self.escaped.len();
        while let Some(top) = self.heights[PENDING].checked_sub(1) {
            let layer = &mut self.layers[id_at(top).index()];
            let is_small = is_queried && layer.len() <= MERGED_SIZE * self.unindexed.len();
            if !(is_small || is_mostly_outdated) {
                break;
            }
            let is_current = |&slot: &u32| self.proxies[slot as usize].layer == id_at(top);
            self.unindexed.extend(layer.slots().filter(is_current));
            layer.clear();
            self.heights[PENDING] = top;
        }

        let (id, entries) = (self.next_layer(Stack::Pending), &mut self.scratch.entries[PENDING]);
        entries.clear();
        for slot in self.unindexed.drain(..) {
            let proxy = &mut self.proxies[slot as usize];
            proxy.is_unindexed = false;
            if proxy.layer != LayerId::NONE {
                proxy.layer = id;
                entries.push(Entry { bounds: proxy.bounds, slot });
            }
        }
        self.push_layer(Stack::Pending);
    }

    /// Forgets what was kept for queries. All those boxes have escaped, so the update indexes them.
    pub(super) fn drop_pending(&mut self) {
        for slot in self.unindexed.drain(..) {
            self.proxies[slot as usize].is_unindexed = false;
        }
        for height in 0..mem::take(&mut self.heights[PENDING]) {
            self.layers[LayerId::new(Stack::Pending, height).index()].clear();
        }
        self.was_queried = SharedFlag::default();
    }
}
