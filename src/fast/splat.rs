//! Runs the kernels for one pair in vector registers, with its numbers repeated in every lane.
//!
//! There a kernel's choices are blends. On scalars they are branches, which the processor guesses
//! wrong half the time on real contacts.

use fearless_simd::Simd;

use super::clip::{ClippedEdge, ReferenceLine};
use super::{boxes, segments};
use crate::compiled::compile_once;
use crate::contact::{ContactPoint, PairPose, RawManifold, Witness};
use crate::convex::Edge;
use crate::math::simd::{Splat, with_simd};
use crate::math::{Lanes, Mask, Real, Rotation, Transform, Vec2};

compile_once!(segments_distance::<T>, segments_manifold::<T>, segments_witness::<T>);

/// The manifold of two boxes; `None` if corners are nearest, which SAT cannot measure.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn boxes_manifold<T: Real, S: Simd>(
    simd: S,
    half_a: Vec2<T>,
    half_b: Vec2<T>,
    pose: &PairPose<T>,
    margin: T,
) -> Option<RawManifold<T>> {
    let lanes = Splatter::<T::Splat<S>>(simd);
    let (pose, margin) = (lanes.pair_pose(pose), lanes.scalar(margin));
    let found = boxes::clip(lanes.vec2(half_a), lanes.vec2(half_b), &pose, margin);
    match found.clipped {
        Some(clipped) if clipped.is_exact.any() => Some(extract(clipped.manifold(&pose, margin))),
        Some(_) => None,
        None => Some(RawManifold::apart(found.gap.extract())),
    }
}

/// The manifold of two capsules.
#[inline(never)]
pub(crate) fn segments_manifold<T: Real>(
    a: &Edge<T>,
    b: &Edge<T>,
    pose: &PairPose<T>,
    margin: T,
) -> RawManifold<T> {
    with_simd!(simd => {
        let lanes = Splatter::<T::Splat<_>>(simd);
        let (pose, margin) = (lanes.pair_pose(pose), lanes.scalar(margin));
        match segments::manifold(lanes.edge(a), lanes.edge(b), &pose, margin) {
            Ok(manifold) => extract(manifold),
            Err(gap) => RawManifold::apart(gap.extract()),
        }
    })
}

/// The distance between the cores of two capsules.
#[inline(never)]
pub(crate) fn segments_distance<T: Real>(a: &Edge<T>, b: &Edge<T>, pose: &PairPose<T>) -> T {
    with_simd!(simd => {
        let lanes = Splatter::<T::Splat<_>>(simd);
        segments::distance(lanes.edge(a), lanes.edge(b), lanes.pair_pose(pose).b_in_a()).extract()
    })
}

/// The closest points of two capsules.
#[inline(never)]
pub(crate) fn segments_witness<T: Real>(
    a: &Edge<T>,
    b: &Edge<T>,
    pose: &PairPose<T>,
) -> Witness<T> {
    with_simd!(simd => {
        let lanes = Splatter::<T::Splat<_>>(simd);
        let pose = lanes.pair_pose(pose);
        let features = segments::closest_features(lanes.edge(a), lanes.edge(b), pose.b_in_a());
        let Witness { normal, point, converged } = pose.witness(features.closest);
        Witness { normal: normal.map(Splat::extract), point: extract_point(point), converged }
    })
}

/// [`ClippedEdge::manifold`].
#[cfg_attr(optimized, inline(always))]
pub(super) fn clipped_manifold<T: Real, S: Simd>(
    simd: S,
    clipped: &ClippedEdge<T>,
    pose: &PairPose<T>,
    margin: T,
) -> RawManifold<T> {
    let (lanes, ClippedEdge { line, ends, .. }) = (Splatter::<T::Splat<S>>(simd), *clipped);
    let line = ReferenceLine {
        normal: lanes.vec2(line.normal),
        outward: lanes.scalar(line.outward),
        height: lanes.scalar(line.height),
        scale: lanes.scalar(line.scale),
        first_id: lanes.scalar(line.first_id),
    };
    let (ends, margin) = ([lanes.vec2(ends[0]), lanes.vec2(ends[1])], lanes.scalar(margin));
    let clipped = ClippedEdge { line, ends, is_exact: margin.at_most(margin) };
    extract(clipped.manifold(&lanes.pair_pose(pose), margin))
}

/// Puts scalars into the lanes `L`.
#[derive(Clone, Copy)]
struct Splatter<L: Splat>(L::Simd);

impl<L: Splat<Scalar: Real>> Splatter<L> {
    #[cfg_attr(optimized, inline(always))]
    fn scalar(self, value: L::Scalar) -> L {
        L::splat(self.0, value)
    }

    #[cfg_attr(optimized, inline(always))]
    fn vec2(self, vector: Vec2<L::Scalar>) -> Vec2<L> {
        Vec2::new(self.scalar(vector.x), self.scalar(vector.y))
    }

    #[cfg_attr(optimized, inline(always))]
    fn edge(self, edge: &Edge<L::Scalar>) -> Edge<L> {
        Edge {
            start: self.vec2(edge.start),
            end: self.vec2(edge.end),
            normal: self.vec2(edge.normal),
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn transform(self, pose: Transform<L::Scalar>) -> Transform<L> {
        let rotation = Rotation::from_x_axis(self.vec2(pose.rotation.x_axis()));
        Transform { translation: self.vec2(pose.translation), rotation }
    }

    #[cfg_attr(optimized, inline(always))]
    fn pair_pose(self, pose: &PairPose<L::Scalar>) -> PairPose<L> {
        PairPose {
            pose_a: self.transform(pose.pose_a),
            pose_b: self.transform(pose.pose_b),
            radius_a: self.scalar(pose.radius_a),
            radius_b: self.scalar(pose.radius_b),
        }
    }
}

#[cfg_attr(optimized, inline(always))]
fn extract_point<L: Splat>(point: ContactPoint<L>) -> ContactPoint<L::Scalar> {
    ContactPoint {
        offset_a: point.offset_a.map(L::extract),
        offset_b: point.offset_b.map(L::extract),
        separation: point.separation.extract(),
        id: point.id.extract(),
    }
}

#[cfg_attr(optimized, inline(always))]
fn extract<L: Splat>(manifold: RawManifold<L>) -> RawManifold<L::Scalar> {
    let RawManifold { normal, points: [first, second], gap, converged } = manifold;
    let points = [extract_point(first), extract_point(second)];
    RawManifold { normal: normal.map(L::extract), points, gap: gap.extract(), converged }
}
