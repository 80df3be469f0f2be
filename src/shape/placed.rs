//! Any shape with a pose: the argument of every query.

use super::{Concave, Part};
use crate::compiled::compile_once;
use crate::convex::{BoundingCircle, Convex, SupportMap};
use crate::math::{Aabb, Pose, Real, Transform};

compile_once!(Placed::<T>::aabb);

/// A borrowed shape and its pose, as [`Place::at`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a, T: Real>(pub(crate) ShapeRef<'a, T>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum ShapeRef<'a, T: Real> {
    Convex(Convex<'a, T>),
    Concave(Concave<'a, T>),
}

impl<'a, T: Real> ShapeRef<'a, T> {
    #[inline(always)]
    pub(crate) fn pose(&self) -> Transform<T> {
        match self {
            Self::Convex(convex) => convex.pose,
            Self::Concave(concave) => concave.pose,
        }
    }

    #[inline(always)]
    pub(crate) fn moved_to(&self, pose: Transform<T>) -> Self {
        match *self {
            Self::Convex(convex) => Self::Convex(convex.moved_to(pose)),
            Self::Concave(concave) => Self::Concave(concave.moved_to(pose)),
        }
    }

    #[inline(always)]
    pub(crate) fn aabb(&self) -> Aabb<T> {
        match self {
            Self::Convex(convex) => convex.aabb(),
            Self::Concave(concave) => concave.aabb(),
        }
    }

    pub(crate) fn part_count(&self) -> usize {
        match self {
            Self::Convex(_) => 1,
            Self::Concave(concave) => concave.part_count(),
        }
    }

    /// [`Concave::part`], where a convex shape is its own one part.
    pub(crate) fn part(&self, id: u32) -> Part<'a, T> {
        match self {
            Self::Convex(convex) => Part { id, convex: *convex, front: None },
            Self::Concave(concave) => concave.part(id),
        }
    }

    /// [`Concave::search`], where a convex shape is its own one part and is always visited.
    pub(crate) fn search(
        &self,
        limit: T,
        key: &dyn Fn(&Aabb<T>) -> T,
        visit: &mut dyn FnMut(Part<'a, T>, T) -> T,
    ) -> T {
        match self {
            Self::Convex(_) => visit(self.part(0), limit),
            Self::Concave(concave) => concave.search(limit, key, visit),
        }
    }
}

impl<T: Real> Placed<'_, T> {
    /// The pose.
    #[inline(always)]
    pub fn pose(&self) -> Pose<T> {
        Pose(self.0.pose())
    }

    /// The box around the shape, in the world.
    ///
    /// That of a turned concave shape may be loose. A half-plane's reaches beyond [`Real::RANGE`].
    #[inline(never)]
    pub fn aabb(&self) -> Aabb<T> {
        self.0.aabb()
    }

    /// A circle around the shape, in the world.
    pub fn bounding_circle(&self) -> BoundingCircle<T> {
        match &self.0 {
            ShapeRef::Convex(convex) => convex.bounding_circle(),
            ShapeRef::Concave(concave) => concave.bounding_circle(),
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
        Placed(ShapeRef::Convex(Convex::of(self, self, pose.0)))
    }
}

macro_rules! place_trait_object {
    ($($bound:ident)*) => {
        impl<T: Real> Place<T> for dyn SupportMap<Scalar = T> $(+ $bound)* + '_ {
            #[inline]
            fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
                Placed(ShapeRef::Convex(Convex::of(self, self, pose.0)))
            }
        }
    };
}

place_trait_object!();
place_trait_object!(Send);
place_trait_object!(Sync);
place_trait_object!(Send Sync);
