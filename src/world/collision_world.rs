//! The world: its settings and its update.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Index;

use super::collider::Collider;
use super::colliders::BySlot;
use super::contacts::Column;
use super::handle::{BodyHandle, ColliderHandle};
use super::pipeline::Pipeline;
use crate::Error;
use crate::broadphase::MAX_PAIR_LIMIT;
use crate::buffers::clone_fields;
use crate::math::{Pose, Real, check};
use crate::query::ManifoldSet;

/// Colliders, and the contacts among them from frame to frame.
///
/// `U` is the user's value for each collider, and `D` the user's data for each contact point. A
/// clone goes on exactly as the original would, so it serves as a snapshot for rollback, and
/// [`clone_from`](Clone::clone_from) reuses the memory of an older snapshot.
pub struct CollisionWorld<T: Real, U = (), D = ()> {
    pub(crate) pipeline: Pipeline<T>,
    pub(crate) colliders: BySlot<Collider<T, U>>,
    /// By cell of the table of pairs.
    pub(crate) manifolds: Vec<ManifoldSet<T, D>>,
}

clone_fields!(CollisionWorld<T: Real, U: Clone, D: Clone> { pipeline, colliders, manifolds });

impl<T: Real, U> CollisionWorld<T, U> {
    /// An empty world with no data for contact points. Use `default` to choose a type of data.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<T: Real, U, D> Default for CollisionWorld<T, U, D> {
    fn default() -> Self {
        Self { pipeline: Pipeline::new(), colliders: BySlot::new(), manifolds: Vec::new() }
    }
}

/// Settings.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// Sets how far apart two colliders may be and still have contacts. The default is 0.
    ///
    /// A solver wants about a fiftieth of a body's size. Give a fast collider
    /// [a margin of its own](Collider::with_margin).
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
        let margin = check::length("margin", margin)?;
        self.pipeline.set_settings(&self.colliders, margin, self.contact_reuse());
        Ok(())
    }

    /// How far apart two colliders may be and still have contacts.
    pub fn margin(&self) -> T {
        self.pipeline.registry.margin
    }

    /// Has a pair keep its contact points while it has moved less than `tolerance`, as
    /// [`Manifolds::with_contact_reuse`] describes. The default is 0, which is off.
    ///
    /// It holds for users' shapes too, but not for one-way colliders. A touch never begins or ends
    /// on points that were carried along, so its event may be late by the tolerance.
    ///
    /// # Errors
    /// If the tolerance is negative, not finite or beyond [`Real::RANGE`].
    ///
    /// [`Manifolds::with_contact_reuse`]: crate::query::Manifolds::with_contact_reuse
    pub fn with_contact_reuse(mut self, tolerance: T) -> Result<Self, Error> {
        self.set_contact_reuse(tolerance)?;
        Ok(self)
    }

    /// As [`with_contact_reuse`](Self::with_contact_reuse), for a world in use.
    ///
    /// # Errors
    /// If the tolerance is negative, not finite or beyond [`Real::RANGE`].
    pub fn set_contact_reuse(&mut self, tolerance: T) -> Result<(), Error> {
        let tolerance = check::length("tolerance", tolerance)?;
        self.pipeline.set_settings(&self.colliders, self.margin(), tolerance);
        Ok(())
    }

    /// The tolerance of [contact reuse](Self::with_contact_reuse); 0 if it is off.
    pub fn contact_reuse(&self) -> T {
        self.pipeline.registry.reuse
    }

    /// Sets the most pairs of boxes that may overlap in an [`update`](Self::update), before any
    /// filter. The default is [`DEFAULT_PAIR_LIMIT`], and the most is 2³¹.
    ///
    /// [`DEFAULT_PAIR_LIMIT`]: crate::broadphase::SweepAndPrune::DEFAULT_PAIR_LIMIT
    #[must_use]
    pub fn with_pair_limit(mut self, limit: usize) -> Self {
        self.set_pair_limit(limit);
        self
    }

    /// As [`with_pair_limit`](Self::with_pair_limit), for a world in use.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.pipeline.pair_limit = limit.min(MAX_PAIR_LIMIT);
    }

    /// The most pairs of boxes that may overlap in an [`update`](Self::update).
    pub fn pair_limit(&self) -> usize {
        self.pipeline.pair_limit
    }

    /// Gives back the memory that is kept for colliders and pairs that are gone. No result changes.
    ///
    /// Removed colliders count as pairs until the next update, so call this after it.
    pub fn shrink_to_fit(&mut self) {
        self.colliders.shrink_to_fit();
        let empty = || unreachable!("the table only shrinks");
        self.pipeline.shrink_to_fit(&mut Column { sets: &mut self.manifolds, empty });
    }
}

/// What is in the world.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    #[inline(always)]
    pub(crate) fn registry(&self) -> &super::Registry<T> {
        &self.pipeline.registry
    }

    /// The number of colliders.
    pub fn len(&self) -> usize {
        self.pipeline.registry.handles.len()
    }

    /// Whether there are no colliders.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the handle's collider is still in the world.
    #[inline]
    pub fn contains(&self, handle: ColliderHandle) -> bool {
        self.pipeline.registry.handles.contains(handle.0)
    }

    /// A collider; `None` if the handle is stale. `world[handle]` panics instead.
    #[inline]
    pub fn get(&self, handle: ColliderHandle) -> Option<&Collider<T, U>> {
        self.contains(handle).then(|| self.colliders.get(handle.0.slot))
    }

    /// The user's value of a collider; `None` if the handle is stale.
    pub fn user_mut(&mut self, handle: ColliderHandle) -> Option<&mut U> {
        self.contains(handle).then(|| &mut self.colliders.get_mut(handle.0.slot).user)
    }

    /// Every collider, in order of index.
    pub fn iter(&self) -> impl Iterator<Item = (ColliderHandle, &Collider<T, U>)> {
        let handles = self.pipeline.registry.handles.iter();
        handles.map(|handle| (ColliderHandle(handle), self.colliders.get(handle.slot)))
    }

    /// Every body, in order of index.
    pub fn bodies(&self) -> impl Iterator<Item = BodyHandle> {
        self.pipeline.bodies.handles.iter().map(BodyHandle)
    }

    /// The pose of a body; `None` if the handle is stale.
    #[inline]
    pub fn body_pose(&self, body: BodyHandle) -> Option<Pose<T>> {
        Some(self.pipeline.bodies.get(body).ok()?.pose)
    }

    /// The colliders of a body; none if the handle is stale. They are in order of attachment,
    /// except that the last takes the place of one that is removed.
    #[inline]
    pub fn colliders_of(&self, body: BodyHandle) -> impl ExactSizeIterator<Item = ColliderHandle> {
        self.pipeline.bodies.members(body).iter().map(|member| member.collider)
    }

    /// The body of a collider; `None` if it has none or the handle is stale.
    #[inline]
    pub fn body_of(&self, handle: ColliderHandle) -> Option<BodyHandle> {
        self.pipeline.registry.body_of(self.pipeline.registry.slot(handle).ok()?)
    }

    /// The pose of a collider in the frame of its body, or in the world if it has none; `None` if
    /// the handle is stale.
    pub fn local_pose(&self, handle: ColliderHandle) -> Option<Pose<T>> {
        let collider = self.get(handle)?;
        Some(match self.pipeline.registry.attachment(handle.0.slot) {
            Some(attachment) => self.pipeline.bodies.member(attachment).local_pose,
            None => collider.pose(),
        })
    }
}

impl<T: Real, U: Send + Sync, D: Copy + Default + Send + Sync> CollisionWorld<T, U, D> {
    /// Finds the contacts and the events of the colliders as they are now.
    ///
    /// Its time follows the colliders that have changed and their pairs, however many others there
    /// are. Memory is kept, so a frame like those before it allocates nothing.
    ///
    /// # Errors
    /// If more boxes overlap than the pair limit, or concave pairs have more than four times as many
    /// edges near each other. The contacts and the events of the last update
    /// then stay.
    pub fn update(&mut self) -> Result<(), Error> {
        self.pipeline.update(&self.colliders, &mut |_, _| true, &mut self.manifolds)
    }

    /// As [`update`](Self::update), but two colliders meet only if `predicate` is true for them.
    ///
    /// It is asked when their boxes begin to overlap and the other filters let them meet, the
    /// lesser index first. The answer stands until the boxes part, or until either collider gets a
    /// [`refilter`](Self::refilter) or a change to a setting that filters. If it panics, the world stays
    /// as it was.
    ///
    /// ```
    /// use narrowphase::prelude::*;
    ///
    /// let mut world = CollisionWorld::new();
    /// for team in ["red", "red", "blue"] {
    ///     world.insert(Collider::new(Circle::new(1.0)?, Pose::IDENTITY).with_user(team));
    /// }
    /// world.update_with(|(_, a), (_, b)| a.user() != b.user())?;
    /// assert_eq!(world.contacts().count(), 2);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`update`](Self::update). The predicate may be asked the same again.
    pub fn update_with(
        &mut self,
        mut predicate: impl FnMut(
            (ColliderHandle, &Collider<T, U>),
            (ColliderHandle, &Collider<T, U>),
        ) -> bool,
    ) -> Result<(), Error> {
        let colliders = &self.colliders;
        let ask = &mut |a: ColliderHandle, b: ColliderHandle| {
            predicate((a, colliders.get(a.0.slot)), (b, colliders.get(b.0.slot)))
        };
        self.pipeline.update(colliders, ask, &mut self.manifolds)
    }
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
            .field("bodies", &self.pipeline.bodies.handles.len())
            .field("pairs", &self.pipeline.pairs.live)
            .field("margin", &self.margin())
            .finish_non_exhaustive()
    }
}
