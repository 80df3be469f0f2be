//! narrowphase's character controller, as a component.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_time::Time;
use bevy_transform::components::Transform;
use narrowphase::world::{Character, CharacterStep, Groups, SlideHit, WorldQuery};
use narrowphase::{ColliderHandle, Error};

use crate::placement;
use crate::tracking::Tracker;

/// Moves an entity that has a convex [`Collider`](crate::Collider): along floors, up steps, and with
/// the platform that it stands on. The game owns gravity and input, and writes them to `velocity`.
///
/// It meets what its collider's groups meet, except for the colliders of its own descendants. A move
/// that is refused, as for a concave shape or a velocity of NaN, is logged and changes nothing.
#[derive(Clone, Debug, Component)]
#[require(Transform)]
pub struct CharacterController {
    /// The settings, and the memory of the last move.
    pub character: Character<f32>,
    /// In the world, for each second. After a move it is what is left, so a landing ends a fall.
    pub velocity: Vec2,
    outcome: Outcome,
    error: Option<Error>,
}

#[derive(Clone, Debug, Default)]
struct Outcome {
    floor: Option<CharacterHit>,
    wall: Option<CharacterHit>,
    ceiling: Option<CharacterHit>,
    hits: Vec<CharacterHit>,
    sensors: Vec<Entity>,
    platform_velocity: Vec2,
    is_crushed: bool,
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

impl Default for CharacterController {
    /// A character for which y is up.
    fn default() -> Self {
        Self::new(Character::new(Vec2::Y).expect("y is a direction"))
    }
}

impl CharacterController {
    /// A character with these settings, at rest.
    pub fn new(character: Character<f32>) -> Self {
        Self { character, velocity: Vec2::ZERO, outcome: Outcome::default(), error: None }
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

    /// Why its last move was refused, if it was.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    fn record(&mut self, step: &CharacterStep<f32>, tracker: &Tracker) {
        let hit = |hit: &SlideHit<f32>| CharacterHit {
            entity: tracker.entity(hit.collider),
            point: hit.point.into(),
            normal: hit.normal.into(),
            part: hit.part,
        };
        (self.velocity, self.error) = (step.velocity.into(), None);
        self.outcome = Outcome {
            floor: step.floor.as_ref().map(hit),
            wall: step.wall.as_ref().map(hit),
            ceiling: step.ceiling.as_ref().map(hit),
            hits: step.hits().iter().map(hit).collect(),
            sensors: step.sensors().iter().map(|&sensor| tracker.entity(sensor)).collect(),
            platform_velocity: step.platform_velocity.into(),
            is_crushed: step.is_crushed,
        };
    }
}

pub(crate) fn move_characters(
    mut characters: Query<(Entity, &mut CharacterController)>,
    mut transforms: Query<(&'static mut Transform, Option<&'static ChildOf>), Allow<Disabled>>,
    children: Query<&Children>,
    mut tracker: ResMut<Tracker>,
    time: Res<Time>,
) {
    for (entity, mut controller) in &mut characters {
        let Some(handle) = tracker.handle(entity) else { continue };
        let own = children.iter_descendants(entity).filter_map(|child| tracker.handle(child));
        let step = match step(&mut controller, handle, own, &tracker, time.delta_secs()) {
            Ok(step) => step,
            Err(error) => {
                if controller.error.replace(error.clone()).is_none() {
                    log::warn!("the character {entity} cannot move: {error}");
                }
                continue;
            }
        };
        controller.record(&step, &tracker);
        if step.pose == tracker.world[handle].pose() {
            continue;
        }

        let mut position = Vec2::from(step.pose.translation());
        if let Ok((transform, Some(parent))) = transforms.get(entity) {
            let frame = placement::in_plane(parent.parent(), &transforms.as_readonly());
            let moved = position - Vec2::from(tracker.world[handle].pose().translation());
            position = transform.translation.truncate() + frame.matrix2.inverse() * moved;
        }
        if let Ok((mut transform, _)) = transforms.get_mut(entity) {
            transform.translation = position.extend(transform.translation.z);
        }
        // The next character must meet this one where it now is.
        tracker.world.set_pose(handle, step.pose).expect("a tracked collider is in the world");
        tracker.stale.push(entity);
    }
}

fn step(
    controller: &mut CharacterController,
    handle: ColliderHandle,
    descendants: impl Iterator<Item = ColliderHandle>,
    tracker: &Tracker,
    duration: f32,
) -> Result<CharacterStep<f32>, Error> {
    let collider = &tracker.world[handle];
    // A character that is switched off meets nothing.
    let groups = if collider.is_enabled() { collider.groups() } else { Groups::new(0, 0) };
    let obstacles = tracker.world.query().with_groups(groups).excluding(handle);
    let obstacles = descendants.fold(obstacles, WorldQuery::excluding);
    controller.character.step(&obstacles, collider.placed(), controller.velocity, duration)
}
