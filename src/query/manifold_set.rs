//! The manifolds of one pair, without its caches: what `Manifolds` and a world both store.

use alloc::boxed::Box;
use core::slice;

use super::manifold::{Manifold, count_within};
use super::part_manifolds::PartManifolds;
use crate::buffers::clone_fields;
use crate::cache::PairCache;
use crate::contact::{RawManifold, Witness};
use crate::math::Real;
use crate::pair::Ordered;
use crate::shape::ShapeRef;

#[repr(C)]
pub(crate) struct ManifoldSet<T: Real, D> {
    /// The manifolds of a concave pair. A convex pair never allocates.
    pub(crate) parts: Option<Box<PartManifolds<T, D>>>,
    /// The manifold of a convex pair. It has no points if they are apart.
    pub(crate) single: Manifold<T, D>,
}

clone_fields!(ManifoldSet<T: Real, D: Clone> { parts, single });

impl<T: Real, D: Copy + Default> ManifoldSet<T, D> {
    #[inline(always)]
    pub(crate) fn empty() -> Self {
        Self { parts: None, single: Manifold::empty() }
    }

    /// Finds the points of any pair that are within `margin`, which is finite.
    #[inline(always)]
    pub(super) fn update<'a>(
        &mut self,
        a: &ShapeRef<'a, T>,
        b: &ShapeRef<'a, T>,
        margin: T,
        cache: &mut PairCache<T>,
    ) {
        let (ShapeRef::Convex(convex_a), ShapeRef::Convex(convex_b)) = (a, b) else {
            return self.update_parts(*a, *b, margin);
        };
        let pair = Ordered::new(convex_a, convex_b);
        match pair.has_one_point() {
            true => self.set_point(&pair.witness(margin, cache), margin),
            false => self.set(&pair.manifold(margin, cache), margin),
        }
    }

    /// Takes a convex pair's points that are within `margin`, and carries their data over.
    #[inline(always)]
    pub(crate) fn set(&mut self, manifold: &RawManifold<T>, margin: T) {
        self.set_first(manifold, count_within(manifold, margin));
    }

    /// The same, for its first `len` points.
    #[inline(always)]
    pub(crate) fn set_first(&mut self, manifold: &RawManifold<T>, len: u8) {
        self.single.set(manifold, len);
        self.drop_parts();
    }

    /// As [`set`](Self::set), for a pair that never has two points.
    #[inline(always)]
    pub(super) fn set_point(&mut self, witness: &Witness<T>, margin: T) {
        self.single.set_point(witness, margin);
        self.drop_parts();
    }

    /// Computes the manifolds of a pair that has a concave shape.
    #[inline(always)]
    pub(crate) fn update_parts<'a>(&mut self, a: ShapeRef<'a, T>, b: ShapeRef<'a, T>, margin: T) {
        self.single.len = 0;
        self.parts = Some(PartManifolds::updated(self.parts.take(), a, b, margin));
    }
}

impl<T: Real, D> ManifoldSet<T, D> {
    #[inline(always)]
    pub(crate) fn as_slice(&self) -> &[Manifold<T, D>] {
        match &self.parts {
            Some(parts) => &parts.current,
            None => &slice::from_ref(&self.single)[..usize::from(self.single.len > 0)],
        }
    }

    #[inline(always)]
    pub(crate) fn as_mut_slice(&mut self) -> &mut [Manifold<T, D>] {
        let len = usize::from(self.single.len > 0);
        match &mut self.parts {
            Some(parts) => &mut parts.current,
            None => &mut slice::from_mut(&mut self.single)[..len],
        }
    }

    /// [`ManifoldSet::as_slice`] for a pair that has points. For a convex pair it reads no memory.
    #[inline(always)]
    pub(crate) fn with_points(&self, has_parts: bool) -> &[Manifold<T, D>] {
        if has_parts { self.as_slice() } else { slice::from_ref(&self.single) }
    }

    #[inline(always)]
    pub(crate) fn with_points_mut(&mut self, has_parts: bool) -> &mut [Manifold<T, D>] {
        if has_parts { self.as_mut_slice() } else { slice::from_mut(&mut self.single) }
    }

    /// Infinite if there are no points.
    pub(crate) fn least_separation(&self) -> T {
        self.as_slice().iter().fold(T::INFINITY, |least, it| least.vmin(it.separation()))
    }

    /// Forgets all points and their data, and keeps their memory.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.single.len = 0;
        if let Some(parts) = &mut self.parts {
            parts.current.clear();
        }
    }

    /// Keeps the manifolds that pass a test.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&Manifold<T, D>) -> bool) {
        match &mut self.parts {
            Some(parts) => parts.current.retain(|manifold| keep(manifold)),
            None if self.single.len > 0 && !keep(&self.single) => self.single.len = 0,
            None => {}
        }
    }

    /// For a pair that has become convex.
    #[inline(always)]
    fn drop_parts(&mut self) {
        if self.parts.is_some() {
            drop_out_of_line(self.parts.take());
        }
    }
}

#[cold]
fn drop_out_of_line<V>(value: V) {
    drop(value);
}
