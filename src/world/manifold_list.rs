//! The manifolds of one run, which hold the user's data for each contact point.
//!
//! This is compiled in the user's crate, perhaps without optimisation, so its loops are plain.

use alloc::vec::Vec;

use super::memory::RunMemory;
use super::pair::Pair;
use crate::buffers::{clone_fields, prefetch, reserve_for};
use crate::math::rows::Rows;
use crate::math::simd::WIDTH;
use crate::math::{Real, Vec2};
use crate::query::reuse::{Frame, Patch};
use crate::query::{ManifoldSet, Queue};
use crate::shape::ShapeRef;

/// What is stored for a run, apart from its pairs.
pub(super) struct RunStore<T: Real, D> {
    /// By contact.
    pub(super) manifolds: Vec<ManifoldSet<T, D>>,
    pub(super) memory: RunMemory<T>,
}

clone_fields!(RunStore<T: Real, D: Clone> { manifolds, memory });

impl<T: Real, D> Default for RunStore<T, D> {
    fn default() -> Self {
        Self { manifolds: Vec::new(), memory: RunMemory::default() }
    }
}

/// The manifolds of a run's contacts, with the type of the user's data hidden.
pub(super) trait ManifoldList<T: Real> {
    /// Gives a contact no points. It is the next after the last, or one that was used before.
    fn open(&mut self, contact: usize);
    /// Starts to fetch some contacts from memory.
    fn prefetch(&self, contacts: &[u16]);
    /// Starts to fetch the manifolds of a concave pair.
    fn prefetch_parts(&self, contact: usize);
    /// Takes the new points of those of eight convex pairs whose bits are set, and carries their
    /// data over.
    fn set(&mut self, contacts: &[u16; WIDTH], lanes: u32, results: &Queue<T>);
    /// Moves the points of those of eight convex pairs whose bits are set. The rows are their patches.
    fn carry(&mut self, pairs: &[Pair; WIDTH], lanes: u32, patches: &[Rows<T>; 3]);
    /// Computes a concave pair, anchors its points in `frame` if there is one, and returns their
    /// least separation.
    fn update_parts<'a>(
        &mut self,
        contact: usize,
        shapes: &[ShapeRef<'a, T>; 2],
        margin: T,
        frame: Option<&Frame<T>>,
    ) -> T;
    /// Frees the manifolds of a concave pair that has nothing near, and returns whether it did.
    fn free_if_idle(&mut self, contact: usize) -> bool;
    /// Carries the points of a concave pair, and returns their least separation; `None` if one has
    /// left the margin.
    fn carry_parts(&mut self, contact: usize, frame: &Frame<T>, margin: T) -> Option<T>;
    /// Keeps those manifolds of a contact whose normal and least separation pass a test.
    fn retain(&mut self, contact: usize, keep: &mut dyn FnMut(Vec2<T>, T) -> bool);
}

impl<T: Real, D: Copy + Default> ManifoldList<T> for Vec<ManifoldSet<T, D>> {
    fn open(&mut self, contact: usize) {
        if let Some(set) = self.get_mut(contact) {
            return set.clear();
        }
        reserve_for(self, contact + 1);
        self.push(ManifoldSet::empty());
    }

    fn prefetch(&self, contacts: &[u16]) {
        contacts.iter().for_each(|&contact| prefetch(&self[usize::from(contact)]));
    }

    fn prefetch_parts(&self, contact: usize) {
        self[contact].parts.iter().for_each(|parts| parts.prefetch());
    }

    fn set(&mut self, contacts: &[u16; WIDTH], mut lanes: u32, results: &Queue<T>) {
        let sets = self.as_mut_slice();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % WIDTH;
            sets[contacts[lane] as usize].set(&results.manifold(lane), results.margin(lane));
            lanes &= lanes - 1;
        }
    }

    fn carry(&mut self, pairs: &[Pair; WIDTH], mut lanes: u32, patches: &[Rows<T>; 3]) {
        let (sets, [first, second, rest]) = (self.as_mut_slice(), patches);
        let mut carry = |lane: usize| {
            let patch = Patch::from_rows([first[lane], second[lane], rest[lane]]);
            sets[pairs[lane].contact as usize].single.move_to(&patch);
        };
        // A loop of a known length takes half the instructions.
        if lanes + 1 == 1 << WIDTH {
            return (0..WIDTH).for_each(carry);
        }
        while lanes != 0 {
            carry(lanes.trailing_zeros() as usize % WIDTH);
            lanes &= lanes - 1;
        }
    }

    fn update_parts<'a>(
        &mut self,
        contact: usize,
        &[a, b]: &[ShapeRef<'a, T>; 2],
        margin: T,
        frame: Option<&Frame<T>>,
    ) -> T {
        let set = &mut self[contact];
        set.update_parts(a, b, margin);
        if let (Some(parts), Some(frame)) = (&mut set.parts, frame) {
            parts.anchor(frame);
        }
        set.as_slice().iter().fold(T::INFINITY, |least, it| least.vmin(it.separation()))
    }

    fn free_if_idle(&mut self, contact: usize) -> bool {
        self[contact].parts.take_if(|parts| parts.is_idle()).is_some()
    }

    fn carry_parts(&mut self, contact: usize, frame: &Frame<T>, margin: T) -> Option<T> {
        self[contact].parts.as_mut()?.carry(frame, margin)
    }

    fn retain(&mut self, contact: usize, keep: &mut dyn FnMut(Vec2<T>, T) -> bool) {
        self[contact].retain(|manifold| keep(manifold.normal().into(), manifold.separation()));
    }
}
