//! Hits at the seam between two flush colliders.
//!
//! There a hit is on the corner of one collider, so its normal can be anything between those of the
//! face and of the side that the neighbour hides. The right one is the face's.

use crate::math::tolerance::roundings;
use crate::math::{Aabb, Pose, Real, Transform, Vec2};
use crate::query;
use crate::shape::{Place, Placed, Point};
use crate::world::Bounds;

/// Roundings of the distance travelled by which the point of a hit may be off.
const TRAVEL: f64 = 8.0;
/// How far from the point the surface is probed, in geometric means of the rounding and the
/// collider's size. That is far enough to resolve a slight slant, and still close to the point.
const PROBE: f64 = 8.0;

/// Where something has hit a collider.
pub(super) struct Landing<'a, T: Real> {
    collider: Placed<'a, T>,
    point: Vec2<T>,
    /// The collider's outward normal, as the hit has it.
    pub(super) normal: Vec2<T>,
    /// The velocity of the point that hit.
    velocity: Vec2<T>,
    /// How far `point` may be from the collider's true surface.
    pub(super) rounding: T,
}

impl<'a, T: Real> Landing<'a, T> {
    pub(super) fn new(
        collider: Placed<'a, T>,
        point: Vec2<T>,
        normal: Vec2<T>,
        velocity: Vec2<T>,
        time: T,
    ) -> Self {
        let travel = velocity.taxicab_length() * time;
        let rounding = Bounds::of(collider).padding + roundings(TRAVEL, travel);
        Self { collider, point, normal, velocity, rounding }
    }

    /// A box that the box of any flush neighbour overlaps.
    pub(super) fn region(&self) -> Aabb<T> {
        Aabb::around(self.point).grown(self.rounding)
    }

    /// Whether the point of the hit is on another collider too, to rounding.
    pub(super) fn touches(&self, neighbour: Placed<T>) -> bool {
        let point = Point::new();
        let gap = query::distance(neighbour, point.at(Pose(Transform::at(self.point))));
        gap <= self.rounding + Bounds::of(neighbour).padding
    }

    /// The normal of the face that the collider shares with `neighbour`, if the hit is at their seam
    /// and its normal leans toward the neighbour.
    pub(super) fn shared_normal(&self, neighbour: Placed<T>) -> Option<Vec2<T>> {
        if !self.touches(neighbour) {
            return None;
        }
        let rounding = self.rounding + Bounds::of(neighbour).padding;
        let size = |shape: Placed<T>| shape.aabb().half_size().taxicab_length();
        let size = size(self.collider).vmin(size(neighbour));
        let reach = (T::of(PROBE) * (rounding * size).vsqrt()).vmin(size * T::of(0.25));
        let probe = |shape, direction: Vec2<T>| {
            query::project_point(shape, (self.point + direction * reach).point()).ok()
        };

        // Stepping out along a normal that leans leads to above the neighbour's face.
        let on_face = probe(neighbour, self.normal)?;
        let (face, offset) = (Vec2::from(on_face.normal), Vec2::from(on_face.point) - self.point);
        // The hit may be below the face, if a ray ran down the crack that rounding leaves.
        let depth = face.dot(offset);
        let is_on_face = depth >= -rounding && face.cross(offset).vabs() > rounding;
        // Where a wall meets a floor, the collider itself stands out from that face.
        let is_shared = is_on_face
            && face.dot(self.velocity) < T::ZERO
            && (probe(self.collider, face)?.distance - (reach - depth)).vabs() <= rounding;
        // Colliders that overlap have no seam, even where their surfaces cross at a shallow angle.
        let is_flush = || {
            query::contact(self.collider, neighbour, T::ZERO)
                .is_none_or(|it| it.distance >= -rounding)
        };
        (is_shared && is_flush()).then_some(face)
    }
}
