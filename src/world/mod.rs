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

mod agenda;
mod bounds;
mod collider;
mod collision_world;
mod contact;
mod narrow;
mod page;
mod pairs;
mod poses;
mod queries;
mod slide;
mod slots;

pub use collider::{Collider, ColliderHandle, Groups};
pub use collision_world::CollisionWorld;
pub use contact::{ContactPair, ContactPairMut, Event, Touch};
pub use queries::{ColliderHit, WorldQuery};
pub use slide::{Slide, SlideHit};
