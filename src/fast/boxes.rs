//! Two boxes: the separating axis test in closed form.

use super::clip::{ClippedEdge, EdgesInLine, ReferenceLine};
use super::points;
use crate::compiled::compile_once;
use crate::contact::{PairPose, first_point_id};
use crate::math::{Lanes, Mask, Real, Rotation, Select, Transform, Vec2};

compile_once!(separation::<T>, distance::<T>);

/// The separations of two boxes along the two axes of each.
pub(crate) struct BoxAxes<L> {
    /// From the centre of `a` to that of `b`, in each box's frame.
    offset_in_a: Vec2<L>,
    offset_in_b: Vec2<L>,
    along_a: Vec2<L>,
    along_b: Vec2<L>,
}

impl<L: Lanes> BoxAxes<L> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn new(half_a: Vec2<L>, half_b: Vec2<L>, b_in_a: Transform<L>) -> Self {
        let Transform { translation: offset_in_a, rotation } = b_in_a;
        let offset_in_b = rotation.inv_apply(offset_in_a);
        let along_a = offset_in_a.vabs() - half_a - rotation.half_size_of(half_b);
        let along_b = offset_in_b.vabs() - half_b - rotation.half_size_of(half_a);
        Self { offset_in_a, offset_in_b, along_a, along_b }
    }

    /// The greatest separation: the signed distance if it is negative, and otherwise a lower bound.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn separation(&self) -> L {
        greater_part(self.along_a).vmax(greater_part(self.along_b))
    }

    /// A lower bound on the square of the distance, which is exact if either box is a point.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn least_squared_distance(&self) -> L {
        let zero = self.along_a.x.constant(0.0);
        let zero = Vec2::new(zero, zero);
        self.along_a.vmax(zero).length_squared().vmax(self.along_b.vmax(zero).length_squared())
    }
}

#[cfg_attr(optimized, inline(always))]
fn greater_part<L: Lanes>(vector: Vec2<L>) -> L {
    vector.x.vmax(vector.y)
}

/// [`BoxAxes::separation`].
#[inline(never)]
pub(crate) fn separation<T: Real>(half_a: Vec2<T>, half_b: Vec2<T>, pose: &PairPose<T>) -> T {
    BoxAxes::new(half_a, half_b, pose.b_in_a()).separation()
}

/// The distance between the boxes; zero if they overlap.
#[inline(never)]
pub(crate) fn distance<T: Real>(half_a: Vec2<T>, half_b: Vec2<T>, pose: &PairPose<T>) -> T {
    let b_in_a = pose.b_in_a();
    let separation = BoxAxes::new(half_a, half_b, b_in_a).separation();
    let to_corner_of_b = nearest_corner(half_a, half_b, b_in_a);
    let to_corner_of_a = nearest_corner(half_b, half_a, b_in_a.inverse());
    T::blend(separation > T::ZERO, to_corner_of_b.vmin(to_corner_of_a).vsqrt(), T::ZERO)
}

/// The squared distance from a box to the nearest corner of another.
#[cfg_attr(optimized, inline(always))]
fn nearest_corner<T: Real>(half: Vec2<T>, other: Vec2<T>, pose: Transform<T>) -> T {
    let (along, across) =
        (pose.rotation.x_axis() * other.x, pose.rotation.x_axis().left() * other.y);
    let square = |corner: Vec2<T>| points::beyond_rectangle(half, corner).length_squared();
    let diagonal =
        |to_corner| square(pose.translation + to_corner).vmin(square(pose.translation - to_corner));
    diagonal(along + across).vmin(diagonal(along - across))
}

/// What SAT finds for two boxes.
pub(crate) struct BoxClipping<L: Lanes> {
    /// The boxes are at least this far apart.
    pub(crate) gap: L,
    /// The clipped incident edge; `None` if the boxes of no lane can be within the margin. A lane that
    /// is beyond the margin is exact, with ends that are infinitely far.
    pub(crate) clipped: Option<ClippedEdge<L>>,
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn clip<L: Lanes>(
    half_a: Vec2<L>,
    half_b: Vec2<L>,
    pose: &PairPose<L>,
    margin: L,
) -> BoxClipping<L> {
    let axes = BoxAxes::new(half_a, half_b, pose.b_in_a());
    let (gap, is_near) =
        (axes.separation() - pose.radii(), axes.separation().at_most(pose.radii() + margin));
    if !is_near.any() {
        return BoxClipping { gap, clipped: None };
    }
    let mut clipped = facing_edges(half_a, half_b, &axes, pose).clip();
    let (missing, [first, second]) = (margin.constant(f64::INFINITY), &mut clipped.ends);
    (first.y, second.y) =
        (L::blend(is_near, first.y, missing), L::blend(is_near, second.y, missing));
    clipped.is_exact = clipped.is_exact | !is_near;
    BoxClipping { gap, clipped: Some(clipped) }
}

/// The reference edge and the incident edge. "Own" is the box of the first, "other" of the second.
#[cfg_attr(optimized, inline(always))]
fn facing_edges<L: Lanes>(
    half_a: Vec2<L>,
    half_b: Vec2<L>,
    axes: &BoxAxes<L>,
    pose: &PairPose<L>,
) -> EdgesInLine<L> {
    let on_b = greater_part(axes.along_b).above(greater_part(axes.along_a));
    let (axis_a, axis_b) = (pose.pose_a.rotation.x_axis(), pose.pose_b.rotation.x_axis());
    let (own_half, other_half) =
        (Vec2::select(on_b, half_b, half_a), Vec2::select(on_b, half_a, half_b));
    let (own_axis, other_axis) =
        (Vec2::select(on_b, axis_b, axis_a), Vec2::select(on_b, axis_a, axis_b));
    let separations = Vec2::select(on_b, axes.along_b, axes.along_a);
    let offset = Vec2::select(on_b, axes.offset_in_b, axes.offset_in_a);
    let outward = L::blend(on_b, offset.x.constant(-1.0), offset.x.constant(1.0));

    // The normal, from `a` toward `b`, in the own frame, the world and the other frame.
    let in_own = offset.axis(separations.x.above(separations.y));
    let normal = Rotation::from_x_axis(own_axis).apply(in_own);
    let in_other = Rotation::from_x_axis(other_axis).inv_apply(normal);
    let Vec2 { x: height, y: half_width } = Rotation::from_x_axis(in_own).half_size_of(own_half);

    // The incident edge, as its middle and the way from there to its left end.
    let nearest_axis = in_other.axis(in_other.x.vabs().above(in_other.y.vabs()));
    let (to_edge, to_end) = (nearest_axis.times(other_half), nearest_axis.left().times(other_half));
    let aside = (in_own.cross(offset) - in_other.cross(to_edge)) * outward;
    let middle = Vec2::new(aside, in_own.dot(offset) - height - in_other.dot(to_edge));
    let half_edge = Vec2::new(in_other.cross(to_end), in_other.dot(to_end) * outward);

    let (out_of_a, into_b) =
        (Vec2::select(on_b, nearest_axis, in_own), Vec2::select(on_b, in_own, nearest_axis));
    let first_id = first_point_id(edge_index(out_of_a), edge_index(-into_b));
    let scale = offset.taxicab_length() + height;
    EdgesInLine {
        line: ReferenceLine { normal, outward, height, scale, first_id },
        span: [-half_width, half_width],
        incident: [middle - half_edge, middle + half_edge],
    }
}

/// The index of a box's edge, from its normal. Edges count counter-clockwise from the bottom one.
#[cfg_attr(optimized, inline(always))]
fn edge_index<L: Lanes>(normal: Vec2<L>) -> L {
    (normal.y + normal.y.constant(1.0)) + (normal.x.vabs() - normal.x)
}
