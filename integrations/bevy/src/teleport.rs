//! Moves that pass through nothing on the way.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::tracking::Tracker;

/// Adds `teleport` to `EntityCommands` and `EntityWorldMut`.
pub trait Teleport {
    /// Gives the entity this transform by a jump, which its descendants make too.
    ///
    /// A swept collider meets nothing on the way, and none meets them there. A character forgets its
    /// floor, and a platform neither carries nor pushes the characters that it leaves behind.
    fn teleport(&mut self, to: Transform) -> &mut Self;
}

impl Teleport for EntityWorldMut<'_> {
    fn teleport(&mut self, to: Transform) -> &mut Self {
        let entity = self.id();
        if let Some(mut tracker) = self.get_resource_mut::<Tracker>() {
            tracker.teleported.push(entity);
        }
        self.insert(to)
    }
}

impl Teleport for EntityCommands<'_> {
    fn teleport(&mut self, to: Transform) -> &mut Self {
        self.queue(move |mut entity: EntityWorldMut| _ = entity.teleport(to))
    }
}
