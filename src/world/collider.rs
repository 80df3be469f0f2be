//! What a world holds, and how it is named.

use super::bounds::Bounds;
use crate::broadphase::BoxHandle;
use crate::math::{Aabb, Pose, Real};
use crate::shape::{Place, Placed, Shape, if_common};

/// Names a collider in a [`CollisionWorld`](super::CollisionWorld) and in that world's clones. It
/// goes stale when the collider is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderHandle(pub(super) BoxHandle);

impl ColliderHandle {
    /// The collider's slot, for arrays kept beside the world.
    ///
    /// Slots count up from 0 in order of insertion, and that of a removed collider is used again.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.index()
    }
}

/// Which colliders may meet, as one bit for each of 32 groups.
///
/// Two colliders meet only if each is a member of a group that the other meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Groups {
    member_of: u32,
    meets: u32,
}

impl Groups {
    /// A member of every group, which meets every group. This is the default.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);

    /// The groups that a collider is in, and those that it meets.
    pub const fn new(member_of: u32, meets: u32) -> Self {
        Self { member_of, meets }
    }

    /// The groups that the collider is in.
    pub const fn member_of(self) -> u32 {
        self.member_of
    }

    /// The groups that the collider meets.
    pub const fn meets(self) -> u32 {
        self.meets
    }

    /// Whether colliders with these groups meet.
    #[inline]
    pub const fn allows(self, other: Self) -> bool {
        self.member_of & other.meets != 0 && other.member_of & self.meets != 0
    }
}

impl Default for Groups {
    fn default() -> Self {
        Self::ALL
    }
}

/// A shape with a pose, its settings, and a value `U` of the user's.
#[derive(Clone, Debug, PartialEq)]
pub struct Collider<T: Real, U = ()> {
    pub(super) shape: Shape<T>,
    pub(super) pose: Pose<T>,
    pub(super) groups: Groups,
    pub(super) is_fixed: bool,
    pub(super) is_sensor: bool,
    pub(super) user: U,
}

impl<T: Real> Collider<T> {
    /// A solid collider that meets every other.
    pub fn new(shape: impl Into<Shape<T>>, pose: Pose<T>) -> Self {
        let shape = shape.into();
        Self { shape, pose, groups: Groups::ALL, is_fixed: false, is_sensor: false, user: () }
    }
}

impl<T: Real, U> Collider<T, U> {
    /// Makes it scenery, which never meets another fixed collider. It can still be moved.
    #[must_use]
    pub fn fixed(self) -> Self {
        Self { is_fixed: true, ..self }
    }

    /// Makes it a sensor, which has events but no contacts.
    #[must_use]
    pub fn sensor(self) -> Self {
        Self { is_sensor: true, ..self }
    }

    /// Sets which colliders it meets.
    #[must_use]
    pub fn with_groups(self, groups: Groups) -> Self {
        Self { groups, ..self }
    }

    /// Attaches a value, such as the id of an entity or a rigid body.
    #[must_use]
    pub fn with_user<V>(self, user: V) -> Collider<T, V> {
        let Self { shape, pose, groups, is_fixed, is_sensor, user: _ } = self;
        Collider { shape, pose, groups, is_fixed, is_sensor, user }
    }

    /// The shape.
    #[inline]
    pub fn shape(&self) -> &Shape<T> {
        &self.shape
    }

    /// The pose.
    #[inline]
    pub fn pose(&self) -> Pose<T> {
        self.pose
    }

    /// The shape at its pose, for a [`query`](crate::query).
    #[inline(always)]
    pub fn placed(&self) -> Placed<'_, T> {
        self.shape.at(self.pose)
    }

    /// Which colliders it meets.
    #[inline]
    pub fn groups(&self) -> Groups {
        self.groups
    }

    /// Whether it is [`fixed`](Self::fixed).
    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.is_fixed
    }

    /// Whether it is a [`sensor`](Self::sensor).
    #[inline]
    pub fn is_sensor(&self) -> bool {
        self.is_sensor
    }

    /// The user's value.
    #[inline]
    pub fn user(&self) -> &U {
        &self.user
    }

    /// Takes the user's value.
    pub fn into_user(self) -> U {
        self.user
    }

    /// A box that overlaps that of every collider which a query can find within `margin`.
    #[inline(always)]
    pub(super) fn bounds(&self, margin: T) -> Aabb<T> {
        self.bounds_at(self.pose, margin)
    }

    #[inline(always)]
    pub(super) fn bounds_at(&self, pose: Pose<T>, margin: T) -> Aabb<T> {
        if_common!(&self.shape, shape => return Bounds::of(shape.at(pose)).grown(margin * T::HALF));
        self.uncommon_bounds(pose, margin)
    }

    #[inline(never)]
    fn uncommon_bounds(&self, pose: Pose<T>, margin: T) -> Aabb<T> {
        Bounds::of(self.shape.at(pose)).grown(margin * T::HALF)
    }
}
