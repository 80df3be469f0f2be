//! What the linear cast and the time of impact share: their result, and the rules for touching.

use crate::contact::{ContactPoint, Witness};
use crate::convex::{Convex, Kind};
use crate::math::{Real, Vec2};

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
        /// Whether `a` is an edge with solid behind it that goes on past both its ends.
        is_ground: bool,
    },
}

impl<T: Real> Context<T> {
    /// The outward normal of `a`, in the world, if it is ground.
    pub(super) fn ground_normal(self, a: &Convex<T>) -> Option<Vec2<T>> {
        match (self, a.kind) {
            (Self::Boundary { is_ground: true, .. }, Kind::Segment(edge)) => {
                Some(a.pose.rotation.apply(edge.normal))
            }
            _ => None,
        }
    }

    /// Corrects the contact of thin shapes that have been pressed through each other.
    ///
    /// Their closest points then show a gap on the far side. If they are through by no more than
    /// `max_depth`, this measures along `last_normal` instead, which shows the way that they came.
    pub(super) fn keep_side(
        self,
        witness: Witness<T>,
        [a, b]: [&Convex<T>; 2],
        last_normal: Vec2<T>,
        max_depth: T,
    ) -> Witness<T> {
        let is_under = |up: &Vec2<T>| up.dot(b.center() - a.center()) < T::ZERO;
        let has_flipped = witness.normal.dot(last_normal) < -T::HALF;
        let under_ground = self.ground_normal(a).filter(is_under);
        let Some(normal) = under_ground.or(has_flipped.then_some(last_normal)) else {
            return witness;
        };
        let separation = separation_along(a, b, normal);
        if separation < -max_depth {
            return witness;
        }
        let offset = b.pose.translation - a.pose.translation;
        let offset_a = witness.point.offset_b + offset - normal * separation;
        Witness { normal, point: ContactPoint { offset_a, separation, ..witness.point }, ..witness }
    }
}

/// How far `b` stays beyond `a` along a unit direction of the world.
pub(crate) fn separation_along<T: Real>(a: &Convex<T>, b: &Convex<T>, direction: Vec2<T>) -> T {
    let offset = b.pose.translation - a.pose.translation;
    direction.dot(offset) - a.extent(direction) - b.extent(-direction)
}

/// The direction across the motion along which the shapes are at least `clearance` apart, so that
/// the motion cannot matter; `None` if they are not.
pub(crate) fn passing_side<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    velocity: Vec2<T>,
    clearance: T,
) -> Option<Vec2<T>> {
    let across = velocity.unit().unwrap_or(Vec2::X).left();
    [across, -across].into_iter().find(|&side| separation_along(a, b, side) >= clearance)
}
