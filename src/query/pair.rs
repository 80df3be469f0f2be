//! Intersection, distance and contact of two shapes.

use nalgebra::{Point2, Vector2};

use super::{Manifolds, concave};
use crate::cache::PairCache;
use crate::contact::Witness;
use crate::math::{Real, Vec2, check};
use crate::pair;
use crate::shape::{Placed, ShapeRef};

/// Whether two shapes overlap or touch. A one-sided chain counts from both sides.
#[inline(always)]
pub fn intersects<T: Real>(a: Placed<T>, b: Placed<T>) -> bool {
    PairCache::default().intersects(a, b)
}

/// The gap between two shapes; zero if they overlap or touch.
#[inline(always)]
pub fn distance<T: Real>(a: Placed<T>, b: Placed<T>) -> T {
    PairCache::default().distance(a, b)
}

/// The closest points of two shapes, or the deepest if they overlap; `None` if they are more than
/// `margin` apart. A margin that is NaN or negative counts as zero, and it may be infinite.
///
/// For concave shapes it is the contact of the two parts that are nearest, or overlap most.
#[inline(always)]
pub fn contact<T: Real>(a: Placed<T>, b: Placed<T>, margin: T) -> Option<Contact<T>> {
    PairCache::default().contact(a, b, margin)
}

/// The points at which two shapes are at most `margin` apart, for a solver.
///
/// Keep a [`Manifolds`] instead to start warm and to carry data from frame to frame.
#[inline(always)]
pub fn manifolds<T: Real>(a: Placed<T>, b: Placed<T>, margin: T) -> Manifolds<T> {
    let mut manifolds = Manifolds::new();
    manifolds.update(a, b, margin);
    manifolds
}

impl<T: Real> PairCache<T> {
    /// [`query::intersects`](intersects), starting from where the last query ended.
    #[inline(always)]
    pub fn intersects(&mut self, a: Placed<T>, b: Placed<T>) -> bool {
        match (&a.0, &b.0) {
            (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
                pair::distance(a, b, T::ZERO, self) <= T::ZERO
            }
            (a, b) => concave::intersects(*a, *b),
        }
    }

    /// [`query::distance`](distance), starting from where the last query ended.
    #[inline(always)]
    pub fn distance(&mut self, a: Placed<T>, b: Placed<T>) -> T {
        match (&a.0, &b.0) {
            (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
                pair::distance(a, b, T::INFINITY, self).vmax(T::ZERO)
            }
            (a, b) => concave::distance(*a, *b),
        }
    }

    /// [`query::contact`](contact), starting from where the last query ended.
    #[inline(always)]
    pub fn contact(&mut self, a: Placed<T>, b: Placed<T>, margin: T) -> Option<Contact<T>> {
        let margin = check::allowance(margin);
        match (&a.0, &b.0) {
            (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
                let witness = pair::witness(a, b, margin, self);
                let origins = [a.pose.translation, b.pose.translation];
                (witness.point.separation <= margin).then(|| Contact::new(witness, origins, [0, 0]))
            }
            (a, b) => concave::contact(*a, *b, margin),
        }
    }
}

/// Where two shapes are nearest, or overlap most. `point_b - point_a = distance * normal`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<T: Real> {
    /// The gap, or minus the length of the shortest translation that parts the shapes.
    pub distance: T,
    /// The unit vector from `a` toward `b`, in the world, even if the shapes coincide.
    pub normal: Vector2<T>,
    /// The point on the surface of `a`, in the world.
    pub point_a: Point2<T>,
    /// The point on the surface of `b`, in the world.
    pub point_b: Point2<T>,
    /// Which part of `a` it is on; 0 if `a` is convex.
    pub part_a: u32,
    /// Which part of `b` it is on; 0 if `b` is convex.
    pub part_b: u32,
    /// False if GJK or EPA ran out of iterations, or a user's shape answered nonsense. At a cap,
    /// `distance` is a lower bound, and moving `b` along `normal` by the depth still parts them.
    pub converged: bool,
}

impl<T: Real> Contact<T> {
    /// The same as `distance`, under the name that every result has for its signed distance.
    #[inline]
    pub fn separation(&self) -> T {
        self.distance
    }

    /// `origins` are where the witness's offsets start, in the world.
    #[inline(always)]
    pub(super) fn new(witness: Witness<T>, origins: [Vec2<T>; 2], parts: [u32; 2]) -> Self {
        Self {
            distance: witness.point.separation,
            normal: witness.normal.vector(),
            point_a: (origins[0] + witness.point.offset_a).point(),
            point_b: (origins[1] + witness.point.offset_b).point(),
            part_a: parts[0],
            part_b: parts[1],
            converged: witness.converged,
        }
    }
}
