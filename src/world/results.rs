//! Reading what the last update found.

use super::collision_world::CollisionWorld;
use super::contact::{ContactKey, ContactPair, ContactPairMut, Event, SweptHit, Touch};
use super::handle::{BodyHandle, ColliderHandle};
use super::pair_map::Key;
use super::pairs::Location;
use super::pipeline::Pipeline;
use crate::math::Real;

/// Contacts. Those of a removed collider are left out at once.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// The pairs of solid colliders within the margin, ordered by the index of `a`, then of `b`.
    #[inline]
    pub fn contacts(&self) -> impl Iterator<Item = ContactPair<'_, T, D>> {
        self.pipeline.pairs.locations().filter_map(|location| self.contact_at(location))
    }

    /// As [`contacts`](Self::contacts), for writing the data of their points.
    ///
    /// It goes through all the pairs. To write to a few, use [`contact_mut`](Self::contact_mut).
    pub fn contacts_mut(&mut self) -> impl Iterator<Item = ContactPairMut<'_, T, D>> {
        let pipeline = &self.pipeline;
        let mut lender = self.manifolds.lender();
        pipeline.pairs.locations().filter_map(move |location| {
            let pair = pipeline.pairs.at(location);
            let touch = pair.touch();
            let manifolds = lender.lend(location, pair)?.as_mut_slice();
            let is_contact = !manifolds.is_empty() && pipeline.is_live(&touch);
            is_contact.then_some(ContactPairMut { a: touch.a, b: touch.b, manifolds })
        })
    }

    /// The contacts of one collider, in the order of [`contacts`](Self::contacts); none if the
    /// handle is stale. The collider may be `a` or `b`. The time follows its own pairs.
    pub fn contacts_of(
        &self,
        handle: ColliderHandle,
    ) -> impl Iterator<Item = ContactPair<'_, T, D>> {
        self.pipeline.locations_of(handle).filter_map(|location| self.contact_at(location))
    }

    /// [`contacts_of`](Self::contacts_of) each of the [`colliders_of`](Self::colliders_of) a body.
    pub fn contacts_of_body(
        &self,
        body: BodyHandle,
    ) -> impl Iterator<Item = ContactPair<'_, T, D>> {
        self.colliders_of(body).flat_map(|handle| self.contacts_of(handle))
    }

    /// The contact of two colliders, given in either order, if they have one.
    pub fn contact_between(
        &self,
        one: ColliderHandle,
        other: ColliderHandle,
    ) -> Option<ContactPair<'_, T, D>> {
        self.contact_at(self.pipeline.locate(ContactKey::new(one, other))?)
    }

    /// The contact with this key, for writing the data of its points; `None` if there is none now.
    pub fn contact_mut(&mut self, key: ContactKey) -> Option<ContactPairMut<'_, T, D>> {
        let location = self.pipeline.locate(key)?;
        let manifolds = self.manifolds.at_mut(location, self.pipeline.pairs.at(location))?;
        let manifolds = manifolds.as_mut_slice();
        (!manifolds.is_empty()).then_some(ContactPairMut { a: key.a, b: key.b, manifolds })
    }

    /// The number of pairs that the world keeps state for: those whose boxes overlap and that pass
    /// the filters.
    pub fn pair_count(&self) -> usize {
        self.pipeline.pairs.len()
    }

    #[inline(always)]
    fn contact_at(&self, location: Location) -> Option<ContactPair<'_, T, D>> {
        let pair = self.pipeline.pairs.at(location);
        let manifolds = self.manifolds.at(location, pair)?;
        let touch = pair.touch();
        if !(manifolds.has_points() && self.pipeline.is_live(&touch)) {
            return None;
        }
        Some(ContactPair { a: touch.a, b: touch.b, manifolds: manifolds.as_slice() })
    }
}

/// Touches and events.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// The touches that began or ended in the last update.
    ///
    /// First come the ends of the pairs that are gone, those of removed colliders among them, then
    /// the rest. Each part is in the order of [`contacts`](Self::contacts). So the touches of a
    /// removed collider end before any begin for the collider that took its slot.
    pub fn events(&self) -> &[Event] {
        &self.pipeline.events
    }

    /// What [swept](super::Collider::swept) colliders met on their way to the last update, in order
    /// of time. A pair that was touching already at the start of the way is listed only if one is
    /// concave, and the other met a face of it that it was clear of: the wall, and not the floor.
    pub fn swept_hits(&self) -> &[SweptHit<T>] {
        &self.pipeline.swept_hits
    }

    /// The touches that have begun and not ended, of solids and of sensors, in the order of
    /// [`contacts`](Self::contacts). Those of a removed collider are left out.
    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        self.pipeline.pairs.locations().filter_map(|location| self.pipeline.touch_at(location))
    }

    /// The [`touches`](Self::touches) of one collider; none if the handle is stale. The time follows
    /// its own pairs.
    pub fn touches_of(&self, handle: ColliderHandle) -> impl Iterator<Item = Touch> {
        self.pipeline.locations_of(handle).filter_map(|location| self.pipeline.touch_at(location))
    }

    /// [`touches_of`](Self::touches_of) each of the [`colliders_of`](Self::colliders_of) a body.
    pub fn touches_of_body(&self, body: BodyHandle) -> impl Iterator<Item = Touch> {
        self.colliders_of(body).flat_map(|handle| self.touches_of(handle))
    }
}

impl<T: Real> Pipeline<T> {
    /// Whether neither collider of a stored pair has been removed.
    #[inline(always)]
    fn is_live(&self, touch: &Touch) -> bool {
        let handles = &self.registry.handles;
        !self.has_removals || (handles.contains(touch.a.0) && handles.contains(touch.b.0))
    }

    #[inline]
    fn touch_at(&self, location: Location) -> Option<Touch> {
        let pair = self.pairs.at(location);
        (pair.is_touching() && self.is_live(&pair.touch())).then_some(pair.touch())
    }

    #[inline]
    fn locate(&self, ContactKey { a, b }: ContactKey) -> Option<Location> {
        let location = self.pairs.find(Key::sorted(a.0.slot, b.0.slot))?;
        let touch = &self.pairs.at(location).touch();
        (touch.a == a && touch.b == b && self.is_live(touch)).then_some(location)
    }

    /// The pairs of a collider's slot. Until the next update, they may be a removed collider's.
    #[inline]
    fn locations_of(&self, handle: ColliderHandle) -> impl Iterator<Item = Location> {
        let slot = self.registry.slot(handle).ok().into_iter();
        slot.flat_map(|slot| self.pairs.entries_of(slot)).filter_map(|entry| Location::of(&entry))
    }
}
