//! What a pair remembers from one frame to the next.

use crate::math::{Real, Vec2};

/// Where the last query on a pair ended, for the next to start from.
///
/// A cache changes how long a query takes, and its answer only within rounding. It holds
/// directions and indices, never points, so a stale one, or one from another pair, is harmless.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairCache<T: Real> {
    /// The vertex of each polygon.
    pub(crate) vertices: [u32; 2],
    /// Whose side was nearest, if the pair was two polygons.
    pub(crate) owner: Option<Owner>,
    /// The number of `directions` in use.
    pub(crate) simplex_len: u8,
    /// The directions, in `a`'s frame, whose support points made up GJK's simplex.
    pub(crate) directions: [Vec2<T>; 3],
}

impl<T: Real> PairCache<T> {
    #[inline(always)]
    pub(crate) fn side(&self) -> Option<Side> {
        self.owner.map(|owner| self.side_of(owner))
    }

    #[inline(always)]
    pub(crate) fn side_of(&self, owner: Owner) -> Side {
        Side { start: Corner { a: self.vertices[0] as usize, b: self.vertices[1] as usize }, owner }
    }

    #[inline(always)]
    pub(crate) fn set_side(&mut self, side: Side) {
        self.vertices = [side.start.a as u32, side.start.b as u32];
        self.owner = Some(side.owner);
    }
}

/// One shape of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    A,
    B,
}

/// A corner of two polygons' Minkowski difference: a vertex of each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub(crate) a: usize,
    pub(crate) b: usize,
}

/// A side of two polygons' Minkowski difference: a side of the owner, with a vertex of the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub(crate) start: Corner,
    pub(crate) owner: Owner,
}
