//! Where the pairs of a batch wait until they fill the lanes.

use super::edges::{FacingEdges, LaidOut};
use super::kernels::{Block, Kernel, Operand};
use super::results::Results;
use crate::cache::CachedEdge;
use crate::compiled::compile_once;
use crate::math::Real;
use crate::math::rows::each_lane;
use crate::math::simd::WIDTH;
use crate::pair;

compile_once!(Queue::<T>::run);

/// Up to eight pairs of one kernel. Lanes past `len` hold old pairs.
#[derive(Clone, Copy)]
pub(super) struct Queue<T: Real> {
    pub(super) a: [Operand<T>; WIDTH],
    pub(super) b: [Operand<T>; WIDTH],
    pub(super) len: usize,
}

/// What the queue of [`Kernel::Polygons`] needs besides.
pub(super) struct Polygons<'a, T> {
    pub(super) cores: [[LaidOut<'a, T>; 2]; WIDTH],
    pub(super) cached: [CachedEdge; WIDTH],
    edges: [FacingEdges<T>; WIDTH],
}

impl<T: Real> Polygons<'_, T> {
    pub(super) const EMPTY: Self = Self {
        cores: [[LaidOut::NONE; 2]; WIDTH],
        cached: [CachedEdge::NONE; WIDTH],
        edges: [FacingEdges::NONE; WIDTH],
    };
}

impl<T: Real> Queue<T> {
    pub(super) const EMPTY: Self =
        Self { a: [Operand::EMPTY; WIDTH], b: [Operand::EMPTY; WIDTH], len: 0 };

    /// Computes the pairs, of which there is at least one.
    #[inline(never)]
    pub(super) fn run(
        &self,
        kernel: Kernel,
        margin: T,
        polygons: &mut Polygons<T>,
        out: &mut Results<T>,
    ) {
        let lanes = (1 << self.len) - 1;
        let block = Block { a: self.a.each_ref(), b: self.b.each_ref(), margin, lanes };
        if kernel != Kernel::Polygons {
            block.compute(kernel, &[&FacingEdges::NONE; WIDTH], out);
            return;
        }

        // These are the steps of `sat::manifold`, each for all pairs, so that no branch waits for one.
        let (cores, cached) = (LaidOut::of_pairs(&polygons.cores, self.len), &mut polygons.cached);
        let before = *cached;
        let guessed =
            (0..WIDTH).fold(0, |bits, lane| bits | u32::from(before[lane].is_worth_trying) << lane);
        let mut far = block.find_reference_edges(&cores, lanes & !guessed, cached);
        let edges = &mut polygons.edges;
        for lane in each_lane(lanes & !far) {
            edges[lane] = FacingEdges::for_now(cores[lane], cached[lane].id, &block.pose(lane));
        }
        let proof = block.compute(kernel, &edges.each_ref(), out);
        far |= guessed & proof.far;
        out.clear(far);
        for lane in each_lane(lanes & !far & (!proof.exact | (guessed & !proof.best))) {
            let ([a, b], pose) = (cores[lane], block.pose(lane));
            cached[lane] = before[lane];
            let manifold = pair::small_manifold(a, b, &pose, margin, &mut cached[lane]);
            block.store_lane(lane, &manifold, out);
        }
    }
}
