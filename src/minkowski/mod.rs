//! Minkowski sums and differences: explicit for polygonal shapes, implicit for any convex one.
//!
//! The sum of `a` and `b` holds `p + q` for every point `p` of `a` and `q` of `b`, and the
//! difference holds `p - q`. So the difference holds the origin exactly when the shapes intersect.

mod curves;
mod term;
#[cfg(feature = "union")]
mod union;

use alloc::vec::Vec;

pub(crate) use curves::{enclosing_core, enclosing_polygon};
pub use term::MAX_PARTS;
pub(crate) use term::{Term, check_size};
#[cfg(feature = "union")]
pub use union::{Region, union};

use crate::Error;
use crate::math::Real;
use crate::shape::{Body, ConvexPolygon, Placed};
pub use crate::shape::{Posed, Reflected, Sum, Swept};

/// The sum of two convex shapes, in the world, in O(n + m). Their radii add up.
///
/// Parallel sides merge, and the result is strictly convex even after rounding.
///
/// ```
/// use narrowphase::{minkowski, prelude::*};
///
/// let square = ConvexPolygon::new([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])?;
/// let triangle = ConvexPolygon::new([[0.0, 0.0], [0.5, 1.0], [1.0, 0.0]])?;
/// let sum = minkowski::sum(square.at(Pose::IDENTITY), triangle.at(Pose::IDENTITY))?;
/// let hexagon = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.5, 2.0], [0.5, 2.0], [0.0, 1.0]];
/// assert_eq!(sum.vertices(), hexagon.map(Point2::from));
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// If a shape is concave (use [`compound_sum`]), has a curved core as an ellipse does (use
/// [`Sum`]) or is a half-plane, or the result is beyond [`Real::RANGE`].
pub fn sum<T: Real>(a: Placed<T>, b: Placed<T>) -> Result<ConvexPolygon<T>, Error> {
    single_term("a", a)?.plus(&single_term("b", b)?).into_world_polygon()
}

/// The [`sum`] of `a` and the reflection of `b`: the translations of `b` that make it touch `a`.
///
/// # Errors
/// As for [`sum`].
pub fn difference<T: Real>(a: Placed<T>, b: Placed<T>) -> Result<ConvexPolygon<T>, Error> {
    single_term("a", a)?.plus(&single_term("b", b)?.reflected()).into_world_polygon()
}

fn single_term<T: Real>(name: &'static str, shape: Placed<T>) -> Result<Term<T>, Error> {
    match shape.0 {
        Body::Convex(convex) => Term::of(&convex).ok_or_else(|| without_vertices(name)),
    }
}

fn parts_of<T: Real>(shape: Placed<'_, T>) -> Vec<crate::shape::Convex<'_, T>> {
    match shape.0 {
        Body::Convex(convex) => alloc::vec![convex],
    }
}

fn without_vertices(name: &'static str) -> Error {
    let reason = "is curved or endless, so it has no vertices to add; `Sum` takes curved shapes";
    Error::UnsuitableShape { argument: name.into(), reason }
}
