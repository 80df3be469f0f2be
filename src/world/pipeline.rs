//! All of a world that does not depend on the user's types, and the entry points that change it.

use alloc::vec::Vec;

use super::collider::ColliderData;
use super::colliders::{Bodies, Change, ColliderList, Exclusions, Member, Registry};
use super::events::{Event, SweptHit};
use super::handle::{BodyHandle, ColliderHandle};
use super::pairs::{Columns, Pairs, Weights};
use super::swept::Paths;
use super::update::Buffers;
use crate::Error;
use crate::broadphase::{PairFinder, SweepAndPrune};
use crate::buffers::{Scratch, clone_fields};
use crate::compiled::compile_for_games;
use crate::math::Real;

compile_for_games!(
    Pipeline::<T>::new,
    Pipeline::<T>::insert,
    Pipeline::<T>::remove,
    Pipeline::<T>::edit,
    Pipeline::<T>::set_settings,
    Pipeline::<T>::attach,
    Pipeline::<T>::set_bodies_collide,
    Pipeline::<T>::shrink_to_fit,
);

#[derive(Debug)]
pub(crate) struct Pipeline<T: Real> {
    pub(crate) registry: Registry<T>,
    pub(crate) bodies: Bodies<T>,
    pub(crate) exclusions: Exclusions,
    pub(super) finder: PairFinder,
    pub(super) paths: Paths<T>,
    pub(crate) pairs: Pairs<T>,
    pub(super) weights: Weights,
    pub(crate) pair_limit: usize,
    pub(crate) events: Vec<Event>,
    pub(crate) swept_hits: Vec<SweptHit<T>>,
    /// Whether `pairs` may name removed colliders.
    pub(crate) has_removals: bool,
    /// Whether an edit of a tile has marked the buried pairs since the last update.
    pub(super) has_woken_buried: bool,
    pub(super) buffers: Scratch<Buffers<T>>,
}

clone_fields!(Pipeline<T: Real> {
    registry, bodies, exclusions, finder, paths, pairs, weights, pair_limit, events, swept_hits,
    has_removals, has_woken_buried, buffers,
});

/// Changes to colliders and bodies.
impl<T: Real> Pipeline<T> {
    #[inline(never)]
    pub(crate) fn new() -> Self {
        Self {
            registry: Registry::default(),
            bodies: Bodies::default(),
            exclusions: Exclusions::default(),
            finder: PairFinder::default(),
            paths: Paths::default(),
            pairs: Pairs::default(),
            weights: Weights::default(),
            pair_limit: SweepAndPrune::<T>::DEFAULT_PAIR_LIMIT,
            events: Vec::new(),
            swept_hits: Vec::new(),
            has_removals: false,
            buffers: Scratch::default(),
            has_woken_buried: false,
        }
    }

    #[inline(never)]
    pub(super) fn insert(&mut self, data: &ColliderData<T>) -> ColliderHandle {
        self.registry.insert(data)
    }

    /// As [`Pipeline::insert`], for a collider whose pose is in the frame of a body.
    #[inline(never)]
    pub(super) fn attach(
        &mut self,
        body: BodyHandle,
        data: &mut ColliderData<T>,
    ) -> Result<ColliderHandle, Error> {
        let local_pose = data.pose;
        data.pose = self.bodies.get(body)?.pose.compose(local_pose)?;
        let collider = self.registry.insert(data);
        self.bodies.attach(&mut self.registry, body, Member { collider, local_pose });
        Ok(collider)
    }

    /// Forgets the collider that was in a slot.
    #[inline(never)]
    pub(super) fn remove(&mut self, slot: u32, data: &ColliderData<T>) {
        self.bodies.detach(&mut self.registry, slot);
        self.exclusions.colliders.remove_slot(slot);
        self.registry.remove(slot, data);
        self.has_removals = true;
    }

    /// Changes the shape or the settings of the collider in a slot.
    #[inline(never)]
    pub(super) fn edit(
        &mut self,
        slot: u32,
        data: &mut ColliderData<T>,
        change: Change,
        edit: &dyn Fn(&mut ColliderData<T>),
    ) {
        self.registry.count_out(data);
        edit(data);
        self.registry.count_in(data);
        self.registry.mark(slot, change);
        self.registry.refresh(slot, data);
    }

    /// Sets the margin and the tolerance of contact reuse.
    #[inline(never)]
    pub(super) fn set_settings(&mut self, colliders: &dyn ColliderList<T>, margin: T, reuse: T) {
        if (margin, reuse) == (self.registry.margin, self.registry.reuse) {
            return;
        }
        (self.registry.margin, self.registry.reuse) = (margin, reuse);
        let slots: Vec<u32> = self.registry.handles.iter().map(|handle| handle.slot).collect();
        for slot in slots {
            self.registry.mark(slot, Change::Settings);
            self.registry.refresh(slot, colliders.data(slot));
        }
    }

    #[inline(never)]
    pub(super) fn set_bodies_collide(
        &mut self,
        [one, other]: [BodyHandle; 2],
        collide: bool,
    ) -> Result<(), Error> {
        let members = [&self.bodies.get(one)?.members, &self.bodies.get(other)?.members];
        if self.exclusions.bodies.set(one.0.slot, other.0.slot, !collide) {
            // Every pair between the bodies has a collider of the smaller one.
            for member in core::cmp::min_by_key(members[0], members[1], |members| members.len()) {
                self.registry.mark(member.collider.0.slot, Change::Filter);
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn shrink_to_fit(&mut self, manifolds: &mut dyn Columns) {
        self.registry.shrink_to_fit();
        self.bodies.shrink_to_fit();
        self.exclusions.colliders.shrink_to_fit();
        self.exclusions.bodies.shrink_to_fit();
        self.pairs.shrink_to_fit(manifolds);
        self.events.shrink_to_fit();
        self.swept_hits.shrink_to_fit();
        (self.finder, self.paths, self.buffers) = Default::default();
    }
}
