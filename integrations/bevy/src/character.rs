//! narrowphase's character controller, as a component.

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use narrowphase::world::{Character, CharacterStep, SlideHit};
use narrowphase::{CollisionWorld, Error, Place, Pose, Shape};
#[cfg(feature = "serde")]
use {
    crate::saved::SavedController,
    bevy_reflect::prelude::*,
    serde::{Deserialize, Serialize},
};

use crate::IntoShape;
use crate::moves::Ancestor;
use crate::tracking::Tracker;

/// Moves an entity along floors, up steps, and with the platform that it stands on. The game owns
/// gravity and input, and writes them to `velocity`.
///
/// Its shape is the entity's [`Collider`](crate::Collider), or else the first among its descendants
/// that is no sensor, and must be convex. It meets what that collider meets, except for its own
/// descendants. A move that is refused, as for a velocity of NaN, is logged and changes nothing.
#[derive(Clone, Debug, Component)]
#[cfg_attr(
    feature = "serde",
    derive(Reflect, Serialize, Deserialize),
    reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize),
    serde(into = "SavedController", from = "SavedController")
)]
#[require(Transform)]
pub struct CharacterController {
    /// The settings, and the memory of the last move.
    pub character: Character<f32>,
    /// In the world's axes, for each second, on top of any move of its ancestors. After a move it
    /// is what is left, so a landing ends a fall.
    pub velocity: Vec2,
    pub(crate) wanted_shape: Option<Shape<f32>>,
    pub(crate) ancestors: Vec<Ancestor>,
    outcome: Outcome,
    error: Option<Error>,
}

#[derive(Clone, Debug, Default)]
struct Outcome {
    floor: Option<CharacterHit>,
    wall: Option<CharacterHit>,
    ceiling: Option<CharacterHit>,
    hits: Vec<CharacterHit>,
    passed: Vec<CharacterHit>,
    sensors: Vec<Entity>,
    platform_velocity: Vec2,
    is_crushed: bool,
    is_capped: bool,
}

/// A surface that stopped, bore or pushed a character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterHit {
    /// The entity with the collider.
    pub entity: Entity,
    /// On the collider, in the world.
    pub point: Vec2,
    /// The collider's outward normal there.
    pub normal: Vec2,
    /// Which part of a concave shape it is on, such as the cell of a tile map.
    pub part: u32,
}

impl CharacterHit {
    pub(crate) fn of(hit: &SlideHit<f32>, tracker: &Tracker) -> Self {
        let (point, normal) = (hit.point.into(), hit.normal.into());
        Self { entity: tracker.entity(hit.collider), point, normal, part: hit.part }
    }
}

impl Default for CharacterController {
    /// A character for which y is up.
    fn default() -> Self {
        Self::new(Character::new(Vec2::Y).expect("y is a direction"))
    }
}

impl CharacterController {
    /// A character with these settings, at rest.
    pub fn new(character: Character<f32>) -> Self {
        let (velocity, wanted_shape, ancestors, outcome, error) = Default::default();
        Self { character, velocity, wanted_shape, ancestors, outcome, error }
    }

    /// Asks for its collider to get another shape with the feet kept where they are, as to crouch or
    /// to stand up. That happens in the first move that has room for it, unless another is asked for.
    ///
    /// # Errors
    /// As for [`Collider::new`](crate::Collider::new), and if the shape is concave or a half-plane.
    pub fn change_shape(&mut self, shape: impl IntoShape) -> Result<(), Error> {
        let (shape, nothing) = (shape.into_shape()?, CollisionWorld::<f32>::new());
        // The character is the judge of which shapes it can move.
        Character::top_down().step(&nothing.query(), shape.at(Pose::IDENTITY), Vec2::ZERO, 0.0)?;
        self.wanted_shape = Some(shape);
        Ok(())
    }

    /// The shape that [`change_shape`](Self::change_shape) asked for, until there is room for it.
    pub fn wanted_shape(&self) -> Option<&Shape<f32>> {
        self.wanted_shape.as_ref()
    }

    /// What it stands on.
    pub fn floor(&self) -> Option<CharacterHit> {
        self.outcome.floor
    }

    /// The last wall that it met in its last move.
    pub fn wall(&self) -> Option<CharacterHit> {
        self.outcome.wall
    }

    /// The last ceiling that it met in its last move.
    pub fn ceiling(&self) -> Option<CharacterHit> {
        self.outcome.ceiling
    }

    /// All that it met in its last move, in order.
    pub fn hits(&self) -> &[CharacterHit] {
        &self.outcome.hits
    }

    /// Where its last move touched each collider that [answered](crate::CollisionHooks::respond) `Pass`.
    pub fn passed(&self) -> &[CharacterHit] {
        &self.outcome.passed
    }

    /// The sensors that it touched anywhere along its last move.
    pub fn sensors(&self) -> &[Entity] {
        &self.outcome.sensors
    }

    /// The velocity of the ground under it. Add it to a jump to keep a platform's momentum.
    pub fn platform_velocity(&self) -> Vec2 {
        self.outcome.platform_velocity
    }

    /// Whether it overlaps something solid, since there was no room to push it to.
    pub fn is_crushed(&self) -> bool {
        self.outcome.is_crushed
    }

    /// Whether the rest of its last move was dropped, after 256 straight stretches.
    pub fn is_capped(&self) -> bool {
        self.outcome.is_capped
    }

    /// Why its last move was refused, if it was. `StaleHandle` means that it has no collider, or one
    /// that was [refused](crate::ColliderRefused).
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Only the first of a run of errors is logged.
    pub(crate) fn note_error(&mut self, entity: Entity, error: Option<&Error>) {
        match error.filter(|_| self.error.is_none()) {
            Some(Error::StaleHandle) => {
                log::warn!("the character {entity} has no collider to move")
            }
            Some(error) => log::warn!("the character {entity} cannot move: {error}"),
            None => {}
        }
        self.error = error.cloned();
    }

    pub(crate) fn record(&mut self, step: &CharacterStep<f32>, tracker: &Tracker) {
        let hit = |hit| CharacterHit::of(hit, tracker);
        self.velocity = step.velocity.into();
        self.outcome = Outcome {
            floor: step.floor.as_ref().map(hit),
            wall: step.wall.as_ref().map(hit),
            ceiling: step.ceiling.as_ref().map(hit),
            hits: step.hits().iter().map(hit).collect(),
            passed: step.passed().iter().map(hit).collect(),
            sensors: step.sensors().iter().map(|&sensor| tracker.entity(sensor)).collect(),
            platform_velocity: step.platform_velocity.into(),
            is_crushed: step.is_crushed,
            is_capped: step.is_capped,
        };
    }
}
