//! The questions that can be asked of placed shapes.
//!
//! Every query takes any two shapes. Results are in world orientation, normals point from `a`
//! toward `b`, and touching counts as intersecting.

mod batch;
pub(crate) mod convex;
mod manifold;
mod manifolds;
mod pair;
mod point;

pub use batch::update_manifolds;
pub use manifold::{ContactId, Manifold, ManifoldPoint};
pub use manifolds::Manifolds;
pub use pair::{Contact, contact, distance, intersects, manifolds};
pub use point::{Projection, contains_point, project_point};
