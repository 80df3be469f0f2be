//! Rays.

use nalgebra::{Point2, Vector2};

use super::Cast;
use super::cast::{Start, first_hit, passes_by};
use super::seams::{Spot, Struck, Surface};
use crate::convex::{Convex, Kind};
use crate::fast::rays::{self, Crossing};
use crate::math::{Ray, Real, Vec2, check};
use crate::shape::{Concave, Part, Placed, ShapeRef};

/// Where a ray first meets a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<T: Real> {
    /// The time of the hit: zero if the ray starts inside or on the surface.
    pub time: T,
    /// Where the ray is then, in the world.
    pub point: Point2<T>,
    /// The outward unit normal, in the world. From inside, that of the part's nearest surface.
    pub normal: Vector2<T>,
    /// Which part of the shape was hit; 0 if the shape is convex.
    pub part: u32,
}

/// When a ray first touches a shape; `None` if not by `max_time`.
///
/// `max_time` may be infinite; NaN and negative values count as zero.
#[inline(always)]
pub fn cast_ray<T: Real>(ray: Ray<T>, shape: Placed<T>, max_time: T) -> Option<RayHit<T>> {
    let max_time = check::finite_allowance(max_time);
    let entry = match &shape.0 {
        ShapeRef::Convex(convex) => enter(convex, ray, max_time)?,
        ShapeRef::Concave(concave) => enter_parts(*concave, ray, max_time)?,
    };
    Some(RayHit {
        time: entry.time,
        point: ray.point_at(entry.time),
        normal: entry.normal.vector(),
        part: entry.part,
    })
}

#[derive(Clone, Copy)]
struct Entry<T> {
    time: T,
    normal: Vec2<T>,
    part: u32,
}

#[inline(always)]
fn enter<T: Real>(shape: &Convex<T>, ray: Ray<T>, max_time: T) -> Option<Entry<T>> {
    let local = ray.seen_from(shape.pose);
    let crossing = match shape.kind {
        Kind::Point => rays::circle(shape.radius, local),
        _ if shape.radius > T::ZERO => Crossing::Unsure,
        Kind::Rectangle(half) => rays::rectangle(half, local),
        Kind::Polygon(polygon) if polygon.is_small() => rays::polygon(&polygon.small, local),
        _ => Crossing::Unsure,
    };
    match crossing {
        Crossing::Enters { time, normal } if time <= max_time => {
            Some(Entry { time, normal: shape.pose.rotation.apply(normal), part: 0 })
        }
        Crossing::Enters { .. } | Crossing::Miss => None,
        // Taken apart, so that the closed forms' result need not share its place in memory.
        Crossing::Unsure => {
            let Entry { time, normal, .. } = enter_as_point(*shape, ray, T::ZERO, max_time)?;
            Some(Entry { time, normal: Vec2::new(normal.x, normal.y), part: 0 })
        }
    }
}

/// The general path: a ray is the cast of a point.
#[inline(never)]
fn enter_as_point<T: Real>(
    shape: Convex<T>,
    ray: Ray<T>,
    skin: T,
    max_time: T,
) -> Option<Entry<T>> {
    let cast = Cast { velocity: ray.direction, skin };
    let hit = first_hit(&Convex::point(ray.origin), &shape, cast, max_time, Start::Hits)?;
    Some(Entry { time: hit.time, normal: -hit.found.normal, part: 0 })
}

#[inline(never)]
fn enter_parts<T: Real>(shape: Concave<T>, ray: Ray<T>, max_time: T) -> Option<Entry<T>> {
    let (surface, ray) = (Surface::of(&shape), ray.seen_from(shape.pose));
    let (probe, seam) =
        (Convex::point(ray.origin), Vec2::new(shape.seam_width(), shape.seam_width()));
    let mut first: Option<(Part<T>, Entry<T>)> = None;
    surface.shape().search(max_time, &|bounds| ray.arrival(bounds, seam), &mut |part, limit| {
        if part.front.is_some() && !part.turns_away_from(ray.direction) {
            return limit;
        }
        // Rounding leaves cracks between flush parts, and a ray must not run down one.
        let slack = surface.slack(&part.convex);
        let passes = |clearance| passes_by(&probe, &part.convex, ray.direction, clearance);
        let in_crack = || {
            (passes(-slack) && !passes(slack))
                .then(|| enter_as_point(part.convex, ray, slack, limit))?
        };
        match enter(&part.convex, ray, limit).or_else(in_crack) {
            Some(entry) if first.is_none() || entry.time < limit => {
                first.insert((part, entry)).1.time
            }
            _ => limit,
        }
    });

    let (part, entry) = first?;
    let spot = Spot { point: ray.point_at(entry.time).into(), normal: entry.normal };
    let Struck { part, normal } = if entry.time > T::ZERO {
        surface.struck_at(&part, spot, ray.direction)
    } else {
        Struck { part: part.id, normal: entry.normal }
    };
    Some(Entry { time: entry.time, normal: shape.pose.rotation.apply(normal), part })
}
