//! The queries on one pair of convex shapes.

mod cast;
mod general;
mod hit;
mod motion;
mod ray;
mod route;
mod small;
mod turning;

pub(crate) use cast::{cast, cast_circles};
pub(crate) use general::edge_holding;
pub use hit::HitKind;
pub(crate) use hit::{Context, MAX_DEPTH, RawHit, max_depth, passing_side};
pub use motion::{Cast, Motion};
pub(crate) use ray::{RayEntry, ray_entry, ray_exit, ray_in_closed_form};
pub(crate) use route::{Ordered, Route, distance, manifold, nearest, witness};
pub(crate) use small::{
    boxes_at_corners, manifold as small_manifold, manifold_at_corners, polygon_and_point,
};
pub(crate) use turning::{MovingShape, time_of_impact};
