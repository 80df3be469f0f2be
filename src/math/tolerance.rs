//! The tolerances that the geometry shares. One with a single user is beside that. None assumes a unit of length.
//!
//! Most count *roundings*: machine epsilon times the size of the numbers involved.

use super::Real;

/// `count` roundings of numbers as large as `scale`.
#[inline(always)]
pub(crate) fn roundings<T: Real>(count: f64, scale: T) -> T {
    T::of(count * T::PRECISION) * scale
}

/// Roundings by which the squared length of a rotation or a normal may differ from 1.
/// Normalising itself leaves up to this much.
pub(crate) const UNIT_DRIFT: f64 = 3.0;

/// The depth of a dent that a convex polygon may have, as a fraction of its diameter.
/// Editors that save six or seven digits leave dents about a tenth as deep.
pub(crate) const DENT: f64 = 1e-5;

/// Roundings by which a polygon's vertex may stand out from a side and still count as lying on it.
/// The midpoint of a side, rounded, stands out by up to this much.
pub(crate) const COLLINEAR: f64 = 0.75;

/// Roundings between the bounds on a distance at which GJK and EPA stop. Their own dot products
/// err by about one, so with less they could go round in circles.
pub(crate) const CONVERGED: f64 = 2.0;

/// Roundings by which the witness points of curved shapes may be offset across their normal. The support
/// points, the pose and the normal's own last digit each give about one.
pub(crate) const STATIONARY: f64 = 4.0;

/// Roundings beyond which a disagreement is no longer put down to arithmetic: bounds that cross,
/// a separating axis that overlaps, a witness point that is off its edge.
pub(crate) const CERTAIN: f64 = 16.0;

/// Roundings by which a clipped point may be shallower than the deepest vertex and still stand for
/// it. Between parallel sides, SAT's choice of the leading one is off by about this much.
pub(crate) const SAME_DEPTH: f64 = 1.5;

/// Roundings of width below which the two points of a manifold are one.
pub(crate) const SAME_POINT: f64 = 4.0;

/// How far a contact point whose id changed may move in a frame and keep its data, as a fraction
/// of its shorter lever arm. The two points of a resting box are five times as far apart.
pub(crate) const CARRY_DISTANCE: f64 = 0.25;

/// The cosine of the angle by which the normal of such a point may turn: about 18 degrees.
pub(crate) const CARRY_ALIGNMENT: f64 = 0.95;

/// The cosine of the angle within which two normals push a sunken shape the same way: about 8 degrees.
pub(crate) const SAME_WAY: f64 = 0.99;

/// The length below which nothing is resolved, since its square would underflow:
/// about 10⁻¹⁵ in `f32` and 10⁻¹⁴⁵ in `f64`.
#[inline(always)]
pub(crate) fn resolution<T: Real>() -> T {
    T::of(16.0 * T::LEAST_SQUARE).vsqrt()
}

/// Roundings by which the broadphase widens a search, so that it never culls a true hit.
pub(crate) const CULLING: f64 = 4.0;

/// The gap or step between two parts that still counts as flush, as a fraction of a usual part's size.
pub(crate) const SEAM: f64 = 1e-5;

/// Roundings by which two parts of a compound may miss each other, on top of [`SEAM`], and still be
/// flush. Placing each takes about two.
pub(crate) const FLUSH: f64 = 4.0;

/// Roundings within which a cast takes two shapes to touch, or a motion to run along a side.
pub(crate) const TOUCHING: f64 = 2.0;

/// Roundings by which the normals of two edges may differ and still count as parallel.
pub(crate) const PARALLEL_NORMALS: f64 = 4.0;

/// The sine of the angle to the motion within which an edge may be skimmed by a resting shape.
pub(crate) const SKIMMING: f64 = 1e-3;
