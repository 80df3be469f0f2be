//! Checks a contact against the definition of one.

use nalgebra::{Point2, Vector2};

use super::Fault;
use super::gap::Difference;
use super::judge::{Judge, Measured, number, vector};
use super::part::Part;
use super::precise::{Precise, Vector};
use crate::math::{IntoPoint, Lanes, Real};
use crate::query::Contact;
use crate::shape::Placed;

/// What some library says of two shapes, in the conventions of [`Contact`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Claim<T: Real> {
    /// The gap, or minus the depth.
    pub distance: T,
    /// The unit vector from `a` toward `b`, in the world.
    pub normal: Vector2<T>,
    /// The point on the surface of `a` and that of `b`, in the world, if they are claimed too.
    pub points: Option<[Point2<T>; 2]>,
}

impl<T: Real> Claim<T> {
    /// A signed distance and its normal.
    pub fn new(distance: T, normal: impl IntoPoint<T>) -> Self {
        Self { distance, normal: normal.into_vec2().vector(), points: None }
    }

    /// With a witness point on each shape.
    #[must_use]
    pub fn with_points(self, point_a: impl IntoPoint<T>, point_b: impl IntoPoint<T>) -> Self {
        Self { points: Some([point_a.into_vec2().point(), point_b.into_vec2().point()]), ..self }
    }
}

impl<T: Real> From<Contact<T>> for Claim<T> {
    fn from(contact: Contact<T>) -> Self {
        Self::new(contact.distance, contact.normal).with_points(contact.point_a, contact.point_b)
    }
}

/// Checks that a claim is the contact of two convex shapes, to within the length `tolerance`.
///
/// The distance must be the signed distance, and the gap along the normal must be that distance.
/// Where several contacts are right, any passes.
///
/// # Errors
/// The first [`Fault`] that it finds.
pub fn check_contact<T: Real>(
    a: Placed<T>,
    b: Placed<T>,
    claim: Claim<T>,
    tolerance: T,
) -> Result<(), Fault> {
    let judge = Judge::of_convex(a, b, tolerance)?;
    let claimed = number(claim.distance)?;
    let points = claim.points.map(|[on_a, on_b]| Ok([vector(on_a)?, vector(on_b)?])).transpose()?;
    let (normal, Measured { parts, gap }) = (judge.unit(vector(claim.normal)?)?, judge.whole());

    judge.check_not_too_low(gap, claimed)?;
    let along = parts.gap_along(normal);
    if judge.exceeds(claimed, along) {
        return Err(match judge.exceeds(claimed, parts.gap_along(-normal)) {
            true => Fault::GapTooSmall { claimed: claimed.rounded(), gap: along.rounded() },
            false => Fault::NormalReversed,
        });
    }

    let Some(points) = points else { return Ok(()) };
    let [on_a, on_b] = points.map(|point| point - judge.origins[0]);
    judge.check_foremost("point_a", parts.a, on_a, normal)?;
    judge.check_foremost("point_b", parts.b, on_b, -normal)?;
    check_step(on_b - on_a, normal * claimed, judge.world_slack())?;
    check_step(on_b - on_a, normal * claimed.vclamp(gap.lower, gap.upper), judge.world_slack())
}

/// Checks a bare normal of two convex shapes, such as SAT's axis: a unit vector from `a` toward `b`.
///
/// The gap along it must be within `tolerance` of the signed distance.
///
/// # Errors
/// The [`Fault`], if there is one.
pub fn check_normal<T: Real>(
    a: Placed<T>,
    b: Placed<T>,
    normal: impl IntoPoint<T>,
    tolerance: T,
) -> Result<(), Fault> {
    let judge = Judge::of_convex(a, b, tolerance)?;
    let (normal, whole) = (judge.unit(vector(normal.into_vec2())?)?, judge.whole());
    judge.check_gap_along(normal, whole.parts, whole.gap.lower)
}

/// Checks the step from one witness point to the other.
pub(super) fn check_step(step: Vector, expected: Vector, slack: f64) -> Result<(), Fault> {
    match (step - expected).rounded().length() {
        error if error > slack => Err(Fault::PointsMisaligned { error }),
        _ => Ok(()),
    }
}

/// Checks that a point is at most `slack` outside its shape, and that its `height` over the surface
/// is at most that far below zero.
pub(super) fn check_on_surface(
    name: &'static str,
    outside: Precise,
    height: Precise,
    slack: f64,
) -> Result<(), Fault> {
    match (outside.rounded(), height.rounded()) {
        (distance, _) if distance > slack => Err(Fault::PointOffSurface { name, distance }),
        (_, distance) if distance < -slack => Err(Fault::PointOffSurface { name, distance }),
        _ => Ok(()),
    }
}

impl Judge<'_> {
    /// Checks that the gap along a normal does not fall short of `distance`.
    pub(super) fn check_gap_along(
        &self,
        normal: Vector,
        parts: Difference,
        distance: Precise,
    ) -> Result<(), Fault> {
        let gap = parts.gap_along(normal);
        if !self.exceeds(distance, gap) {
            Ok(())
        } else if self.exceeds(distance, parts.gap_along(-normal)) {
            Err(Fault::WrongNormal { gap: gap.rounded(), distance: distance.rounded() })
        } else {
            Err(Fault::NormalReversed)
        }
    }

    /// Checks that a point is in a part, and as far along `outward` as any.
    fn check_foremost(
        &self,
        name: &'static str,
        part: &Part,
        point: Vector,
        outward: Vector,
    ) -> Result<(), Fault> {
        let point = Part::point(point);
        let parts = Difference::between(part, &point);
        check_on_surface(name, self.gap(parts).lower, parts.gap_along(outward), self.world_slack())
    }
}
