//! The column of manifolds, which hold the user's data for each contact point.
//!
//! This is compiled in the user's crate, perhaps without optimisation, so its loops are plain.

use alloc::vec::Vec;

use crate::buffers::prefetch;
use crate::math::rows::Rows;
use crate::math::simd::WIDTH;
use crate::math::{Real, Vec2};
use crate::query::reuse::{Frame, Patch};
use crate::query::{ManifoldSet, Results};
use crate::shape::ShapeRef;
use crate::world::pairs::{Columns, Move, resize_exact};

/// The manifolds by cell, or some neighbouring ones. Those of a pair with no points are empty.
pub(crate) struct Sets<'w, T: Real, D>(pub(crate) &'w mut [ManifoldSet<T, D>]);

/// The whole column, as it follows the table's keys.
pub(crate) struct Column<'w, T: Real, D> {
    pub(crate) sets: &'w mut Vec<ManifoldSet<T, D>>,
    /// Makes the manifolds of a gap. A column that only shrinks needs none.
    pub(crate) empty: fn() -> ManifoldSet<T, D>,
}

impl<T: Real, D> Columns for Column<'_, T, D> {
    fn resize(&mut self, cells: usize) {
        resize_exact(self.sets, cells, self.empty);
    }

    fn follow(&mut self, moves: &[Move]) {
        for step in moves {
            self.sets.swap(step.from as usize, step.to as usize);
        }
    }
}

/// [`Sets`], with the type of the user's data hidden.
pub(crate) trait ManifoldList<T: Real> {
    /// Drops a cell's points, and frees its memory.
    fn empty(&mut self, cell: usize);
    /// Starts to fetch those of 64 cells whose bits are set from memory.
    fn prefetch(&self, first: usize, bits: u64);
    /// Starts to fetch the memory of a concave pair, whose points may be carried by up to `reuse`.
    fn prefetch_parts(&self, cell: usize, reuse: T);
    /// Takes the new points of those of eight convex pairs whose bits are set, and carries their
    /// data over.
    fn set(&mut self, cells: &[u32; WIDTH], lanes: u32, results: &Results<T>);
    /// Moves the points of those of eight convex pairs whose bits are set. The rows are their patches.
    fn carry(&mut self, cells: &[u32; WIDTH], lanes: u32, patches: &[Rows<T>; 3]);
    /// Computes a concave pair, anchors its points in `frame` if there is one, and returns their
    /// least separation. If nothing is near, it frees the pair's memory and returns `None`.
    fn update_parts<'a>(
        &mut self,
        cell: usize,
        shapes: &[ShapeRef<'a, T>; 2],
        margin: T,
        frame: Option<&Frame<T>>,
    ) -> Option<T>;
    /// Carries the points of a concave pair, and returns their least separation; `None` if one has
    /// left the margin.
    fn carry_parts(&mut self, cell: usize, frame: &Frame<T>, margin: T) -> Option<T>;
    /// Keeps those manifolds of a cell whose normal and least separation pass a test.
    fn retain(&mut self, cell: usize, keep: &mut dyn FnMut(Vec2<T>, T) -> bool);
}

/// Visits the lanes whose bits are set.
#[inline(always)]
fn each_of(mut lanes: u32, mut visit: impl FnMut(usize)) {
    // A loop of a known length takes half the instructions.
    if lanes + 1 == 1 << WIDTH {
        for lane in 0..WIDTH {
            visit(lane);
        }
        return;
    }
    while lanes != 0 {
        visit(lanes.trailing_zeros() as usize % WIDTH);
        lanes &= lanes - 1;
    }
}

impl<T: Real, D: Copy + Default> ManifoldList<T> for Sets<'_, T, D> {
    fn empty(&mut self, cell: usize) {
        (self.0[cell].parts, self.0[cell].single.len) = (None, 0);
    }

    fn prefetch(&self, first: usize, mut bits: u64) {
        while bits != 0 {
            prefetch(&self.0[first + bits.trailing_zeros() as usize]);
            bits &= bits - 1;
        }
    }

    fn prefetch_parts(&self, cell: usize, reuse: T) {
        match &self.0[cell].parts {
            Some(parts) if reuse > T::ZERO => parts.prefetch_for_carry(),
            Some(parts) => parts.prefetch_for_update(),
            None => {}
        }
    }

    fn set(&mut self, cells: &[u32; WIDTH], lanes: u32, results: &Results<T>) {
        let sets = &mut *self.0;
        each_of(
            lanes,
            #[inline(always)]
            |lane| {
                sets[cells[lane] as usize].set_first(&results.manifold(lane), results.len(lane));
            },
        );
    }

    fn carry(&mut self, cells: &[u32; WIDTH], lanes: u32, patches: &[Rows<T>; 3]) {
        let (sets, [first, second, rest]) = (&mut *self.0, patches);
        each_of(
            lanes,
            #[inline(always)]
            |lane| {
                let patch = Patch::from_rows([first[lane], second[lane], rest[lane]]);
                sets[cells[lane] as usize].single.move_to(&patch);
            },
        );
    }

    fn update_parts<'a>(
        &mut self,
        cell: usize,
        &[a, b]: &[ShapeRef<'a, T>; 2],
        margin: T,
        frame: Option<&Frame<T>>,
    ) -> Option<T> {
        let set = &mut self.0[cell];
        set.update_parts(a, b, margin);
        set.parts.take_if(|parts| parts.is_idle());
        let parts = set.parts.as_mut()?;
        if let Some(frame) = frame {
            parts.anchor(frame);
        }
        Some(set.least_separation())
    }

    fn carry_parts(&mut self, cell: usize, frame: &Frame<T>, margin: T) -> Option<T> {
        self.0[cell].parts.as_mut()?.carry(frame, margin)
    }

    fn retain(&mut self, cell: usize, keep: &mut dyn FnMut(Vec2<T>, T) -> bool) {
        self.0[cell].retain(|manifold| keep(manifold.normal().into(), manifold.separation()));
    }
}
