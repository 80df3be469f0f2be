//! The queries on one pair of convex shapes.

mod general;
mod route;

pub(crate) use general::edge_holding;
pub(crate) use route::{
    Ordered, Route, box_corners, distance, manifold, nearest, small_manifold, witness,
};
