//! The common contact: one polygon's side leads, and the other polygon's nearest side is cut to it.
//!
//! Measured along and across the leading side, this is a problem in one dimension. It does not
//! hold at corners, and says so, for the walk along the Minkowski difference to take over.

use super::{Patch, PatchPoint};
use crate::gjk::{PairPose, Witness};
use crate::math::{Lanes, Select, Vec2, tolerance};

/// The line of the leading side.
///
/// A place near it is `x` to the left of the leader's origin, looking along the normal, and `y`
/// clear of the line.
#[derive(Clone, Copy)]
pub(crate) struct Line<L> {
    /// In the world, from `a` toward `b`.
    pub(super) normal: Vec2<L>,
    /// 1 if `a` leads and -1 if `b` does: what turns the normal out of the leader.
    pub(super) outward: L,
    /// From the leader's origin to the line.
    pub(super) height: L,
    /// The scale of rounding errors.
    pub(super) scale: L,
    pub(super) first_id: L,
}

/// The leading side, and the incident side over it.
#[derive(Clone, Copy)]
pub(super) struct Face<L> {
    pub(super) line: Line<L>,
    /// The `x` of the leading side's ends, right then left.
    pub(super) span: [L; 2],
    /// The places of the incident side's ends, right then left.
    pub(super) incident: [Vec2<L>; 2],
}

/// The part of the incident side that is over the leading one.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<L: Lanes> {
    pub(super) line: Line<L>,
    /// The places of its ends, right then left.
    pub(super) ends: [Vec2<L>; 2],
    /// Whether it holds the closest point. If not, the rest means nothing.
    pub(crate) is_exact: L::Mask,
}

impl<L: Lanes> Face<L> {
    /// The gap beyond the leading side.
    #[inline(always)]
    pub(super) fn gap(&self) -> L {
        self.incident[0].y.vmin(self.incident[1].y)
    }

    /// The height up to which a place is as low as the gap, to rounding.
    #[inline(always)]
    pub(super) fn lowest_band(&self) -> L {
        self.gap()
            + self.line.scale * self.line.scale.constant(tolerance::SAME_DEPTH * L::PRECISION)
    }

    /// Each end is cut from its own side, so that an end that is not cut keeps its bits.
    #[inline(always)]
    pub(super) fn clip(&self) -> Stretch<L> {
        let Self { line, span, incident: [right, left] } = *self;
        let (from, to) = (right.x.vmax(span[0]), left.x.vmin(span[1]));
        let (width, rise) =
            ((left.x - right.x).vmax(from.constant(L::LEAST_SQUARE)), left.y - right.y);
        let first = Vec2::new(from, right.y + rise * ((from - right.x) / width));
        let second = Vec2::new(to, left.y - rise * ((left.x - to) / width));

        let is_exact = from.at_most(to) & first.y.vmin(second.y).at_most(self.lowest_band());
        Stretch { line, ends: [first, second], is_exact }
    }
}

impl<L: Lanes> Stretch<L> {
    /// The ends that are within `margin`, as [`Facing::clip`](super::Facing::clip) gives them.
    #[inline(always)]
    pub(crate) fn patch(&self, frame: &PairPose<L>, margin: L) -> Patch<L> {
        let Self { line, ends: [first, second], .. } = *self;
        let (one, missing) = (margin.constant(1.0), margin.constant(f64::INFINITY));
        let same_point = line.scale * margin.constant(tolerance::SAME_POINT * L::PRECISION);
        let are_one = (second.x - first.x).at_most(same_point);
        let only_second =
            (first.y - frame.radii()).above(margin) | (are_one & second.y.below(first.y));

        let second_id = line.first_id + one;
        let id = L::blend(only_second, second_id, line.first_id);
        let first = PatchPoint {
            witness: line.witness(Vec2::select(only_second, second, first), frame),
            id,
        };
        let mut second = PatchPoint { witness: line.witness(second, frame), id: second_id };
        second.witness.separation =
            L::blend(only_second | are_one, missing, second.witness.separation);
        Patch { points: [first, second] }
    }
}

impl<L: Lanes> Line<L> {
    /// The contact at a place of the incident side.
    #[inline(always)]
    fn witness(&self, place: Vec2<L>, frame: &PairPose<L>) -> Witness<L> {
        let Self { normal, outward, height, .. } = *self;
        let half = height.constant(0.5);
        let b_leads = half - outward * half;
        // From the leader's origin to the point of `a`, then from each shape's own.
        let rise = height * outward - place.y * b_leads;
        let (along, to_leader) = (normal.left() * place.x, frame.offset() * b_leads);
        Witness {
            normal,
            separation: place.y - frame.radii(),
            offset_a: along + normal * (rise + frame.radius_a) + to_leader,
            offset_b: along
                + normal * (rise + place.y - frame.radius_b)
                + (to_leader - frame.offset()),
        }
    }
}
