//! What an update reports.

use super::ColliderHandle;
use crate::math::Real;
use crate::query::Manifold;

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
/// ends only beyond the whole margin, plus rounding, so that jitter makes no events.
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

/// The start or the end of a [`Touch`]. For each pair, they alternate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// The colliders began to touch.
    Began(Touch),
    /// They parted, their groups no longer meet, or one was removed and its handle is stale.
    Ended(Touch),
}
