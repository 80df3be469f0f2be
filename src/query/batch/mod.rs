//! Manifolds for many pairs: those of one kind wait in a queue until they fill the lanes.

mod edges;
mod kernels;
mod queue;
mod results;

use super::manifolds::Manifolds;
use crate::contact::{RawManifold, Witness};
use crate::fast::points;
use crate::math::simd::WIDTH;
use crate::math::{Real, check};
use crate::pair::{self, Ordered, Route};
use crate::shape::{Placed, ShapeRef};
pub(crate) use edges::{FacingEdges, LaidOut};
pub(crate) use kernels::{Block, Kernel, Operand, columns};
use queue::{Polygons, Queue};
pub(crate) use results::Results;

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
    let mut batch = Batch {
        queues: [Queue::EMPTY; Kernel::ALL.len()],
        polygons: Polygons::EMPTY,
        results: Results::EMPTY,
        targets: [const { [const { None }; WIDTH] }; Kernel::ALL.len()],
        margin: check::finite_allowance(margin),
    };
    for (a, b, manifolds) in pairs {
        batch.push(a, b, manifolds);
    }
    for kernel in Kernel::ALL {
        if batch.queues[kernel as usize].len > 0 {
            batch.flush(kernel);
        }
    }
}

/// A queue for each kernel, and the manifolds of the pairs that wait in it.
struct Batch<'a, 'm, T: Real, D> {
    queues: [Queue<T>; Kernel::ALL.len()],
    polygons: Polygons<'a, T>,
    results: Results<T>,
    targets: [[Option<&'m mut Manifolds<T, D>>; WIDTH]; Kernel::ALL.len()],
    margin: T,
}

impl<'a, 'm, T: Real, D: Copy + Default> Batch<'a, 'm, T, D> {
    #[inline(always)]
    fn push(&mut self, a: Placed<'a, T>, b: Placed<'a, T>, target: &'m mut Manifolds<T, D>) {
        let margin = self.margin;
        let (ShapeRef::Convex(convex_a), ShapeRef::Convex(convex_b), None) =
            (&a.0, &b.0, &target.reuse)
        else {
            return target.update_alone(&{ a }, &{ b }, margin);
        };
        let pair = Ordered::new(convex_a, convex_b);
        let route = pair.route();
        // These two take less time than their way into the lanes and back.
        match route {
            Route::Points => return target.set.set_point(&points::circles(&pair.pose()), margin),
            Route::PolygonPoint(polygon) => {
                let witness = pair::polygon_and_point(polygon, &pair.pose());
                return target.set.set_point(&witness.swapped_if(pair.is_swapped), margin);
            }
            _ => {}
        }
        let Some(kernel) = Kernel::of(&route) else {
            return target.update_alone(&{ a }, &{ b }, margin);
        };
        let queue = &mut self.queues[kernel as usize];
        let lane = queue.len % WIDTH;
        queue.a[lane].set(convex_a);
        queue.b[lane].set(convex_b);
        queue.len += 1;
        if kernel == Kernel::Polygons {
            self.polygons.cores[lane][0].set(convex_a.kind);
            self.polygons.cores[lane][1].set(convex_b.kind);
            self.polygons.cached[lane] = target.cache.reference;
        }
        self.targets[kernel as usize][lane] = Some(target);
        if lane + 1 == WIDTH {
            self.flush(kernel);
        }
    }

    /// Runs one queue, and hands out its results.
    #[inline(never)]
    fn flush(&mut self, kernel: Kernel) {
        let Self { queues, polygons, results, margin, .. } = self;
        queues[kernel as usize].run(kernel, *margin, polygons, results);
        queues[kernel as usize].len = 0;
        let targets = self.targets[kernel as usize].iter_mut().map_while(Option::take).enumerate();
        if kernel.has_one_point() {
            for (lane, target) in targets {
                let RawManifold { normal, points: [point, _], .. } = results.manifold(lane);
                target.set.set_point(&Witness { normal, point, converged: true }, *margin);
            }
        } else {
            for (lane, target) in targets {
                target.set.set_first(&results.manifold(lane), results.len(lane));
                if kernel == Kernel::Polygons {
                    target.cache.reference = polygons.cached[lane];
                }
            }
        }
    }
}
