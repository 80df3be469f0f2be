//! The steps of an update.

use alloc::vec::Vec;

use super::colliders::{Change, ColliderList};
use super::contacts::{Cells, Column, Lists, ManifoldList, Scene, Sets};
use super::events::{Event, SweptHit};
use super::pairs::{Columns, PairPredicate, Review, Verdict};
use super::pipeline::Pipeline;
use super::swept::SweepContext;
use crate::Error;
use crate::broadphase::unpack;
use crate::buffers::{Peak, ensure_len};
use crate::compiled::compile_for_games;
use crate::math::{Aabb, Real};
use crate::query::ManifoldSet;
use crate::sort;

compile_for_games!(Pipeline::<T>::find_pairs, Pipeline::<T>::start_pairs, Pipeline::<T>::report);

/// Each thread's share of the narrowphase comes in so many pieces, as pairs differ in their cost.
const PIECES_PER_THREAD: usize = 4;

/// The memory that an update works in.
#[derive(Debug, Default)]
pub(super) struct Buffers<T: Real> {
    /// Those of the poses that are set at once.
    pub(super) boxes: Vec<Aabb<T>>,
    hits: Vec<SweptHit<T>>,
    /// The pairs of `hits` whose boxes do not overlap, in order.
    passed: Vec<u64>,
    verdicts: Vec<Verdict>,
    /// One for each piece of the narrowphase.
    lists: Vec<Lists>,
    events: Vec<Event>,
    peak: Peak,
}

impl<T: Real> Pipeline<T> {
    /// An update. Of its steps, only this outline is compiled in the user's crate.
    pub(super) fn update<D: Copy + Default + Send>(
        &mut self,
        colliders: &(dyn ColliderList<T> + Sync),
        predicate: &mut PairPredicate,
        sets: &mut Vec<ManifoldSet<T, D>>,
    ) -> Result<(), Error> {
        self.find_pairs(colliders, predicate, &mut Column { sets, empty: ManifoldSet::empty })?;
        let pieces = self.start_pairs(&mut Sets(sets));
        let Buffers { passed, lists, .. } = &mut *self.buffers;
        let scene = Scene { registry: &self.registry, colliders, passed };
        Cells::of(&mut self.pairs).share(scene, sets, &mut lists[..pieces]);
        self.report(colliders, &mut Column { sets, empty: ManifoldSet::empty });
        Ok(())
    }

    /// Adds the new candidates to the table, marks the pairs of the colliders that have changed, and
    /// decides which start and end. No result of the last update has changed yet.
    #[inline(never)]
    fn find_pairs(
        &mut self,
        colliders: &dyn ColliderList<T>,
        predicate: &mut PairPredicate,
        manifolds: &mut (dyn Columns + Send),
    ) -> Result<(), Error> {
        let (limit, too_many) = (self.pair_limit, Error::TooManyPairs { limit: self.pair_limit });
        if self.buffers.peak.has_doubled(self.pairs.list.len()) {
            *self.buffers = Buffers { peak: self.buffers.peak, ..Buffers::default() };
        }
        self.add_candidates(limit, manifolds).ok_or(too_many.clone())?;

        // Colliders that passed through each other make a pair for one update.
        let Self { registry, bodies, exclusions, pairs, paths, buffers, .. } = self;
        let context = SweepContext { registry, colliders, bodies, exclusions, pairs };
        let mut passed = core::mem::take(&mut buffers.passed);
        if !paths.find_hits(&context, limit, &mut buffers.hits) {
            return Err(too_many);
        }
        passed.clear();
        passed.extend(buffers.hits.iter().map(|hit| hit.touch.key()));
        passed.retain(|&key| !registry.overlap(unpack(key)));
        if !passed.is_empty() {
            self.add_candidates(limit - passed.len(), manifolds).ok_or(too_many.clone())?;
            passed.sort_unstable();
            self.pairs.insert(&passed, manifolds);
        }
        self.buffers.passed = passed;

        let Self { registry, exclusions, pairs, weights, buffers, .. } = self;
        let Buffers { passed, verdicts, .. } = &mut **buffers;
        pairs.mark_changed(registry);
        let review = Review { registry, colliders, exclusions, passed };
        review.decide(pairs, predicate, verdicts);
        if weights.admit(&review, pairs, verdicts, limit) { Ok(()) } else { Err(too_many) }
    }

    /// The broadphase. It fails if more than `limit` boxes overlap.
    fn add_candidates(&mut self, limit: usize, manifolds: &mut (dyn Columns + Send)) -> Option<()> {
        let Self { registry, finder, pairs, .. } = self;
        let added = finder.update(&mut registry.boxes, pairs.list.len(), limit).ok()?;
        if pairs.list.len() + added.len() > limit {
            pairs.remove_all_far(registry);
        }
        pairs.insert(added, manifolds);
        Some(())
    }

    /// Starts and ends pairs. Returns the number of pieces for the narrowphase.
    #[inline(never)]
    fn start_pairs(&mut self, manifolds: &mut dyn ManifoldList<T>) -> usize {
        let Self { registry, pairs, events, buffers, .. } = self;
        events.clear();
        // If the buffers have just been freed, the list of events is as oversized as they were.
        if buffers.lists.is_empty() {
            *events = Vec::new();
        }
        pairs.apply(&buffers.verdicts, registry, manifolds, events);
        registry.report_handles();
        let threads = Cells::of(pairs).thread_count();
        let pieces = if threads > 1 { PIECES_PER_THREAD * threads } else { 1 };
        ensure_len(&mut buffers.lists, pieces, Lists::default()).len()
    }

    /// Lists the events and the swept hits, and starts to collect the next update's changes.
    #[inline(never)]
    fn report(&mut self, colliders: &dyn ColliderList<T>, manifolds: &mut (dyn Columns + Send)) {
        let Self { registry, pairs, events, swept_hits, buffers, .. } = self;
        registry.forget_changes();
        (self.has_removals, self.has_woken_buried) = (false, false);
        swept_hits.clear();
        for &hit in &buffers.hits {
            // The next update must look at the pair again, even if nothing moves.
            for slot in unpack(hit.touch.key()) {
                if colliders.data(slot).is_swept {
                    registry.mark(slot, Change::Pose);
                }
            }
            swept_hits.extend(pairs.force_touch(hit.touch).then_some(hit));
        }
        sort::unstable_by(swept_hits, |a, b| {
            let by_time = a.hit.time.widen().total_cmp(&b.hit.time.widen());
            by_time.then(a.touch.key().cmp(&b.touch.key()))
        });
        pairs.report(registry, colliders, events, &mut buffers.events);
        pairs.trim(manifolds);
    }
}
