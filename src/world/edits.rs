//! Adding, moving and changing the colliders and bodies of a world.

use alloc::vec::Vec;

use super::collider::{Collider, ColliderData, Groups};
use super::colliders::{Change, ColliderList, LEAST_UNCACHED, SLOTS_AHEAD};
use super::collision_world::CollisionWorld;
use super::handle::{BodyHandle, ColliderHandle};
use crate::Error;
use crate::math::{IntoPoint, Pose, Real, Vec2, check};
use crate::shape::Shape;

/// Colliders. Queries see a change at once; contacts and events follow at the next update.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// Adds a collider that is on no body.
    pub fn insert(&mut self, collider: Collider<T, U>) -> ColliderHandle {
        let handle = self.pipeline.insert(&collider.data);
        self.colliders.insert(handle.0.slot, collider);
        handle
    }

    /// Removes a collider and its contacts, from its body too. The next update ends its touches.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, handle: ColliderHandle) -> Result<Collider<T, U>, Error> {
        let slot = self.pipeline.registry.slot(handle)?;
        let collider = self.colliders.remove(slot);
        self.pipeline.remove(slot, &collider.data);
        Ok(collider)
    }

    /// Moves a collider. Giving it the pose that it has costs the next update nothing.
    ///
    /// # Errors
    /// If the handle is stale, or the collider is attached to a body.
    #[inline]
    pub fn set_pose(&mut self, handle: ColliderHandle, pose: Pose<T>) -> Result<(), Error> {
        let slot = self.pipeline.loose_slot(handle)?;
        if slot as usize >= LEAST_UNCACHED {
            self.colliders.prefetch_shape(slot.wrapping_add(SLOTS_AHEAD));
        }
        self.pipeline.registry.set_pose(slot, &mut self.colliders.get_mut(slot).data, pose);
        Ok(())
    }

    /// Makes a collider's move since the last update a jump: it passes through nothing on the way,
    /// and no [swept](Collider::swept) collider meets it there. A later move starts from here.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn skip_sweep(&mut self, handle: ColliderHandle) -> Result<(), Error> {
        let slot = self.pipeline.registry.slot(handle)?;
        self.pipeline.registry.set_start(slot, Some(self.colliders.get(slot).pose()));
        Ok(())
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
        let shape = shape.into();
        self.edit_shape(handle, |old| {
            *old = shape;
            Ok(())
        })
    }

    /// Changes a collider's shape in place. Its pairs stay, and so does the data of each contact
    /// point that is still there. If `edit` fails, it must have left the shape as it was.
    pub(crate) fn edit_shape(
        &mut self,
        handle: ColliderHandle,
        edit: impl FnOnce(&mut Shape<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let slot = self.pipeline.registry.slot(handle)?;
        let (registry, data) =
            (&mut self.pipeline.registry, &mut self.colliders.get_mut(slot).data);
        registry.count_out(data);
        let outcome = edit(&mut data.shape);
        registry.count_in(data);
        outcome?;
        self.edit(handle, Change::Settings, |_| {})
    }

    /// Sets a collider's [own margin](Collider::with_margin). That costs the next update what a move does.
    ///
    /// # Errors
    /// If the handle is stale, or the margin is negative, not finite or beyond [`Real::RANGE`].
    pub fn set_collider_margin(&mut self, handle: ColliderHandle, margin: T) -> Result<(), Error> {
        let margin = check::length("margin", margin)?;
        if self.get(handle).is_some_and(|collider| collider.margin() == margin) {
            return Ok(());
        }
        self.edit(handle, Change::Pose, |data| data.margin = margin)
    }

    /// Makes a collider [swept](Collider::swept), or not.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_swept(&mut self, handle: ColliderHandle, is_swept: bool) -> Result<(), Error> {
        self.edit(handle, Change::Settings, |data| data.is_swept = is_swept)
    }

    /// Makes a collider [one-way](Collider::one_way).
    ///
    /// # Errors
    /// If the handle is stale, or the direction is zero or not finite.
    pub fn set_one_way(
        &mut self,
        handle: ColliderHandle,
        direction: impl IntoPoint<T>,
    ) -> Result<(), Error> {
        let direction = check::direction("direction", direction)?;
        self.edit(handle, Change::Settings, |data| data.direction = direction)
    }

    /// Makes a collider solid from every side again.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn clear_one_way(&mut self, handle: ColliderHandle) -> Result<(), Error> {
        self.edit(handle, Change::Settings, |data| data.direction = Vec2::ZERO)
    }

    fn edit(
        &mut self,
        handle: ColliderHandle,
        change: Change,
        edit: impl Fn(&mut ColliderData<T>),
    ) -> Result<(), Error> {
        let slot = self.pipeline.registry.slot(handle)?;
        self.pipeline.edit(slot, &mut self.colliders.get_mut(slot).data, change, &edit);
        Ok(())
    }
}

impl<T: Real, U: Send + Sync, D> CollisionWorld<T, U, D> {
    /// Calls [`set_pose`](Self::set_pose) for each item in turn. With the `parallel` feature, a
    /// long list is shared between threads.
    ///
    /// # Errors
    /// If any handle is stale, or any collider is attached to a body. No collider is then moved.
    pub fn set_poses(&mut self, poses: &[(ColliderHandle, Pose<T>)]) -> Result<(), Error> {
        self.pipeline.check_loose(poses)?;
        self.pipeline.set_poses(&mut self.colliders, poses);
        Ok(())
    }
}

/// Filters. A pair that goes on meeting keeps its contacts' data and its touch.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// Sets which colliders a collider meets.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_groups(&mut self, handle: ColliderHandle, groups: Groups) -> Result<(), Error> {
        self.edit(handle, Change::Filter, |data| data.groups = groups)
    }

    /// Makes a collider a sensor, or solid. A touch that changes kind ends and may begin again.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_sensor(&mut self, handle: ColliderHandle, is_sensor: bool) -> Result<(), Error> {
        self.edit(handle, Change::Filter, |data| data.is_sensor = is_sensor)
    }

    /// Makes a collider [fixed](Collider::fixed), or not.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_fixed(&mut self, handle: ColliderHandle, is_fixed: bool) -> Result<(), Error> {
        self.edit(handle, Change::Filter, |data| data.is_fixed = is_fixed)
    }

    /// Switches a collider on or [off](Collider::disabled). It keeps its handle, its settings and
    /// its body. It can be moved while it is off. Nor is a move swept that comes between switching it on and
    /// the next update, unless [`skip_sweep`](Self::skip_sweep) has set a start.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_enabled(&mut self, handle: ColliderHandle, is_enabled: bool) -> Result<(), Error> {
        let was_off = self.get(handle).is_some_and(|collider| !collider.is_enabled());
        self.edit(handle, Change::Filter, |data| data.is_enabled = is_enabled)?;
        if was_off {
            self.pipeline.registry.set_start(handle.0.slot, None);
        }
        Ok(())
    }

    /// Sets whether two colliders may meet. All may, until this switches them off. The other
    /// filters still apply.
    ///
    /// # Errors
    /// If a handle is stale.
    pub fn set_colliders_collide(
        &mut self,
        one: ColliderHandle,
        other: ColliderHandle,
        collide: bool,
    ) -> Result<(), Error> {
        let registry = &self.pipeline.registry;
        let (first, second) = (registry.slot(one)?, registry.slot(other)?);
        if self.pipeline.exclusions.colliders.set(first, second, !collide) {
            self.refilter(one)?;
        }
        Ok(())
    }

    /// Sets whether the colliders of two bodies may meet, as a joint between them needs. All may,
    /// until this switches them off. The other filters still apply, and a body never meets itself.
    ///
    /// # Errors
    /// If a handle is stale.
    pub fn set_bodies_collide(
        &mut self,
        one: BodyHandle,
        other: BodyHandle,
        collide: bool,
    ) -> Result<(), Error> {
        self.pipeline.set_bodies_collide([one, other], collide)
    }

    /// Has the next [`update_with`](Self::update_with) ask its predicate again about each pair of a
    /// collider.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn refilter(&mut self, handle: ColliderHandle) -> Result<(), Error> {
        self.edit(handle, Change::Filter, |_| {})
    }
}

/// Bodies. The colliders of a body move together and never meet each other.
impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// Adds a body with no colliders yet.
    ///
    /// ```
    /// use narrowphase::prelude::*;
    ///
    /// let mut world = CollisionWorld::new();
    /// let hammer = world.insert_body(Pose::IDENTITY);
    /// world.attach(hammer, Collider::new(Rectangle::new([1.0, 0.1])?, Pose::IDENTITY))?;
    /// let head = Collider::new(Rectangle::new([0.2, 0.4])?, Pose::from_translation([1.0, 0.0])?);
    /// let head = world.attach(hammer, head)?;
    /// world.set_body_pose(hammer, Pose::from_translation([0.0, 5.0])?)?;
    /// assert_eq!(world[head].pose().translation(), Vector2::new(1.0, 5.0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn insert_body(&mut self, pose: Pose<T>) -> BodyHandle {
        self.pipeline.bodies.insert(pose)
    }

    /// Adds a collider to a body. The pose that it comes with is in the body's frame.
    ///
    /// # Errors
    /// If the handle is stale, or the collider would be beyond [`Real::RANGE`].
    pub fn attach(
        &mut self,
        body: BodyHandle,
        mut collider: Collider<T, U>,
    ) -> Result<ColliderHandle, Error> {
        let handle = self.pipeline.attach(body, &mut collider.data)?;
        self.colliders.insert(handle.0.slot, collider);
        Ok(handle)
    }

    /// Removes a body, and [removes](Self::remove) and returns its colliders, in the order of
    /// [`colliders_of`](Self::colliders_of).
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_body(&mut self, body: BodyHandle) -> Result<Vec<Collider<T, U>>, Error> {
        let mut removed = Vec::with_capacity(self.pipeline.bodies.get(body)?.members.len());
        while let Some(last) = self.pipeline.bodies.members(body).last() {
            removed.push(self.remove(last.collider)?);
        }
        removed.reverse();
        self.pipeline.exclusions.bodies.remove_slot(body.0.slot);
        self.pipeline.bodies.handles.remove(body.0.slot);
        Ok(removed)
    }

    /// Moves a body and all its colliders.
    ///
    /// # Errors
    /// If the handle is stale, or a collider would be beyond [`Real::RANGE`].
    #[inline]
    pub fn set_body_pose(&mut self, body: BodyHandle, pose: Pose<T>) -> Result<(), Error> {
        self.pipeline.set_body_pose(&mut self.colliders, body, pose)
    }

    /// Moves a collider within the frame of its body, or in the world if it has none.
    ///
    /// # Errors
    /// If the handle is stale, or the collider would be beyond [`Real::RANGE`].
    pub fn set_local_pose(&mut self, handle: ColliderHandle, pose: Pose<T>) -> Result<(), Error> {
        let slot = self.pipeline.registry.slot(handle)?;
        self.pipeline.set_local_pose(slot, &mut self.colliders.get_mut(slot).data, pose)
    }
}
