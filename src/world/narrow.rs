//! The narrowphase of an update: new manifolds for the pairs that changed, and whether they touch.

use super::Collider;
use super::agenda::Agenda;
use super::bounds::Bounds;
use super::page::{Page, State};
use super::slots::Slots;
use crate::broadphase::BoxPair;
use crate::math::Real;
use crate::query::{self, Manifolds};

/// Pairs are done this many at a time, so that they are still in the cache when they are judged.
pub(super) const RUN: usize = 512;
/// With fewer colliders, all that a run reads is in the cache already.
const LEAST_UNCACHED: usize = 4096;
/// With fewer pairs, waking other threads costs more than it saves.
#[cfg(feature = "parallel")]
pub(super) const LEAST_PARALLEL: usize = 16 * RUN;

/// Neighbouring pairs, which one thread does.
struct Run<'p, T: Real, D> {
    keys: &'p [BoxPair],
    states: &'p mut [State],
    manifolds: &'p mut [Manifolds<T, D>],
}

impl<T: Real, D: Copy + Default + Send + Sync> Page<T, D> {
    pub(super) fn collide<U: Send + Sync>(&mut self, slots: &Slots<T, U>, margin: T) {
        let Self { keys, states, manifolds, .. } = self;
        let collide =
            |((keys, states), manifolds)| Run { keys, states, manifolds }.collide(slots, margin);
        // One page is this long when a collider meets very many others.
        #[cfg(feature = "parallel")]
        if keys.len() >= LEAST_PARALLEL {
            use rayon::prelude::*;
            let runs = keys.par_chunks(RUN).zip(states.par_chunks_mut(RUN));
            return runs.zip(manifolds.par_chunks_mut(RUN)).for_each(collide);
        }
        keys.chunks(RUN)
            .zip(states.chunks_mut(RUN))
            .zip(manifolds.chunks_mut(RUN))
            .for_each(collide);
    }
}

impl<T: Real, D: Copy + Default> Run<'_, T, D> {
    fn collide<U>(self, slots: &Slots<T, U>, margin: T) {
        let Self { keys, states, manifolds } = self;
        let is_uncached = slots.len() >= LEAST_UNCACHED;
        if is_uncached {
            keys.iter()
                .filter(|&&key| slots.either_changed(key))
                .for_each(|key| slots.fetch(key.b()));
        }
        let mut agenda = Agenda::new();
        for ((&key, state), manifolds) in keys.iter().zip(&*states).zip(&mut *manifolds).rev() {
            if !state.is_sensor & slots.either_changed(key) {
                agenda.add(slots.both(key), manifolds);
            }
        }
        agenda.work_off(margin);
        drop(agenda);

        for ((&key, state), manifolds) in keys.iter().zip(states).zip(&*manifolds) {
            let is_settled = !state.is_sensor & (state.is_touching != manifolds.is_empty());
            if !is_settled && slots.either_changed(key) {
                state.is_touching = touches(*state, slots.both(key), manifolds, margin);
            }
        }
    }
}

/// Whether a pair touches now, as [`Touch`](super::Touch) defines it.
fn touches<T: Real, U, D>(
    before: State,
    [a, b]: [&Collider<T, U>; 2],
    manifolds: &Manifolds<T, D>,
    margin: T,
) -> bool {
    let (a, b) = (a.placed(), b.placed());
    if before.is_touching {
        // Half the padding, so that the pair's boxes are sure to overlap as long as it lasts.
        let rounding = (Bounds::of(a).padding + Bounds::of(b).padding) * T::HALF;
        query::distance(a, b) <= margin + rounding
    } else if before.is_sensor {
        query::intersects(a, b)
    } else {
        manifolds.iter().any(|manifold| manifold.separation() <= margin * T::HALF)
    }
}
