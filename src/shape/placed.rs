//! Any shape with a pose: the argument of every query.

use super::{BoundingCircle, Convex, SupportMap};
use crate::math::{Aabb, Pose, Real};

/// A borrowed shape and its pose, as [`Place::at`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a, T: Real>(pub(crate) Body<'a, T>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Body<'a, T: Real> {
    Convex(Convex<'a, T>),
}

impl<T: Real> Placed<'_, T> {
    /// The pose.
    #[inline(always)]
    pub fn pose(&self) -> Pose<T> {
        match &self.0 {
            Body::Convex(convex) => Pose(convex.pose),
        }
    }

    /// The box around the shape, in the world. A half-plane's reaches far beyond [`Real::RANGE`].
    #[inline(always)]
    pub fn aabb(&self) -> Aabb<T> {
        match &self.0 {
            Body::Convex(convex) => convex.aabb(),
        }
    }

    /// A circle around the shape, in the world.
    pub fn bounding_circle(&self) -> BoundingCircle<T> {
        match &self.0 {
            Body::Convex(convex) => convex.bounding_circle(),
        }
    }
}

/// Puts a shape somewhere. Every shape has this, users' own through [`SupportMap`].
pub trait Place<T: Real> {
    /// This shape at `pose`, ready for a query.
    fn at(&self, pose: Pose<T>) -> Placed<'_, T>;
}

impl<S: SupportMap> Place<S::Scalar> for S {
    #[inline(always)]
    fn at(&self, pose: Pose<S::Scalar>) -> Placed<'_, S::Scalar> {
        Placed(Body::Convex(Convex::of(self, self, pose.0)))
    }
}

macro_rules! place_trait_object {
    ($($bound:ident)*) => {
        impl<T: Real> Place<T> for dyn SupportMap<Scalar = T> $(+ $bound)* + '_ {
            #[inline]
            fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
                Placed(Body::Convex(Convex::of(self, self, pose.0)))
            }
        }
    };
}

place_trait_object!();
place_trait_object!(Send);
place_trait_object!(Sync);
place_trait_object!(Send Sync);
