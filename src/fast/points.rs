//! Closed forms for a point or a circle against a circle, a capsule, a box or a small polygon.

use crate::contact::{Closest, ContactPoint, PairPose, Witness};
use crate::convex::{Edge, Perimeter, SmallPolygon};
use crate::math::simd::{WIDTH, Wide, with_baseline_simd};
use crate::math::{Lanes, Real, Select, Vec2};

/// Two circles, without leaving the world's orientation. Concentric ones part upward.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn circles<L: Lanes>(pose: &PairPose<L>) -> Witness<L> {
    let zero = pose.radius_a.constant(0.0);
    let gap = pose.offset().polar(Vec2::new(zero, zero.constant(1.0)));
    let point = ContactPoint {
        offset_a: gap.direction * pose.radius_a,
        offset_b: -gap.direction * pose.radius_b,
        separation: gap.length - pose.radii(),
        id: zero,
    };
    Witness { normal: gap.direction, point, converged: true }
}

/// A segment, and a point in its frame.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn segment<L: Lanes>(edge: Edge<L>, point: Vec2<L>) -> Closest<L> {
    let zero = point.x.constant(0.0);
    let is_before = edge.normal.cross(point - edge.start).below(zero);
    let is_after = edge.normal.cross(point - edge.end).above(zero);

    let height = edge.normal.dot(point - edge.start);
    let outward = edge.normal * point.x.constant(1.0).vcopysign(height);
    let beside = Closest::ending_at(point, outward, height.vabs());
    let beyond = Closest::between(Vec2::select(is_before, edge.start, edge.end), point, outward);
    Closest::select(is_before | is_after, beyond, beside)
}

/// How far a point is past the ends of a segment, and how far beside it.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn beyond_segment<L: Lanes>(edge: Edge<L>, point: Vec2<L>) -> Vec2<L> {
    let Vec2 { x: along, y: height } = edge.coordinates(point);
    let past = (-along).vmax(edge.normal.cross(point - edge.end));
    Vec2::new(past.vmax(along.constant(0.0)), height)
}

/// A box, and a point in its frame.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn rectangle<L: Lanes>(half: Vec2<L>, point: Vec2<L>) -> Closest<L> {
    let zero = point.x.constant(0.0);
    let excess = point.vabs() - half;
    let nearest_edge = point.axis(excess.x.above(excess.y));
    let outside = beyond_rectangle(half, point).vcopysign(point).polar(nearest_edge);
    let depth = excess.x.vmax(excess.y).vmin(zero);
    Closest::ending_at(point, outside.direction, outside.length + depth)
}

/// How far a point is outside a box along each of its axes.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn beyond_rectangle<L: Lanes>(half: Vec2<L>, point: Vec2<L>) -> Vec2<L> {
    let zero = point.x.constant(0.0);
    (point.vabs() - half).vmax(Vec2::new(zero, zero))
}

/// A small polygon, and a point in its frame.
///
/// The nearest feature is the edge with the greatest separation, or one of its ends. Among edges
/// that are almost in line, rounding can pick the wrong one, and then the answer is `None`.
#[inline]
pub(crate) fn polygon<T: Real>(polygon: &SmallPolygon<T>, point: Vec2<T>) -> Option<Closest<T>> {
    let index = with_baseline_simd!(simd => {
        let vertices = Vec2::<T::Wide<_>>::load(simd, &polygon.vertices);
        let separations = Vec2::load(simd, &polygon.normals).dot(Vec2::splat(simd, point) - vertices);
        separations.first_lane_at_least(separations.reduce_max()) % WIDTH
    });
    let Edge { start, end, normal } = polygon.edge(index);
    let separation = normal.dot(point - start);
    let (vertex, is_in_its_region) = if normal.cross(point - start) < T::ZERO {
        (start, polygon.normal(polygon.previous(index)).cross(point - start) >= T::ZERO)
    } else if normal.cross(point - end) > T::ZERO {
        (end, polygon.normal(polygon.next(index)).cross(point - end) <= T::ZERO)
    } else {
        return Some(Closest::ending_at(point, normal, separation));
    };
    (is_in_its_region && separation > T::ZERO).then(|| Closest::between(vertex, point, normal))
}

/// An edge of a polygon, and a point in its frame. `neighbours` are the normals before and after the
/// edge. It also returns whether the point is outside, and nearest to this edge or one of its ends.
///
/// This is the second half of [`polygon`] without its branches, which suits eight pairs and not one.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn near_edge<L: Lanes>(
    Edge { start, end, normal }: Edge<L>,
    [before, after]: [Vec2<L>; 2],
    point: Vec2<L>,
) -> (Closest<L>, L::Mask) {
    let (zero, separation) = (point.x.constant(0.0), normal.dot(point - start));
    let is_before = normal.cross(point - start).below(zero);
    let is_after = normal.cross(point - end).above(zero);
    let is_past = (is_before & before.cross(point - start).below(zero))
        | (is_after & after.cross(point - end).above(zero));
    let at_end = Closest::between(Vec2::select(is_before, start, end), point, normal);
    let beside = Closest::ending_at(point, normal, separation);
    (Closest::select(is_before | is_after, at_end, beside), separation.above(zero) & !is_past)
}
