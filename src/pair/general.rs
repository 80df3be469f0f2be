//! The general path: GJK, EPA and clipping, for any two convex shapes. A half-plane has no support
//! points, and takes a short cut.

use crate::cache::{CachedEdge, EdgeId, PairCache};
use crate::compiled::compile_once;
use crate::contact::{Closest, PairPose, RawManifold, Witness};
use crate::convex::{Convex, Edge, IndexedEdge, Kind, Perimeter, PolygonCore};
use crate::epa::Epa;
use crate::fast::clip::ClosestFeatures;
use crate::fast::reference_edge::EdgePair;
use crate::gjk::{Gjk, Status};
use crate::math::{Real, Transform, Vec2, check, tolerance};

compile_once!(distance::<T>, witness::<T>, manifold::<T>);

/// After this many steps on two polygons, EPA gives way to trying every edge. Only polygons that
/// are nearly round and nearly concentric get there, and the polytope has not left the stack yet.
const MAX_POLYGON_STEPS: u32 = 100;

/// The closest points of two cores, in `a`'s frame.
struct Answer<T> {
    closest: Closest<T>,
    converged: bool,
}

/// The distance between the shapes if it is positive and at most `limit`. Otherwise a number on the
/// same side of that range.
#[inline(never)]
pub(super) fn distance<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    limit: T,
    cache: &mut PairCache<T>,
) -> T {
    match a.kind {
        Kind::HalfPlane(_) => witness(a, b, limit, cache).point.separation,
        _ => Gjk::new().proximity(a, b, limit, cache).lower,
    }
}

/// The closest or deepest points. If they are more than `margin` apart, only that is certain.
#[inline(never)]
pub(super) fn witness<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Witness<T> {
    let Answer { closest, converged } = closest(a, b, margin, cache);
    Witness { converged, ..PairPose::of(a, b).witness(closest) }
}

#[inline(never)]
fn closest<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Answer<T> {
    let pose = PairPose::of(a, b);
    if let Kind::HalfPlane(normal) = a.kind {
        return half_plane(normal, &b.kind, pose.b_in_a());
    }
    let are_polygons = a.kind.is_polygonal() && b.kind.is_polygonal();
    let epa =
        if are_polygons { Epa::new().with_max_iterations(MAX_POLYGON_STEPS) } else { Epa::new() };
    let estimate = epa.estimate(a, b, margin, cache);
    if are_polygons && estimate.status == Status::Capped && estimate.closest.distance < T::ZERO {
        return Answer {
            closest: try_every_edge(&a.kind, &b.kind, pose.b_in_a()),
            converged: true,
        };
    }
    Answer { closest: estimate.closest, converged: estimate.status == Status::Converged }
}

/// A half-plane with this normal, and a core in its frame: one support point decides.
fn half_plane<T: Real>(normal: Vec2<T>, b: &Kind<T>, b_in_a: Transform<T>) -> Answer<T> {
    let downward = -b_in_a.rotation.inv_apply(normal);
    let at_depth = |depth: T| Closest::starting_at(Vec2::ZERO, normal, -depth);
    if let Kind::HalfPlane(other) = *b
        && (other - downward).taxicab_length() > tolerance::roundings(tolerance::CONVERGED, T::ONE)
    {
        return Answer { closest: at_depth(T::RANGE), converged: true };
    }
    let lowest = b.unchecked_support(downward);
    if !check::is_plausible(lowest) {
        return Answer { closest: at_depth(T::ZERO), converged: false };
    }
    let on_b = b_in_a.apply(lowest);
    Answer { closest: Closest::ending_at(on_b, normal, normal.dot(on_b)), converged: true }
}

/// The deepest points of two polygons that overlap, by the separating axis test.
#[cold]
fn try_every_edge<T: Real>(a: &Kind<T>, b: &Kind<T>, b_in_a: Transform<T>) -> Closest<T> {
    let by_edge = |edge: Edge<T>, other: &Kind<T>, pose: Transform<T>| {
        let deepest = pose.apply(other.support(-pose.rotation.inv_apply(edge.normal)));
        Closest::starting_at(edge.nearest_point(deepest), edge.normal, edge.coordinates(deepest).y)
    };
    let of_a = a.edges().map(|edge| by_edge(edge, b, b_in_a));
    let of_b =
        b.edges().map(|edge| by_edge(edge.transformed(b_in_a), a, Transform::IDENTITY).swapped());
    let shallowest = of_a
        .chain(of_b)
        .reduce(|best, next| if next.distance > best.distance { next } else { best });
    shallowest.unwrap_or(Closest::starting_at(Vec2::ZERO, Vec2::Y, T::ZERO))
}

/// The manifold of any two convex shapes.
#[inline(never)]
pub(super) fn manifold<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> RawManifold<T> {
    match (a.kind, b.kind) {
        (Kind::Polygon(core_a), Kind::Polygon(core_b)) => {
            polygons_manifold([a, b], [core_a, core_b], margin, cache)
        }
        _ => clip_closest(a, b, margin, cache),
    }
}

/// Finds the closest points, and clips the edges that hold them.
#[inline(never)]
fn clip_closest<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> RawManifold<T> {
    let (Answer { closest, converged }, pose) = (closest(a, b, margin, cache), PairPose::of(a, b));
    if closest.distance - pose.radii() > margin {
        return RawManifold::apart(closest.distance - pose.radii());
    }
    let (Closest { normal, on_a, on_b, .. }, b_in_a) = (closest, pose.b_in_a());
    let scale = on_a.taxicab_length() + b_in_a.translation.taxicab_length();
    let or_point = |found: Option<IndexedEdge<T>>, point, normal| {
        found.unwrap_or(IndexedEdge { edge: Edge::at(point, normal), index: 0 })
    };
    let in_b =
        edge_holding(&b.kind, b_in_a.inv_apply(on_b), -b_in_a.rotation.inv_apply(normal), scale);
    let of_b = or_point(
        in_b.map(|it| IndexedEdge { edge: it.edge.transformed(b_in_a), ..it }),
        on_b,
        -normal,
    );
    let of_a = match a.kind {
        Kind::HalfPlane(_) => {
            let drop = |point: Vec2<T>| point - normal * normal.dot(point);
            let edge = Edge { start: drop(of_b.edge.end), end: drop(of_b.edge.start), normal };
            IndexedEdge { edge, index: 0 }
        }
        kind => or_point(edge_holding(&kind, on_a, normal, scale), on_a, normal),
    };
    RawManifold { converged, ..ClosestFeatures::new(closest, of_a, of_b).manifold(&pose, margin) }
}

/// [`manifold`] for two polygons of any size. While they rest, last frame's reference edge can be
/// proved to be the best still, which is much quicker than EPA.
#[inline]
fn polygons_manifold<'a, T: Real>(
    [a, b]: [&Convex<'a, T>; 2],
    [core_a, core_b]: [&PolygonCore<T>; 2],
    margin: T,
    cache: &mut PairCache<T>,
) -> RawManifold<T> {
    let pose = PairPose::of(a, b);
    if cache.reference.is_worth_trying {
        let found = EdgePair::new(core_a, core_b, cache.reference.id, &pose).clip(&pose);
        if found.separation > pose.radii() + margin {
            return RawManifold::apart(found.separation - pose.radii());
        } else if found.clipped.is_exact && found.is_proven {
            return found.clipped.manifold(&pose, margin);
        }
    }
    let manifold = clip_closest(a, b, margin, cache);
    cache.reference.is_worth_trying = false;
    if manifold.points[0].separation <= margin {
        let (out_of_a, out_of_b) = (
            a.pose.rotation.inv_apply(manifold.normal),
            -b.pose.rotation.inv_apply(manifold.normal),
        );
        let (on_a, on_b) = (core_a.index_facing(out_of_a), core_b.index_facing(out_of_b));
        let is_on_b =
            core_b.normal(on_b).cross(out_of_b).vabs() < core_a.normal(on_a).cross(out_of_a).vabs();
        let id = EdgeId { index: if is_on_b { on_b } else { on_a } as u32, is_on_b };
        cache.reference = CachedEdge { id, is_worth_trying: true };
    }
    manifold
}

/// The core's flat edge that faces `normal`, if it reaches as far that way as `point`. All are in
/// the core's frame, and `scale` is that of the point's rounding errors.
pub(crate) fn edge_holding<T: Real>(
    kind: &Kind<T>,
    point: Vec2<T>,
    normal: Vec2<T>,
    scale: T,
) -> Option<IndexedEdge<T>> {
    let found = kind.edge_facing(normal)?;
    let Edge { start, end, .. } = found.edge;
    let scale = scale + start.taxicab_length() + end.taxicab_length();
    // Heights are compared: beside a curve, the point itself may be well past the edge's end.
    let shortfall = normal.dot(point - start).vmin(normal.dot(point - end));
    (shortfall.vabs() <= tolerance::roundings(tolerance::CERTAIN, scale)).then_some(found)
}
