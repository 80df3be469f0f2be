//! Boolean operations on regions that are given by their boundaries, behind the feature `union`.
//!
//! All of it computes in `f64`, and rounds each new vertex to the user's scalar, so that what is
//! valid here is still valid there.

mod edit;
mod fill;
mod noding;

pub(crate) use super::rings::{LinkedEdge, link, rings_of};
pub(crate) use edit::{EdgeIndex, Operation, edit};
pub use fill::FillRule;
pub(crate) use fill::{Scalar, boundary_of, fill, fill_simplified, merge};
