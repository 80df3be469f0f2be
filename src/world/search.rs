//! The searches behind a world's queries: the broadphase finds candidates, and each that passes the
//! filters gets the query for a pair.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::ControlFlow;

use smallvec::SmallVec;

use super::bounds::{Bounds, turning_bounds};
use super::collider::{ColliderData, Groups};
use super::collider_list::ColliderList;
use super::handle::{BodyHandle, ColliderHandle};
use super::registry::Registry;
use super::seams::Landing;
use super::swept::velocity_at;
use crate::compiled::compile_once;
use crate::math::{Aabb, Ray, Real, Vec2, check};
use crate::query::{self, Cast, Contact, Hit, HitKind, Motion, RayCrossing, RayHit};
use crate::shape::Placed;
use crate::sort;

compile_once!(
    Search::<T>::in_region,
    Search::<T>::overlapping,
    Search::<T>::nearest,
    Search::<T>::cast_ray,
    Search::<T>::cast_ray_all,
    Search::<T>::intersects_ray,
    Search::<T>::ray_crossings,
    Search::<T>::first_impact,
    Search::<T>::all_impacts,
);

/// A query allocates only if it finds more than this holds in place.
pub(super) type Few<I> = SmallVec<[I; 16]>;

/// What a [`WorldQuery`](super::WorldQuery) found, and on which collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderHit<H> {
    /// The collider.
    pub collider: ColliderHandle,
    /// The result for that collider. In a contact, the query's shape is `a` and the collider `b`.
    pub hit: H,
}

/// The filters of a query, apart from the user's predicate.
#[derive(Clone, Debug, Default)]
pub(super) struct QueryFilter {
    pub(super) groups: Option<Groups>,
    pub(super) excluded: SmallVec<[ColliderHandle; 2]>,
    pub(super) excluded_bodies: SmallVec<[BodyHandle; 2]>,
    pub(super) sees_sensors: bool,
}

/// The user's predicate on a collider, with the type of the user's value hidden.
pub(super) trait Predicate {
    fn accepts(&self, collider: ColliderHandle) -> bool;
}

/// The colliders that a query sees.
pub(super) struct Search<'w, T: Real> {
    pub(super) registry: &'w Registry<T>,
    pub(super) colliders: &'w dyn ColliderList<T>,
    pub(super) filter: &'w QueryFilter,
    pub(super) predicate: Option<&'w dyn Predicate>,
}

/// Takes a hit, and returns a new limit on the time.
type HitVisitor<'a, T> = dyn FnMut(ColliderHit<Hit<T>>) -> T + 'a;

/// How the shape of a query moves.
#[derive(Clone, Copy)]
pub(super) enum Path<T: Real> {
    Straight(Cast<T>),
    Turning(Motion<T>),
}

impl<T: Real> Path<T> {
    /// The velocity of the point of a hit, if the shape started at `start`.
    fn velocity_at(&self, start: Placed<T>, hit: &Hit<T>) -> Vec2<T> {
        match self {
            Self::Straight(cast) => cast.velocity,
            Self::Turning(motion) => velocity_at(start, motion, hit),
        }
    }
}

/// Searches by place.
impl<'w, T: Real> Search<'w, T> {
    /// The collider in a slot, if it passes the filters.
    #[inline(always)]
    pub(super) fn visible(&self, slot: u32) -> Option<&'w ColliderData<T>> {
        self.visible_sensing(slot, false)
    }

    /// The same, where `senses` lets a sensor pass whatever the filter says of sensors.
    #[inline(always)]
    fn visible_sensing(&self, slot: u32, senses: bool) -> Option<&'w ColliderData<T>> {
        let (registry, data) = (self.registry, self.colliders.data(slot));
        let QueryFilter { groups, excluded, excluded_bodies, sees_sensors } = self.filter;
        let passes = (*sees_sensors || senses || !data.is_sensor)
            && !excluded.iter().any(|&handle| handle == registry.handle(slot))
            && !excluded_bodies.iter().any(|&body| Some(body) == registry.body_of(slot))
            && groups.is_none_or(|groups| groups.allows(data.groups))
            && self.predicate.is_none_or(|predicate| predicate.accepts(registry.handle(slot)));
        passes.then_some(data)
    }

    fn found<H>(&self, slot: u32, hit: H) -> ColliderHit<H> {
        ColliderHit { collider: self.registry.handle(slot), hit }
    }

    /// Visits the colliders that may reach into a region.
    pub(super) fn each_near(
        &self,
        region: &Aabb<T>,
        visit: &mut dyn FnMut(ColliderHandle, &'w ColliderData<T>),
    ) {
        self.each_near_sensing(region, false, visit);
    }

    /// The same, with the sensors too if `senses`.
    pub(super) fn each_near_sensing(
        &self,
        region: &Aabb<T>,
        senses: bool,
        visit: &mut dyn FnMut(ColliderHandle, &'w ColliderData<T>),
    ) {
        let registry = self.registry;
        let _ = registry.boxes.overlapping(region, &mut |slot| {
            if let Some(data) = self.visible_sensing(slot, senses) {
                visit(registry.handle(slot), data);
            }
            ControlFlow::Continue(())
        });
    }

    fn select(
        &self,
        region: &Aabb<T>,
        is_wanted: &dyn Fn(Placed<T>) -> bool,
    ) -> Few<ColliderHandle> {
        let mut found = Few::new();
        self.each_near(region, &mut |handle, data| {
            found.extend(is_wanted(data.placed()).then_some(handle));
        });
        sort::unstable_by(&mut found, Ord::cmp);
        found
    }

    #[inline(never)]
    pub(super) fn in_region(&self, region: Aabb<T>) -> Few<ColliderHandle> {
        self.select(&region, &|other| other.aabb().intersects(&region))
    }

    #[inline(never)]
    pub(super) fn overlapping(&self, shape: Placed<T>) -> Few<ColliderHandle> {
        self.select(&Bounds::of(shape).grown(T::ZERO), &|other| query::intersects(shape, other))
    }

    #[inline(never)]
    pub(super) fn nearest(
        &self,
        shape: Placed<T>,
        max_distance: T,
    ) -> Option<ColliderHit<Contact<T>>> {
        let (mut best, region) = (Best(None), Bounds::of(shape).grown(T::ZERO));
        self.registry.boxes.nearest(&region, check::allowance(max_distance), &mut |slot| {
            let contact =
                |data: &ColliderData<T>| query::contact(shape, data.placed(), max_distance);
            best.offer(self.visible(slot).and_then(contact).map(|hit| self.found(slot, hit)))
        });
        best.0
    }
}

/// Rays.
impl<T: Real> Search<'_, T> {
    /// Visits the slots whose boxes the ray touches. `visit` returns a new limit on the time.
    #[inline(always)]
    fn along_ray(&self, ray: &Ray<T>, max_time: T, visit: &mut dyn FnMut(u32) -> T) {
        self.registry.boxes.cast(ray, Vec2::ZERO, check::allowance(max_time), visit);
    }

    #[inline(always)]
    fn ray_hit(&self, slot: u32, ray: Ray<T>, max_time: T) -> Option<ColliderHit<RayHit<T>>> {
        // The handle is read first, so that its cache miss overlaps that of the collider.
        let collider = self.registry.handle(slot);
        Some(ColliderHit { collider, hit: self.visible(slot)?.ray_hit(ray, max_time)? })
    }

    #[inline(never)]
    pub(super) fn cast_ray(&self, ray: Ray<T>, max_time: T) -> Option<ColliderHit<RayHit<T>>> {
        let (mut best, mut visited, mut count) = (Best(None), [0; 16], 0);
        self.along_ray(&ray, max_time, &mut |slot| {
            (visited[count % visited.len()], count) = (slot, count + 1);
            best.offer(self.ray_hit(slot, ray, max_time))
        });
        let mut first = best.0?;
        // At a seam the ray has visited the neighbour too, so most hits need no further search.
        let point = first.hit.point;
        let landing = || {
            self.landing(
                first.collider,
                point.into(),
                first.hit.normal.into(),
                ray.direction,
                first.hit.time,
            )
        };
        let is_neighbour = |&slot: &u32| {
            let shape = || self.colliders.data(slot).placed();
            // Its shape is in the processor's cache by now, and its box in the broadphase is not.
            slot != first.collider.0.slot
                && Bounds::of(shape()).grown(T::ZERO).contains_point(point)
                && landing().touches(shape())
        };
        if count > visited.len() || visited[..count].iter().any(is_neighbour) {
            self.correct_ray_hit(&ray, &mut first);
        }
        Some(first)
    }

    #[inline(never)]
    pub(super) fn cast_ray_all(&self, ray: Ray<T>, max_time: T) -> Few<ColliderHit<RayHit<T>>> {
        let mut hits = Few::new();
        self.along_ray(&ray, max_time, &mut |slot| {
            hits.extend(self.ray_hit(slot, ray, max_time));
            T::INFINITY
        });
        sort::unstable_by(&mut hits, compare);
        hits.iter_mut().for_each(|hit| self.correct_ray_hit(&ray, hit));
        hits
    }

    #[inline(never)]
    pub(super) fn intersects_ray(&self, ray: Ray<T>, max_time: T) -> bool {
        let mut is_hit = false;
        self.along_ray(&ray, max_time, &mut |slot| {
            is_hit = is_hit || self.ray_hit(slot, ray, max_time).is_some();
            if is_hit { -T::ONE } else { T::INFINITY }
        });
        is_hit
    }

    #[inline(never)]
    pub(super) fn ray_crossings(
        &self,
        ray: Ray<T>,
        max_time: T,
    ) -> Vec<ColliderHit<RayCrossing<T>>> {
        let mut found = Vec::new();
        self.along_ray(&ray, max_time, &mut |slot| {
            if let Some(data) = self.visible(slot) {
                let counts = |it: &RayCrossing<T>| {
                    !data.is_one_way() || (it.is_entry && data.is_solid_toward(it.normal))
                };
                let crossings = query::ray_crossings(ray, data.placed(), max_time).filter(counts);
                found.extend(crossings.map(|crossing| self.found(slot, crossing)));
            }
            T::INFINITY
        });
        // The sort is stable, so a ray that grazes a collider still enters it before it leaves.
        sort::stable_by(&mut found, compare);
        found
    }

    fn correct_ray_hit(
        &self,
        ray: &Ray<T>,
        ColliderHit { collider, hit }: &mut ColliderHit<RayHit<T>>,
    ) {
        if hit.time > T::ZERO
            && let Some(normal) = self.face_normal(
                *collider,
                &self.landing(
                    *collider,
                    hit.point.into(),
                    hit.normal.into(),
                    ray.direction,
                    hit.time,
                ),
            )
        {
            hit.normal = normal.vector();
        }
    }
}

/// Moving shapes.
impl<T: Real> Search<'_, T> {
    /// Visits the hit on each collider.
    fn along_path(&self, shape: Placed<T>, path: Path<T>, max_time: T, visit: &mut HitVisitor<T>) {
        let max_time = check::allowance(max_time);
        let (bounds, velocity, allowed_depth) = match path {
            Path::Straight(cast) => {
                (Bounds::of(shape).grown(cast.skin), cast.velocity, cast.allowed_depth)
            }
            Path::Turning(motion) => {
                (turning_bounds(shape, &motion, max_time), motion.velocity, motion.allowed_depth)
            }
        };
        let ray = Ray::unchecked(bounds.middle(), velocity);
        self.registry.boxes.cast(&ray, bounds.half_size(), max_time, &mut |slot| {
            let Some(data) = self.visible(slot) else { return T::INFINITY };
            let other = data.placed();
            let stops = |hit: &Hit<T>| {
                data.stops(hit, -hit.contact.normal, path.velocity_at(shape, hit), allowed_depth)
            };
            let filter = data.is_one_way().then_some(&stops as _);
            let hit = match &path {
                Path::Straight(cast) => {
                    query::cast_shape_where(&shape, cast, &other, max_time, filter)
                }
                Path::Turning(motion) => query::time_of_impact_where(
                    &shape,
                    motion,
                    &other,
                    &Motion::STILL,
                    max_time,
                    filter,
                ),
            };
            hit.map_or(T::INFINITY, |hit| visit(self.found(slot, hit)))
        });
    }

    #[inline(never)]
    pub(super) fn first_impact(
        &self,
        shape: Placed<T>,
        path: Path<T>,
        max_time: T,
    ) -> Option<ColliderHit<Hit<T>>> {
        let mut best = Best(None);
        self.along_path(shape, path, max_time, &mut |found| best.offer(Some(found)));
        let mut first = best.0?;
        self.correct_hit(shape, path, &mut first);
        Some(first)
    }

    #[inline(never)]
    pub(super) fn all_impacts(
        &self,
        shape: Placed<T>,
        path: Path<T>,
        max_time: T,
    ) -> Few<ColliderHit<Hit<T>>> {
        let mut hits = Few::new();
        self.along_path(shape, path, max_time, &mut |found| {
            hits.push(found);
            T::INFINITY
        });
        sort::unstable_by(&mut hits, compare);
        hits.iter_mut().for_each(|hit| self.correct_hit(shape, path, hit));
        hits
    }

    fn correct_hit(
        &self,
        shape: Placed<T>,
        path: Path<T>,
        ColliderHit { collider, hit }: &mut ColliderHit<Hit<T>>,
    ) {
        let velocity = path.velocity_at(shape, hit);
        let (point, contact) = (Vec2::from(hit.contact.point_b), &mut hit.contact);
        if hit.kind == HitKind::Impact
            && let Some(normal) = self.face_normal(
                *collider,
                &self.landing(*collider, point, (-contact.normal).into(), velocity, hit.time),
            )
        {
            contact.normal = -normal.vector();
            contact.point_a = (point + normal * contact.distance).point();
        }
    }

    fn landing(
        &self,
        collider: ColliderHandle,
        point: Vec2<T>,
        normal: Vec2<T>,
        velocity: Vec2<T>,
        time: T,
    ) -> Landing<'_, T> {
        Landing::new(self.colliders.data(collider.0.slot).placed(), point, normal, velocity, time)
    }

    /// If a hit on a collider is at a seam with another, the normal of the face that they share.
    fn face_normal(&self, collider: ColliderHandle, landing: &Landing<T>) -> Option<Vec2<T>> {
        // Of several neighbours the one of least index counts, whatever the order of the search.
        let mut found: Option<(ColliderHandle, Vec2<T>)> = None;
        self.each_near(&landing.region(), &mut |handle, neighbour| {
            if handle != collider
                && found.is_none_or(|(other, _)| handle < other)
                && let Some(normal) = landing.shared_normal(neighbour.placed())
                && neighbour.is_solid_toward(normal)
            {
                found = Some((handle, normal));
            }
        });
        found.map(|(_, normal)| normal)
    }
}

/// A result that can be nearer or earlier than another.
trait Ranked<T> {
    fn rank(&self) -> T;
}

impl<T: Real> Ranked<T> for Contact<T> {
    fn rank(&self) -> T {
        self.distance
    }
}

impl<T: Real> Ranked<T> for RayHit<T> {
    fn rank(&self) -> T {
        self.time
    }
}

impl<T: Real> Ranked<T> for RayCrossing<T> {
    fn rank(&self) -> T {
        self.time
    }
}

impl<T: Real> Ranked<T> for Hit<T> {
    /// Overlaps come before all else, the deepest first.
    fn rank(&self) -> T {
        if self.kind == HitKind::Overlap { self.contact.distance.vmin(T::ZERO) } else { self.time }
    }
}

/// By rank, then by index.
#[inline(always)]
fn compare<T: Real, H: Ranked<T>>(a: &ColliderHit<H>, b: &ColliderHit<H>) -> Ordering {
    let by_rank = a.hit.rank().partial_cmp(&b.hit.rank()).unwrap_or(Ordering::Equal);
    by_rank.then(a.collider.cmp(&b.collider))
}

/// The first result so far.
struct Best<H>(Option<ColliderHit<H>>);

impl<H> Best<H> {
    /// Returns the limit for the rest of the search.
    #[inline(always)]
    fn offer<T: Real>(&mut self, new: Option<ColliderHit<H>>) -> T
    where
        H: Ranked<T>,
    {
        let Some(new) = new else { return T::INFINITY };
        let limit = new.hit.rank().vmax(T::ZERO);
        if self.0.as_ref().is_none_or(|old| compare(&new, old).is_lt()) {
            self.0 = Some(new);
        }
        limit
    }
}
