//! The scalar types.

use fearless_simd::{Simd, f32x4, f32x8, f64x2, f64x8};
use nalgebra::RealField;

use super::Lanes;
use super::simd::{Splat, Wide};

/// The scalar of shapes and queries: `f32` or `f64`. It cannot be implemented for other types.
///
/// Generic code gets its arithmetic from nalgebra's `RealField`. The items of the private supertrait
/// are not part of the API, and may change in any release.
pub trait Real: RealField + Copy + Default + Float {
    /// The greatest magnitude of a coordinate, length or speed: 10⁹ in `f32`, 10¹⁸ in `f64`.
    ///
    /// Constructors refuse more, and within it no query overflows.
    const RANGE: Self;

    /// The value of this type that is nearest to `value`.
    #[inline]
    fn from_double(value: f64) -> Self {
        Self::of(value)
    }

    /// The same value, as an `f64`.
    #[inline]
    fn to_double(self) -> f64 {
        self.widen()
    }
}

/// What the crate needs of a scalar. Users cannot name it, which seals [`Real`].
#[doc(hidden)]
pub trait Float: Lanes<Mask = bool> {
    /// Eight of this scalar, for the instruction set `S`.
    type Wide<S: Simd>: Wide<Scalar = Self, Simd = S>;
    /// One of this scalar in a vector register, for the instruction set `S`.
    type Splat<S: Simd>: Splat<Scalar = Self, Simd = S>;

    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// One half.
    const HALF: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// The greatest finite value.
    const GREATEST: Self;

    /// The nearest value to `value`.
    fn of(value: f64) -> Self;
    /// The same value, as an `f64`.
    fn widen(self) -> f64;
    /// The nearest `f32`.
    fn narrow(self) -> f32;
}

macro_rules! real {
    ($scalar:ident, wide: $wide:ident, splat: $splat:ident, range: $range:expr, sqrt: $sqrt:ident) => {
        impl Real for $scalar {
            const RANGE: Self = $range;
        }

        impl Float for $scalar {
            type Wide<S: Simd> = $wide<S>;
            type Splat<S: Simd> = $splat<S>;

            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const HALF: Self = 0.5;
            const INFINITY: Self = $scalar::INFINITY;
            const GREATEST: Self = $scalar::MAX;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as _
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                self as _
            }

            #[inline(always)]
            fn narrow(self) -> f32 {
                self as _
            }
        }

        impl Lanes for $scalar {
            type Mask = bool;

            const PRECISION: f64 = $scalar::EPSILON as f64;
            const LEAST_SQUARE: f64 = ($scalar::MIN_POSITIVE / $scalar::EPSILON) as f64;

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                value as _
            }

            #[inline(always)]
            fn below(self, other: Self) -> bool {
                self < other
            }

            #[inline(always)]
            fn at_most(self, other: Self) -> bool {
                self <= other
            }

            #[inline(always)]
            fn blend(mask: bool, yes: Self, no: Self) -> Self {
                core::hint::select_unpredictable(mask, yes, no)
            }

            #[inline(always)]
            fn vabs(self) -> Self {
                $scalar::abs(self)
            }

            #[inline(always)]
            fn vsqrt(self) -> Self {
                #[cfg(feature = "std")]
                return $scalar::sqrt(self);
                #[cfg(not(feature = "std"))]
                return libm::$sqrt(self);
            }

            #[inline(always)]
            fn vcopysign(self, sign: Self) -> Self {
                $scalar::copysign(self, sign)
            }
        }
    };
}

real!(f32, wide: f32x8, splat: f32x4, range: 1e9, sqrt: sqrtf);
real!(f64, wide: f64x8, splat: f64x2, range: 1e18, sqrt: sqrt);
