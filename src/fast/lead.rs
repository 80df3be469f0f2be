//! The [`Face`] of two polygons: its sides are picked for one pair, then measured over lanes.

use core::hint::select_unpredictable;

use super::clip::first_id;
use super::face::{Face, Line, Stretch};
use super::outline::Outline;
use crate::gjk::{Corner, Owner, PairCache, PairPose, Side};
use crate::math::{Lanes, Real, Rotation, Select, Vec2};
use crate::shape::Edge;

/// The leading side and the incident side, each in its own polygon's frame.
#[derive(Clone, Copy)]
pub(crate) struct Lead<L> {
    /// The ends of the leading side, right then left, looking from `a` toward `b`.
    pub(crate) own: [Vec2<L>; 2],
    /// The ends of the incident side, in the same order.
    pub(crate) incident: [Vec2<L>; 2],
    /// A point inside the leader, and one inside the other.
    pub(crate) centers: [Vec2<L>; 2],
    /// Out of the leader.
    pub(crate) normal: Vec2<L>,
    /// 1 if `a` leads and -1 if `b` does.
    pub(crate) outward: L,
    pub(crate) first_id: L,
}

/// What a [`Lead`] comes to.
pub(crate) struct Measured<L: Lanes> {
    pub(crate) stretch: Stretch<L>,
    /// The gap beyond the leading side.
    pub(crate) gap: L,
    /// Whether no other side can have a wider gap, provided that the stretch is exact.
    pub(crate) is_widest: L::Mask,
}

impl<T: Real> Lead<T> {
    /// The lead of the owner's side of `side`, whose indices may be anything.
    #[inline(always)]
    pub(super) fn of<O: Outline<T>>(
        a: O,
        b: O,
        side: Side,
        frame: &PairPose<T>,
        cache: &mut PairCache<T>,
    ) -> Self {
        let (a_leads, Corner { a: in_a, b: in_b }) = (side.owner == Owner::A, side.start);
        let [leader, other] = in_order(a_leads, a, b);
        let [index, hint] = in_order(a_leads, in_a, in_b);
        let outward = [-T::ONE, T::ONE][usize::from(a_leads)];
        let Rotation { cos, sin } = frame.b_in_a().rotation;

        let index = leader.or_first(index);
        let normal = leader.normal(index);
        let downward = -Rotation { cos, sin: sin * outward }.inv_apply(normal);
        let deepest = other.support_index(downward, hint);
        let incident = other.side_facing(deepest, downward);
        cache.vertices[usize::from(a_leads)] = deepest as u32;

        // A side of `a` that faces `b` runs right to left, and a side of `b` against it.
        let [own_right, own_left] = in_order(a_leads, index, leader.end_of(index));
        let [left, right] = in_order(a_leads, incident, other.end_of(incident));
        let [label_a, label_b] = in_order(a_leads, index, incident);
        Self {
            own: [leader.vertex(own_right), leader.vertex(own_left)],
            incident: [other.vertex(right), other.vertex(left)],
            centers: [leader.center(), other.center()],
            normal,
            outward,
            first_id: first_id(Edge::label_of(label_a), Edge::label_of(label_b)),
        }
    }
}

/// The two as given, or exchanged, without a branch: which shape leads is a toss-up.
#[inline(always)]
fn in_order<V: Copy>(as_given: bool, first: V, second: V) -> [V; 2] {
    [select_unpredictable(as_given, first, second), select_unpredictable(as_given, second, first)]
}

impl<L: Lanes> Lead<L> {
    #[inline(always)]
    pub(crate) fn measure(&self, frame: &PairPose<L>) -> Measured<L> {
        let Self { own, incident, centers, normal, outward, first_id } = *self;
        let a_leads = outward.above(outward.constant(0.0));
        let (axis_a, axis_b) = (frame.pose_a.rotation.x_axis(), frame.pose_b.rotation.x_axis());
        let in_world = Rotation::from_x_axis(Vec2::select(a_leads, axis_a, axis_b)).apply(normal);
        let in_other =
            Rotation::from_x_axis(Vec2::select(a_leads, axis_b, axis_a)).inv_apply(in_world);

        let (own_right, own_left) =
            (place(normal, outward, own[0]), place(normal, outward, own[1]));
        let (height, between) = (own_right.y, place(in_world, outward, frame.offset() * outward));
        let origin = Vec2::new(between.x, between.y - height);
        let scale = frame.offset().taxicab_length() + height.vabs();
        let face = Face {
            line: Line { normal: in_world * outward, outward, height, scale, first_id },
            span: [own_right.x, own_left.x],
            incident: [
                origin + place(in_other, outward, incident[0]),
                origin + place(in_other, outward, incident[1]),
            ],
        };
        let centers =
            between + place(in_other, outward, centers[1]) - place(normal, outward, centers[0]);
        Measured { stretch: face.clip(), gap: face.gap(), is_widest: is_widest(&face, centers) }
    }
}

/// How far a point is to the left, looking from `a` toward `b`, and how far out of the leader.
#[inline(always)]
fn place<L: Lanes>(normal: Vec2<L>, outward: L, point: Vec2<L>) -> Vec2<L> {
    Vec2::new(normal.cross(point) * outward, normal.dot(point))
}

/// The proof of [`Boundary::proves`](super::boundary::Boundary::proves), in a face's coordinates.
/// `centers` goes from a point inside the leader to one inside the other.
#[inline(always)]
fn is_widest<L: Lanes>(face: &Face<L>, centers: Vec2<L>) -> L::Mask {
    let (Face { span, incident: [right, left], .. }, gap) = (*face, face.gap());
    // If the sides are parallel, both ends are lowest, and the triangle has the wider base.
    let lowest_right = L::blend(right.y.at_most(face.lowest_band()), right.x, left.x);
    let lowest_left = L::blend(left.y.at_most(face.lowest_band()), left.x, right.x);
    let (start, end) =
        (Vec2::new(lowest_right - span[1], gap), Vec2::new(lowest_left - span[0], gap));
    gap.above(gap.constant(0.0)) | (clears(end, centers, -gap) & clears(centers, start, -gap))
}

/// Whether the origin is more than `depth` to the left of the line from `from` to `to`.
#[inline(always)]
pub(super) fn clears<L: Lanes>(from: Vec2<L>, to: Vec2<L>, depth: L) -> L::Mask {
    from.cross(to - from).above(depth * (to - from).taxicab_length())
}
