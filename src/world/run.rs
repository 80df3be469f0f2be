//! A run of neighbouring cells: what each step of the narrowphase works on.

use super::memory::{Cells, RunMemory};
use super::pairs::Pair;
use super::registry::Registry;
use crate::contact::RawManifold;
use crate::math::rows::Rows;
use crate::math::{Real, Transform, Vec2};
use crate::query::reuse::Frame;
use crate::shape::ShapeRef;

/// Cells are counted from the start of the run.
pub(super) struct Run<'w, 'r, T: Real> {
    pub(super) registry: &'w Registry<T>,
    pub(super) pairs: &'r mut [Pair],
    pub(super) memory: &'r mut RunMemory<T>,
    pub(super) manifolds: &'r mut dyn ManifoldList<T>,
}

impl<T: Real> Run<'_, '_, T> {
    /// The poses of a cell's colliders.
    #[inline(always)]
    pub(super) fn poses(&self, cell: usize) -> [Transform<T>; 2] {
        let [a, b] = self.pairs[cell].slots();
        [self.registry.poses[a as usize], self.registry.poses[b as usize]].map(Transform::from_row)
    }
}

/// What a kernel found for a convex pair.
#[derive(Clone, Copy)]
pub(super) struct Computed<T> {
    pub(super) manifold: RawManifold<T>,
    pub(super) margin: T,
    pub(super) cell: usize,
}

/// The manifolds of a run's cells, with the type of the user's data hidden.
pub(super) trait ManifoldList<T: Real> {
    /// Reads a little of each cache line of the cells' manifolds.
    fn prefetch(&self, cells: &Cells);
    /// Forgets a cell's points.
    fn clear(&mut self, cell: usize);
    /// Takes the new points of convex pairs, and carries their data over.
    fn set(&mut self, computed: &[Computed<T>]);
    /// Moves the points of those of eight convex pairs whose bits are set. The rows are their patches.
    fn carry(&mut self, first_cell: usize, lanes: u32, patches: &[Rows<T>; 3]);
    /// Computes a concave pair, anchors its points in `frame` if there is one, and returns their
    /// least separation.
    fn update_parts<'a>(
        &mut self,
        cell: usize,
        shapes: &[ShapeRef<'a, T>; 2],
        margin: T,
        frame: Option<&Frame<T>>,
    ) -> T;
    /// Carries the points of a concave pair, and returns their least separation; `None` if one has
    /// left the margin.
    fn carry_parts(&mut self, cell: usize, frame: &Frame<T>, margin: T) -> Option<T>;
    /// Keeps those manifolds of a cell whose normal and least separation pass a test.
    fn retain(&mut self, cell: usize, keep: &mut dyn FnMut(Vec2<T>, T) -> bool);
}
