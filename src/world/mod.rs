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
mod arena;
mod bodies;
mod bounds;
mod by_slot;
mod carry;
mod collider;
mod collider_list;
mod collision_world;
mod contact;
mod difference;
mod edits;
mod filter;
mod handle;
mod index_set;
mod lender;
mod manifold_list;
mod manifold_store;
mod memory;
mod narrow;
mod pair;
mod pair_map;
mod pairs;
#[cfg(feature = "parallel")]
mod parallel_poses;
mod pipeline;
mod poses;
mod query;
mod record;
mod registry;
mod results;
mod run;
mod swept;
mod terrain;
mod touch;

/// What it takes to save a world and load it.
#[cfg(feature = "serde")]
pub(crate) mod storage {
    pub(crate) use super::bodies::Member;
    pub(crate) use super::filter::PairSet;
    pub(crate) use super::memory::CellMemory;
    pub(crate) use super::pair::{Flags, Pair};
    pub(crate) use super::pair_map::Key;
    pub(crate) use super::pairs::Location;
    pub(crate) use super::registry::Change;
}

pub(crate) use bounds::Bounds;
use bounds::turning_bounds;
use by_slot::BySlot;
pub use collider::{Collider, Groups};
pub(crate) use collider::{ColliderData, ONE_WAY_ALIGNMENT};
use collider_list::ColliderList;
pub use collision_world::CollisionWorld;
pub use contact::{ContactKey, ContactPair, ContactPairMut, Event, SweptHit, Touch};
pub use handle::{BodyHandle, ColliderHandle};
pub use query::{ColliderHit, WorldQuery};
pub(crate) use query::{Few, Path, Search};
use registry::Registry;
use swept::velocity_at;

pub use crate::movement::{Character, CharacterStep, Response, Slide, SlideHit};
