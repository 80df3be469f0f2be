//! Conservative advancement: how long a gap is sure to stay open while two shapes move and turn.
//!
//! A line that separates the shapes is carried along by one of them. The height of each point of
//! the other over that line is at least a parabola in time. If the line is the side that will be
//! hit, steps to the parabolas' first root converge quadratically.

use core::hint::select_unpredictable;

use fearless_simd::Simd;

use super::outline::InLanes;
use super::sat::Pair;
use crate::gjk::{Owner, PairCache, PairPose};
use crate::math::simd::Wide;
use crate::math::{Lanes, Real, Vec2};
use crate::shape::SmallPolygon;

/// `height + slope * t - bend * t² / 2`, with a positive height and a bend of zero or more.
#[derive(Clone, Copy)]
pub(crate) struct Parabola<L> {
    pub(crate) height: L,
    pub(crate) slope: L,
    pub(crate) bend: L,
}

impl<L: Lanes> Parabola<L> {
    #[inline(always)]
    pub(crate) fn at(&self, time: L) -> L {
        self.height + time * (self.slope - self.bend * time * time.constant(0.5))
    }

    /// One over the positive root, which needs no special case where there is none. Underflow and
    /// cancellation can only make it larger.
    #[inline(always)]
    pub(crate) fn urgency(&self) -> L {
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
    pub(crate) arm: T,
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
    #[inline(always)]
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
        let straight_on = (room + room) / (-climb - twist.vabs() * other.arm).vmax(T::ZERO);
        let horizon = time_left.vmin(straight_on).vmin(T::ONE / rate.vabs());

        // The centre's height bends by its second derivative now, and a third of what that can gain.
        let bend_now = rate * (rate * normal.dot(offset) - T::of(2.0) * normal.cross(velocity));
        let jerk = rate
            * rate
            * (rate.vabs() * offset.taxicab_length() + T::of(4.0) * velocity.taxicab_length());
        let bend = (bend_now + jerk * horizon * T::of(1.0 / 3.0)).vmax(T::ZERO)
            + twist * twist * other.arm;
        Self { climb, twist, bend, horizon }
    }
}

/// A time in which two small, perhaps rounded polygons stay more than `slack` apart, by the side with
/// the widest gap; `None` once that gap is within twice the slack. The cache is left at that side.
#[inline(always)]
pub(crate) fn stride<T: Real, S: Simd>(
    simd: S,
    polygons: [&SmallPolygon<T>; 2],
    spins: &[Spin<T>; 2],
    frame: &PairPose<T>,
    slack: T,
    time_left: T,
    cache: &mut PairCache<T>,
) -> Option<T> {
    let pair = Pair::new(simd, polygons[0], polygons[1], frame.b_in_a());
    let gaps = pair.gaps();
    let widest = gaps.of_a.vmax(gaps.of_b).reduce_max();
    let (side, room) = (gaps.side_with(widest), widest - frame.radii() - slack);
    cache.set_side(side);
    if room <= slack {
        return None;
    }

    let (own, other) = (usize::from(side.owner == Owner::B), usize::from(side.owner == Owner::A));
    let poses = [&frame.pose_a, &frame.pose_b];
    let index = select_unpredictable(side.owner == Owner::A, side.start.a, side.start.b);
    let normal = poses[own].rotation.apply(polygons[own].normal(index));
    let offset = poses[other].apply(spins[other].center) - poses[own].apply(spins[own].center);
    let approach = Approach::new(&spins[own], &spins[other], normal, offset, room, time_left);

    let lanes = InLanes { polygon: polygons[other], simd };
    let (points, normal) = (
        lanes.vertices() - lanes.repeat(spins[other].center),
        lanes.repeat(poses[other].rotation.inv_apply(normal)),
    );
    let depths = -normal.dot(points);
    let parabolas = Parabola {
        height: depths.splat_like(depths.reduce_max()) - depths + depths.splat_like(room),
        slope: depths.splat_like(approach.climb)
            + depths.splat_like(approach.twist) * normal.cross(points),
        bend: depths.splat_like(approach.bend),
    };
    Some((T::ONE / parabolas.urgency().reduce_max()).vmin(approach.horizon))
}
