//! Fast, accurate 2D collision detection.

#![no_std]
#![forbid(unsafe_code)]
#![warn(clippy::disallowed_methods)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod error;
mod fast;
#[cfg(doctest)]
mod manual;
mod math;
#[cfg(feature = "serde")]
mod saved;
mod shape;

pub mod epa;

pub mod broadphase;
pub mod geometry;
pub mod gjk;
pub mod query;
#[cfg(feature = "testing")]
pub mod testing;
pub mod world;

pub use error::{Argument, Error, RingEdge};
pub use gjk::PairCache;
pub use math::{Aabb, IntoPoint, Pose, Ray, Real};
pub use nalgebra;
pub use shape::{
    BoundingCircle, Capsule, Chain, Circle, Compound, CompoundPart, ConvexPolygon, Core,
    CustomShape, Ellipse, HalfPlane, MAX_PARTS, MassProperties, Place, Placed, Point, Polygon,
    Rectangle, Segment, Shape, Sides, Stretched, SupportEdge, SupportMap, TileMap,
};
pub use world::{Collider, ColliderHandle, CollisionWorld};

/// What most programs need: `use narrowphase::prelude::*`.
pub mod prelude {
    pub use nalgebra::{Point2, Vector2};

    pub use crate::query::{self, Cast, Contact, Hit, HitKind, Manifold, Manifolds, Motion};
    pub use crate::world::{Collider, ColliderHandle, CollisionWorld, Event, Groups};
    pub use crate::{
        Aabb, Capsule, Chain, Circle, Compound, ConvexPolygon, Ellipse, Error, HalfPlane,
        PairCache, Place, Placed, Point, Polygon, Pose, Ray, Real, Rectangle, Segment, Shape,
        Sides, SupportMap, TileMap,
    };
}
