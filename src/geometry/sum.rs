//! The Minkowski sum of two convex vertex lists.

use alloc::vec::Vec;

use super::hull_of;
use super::predicates::left_to_right;
use crate::math::{Real, Vec2};

/// The corners of the sum of two convex polygons, segments or points, in O(n + m).
///
/// Each list is counter-clockwise, from any corner, and not empty. The result is strictly convex
/// after rounding, and starts at the lowest of the leftmost corners.
pub(crate) fn convex_sum<T: Real>(a: &[Vec2<T>], b: &[Vec2<T>]) -> Vec<Vec2<T>> {
    let mut corners = lower_half_of_sum(a, b);
    let half_turn = |points: &[Vec2<T>]| points.iter().map(|&point| -point).collect::<Vec<_>>();
    let upper_half = lower_half_of_sum(&half_turn(a), &half_turn(b));
    corners.extend(upper_half.iter().rev().map(|&point| Vec2::ZERO - point));
    // Rounding can flatten or dent a corner. The hull's sort is linear on two ascending runs.
    hull_of(&corners)
}

/// The lowest corner of the sum at each x, left to right, by merging edges in order of slope.
fn lower_half_of_sum<T: Real>(a: &[Vec2<T>], b: &[Vec2<T>]) -> Vec<Vec2<T>> {
    let (a, b) = (lower_half(a), lower_half(b));
    let edge = |half: &[Vec2<T>], i: usize| Some(half.get(i + 1)?.cast::<f64>() - half[i].cast());
    let mut corners: Vec<Vec2<T>> = Vec::with_capacity(a.len() + b.len());
    let (mut i, mut j) = (0, 0);
    loop {
        let corner = a[i] + b[j];
        match corners.last_mut() {
            Some(last) if last.x == corner.x => *last = last.vmin(corner),
            _ => corners.push(corner),
        }
        let turn_to_b = match (edge(&a, i), edge(&b, j)) {
            (Some(of_a), Some(of_b)) => of_a.cross(of_b),
            (Some(_), None) => 1.0,
            (None, Some(_)) => -1.0,
            (None, None) => return corners,
        };
        i += usize::from(turn_to_b >= 0.0);
        j += usize::from(turn_to_b <= 0.0);
    }
}

/// The corners from the leftmost to the rightmost, counter-clockwise.
fn lower_half<T: Real>(corners: &[Vec2<T>]) -> Vec<Vec2<T>> {
    let order = |&i: &usize, &j: &usize| left_to_right(corners[i], corners[j]);
    let first = (0..corners.len()).min_by(order).unwrap_or(0);
    let last = (0..corners.len()).max_by(order).unwrap_or(0);
    if first <= last {
        corners[first..=last].to_vec()
    } else {
        [&corners[first..], &corners[..=last]].concat()
    }
}
