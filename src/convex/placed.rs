//! A convex shape, or one part of a concave one, in its place.

use nalgebra::Point2;

use super::perimeter::Perimeter;
use super::support_map::{Kind, Private, SupportMap};
use crate::math::{Aabb, Real, Transform, Vec2, check};

/// A circle that holds a shape. It is close to the least, but need not be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoundingCircle<T: Real> {
    /// The centre, in the world.
    pub center: Point2<T>,
    /// The radius.
    pub radius: T,
}

/// A core, a radius and a pose: what every kernel works on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convex<'a, T: Real> {
    pub(crate) kind: Kind<'a, T>,
    pub(crate) radius: T,
    pub(crate) pose: Transform<T>,
}

impl<'a, T: Real> Convex<'a, T> {
    /// `erased` is `shape` again, as a trait object. `shape` keeps its type, so that the compiler
    /// knows the kind of core at the call.
    #[inline(always)]
    pub(crate) fn of<S: SupportMap<Scalar = T> + ?Sized>(
        shape: &'a S,
        erased: &'a dyn SupportMap<Scalar = T>,
        pose: Transform<T>,
    ) -> Self {
        let kind = match shape.core() {
            Some(core) => core.0,
            None => Kind::General(erased),
        };
        Self { kind, radius: shape.checked_radius(Private), pose }
    }

    #[inline(always)]
    pub(crate) fn point(at: Vec2<T>) -> Self {
        Self { kind: Kind::Point, radius: T::ZERO, pose: Transform::at(at) }
    }

    #[inline(always)]
    pub(crate) fn moved_to(&self, pose: Transform<T>) -> Self {
        Self { pose, ..*self }
    }

    /// The shape with `margin` added to its radius.
    #[inline(always)]
    pub(crate) fn grown(&self, margin: T) -> Self {
        Self { radius: self.radius + margin, ..*self }
    }

    /// How far the shape reaches from its origin along a unit direction of the world.
    #[inline]
    pub(crate) fn extent(&self, direction: Vec2<T>) -> T {
        let local = self.pose.rotation.inv_apply(direction);
        match self.kind {
            Kind::HalfPlane(normal)
                if normal.dot(local) > T::ZERO && normal.cross(local) == T::ZERO =>
            {
                T::ZERO
            }
            Kind::HalfPlane(_) => check::greatest_reach(),
            kind => kind.support(local).dot(local) + self.radius,
        }
    }

    /// How wide the shape is along a unit direction.
    #[inline]
    pub(crate) fn width(&self, direction: Vec2<T>) -> T {
        self.extent(direction) + self.extent(-direction)
    }

    /// The point of the shape that is farthest along a unit direction, both in the world.
    #[inline]
    pub(crate) fn farthest_point(&self, direction: Vec2<T>) -> Vec2<T> {
        let on_core = self.kind.support(self.pose.rotation.inv_apply(direction));
        self.pose.apply(on_core) + direction * self.radius
    }

    /// The least box around the shape, to rounding.
    #[inline]
    pub(crate) fn aabb(&self) -> Aabb<T> {
        self.aabb_inlined()
    }

    /// [`Convex::aabb`] for a world's frame, which computes one for each collider that moves.
    #[inline(always)]
    pub(crate) fn aabb_inlined(&self) -> Aabb<T> {
        let rotation = self.pose.rotation;
        let offsets = match self.kind {
            Kind::Point => Aabb::around(Vec2::ZERO).grown(self.radius),
            Kind::Segment(segment) => {
                let [start, end] = [rotation.apply(segment.start), rotation.apply(segment.end)];
                Aabb { min: start.vmin(end), max: start.vmax(end) }.grown(self.radius)
            }
            Kind::Rectangle(half) => {
                let turned = rotation.half_size_of(half);
                Aabb { min: -turned, max: turned }.grown(self.radius)
            }
            Kind::Ellipse(half) => {
                let axes = Vec2 { x: Vec2::X, y: Vec2::Y }.map(|axis| rotation.inv_apply(axis));
                let turned = axes.map(|axis| axis.times(half).length());
                Aabb { min: -turned, max: turned }.grown(self.radius)
            }
            Kind::Polygon(polygon) if polygon.is_small() => {
                polygon.small.turned_bounds(rotation).grown(self.radius)
            }
            // A copy, as a reference would force a stack spill on the other paths too.
            _ => { *self }.offsets_by_support(),
        };
        offsets.shifted(self.pose.translation)
    }

    fn offsets_by_support(&self) -> Aabb<T> {
        let ahead = Vec2::new(self.extent(Vec2::X), self.extent(Vec2::Y));
        let behind = -Vec2::new(self.extent(-Vec2::X), self.extent(-Vec2::Y));
        // A user's shape that answers nonsense must still get a valid box.
        Aabb { min: behind.vmin(ahead), max: behind.vmax(ahead) }
    }

    #[inline(always)]
    pub(crate) fn bounding_circle(&self) -> BoundingCircle<T> {
        let (center, reach) = match self.kind {
            Kind::Point => (self.pose.translation, T::ZERO),
            Kind::Rectangle(half) => (self.pose.translation, half.length()),
            Kind::Polygon(polygon) => (self.pose.apply(polygon.center()), polygon.outer_radius),
            kind => (self.pose.apply(kind.center()), kind.reach_from(kind.center())),
        };
        BoundingCircle { center: center.point(), radius: reach + self.radius }
    }

    /// A point in the middle of the shape, in the world.
    #[inline]
    pub(crate) fn center(&self) -> Vec2<T> {
        self.pose.apply(self.kind.center())
    }

    /// The scale of the shape's rounding errors: about how far it reaches from its origin.
    #[inline]
    pub(crate) fn scale(&self) -> T {
        self.radius + self.kind.scale()
    }
}
