//! Boxes that allow for rounding, so that the broadphase drops nothing that a query would find.

use crate::convex::{Convex, Kind};
use crate::math::tolerance::{BOUNDS_POSITION, BOUNDS_REACH, roundings};
use crate::math::{Aabb, Real};
use crate::shape::{Placed, ShapeRef};

/// The box around a placed shape, and how far it and the shape's queries may err.
#[derive(Clone, Copy)]
pub(super) struct Bounds<T: Real> {
    tight: Aabb<T>,
    pub(super) padding: T,
}

impl<T: Real> Bounds<T> {
    #[inline(always)]
    pub(super) fn of(shape: Placed<T>) -> Self {
        let (tight, origin) = (shape.aabb(), shape.pose().0.translation);
        let reach = match shape.0 {
            // The one side that its box may have passes exactly through its origin.
            ShapeRef::Convex(Convex { kind: Kind::HalfPlane(_), .. }) => T::ZERO,
            _ => Aabb { min: tight.min - origin, max: tight.max - origin }.scale(),
        };
        let position = Aabb::around(origin).scale();
        Self {
            tight,
            padding: roundings(BOUNDS_REACH, reach) + roundings(BOUNDS_POSITION, position),
        }
    }

    /// A box that holds everything within `distance` of the shape.
    #[inline(always)]
    pub(super) fn grown(self, distance: T) -> Aabb<T> {
        self.tight.grown(distance * (T::ONE + roundings(BOUNDS_REACH, T::ONE)) + self.padding)
    }
}
