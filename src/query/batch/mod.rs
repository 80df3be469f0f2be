//! Manifolds for many pairs: those of one kind wait in a queue until they fill the lanes.

mod queue;

use core::marker::PhantomData;

use super::manifolds::Manifolds;
use crate::cache::CachedEdge;
use crate::contact::{RawManifold, Witness};
use crate::convex::Kind;
use crate::fast::points;
use crate::math::rows::row;
use crate::math::simd::WIDTH;
use crate::math::{Real, check};
use crate::pair::{self, Ordered, Route};
use crate::shape::{Placed, ShapeRef};
use queue::{Kernel, LaidOut, Polygons, Queue};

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
    let (mut queues, margin) = (Queues::EMPTY, check::finite_allowance(margin));
    let mut batch = Batch::new(&mut queues, InPlace(PhantomData));
    for (a, b, manifolds) in pairs {
        match manifolds.reuse {
            Some(_) => manifolds.update_alone(&{ a }, &{ b }, margin),
            None => batch.push(a, b, margin, manifolds),
        }
    }
    batch.finish();
}

/// Where a batch puts its results.
pub(crate) trait Sink<T: Real> {
    /// Names a pair while it waits.
    type Target;

    fn cached_edge(&self, target: &Self::Target) -> CachedEdge;
    /// Takes the points that are within `margin`, and the edge to cache if the kernel has one.
    fn set(
        &mut self,
        target: Self::Target,
        manifold: &RawManifold<T>,
        margin: T,
        edge: Option<CachedEdge>,
    );
    /// As [`set`](Self::set), for a pair that never has two points.
    fn set_point(&mut self, target: Self::Target, witness: &Witness<T>, margin: T);
    /// Computes a pair that has no queue.
    fn update_alone<'a>(
        &mut self,
        target: Self::Target,
        a: &Placed<'a, T>,
        b: &Placed<'a, T>,
        margin: T,
    );
}

/// Writes each result straight to its [`Manifolds`].
struct InPlace<'m, D>(PhantomData<&'m D>);

impl<'m, T: Real, D: Copy + Default> Sink<T> for InPlace<'m, D> {
    type Target = &'m mut Manifolds<T, D>;

    #[inline(always)]
    fn cached_edge(&self, target: &Self::Target) -> CachedEdge {
        target.cache.reference
    }

    #[inline(always)]
    fn set(
        &mut self,
        target: Self::Target,
        manifold: &RawManifold<T>,
        margin: T,
        edge: Option<CachedEdge>,
    ) {
        target.set.set(manifold, margin);
        if let Some(edge) = edge {
            target.cache.reference = edge;
        }
    }

    #[inline(always)]
    fn set_point(&mut self, target: Self::Target, witness: &Witness<T>, margin: T) {
        target.set.set_point(witness, margin);
    }

    #[inline(always)]
    fn update_alone<'a>(
        &mut self,
        target: Self::Target,
        a: &Placed<'a, T>,
        b: &Placed<'a, T>,
        margin: T,
    ) {
        target.update_alone(a, b, margin);
    }
}

/// One queue for each kernel. They are large, so batches that follow each other share them.
pub(crate) struct Queues<'a, T: Real> {
    by_kernel: [Queue<T>; Kernel::ALL.len()],
    polygons: Polygons<'a, T>,
}

impl<T: Real> Queues<'_, T> {
    pub(crate) const EMPTY: Self = Self {
        by_kernel: [Queue::EMPTY; Kernel::ALL.len()],
        polygons: [[LaidOut::NONE; 2]; WIDTH],
    };
}

/// The queues, and the pairs that wait in them.
pub(crate) struct Batch<'q, 'a, T: Real, S: Sink<T>> {
    queues: &'q mut Queues<'a, T>,
    targets: [[Option<S::Target>; WIDTH]; Kernel::ALL.len()],
    pub(crate) sink: S,
}

impl<'q, 'a, T: Real, S: Sink<T>> Batch<'q, 'a, T, S> {
    #[inline]
    pub(crate) fn new(queues: &'q mut Queues<'a, T>, sink: S) -> Self {
        let targets = [const { [const { None }; WIDTH] }; Kernel::ALL.len()];
        Self { queues, targets, sink }
    }

    /// `margin` must be finite. The target is up to date once [`Batch::finish`] returns.
    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        a: Placed<'a, T>,
        b: Placed<'a, T>,
        margin: T,
        target: S::Target,
    ) {
        let (ShapeRef::Convex(convex_a), ShapeRef::Convex(convex_b)) = (&a.0, &b.0) else {
            return self.sink.update_alone(target, &{ a }, &{ b }, margin);
        };
        let pair = Ordered::new(convex_a, convex_b);
        let kernel = match pair.route() {
            // Two circles take less time than their way into the lanes and back.
            Route::Points => {
                return self.sink.set_point(target, &points::circles(&pair.pose()), margin);
            }
            Route::SegmentPoint(segment) => {
                let cores = [row(segment.start, segment.end), row(segment.normal, segment.normal)];
                self.queues.by_kernel[Kernel::SegmentPoint as usize].set_cores(cores);
                Kernel::SegmentPoint
            }
            Route::RectanglePoint(half) => {
                self.queues.by_kernel[Kernel::RectanglePoint as usize].set_cores([row(half, half)]);
                Kernel::RectanglePoint
            }
            Route::Segments(a, b) => {
                let cores = [row(a.start, a.end), row(a.normal, b.normal), row(b.start, b.end)];
                self.queues.by_kernel[Kernel::Segments as usize].set_cores(cores);
                Kernel::Segments
            }
            Route::Rectangles(a, b) => {
                self.queues.by_kernel[Kernel::Rectangles as usize].set_cores([row(a, b)]);
                Kernel::Rectangles
            }
            Route::Polygons(..) | Route::SmallCores => {
                let kinds: [Kind<T>; 2] = [pair.a.kind, pair.b.kind];
                self.queues.by_kernel[Kernel::Polygons as usize].set_polygons(
                    &mut self.queues.polygons,
                    kinds,
                    self.sink.cached_edge(&target),
                );
                Kernel::Polygons
            }
            Route::PolygonPoint(polygon) => {
                let witness = pair::polygon_and_point(polygon, &pair.pose());
                return self.sink.set_point(target, &witness.swapped_if(pair.is_swapped), margin);
            }
            Route::General => {
                return self.sink.update_alone(target, &{ a }, &{ b }, margin);
            }
        };
        let lane = self.queues.by_kernel[kernel as usize].push(&pair, margin);
        self.targets[kernel as usize][lane] = Some(target);
        if lane + 1 == WIDTH {
            self.flush(kernel);
        }
    }

    /// Runs the queues that are not full.
    #[inline(never)]
    pub(crate) fn finish(&mut self) {
        for kernel in Kernel::ALL {
            if self.targets[kernel as usize][0].is_some() {
                self.flush(kernel);
            }
        }
    }

    /// Runs one queue, and hands out its results.
    #[inline(never)]
    fn flush(&mut self, kernel: Kernel) {
        let queue = &mut self.queues.by_kernel[kernel as usize];
        queue.run(kernel, &self.queues.polygons);
        let targets = self.targets[kernel as usize].iter_mut().map_while(Option::take).enumerate();
        if matches!(kernel, Kernel::SegmentPoint | Kernel::RectanglePoint) {
            return targets.for_each(|(lane, target)| {
                self.sink.set_point(target, &queue.witness(lane), queue.margin(lane))
            });
        }
        if kernel == Kernel::Polygons {
            return targets.for_each(|(lane, target)| {
                self.sink.set(
                    target,
                    &queue.manifold(lane),
                    queue.margin(lane),
                    Some(queue.cached_edge(lane)),
                )
            });
        }
        for (lane, target) in targets {
            self.sink.set(target, &queue.manifold(lane), queue.margin(lane), None);
        }
    }
}
