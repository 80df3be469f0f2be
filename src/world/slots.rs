//! The colliders, by the index of their handles.

use alloc::vec::Vec;
use core::hint::black_box;

use super::Collider;
use crate::broadphase::{BoxHandle, BoxPair};
use crate::math::Real;

/// Handles are checked by the broadphase, which made them. Here they are trusted.
#[derive(Clone, Debug)]
pub(super) struct Slots<T: Real, U> {
    colliders: Vec<Option<Collider<T, U>>>,
    /// Kept apart, so that passing over a pair at rest reads two bytes and not two colliders.
    is_changed: Vec<bool>,
    any_changed: bool,
}

const LIVE: &str = "the slot of a live handle is filled";

impl<T: Real, U> Slots<T, U> {
    pub(super) fn new() -> Self {
        Self { colliders: Vec::new(), is_changed: Vec::new(), any_changed: false }
    }

    /// The number of slots, empty ones too.
    pub(super) fn len(&self) -> usize {
        self.colliders.len()
    }

    pub(super) fn insert(&mut self, handle: BoxHandle, collider: Collider<T, U>) {
        if self.colliders.len() <= handle.index() {
            self.colliders.resize_with(handle.index() + 1, || None);
            self.is_changed.resize(handle.index() + 1, false);
        }
        self.colliders[handle.index()] = Some(collider);
        self.change(handle);
    }

    pub(super) fn remove(&mut self, handle: BoxHandle) -> Collider<T, U> {
        self.change(handle);
        self.colliders[handle.index()].take().expect(LIVE)
    }

    #[inline(always)]
    pub(super) fn get(&self, handle: BoxHandle) -> &Collider<T, U> {
        self.colliders[handle.index()].as_ref().expect(LIVE)
    }

    #[inline(always)]
    pub(super) fn both(&self, pair: BoxPair) -> [&Collider<T, U>; 2] {
        [self.get(pair.a()), self.get(pair.b())]
    }

    /// Brings a collider's shape and pose into the cache.
    #[inline(always)]
    pub(super) fn fetch(&self, handle: BoxHandle) {
        let collider = self.get(handle);
        black_box(collider.pose.sin());
    }

    pub(super) fn user_mut(&mut self, handle: BoxHandle) -> &mut U {
        &mut self.colliders[handle.index()].as_mut().expect(LIVE).user
    }

    /// The collider, whose pairs the next update will compute again.
    #[inline(always)]
    pub(super) fn change(&mut self, handle: BoxHandle) -> &mut Collider<T, U> {
        (self.is_changed[handle.index()], self.any_changed) = (true, true);
        self.colliders[handle.index()].as_mut().expect(LIVE)
    }

    #[inline(always)]
    pub(super) fn either_changed(&self, pair: BoxPair) -> bool {
        self.is_changed[pair.a().index()] | self.is_changed[pair.b().index()]
    }

    pub(super) fn any_changed(&self) -> bool {
        self.any_changed
    }

    pub(super) fn forget_changes(&mut self) {
        self.is_changed.fill(false);
        self.any_changed = false;
    }
}
