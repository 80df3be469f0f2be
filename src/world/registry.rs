//! What the pipeline keeps for each collider, and which have changed since the last update.

use alloc::vec::Vec;

use super::collider::ColliderData;
use super::collider_list::ColliderList;
use super::handle::{BodyHandle, ColliderHandle};
use crate::Error;
use crate::broadphase::{BoxStore, threads};
use crate::buffers::{clone_fields, room};
use crate::compiled::compile_once;
use crate::handle::Handles;
use crate::math::rows::Row;
use crate::math::{Aabb, Pose, Real, Rotation, Transform, Vec2};

compile_once!(Registry::<T>::move_if_elsewhere);

/// What the next update must do for the pairs of a slot. Each includes those before it, and so
/// do its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    None = 0,
    /// Compute their manifolds again.
    Pose = 0b1,
    /// Read the collider's shape and settings again.
    Settings = 0b11,
    /// Decide again whether they may meet. The slot may hold another collider by now, or none.
    Filter = 0b111,
}

impl Change {
    /// Whether either of two slots has a change, in a list by slot.
    #[inline(always)]
    pub(super) fn any(changes: &[Self], [a, b]: [u32; 2]) -> bool {
        (changes[a as usize] as u8 | changes[b as usize] as u8) != 0
    }
}

/// Where a collider is listed in its body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attachment {
    pub(crate) body: BodyHandle,
    pub(crate) index: u32,
}

/// A collider that has been given a new pose, which the registry must be told.
#[derive(Clone, Debug)]
pub(super) struct Move<T: Real> {
    slot: u32,
    /// Its new box; `None` if it is disabled.
    bounds: Option<Aabb<T>>,
}

impl<T: Real> Move<T> {
    /// Moves the collider in a slot, unless it is at `pose` already. `margin` is the world's.
    #[inline(always)]
    pub(super) fn make(
        slot: u32,
        data: &mut ColliderData<T>,
        pose: Pose<T>,
        margin: T,
    ) -> Option<Self> {
        if data.pose == pose {
            return None;
        }
        data.pose = pose;
        Some(Self {
            slot,
            bounds: if data.is_enabled { Some(data.bounds_at(pose, margin)) } else { None },
        })
    }
}

#[derive(Debug)]
pub(crate) struct Registry<T: Real> {
    pub(crate) handles: Handles,
    /// By slot. A disabled collider has none.
    pub(super) boxes: BoxStore<T>,
    /// By slot.
    pub(crate) changes: Vec<Change>,
    /// By slot, the poses as of the last update. Sweeps start from them. An update renews them
    /// before its narrowphase, which reads them for every pair.
    pub(super) poses: Vec<Row<T>>,
    /// By slot, up to the last collider that has been on a body.
    attachments: Vec<Option<Attachment>>,
    /// The slots that have a change.
    pub(super) changed: Vec<u32>,
    /// Whether any of the changes is to more than a pose.
    pub(super) has_edits: bool,
    pub(crate) margin: T,
    /// The tolerance of contact reuse; zero if that is off.
    pub(crate) reuse: T,
    pub(super) swept_count: usize,
}

clone_fields!(Registry<T: Real> {
    handles, boxes, changes, poses, attachments, changed, has_edits, margin, reuse, swept_count,
});

impl<T: Real> Registry<T> {
    pub(super) fn new() -> Self {
        Self {
            handles: Handles::default(),
            boxes: BoxStore::new(),
            changes: Vec::new(),
            poses: Vec::new(),
            attachments: Vec::new(),
            changed: Vec::new(),
            has_edits: false,
            margin: T::ZERO,
            reuse: T::ZERO,
            swept_count: 0,
        }
    }

    /// The slot of a live handle.
    #[inline(always)]
    pub(crate) fn slot(&self, handle: ColliderHandle) -> Result<u32, Error> {
        self.handles.slot(handle.0)
    }

    /// The handle of a filled slot.
    #[inline(always)]
    pub(super) fn handle(&self, slot: u32) -> ColliderHandle {
        ColliderHandle(self.handles.at(slot))
    }

    #[inline(always)]
    pub(crate) fn attachment(&self, slot: u32) -> Option<Attachment> {
        *self.attachments.get(slot as usize)?
    }

    pub(super) fn set_attachment(&mut self, slot: u32, attachment: Option<Attachment>) {
        room(&mut self.attachments, slot as usize + 1, None)[slot as usize] = attachment;
    }

    #[inline]
    pub(crate) fn body_of(&self, slot: u32) -> Option<BodyHandle> {
        self.attachment(slot).map(|attachment| attachment.body)
    }

    #[inline(always)]
    pub(super) fn change_of(&self, slot: u32) -> Change {
        self.changes[slot as usize]
    }

    /// Where the sweep of the collider in a slot starts.
    #[inline]
    pub(crate) fn start(&self, slot: u32) -> Pose<T> {
        Pose(Transform::from_row(self.poses[slot as usize]))
    }

    #[inline]
    pub(crate) fn set_start(&mut self, slot: u32, pose: Pose<T>) {
        self.poses[slot as usize] = pose.0.to_row();
    }

    pub(super) fn insert(&mut self, data: &ColliderData<T>) -> ColliderHandle {
        let handle = self.handles.insert();
        self.enter(handle.slot, data);
        self.mark(handle.slot, Change::Filter);
        ColliderHandle(handle)
    }

    /// Enters a collider whose handle is live already.
    pub(crate) fn enter(&mut self, slot: u32, data: &ColliderData<T>) {
        self.cover_slots();
        room(&mut self.poses, slot as usize + 1, [T::ZERO; 4]);
        self.set_start(slot, data.pose);
        self.swept_count += usize::from(data.is_swept);
        self.refresh_box(slot, data);
    }

    /// Makes the list of changes as long as that of the handles.
    pub(crate) fn cover_slots(&mut self) {
        self.changes.resize(self.handles.generations.len(), Change::None);
    }

    pub(super) fn remove(&mut self, slot: u32, data: &ColliderData<T>) {
        self.handles.remove(slot);
        self.mark(slot, Change::Filter);
        self.swept_count -= usize::from(data.is_swept);
        if data.is_enabled {
            self.boxes.remove(slot);
        }
    }

    /// Notes a change.
    #[inline(always)]
    pub(crate) fn mark(&mut self, slot: u32, change: Change) {
        let before = self.change_of(slot);
        self.changes[slot as usize] = before.max(change);
        self.has_edits |= change > Change::Pose;
        if before == Change::None {
            self.changed.push(slot);
        }
    }

    /// Takes over the poses of the colliders that have changed.
    pub(super) fn renew_poses(&mut self, colliders: &(dyn ColliderList<T> + Sync)) {
        let Self { changed, poses, .. } = self;
        if threads::count(changed.len()) == 1 {
            return colliders.copy_poses(changed, 0, poses);
        }
        let middle = poses.len() / 2;
        let (lower, upper) = poses.split_at_mut(middle);
        threads::join(
            || colliders.copy_poses(changed, 0, lower),
            || colliders.copy_poses(changed, middle, upper),
        );
    }

    pub(super) fn forget_changes(&mut self) {
        // Clearing them all is quicker than finding many of them.
        if self.changed.len() > self.changes.len() / 32 {
            self.changes.fill(Change::None);
        } else {
            self.changed.iter().for_each(|&slot| self.changes[slot as usize] = Change::None);
        }
        self.changed.clear();
        self.has_edits = false;
    }

    /// Moves the collider in a slot, unless it is at `pose` already.
    #[inline(always)]
    pub(super) fn set_pose(&mut self, slot: u32, data: &mut ColliderData<T>, pose: Pose<T>) {
        self.move_if_elsewhere(slot, data, pose.0.translation, pose.0.rotation);
    }

    /// A pose in two halves is passed in registers. In memory it would stall on store forwarding.
    #[inline(never)]
    fn move_if_elsewhere(
        &mut self,
        slot: u32,
        data: &mut ColliderData<T>,
        translation: Vec2<T>,
        rotation: Rotation<T>,
    ) {
        let pose = Pose(Transform { translation, rotation });
        if let Some(made) = Move::make(slot, data, pose, self.margin) {
            self.note_move(made);
        }
    }

    #[inline(always)]
    pub(super) fn note_move(&mut self, Move { slot, bounds }: Move<T>) {
        self.mark(slot, Change::Pose);
        if let Some(bounds) = bounds {
            self.boxes.set(slot, bounds);
        }
    }

    /// Makes the broadphase agree with a collider's shape and settings.
    pub(super) fn refresh_box(&mut self, slot: u32, data: &ColliderData<T>) {
        let bounds = data.bounds_at(data.pose, self.margin);
        if self.boxes.get(slot).is_some() {
            if data.is_enabled && self.boxes.is_fixed(slot) == data.is_fixed {
                return self.boxes.set(slot, bounds);
            }
            self.boxes.remove(slot);
        }
        if data.is_enabled {
            self.boxes.insert(slot, bounds, data.is_fixed);
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        let in_use = self.handles.iter().last().map_or(0, |last| last.index() + 1);
        self.poses.truncate(in_use);
        self.attachments.truncate(in_use);
        self.handles.shrink_to_fit();
        self.boxes.shrink_to_fit();
        self.changes.shrink_to_fit();
        self.poses.shrink_to_fit();
        self.attachments.shrink_to_fit();
        self.changed.shrink_to_fit();
    }
}
