//! GJK's loop.

use super::difference::{Difference, Direction};
use super::simplex::Simplex;
use crate::cache::PairCache;
use crate::contact::Closest;
use crate::math::{Real, Select, Vec2, tolerance};

/// The tangent of the angle between each of the first two directions and their middle.
const FIRST_SPREAD: f64 = 0.35;

/// Why an iterative search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The question is answered, to the tolerance.
    Converged,
    /// The iterations ran out. The bounds still hold.
    Capped,
    /// A shape's `support` answered with NaN, a point far out of range, or points that no convex
    /// shape has. The result is finite, and means nothing.
    InvalidSupport,
}

/// When a search may stop. Distances are between the cores.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits<T> {
    /// Stop once the distance is known to be at most this.
    pub(crate) near: T,
    /// Stop once the distance is known to be more than this.
    pub(crate) far: T,
    /// Stop once the bounds are this close, or as close as rounding allows.
    pub(crate) tolerance: T,
    pub(crate) max_iterations: u32,
}

/// The state of GJK. Distances are between the cores.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search<T, K> {
    pub(crate) simplex: Simplex<T, K>,
    /// The unit direction that separates best so far.
    pub(crate) best: Vec2<T>,
    /// The gap along that direction, which is negative if it does not separate.
    pub(crate) lower: T,
    pub(crate) status: Status,
    pub(crate) iterations: u32,
}

impl<T: Real, K: Copy> Search<T, K> {
    /// Runs GJK from the cached simplex, and leaves the last one in the cache.
    #[inline(always)]
    pub(crate) fn run<D: Difference<T, Key = K>>(
        difference: &mut D,
        limits: Limits<T>,
        cache: &mut PairCache<T>,
    ) -> Self {
        let mut search = match D::keys(&cache.simplex) {
            Some(keys) => Self::warm(difference, keys, cache.simplex_len),
            None => Self::cold(difference),
        };
        while (search.simplex.len() < 3)
            & (search.upper() > limits.near)
            & (search.lower <= limits.far)
        {
            if search.iterations == limits.max_iterations {
                search.status = Status::Capped;
                break;
            }
            search.iterations += 1;
            let direction = search.simplex.direction;
            let vertex = difference.support(direction);
            let separation = direction.unit.dot(vertex.gap);
            search.raise_lower(direction.unit, separation);
            let tolerance = limits.tolerance.vmax(difference.roundings(tolerance::CONVERGED));
            if search.upper() - separation <= tolerance || search.simplex.has(vertex.gap) {
                break;
            }
            search.simplex.add(vertex);
        }

        if difference.is_invalid(search.lower, search.upper()) {
            (search.status, search.lower) = (Status::InvalidSupport, search.lower.vmin(T::ZERO));
        }
        search.lower = search.lower.vmin(search.upper());
        (cache.simplex, cache.simplex_len) =
            (D::to_cache(search.simplex.keys()), search.simplex.len() as u32);
        search
    }

    /// Starts from two support points, a little to either side of the way from one origin to the
    /// other. The processor finds both at once, which saves most of an iteration.
    #[inline(always)]
    fn cold<D: Difference<T, Key = K>>(difference: &mut D) -> Self {
        let between = difference.b_in_a().translation;
        let between =
            if between.length_squared() >= T::of(T::LEAST_SQUARE) { between } else { Vec2::Y };
        let aside = between.left() * T::of(FIRST_SPREAD);
        let (to_left, to_right) = (between + aside, between - aside);
        let length = to_left.length();
        let (left, right) = (to_left / length, to_right / length);
        let first = difference.support(Direction { raw: to_left, unit: left });
        let second = difference.support(Direction { raw: to_right, unit: right });
        let simplex = Simplex::segment(first, second);
        let mut search = Self {
            simplex,
            best: left,
            lower: left.dot(first.gap),
            status: Status::Converged,
            iterations: 1,
        };
        search.raise_lower(right, right.dot(second.gap));
        search
    }

    /// Starts from the points that made up the last simplex, wherever they are now.
    #[inline(always)]
    fn warm<D: Difference<T, Key = K>>(difference: &mut D, keys: &[K; 3], len: u32) -> Self {
        let first = difference.recall(keys[0]);
        let second = if len > 1 { difference.recall(keys[1]) } else { first };
        let triangle = if len > 2 {
            let third = difference.recall(keys[2]);
            Simplex::around_origin(
                [first, second, third],
                difference.roundings(tolerance::CONVERGED),
            )
        } else {
            None
        };
        let simplex = match triangle {
            Some(triangle) => triangle,
            None => Simplex::segment(first, second),
        };
        Self {
            simplex,
            best: Vec2::Y,
            lower: -T::INFINITY,
            status: Status::Converged,
            iterations: 0,
        }
    }

    /// Takes note of the gap along a unit direction.
    #[inline(always)]
    fn raise_lower(&mut self, direction: Vec2<T>, separation: T) {
        self.best = Vec2::select(separation > self.lower, direction, self.best);
        self.lower = separation.vmax(self.lower);
    }

    /// The distance is at most this.
    #[inline(always)]
    pub(crate) fn upper(&self) -> T {
        self.simplex.distance
    }

    /// The answer for cores that were not found to overlap. It never overstates their distance.
    #[inline(always)]
    pub(crate) fn closest<D: Difference<T, Key = K>>(&self, difference: &mut D) -> Closest<T> {
        match self.status {
            Status::Converged => Closest { distance: self.lower, ..self.simplex.closest() },
            _ => bound_along(difference, self.best, self.upper().vmin(self.lower.vmax(T::ZERO))),
        }
    }
}

/// The answer of a search that did not converge: the gap along a unit direction, up to `at_most`.
#[cold]
pub(crate) fn bound_along<T: Real>(
    difference: &mut impl Difference<T>,
    direction: Vec2<T>,
    at_most: T,
) -> Closest<T> {
    let vertex = difference.support(Direction::of_unit(direction));
    Closest::starting_at(vertex.on_a, direction, direction.dot(vertex.gap).vmin(at_most))
}
