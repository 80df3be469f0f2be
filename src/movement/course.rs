//! The slide loop: a straight move that turns along each surface that it meets.
//!
//! Its callers go round it with [`Course::advance`] and [`Course::deflect`]. Surfaces may move, so the same
//! loop carries and pushes a shape.

use super::hit::SurfaceHit;
use super::mover::Mover;
use super::trial::SHALLOW;
use crate::math::{Real, Vec2};

/// The sine of the narrowest wedge that a shape is driven out of: about 7 degrees. It comes out faster than the
/// wedge closes, by one over the sine. A narrower one crushes it.
const WEDGE: f64 = 1.0 / 8.0;

/// A shape that meets this many barriers without getting anywhere is hemmed in. Two settle most moves.
const MAX_BARRIERS: u8 = 8;

/// A line that a shape must stay in front of.
#[derive(Clone, Copy)]
pub(super) struct Barrier<T> {
    pub(super) normal: Vec2<T>,
    /// How fast it moves along its normal.
    pub(super) speed: T,
}

impl<T: Real> Barrier<T> {
    pub(super) fn still(normal: Vec2<T>) -> Self {
        Self { normal, speed: T::ZERO }
    }

    /// The velocity that keeps up with both barriers; `None` if they make too narrow a wedge.
    pub(super) fn with(self, other: Self) -> Option<Vec2<T>> {
        let sine = self.normal.cross(other.normal);
        let velocity =
            (other.normal.right() * self.speed + self.normal.left() * other.speed) / sine;
        (sine.vabs() >= T::of(WEDGE)).then_some(velocity)
    }
}

/// What is left of a move.
#[derive(Clone, Copy)]
pub(super) struct Course<T> {
    pub(super) velocity: Vec2<T>,
    pub(super) time: T,
    /// The velocity that was asked for. A slide never leads back against it.
    wanted: Vec2<T>,
    /// The last barrier that was met at the present place, and how many have been.
    last: Option<Barrier<T>>,
    met: u8,
}

impl<T: Real> Course<T> {
    pub(super) fn new(velocity: Vec2<T>, time: T) -> Self {
        Self { velocity, time, wanted: velocity, last: None, met: 0 }
    }

    /// Goes on at the velocity until the time is up, or `cast` finds a surface in the way of that offset.
    #[inline]
    pub(super) fn advance<'w>(
        &mut self,
        mover: &mut Mover<'w, T>,
        cast: impl FnOnce(&Mover<'w, T>, &Self) -> Option<SurfaceHit<'w, T>>,
    ) -> Option<SurfaceHit<'w, T>> {
        if self.time <= T::ZERO || !mover.may_move() {
            return None;
        }
        let hit = cast(mover, self);
        let free = hit.map_or(T::ONE, |hit| hit.time);
        let moved = self.offset() * free;
        mover.move_to(mover.position() + moved);
        self.time *= T::ONE - free;
        if moved.taxicab_length() > mover.body.tolerance {
            (self.last, self.met) = (None, 0);
        }
        hit
    }

    /// The cast for [`advance`](Self::advance) among colliders that stand still.
    #[inline]
    pub(super) fn cast<'w>(mover: &Mover<'w, T>, course: &Self) -> Option<SurfaceHit<'w, T>> {
        mover.cast(&mover.trial(mover.position(), course.offset()))
    }

    pub(super) fn offset(&self) -> Vec2<T> {
        self.velocity * self.time
    }

    /// Takes away the velocity into a barrier.
    pub(super) fn deflect(&mut self, barrier: Barrier<T>) {
        let Barrier { normal, speed } = barrier;
        let mut velocity = self.velocity;
        if normal.dot(velocity) < speed {
            velocity = normal.left() * normal.cross(velocity) + normal * speed;
        }
        let is_driven = speed > T::ZERO || self.last.is_some_and(|last| last.speed > T::ZERO);
        let leads_back = !is_driven && speed == T::ZERO && velocity.dot(self.wanted) <= T::ZERO;
        self.turn(barrier, if leads_back { Vec2::ZERO } else { velocity });
    }

    /// Goes on along a barrier at this velocity, unless that leads into the one before it.
    pub(super) fn turn(&mut self, barrier: Barrier<T>, velocity: Vec2<T>) {
        let slack = T::of(SHALLOW) * velocity.taxicab_length();
        let onward = match self.last {
            _ if self.met >= MAX_BARRIERS => None,
            Some(last) if last.normal.dot(velocity) < last.speed - slack => barrier.with(last),
            _ => Some(velocity),
        };
        (self.last, self.met) = (Some(barrier), self.met.saturating_add(1));
        self.velocity = onward.unwrap_or(Vec2::ZERO);
        if onward.is_none() {
            self.time = T::ZERO;
        }
    }
}
