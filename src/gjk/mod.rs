//! The distance between any two convex shapes, by the Gilbert-Johnson-Keerthi algorithm.
//!
//! [`query`](crate::query) calls this for every pair that has no fast path. Use it directly to set
//! the cap or the tolerance, or to see the iterations and the bounds.
//!
//! ```
//! use narrowphase::gjk::{Gjk, Status};
//! use narrowphase::prelude::*;
//!
//! let egg = Ellipse::new([2.0, 1.0])?;
//! let there = Pose::new([0.0, 5.0], 0.0)?;
//! let gjk = Gjk::new().with_tolerance(1e-6);
//! let found = gjk.distance(&egg, Pose::IDENTITY, &egg, there, &mut PairCache::default());
//! assert_eq!(found.status, Status::Converged);
//! assert!(found.lower <= 3.0 && 3.0 <= found.upper);
//! # Ok::<(), Error>(())
//! ```

mod difference;
mod search;
mod simplex;

use nalgebra::{Point2, Vector2};

pub use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::contact::PairPose;
use crate::convex::{Convex, SupportMap};
use crate::math::{Pose, Real, check};
pub(crate) use difference::{Difference, Direction, OfCores, OfPolygons, Vertex, with_difference};
pub use search::Status;
pub(crate) use search::{Limits, Search, bound_along};

compile_once!(Gjk::<T>::proximity);

/// The settings of GJK.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gjk<T: Real> {
    max_iterations: u32,
    tolerance: T,
}

impl<T: Real> Gjk<T> {
    /// At most 128 iterations, and as accurate as rounding allows.
    pub const fn new() -> Self {
        Self { max_iterations: 128, tolerance: T::ZERO }
    }

    /// Stops after this many iterations; after one, if it is zero.
    #[must_use]
    pub fn with_max_iterations(self, max_iterations: u32) -> Self {
        Self { max_iterations: max_iterations.max(1), ..self }
    }

    /// Stops once the bounds are within this length. NaN and negative values count as zero.
    #[must_use]
    pub fn with_tolerance(self, tolerance: T) -> Self {
        Self { tolerance: check::allowance(tolerance), ..self }
    }

    /// The distance between two shapes, and their closest points.
    #[inline]
    pub fn distance(
        &self,
        a: &(impl SupportMap<Scalar = T> + ?Sized),
        pose_a: Pose<T>,
        b: &(impl SupportMap<Scalar = T> + ?Sized),
        pose_b: Pose<T>,
        cache: &mut PairCache<T>,
    ) -> Proximity<T> {
        let (a, b) = (Convex::of(a, &a, pose_a.0), Convex::of(b, &b, pose_b.0));
        self.proximity(&a, &b, T::INFINITY, cache)
    }

    /// Stops as soon as [`Proximity::intersects`] is certain, which may leave the bounds loose.
    #[inline]
    pub fn intersection(
        &self,
        a: &(impl SupportMap<Scalar = T> + ?Sized),
        pose_a: Pose<T>,
        b: &(impl SupportMap<Scalar = T> + ?Sized),
        pose_b: Pose<T>,
        cache: &mut PairCache<T>,
    ) -> Proximity<T> {
        let (a, b) = (Convex::of(a, &a, pose_a.0), Convex::of(b, &b, pose_b.0));
        self.proximity(&a, &b, T::ZERO, cache)
    }

    /// The limits of a search that needs no detail outside `near..=far`.
    #[inline(always)]
    pub(crate) fn limits(&self, near: T, far: T) -> Limits<T> {
        Limits { near, far, tolerance: self.tolerance, max_iterations: self.max_iterations }
    }

    /// Bounds on the distance, which are tight if it is at most `limit`.
    #[inline(never)]
    pub(crate) fn proximity<'a>(
        &self,
        a: &Convex<'a, T>,
        b: &Convex<'a, T>,
        limit: T,
        cache: &mut PairCache<T>,
    ) -> Proximity<T> {
        let pose = PairPose::of(a, b);
        with_difference!(&a.kind, &b.kind, pose.b_in_a(), difference => {
            self.proximity_in(difference, &pose, limit, cache)
        })
    }

    #[inline(always)]
    fn proximity_in(
        &self,
        mut difference: impl Difference<T>,
        pose: &PairPose<T>,
        limit: T,
        cache: &mut PairCache<T>,
    ) -> Proximity<T> {
        let search =
            Search::run(&mut difference, self.limits(pose.radii(), pose.radii() + limit), cache);
        let gap = |distance: T| (distance - pose.radii()).vmax(T::ZERO);
        let (lower, upper) = (gap(search.lower), gap(search.upper()));
        let closest = (upper > T::ZERO).then(|| {
            let witness = pose.witness(search.simplex.closest());
            ClosestPoints {
                normal: witness.normal.vector(),
                point_a: (pose.pose_a.translation + witness.point.offset_a).point(),
                point_b: (pose.pose_b.translation + witness.point.offset_b).point(),
            }
        });
        Proximity { lower, upper, closest, status: search.status, iterations: search.iterations }
    }
}

impl<T: Real> Default for Gjk<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// What GJK found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proximity<T: Real> {
    /// The distance is at least this, to rounding. Zero if the shapes may overlap.
    pub lower: T,
    /// The distance is at most this, to rounding. Zero if the shapes overlap.
    pub upper: T,
    /// A point of each shape, `upper` apart; `None` if the shapes overlap or touch.
    pub closest: Option<ClosestPoints<T>>,
    /// Why the search stopped.
    pub status: Status,
    /// The number of support points asked for, after the first or after those of a cached simplex.
    pub iterations: u32,
}

impl<T: Real> Proximity<T> {
    /// True unless the shapes were proved apart, so that a cap never hides a collision.
    pub fn intersects(&self) -> bool {
        self.lower <= T::ZERO
    }
}

/// A point of each of two shapes, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosestPoints<T: Real> {
    /// The unit vector from `point_a` toward `point_b`.
    pub normal: Vector2<T>,
    /// The point of the first shape.
    pub point_a: Point2<T>,
    /// The point of the second shape.
    pub point_b: Point2<T>,
}
