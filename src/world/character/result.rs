//! What a step answers with, and what the game may answer about an obstacle.

use nalgebra::Vector2;
use smallvec::SmallVec;

use crate::math::{Pose, Real};
use crate::world::handle::ColliderHandle;
use crate::world::search::Few;
use crate::world::slide::SlideHit;

/// What an obstacle does to a [`Character`](super::Character) that runs into it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Response<T> {
    /// The character goes on along it.
    #[default]
    Slide,
    /// The move ends there, with no velocity left.
    Stop,
    /// The character rebounds, with this restitution: 1 keeps its speed.
    Bounce(T),
    /// The character goes through, and the step lists it among the [passed](CharacterStep::passed).
    Pass,
}

/// Where a step took a [`Character`](super::Character), and what it met.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterStep<T: Real> {
    /// The pose at the end of the step. Its rotation is unchanged.
    pub pose: Pose<T>,
    /// What is left of the velocity, without the platform's. After a walk it is level, even on a slope.
    pub velocity: Vector2<T>,
    /// What it stands on at the end of the step.
    pub floor: Option<SlideHit<T>>,
    /// The last wall that stopped or pushed it. All are among the [`hits`](Self::hits).
    pub wall: Option<SlideHit<T>>,
    /// The last ceiling that stopped or pushed it: a surface that would be a floor upside down.
    pub ceiling: Option<SlideHit<T>>,
    /// The velocity of the ground under its feet, or of the ground that it left in this step. Add it
    /// to a jump to keep the platform's momentum.
    pub platform_velocity: Vector2<T>,
    /// Whether it overlaps something solid, since there was no room to push it to.
    pub is_crushed: bool,
    pub(super) hits: SmallVec<[SlideHit<T>; 8]>,
    pub(super) passed: SmallVec<[SlideHit<T>; 8]>,
    pub(super) sensors: Few<ColliderHandle>,
}

impl<T: Real> CharacterStep<T> {
    /// The surfaces that stopped, bore or pushed the character, in the order met. A collider is
    /// listed once for each way that it faces, and there are at most 8.
    pub fn hits(&self) -> &[SlideHit<T>] {
        &self.hits
    }

    /// Where it touched each collider that answered [`Response::Pass`], in the order met.
    pub fn passed(&self) -> &[SlideHit<T>] {
        &self.passed
    }

    /// The sensors that it touched anywhere along its path, in the order met.
    pub fn sensors(&self) -> &[ColliderHandle] {
        &self.sensors
    }
}
