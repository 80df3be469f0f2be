//! Fast, accurate 2D collision detection, in `f32` and `f64`.
//!
//! ```
//! use narrowphase::prelude::*;
//!
//! let (table, ball) = (Rectangle::new([2.0, 0.5])?, Circle::new(0.5)?);
//! let (a, b) = (table.at(Pose::IDENTITY), ball.at(Pose::new([1.0, 0.75], 0.0)?));
//! let contact = query::contact(a, b, 0.0).unwrap();
//! assert_eq!((contact.distance, contact.normal), (-0.25, Vector2::y()));
//! # Ok::<(), Error>(())
//! ```
//!
//! Constructors check their input, and queries on what they built cannot fail. [`Place::at`] joins
//! a shape to a [`Pose`], and [`query`] asks about any two placed shapes. A [`CollisionWorld`] does
//! so for many, frame after frame. [`SupportMap`] makes a convex shape of your own.
//!
//! Results are in world orientation. A normal points from `a` toward `b`, a distance is negative
//! when shapes overlap, and touching counts as intersecting. No unit of length is assumed. The same
//! calls give the same bits on every target, with or without SIMD and threads.

#![no_std]
#![forbid(unsafe_code)]
#![warn(clippy::disallowed_methods)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod buffers;
mod bvh;
mod cache;
mod compiled;
mod contact;
mod convex;
mod error;
mod fast;
mod handle;
#[cfg(doctest)]
mod manual;
mod math;
mod movement;
mod pair;
#[cfg(feature = "serde")]
mod saved;
mod shape;
mod sort;

pub mod broadphase;
pub mod debug;
pub mod epa;
pub mod geometry;
pub mod gjk;
pub mod minkowski;
pub mod planning;
pub mod query;
#[cfg(feature = "testing")]
pub mod testing;
pub mod world;

pub use cache::PairCache;
pub use convex::{BoundingCircle, Core, SupportEdge, SupportMap};
pub use error::{Argument, Error, RingEdge};
pub use math::{Aabb, FromPoint, IntoPoint, Pose, Ray, Real};
pub use nalgebra;
pub use shape::{
    Capsule, Chain, Circle, Compound, CompoundPart, ConvexPolygon, CustomShape, Ellipse, HalfPlane,
    MAX_PARTS, MassProperties, Place, Placed, Point, Polygon, Rectangle, Segment, Shape, Sides,
    Stretched, Tile, TileMap,
};
pub use world::{BodyHandle, Collider, ColliderHandle, CollisionWorld};
#[cfg(feature = "union")]
pub use {geometry::boolean::FillRule, shape::MultiPolygon};

/// What most programs need: `use narrowphase::prelude::*`.
pub mod prelude {
    pub use nalgebra::{Point2, Vector2};

    pub use crate::query::{
        self, Cast, Contact, Hit, HitKind, Manifold, ManifoldPoint, Manifolds, Motion, Overlap,
        RayHit,
    };
    pub use crate::world::{
        BodyHandle, Character, CharacterStep, Collider, ColliderHandle, CollisionWorld, ContactKey,
        Event, Groups, Response, SlideHit, SweptHit,
    };
    pub use crate::{
        Aabb, Capsule, Chain, Circle, Compound, ConvexPolygon, Ellipse, Error, FromPoint,
        HalfPlane, PairCache, Place, Placed, Point, Polygon, Pose, Ray, Real, Rectangle, Segment,
        Shape, Sides, SupportMap, Tile, TileMap,
    };
    #[cfg(feature = "union")]
    pub use crate::{FillRule, MultiPolygon};
}
