//! A convex shape, or one part of a concave one, in its place.

use super::{Kind, SupportMap};
use crate::math::{Real, Transform, Vec2, check};

/// A core, a radius and a pose: what every kernel works on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convex<'a, T: Real> {
    pub(crate) kind: Kind<'a, T>,
    pub(crate) radius: T,
    pub(crate) pose: Transform<T>,
}

impl<'a, T: Real> Convex<'a, T> {
    /// `erased` is `shape` again: the first keeps its type, so that its kind is known when inlined.
    #[inline(always)]
    pub(crate) fn of<S: SupportMap<Scalar = T> + ?Sized>(
        shape: &'a S,
        erased: &'a dyn SupportMap<Scalar = T>,
        pose: Transform<T>,
    ) -> Self {
        let kind = match shape.core() {
            Some(core) => core.0,
            None => Kind::General(erased),
        };
        Self { kind, radius: shape.radius().vclamp(T::ZERO, check::greatest_reach()), pose }
    }

    #[inline(always)]
    pub(crate) fn point(at: Vec2<T>) -> Self {
        Self { kind: Kind::Point, radius: T::ZERO, pose: Transform::at(at) }
    }

    #[inline(always)]
    pub(crate) fn moved_to(&self, pose: Transform<T>) -> Self {
        Self { pose, ..*self }
    }

    /// How far the shape reaches from its origin along a unit direction of the world.
    #[inline]
    pub(crate) fn extent(&self, direction: Vec2<T>) -> T {
        let local = self.pose.rotation.inv_apply(direction);
        match self.kind {
            Kind::HalfPlane(normal)
                if normal.dot(local) > T::ZERO && normal.cross(local) == T::ZERO =>
            {
                T::ZERO
            }
            Kind::HalfPlane(_) => check::greatest_reach(),
            kind => kind.support(local).dot(local) + self.radius,
        }
    }
}
