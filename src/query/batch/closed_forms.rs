//! The queue for circles, capsules and boxes, whose whole kernel runs on eight pairs at once.

use fearless_simd::Simd;

use super::queue::Queue;
use crate::fast::{boxes, points, segments};
use crate::math::rows::{Row, gather, vectors};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Mask, Real};
use crate::query::Manifolds;
use crate::query::convex::Ordered;
use crate::shape::Rod;

/// The routes that have a closed form.
#[derive(Clone, Copy)]
pub(super) enum Kernel {
    SegmentPoint,
    RectanglePoint,
    Segments,
    Rectangles,
}

/// Up to eight pairs for one kernel.
pub(super) struct ClosedForms<'m, T: Real, D> {
    kernel: Kernel,
    queue: Queue<'m, T, D>,
    /// The numbers that describe the two cores, as the kernel reads them.
    cores: [[Row<T>; WIDTH]; 3],
}

impl<'m, T: Real, D: Copy + Default> ClosedForms<'m, T, D> {
    pub(super) fn new(kernel: Kernel, margin: T) -> Self {
        Self { kernel, queue: Queue::new(margin), cores: [[[T::ONE; 4]; WIDTH]; 3] }
    }

    #[inline(always)]
    pub(super) fn push<const ROWS: usize>(
        &mut self,
        pair: &Ordered<T>,
        cores: [Row<T>; ROWS],
        target: &'m mut Manifolds<T, D>,
    ) {
        let lane = self.queue.push(pair, target);
        for (rows, core) in self.cores.iter_mut().zip(cores) {
            rows[lane] = core;
        }
        if self.queue.len == WIDTH {
            self.flush();
        }
    }

    #[inline(never)]
    pub(super) fn flush(&mut self) {
        if self.queue.len > 0 {
            with_simd!(simd => self.run(simd));
            self.queue.len = 0;
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) {
        let Self { kernel, queue, cores } = self;
        let (limit, margin) = (queue.margin, T::Wide::splat(simd, queue.margin));
        match kernel {
            Kernel::SegmentPoint => {
                let ([start, end], [normal, _]) =
                    (gather(simd, &cores[0]), gather(simd, &cores[1]));
                let frame = queue.frames(simd);
                let closest = points::segment(Rod { start, end, normal }, frame.origin_b());
                queue.store_one(simd, frame.witness_of_point(closest));
            }
            Kernel::RectanglePoint => {
                let ([half, _], frame) = (gather(simd, &cores[0]), queue.frames(simd));
                queue.store_one(
                    simd,
                    frame.witness_of_point(points::rectangle(half, frame.origin_b())),
                );
            }
            Kernel::Segments => {
                let [ends_a, normals, ends_b] =
                    [gather(simd, &cores[0]), gather(simd, &cores[1]), gather(simd, &cores[2])];
                let a = Rod { start: ends_a[0], end: ends_a[1], normal: normals[0] };
                let b = Rod { start: ends_b[0], end: ends_b[1], normal: normals[1] };
                match segments::patch(a, b, &queue.frames(simd), margin) {
                    Some(patch) => queue.store_two(patch),
                    None => queue.store_none(),
                }
            }
            Kernel::Rectangles => {
                let ([half_a, half_b], frame) = (gather(simd, &cores[0]), queue.frames(simd));
                let Some(stretch) = boxes::stretch(half_a, half_b, &frame, margin) else {
                    return queue.store_none();
                };
                queue.finish_alone((!stretch.is_exact).bits(), |lane, frame, _| {
                    let [half_a, half_b] = vectors(cores[0][lane]);
                    boxes::patch_at_corners(half_a, half_b, frame, limit)
                });
                queue.store_two(stretch.patch(&frame, margin));
            }
        }
    }
}
