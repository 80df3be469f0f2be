//! What the queries answer with.

use nalgebra::{Point2, Vector2};

use crate::contact::Witness;
use crate::math::{Ray, Real, Vec2};
use crate::pair::{HitKind, RayEntry};

/// A test that a hit must pass to count. A concave shape may have several hits to offer.
pub(crate) type Filter<'f, H> = Option<&'f dyn Fn(&H) -> bool>;

/// Where two shapes are nearest, or overlap most. `point_b - point_a = distance * normal`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<T: Real> {
    /// The gap, or minus the length of the shortest translation that parts the shapes. Unless `converged` is
    /// set, that translation may not be the shortest.
    pub distance: T,
    /// The unit vector from `a` toward `b`, in the world, even if the shapes coincide.
    pub normal: Vector2<T>,
    /// The point on the surface of `a`, in the world.
    pub point_a: Point2<T>,
    /// The point on the surface of `b`, in the world.
    pub point_b: Point2<T>,
    /// Which part of `a` it is on; 0 if `a` is convex.
    pub part_a: u32,
    /// Which part of `b` it is on; 0 if `b` is convex.
    pub part_b: u32,
    /// False if a search ran out of iterations, or a user's shape answered nonsense. At a cap,
    /// `distance` is a lower bound, and moving `b` along `normal` by the depth still parts them.
    pub converged: bool,
}

impl<T: Real> Contact<T> {
    /// The same as `distance`, under the name that every result has for its signed distance.
    #[inline]
    pub fn separation(&self) -> T {
        self.distance
    }

    /// `origins` are where the witness's offsets start, in the world.
    #[inline(always)]
    pub(super) fn new(witness: Witness<T>, origins: [Vec2<T>; 2], parts: [u32; 2]) -> Self {
        Self {
            distance: witness.point.separation,
            normal: witness.normal.vector(),
            point_a: (origins[0] + witness.point.offset_a).point(),
            point_b: (origins[1] + witness.point.offset_b).point(),
            part_a: parts[0],
            part_b: parts[1],
            converged: witness.converged,
        }
    }
}

/// The nearest point of a shape's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Projection<T: Real> {
    /// The point on the surface, in the world.
    pub point: Point2<T>,
    /// The outward unit normal there, in the world.
    pub normal: Vector2<T>,
    /// From the surface to the point that was asked about: negative if that is inside.
    pub distance: T,
    /// Which part of the shape it is on; 0 if the shape is convex.
    pub part: u32,
}

/// When and where a moving shape first meets another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit<T: Real> {
    /// The time of the hit. Up to then the shapes are clear of each other, unless they began overlapping.
    pub time: T,
    /// What kind of hit it is.
    pub kind: HitKind,
    /// The contact of the shapes as they are placed at that time.
    pub contact: Contact<T>,
}

impl<T: Real> Hit<T> {
    /// The same hit, seen from a frame that has moved back by `offset`.
    pub(super) fn shifted(mut self, offset: Vec2<T>) -> Self {
        for point in [&mut self.contact.point_a, &mut self.contact.point_b] {
            *point = (Vec2::from(*point) + offset).point();
        }
        self
    }
}

/// Where a ray first meets a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<T: Real> {
    /// The time of the hit: zero if the ray starts inside or on the surface.
    pub time: T,
    /// Where the ray is then, in the world.
    pub point: Point2<T>,
    /// The outward unit normal, in the world. From inside, that of the nearest surface.
    pub normal: Vector2<T>,
    /// Which part of the shape was hit; 0 if the shape is convex.
    pub part: u32,
    /// False if the iterations ran out, or a user's shape answered nonsense. The ray is then clear
    /// until `time`, and may meet the shape later.
    pub converged: bool,
}

impl<T: Real> RayHit<T> {
    #[inline]
    pub(crate) fn new(
        ray: &Ray<T>,
        RayEntry { time, normal, converged }: RayEntry<T>,
        part: u32,
    ) -> Self {
        Self { time, point: ray.point_at(time), normal: normal.vector(), part, converged }
    }
}

/// Where a ray goes into a shape, or comes out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayCrossing<T: Real> {
    /// The time of the crossing.
    pub time: T,
    /// Where the ray is then, in the world.
    pub point: Point2<T>,
    /// The outward unit normal, in the world.
    pub normal: Vector2<T>,
    /// Which part of the shape it is on; 0 if the shape is convex.
    pub part: u32,
    /// Whether the ray goes in.
    pub is_entry: bool,
}
