//! The plugin, and the order of its systems.

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_transform::TransformSystems;
use narrowphase::{CollisionWorld, Error};

use crate::tracking::{self, Tracker};
use crate::{
    CharacterController, ColliderRefused, CollisionEnded, CollisionStarted, character, collisions,
};

/// Keeps a collision world in step with the entities that have a [`Collider`](crate::Collider).
#[derive(Clone, Debug)]
pub struct CollisionPlugin {
    schedule: InternedScheduleLabel,
    /// Empty, with the settings.
    world: CollisionWorld<f32, Entity>,
}

/// The plugin's systems, in the order that they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SystemSet)]
#[non_exhaustive]
pub enum CollisionSystems {
    /// Moves the colliders to their transforms. Spatial queries see them there from now on.
    Follow,
    /// Moves each [`CharacterController`].
    MoveCharacters,
    /// Finds the contacts, and sends [`CollisionStarted`] and [`CollisionEnded`].
    Detect,
}

impl Default for CollisionPlugin {
    /// Runs in `PostUpdate`, before transforms are propagated, with no margin.
    fn default() -> Self {
        Self { schedule: PostUpdate.intern(), world: CollisionWorld::new() }
    }
}

impl CollisionPlugin {
    /// Runs in another schedule, such as `FixedPostUpdate`.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Two solids start to collide within half this margin, and end beyond it, so that one that
    /// jitters sends no events.
    ///
    /// # Errors
    /// If the margin is negative, not finite or out of range.
    pub fn with_margin(self, margin: f32) -> Result<Self, Error> {
        Ok(Self { world: self.world.with_margin(margin)?, ..self })
    }

    /// Sets how many pairs of colliders' boxes may overlap. A frame with more logs an error, and
    /// keeps the last frame's collisions.
    pub fn with_pair_limit(self, limit: usize) -> Self {
        Self { world: self.world.with_pair_limit(limit), ..self }
    }
}

impl Plugin for CollisionPlugin {
    fn build(&self, app: &mut App) {
        use CollisionSystems::{Detect, Follow, MoveCharacters};

        let follow = || (tracking::mark_changed, tracking::refresh).chain().in_set(Follow);
        // A character's children go with it.
        let move_characters = (character::move_characters, tracking::refresh)
            .chain()
            .run_if(any_with_component::<CharacterController>);
        app.insert_resource(Tracker::new(self.world.clone()))
            .add_message::<CollisionStarted>()
            .add_message::<CollisionEnded>()
            .add_message::<ColliderRefused>()
            .add_observer(tracking::on_collider_removed)
            .add_observer(tracking::on_disabled)
            .add_observer(tracking::on_placement_removed)
            .configure_sets(
                self.schedule,
                (Follow, MoveCharacters, Detect).chain().before(TransformSystems::Propagate),
            )
            .add_systems(PostStartup, follow())
            .add_systems(
                self.schedule,
                (
                    follow(),
                    move_characters.in_set(MoveCharacters),
                    collisions::detect.in_set(Detect),
                ),
            );
    }
}
