//! Containment and projection of a point.

use super::concave;
use super::results::Projection;
use crate::Error;
use crate::cache::PairCache;
use crate::compiled::compile_for_games;
use crate::contact::Witness;
use crate::convex::Convex;
use crate::math::{IntoPoint, Real, Vec2, check};
use crate::pair::{self, Ordered};
use crate::shape::{Concave, Placed, ShapeRef};

compile_for_games!(project_on_concave::<T>);

/// Whether a point of the world is in the shape or on its surface.
///
/// # Errors
/// If a coordinate is not finite or is beyond [`Real::RANGE`].
#[inline(always)]
pub fn contains_point<T: Real>(shape: Placed<T>, point: impl IntoPoint<T>) -> Result<bool, Error> {
    let point = check::point("point", point)?;
    Ok(match &shape.0 {
        ShapeRef::Convex(convex) => {
            let (probe, cache) = (Convex::point(point), &mut PairCache::default());
            Ordered::new(convex, &probe).distance(T::ZERO, cache) <= T::ZERO
        }
        ShapeRef::Concave(Concave { solid, pose }) => solid.covers(pose.inv_apply(point)),
    })
}

/// The point of the shape's surface that is nearest to a point of the world, inside or outside.
///
/// # Errors
/// If a coordinate is not finite or is beyond [`Real::RANGE`], or the shape is empty.
#[inline(always)]
pub fn project_point<T: Real>(
    shape: Placed<T>,
    point: impl IntoPoint<T>,
) -> Result<Projection<T>, Error> {
    let point = check::point("point", point)?;
    match &shape.0 {
        ShapeRef::Convex(convex) => {
            let (probe, cache) = (Convex::point(point), &mut PairCache::default());
            let Witness { normal, point, .. } =
                Ordered::new(convex, &probe).witness(T::INFINITY, cache);
            let (distance, point) =
                (point.separation, (convex.pose.translation + point.offset_a).point());
            Ok(Projection { point, normal: normal.vector(), distance, part: 0 })
        }
        ShapeRef::Concave(concave) => {
            let reason = "is empty, so it has no surface";
            project_on_concave(&{ *concave }, point)
                .ok_or(Error::UnsuitableShape { argument: "shape".into(), reason })
        }
    }
}

#[inline(never)]
fn project_on_concave<T: Real>(
    &Concave { solid, pose }: &Concave<T>,
    point: Vec2<T>,
) -> Option<Projection<T>> {
    let local = pose.inv_apply(point);
    let probe = Convex::point(local);
    let in_world = |point, normal, distance, part| {
        let (point, normal) = (pose.apply(point).point(), pose.rotation.apply(normal).vector());
        Projection { point, normal, distance, part }
    };
    if let Some(nearest) =
        solid.nearest_part(&probe, T::GREATEST).filter(|it| it.distance > T::ZERO && !it.is_tied)
    {
        let part = nearest.part.as_convex();
        let Witness { normal, point, .. } = pair::nearest(&part, &probe, &mut PairCache::default());
        return Some(in_world(
            part.pose.translation + point.offset_a,
            normal,
            point.separation,
            nearest.id,
        ));
    }
    let found = concave::project(solid, local, T::INFINITY)?;
    Some(in_world(found.point, found.normal, found.distance, found.part))
}
