//! The pairs whose boxes overlap, in the order of the broadphase, cut into pages.
//!
//! A page is brought up to date on its own, so it is read from memory once in a frame, and threads
//! share nothing that they write.

use alloc::vec::Vec;

use super::page::{Page, Settings};
use super::slots::Slots;
use super::{ContactPair, ContactPairMut, Event, Touch};
use crate::broadphase::BoxPair;
use crate::math::Real;

/// A page holds the pairs whose `a` is among so many neighbouring slots.
const SLOTS_PER_PAGE: usize = 512;

#[derive(Clone, Debug)]
pub(super) struct Pairs<T: Real, D> {
    pages: Vec<Page<T, D>>,
}

#[inline(always)]
fn page_of(key: &BoxPair) -> usize {
    key.a().index() / SLOTS_PER_PAGE
}

impl<T: Real, D> Pairs<T, D> {
    pub(super) fn new() -> Self {
        Self { pages: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.pages.iter().map(|page| page.keys.len()).sum()
    }

    pub(super) fn contact(&self, key: BoxPair) -> Option<ContactPair<'_, T, D>> {
        self.pages.get(page_of(&key))?.contact(key)
    }

    #[inline]
    pub(super) fn contacts(&self) -> impl Iterator<Item = ContactPair<'_, T, D>> {
        self.pages.iter().flat_map(Page::contacts)
    }

    #[inline]
    pub(super) fn contacts_mut(&mut self) -> impl Iterator<Item = ContactPairMut<'_, T, D>> {
        self.pages.iter_mut().flat_map(Page::contacts_mut)
    }

    pub(super) fn touches(&self) -> impl Iterator<Item = Touch> {
        self.pages.iter().flat_map(Page::touches)
    }

    /// Adds the events of an update. Pairs that are gone come first, as a slot may be in use again.
    pub(super) fn announce(&mut self, events: &mut Vec<Event>) {
        self.pages.iter_mut().for_each(|page| page.announce_dropped(events));
        self.pages.iter_mut().for_each(|page| page.announce_listed(events));
    }
}

impl<T: Real, D: Copy + Default + Send + Sync> Pairs<T, D> {
    /// Keeps those of the sorted `candidates` that may meet, and computes those that changed.
    pub(super) fn update<U: Send + Sync>(
        &mut self,
        candidates: &[BoxPair],
        slots: &Slots<T, U>,
        settings: Settings,
        margin: T,
    ) {
        self.pages.resize_with(slots.len().div_ceil(SLOTS_PER_PAGE), Page::new);
        let start = |number| candidates.partition_point(|key| page_of(key) < number);
        let update = |(number, page): (usize, &mut Page<T, D>)| {
            page.relist(&candidates[start(number)..start(number + 1)], slots, settings);
            page.collide(slots, margin);
        };
        #[cfg(feature = "parallel")]
        if candidates.len() >= super::narrow::LEAST_PARALLEL {
            use rayon::prelude::*;
            return self.pages.par_iter_mut().enumerate().with_max_len(1).for_each(update);
        }
        self.pages.iter_mut().enumerate().for_each(update);
    }
}
