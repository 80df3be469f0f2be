//! Bodies: colliders that move together.

use alloc::vec::Vec;

use super::registry::{Attachment, Registry};
use crate::Error;
use crate::buffers::clone_fields;
use crate::handle::Handles;
use crate::math::{Pose, Real, check};
use crate::world::{BodyHandle, ColliderHandle};

#[derive(Debug, Default)]
pub(crate) struct Body<T: Real> {
    pub(crate) pose: Pose<T>,
    pub(crate) members: Vec<Member<T>>,
}

clone_fields!(Body<T: Real> { pose, members });

/// A collider of a body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member<T: Real> {
    pub(crate) collider: ColliderHandle,
    pub(crate) local_pose: Pose<T>,
}

#[derive(Debug, Default)]
pub(crate) struct Bodies<T: Real> {
    pub(crate) handles: Handles,
    /// By slot. A free slot has a body with no colliders.
    pub(crate) list: Vec<Body<T>>,
}

clone_fields!(Bodies<T: Real> { handles, list });

impl<T: Real> Bodies<T> {
    #[inline]
    pub(crate) fn get(&self, body: BodyHandle) -> Result<&Body<T>, Error> {
        Ok(&self.list[self.handles.slot(body.0)? as usize])
    }

    /// The colliders of a body; none if the handle is stale.
    #[inline]
    pub(crate) fn members(&self, body: BodyHandle) -> &[Member<T>] {
        self.get(body).map_or(&[], |body| &body.members)
    }

    #[inline]
    pub(crate) fn member(&self, attachment: Attachment) -> &Member<T> {
        &self.list[attachment.body.index()].members[attachment.index as usize]
    }

    pub(crate) fn insert(&mut self, pose: Pose<T>) -> BodyHandle {
        let handle = self.handles.insert();
        self.enter(handle.slot, pose);
        BodyHandle(handle)
    }

    /// Enters a body whose handle is live already.
    pub(crate) fn enter(&mut self, slot: u32, pose: Pose<T>) {
        if self.list.len() <= slot as usize {
            self.list.resize_with(slot as usize + 1, Body::default);
        }
        self.list[slot as usize].pose = pose;
    }

    /// Adds a collider to a live body.
    pub(crate) fn attach(&mut self, registry: &mut Registry<T>, body: BodyHandle, new: Member<T>) {
        let members = &mut self.list[body.index()].members;
        let attachment = Attachment { body, index: members.len() as u32 };
        registry.set_attachment(new.collider.0.slot, Some(attachment));
        members.push(new);
    }

    /// Takes a collider off its body, if it has one.
    pub(crate) fn detach(&mut self, registry: &mut Registry<T>, slot: u32) {
        let Some(attachment) = registry.attachment(slot) else { return };
        registry.set_attachment(slot, None);
        let members = &mut self.list[attachment.body.index()].members;
        members.swap_remove(attachment.index as usize);
        if let Some(moved) = members.get(attachment.index as usize) {
            registry.set_attachment(moved.collider.0.slot, Some(attachment));
        }
    }

    /// Moves a body, and returns the colliders that must follow. All of them stay in range.
    pub(crate) fn set_pose(
        &mut self,
        body: BodyHandle,
        pose: Pose<T>,
    ) -> Result<&[Member<T>], Error> {
        let body = &mut self.list[self.handles.slot(body.0)? as usize];
        for member in &body.members {
            check::point("translation", pose.0.apply(member.local_pose.0.translation))?;
        }
        body.pose = pose;
        Ok(&body.members)
    }

    /// Gives a collider a pose in the frame of its body, and returns its pose in the world.
    pub(crate) fn set_local_pose(
        &mut self,
        Attachment { body, index }: Attachment,
        local_pose: Pose<T>,
    ) -> Result<Pose<T>, Error> {
        let body = &mut self.list[body.index()];
        let pose = body.pose.compose(local_pose)?;
        body.members[index as usize].local_pose = local_pose;
        Ok(pose)
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.list.truncate(self.handles.iter().last().map_or(0, |last| last.index() + 1));
        self.list.iter_mut().for_each(|body| body.members.shrink_to_fit());
        self.list.shrink_to_fit();
        self.handles.shrink_to_fit();
    }
}
