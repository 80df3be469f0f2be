//! What an update reports.

use super::handle::ColliderHandle;
use crate::broadphase::pack;
use crate::math::Real;
use crate::query::{Hit, Manifold};

/// Two solid colliders within the margin of each other.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPair<'w, T: Real, D = ()> {
    /// The collider with the lesser index. Normals point away from it.
    pub a: ColliderHandle,
    /// The collider with the greater index.
    pub b: ColliderHandle,
    /// One manifold for each pair of convex parts within the margin; never empty.
    pub manifolds: &'w [Manifold<T, D>],
}

impl<T: Real, D> Clone for ContactPair<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Real, D> Copy for ContactPair<'_, T, D> {}

impl<T: Real, D> ContactPair<'_, T, D> {
    /// A name for the pair that does not borrow the world.
    #[inline]
    pub fn key(&self) -> ContactKey {
        ContactKey { a: self.a, b: self.b }
    }
}

/// Names the [`ContactPair`] of two colliders. A solver keeps it to write impulses back, with
/// [`contact_mut`](super::CollisionWorld::contact_mut).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContactKey {
    pub(super) a: ColliderHandle,
    pub(super) b: ColliderHandle,
}

impl ContactKey {
    /// The key of two colliders, given in either order.
    #[inline]
    pub fn new(one: ColliderHandle, other: ColliderHandle) -> Self {
        Self { a: one.min(other), b: one.max(other) }
    }

    /// The collider with the lesser index.
    #[inline]
    pub fn a(self) -> ColliderHandle {
        self.a
    }

    /// The collider with the greater index.
    #[inline]
    pub fn b(self) -> ColliderHandle {
        self.b
    }
}

/// A [`ContactPair`] whose points' data can be written.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPairMut<'w, T: Real, D = ()> {
    /// The collider with the lesser index. Normals point away from it.
    pub a: ColliderHandle,
    /// The collider with the greater index.
    pub b: ColliderHandle,
    /// One manifold for each pair of convex parts within the margin; never empty.
    pub manifolds: &'w mut [Manifold<T, D>],
}

/// Two colliders that touch, from the [`Event`] that begins it to the one that ends it.
///
/// Solid colliders begin to touch within half the margin, and a sensor when it overlaps. Either
/// ends only beyond the whole margin, plus rounding, so that jitter makes no events. The margin is
/// the world's, without those of the colliders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Touch {
    /// The collider with the lesser index.
    pub a: ColliderHandle,
    /// The collider with the greater index.
    pub b: ColliderHandle,
    /// Whether either is a sensor.
    pub is_sensor: bool,
}

impl Touch {
    /// The key of its pair in the world's table.
    #[inline]
    pub(crate) fn key(&self) -> u64 {
        pack(self.a.0.slot, self.b.0.slot)
    }
}

/// The start or the end of a [`Touch`]. For each pair, they alternate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// The colliders began to touch.
    Began(Touch),
    /// They parted, a filter now keeps them apart, or one was removed and its handle is stale.
    Ended(Touch),
}

impl Event {
    #[inline]
    pub(crate) fn touch(&self) -> &Touch {
        let (Self::Began(touch) | Self::Ended(touch)) = self;
        touch
    }
}

/// Two colliders, at least one of them [swept](super::Collider::swept), that met on their way from
/// one update to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweptHit<T: Real> {
    /// The touch that this began, or kept from ending.
    pub touch: Touch,
    /// When and where they first met, apart from a floor that one rested on.
    /// The time runs from 0 at the update before to 1 at this one.
    pub hit: Hit<T>,
}
