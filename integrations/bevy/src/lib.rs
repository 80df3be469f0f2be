// The README's programs need the crate `bevy`, so the package in `engine` runs them.
#![cfg_attr(not(doctest), doc = include_str!("../README.md"))]
#![forbid(unsafe_code)]

mod character;
mod collider;
mod collisions;
#[cfg(feature = "gizmos")]
mod gizmos;
mod hierarchy;
mod hooks;
mod moves;
mod placement;
mod plugin;
mod primitives;
#[cfg(feature = "serde")]
mod saved;
mod spatial;
mod teleport;
mod tracking;

pub use character::{CharacterController, CharacterHit};
pub use collider::{Collider, CollisionBody};
pub use collisions::{CollisionEnded, CollisionPoint, CollisionStarted, Collisions};
#[cfg(feature = "gizmos")]
pub use gizmos::{CollisionGizmos, CollisionGizmosPlugin};
pub use hooks::{CharacterResponse, CollisionHooks};
pub use narrowphase;
pub use plugin::{CollisionPlugin, CollisionSystems};
pub use primitives::IntoShape;
pub use spatial::{SpatialFilter, SpatialHit, SpatialQuery};
pub use teleport::Teleport;
pub use tracking::ColliderRefused;

/// What most games need. None of its names is in Bevy's prelude.
pub mod prelude {
    pub use narrowphase::world::{Character, Groups as CollisionGroups};

    pub use crate::{
        CharacterController, CharacterHit, CharacterResponse, Collider, CollisionBody,
        CollisionEnded, CollisionHooks, CollisionPlugin, CollisionStarted, CollisionSystems,
        Collisions, SpatialFilter, SpatialQuery, Teleport,
    };
    #[cfg(feature = "gizmos")]
    pub use crate::{CollisionGizmos, CollisionGizmosPlugin};
}
