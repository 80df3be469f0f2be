//! All the contact points of one pair of shapes, kept from frame to frame.

use alloc::boxed::Box;
use core::hint::black_box;
use core::ops::{Deref, DerefMut};
use core::{fmt, slice};

use super::Manifold;
use super::convex::{self, Points};
use super::part_manifolds::PartManifolds;
use crate::gjk::PairCache;
use crate::math::{Real, check};
use crate::shape::{Placed, ShapeRef};

/// The [`Manifold`]s of a pair of shapes: one for each pair of convex parts within the margin.
///
/// It dereferences to a slice. Keep it from frame to frame, and each [`update`](Self::update)
/// starts warm and carries the data `D` of each point to the point that matches it.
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
#[derive(Clone)]
#[repr(C)]
pub struct Manifolds<T: Real, D = ()> {
    /// The manifolds of a concave pair. A convex pair never allocates.
    pub(super) parts: Option<Box<PartManifolds<T, D>>>,
    /// The manifold of a convex pair. It has no points if they are apart.
    pub(super) single: Manifold<T, D>,
    pub(super) cache: PairCache<T>,
}

impl<T: Real> Manifolds<T> {
    /// No manifolds, and no data for their points. Use `default` to choose a type of data.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// [`Manifolds::update`] on a new value. Nothing borrows that, so it is built where it goes.
    #[inline(always)]
    pub(super) fn cold(a: Placed<T>, b: Placed<T>, margin: T) -> Self {
        let (mut manifolds, margin) = (Self::new(), check::finite_allowance(margin));
        match (&a.0, &b.0) {
            (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
                if let Some(points) = convex::points(a, b, margin, &mut PairCache::default()) {
                    manifolds.single.set(points, margin);
                }
            }
            (a, b) => manifolds.parts = Some(PartManifolds::new(*a, *b, margin)),
        }
        manifolds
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
                match convex::points(a, b, margin, &mut self.cache) {
                    Some(points) => self.set(points, margin),
                    None => self.clear(),
                }
            }
            (a, b) => self.update_parts(*a, *b, margin),
        }
    }

    /// Forgets all points and their data.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.single.len = 0;
        if let Some(parts) = &mut self.parts {
            parts.current.clear();
        }
    }

    /// Brings this value into the cache.
    #[inline(always)]
    pub(crate) fn fetch(&self) {
        black_box((self.single.len, self.single.parts[0], self.cache.simplex_len));
    }

    #[inline(always)]
    pub(super) fn set(&mut self, points: Points<T>, margin: T) {
        self.single.set(points, margin);
        if self.parts.is_some() {
            self.drop_parts();
        }
    }

    #[inline(never)]
    fn update_parts(&mut self, a: ShapeRef<T>, b: ShapeRef<T>, margin: T) {
        self.single.len = 0;
        self.parts.get_or_insert_default().update(&a, &b, margin);
    }

    #[cold]
    fn drop_parts(&mut self) {
        self.parts = None;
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
