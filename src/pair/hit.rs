//! What the linear cast and the time of impact share: their result, and the rules for touching.

use crate::contact::{ContactPoint, Witness};
use crate::convex::Convex;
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
pub(crate) enum Context {
    /// `a` is a ray's point. A touch at the start is a hit.
    Ray,
    /// They are whole shapes. A touch at the start is a hit only if they press inward.
    Shapes,
}

/// The most that two shapes may sink, as a share of their widths together. At a half they would be through
/// each other.
pub(crate) const MAX_DEPTH: f64 = 0.25;

/// A shape's part of the most that two may sink along `normal`.
#[inline]
pub(crate) fn max_depth<T: Real>(shape: &Convex<T>, normal: Vec2<T>) -> T {
    shape.width(normal).vmax(T::ZERO) * T::of(MAX_DEPTH)
}

/// How much of the `wanted` depth the shapes may sink along `normal`.
#[inline]
pub(super) fn allowed_depth<T: Real>(wanted: T, [a, b]: [&Convex<T>; 2], normal: Vec2<T>) -> T {
    if wanted <= T::ZERO {
        wanted
    } else {
        wanted.vmin(max_depth(a, normal) + max_depth(b, normal))
    }
}

/// Corrects the contact of shapes that touch or have been pressed into each other.
///
/// The closest points of thin shapes then show a gap on the far side. If they are through by no more
/// than twice the `allowed` depth, this measures along the last step's normal instead, which shows the
/// way that they came.
pub(super) fn keep_side<T: Real>(
    witness: Witness<T>,
    [a, b]: [&Convex<T>; 2],
    last_normal: Option<Vec2<T>>,
    allowed: T,
) -> Witness<T> {
    let Some(normal) = last_normal.filter(|&last| witness.normal.dot(last) < -T::HALF) else {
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

/// Gives a hit a normal that `a` moves along. Shapes without width, such as a point and the tip of a
/// segment, touch with other normals too. Each of those is as good to within `slack`.
#[inline]
pub(super) fn face_forward<T: Real>(
    witness: Witness<T>,
    [a, b]: [&Convex<T>; 2],
    velocity: Vec2<T>,
    last_normal: Option<Vec2<T>>,
    slack: T,
) -> Witness<T> {
    if witness.normal.dot(velocity) >= T::ZERO {
        return witness;
    }
    let holds = |&normal: &Vec2<T>| {
        separation_along(a, b, normal) >= witness.point.separation - T::of(2.0) * slack
    };
    let others = [velocity.unit(), last_normal, Some(-witness.normal)];
    Witness {
        normal: others.into_iter().flatten().find(holds).unwrap_or(witness.normal),
        ..witness
    }
}

/// How far `b` stays beyond `a` along a unit direction of the world.
fn separation_along<T: Real>(a: &Convex<T>, b: &Convex<T>, direction: Vec2<T>) -> T {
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
