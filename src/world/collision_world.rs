//! The world's public face.

use alloc::vec::Vec;
use core::ops::Index;
use core::{fmt, mem};

use super::page::Settings;
use super::pairs::Pairs;
use super::slots::Slots;
use super::{Collider, ColliderHandle, ContactPair, ContactPairMut, Event, Groups, Touch};
use crate::Error;
use crate::broadphase::{BoxHandle, BoxPair, SweepAndPrune};
use crate::math::{Pose, Real, check};
use crate::shape::Shape;

/// Colliders, and the contacts among them from frame to frame.
///
/// `U` is the user's value for each collider, and `D` the user's data for each contact point. A
/// clone goes on exactly as the original would, so it serves as a snapshot for rollback.
#[derive(Clone)]
pub struct CollisionWorld<T: Real, U = (), D = ()> {
    pub(super) boxes: SweepAndPrune<T>,
    pub(super) slots: Slots<T, U>,
    pairs: Pairs<T, D>,
    events: Vec<Event>,
    margin: T,
    settings: Settings,
    /// Whether `pairs` may name removed colliders.
    has_removals: bool,
    /// Empty between calls.
    #[cfg(feature = "parallel")]
    pub(super) next_bounds: Vec<crate::Aabb<T>>,
}

impl<T: Real, U> CollisionWorld<T, U> {
    /// An empty world with no data for contact points. Use `default` to choose a type of data.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<T: Real, U, D> Default for CollisionWorld<T, U, D> {
    fn default() -> Self {
        Self {
            boxes: SweepAndPrune::new(),
            slots: Slots::new(),
            pairs: Pairs::new(),
            events: Vec::new(),
            margin: T::ZERO,
            settings: Settings::Unchanged,
            has_removals: false,
            #[cfg(feature = "parallel")]
            next_bounds: Vec::new(),
        }
    }
}

/// Settings.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// Sets how far apart two colliders may be and still have contacts. The default is 0.
    ///
    /// A solver wants about a fiftieth of a body's size, or more if bodies are fast.
    ///
    /// # Errors
    /// If the margin is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_margin(mut self, margin: T) -> Result<Self, Error> {
        self.set_margin(margin)?;
        Ok(self)
    }

    /// As [`with_margin`](Self::with_margin), for a world in use.
    ///
    /// # Errors
    /// If the margin is negative, not finite or beyond [`Real::RANGE`].
    pub fn set_margin(&mut self, margin: T) -> Result<(), Error> {
        if check::length("margin", margin)? != self.margin {
            self.margin = margin;
            let handles: Vec<_> = self.boxes.iter().map(|(handle, _)| handle).collect();
            for handle in handles {
                self.boxes.set_aabb(handle, self.slots.change(handle).bounds(margin))?;
            }
        }
        Ok(())
    }

    /// How far apart two colliders may be and still have contacts.
    pub fn margin(&self) -> T {
        self.margin
    }

    /// Sets the most pairs of boxes that may overlap in an [`update`](Self::update), before groups
    /// are looked at. The default is [`SweepAndPrune::DEFAULT_PAIR_LIMIT`], and the most is 2³¹.
    #[must_use]
    pub fn with_pair_limit(mut self, limit: usize) -> Self {
        self.set_pair_limit(limit);
        self
    }

    /// As [`with_pair_limit`](Self::with_pair_limit), for a world in use.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.boxes.set_pair_limit(limit);
    }

    /// The most pairs of boxes that may overlap in an [`update`](Self::update).
    pub fn pair_limit(&self) -> usize {
        self.boxes.pair_limit()
    }
}

/// Colliders. Queries see a change at once; contacts and events follow at the next update.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// Adds a collider.
    pub fn insert(&mut self, collider: Collider<T, U>) -> ColliderHandle {
        let bounds = collider.bounds(self.margin);
        let handle = match collider.is_fixed {
            true => self.boxes.insert_fixed(bounds),
            false => self.boxes.insert(bounds),
        };
        self.slots.insert(handle, collider);
        ColliderHandle(handle)
    }

    /// Removes a collider and its contacts. The next update ends its touches.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, handle: ColliderHandle) -> Result<Collider<T, U>, Error> {
        self.boxes.remove(handle.0)?;
        self.has_removals = true;
        Ok(self.slots.remove(handle.0))
    }

    /// The number of colliders.
    pub fn len(&self) -> usize {
        self.boxes.len()
    }

    /// Whether there are no colliders.
    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    /// Whether the handle's collider is still in the world.
    #[inline]
    pub fn contains(&self, handle: ColliderHandle) -> bool {
        self.boxes.contains(handle.0)
    }

    /// A collider; `None` if the handle is stale. `world[handle]` panics instead.
    #[inline]
    pub fn get(&self, handle: ColliderHandle) -> Option<&Collider<T, U>> {
        self.contains(handle).then(|| self.slots.get(handle.0))
    }

    /// The user's value of a collider; `None` if the handle is stale.
    pub fn user_mut(&mut self, handle: ColliderHandle) -> Option<&mut U> {
        self.contains(handle).then(|| self.slots.user_mut(handle.0))
    }

    /// Every collider, in order of index.
    pub fn iter(&self) -> impl Iterator<Item = (ColliderHandle, &Collider<T, U>)> {
        self.boxes.iter().map(|(handle, _)| (ColliderHandle(handle), self.slots.get(handle)))
    }

    /// Moves a collider. Giving it the pose that it has costs the next update nothing.
    ///
    /// # Errors
    /// If the handle is stale.
    #[inline]
    pub fn set_pose(&mut self, handle: ColliderHandle, pose: Pose<T>) -> Result<(), Error> {
        let handle = self.live(handle)?;
        if self.slots.get(handle).pose == pose {
            return Ok(());
        }
        let collider = self.slots.change(handle);
        collider.pose = pose;
        self.boxes.set_aabb(handle, collider.bounds(self.margin))
    }

    /// Gives a collider another shape. Its touches go on for as long as the new shape touches.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_shape(
        &mut self,
        handle: ColliderHandle,
        shape: impl Into<Shape<T>>,
    ) -> Result<(), Error> {
        let collider = self.slots.change(self.live(handle)?);
        collider.shape = shape.into();
        self.boxes.set_aabb(handle.0, collider.bounds(self.margin))
    }

    /// Sets which colliders a collider meets.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_groups(&mut self, handle: ColliderHandle, groups: Groups) -> Result<(), Error> {
        self.slots.change(self.live(handle)?).groups = groups;
        self.settings = Settings::Changed;
        Ok(())
    }

    /// Makes a collider a sensor, or solid. A touch that changes kind ends and may begin again.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_sensor(&mut self, handle: ColliderHandle, is_sensor: bool) -> Result<(), Error> {
        self.slots.change(self.live(handle)?).is_sensor = is_sensor;
        self.settings = Settings::Changed;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn live(&self, handle: ColliderHandle) -> Result<BoxHandle, Error> {
        if self.contains(handle) { Ok(handle.0) } else { Err(Error::StaleHandle) }
    }
}

impl<T: Real, U: Send + Sync, D: Copy + Default + Send + Sync> CollisionWorld<T, U, D> {
    /// Finds the contacts and the events of the colliders as they are now.
    ///
    /// A pair is computed again only if one of its colliders has changed. Memory is kept, so a
    /// frame like those before it allocates nothing.
    ///
    /// # Errors
    /// If more boxes overlap than the pair limit. The contacts and the events of the last update
    /// then stay.
    pub fn update(&mut self) -> Result<(), Error> {
        let candidates = self.boxes.update()?;
        self.events.clear();
        if self.slots.any_changed() {
            let settings = mem::replace(&mut self.settings, Settings::Unchanged);
            self.pairs.update(candidates, &self.slots, settings, self.margin);
            self.pairs.announce(&mut self.events);
            self.slots.forget_changes();
            self.has_removals = false;
        }
        Ok(())
    }
}

/// What the last update found.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// The pairs of solid colliders within the margin, ordered by the index of `a`, then of `b`.
    #[inline]
    pub fn contacts(&self) -> impl Iterator<Item = ContactPair<'_, T, D>> {
        let are_live = both_live(&self.boxes, self.has_removals);
        self.pairs.contacts().filter(move |pair| are_live(pair.a, pair.b))
    }

    /// As [`contacts`](Self::contacts), for writing the data of their points.
    #[inline]
    pub fn contacts_mut(&mut self) -> impl Iterator<Item = ContactPairMut<'_, T, D>> {
        let are_live = both_live(&self.boxes, self.has_removals);
        self.pairs.contacts_mut().filter(move |pair| are_live(pair.a, pair.b))
    }

    /// The contact of two colliders, given in either order, if they have one.
    pub fn contact_between(
        &self,
        one: ColliderHandle,
        other: ColliderHandle,
    ) -> Option<ContactPair<'_, T, D>> {
        self.pairs.contact(BoxPair::new(self.live(one).ok()?, self.live(other).ok()?))
    }

    /// The touches that began or ended in the last update.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The touches that have begun and not ended, of solids and of sensors, in the order of
    /// [`contacts`](Self::contacts). Those of a removed collider are left out.
    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        let are_live = both_live(&self.boxes, self.has_removals);
        self.pairs.touches().filter(move |touch| are_live(touch.a, touch.b))
    }

    /// The number of pairs that the world keeps: those whose boxes overlap and whose groups meet.
    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }
}

#[inline(always)]
fn both_live<T: Real>(
    boxes: &SweepAndPrune<T>,
    has_removals: bool,
) -> impl Fn(ColliderHandle, ColliderHandle) -> bool {
    move |a, b| !has_removals || (boxes.contains(a.0) && boxes.contains(b.0))
}

impl<T: Real, U, D> Index<ColliderHandle> for CollisionWorld<T, U, D> {
    type Output = Collider<T, U>;

    /// # Panics
    /// If the handle is stale.
    #[inline]
    #[track_caller]
    fn index(&self, handle: ColliderHandle) -> &Collider<T, U> {
        self.get(handle).expect("the handle is stale: its collider was removed")
    }
}

impl<T: Real, U, D> fmt::Debug for CollisionWorld<T, U, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CollisionWorld")
            .field("colliders", &self.len())
            .field("pairs", &self.pair_count())
            .field("margin", &self.margin)
            .finish_non_exhaustive()
    }
}
