//! Two boxes or two segments, without a loop: SAT picks a side of each, and those two decide.

use super::{Facing, Patch};
use crate::gjk::{Closest, Frame};
use crate::math::{Lanes, Mask, Select, Transform, Vec2};
use crate::shape::{Edge, Rod};

/// The separating axis test for two boxes.
pub(crate) struct BoxAxes<L: Lanes> {
    half_a: Vec2<L>,
    half_b: Vec2<L>,
    b_in_a: Transform<L>,
    /// From the centre of `a` to that of `b`, in `b`'s frame.
    offset_in_b: Vec2<L>,
    /// The gaps along the two axes of each box.
    gaps_a: Vec2<L>,
    gaps_b: Vec2<L>,
}

impl<L: Lanes> BoxAxes<L> {
    #[inline(always)]
    pub(crate) fn new(half_a: Vec2<L>, half_b: Vec2<L>, b_in_a: Transform<L>) -> Self {
        let axis = b_in_a.rotation.x_axis().magnitudes();
        let offset_in_b = b_in_a.rotation.undo(b_in_a.translation);
        let gaps_a = b_in_a.translation.magnitudes() - half_a - shadow(half_b, axis);
        let gaps_b = offset_in_b.magnitudes() - half_b - shadow(half_a, axis);
        Self { half_a, half_b, b_in_a, offset_in_b, gaps_a, gaps_b }
    }

    /// The widest gap: the signed distance if it is negative, and otherwise a lower bound.
    #[inline(always)]
    pub(crate) fn gap(&self) -> L {
        widest(self.gaps_a).greater(widest(self.gaps_b))
    }

    #[inline(always)]
    pub(crate) fn facing(&self) -> Facing<L> {
        let Self { b_in_a, gaps_a, gaps_b, .. } = *self;
        let b_leads = widest(gaps_b).above(widest(gaps_a));
        let axis_a = b_in_a.translation.axis(gaps_a.x.above(gaps_a.y));
        let axis_b = self.offset_in_b.axis(gaps_b.x.above(gaps_b.y));
        let in_a = Vec2::select(b_leads, b_in_a.rotation.apply(axis_b), axis_a);
        let in_b = Vec2::select(b_leads, axis_b, b_in_a.rotation.undo(axis_a));

        let a = Edge::of_box(self.half_a, in_a);
        let b = Edge::of_box(self.half_b, -in_b).transformed(b_in_a);
        Facing { closest: closest_of_sides(a, b, b_leads, Corners::Square), a, b }
    }
}

/// The contact points of two boxes; `None` if those of no lane can be within `margin`.
#[inline(always)]
pub(crate) fn rectangles<L: Lanes>(
    half_a: Vec2<L>,
    half_b: Vec2<L>,
    frame: &Frame<L>,
    margin: L,
) -> Option<Patch<L>> {
    let axes = BoxAxes::new(half_a, half_b, frame.b_in_a());
    let is_near = axes.gap().at_most(frame.radii() + margin);
    if is_near.any() { Some(axes.facing().clip(frame, margin).only_where(is_near)) } else { None }
}

/// The half extents of a box once turned, given the magnitudes of the cosine and the sine.
#[inline(always)]
fn shadow<L: Lanes>(half: Vec2<L>, axis: Vec2<L>) -> Vec2<L> {
    Vec2::new(axis.x * half.x + axis.y * half.y, axis.y * half.x + axis.x * half.y)
}

#[inline(always)]
fn widest<L: Lanes>(gaps: Vec2<L>) -> L {
    gaps.x.greater(gaps.y)
}

/// Two segments, each in its own frame.
#[inline(always)]
pub(crate) fn segments<L: Lanes>(a: Rod<L>, b: Rod<L>, b_in_a: Transform<L>) -> Facing<L> {
    let normal = b_in_a.rotation.apply(b.normal);
    let b = Rod { start: b_in_a.apply(b.start), end: b_in_a.apply(b.end), normal };
    let (from_a, from_b) = (Axis::across(a, b), Axis::across(b, a));
    let b_leads = from_b.gap.above(from_a.gap);
    let axis = Vec2::select(b_leads, -from_b.normal, from_a.normal);

    let closest =
        closest_of_sides(a.edge_facing(axis), b.edge_facing(-axis), b_leads, Corners::Ends);
    Facing { closest, a: a.edge_facing(closest.normal), b: b.edge_facing(-closest.normal) }
}

/// A direction, and the gap along it.
struct Axis<L> {
    normal: Vec2<L>,
    gap: L,
}

impl<L: Lanes> Axis<L> {
    /// The better of the two normals of `rod`.
    #[inline(always)]
    fn across(rod: Rod<L>, other: Rod<L>) -> Self {
        let start = rod.normal.dot(other.start - rod.start);
        let end = rod.normal.dot(other.end - rod.start);
        let (right, left) = (start.lesser(end), -start.greater(end));
        let normal = Vec2::select(right.at_least(left), rod.normal, -rod.normal);
        Self { normal, gap: right.greater(left) }
    }
}

/// What lies round the end of a side.
#[derive(Clone, Copy, PartialEq)]
enum Corners {
    /// Another side, at a right angle.
    Square,
    /// The same segment's back.
    Ends,
}

/// The closest points, given the side with the widest gap and the other shape's side facing it.
///
/// This is [`Boundary::walk`](super::boundary::Boundary::walk) unrolled. With four sides or two,
/// the walk takes at most one step, along the incident side.
#[inline(always)]
fn closest_of_sides<L: Lanes>(
    a: Edge<L>,
    b: Edge<L>,
    b_leads: L::Mask,
    corners: Corners,
) -> Closest<L> {
    let (leading, incident) = (Edge::select(b_leads, b, a), Edge::select(b_leads, a, b));
    let (normal, zero) = (leading.normal, a.label.constant(0.0));

    let rises = normal.cross(incident.normal).at_most(zero);
    let deepest = Vec2::select(rises, incident.start, incident.end);
    let is_before = normal.cross(deepest - leading.start).below(zero);
    let is_beyond = is_before | normal.cross(deepest - leading.end).above(zero);
    let mut closest = Closest::ending_at(deepest, normal, normal.dot(deepest - leading.start));

    if is_beyond.any() {
        // The deepest vertex overhangs this end of the leading side.
        let end = Vec2::select(is_before, leading.start, leading.end);
        let outward = Vec2::select(is_before, normal.right(), normal.left());
        let shallowest = Vec2::select(rises, incident.end, incident.start);
        let uphill = Vec2::select(rises, incident.normal.left(), incident.normal.right());

        let at_deepest = (deepest - end).dot(uphill).at_least(zero);
        let vertex = Vec2::select(at_deepest, deepest, shallowest);
        let gap = vertex - end;
        let mut at_vertex =
            at_deepest | (gap.dot(uphill).at_most(zero) & gap.dot(outward).at_least(zero));
        let mut on_incident = !at_deepest;
        if corners == Corners::Square {
            at_vertex =
                at_vertex & gap.dot(normal).at_least(zero) & gap.dot(incident.normal).at_most(zero);
            on_incident = on_incident & outward.dot(uphill).below(zero);
        }

        let across = Vec2::select(is_before, uphill.right(), uphill.left());
        let beside = Closest::starting_at(end, across, across.dot(deepest - end));
        closest = Closest::select(is_beyond & on_incident, beside, closest);
        if (is_beyond & at_vertex).any() {
            closest = Closest::select(
                is_beyond & at_vertex,
                Closest::between(end, vertex, normal),
                closest,
            );
        }
    }
    Closest::select(b_leads, closest.swapped(), closest)
}
