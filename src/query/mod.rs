//! The questions that can be asked of placed shapes.
//!
//! Every query takes any two shapes. Results are in world orientation, normals point from `a`
//! toward `b`, and touching counts as intersecting.

mod batch;
mod cast;
mod concave;
mod iterative;
mod manifold;
mod manifold_set;
mod manifolds;
mod overlap;
mod pair;
mod part_manifolds;
pub mod parts;
mod point;
mod ray;
mod results;
pub(crate) mod reuse;
mod surface;
mod walls;

pub use batch::update_manifolds;
pub(crate) use batch::{Block, FacingEdges, Kernel, LaidOut, Operand, Results, columns};
pub use cast::{cast_shape, time_of_impact};
pub(crate) use cast::{cast_shape_where, time_of_impact_where};
pub(crate) use concave::{clearance, ray_on_curve, ray_on_edge, walk_ray};
pub use manifold::{ContactId, Manifold, ManifoldPoint};
pub(crate) use manifold_set::ManifoldSet;
pub use manifolds::Manifolds;
pub use overlap::{Overlap, overlap};
pub use pair::{contact, distance, intersects, manifolds};
pub use point::{contains_point, project_point};
pub(crate) use ray::cast_ray_where;
pub use ray::{cast_ray, ray_crossings};
pub use results::{Contact, Hit, Projection, RayCrossing, RayHit};
pub(crate) use surface::{SurfaceContact, surface_contacts};
pub(crate) use walls::{Departure, Walls, sight};

pub use crate::pair::{Cast, HitKind, Motion};
