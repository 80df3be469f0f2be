//! The questions that can be asked of placed shapes.
//!
//! Every query takes any two shapes. Results are in world orientation, normals point from `a`
//! toward `b`, and touching counts as intersecting.

mod batch;
mod cast;
mod concave;
mod hit;
mod impact;
mod iterative;
mod manifold;
mod manifolds;
mod motion;
mod pair;
mod part_manifolds;
mod parts;
mod point;
mod ray;
mod seams;
mod turning;

pub(crate) use batch::Batch;
pub use batch::update_manifolds;
pub use cast::cast_shape;
pub(crate) use concave::surface_contacts;
pub use hit::{Hit, HitKind};
pub use impact::time_of_impact;
pub use manifold::{ContactId, Manifold, ManifoldPoint};
pub(crate) use manifolds::ManifoldTarget;
pub use manifolds::Manifolds;
pub use motion::{Cast, Motion};
pub use pair::{Contact, contact, distance, intersects, manifolds};
pub use point::{Projection, contains_point, project_point};
pub use ray::{RayHit, cast_ray};
