//! Containment and projection of a point.

use super::concave;
use super::pair::intersects;
use super::results::Projection;
use crate::Error;
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::convex::Convex;
use crate::math::{IntoPoint, Real, Vec2, check};
use crate::pair;
use crate::shape::{Placed, ShapeRef};

compile_once!(project::<T>);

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
/// # Errors
/// If a coordinate is not finite or is beyond [`Real::RANGE`], or the shape is empty.
#[inline]
pub fn project_point<T: Real>(
    shape: Placed<T>,
    point: impl IntoPoint<T>,
) -> Result<Projection<T>, Error> {
    let reason = "is empty, so it has no surface";
    project(&shape.0, check::point("point", point)?)
        .ok_or(Error::UnsuitableShape { argument: "shape".into(), reason })
}

#[inline(never)]
fn project<T: Real>(shape: &ShapeRef<T>, point: Vec2<T>) -> Option<Projection<T>> {
    let pose = shape.pose();
    let (offset, normal, distance, part) = match shape {
        ShapeRef::Convex(convex) => {
            let found = pair::nearest(convex, &Convex::point(point), &mut PairCache::default());
            (found.point.offset_a, found.normal, found.point.separation, 0)
        }
        ShapeRef::Concave(concave) => {
            let found = concave::project(concave.solid, pose.inv_apply(point), T::INFINITY)?;
            let [offset, normal] = [found.point, found.normal].map(|it| pose.rotation.apply(it));
            (offset, normal, found.distance, found.part)
        }
    };
    Some(Projection {
        point: (pose.translation + offset).point(),
        normal: normal.vector(),
        distance,
        part,
    })
}
