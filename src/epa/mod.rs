//! The depth of any two overlapping convex shapes, by the expanding polytope algorithm.
//!
//! [`query`](crate::query) calls this for every pair that has no fast path. Use it directly to set
//! the caps or the tolerance, or to see the iterations and the bounds.
//!
//! ```
//! use narrowphase::epa::Epa;
//! use narrowphase::prelude::*;
//!
//! let egg = Ellipse::new([2.0_f64, 1.0])?;
//! let there = Pose::new([0.0, 1.5], 0.0)?;
//! let found = Epa::new().penetration(&egg, Pose::IDENTITY, &egg, there, &mut PairCache::default());
//! assert!((found.lower + 0.5).abs() < 1e-12 && found.normal.y > 0.999);
//! # Ok::<(), Error>(())
//! ```

mod polytope;

use nalgebra::{Point2, Vector2};

use crate::gjk::{Closest, Difference, Gjk, Goal, PairCache, PairPose, Search, Status, Vertex};
use crate::math::{Pose, Real, check, tolerance};
use crate::shape::{Convex, SupportMap};
use polytope::Polytope;

/// The settings of EPA, and of the GJK search that comes before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Epa<T: Real> {
    gjk: Gjk<T>,
    max_iterations: u32,
    tolerance: T,
}

impl<T: Real> Epa<T> {
    /// At most 1,024 iterations, and as accurate as rounding allows.
    pub const fn new() -> Self {
        Self { gjk: Gjk::new(), max_iterations: 1024, tolerance: T::ZERO }
    }

    /// Stops after this many iterations. Beyond about 120, the polytope moves to the heap.
    #[must_use]
    pub fn with_max_iterations(self, max_iterations: u32) -> Self {
        Self { max_iterations, ..self }
    }

    /// Stops once the bounds are within this length. NaN and negative values count as zero.
    #[must_use]
    pub fn with_tolerance(self, tolerance: T) -> Self {
        Self { tolerance: check::allowance(tolerance), ..self }
    }

    /// Finds out with these settings whether the cores overlap.
    #[must_use]
    pub fn with_gjk(self, gjk: Gjk<T>) -> Self {
        Self { gjk, ..self }
    }

    /// The signed distance of two shapes, with its normal and witness points.
    ///
    /// GJK alone answers if the cores are apart, touch or are flat.
    pub fn penetration(
        &self,
        a: &(impl SupportMap<Scalar = T> + ?Sized),
        pose_a: Pose<T>,
        b: &(impl SupportMap<Scalar = T> + ?Sized),
        pose_b: Pose<T>,
        cache: &mut PairCache<T>,
    ) -> Penetration<T> {
        let (a, b) = (Convex::of(a, &a, pose_a.0), Convex::of(b, &b, pose_b.0));
        let frame = PairPose::of(&a, &b);
        let found = self.estimate(&a, &b, T::INFINITY, cache);
        let witness = frame.witness(found.closest);
        Penetration {
            lower: witness.separation,
            upper: found.upper - frame.radii(),
            normal: witness.normal.vector(),
            point_a: (a.pose.translation + witness.offset_a).point(),
            point_b: (b.pose.translation + witness.offset_b).point(),
            status: found.status,
            iterations: found.iterations,
        }
    }

    /// The general path. If the shapes are more than `limit` apart, only that is found out.
    pub(crate) fn estimate(
        &self,
        a: &Convex<T>,
        b: &Convex<T>,
        limit: T,
        cache: &mut PairCache<T>,
    ) -> Estimate<T> {
        let mut difference = Difference::new(a, b, cache);
        let search =
            self.gjk.search(&mut difference, Goal::contact(a.radius + b.radius, limit), cache);
        match search.simplex.triangle() {
            Some(triangle) if search.status == Status::Converged => {
                self.expand(&mut difference, triangle, &search)
            }
            _ => Estimate {
                closest: search.closest(),
                upper: search.upper,
                status: search.status,
                iterations: 0,
            },
        }
    }

    /// Pushes out the side nearest the origin until it lies on the difference's boundary.
    fn expand(
        &self,
        difference: &mut Difference<T>,
        triangle: [Vertex<T>; 3],
        search: &Search<T>,
    ) -> Estimate<T> {
        let mut polytope = Polytope::new(triangle);
        let (mut best, mut lower) = (search.best, search.lower);
        let mut iterations = 0;
        loop {
            let side = polytope.nearest_side();
            let nearest = polytope.closest(side);
            let upper = nearest.distance;
            let stopped = |status, best: Vertex<T>, lower: T| Estimate {
                closest: Closest::starting_at(best.on_a, best.direction, lower.vmin(upper)),
                upper,
                status,
                iterations,
            };
            if iterations == self.max_iterations {
                return stopped(Status::Capped, best, lower);
            }

            let vertex = difference.support(nearest.normal);
            let separation = nearest.normal.dot(vertex.gap);
            if difference.are_crossed(separation, upper) || !difference.is_valid {
                return stopped(Status::InvalidSupport, best, lower);
            }
            iterations += 1;
            if upper - separation <= self.tolerance.vmax(difference.roundings(tolerance::CONVERGED))
            {
                let closest = Closest { distance: separation.vmin(upper), ..nearest };
                return Estimate { closest, upper, status: Status::Converged, iterations };
            } else if separation > lower {
                (best, lower) = (vertex, separation);
            }
            polytope.insert(side, vertex);
        }
    }
}

impl<T: Real> Default for Epa<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// The general path's answer for two cores. `closest.distance` is the lower bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate<T> {
    pub(crate) closest: Closest<T>,
    upper: T,
    pub(crate) status: Status,
    iterations: u32,
}

/// What GJK and EPA found. Distances are signed: negative if the shapes overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Penetration<T: Real> {
    /// The gap along `normal`, which the signed distance is at least: moving `b` by
    /// `-lower * normal` parts the shapes, whether or not the search converged.
    pub lower: T,
    /// The signed distance is at most this, to rounding.
    pub upper: T,
    /// The unit vector from `a` toward `b`, in the world.
    pub normal: Vector2<T>,
    /// The point of `a` that is nearest to `b` or deepest in it, in the world.
    pub point_a: Point2<T>,
    /// The point of `b` that is nearest to `a` or deepest in it, in the world.
    pub point_b: Point2<T>,
    /// Why the search stopped.
    pub status: Status,
    /// The number of EPA's steps, without GJK's.
    pub iterations: u32,
}
