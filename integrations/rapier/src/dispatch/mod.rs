//! The dispatcher for one of Rapier's crates. Shapes are numbered 1 and 2, as parry numbers them,
//! and `pos12` is the pose of the second in the frame of the first.

mod converted;
mod convex;
mod manifolds;
mod polygons;
mod queries;

use super::rapier::{self, parry};
