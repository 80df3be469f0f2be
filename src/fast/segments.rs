//! Two segments or capsules, without a loop: SAT picks a side of each, and those two decide.

use super::{Facing, Patch};
use crate::gjk::{Closest, PairPose};
use crate::math::{Lanes, Mask, Real, Select, Transform, Vec2};
use crate::shape::{Edge, Rod};

/// The distance between two segments, each in its own frame; zero if they cross.
///
/// It starts at the point of `b` nearest to the line of `a`, projects that onto `a`, and measures
/// back to `b`. If they are almost parallel the first point is ill-defined, but hardly matters.
#[inline]
pub(crate) fn distance<T: Real>(a: Rod<T>, b: Rod<T>, b_in_a: Transform<T>) -> T {
    let b = b.transformed(b_in_a);
    let place = |rod: Rod<T>, point| {
        Vec2::new(rod.normal.cross(point - rod.start), rod.normal.dot(point - rod.start))
    };
    let (start, end) = (place(a, b.start), place(a, b.end));
    let crossing = start.y / (start.y - end.y);
    let fraction = crossing.vclamp(T::ZERO, T::ONE);
    let along = start.x + (end.x - start.x) * fraction;
    let along_a = along.vclamp(T::ZERO, place(a, a.end).x);

    let from_b = place(b, a.start + a.normal.left() * along_a);
    let gap = Vec2::new(from_b.x - from_b.x.vclamp(T::ZERO, place(b, b.end).x), from_b.y);
    // Segments that cross are at exactly zero, whatever the rounding of the crossing point.
    let clamped = (crossing - fraction).vabs() + (along - along_a).vabs();
    T::blend(clamped == T::ZERO, T::ZERO, gap.length())
}

/// The contact points of two capsules; `None` if those of no lane are within `margin`.
#[inline(always)]
pub(crate) fn patch<L: Lanes>(
    a: Rod<L>,
    b: Rod<L>,
    frame: &PairPose<L>,
    margin: L,
) -> Option<Patch<L>> {
    let facing = facing(a, b, frame.b_in_a());
    let is_near = (facing.closest.distance - frame.radii()).at_most(margin);
    if is_near.any() { Some(facing.clip(frame, margin)) } else { None }
}

/// The closest points of two segments, each in its own frame, and the sides that hold them.
#[inline(always)]
pub(super) fn facing<L: Lanes>(a: Rod<L>, b: Rod<L>, b_in_a: Transform<L>) -> Facing<L> {
    let b = b.transformed(b_in_a);
    let (from_a, from_b) = (Axis::across(a, b), Axis::across(b, a));
    let b_leads = from_b.gap.above(from_a.gap);
    let axis = Vec2::select(b_leads, -from_b.normal, from_a.normal);

    let closest = closest_of_sides(a.edge_facing(axis), b.edge_facing(-axis), b_leads);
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
        let (right, left) = (start.vmin(end), -start.vmax(end));
        let normal = Vec2::select(right.at_least(left), rod.normal, -rod.normal);
        Self { normal, gap: right.vmax(left) }
    }
}

/// The closest points, given the side with the widest gap and the other shape's side facing it.
///
/// This is [`Boundary::walk`](super::boundary::Boundary::walk) unrolled. With two sides each,
/// the walk takes at most one step, along the incident side.
#[inline(always)]
fn closest_of_sides<L: Lanes>(a: Edge<L>, b: Edge<L>, b_leads: L::Mask) -> Closest<L> {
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
        let at_vertex =
            at_deepest | (gap.dot(uphill).at_most(zero) & gap.dot(outward).at_least(zero));
        let across = Vec2::select(is_before, uphill.right(), uphill.left());
        let beside = Closest::starting_at(end, across, across.dot(deepest - end));
        closest = Closest::select(is_beyond & !at_deepest, beside, closest);

        closest =
            Closest::select(is_beyond & at_vertex, Closest::between(end, vertex, normal), closest);
    }
    Closest::select(b_leads, closest.swapped(), closest)
}
