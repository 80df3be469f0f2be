//! Spatial queries on a whole world.

use core::cmp::Ordering;
use core::fmt;
use core::ops::ControlFlow;

use smallvec::SmallVec;

use super::bounds::Bounds;
use super::slots::Slots;
use super::{Collider, ColliderHandle, CollisionWorld, Groups};
use crate::Error;
use crate::broadphase::{BoxHandle, SweepAndPrune};
use crate::convex::Convex;
use crate::math::{Aabb, IntoPoint, Ray, Real, check};
use crate::query::{self, Cast, Contact, Hit, HitKind, RayHit};
use crate::shape::{Placed, ShapeRef};

/// A query allocates only if it finds more than this holds in place.
pub(super) type Few<I> = SmallVec<[I; 16]>;

type Predicate<'w, T, U> = dyn Fn(ColliderHandle, &Collider<T, U>) -> bool + 'w;

/// The colliders of a world that pass a filter, as [`CollisionWorld::query`] gives them.
///
/// Queries see the colliders as they are now, updated or not, and ignore the world's margin. A
/// limit on time or distance may be infinite; NaN and negative values count as zero. Ties go to
/// the lesser index. A list of up to 16 results allocates nothing.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let mut world = CollisionWorld::new();
/// let archer = world.insert(Collider::new(Circle::new(0.5)?, Pose::IDENTITY));
/// let target = world.insert(Collider::new(Circle::new(1.0)?, Pose::new([9.0, 0.0], 0.0)?));
/// let arrow = Ray::new([0.0, 0.0], [2.0, 0.0])?;
/// let first = world.query().excluding(archer).cast_ray(arrow, f32::INFINITY);
/// assert_eq!(first.map(|first| (first.collider, first.hit.time)), Some((target, 4.0)));
/// # Ok::<(), Error>(())
/// ```
#[must_use]
pub struct WorldQuery<'w, T: Real, U = ()> {
    boxes: &'w SweepAndPrune<T>,
    slots: &'w Slots<T, U>,
    groups: Option<Groups>,
    excluded: SmallVec<[ColliderHandle; 2]>,
    sees_sensors: bool,
    predicate: Option<&'w Predicate<'w, T, U>>,
}

/// What a [`WorldQuery`] found, and on which collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderHit<H> {
    /// The collider.
    pub collider: ColliderHandle,
    /// The result for that collider. In a contact, the query's shape is `a` and the collider `b`.
    pub hit: H,
}

impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// Starts a query that sees every collider but the sensors.
    #[inline]
    pub fn query(&self) -> WorldQuery<'_, T, U> {
        WorldQuery {
            boxes: &self.boxes,
            slots: &self.slots,
            groups: None,
            excluded: SmallVec::new(),
            sees_sensors: false,
            predicate: None,
        }
    }
}

/// Filters. A collider must pass them all.
impl<'w, T: Real, U> WorldQuery<'w, T, U> {
    /// Sees only what a collider with these groups would meet.
    pub fn with_groups(self, groups: Groups) -> Self {
        Self { groups: Some(groups), ..self }
    }

    /// Sees sensors too.
    pub fn with_sensors(self) -> Self {
        Self { sees_sensors: true, ..self }
    }

    /// Leaves out a collider, such as that of whoever asks, as well as any left out before.
    pub fn excluding(mut self, collider: ColliderHandle) -> Self {
        self.excluded.push(collider);
        self
    }

    /// Sees only the colliders for which `predicate` is true. It replaces an earlier predicate.
    pub fn matching(self, predicate: &'w impl Fn(ColliderHandle, &Collider<T, U>) -> bool) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// The collider's shape, if it passes the filters.
    #[inline(always)]
    fn visible(&self, handle: BoxHandle) -> Option<Placed<'w, T>> {
        let (collider, handle) = (self.slots.get(handle), ColliderHandle(handle));
        let passes = (self.sees_sensors || !collider.is_sensor)
            && !self.excluded.contains(&handle)
            && self.groups.is_none_or(|groups| groups.allows(collider.groups))
            && self.predicate.is_none_or(|predicate| predicate(handle, collider));
        passes.then(|| collider.placed())
    }
}

impl<'w, T: Real, U> WorldQuery<'w, T, U> {
    /// The colliders that hold a point, inside or on their surface, in order of index.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    pub fn containing<P: IntoPoint<T>>(
        &self,
        point: P,
    ) -> Result<impl ExactSizeIterator<Item = ColliderHandle> + use<T, U, P>, Error> {
        let point = Placed(ShapeRef::Convex(Convex::point(check::point("point", point)?)));
        Ok(self.overlapping(point))
    }

    /// The colliders whose [boxes](Placed::aabb) overlap or touch a region, in order of index.
    pub fn in_region(
        &self,
        region: Aabb<T>,
    ) -> impl ExactSizeIterator<Item = ColliderHandle> + use<T, U> {
        self.select(&region, |other| other.aabb().intersects(&region)).into_iter()
    }

    /// The colliders that overlap or touch a shape, in order of index.
    pub fn overlapping(
        &self,
        shape: Placed<T>,
    ) -> impl ExactSizeIterator<Item = ColliderHandle> + use<T, U> {
        let region = Bounds::of(shape).grown(T::ZERO);
        self.select(&region, |other| query::intersects(shape, other)).into_iter()
    }

    /// The collider nearest to a shape, or deepest in it; `None` if none is within `max_distance`.
    ///
    /// For the collider nearest to a point, give a [`Point`](crate::Point).
    pub fn nearest(&self, shape: Placed<T>, max_distance: T) -> Option<ColliderHit<Contact<T>>> {
        let mut best = Best::new(|contact: &Contact<T>| contact.distance);
        self.boxes.nearest(Bounds::of(shape).grown(T::ZERO), max_distance, |handle| {
            let contact = |other| query::contact(shape, other, max_distance);
            best.offer(handle, self.visible(handle).and_then(contact))
        });
        best.found
    }

    /// The first collider that a ray touches; `None` if there is none by `max_time`.
    #[inline]
    pub fn cast_ray(&self, ray: Ray<T>, max_time: T) -> Option<ColliderHit<RayHit<T>>> {
        let mut best = Best::new(|hit: &RayHit<T>| hit.time);
        self.boxes.cast_ray(ray, max_time, |handle| {
            best.offer(handle, self.ray_hit(handle, ray, max_time))
        });
        best.found
    }

    /// Where a ray first touches each collider by `max_time`, in order of time.
    pub fn cast_ray_all(
        &self,
        ray: Ray<T>,
        max_time: T,
    ) -> impl ExactSizeIterator<Item = ColliderHit<RayHit<T>>> + use<T, U> {
        let mut hits = Few::new();
        self.boxes.cast_ray(ray, max_time, |handle| {
            let hit = self.ray_hit(handle, ray, max_time);
            hits.extend(hit.map(|hit| ColliderHit { collider: ColliderHandle(handle), hit }));
            T::INFINITY
        });
        hits.sort_unstable_by(|a, b| compare(a, b, |hit: &RayHit<T>| hit.time));
        hits.into_iter()
    }

    /// The first collider that a moving shape meets, as [`query::cast_shape`] defines it; `None` if
    /// there is none by `max_time`. If it starts in some, this is the one that it is deepest in.
    pub fn cast_shape(
        &self,
        shape: Placed<T>,
        cast: Cast<T>,
        max_time: T,
    ) -> Option<ColliderHit<Hit<T>>> {
        self.first_hit(shape, cast, max_time, |_, _| true)
    }

    pub(super) fn first_hit(
        &self,
        shape: Placed<T>,
        cast: Cast<T>,
        max_time: T,
        counts: impl Fn(&Hit<T>, Placed<T>) -> bool,
    ) -> Option<ColliderHit<Hit<T>>> {
        let mut best = Best::new(|hit: &Hit<T>| match hit.kind {
            HitKind::Overlap => hit.contact.distance.vmin(T::ZERO),
            _ => hit.time,
        });
        let bounds = Bounds::of(shape).grown(cast.skin);
        let path = Ray::unchecked(bounds.middle(), cast.velocity);
        self.boxes.cast_box(path, bounds.half_size(), max_time, |handle| {
            let hit = |other| {
                query::cast_shape(shape, cast, other, max_time).filter(|hit| counts(hit, other))
            };
            best.offer(handle, self.visible(handle).and_then(hit))
        });
        best.found
    }

    /// Visits the colliders that may reach into a region.
    pub(super) fn each_near(
        &self,
        region: &Aabb<T>,
        mut visit: impl FnMut(ColliderHandle, Placed<'w, T>),
    ) {
        let _ = self.boxes.in_region(*region, |handle| {
            if let Some(other) = self.visible(handle) {
                visit(ColliderHandle(handle), other);
            }
            ControlFlow::<()>::Continue(())
        });
    }

    fn select(
        &self,
        region: &Aabb<T>,
        is_wanted: impl Fn(Placed<T>) -> bool,
    ) -> Few<ColliderHandle> {
        let mut found = Few::new();
        self.each_near(region, |handle, other| found.extend(is_wanted(other).then_some(handle)));
        found.sort_unstable();
        found
    }

    #[inline(always)]
    fn ray_hit(&self, handle: BoxHandle, ray: Ray<T>, max_time: T) -> Option<RayHit<T>> {
        query::cast_ray(ray, self.visible(handle)?, max_time)
    }
}

/// The hit of least rank so far.
struct Best<H, R> {
    found: Option<ColliderHit<H>>,
    rank: R,
}

impl<T: Real, H, R: Fn(&H) -> T> Best<H, R> {
    fn new(rank: R) -> Self {
        Self { found: None, rank }
    }

    /// Returns the limit for the rest of the search.
    #[inline(always)]
    fn offer(&mut self, handle: BoxHandle, hit: Option<H>) -> T {
        let Some(hit) = hit else { return T::INFINITY };
        let limit = (self.rank)(&hit).vmax(T::ZERO);
        let new = ColliderHit { collider: ColliderHandle(handle), hit };
        if self.found.as_ref().is_none_or(|old| compare(&new, old, &self.rank).is_lt()) {
            self.found = Some(new);
        }
        limit
    }
}

#[inline(always)]
fn compare<T: Real, H>(a: &ColliderHit<H>, b: &ColliderHit<H>, rank: impl Fn(&H) -> T) -> Ordering {
    let by_rank = rank(&a.hit).partial_cmp(&rank(&b.hit)).unwrap_or(Ordering::Equal);
    by_rank.then(a.collider.cmp(&b.collider))
}

impl<T: Real, U> Clone for WorldQuery<'_, T, U> {
    fn clone(&self) -> Self {
        Self { excluded: self.excluded.clone(), ..*self }
    }
}

impl<T: Real, U> fmt::Debug for WorldQuery<'_, T, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldQuery")
            .field("groups", &self.groups)
            .field("excluded", &self.excluded)
            .field("sees_sensors", &self.sees_sensors)
            .finish_non_exhaustive()
    }
}
