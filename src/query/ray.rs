//! Rays.

use alloc::vec::Vec;

use super::concave;
use super::results::{Filter, RayCrossing, RayHit};
use crate::compiled::compile_for_games;
use crate::fast::rays::Crossing;
use crate::math::{Ray, Real, check};
use crate::pair::{self, RayEntry};
use crate::shape::{Placed, ShapeRef};

compile_for_games!(cast_ray_where::<T>);

/// When a ray first touches a shape; `None` if not by `max_time`.
///
/// `max_time` may be infinite; NaN and negative values count as zero.
#[inline(always)]
pub fn cast_ray<T: Real>(ray: Ray<T>, shape: Placed<T>, max_time: T) -> Option<RayHit<T>> {
    // A closed form takes less time than the call.
    if let ShapeRef::Convex(convex) = &shape.0 {
        match pair::ray_in_closed_form(convex, ray).by(check::finite_allowance(max_time)) {
            Crossing::Enters { time, normal } if !ray.ignores(time) => {
                return Some(RayHit::new(&ray, RayEntry { time, normal, converged: true }, 0));
            }
            Crossing::Enters { .. } | Crossing::Miss => return None,
            Crossing::Unsure => {}
        }
    }
    cast_ray_where(&{ ray }, &{ shape }, max_time, None)
}

/// [`cast_ray`] for the first hit that passes a test. A concave shape may have several to offer.
#[inline(never)]
pub(crate) fn cast_ray_where<T: Real>(
    ray: &Ray<T>,
    shape: &Placed<T>,
    max_time: T,
    accepts: Filter<RayHit<T>>,
) -> Option<RayHit<T>> {
    let max_time = check::finite_allowance(max_time);
    let accepts = |hit: &RayHit<T>| accepts.is_none_or(|accepts| accepts(hit));
    match &shape.0 {
        ShapeRef::Convex(convex) => {
            let hit = RayHit::new(ray, pair::ray_entry(convex, *ray, max_time)?, 0);
            (!ray.ignores(hit.time) && accepts(&hit)).then_some(hit)
        }
        ShapeRef::Concave(concave) => concave::cast_ray(*ray, concave, max_time, &accepts),
    }
}

/// Every place where a ray goes into a shape or comes out, by `max_time`, in order of time.
///
/// Entries and exits alternate. A ray that starts inside begins with an exit. A segment or a chain
/// is entered and left at once. A ray that only grazes a corner gives both or neither.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let fence = TileMap::new([true, false, true], 3, [1.0, 1.0])?;
/// let ray = Ray::new([-1.0, 0.5], [1.0, 0.0])?;
/// let times = query::ray_crossings(ray, fence.at(Pose::IDENTITY), 9.0).map(|it| it.time);
/// assert!(times.eq([1.0, 2.0, 3.0, 4.0]));
/// # Ok::<(), Error>(())
/// ```
pub fn ray_crossings<T: Real>(
    ray: Ray<T>,
    shape: Placed<T>,
    max_time: T,
) -> impl ExactSizeIterator<Item = RayCrossing<T>> + use<T> {
    let (max_time, mut crossings) = (check::finite_allowance(max_time), Vec::new());
    let crossing = |RayEntry { time, normal, .. }: RayEntry<T>, is_entry| RayCrossing {
        time,
        point: ray.point_at(time),
        normal: normal.vector(),
        part: 0,
        is_entry,
    };
    match &shape.0 {
        ShapeRef::Concave(concave) => {
            concave::ray_crossings(ray, concave, max_time, &mut crossings)
        }
        ShapeRef::Convex(convex) => {
            if let Some(entry) = pair::ray_entry(convex, ray, max_time) {
                let is_entered = entry.time > T::ZERO && !ray.ignores(entry.time);
                crossings.extend(is_entered.then(|| crossing(entry, true)));
                // At a graze, the ray that looks for the exit may miss.
                let graze = (is_entered && convex.kind.is_bounded()).then_some(entry);
                let exit = pair::ray_exit(convex, ray).or(graze);
                let exit = exit.map(|exit| RayEntry { time: exit.time.vmax(entry.time), ..exit });
                crossings.extend(
                    exit.filter(|exit| exit.time <= max_time).map(|exit| crossing(exit, false)),
                );
            }
        }
    }
    crossings.into_iter()
}
