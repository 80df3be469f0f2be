//! GJK's loop.

use super::simplex::Simplex;
use super::{Closest, Difference, Gjk, PairCache, Status, Vertex};
use crate::math::{Real, tolerance};

/// The distances between the cores at which the caller needs no more detail.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal<T> {
    /// Stop once the distance is known to be at most this.
    pub(crate) near: T,
    /// Stop once the distance is known to be more than this.
    pub(crate) far: T,
}

impl<T: Real> Goal<T> {
    /// The distance between the surfaces, if it is positive and at most `limit`.
    #[inline(always)]
    pub(crate) fn distance(radii: T, limit: T) -> Self {
        Self { near: radii, far: radii + limit }
    }

    /// The signed distance between the surfaces, if it is at most `limit`.
    #[inline(always)]
    pub(crate) fn contact(radii: T, limit: T) -> Self {
        Self { near: -T::INFINITY, far: radii + limit }
    }
}

/// Where GJK stopped. Distances are between the cores.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search<T> {
    pub(crate) simplex: Simplex<T>,
    /// The support point whose direction separates best.
    pub(crate) best: Vertex<T>,
    /// The gap along that direction, which is negative if it does not separate.
    pub(crate) lower: T,
    pub(crate) upper: T,
    pub(crate) status: Status,
    pub(crate) iterations: u32,
}

impl<T: Real> Search<T> {
    /// The answer for cores that were not found to overlap. It never overstates their distance.
    pub(crate) fn closest(&self) -> Closest<T> {
        match self.status {
            Status::Converged => Closest { distance: self.lower, ..self.simplex.closest() },
            _ => Closest::starting_at(self.best.on_a, self.best.direction, self.lower),
        }
    }
}

impl<T: Real> Gjk<T> {
    pub(crate) fn search(
        &self,
        difference: &mut Difference<T>,
        goal: Goal<T>,
        cache: &mut PairCache<T>,
    ) -> Search<T> {
        let mut search = Self::restore(difference, cache);
        search.status = loop {
            if search.simplex.triangle().is_some()
                || search.upper <= goal.near
                || search.lower > goal.far
            {
                break Status::Converged;
            } else if search.iterations == self.max_iterations {
                break Status::Capped;
            }
            search.iterations += 1;
            let vertex = difference.support(search.simplex.normal);
            let slack = self.tolerance.vmax(difference.roundings(tolerance::CONVERGED));
            if !search.advance(vertex, slack) {
                break Status::Converged;
            }
        };
        if difference.are_crossed(search.lower, search.upper) || !difference.is_valid {
            search.status = Status::InvalidSupport;
            search.lower = search.lower.vmin(T::ZERO);
        }
        search.lower = search.lower.vmin(search.upper);

        cache.vertices = difference.hints;
        cache.simplex_len = search.simplex.vertices().len() as u8;
        for (direction, vertex) in cache.directions.iter_mut().zip(search.simplex.vertices()) {
            *direction = vertex.direction;
        }
        search
    }

    /// Asks the shapes for the cached directions again, and keeps the points that help.
    #[inline]
    fn restore(difference: &mut Difference<T>, cache: &PairCache<T>) -> Search<T> {
        let mut directions = cache.directions[..cache.simplex_len.into()].iter().copied();
        let first = directions.next().unwrap_or_else(|| difference.first_direction());
        let best = difference.support(first);
        let simplex = Simplex::point(best);
        let (lower, upper) = (first.dot(best.gap), simplex.distance);
        let mut search =
            Search { simplex, best, lower, upper, status: Status::Capped, iterations: 0 };
        for direction in directions {
            let vertex = difference.support(direction);
            search.advance(vertex, difference.roundings(tolerance::CONVERGED));
        }
        search
    }
}

impl<T: Real> Search<T> {
    /// Tightens the bounds with a support point. False if it gains no more than `slack`.
    #[inline(always)]
    fn advance(&mut self, vertex: Vertex<T>, slack: T) -> bool {
        let separation = vertex.direction.dot(vertex.gap);
        if separation > self.lower {
            (self.lower, self.best) = (separation, vertex);
        }
        let gains = self.upper - self.simplex.normal.dot(vertex.gap) > slack;
        if gains {
            self.simplex.grow(vertex);
            self.upper = self.simplex.distance;
        }
        gains
    }
}
