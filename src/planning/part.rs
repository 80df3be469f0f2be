//! Shapes taken apart into convex parts, which know how wide the seams between them may be.

use alloc::vec;
use alloc::vec::Vec;

use crate::cache::PairCache;
use crate::convex::Convex;
use crate::math::{Pose, Real, Transform, tolerance};
use crate::pair;
use crate::shape::{CompoundPart, Concave, Place, Placed, Shape, ShapeRef, is_flat};

/// Roundings of a part's [scale](Part::scale) that a conservative test allows for: those of turning,
/// adding and testing a point.
pub(super) const CONSERVATIVE: f64 = 32.0;

/// Roundings of a shape's coordinates by which its parts may miss each other, once they are posed.
const SEAM_ROUNDING: f64 = 8.0;

/// A convex shape or a half-plane, with its pose.
#[derive(Clone, Debug)]
pub(super) struct Part<T: Real> {
    pub(super) shape: Shape<T>,
    pub(super) pose: Transform<T>,
    /// How wide a crack may be between it and the other parts of its solid; zero if it stands alone.
    pub(super) seam: T,
    /// What is added to the shape's radius.
    pub(super) margin: T,
}

/// The convex parts of any shape.
pub(super) fn take_apart<T: Real>(shape: &Shape<T>, pose: Transform<T>) -> Vec<Part<T>> {
    let ShapeRef::Concave(Concave { solid, .. }) = shape.at(Pose(pose)).0 else {
        return vec![Part::new(shape.clone(), pose)];
    };
    let scale = solid.bounds().scale() + pose.translation.taxicab_length();
    let seam = solid.seam_width() + tolerance::roundings(SEAM_ROUNDING, scale);
    let part = |CompoundPart { shape, pose: local }| {
        let part = Part::new(shape, pose.mul(local.0));
        // A flat part stands alone, so that a chain or a one-way tile blocks from both sides.
        if is_flat(&part.convex()) { part } else { Part { seam, ..part } }
    };
    solid.convex_parts().into_iter().map(part).collect()
}

impl<T: Real> Part<T> {
    pub(super) fn new(shape: Shape<T>, pose: Transform<T>) -> Self {
        Self { shape, pose, seam: T::ZERO, margin: T::ZERO }
    }

    #[inline(always)]
    pub(super) fn convex(&self) -> Convex<'_, T> {
        match self.shape.at(Pose(self.pose)).0 {
            ShapeRef::Convex(convex) => convex.grown(self.margin),
            ShapeRef::Concave(_) => unreachable!("concave shapes are taken apart"),
        }
    }

    /// The scale of the rounding errors in the part's position.
    pub(super) fn scale(&self) -> T {
        self.pose.translation.taxicab_length() + self.convex().scale()
    }
}

#[inline(always)]
pub(super) fn placed<T: Real>(convex: Convex<'_, T>) -> Placed<'_, T> {
    Placed(ShapeRef::Convex(convex))
}

/// How deep the middle of a shape is inside it. A shape cannot enter a crack narrower than that.
pub(super) fn thickness<T: Real>(convex: &Convex<T>) -> T {
    let middle = Convex::point(convex.center());
    -pair::nearest(convex, &middle, &mut PairCache::default()).point.separation
}
