//! Reading what the last update found.

use super::collision_world::CollisionWorld;
use super::events::{ContactKey, ContactPair, ContactPairMut, Event, SweptHit, Touch};
use super::handle::{BodyHandle, ColliderHandle};
use super::pairs::{Flags, WORD, cells_with};
use super::pipeline::Pipeline;
use crate::broadphase::pack;
use crate::buffers::prefetch;
use crate::math::Real;
use crate::math::rows::each_bit;

/// Contacts. Those of a removed collider are left out at once.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// The pairs of solid colliders within the margin, ordered by the index of `a`, then of `b`.
    #[inline]
    pub fn contacts(&self) -> impl Iterator<Item = ContactPair<'_, T, D>> {
        let mut ahead = self.pipeline.read_ahead();
        self.pipeline.pairs.read(
            Flags::HAS_POINTS,
            #[inline(always)]
            move |cell| {
                ahead.pass(cell, &self.manifolds, 0);
                self.contact_at(cell)
            },
        )
    }

    /// As [`contacts`](Self::contacts), for writing the data of their points.
    ///
    /// It goes through all the pairs. To write to a few, use [`contact_mut`](Self::contact_mut).
    pub fn contacts_mut(&mut self) -> impl Iterator<Item = ContactPairMut<'_, T, D>> {
        let (pipeline, mut sets, mut next) = (&self.pipeline, self.manifolds.iter_mut(), 0);
        let mut ahead = pipeline.read_ahead();
        pipeline.pairs.read(
            Flags::HAS_POINTS,
            #[inline(always)]
            move |cell| {
                ahead.pass(cell, sets.as_slice(), next);
                let set = sets.nth(cell - next)?;
                next = cell + 1;
                let [a, b] = pipeline.handles_at(cell)?;
                Some(ContactPairMut {
                    a,
                    b,
                    manifolds: set.with_points_mut(pipeline.has_parts(cell)),
                })
            },
        )
    }

    /// The contacts of one collider, in the order of [`contacts`](Self::contacts); none if the
    /// handle is stale. The collider may be `a` or `b`. The time follows its own pairs.
    pub fn contacts_of(
        &self,
        handle: ColliderHandle,
    ) -> impl Iterator<Item = ContactPair<'_, T, D>> {
        self.pipeline.cells_of(handle, Flags::HAS_POINTS).filter_map(|cell| self.contact_at(cell))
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
        let manifolds = self.manifolds[self.pipeline.locate(key)?].as_mut_slice();
        Some(ContactPairMut { a: key.a, b: key.b, manifolds })
    }

    /// The number of pairs that the world keeps state for: those whose boxes overlap and that pass
    /// the filters.
    pub fn pair_count(&self) -> usize {
        self.pipeline.pairs.live
    }

    #[inline(always)]
    fn contact_at(&self, cell: usize) -> Option<ContactPair<'_, T, D>> {
        let [a, b] = self.pipeline.handles_at(cell)?;
        let manifolds = self.manifolds.as_slice()[cell].with_points(self.pipeline.has_parts(cell));
        Some(ContactPair { a, b, manifolds })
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
        self.pipeline.pairs.read(
            Flags::TOUCHING,
            #[inline(always)]
            |cell| self.pipeline.touch_at(cell),
        )
    }

    /// The [`touches`](Self::touches) of one collider; none if the handle is stale. The time follows
    /// its own pairs.
    pub fn touches_of(&self, handle: ColliderHandle) -> impl Iterator<Item = Touch> {
        self.pipeline
            .cells_of(handle, Flags::TOUCHING)
            .filter_map(|cell| self.pipeline.touch_at(cell))
    }

    /// [`touches_of`](Self::touches_of) each of the [`colliders_of`](Self::colliders_of) a body.
    pub fn touches_of_body(&self, body: BodyHandle) -> impl Iterator<Item = Touch> {
        self.colliders_of(body).flat_map(|handle| self.touches_of(handle))
    }
}

/// Prefetches the manifolds that a walk through the contacts is about to reach.
struct ReadAhead<'w> {
    flags: &'w [Flags],
    /// The first cell of the word that it fetched last.
    due: usize,
}

impl ReadAhead<'_> {
    /// `sets` start at the cell `first`.
    #[inline(always)]
    fn pass<I>(&mut self, cell: usize, sets: &[I], first: usize) {
        if cell >= self.due {
            self.fetch_after(cell, sets, first);
        }
    }

    #[inline(never)]
    fn fetch_after<I>(&mut self, cell: usize, sets: &[I], first: usize) {
        self.due = (cell / WORD + 1) * WORD;
        if self.due < self.flags.len() {
            let bits = cells_with(self.flags, self.due / WORD, Flags::HAS_POINTS);
            each_bit(bits).for_each(|bit| prefetch(&sets[self.due + bit - first]));
        }
    }
}

impl<T: Real> Pipeline<T> {
    /// A solver skips the contacts of sleeping bodies, so nothing is fetched unless most have moved.
    #[inline]
    fn read_ahead(&self) -> ReadAhead<'_> {
        let pays = self.registry.is_large() && self.pairs.marks.are_most;
        ReadAhead { flags: &self.pairs.states.flags, due: if pays { 0 } else { usize::MAX } }
    }

    #[inline(always)]
    fn has_parts(&self, cell: usize) -> bool {
        self.pairs.states.flags.as_slice()[cell].has(Flags::HAS_PARTS)
    }

    /// The colliders of a live pair, unless one has been removed.
    #[inline(always)]
    fn handles_at(&self, cell: usize) -> Option<[ColliderHandle; 2]> {
        let (registry, [a, b]) = (&self.registry, self.pairs.slots(cell));
        let (a, b) = (registry.reported_handle(a), registry.reported_handle(b));
        if self.has_removals && !(registry.handles.contains(a.0) && registry.handles.contains(b.0))
        {
            return None;
        }
        Some([a, b])
    }

    #[inline]
    fn touch_at(&self, cell: usize) -> Option<Touch> {
        self.handles_at(cell).map(|_| self.pairs.touch(cell, &self.registry))
    }

    /// The cell of a contact.
    #[inline]
    fn locate(&self, ContactKey { a, b }: ContactKey) -> Option<usize> {
        let cell = self.pairs.list.find(pack(a.0.slot, b.0.slot))?;
        let has_points = self.pairs.states.flags[cell].has(Flags::HAS_POINTS);
        (has_points && self.handles_at(cell) == Some([a, b])).then_some(cell)
    }

    /// The pairs of a collider's slot that have a flag. Until the next update, they may be a removed
    /// collider's.
    #[inline]
    fn cells_of(&self, handle: ColliderHandle, flag: Flags) -> impl Iterator<Item = usize> {
        // No slot has the last number.
        let cells = self.pairs.cells_of(self.registry.slot(handle).unwrap_or(u32::MAX));
        cells.filter(move |&cell| self.pairs.states.flags[cell].has(flag))
    }
}
