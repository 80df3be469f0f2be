//! The nearest points of two boundaries, and the point of one that is nearest to a point.

use core::f64::consts::TAU;

use super::solid_pair::{
    Piece, SolidPair, from_origins, near, padded, search_pieces, stop, touching,
};
use crate::bvh::Probe;
use crate::cache::PairCache;

use crate::contact::{ContactPoint, Witness};
use crate::convex::{Convex, Kind};
use crate::math::{Aabb, Real, Rotation, Vec2};
use crate::pair;
use crate::shape::{Backing, BoundaryEdge, ShapeRef, Solid};

/// The directions in which a curve is sampled for where other parts begin to cover it.
const CURVE_SAMPLES: u16 = 64;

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
    let mut nearest = None::<NearestPieces<T>>;
    pair.search(&near, margin, &mut |own, other, limit| {
        let mut witness =
            pair::witness(&own.convex, &other.convex, limit, &mut PairCache::default());
        let separation = witness.point.separation;
        if separation > limit || (separation == limit && nearest.is_some()) {
            return limit;
        }
        let [a, b] = [own, other].map(|piece| piece.convex.pose.translation);
        witness.point = from_origins(witness.point, a, b);
        witness.normal = boundary_normal(witness.normal, own, other);
        nearest = Some(NearestPieces { witness, parts: [own.part, other.part] });
        if separation <= T::ZERO { stop() } else { separation }
    });
    nearest
}

/// The nearest normal from `own` toward `other` that both boundaries have there.
pub(super) fn boundary_normal<T: Real>(
    normal: Vec2<T>,
    own: &Piece<T>,
    other: &Piece<T>,
) -> Vec2<T> {
    let mend = |piece: &Piece<T>, normal: Vec2<T>| match piece.edge {
        Some(edge) => as_two_sided(edge).nearest_normal(normal),
        None => normal,
    };
    mend(own, -mend(other, -normal))
}

/// Distances and contacts see both sides of a one-way edge.
pub(super) fn as_two_sided<T: Real>(edge: BoundaryEdge<T>) -> BoundaryEdge<T> {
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

impl<T: Real> SurfacePoint<T> {
    /// The contact with a circle around the other point.
    pub(super) fn witness(&self, radius: T) -> Witness<T> {
        let Self { point: offset_a, normal, converged, .. } = *self;
        let separation = self.distance - radius;
        let offset_b = offset_a + normal * separation;
        Witness {
            normal,
            point: ContactPoint { offset_a, offset_b, separation, id: T::ZERO },
            converged,
        }
    }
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
    let (mut nearest, mut least) = (None, T::INFINITY);
    let mut offer = |found: SurfacePoint<T>, handicap: T, limit: T| {
        if found.distance.vabs() + handicap < least {
            (nearest, least) = (Some(found), found.distance.vabs() + handicap);
        }
        least.vmin(limit)
    };
    let reach = if is_inside { T::GREATEST } else { limit.vmin(T::GREATEST) };
    let reach = solid.search(&probe, reach, &mut |edge, reach| {
        let slack = touching(edge.scale().vmax(point.taxicab_length())) * T::HALF;
        let Some((found, feature)) = on_edge(edge, point, is_inside, slack) else { return reach };
        // Beside a joint, its vertex and the next edge tie to rounding. The edge has the true normal.
        offer(found, if feature == Feature::Vertex { slack } else { T::ZERO }, reach)
    });
    solid.search_curves(&probe, reach, &mut |curve, part, mut reach| {
        on_curve(solid, curve, part, point, is_inside, &mut |found| {
            reach = offer(found, T::ZERO, reach)
        });
        reach
    });
    nearest.filter(|nearest| nearest.distance <= limit)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Feature {
    Edge,
    Vertex,
}

/// The nearest point of an edge. It is `None` for the side of a curved part seen from outside, as
/// the part then answers for itself.
fn on_edge<T: Real>(
    boundary: &BoundaryEdge<T>,
    point: Vec2<T>,
    is_inside: bool,
    slack: T,
) -> Option<(SurfacePoint<T>, Feature)> {
    if boundary.backing == Backing::Curved && !is_inside {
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

/// Offers the points of a curved part that may be nearest: its own nearest, or if another part
/// covers that, the ends of the arcs that none covers.
fn on_curve<T: Real>(
    solid: &dyn Solid<T>,
    curve: &Convex<T>,
    part: u32,
    point: Vec2<T>,
    is_inside: bool,
    offer: &mut dyn FnMut(SurfacePoint<T>),
) {
    let Witness { normal, point: own, converged } =
        pair::nearest(curve, &Convex::point(point), &mut PairCache::default());
    let surface = curve.pose.translation + own.offset_a;
    if !is_inside || !is_hidden(solid, part, surface, normal) {
        let distance = if is_inside { -own.separation.vabs() } else { own.separation };
        let normal = if is_inside && own.separation > T::ZERO { -normal } else { normal };
        return offer(SurfacePoint { point: surface, normal, distance, part, converged });
    }
    let mut offer_point = |on: Vec2<T>| {
        let way = (on - point).polar(normal);
        offer(SurfacePoint {
            point: on,
            normal: way.direction,
            distance: -way.length,
            part,
            converged,
        });
    };
    let sample = |angle: f64| {
        let normal = Rotation::by(angle).x_axis().cast();
        let on = curve.farthest_point(normal);
        CurveSample { angle, point: on, is_covered: solid.is_covered(part, on) }
    };
    let mut last = sample(0.0);
    for step in 1..=CURVE_SAMPLES {
        let next = sample(TAU * f64::from(step) / f64::from(CURVE_SAMPLES));
        if !next.is_covered
            && !is_hidden(solid, part, next.point, Rotation::by(next.angle).x_axis().cast())
        {
            offer_point(next.point);
        }
        if last.is_covered != next.is_covered {
            offer_point(end_of_cover(last, next, &sample, &|on| solid.is_covered(part, on)));
        }
        last = next;
    }
}

/// The point of a curve whose normal has this angle.
#[derive(Clone, Copy)]
struct CurveSample<T> {
    angle: f64,
    point: Vec2<T>,
    is_covered: bool,
}

/// The point between two samples at which a curve stops being covered, by bisection: first of the
/// normal, and then of the flat side that may be left.
fn end_of_cover<T: Real>(
    mut from: CurveSample<T>,
    mut to: CurveSample<T>,
    sample: &dyn Fn(f64) -> CurveSample<T>,
    is_covered: &dyn Fn(Vec2<T>) -> bool,
) -> Vec2<T> {
    let digits = -libm::ilogb(T::PRECISION);
    for step in 0..2 * digits {
        let middle = if step < digits {
            sample((from.angle + to.angle) * 0.5)
        } else {
            let point = (from.point + to.point) * T::HALF;
            CurveSample { point, is_covered: is_covered(point), ..from }
        };
        *(if middle.is_covered == from.is_covered { &mut from } else { &mut to }) = middle;
    }
    from.point
}

/// Whether a point of a curved part, with this outward normal, is inside another or flush with one.
pub(super) fn is_hidden<T: Real>(
    solid: &dyn Solid<T>,
    part: u32,
    point: Vec2<T>,
    normal: Vec2<T>,
) -> bool {
    let flush = solid.seam_width() + T::of(2.0) * touching(point.taxicab_length());
    solid.is_covered(part, point + normal * flush)
}

/// The contact of a point or a circle; `None` if the other shape is neither.
pub(super) fn circle_contact<T: Real>(
    pair: &SolidPair<T>,
    margin: T,
) -> Option<Option<NearestPieces<T>>> {
    let ShapeRef::Convex(Convex { kind: Kind::Point, radius, pose }) = pair.other else {
        return None;
    };
    let found = project(pair.solid, pose.translation, margin + radius);
    Some(
        found.map(|found| NearestPieces { witness: found.witness(radius), parts: [found.part, 0] }),
    )
}
