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

use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::contact::{Closest, PairPose};
use crate::convex::{Convex, Kind, SupportMap};
use crate::gjk::{Difference, Direction, Gjk, Search, Status, Support, Vertex};
use crate::math::{Pose, Real, check, tolerance};
use polytope::Polytope;

compile_once!(Epa::<T>::penetration_of_convex);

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
    #[inline]
    pub fn penetration(
        &self,
        a: &(impl SupportMap<Scalar = T> + ?Sized),
        pose_a: Pose<T>,
        b: &(impl SupportMap<Scalar = T> + ?Sized),
        pose_b: Pose<T>,
        cache: &mut PairCache<T>,
    ) -> Penetration<T> {
        let (a, b) = (Convex::of(a, &a, pose_a.0), Convex::of(b, &b, pose_b.0));
        self.penetration_of_convex(&a, &b, cache)
    }

    #[inline(never)]
    pub(crate) fn penetration_of_convex<'a>(
        &self,
        a: &Convex<'a, T>,
        b: &Convex<'a, T>,
        cache: &mut PairCache<T>,
    ) -> Penetration<T> {
        let pose = PairPose::of(a, b);
        let found = match (&a.kind, &b.kind) {
            (Kind::Polygon(a), Kind::Polygon(b)) if a.is_small() && b.is_small() => {
                self.estimate(&a.small, &b.small, &pose, T::INFINITY, cache)
            }
            (a, b) => self.estimate(a, b, &pose, T::INFINITY, cache),
        };
        let witness = pose.witness(found.closest);
        Penetration {
            lower: witness.point.separation,
            upper: found.upper - pose.radii(),
            normal: witness.normal.vector(),
            point_a: (a.pose.translation + witness.point.offset_a).point(),
            point_b: (b.pose.translation + witness.point.offset_b).point(),
            status: found.status,
            iterations: found.iterations,
        }
    }

    /// GJK, and then EPA if the cores overlap. If the shapes are more than `margin` apart, only
    /// that is found out.
    #[inline(never)]
    pub(crate) fn estimate<S: Support<T>>(
        &self,
        a: &S,
        b: &S,
        pose: &PairPose<T>,
        margin: T,
        cache: &mut PairCache<T>,
    ) -> Estimate<T> {
        let mut difference = Difference::new(a, b, pose.b_in_a());
        let limits = self.gjk.limits(-T::INFINITY, pose.radii() + margin);
        let search = Search::run(&mut difference, limits, cache);
        match search.simplex.triangle() {
            Some(triangle) if search.status == Status::Converged => {
                self.expand(&mut difference, triangle, search.best)
            }
            _ => Estimate {
                closest: search.closest(),
                upper: search.upper(),
                status: search.status,
                iterations: 0,
            },
        }
    }

    /// Pushes out the edge nearest the origin until it lies on the difference's boundary.
    /// `best` is the support point whose direction gives the least depth so far.
    #[inline(never)]
    fn expand<S: Support<T>>(
        &self,
        difference: &mut Difference<T, S>,
        triangle: [Vertex<T>; 3],
        mut best: Vertex<T>,
    ) -> Estimate<T> {
        let mut polytope = Polytope::new(triangle);
        let (mut lower, mut iterations) = (best.direction.dot(best.gap), 0);
        let (status, upper) = loop {
            let nearest = polytope.nearest_edge();
            let (normal, upper) = (polytope.inward_normal(nearest), -polytope.depth(nearest));
            if iterations == self.max_iterations {
                break (Status::Capped, upper);
            }
            let vertex = difference.support(Direction::of_unit(normal));
            let separation = normal.dot(vertex.gap);
            if difference.bounds_cross(separation, upper) || !difference.is_valid {
                break (Status::InvalidSupport, upper);
            }
            iterations += 1;
            let slack = self.tolerance.vmax(difference.roundings(tolerance::CONVERGED));
            if upper - separation <= slack {
                let distance = separation.vmin(upper);
                let closest = Closest { distance, ..polytope.closest(nearest) };
                return Estimate { closest, upper, status: Status::Converged, iterations };
            }
            best = *[&best, &vertex][usize::from(separation > lower)];
            lower = lower.vmax(separation);
            polytope.insert(nearest, vertex);
        };
        let closest = Closest::starting_at(best.on_a, best.direction, lower.vmin(upper));
        Estimate { closest, upper, status, iterations }
    }
}

impl<T: Real> Default for Epa<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// What GJK and EPA found for two cores. `closest.distance` is the lower bound.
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

impl<T: Real> Penetration<T> {
    /// The signed distance along the normal, which is [`lower`](Self::lower).
    pub fn separation(&self) -> T {
        self.lower
    }
}
