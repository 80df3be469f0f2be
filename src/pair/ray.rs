//! A ray against a convex shape.

use super::cast::cast;
use super::hit::{Context, HitKind};
use super::motion::Cast;
use crate::convex::{Convex, Kind};
use crate::fast::rays::{self, Crossing};
use crate::math::{Ray, Real, Vec2};

/// Where a ray first touches a shape.
#[derive(Clone, Copy)]
pub(crate) struct RayEntry<T> {
    pub(crate) time: T,
    /// Out of the shape.
    pub(crate) normal: Vec2<T>,
    /// False if the iterations ran out, or a user's shape answered nonsense.
    pub(crate) converged: bool,
}

/// The first touch by `max_time`, which is finite. It is at time 0 if the ray starts inside.
#[inline]
pub(crate) fn ray_entry<T: Real>(
    shape: &Convex<T>,
    ray: Ray<T>,
    max_time: T,
) -> Option<RayEntry<T>> {
    match ray_in_closed_form(shape, ray).by(max_time) {
        Crossing::Enters { time, normal } => Some(RayEntry { time, normal, converged: true }),
        Crossing::Miss => None,
        Crossing::Unsure => cast_point(shape, ray, max_time),
    }
}

/// The table that picks a closed form for a ray. The normal is in the world.
#[inline(always)]
pub(crate) fn ray_in_closed_form<T: Real>(shape: &Convex<T>, ray: Ray<T>) -> Crossing<T> {
    let (local, is_rounded) = (ray.seen_from(shape.pose), shape.radius > T::ZERO);
    let crossing = match shape.kind {
        Kind::Point => {
            let from_center = Ray::unchecked(ray.origin - shape.pose.translation, ray.direction);
            return rays::circle(shape.radius, from_center);
        }
        Kind::Segment(segment) if is_rounded => rays::capsule(segment, shape.radius, local),
        Kind::Rectangle(half) if !is_rounded => rays::rectangle(half, local),
        Kind::Polygon(polygon) if !is_rounded && polygon.is_small() => {
            rays::polygon(&polygon.small, local.origin, local.direction)
        }
        _ => Crossing::Unsure,
    };
    match crossing {
        Crossing::Enters { time, normal } => {
            Crossing::Enters { time, normal: shape.pose.rotation.apply(normal) }
        }
        other => other,
    }
}

/// The general path: a ray is the cast of a point.
#[inline(never)]
fn cast_point<T: Real>(shape: &Convex<T>, ray: Ray<T>, max_time: T) -> Option<RayEntry<T>> {
    let hit =
        cast(&Convex::point(ray.origin), shape, Cast::by(ray.direction), max_time, Context::Ray)?;
    let converged = hit.witness.converged && hit.kind != HitKind::Capped;
    Some(RayEntry { time: hit.time, normal: -hit.witness.normal, converged })
}

/// Where a ray that meets the shape leaves it; `None` if it never does.
pub(crate) fn ray_exit<T: Real>(shape: &Convex<T>, ray: Ray<T>) -> Option<RayEntry<T>> {
    let ahead = ray.direction.unit()?;
    let (speed, to_origin) = (ahead.dot(ray.direction), shape.pose.translation - ray.origin);
    if let Kind::HalfPlane(normal) = shape.kind {
        let normal = shape.pose.rotation.apply(normal);
        let time = (normal.dot(to_origin) / normal.dot(ray.direction)).vmax(T::ZERO);
        return (normal.dot(ahead) > T::ZERO).then_some(RayEntry { time, normal, converged: true });
    }
    // A second ray comes back from beyond the shape, which is moved to the origin for precision.
    let beyond = shape.extent(ahead) + shape.scale();
    let origin = ahead.left() * ahead.cross(-to_origin) + ahead * beyond;
    let centered = shape.moved_to(shape.pose.shifted(-shape.pose.translation));
    let back = ray_entry(&centered, Ray::unchecked(origin, -ahead), T::GREATEST)?;
    let time = ((ahead.dot(to_origin) + beyond - back.time) / speed).vmax(T::ZERO);
    Some(RayEntry { time, ..back })
}
