//! Two boxes: the separating axis test in closed form.

use super::clip::first_id;
use super::face::{Face, Line, Stretch};
use super::{Patch, points, sat};
use crate::gjk::{PairCache, PairPose};
use crate::math::{Lanes, Mask, Real, Rotation, Select, Transform, Vec2};
use crate::shape::{Edge, SmallPolygon};

/// The gaps along the two axes of each box.
struct Axes<L> {
    /// From the centre of `a` to that of `b`, in each box's frame.
    offset_in_a: Vec2<L>,
    offset_in_b: Vec2<L>,
    gaps_a: Vec2<L>,
    gaps_b: Vec2<L>,
}

impl<L: Lanes> Axes<L> {
    #[inline(always)]
    fn new(half_a: Vec2<L>, half_b: Vec2<L>, b_in_a: Transform<L>) -> Self {
        let (offset_in_a, offset_in_b) =
            (b_in_a.translation, b_in_a.rotation.inv_apply(b_in_a.translation));
        let gaps_a = offset_in_a.vabs() - half_a - b_in_a.rotation.half_size_of(half_b);
        let gaps_b = offset_in_b.vabs() - half_b - b_in_a.rotation.half_size_of(half_a);
        Self { offset_in_a, offset_in_b, gaps_a, gaps_b }
    }

    /// The widest gap: the signed distance if it is negative, and otherwise a lower bound.
    #[inline(always)]
    fn gap(&self) -> L {
        widest(self.gaps_a).vmax(widest(self.gaps_b))
    }
}

#[inline(always)]
fn widest<L: Lanes>(gaps: Vec2<L>) -> L {
    gaps.x.vmax(gaps.y)
}

/// The distance between the boxes if it is positive and at most `far`. Otherwise a number on the
/// same side of that range.
#[inline]
pub(crate) fn distance<T: Real>(
    half_a: Vec2<T>,
    half_b: Vec2<T>,
    b_in_a: Transform<T>,
    far: T,
) -> T {
    let gap = Axes::new(half_a, half_b, b_in_a).gap();
    if far == T::ZERO {
        return gap;
    }
    let square = nearest_corner(half_a, half_b, b_in_a).vmin(nearest_corner(
        half_b,
        half_a,
        b_in_a.inverse(),
    ));
    T::blend(gap > T::ZERO, square.vsqrt(), T::ZERO)
}

/// The squared distance from a box to the nearest corner of another.
#[inline(always)]
fn nearest_corner<T: Real>(half: Vec2<T>, other: Vec2<T>, pose: Transform<T>) -> T {
    let (along, across) =
        (pose.rotation.x_axis() * other.x, pose.rotation.x_axis().left() * other.y);
    let square = |corner: Vec2<T>| points::beyond_rectangle(half, corner).length_squared();
    let diagonal =
        |to_corner| square(pose.translation + to_corner).vmin(square(pose.translation - to_corner));
    diagonal(along + across).vmin(diagonal(along - across))
}

/// Where the boxes face each other; `None` if those of no lane can be within `margin`.
///
/// A lane that is beyond the margin is exact, with ends that are infinitely far.
#[inline(always)]
pub(crate) fn stretch<L: Lanes>(
    half_a: Vec2<L>,
    half_b: Vec2<L>,
    frame: &PairPose<L>,
    margin: L,
) -> Option<Stretch<L>> {
    let axes = Axes::new(half_a, half_b, frame.b_in_a());
    let is_near = axes.gap().at_most(frame.radii() + margin);
    if !is_near.any() {
        return None;
    }
    let mut stretch = face(half_a, half_b, &axes, frame).clip();
    let (missing, [first, second]) = (margin.constant(f64::INFINITY), &mut stretch.ends);
    (first.y, second.y) =
        (L::blend(is_near, first.y, missing), L::blend(is_near, second.y, missing));
    Some(Stretch { is_exact: stretch.is_exact | !is_near, ..stretch })
}

#[inline(always)]
fn face<L: Lanes>(
    half_a: Vec2<L>,
    half_b: Vec2<L>,
    axes: &Axes<L>,
    frame: &PairPose<L>,
) -> Face<L> {
    let b_leads = widest(axes.gaps_b).above(widest(axes.gaps_a));
    let (axis_a, axis_b) = (frame.pose_a.rotation.x_axis(), frame.pose_b.rotation.x_axis());
    let (own_half, other_half) =
        (Vec2::select(b_leads, half_b, half_a), Vec2::select(b_leads, half_a, half_b));
    let (own_axis, other_axis) =
        (Vec2::select(b_leads, axis_b, axis_a), Vec2::select(b_leads, axis_a, axis_b));
    let (gaps, offset) = (
        Vec2::select(b_leads, axes.gaps_b, axes.gaps_a),
        Vec2::select(b_leads, axes.offset_in_b, axes.offset_in_a),
    );
    let outward = L::blend(b_leads, gaps.x.constant(-1.0), gaps.x.constant(1.0));

    // The normal, from `a` toward `b`, in the leader's frame, the world and the other's frame.
    let in_own = offset.axis(gaps.x.above(gaps.y));
    let normal = Rotation::from_x_axis(own_axis).apply(in_own);
    let in_other = Rotation::from_x_axis(other_axis).inv_apply(normal);
    let nearest_axis = in_other.axis(in_other.x.vabs().above(in_other.y.vabs()));
    let own_size = Rotation::from_x_axis(in_own).half_size_of(own_half);
    let (height, half_width) = (own_size.x, own_size.y);

    let (to_side, to_end) = (nearest_axis.times(other_half), nearest_axis.left().times(other_half));
    let aside = (in_own.cross(offset) - in_other.cross(to_side)) * outward;
    let middle = Vec2::new(aside, in_own.dot(offset) - height - in_other.dot(to_side));
    let half_side = Vec2::new(in_other.cross(to_end), in_other.dot(to_end) * outward);

    let (out_of_a, into_b) =
        (Vec2::select(b_leads, nearest_axis, in_own), Vec2::select(b_leads, in_own, nearest_axis));
    let first_id = first_id(Edge::box_label(out_of_a), Edge::box_label(-into_b));
    Face {
        line: Line { normal, outward, height, scale: offset.taxicab_length() + height, first_id },
        span: [-half_width, half_width],
        incident: [middle - half_side, middle + half_side],
    }
}

/// The contact points of boxes whose [`stretch`] is not exact.
#[inline(never)]
pub(crate) fn patch_at_corners<T: Real>(
    half_a: Vec2<T>,
    half_b: Vec2<T>,
    frame: &PairPose<T>,
    margin: T,
) -> Option<Patch<T>> {
    sat::patch(
        &SmallPolygon::of_box(half_a),
        &SmallPolygon::of_box(half_b),
        frame,
        margin,
        &mut PairCache::default(),
    )
}
