//! The nearest points of two boundaries, and the point of one that is nearest to a point.

use super::separation::deepest;
use super::solid_pair::{SolidPair, from_origins, near, padded, search_pieces, stop, touching};
use crate::bvh::Probe;
use crate::cache::PairCache;
use crate::contact::{ContactPoint, Witness};
use crate::convex::Convex;
use crate::math::{Aabb, Real, Transform, Vec2};
use crate::pair;
use crate::shape::{Backing, BoundaryEdge, Concave, ShapeRef, Solid};

/// The sine of an angle that exceeds the error of a smooth shape's normal in `f32`.
const LEAN: f64 = 0.01;

/// Whether shapes whose boundaries do not touch overlap all the same.
pub(super) fn is_one_inside_other<T: Real>(pair: &SolidPair<T>) -> bool {
    let until = |is_found: bool, limit| if is_found { stop() } else { limit };
    let is_other_inside = pair.search_other(&near, T::ZERO, &mut |piece, limit| {
        until(pair.solid.contains(piece.convex.center()), limit)
    }) < T::ZERO;
    let ShapeRef::Concave(other) = pair.other else { return is_other_inside };
    is_other_inside
        || search_pieces(pair.solid, &Probe::Near(other.aabb()), T::ZERO, &mut |piece, limit| {
            until(pair.other_contains(piece.convex.center()), limit)
        }) < T::ZERO
}

/// The closest points of two boundaries, and the parts that they are on.
#[derive(Clone, Copy)]
pub(super) struct NearestPieces<T> {
    pub(super) witness: Witness<T>,
    pub(super) parts: [u32; 2],
}

/// Where the boundaries are nearest, if they are within `margin`. If they touch, it is any place
/// where they do.
pub(super) fn nearest_pieces<T: Real>(pair: &SolidPair<T>, margin: T) -> Option<NearestPieces<T>> {
    let (mut nearest, mut least) = (None, None);
    pair.search_near(margin, &mut |own, other, limit| {
        let mut witness =
            pair::witness(&own.convex, &other.convex, limit, &mut PairCache::default());
        let separation = witness.point.separation;
        if separation > limit {
            return limit;
        }
        let [a, b] = [own, other].map(|piece| piece.convex.pose.translation);
        witness.point = from_origins(witness.point, a, b);
        let edges = [own, other].map(|piece| piece.edge.map(as_two_sided));
        let rounding = touching(own.scale().vmax(other.scale()));
        let (turn, witness) = (witness.normal, with_boundary_normal(witness, edges, rounding));
        // If the normal had to be turned, the next edge ties to rounding and has the true points.
        let is_turned = (turn - witness.normal).taxicab_length() > touching(T::of(8.0));
        let handicap = if is_turned { rounding } else { T::ZERO };
        // Ties go the same way whatever the order of the search.
        let (parts, on, normal) = ([own.part, other.part], witness.point.offset_a, witness.normal);
        let rank = (separation + handicap, parts, [on.x, on.y, normal.x, normal.y]);
        if least.is_none_or(|least| rank < least) || separation <= T::ZERO {
            (nearest, least) = (Some(NearestPieces { witness, parts }), Some(rank));
        }
        if separation <= T::ZERO { stop() } else { limit.vmin(separation + handicap) }
    });
    nearest
}

/// The contact of two pieces, with the nearest normal that their edges have there. Beside a joint, rounding
/// cannot tell an edge's end from the next edge.
fn with_boundary_normal<T: Real>(
    witness: Witness<T>,
    [own, other]: [Option<BoundaryEdge<T>>; 2],
    rounding: T,
) -> Witness<T> {
    // A smooth shape's normal may lean toward one end of an edge, while its point is elsewhere on that.
    let mend = |edge: Option<BoundaryEdge<T>>, on: Vec2<T>, normal: Vec2<T>| {
        let Some(edge) = edge else { return normal };
        let face = edge.side_toward(normal).edge.normal;
        let leans = face.cross(normal).vabs() <= T::of(LEAN)
            && normal.dot(edge.edge.support(normal) - on) > T::of(2.0) * rounding;
        if leans { face } else { edge.nearest_normal(normal) }
    };
    let point = witness.point;
    let normal = mend(own, point.offset_a, -mend(other, point.offset_b, -witness.normal));
    let offset_b = if normal == witness.normal {
        point.offset_b
    } else {
        point.offset_a + normal * point.separation
    };
    Witness { normal, point: ContactPoint { offset_b, ..point }, ..witness }
}

/// Distances and contacts see both sides of a one-way edge.
fn as_two_sided<T: Real>(edge: BoundaryEdge<T>) -> BoundaryEdge<T> {
    match edge.backing {
        Backing::OneWay => BoundaryEdge { backing: Backing::TwoSided, ..edge },
        _ => edge,
    }
}

/// A point of a solid's boundary, as seen from another point.
#[derive(Clone, Copy)]
pub(crate) struct SurfacePoint<T> {
    pub(crate) point: Vec2<T>,
    /// Out of the solid.
    pub(crate) normal: Vec2<T>,
    /// From the boundary to the other point: negative if that is inside.
    pub(crate) distance: T,
    pub(crate) part: u32,
    pub(crate) converged: bool,
}

/// The point of the boundary that is nearest to `point`; `None` if the point is outside by more
/// than `limit`, or the solid is empty.
pub(crate) fn project<T: Real>(
    solid: &dyn Solid<T>,
    point: Vec2<T>,
    limit: T,
) -> Option<SurfacePoint<T>> {
    let is_inside = solid.contains(point);
    let probe = Probe::Near(padded(Aabb::around(point), point.taxicab_length()));
    let (mut nearest, mut least) = (None, None);
    let mut offer = |found: SurfacePoint<T>, handicap: T, limit: T| {
        let (length, on, normal) = (found.distance.vabs() + handicap, found.point, found.normal);
        // Ties go the same way whatever the order of the search.
        let rank = (length, found.part, [on.x, on.y, normal.x, normal.y]);
        if least.is_none_or(|least| rank < least) {
            (nearest, least) = (Some(found), Some(rank));
        }
        length.vmin(limit)
    };
    let reach = if is_inside { T::GREATEST } else { limit.vmin(T::GREATEST) };
    let reach = solid.search(&probe, reach, &mut |edge, reach| {
        let slack = touching(edge.scale().vmax(point.taxicab_length())) * T::HALF;
        let Some((found, feature)) = on_edge(edge, point, is_inside, slack) else { return reach };
        // Beside a joint, its vertex and the next edge tie to rounding. The edge has the true normal.
        offer(found, if feature == Feature::Vertex { slack } else { T::ZERO }, reach)
    });
    let reach = solid.search_curves(&probe, reach, &mut |curve, part, reach| {
        if is_inside {
            return stop();
        }
        let Witness { normal, point: own, converged } =
            pair::nearest(curve, &Convex::point(point), &mut PairCache::default());
        let (point, distance) = (curve.pose.translation + own.offset_a, own.separation);
        offer(SurfacePoint { point, normal, distance, part, converged }, T::ZERO, reach)
    });
    let by_curves = (is_inside && reach < T::ZERO).then(|| way_out(solid, point)).flatten();
    by_curves.or(nearest).filter(|nearest| nearest.distance <= limit)
}

/// The projection of a point that is inside. Parts may cover any of a curve, so it is found as a depth.
#[cold]
fn way_out<T: Real>(solid: &dyn Solid<T>, point: Vec2<T>) -> Option<SurfacePoint<T>> {
    let solid = ShapeRef::Concave(Concave { solid, pose: Transform::IDENTITY });
    let found = deepest(&SolidPair::new(&solid, &ShapeRef::Convex(Convex::point(point))))?;
    let Witness { normal, point, converged } = found.witness;
    let (point, distance, part) = (point.offset_a, point.separation, found.parts[0]);
    Some(SurfacePoint { point, normal, distance, part, converged })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Feature {
    Edge,
    Vertex,
}

/// The nearest point of an edge. It is `None` for the side of a curved part, which answers for itself.
fn on_edge<T: Real>(
    boundary: &BoundaryEdge<T>,
    point: Vec2<T>,
    is_inside: bool,
    slack: T,
) -> Option<(SurfacePoint<T>, Feature)> {
    if boundary.backing == Backing::Curved {
        return None;
    }
    let (edge, sign) = (boundary.edge, if is_inside { -T::ONE } else { T::ONE });
    let (foot, height) = (edge.nearest_point(point), edge.coordinates(point).y);
    let is_thin = matches!(boundary.backing, Backing::TwoSided | Backing::OneWay);
    let face = if is_thin { edge.normal * T::ONE.vcopysign(height * sign) } else { edge.normal };
    let found = |point, normal, length: T| SurfacePoint {
        point,
        normal,
        distance: length * sign,
        part: boundary.part,
        converged: true,
    };
    let is_vertex =
        (foot == edge.start || foot == edge.end) && edge.normal.cross(point - foot).vabs() > slack;
    Some(if is_vertex {
        let way = ((point - foot) * sign).polar(face);
        (found(foot, way.direction, way.length), Feature::Vertex)
    } else {
        // Measured from the point, the foot keeps its digits however long the edge is.
        (found(point - edge.normal * height, face, height.vabs()), Feature::Edge)
    })
}

/// Whether a point of a curved part, with this outward normal, is inside another or flush with one.
pub(super) fn is_hidden<T: Real>(
    solid: &dyn Solid<T>,
    part: u32,
    point: Vec2<T>,
    normal: Vec2<T>,
) -> bool {
    let flush = solid.seam_width() + T::of(2.0) * touching(point.taxicab_length());
    solid.is_in_part(point + normal * flush, &|other| other != part)
}
