//! Clipping: from two edges that face each other to a manifold's two points.
//!
//! [`EdgesInLine`] is the usual way. The incident edge is cut to the reference edge, in that edge's
//! coordinates. It needs no closest points, and so no GJK, but it does not hold when two corners
//! are nearest. [`ClosestFeatures`] always holds, and starts from the closest points.

use crate::contact::{Closest, ContactPoint, PairPose, RawManifold, feature_id, first_point_id};
use crate::convex::{Edge, IndexedEdge};
use crate::math::{Lanes, Real, Vec2, tolerance};

/// The line of the reference edge, and the coordinates that it defines.
///
/// A point's `x` is its distance to the left of the reference shape's origin, looking along the
/// normal. Its `y` is its separation from the line.
#[derive(Clone, Copy)]
pub(crate) struct ReferenceLine<L> {
    /// In the world, from `a` toward `b`.
    pub(super) normal: Vec2<L>,
    /// 1 if the edge is on `a` and -1 if on `b`: what turns the normal out of the reference shape.
    pub(super) outward: L,
    /// From the reference shape's origin to the line.
    pub(super) height: L,
    /// The scale of rounding errors.
    pub(super) scale: L,
    pub(super) first_id: L,
}

/// The reference edge and the incident edge, in the coordinates of the first one's line.
#[derive(Clone, Copy)]
pub(super) struct EdgesInLine<L> {
    pub(super) line: ReferenceLine<L>,
    /// The `x` of the reference edge's ends, right then left.
    pub(super) span: [L; 2],
    /// The incident edge's ends, right then left.
    pub(super) incident: [Vec2<L>; 2],
}

/// The part of the incident edge that lies over the reference edge.
#[derive(Clone, Copy)]
pub(crate) struct ClippedEdge<L: Lanes> {
    pub(super) line: ReferenceLine<L>,
    /// Its ends in the line's coordinates, right then left.
    pub(super) ends: [Vec2<L>; 2],
    /// Whether it holds the shapes' closest point. If not, the rest means nothing.
    pub(crate) is_exact: L::Mask,
}

impl<L: Lanes> EdgesInLine<L> {
    /// The separation of the cores along the reference edge's normal.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn separation(&self) -> L {
        self.incident[0].y.vmin(self.incident[1].y)
    }

    /// Whether a point at this `y` is as deep as the deepest, to rounding.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn is_deepest(&self, y: L) -> L::Mask {
        let slack = self.line.scale * y.constant(tolerance::SAME_DEPTH * L::PRECISION);
        y.at_most(self.separation() + slack)
    }

    /// Each end is cut from its own side, so that an end that is not cut keeps its bits.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn clip(&self) -> ClippedEdge<L> {
        let Self { line, span, incident: [right, left] } = *self;
        let (from, to) = (right.x.vmax(span[0]), left.x.vmin(span[1]));
        let width = (left.x - right.x).vmax(from.constant(L::LEAST_SQUARE));
        let rise = left.y - right.y;
        let first = Vec2::new(from, right.y + rise * ((from - right.x) / width));
        let second = Vec2::new(to, left.y - rise * ((left.x - to) / width));

        let is_exact = from.at_most(to) & self.is_deepest(first.y.vmin(second.y));
        ClippedEdge { line, ends: [first, second], is_exact }
    }
}

impl<L: Lanes> ClippedEdge<L> {
    /// The contact points at the two ends.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn manifold(&self, pose: &PairPose<L>, margin: L) -> RawManifold<L> {
        let Self { line, ends: [first, second], .. } = *self;
        let same_point = line.scale * margin.constant(tolerance::SAME_POINT * L::PRECISION);
        let points = [
            line.contact_point(first, line.first_id, pose),
            line.contact_point(second, line.first_id + margin.constant(1.0), pose),
        ];
        RawManifold::of_two(line.normal, points, (second.x - first.x).at_most(same_point), margin)
    }
}

impl<L: Lanes> ReferenceLine<L> {
    /// The contact at a point of the incident edge.
    #[cfg_attr(optimized, inline(always))]
    fn contact_point(&self, point: Vec2<L>, id: L, pose: &PairPose<L>) -> ContactPoint<L> {
        let Self { normal, outward, height, .. } = *self;
        let half = height.constant(0.5);
        // 1 if the edge is on `b` and 0 if not, so that a product makes the choice.
        let on_b = half - outward * half;
        // First from the reference shape's origin to the point of `a`, then from each shape's own.
        let rise = height * outward - point.y * on_b;
        let (along, to_reference) = (normal.left() * point.x, pose.offset() * on_b);
        ContactPoint {
            offset_a: along + normal * (rise + pose.radius_a) + to_reference,
            offset_b: along
                + normal * (rise + point.y - pose.radius_b)
                + (to_reference - pose.offset()),
            separation: point.y - pose.radii(),
            id,
        }
    }
}

/// The closest points of two cores and the edge of each that holds its point, in `a`'s frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClosestFeatures<L> {
    pub(crate) closest: Closest<L>,
    pub(crate) a: Edge<L>,
    pub(crate) b: Edge<L>,
    pub(crate) first_id: L,
}

/// One end of the range over which two edges face each other.
struct RangeEnd<L> {
    point: ContactPoint<L>,
    /// How far it is from the closest points.
    travel: L,
}

impl<T: Real> ClosestFeatures<T> {
    #[inline]
    pub(crate) fn new(closest: Closest<T>, a: IndexedEdge<T>, b: IndexedEdge<T>) -> Self {
        let first_id = first_point_id(feature_id(a.index), feature_id(b.index));
        Self { closest, a: a.edge, b: b.edge, first_id }
    }
}

impl<L: Lanes> ClosestFeatures<L> {
    /// The contact points at the two ends of the range over which the edges face each other.
    ///
    /// Each is reached by moving along the edges from the closest points, so that the least
    /// separation is exactly theirs, however steep an edge is.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn manifold(&self, pose: &PairPose<L>, margin: L) -> RawManifold<L> {
        let Self { closest, a, b, first_id } = *self;
        let mut first = self.range_end(closest.normal.right(), a.start, b.end, pose);
        let mut second = self.range_end(closest.normal.left(), a.end, b.start, pose);
        (first.point.id, second.point.id) = (first_id, first_id + margin.constant(1.0));

        let scale = closest.on_a.taxicab_length() + pose.offset().taxicab_length();
        let same_point = scale * margin.constant(tolerance::SAME_POINT * L::PRECISION);
        let coincide = (first.travel + second.travel).at_most(same_point);
        let normal = pose.pose_a.rotation.apply(closest.normal);
        RawManifold::of_two(normal, [first.point, second.point], coincide, margin)
    }

    /// Moves both points along `tangent` on their edges, until one reaches its edge's end.
    #[cfg_attr(optimized, inline(always))]
    fn range_end(
        &self,
        tangent: Vec2<L>,
        end_a: Vec2<L>,
        end_b: Vec2<L>,
        pose: &PairPose<L>,
    ) -> RangeEnd<L> {
        let Closest { normal, distance, on_a, on_b } = self.closest;
        let (zero, least) = (distance.constant(0.0), distance.constant(L::LEAST_SQUARE));
        let (to_a, to_b) = (end_a - on_a, end_b - on_b);
        let (room_a, room_b) = (tangent.dot(to_a).vmax(least), tangent.dot(to_b).vmax(least));
        let travel = room_a.vmin(room_b) - least;
        let (step_a, step_b) = (to_a * (travel / room_a), to_b * (travel / room_b));
        let distance = distance + normal.dot(step_b - step_a).vmax(zero);
        let moved = Closest { normal, distance, on_a: on_a + step_a, on_b: on_b + step_b };
        RangeEnd { point: pose.witness(moved).point, travel }
    }
}
