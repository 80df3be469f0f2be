//! Manifolds for many pairs: those of one kind wait in a queue until they fill the lanes.

mod closed_forms;
mod polygons;
mod queue;

use super::Manifolds;
use super::convex::{Ordered, Points, Route};
use crate::fast::{points, sat};
use crate::math::rows::row;
use crate::math::{Pose, Real, check};
use crate::shape::{Place, Placed, Shape, ShapeRef, if_common};
use closed_forms::{ClosedForms, Kernel};
use polygons::Polygons;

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
    let mut batch = Batch::new(margin);
    for (a, b, manifolds) in pairs {
        batch.push(a, b, manifolds);
    }
    batch.finish();
}

/// One queue for each kind of pair.
pub(crate) struct Batch<'a, 'm, T: Real, D> {
    margin: T,
    capsule_circles: ClosedForms<'m, T, D>,
    box_circles: ClosedForms<'m, T, D>,
    capsules: ClosedForms<'m, T, D>,
    boxes: ClosedForms<'m, T, D>,
    polygons: Polygons<'a, 'm, T, D>,
}

impl<'a, 'm, T: Real, D: Copy + Default> Batch<'a, 'm, T, D> {
    #[inline(always)]
    pub(crate) fn new(margin: T) -> Self {
        let margin = check::finite_allowance(margin);
        Self {
            margin,
            capsule_circles: ClosedForms::new(Kernel::SegmentPoint, margin),
            box_circles: ClosedForms::new(Kernel::RectanglePoint, margin),
            capsules: ClosedForms::new(Kernel::Segments, margin),
            boxes: ClosedForms::new(Kernel::Rectangles, margin),
            polygons: Polygons::new(margin),
        }
    }

    /// [`Batch::push`] for stored shapes. It is fastest if pairs of one kind come together.
    #[inline(always)]
    pub(crate) fn push_shapes(
        &mut self,
        [shape_a, shape_b]: [&'a Shape<T>; 2],
        [at_a, at_b]: [Pose<T>; 2],
        out: &'m mut Manifolds<T, D>,
    ) {
        if_common!(shape_a, a => if_common!(shape_b, b => {
            return self.push(a.at(at_a), b.at(at_b), out);
        }));
        self.push_uncommon(shape_a.at(at_a), shape_b.at(at_b), out);
    }

    #[inline(never)]
    fn push_uncommon(&mut self, a: Placed<'a, T>, b: Placed<'a, T>, out: &'m mut Manifolds<T, D>) {
        self.push(a, b, out);
    }

    /// The manifolds are up to date once [`Batch::finish`] returns.
    #[inline(always)]
    fn push(&mut self, a: Placed<'a, T>, b: Placed<'a, T>, manifolds: &'m mut Manifolds<T, D>) {
        let (ShapeRef::Convex(convex_a), ShapeRef::Convex(convex_b)) = (&a.0, &b.0) else {
            return update_alone(manifolds, a, b, self.margin);
        };
        let pair = Ordered::new(convex_a, convex_b);
        match pair.route() {
            // Two circles take less time than their way into the lanes and back.
            Route::Points => {
                manifolds.set(Points::One(points::circles(&pair.frame())), self.margin)
            }
            Route::SegmentPoint(rod) => {
                let cores = [row(rod.start, rod.end), row(rod.normal, rod.normal)];
                self.capsule_circles.push(&pair, cores, manifolds);
            }
            Route::RectanglePoint(half) => {
                self.box_circles.push(&pair, [row(half, half)], manifolds)
            }
            Route::Segments(a, b) => {
                let cores = [row(a.start, a.end), row(a.normal, b.normal), row(b.start, b.end)];
                self.capsules.push(&pair, cores, manifolds);
            }
            Route::Rectangles(a, b) => self.boxes.push(&pair, [row(a, b)], manifolds),
            Route::Polygons(..) | Route::SmallCores if !pair.is_swapped => {
                self.polygons.push(&pair, manifolds)
            }
            Route::PolygonPoint(polygon) => {
                let frame = pair.frame();
                let witness = frame.witness_of_point(sat::point(polygon, frame.origin_b()));
                manifolds.set(Points::One(witness.swapped_if(pair.is_swapped)), self.margin);
            }
            _ => update_alone(manifolds, a, b, self.margin),
        }
    }

    /// Runs the queues that are not full.
    pub(crate) fn finish(&mut self) {
        let Self { capsule_circles, box_circles, capsules, boxes, polygons, .. } = self;
        for queue in [capsule_circles, box_circles, capsules, boxes] {
            queue.flush();
        }
        polygons.flush();
    }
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
