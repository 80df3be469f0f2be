//! Fast, accurate 2D collision detection.

#![no_std]
#![forbid(unsafe_code)]
#![warn(clippy::disallowed_methods)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod error;
mod math;

pub mod geometry;

pub use error::{Argument, Error, RingEdge};
pub use math::{Aabb, IntoPoint, Pose, Ray, Real};
pub use nalgebra;
