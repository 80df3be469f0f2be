//! What the pipeline keeps for each collider, and which have changed since the last update.

use alloc::vec::Vec;

use crate::Error;
use crate::broadphase::{BoxStore, unpack};
use crate::buffers::{clone_fields, ensure_len, prefetch_start};
use crate::compiled::compile_for_games;
use crate::handle::{Handle, Handles};
use crate::math::rows::{Row, each_bit};
use crate::math::{Aabb, Pose, Real, Rotation, Transform, Vec2};
use crate::query::Operand;
use crate::query::reuse::Extent;
use crate::shape::{Shape, ShapeRef};
use crate::world::{BodyHandle, ColliderData, ColliderHandle};

compile_for_games!(Registry::<T>::move_if_elsewhere);

/// A shape is buried in a tile map once it is deeper than this share of a cell.
const BURIED_DEPTH: f64 = 0.125;

/// What the next update must do for the pairs of a slot. Each level implies the lower ones. The
/// values are cumulative masks, so OR gives the greater.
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

/// Where a collider is listed in its body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attachment {
    pub(crate) body: BodyHandle,
    pub(crate) index: u32,
}

/// Each list that is not of slots is by slot.
#[derive(Debug, Default)]
pub(crate) struct Registry<T: Real> {
    pub(crate) handles: Handles,
    /// The generations as of the last update, which are those that its pairs name.
    pub(crate) reported: Vec<u32>,
    /// A disabled collider has none.
    pub(crate) boxes: BoxStore<T>,
    pub(crate) operands: Vec<Operand<T>>,
    pub(crate) changes: Vec<Change>,
    /// Where the sweep of a collider that has a change starts; infinite if it has none.
    starts: Vec<Row<T>>,
    /// Up to the last collider that has been on a body.
    attachments: Vec<Option<Attachment>>,
    /// The slots that have a change.
    pub(crate) changed: Vec<u32>,
    /// Whether any of the changes is to more than a pose.
    pub(crate) has_edits: bool,
    /// The colliders that are not fixed, and how many of those have been moved.
    movable_count: usize,
    moved_count: usize,
    pub(crate) swept_count: usize,
    pub(crate) concave_count: usize,
    /// Counts the edits of tiles, which mark only the colliders near them.
    pub(crate) tile_edits: u32,
    pub(crate) margin: T,
    /// The tolerance of contact reuse; zero if that is off.
    pub(crate) reuse: T,
}

clone_fields!(Registry<T: Real> {
    handles, reported, boxes, operands, changes, starts, attachments, changed, has_edits,
    movable_count, moved_count, swept_count, concave_count, tile_edits, margin, reuse,
});

/// Looking colliders up.
impl<T: Real> Registry<T> {
    /// The slot of a live handle.
    #[inline(always)]
    pub(crate) fn slot(&self, handle: ColliderHandle) -> Result<u32, Error> {
        self.handles.slot(handle.0)
    }

    /// The handle of a filled slot.
    #[inline(always)]
    pub(crate) fn handle(&self, slot: u32) -> ColliderHandle {
        ColliderHandle(self.handles.at(slot))
    }

    /// The handle that a slot had at the last update.
    #[inline(always)]
    pub(crate) fn reported_handle(&self, slot: u32) -> ColliderHandle {
        ColliderHandle(Handle::new(slot, self.reported.as_slice()[slot as usize]))
    }

    #[inline(always)]
    pub(crate) fn attachment(&self, slot: u32) -> Option<Attachment> {
        *self.attachments.get(slot as usize)?
    }

    #[inline]
    pub(crate) fn body_of(&self, slot: u32) -> Option<BodyHandle> {
        self.attachment(slot).map(|attachment| attachment.body)
    }

    #[inline(always)]
    pub(crate) fn change_of_pair(&self, [a, b]: [u32; 2]) -> Change {
        self.changes[a as usize].max(self.changes[b as usize])
    }

    /// Whether it pays to prefetch.
    #[inline(always)]
    pub(crate) fn is_large(&self) -> bool {
        self.operands.len() >= super::LEAST_UNCACHED
    }

    /// Starts to fetch the operands of some of a word's pairs.
    #[inline]
    pub(crate) fn prefetch_operands(&self, keys: &[u64], bits: u64) {
        for bit in each_bit(bits) {
            for slot in unpack(keys[bit]) {
                if let Some(operand) = self.operands.get(slot as usize) {
                    prefetch_start(operand, size_of::<Operand<T>>());
                }
            }
        }
    }

    /// Whether every pair has a collider that has changed, as all have that are not fixed.
    pub(crate) fn have_all_moved(&self) -> bool {
        !self.has_edits && self.moved_count == self.movable_count
    }

    /// Whether the boxes of two colliders overlap.
    #[inline(always)]
    pub(crate) fn overlap(&self, [a, b]: [u32; 2]) -> bool {
        self.operands[a as usize].bounds.intersects(&self.operands[b as usize].bounds)
    }

    /// The same for any two slots. It is false if one is empty or disabled, or both are fixed.
    pub(crate) fn may_overlap(&self, slots: [u32; 2]) -> bool {
        self.boxes.are_candidates(slots) && self.overlap(slots)
    }

    /// Where the sweep of the collider in a slot starts; `None` if it has no change, or has come into
    /// play since the last update.
    #[inline]
    pub(crate) fn start(&self, slot: u32) -> Option<Pose<T>> {
        let start = self.starts[slot as usize];
        (self.changes[slot as usize] != Change::None && start[0] < T::INFINITY)
            .then_some(Pose(Transform::from_row(start)))
    }

    /// A baseline of a concave pair holds only while this stays the same.
    #[inline(always)]
    pub(crate) fn terrain_stamp(&self) -> Row<T> {
        let [high, low] = [self.tile_edits >> 16, self.tile_edits & 0xFFFF];
        [T::of(high.into()), T::of(low.into()), T::ZERO, T::ZERO]
    }
}

/// Changes.
impl<T: Real> Registry<T> {
    pub(super) fn set_attachment(&mut self, slot: u32, attachment: Option<Attachment>) {
        ensure_len(&mut self.attachments, slot as usize + 1, None)[slot as usize] = attachment;
    }

    #[inline]
    pub(crate) fn set_start(&mut self, slot: u32, pose: Option<Pose<T>>) {
        self.starts[slot as usize] = pose.map_or([T::INFINITY; 4], |pose| pose.0.to_row());
    }

    pub(crate) fn insert(&mut self, data: &ColliderData<T>) -> ColliderHandle {
        let handle = self.handles.insert();
        self.enter(handle.slot, data);
        self.mark(handle.slot, Change::Filter);
        self.set_start(handle.slot, Some(data.pose));
        ColliderHandle(handle)
    }

    /// Enters a collider whose handle is live already.
    pub(crate) fn enter(&mut self, slot: u32, data: &ColliderData<T>) {
        self.cover_slots();
        ensure_len(&mut self.operands, slot as usize + 1, Operand::EMPTY);
        ensure_len(&mut self.starts, slot as usize + 1, [T::ZERO; 4]);
        self.count_in(data);
        self.refresh(slot, data);
    }

    /// Makes the lists that every slot is in as long as that of the handles.
    pub(crate) fn cover_slots(&mut self) {
        self.changes.resize(self.handles.generations.len(), Change::None);
        self.reported.resize(self.handles.generations.len(), 0);
    }

    pub(crate) fn remove(&mut self, slot: u32, data: &ColliderData<T>) {
        self.handles.remove(slot);
        self.mark(slot, Change::Filter);
        self.count_out(data);
        if data.is_enabled {
            self.boxes.remove(slot);
        }
    }

    pub(crate) fn count_in(&mut self, data: &ColliderData<T>) {
        self.swept_count += usize::from(data.is_swept);
        self.concave_count += usize::from(!data.is_convex());
        self.movable_count += usize::from(!data.is_fixed);
    }

    pub(crate) fn count_out(&mut self, data: &ColliderData<T>) {
        self.swept_count -= usize::from(data.is_swept);
        self.concave_count -= usize::from(!data.is_convex());
        self.movable_count -= usize::from(!data.is_fixed);
    }

    /// Notes a change, before the collider's operand has a new pose.
    pub(crate) fn mark(&mut self, slot: u32, change: Change) {
        let index = slot as usize;
        if self.changes[index] == Change::None {
            self.changed.push(slot);
            if let Some(operand) = self.operands.get(index) {
                self.starts[index] = operand.pose;
            }
        }
        self.changes[index] = self.changes[index].max(change);
        self.has_edits |= change > Change::Pose;
    }

    /// From here on, the pairs name the colliders that are in their slots now.
    pub(crate) fn report_handles(&mut self) {
        if self.has_edits {
            for &slot in &self.changed {
                self.reported[slot as usize] = self.handles.generations[slot as usize];
            }
        }
    }

    pub(crate) fn forget_changes(&mut self) {
        // Clearing them all is quicker than finding many of them.
        if self.changed.len() > self.changes.len() / 32 {
            self.changes.fill(Change::None);
        } else {
            self.changed.iter().for_each(|&slot| self.changes[slot as usize] = Change::None);
        }
        self.changed.clear();
        (self.has_edits, self.moved_count) = (false, 0);
    }

    /// Moves the collider in a slot, unless it is at `pose` already.
    #[inline(always)]
    pub(crate) fn set_pose(&mut self, slot: u32, data: &mut ColliderData<T>, pose: Pose<T>) {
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
        if data.pose != pose {
            self.place(slot, data, pose, data.bounds_at(pose, self.margin));
        }
    }

    /// Gives a collider a new pose, and the box that goes with it.
    #[inline(always)]
    pub(super) fn place(
        &mut self,
        slot: u32,
        data: &mut ColliderData<T>,
        pose: Pose<T>,
        bounds: Aabb<T>,
    ) {
        let index = slot as usize;
        if self.changes[index] == Change::None {
            (self.changes[index], self.starts[index]) = (Change::Pose, data.pose.0.to_row());
            self.moved_count += usize::from(!data.is_fixed);
            self.changed.push(slot);
        }
        let operand = &mut self.operands[index];
        (data.pose, operand.pose, operand.bounds) = (pose, pose.0.to_row(), bounds);
        if data.is_enabled {
            self.boxes.set(slot, bounds);
        }
    }

    /// Makes the operand and the broadphase agree with a collider's shape and settings.
    pub(crate) fn refresh(&mut self, slot: u32, data: &ColliderData<T>) {
        let operand = operand_of(data, self.margin);
        self.operands[slot as usize] = operand;
        if let Some(old) = self.boxes.get(slot) {
            if data.is_enabled && self.boxes.is_fixed(slot) == data.is_fixed {
                if old != operand.bounds {
                    self.boxes.set(slot, operand.bounds);
                }
                return;
            }
            self.boxes.remove(slot);
        }
        if data.is_enabled {
            self.boxes.insert(slot, operand.bounds, data.is_fixed);
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        let in_use = self.handles.iter().last().map_or(0, |last| last.index() + 1);
        self.operands.truncate(in_use);
        self.starts.truncate(in_use);
        self.attachments.truncate(in_use);
        self.handles.shrink_to_fit();
        self.reported.shrink_to_fit();
        self.boxes.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.changes.shrink_to_fit();
        self.starts.shrink_to_fit();
        self.attachments.shrink_to_fit();
        self.changed.shrink_to_fit();
    }
}

fn operand_of<T: Real>(data: &ColliderData<T>, world_margin: T) -> Operand<T> {
    let (placed, zero) = (data.placed(), T::ZERO);
    let mut operand = Operand {
        pose: data.pose.0.to_row(),
        core: [zero; 4],
        ends: [Extent::of(&placed).reach, zero, zero, zero],
        bounds: data.bounds_at(data.pose, world_margin),
    };
    match (&placed.0, &data.shape) {
        (ShapeRef::Convex(convex), _) => operand.set(convex),
        (_, Shape::TileMap(map)) => {
            let size = map.cell_size();
            operand.set_buried_depth(size.x.vmin(size.y) * T::of(BURIED_DEPTH));
        }
        _ => {}
    }
    operand.core[3] = data.margin;
    operand
}
