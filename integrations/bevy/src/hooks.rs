//! The game's own say in what meets, and in what an obstacle does to a character.

use bevy_ecs::prelude::*;
use bevy_ecs::system::ReadOnlySystemParam;
use narrowphase::world::Response;

use crate::CharacterHit;

/// What an obstacle does to a character: `Slide`, `Stop`, `Bounce`, `Pass` or `Convey`.
pub type CharacterResponse = Response<f32>;

/// A system parameter that the plugin asks, once it is given to
/// [`with_hooks`](crate::CollisionPlugin::with_hooks).
///
/// It may read any component or resource. It cannot hold a [`SpatialQuery`](crate::SpatialQuery) or
/// [`Collisions`](crate::Collisions), since their world is being changed.
#[allow(unused_variables, reason = "the names are part of the documentation")]
pub trait CollisionHooks: ReadOnlySystemParam {
    /// Whether two entities meet, if every other filter lets them. They may come in either order.
    ///
    /// It is asked when their boxes begin to overlap. The answer stands until the boxes part, or until
    /// either [`Collider`](crate::Collider) is edited or marked with `set_changed`. A character asks in each move.
    fn meets(&self, one: Entity, other: Entity) -> bool {
        true
    }

    /// What a surface does to a character.
    ///
    /// It may be asked twice, or about a surface that is never reached. So act on the controller's
    /// [`hits`](crate::CharacterController::hits) and [`passed`](crate::CharacterController::passed).
    fn respond(&self, character: Entity, hit: &CharacterHit) -> CharacterResponse {
        Response::Slide
    }
}

impl CollisionHooks for () {}
