//! The common contact: one polygon's side leads, and the other polygon's nearest side is cut to it.
//!
//! Measured along and across the leading side, this is a problem in one dimension. It does not
//! hold at corners, and says so, for the walk along the Minkowski difference to take over.

use core::hint::select_unpredictable;

use super::boundary::Boundary;
use super::clip::first_id;
use super::outline::Outline;
use super::{Patch, PatchPoint};
use crate::gjk::{Corner, Frame, Owner, PairCache, Side, Witness};
use crate::math::{Lanes, Real, Select, Vec2, tolerance};
use crate::shape::Edge;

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
        self.incident[0].y.lesser(self.incident[1].y)
    }

    /// Each end is cut from its own side, so that an end that is not cut keeps its bits.
    #[inline(always)]
    pub(super) fn clip(&self) -> Stretch<L> {
        let Self { line, span, incident: [right, left] } = *self;
        let (from, to) = (right.x.greater(span[0]), left.x.lesser(span[1]));
        let (width, rise) =
            ((left.x - right.x).greater(from.constant(L::LEAST_SQUARE)), left.y - right.y);
        let first = Vec2::new(from, right.y + rise * ((from - right.x) / width));
        let second = Vec2::new(to, left.y - rise * ((left.x - to) / width));

        let slack = line.scale * from.constant(tolerance::SAME_DEPTH * L::PRECISION);
        let is_exact = from.at_most(to) & first.y.lesser(second.y).at_most(self.gap() + slack);
        Stretch { line, ends: [first, second], is_exact }
    }
}

impl<L: Lanes> Stretch<L> {
    /// The ends that are within `margin`, as [`Facing::clip`](super::Facing::clip) gives them.
    #[inline(always)]
    pub(crate) fn patch(&self, frame: &Frame<L>, margin: L) -> Patch<L> {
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
    fn witness(&self, place: Vec2<L>, frame: &Frame<L>) -> Witness<L> {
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

/// A [`Face`] of two polygons, with what it takes to prove that it is the right one.
pub(super) struct Lead<T> {
    pub(super) face: Face<T>,
    /// The other polygon's vertex that is least clear of the leading side.
    deepest: usize,
    /// From a point inside the leader to one inside the other, as a difference of places.
    centers: Vec2<T>,
}

impl<O: Outline<T>, T: Real> Boundary<O, O, T> {
    /// The face that the owner's side of `side` leads. The indices of `side` may be anything.
    #[inline(always)]
    pub(super) fn lead(&self, side: Side, frame: &Frame<T>) -> Lead<T> {
        let (a_leads, Corner { a, b }) = (side.owner == Owner::A, side.start);
        let (leader, other) = (
            select_unpredictable(a_leads, self.a, self.b),
            select_unpredictable(a_leads, self.b, self.a),
        );
        let (index, hint) =
            (select_unpredictable(a_leads, a, b), select_unpredictable(a_leads, b, a));
        let own_pose = select_unpredictable(a_leads, &frame.pose_a, &frame.pose_b);
        let other_pose = select_unpredictable(a_leads, &frame.pose_b, &frame.pose_a);
        let outward = [-T::ONE, T::ONE][usize::from(a_leads)];

        let index = if index < leader.len() { index } else { 0 };
        let own = leader.normal(index);
        let in_world = own_pose.rotation.apply(own);
        let in_other = other_pose.rotation.undo(in_world);
        let deepest = other.support_index(-in_other, hint);
        let incident = other.side_facing(deepest, -in_other);

        // The leading side runs right to left if it is of `a`, and the incident side against it.
        let ends = |polygon: O, side: usize, forward: bool| {
            let next = polygon.next(side);
            [select_unpredictable(forward, side, next), select_unpredictable(forward, next, side)]
        };
        let ([own_right, own_left], [right, left]) =
            (ends(leader, index, a_leads), ends(other, incident, !a_leads));
        let place = |normal: Vec2<T>, point: Vec2<T>| {
            Vec2::new(normal.cross(point) * outward, normal.dot(point))
        };
        let own_right = place(own, leader.vertex(own_right));
        let offset = other_pose.translation - own_pose.translation;
        let origin = place(in_world, offset) - Vec2::new(T::ZERO, own_right.y);

        let [label_a, label_b] = [
            select_unpredictable(a_leads, index, incident),
            select_unpredictable(a_leads, incident, index),
        ];
        let line = Line {
            normal: in_world * outward,
            outward,
            height: own_right.y,
            scale: offset.taxicab_length() + own_right.y.magnitude(),
            first_id: first_id(Edge::label_of(label_a), Edge::label_of(label_b)),
        };
        let span = [own_right.x, place(own, leader.vertex(own_left)).x];
        let incident = [
            origin + place(in_other, other.vertex(right)),
            origin + place(in_other, other.vertex(left)),
        ];
        let centers =
            place(in_world, offset) + place(in_other, other.center()) - place(own, leader.center());
        Lead { face: Face { line, span, incident }, deepest, centers }
    }

    /// The face that led last time, as it is now.
    #[inline(always)]
    pub(super) fn cached_lead(
        &self,
        frame: &Frame<T>,
        cache: &mut PairCache<T>,
    ) -> Option<Lead<T>> {
        let side = cache.side()?;
        let lead = self.lead(side, frame);
        cache.vertices[usize::from(side.owner == Owner::A)] = lead.deepest as u32;
        Some(lead)
    }
}

impl<T: Real> Lead<T> {
    /// The stretch, if no other side has a wider gap. The proof is that of [`Boundary::proves`].
    #[inline(always)]
    pub(super) fn proven_stretch(&self) -> Option<Stretch<T>> {
        let Face { span, incident: [right, left], .. } = self.face;
        let (stretch, depth) = (self.face.clip(), -self.face.gap());
        let deepest = [right.x, left.x][usize::from(left.y < right.y)];
        let clears = |from: Vec2<T>, to: Vec2<T>| {
            from.cross(to - from) > depth * (to - from).taxicab_length()
        };
        let (start, end) =
            (Vec2::new(deepest - span[1], -depth), Vec2::new(deepest - span[0], -depth));
        let is_widest =
            (depth < T::ZERO) | (clears(end, self.centers) & clears(self.centers, start));
        (stretch.is_exact & is_widest).then_some(stretch)
    }
}
