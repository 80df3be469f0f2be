//! The order in which a run's pairs are computed: by the kinds of their shapes.
//!
//! In the order of the broadphase, every choice of kind would be a branch that is guessed wrong.

use core::mem;

use smallvec::SmallVec;

use super::Collider;
use super::narrow::RUN;
use crate::math::Real;
use crate::query::{Batch, Manifolds};
use crate::shape::CLASSES;

/// The end of a list.
const END: usize = usize::MAX;

/// Up to [`RUN`] pairs, as one linked list for each two classes of shape.
pub(super) struct Agenda<'w, T: Real, U, D> {
    first: [usize; CLASSES * CLASSES],
    jobs: SmallVec<[Job<'w, T, U, D>; RUN]>,
}

struct Job<'w, T: Real, U, D> {
    colliders: [&'w Collider<T, U>; 2],
    manifolds: Option<&'w mut Manifolds<T, D>>,
    next: usize,
}

impl<'w, T: Real, U, D: Copy + Default> Agenda<'w, T, U, D> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { first: [END; CLASSES * CLASSES], jobs: SmallVec::new() }
    }

    /// Puts a pair at the front of its list.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        colliders @ [a, b]: [&'w Collider<T, U>; 2],
        manifolds: &'w mut Manifolds<T, D>,
    ) {
        let first = &mut self.first[a.shape.class() * CLASSES + b.shape.class()];
        let next = mem::replace(first, self.jobs.len());
        self.jobs.push(Job { colliders, manifolds: Some(manifolds), next });
    }

    /// Updates the manifolds of every pair.
    pub(super) fn work_off(&mut self, margin: T) {
        let (mut batch, jobs) =
            (Batch::<T, dyn crate::query::ManifoldTarget<T>>::new(), &mut self.jobs[..]);
        for mut index in self.first {
            while let Some(Job { colliders: [a, b], manifolds, next }) = jobs.get_mut(index) {
                if let Some(manifolds) = manifolds.take() {
                    batch.push(a.placed(), b.placed(), margin, manifolds);
                }
                index = *next;
            }
        }
        batch.finish();
    }
}
