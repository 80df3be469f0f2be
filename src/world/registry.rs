//! The colliders as the pipeline sees them, and which have changed since the last update.

use alloc::vec::Vec;

use super::by_slot::BySlot;
use super::collider::ColliderData;
use super::handle::{BodyHandle, ColliderHandle};
use crate::Error;
use crate::broadphase::BoxStore;
use crate::buffers::clone_fields;
use crate::compiled::compile_once;
use crate::handle::Handles;
use crate::math::rows::Row;
use crate::math::{Aabb, Pose, Real, Rotation, Transform, Vec2};

compile_once!(Registry::<T>::move_if_elsewhere);

/// What the next update must do for the pairs of a slot. Each includes those before it, and so
/// do its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Change {
    None = 0,
    /// Compute their manifolds again.
    Pose = 0b1,
    /// Read the collider's shape and settings again.
    Settings = 0b11,
    /// Decide again whether they may meet. The slot may hold another collider by now, or none.
    Filter = 0b111,
}

/// What the pipeline knows of a collider. It starts on a cache line, as a frame reads it at random.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Record<T: Real> {
    /// A copy of what the world's [`Collider`](super::Collider) has.
    pub(crate) data: ColliderData<T>,
    pub(crate) attachment: Option<Attachment>,
    /// If the collider has changed, its pose at the last update: where its sweep starts.
    pub(crate) start: Pose<T>,
}

/// Where a collider is listed in its body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attachment {
    pub(crate) body: BodyHandle,
    pub(crate) index: u32,
}

#[derive(Debug)]
pub(crate) struct Registry<T: Real> {
    pub(crate) handles: Handles,
    pub(crate) records: BySlot<Record<T>>,
    /// By slot. A disabled collider has none.
    pub(super) boxes: BoxStore<T>,
    /// By slot.
    pub(crate) changes: Vec<Change>,
    /// By slot: the records' poses again, close together, as a frame reads them for every pair.
    pub(crate) poses: Vec<Row<T>>,
    /// The slots that have a change.
    pub(super) changed: Vec<u32>,
    pub(crate) margin: T,
    /// The tolerance of contact reuse; zero if that is off.
    pub(crate) reuse: T,
    pub(super) swept_count: usize,
}

clone_fields!(Registry<T: Real> {
    handles, records, boxes, changes, poses, changed, margin, reuse, swept_count,
});

impl<T: Real> Registry<T> {
    pub(super) fn new() -> Self {
        Self {
            handles: Handles::default(),
            records: BySlot::new(),
            boxes: BoxStore::new(),
            changes: Vec::new(),
            poses: Vec::new(),
            changed: Vec::new(),
            margin: T::ZERO,
            reuse: T::ZERO,
            swept_count: 0,
        }
    }

    /// The slot of a live handle.
    #[inline(always)]
    pub(super) fn slot(&self, handle: ColliderHandle) -> Result<u32, Error> {
        self.handles.slot(handle.0)
    }

    /// The handle of a filled slot.
    #[inline(always)]
    pub(super) fn handle(&self, slot: u32) -> ColliderHandle {
        ColliderHandle(self.handles.at(slot))
    }

    /// The collider in a filled slot.
    #[inline(always)]
    pub(super) fn get(&self, slot: u32) -> &ColliderData<T> {
        &self.records.get(slot).data
    }

    #[inline]
    pub(super) fn body_of(&self, slot: u32) -> Option<BodyHandle> {
        self.records.get(slot).attachment.map(|attachment| attachment.body)
    }

    #[inline(always)]
    pub(super) fn change_of(&self, slot: u32) -> Change {
        self.changes[slot as usize]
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
        self.poses[slot as usize] = data.pose.0.to_row();
        self.records
            .insert(slot, Record { data: data.clone(), attachment: None, start: data.pose });
        self.swept_count += usize::from(data.is_swept);
        self.refresh_box(slot);
    }

    /// Makes the lists by slot as long as that of the handles.
    pub(crate) fn cover_slots(&mut self) {
        self.changes.resize(self.handles.generations.len(), Change::None);
        self.poses.resize(self.handles.generations.len(), [T::ZERO; 4]);
    }

    pub(super) fn remove(&mut self, slot: u32) {
        let data = self.records.remove(slot).data;
        self.handles.remove(slot);
        self.mark(slot, Change::Filter);
        self.swept_count -= usize::from(data.is_swept);
        if data.is_enabled {
            self.boxes.remove(slot);
        }
    }

    /// Notes a change. Returns whether it is the slot's first since the last update.
    #[inline(always)]
    pub(crate) fn mark(&mut self, slot: u32, change: Change) -> bool {
        let before = self.change_of(slot);
        self.changes[slot as usize] = before.max(change);
        if before == Change::None {
            self.changed.push(slot);
        }
        before == Change::None
    }

    /// Notes that the collider in a slot is about to change, and returns it.
    #[inline(always)]
    pub(super) fn change(&mut self, slot: u32, change: Change) -> &mut ColliderData<T> {
        let is_first = self.mark(slot, change);
        let record = self.records.get_mut(slot);
        if is_first {
            record.start = record.data.pose;
        }
        &mut record.data
    }

    pub(super) fn forget_changes(&mut self) {
        for slot in self.changed.drain(..) {
            self.changes[slot as usize] = Change::None;
        }
    }

    /// Moves a collider, unless it is at `pose` already. Returns whether it has moved.
    #[inline(always)]
    pub(super) fn set_pose(&mut self, slot: u32, pose: Pose<T>) -> bool {
        self.move_if_elsewhere(slot, pose.0.translation, pose.0.rotation)
    }

    /// A pose in two halves is passed in registers. In memory it would stall on store forwarding.
    #[inline(never)]
    fn move_if_elsewhere(
        &mut self,
        slot: u32,
        translation: Vec2<T>,
        rotation: Rotation<T>,
    ) -> bool {
        let (pose, margin) = (Pose(Transform { translation, rotation }), self.margin);
        self.move_to(slot, pose, |data| data.bounds_at(pose, margin))
    }

    /// [`Registry::set_pose`], where `bounds` gives the collider's box at that pose.
    #[inline(always)]
    pub(super) fn move_to(
        &mut self,
        slot: u32,
        pose: Pose<T>,
        bounds: impl FnOnce(&ColliderData<T>) -> Aabb<T>,
    ) -> bool {
        let (record, change) = (self.records.get_mut(slot), &mut self.changes[slot as usize]);
        if record.data.pose == pose {
            return false;
        }
        if *change == Change::None {
            (*change, record.start) = (Change::Pose, record.data.pose);
            self.changed.push(slot);
        }
        (record.data.pose, self.poses[slot as usize]) = (pose, pose.0.to_row());
        if record.data.is_enabled {
            self.boxes.set(slot, bounds(&record.data));
        }
        true
    }

    /// Takes over a collider's new shape and settings.
    pub(super) fn replace(&mut self, slot: u32, change: Change, data: &ColliderData<T>) {
        let old = core::mem::replace(self.change(slot, change), data.clone());
        self.swept_count =
            self.swept_count + usize::from(data.is_swept) - usize::from(old.is_swept);
        self.refresh_box(slot);
    }

    /// Makes the broadphase agree with a collider's shape and settings.
    pub(super) fn refresh_box(&mut self, slot: u32) {
        let data = &self.records.get(slot).data;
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
        self.handles.shrink_to_fit();
        self.records.shrink_to_fit();
        self.boxes.shrink_to_fit();
        self.changes.shrink_to_fit();
        self.poses.shrink_to_fit();
        self.changed.shrink_to_fit();
    }
}
