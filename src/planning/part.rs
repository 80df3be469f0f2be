//! Shapes taken apart into convex parts, which still know the solid that they make.

use alloc::vec;
use alloc::vec::Vec;

use crate::convex::Convex;
use crate::math::{Pose, Real, Transform, tolerance};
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
}

/// A concave shape with an inside. A motion is tested against it, since a thin robot could slide
/// along a seam between its parts.
#[derive(Clone, Debug)]
pub(super) struct Whole<T: Real> {
    shape: Shape<T>,
    pose: Transform<T>,
}

impl<T: Real> Whole<T> {
    pub(super) fn placed(&self) -> Placed<'_, T> {
        self.shape.at(Pose(self.pose))
    }

    /// Whether a user can list its convex parts, and so make sense of the depth in one.
    pub(super) fn shows_parts(&self) -> bool {
        matches!(self.shape, Shape::Compound(_) | Shape::Polygon(_))
    }
}

/// The convex parts of any shape, and the shape itself if they can have seams.
pub(super) fn take_apart<T: Real>(
    shape: Shape<T>,
    pose: Transform<T>,
) -> (Vec<Part<T>>, Option<Whole<T>>) {
    let ShapeRef::Concave(Concave { solid, .. }) = shape.at(Pose(pose)).0 else {
        return (vec![Part::new(shape, pose)], None);
    };
    let scale = solid.bounds().scale() + pose.translation.taxicab_length();
    let seam = solid.seam_width() + tolerance::roundings(SEAM_ROUNDING, scale);
    let part = |CompoundPart { shape, pose: local }| {
        let part = Part::new(shape, pose.mul(local.0));
        // A flat part stands alone, so that a chain or a one-way tile blocks from both sides.
        if is_flat(&part.convex()) { part } else { Part { seam, ..part } }
    };
    let parts: Vec<_> = solid.convex_parts().into_iter().map(part).collect();
    let has_seams = parts.iter().any(|part| part.seam > T::ZERO);
    (parts, has_seams.then_some(Whole { shape, pose }))
}

impl<T: Real> Part<T> {
    pub(super) fn new(shape: Shape<T>, pose: Transform<T>) -> Self {
        Self { shape, pose, seam: T::ZERO }
    }

    #[inline(always)]
    pub(super) fn convex(&self) -> Convex<'_, T> {
        match self.shape.at(Pose(self.pose)).0 {
            ShapeRef::Convex(convex) => convex,
            ShapeRef::Concave(_) => unreachable!("concave shapes are taken apart"),
        }
    }

    /// The part when the frame that it is in has this pose.
    #[inline(always)]
    pub(super) fn at(&self, frame: Transform<T>) -> Convex<'_, T> {
        self.convex().moved_to(frame.mul(self.pose))
    }

    /// The scale of the rounding errors in the part's position.
    pub(super) fn scale(&self) -> T {
        self.pose.translation.taxicab_length() + self.convex().scale()
    }
}
