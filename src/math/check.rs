//! The checks that constructors make at the door.

use alloc::vec::Vec;
use core::ops::Deref;

use super::{IntoPoint, Real, Vec2, tolerance};
use crate::{Argument, Error};

/// A number in `min..=max`.
#[inline(always)]
pub(crate) fn between<T: Real>(
    argument: impl Into<Argument>,
    value: T,
    min: T,
    max: T,
) -> Result<T, Error> {
    if min <= value && value <= max {
        Ok(value)
    } else {
        Err(refusal(argument.into(), value.widen(), min.widen(), max.widen()))
    }
}

/// Inlined, it shows the compiler that the result is an error, so that a success need not go through memory.
#[inline(always)]
fn refusal(argument: Argument, value: f64, min: f64, max: f64) -> Error {
    if value.is_finite() {
        Error::OutOfRange { argument, value, min, max }
    } else {
        Error::NotFinite { argument, value }
    }
}

/// Any finite number.
#[inline(always)]
pub(crate) fn finite<T: Real>(argument: impl Into<Argument>, value: T) -> Result<T, Error> {
    between(argument, value, -T::GREATEST, T::GREATEST)
}

/// A number of either sign, within the range.
#[inline(always)]
pub(crate) fn coordinate<T: Real>(argument: impl Into<Argument>, value: T) -> Result<T, Error> {
    between(argument, value, -T::RANGE, T::RANGE)
}

/// A length: zero or more, within the range.
#[inline(always)]
pub(crate) fn length<T: Real>(argument: impl Into<Argument>, value: T) -> Result<T, Error> {
    between(argument, value, T::ZERO, T::RANGE).map(T::vabs)
}

/// A point or vector within the range.
#[inline(always)]
pub(crate) fn point<T: Real>(
    argument: impl Into<Argument> + Copy,
    point: impl IntoPoint<T>,
) -> Result<Vec2<T>, Error> {
    let point = point.into_vec2();
    if is_in_range(point) {
        return Ok(point);
    }
    let value = if point.x.vabs() <= T::RANGE { point.y } else { point.x };
    Err(refusal(argument.into(), value.widen(), -T::RANGE.widen(), T::RANGE.widen()))
}

#[inline(always)]
fn is_in_range<T: Real>(point: Vec2<T>) -> bool {
    (point.x.vabs() <= T::RANGE) & (point.y.vabs() <= T::RANGE)
}

/// A finite vector other than zero, scaled to unit length.
///
/// One that has unit length already keeps its bits, so that what was saved loads unchanged.
#[inline]
pub(crate) fn direction<T: Real>(
    name: &'static str,
    vector: impl IntoPoint<T>,
) -> Result<Vec2<T>, Error> {
    let vector = vector.into_vec2();
    if (vector.cast::<f64>().length_squared() - 1.0).abs() <= tolerance::UNIT_DRIFT * T::PRECISION {
        return Ok(vector);
    }
    let vector = Vec2::new(finite(name, vector.x)?, finite(name, vector.y)?);
    vector.unit().ok_or(Error::Zero { argument: name.into() })
}

/// From `min` to `limit` points within the range. An endless iterator is refused at the limit.
pub(crate) fn points<T: Real>(
    name: &'static str,
    points: impl IntoIterator<Item = impl IntoPoint<T>>,
    min: usize,
    limit: usize,
) -> Result<Vec<Vec2<T>>, Error> {
    let mut checked = Vec::new();
    add_points(name, points, min, limit, &mut checked)?;
    Ok(checked)
}

/// [`points`], into an empty list of any kind.
#[inline]
pub(crate) fn add_points<T: Real>(
    name: &'static str,
    points: impl IntoIterator<Item = impl IntoPoint<T>>,
    min: usize,
    limit: usize,
    list: &mut (impl Extend<Vec2<T>> + Deref<Target = [Vec2<T>]>),
) -> Result<(), Error> {
    let points = points.into_iter();
    count(name, points.size_hint().0, 0, limit)?;
    list.extend(points.take(limit + 1).map(|point| point.into_vec2()));
    if !list.iter().fold(true, |is_valid, &point| is_valid & is_in_range(point)) {
        for (index, &item) in list.iter().enumerate().take(limit) {
            point(Argument::item(name, index), item)?;
        }
    }
    count(name, list.len(), min, limit).map(drop)
}

/// A margin, skin or time limit of a query. NaN and negative values count as zero.
#[inline(always)]
pub(crate) fn allowance<T: Real>(value: T) -> T {
    value.vmax(T::ZERO)
}

/// The length of a list, from `min` to `limit`.
#[inline]
pub(crate) fn count(
    name: &'static str,
    count: usize,
    min: usize,
    limit: usize,
) -> Result<usize, Error> {
    match count {
        _ if count < min => Err(Error::TooFew { argument: name.into(), count, min }),
        _ if count > limit => Err(Error::TooMany { argument: name.into(), limit }),
        _ => Ok(count),
    }
}

/// Two lengths.
#[inline(always)]
pub(crate) fn extents<T: Real>(
    name: &'static str,
    extents: impl IntoPoint<T>,
) -> Result<Vec2<T>, Error> {
    let Vec2 { x, y } = extents.into_vec2();
    Ok(Vec2::new(length(Argument::item(name, 0), x)?, length(Argument::item(name, 1), y)?))
}

/// The most that a user's shape may reach: room for sums of shapes, and still far from overflow.
#[inline(always)]
pub(crate) fn greatest_reach<T: Real>() -> T {
    T::RANGE * T::of(256.0)
}

/// Whether a point from a user's shape is fit to compute with.
#[inline(always)]
pub(crate) fn is_plausible<T: Real>(point: Vec2<T>) -> bool {
    point.taxicab_length() <= greatest_reach()
}

/// Any number but zero.
pub(crate) fn nonzero<T: Real>(argument: impl Into<Argument>, value: T) -> Result<T, Error> {
    if value == T::ZERO { Err(Error::Zero { argument: argument.into() }) } else { Ok(value) }
}

/// Two numbers within the range, of either sign but not zero.
pub(crate) fn factors<T: Real>(
    name: &'static str,
    factors: impl IntoPoint<T>,
) -> Result<Vec2<T>, Error> {
    let Vec2 { x, y } = point(name, factors)?;
    Ok(Vec2::new(nonzero(Argument::item(name, 0), x)?, nonzero(Argument::item(name, 1), y)?))
}

/// An [`allowance`] short of infinity, which is kept to mean "never".
#[inline(always)]
pub(crate) fn finite_allowance<T: Real>(value: T) -> T {
    allowance(value).vmin(T::GREATEST)
}
