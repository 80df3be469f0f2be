//! Questions of sign, answered exactly.

use core::cmp::Ordering;

use crate::math::{Real, Vec2};

/// Twice the signed area of the triangle: positive if `c` is left of the line from `a` to `b`.
///
/// The sign is exact (Shewchuk's adaptive predicate), short of underflow in `f64`.
#[inline]
pub(crate) fn turn<T: Real>(a: Vec2<T>, b: Vec2<T>, c: Vec2<T>) -> f64 {
    let coord = |p: Vec2<T>| robust::Coord { x: p.x.widen(), y: p.y.widen() };
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// Orders finite points by x, then by y.
#[inline]
pub(crate) fn left_to_right<T: Real>(a: Vec2<T>, b: Vec2<T>) -> Ordering {
    (a.x, a.y).partial_cmp(&(b.x, b.y)).unwrap_or(Ordering::Equal)
}
