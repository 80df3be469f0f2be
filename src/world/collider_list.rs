//! A world's colliders, with the type of the user's value hidden.
//!
//! This is compiled in the user's crate, perhaps without optimisation, so its loops are plain.

use super::by_slot::BySlot;
use super::collider::{Collider, ColliderData};
use crate::buffers::prefetch;
use crate::math::rows::Row;
use crate::math::{Real, Transform};

/// With fewer colliders, all that a frame reads stays in the processor's cache, so nothing is prefetched.
pub(super) const LEAST_UNCACHED: usize = 4096;
/// Poses are usually set in order of slot, so setting one prefetches the shape so many slots ahead.
pub(super) const SLOTS_AHEAD: u32 = 16;

/// The colliders of a pair.
pub(crate) type Both<'w, T> = [&'w ColliderData<T>; 2];

/// The colliders by slot. A slot whose data is asked for must be filled.
pub(crate) trait ColliderList<T: Real> {
    fn data(&self, slot: u32) -> &ColliderData<T>;
    fn data_mut(&mut self, slot: u32) -> &mut ColliderData<T>;
    /// Looks up the colliders of many pairs in one call.
    fn gather<'w>(&'w self, slots: &[[u32; 2]], out: &mut [Both<'w, T>]);
    /// Starts to fetch the colliders of many pairs from memory.
    fn prefetch(&self, slots: &[[u32; 2]]);
    /// Starts to fetch what the shape in any slot points to.
    fn prefetch_shape(&self, slot: u32);
    /// Writes the poses of some slots to a list that starts at slot `first`. It skips those that are
    /// empty or not in the list.
    fn copy_poses(&self, slots: &[u32], first: usize, poses: &mut [Row<T>]);
}

impl<T: Real, U> ColliderList<T> for BySlot<Collider<T, U>> {
    fn data(&self, slot: u32) -> &ColliderData<T> {
        &self.get(slot).data
    }

    fn data_mut(&mut self, slot: u32) -> &mut ColliderData<T> {
        &mut self.get_mut(slot).data
    }

    fn gather<'w>(&'w self, mut slots: &[[u32; 2]], mut out: &mut [Both<'w, T>]) {
        while let ([[a, b], more_slots @ ..], [both, more_out @ ..]) = (slots, out) {
            *both = [&self.get(*a).data, &self.get(*b).data];
            (slots, out) = (more_slots, more_out);
        }
    }

    fn prefetch(&self, slots: &[[u32; 2]]) {
        slots.as_flattened().iter().filter_map(|&slot| self.place(slot)).for_each(prefetch);
    }

    #[inline]
    fn prefetch_shape(&self, slot: u32) {
        if let Some(collider) = self.try_get(slot) {
            collider.data.prefetch_shape();
        }
    }

    fn copy_poses(&self, mut slots: &[u32], first: usize, poses: &mut [Row<T>]) {
        while let [slot, rest @ ..] = slots {
            let index = (*slot as usize).wrapping_sub(first);
            if index < poses.len()
                && let Some(collider) = self.try_get(*slot)
            {
                poses[index] = Transform::to_row(collider.data.pose.0);
            }
            slots = rest;
        }
    }
}
