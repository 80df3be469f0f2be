//! Convex hulls, and the check that an outline follows its hull.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use nalgebra::Point2;

use super::MAX_VERTICES;
use super::predicates::{left_to_right, turn};
use super::span::Span;
use crate::Error;
use crate::compiled::compile_once;
use crate::math::{Aabb, IntoPoint, Lanes, Real, Vec2, check, tolerance};
use crate::sort;

compile_once!(hull_of::<T>, convex_outline::<T>, tidy_if_clearly_convex::<T>);

/// From this many points on, it pays to throw most away before they are sorted.
const MANY_POINTS: usize = 24;

/// The corners of the points' convex hull, exactly, counter-clockwise from the leftmost.
///
/// Points along a side are left out, so collinear points give two corners and equal points one.
///
/// # Errors
/// If there are no points or more than [`MAX_VERTICES`], or one is not finite or out of range.
pub fn convex_hull<T: Real>(
    points: impl IntoIterator<Item = impl IntoPoint<T>>,
) -> Result<Vec<Point2<T>>, Error> {
    let points = check::points("points", points, 1, MAX_VERTICES)?;
    Ok(hull_of(&points).into_iter().map(Vec2::point).collect())
}

/// [`convex_hull`] of checked points. It starts at the lowest of the leftmost.
#[inline(never)]
pub(crate) fn hull_of<T: Real>(points: &[Vec2<T>]) -> Vec<Vec2<T>> {
    let mut points = points.to_vec();
    if tidy_if_clearly_convex(&mut points) {
        return points;
    } else if points.len() >= MANY_POINTS {
        drop_inner_points(&mut points);
    }
    sort::stable_by(&mut points, |a, b| left_to_right(*a, *b));
    points.dedup();
    if points.len() <= 2 {
        return points;
    }
    // Andrew's monotone chain: the lower half left to right, then the upper half back.
    let mut corners = Vec::with_capacity(points.len() + 1);
    let mut add_half = |sweep: &mut dyn Iterator<Item = &Vec2<T>>| {
        let start = corners.len();
        for &next in sweep {
            while let [.., before, last] = corners[start..]
                && turn(before, last, next) <= 0.0
            {
                corners.pop();
            }
            corners.push(next);
        }
        corners.pop();
    };
    add_half(&mut points.iter());
    add_half(&mut points.iter().rev());
    corners
}

/// Whether the points go once round a convex polygon, with each corner standing out by more than rounding
/// could explain. If so, they are put in the order of [`hull_of`].
#[inline(never)]
pub(crate) fn tidy_if_clearly_convex<T: Real>(points: &mut [Vec2<T>]) -> bool {
    let &mut [_, .., before, last] = points else { return false };
    let (mut corner, mut incoming) = (last.cast::<f64>(), last.cast::<f64>() - before.cast());
    let (mut is_left, mut is_right, mut laps, mut first) = (true, true, 0, 0);
    for (index, next) in points.iter().map(|point| point.cast::<f64>()).enumerate() {
        let outgoing = next - corner;
        let (turn, sides) =
            (incoming.cross(outgoing), incoming.taxicab_length() + outgoing.taxicab_length());
        let doubt =
            4.0 * T::PRECISION * (corner.taxicab_length() + sides) * sides + f64::LEAST_SQUARE;
        (is_left, is_right) = (is_left & (turn > doubt), is_right & (turn < -doubt));
        if !(is_left | is_right) {
            return false;
        }
        // At a leftmost corner the outline stops going left, or down where it is upright.
        let is_onward = |side: Vec2<f64>| (side.x > 0.0) | ((side.x == 0.0) & (side.y > 0.0));
        let is_leftmost = !is_onward(incoming) & is_onward(outgoing);
        (laps, first) = (laps + u32::from(is_leftmost), if is_leftmost { index } else { first });
        (corner, incoming) = (next, outgoing);
    }
    if laps == 1 {
        // The leftmost corner is just before `first`. Reversals turn the list round to start there.
        let split = if is_left { first.checked_sub(1).unwrap_or(points.len() - 1) } else { first };
        let (front, back) = points.split_at_mut(split);
        front.reverse();
        back.reverse();
        if is_left {
            points.reverse();
        }
    }
    laps == 1
}

/// Akl and Toussaint's heuristic: no point is a corner that is well inside the farthest ones in eight
/// directions.
fn drop_inner_points<T: Real>(points: &mut Vec<Vec2<T>>) {
    let (mut farthest, mut extents) = ([points[0]; 8], [-T::INFINITY; 8]);
    for &point in &*points {
        let Vec2 { x, y } = point;
        let along = [x, x + y, y, y - x, -x, -x - y, -y, x - y];
        if (0..8).fold(false, |is_farther, it| is_farther | (along[it] > extents[it])) {
            for index in 0..8 {
                farthest[index] =
                    select_unpredictable(along[index] > extents[index], point, farthest[index]);
                extents[index] = along[index].vmax(extents[index]);
            }
        }
    }
    // A point that is left of every side of a loop is inside its hull, even if the loop is not convex.
    let (origin, size) = (farthest[0], (extents[0] + extents[4]) + (extents[2] + extents[6]));
    let (mut xs, mut ys, mut least) = ([T::ZERO; 8], [T::ZERO; 8], [-T::ONE; 8]);
    for index in (0..8).filter(|&it| farthest[it] != farthest[(it + 1) % 8]) {
        let inward = (farthest[(index + 1) % 8] - farthest[index]).left();
        let doubt = tolerance::roundings(tolerance::CERTAIN, size * size) + T::of(T::LEAST_SQUARE);
        (xs[index], ys[index], least[index]) =
            (inward.x, inward.y, inward.dot(farthest[index] - origin) + doubt);
    }
    let mut len = 0;
    for index in 0..points.len() {
        let Vec2 { x, y } = points[index] - origin;
        points[len] = points[index];
        len += usize::from(
            (0..8).fold(false, |is_kept, it| is_kept | (xs[it] * x + ys[it] * y <= least[it])),
        );
    }
    // If all the points are equal there are no sides, and the first is still in its place.
    points.truncate(len.max(1));
}

/// The hull of an outline that is convex in all but tidiness.
///
/// Either winding, repeated and collinear vertices and dents up to [`tolerance::DENT`] pass.
#[inline(never)]
pub(crate) fn convex_outline<T: Real>(outline: &[Vec2<T>]) -> Result<Vec<Vec2<T>>, Error> {
    let hull = hull_of(outline);
    let widened = |points: &[Vec2<T>]| points.iter().map(|p| p.cast()).collect::<Vec<Vec2<f64>>>();
    let boundary = ThickHull::new(widened(&hull));
    if !boundary.is_flat() {
        boundary.check_traced_by(&widened(outline))?;
    }
    Ok(hull)
}

/// The boundary of a hull, with some thickness.
struct ThickHull {
    corners: Vec<Vec2<f64>>,
    /// How far off the boundary a vertex may be.
    slack: f64,
}

impl ThickHull {
    fn new(corners: Vec<Vec2<f64>>) -> Self {
        let diagonal = 2.0 * Aabb::of_points(corners.iter().copied()).half_size().length();
        Self { corners, slack: tolerance::DENT * diagonal }
    }

    /// Whether the whole hull is no thicker than a dent, so that any order of vertices traces it.
    fn is_flat(&self) -> bool {
        let sides = || (0..self.corners.len()).map(|side| self.side(side));
        let origin = self.corners[0];
        let twice_area: f64 = sides().map(|[start, end]| turn(origin, start, end)).sum();
        let perimeter: f64 = sides().map(|[start, end]| (end - start).length()).sum();
        2.0 * twice_area <= self.slack * perimeter
    }

    fn side(&self, index: usize) -> [Vec2<f64>; 2] {
        let count = self.corners.len();
        [self.corners[index % count], self.corners[(index + 1) % count]]
    }

    fn is_near(&self, point: Vec2<f64>, [start, end]: [Vec2<f64>; 2]) -> bool {
        Span::between(start, end).distance_to(point) <= self.slack
    }

    /// Passes if the outline goes round the boundary once, in either direction.
    fn check_traced_by(&self, outline: &[Vec2<f64>]) -> Result<(), Error> {
        let count = outline.len();
        let first = outline.iter().position(|&vertex| vertex == self.corners[0]).unwrap_or(0);
        let forward = self.first_departure(outline, (0..=count).map(|step| (first + step) % count));
        let backward =
            self.first_departure(outline, (0..=count).rev().map(|step| (first + step) % count));
        let (Some(forward), Some(backward)) = (forward, backward) else {
            return Ok(());
        };
        // The direction that got farther is the one that the outline meant.
        let index = if forward.step >= backward.step { forward.index } else { backward.index };
        let vertex = outline[index];
        let is_on_boundary =
            (0..self.corners.len()).any(|side| self.is_near(vertex, self.side(side)));
        Err(if is_on_boundary {
            Error::OutOfOrder { index, vertex: vertex.widen() }
        } else {
            Error::Concave { index, vertex: vertex.widen() }
        })
    }

    /// Follows the outline counter-clockwise along the boundary, until a step leaves it.
    fn first_departure(
        &self,
        outline: &[Vec2<f64>],
        order: impl Iterator<Item = usize>,
    ) -> Option<Departure> {
        let (mut side, mut previous) = (0, self.corners[0]);
        for (step, index) in order.enumerate() {
            let vertex = outline[index];
            // Move on to the next side only with a step that passes its first corner.
            while side < self.corners.len()
                && self.is_near(self.side(side + 1)[0], [previous, vertex])
                && (self.is_near(vertex, self.side(side + 1))
                    || !self.is_near(vertex, self.side(side)))
            {
                side += 1;
            }
            if !self.is_near(vertex, self.side(side)) {
                return Some(Departure { step, index });
            }
            previous = vertex;
        }
        None
    }
}

/// The first vertex of an outline that does not follow the hull.
struct Departure {
    step: usize,
    index: usize,
}
