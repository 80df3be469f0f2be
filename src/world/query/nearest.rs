//! The colliders in order of distance, found as they are asked for.

use alloc::collections::BinaryHeap;
use core::cmp::Ordering;
use core::iter::FusedIterator;

use super::WorldQuery;
use super::search::{ColliderHit, Search};
use crate::broadphase::Outward;
use crate::math::{Real, Vec2, check, tolerance};
use crate::query::{self, Contact};
use crate::shape::Placed;
use crate::world::Bounds;

/// What [`WorldQuery::nearest_all`] returns.
pub(super) struct NearestAll<'w, 's, T: Real, U> {
    query: WorldQuery<'w, T, U>,
    search: NearestSearch<'w, 's, T>,
}

/// The part of [`NearestAll`] that does not depend on the type of the user's value.
struct NearestSearch<'w, 's, T: Real> {
    shape: Placed<'s, T>,
    max_distance: T,
    boxes: Outward<'w, T>,
    candidates: BinaryHeap<Candidate<T>>,
}

/// A collider whose box the search has come to.
struct Candidate<T: Real> {
    slot: u32,
    /// That of the contact if there is one, and until then no more than it will be.
    distance: T,
    contact: Option<Contact<T>>,
}

impl<'w, 's, T: Real, U> NearestAll<'w, 's, T, U> {
    pub(super) fn new(query: WorldQuery<'w, T, U>, shape: Placed<'s, T>, max_distance: T) -> Self {
        let (region, max_distance) =
            (Bounds::of(shape).grown(T::ZERO), check::allowance(max_distance));
        let boxes = Outward::new(&query.registry.boxes, region, max_distance);
        let candidates = BinaryHeap::with_capacity(16);
        Self { query, search: NearestSearch { shape, max_distance, boxes, candidates } }
    }
}

impl<T: Real, U> Iterator for NearestAll<'_, '_, T, U> {
    type Item = ColliderHit<Contact<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.search.next(&self.query.search())
    }
}

impl<T: Real, U> FusedIterator for NearestAll<'_, '_, T, U> {}

impl<T: Real> NearestSearch<'_, '_, T> {
    fn next(&mut self, world: &Search<T>) -> Option<ColliderHit<Contact<T>>> {
        loop {
            let least = self.candidates.peek().map_or(T::INFINITY, |it| it.distance.vmax(T::ZERO));
            let add = &mut |slot, gap| {
                self.candidates.push(Candidate {
                    slot,
                    distance: least_across(gap),
                    contact: None,
                });
                T::INFINITY
            };
            if self.boxes.step(least, add) {
                continue;
            }
            let Candidate { slot, contact, .. } = self.candidates.pop()?;
            if let Some(contact) = contact {
                return Some(world.found(slot, contact));
            }
            let other = world.visible(slot).map(|data| data.placed());
            let contact = other.and_then(|it| query::contact(self.shape, it, self.max_distance));
            self.candidates.extend(contact.map(|it| Candidate {
                slot,
                distance: it.distance,
                contact,
            }));
        }
    }
}

/// The least signed distance of two shapes whose boxes have this gap.
fn least_across<T: Real>(gap: Vec2<T>) -> T {
    match gap.vmax(Vec2::ZERO).length() {
        length if length > T::ZERO => length - tolerance::roundings(tolerance::CERTAIN, length),
        _ => -T::INFINITY,
    }
}

/// The greatest comes out of the heap first: the nearest, and of those the least index.
impl<T: Real> Ord for Candidate<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_distance = other.distance.partial_cmp(&self.distance).unwrap_or(Ordering::Equal);
        by_distance.then(other.slot.cmp(&self.slot))
    }
}

impl<T: Real> PartialOrd for Candidate<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Real> PartialEq for Candidate<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T: Real> Eq for Candidate<T> {}
