//! Pending layers, which index the boxes that have changed since the last update.
//!
//! While queries come between the changes, a new layer is small and takes in the older ones of
//! about its size. That is the logarithmic method of Bentley and Saxe: `n` boxes make `log n`
//! layers, and each is indexed `log n` times. Without queries that work would be wasted, so layers
//! are then large and each box is indexed once.

use core::mem;

use super::block::Entry;
use super::layer::Layer;
use super::store::{BoxStore, LayerId};
use crate::math::Real;

/// The unindexed boxes that make a pending layer, while queries come between the changes.
const SMALL_LAYER: usize = 48;
/// The least that do so while no queries are made.
const LARGE_LAYER: usize = 512;
/// A new pending layer takes in an older one of up to this many times its size.
const MERGED_SIZE: usize = 3;

impl<T: Real> BoxStore<T> {
    /// Makes queries fast again without an update, in time that depends only on `changed`. That
    /// must list every slot that has changed since the last update or the last call.
    pub(crate) fn reindex(&mut self, changed: &[u32]) {
        for &slot in changed {
            if self.get(slot).is_some_and(|it| !self.entered[slot as usize].contains(&it)) {
                self.unindex(slot);
            }
        }
        self.clear_slack();
        if !self.unindexed.is_empty() {
            self.note_query();
            self.build_pending();
        }
    }

    /// As [`BoxStore::reindex`], but it moves the `changed` boxes to a new layer of their own. Returns
    /// that layer, if there are any.
    pub(super) fn gather_in_layer(&mut self, changed: &[u32]) -> Option<LayerId> {
        for &slot in changed {
            let Some(proxy) = self.proxies.get(slot as usize) else { continue };
            let id = proxy.layer;
            if id == LayerId::NONE {
                continue;
            }
            // A layer that will last would offer the old entry to search after search.
            if let Some(layer) = self.layers.get_mut(id.index())
                && layer.len() > MERGED_SIZE * changed.len()
            {
                layer.erase(&Entry { bounds: self.entered[slot as usize], slot });
            } else {
                self.set_inexact(id);
            }
            self.activate(slot);
            self.unindex(slot);
        }
        self.clear_slack();
        let count = self.unindexed.len();
        if count == 0 {
            return None;
        }
        // A box that is only carried over stays out of the layer, or all its pairs would be found again.
        self.note_query();
        self.unindex_due_layers();
        if self.unindexed.len() > count {
            self.index_from(count);
        }
        Some(self.index_from(0))
    }

    #[inline]
    pub(super) fn unindex(&mut self, slot: u32) {
        let proxy = &mut self.proxies[slot as usize];
        proxy.layer = LayerId::UNINDEXED;
        if !mem::replace(&mut proxy.is_unindexed, true) {
            self.unindexed.push(slot);
        }
    }

    #[inline]
    pub(super) fn index_if_due(&mut self) {
        let is_queried = *self.was_queried.0.get_mut();
        // Large layers grow with their number, so that a query would spend as long among the
        // unindexed boxes as in the layers. Both times grow as the root of the number of boxes.
        let large_layer = (32 * self.layer_count).max(LARGE_LAYER);
        if self.unindexed.len() >= if is_queried { SMALL_LAYER } else { large_layer } {
            self.build_pending();
        }
    }

    fn pending(&self) -> &[Layer<T>] {
        &self.layers[LayerId::FIRST_PENDING.index()..self.layer_count]
    }

    /// Makes a layer of the unindexed boxes, and of the older pending layers that are due.
    #[cold]
    fn build_pending(&mut self) {
        self.unindex_due_layers();
        self.index_from(0);
    }

    /// Drops the pending layers that are due, and lists their boxes after the unindexed ones.
    fn unindex_due_layers(&mut self) {
        let is_queried = mem::take(self.was_queried.0.get_mut());
        // A layer costs a query some time even if it has few entries.
        let size: usize = self.pending().iter().map(|layer| layer.len().max(SMALL_LAYER)).sum();
        let is_mostly_outdated = size > 2 * self.active.len();
        while let Some(last) = self.pending().last()
            && (is_mostly_outdated
                || (is_queried && last.len() <= MERGED_SIZE * self.unindexed.len()))
        {
            self.layer_count -= 1;
            let id = LayerId(self.layer_count as u16);
            let slots = self.layers[id.index()].slots();
            self.unindexed.extend(slots.filter(|&slot| self.proxies[slot as usize].layer == id));
        }
    }

    /// Makes a pending layer of the unindexed boxes from `first` on.
    fn index_from(&mut self, first: usize) -> LayerId {
        let id = LayerId(self.layer_count as u16);
        self.scratch.entries.clear();
        for slot in self.unindexed.drain(first..) {
            let proxy = &mut self.proxies[slot as usize];
            proxy.is_unindexed = false;
            if proxy.layer != LayerId::NONE {
                proxy.layer = id;
                self.entered[slot as usize] = proxy.bounds;
                self.scratch.entries.push(Entry { bounds: proxy.bounds, slot });
            }
        }
        if self.layers.len() == self.layer_count {
            self.layers.push(Layer::new());
        }
        self.layer_count += 1;
        self.build(id);
        id
    }
}
