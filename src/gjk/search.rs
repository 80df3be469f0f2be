//! GJK's loop.

use super::difference::{Difference, Direction, Support, Vertex};
use super::simplex::Simplex;
use crate::cache::PairCache;
use crate::contact::Closest;
use crate::math::{Real, tolerance};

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
pub(crate) struct Search<T> {
    pub(crate) simplex: Simplex<T>,
    /// The support point whose direction separates best.
    pub(crate) best: Vertex<T>,
    /// The gap along that direction, which is negative if it does not separate.
    pub(crate) lower: T,
    pub(crate) status: Status,
    pub(crate) iterations: u32,
}

impl<T: Real> Search<T> {
    /// Runs GJK from the cached simplex, and leaves the last one in the cache.
    #[inline(always)]
    pub(crate) fn run<S: Support<T>>(
        difference: &mut Difference<T, S>,
        limits: Limits<T>,
        cache: &mut PairCache<T>,
    ) -> Self {
        let cached = &cache.directions[..usize::from(cache.simplex_len).min(3)];
        let first = match cached.first() {
            Some(&unit) => Direction::of_unit(unit),
            None => difference.first_direction(),
        };
        let mut search = Self::starting_at(difference.support(first));
        for &unit in cached.iter().skip(1) {
            let vertex = difference.support(Direction::of_unit(unit));
            search.advance(vertex, difference.roundings(tolerance::CONVERGED));
        }

        while (search.simplex.len() < 3)
            & (search.upper() > limits.near)
            & (search.lower <= limits.far)
        {
            if search.iterations == limits.max_iterations {
                search.status = Status::Capped;
                break;
            }
            search.iterations += 1;
            let vertex = difference.support(search.simplex.direction);
            let slack = limits.tolerance.vmax(difference.roundings(tolerance::CONVERGED));
            if !search.advance(vertex, slack) {
                break;
            }
        }

        if difference.bounds_cross(search.lower, search.upper()) || !difference.is_valid {
            (search.status, search.lower) = (Status::InvalidSupport, search.lower.vmin(T::ZERO));
        }
        search.lower = search.lower.vmin(search.upper());
        cache.directions = search.simplex.directions();
        cache.simplex_len = search.simplex.len() as u8;
        search
    }

    #[inline(always)]
    fn starting_at(vertex: Vertex<T>) -> Self {
        let (simplex, lower) = (Simplex::new(vertex), vertex.direction.dot(vertex.gap));
        Self { simplex, best: vertex, lower, status: Status::Converged, iterations: 0 }
    }

    /// Tightens the bounds with a support point. False if it gains no more than `slack`.
    #[inline(always)]
    fn advance(&mut self, vertex: Vertex<T>, slack: T) -> bool {
        let separation = vertex.direction.dot(vertex.gap);
        // Indexing costs no branch, which would be guessed wrong half the time.
        self.best = *[&self.best, &vertex][usize::from(separation > self.lower)];
        self.lower = self.lower.vmax(separation);
        let gains = self.upper() - self.simplex.direction.unit.dot(vertex.gap) > slack;
        if gains {
            self.simplex.add(vertex);
        }
        gains
    }

    /// The distance is at most this.
    #[inline(always)]
    pub(crate) fn upper(&self) -> T {
        self.simplex.distance
    }

    /// The answer for cores that were not found to overlap. It never overstates their distance.
    #[inline(always)]
    pub(crate) fn closest(&self) -> Closest<T> {
        match self.status {
            Status::Converged => Closest { distance: self.lower, ..self.simplex.closest() },
            _ => Closest::starting_at(self.best.on_a, self.best.direction, self.lower),
        }
    }
}
