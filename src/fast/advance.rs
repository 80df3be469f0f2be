//! Conservative advancement: how long a gap is sure to stay open while two shapes move and turn.
//!
//! A line that separates the shapes is carried along by one of them. The height of each point of
//! the other over that line is at least a parabola in time. If the line is the edge that will be
//! hit, steps to the parabolas' first root converge quadratically.

use fearless_simd::Simd;

use super::sat::Separations;
use crate::cache::CachedEdge;
use crate::contact::PairPose;
use crate::convex::{Perimeter, SmallPolygon};
use crate::math::simd::Wide;
use crate::math::{Lanes, Real, Vec2};

/// `height + slope * t - bend * t² / 2`, with a positive height and a bend of zero or more.
#[derive(Clone, Copy)]
pub(crate) struct Parabola<L> {
    pub(crate) height: L,
    pub(crate) slope: L,
    pub(crate) bend: L,
}

impl<L: Lanes> Parabola<L> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn at(&self, time: L) -> L {
        self.height + time * (self.slope - self.bend * time * time.constant(0.5))
    }

    /// One over the positive root, which needs no special case where there is none. Underflow and
    /// cancellation can only make it larger.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn inverse_root(&self) -> L {
        let twice = self.height + self.height;
        let square = self.slope * self.slope + self.bend * twice + twice.constant(L::LEAST_SQUARE);
        (square.vsqrt() * twice.constant(1.0 + 4.0 * L::PRECISION) - self.slope) / twice
    }
}

/// The motion of one shape, now.
#[derive(Clone, Copy)]
pub(crate) struct Spin<T> {
    /// The point turned about, in the shape's frame.
    pub(crate) center: Vec2<T>,
    /// Its velocity, in the world.
    pub(crate) velocity: Vec2<T>,
    pub(crate) rate: T,
    /// No point of the core is farther from the centre.
    pub(crate) max_radius: T,
}

/// One shape's approach to the line that the other carries.
pub(crate) struct Approach<T> {
    /// How fast the centre's height grows.
    pub(crate) climb: T,
    /// How fast the line turns against the approaching shape.
    pub(crate) twist: T,
    pub(crate) bend: T,
    /// The time for which `bend` holds.
    pub(crate) horizon: T,
}

impl<T: Real> Approach<T> {
    /// `normal` points from the carrier to the other, `offset` joins their centres, and `room` is
    /// the gap to be used up.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn new(
        carrier: &Spin<T>,
        other: &Spin<T>,
        normal: Vec2<T>,
        offset: Vec2<T>,
        room: T,
        time_left: T,
    ) -> Self {
        let (rate, velocity) = (carrier.rate, other.velocity - carrier.velocity);
        let (twist, climb) =
            (rate - other.rate, normal.dot(velocity) + rate * normal.cross(offset));
        let straight_on = (room + room) / (-climb - twist.vabs() * other.max_radius).vmax(T::ZERO);
        let horizon = time_left.vmin(straight_on).vmin(T::ONE / rate.vabs());

        // The centre's height bends by its second derivative now, and a third of what that can gain.
        let bend_now = rate * (rate * normal.dot(offset) - T::of(2.0) * normal.cross(velocity));
        let jerk = rate
            * rate
            * (rate.vabs() * offset.taxicab_length() + T::of(4.0) * velocity.taxicab_length());
        let bend = (bend_now + jerk * horizon * T::of(1.0 / 3.0)).vmax(T::ZERO)
            + twist * twist * other.max_radius;
        Self { climb, twist, bend, horizon }
    }
}

/// A time in which two small, perhaps rounded polygons stay more than `slack` apart, judged by the
/// edge with the greatest separation; `None` once that is within twice the slack. `cached` is left
/// at that edge.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn time_step<T: Real, S: Simd>(
    simd: S,
    polygons: [&SmallPolygon<T>; 2],
    spins: &[Spin<T>; 2],
    pose: &PairPose<T>,
    slack: T,
    time_left: T,
    cached: &mut CachedEdge,
) -> Option<T> {
    let separations = Separations::<T::Wide<S>>::new(simd, polygons[0], polygons[1], pose.b_in_a());
    let separation = separations.max();
    let (id, room) = (separations.edge_with(separation), separation - pose.radii() - slack);
    *cached = CachedEdge { id, is_worth_trying: true };
    if room <= slack {
        return None;
    }

    let (own, other) = (usize::from(id.is_on_b), usize::from(!id.is_on_b));
    let poses = [&pose.pose_a, &pose.pose_b];
    let normal = poses[own].rotation.apply(polygons[own].normal(id.index as usize));
    let offset = poses[other].apply(spins[other].center) - poses[own].apply(spins[own].center);
    let approach = Approach::new(&spins[own], &spins[other], normal, offset, room, time_left);

    let points = Vec2::<T::Wide<S>>::load(simd, &polygons[other].vertices)
        - Vec2::splat(simd, spins[other].center);
    let normal = Vec2::splat(simd, poses[other].rotation.inv_apply(normal));
    let depths = -normal.dot(points);
    let parabolas = Parabola {
        height: depths.splat_like(depths.reduce_max()) - depths + depths.splat_like(room),
        slope: depths.splat_like(approach.climb)
            + depths.splat_like(approach.twist) * normal.cross(points),
        bend: depths.splat_like(approach.bend),
    };
    Some((T::ONE / parabolas.inverse_root().reduce_max()).vmin(approach.horizon))
}
