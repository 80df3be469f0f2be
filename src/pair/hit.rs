//! What the linear cast and the time of impact share: their result, and the rules for touching.

use crate::contact::{ContactPoint, Witness};
use crate::convex::{Convex, Kind};
use crate::math::{Real, Vec2, tolerance};

/// How a [`Hit`](crate::query::Hit) came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HitKind {
    /// The shapes come to touch, or began touching and move inward.
    Impact,
    /// The shapes began overlapping. The time is zero, and the contact has the depth.
    Overlap,
    /// The iterations ran out. The time is safe to move to, and the shapes may meet after it.
    Capped,
}

/// A hit of two convex shapes, with offsets from where their origins are at that time.
#[derive(Clone, Copy)]
pub(crate) struct RawHit<T> {
    pub(crate) time: T,
    pub(crate) kind: HitKind,
    pub(crate) witness: Witness<T>,
}

/// What the two shapes of a cast stand for, which decides what their touching means.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Context<T> {
    /// `a` is a ray's point. A touch at the start is a hit.
    Ray,
    /// They are whole shapes. A touch at the start is a hit only if they press inward.
    Shapes,
    /// `a` is a piece of a concave shape's boundary, and the caller has ruled out an overlap.
    Boundary {
        /// A step of this height between two pieces counts as flush.
        seam: T,
        /// Set if `a` is an edge.
        ground: Option<Ground>,
        /// Whether `b` is an edge too, whose width says nothing of its shape's.
        is_edge_pair: bool,
    },
}

/// For the start and the end of an edge, whether the boundary goes on there with no convex corner.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ground {
    pub(crate) front: [bool; 2],
    /// The same for the reversed edge, if that collides too.
    pub(crate) back: Option<[bool; 2]>,
}

/// What a search knows of how two shapes came to where they are.
#[derive(Clone, Copy)]
pub(super) struct Past<T> {
    /// That of the last step.
    pub(super) normal: Option<Vec2<T>>,
    /// The velocity of `b` as seen from `a`, if they were apart until now. Otherwise zero.
    pub(super) arrival: Vec2<T>,
}

impl<T: Real> Context<T> {
    /// How much of the `wanted` depth the shapes may sink along `normal`. They would be through each
    /// other at half of their widths together, so they get a quarter.
    #[inline]
    pub(crate) fn allowed_depth(self, wanted: T, [a, b]: [&Convex<T>; 2], normal: Vec2<T>) -> T {
        let quarter =
            |it: &Convex<T>| (it.extent(normal) + it.extent(-normal)).vmax(T::ZERO) * T::of(0.25);
        match self {
            _ if wanted <= T::ZERO => wanted,
            Self::Boundary { is_edge_pair: true, .. } => wanted,
            Self::Boundary { .. } if matches!(a.kind, Kind::Segment(_)) => wanted.vmin(quarter(b)),
            _ => wanted.vmin(quarter(a) + quarter(b)),
        }
    }

    /// The normal of the ground `a`, in the world, if the closest points have a normal that it lacks:
    /// because `b` is so thin that it is on or under the ground, or because it is at a joint.
    fn ground_normal(
        self,
        witness: &Witness<T>,
        [a, b]: [&Convex<T>; 2],
        past: Past<T>,
        touching: T,
    ) -> Option<Vec2<T>> {
        let (Self::Boundary { ground: Some(ground), is_edge_pair, .. }, Kind::Segment(edge)) =
            (self, a.kind)
        else {
            return None;
        };
        let center = a.pose.inv_apply(b.center());
        let Vec2 { x: along, y: height } = edge.coordinates(center);
        // A centre that is on a thin wall is on the side that it came from.
        let arrival = a.pose.rotation.inv_apply(past.arrival);
        let is_crossing = ground.back.is_some()
            && height.vabs() <= touching
            && edge.normal.dot(arrival).vabs() > T::of(tolerance::SKIMMING) * arrival.length();
        // So is a shape that was already touching, as a thin or lopsided one may sink past its centre.
        let last_side = (past.normal.filter(|_| past.arrival == Vec2::ZERO))
            .map(|last| edge.normal.dot(a.pose.rotation.inv_apply(last)))
            .filter(|side| side.vabs() > T::HALF);
        let came_from = last_side.or(is_crossing.then(|| -edge.normal.dot(arrival)));
        let side = came_from.unwrap_or(height);
        let back = ground.back.filter(|_| side < T::ZERO);
        let (normal, goes_on) = back.map_or((edge.normal, ground.front), |it| (-edge.normal, it));
        let up = a.pose.rotation.apply(normal);
        let is_over = (goes_on[0] || along >= T::ZERO) && (goes_on[1] || along <= edge.length());
        // A flat shape that lies on the edge has both normals, though its centre overhangs an end.
        let is_flat = !is_edge_pair
            && witness.point.separation <= touching
            && up.dot(witness.normal) < T::of(tolerance::SKIMMING) - T::ONE;
        let is_under = ground.back.is_none() && (is_over || is_flat) && height <= touching;
        let is_at_joint = witness.point.separation <= touching
            && goes_on[usize::from(up.cross(witness.normal) > T::ZERO)]
            && (came_from.is_some() || height.vabs() > touching);
        (is_under || is_at_joint).then_some(up)
    }

    /// Corrects the contact of shapes that touch or have been pressed into each other.
    ///
    /// The closest points of thin shapes then show a gap on the far side. If they are through by no
    /// more than twice the `allowed` depth, this measures along the ground's normal or the last one
    /// instead, which show the way that they came.
    pub(super) fn keep_side(
        self,
        witness: Witness<T>,
        [a, b]: [&Convex<T>; 2],
        past: Past<T>,
        touching: T,
        allowed: T,
    ) -> Witness<T> {
        let flipped = past.normal.filter(|&last| witness.normal.dot(last) < -T::HALF);
        let Some(normal) = self.ground_normal(&witness, [a, b], past, touching).or(flipped) else {
            return witness;
        };
        let separation = separation_along(a, b, normal);
        if separation < -T::of(2.0) * allowed {
            return witness;
        }
        let offset = b.pose.translation - a.pose.translation;
        let offset_b = witness.point.offset_a - offset + normal * separation;
        Witness { normal, point: ContactPoint { offset_b, separation, ..witness.point }, ..witness }
    }
}

/// How far `b` stays beyond `a` along a unit direction of the world.
pub(crate) fn separation_along<T: Real>(a: &Convex<T>, b: &Convex<T>, direction: Vec2<T>) -> T {
    let offset = b.pose.translation - a.pose.translation;
    direction.dot(offset) - a.extent(direction) - b.extent(-direction)
}

/// The direction across the motion along which the shapes are at least `clearance` apart, so that
/// the motion cannot matter; `None` if they are not.
pub(super) fn passing_side<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    velocity: Vec2<T>,
    clearance: T,
) -> Option<Vec2<T>> {
    let across = velocity.unit().unwrap_or(Vec2::X).left();
    [across, -across].into_iter().find(|&side| separation_along(a, b, side) >= clearance)
}
