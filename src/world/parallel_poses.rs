//! Moving many colliders on several threads.

use alloc::vec::Vec;

use rayon::prelude::*;

use super::by_slot::BySlot;
use super::collider::{Collider, ColliderData};
use super::collider_list::SLOTS_AHEAD;
use super::handle::ColliderHandle;
use super::pipeline::Pipeline;
use super::registry::Move;
use crate::buffers::room;
use crate::compiled::compile_once;
use crate::math::{Pose, Real};

compile_once!(place::<T>, Pipeline::<T>::note_moves);

/// With fewer poses, waking other threads costs more than it saves.
pub(super) const LEAST_POSES: usize = 4096;

impl<T: Real> Pipeline<T> {
    /// [`Pipeline::set_poses`], where each thread moves the colliders in its own range of slots.
    pub(super) fn set_poses_in_parallel<U: Send>(
        &mut self,
        colliders: &mut BySlot<Collider<T, U>>,
        poses: &[(ColliderHandle, Pose<T>)],
    ) {
        let margin = self.registry.margin;
        let moves = room(&mut self.moves, rayon::current_num_threads(), Vec::new());
        colliders.par_ranges(moves.len()).zip(moves).for_each(|(mut range, moves)| {
            for (index, (handle, pose)) in poses.iter().enumerate() {
                if let Some((ahead, _)) = poses.get(index + SLOTS_AHEAD as usize)
                    && let Some(collider) = range.get_mut(ahead.0.slot)
                {
                    collider.data.prefetch_shape();
                }
                if let Some(collider) = range.get_mut(handle.0.slot) {
                    place(handle.0.slot, &mut collider.data, pose, margin, moves);
                }
            }
        });
        self.note_moves();
    }

    #[inline(never)]
    fn note_moves(&mut self) {
        for moves in self.moves.iter_mut() {
            moves.drain(..).for_each(|it| self.registry.note_move(it));
        }
    }
}

#[inline(never)]
fn place<T: Real>(
    slot: u32,
    data: &mut ColliderData<T>,
    &pose: &Pose<T>,
    margin: T,
    moves: &mut Vec<Move<T>>,
) {
    moves.extend(Move::make(slot, data, pose, margin));
}
