//! What a pair remembers from one frame to the next.

use crate::math::{Real, Vec2};

/// Where the last query on a pair ended, for the next to start from.
///
/// A cache changes how long a query takes, and its answer only within rounding. It holds
/// directions and indices, never points, so a stale one, or one from another pair, is harmless.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairCache<T: Real> {
    /// The directions, in `a`'s frame, whose support points made up GJK's simplex.
    pub(crate) directions: [Vec2<T>; 3],
    /// The number of `directions` in use.
    pub(crate) simplex_len: u8,
    /// The reference edge of the last manifold of two polygons.
    pub(crate) reference: CachedEdge,
}

/// An edge of one of two polygons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct EdgeId {
    /// It may be out of range, if it comes from the cache of another pair.
    pub(crate) index: u32,
    /// Whether it is an edge of `b`, not of `a`.
    pub(crate) is_on_b: bool,
}

/// The reference edge of the last manifold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CachedEdge {
    pub(crate) id: EdgeId,
    /// Whether the next query should try it before searching.
    pub(crate) is_worth_trying: bool,
}

impl CachedEdge {
    pub(crate) const NONE: Self =
        Self { id: EdgeId { index: 0, is_on_b: false }, is_worth_trying: false };
}
