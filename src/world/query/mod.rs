//! Spatial queries on a whole world.

mod cracks;
mod curve;
mod fan;
mod horizon;
mod nearest;
mod outline;
mod rays;
mod seams;
mod search;
mod surroundings;
mod view;
mod visibility;

use alloc::vec::Vec;
use core::fmt;
use core::iter::FusedIterator;

use nalgebra::Point2;

use self::nearest::NearestAll;
pub use self::search::ColliderHit;
pub(crate) use self::search::{Few, Path, Search};
use self::search::{Predicate, QueryFilter};
use crate::math::{Aabb, IntoPoint, Ray, Real, Vec2, check};
use crate::query::{Cast, Contact, Hit, Motion, RayCrossing, RayHit};
use crate::shape::Placed;
use crate::world::{
    BodyHandle, BySlot, Collider, ColliderHandle, CollisionWorld, Groups, Registry,
};
use crate::{Argument, Error};

type UserPredicate<'w, T, U> = dyn Fn(ColliderHandle, &Collider<T, U>) -> bool + 'w;

/// The colliders of a world that pass a filter, as [`CollisionWorld::query`] gives them.
///
/// Queries see the colliders as they are now, updated or not, and ignore the world's margin. A
/// limit on time or distance may be infinite; NaN and negative values count as zero. Ties go to
/// the lesser index. A list of up to 16 results allocates nothing.
///
/// A ray or a moving shape that lands on the seam between two flush colliders gets the normal of
/// the face that they share, and none slips between them. It passes a [one-way](Collider::one_way) collider that it starts in or
/// meets from an open side.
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
    registry: &'w Registry<T>,
    colliders: &'w BySlot<Collider<T, U>>,
    filter: QueryFilter,
    predicate: Option<&'w UserPredicate<'w, T, U>>,
}

impl<T: Real, U, D> CollisionWorld<T, U, D> {
    /// Starts a query that sees every collider but the sensors and those that are switched off.
    #[inline]
    pub fn query(&self) -> WorldQuery<'_, T, U> {
        let (registry, colliders) = (self.registry(), &self.colliders);
        WorldQuery { registry, colliders, filter: QueryFilter::default(), predicate: None }
    }
}

/// Filters. A collider must pass them all.
impl<'w, T: Real, U> WorldQuery<'w, T, U> {
    /// Sees only what a collider with these groups would meet.
    pub fn with_groups(mut self, groups: Groups) -> Self {
        self.filter.groups = Some(groups);
        self
    }

    /// Sees sensors too.
    pub fn with_sensors(mut self) -> Self {
        self.filter.sees_sensors = true;
        self
    }

    /// Leaves out a collider, such as that of whoever asks, as well as any left out before.
    pub fn excluding(mut self, collider: ColliderHandle) -> Self {
        self.filter.excluded.push(collider);
        self
    }

    /// Leaves out the colliders of a body, as well as any left out before.
    pub fn excluding_body(mut self, body: BodyHandle) -> Self {
        self.filter.excluded_bodies.push(body);
        self
    }

    /// Sees only the colliders for which `predicate` is true. It replaces an earlier predicate.
    pub fn matching(self, predicate: &'w impl Fn(ColliderHandle, &Collider<T, U>) -> bool) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    #[inline]
    pub(crate) fn search(&self) -> Search<'_, T> {
        Search {
            registry: self.registry,
            colliders: self.colliders,
            filter: &self.filter,
            predicate: if self.predicate.is_some() { Some(self) } else { None },
        }
    }
}

impl<T: Real, U> Predicate for WorldQuery<'_, T, U> {
    fn accepts(&self, handle: ColliderHandle) -> bool {
        self.predicate.is_none_or(|predicate| predicate(handle, self.colliders.get(handle.0.slot)))
    }
}

/// What is at a place.
impl<T: Real, U> WorldQuery<'_, T, U> {
    /// The colliders that hold a point, inside or on their surface, in order of index.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    pub fn containing<P: IntoPoint<T>>(
        &self,
        point: P,
    ) -> Result<impl ExactSizeIterator<Item = ColliderHandle> + use<T, U, P>, Error> {
        Ok(self.search().containing(check::point("point", point)?).into_iter())
    }

    /// The colliders whose [boxes](Placed::aabb) overlap or touch a region, in order of index.
    pub fn in_region(
        &self,
        region: Aabb<T>,
    ) -> impl ExactSizeIterator<Item = ColliderHandle> + use<T, U> {
        self.search().in_region(region).into_iter()
    }

    /// The colliders that overlap or touch a shape, in order of index.
    pub fn overlapping(
        &self,
        shape: Placed<T>,
    ) -> impl ExactSizeIterator<Item = ColliderHandle> + use<T, U> {
        self.search().overlapping(shape).into_iter()
    }

    /// The collider nearest to a shape, or deepest in it; `None` if none is within `max_distance`.
    ///
    /// For the collider nearest to a point, give a [`Point`](crate::Point).
    pub fn nearest(&self, shape: Placed<T>, max_distance: T) -> Option<ColliderHit<Contact<T>>> {
        self.search().nearest(shape, max_distance)
    }
}

/// What an agent senses all around it.
impl<'w, T: Real, U> WorldQuery<'w, T, U> {
    /// The colliders within `max_distance` of a shape, nearest first, each with what
    /// [`nearest`](Self::nearest) would give for it.
    ///
    /// They are found as they are asked for, so `take(k)` costs little more than the `k` nearest
    /// need. The iterator borrows the world, and allocates.
    ///
    /// ```
    /// use narrowphase::prelude::*;
    ///
    /// let mut world = CollisionWorld::new();
    /// for x in [9.0, 3.0, -5.0] {
    ///     world.insert(Collider::new(Circle::new(1.0)?, Pose::new([x, 0.0], 0.0)?));
    /// }
    /// let me = Point::new();
    /// let two = world.query().nearest_all(me.at(Pose::IDENTITY), f32::INFINITY).take(2);
    /// assert!(two.map(|found| found.hit.distance).eq([2.0, 4.0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn nearest_all<'s>(
        &self,
        shape: Placed<'s, T>,
        max_distance: T,
    ) -> impl FusedIterator<Item = ColliderHit<Contact<T>>> + use<'w, 's, T, U> {
        NearestAll::new(self.clone(), shape, max_distance)
    }

    /// Replaces the contents of `hits` with what [`cast_ray`](Self::cast_ray) gives for a ray from
    /// `origin` along each direction, bit for bit.
    ///
    /// The directions may have any order and any lengths. The world is searched once for each 512 of
    /// them. Nothing is allocated if `hits` has room.
    ///
    /// ```
    /// use narrowphase::prelude::*;
    ///
    /// let mut world = CollisionWorld::new();
    /// world.insert(Collider::new(Circle::new(1.0)?, Pose::new([5.0, 0.0], 0.0)?));
    /// let mut hits = Vec::new();
    /// world.query().cast_rays([0.0, 0.0], &[[1.0, 0.0], [0.0, 1.0]], 30.0, &mut hits)?;
    /// assert!(hits.iter().map(|found| found.map(|it| it.hit.time)).eq([Some(4.0), None]));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`]. `hits` is then left as it was.
    pub fn cast_rays(
        &self,
        origin: impl IntoPoint<T>,
        directions: &[impl IntoPoint<T>],
        max_time: T,
        hits: &mut Vec<Option<ColliderHit<RayHit<T>>>>,
    ) -> Result<(), Error> {
        let origin = check::point("origin", origin)?;
        for (index, direction) in directions.iter().enumerate() {
            check::point(Argument::item("directions", index), direction)?;
        }
        hits.resize(directions.len(), None);
        let (mut own, max_time) = ([Vec2::ZERO; fan::MAX_RAYS], check::finite_allowance(max_time));
        for (given, hits) in directions.chunks(own.len()).zip(hits.chunks_mut(own.len())) {
            own.iter_mut().zip(given).for_each(|(own, given)| *own = given.into_vec2());
            fan::cast_rays(&self.search(), origin, &own[..given.len()], max_time, hits);
        }
        Ok(())
    }

    /// The polygon that can be seen from `origin` within `max_distance`, counter-clockwise.
    ///
    /// What stops a ray blocks the view. Corners and the edges of shadows are exact to rounding.
    /// Curves, and the circle at `max_distance`, become chords that are within `tolerance` of them, or
    /// within a millionth of their size if that is more.
    ///
    /// From inside a solid nothing is seen, and the list is empty. From a solid's surface, all is seen
    /// that is not behind that surface.
    ///
    /// ```
    /// use narrowphase::prelude::*;
    ///
    /// let walls = Chain::closed([[0.0, 0.0], [4.0, 0.0], [4.0, 3.0], [0.0, 3.0]], Sides::Both)?;
    /// let mut world = CollisionWorld::new();
    /// world.insert(Collider::new(walls, Pose::IDENTITY));
    /// let seen = world.query().visibility([1.0, 1.0], 50.0, 0.01)?;
    /// assert_eq!(Polygon::new(seen)?.mass_properties().area, 12.0);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a number is not finite or is beyond [`Real::RANGE`], `max_distance` or `tolerance` is negative,
    /// or more than [`MAX_VERTICES`](crate::geometry::MAX_VERTICES) edges may be in sight.
    pub fn visibility(
        &self,
        origin: impl IntoPoint<T>,
        max_distance: T,
        tolerance: T,
    ) -> Result<Vec<Point2<T>>, Error> {
        let origin = check::point("origin", origin)?;
        let max_distance = check::length("max_distance", max_distance)?;
        let tolerance = check::length("tolerance", tolerance)?;
        let ring = visibility::visibility(&self.search(), origin, max_distance, tolerance)?;
        Ok(ring.into_iter().map(Vec2::point).collect())
    }
}

/// What is along a ray.
impl<T: Real, U> WorldQuery<'_, T, U> {
    /// The first collider that a ray touches; `None` if there is none by `max_time`.
    #[inline]
    pub fn cast_ray(&self, ray: Ray<T>, max_time: T) -> Option<ColliderHit<RayHit<T>>> {
        self.search().cast_ray(ray, max_time)
    }

    /// Where a ray first touches each collider by `max_time`, in order of time.
    pub fn cast_ray_all(
        &self,
        ray: Ray<T>,
        max_time: T,
    ) -> impl ExactSizeIterator<Item = ColliderHit<RayHit<T>>> + use<T, U> {
        self.search().cast_ray_all(ray, max_time).into_iter()
    }

    /// Every place at which a ray goes into a collider or comes out by `max_time`, in order of time,
    /// as [`ray_crossings`](crate::query::ray_crossings) gives them. A one-way collider has only the
    /// entries of its solid side. The list is allocated.
    pub fn ray_crossings(
        &self,
        ray: Ray<T>,
        max_time: T,
    ) -> impl ExactSizeIterator<Item = ColliderHit<RayCrossing<T>>> + use<T, U> {
        self.search().ray_crossings(ray, max_time).into_iter()
    }

    /// Whether a ray touches any collider by `max_time`. It stops at the first that it finds, so it
    /// is the fastest test of a line of sight.
    pub fn intersects_ray(&self, ray: Ray<T>, max_time: T) -> bool {
        self.search().intersects_ray(ray, max_time)
    }
}

/// What is in the way of a moving shape. The colliders count as still.
impl<T: Real, U> WorldQuery<'_, T, U> {
    /// The first collider that a moving shape meets, as [`cast_shape`](crate::query::cast_shape)
    /// defines it; `None` if there is none by `max_time`. If it starts in some, this is the one that
    /// it is deepest in.
    pub fn cast_shape(
        &self,
        shape: Placed<T>,
        cast: Cast<T>,
        max_time: T,
    ) -> Option<ColliderHit<Hit<T>>> {
        self.search().first_impact(shape, Path::Straight(cast), max_time)
    }

    /// Where a moving shape first meets each collider by `max_time`, as if the others did not stop
    /// it. Those that it starts in come first, the deepest first, then the rest in order of time.
    pub fn cast_shape_all(
        &self,
        shape: Placed<T>,
        cast: Cast<T>,
        max_time: T,
    ) -> impl ExactSizeIterator<Item = ColliderHit<Hit<T>>> + use<T, U> {
        self.search().all_impacts(shape, Path::Straight(cast), max_time).into_iter()
    }

    /// As [`cast_shape`](Self::cast_shape) for a shape that turns as it moves, by the rules of
    /// [`time_of_impact`](crate::query::time_of_impact).
    pub fn time_of_impact(
        &self,
        shape: Placed<T>,
        motion: Motion<T>,
        max_time: T,
    ) -> Option<ColliderHit<Hit<T>>> {
        self.search().first_impact(shape, Path::Turning(motion), max_time)
    }

    /// As [`cast_shape_all`](Self::cast_shape_all), for a shape that turns as it moves.
    pub fn time_of_impact_all(
        &self,
        shape: Placed<T>,
        motion: Motion<T>,
        max_time: T,
    ) -> impl ExactSizeIterator<Item = ColliderHit<Hit<T>>> + use<T, U> {
        self.search().all_impacts(shape, Path::Turning(motion), max_time).into_iter()
    }
}

impl<T: Real, U> Clone for WorldQuery<'_, T, U> {
    fn clone(&self) -> Self {
        Self { filter: self.filter.clone(), ..*self }
    }
}

impl<T: Real, U> fmt::Debug for WorldQuery<'_, T, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldQuery").field("filter", &self.filter).finish_non_exhaustive()
    }
}
