//! Runs the kernels for one pair in vector registers, where their choices cost no branches.

use fearless_simd::Simd;

use super::face::{Line, Stretch};
use super::{Patch, PatchPoint, boxes, segments};
use crate::gjk::{PairPose, Witness};
use crate::math::simd::{Solo, with_simd};
use crate::math::{Lanes, Mask, Real, Rotation, Transform, Vec2};
use crate::shape::Rod;

/// The contact points of two boxes; perhaps `None` if they are more than `margin` apart.
pub(crate) fn boxes_patch<T: Real>(
    half_a: Vec2<T>,
    half_b: Vec2<T>,
    frame: &PairPose<T>,
    margin: T,
) -> Option<Patch<T>> {
    with_simd!(simd => {
        let enter = Enter::<T::Solo<_>>(simd);
        let (in_lanes, limit) = (enter.frame(frame), enter.scalar(margin));
        let stretch = boxes::stretch(enter.vec2(half_a), enter.vec2(half_b), &in_lanes, limit)?;
        match stretch.is_exact.any() {
            true => Some(leave_patch(stretch.patch(&in_lanes, limit))),
            false => boxes::patch_at_corners(half_a, half_b, frame, margin),
        }
    })
}

/// The contact points of two capsules; perhaps `None` if they are more than `margin` apart.
pub(crate) fn segments_patch<T: Real>(
    a: &Rod<T>,
    b: &Rod<T>,
    frame: &PairPose<T>,
    margin: T,
) -> Option<Patch<T>> {
    with_simd!(simd => {
        let enter = Enter::<T::Solo<_>>(simd);
        Some(leave_patch(segments::patch(enter.rod(a), enter.rod(b), &enter.frame(frame), enter.scalar(margin))?))
    })
}

/// The closest points of two capsules.
pub(crate) fn segments_witness<T: Real>(a: &Rod<T>, b: &Rod<T>, frame: &PairPose<T>) -> Witness<T> {
    with_simd!(simd => {
        let enter = Enter::<T::Solo<_>>(simd);
        let frame = enter.frame(frame);
        leave_witness(frame.witness(segments::facing(enter.rod(a), enter.rod(b), frame.b_in_a()).closest))
    })
}

/// [`Stretch::patch`].
#[inline(always)]
pub(super) fn patch_of_stretch<T: Real, S: Simd>(
    simd: S,
    stretch: &Stretch<T>,
    frame: &PairPose<T>,
    margin: T,
) -> Patch<T> {
    let (enter, Stretch { line, ends, .. }) = (Enter::<T::Solo<S>>(simd), *stretch);
    let line = Line {
        normal: enter.vec2(line.normal),
        outward: enter.scalar(line.outward),
        height: enter.scalar(line.height),
        scale: enter.scalar(line.scale),
        first_id: enter.scalar(line.first_id),
    };
    let (ends, margin) = ([enter.vec2(ends[0]), enter.vec2(ends[1])], enter.scalar(margin));
    leave_patch(
        Stretch { line, ends, is_exact: margin.at_most(margin) }.patch(&enter.frame(frame), margin),
    )
}

/// Puts scalars into the lanes `L`.
#[derive(Clone, Copy)]
struct Enter<L: Solo>(L::Simd);

impl<L: Solo<Scalar: Real>> Enter<L> {
    #[inline(always)]
    fn scalar(self, value: L::Scalar) -> L {
        L::enter(self.0, value)
    }

    #[inline(always)]
    fn vec2(self, vector: Vec2<L::Scalar>) -> Vec2<L> {
        Vec2::new(self.scalar(vector.x), self.scalar(vector.y))
    }

    #[inline(always)]
    fn rod(self, rod: &Rod<L::Scalar>) -> Rod<L> {
        Rod { start: self.vec2(rod.start), end: self.vec2(rod.end), normal: self.vec2(rod.normal) }
    }

    #[inline(always)]
    fn pose(self, pose: Transform<L::Scalar>) -> Transform<L> {
        Transform {
            translation: self.vec2(pose.translation),
            rotation: Rotation::from_x_axis(self.vec2(pose.rotation.x_axis())),
        }
    }

    #[inline(always)]
    fn frame(self, frame: &PairPose<L::Scalar>) -> PairPose<L> {
        PairPose {
            pose_a: self.pose(frame.pose_a),
            pose_b: self.pose(frame.pose_b),
            radius_a: self.scalar(frame.radius_a),
            radius_b: self.scalar(frame.radius_b),
        }
    }
}

#[inline(always)]
fn leave_vec2<L: Solo>(vector: Vec2<L>) -> Vec2<L::Scalar> {
    Vec2 { x: vector.x.leave(), y: vector.y.leave() }
}

#[inline(always)]
fn leave_witness<L: Solo>(witness: Witness<L>) -> Witness<L::Scalar> {
    Witness {
        normal: leave_vec2(witness.normal),
        separation: witness.separation.leave(),
        offset_a: leave_vec2(witness.offset_a),
        offset_b: leave_vec2(witness.offset_b),
    }
}

#[inline(always)]
fn leave_patch<L: Solo>(Patch { points: [first, second] }: Patch<L>) -> Patch<L::Scalar> {
    let first = PatchPoint { witness: leave_witness(first.witness), id: first.id.leave() };
    Patch {
        points: [
            first,
            PatchPoint { witness: leave_witness(second.witness), id: second.id.leave() },
        ],
    }
}
