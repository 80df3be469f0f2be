//! Moving colliders and bodies.

use super::list::{ColliderList, LEAST_UNCACHED, SLOTS_AHEAD};
use crate::Error;
use crate::broadphase::threads;
use crate::buffers::ensure_len;
use crate::compiled::compile_for_games;
use crate::math::{Aabb, Pose, Real, Vec2};
use crate::world::ColliderData;
use crate::world::pipeline::Pipeline;
use crate::world::{BodyHandle, ColliderHandle};

compile_for_games!(
    Pipeline::<T>::check_loose,
    Pipeline::<T>::set_poses,
    Pipeline::<T>::set_local_pose,
    Pipeline::<T>::set_body_pose,
);

impl<T: Real> Pipeline<T> {
    /// The slot of a collider that is on no body.
    #[inline(always)]
    pub(crate) fn loose_slot(&self, handle: ColliderHandle) -> Result<u32, Error> {
        let slot = self.registry.slot(handle)?;
        if self.bodies.handles.len() > 0 && self.registry.body_of(slot).is_some() {
            return Err(Error::Attached);
        }
        Ok(slot)
    }

    /// Fails unless every collider exists and is on no body.
    #[inline(never)]
    pub(crate) fn check_loose(&self, poses: &[(ColliderHandle, Pose<T>)]) -> Result<(), Error> {
        poses.iter().try_for_each(|&(handle, _)| self.loose_slot(handle).map(drop))
    }

    /// The list must have passed [`Pipeline::check_loose`]. Threads share the work on the boxes.
    #[inline(never)]
    pub(crate) fn set_poses(
        &mut self,
        colliders: &mut (dyn ColliderList<T> + Sync),
        poses: &[(ColliderHandle, Pose<T>)],
    ) {
        let (registry, is_large) = (&mut self.registry, poses.len() >= LEAST_UNCACHED);
        let (shared, operands, margin) = (&*colliders, &registry.operands, registry.margin);
        let boxes = ensure_len(&mut self.buffers.boxes, poses.len(), Aabb::around(Vec2::ZERO));
        threads::map(poses, boxes, threads::count(poses.len()), &|poses, boxes| {
            for (index, (&(handle, pose), bounds)) in poses.iter().zip(boxes).enumerate() {
                if let Some((ahead, _)) =
                    poses.get(index + SLOTS_AHEAD as usize).filter(|_| is_large)
                {
                    shared.prefetch_shape(ahead.0.slot);
                }
                let data = shared.data(handle.0.slot);
                *bounds = if data.pose == pose {
                    operands[handle.index()].bounds
                } else {
                    data.bounds_at(pose, margin)
                };
            }
        });
        for (&(handle, pose), &bounds) in poses.iter().zip(&*boxes) {
            let data = colliders.data_mut(handle.0.slot);
            if data.pose != pose {
                registry.place(handle.0.slot, data, pose, bounds);
            }
        }
    }

    #[inline(never)]
    pub(crate) fn set_local_pose(
        &mut self,
        slot: u32,
        data: &mut ColliderData<T>,
        local_pose: Pose<T>,
    ) -> Result<(), Error> {
        let pose = match self.registry.attachment(slot) {
            Some(attachment) => self.bodies.set_local_pose(attachment, local_pose)?,
            None => local_pose,
        };
        self.registry.set_pose(slot, data, pose);
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn set_body_pose(
        &mut self,
        colliders: &mut dyn ColliderList<T>,
        body: BodyHandle,
        pose: Pose<T>,
    ) -> Result<(), Error> {
        for member in self.bodies.set_pose(body, pose)? {
            let (slot, pose) = (member.collider.0.slot, pose.compose(member.local_pose)?);
            self.registry.set_pose(slot, colliders.data_mut(slot), pose);
        }
        Ok(())
    }
}
