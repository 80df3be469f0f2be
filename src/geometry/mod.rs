//! Exact geometry on plain lists of points.

mod decompose;
mod hull;
mod mask;
mod predicates;
mod simplify;
mod span;
mod sum;

pub(crate) use decompose::{checked_holes, convex_pieces};
pub use decompose::{decompose, merge_triangles, triangulate};
pub use hull::convex_hull;
pub(crate) use hull::{convex_outline, hull_of};
pub use mask::trace_mask;
pub(crate) use predicates::turn;
pub use simplify::{simplify_path, simplify_ring};
pub(crate) use sum::convex_sum;

/// The most points that one hull, polygon, outline or chain may be built from.
pub const MAX_VERTICES: usize = 1 << 22;
