//! Any shape with a pose: the argument of every query.

use super::{Concave, Solid};
use crate::Error;
use crate::compiled::compile_once;
use crate::convex::{BoundingCircle, Convex, Kind, SupportMap};
use crate::math::{Aabb, Pose, Real, Transform};

compile_once!(Placed::<T>::any_aabb);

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

    /// Refuses a shape, before it is taken apart, whose parts would take a list of `count` past `limit`.
    pub(crate) fn check_room(
        &self,
        name: &'static str,
        count: usize,
        limit: usize,
    ) -> Result<(), Error> {
        match self {
            Self::Concave(it) if it.solid.has_more_parts_than(limit.saturating_sub(count)) => {
                Err(Error::TooMany { argument: name.into(), limit })
            }
            _ => Ok(()),
        }
    }

    /// Visits the convex parts, in the world, until one fails. A convex shape is its own one part.
    pub(crate) fn try_for_each_part<E>(
        &self,
        mut visit: impl FnMut(&Convex<T>) -> Result<(), E>,
    ) -> Result<(), E> {
        match self {
            Self::Convex(convex) => visit(convex),
            Self::Concave(Concave { solid, pose }) => solid
                .convex_parts()
                .iter()
                .try_for_each(|part| visit(&part.as_convex().moved_to(pose.mul(part.pose.0)))),
        }
    }
}

impl<'a, T: Real> Placed<'a, T> {
    #[inline]
    pub(super) fn of_solid(solid: &'a dyn Solid<T>, pose: Pose<T>) -> Self {
        Self(ShapeRef::Concave(Concave { solid, pose: pose.0 }))
    }

    /// The pose.
    #[inline(always)]
    pub fn pose(&self) -> Pose<T> {
        Pose(self.0.pose())
    }

    /// The box around the shape, in the world.
    ///
    /// That of a turned concave shape may be loose. A half-plane's reaches beyond [`Real::RANGE`].
    #[inline(always)]
    pub fn aabb(&self) -> Aabb<T> {
        match &self.0 {
            ShapeRef::Convex(it) if has_quick_box(&it.kind) => it.aabb_inlined(),
            ShapeRef::Concave(concave) => concave.aabb(),
            ShapeRef::Convex(_) => { *self }.any_aabb(),
        }
    }

    #[inline(never)]
    fn any_aabb(&self) -> Aabb<T> {
        self.0.aabb()
    }

    /// A circle around the shape, in the world.
    #[inline(always)]
    pub fn bounding_circle(&self) -> BoundingCircle<T> {
        match &self.0 {
            ShapeRef::Convex(convex) => convex.bounding_circle(),
            ShapeRef::Concave(concave) => concave.bounding_circle(),
        }
    }
}

/// Whether the box of a core takes less time than a call.
#[inline(always)]
fn has_quick_box<T: Real>(kind: &Kind<T>) -> bool {
    match kind {
        Kind::Polygon(core) => core.is_small(),
        _ => matches!(kind, Kind::Point | Kind::Segment(_) | Kind::Rectangle(_)),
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
