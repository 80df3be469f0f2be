//! What a pair remembers from one frame to the next.

use core::sync::atomic::{AtomicUsize, Ordering};

use crate::math::{Real, Vec2, tolerance};

/// Where the last query on a pair ended, for the next to start from.
///
/// A cache changes how long a query takes, and its answer only within rounding. It holds
/// directions and indices, never points, so a stale one, or one from another pair, is harmless.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairCache<T: Real> {
    /// The vertices of GJK's last simplex.
    pub(crate) simplex: CachedSimplex<T>,
    /// The number of them that are in use, if there are any.
    pub(crate) simplex_len: u32,
    /// The reference edge of the last manifold of two polygons.
    pub(crate) reference: CachedEdge,
}

impl<T: Real> PairCache<T> {
    /// The direction that found the last answer, if one sufficed. It is in `a`'s frame.
    #[inline(always)]
    pub(crate) fn normal(&self) -> Option<Vec2<T>> {
        match self.simplex {
            // A saved cache may hold any vector.
            CachedSimplex::Directions([normal, ..]) if self.simplex_len == 1 => {
                let error = (normal.length_squared() - T::ONE).vabs();
                (error <= tolerance::roundings(tolerance::CERTAIN, T::ONE)).then_some(normal)
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn set_normal(&mut self, normal: Vec2<T>) {
        (self.simplex, self.simplex_len) = (CachedSimplex::Directions([normal; 3]), 1);
    }

    /// Whether a query has had this cache before. From now on, one has.
    #[inline(always)]
    pub(crate) fn is_reused(&mut self) -> bool {
        let len = self.simplex_len.max(1);
        core::mem::replace(&mut self.simplex_len, len) > 0
    }
}

/// What it takes to find up to three points of the Minkowski difference again.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum CachedSimplex<T> {
    #[default]
    None,
    /// The unit directions, in `a`'s frame, whose support points they were.
    Directions([Vec2<T>; 3]),
    /// A vertex of each of two polygons. It may be out of range, if it comes from another pair.
    Indices([[u32; 2]; 3]),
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

/// Names one state of one shape. Clones share it until they are edited. No result depends on its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision(usize);

impl Revision {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
