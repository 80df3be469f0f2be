//! What a manifold keeps from step to step: points that have hardly moved, the solver's impulses, and
//! the axis that parts shapes which are apart.
//!
//! A point's `fid1` holds its contact id. Its `fid2` holds a stamp of the two shapes, because Rapier
//! does not tell a dispatcher that a shape has changed.

use super::parry::math::{Pose, Real, Vector};
use super::parry::shape::PackedFeatureId;
use super::touch::{Touch, TouchPoint};
use super::{ContactManifold, Point};

/// Points are reused while the normal has turned by less than a degree, as parry reuses them,
const REUSED_COSINE: Real = 0.999_847_7;
/// and while they have slid by less than this, which is parry's limit too,
const REUSED_SLIDE: Real = 1e-3;
/// and by less than this share of the margin. At Rapier's default margin the two are the same.
const REUSED_SHARE: Real = 0.05;

/// For points that are never reused, such as a ball's, which rolls.
pub(super) const NO_STAMP: PackedFeatureId = PackedFeatureId::UNKNOWN;

/// Two fingerprints, mixed down to the 30 bits of a feature id.
#[inline(always)]
pub(super) fn stamp(first: u64, second: u64) -> PackedFeatureId {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = u128::from(first.wrapping_mul(ODD) ^ second) * u128::from(ODD);
    face((product >> 64) as u32 ^ (product >> 32) as u32)
}

/// `PackedFeatureId::face` of the low 30 bits. That function is not inlined.
#[inline(always)]
fn face(code: u32) -> PackedFeatureId {
    PackedFeatureId(0b11 << 30 | code)
}

/// Updates only the distances, if the shapes are the same and have hardly moved.
#[inline(always)]
pub(super) fn try_reuse(
    manifold: &mut ContactManifold,
    pos12: &Pose,
    stamp: PackedFeatureId,
    margin: Real,
) -> bool {
    let (normal, slide) = (manifold.local_n1, REUSED_SLIDE.min(REUSED_SHARE * margin));
    let (Some(first), Some(last)) = (manifold.points.first(), manifold.points.last()) else {
        return false;
    };
    let measure = |point: &Point| {
        let offset = pos12 * point.local_p2 - point.local_p1;
        let distance = offset.dot(normal);
        // A point that has come to touch, or ceased to, may have company.
        (distance, (distance * point.dist >= 0.0) & (offset.perp_dot(normal).abs() <= slide))
    };
    let is_aligned = -normal.dot(pos12.rotation * manifold.local_n2) >= REUSED_COSINE;
    let ((first_distance, first_holds), (last_distance, last_holds)) =
        (measure(first), measure(last));
    let holds = (first.fid2 == stamp) & is_aligned & first_holds & last_holds;
    if holds {
        let last = manifold.points.len() - 1;
        (manifold.points[0].dist, manifold.points[last].dist) = (first_distance, last_distance);
    }
    holds
}

/// Whether the normal of a manifold with no points still parts the shapes by more than the margin.
/// It takes each side's support function. Any axis gives a right answer, however stale.
#[inline(always)]
pub(super) fn is_still_apart(
    manifold: &ContactManifold,
    (first, second): (impl Fn(Vector) -> Vector, impl Fn(Vector) -> Vector),
    pos12: &Pose,
    margin: Real,
) -> bool {
    let normal = match manifold.local_n1 {
        Vector::ZERO => pos12.rotation * -manifold.local_n2,
        shown => shown,
    };
    let nearest = pos12 * second(pos12.rotation.inverse() * -normal);
    normal.dot(nearest - first(normal)) > margin
}

/// Leaves no points, and the axis for [`is_still_apart`].
///
/// A one-way hook judges a contact by `local_n1`, even with no points. So that stays zero until there has
/// been one: the next part of a ledge is first seen from its end, and would be shut for good.
#[inline(always)]
pub(super) fn part(manifold: &mut ContactManifold, [normal1, normal2]: [Vector; 2]) {
    manifold.points.clear();
    manifold.local_n2 = normal2;
    if manifold.local_n1 != Vector::ZERO {
        manifold.local_n1 = normal1;
    }
}

/// Gives a manifold new points. Each takes the data of the old point with its id, or else of one
/// that was within `reach`.
#[inline(always)]
pub(super) fn write(
    manifold: &mut ContactManifold,
    touch: &Touch,
    stamp: PackedFeatureId,
    reach: Real,
) {
    [manifold.local_n1, manifold.local_n2] = touch.normals;
    let found = &touch.points[..touch.count];
    let point = |it: &TouchPoint| Point::new(it.on[0], it.on[1], face(it.id), stamp, it.distance);
    let points = &mut manifold.points;
    let is_same = |(old, new): (&Point, &TouchPoint)| old.fid1 == face(new.id) || stamp == NO_STAMP;
    if points.len() == found.len() && points.iter().zip(found).all(is_same) {
        return points
            .iter_mut()
            .zip(found)
            .for_each(|(old, new)| old.copy_geometry_from(point(new)));
    }

    let old = points.take();
    for mut new in found.iter().map(point) {
        let is_orphan = |old: &&Point| found.iter().all(|it| face(it.id) != old.fid1);
        let source = (old.iter().find(|old| old.fid1 == new.fid1))
            .or_else(|| old.iter().filter(is_orphan).find(|old| is_near(&new, old, reach)));
        new.data = source.map_or(new.data, |source| source.data);
        points.push(new);
    }
}

/// Whether two points are within reach of each other on either shape.
#[inline(always)]
pub(super) fn is_near(new: &Point, old: &Point, reach: Real) -> bool {
    new.local_p1.distance_squared(old.local_p1) <= reach * reach
        || new.local_p2.distance_squared(old.local_p2) <= reach * reach
}

#[test]
fn ids_are_packed_as_parry_packs_them() {
    assert_eq!(face(12_345), PackedFeatureId::face(12_345));
}
