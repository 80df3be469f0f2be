//! Manifolds for many pairs: those of one kind wait in a queue until they fill the lanes.

mod closed_forms;
mod polygons;
mod queue;

use super::Manifolds;
use super::convex::{Ordered, Points, Route};
use crate::fast::sat;
use crate::math::{Real, check};
use crate::shape::{Body, Placed};
use closed_forms::{ClosedForms, Kernel};
use polygons::Polygons;
use queue::row;

/// Calls [`Manifolds::update`] for each pair, with the same bits but several times as fast.
///
/// Pairs may come in any order. They are grouped by kind and done eight at a time, apart from
/// those with a large polygon, a concave shape or a user's shape. Convex pairs allocate nothing.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let ball = Circle::new(1.0)?;
/// let poses = [Pose::IDENTITY, Pose::new([1.5, 0.0], 0.0)?, Pose::new([3.0, 0.0], 0.0)?];
/// let pairs = [[0, 1], [0, 2], [1, 2]];
/// let mut manifolds = vec![Manifolds::new(); pairs.len()];
/// let placed = |index: usize| ball.at(poses[index]);
/// let work = pairs.iter().zip(&mut manifolds).map(|(&[i, j], out)| (placed(i), placed(j), out));
/// query::update_manifolds(work, 0.0);
/// assert!(manifolds.iter().map(|pair| pair.len()).eq([1, 0, 1]));
/// # Ok::<(), Error>(())
/// ```
pub fn update_manifolds<'a, 'm, T: Real, D: Copy + Default + 'm>(
    pairs: impl IntoIterator<Item = (Placed<'a, T>, Placed<'a, T>, &'m mut Manifolds<T, D>)>,
    margin: T,
) {
    let margin = check::finite_allowance(margin);
    let mut circles = ClosedForms::new(Kernel::Points, margin);
    let mut capsule_circles = ClosedForms::new(Kernel::SegmentPoint, margin);
    let mut box_circles = ClosedForms::new(Kernel::RectanglePoint, margin);
    let mut capsules = ClosedForms::new(Kernel::Segments, margin);
    let mut boxes = ClosedForms::new(Kernel::Rectangles, margin);
    let mut polygons = Polygons::new(margin);

    for (a, b, manifolds) in pairs {
        let (Body::Convex(convex_a), Body::Convex(convex_b)) = (&a.0, &b.0) else {
            update_alone(manifolds, a, b, margin);
            continue;
        };
        let pair = Ordered::new(convex_a, convex_b);
        match pair.route() {
            Route::Points => circles.push(&pair, [], manifolds),
            Route::SegmentPoint(rod) => capsule_circles.push(
                &pair,
                [row(rod.start, rod.end), row(rod.normal, rod.normal)],
                manifolds,
            ),
            Route::RectanglePoint(half) => box_circles.push(&pair, [row(half, half)], manifolds),
            Route::Segments(a, b) => capsules.push(
                &pair,
                [row(a.start, a.end), row(a.normal, b.normal), row(b.start, b.end)],
                manifolds,
            ),
            Route::Rectangles(a, b) => boxes.push(&pair, [row(a, b)], manifolds),
            Route::Polygons(..) | Route::SmallCores if !pair.is_swapped => {
                polygons.push(&pair, manifolds)
            }
            Route::PolygonPoint(polygon) => {
                let frame = pair.frame();
                let witness = frame.witness_of_point(sat::point(polygon, frame.origin_b()));
                manifolds.set(Points::One(witness.swapped_if(pair.is_swapped)), margin);
            }
            _ => update_alone(manifolds, a, b, margin),
        }
    }
    for queue in [&mut circles, &mut capsule_circles, &mut box_circles, &mut capsules, &mut boxes] {
        queue.flush();
    }
    polygons.flush();
}

#[inline(never)]
fn update_alone<T: Real, D: Copy + Default>(
    manifolds: &mut Manifolds<T, D>,
    a: Placed<T>,
    b: Placed<T>,
    margin: T,
) {
    manifolds.update(a, b, margin);
}
