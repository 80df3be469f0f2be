#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod character;
mod collider;
mod collisions;
#[cfg(feature = "gizmos")]
mod gizmos;
mod placement;
mod plugin;
mod primitives;
mod spatial;
mod tracking;

pub use character::{CharacterController, CharacterHit};
pub use collider::Collider;
pub use collisions::{CollisionEnded, CollisionPoint, CollisionStarted, Collisions};
#[cfg(feature = "gizmos")]
pub use gizmos::{CollisionGizmos, CollisionGizmosPlugin};
pub use narrowphase;
pub use plugin::{CollisionPlugin, CollisionSystems};
pub use primitives::IntoShape;
pub use spatial::{SpatialFilter, SpatialHit, SpatialQuery};
pub use tracking::ColliderRefused;

/// What most games need. None of its names is in Bevy's prelude.
pub mod prelude {
    pub use narrowphase::world::{Character, Groups as CollisionGroups};

    pub use crate::{
        CharacterController, Collider, CollisionEnded, CollisionPlugin, CollisionStarted,
        CollisionSystems, Collisions, SpatialFilter, SpatialQuery,
    };
    #[cfg(feature = "gizmos")]
    pub use crate::{CollisionGizmos, CollisionGizmosPlugin};
}
