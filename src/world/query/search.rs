//! The searches behind a world's queries: the broadphase finds candidates, and each that passes the
//! filters gets the query for a pair.

use core::cmp::Ordering;
use core::ops::ControlFlow;

use smallvec::SmallVec;

use super::cracks::{Crack, Visited};
use super::seams::Landing;
use crate::compiled::compile_for_games;
use crate::convex::Kind;
use crate::math::{Aabb, Ray, Real, Vec2, check};
use crate::query::{self, Cast, Contact, Hit, HitKind, Motion, RayCrossing, RayHit};
use crate::shape::{Placed, ShapeRef};
use crate::sort;
use crate::world::{
    BodyHandle, Bounds, ColliderData, ColliderHandle, ColliderList, Groups, Registry,
    turning_bounds, velocity_at,
};

compile_for_games!(
    Search::<T>::in_region,
    Search::<T>::overlapping,
    Search::<T>::nearest,
    Search::<T>::first_impact,
    Search::<T>::all_impacts,
);

/// A query allocates only if it finds more than this holds in place.
pub(crate) type Few<I> = SmallVec<[I; 16]>;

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
pub(crate) struct Search<'w, T: Real> {
    pub(crate) registry: &'w Registry<T>,
    pub(super) colliders: &'w dyn ColliderList<T>,
    pub(super) filter: &'w QueryFilter,
    pub(super) predicate: Option<&'w dyn Predicate>,
}

/// Takes a hit, and returns a new limit on the time.
type HitVisitor<'a, T> = dyn FnMut(ColliderHit<Hit<T>>) -> T + 'a;

/// How the shape of a query moves.
#[derive(Clone, Copy)]
pub(crate) enum Path<T: Real> {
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

    /// The ray that the shape follows, if it is a bare point that goes straight.
    fn as_ray(&self, shape: Placed<T>) -> Option<Ray<T>> {
        let ShapeRef::Convex(convex) = shape.0 else { return None };
        let (velocity, is_plain) = match *self {
            Self::Straight(it) => (it.velocity, it.skin + it.allowed_depth == T::ZERO),
            Self::Turning(it) => {
                let is_straight = it.angular_velocity == T::ZERO || it.center == Vec2::ZERO;
                (it.velocity, is_straight && it.allowed_depth == T::ZERO)
            }
        };
        (is_plain && matches!(convex.kind, Kind::Point) && convex.radius == T::ZERO)
            .then(|| Ray::unchecked(convex.pose.translation, velocity))
    }
}

/// Searches by place.
impl<'w, T: Real> Search<'w, T> {
    /// The collider in a slot, if it passes the filters.
    #[inline(always)]
    pub(crate) fn visible(&self, slot: u32) -> Option<&'w ColliderData<T>> {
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

    /// The collider of a handle that is not stale.
    #[inline(always)]
    pub(crate) fn data(&self, collider: ColliderHandle) -> &'w ColliderData<T> {
        self.colliders.data(collider.0.slot)
    }

    /// Whether the box of a collider that is switched on touches a region.
    #[inline(always)]
    pub(crate) fn may_reach(&self, collider: ColliderHandle, region: &Aabb<T>) -> bool {
        self.registry.boxes.get(collider.0.slot).is_some_and(|bounds| bounds.intersects(region))
    }

    pub(super) fn found<H>(&self, slot: u32, hit: H) -> ColliderHit<H> {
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
    pub(crate) fn each_near_sensing(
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

    /// The colliders whose padded boxes touch a region and that pass a test, in order of index.
    #[inline(always)]
    fn select(
        &self,
        region: &Aabb<T>,
        is_wanted: impl Fn(u32, &ColliderData<T>) -> bool,
    ) -> Few<ColliderHandle> {
        let mut slots = SmallVec::<[u32; 128]>::new();
        self.sorted_slots(region, &mut slots);
        let mut found = Few::new();
        if slots.spilled() {
            found.reserve(slots.len());
        }
        for &slot in &slots {
            if self.visible(slot).is_some_and(|data| is_wanted(slot, data)) {
                found.push(self.registry.handle(slot));
            }
        }
        found
    }

    #[inline(never)]
    fn sorted_slots(&self, region: &Aabb<T>, slots: &mut SmallVec<[u32; 128]>) {
        let _ = self.registry.boxes.overlapping(region, &mut |slot| {
            slots.push(slot);
            ControlFlow::Continue(())
        });
        slots.sort_unstable();
    }

    #[inline(never)]
    pub(super) fn containing(&self, point: Vec2<T>) -> Few<ColliderHandle> {
        let region = Aabb::around(point).grown(Bounds::padding(T::ZERO, point));
        self.select(&region, |_, data| query::contains_point(data.placed(), point) == Ok(true))
    }

    #[inline(never)]
    pub(super) fn in_region(&self, region: Aabb<T>) -> Few<ColliderHandle> {
        let is_inside = |slot| self.registry.boxes.get(slot).is_some_and(|it| region.contains(&it));
        self.select(&region, |slot, data| {
            is_inside(slot) || data.placed().aabb().intersects(&region)
        })
    }

    #[inline(never)]
    pub(super) fn overlapping(&self, shape: Placed<T>) -> Few<ColliderHandle> {
        self.select(&Bounds::of(shape).grown(T::ZERO), |_, data| {
            query::intersects(shape, data.placed())
        })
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

/// Moving shapes.
impl<T: Real> Search<'_, T> {
    /// Visits the hit on each collider. It returns the cracks that the shape may have slipped into.
    fn along_path(
        &self,
        shape: Placed<T>,
        path: Path<T>,
        max_time: T,
        visit: &mut HitVisitor<T>,
    ) -> Few<Crack<T>> {
        let max_time = check::allowance(max_time);
        let (mut visited, mut limit) = (Visited::default(), max_time);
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
            visited.push(slot);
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
            limit = hit.map_or(limit, |hit| limit.vmin(visit(self.found(slot, hit))));
            limit
        });
        match path.as_ray(shape) {
            Some(ray) if self.may_leak(&ray, limit, &visited, None) => {
                self.cracks(&ray, limit, max_time)
            }
            _ => Few::new(),
        }
    }

    #[inline(never)]
    pub(super) fn first_impact(
        &self,
        shape: Placed<T>,
        path: Path<T>,
        max_time: T,
    ) -> Option<ColliderHit<Hit<T>>> {
        let mut best = Best(None);
        let cracks = self.along_path(shape, path, max_time, &mut |found| best.offer(Some(found)));
        let earlier =
            cracks.iter().filter(|it| best.0.is_none_or(|old| it.is_before(old.hit.time)));
        let mut first = earlier.filter_map(Crack::impact).next().or(best.0)?;
        self.correct_hit(shape, path, &mut first);
        Some(first)
    }

    #[inline(never)]
    pub(crate) fn all_impacts(
        &self,
        shape: Placed<T>,
        path: Path<T>,
        max_time: T,
    ) -> Few<ColliderHit<Hit<T>>> {
        let mut hits = Few::new();
        let cracks = self.along_path(shape, path, max_time, &mut |found| {
            hits.push(found);
            T::INFINITY
        });
        for crack in cracks {
            if !hits.iter().any(|it| crack.is_settled_by(it.collider, it.hit.time))
                && let Some(found) = crack.impact()
            {
                replace(&mut hits, found);
            }
        }
        sort::stable_by(&mut hits, compare);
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
            && let Some(normal) = self.seam_normal(
                *collider,
                &self.landing(*collider, point, (-contact.normal).into(), velocity, hit.time),
            )
            && -normal.vector() != contact.normal
        {
            contact.normal = -normal.vector();
            contact.point_a = (point + normal * contact.distance).point();
        }
    }

    pub(super) fn landing(
        &self,
        collider: ColliderHandle,
        point: Vec2<T>,
        normal: Vec2<T>,
        velocity: Vec2<T>,
        time: T,
    ) -> Landing<'_, T> {
        Landing::new(self.colliders.data(collider.0.slot).placed(), point, normal, velocity, time)
    }

    /// If a hit on a collider is at a seam with another, the normal of the face that they share, or else
    /// the hit's own. It is `None` if no other collider is near.
    pub(super) fn seam_normal(
        &self,
        collider: ColliderHandle,
        landing: &Landing<T>,
    ) -> Option<Vec2<T>> {
        // Of several neighbours the one of least index counts, whatever the order of the search.
        let (mut found, mut is_alone) = (None::<(ColliderHandle, Vec2<T>)>, true);
        self.each_near(&landing.region(), &mut |handle, neighbour| {
            is_alone &= handle == collider;
            if handle != collider
                && found.is_none_or(|(other, _)| handle < other)
                && let Some(normal) = landing.shared_normal(neighbour.placed())
                && neighbour.is_solid_toward(normal)
            {
                found = Some((handle, normal));
            }
        });
        (!is_alone).then(|| found.map_or(landing.normal, |(_, normal)| normal))
    }
}

/// A result that can be nearer or earlier than another.
pub(super) trait Ranked<T> {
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
pub(super) fn compare<T: Real, H: Ranked<T>>(a: &ColliderHit<H>, b: &ColliderHit<H>) -> Ordering {
    let by_rank = a.hit.rank().partial_cmp(&b.hit.rank()).unwrap_or(Ordering::Equal);
    by_rank.then(a.collider.cmp(&b.collider))
}

/// Makes `found` the one hit on its collider.
pub(super) fn replace<H>(hits: &mut Few<ColliderHit<H>>, found: ColliderHit<H>) {
    hits.retain(|it| it.collider != found.collider);
    hits.push(found);
}

/// The first result so far.
pub(super) struct Best<H>(pub(super) Option<ColliderHit<H>>);

impl<H> Best<H> {
    /// Returns the limit for the rest of the search.
    #[inline(always)]
    pub(super) fn offer<T: Real>(&mut self, new: Option<ColliderHit<H>>) -> T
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
