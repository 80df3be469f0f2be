//! Half-planes.

use nalgebra::Vector2;

use super::{Place, Placed, ShapeRef};
use crate::Error;
use crate::convex::{Convex, Kind};
use crate::math::{IntoPoint, Pose, Real, Vec2, check};

/// Everything on one side of a line through the shape's origin: endless ground.
///
/// Two half-planes that are not back to back overlap without end; queries give them a depth of
/// [`Real::RANGE`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfPlane<T: Real> {
    normal: Vec2<T>,
}

impl<T: Real> HalfPlane<T> {
    /// The half-plane that `normal` points out of. The normal is scaled to unit length.
    ///
    /// # Errors
    /// If the normal is zero or not finite.
    pub fn new(normal: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self { normal: check::direction("normal", normal)? })
    }

    /// The outward unit normal, in the shape's frame.
    pub fn normal(&self) -> Vector2<T> {
        self.normal.vector()
    }
}

impl<T: Real> Place<T> for HalfPlane<T> {
    #[inline(always)]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        Placed(ShapeRef::Convex(Convex {
            kind: Kind::HalfPlane(self.normal),
            radius: T::ZERO,
            pose: pose.0,
        }))
    }
}
