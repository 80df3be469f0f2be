//! Exact geometry on plain lists of points.

#[cfg(feature = "union")]
pub(crate) mod boolean;
mod decompose;
mod hull;
mod mask;
mod predicates;
mod rings;
mod simplify;
mod span;
mod sum;

pub(crate) use decompose::{checked_rings, convex_pieces};
pub use decompose::{decompose, merge_triangles, triangulate};
pub use hull::convex_hull;
pub(crate) use hull::{convex_outline, hull_of, tidy_if_clearly_convex};
pub(crate) use mask::checked_rows;
pub use mask::trace_mask;
pub(crate) use predicates::turn;
pub(crate) use rings::paths_of;
pub use simplify::{simplify_path, simplify_ring};
pub(crate) use span::DirectedEdge;
pub(crate) use sum::convex_sum;
#[cfg(feature = "union")]
pub(crate) use {decompose::oriented_pieces, span::Span};

/// The most points that one hull, polygon, outline or chain may be built from.
pub const MAX_VERTICES: usize = 1 << 22;
