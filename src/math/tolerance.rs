//! Every tolerance of the crate. None assumes a unit of length.
//!
//! Most count *roundings*: machine epsilon times the size of the numbers involved.

use super::Real;

/// `count` roundings of numbers as large as `scale`.
#[inline(always)]
pub(crate) fn roundings<T: Real>(count: f64, scale: T) -> T {
    T::of(count * T::PRECISION) * scale
}

/// Roundings by which `cos² + sin²` may differ from 1 before a pose is normalised again.
/// Normalising itself leaves up to this much.
pub(crate) const UNIT_DRIFT: f64 = 2.0;

/// The depth of a dent that a convex polygon may have, as a fraction of its diameter.
/// Editors that save six or seven digits leave dents about a tenth as deep.
pub(crate) const DENT: f64 = 1e-5;
