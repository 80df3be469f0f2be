//! Rays, casts and overlaps, as a system parameter.

use std::fmt;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Dir2, Isometry2d, Ray2d, Rect, Vec2};
use narrowphase::query::{Cast, Contact, RayHit};
use narrowphase::world::{ColliderHit, Groups, WorldQuery};
use narrowphase::{Aabb, ColliderHandle, CollisionWorld, Error, Place, Placed, Pose, Ray};

use crate::Collider;
use crate::tracking::Tracker;

/// Asks about the colliders, as of the last [`CollisionSystems::Follow`](crate::CollisionSystems::Follow).
///
/// It reads no component, so it goes with any `Query`. Its methods give an error for a position that
/// is not finite or is out of range.
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    tracker: Res<'w, Tracker>,
}

/// Which colliders a query sees. By default, all but the sensors.
#[derive(Clone, Debug, Default)]
pub struct SpatialFilter {
    groups: Option<Groups>,
    sees_sensors: bool,
    excluded: Vec<Entity>,
}

impl SpatialFilter {
    /// Sees what a collider with these groups would meet.
    pub fn with_groups(self, groups: Groups) -> Self {
        Self { groups: Some(groups), ..self }
    }

    /// Sees sensors too.
    pub fn with_sensors(self) -> Self {
        Self { sees_sensors: true, ..self }
    }

    /// Does not see this entity, nor the rest of it if it is a [`CollisionBody`](crate::CollisionBody).
    /// Call it again for more.
    pub fn excluding(mut self, entity: Entity) -> Self {
        self.excluded.push(entity);
        self
    }
}

/// What a ray, a cast or a search for the nearest collider found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpatialHit {
    /// The entity with the collider.
    pub entity: Entity,
    /// How far the ray or the cast went: zero if it starts inside. For
    /// [`nearest`](SpatialQuery::nearest), the gap, which is negative if they overlap.
    pub distance: f32,
    /// On the collider, in the world.
    pub point: Vec2,
    /// The collider's outward normal there.
    pub normal: Vec2,
    /// Which part of a concave shape it is on, such as the cell of a tile map.
    pub part: u32,
}

impl<'w> SpatialQuery<'w> {
    /// The first collider that the ray meets.
    pub fn cast_ray(
        &self,
        ray: Ray2d,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Option<SpatialHit>, Error> {
        let hit = self.query(filter).cast_ray(Ray::new(ray.origin, *ray.direction)?, max_distance);
        Ok(hit.map(|hit| self.ray_hit(hit)))
    }

    /// The first hit on each collider, from the nearest to the farthest.
    pub fn cast_ray_all(
        &self,
        ray: Ray2d,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Vec<SpatialHit>, Error> {
        let hits =
            self.query(filter).cast_ray_all(Ray::new(ray.origin, *ray.direction)?, max_distance);
        Ok(hits.map(|hit| self.ray_hit(hit)).collect())
    }

    /// Whether the ray meets any collider: the fastest test of a line of sight.
    pub fn intersects_ray(
        &self,
        ray: Ray2d,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<bool, Error> {
        Ok(self.query(filter).intersects_ray(Ray::new(ray.origin, *ray.direction)?, max_distance))
    }

    /// What [`cast_ray`](Self::cast_ray) gives for each direction from one origin, found together.
    pub fn cast_rays(
        &self,
        origin: Vec2,
        directions: impl IntoIterator<Item = Dir2>,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Vec<Option<SpatialHit>>, Error> {
        let directions: Vec<Vec2> = directions.into_iter().map(Vec2::from).collect();
        let mut hits = Vec::new();
        self.query(filter).cast_rays(origin, &directions, max_distance, &mut hits)?;
        Ok(hits.into_iter().map(|hit| hit.map(|hit| self.ray_hit(hit))).collect())
    }

    /// The polygon that can be seen from a point, counter-clockwise. It is empty from inside a solid.
    ///
    /// Curves become chords within `tolerance` of them. `max_distance` must be finite.
    pub fn visibility(
        &self,
        origin: Vec2,
        max_distance: f32,
        tolerance: f32,
        filter: &SpatialFilter,
    ) -> Result<Vec<Vec2>, Error> {
        let ring = self.query(filter).visibility(origin, max_distance, tolerance)?;
        Ok(ring.into_iter().map(Vec2::from).collect())
    }

    /// The first collider that a moving shape meets. Only the shape and the offset of `shape` count.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        start: impl Into<Isometry2d>,
        direction: Dir2,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Option<SpatialHit>, Error> {
        let found = self.query(filter).cast_shape(
            placed(shape, start)?,
            Cast::new(*direction)?,
            max_distance,
        );
        Ok(found.map(|found| self.contact_hit(found.collider, found.hit.contact, found.hit.time)))
    }

    /// The collider that is nearest to a shape, or deepest in it.
    pub fn nearest(
        &self,
        shape: &Collider,
        at: impl Into<Isometry2d>,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Option<SpatialHit>, Error> {
        let found = self.query(filter).nearest(placed(shape, at)?, max_distance);
        Ok(found.map(|found| self.contact_hit(found.collider, found.hit, found.hit.distance)))
    }

    /// The colliders in order of their distance from a shape. Each is found when it is asked for, so
    /// `take(k)` gives the `k` nearest at little cost.
    pub fn nearest_all<'a, A: Into<Isometry2d>>(
        &'a self,
        shape: &'a Collider,
        at: A,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<impl Iterator<Item = SpatialHit> + use<'a, 'w, A>, Error> {
        let found = self.query(filter).nearest_all(placed(shape, at)?, max_distance);
        Ok(found.map(|found| self.contact_hit(found.collider, found.hit, found.hit.distance)))
    }

    /// The colliders that overlap or touch a shape.
    pub fn overlapping(
        &self,
        shape: &Collider,
        at: impl Into<Isometry2d>,
        filter: &SpatialFilter,
    ) -> Result<Vec<Entity>, Error> {
        Ok(self.entities(self.query(filter).overlapping(placed(shape, at)?)))
    }

    /// The colliders that hold a point.
    pub fn containing(&self, point: Vec2, filter: &SpatialFilter) -> Result<Vec<Entity>, Error> {
        Ok(self.entities(self.query(filter).containing(point)?))
    }

    /// The colliders whose bounding boxes overlap a region.
    pub fn in_region(&self, region: Rect, filter: &SpatialFilter) -> Result<Vec<Entity>, Error> {
        Ok(self.entities(self.query(filter).in_region(Aabb::new(region.min, region.max)?)))
    }

    /// narrowphase's own query, for all else that it can ask. A collider's user value is its entity.
    pub fn query(&self, filter: &SpatialFilter) -> WorldQuery<'_, f32, Entity> {
        let mut query = self.world().query();
        if let Some(groups) = filter.groups {
            query = query.with_groups(groups);
        }
        if filter.sees_sensors {
            query = query.with_sensors();
        }
        let excluded =
            filter.excluded.iter().flat_map(|&entity| self.tracker.roster.handles(entity));
        excluded.fold(query, WorldQuery::excluding)
    }

    /// The world behind the plugin, whose shapes are scaled as their entities are.
    pub fn world(&self) -> &CollisionWorld<f32, Entity> {
        &self.tracker.world
    }

    /// An entity's collider in that world.
    pub fn handle(&self, entity: Entity) -> Option<ColliderHandle> {
        self.tracker.roster.handle(entity)
    }

    fn entities(&self, handles: impl Iterator<Item = ColliderHandle>) -> Vec<Entity> {
        handles.map(|handle| self.tracker.entity(handle)).collect()
    }

    fn ray_hit(&self, found: ColliderHit<RayHit<f32>>) -> SpatialHit {
        let (entity, RayHit { time, point, normal, part, .. }) =
            (self.tracker.entity(found.collider), found.hit);
        SpatialHit { entity, distance: time, point: point.into(), normal: normal.into(), part }
    }

    fn contact_hit(
        &self,
        collider: ColliderHandle,
        contact: Contact<f32>,
        distance: f32,
    ) -> SpatialHit {
        let (point, normal) = (contact.point_b.into(), (-contact.normal).into());
        SpatialHit {
            entity: self.tracker.entity(collider),
            distance,
            point,
            normal,
            part: contact.part_b,
        }
    }
}

fn placed(collider: &Collider, at: impl Into<Isometry2d>) -> Result<Placed<'_, f32>, Error> {
    let Isometry2d { rotation, translation } = at.into() * collider.offset;
    Ok(collider.shape.at(Pose::from_cos_sin(translation, rotation.cos, rotation.sin)?))
}

impl fmt::Debug for SpatialQuery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SpatialQuery").field(self.world()).finish()
    }
}
