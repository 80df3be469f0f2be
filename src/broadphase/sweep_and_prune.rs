//! The broadphase's public face.

use core::fmt;
use core::ops::ControlFlow;

use super::handle::{BoxHandle, BoxPair};
use super::store::{Home, Store};
use super::update::Pairs;
use crate::Error;
use crate::math::{Aabb, IntoPoint, Ray, Real, Vec2, check};

/// A set of boxes that finds the pairs among them and answers spatial queries.
///
/// Boxes are closed, so touching counts as overlapping. They may have any finite coordinates and
/// any size, zero included. Memory is kept, so a frame like those before it allocates nothing.
///
/// Queries allocate nothing, visit a box at most once, and see every change at once. They are
/// fastest after an [`update`](Self::update): until then, `n` insertions or long jumps add time
/// in proportion to `√n`.
#[derive(Clone)]
pub struct SweepAndPrune<T: Real> {
    store: Store<T>,
    pairs: Pairs,
    pair_limit: usize,
    is_current: bool,
}

impl<T: Real> SweepAndPrune<T> {
    /// The pair limit of a new broadphase: about 16 million, four times a pile of a million boxes.
    pub const DEFAULT_PAIR_LIMIT: usize = 1 << 24;

    /// An empty set.
    pub fn new() -> Self {
        Self {
            store: Store::new(),
            pairs: Pairs::default(),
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
        self.pair_limit = limit.min(1 << 31);
        self.is_current = false;
    }

    /// The most pairs that an [`update`](Self::update) may find.
    pub fn pair_limit(&self) -> usize {
        self.pair_limit
    }

    /// The number of boxes.
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether there are no boxes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a box that pairs with every other.
    pub fn insert(&mut self, aabb: Aabb<T>) -> BoxHandle {
        self.is_current = false;
        self.store.insert(aabb, false)
    }

    /// Adds a box that never pairs with another fixed box. It can still be moved.
    pub fn insert_fixed(&mut self, aabb: Aabb<T>) -> BoxHandle {
        self.is_current = false;
        self.store.insert(aabb, true)
    }

    /// Moves or resizes a box.
    ///
    /// # Errors
    /// If the handle is stale.
    #[inline]
    pub fn set_aabb(&mut self, handle: BoxHandle, aabb: Aabb<T>) -> Result<(), Error> {
        self.store.set_aabb(handle, aabb)?;
        self.is_current = false;
        Ok(())
    }

    /// Removes a box and returns it. Its pairs stay listed until the next update.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, handle: BoxHandle) -> Result<Aabb<T>, Error> {
        let bounds = self.store.remove(handle)?;
        self.is_current = false;
        Ok(bounds)
    }

    /// A box as it was last set; `None` if the handle is stale.
    #[inline]
    pub fn aabb(&self, handle: BoxHandle) -> Option<Aabb<T>> {
        self.store.get(handle).ok().map(|proxy| proxy.bounds)
    }

    /// Whether the handle's box is still in the set.
    #[inline]
    pub fn contains(&self, handle: BoxHandle) -> bool {
        self.store.get(handle).is_ok()
    }

    /// Every box, in order of index.
    pub fn iter(&self) -> impl Iterator<Item = (BoxHandle, Aabb<T>)> {
        let boxes = self.store.proxies.iter().filter(|proxy| proxy.home != Home::NONE);
        boxes.map(|proxy| (proxy.handle, proxy.bounds))
    }

    /// Finds the pairs of boxes that overlap, and returns them as [`pairs`](Self::pairs) does.
    ///
    /// # Errors
    /// If there are more than the pair limit. The pairs of the last update then stay.
    pub fn update(&mut self) -> Result<&[BoxPair], Error> {
        if !self.is_current {
            let limit = self.pair_limit;
            self.pairs.update(&mut self.store, limit).map_err(|_| Error::TooManyPairs { limit })?;
            self.is_current = true;
        }
        Ok(self.pairs())
    }

    /// The pairs that overlapped at the last update, each once, in ascending order.
    #[inline]
    pub fn pairs(&self) -> &[BoxPair] {
        self.pairs.current()
    }

    /// Visits the boxes that overlap `region`, until `visit` breaks.
    #[inline]
    pub fn in_region<B>(
        &self,
        region: Aabb<T>,
        visit: impl FnMut(BoxHandle) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.store.overlapping(&region, visit)
    }

    /// Visits the boxes that `ray` touches by `max_time`, roughly from near to far.
    ///
    /// `visit` returns a new limit: the time of its own hit to search for the first, infinity to
    /// go on as before, or a negative number to stop. The limit never grows. A box that the ray
    /// misses by a few roundings may be visited too. `max_time` may be infinite; if it is
    /// negative or NaN it counts as 0.
    #[inline]
    pub fn cast_ray(&self, ray: Ray<T>, max_time: T, visit: impl FnMut(BoxHandle) -> T) {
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
        visit: impl FnMut(BoxHandle) -> T,
    ) {
        let half_size = half_extents.into_vec2().vmax(Vec2::ZERO);
        self.store.cast(&ray, half_size, check::allowance(max_time), visit);
    }

    /// Visits the boxes within `max_distance` of `region`, roughly from near to far.
    ///
    /// For a point, give a region of no size. `visit` returns a new limit on the distance, and
    /// limits work as they do in [`cast_ray`](Self::cast_ray).
    #[inline]
    pub fn nearest(&self, region: Aabb<T>, max_distance: T, visit: impl FnMut(BoxHandle) -> T) {
        self.store.nearest(&region, check::allowance(max_distance), visit);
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
