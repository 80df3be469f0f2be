//! Minkowski sums and differences: explicit for polygonal shapes, implicit for any convex one.
//!
//! The sum of `a` and `b` holds `p + q` for every point `p` of `a` and `q` of `b`, and the
//! difference holds `p - q`. So the difference holds the origin exactly when the shapes intersect.

mod term;
#[cfg(feature = "union")]
mod union;

use alloc::vec::Vec;

use term::MAX_CORNERS;
pub use term::MAX_SUM_PARTS;
pub(crate) use term::{Term, check_size};
#[cfg(feature = "union")]
pub use union::{Region, union};

use crate::Error;
use crate::convex::Convex;
use crate::math::{Real, check};
use crate::shape::{Compound, ConvexPolygon, Placed, ShapeRef};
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

/// The sum of any two polygonal shapes, in the world: one part for each pair of convex parts.
///
/// The parts overlap. The feature `union` adds `minkowski::union`, which gives their outline.
///
/// # Errors
/// If a part has a curved core or is a half-plane, or the result is beyond [`Real::RANGE`] or has
/// more than [`MAX_SUM_PARTS`] parts or 16 times as many vertices.
pub fn compound_sum<T: Real>(a: Placed<T>, b: Placed<T>) -> Result<Compound<T>, Error> {
    sum_of_pairs(&terms("a", a)?, &terms("b", b)?)
}

/// The [`compound_sum`] of `a` and the reflection of `b`.
///
/// # Errors
/// As for [`compound_sum`].
pub fn compound_difference<T: Real>(a: Placed<T>, b: Placed<T>) -> Result<Compound<T>, Error> {
    let (a, b) = (terms("a", a)?, terms("b", b)?);
    sum_of_pairs(&a, &b.into_iter().map(Term::reflected).collect::<Vec<_>>())
}

fn sum_of_pairs<T: Real>(a: &[Term<T>], b: &[Term<T>]) -> Result<Compound<T>, Error> {
    let corner_count = |term: &Term<T>| term.corners.len();
    check_size(a.iter().map(corner_count), b.iter().map(corner_count), 1)?;
    let parts = a.iter().flat_map(|a| b.iter().map(|b| a.plus(b).into_part()));
    Compound::new(parts.collect::<Result<Vec<_>, _>>()?)
}

fn single_term<T: Real>(name: &'static str, shape: Placed<T>) -> Result<Term<T>, Error> {
    match shape.0 {
        ShapeRef::Convex(convex) => term(name, &convex),
        ShapeRef::Concave(_) => {
            let reason = "is made of parts; use `compound_sum` or `compound_difference`";
            Err(Error::UnsuitableShape { argument: name.into(), reason })
        }
    }
}

fn terms<T: Real>(name: &'static str, shape: Placed<T>) -> Result<Vec<Term<T>>, Error> {
    shape.0.check_room("parts of the sum", 0, MAX_SUM_PARTS)?;
    let (mut terms, mut corners) = (Vec::new(), 0);
    shape.0.try_for_each_part(|part| {
        // Parts may share their vertices, and terms do not.
        corners += part.kind.edge_count();
        check::count("vertices of the sum", corners, 0, MAX_CORNERS).map(drop)
    })?;
    shape.0.try_for_each_part(|part| term(name, part).map(|term| terms.push(term)))?;
    Ok(terms)
}

fn term<T: Real>(name: &'static str, convex: &Convex<T>) -> Result<Term<T>, Error> {
    let reason = "is curved or endless, so it has no vertices to add; `Sum` takes curved shapes";
    Term::of(convex).ok_or(Error::UnsuitableShape { argument: name.into(), reason })
}
