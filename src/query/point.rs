//! Containment and projection of a point.

use nalgebra::{Point2, Vector2};

use super::{contact, intersects};
use crate::Error;
use crate::math::{IntoPoint, Real, check};
use crate::shape::{Body, Convex, Placed};

/// Whether a point of the world is in the shape or on its surface.
///
/// # Errors
/// If a coordinate is not finite or is beyond [`Real::RANGE`].
#[inline]
pub fn contains_point<T: Real>(shape: Placed<T>, point: impl IntoPoint<T>) -> Result<bool, Error> {
    Ok(intersects(shape, Placed(Body::Convex(Convex::point(check::point("point", point)?)))))
}

/// The point of the shape's surface that is nearest to a point of the world, inside or outside.
///
/// # Errors
/// If a coordinate is not finite or is beyond [`Real::RANGE`].
#[inline]
pub fn project_point<T: Real>(
    shape: Placed<T>,
    point: impl IntoPoint<T>,
) -> Result<Projection<T>, Error> {
    let point = Placed(Body::Convex(Convex::point(check::point("point", point)?)));
    let contact =
        contact(shape, point, T::INFINITY).expect("no distance exceeds an infinite margin");
    Ok(Projection {
        point: contact.point_a,
        normal: contact.normal,
        distance: contact.distance,
        part: contact.part_a,
    })
}

/// The nearest point of a shape's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Projection<T: Real> {
    /// The point on the surface, in the world.
    pub point: Point2<T>,
    /// The outward unit normal there, in the world.
    pub normal: Vector2<T>,
    /// From the surface to the point that was asked about: negative if that is inside.
    pub distance: T,
    /// Which part of the shape it is on; 0 if the shape is convex.
    pub part: u32,
}
