//! The broadphase's public face.

use alloc::vec::Vec;
use core::fmt;
use core::hint::select_unpredictable;
use core::ops::ControlFlow;

use super::handle::{BoxHandle, BoxPair};
use super::pairs::PairFinder;
use super::sort::unpack;
use super::store::BoxStore;
use super::threads;
use crate::Error;
use crate::buffers::{clone_fields, ensure_len, reserve_for};
use crate::compiled::compile_once;
use crate::handle::{Handle, Handles};
use crate::math::{Aabb, IntoPoint, Ray, Real, Vec2, check};

compile_once!(
    SweepAndPrune::<T>::new,
    SweepAndPrune::<T>::insert,
    SweepAndPrune::<T>::insert_fixed,
    SweepAndPrune::<T>::set_aabb,
    SweepAndPrune::<T>::remove,
    SweepAndPrune::<T>::update,
);

/// The greatest pair limit. Sorting counts pairs in 32 bits.
pub(crate) const MAX_PAIR_LIMIT: usize = 1 << 31;

/// A set of boxes that finds the pairs among them and answers spatial queries.
///
/// Boxes are closed, so touching counts as overlapping. They may have any finite coordinates and
/// any size, zero included. Memory is kept, so a frame like those before it allocates nothing.
///
/// Queries allocate nothing, visit a box at most once, and see every change at once. They are
/// fastest after an [`update`](Self::update): until then, `n` insertions or long jumps add time
/// in proportion to `log n` if queries came between them, and to `√n` if not.
pub struct SweepAndPrune<T: Real> {
    handles: Handles,
    store: BoxStore<T>,
    finder: PairFinder,
    /// The pairs whose fat boxes overlap, in order.
    candidates: Vec<u64>,
    /// The first `pair_count` are the pairs whose true boxes do.
    pairs: Vec<BoxPair>,
    pair_count: usize,
    pair_limit: usize,
    /// Whether nothing has changed since the last update.
    is_current: bool,
}

clone_fields!(SweepAndPrune<T: Real> { handles, store, finder, candidates, pairs, pair_count, pair_limit, is_current });

impl<T: Real> SweepAndPrune<T> {
    /// The pair limit of a new broadphase: about 16 million, four times a pile of a million boxes.
    pub const DEFAULT_PAIR_LIMIT: usize = 1 << 24;

    /// An empty set.
    #[inline(never)]
    pub fn new() -> Self {
        Self {
            handles: Handles::default(),
            store: BoxStore::new(),
            finder: PairFinder::default(),
            candidates: Vec::new(),
            pairs: Vec::new(),
            pair_count: 0,
            pair_limit: Self::DEFAULT_PAIR_LIMIT,
            is_current: true,
        }
    }

    /// Sets the most pairs that an [`update`](Self::update) may find, up to 2³¹.
    #[must_use]
    pub fn with_pair_limit(mut self, limit: usize) -> Self {
        self.set_pair_limit(limit);
        self
    }

    /// As [`with_pair_limit`](Self::with_pair_limit), for a set in use.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.pair_limit = limit.min(MAX_PAIR_LIMIT);
        self.is_current = false;
    }

    /// The most pairs that an [`update`](Self::update) may find.
    pub fn pair_limit(&self) -> usize {
        self.pair_limit
    }

    /// The number of boxes.
    pub fn len(&self) -> usize {
        self.handles.len()
    }

    /// Whether there are no boxes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a box that pairs with every other.
    #[inline(never)]
    pub fn insert(&mut self, aabb: Aabb<T>) -> BoxHandle {
        self.add(aabb, false)
    }

    /// Adds a box that never pairs with another fixed box. It can still be moved.
    #[inline(never)]
    pub fn insert_fixed(&mut self, aabb: Aabb<T>) -> BoxHandle {
        self.add(aabb, true)
    }

    fn add(&mut self, aabb: Aabb<T>, is_fixed: bool) -> BoxHandle {
        let handle = self.handles.insert();
        self.store.insert(handle.slot, aabb, is_fixed);
        self.is_current = false;
        BoxHandle(handle)
    }

    /// Moves or resizes a box.
    ///
    /// # Errors
    /// If the handle is stale.
    #[inline(never)]
    pub fn set_aabb(&mut self, handle: BoxHandle, aabb: Aabb<T>) -> Result<(), Error> {
        self.store.set(self.handles.slot(handle.0)?, aabb);
        self.is_current = false;
        Ok(())
    }

    /// Removes a box and returns it. Its pairs stay listed until the next update.
    ///
    /// # Errors
    /// If the handle is stale.
    #[inline(never)]
    pub fn remove(&mut self, handle: BoxHandle) -> Result<Aabb<T>, Error> {
        self.handles.remove(self.handles.slot(handle.0)?);
        self.is_current = false;
        Ok(self.store.remove(handle.0.slot))
    }

    /// A box as it was last set; `None` if the handle is stale.
    #[inline]
    pub fn aabb(&self, handle: BoxHandle) -> Option<Aabb<T>> {
        self.store.get(self.handles.slot(handle.0).ok()?)
    }

    /// Whether the handle's box is still in the set.
    #[inline]
    pub fn contains(&self, handle: BoxHandle) -> bool {
        self.handles.contains(handle.0)
    }

    /// Every box, in order of index.
    pub fn iter(&self) -> impl Iterator<Item = (BoxHandle, Aabb<T>)> {
        self.handles
            .iter()
            .map(|handle| (BoxHandle(handle), self.store.proxies[handle.index()].bounds))
    }

    /// Finds the pairs of boxes that overlap, and returns them as [`pairs`](Self::pairs) does.
    ///
    /// # Errors
    /// If there are more than the pair limit. The pairs of the last update then stay.
    #[inline(never)]
    pub fn update(&mut self) -> Result<&[BoxPair], Error> {
        if !self.is_current {
            let Self { store, finder, candidates, pair_limit: limit, .. } = self;
            let (limit, has_escapes) = (*limit, !store.escaped.is_empty());
            let added = finder.update(store, candidates.len(), limit);
            let added = added.map_err(|_| Error::TooManyPairs { limit })?;
            if has_escapes {
                let proxies = &store.proxies[..];
                threads::retain(candidates, &|pair| {
                    let [a, b] = unpack(pair).map(|slot| &proxies[slot as usize]);
                    a.fat.intersects(&b.fat) & !(a.is_fixed & b.is_fixed)
                });
            }
            merge(added, candidates);
            self.list_overlapping();
            self.is_current = true;
        }
        Ok(self.pairs())
    }

    /// Lists the candidates whose true boxes overlap.
    fn list_overlapping(&mut self) {
        let filler = BoxHandle(Handle::FIRST);
        let pairs =
            ensure_len(&mut self.pairs, self.candidates.len(), BoxPair::new(filler, filler));
        let (handles, proxies) = (&self.handles, &self.store.proxies[..]);
        let threads = threads::count(pairs.len());
        self.pair_count = threads::filter(&self.candidates, pairs, threads, &|candidates, out| {
            // With lists of one length, a slot is checked once for both.
            let (generations, mut kept) = (&handles.generations[..proxies.len()], 0);
            let handle = |slot: u32| BoxHandle(Handle::new(slot, generations[slot as usize]));
            for &pair in candidates {
                let [a, b] = unpack(pair);
                let (one, other) = (proxies[a as usize].bounds, proxies[b as usize].bounds);
                let overlap = one.intersects(&other);
                out[kept] = BoxPair { a: handle(a), b: handle(b) };
                // In this form the compiler compares all four sides at once.
                kept = select_unpredictable(overlap, kept + 1, kept);
            }
            kept
        });
    }

    /// The pairs that overlapped at the last update, each once, in ascending order.
    #[inline]
    pub fn pairs(&self) -> &[BoxPair] {
        &self.pairs[..self.pair_count]
    }

    /// Visits the boxes that overlap `region`, until `visit` breaks.
    #[inline]
    pub fn in_region<B>(
        &self,
        region: Aabb<T>,
        mut visit: impl FnMut(BoxHandle) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut outcome = ControlFlow::Continue(());
        let _ = self.store.overlapping(&region, &mut |slot| {
            visit(self.handle(slot)).map_break(|value| outcome = ControlFlow::Break(value))
        });
        outcome
    }

    /// Visits the boxes that `ray` touches by `max_time`, roughly from near to far.
    ///
    /// `visit` returns a new limit: the time of its own hit to search for the first, infinity to
    /// go on as before, or a negative number to stop. The limit never grows. A box that the ray
    /// misses by a few roundings may be visited too. `max_time` may be infinite; if it is
    /// negative or NaN it counts as 0.
    #[inline]
    pub fn cast_ray(&self, ray: Ray<T>, max_time: T, mut visit: impl FnMut(BoxHandle) -> T) {
        let visit = &mut |slot| visit(self.handle(slot));
        self.store.cast(&ray, Vec2::ZERO, check::allowance(max_time), visit);
    }

    /// As [`cast_ray`](Self::cast_ray), for a box whose centre moves along `ray`.
    ///
    /// A negative or NaN half extent counts as 0.
    #[inline]
    pub fn cast_box(
        &self,
        ray: Ray<T>,
        half_extents: impl IntoPoint<T>,
        max_time: T,
        mut visit: impl FnMut(BoxHandle) -> T,
    ) {
        let half_size = half_extents.into_vec2().vmax(Vec2::ZERO);
        let visit = &mut |slot| visit(self.handle(slot));
        self.store.cast(&ray, half_size, check::allowance(max_time), visit);
    }

    /// Visits the boxes within `max_distance` of `region`, roughly from near to far.
    ///
    /// For a point, give a region of no size. `visit` returns a new limit on the distance, and
    /// limits work as they do in [`cast_ray`](Self::cast_ray).
    #[inline]
    pub fn nearest(&self, region: Aabb<T>, max_distance: T, mut visit: impl FnMut(BoxHandle) -> T) {
        let visit = &mut |slot| visit(self.handle(slot));
        self.store.nearest(&region, check::allowance(max_distance), visit);
    }

    #[inline(always)]
    fn handle(&self, slot: u32) -> BoxHandle {
        BoxHandle(self.handles.at(slot))
    }
}

/// Adds sorted pairs to a sorted list, which may have some of them.
fn merge(added: &[u64], pairs: &mut Vec<u64>) {
    let (mut old, mut new, mut has_twins) = (pairs.len(), added.len(), false);
    reserve_for(pairs, old + new);
    pairs.extend_from_slice(added);
    while old > 0 && new > 0 {
        let (known, pair) = (pairs[old - 1], added[new - 1]);
        (pairs[old + new - 1], has_twins) = (known.max(pair), has_twins | (known == pair));
        (old, new) = (old - usize::from(known > pair), new - usize::from(known <= pair));
    }
    pairs[..new].copy_from_slice(&added[..new]);
    if has_twins {
        pairs.dedup();
    }
}

impl<T: Real> Default for SweepAndPrune<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Real> fmt::Debug for SweepAndPrune<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SweepAndPrune")
            .field("boxes", &self.len())
            .field("pairs", &self.pairs().len())
            .field("pair_limit", &self.pair_limit)
            .finish_non_exhaustive()
    }
}
