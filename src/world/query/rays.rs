//! The searches behind a world's rays.

use alloc::vec::Vec;

use super::cracks::{Crack, Visited};
use super::seams::Landing;
use super::search::{Best, ColliderHit, Few, Search, compare, replace};
use crate::compiled::compile_for_games;
use crate::math::{Aabb, Ray, Real, Vec2, check};
use crate::query::{self, Departure, RayCrossing, RayHit, Walls};
use crate::shape::{Place, Shape, ShapeRef};
use crate::sort;
use crate::world::Bounds;

compile_for_games!(
    Search::<T>::cast_ray,
    Search::<T>::cast_ray_all,
    Search::<T>::intersects_ray,
    Search::<T>::ray_crossings,
);

/// How far from its end a segment may be within sight of another that it meets at a sharp angle, in
/// multiples of that sight.
const TIP: f64 = 4.0;

type Found<T> = ColliderHit<RayHit<T>>;

impl<'w, T: Real> Search<'w, T> {
    /// Visits the slots whose boxes the ray touches. `visit` returns a new limit on the time.
    #[inline(always)]
    pub(super) fn along_ray(&self, ray: &Ray<T>, max_time: T, visit: &mut dyn FnMut(u32) -> T) {
        self.registry.boxes.cast(ray, Vec2::ZERO, check::allowance(max_time), visit);
    }

    #[inline(always)]
    fn ray_hit(&self, slot: u32, ray: Ray<T>, max_time: T) -> Option<Found<T>> {
        // The handle is read first, so that its cache miss overlaps that of the collider.
        let collider = self.registry.handle(slot);
        Some(ColliderHit { collider, hit: self.visible(slot)?.ray_hit(ray, max_time)? })
    }

    #[inline(never)]
    pub(super) fn cast_ray(&self, ray: Ray<T>, max_time: T) -> Option<Found<T>> {
        let (ray, in_corner) = self.set_out(ray);
        let (mut best, mut visited) = (Best(in_corner), Visited::default());
        self.along_ray(&ray, max_time, &mut |slot| {
            visited.push(slot);
            best.offer(self.ray_hit(slot, ray, max_time))
        });
        let mut first = best.0;
        // At a seam the ray has visited the neighbour too, so most hits need no further search.
        let is_at_seam = first.as_ref().is_some_and(|first| {
            let is_neighbour = |&slot: &u32| {
                let shape = || self.colliders.data(slot).placed();
                // Its shape is in the processor's cache by now, and its box in the broadphase is not.
                slot != first.collider.0.slot
                    && Bounds::of(shape()).grown(T::ZERO).contains_point(first.hit.point)
                    && self.ray_landing(&ray, first).touches(shape())
            };
            if let Some(slots) = visited.slots() {
                return slots.iter().any(is_neighbour);
            }
            let mut is_found = false;
            self.each_near(&Aabb::around(first.hit.point.into()), &mut |handle, _| {
                is_found = is_found || is_neighbour(&handle.0.slot);
            });
            is_found
        });
        let limit = first.map_or(max_time, |first| first.hit.time);
        let entered = first.filter(|_| !is_at_seam).map(|first| first.collider.0.slot);
        let mut doubt = None;
        if self.may_leak(&ray, limit, &visited, entered)
            && let Some(crack) = self.cracks(&ray, limit, max_time).first()
        {
            first = first.filter(|first| !crack.is_before(first.hit.time)).or(Some(crack.found));
            doubt = first.filter(|first| crack.is_at(first.hit.time)).map(|_| crack.doubt());
        }
        let mut first = first?;
        if is_at_seam || doubt.is_some() || self.is_at_tip(&first) {
            self.correct_first_hit(&ray, &mut first, doubt);
        }
        Some(first)
    }

    #[inline(never)]
    pub(super) fn cast_ray_all(&self, ray: Ray<T>, max_time: T) -> Few<Found<T>> {
        let (ray, in_corner) = self.set_out(ray);
        let (mut hits, mut visited) = (Few::new(), Visited::default());
        self.along_ray(&ray, max_time, &mut |slot| {
            visited.push(slot);
            hits.extend(self.ray_hit(slot, ray, max_time));
            T::INFINITY
        });
        if let Some(found) = in_corner {
            replace(&mut hits, found);
        }
        let may_leak = self.may_leak(&ray, max_time, &visited, None);
        let cracks = if may_leak { self.cracks(&ray, max_time, max_time) } else { Few::new() };
        for crack in &cracks {
            if !hits.iter().any(|it| crack.is_settled_by(it.collider, it.hit.time)) {
                replace(&mut hits, crack.found);
            }
        }
        sort::stable_by(&mut hits, compare);
        if let [first, rest @ ..] = &mut hits[..] {
            let crack = cracks.first().filter(|crack| crack.is_at(first.hit.time));
            self.correct_first_hit(&ray, first, crack.map(Crack::doubt));
            for found in rest.iter_mut().filter(|found| found.hit.time > T::ZERO) {
                let landing = self.ray_landing(&ray, found);
                let normal = self.seam_normal(found.collider, &landing).unwrap_or(landing.normal);
                found.hit.normal = normal.vector();
            }
        }
        hits
    }

    #[inline(never)]
    pub(super) fn intersects_ray(&self, ray: Ray<T>, max_time: T) -> bool {
        let (ray, in_corner) = self.set_out(ray);
        let (mut is_hit, mut visited) = (in_corner.is_some(), Visited::default());
        self.along_ray(&ray, max_time, &mut |slot| {
            visited.push(slot);
            is_hit = is_hit || self.ray_hit(slot, ray, max_time).is_some();
            if is_hit { -T::ONE } else { T::INFINITY }
        });
        is_hit
            || self.may_leak(&ray, max_time, &visited, None)
                && !self.cracks(&ray, max_time, max_time).is_empty()
    }

    #[inline(never)]
    pub(super) fn ray_crossings(
        &self,
        ray: Ray<T>,
        max_time: T,
    ) -> Vec<ColliderHit<RayCrossing<T>>> {
        let (mut found, mut visited) = (Vec::new(), Visited::default());
        // `path` is the ray, or one of its flanks.
        let add = |found: &mut Vec<_>, slot, path| {
            let Some(data) = self.visible(slot) else { return };
            let counts = |it: &RayCrossing<T>| {
                !data.is_one_way() || (it.is_entry && data.is_solid_toward(it.normal))
            };
            let crossings = query::ray_crossings(path, data.placed(), max_time).filter(counts);
            let on_ray = |it: RayCrossing<T>| RayCrossing { point: ray.point_at(it.time), ..it };
            found.extend(crossings.map(|crossing| self.found(slot, on_ray(crossing))));
        };
        self.along_ray(&ray, max_time, &mut |slot| {
            visited.push(slot);
            add(&mut found, slot, ray);
            T::INFINITY
        });
        if self.may_leak(&ray, max_time, &visited, None) {
            let cracks = self.cracks(&ray, max_time, max_time);
            for crack in &cracks {
                if !found.iter().any(|it| it.hit.is_entry && crack.is_at(it.hit.time)) {
                    found.retain(|it| it.collider != crack.found.collider);
                    add(&mut found, crack.found.collider.0.slot, crack.flank);
                }
            }
            for ColliderHit { collider, hit } in &mut found {
                if hit.is_entry && cracks.iter().any(|crack| crack.is_at(hit.time)) {
                    let (point, normal) = (hit.point.into(), hit.normal.into());
                    let landing = self.landing(*collider, point, normal, ray.direction, hit.time);
                    hit.normal = self.seam_normal(*collider, &landing).unwrap_or(normal).vector();
                }
            }
        }
        // The sort is stable, so a ray that grazes a collider still enters it before it leaves.
        sort::stable_by(&mut found, compare);
        found
    }

    /// The ray to cast, and its hit at once if it ignores its start and is in an inner corner.
    #[inline(always)]
    fn set_out(&self, ray: Ray<T>) -> (Ray<T>, Option<Found<T>>) {
        if !ray.ignores_start {
            return (ray, None);
        }
        match self.walls_at(ray.origin, T::ZERO).map(|walls| walls.departure(ray)) {
            Some(Departure::Stopped { owner, hit }) => (ray, Some(self.found(owner, hit))),
            Some(Departure::Free(onward)) => (onward, None),
            None => (ray, None),
        }
    }

    /// The walls through a point; `None` if they are all of one concave shape, which sees to them itself.
    #[inline(never)]
    fn walls_at(&self, point: Vec2<T>, doubt: T) -> Option<Walls<'w, T>> {
        let (mut walls, mut near) = (Walls::at(point, doubt), Few::new());
        self.each_near(&walls.region(), &mut |handle, data| near.push((handle.0.slot, data)));
        if matches!(near[..], [(_, only)] if matches!(only.placed().0, ShapeRef::Concave(_))) {
            return None;
        }
        for (slot, data) in near {
            walls.add(&data.placed().0, slot, &|normal| data.is_solid_toward(normal));
        }
        Some(walls)
    }

    fn ray_landing(
        &self,
        ray: &Ray<T>,
        ColliderHit { collider, hit }: &Found<T>,
    ) -> Landing<'_, T> {
        self.landing(*collider, hit.point.into(), hit.normal.into(), ray.direction, hit.time)
    }

    /// Whether a hit is near the end of a segment, where another may make a corner with it.
    #[inline(always)]
    pub(super) fn is_at_tip(&self, found: &Found<T>) -> bool {
        let data = self.colliders.data(found.collider.0.slot);
        let Shape::Segment(segment) = &data.shape else { return false };
        let ShapeRef::Convex(convex) = segment.at(data.pose).0 else { return false };
        let point = Vec2::from(found.hit.point);
        let near = T::of(TIP) * query::sight(point, convex.scale());
        convex
            .kind
            .edges()
            .any(|side| (convex.pose.apply(side.start) - point).taxicab_length() <= near)
    }

    /// Takes the neighbours of the collider into account: those at the hit, and within `doubt` of it.
    fn correct_first_hit(&self, ray: &Ray<T>, found: &mut Found<T>, doubt: Option<T>) {
        if found.hit.time == T::ZERO {
            return;
        }
        let landing = self.ray_landing(ray, found);
        let normal = self.seam_normal(found.collider, &landing);
        found.hit.normal = normal.unwrap_or(landing.normal).vector();
        if (normal.is_some() || doubt.is_some() || self.is_at_tip(found))
            && let Some(walls) =
                self.walls_at(found.hit.point.into(), landing.rounding + doubt.unwrap_or(T::ZERO))
        {
            walls.settle(ray, &mut found.hit);
        }
    }
}
