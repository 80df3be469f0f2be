//! Moving many colliders in one call.

use super::{ColliderHandle, CollisionWorld};
use crate::Error;
use crate::math::{Pose, Real};

/// With fewer colliders, waking other threads costs more than it saves.
#[cfg(feature = "parallel")]
const LEAST_PARALLEL: usize = 16_384;

impl<T: Real, U: Send + Sync, D> CollisionWorld<T, U, D> {
    /// Calls [`set_pose`](Self::set_pose) for each item in turn. With the `parallel` feature, the
    /// bounds of a long list are computed on several threads.
    ///
    /// # Errors
    /// If any handle is stale. No collider is then moved.
    pub fn set_poses(&mut self, poses: &[(ColliderHandle, Pose<T>)]) -> Result<(), Error> {
        poses.iter().try_for_each(|&(handle, _)| self.live(handle).map(drop))?;
        #[cfg(feature = "parallel")]
        if poses.len() >= LEAST_PARALLEL {
            return self.set_poses_in_parallel(poses);
        }
        poses.iter().try_for_each(|&(handle, pose)| self.set_pose(handle, pose))
    }

    #[cfg(feature = "parallel")]
    fn set_poses_in_parallel(&mut self, poses: &[(ColliderHandle, Pose<T>)]) -> Result<(), Error> {
        use rayon::prelude::*;

        let (margin, slots) = (self.margin(), &self.slots);
        let bounds =
            poses.par_iter().map(|&(handle, pose)| slots.get(handle.0).bounds_at(pose, margin));
        bounds.collect_into_vec(&mut self.next_bounds);
        for (&(ColliderHandle(handle), pose), bounds) in
            poses.iter().zip(self.next_bounds.drain(..))
        {
            if self.slots.get(handle).pose != pose {
                self.slots.change(handle).pose = pose;
                self.boxes.set_aabb(handle, bounds)?;
            }
        }
        Ok(())
    }
}
