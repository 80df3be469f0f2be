//! Given the reference edge of two polygons: finds the incident edge, and clips it.
//!
//! The edges are looked up for one pair at a time. What follows is written over lanes, so that a
//! batch does it for eight pairs at once.

use core::hint::select_unpredictable;

use super::clip::{ClippedEdge, EdgesInLine, ReferenceLine};
use crate::cache::EdgeId;
use crate::contact::{PairPose, feature_id, first_point_id};
use crate::convex::Perimeter;
use crate::math::{Lanes, Real, Rotation, Select, Vec2};

/// The reference edge and the incident edge, each in its own polygon's frame.
#[derive(Clone, Copy)]
pub(crate) struct EdgePair<L> {
    /// The ends of the reference edge, right then left, looking from `a` toward `b`.
    pub(crate) reference: [Vec2<L>; 2],
    /// The ends of the incident edge, in the same order.
    pub(crate) incident: [Vec2<L>; 2],
    /// A point inside the reference polygon, and one inside the incident polygon.
    pub(crate) centers: [Vec2<L>; 2],
    /// The outward normal of the reference edge.
    pub(crate) normal: Vec2<L>,
    /// 1 if the reference edge is on `a`, and -1 if on `b`.
    pub(crate) outward: L,
    pub(crate) first_id: L,
}

/// The incident edge clipped to the reference edge, and their separation.
pub(crate) struct Clipping<L: Lanes> {
    pub(crate) clipped: ClippedEdge<L>,
    /// The separation of the cores along the reference edge's normal.
    pub(crate) separation: L,
    /// Whether it is certain, without SAT, that no other edge has a greater separation.
    pub(crate) is_proven: L::Mask,
}

impl<T: Real> EdgePair<T> {
    /// Finds the incident edge. The index of the reference edge may be out of range.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn new<P: Perimeter<T>>(a: &P, b: &P, id: EdgeId, pose: &PairPose<T>) -> Self {
        let on_a = !id.is_on_b;
        let [reference, incident] = in_order(on_a, a, b);
        let outward = [-T::ONE, T::ONE][usize::from(on_a)];
        let Rotation { cos, sin } = pose.b_in_a().rotation;

        let own = reference.wrap(id.index as usize);
        let normal = reference.normal(own);
        let other = incident.index_facing(-Rotation { cos, sin: sin * outward }.inv_apply(normal));
        Self::of_edges([reference, incident], [own, other], on_a)
    }

    /// From the reference polygon and the incident one, and an edge of each.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn of_edges<P: Perimeter<T>>(
        [reference, incident]: [&P; 2],
        [own, other]: [usize; 2],
        on_a: bool,
    ) -> Self {
        // An edge of `a` that faces `b` runs right to left, and an edge of `b` the other way.
        let [own_right, own_left] = in_order(on_a, own, reference.next(own));
        let [other_left, other_right] = in_order(on_a, other, incident.next(other));
        let [edge_a, edge_b] = in_order(on_a, own, other);
        Self {
            reference: [reference.vertex(own_right), reference.vertex(own_left)],
            incident: [incident.vertex(other_right), incident.vertex(other_left)],
            centers: [reference.center(), incident.center()],
            normal: reference.normal(own),
            outward: [-T::ONE, T::ONE][usize::from(on_a)],
            first_id: first_point_id(feature_id(edge_a), feature_id(edge_b)),
        }
    }
}

/// The two as given, or exchanged. It has no branch, as either shape is as likely to be first.
#[cfg_attr(optimized, inline(always))]
fn in_order<V: Copy>(as_given: bool, first: V, second: V) -> [V; 2] {
    [select_unpredictable(as_given, first, second), select_unpredictable(as_given, second, first)]
}

impl<L: Lanes> EdgePair<L> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn clip(&self, pose: &PairPose<L>) -> Clipping<L> {
        let Self { reference, incident, centers, normal, outward, first_id } = *self;
        // The normal goes to the world and to the incident frame, so that no vertex need move.
        let on_a = outward.above(outward.constant(0.0));
        let (axis_a, axis_b) = (pose.pose_a.rotation.x_axis(), pose.pose_b.rotation.x_axis());
        let in_world = Rotation::from_x_axis(Vec2::select(on_a, axis_a, axis_b)).apply(normal);
        let in_incident =
            Rotation::from_x_axis(Vec2::select(on_a, axis_b, axis_a)).inv_apply(in_world);

        let right = resolve(reference[0], normal, outward);
        let left = resolve(reference[1], normal, outward);
        let between_origins = resolve(pose.offset() * outward, in_world, outward);
        let (height, normal_to_b) = (right.y, in_world * outward);
        let incident_origin = Vec2::new(between_origins.x, between_origins.y - height);
        let scale = pose.offset().taxicab_length() + height.vabs();
        let edges = EdgesInLine {
            line: ReferenceLine { normal: normal_to_b, outward, height, scale, first_id },
            span: [right.x, left.x],
            incident: [
                incident_origin + resolve(incident[0], in_incident, outward),
                incident_origin + resolve(incident[1], in_incident, outward),
            ],
        };
        let between_centers = between_origins + resolve(centers[1], in_incident, outward)
            - resolve(centers[0], normal, outward);
        Clipping {
            clipped: edges.clip(),
            separation: edges.separation(),
            is_proven: is_best_axis(&edges, between_centers),
        }
    }
}

/// A vector's parts to the left, looking from `a` toward `b`, and along the outward `normal`.
#[cfg_attr(optimized, inline(always))]
fn resolve<L: Lanes>(vector: Vec2<L>, normal: Vec2<L>, outward: L) -> Vec2<L> {
    Vec2::new(normal.cross(vector) * outward, normal.dot(vector))
}

/// Whether the reference edge is certain to be the one that SAT would pick, if clipping is exact.
///
/// That is so if the cores are apart. Otherwise, the reference edge makes an edge of the Minkowski
/// difference, and `between_centers` is a point inside. If the triangle that they span holds the
/// disc around the origin that reaches that edge, no other edge can be nearer.
#[cfg_attr(optimized, inline(always))]
fn is_best_axis<L: Lanes>(edges: &EdgesInLine<L>, between_centers: Vec2<L>) -> L::Mask {
    let (EdgesInLine { span, incident: [right, left], .. }, gap) = (*edges, edges.separation());
    // If the edges are parallel, both ends are deepest, and the triangle has a wider base.
    let deepest_right = L::blend(edges.is_deepest(right.y), right.x, left.x);
    let deepest_left = L::blend(edges.is_deepest(left.y), left.x, right.x);
    let start = Vec2::new(deepest_right - span[1], gap);
    let end = Vec2::new(deepest_left - span[0], gap);
    gap.above(gap.constant(0.0))
        | (clears_origin(end, between_centers, -gap) & clears_origin(between_centers, start, -gap))
}

/// Whether the origin is more than `distance` to the left of the line from `from` to `to`.
#[cfg_attr(optimized, inline(always))]
fn clears_origin<L: Lanes>(from: Vec2<L>, to: Vec2<L>, distance: L) -> L::Mask {
    from.cross(to - from).above(distance * (to - from).taxicab_length())
}
