//! The distance and the contact of a concave pair.

use super::encounter::{Encounter, OneWay};
use super::nearest::{NearestPieces, is_one_inside_other, nearest_pieces};
use super::parting::{Parting, Purpose};
use super::solid_pair::{SolidPair, stop};
use crate::bvh::Probe;
use crate::cache::PairCache;
use crate::compiled::compile_for_games;
use crate::contact::{ContactPoint, Witness};
use crate::math::{Aabb, Real, Vec2};
use crate::pair;
use crate::query::results::Contact;
use crate::shape::ShapeRef;

compile_for_games!(clearance::<T>, distance::<T>, contact::<T>);

/// A quick lower bound on the distance between the shapes, from the boxes of the one and of the other's pieces.
#[inline(never)]
pub(crate) fn clearance<'a, T: Real>(a: ShapeRef<'a, T>, b: ShapeRef<'a, T>) -> T {
    let pair = SolidPair::new(&a, &b);
    let bounds = pair.other.aabb();
    let (probe, gap) = (Probe::Near(bounds), |other: Aabb<T>| {
        (other.min - bounds.max).vmax(bounds.min - other.max).vmax(Vec2::ZERO).length()
    });
    let nearer = |other: Aabb<T>, least: T| {
        if gap(other) > T::ZERO { gap(other).vmin(least) } else { stop() }
    };
    let least =
        pair.solid.search(&probe, T::RANGE, &mut |edge, least| nearer(edge.bounds(), least));
    let least =
        pair.solid.search_curves(&probe, least, &mut |curve, _, least| nearer(curve.aabb(), least));
    if least < T::ZERO || pair.solid.contains(bounds.middle()) { T::ZERO } else { least }
}

/// The distance between the shapes if it is positive and at most `limit`. Otherwise a number on the
/// same side of that range: infinity if a shape is empty.
#[inline(never)]
pub(crate) fn distance<'a, T: Real>(a: ShapeRef<'a, T>, b: ShapeRef<'a, T>, limit: T) -> T {
    let (pair, mut least) = (SolidPair::new(&a, &b), T::INFINITY);
    let touching = pair.touching();
    pair.search_near(limit.vmax(touching), &mut |own, other, limit| {
        let cache = &mut PairCache::default();
        // An edge that was stretched over a seam has its end a little off its line. The witness
        // measures from the line, as `contact` does.
        let gap = pair::witness(&own.convex, &other.convex, limit, cache).point.separation;
        least = gap.vmin(least);
        if least <= T::ZERO { stop() } else { least.vmin(limit) }
    });
    // Boundaries within rounding of each other may hide an overlap, as when a rod runs through a joint.
    let is_sunk = || deepest(&pair).is_some_and(|it| it.witness.point.separation < -touching);
    let overlaps =
        least > T::ZERO && (is_one_inside_other(&pair) || (least <= touching && is_sunk()));
    if overlaps { T::ZERO } else { least }
}

/// The nearest points of the boundaries, or the shortest move that parts shapes that overlap.
#[inline(never)]
pub(crate) fn contact<'a, T: Real>(
    a: ShapeRef<'a, T>,
    b: ShapeRef<'a, T>,
    margin: T,
) -> Option<Contact<T>> {
    let pair = SolidPair::new(&a, &b);
    let touching = pair.touching();
    let nearest = nearest_pieces(&pair, margin.vmax(touching));
    let gap = nearest.map_or(T::INFINITY, |nearest| nearest.witness.point.separation);
    let sunk = (gap <= touching || is_one_inside_other(&pair)).then(|| deepest(&pair)).flatten();
    let mut found = sunk.or(nearest)?;
    // Shapes that `distance` finds touching have a contact within any margin.
    found.witness.point.separation = found.witness.point.separation.vmin(gap.vmax(T::ZERO));
    (found.witness.point.separation <= margin)
        .then(|| pair.contact_in_world(found.witness, found.parts))
}

/// The shortest move that parts the shapes, with one-way edges seen from both sides; `None` if they are
/// more than rounding apart.
#[inline(never)]
pub(super) fn deepest<T: Real>(pair: &SolidPair<T>) -> Option<NearestPieces<T>> {
    let Parting { placement, normal, point, parts, converged } =
        Encounter::run(pair, T::ZERO, OneWay::SeenFromBothSides, None, |it| {
            it.part(Purpose::Depth)
        })?;
    let depth = normal.dot(placement.offset);
    let [offset_a, offset_b] = [point, point - normal * depth].map(Vec2::cast);
    let point = ContactPoint { offset_a, offset_b, separation: T::of(0.0 - depth), id: T::ZERO };
    Some(NearestPieces { witness: Witness { normal: normal.cast(), point, converged }, parts })
}
