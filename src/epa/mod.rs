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
mod smooth;

use nalgebra::{Point2, Vector2};
use smallvec::SmallVec;

use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::contact::{Closest, PairPose};
use crate::convex::{Convex, SupportMap};
use crate::gjk::{
    Difference, Direction, Gjk, Search, Status, Vertex, bound_along, with_difference,
};
use crate::math::{Pose, Real, Select, Vec2, check, tolerance};
use polytope::Polytope;
use smooth::{Peak, SmoothPair};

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
        let found = self.estimate(a, b, T::INFINITY, cache);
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
    ///
    /// If a core is curved, the last normal is followed first, and a new one is given its last digits.
    #[inline(never)]
    pub(crate) fn estimate<'a>(
        &self,
        a: &Convex<'a, T>,
        b: &Convex<'a, T>,
        margin: T,
        cache: &mut PairCache<T>,
    ) -> Estimate<T> {
        let (far, b_in_a) = (a.radius + b.radius + margin, a.pose.inv_mul(b.pose));
        let mut smooth = (!a.kind.is_polygonal() || !b.kind.is_polygonal())
            .then(|| SmoothPair::new(&a.kind, &b.kind, b_in_a));
        if let (Some(pair), Some(normal)) = (&mut smooth, cache.normal())
            && let Some(peak) = pair.climb(normal, far)
            && pair.is_highest(&peak)
        {
            let (closest, status) = (peak.closest, Status::Converged);
            cache.set_normal(closest.normal);
            let upper = if closest.distance > far { T::INFINITY } else { closest.distance };
            return Estimate { closest, upper, status, iterations: 0 };
        }
        let estimate = with_difference!(&a.kind, &b.kind, b_in_a, difference => self.estimate_in(difference, far, cache));
        let Closest { normal, distance, .. } = estimate.closest;
        if let Some(pair) = &mut smooth
            && (estimate.status == Status::Converged
                && self.tolerance == T::ZERO
                && distance <= far)
            && let Some(Peak { closest, .. }) = pair.climb(normal, T::INFINITY)
            && closest.distance >= distance - pair.rounding()
        {
            cache.set_normal(closest.normal);
            return Estimate { closest, upper: estimate.upper.vmax(closest.distance), ..estimate };
        }
        estimate
    }

    /// [`Epa::estimate`], where `far` is the margin between the cores.
    #[inline(always)]
    pub(crate) fn estimate_in(
        &self,
        mut difference: impl Difference<T>,
        far: T,
        cache: &mut PairCache<T>,
    ) -> Estimate<T> {
        let search = Search::run(&mut difference, self.gjk.limits(-T::INFINITY, far), cache);
        match search.simplex.triangle() {
            Some(triangle) if search.status == Status::Converged => {
                self.expand(difference, triangle, search.best)
            }
            _ => Estimate {
                closest: search.closest(&mut difference),
                upper: search.upper(),
                status: search.status,
                iterations: 0,
            },
        }
    }

    /// Pushes out the edge nearest the origin until it lies on the difference's boundary.
    /// `best` is the direction to answer with if there is no time to find a better one.
    #[inline(never)]
    fn expand<D: Difference<T>>(
        &self,
        mut difference: D,
        triangle: [Vertex<T, D::Key>; 3],
        mut best: Vec2<T>,
    ) -> Estimate<T> {
        let mut edges = SmallVec::new();
        let mut polytope = Polytope::new(&mut edges, triangle);
        let (mut lower, mut iterations) = (-T::INFINITY, 0);
        let (status, upper) = loop {
            let nearest = polytope.nearest_edge();
            let (normal, upper) = (polytope.inward_normal(nearest), -polytope.depth(nearest));
            if iterations == self.max_iterations {
                break (Status::Capped, upper);
            }
            let vertex = difference.support(Direction::of_unit(normal));
            let separation = normal.dot(vertex.gap);
            if difference.is_invalid(separation, upper) {
                break (Status::InvalidSupport, upper);
            }
            iterations += 1;
            if upper - separation <= self.tolerance.vmax(difference.roundings(tolerance::CONVERGED))
            {
                let closest =
                    Closest { distance: separation.vmin(upper), ..polytope.closest(nearest) };
                return Estimate { closest, upper, status: Status::Converged, iterations };
            }
            (best, lower) =
                (Vec2::select(separation > lower, normal, best), separation.vmax(lower));
            polytope.insert(nearest, vertex);
        };
        Estimate { closest: bound_along(&mut difference, best, upper), upper, status, iterations }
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
