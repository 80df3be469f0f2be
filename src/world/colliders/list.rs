//! A world's colliders, with the type of the user's value hidden.

use super::by_slot::BySlot;
use crate::buffers::prefetch;
use crate::math::Real;
use crate::world::{Collider, ColliderData};

/// With fewer colliders, all that a frame reads stays in the processor's cache, so nothing is prefetched.
pub(crate) const LEAST_UNCACHED: usize = 8192;
/// Poses are usually set in order of slot, so setting one prefetches the shape so many slots ahead.
pub(crate) const SLOTS_AHEAD: u32 = 16;

/// The colliders by slot. A slot whose data is asked for must be filled.
pub(crate) trait ColliderList<T: Real> {
    fn data(&self, slot: u32) -> &ColliderData<T>;
    fn data_mut(&mut self, slot: u32) -> &mut ColliderData<T>;
    /// Starts to fetch the collider in any slot from memory.
    fn prefetch(&self, slot: u32);
    /// Starts to fetch what the shape in any slot points to.
    fn prefetch_shape(&self, slot: u32);
}

impl<T: Real, U> ColliderList<T> for BySlot<Collider<T, U>> {
    fn data(&self, slot: u32) -> &ColliderData<T> {
        &self.get(slot).data
    }

    fn data_mut(&mut self, slot: u32) -> &mut ColliderData<T> {
        &mut self.get_mut(slot).data
    }

    fn prefetch(&self, slot: u32) {
        self.place(slot).inspect(|&place| prefetch(place));
    }

    #[inline]
    fn prefetch_shape(&self, slot: u32) {
        if let Some(collider) = self.try_get(slot) {
            collider.data.prefetch_shape();
        }
    }
}
