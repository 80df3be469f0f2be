//! A set of colliders that finds their contacts frame after frame, and answers spatial queries.
//!
//! ```
//! use narrowphase::prelude::*;
//!
//! let mut world = CollisionWorld::new().with_margin(0.02)?;
//! let floor = world.insert(Collider::new(Rectangle::new([50.0, 0.5])?, Pose::IDENTITY).fixed());
//! let ball = world.insert(Collider::new(Circle::new(0.5)?, Pose::new([0.0, 3.0], 0.0)?));
//! world.update()?;
//! assert_eq!(world.contacts().count(), 0);
//!
//! world.set_pose(ball, Pose::new([0.0, 1.0], 0.0)?)?;
//! world.update()?;
//! assert!(matches!(world.events(), [Event::Began(touch)] if touch.b == ball));
//! for pair in world.contacts() {
//!     assert_eq!((pair.a, pair.manifolds[0].normal()), (floor, Vector2::y()));
//! }
//! # Ok::<(), Error>(())
//! ```

// `CollisionWorld` is a thin layer that holds the user's types: the colliders and the pairs'
// manifolds. The `Pipeline` does the work, and is compiled once, in the library.
mod collider;
mod colliders;
mod collision_world;
mod contacts;
mod edits;
mod events;
mod handle;
mod pairs;
mod pipeline;
mod query;
mod results;
mod swept;
mod terrain;
mod update;

/// What it takes to save a world and load it.
#[cfg(feature = "serde")]
pub(crate) mod storage {
    pub(crate) use super::colliders::{Change, Member, PairSet};
    pub(crate) use super::contacts::{Column, is_buried, known_edges};
    pub(crate) use super::pairs::{Class, Flags, Memo};
}

pub use collider::{Collider, Groups};
pub(crate) use collider::{ColliderData, ONE_WAY_ALIGNMENT};
pub(crate) use colliders::Bounds;
use colliders::{BySlot, ColliderList, Registry, turning_bounds};
pub use collision_world::CollisionWorld;
pub use events::{ContactKey, ContactPair, ContactPairMut, Event, SweptHit, Touch};
pub use handle::{BodyHandle, ColliderHandle};
pub use query::{ColliderHit, WorldQuery};
pub(crate) use query::{Few, Path, Search};
use swept::velocity_at;

pub use crate::movement::{Character, CharacterStep, Response, Slide, SlideHit};
