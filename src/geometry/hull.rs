//! Convex hulls, and the check that an outline follows its hull.

use alloc::vec::Vec;

use nalgebra::Point2;

use super::MAX_VERTICES;
use super::predicates::{left_to_right, turn};
use super::span::Span;
use crate::Error;
use crate::compiled::compile_once;
use crate::math::{Aabb, IntoPoint, Real, Vec2, check, tolerance};
use crate::sort;

compile_once!(hull_of::<T>, convex_outline::<T>);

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
    corner_indices(points).into_iter().map(|index| points[index]).collect()
}

/// Andrew's monotone chain: the lower half left to right, then the upper half back.
fn corner_indices<T: Real>(points: &[Vec2<T>]) -> Vec<usize> {
    let mut order = sort::order_of(points.len(), &|i, j| left_to_right(points[i], points[j]));
    order.dedup_by_key(|&mut index| points[index]);
    if order.len() <= 2 {
        return order;
    }
    let mut corners = Vec::new();
    let mut add_half = |sweep: &mut dyn Iterator<Item = &usize>| {
        let start = corners.len();
        for &next in sweep {
            while let [.., before, last] = corners[start..]
                && turn(points[before], points[last], points[next]) <= 0.0
            {
                corners.pop();
            }
            corners.push(next);
        }
        corners.pop();
    };
    add_half(&mut order.iter());
    add_half(&mut order.iter().rev());
    corners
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
