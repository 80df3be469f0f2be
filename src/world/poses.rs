//! Moving colliders and bodies.

use super::collider::ColliderData;
use super::collider_list::{ColliderList, LEAST_UNCACHED, SLOTS_AHEAD};
use super::handle::{BodyHandle, ColliderHandle};
use super::pipeline::Pipeline;
use crate::Error;
use crate::compiled::compile_once;
use crate::math::{Pose, Real};

compile_once!(
    Pipeline::<T>::check_loose,
    Pipeline::<T>::set_poses,
    Pipeline::<T>::set_local_pose,
    Pipeline::<T>::set_body_pose,
);

impl<T: Real> Pipeline<T> {
    /// The slot of a collider that is on no body.
    #[inline(always)]
    pub(super) fn loose_slot(&self, handle: ColliderHandle) -> Result<u32, Error> {
        let slot = self.registry.slot(handle)?;
        if self.bodies.handles.len() > 0 && self.registry.body_of(slot).is_some() {
            return Err(Error::Attached);
        }
        Ok(slot)
    }

    /// Fails unless every collider exists and is on no body.
    #[inline(never)]
    pub(super) fn check_loose(&self, poses: &[(ColliderHandle, Pose<T>)]) -> Result<(), Error> {
        poses.iter().try_for_each(|&(handle, _)| self.loose_slot(handle).map(drop))
    }

    /// The list must have passed [`Pipeline::check_loose`].
    #[inline(never)]
    pub(super) fn set_poses(
        &mut self,
        colliders: &mut dyn ColliderList<T>,
        poses: &[(ColliderHandle, Pose<T>)],
    ) {
        let is_large = self.registry.handles.len() >= LEAST_UNCACHED;
        for (index, &(ColliderHandle(handle), pose)) in poses.iter().enumerate() {
            if let Some((ahead, _)) = poses.get(index + SLOTS_AHEAD as usize).filter(|_| is_large) {
                colliders.prefetch_shape(ahead.0.slot);
            }
            self.registry.set_pose(handle.slot, colliders.data_mut(handle.slot), pose);
        }
    }

    #[inline(never)]
    pub(super) fn set_local_pose(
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
    pub(super) fn set_body_pose(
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
