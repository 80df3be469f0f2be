//! Keeps contacts from being deeper than the overlap.
//!
//! A contact's depth is measured along the normal of its edge or corner. Where a shape is deep
//! among several corners, a shorter way out may lie between those normals. Finding the shortest
//! would take the whole Minkowski difference, but lower bounds on it are cheap: the depth of any
//! point of one shape in the other, and the depth of any convex piece of one in a piece of the other.
//! No contact is left deeper than the best of these.

use super::cleanup::{self, PartContact};
use super::convex_contact::Visitor;
use super::flat_side;
use super::nearest::project;
use super::solid_pair::{SolidPair, near, stop};
use crate::cache::PairCache;
use crate::convex::{Convex, Edge, Kind};
use crate::math::{Real, Transform, Vec2};
use crate::pair;
use crate::shape::{ShapeRef, Solid};

/// Only so many contacts, and so many vertices of a convex shape, have their depths tried.
const MAX_TRIED: usize = 16;

/// A contact that is too deep has its points on the other shape moved up along its normal.
/// `visitor` is the other shape, if that is convex and bounded.
#[inline]
pub(super) fn limit<T: Real>(
    pair: &SolidPair<T>,
    visitor: Option<&Visitor<T>>,
    known_depth: T,
    contacts: &mut [PartContact<T>],
) {
    let Some(deepest) = cleanup::deepest(contacts) else { return };
    let wanted = -deepest.separation() - T::of(2.0) * deepest.slack;
    let is_proved = match visitor {
        _ if wanted <= known_depth => true,
        Some(visitor) => {
            let on_solid = deepest.manifold.deepest().point.offset_a;
            contacts.iter().any(|contact| is_skewered(contact, visitor.center, wanted))
                || -visitor.gap_from(on_solid).separation >= wanted
        }
        // The depth in a half-plane is exact.
        None => matches!(pair.other, ShapeRef::Convex(_)),
    };
    if is_proved {
        return;
    }
    let Some(depth) = shortfall(pair, contacts, deepest.edge, wanted) else { return };
    let depth = depth.vmax(known_depth);
    for contact in contacts {
        let (normal, excess) = (contact.manifold.normal, -contact.separation() - depth);
        let points = contact.manifold.points.iter_mut();
        for point in points.filter(|point| excess > T::ZERO && point.separation < T::ZERO) {
            point.separation = (point.separation + excess).vmin(T::ZERO);
            point.offset_b = point.offset_a + normal * point.separation;
        }
    }
}

/// The usual proof: whether the line from a convex shape's centre to a point of the contact would
/// still pass through the contact's edge after any move shorter than `depth`.
#[inline]
fn is_skewered<T: Real>(contact: &PartContact<T>, center: Vec2<T>, depth: T) -> bool {
    let (center, length) = (contact.edge.coordinates(center), contact.edge.length());
    let points = contact.manifold.points.iter().filter(|point| point.separation <= -depth);
    points.map(|point| contact.edge.coordinates(point.offset_b)).any(|point| {
        let (run, rise) = ((center.x - point.x).vabs(), center.y - point.y);
        let room = point.x.vmin(length - point.x);
        point.y <= -depth && center.y >= depth && (room - depth) * rise >= (depth - point.y) * run
    })
}

/// The best lower bound on the overlap, if it is less than `wanted`. `edge` has the deepest contact.
#[inline(never)]
fn shortfall<T: Real>(
    pair: &SolidPair<T>,
    contacts: &[PartContact<T>],
    edge: Edge<T>,
    wanted: T,
) -> Option<T> {
    let mut best = T::ZERO;
    // The bounds go from cheap to dear, and `?` leaves as soon as one is enough.
    let mut offer = |bound: T| {
        best = best.vmax(bound);
        (best < wanted).then_some(())
    };
    let tried = || contacts.iter().filter(|contact| contact.touches()).take(MAX_TRIED);
    if let ShapeRef::Convex(convex) = pair.other {
        offer(overlap(&segment(edge), &convex))?;
        let center = convex.center();
        offer(overlap(&Convex::point(center), &convex) + depth_in(pair.solid, center))?;
        for side in convex.kind.edges().take(MAX_TRIED) {
            offer(convex.radius + depth_in(pair.solid, convex.pose.apply(side.start)))?;
        }
    }
    for [on_solid, on_other] in tried().flat_map(points_and_middle) {
        offer(depth_in(pair.solid, on_other))?;
        if let ShapeRef::Concave(other) = pair.other {
            offer(depth_in(other.solid, other.pose.inv_apply(on_solid)))?;
        }
    }

    let side = segment(flat_side::around(pair.solid, edge, pair.other.aabb().grown(wanted)));
    let mut go_on = |bound: T, limit: T| offer(bound).map_or(stop(), |()| limit);
    let limit = pair.search_other(&near, T::ZERO, &mut |other, limit| {
        go_on(overlap(&side, &other.convex), limit)
    });
    if limit >= T::ZERO {
        pair.search(&near, limit, &mut |own, other, limit| {
            go_on(overlap(&own.convex, &other.convex), limit)
        });
    }
    (best < wanted).then_some(best)
}

/// Each point of a contact, and the middle between two, on the solid and on the other shape.
fn points_and_middle<T: Real>(contact: &PartContact<T>) -> impl Iterator<Item = [Vec2<T>; 2]> {
    let [first, second] = contact.manifold.points.map(|point| [point.offset_a, point.offset_b]);
    let middle = [0, 1].map(|shape| (first[shape] + second[shape]) * T::HALF);
    let has_two = contact.manifold.points[1].separation < T::INFINITY;
    [first, second, middle].into_iter().take(if has_two { 3 } else { 1 })
}

fn segment<'a, T: Real>(edge: Edge<T>) -> Convex<'a, T> {
    Convex { kind: Kind::Segment(edge), radius: T::ZERO, pose: Transform::IDENTITY }
}

/// Negative if the shapes are apart.
fn overlap<'a, T: Real>(a: &Convex<'a, T>, b: &Convex<'a, T>) -> T {
    -pair::nearest(a, b, &mut PairCache::default()).point.separation
}

/// Negative if the point is outside.
fn depth_in<T: Real>(solid: &dyn Solid<T>, point: Vec2<T>) -> T {
    project(solid, point, T::GREATEST).map_or(-T::INFINITY, |surface| -surface.distance)
}
