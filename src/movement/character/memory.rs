//! What a character knows from its last step.

use smallvec::SmallVec;

use crate::math::{Real, Transform, Vec2};
use crate::world::ColliderHandle;

/// A collider, and where it was. The poses that a world keeps are those of its last update, which may be
/// older or newer than a character's last step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neighbour<T> {
    pub(crate) collider: ColliderHandle,
    pub(crate) pose: Transform<T>,
}

/// A place on a surface, in the collider's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footing<T> {
    pub(crate) collider: ColliderHandle,
    pub(crate) part: u32,
    pub(crate) point: Vec2<T>,
    pub(crate) normal: Vec2<T>,
}

/// A collider that stands on the character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rider {
    pub(crate) collider: ColliderHandle,
    pub(crate) stage: RiderStage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub(crate) enum RiderStage {
    /// It has just come, and may only be passing.
    Landed,
    Riding,
    /// It has missed a step.
    Late,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Memory<T: Real> {
    /// Where the step ended.
    pub(crate) position: Option<Vec2<T>>,
    pub(crate) floor: Option<Footing<T>>,
    /// How far the floor had moved.
    pub(crate) carry: Vec2<T>,
    /// The one-way floor that it is dropping through.
    pub(crate) dropped: Option<Footing<T>>,
    pub(crate) wants_to_drop: bool,
    /// Whether it was partway through a one-way surface.
    pub(crate) is_inside: bool,
    /// The sides of the colliders that it is crushed by.
    pub(crate) crushers: SmallVec<[Footing<T>; 4]>,
    pub(crate) riders: SmallVec<[Rider; 4]>,
    /// The colliders that were near, in order. The floor is one of them.
    pub(crate) neighbours: SmallVec<[Neighbour<T>; 32]>,
}

impl<T: Real> Memory<T> {
    pub(super) fn pose_of(&self, collider: ColliderHandle) -> Option<Transform<T>> {
        self.neighbours.iter().find(|it| it.collider == collider).map(|it| it.pose)
    }
}
