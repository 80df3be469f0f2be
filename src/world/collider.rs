//! What a world holds.

use nalgebra::Vector2;

use super::colliders::Bounds;
use crate::Error;
use crate::buffers::{clone_fields, prefetch};
use crate::convex::{Core, Kind, SupportMap};
use crate::math::{Aabb, IntoPoint, Pose, Ray, Real, Vec2, check};
use crate::query::{self, Hit, HitKind, RayHit};
use crate::shape::{Place, Placed, Shape, ShapeRef};

/// The cosine of the greatest angle between a one-way collider's direction and the normal of a
/// surface that is solid: 60 degrees.
pub(crate) const ONE_WAY_ALIGNMENT: f64 = 0.5;

/// Which colliders may meet, as one bit for each of 32 groups.
///
/// Two colliders meet only if each is a member of a group that the other meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Groups {
    member_of: u32,
    meets: u32,
}

impl Groups {
    /// A member of every group, which meets every group. This is the default.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);

    /// The groups that a collider is in, and those that it meets.
    pub const fn new(member_of: u32, meets: u32) -> Self {
        Self { member_of, meets }
    }

    /// The groups that the collider is in.
    pub const fn member_of(self) -> u32 {
        self.member_of
    }

    /// The groups that the collider meets.
    pub const fn meets(self) -> u32 {
        self.meets
    }

    /// Whether colliders with these groups meet.
    #[inline]
    pub const fn allows(self, other: Self) -> bool {
        self.member_of & other.meets != 0 && other.member_of & self.meets != 0
    }
}

impl Default for Groups {
    fn default() -> Self {
        Self::ALL
    }
}

/// A shape with a pose, its settings, and a value `U` of the user's.
#[derive(Debug, PartialEq)]
pub struct Collider<T: Real, U = ()> {
    pub(crate) data: ColliderData<T>,
    pub(crate) user: U,
}

clone_fields!(Collider<T: Real, U: Clone> { data, user });

/// A collider without the user's value.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct ColliderData<T: Real> {
    pub(crate) shape: Shape<T>,
    pub(crate) pose: Pose<T>,
    pub(crate) margin: T,
    pub(crate) groups: Groups,
    pub(crate) is_fixed: bool,
    pub(crate) is_sensor: bool,
    pub(crate) is_enabled: bool,
    pub(crate) is_swept: bool,
    /// If it is one-way, a unit vector in the shape's frame. Otherwise zero.
    pub(crate) direction: Vec2<T>,
}

impl<T: Real> Collider<T> {
    /// A solid collider that meets every other.
    pub fn new(shape: impl Into<Shape<T>>, pose: Pose<T>) -> Self {
        let data = ColliderData {
            shape: shape.into(),
            pose,
            margin: T::ZERO,
            is_fixed: false,
            is_sensor: false,
            is_swept: false,
            is_enabled: true,
            groups: Groups::ALL,
            direction: Vec2::ZERO,
        };
        Self { data, user: () }
    }
}

impl<T: Real, U> Collider<T, U> {
    /// Makes it scenery, which never meets another fixed collider. It can still be moved.
    #[must_use]
    pub fn fixed(mut self) -> Self {
        self.data.is_fixed = true;
        self
    }

    /// Makes it a sensor, which has events but no contacts.
    #[must_use]
    pub fn sensor(mut self) -> Self {
        self.data.is_sensor = true;
        self
    }

    /// Has it touch whatever it passes through between two updates, as a bullet should. Each such
    /// touch begins with an event and a [`SweptHit`](super::SweptHit).
    #[must_use]
    pub fn swept(mut self) -> Self {
        self.data.is_swept = true;
        self
    }

    /// Switches it off: it meets nothing, and no query sees it.
    #[must_use]
    pub fn disabled(mut self) -> Self {
        self.data.is_enabled = false;
        self
    }

    /// Makes it solid from one side only. `direction` is in the shape's frame and points out of
    /// that side: up, for a ledge that can be jumped onto from below.
    ///
    /// Only surfaces that face within 60 degrees of it give contacts or stop casts and rays.
    ///
    /// # Errors
    /// If the direction is zero or not finite.
    pub fn one_way(mut self, direction: impl IntoPoint<T>) -> Result<Self, Error> {
        self.data.direction = check::direction("direction", direction)?;
        Ok(self)
    }

    /// Gives it a margin of its own, such as the distance that it moves in a step.
    ///
    /// A pair has contacts within the sum of the world's margin and those of its two colliders.
    /// Touches go by the world's margin alone.
    ///
    /// # Errors
    /// If the margin is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_margin(mut self, margin: T) -> Result<Self, Error> {
        self.data.margin = check::length("margin", margin)?;
        Ok(self)
    }

    /// Sets which colliders it meets.
    #[must_use]
    pub fn with_groups(mut self, groups: Groups) -> Self {
        self.data.groups = groups;
        self
    }

    /// Gives it a value, such as the id of an entity.
    #[must_use]
    pub fn with_user<V>(self, user: V) -> Collider<T, V> {
        Collider { data: self.data, user }
    }

    /// The shape.
    #[inline]
    pub fn shape(&self) -> &Shape<T> {
        &self.data.shape
    }

    /// The pose. Once the collider is in a world, this is in the world's frame, on a body or not.
    #[inline]
    pub fn pose(&self) -> Pose<T> {
        self.data.pose
    }

    /// The shape at its pose, for a [`query`](crate::query).
    #[inline(always)]
    pub fn placed(&self) -> Placed<'_, T> {
        self.data.placed()
    }

    /// Which colliders it meets.
    #[inline]
    pub fn groups(&self) -> Groups {
        self.data.groups
    }

    /// Its [own margin](Self::with_margin); 0 by default.
    #[inline]
    pub fn margin(&self) -> T {
        self.data.margin
    }

    /// If it is [`one_way`](Self::one_way), the unit direction, in the shape's frame.
    #[inline]
    pub fn one_way_direction(&self) -> Option<Vector2<T>> {
        self.data.is_one_way().then(|| self.data.direction.vector())
    }

    /// Whether it is [`fixed`](Self::fixed).
    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.data.is_fixed
    }

    /// Whether it is a [`sensor`](Self::sensor).
    #[inline]
    pub fn is_sensor(&self) -> bool {
        self.data.is_sensor
    }

    /// Whether it is [`swept`](Self::swept).
    #[inline]
    pub fn is_swept(&self) -> bool {
        self.data.is_swept
    }

    /// False if it is [`disabled`](Self::disabled).
    #[inline]
    pub fn is_enabled(&self) -> bool {
        self.data.is_enabled
    }

    /// The user's value.
    #[inline]
    pub fn user(&self) -> &U {
        &self.user
    }

    /// Takes the user's value.
    pub fn into_user(self) -> U {
        self.user
    }
}

impl<T: Real> ColliderData<T> {
    #[inline(always)]
    pub(crate) fn placed(&self) -> Placed<'_, T> {
        self.shape.at(self.pose)
    }

    /// Starts to fetch the vertices of a polygon from memory.
    #[inline(always)]
    pub(super) fn prefetch_shape(&self) {
        if let Shape::ConvexPolygon(polygon) = &self.shape
            && let Some(Core(Kind::Polygon(core))) = polygon.core()
        {
            prefetch(&core.small);
        }
    }

    pub(crate) fn is_convex(&self) -> bool {
        matches!(self.placed().0, ShapeRef::Convex(_))
    }

    #[inline(always)]
    pub(crate) fn is_one_way(&self) -> bool {
        self.direction != Vec2::ZERO
    }

    /// The box for the broadphase, were the collider at `pose`. The boxes of two colliders overlap
    /// whenever a query could find them within their margin.
    #[inline(always)]
    pub(super) fn bounds_at(&self, pose: Pose<T>, world_margin: T) -> Aabb<T> {
        // The shapes that scenes are full of get code of their own, which is twice as fast.
        let bounds = match &self.shape {
            Shape::Circle(shape) => Bounds::of_inlined(shape.at(pose)),
            Shape::Capsule(shape) => Bounds::of_inlined(shape.at(pose)),
            Shape::Rectangle(shape) => Bounds::of_inlined(shape.at(pose)),
            Shape::ConvexPolygon(shape) => Bounds::of_inlined(shape.at(pose)),
            shape => Bounds::of(shape.at(pose)),
        };
        bounds.grown(world_margin * T::HALF + self.margin)
    }

    /// Whether a surface with this outward normal, in the world, is solid.
    #[inline]
    pub(crate) fn is_solid_toward(&self, normal: impl Into<Vec2<T>>) -> bool {
        !self.is_one_way()
            || self.pose.0.rotation.apply(self.direction).dot(normal.into())
                >= T::of(ONE_WAY_ALIGNMENT)
    }

    /// Whether a hit counts. `normal` is the collider's outward normal there, and `approach` the
    /// velocity of the other shape's point, relative to the collider.
    pub(super) fn stops(
        &self,
        hit: &Hit<T>,
        normal: Vector2<T>,
        approach: Vec2<T>,
        allowed_depth: T,
    ) -> bool {
        // A concave shape offers each edge that the other shape starts across as an impact.
        let starts_outside = || {
            let rounding = T::of(2.0) * Bounds::of(self.placed()).padding;
            hit.time > T::ZERO || hit.contact.distance >= -(allowed_depth + rounding)
        };
        match hit.kind {
            _ if !self.is_one_way() => true,
            HitKind::Impact => {
                approach.dot(normal.into()) <= T::ZERO
                    && self.is_solid_toward(normal)
                    && starts_outside()
            }
            HitKind::Overlap => false,
            HitKind::Capped => true,
        }
    }

    /// Where a ray first meets a solid surface.
    #[inline(always)]
    pub(super) fn ray_hit(&self, ray: Ray<T>, max_time: T) -> Option<RayHit<T>> {
        let is_solid = |hit: &RayHit<T>| self.stops_ray(ray, hit);
        let filter = self.is_one_way().then_some(&is_solid as _);
        query::cast_ray_where(&ray, &self.placed(), max_time, filter)
    }

    /// The same, for the first hit that also passes a test.
    pub(super) fn ray_hit_where(
        &self,
        ray: Ray<T>,
        max_time: T,
        accepts: &dyn Fn(&RayHit<T>) -> bool,
    ) -> Option<RayHit<T>> {
        let counts =
            |hit: &RayHit<T>| (!self.is_one_way() || self.stops_ray(ray, hit)) && accepts(hit);
        query::cast_ray_where(&ray, &self.placed(), max_time, Some(&counts))
    }

    /// Whether a ray's hit on a one-way collider counts.
    fn stops_ray(&self, ray: Ray<T>, hit: &RayHit<T>) -> bool {
        self.is_solid_toward(hit.normal)
            && (hit.time > T::ZERO || self.is_entered_at_start(ray, hit))
    }

    /// Whether a ray starts on the surface, not below it, and points inward.
    fn is_entered_at_start(&self, ray: Ray<T>, hit: &RayHit<T>) -> bool {
        let (shape, is_inward) = (self.placed(), ray.direction.dot(hit.normal.into()) < T::ZERO);
        let depth = query::project_point(shape, hit.point).map_or(T::ZERO, |it| -it.distance);
        is_inward && depth <= Bounds::of(shape).padding
    }
}
