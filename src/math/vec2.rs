//! The vector that kernels compute with. nalgebra's is ten times slower in a debug build.

use core::ops::{Add, Div, Mul, Neg, Sub};

use nalgebra::{Point2, Vector2};

use super::{Lanes, Real, Select};

/// A point or a vector, in each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Vec2<L> {
    pub(crate) x: L,
    pub(crate) y: L,
}

impl<L> Vec2<L> {
    /// The vector with `convert` applied to each component.
    #[inline(always)]
    pub(crate) fn map<M>(self, convert: impl Fn(L) -> M) -> Vec2<M> {
        Vec2 { x: convert(self.x), y: convert(self.y) }
    }
}

impl<L: Lanes> Vec2<L> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) const fn new(x: L, y: L) -> Self {
        Self { x, y }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y
    }

    /// Positive if `other` is counter-clockwise of `self`. It equals `self.left().dot(other)`.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn cross(self, other: Self) -> L {
        self.x * other.y - self.y * other.x
    }

    /// A quarter turn counter-clockwise: from an edge's outward normal to its direction.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// A vector along the middle of the fan of normals that turns left from this one to `last`.
    ///
    /// The sum of the normals and their difference, turned a quarter, both bisect the fan. Together they
    /// never cancel, however sharp or blunt the corner is.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn bisector(self, last: Self) -> Self {
        (self + last) + (self - last).left()
    }

    /// A quarter turn clockwise: from an edge's direction to its outward normal.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn right(self) -> Self {
        Self::new(self.y, -self.x)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn length_squared(self) -> L {
        self.dot(self)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn length(self) -> L {
        self.length_squared().vsqrt()
    }

    /// `|x| + |y|`: a cheap bound on the length, at most √2 too large.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn taxicab_length(self) -> L {
        self.x.vabs() + self.y.vabs()
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn vabs(self) -> Self {
        Self::new(self.x.vabs(), self.y.vabs())
    }

    /// The magnitude of each component, with the sign of the same one of `signs`.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn vcopysign(self, signs: Self) -> Self {
        Self::new(self.x.vcopysign(signs.x), self.y.vcopysign(signs.y))
    }

    /// The unit vector along the x axis where `along_x` holds, else along y, on the side of `self`.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn axis(self, along_x: L::Mask) -> Self {
        let (zero, one) = (self.x.constant(0.0), self.x.constant(1.0));
        let signs = Self::new(one, one).vcopysign(self);
        Self::new(L::blend(along_x, signs.x, zero), L::blend(along_x, zero, signs.y))
    }

    /// The product of each component with the same one of `other`.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn times(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn vmin(self, other: Self) -> Self {
        Self::new(self.x.vmin(other.x), self.y.vmin(other.y))
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn vmax(self, other: Self) -> Self {
        Self::new(self.x.vmax(other.x), self.y.vmax(other.y))
    }

    /// The length and the unit direction, which is `fallback` if the length underflows.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn polar(self, fallback: Self) -> Polar<L> {
        let square = self.length_squared();
        let length = square.vsqrt();
        let has_direction = square.at_least(square.constant(L::LEAST_SQUARE));
        let direction = Self::new(self.x / length, self.y / length);
        Polar { length, direction: Self::select(has_direction, direction, fallback) }
    }
}

/// A vector as a length and a unit direction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Polar<L> {
    pub(crate) length: L,
    pub(crate) direction: Vec2<L>,
}

impl<T: Real> Vec2<T> {
    pub(crate) const ZERO: Self = Self::new(T::ZERO, T::ZERO);
    pub(crate) const X: Self = Self::new(T::ONE, T::ZERO);
    pub(crate) const Y: Self = Self::new(T::ZERO, T::ONE);

    /// The unit vector along `self`, however short or long; `None` for zero.
    ///
    /// Slower than [`Vec2::polar`], and rounded only once in `f32`: for constructors.
    #[inline]
    pub(crate) fn unit(self) -> Option<Self> {
        let wide = self.cast::<f64>();
        let square = wide.length_squared();
        if (f64::LEAST_SQUARE..f64::MAX).contains(&square) {
            return Some((wide / square.vsqrt()).cast());
        }
        self.unit_of_extreme()
    }

    #[cold]
    fn unit_of_extreme(self) -> Option<Self> {
        let Vec2 { x, y } = self.cast::<f64>();
        let largest = x.vabs().vmax(y.vabs());
        (largest > 0.0).then(|| Vec2::new(x / largest, y / largest).polar(Vec2::X).direction.cast())
    }

    /// The nearest vector of another precision.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn cast<U: Real>(self) -> Vec2<U> {
        Vec2::new(U::of(self.x.widen()), U::of(self.y.widen()))
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn point(self) -> Point2<T> {
        Point2 { coords: self.vector() }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn vector(self) -> Vector2<T> {
        Vector2::new(self.x, self.y)
    }

    /// The form in which errors and exact predicates take a point.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn widen(self) -> [f64; 2] {
        [self.x.widen(), self.y.widen()]
    }
}

impl<T: Real> From<Vector2<T>> for Vec2<T> {
    #[cfg_attr(optimized, inline(always))]
    fn from(vector: Vector2<T>) -> Self {
        let [[x, y]] = vector.data.0;
        Self { x, y }
    }
}

impl<T: Real> From<Point2<T>> for Vec2<T> {
    #[cfg_attr(optimized, inline(always))]
    fn from(point: Point2<T>) -> Self {
        point.coords.into()
    }
}

impl<L: Lanes> Select<L> for Vec2<L> {
    #[cfg_attr(optimized, inline(always))]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self::new(L::blend(mask, yes.x, no.x), L::blend(mask, yes.y, no.y))
    }
}

impl<L: Lanes> Add for Vec2<L> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl<L: Lanes> Sub for Vec2<L> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl<L: Lanes> Mul<L> for Vec2<L> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn mul(self, factor: L) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl<L: Lanes> Div<L> for Vec2<L> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn div(self, divisor: L) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

impl<L: Lanes> Neg for Vec2<L> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}
