//! Closed forms for a point or a circle against a circle, a capsule or a box.

use crate::gjk::{Closest, PairPose, Witness};
use crate::math::{Lanes, Select, Vec2};
use crate::shape::Rod;

/// Two circles, without leaving the world's orientation. Concentric ones part upward.
#[inline(always)]
pub(crate) fn circles<L: Lanes>(frame: &PairPose<L>) -> Witness<L> {
    let up = Vec2::new(frame.radius_a.constant(0.0), frame.radius_a.constant(1.0));
    let gap = frame.offset().polar(up);
    Witness {
        normal: gap.direction,
        separation: gap.length - frame.radii(),
        offset_a: gap.direction * frame.radius_a,
        offset_b: -gap.direction * frame.radius_b,
    }
}

/// A segment, and a point in its frame.
#[inline(always)]
pub(crate) fn segment<L: Lanes>(rod: Rod<L>, point: Vec2<L>) -> Closest<L> {
    let zero = point.x.constant(0.0);
    let is_before = rod.normal.cross(point - rod.start).below(zero);
    let is_after = rod.normal.cross(point - rod.end).above(zero);

    let height = rod.normal.dot(point - rod.start);
    let outward = rod.normal * point.x.constant(1.0).vcopysign(height);
    let beside = Closest::ending_at(point, outward, height.vabs());
    let beyond = Closest::between(Vec2::select(is_before, rod.start, rod.end), point, outward);
    Closest::select(is_before | is_after, beyond, beside)
}

/// A box, and a point in its frame.
#[inline(always)]
pub(crate) fn rectangle<L: Lanes>(half: Vec2<L>, point: Vec2<L>) -> Closest<L> {
    let zero = point.x.constant(0.0);
    let excess = point.vabs() - half;
    let nearest_side = point.axis(excess.x.above(excess.y));
    let outside = beyond_rectangle(half, point).vcopysign(point).polar(nearest_side);
    let depth = excess.x.vmax(excess.y).vmin(zero);
    Closest::ending_at(point, outside.direction, outside.length + depth)
}

/// How far a point is outside a box along each of its axes.
#[inline(always)]
pub(crate) fn beyond_rectangle<L: Lanes>(half: Vec2<L>, point: Vec2<L>) -> Vec2<L> {
    let zero = point.x.constant(0.0);
    (point.vabs() - half).vmax(Vec2::new(zero, zero))
}
