//! Pairs that are known only by their support points, and pairs whose first shape is a half-plane.

use super::convex::Found;
use crate::epa::Epa;
use crate::fast::{self, Facing, Patch};
use crate::gjk::{Closest, Difference, Gjk, Goal, PairCache, PairPose, Status};
use crate::math::{Real, Vec2, check, tolerance};
use crate::shape::{Convex, Edge, Kind, Rod};

fn half_plane<T: Real>(normal: Vec2<T>, a: &Convex<T>, b: &Convex<T>) -> Found<Closest<T>> {
    let closest = fast::half_plane::closest(normal, &b.kind, a.pose.inv_mul(b.pose));
    let touching = Closest::starting_at(Vec2::ZERO, normal, T::ZERO);
    Found { value: closest.unwrap_or(touching), converged: closest.is_some() }
}

#[inline(never)]
pub(super) fn distance<T: Real>(
    a: Convex<T>,
    b: Convex<T>,
    limit: T,
    cache: &mut PairCache<T>,
) -> T {
    if let Kind::HalfPlane(normal) = a.kind {
        return half_plane(normal, &a, &b).value.distance;
    }
    let goal = Goal::distance(a.radius + b.radius, limit);
    Gjk::new().search(&mut Difference::new(&a, &b, cache), goal, cache).lower
}

#[inline(never)]
pub(super) fn closest<T: Real>(
    a: Convex<T>,
    b: Convex<T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Found<Closest<T>> {
    if let Kind::HalfPlane(normal) = a.kind {
        return half_plane(normal, &a, &b);
    }
    let estimate = Epa::new().estimate(&a, &b, margin, cache);
    Found { value: estimate.closest, converged: estimate.status == Status::Converged }
}

#[inline(never)]
pub(super) fn patch<T: Real>(
    a: Convex<T>,
    b: Convex<T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Found<Patch<T>>> {
    let (found, frame) = (closest(a, b, margin, cache), PairPose::of(&a, &b));
    if found.value.distance - frame.radii() > margin {
        return None;
    }
    let (closest, b_in_a) = (found.value, frame.b_in_a());
    let scale = closest.on_a.taxicab_length() + b_in_a.translation.taxicab_length();
    let in_b = side_holding(
        &b.kind,
        b_in_a.inv_apply(closest.on_b),
        -b_in_a.rotation.inv_apply(closest.normal),
        scale,
    );
    let b = in_b.map_or(Edge::at(closest.on_b, -closest.normal), |edge| edge.transformed(b_in_a));
    let a = match a.kind {
        Kind::HalfPlane(normal) => b.shadow_on(Edge::at(Vec2::ZERO, normal)),
        kind => side_holding(&kind, closest.on_a, closest.normal, scale)
            .unwrap_or(Edge::at(closest.on_a, closest.normal)),
    };
    Some(found.map(|_| Facing { closest, a, b }.clip(&frame, margin)))
}

/// The core's flat side that faces `normal`, if it reaches as far that way as `point`.
/// All are in the core's frame.
pub(super) fn side_holding<T: Real>(
    kind: &Kind<T>,
    point: Vec2<T>,
    normal: Vec2<T>,
    scale: T,
) -> Option<Edge<T>> {
    let side = kind.support_edge(normal)?;
    let (start, end) = (Vec2::from(side.start), Vec2::from(side.end));
    if !(check::is_plausible(start) && check::is_plausible(end)) {
        return None;
    }
    let rod = Rod::new(start, end);
    let slack = tolerance::roundings(
        tolerance::CERTAIN,
        scale + start.taxicab_length() + end.taxicab_length(),
    );
    let label = Edge::label_of(side.id as usize);
    // Heights are compared: beside a curve, the point itself may be well past the side's end.
    let shortfall = normal.dot(point - start).vmin(normal.dot(point - end));
    (shortfall.vabs() <= slack).then(|| Edge { label, ..rod.edge_facing(normal) })
}
