//! An oriented box around a convex part, and one inside it.

use core::f64::consts::FRAC_1_SQRT_2;

use super::part::{CONSERVATIVE, Part};
use crate::convex::{Convex, Kind};
use crate::math::{Aabb, Real, Rotation, Transform, Vec2, tolerance};
use crate::minkowski::Term;

/// Two boxes with one pose, by their half extents. Both leave room for rounding.
#[derive(Clone, Copy, Debug)]
pub(super) struct ObbBounds<L> {
    pub(super) pose: Transform<L>,
    pub(super) outer: Vec2<L>,
    /// A negative extent only makes the box harder to hit.
    pub(super) inner: Vec2<L>,
}

impl<T: Real> ObbBounds<T> {
    pub(super) fn of(part: &Part<T>) -> Self {
        let (convex, both) = (part.convex().moved_to(Transform::IDENTITY), |v| Vec2::new(v, v));
        let endless = both(T::RANGE * T::of(64.0));
        let core = match convex.kind {
            Kind::HalfPlane(_) => {
                Self { pose: Transform::IDENTITY, outer: endless, inner: -endless }
            }
            Kind::Segment(edge) => {
                let (middle, axis) = ((edge.start + edge.end) * T::HALF, edge.normal.left());
                let half = Vec2::new(axis.dot(edge.end - middle).vabs(), T::ZERO);
                let pose = Transform { translation: middle, rotation: Rotation::from_x_axis(axis) };
                Self { pose, outer: half, inner: half }
            }
            _ => {
                let bounds = Convex { radius: T::ZERO, ..convex }.aabb();
                let inner = Term::of(&convex).map(|term| inscribed(&term.corners, &bounds));
                let (pose, outer) = (Transform::at(bounds.middle()), bounds.half_size());
                Self { pose, outer, inner: inner.unwrap_or(-endless) }
            }
        };
        let slack = tolerance::roundings(CONSERVATIVE, part.scale()) + tolerance::resolution();
        Self {
            pose: part.pose.mul(core.pose),
            outer: core.outer + both(convex.radius + slack + part.seam),
            inner: core.inner + both(convex.radius * T::of(FRAC_1_SQRT_2) - slack),
        }
    }
}

/// The half extents of a polygon's box, shrunk about its middle until it fits inside.
fn inscribed<T: Real>(corners: &[Vec2<T>], bounds: &Aabb<T>) -> Vec2<T> {
    let (middle, half) = (bounds.middle(), bounds.half_size());
    let room = |(&start, &end): (&Vec2<T>, &Vec2<T>)| {
        let normal = (end - start).right();
        (normal.dot(start - middle) / normal.vabs().dot(half)).vmax(T::ZERO)
    };
    half * corners.iter().zip(corners.iter().cycle().skip(1)).map(room).fold(T::ONE, T::vmin)
}
