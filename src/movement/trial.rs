//! A straight move to be tried.

use super::hit::SurfaceHit;
use super::obstacles::Moving;
use crate::math::{Real, Vec2};
use crate::world::ColliderHandle;

/// The sine of the least angle at which a surface stops a move that ends in its skin. A shallower one
/// would stop it hundreds of skins early.
pub(super) const SHALLOW: f64 = 1.0 / 256.0;

/// How much deeper a move may take the shape into what it overlaps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sinking<T> {
    Never,
    /// By this much, on a way out.
    By(T),
    /// Until it is sunk by this fraction of its width. That goes for what it touches, too.
    UpTo(T),
}

#[derive(Clone, Copy)]
pub(super) struct TrialMove<'a, T: Real> {
    pub(super) from: Vec2<T>,
    pub(super) offset: Vec2<T>,
    /// The gap at which it stops.
    pub(super) skin: T,
    pub(super) sinking: Sinking<T>,
    pub(super) moving: Moving,
    /// Whether it goes straight down, to find a floor.
    pub(super) is_lowering: bool,
    /// Which colliders count.
    pub(super) among: Option<&'a dyn Fn(ColliderHandle) -> bool>,
}

impl<T: Real> TrialMove<'_, T> {
    /// A move of the shape that goes on until it touches.
    pub(super) fn to_touch(from: Vec2<T>, offset: Vec2<T>) -> Self {
        Self {
            from,
            offset,
            skin: T::ZERO,
            sinking: Sinking::Never,
            moving: Moving::Shape,
            is_lowering: false,
            among: None,
        }
    }

    /// Where the move ends, if this is what stops it.
    pub(super) fn end(&self, hit: &Option<SurfaceHit<T>>) -> Vec2<T> {
        self.from + self.offset * hit.as_ref().map_or(T::ONE, |hit| hit.time)
    }

    /// The gap under which a solid counts as overlapped.
    pub(super) fn overlap(&self, tolerance: T) -> T {
        if matches!(self.sinking, Sinking::UpTo(_)) { tolerance } else { -T::of(2.0) * tolerance }
    }

    pub(super) fn counts(&self, collider: ColliderHandle) -> bool {
        self.among.is_none_or(|counts| counts(collider))
    }
}
