//! Checks answers that are one boolean or one number.

use super::Fault;
use super::gap::{Gap, Path};
use super::judge::{Judge, number};
use super::precise::Precise;
use crate::math::{Lanes, Real};
use crate::shape::Placed;

/// Checks the answer to whether two shapes intersect. They may be concave.
///
/// If the shapes are within `tolerance` of just touching, either answer passes.
///
/// # Errors
/// The [`Fault`], if there is one.
pub fn check_intersects<T: Real>(
    a: Placed<T>,
    b: Placed<T>,
    intersects: bool,
    tolerance: T,
) -> Result<(), Fault> {
    let judge = Judge::new(a, b, tolerance)?;
    let near = judge.nearest(Path::STILL, Precise::ZERO);
    match (intersects, near.first().map(|nearest| nearest.gap)) {
        (true, None) => Err(Fault::FalseOverlap { gap: f64::INFINITY }),
        (true, Some(gap)) if judge.exceeds(gap.lower, Precise::ZERO) => {
            Err(Fault::FalseOverlap { gap: gap.lower.rounded() })
        }
        (true, Some(_)) => Ok(()),
        (false, Some(gap)) if judge.exceeds(Precise::ZERO, gap.upper) => {
            Err(Fault::MissedOverlap { depth: -gap.upper.rounded() })
        }
        (false, _) => judge.check_seams(&near),
    }
}

/// Checks the gap between two shapes, which is zero if they overlap. They may be concave.
///
/// # Errors
/// The [`Fault`], if the gap is off by more than `tolerance`.
pub fn check_distance<T: Real>(
    a: Placed<T>,
    b: Placed<T>,
    distance: T,
    tolerance: T,
) -> Result<(), Fault> {
    let judge = Judge::new(a, b, tolerance)?;
    let Some(&nearest) = judge.nearest(Path::STILL, Precise::ZERO).first() else {
        let fault = Fault::FalseOverlap { gap: f64::INFINITY };
        return if distance == T::INFINITY { Ok(()) } else { Err(fault) };
    };
    let claimed = number(distance)?;
    if judge.exceeds(Precise::ZERO, claimed) {
        return Err(Fault::NegativeDistance { claimed: claimed.rounded() });
    }
    judge.check_within(Gap { upper: nearest.gap.upper.vmax(Precise::ZERO), ..nearest.gap }, claimed)
}

/// Checks the gap between two convex shapes, or minus their depth if they overlap.
///
/// # Errors
/// The [`Fault`], if it is off by more than `tolerance`.
pub fn check_signed_distance<T: Real>(
    a: Placed<T>,
    b: Placed<T>,
    distance: T,
    tolerance: T,
) -> Result<(), Fault> {
    let judge = Judge::of_convex(a, b, tolerance)?;
    judge.check_within(judge.whole().gap, number(distance)?)
}

impl Judge<'_> {
    pub(super) fn check_within(&self, gap: Gap, claimed: Precise) -> Result<(), Fault> {
        self.check_not_too_low(gap, claimed)?;
        if self.exceeds(claimed, gap.upper) {
            let (claimed, distance) = (claimed.rounded(), gap.upper.rounded());
            return Err(Fault::DistanceTooHigh { claimed, distance });
        }
        Ok(())
    }

    pub(super) fn check_not_too_low(&self, gap: Gap, claimed: Precise) -> Result<(), Fault> {
        if self.exceeds(gap.lower, claimed) {
            let (claimed, normal) = (claimed.rounded(), gap.normal.rounded().widen());
            return Err(Fault::DistanceTooLow { claimed, normal, gap: gap.lower.rounded() });
        }
        Ok(())
    }
}
