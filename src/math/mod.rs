//! Scalars, vectors, poses, boxes, SIMD lanes and tolerances.

mod aabb;
pub(crate) mod check;
mod into_point;
mod lanes;
mod linear;
mod pose;
mod ray;
mod real;
pub(crate) mod rows;
pub(crate) mod simd;
pub(crate) mod tolerance;
mod transform;
mod vec2;

pub use aabb::Aabb;
pub use into_point::{FromPoint, IntoPoint};
pub(crate) use lanes::{Lanes, Mask, Select};
pub(crate) use linear::Linear;
pub use pose::Pose;
pub use ray::Ray;
pub(crate) use real::Float;
pub use real::Real;
pub(crate) use transform::{Rotation, Transform};
pub(crate) use vec2::{Polar, Vec2};
