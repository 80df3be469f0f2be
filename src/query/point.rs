//! Containment and projection of a point.

use nalgebra::{Point2, Vector2};

use super::seams::Surface;
use super::{Contact, contact, intersects};
use crate::Error;
use crate::convex::Convex;
use crate::math::{Aabb, IntoPoint, Real, Vec2, check};
use crate::shape::{Concave, Placed, ShapeRef};

/// Whether a point of the world is in the shape or on its surface.
///
/// # Errors
/// If a coordinate is not finite or is beyond [`Real::RANGE`].
#[inline]
pub fn contains_point<T: Real>(shape: Placed<T>, point: impl IntoPoint<T>) -> Result<bool, Error> {
    Ok(intersects(shape, Placed(ShapeRef::Convex(Convex::point(check::point("point", point)?)))))
}

/// The point of the shape's surface that is nearest to a point of the world, inside or outside.
///
/// From inside a compound whose parts cross, the point is on the surface but may not be the nearest.
///
/// # Errors
/// If a coordinate is not finite or is beyond [`Real::RANGE`].
#[inline]
pub fn project_point<T: Real>(
    shape: Placed<T>,
    point: impl IntoPoint<T>,
) -> Result<Projection<T>, Error> {
    let point = check::point("point", point)?;
    let probe = Placed(ShapeRef::Convex(Convex::point(point)));
    let contact =
        contact(shape, probe, T::INFINITY).expect("no distance exceeds an infinite margin");
    let Contact { point_a, normal, distance, part_a, .. } = contact;
    let on_part = Projection { point: point_a, normal, distance, part: part_a };
    Ok(match &shape.0 {
        ShapeRef::Concave(concave) if distance <= T::ZERO => {
            way_out(concave, point).unwrap_or(on_part)
        }
        _ => on_part,
    })
}

/// The nearest point of a concave shape's surface to a point inside. Seams are not surface.
fn way_out<T: Real>(shape: &Concave<T>, point: Vec2<T>) -> Option<Projection<T>> {
    let (surface, local) = (Surface::of(shape), shape.pose.inv_apply(point));
    let mut nearest = None;
    let key = |bounds: &Aabb<T>| bounds.separation(&Aabb::around(local));
    surface.shape().search(T::GREATEST, &key, &mut |part, mut limit| {
        for exit in surface.exits(&part, local) {
            let depth = (exit.point - local).length();
            if depth < limit {
                // At an inner corner, the way out is along neither side's normal.
                let way = exit.point - local;
                let is_corner = exit.normal.cross(way).vabs() > surface.rounding(&part.convex);
                let normal = if is_corner { way.polar(exit.normal).direction } else { exit.normal };
                let (point, normal) =
                    (shape.pose.apply(exit.point), shape.pose.rotation.apply(normal));
                nearest = Some(Projection {
                    point: point.point(),
                    normal: normal.vector(),
                    distance: -depth,
                    part: part.id,
                });
                limit = depth;
            }
        }
        limit
    });
    nearest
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
