//! The plugin, and the order of its systems.

use bevy_app::{AnimationSystems, App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleConfigs, ScheduleLabel};
use bevy_ecs::system::{ScheduleSystem, SystemParamItem};
use bevy_transform::TransformSystems;
use narrowphase::{CollisionWorld, Error};

use self::CollisionSystems::{Detect, Follow, MoveCharacters};
use crate::tracking::{self, Tracker};
use crate::{
    CharacterController, ColliderRefused, CollisionEnded, CollisionHooks, CollisionStarted,
    collisions, moves,
};

/// Keeps a collision world in step with the entities that have a [`Collider`](crate::Collider).
#[derive(Clone, Debug)]
pub struct CollisionPlugin {
    schedule: InternedScheduleLabel,
    /// Empty, with the settings.
    world: CollisionWorld<f32, Entity>,
    /// The systems that ask the hooks.
    hooked_systems: fn() -> ScheduleConfigs<ScheduleSystem>,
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
    /// Runs in `PostUpdate`, after animations and before transforms are propagated, with no margin.
    fn default() -> Self {
        Self {
            schedule: PostUpdate.intern(),
            world: CollisionWorld::new(),
            hooked_systems: hooked_systems::<()>,
        }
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

    /// Lets a pair keep its contact points until it has moved this far, which is faster where much
    /// is at rest. Distances are then right to twice the tolerance, and events to the tolerance.
    ///
    /// # Errors
    /// If the tolerance is negative, not finite or out of range.
    pub fn with_contact_reuse(self, tolerance: f32) -> Result<Self, Error> {
        Ok(Self { world: self.world.with_contact_reuse(tolerance)?, ..self })
    }

    /// Asks a system parameter of the game's which pairs meet, and what obstacles do to characters.
    pub fn with_hooks<H: CollisionHooks + 'static>(self) -> Self
    where
        for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
    {
        Self { hooked_systems: hooked_systems::<H>, ..self }
    }

    /// Sets how many pairs of colliders' boxes may overlap. A frame with more logs an error, and
    /// keeps the last frame's collisions.
    pub fn with_pair_limit(self, limit: usize) -> Self {
        Self { world: self.world.with_pair_limit(limit), ..self }
    }
}

impl Plugin for CollisionPlugin {
    fn build(&self, app: &mut App) {
        tracking::observe_removals(app.world_mut());
        let sets = (Follow, MoveCharacters, Detect).chain();
        app.insert_resource(Tracker::new(self.world.clone()))
            .add_message::<CollisionStarted>()
            .add_message::<CollisionEnded>()
            .add_message::<ColliderRefused>()
            .configure_sets(
                self.schedule,
                sets.after(AnimationSystems).before(TransformSystems::Propagate),
            )
            .add_systems(
                PostStartup,
                (tracking::observe_disabling, tracking::follow).chain().in_set(Follow),
            )
            .add_systems(self.schedule, tracking::follow.in_set(Follow))
            .add_systems(self.schedule, (self.hooked_systems)());
        #[cfg(feature = "serde")]
        app.register_type::<crate::Collider>()
            .register_type::<crate::CollisionBody>()
            .register_type::<CharacterController>();
    }
}

fn hooked_systems<H: CollisionHooks + 'static>() -> ScheduleConfigs<ScheduleSystem>
where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    let move_characters =
        moves::move_characters::<H>.run_if(any_with_component::<CharacterController>);
    (move_characters.in_set(MoveCharacters), collisions::detect::<H>.in_set(Detect)).into_configs()
}
