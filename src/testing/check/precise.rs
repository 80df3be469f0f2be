//! Numbers of about 32 digits, so that a checker's own rounding is nothing beside that of `f64`.
//!
//! This is the double-double arithmetic of Dekker (1971). The `twofloat` crate would serve, but its
//! quotients have only the digits of an `f64`.

use core::ops::{Add, Div, Mul, Neg, Sub};

use crate::math::{Lanes, Real, Vec2};

/// The sum of two numbers, of which `low` is less than a rounding of `high`.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Precise {
    high: f64,
    low: f64,
}

/// A point or a vector.
pub(super) type Vector = Vec2<Precise>;

impl Precise {
    pub(super) const ZERO: Self = Self { high: 0.0, low: 0.0 };
    /// Products of numbers up to this size do not overflow.
    pub(super) const RANGE: f64 = 1e100;

    pub(super) fn of<T: Real>(value: T) -> Self {
        Self { high: value.widen(), low: 0.0 }
    }

    pub(super) fn rounded(self) -> f64 {
        self.high
    }

    fn exact_sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    fn exact_product(a: f64, b: f64) -> Self {
        // Each factor is split into halves of 26 bits, whose products are exact.
        const SPLITTER: f64 = ((1 << 27) + 1) as f64;
        let (a_high, b_high) =
            (SPLITTER * a - (SPLITTER * a - a), SPLITTER * b - (SPLITTER * b - b));
        let (a_low, b_low, high) = (a - a_high, b - b_high, a * b);
        Self { high, low: a_high * b_high - high + a_high * b_low + a_low * b_high + a_low * b_low }
    }
}

impl Add for Precise {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self { high, low } = Self::exact_sum(self.high, other.high);
        Self::exact_sum(high, low + (self.low + other.low))
    }
}

impl Neg for Precise {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Sub for Precise {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Precise {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let Self { high, low } = Self::exact_product(self.high, other.high);
        Self::exact_sum(high, low + (self.high * other.low + self.low * other.high))
    }
}

impl Div for Precise {
    type Output = Self;

    fn div(self, divisor: Self) -> Self {
        let guess = self.high / divisor.high;
        Self::exact_sum(guess, (self - divisor * Self::of(guess)).high / divisor.high)
    }
}

impl Lanes for Precise {
    type Mask = bool;

    const PRECISION: f64 = f64::EPSILON * f64::EPSILON;
    const LEAST_SQUARE: f64 = f64::MIN_POSITIVE / Self::PRECISION;

    fn constant(self, value: f64) -> Self {
        Self::of(value)
    }

    fn below(self, other: Self) -> bool {
        self < other
    }

    fn at_most(self, other: Self) -> bool {
        self <= other
    }

    fn blend(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    fn vabs(self) -> Self {
        if self.high.is_sign_negative() { -self } else { self }
    }

    fn vsqrt(self) -> Self {
        match self.high.vsqrt() {
            0.0 => Self::ZERO,
            guess => {
                let shortfall = self - Self::exact_product(guess, guess);
                Self::exact_sum(guess, shortfall.high / (2.0 * guess))
            }
        }
    }

    fn vcopysign(self, sign: Self) -> Self {
        if sign.high.is_sign_negative() { -self.vabs() } else { self.vabs() }
    }
}

impl Vector {
    pub(super) const NULL: Self = Self::new(Precise::ZERO, Precise::ZERO);

    pub(super) fn of<T: Real>(vector: Vec2<T>) -> Self {
        vector.map(Precise::of)
    }

    pub(super) fn rounded(self) -> Vec2<f64> {
        self.map(Precise::rounded)
    }

    /// The unit vector along this one; `None` if it is too short to have one.
    pub(super) fn direction(self) -> Option<Self> {
        let extent = self.rounded().taxicab_length();
        (extent >= Precise::LEAST_SQUARE).then(|| {
            let scaled = self * Precise::of(extent.recip());
            scaled / scaled.length()
        })
    }
}
