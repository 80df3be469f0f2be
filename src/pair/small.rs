//! The entry points for cores of up to eight vertices: a fast kernel, and GJK for what it leaves.

use crate::cache::{CachedEdge, PairCache};
use crate::compiled::compile_once;
use crate::contact::{Closest, PairPose, RawManifold, Witness};
use crate::convex::{Convex, Edge, Perimeter, SmallPolygon};
use crate::epa::Epa;
use crate::fast::clip::ClosestFeatures;
use crate::fast::{points, sat, splat};
use crate::gjk::OfPolygons;
use crate::math::simd::with_simd;
use crate::math::{Real, Vec2};

compile_once!(
    segment_and_point::<T>,
    polygon_and_point::<T>,
    distance::<T>,
    distance_of_cores::<T>,
    manifold::<T>,
    manifold_of_cores::<T>,
    boxes_manifold::<T>,
);

#[inline(never)]
pub(super) fn segment_and_point<T: Real>(segment: &Edge<T>, pose: &PairPose<T>) -> Witness<T> {
    pose.witness_of_point(points::segment(*segment, pose.origin_b()))
}

#[inline(never)]
pub(crate) fn polygon_and_point<T: Real>(
    polygon: &SmallPolygon<T>,
    pose: &PairPose<T>,
) -> Witness<T> {
    let by_gjk = || closest_by_gjk(polygon, &SmallPolygon::of_box(Vec2::ZERO), pose, T::INFINITY);
    pose.witness_of_point(points::polygon(polygon, pose.origin_b()).unwrap_or_else(by_gjk))
}

/// The distance between the cores if it is positive and at most `far`. Otherwise a number on the
/// same side of that range.
#[inline(never)]
pub(super) fn distance<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    pose: &PairPose<T>,
    far: T,
) -> T {
    with_simd!(simd => match sat::distance(simd, a, b, pose.b_in_a(), far) {
        Some(distance) => distance,
        None => closest_by_gjk(a, b, pose, far).distance,
    })
}

#[inline(never)]
pub(super) fn distance_of_cores<T: Real>(a: &Convex<T>, b: &Convex<T>, far: T) -> T {
    distance(a.kind.as_small(&mut None), b.kind.as_small(&mut None), &PairPose::of(a, b), far)
}

#[inline(never)]
pub(crate) fn manifold<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    pose: &PairPose<T>,
    margin: T,
    cached: &mut CachedEdge,
) -> RawManifold<T> {
    with_simd!(simd => match sat::manifold(simd, a, b, pose, margin, cached) {
        Some(manifold) => manifold,
        None => manifold_at_corners(a, b, pose, margin),
    })
}

#[inline(never)]
pub(super) fn manifold_of_cores<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    margin: T,
    cached: &mut CachedEdge,
) -> RawManifold<T> {
    manifold(
        a.kind.as_small(&mut None),
        b.kind.as_small(&mut None),
        &PairPose::of(a, b),
        margin,
        cached,
    )
}

#[inline(never)]
pub(super) fn boxes_manifold<T: Real>(
    half_a: Vec2<T>,
    half_b: Vec2<T>,
    pose: &PairPose<T>,
    margin: T,
) -> RawManifold<T> {
    with_simd!(simd => match splat::boxes_manifold(simd, half_a, half_b, pose, margin) {
        Some(manifold) => manifold,
        None => boxes_at_corners(half_a, half_b, pose, margin),
    })
}

/// The manifold of two boxes whose corners are nearest.
#[inline(never)]
pub(crate) fn boxes_at_corners<T: Real>(
    half_a: Vec2<T>,
    half_b: Vec2<T>,
    pose: &PairPose<T>,
    margin: T,
) -> RawManifold<T> {
    manifold_at_corners(&SmallPolygon::of_box(half_a), &SmallPolygon::of_box(half_b), pose, margin)
}

#[inline(never)]
pub(crate) fn manifold_at_corners<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    pose: &PairPose<T>,
    margin: T,
) -> RawManifold<T> {
    let closest = closest_by_gjk(a, b, pose, pose.radii() + margin);
    if closest.distance - pose.radii() > margin {
        return RawManifold::apart(closest.distance - pose.radii());
    }
    let b_in_a = pose.b_in_a();
    let mut of_b = b.edge_facing(-b_in_a.rotation.inv_apply(closest.normal));
    of_b.edge = of_b.edge.transformed(b_in_a);
    ClosestFeatures::new(closest, a.edge_facing(closest.normal), of_b).manifold(pose, margin)
}

#[inline(never)]
fn closest_by_gjk<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    pose: &PairPose<T>,
    far: T,
) -> Closest<T> {
    Epa::new()
        .estimate_in(OfPolygons::new(a, b, pose.b_in_a()), far, &mut PairCache::default())
        .closest
}
