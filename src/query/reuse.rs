//! Skipping the test of a pair that has hardly moved since its manifolds were computed.
//!
//! A pair that is apart stays apart until it has used up its gap, which is exact. With contact
//! reuse, a pair that has points carries them along until it has moved by the tolerance. That idea
//! is Erin Catto's contact recycling in Box2D, and parry2d's `try_update_contacts`.
//!
//! Motion is measured in the frame of the larger shape. In the frame of a crate, the slightest
//! rocking would swing the far end of the ground a long way.

use crate::cache::Revision;
use crate::compiled::compile_once;
use crate::contact::RawManifold;
use crate::convex::Kind;
use crate::math::rows::{Row, row, vectors};
use crate::math::{Lanes, Real, Select, Transform, Vec2};
use crate::shape::{Placed, ShapeRef};

compile_once!(
    Reuse::<T>::carry,
    Reuse::<T>::frame_if_valid,
    Reuse::<T>::restart,
    Reuse::<T>::anchor,
    Extent::<T>::of
);

/// Roundings of a pair's size by which its gap is taken to be less than a kernel says. That covers
/// the errors of two tests, and of the motion between them.
const GAP_ROUNDINGS: f64 = 64.0;

/// How far a shape's core reaches from its origin, at most, and the radius around that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent<L> {
    /// Infinite for a half-plane.
    pub(crate) reach: L,
    pub(crate) radius: L,
}

impl<T: Real> Extent<T> {
    #[inline(never)]
    pub(crate) fn of(shape: &Placed<T>) -> Self {
        match &shape.0 {
            ShapeRef::Convex(convex) if convex.kind.is_bounded() => {
                Self { reach: convex.kind.scale(), radius: convex.radius }
            }
            ShapeRef::Convex(_) => Self { reach: T::INFINITY, radius: T::ZERO },
            ShapeRef::Concave(concave) => {
                Self { reach: concave.solid.bounds().reach_from(Vec2::ZERO), radius: T::ZERO }
            }
        }
    }
}

impl<L: Lanes> Extent<L> {
    /// From two points, of which the farther is as far out as the core reaches.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn of_ends([start, end]: [Vec2<L>; 2], radius: L) -> Self {
        Self { reach: start.taxicab_length().vmax(end.taxicab_length()), radius }
    }
}

/// Where a pair was when its manifolds were computed, and how far it may move from there.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Baseline<L> {
    /// The smaller shape, seen from the larger.
    pub(crate) pose: Transform<L>,
    /// The manifolds hold while no point of the smaller core has moved this far. If it is not
    /// positive, they never do.
    pub(crate) allowance: L,
    /// 1 if the larger shape is `a`, and -1 if it is `b`.
    pub(crate) side: L,
    pub(crate) smaller: Extent<L>,
}

/// The poses of a pair now, the larger shape first.
#[derive(Clone, Copy)]
pub(crate) struct Frame<L: Lanes> {
    larger: Transform<L>,
    smaller: Transform<L>,
    /// Whether the larger shape is `b`.
    is_swapped: L::Mask,
    /// That of the smaller shape.
    radius: L,
}

impl<T: Real> Baseline<T> {
    /// One that never holds.
    pub(crate) const NONE: Self = Self {
        pose: Transform::IDENTITY,
        allowance: T::ZERO,
        side: T::ONE,
        smaller: Extent { reach: T::ZERO, radius: T::ZERO },
    };
}

impl<L: Lanes> Baseline<L> {
    /// A baseline with no allowance, for shapes at these poses.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn new(poses: [Transform<L>; 2], [a, b]: [Extent<L>; 2]) -> Self {
        let is_swapped = a.reach.below(b.reach);
        let side = L::blend(is_swapped, a.reach.constant(-1.0), a.reach.constant(1.0));
        let smaller = Extent {
            reach: a.reach.vmin(b.reach),
            radius: L::blend(is_swapped, a.radius, b.radius),
        };
        let unplaced = Self { pose: poses[0], allowance: side.constant(0.0), side, smaller };
        let frame = unplaced.frame(poses);
        Self { pose: frame.larger.inv_mul(frame.smaller), ..unplaced }
    }

    /// How far shapes that are at least `gap` apart may move, and be sure to stay beyond `margin`.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn clearance(&self, [a, b]: [Extent<L>; 2], gap: L, margin: L) -> L {
        // A half-plane has no vertices to round.
        let (larger, infinity) = (a.reach.vmax(b.reach), gap.constant(f64::INFINITY));
        let larger = L::blend(larger.below(infinity), larger, gap.constant(0.0));
        let reaches = larger + self.smaller.reach + a.radius + b.radius;
        let scale = reaches + self.pose.translation.taxicab_length();
        gap - margin - scale * gap.constant(GAP_ROUNDINGS * L::PRECISION)
    }

    /// Puts the poses of `a` and `b` in order.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn frame(&self, [a, b]: [Transform<L>; 2]) -> Frame<L> {
        let is_swapped = self.side.below(self.side.constant(0.0));
        let (larger, smaller) =
            (Transform::select(is_swapped, b, a), Transform::select(is_swapped, a, b));
        Frame { larger, smaller, is_swapped, radius: self.smaller.radius }
    }

    /// Whether the pair is still within its allowance.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn holds(&self, frame: &Frame<L>) -> L::Mask {
        let now = frame.larger.inv_mul(frame.smaller);
        let shift = length_bound(now.translation - self.pose.translation);
        let chord = length_bound(now.rotation.x_axis() - self.pose.rotation.x_axis());
        (shift + chord * self.smaller.reach).below(self.allowance)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn to_rows(self) -> [Row<L>; 2] {
        let Self { pose, allowance, side, smaller: Extent { reach, radius } } = self;
        [pose.to_row(), [allowance, side, reach, radius]]
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn from_rows([pose, [allowance, side, reach, radius]]: [Row<L>; 2]) -> Self {
        Self { pose: Transform::from_row(pose), allowance, side, smaller: Extent { reach, radius } }
    }
}

/// At least the vector's length, and at most 9% more. A root would take as long as the rest of a test.
#[cfg_attr(optimized, inline(always))]
fn length_bound<L: Lanes>(vector: Vec2<L>) -> L {
    let Vec2 { x, y } = vector.vabs();
    x.vmax(y) + x.vmin(y) * x.constant(0.415)
}

/// The geometry of a manifold that has a point. If it has only one, the second is a copy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch<L> {
    pub(crate) normal: Vec2<L>,
    /// For each point, its offsets from `a` and from `b`.
    pub(crate) offsets: [[Vec2<L>; 2]; 2],
    pub(crate) separations: [L; 2],
}

impl<T: Real> Patch<T> {
    pub(super) const ZERO: Self =
        Self { normal: Vec2::ZERO, offsets: [[Vec2::ZERO; 2]; 2], separations: [T::ZERO; 2] };
}

impl<L: Lanes> Patch<L> {
    /// The points that are within `margin`.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn of(manifold: &RawManifold<L>, margin: L) -> Self {
        let [first, second] = manifold.points;
        let second = Select::select(second.separation.at_most(margin), second, first);
        Self {
            normal: manifold.normal,
            offsets: [[first.offset_a, first.offset_b], [second.offset_a, second.offset_b]],
            separations: [first.separation, second.separation],
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn least_separation(&self) -> L {
        self.separations[0].vmin(self.separations[1])
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn is_within(&self, margin: L) -> L::Mask {
        self.separations[0].vmax(self.separations[1]).at_most(margin)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn to_rows(self) -> [Row<L>; 3] {
        let Self { normal, offsets: [first, second], separations: [near, far] } = self;
        [row(first[0], first[1]), row(second[0], second[1]), [normal.x, normal.y, near, far]]
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn from_rows([first, second, [x, y, near, far]]: [Row<L>; 3]) -> Self {
        let offsets = [vectors(first), vectors(second)];
        Self { normal: Vec2::new(x, y), offsets, separations: [near, far] }
    }
}

/// A manifold fixed to its shapes: each point is a line on the larger shape, and a spot on the core of
/// the smaller. Carrying always starts from these, so that no error builds up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchors<L> {
    /// Out of the larger shape, in its frame.
    normal: Vec2<L>,
    /// From the origin of the larger shape to each line.
    heights: [L; 2],
    /// In the frame of the smaller shape.
    spots: [Vec2<L>; 2],
}

impl<L: Lanes> Anchors<L> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn new(patch: &Patch<L>, frame: &Frame<L>) -> Self {
        let Frame { larger, smaller, is_swapped, radius } = *frame;
        let normal = Vec2::select(is_swapped, -patch.normal, patch.normal);
        let [[a0, b0], [a1, b1]] = patch.offsets;
        let on_smaller = [Vec2::select(is_swapped, a0, b0), Vec2::select(is_swapped, a1, b1)];
        let offset = smaller.translation - larger.translation;
        Self {
            normal: larger.rotation.inv_apply(normal),
            heights: [
                normal.dot(on_smaller[0] + offset) - patch.separations[0],
                normal.dot(on_smaller[1] + offset) - patch.separations[1],
            ],
            spots: [
                smaller.rotation.inv_apply(on_smaller[0] + normal * radius),
                smaller.rotation.inv_apply(on_smaller[1] + normal * radius),
            ],
        }
    }

    /// Where the points are now.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn carried(&self, frame: &Frame<L>) -> Patch<L> {
        let normal = frame.larger.rotation.apply(self.normal);
        let (first, near) = self.carried_point(0, normal, frame);
        let (second, far) = self.carried_point(1, normal, frame);
        let normal = Vec2::select(frame.is_swapped, -normal, normal);
        Patch { normal, offsets: [first, second], separations: [near, far] }
    }

    /// The offsets and the separation of a spot, and of the point of its line that is under it.
    #[cfg_attr(optimized, inline(always))]
    fn carried_point(&self, index: usize, normal: Vec2<L>, frame: &Frame<L>) -> ([Vec2<L>; 2], L) {
        let Frame { larger, smaller, is_swapped, radius } = *frame;
        let on_smaller = smaller.rotation.apply(self.spots[index]) - normal * radius;
        let from_larger = on_smaller + (smaller.translation - larger.translation);
        let separation = normal.dot(from_larger) - self.heights[index];
        let on_larger = from_larger - normal * separation;
        let on_a = Vec2::select(is_swapped, on_smaller, on_larger);
        ([on_a, Vec2::select(is_swapped, on_larger, on_smaller)], separation)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn to_rows(self) -> [Row<L>; 2] {
        let Self { normal, heights: [near, far], spots } = self;
        [[normal.x, normal.y, near, far], row(spots[0], spots[1])]
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn from_rows([[x, y, near, far], spots]: [Row<L>; 2]) -> Self {
        Self { normal: Vec2::new(x, y), heights: [near, far], spots: vectors(spots) }
    }
}

/// What tells a shape from every other, without borrowing it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Identity<T> {
    Point,
    Segment(Row<T>),
    Rectangle(Vec2<T>),
    Ellipse(Vec2<T>),
    HalfPlane(Vec2<T>),
    Stored(Revision),
}

impl<T: Real> Identity<T> {
    /// With the radius. It is `None` for a shape that could change unnoticed, such as a user's own.
    #[inline(always)]
    fn of(shape: &Placed<T>) -> Option<(Self, T)> {
        let convex = match &shape.0 {
            ShapeRef::Convex(convex) => convex,
            ShapeRef::Concave(concave) => {
                return Some((Self::Stored(concave.solid.revision()), T::ZERO));
            }
        };
        let core = match convex.kind {
            Kind::Point => Self::Point,
            Kind::Segment(segment) => Self::Segment(row(segment.start, segment.end)),
            Kind::Rectangle(half) => Self::Rectangle(half),
            Kind::Ellipse(half) => Self::Ellipse(half),
            Kind::HalfPlane(normal) => Self::HalfPlane(normal),
            Kind::Polygon(polygon) => Self::Stored(polygon.revision),
            Kind::Vertices(_) | Kind::General(_) => return None,
        };
        Some((core, convex.radius))
    }
}

/// Contact reuse for one pair outside a world, where nothing announces a change of shape.
#[derive(Clone, Debug)]
pub(super) struct Reuse<T> {
    tolerance: T,
    /// The margin and the shapes of the baseline.
    margin: T,
    shapes: [(Identity<T>, T); 2],
    pub(super) baseline: Baseline<T>,
    /// Those of a convex pair. A concave pair keeps its own.
    anchors: Anchors<T>,
}

impl<T: Real> Reuse<T> {
    pub(super) fn new(tolerance: T) -> Self {
        let (baseline, anchors) = (Baseline::NONE, Anchors::from_rows([[T::ZERO; 4]; 2]));
        Self {
            tolerance,
            margin: T::ZERO,
            shapes: [(Identity::Point, T::ZERO); 2],
            baseline,
            anchors,
        }
    }

    /// The pair's frame, if it has the same shapes and margin as before and is within its allowance.
    #[inline(never)]
    pub(super) fn frame_if_valid(
        &self,
        a: &Placed<T>,
        b: &Placed<T>,
        margin: T,
    ) -> Option<Frame<T>> {
        let frame = self.baseline.frame([a.0.pose(), b.0.pose()]);
        (self.is_for(a, b, margin) && self.baseline.holds(&frame)).then_some(frame)
    }

    /// Whether the shapes and the margin are those of the baseline.
    #[inline(always)]
    pub(super) fn is_for(&self, a: &Placed<T>, b: &Placed<T>, margin: T) -> bool {
        let is_same =
            |shape, side: usize| Identity::of(shape).is_some_and(|it| it == self.shapes[side]);
        (margin == self.margin) & is_same(a, 0) & is_same(b, 1)
    }

    /// Finds the points of the convex pair of the baseline, and returns whether they can be carried
    /// to these poses.
    #[inline(never)]
    pub(super) fn carry(&self, poses: &[Transform<T>; 2], out: &mut Patch<T>) -> bool {
        // For one pair, an index puts the shapes in order faster than selecting each number does.
        let Baseline { side, smaller: Extent { radius, .. }, .. } = self.baseline;
        let (larger, smaller) = (usize::from(side < T::ZERO), usize::from(side >= T::ZERO));
        let frame =
            Frame { larger: poses[larger], smaller: poses[smaller], is_swapped: false, radius };
        let patch = self.anchors.carried(&frame);
        for (out, [on_larger, on_smaller]) in out.offsets.iter_mut().zip(patch.offsets) {
            (out[larger], out[smaller]) = (on_larger, on_smaller);
        }
        (out.normal, out.separations) = (patch.normal * side, patch.separations);
        self.baseline.holds(&frame) & patch.is_within(self.margin)
    }

    /// Starts the baseline and the anchors of a convex pair that has just been computed.
    #[inline(never)]
    pub(super) fn anchor(
        &mut self,
        a: &Placed<T>,
        b: &Placed<T>,
        manifold: &RawManifold<T>,
        margin: T,
    ) {
        if manifold.points[0].separation <= margin
            && let Some(frame) = self.restart(a, b, margin)
        {
            self.anchors = Anchors::new(&Patch::of(manifold, margin), &frame);
        }
    }

    /// Starts a baseline, and returns the frame to anchor the points in; `None` if they cannot be reused.
    #[inline(never)]
    pub(super) fn restart(&mut self, a: &Placed<T>, b: &Placed<T>, margin: T) -> Option<Frame<T>> {
        self.baseline.allowance = T::ZERO;
        (self.shapes, self.margin) = ([Identity::of(a)?, Identity::of(b)?], margin);
        let poses = [a.0.pose(), b.0.pose()];
        let baseline = Baseline::new(poses, [Extent::of(a), Extent::of(b)]);
        self.baseline = Baseline { allowance: self.tolerance, ..baseline };
        Some(baseline.frame(poses))
    }
}
