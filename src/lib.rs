//! Fast, accurate 2D collision detection.

#![no_std]
#![forbid(unsafe_code)]
#![warn(clippy::disallowed_methods)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod error;
mod fast;
mod math;
mod shape;

pub mod epa;

pub mod broadphase;
pub mod geometry;
pub mod gjk;
pub mod query;

pub use error::{Argument, Error, RingEdge};
pub use gjk::PairCache;
pub use math::{Aabb, IntoPoint, Pose, Ray, Real};
pub use nalgebra;
pub use shape::{
    BoundingCircle, Capsule, Circle, ConvexPolygon, Core, CustomShape, Ellipse, HalfPlane,
    MassProperties, Place, Placed, Point, Rectangle, Segment, Shape, SupportEdge, SupportMap,
};

/// What most programs need: `use narrowphase::prelude::*`.
pub mod prelude {
    pub use nalgebra::{Point2, Vector2};

    pub use crate::query::{self, Contact, Manifold, Manifolds};
    pub use crate::{
        Aabb, Capsule, Circle, ConvexPolygon, Ellipse, Error, HalfPlane, PairCache, Place, Placed,
        Point, Pose, Ray, Real, Rectangle, Segment, Shape, SupportMap,
    };
}
