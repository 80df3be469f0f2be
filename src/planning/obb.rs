//! An oriented box around the core of a convex part, and one inside it.

use core::f64::consts::FRAC_1_SQRT_2;

use super::part::{CONSERVATIVE, Part};
use crate::convex::{Convex, Kind, local_corners};
use crate::fast::boxes::BoxAxes;
use crate::fast::points::beyond_rectangle;
use crate::math::simd::Wide;
use crate::math::{Aabb, Lanes, Real, Rotation, Transform, Vec2, tolerance};

/// Two rounded boxes with one pose, by their half extents. Their radii leave room for rounding.
#[derive(Clone, Copy, Debug)]
pub(super) struct ObbBounds<L> {
    pub(super) pose: Transform<L>,
    pub(super) outer: Vec2<L>,
    /// A negative extent or radius only makes the box harder to hit.
    pub(super) inner: Vec2<L>,
    pub(super) outer_radius: L,
    pub(super) inner_radius: L,
}

/// What their boxes tell of two parts.
pub(super) struct Verdict<M> {
    pub(super) may_touch: M,
    pub(super) must_touch: M,
}

impl<L: Lanes> ObbBounds<L> {
    /// These boxes are in `frame`, and the others in the world. The verdict is exact, to rounding, for
    /// two sharp boxes and for a circle and a rounded box.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn compare(&self, frame: Transform<L>, other: &Self) -> Verdict<L::Mask> {
        let relative = self.pose.inv_mul(frame.inv_mul(other.pose));
        let (outer_radii, radii) =
            (self.outer_radius + other.outer_radius, self.inner_radius + other.inner_radius);
        let gap = BoxAxes::new(self.outer, other.outer, relative).least_squared_distance();

        let step = radii * radii.constant(FRAC_1_SQRT_2);
        let sharp = BoxAxes::new(self.inner + Vec2::new(step, step), other.inner, relative);
        let to_other = beyond_rectangle(self.inner, relative.translation).length_squared();
        let to_own = beyond_rectangle(other.inner, relative.inverse().translation).length_squared();
        Verdict {
            may_touch: gap.at_most(outer_radii * outer_radii),
            must_touch: sharp.separation().below(step.constant(0.0))
                | to_other.vmin(to_own).below(radii * radii.vabs()),
        }
    }
}

impl<T: Real> ObbBounds<T> {
    /// The same boxes in every lane.
    #[inline(always)]
    pub(super) fn in_lanes<W: Wide<Scalar = T>>(&self, simd: W::Simd) -> ObbBounds<W> {
        let rotation = Rotation::from_x_axis(Vec2::splat(simd, self.pose.rotation.x_axis()));
        ObbBounds {
            pose: Transform { translation: Vec2::splat(simd, self.pose.translation), rotation },
            outer: Vec2::splat(simd, self.outer),
            inner: Vec2::splat(simd, self.inner),
            outer_radius: W::splat(simd, self.outer_radius),
            inner_radius: W::splat(simd, self.inner_radius),
        }
    }

    /// `shift` is the farthest that the part will be moved from its pose.
    pub(super) fn of(part: &Part<T>, shift: T) -> Self {
        let convex = part.convex().moved_to(Transform::IDENTITY);
        let slack =
            tolerance::roundings(CONSERVATIVE, part.scale() + shift) + tolerance::resolution();
        let boxes = |pose, outer, inner| Self {
            pose: part.pose.mul(pose),
            outer,
            inner,
            outer_radius: convex.radius + slack + part.seam,
            inner_radius: convex.radius - slack,
        };
        let endless = Vec2::new(T::RANGE, T::RANGE) * T::of(64.0);
        match convex.kind {
            Kind::HalfPlane(_) => boxes(Transform::IDENTITY, endless, -endless),
            Kind::Rectangle(half) => boxes(Transform::IDENTITY, half, half),
            Kind::Segment(edge) => {
                let (middle, axis) = ((edge.start + edge.end) * T::HALF, edge.normal.left());
                let half = Vec2::new(axis.dot(edge.end - middle).vabs(), T::ZERO);
                let pose = Transform { translation: middle, rotation: Rotation::from_x_axis(axis) };
                boxes(pose, half, half)
            }
            kind => {
                let bounds = Convex { radius: T::ZERO, ..convex }.aabb();
                let inner = local_corners(&kind).map(|corners| inscribed(&corners, &bounds));
                boxes(Transform::at(bounds.middle()), bounds.half_size(), inner.unwrap_or(-endless))
            }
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
