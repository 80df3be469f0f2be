//! All of a world that does not depend on the user's types, and the entry points that change it.

use alloc::vec::Vec;

use super::bodies::{Bodies, Member};
use super::collider::ColliderData;
use super::collider_list::ColliderList;
use super::contact::{Event, SweptHit, Touch};
use super::filter::{Exclusions, PairPredicate, Rules};
use super::handle::{BodyHandle, ColliderHandle};
use super::pair_map::{Entry, Key};
use super::pairs::Pairs;
use super::registry::{Change, Move, Registry};
use super::swept::{Paths, SweepContext};
use crate::Error;
use crate::broadphase::{PairFinder, SweepAndPrune, merge_sorted};
use crate::buffers::{Scratch, clone_fields};
use crate::compiled::compile_once;
use crate::math::Real;
use crate::sort;

/// If at most one collider in this many has changed, an update sweeps only their boxes, and
/// looks them up among the rest. Otherwise the broadphase's own update is faster.
const FEW_CHANGED: usize = 8;

compile_once!(
    Pipeline::<T>::new,
    Pipeline::<T>::insert,
    Pipeline::<T>::remove,
    Pipeline::<T>::edit,
    Pipeline::<T>::set_settings,
    Pipeline::<T>::attach,
    Pipeline::<T>::set_bodies_collide,
    Pipeline::<T>::find_pairs,
    Pipeline::<T>::report,
    Pipeline::<T>::shrink_to_fit,
);

#[derive(Debug)]
pub(crate) struct Pipeline<T: Real> {
    pub(crate) registry: Registry<T>,
    pub(crate) bodies: Bodies<T>,
    pub(crate) exclusions: Exclusions,
    finder: PairFinder,
    paths: Paths<T>,
    pub(crate) pairs: Pairs,
    pub(crate) pair_limit: usize,
    pub(crate) events: Vec<Event>,
    pub(crate) swept_hits: Vec<SweptHit<T>>,
    /// Whether `pairs` may name removed colliders.
    pub(crate) has_removals: bool,
    buffers: Scratch<Buffers<T>>,
    /// A list for each thread that sets poses.
    pub(super) moves: Scratch<Vec<Vec<Move<T>>>>,
}

clone_fields!(Pipeline<T: Real> {
    registry, bodies, exclusions, finder, paths, pairs, pair_limit, events, swept_hits,
    has_removals, buffers, moves,
});

#[derive(Debug, Default)]
struct Buffers<T: Real> {
    /// The pairs that the changed colliders had.
    known: Vec<Entry<u32>>,
    hits: Vec<SweptHit<T>>,
    /// The pairs of `hits` whose boxes do not overlap.
    passed: Vec<u64>,
    /// Those and the pairs whose boxes do.
    merged: Vec<u64>,
}

/// Changes to colliders and bodies.
impl<T: Real> Pipeline<T> {
    #[inline(never)]
    pub(crate) fn new() -> Self {
        Self {
            registry: Registry::new(),
            bodies: Bodies::default(),
            exclusions: Exclusions::default(),
            finder: PairFinder::default(),
            paths: Paths::default(),
            pairs: Pairs::default(),
            pair_limit: SweepAndPrune::<T>::DEFAULT_PAIR_LIMIT,
            events: Vec::new(),
            swept_hits: Vec::new(),
            has_removals: false,
            buffers: Scratch::default(),
            moves: Scratch::default(),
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
        self.registry.swept_count -= usize::from(data.is_swept);
        edit(data);
        self.registry.swept_count += usize::from(data.is_swept);
        self.registry.mark(slot, change);
        self.registry.refresh_box(slot, data);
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
            self.registry.refresh_box(slot, colliders.data(slot));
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
    pub(super) fn shrink_to_fit(&mut self) {
        self.registry.shrink_to_fit();
        self.bodies.shrink_to_fit();
        self.exclusions.colliders.map.shrink_to_fit();
        self.exclusions.bodies.map.shrink_to_fit();
        self.pairs.shrink_to_fit();
        self.events.shrink_to_fit();
        self.swept_hits.shrink_to_fit();
        (self.finder, self.paths, self.buffers, self.moves) = Default::default();
    }
}

/// An update is [`Pipeline::find_pairs`], then the narrowphase, then [`Pipeline::report`].
impl<T: Real> Pipeline<T> {
    /// Starts and ends pairs, and marks those that the narrowphase must compute. On an error, no
    /// result of the last update has changed.
    #[inline(never)]
    pub(super) fn find_pairs(
        &mut self,
        colliders: &(dyn ColliderList<T> + Sync),
        predicate: &mut PairPredicate,
    ) -> Result<(), Error> {
        let Self { registry, bodies, exclusions, finder, paths, pairs, events, .. } = self;
        let (buffers, limit) = (&mut *self.buffers, self.pair_limit);
        let too_many = Error::TooManyPairs { limit };

        // The broadphase. `untouched` counts the pairs that it leaves as they are.
        let Buffers { known, hits, passed, merged, .. } = buffers;
        let local = find_changed(finder, registry, pairs);
        let is_local = local.is_some();
        let (mut found, untouched) = match local {
            Some(found) => {
                pairs.list_changed(&registry.changed, &registry.changes, known);
                (found, pairs.map.len() - known.len())
            }
            None => (finder.update(&mut registry.boxes, limit).map_err(|_| too_many.clone())?, 0),
        };

        // Colliders that passed through each other make a pair for one update.
        let context = SweepContext { registry, colliders, bodies, exclusions, pairs };
        hits.clear();
        paths.find_hits(&context, limit, hits);
        passed.clear();
        passed.extend(hits.iter().map(|hit| key_of(&hit.touch).packed()));
        passed.retain(|pair| found.binary_search(pair).is_err());
        if !passed.is_empty() {
            passed.sort_unstable();
            merged.clear();
            merged.extend(found.iter().chain(&*passed));
            merge_sorted(passed, merged);
            found = merged;
        }
        if untouched + found.len() > limit {
            return Err(too_many);
        }

        events.clear();
        registry.renew_poses(colliders);
        let rules = &mut Rules { registry, colliders, exclusions, predicate };
        pairs.replace(is_local.then_some(known), found, rules, events);
        Ok(())
    }

    /// Lists the events and the swept hits, and starts to collect the next update's changes.
    #[inline(never)]
    pub(super) fn report(&mut self, colliders: &dyn ColliderList<T>) {
        self.registry.forget_changes();
        self.has_removals = false;
        self.swept_hits.clear();
        for &hit in &self.buffers.hits {
            // The next update must look at the pair again, even if nothing moves.
            let slots = [hit.touch.a.0.slot, hit.touch.b.0.slot];
            for slot in slots {
                if colliders.data(slot).is_swept {
                    self.registry.mark(slot, Change::Pose);
                }
            }
            // It has no cell if the user's predicate rejected it.
            if let Some(location) = self.pairs.find(key_of(&hit.touch)) {
                self.pairs.force_touch(location);
                self.swept_hits.push(hit);
            }
        }
        sort::unstable_by(&mut self.swept_hits, |a, b| {
            let by_time = a.hit.time.widen().total_cmp(&b.hit.time.widen());
            by_time.then(key_of(&a.touch).packed().cmp(&key_of(&b.touch).packed()))
        });
        self.pairs.report(&mut self.events);
    }
}

fn key_of(touch: &Touch) -> Key {
    Key::sorted(touch.a.0.slot, touch.b.0.slot)
}

/// The pairs of the changed colliders, in time that depends only on those; `None` if an update of
/// the whole broadphase would be faster.
fn find_changed<'f, T: Real>(
    finder: &'f mut PairFinder,
    registry: &mut Registry<T>,
    pairs: &Pairs,
) -> Option<&'f [u64]> {
    let Registry { boxes, changed, handles, .. } = registry;
    if FEW_CHANGED * changed.len() > handles.len() {
        return None;
    }
    finder.pairs_around(boxes, changed, handles.len() + pairs.map.len()).ok()
}
