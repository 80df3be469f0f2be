//! Two segments or capsules, without a loop: SAT picks a side of each, and those two decide.

use super::{Facing, Patch};
use crate::gjk::{Closest, Frame};
use crate::math::{Lanes, Mask, Real, Select, Transform, Vec2};
use crate::shape::{Edge, Rod};

/// The distance between two segments, each in its own frame; zero if they cross.
///
/// Without a normal to find, it is enough to measure each end against the other segment.
#[inline]
pub(crate) fn distance<T: Real>(a: Rod<T>, b: Rod<T>, b_in_a: Transform<T>) -> T {
    let b = b.transformed(b_in_a);
    let (from_a, from_b) = (Reading::of(a, b), Reading::of(b, a));
    let distance = from_a.square.lesser(from_b.square).root();
    T::blend(from_a.gap.greater(from_b.gap) > T::ZERO, distance, T::ZERO)
}

/// Another segment's ends, as measured from a segment.
struct Reading<T> {
    /// The squared distance of the nearer.
    square: T,
    /// The wider of the gaps across the segment and along it. The second parts collinear ones.
    gap: T,
}

impl<T: Real> Reading<T> {
    #[inline(always)]
    fn of(rod: Rod<T>, other: Rod<T>) -> Self {
        let length = rod.normal.cross(rod.end - rod.start);
        let place = |point| {
            Vec2::new(rod.normal.cross(point - rod.start), rod.normal.dot(point - rod.start))
        };
        let (p, q, far_end) = (place(other.start), place(other.end), Vec2::new(length, T::ZERO));
        let excess = |low: Vec2<T>, high: Vec2<T>| (low - far_end).greater(-high);
        let square = |point| excess(point, point).greater(Vec2::ZERO).length_squared();
        let gaps = excess(p.lesser(q), p.greater(q));
        Self { square: square(p).lesser(square(q)), gap: gaps.x.greater(gaps.y) }
    }
}

/// The contact points of two capsules; `None` if those of no lane are within `margin`.
#[inline(always)]
pub(crate) fn patch<L: Lanes>(
    a: Rod<L>,
    b: Rod<L>,
    frame: &Frame<L>,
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
        let (right, left) = (start.lesser(end), -start.greater(end));
        let normal = Vec2::select(right.at_least(left), rod.normal, -rod.normal);
        Self { normal, gap: right.greater(left) }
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
