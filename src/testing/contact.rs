//! Checks a contact against the definition of one.

use nalgebra::{Point2, Vector2};

use super::Fault;
use super::sampler::{SupportSampler, widest_gap};
use crate::math::{IntoPoint, Lanes, Real, Vec2, check, tolerance};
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
/// It uses the shapes' support points and none of this crate's queries. Where several contacts
/// are right, any passes. Its own rounding is a few of [`Pair::unit`](super::Pair::unit), so allow
/// at least eight; it adds the rounding of world coordinates for the points itself. Between
/// smooth shapes that are almost concentric, a small error of depth may go unnoticed.
///
/// # Errors
/// The first [`Fault`] that it finds.
pub fn check_contact<T: Real>(
    a: Placed<T>,
    b: Placed<T>,
    claim: Claim<T>,
    tolerance: T,
) -> Result<(), Fault> {
    let (a, b) = SupportSampler::of(a).zip(SupportSampler::of(b)).ok_or(Fault::NotConvex)?;
    let (claimed, slack) = (claim.distance.widen(), check::allowance(tolerance).widen());
    let normal = Vec2::from(claim.normal).cast::<f64>();
    let points = claim.points.map(|points| points.map(|point| Vec2::from(point).cast::<f64>()));
    let coordinates = points.iter().flatten().chain([&normal]).flat_map(|vector| vector.widen());
    if !coordinates.chain([claimed]).all(f64::is_finite) {
        return Err(Fault::NotFinite);
    }

    let (length, apart, radii) = (normal.length(), b.origin - a.origin, a.radius + b.radius);
    let size = a.reach() + b.reach() + apart.length();
    let drift = tolerance::CERTAIN * T::PRECISION;
    if (length - 1.0).abs() > (slack / size).vclamp(drift, 0.5) {
        return Err(Fault::NormalNotUnit { length });
    }
    let normal = normal * length.recip();

    // The signed distance is the widest gap along any direction.
    let least = |direction: Vec2<f64>| apart + b.support(-direction) - a.support(direction);
    if let Some(wider) = widest_gap(least, claimed + radii + slack) {
        let (normal, gap) = (wider.direction.widen(), wider.gap() - radii);
        return Err(Fault::DistanceTooLow { claimed, normal, gap });
    }
    let gap = normal.dot(least(normal)) - radii;
    if gap < claimed - slack {
        return Err(Fault::GapTooSmall { claimed, gap });
    }

    let Some([on_a, on_b]) = points else { return Ok(()) };
    let slack = slack + 2.0 * T::PRECISION * a.origin.length().vmax(b.origin.length());
    check_on_surface("point_a", &a, on_a - a.origin, normal, slack)?;
    check_on_surface("point_b", &b, on_b - b.origin, -normal, slack)?;
    match (on_b - on_a - normal * claimed).length() {
        error if error > slack => Err(Fault::PointsMisaligned { error }),
        _ => Ok(()),
    }
}

fn check_on_surface<T: Real>(
    name: &'static str,
    shape: &SupportSampler<T>,
    offset: Vec2<f64>,
    outward: Vec2<f64>,
    slack: f64,
) -> Result<(), Fault> {
    let least = |direction| offset - shape.support(direction);
    let height = outward.dot(least(outward)) - shape.radius;
    let distance =
        widest_gap(least, shape.radius + slack).map_or(height, |out| out.gap() - shape.radius);
    if distance.abs() > slack { Err(Fault::PointOffSurface { name, distance }) } else { Ok(()) }
}
