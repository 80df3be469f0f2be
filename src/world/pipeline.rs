//! All of a world that does not depend on the user's types, and the entry points that change it.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::bodies::{Bodies, Member};
use super::collider::ColliderData;
use super::contact::{Event, SweptHit, Touch};
use super::filter::Exclusions;
use super::handle::{BodyHandle, ColliderHandle};
use super::pair_map::{Entry, Key};
use super::pairs::{Merge, Pairs};
use super::registry::{Change, Registry};
use super::swept::{Paths, SweepContext};
use crate::Error;
use crate::broadphase::{PairFinder, SweepAndPrune, merge_sorted, pack};
use crate::buffers::{Scratch, clone_fields};
use crate::compiled::compile_once;
use crate::math::{Pose, Real};
use crate::sort;

/// If at most one collider in this many has changed, an update looks each of them up in the
/// broadphase. Otherwise a sweep of all boxes is faster.
const FEW_CHANGED: usize = 32;
/// With fewer poses, waking other threads costs more than it saves.
#[cfg(feature = "parallel")]
const LEAST_PARALLEL: usize = 16_384;

compile_once!(
    Pipeline::<T>::new,
    Pipeline::<T>::insert,
    Pipeline::<T>::remove,
    Pipeline::<T>::replace,
    Pipeline::<T>::set_settings,
    Pipeline::<T>::set_poses,
    Pipeline::<T>::set_local_pose,
    Pipeline::<T>::attach,
    Pipeline::<T>::set_body_pose,
    Pipeline::<T>::set_bodies_collide,
    Pipeline::<T>::find_pairs,
    Pipeline::<T>::report,
    Pipeline::<T>::shrink_to_fit,
);

/// The user's predicate on a new pair.
type PairPredicate<'a> = dyn FnMut(ColliderHandle, ColliderHandle) -> bool + 'a;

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
}

clone_fields!(Pipeline<T: Real> {
    registry, bodies, exclusions, finder, paths, pairs, pair_limit, events, swept_hits,
    has_removals, buffers,
});

#[derive(Debug, Default)]
struct Buffers<T: Real> {
    /// The pairs of the changed colliders, before and after the change.
    known: Vec<Entry<u32>>,
    found: Vec<u64>,
    hits: Vec<SweptHit<T>>,
    /// The pairs of `hits` whose boxes do not overlap.
    passed: Vec<u64>,
    /// Those and the pairs whose boxes do.
    merged: Vec<u64>,
    #[cfg(feature = "parallel")]
    bounds: Vec<crate::Aabb<T>>,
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

    #[inline(never)]
    pub(super) fn remove(&mut self, handle: ColliderHandle) -> Result<(), Error> {
        let slot = self.registry.slot(handle)?;
        self.bodies.detach(&mut self.registry, slot);
        self.exclusions.colliders.remove_slot(slot);
        self.registry.remove(slot);
        self.has_removals = true;
        Ok(())
    }

    /// Takes over the new shape and settings of the collider in a slot.
    #[inline(never)]
    pub(super) fn replace(&mut self, slot: u32, change: Change, data: &ColliderData<T>) {
        self.registry.replace(slot, change, data);
    }

    /// Sets the margin and the tolerance of contact reuse.
    #[inline(never)]
    pub(super) fn set_settings(&mut self, margin: T, reuse: T) {
        if (margin, reuse) == (self.registry.margin, self.registry.reuse) {
            return;
        }
        (self.registry.margin, self.registry.reuse) = (margin, reuse);
        let slots: Vec<u32> = self.registry.handles.iter().map(|handle| handle.slot).collect();
        for slot in slots {
            self.registry.change(slot, Change::Settings);
            self.registry.refresh_box(slot);
        }
    }

    /// The slot of a collider that is on no body.
    #[inline(always)]
    pub(super) fn loose_slot(&self, handle: ColliderHandle) -> Result<u32, Error> {
        let slot = self.registry.slot(handle)?;
        if self.bodies.handles.len() > 0 && self.registry.body_of(slot).is_some() {
            return Err(Error::Attached);
        }
        Ok(slot)
    }

    #[inline(never)]
    pub(super) fn set_poses(&mut self, poses: &[(ColliderHandle, Pose<T>)]) -> Result<(), Error> {
        poses.iter().try_for_each(|&(handle, _)| self.loose_slot(handle).map(drop))?;
        let registry = &mut self.registry;
        #[cfg(feature = "parallel")]
        if poses.len() >= LEAST_PARALLEL {
            use rayon::prelude::*;
            let bounds = poses.par_iter().map(|&(handle, pose)| {
                registry.get(handle.0.slot).bounds_at(pose, registry.margin)
            });
            bounds.collect_into_vec(&mut self.buffers.bounds);
            for (&(handle, pose), &bounds) in poses.iter().zip(&self.buffers.bounds) {
                registry.move_to(handle.0.slot, pose, |_| bounds);
            }
            return Ok(());
        }
        poses.iter().for_each(|&(handle, pose)| _ = registry.set_pose(handle.0.slot, pose));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn set_local_pose(
        &mut self,
        handle: ColliderHandle,
        pose: Pose<T>,
    ) -> Result<(), Error> {
        let slot = self.registry.slot(handle)?;
        self.bodies.set_local_pose(&mut self.registry, slot, pose)
    }

    #[inline(never)]
    pub(super) fn set_body_pose(&mut self, body: BodyHandle, pose: Pose<T>) -> Result<(), Error> {
        self.bodies.set_pose(&mut self.registry, body, pose)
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
                self.registry.change(member.collider.0.slot, Change::Filter);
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
        (self.finder, self.paths, self.buffers) = Default::default();
    }
}

/// An update is [`Pipeline::find_pairs`], then the narrowphase, then [`Pipeline::report`].
impl<T: Real> Pipeline<T> {
    /// Starts and ends pairs, and marks those that the narrowphase must compute. On an error, no
    /// result of the last update has changed.
    #[inline(never)]
    pub(super) fn find_pairs(&mut self, predicate: &mut PairPredicate) -> Result<(), Error> {
        let Self { registry, bodies, exclusions, finder, paths, pairs, events, .. } = self;
        let (buffers, limit) = (&mut *self.buffers, self.pair_limit);
        let too_many = Error::TooManyPairs { limit };

        // The broadphase. `untouched` counts the pairs that it leaves as they are.
        let is_local = buffers.look_up_changed(registry, pairs);
        let Buffers { known, found, hits, passed, merged, .. } = buffers;
        let (mut found, untouched) = match is_local {
            true => (&found[..], pairs.map.len() - known.len()),
            false => (finder.update(&mut registry.boxes, limit).map_err(|_| too_many.clone())?, 0),
        };

        // Colliders that passed through each other make a pair for one update.
        let context = SweepContext { registry, bodies, exclusions, pairs };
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

        let admit = &mut |key: Key| {
            let both = [registry.get(key.first), registry.get(key.second)];
            let (a, b) = (registry.handle(key.first), registry.handle(key.second));
            let is_sensor = both[0].is_sensor | both[1].is_sensor;
            let touch = Touch { a, b, is_sensor };
            (exclusions.allows(registry, key, both) && predicate(a, b)).then_some(touch)
        };
        events.clear();
        let must_refilter =
            registry.changed.iter().any(|&slot| registry.change_of(slot) == Change::Filter);
        let filter_changes = must_refilter.then_some(&registry.changes[..]);
        let merge = &mut Merge { filter_changes, admit, events };
        if is_local {
            pairs.replace(known, found, merge)
        } else {
            pairs.replace_all(found, merge)
        }
        Ok(())
    }

    /// Lists the events and the swept hits, and starts to collect the next update's changes.
    #[inline(never)]
    pub(super) fn report(&mut self) {
        self.registry.forget_changes();
        self.has_removals = false;
        self.swept_hits.clear();
        for &hit in &self.buffers.hits {
            // The next update must look at the pair again, even if nothing moves.
            let slots = [hit.touch.a.0.slot, hit.touch.b.0.slot];
            for slot in slots {
                if self.registry.get(slot).is_swept {
                    self.registry.change(slot, Change::Pose);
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

impl<T: Real> Buffers<T> {
    /// Fills `known` and `found` in time that depends only on the changed colliders and their
    /// pairs. Gives up, and returns false, if a sweep of all boxes would be faster.
    fn look_up_changed(&mut self, registry: &mut Registry<T>, pairs: &Pairs) -> bool {
        let Self { known, found, .. } = self;
        let Registry { boxes, changed, handles, .. } = registry;
        if FEW_CHANGED * changed.len() > handles.len() {
            return false;
        }
        boxes.reindex(changed);
        known.clear();
        found.clear();
        let mut budget = handles.len() + pairs.map.len() / 4;
        for &slot in &*changed {
            known.extend(pairs.entries_of(slot));
            let Some(bounds) = boxes.get(slot) else { continue };
            let is_fixed = boxes.is_fixed(slot);
            let search = boxes.overlapping(&bounds, &mut |other| {
                if other != slot && !(is_fixed && boxes.is_fixed(other)) {
                    found.push(pack(slot, other));
                }
                budget -= 1;
                if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            if search.is_break() {
                return false;
            }
        }
        sort::unstable_by(known, |a, b| a.key.packed().cmp(&b.key.packed()));
        known.dedup_by_key(|entry| entry.key);
        found.sort_unstable();
        found.dedup();
        true
    }
}
