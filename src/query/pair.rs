//! Intersection, distance and contact of two shapes.

use super::concave;
use super::manifold_set::ManifoldSet;
use super::manifolds::Manifolds;
use super::results::Contact;
use crate::cache::PairCache;
use crate::compiled::compile_for_games;
use crate::math::{Real, check};
use crate::pair::Ordered;
use crate::shape::{Placed, ShapeRef};

compile_for_games!(concave_distance::<T>);

/// Whether two shapes overlap or touch. A one-sided chain counts from both sides.
#[inline(always)]
pub fn intersects<T: Real>(a: Placed<T>, b: Placed<T>) -> bool {
    PairCache::default().intersects(a, b)
}

/// The gap between two shapes; zero if they overlap or touch, and infinite if one is empty.
#[inline(always)]
pub fn distance<T: Real>(a: Placed<T>, b: Placed<T>) -> T {
    PairCache::default().distance(a, b)
}

/// The closest points of two shapes, or the deepest if they overlap; `None` if they are more than
/// `margin` apart. A margin that is NaN or negative counts as zero, and it may be infinite.
///
/// A concave shape is met on its boundary. If the shapes overlap, the contact is the shortest move
/// that parts them, with the points that touch once it is made.
#[inline(always)]
pub fn contact<T: Real>(a: Placed<T>, b: Placed<T>, margin: T) -> Option<Contact<T>> {
    PairCache::default().contact(a, b, margin)
}

/// The points at which two shapes are at most `margin` apart, for a solver.
///
/// Keep a [`Manifolds`] instead to start warm and to carry data from frame to frame.
#[inline(always)]
pub fn manifolds<T: Real>(a: Placed<T>, b: Placed<T>, margin: T) -> Manifolds<T> {
    // The kernels get a cache of their own. Were it the result's, all of that would be built in memory and copied.
    let mut set = ManifoldSet::empty();
    set.update(&a.0, &b.0, check::finite_allowance(margin), &mut PairCache::default());
    Manifolds { reuse: None, set, cache: PairCache::default() }
}

impl<T: Real> PairCache<T> {
    /// [`query::intersects`](intersects), starting from where the last query ended.
    #[inline(always)]
    pub fn intersects(&mut self, a: Placed<T>, b: Placed<T>) -> bool {
        match (&a.0, &b.0) {
            (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
                Ordered::new(a, b).distance(T::ZERO, self) <= T::ZERO
            }
            (a, b) => concave_distance(*a, *b, T::ZERO) <= T::ZERO,
        }
    }

    /// [`query::distance`](distance), starting from where the last query ended.
    #[inline(always)]
    pub fn distance(&mut self, a: Placed<T>, b: Placed<T>) -> T {
        match (&a.0, &b.0) {
            (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
                Ordered::new(a, b).distance(T::INFINITY, self).vmax(T::ZERO)
            }
            (a, b) => concave_distance(*a, *b, T::GREATEST).vmax(T::ZERO),
        }
    }

    /// [`query::contact`](contact), starting from where the last query ended.
    #[inline(always)]
    pub fn contact(&mut self, a: Placed<T>, b: Placed<T>, margin: T) -> Option<Contact<T>> {
        let margin = check::allowance(margin);
        match (&a.0, &b.0) {
            (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
                let witness = Ordered::new(a, b).witness(margin, self);
                let origins = [a.pose.translation, b.pose.translation];
                (witness.point.separation <= margin).then(|| Contact::new(witness, origins, [0, 0]))
            }
            (a, b) => concave::contact(*a, *b, margin),
        }
    }
}

/// [`concave::distance`], which a compound and a convex shape can mostly do without.
#[inline(never)]
fn concave_distance<'a, T: Real>(a: ShapeRef<'a, T>, b: ShapeRef<'a, T>, limit: T) -> T {
    let by_parts = match (&a, &b) {
        (ShapeRef::Concave(whole), ShapeRef::Convex(other))
        | (ShapeRef::Convex(other), ShapeRef::Concave(whole)) => {
            whole.solid.nearest_part(&other.moved_to(whole.pose.inv_mul(other.pose)), limit)
        }
        _ => None,
    };
    by_parts.map_or_else(|| concave::distance(a, b, limit), |it| it.distance)
}
