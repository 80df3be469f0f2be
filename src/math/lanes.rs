//! The arithmetic that a kernel may use, so that one text serves one pair or eight.

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// One number, or several side by side.
///
/// Every operation is correctly rounded in each lane, so a kernel gives the same bits at any
/// width. The names avoid those of `RealField`, whose `min` and `max` do not promise that.
#[doc(hidden)]
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// One truth value for each lane.
    type Mask: Mask;

    /// The gap between 1 and the next number.
    const PRECISION: f64;
    /// The least square whose root is still accurate; below it, products underflow.
    const LEAST_SQUARE: f64;

    /// `value` in every lane. `self` only supplies the proof that the instructions exist.
    fn constant(self, value: f64) -> Self;
    /// `self < other`.
    fn below(self, other: Self) -> Self::Mask;
    /// `self <= other`.
    fn at_most(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` holds and `no` elsewhere.
    fn blend(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// The absolute value.
    fn vabs(self) -> Self;
    /// The square root.
    fn vsqrt(self) -> Self;
    /// The magnitude of `self` with the sign bit of `sign`.
    fn vcopysign(self, sign: Self) -> Self;

    /// `self > other`.
    #[cfg_attr(optimized, inline(always))]
    fn above(self, other: Self) -> Self::Mask {
        other.below(self)
    }

    /// `self >= other`.
    #[cfg_attr(optimized, inline(always))]
    fn at_least(self, other: Self) -> Self::Mask {
        other.at_most(self)
    }

    /// The lesser of the two; `other` on a tie or a NaN.
    #[cfg_attr(optimized, inline(always))]
    fn vmin(self, other: Self) -> Self {
        Self::blend(self.below(other), self, other)
    }

    /// The greater of the two; `other` on a tie or a NaN.
    #[cfg_attr(optimized, inline(always))]
    fn vmax(self, other: Self) -> Self {
        Self::blend(self.above(other), self, other)
    }

    /// `self` brought into `low..=high`; `low` for a NaN.
    #[cfg_attr(optimized, inline(always))]
    fn vclamp(self, low: Self, high: Self) -> Self {
        self.vmax(low).vmin(high)
    }
}

/// One truth value for each lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Bit `i` is set if lane `i` holds.
    fn bits(self) -> u32;

    /// Whether some lane holds. Kernels use it to skip steps that no lane needs.
    #[cfg_attr(optimized, inline(always))]
    fn any(self) -> bool {
        self.bits() != 0
    }
}

impl Mask for bool {
    #[cfg_attr(optimized, inline(always))]
    fn bits(self) -> u32 {
        self as u32
    }
}

/// A value made of lanes, of which each lane can be chosen by itself.
pub trait Select<L: Lanes> {
    /// `yes` where `mask` holds and `no` elsewhere.
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self;
}
