//! Boxes that allow for rounding, so that the broadphase drops nothing that a query would find.

use crate::convex::{Convex, Kind};
use crate::math::tolerance::roundings;
use crate::math::{Aabb, Real, Vec2};
use crate::query::Motion;
use crate::shape::{Placed, ShapeRef};

/// Roundings of a shape's reach along an axis by which a world pads its box. A query errs by up to
/// 8 of the reaches plus the distance between the origins, which for shapes that touch is 23.
const BOUNDS_REACH: f64 = 32.0;
/// Roundings of a shape's position by which a world pads its box. Placing the box and growing it
/// take one, and the rest keeps a touch alive while rounding alone moves the shape.
const BOUNDS_POSITION: f64 = 3.0;

/// The box around a placed shape, and how far it and the shape's queries may err.
#[derive(Clone, Copy)]
pub(crate) struct Bounds<T: Real> {
    tight: Aabb<T>,
    pub(crate) padding: T,
}

impl<T: Real> Bounds<T> {
    #[inline(never)]
    pub(crate) fn of(shape: Placed<T>) -> Self {
        Self::of_inlined(shape)
    }

    /// [`Bounds::of`] for a shape whose kind the compiler knows.
    #[inline(always)]
    pub(crate) fn of_inlined(shape: Placed<T>) -> Self {
        let origin = shape.pose().0.translation;
        let tight = match &shape.0 {
            ShapeRef::Convex(convex) => convex.aabb_inlined(),
            _ => shape.aabb(),
        };
        let reach = match shape.0 {
            // The one side that its box may have passes exactly through its origin.
            ShapeRef::Convex(Convex { kind: Kind::HalfPlane(_), .. }) => T::ZERO,
            // This does not wait for the box, as the last arm does.
            ShapeRef::Convex(convex) if convex.kind.is_small() => {
                convex.kind.scale() + convex.radius
            }
            _ => Aabb { min: tight.min - origin, max: tight.max - origin }.scale(),
        };
        Self { tight, padding: Self::padding(reach, origin) }
    }

    /// The padding of a shape that reaches so far from its origin along an axis.
    #[inline(always)]
    pub(crate) fn padding(reach: T, origin: Vec2<T>) -> T {
        roundings(BOUNDS_REACH, reach) + roundings(BOUNDS_POSITION, Aabb::around(origin).scale())
    }

    /// A box that holds everything within `distance` of the shape.
    #[inline(always)]
    pub(crate) fn grown(self, distance: T) -> Aabb<T> {
        self.tight.grown(distance * (T::ONE + roundings(BOUNDS_REACH, T::ONE)) + self.padding)
    }
}

/// A box that holds a shape however it turns by `max_time`, if it is carried along at the motion's
/// velocity.
pub(crate) fn turning_bounds<T: Real>(
    shape: Placed<T>,
    motion: &Motion<T>,
    max_time: T,
) -> Aabb<T> {
    let bounds = Bounds::of(shape);
    let start = bounds.grown(T::ZERO);
    if motion.angular_velocity == T::ZERO {
        return start;
    }
    let center = shape.pose().0.apply(motion.center);
    let arm = start.reach_from(center) * (T::ONE + roundings(BOUNDS_REACH, T::ONE));
    // No point moves farther than its arc, or leaves the disc about the centre.
    let arc = bounds.grown(arm * (motion.angular_velocity.vabs() * max_time).vmin(T::of(2.0)));
    let disc = Aabb::around(center).grown(arm + bounds.padding);
    Aabb { min: arc.min.vmax(disc.min), max: arc.max.vmin(disc.max) }
}
