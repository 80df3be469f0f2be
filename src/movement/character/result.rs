//! What a step answers with, and what the game may answer about an obstacle.

use nalgebra::Vector2;
use smallvec::SmallVec;

use crate::math::{Pose, Real, Vec2};
use crate::movement::hit::SlideHit;
use crate::movement::upright::Upright;
use crate::world::{ColliderHandle, Few};

/// The cosine of the angle within which two hits on a collider are listed as one, so that a curve of many
/// edges does not fill the list.
const SAME_HIT: f64 = 0.99;

/// What an obstacle does to a [`Character`](crate::world::Character) that runs into it.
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
    /// As `Slide`, for a surface that moves at this velocity in the world, like a conveyor belt. As a floor it
    /// takes the character along, by the part of that velocity which is along it.
    Convey(Vector2<T>),
}

/// Where a step took a [`Character`](crate::world::Character), and what it met.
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
    /// Whether the rest of the step was dropped, after 256 straight stretches.
    pub is_capped: bool,
    pub(super) hits: SmallVec<[SlideHit<T>; 8]>,
    pub(super) passed: SmallVec<[SlideHit<T>; 8]>,
    pub(super) sensors: Few<ColliderHandle>,
}

impl<T: Real> CharacterStep<T> {
    #[inline]
    pub(super) fn new(pose: Pose<T>) -> Self {
        Self {
            pose,
            velocity: Vec2::ZERO.vector(),
            floor: None,
            wall: None,
            ceiling: None,
            platform_velocity: Vec2::ZERO.vector(),
            is_crushed: false,
            is_capped: false,
            hits: SmallVec::new(),
            passed: SmallVec::new(),
            sensors: SmallVec::new(),
        }
    }

    /// Lists a surface, and notes it if it is a wall or a ceiling.
    pub(super) fn record(&mut self, upright: Option<Upright<T>>, hit: SlideHit<T>) {
        let kind = |hit: &SlideHit<T>| {
            [T::ONE, -T::ONE]
                .map(|sign| upright.is_some_and(|it| it.is_walkable(Vec2::from(hit.normal) * sign)))
        };
        match kind(&hit) {
            [true, _] => {}
            [_, true] => self.ceiling = Some(hit),
            _ => self.wall = Some(hit),
        }
        let is_same = |old: &&mut SlideHit<T>| {
            old.collider == hit.collider
                && Vec2::from(hit.normal).dot(old.normal.into()) >= T::of(SAME_HIT)
                && kind(old) == kind(&hit)
        };
        if let Some(old) = self.hits.iter_mut().find(is_same) {
            return *old = hit;
        }
        let is_spare = |old: &SlideHit<T>| ![self.wall, self.ceiling].contains(&Some(*old));
        if self.hits.len() == self.hits.inline_size()
            && let Some(earliest) = self.hits.iter().position(is_spare)
        {
            self.hits.remove(earliest);
        }
        self.hits.push(hit);
    }

    /// The surfaces that stopped, bore or pushed the character, in the order met. A collider is
    /// listed once for each way that it faces, and there are at most 8. Earlier ones make
    /// room for later ones, apart from the wall and the ceiling.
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
