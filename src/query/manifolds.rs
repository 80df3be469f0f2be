//! All the contact points of one pair of shapes, kept from frame to frame.

use alloc::boxed::Box;
use core::ops::{Deref, DerefMut};
use core::{fmt, slice};

use super::manifold::Manifold;
use super::manifold_set::ManifoldSet;
use super::reuse::{Patch, Reuse};
use crate::Error;
use crate::buffers::clone_fields;
use crate::cache::PairCache;
use crate::compiled::compile_for_games;
use crate::math::{Real, check};
use crate::pair::{self, Ordered};
use crate::shape::{Placed, ShapeRef};

// In `f32` and without data for the points, nothing is left for a user's crate to compile.
compile_for_games!(Manifolds::<T>::update_alone, Manifolds::<T>::update_reusing);

/// The [`Manifold`]s of a pair of shapes: one if both are convex, and else one for each flat stretch or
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
    pub(super) reuse: Option<Box<Reuse<T>>>,
    pub(super) set: ManifoldSet<T, D>,
    pub(super) cache: PairCache<T>,
}

clone_fields!(Manifolds<T: Real, D: Clone> { reuse, set, cache });

impl<T: Real> Manifolds<T> {
    /// No manifolds, and no data for their points. Use `default` to choose a type of data.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }
}

impl<T: Real, D: Copy + Default> Manifolds<T, D> {
    /// Keeps the points while the pair has hardly moved, which is several times faster than finding
    /// them again. A tolerance of 0 turns that off, which is the default.
    ///
    /// The points are carried along with the shapes, and their separations updated, until some
    /// point of the smaller shape has moved by `tolerance` as seen from the larger. Motion counts
    /// from where the points were computed, so the error does not build up:
    ///
    /// - The least separation is within twice the tolerance of the exact one.
    /// - A further point that comes within the margin may be found late, by the tolerance.
    ///
    /// A pair is always computed if it has no points, if one leaves the margin, or if a shape or the
    /// margin has changed. So is one with a shape that is known only by its support points or by
    /// borrowed vertices, such as an ellipse, as a change to that would go unnoticed.
    ///
    /// # Errors
    /// If the tolerance is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_contact_reuse(mut self, tolerance: T) -> Result<Self, Error> {
        let tolerance = check::length("tolerance", tolerance)?;
        self.reuse = (tolerance > T::ZERO).then(|| Box::new(Reuse::new(tolerance)));
        Ok(self)
    }

    /// Finds the points at which the shapes are at most `margin` apart.
    ///
    /// A margin that is NaN or negative counts as zero.
    #[inline(always)]
    pub fn update(&mut self, a: Placed<T>, b: Placed<T>, margin: T) {
        let margin = check::finite_allowance(margin);
        match (&self.reuse, &a.0, &b.0) {
            (Some(reuse), ShapeRef::Convex(convex_a), ShapeRef::Convex(convex_b)) => {
                // One point is found as quickly as it would be carried.
                if !Ordered::new(convex_a, convex_b).has_one_point() {
                    let mut patch = Patch::ZERO;
                    if self.set.single.len > 0
                        && reuse.is_for(&a, &b, margin)
                        && reuse.carry(&[convex_a.pose, convex_b.pose], &mut patch)
                    {
                        return self.set.single.move_to(&patch);
                    }
                    return self.update_reusing(&{ a }, &{ b }, margin);
                }
                self.forget_baseline();
            }
            (Some(_), ..) => return self.update_reusing(&{ a }, &{ b }, margin),
            (None, ..) => {}
        }
        self.set.update(&a.0, &b.0, margin, &mut self.cache);
    }

    /// [`Manifolds::update`], not inlined.
    #[inline(never)]
    pub(super) fn update_alone(&mut self, a: &Placed<T>, b: &Placed<T>, margin: T) {
        self.update(*a, *b, margin);
    }

    #[inline(never)]
    fn update_reusing<'a>(&mut self, a: &Placed<'a, T>, b: &Placed<'a, T>, margin: T) {
        let Self { reuse: Some(reuse), set, cache } = self else { return };
        if let (ShapeRef::Convex(convex_a), ShapeRef::Convex(convex_b)) = (&a.0, &b.0) {
            let manifold = pair::manifold(convex_a, convex_b, margin, cache);
            set.set(&manifold, margin);
            return reuse.anchor(a, b, &manifold, margin);
        }
        if let (Some(parts), Some(frame)) = (&mut set.parts, reuse.frame_if_valid(a, b, margin))
            && parts.carry(&frame, margin).is_some()
        {
            return;
        }
        set.update_parts(a.0, b.0, margin);
        if let (Some(parts), Some(frame)) = (&mut set.parts, reuse.restart(a, b, margin)) {
            parts.anchor(&frame);
        }
    }

    #[inline(always)]
    fn forget_baseline(&mut self) {
        if let Some(reuse) = &mut self.reuse {
            reuse.baseline.allowance = T::ZERO;
        }
    }

    /// Forgets all points and their data.
    #[inline]
    pub fn clear(&mut self) {
        self.set.clear();
    }
}

impl<T: Real, D: Copy + Default> Default for Manifolds<T, D> {
    #[inline(always)]
    fn default() -> Self {
        Self { reuse: None, set: ManifoldSet::empty(), cache: PairCache::default() }
    }
}

impl<T: Real, D> Deref for Manifolds<T, D> {
    type Target = [Manifold<T, D>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        self.set.as_slice()
    }
}

impl<T: Real, D> DerefMut for Manifolds<T, D> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.set.as_mut_slice()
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
