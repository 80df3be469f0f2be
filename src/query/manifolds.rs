//! All the contact points of one pair of shapes, kept from frame to frame.

use alloc::boxed::Box;
use core::ops::{Deref, DerefMut};
use core::{fmt, slice};

use super::manifold::Manifold;
use super::part_manifolds::PartManifolds;
use crate::buffers::clone_fields;
use crate::cache::{CachedEdge, PairCache};
use crate::compiled::compile_once;
use crate::contact::{RawManifold, Witness};
use crate::math::{Real, check};
use crate::pair::Ordered;
use crate::shape::{Placed, ShapeRef};

// Without data for the points, nothing is left for a user's crate to compile.
compile_once!(<Manifolds<T> as ManifoldTarget<T>>::update_alone);

/// The [`Manifold`]s of a pair of shapes: one if both are convex, and else one for each edge or
/// corner of the boundary that is within the margin.
///
/// It dereferences to a slice. Keep it from frame to frame, and each [`update`](Self::update)
/// carries the data `D` of each point to the point that matches it, and reuses its memory. A convex
/// pair also starts from its [`PairCache`].
///
/// ```
/// use narrowphase::prelude::*;
///
/// let (floor, parcel) = (Rectangle::new([5.0, 0.5])?, Rectangle::new([0.5, 0.5])?);
/// let mut manifolds = Manifolds::<f32, f32>::default();
/// for x in [0.0, 0.1] {
///     manifolds.update(floor.at(Pose::IDENTITY), parcel.at(Pose::new([x, 1.0], 0.0)?), 0.02);
///     for point in manifolds[0].points_mut() {
///         point.data += 1.0;
///     }
/// }
/// assert!(manifolds[0].points().iter().map(|point| point.data).eq([2.0, 2.0]));
/// # Ok::<(), Error>(())
/// ```
#[repr(C)]
pub struct Manifolds<T: Real, D = ()> {
    /// The manifolds of a concave pair. A convex pair never allocates.
    pub(crate) parts: Option<Box<PartManifolds<T, D>>>,
    /// The manifold of a convex pair. It has no points if they are apart.
    pub(crate) single: Manifold<T, D>,
    pub(crate) cache: PairCache<T>,
}

clone_fields!(Manifolds<T: Real, D: Clone> { parts, single, cache });

impl<T: Real> Manifolds<T> {
    /// No manifolds, and no data for their points. Use `default` to choose a type of data.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }
}

impl<T: Real, D: Copy + Default> Manifolds<T, D> {
    /// Finds the points at which the shapes are at most `margin` apart.
    ///
    /// A margin that is NaN or negative counts as zero.
    #[inline(always)]
    pub fn update(&mut self, a: Placed<T>, b: Placed<T>, margin: T) {
        let margin = check::finite_allowance(margin);
        match (&a.0, &b.0) {
            (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
                let pair = Ordered::new(a, b);
                if pair.has_one_point() {
                    let witness = pair.witness(margin, &mut self.cache);
                    self.set_point(&witness, margin);
                } else {
                    let manifold = pair.manifold(margin, &mut self.cache);
                    self.set(&manifold, margin);
                }
            }
            (a, b) => {
                self.single.len = 0;
                self.parts = Some(PartManifolds::updated(self.parts.take(), *a, *b, margin));
            }
        }
    }

    /// Forgets all points and their data.
    #[inline]
    pub fn clear(&mut self) {
        self.single.len = 0;
        if let Some(parts) = &mut self.parts {
            parts.current.clear();
        }
    }
}

impl<T: Real, D> Manifolds<T, D> {
    /// The opposite of `is_empty`, and much cheaper in an unoptimised build.
    #[inline(always)]
    pub(crate) fn has_points(&self) -> bool {
        match &self.parts {
            Some(parts) => !parts.current.is_empty(),
            None => self.single.len > 0,
        }
    }

    /// Keeps the manifolds that pass a test.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&Manifold<T, D>) -> bool) {
        match &mut self.parts {
            Some(parts) => parts.current.retain(keep),
            None if self.single.len > 0 && !keep(&self.single) => self.single.len = 0,
            None => {}
        }
    }

    /// For a pair that has become convex.
    #[inline(always)]
    fn drop_parts(&mut self) {
        if let Some(parts) = self.parts.take() {
            drop_out_of_line(parts);
        }
    }
}

#[cold]
fn drop_out_of_line<V>(value: V) {
    drop(value);
}

/// Where a batch puts a pair's result. It hides the type of the points' data from the kernels.
pub(crate) trait ManifoldTarget<T: Real> {
    /// Takes the points that are within `margin`, and carries their data over.
    fn set(&mut self, manifold: &RawManifold<T>, margin: T);
    /// As [`set`](Self::set), for a pair that never has two points.
    fn set_point(&mut self, witness: &Witness<T>, margin: T);
    /// [`Manifolds::update`], for a pair that has no queue.
    fn update_alone(&mut self, a: &Placed<T>, b: &Placed<T>, margin: T);
    fn cached_edge(&mut self) -> &mut CachedEdge;
}

impl<T: Real, D: Copy + Default> ManifoldTarget<T> for Manifolds<T, D> {
    #[inline(always)]
    fn set(&mut self, manifold: &RawManifold<T>, margin: T) {
        self.single.set(manifold, margin);
        self.drop_parts();
    }

    #[inline(always)]
    fn set_point(&mut self, witness: &Witness<T>, margin: T) {
        self.single.set_point(witness, margin);
        self.drop_parts();
    }

    #[inline(never)]
    fn update_alone(&mut self, a: &Placed<T>, b: &Placed<T>, margin: T) {
        self.update(*a, *b, margin);
    }

    #[inline(always)]
    fn cached_edge(&mut self) -> &mut CachedEdge {
        &mut self.cache.reference
    }
}

impl<T: Real, D: Copy + Default> Default for Manifolds<T, D> {
    #[inline(always)]
    fn default() -> Self {
        Self { parts: None, single: Manifold::empty(), cache: PairCache::default() }
    }
}

impl<T: Real, D> Deref for Manifolds<T, D> {
    type Target = [Manifold<T, D>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        match &self.parts {
            Some(parts) => &parts.current,
            None => &slice::from_ref(&self.single)[..usize::from(self.single.len > 0)],
        }
    }
}

impl<T: Real, D> DerefMut for Manifolds<T, D> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        let len = usize::from(self.single.len > 0);
        match &mut self.parts {
            Some(parts) => &mut parts.current,
            None => &mut slice::from_mut(&mut self.single)[..len],
        }
    }
}

impl<'a, T: Real, D> IntoIterator for &'a Manifolds<T, D> {
    type Item = &'a Manifold<T, D>;
    type IntoIter = slice::Iter<'a, Manifold<T, D>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Real, D> IntoIterator for &'a mut Manifolds<T, D> {
    type Item = &'a mut Manifold<T, D>;
    type IntoIter = slice::IterMut<'a, Manifold<T, D>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: Real, D: PartialEq> PartialEq for Manifolds<T, D> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Real, D: fmt::Debug> fmt::Debug for Manifolds<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
