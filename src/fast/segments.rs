//! Two segments or capsules, without a loop: SAT picks an edge of each, and those two decide.

use super::clip::ClosestFeatures;
use crate::contact::{Closest, PairPose, RawManifold, first_point_id};
use crate::convex::Edge;
use crate::math::{Lanes, Mask, Select, Transform, Vec2};

/// The distance between two segments, each in its own frame; zero if they cross. Without a normal
/// to find, it takes a third of the time of [`closest_features`].
///
/// It starts at the point of `b` nearest to the line of `a`, projects that onto `a`, and measures
/// back to `b`. If they are almost parallel the first point is ill-defined, but hardly matters.
#[cfg_attr(optimized, inline(always))]
pub(super) fn distance<L: Lanes>(a: Edge<L>, b: Edge<L>, b_in_a: Transform<L>) -> L {
    let b = b.transformed(b_in_a);
    let (start, end) = (a.coordinates(b.start), a.coordinates(b.end));
    let (zero, one) = (start.x.constant(0.0), start.x.constant(1.0));
    let crossing = start.y / (start.y - end.y);
    let fraction = crossing.vclamp(zero, one);
    let along = start.x + (end.x - start.x) * fraction;
    let along_a = along.vclamp(zero, a.length());

    let from_b = b.coordinates(a.start + a.normal.left() * along_a);
    let gap = Vec2::new(from_b.x - from_b.x.vclamp(zero, b.length()), from_b.y);
    // Segments that cross are at exactly zero, whatever the rounding of the crossing point.
    let clamped = (crossing - fraction).vabs() + (along - along_a).vabs();
    L::blend(clamped.at_most(zero), zero, gap.length())
}

/// The manifold of two capsules, or else their gap, if those of no lane are within `margin`.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn manifold<L: Lanes>(
    a: Edge<L>,
    b: Edge<L>,
    pose: &PairPose<L>,
    margin: L,
) -> Result<RawManifold<L>, L> {
    let features = closest_features(a, b, pose.b_in_a());
    let gap = features.closest.distance - pose.radii();
    if gap.at_most(margin).any() { Ok(features.manifold(pose, margin)) } else { Err(gap) }
}

/// The closest points of two segments, each in its own frame, and the edges that hold them.
#[cfg_attr(optimized, inline(always))]
pub(super) fn closest_features<L: Lanes>(
    a: Edge<L>,
    b: Edge<L>,
    b_in_a: Transform<L>,
) -> ClosestFeatures<L> {
    let b = b.transformed(b_in_a);
    let (from_a, from_b) = (Axis::across(a, b), Axis::across(b, a));
    let on_b = from_b.separation.above(from_a.separation);
    let axis = Vec2::select(on_b, -from_b.normal, from_a.normal);

    let (edge_a, edge_b) = (a.facing(axis), b.facing(-axis));
    let closest =
        closest_of_edges(Edge::select(on_b, edge_b, edge_a), Edge::select(on_b, edge_a, edge_b));
    let closest = Closest::select(on_b, closest.swapped(), closest);

    let (zero, one) = (axis.x.constant(0.0), axis.x.constant(1.0));
    let index_a = L::blend(a.faces(closest.normal), zero, one);
    let index_b = L::blend(b.faces(-closest.normal), zero, one);
    let (a, b) = (a.facing(closest.normal), b.facing(-closest.normal));
    ClosestFeatures { closest, a, b, first_id: first_point_id(index_a, index_b) }
}

/// A direction, and the separation along it.
struct Axis<L> {
    normal: Vec2<L>,
    separation: L,
}

impl<L: Lanes> Axis<L> {
    /// The better of the two normals of `segment`.
    #[cfg_attr(optimized, inline(always))]
    fn across(segment: Edge<L>, other: Edge<L>) -> Self {
        let (start, end) = (segment.coordinates(other.start).y, segment.coordinates(other.end).y);
        let (right, left) = (start.vmin(end), -start.vmax(end));
        let normal = Vec2::select(right.at_least(left), segment.normal, -segment.normal);
        Self { normal, separation: right.vmax(left) }
    }
}

/// The closest points, from the reference edge to the incident edge.
///
/// Every choice is made by the sign of a length along an edge. That stays right when the edges are
/// almost in line, where the distances that one could compare are equal to rounding.
#[cfg_attr(optimized, inline(always))]
fn closest_of_edges<L: Lanes>(reference: Edge<L>, incident: Edge<L>) -> Closest<L> {
    let (normal, zero) = (reference.normal, reference.normal.x.constant(0.0));

    let rises = normal.cross(incident.normal).at_most(zero);
    let deepest = Vec2::select(rises, incident.start, incident.end);
    let is_before = normal.cross(deepest - reference.start).below(zero);
    let overhangs = is_before | normal.cross(deepest - reference.end).above(zero);
    let over_edge = Closest::ending_at(deepest, normal, normal.dot(deepest - reference.start));
    if !overhangs.any() {
        return over_edge;
    }

    // The deepest vertex overhangs this end of the reference edge. The nearest feature to that end
    // is the same vertex, the incident edge, or its other vertex.
    let end = Vec2::select(is_before, reference.start, reference.end);
    let outward = Vec2::select(is_before, normal.right(), normal.left());
    let shallowest = Vec2::select(rises, incident.end, incident.start);
    let uphill = Vec2::select(rises, incident.normal.left(), incident.normal.right());

    let at_deepest = (deepest - end).dot(uphill).at_least(zero);
    let vertex = Vec2::select(at_deepest, deepest, shallowest);
    let gap = vertex - end;
    let at_vertex = at_deepest | (gap.dot(uphill).at_most(zero) & gap.dot(outward).at_least(zero));
    let across = Vec2::select(is_before, uphill.right(), uphill.left());
    let beside = Closest::starting_at(end, across, across.dot(deepest - end));
    let closest = Closest::select(overhangs & !at_deepest, beside, over_edge);
    Closest::select(overhangs & at_vertex, Closest::between(end, vertex, normal), closest)
}
