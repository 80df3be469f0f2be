//! Questions of sign, answered exactly.

use core::cmp::Ordering;

use crate::math::{Lanes, Real, Vec2};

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

/// Whether `point` is strictly inside the circle through a counter-clockwise triangle.
#[inline]
pub(crate) fn is_in_circle(triangle: [Vec2<f64>; 3], point: Vec2<f64>) -> bool {
    let coord = |p: Vec2<f64>| robust::Coord { x: p.x, y: p.y };
    let [a, b, c] = triangle.map(coord);
    robust::incircle(a, b, c, coord(point)) > 0.0
}

/// The point in `f64`, with zero for any coordinate so small that [`turn`] could underflow.
#[inline]
pub(crate) fn without_underflow<T: Real>(point: Vec2<T>) -> Vec2<f64> {
    let flush = |value: f64| if value * value < f64::LEAST_SQUARE { 0.0 } else { value };
    Vec2::new(flush(point.x.widen()), flush(point.y.widen()))
}
