//! Fewer vertices for the same line, by the method of Ramer, Douglas and Peucker.

use alloc::vec;
use alloc::vec::Vec;

use nalgebra::Point2;

use super::MAX_VERTICES;
use super::predicates::left_to_right;
use super::span::Span;
use crate::Error;
use crate::math::{IntoPoint, Real, Vec2, check};

/// After this many nested splits, a section is split within its middle half. Otherwise a zigzag
/// would lose one vertex at each split, and take quadratic time.
const FREE_SPLITS: usize = 32;

/// Some of the points of an open line, both ends among them, in O(n log n).
///
/// Each point that is left out is within `tolerance` of the edge that replaces it.
///
/// # Errors
/// If `tolerance` is negative, a number is not finite or out of range, or there are more than
/// [`MAX_VERTICES`] points.
pub fn simplify_path<T: Real>(
    points: impl IntoIterator<Item = impl IntoPoint<T>>,
    tolerance: T,
) -> Result<Vec<Point2<T>>, Error> {
    simplify_with(simplified_path, points, tolerance)
}

/// [`simplify_path`] for a closed ring. The result keeps its winding, and starts at its leftmost point.
///
/// A ring that is thinner than `tolerance` may keep only two points, and edges that were within
/// twice that of each other may cross. `MultiPolygon::from_rings` accepts both.
///
/// ```
/// use narrowphase::geometry::simplify_ring;
///
/// let scanned = [[0.0, 0.0], [2.0, 0.04], [4.0, 0.0], [4.0, 3.0], [1.97, 1.5], [0.0, 0.0]];
/// assert_eq!(simplify_ring(scanned, 0.1)?.len(), 3);
/// # Ok::<(), narrowphase::Error>(())
/// ```
///
/// # Errors
/// As for [`simplify_path`].
pub fn simplify_ring<T: Real>(
    points: impl IntoIterator<Item = impl IntoPoint<T>>,
    tolerance: T,
) -> Result<Vec<Point2<T>>, Error> {
    simplify_with(simplified_ring, points, tolerance)
}

fn simplify_with<T: Real>(
    simplified: impl FnOnce(&[Vec2<f64>], f64) -> Vec<Vec2<f64>>,
    points: impl IntoIterator<Item = impl IntoPoint<T>>,
    tolerance: T,
) -> Result<Vec<Point2<T>>, Error> {
    let tolerance = check::length("tolerance", tolerance)?.widen();
    let points = check::points("points", points, 0, MAX_VERTICES)?;
    let points: Vec<_> = points.into_iter().map(Vec2::cast).collect();
    Ok(simplified(&points, tolerance).into_iter().map(|point| point.cast().point()).collect())
}

/// The leftmost point is always a corner, so the ring is cut open there.
pub(super) fn simplified_ring(ring: &[Vec2<f64>], tolerance: f64) -> Vec<Vec2<f64>> {
    let Some(first) = (0..ring.len()).min_by(|&i, &j| left_to_right(ring[i], ring[j])) else {
        return Vec::new();
    };
    let mut kept = simplified_path(&[&ring[first..], &ring[..=first]].concat(), tolerance);
    kept.truncate((kept.len() - 1).max(1));
    kept
}

fn simplified_path(points: &[Vec2<f64>], tolerance: f64) -> Vec<Vec2<f64>> {
    let Some(&first) = points.first() else { return Vec::new() };
    // Each section runs from the last point kept to its `end`. The nearest is on top.
    let mut sections = vec![Section { end: points.len() - 1, depth: 0 }];
    let (mut kept, mut start) = (vec![first], 0);
    while let Some(Section { end, depth }) = sections.pop() {
        let chord = Span::between(points[start], points[end]);
        let farthest_in = |range: core::ops::Range<usize>| {
            let distances = range.map(|index| (index, chord.distance_to(points[index])));
            distances.max_by(|a, b| a.1.total_cmp(&b.1))
        };
        match farthest_in(start + 1..end) {
            Some((mut split, distance)) if distance > tolerance => {
                if depth >= FREE_SPLITS {
                    let quarter = (end - start) / 4;
                    split =
                        farthest_in(start + 1 + quarter..end - quarter).map_or(split, |it| it.0);
                }
                sections.extend([end, split].map(|end| Section { end, depth: depth + 1 }));
            }
            _ => {
                kept.push(points[end]);
                start = end;
            }
        }
    }
    kept.dedup();
    kept
}

/// A part of the line that is still to be simplified.
struct Section {
    end: usize,
    depth: usize,
}
