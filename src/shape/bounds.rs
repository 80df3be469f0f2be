//! Boxes and circles around convex shapes.

use nalgebra::Point2;

use super::{Convex, Kind};
use crate::math::{Aabb, Real, Vec2, check};

/// A circle that holds a shape. It is close to the least, but need not be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoundingCircle<T: Real> {
    /// The centre, in the world.
    pub center: Point2<T>,
    /// The radius.
    pub radius: T,
}

impl<T: Real> Convex<'_, T> {
    /// The least box around the shape, to rounding.
    #[inline(always)]
    pub(crate) fn aabb(&self) -> Aabb<T> {
        let rotation = self.pose.rotation;
        let offsets = match self.kind {
            Kind::Point => Aabb::around(Vec2::ZERO).grown(self.radius),
            Kind::Segment(rod) => {
                let [start, end] = [rotation.apply(rod.start), rotation.apply(rod.end)];
                Aabb { min: start.vmin(end), max: start.vmax(end) }.grown(self.radius)
            }
            Kind::Rectangle(half) => {
                let turned = rotation.half_size_of(half);
                Aabb { min: -turned, max: turned }.grown(self.radius)
            }
            Kind::Polygon(polygon) if polygon.is_small() => {
                let corner = |lane| Aabb::around(rotation.apply(polygon.small.vertex(lane)));
                let four = |lane| corner(lane).union(&corner(lane + 4));
                (four(0).union(&four(2))).union(&four(1).union(&four(3))).grown(self.radius)
            }
            _ => self.offsets_by_support(),
        };
        Aabb { min: offsets.min + self.pose.translation, max: offsets.max + self.pose.translation }
    }

    fn offsets_by_support(&self) -> Aabb<T> {
        let ahead = Vec2::new(self.extent(Vec2::X), self.extent(Vec2::Y));
        let behind = -Vec2::new(self.extent(-Vec2::X), self.extent(-Vec2::Y));
        // A user's shape that answers nonsense must still get a valid box.
        Aabb { min: behind.vmin(ahead), max: behind.vmax(ahead) }
    }

    pub(crate) fn bounding_circle(&self) -> BoundingCircle<T> {
        let center = self.kind.center();
        let radius = self.kind.reach_from(center) + self.radius;
        BoundingCircle { center: self.pose.apply(center).point(), radius }
    }

    /// A point in the middle of the shape, in the world.
    #[inline]
    pub(crate) fn center(&self) -> Vec2<T> {
        self.pose.apply(self.kind.center())
    }

    /// The scale of the shape's rounding errors: about how far it reaches from its origin.
    #[inline(always)]
    pub(crate) fn scale(&self) -> T {
        self.radius
            + match self.kind {
                Kind::Point | Kind::HalfPlane(_) => T::ZERO,
                Kind::Segment(rod) => rod.start.taxicab_length().vmax(rod.end.taxicab_length()),
                Kind::Rectangle(half) => half.x + half.y,
                Kind::Polygon(polygon) if polygon.is_small() => polygon.small.reach,
                kind => kind.reach_from(Vec2::ZERO),
            }
    }
}

impl<T: Real> Kind<'_, T> {
    /// A point in the middle of the core, in its frame.
    pub(crate) fn center(&self) -> Vec2<T> {
        match *self {
            Self::Point | Self::Rectangle(_) | Self::HalfPlane(_) => Vec2::ZERO,
            Self::Segment(rod) => (rod.start + rod.end) * T::HALF,
            Self::Polygon(polygon) => polygon.ring().discs.center,
            Self::Vertices(_) | Self::General(_) => self.local_box().middle(),
        }
    }

    /// A distance from `point`, in the core's frame, that no point of the core exceeds.
    #[inline(always)]
    pub(crate) fn reach_from(&self, point: Vec2<T>) -> T {
        match *self {
            Self::Point => point.length(),
            Self::Segment(rod) => (rod.start - point).length().vmax((rod.end - point).length()),
            Self::Rectangle(half) => (point.vabs() + half).length(),
            Self::Polygon(polygon) => {
                let discs = polygon.ring().discs;
                (discs.center - point).length() + discs.outer
            }
            Self::HalfPlane(_) => check::greatest_reach(),
            Self::Vertices(_) | Self::General(_) => self.local_box().reach_from(point),
        }
    }

    fn local_box(&self) -> Aabb<T> {
        Aabb::of_points(
            [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|direction| self.support(direction)),
        )
    }
}
