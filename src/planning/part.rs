//! Convex parts that own their shapes.

use alloc::vec;
use alloc::vec::Vec;

use crate::Error;
use crate::convex::Convex;
use crate::math::{Pose, Real, Transform};
use crate::shape::{Compound, CompoundPart, Place, Segment, Shape, ShapeRef};

/// Roundings of a part's [scale](Part::scale) that a conservative test allows for:
/// those of turning, adding and testing a point.
pub(super) const CONSERVATIVE: f64 = 32.0;

/// A convex shape or a half-plane, with its pose.
#[derive(Clone, Debug)]
pub(super) struct Part<T: Real> {
    pub(super) shape: Shape<T>,
    pub(super) pose: Transform<T>,
}

impl<T: Real> Part<T> {
    /// The convex parts of any shape.
    pub(super) fn all_of(shape: Shape<T>, pose: Transform<T>) -> Result<Vec<Self>, Error> {
        let compound = match shape {
            Shape::Chain(chain) => {
                let ends = chain.points().iter().zip(chain.points().iter().cycle().skip(1));
                let count = chain.points().len() - usize::from(!chain.is_closed());
                let part = |(a, b)| Ok(Self { shape: Segment::new(a, b)?.into(), pose });
                return ends.take(count).map(part).collect();
            }
            Shape::Compound(compound) => compound,
            _ if matches!(shape.at(Pose(pose)).0, ShapeRef::Convex(_)) => {
                return Ok(vec![Self { shape, pose }]);
            }
            _ => Compound::new([(shape, Pose::IDENTITY)])?,
        };
        let part = |part: &CompoundPart<T>| Self {
            shape: part.shape.clone(),
            pose: pose.mul(part.pose.0),
        };
        Ok(compound.parts().iter().map(part).collect())
    }

    #[inline(always)]
    pub(super) fn convex(&self) -> Convex<'_, T> {
        match self.shape.at(Pose(self.pose)).0 {
            ShapeRef::Convex(convex) => convex,
            ShapeRef::Concave(_) => unreachable!("concave shapes are flattened"),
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
