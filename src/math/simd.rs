//! Eight lanes at once, on the best instructions that the processor has.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f64x2, f64x8, mask32x4, mask32x8, mask64x2, mask64x8};

use super::{Lanes, Mask};

/// The number of lanes in a [`Wide`].
pub const WIDTH: usize = 8;

/// Evaluates `$body` with `$simd` bound to the instruction set chosen for this processor.
///
/// Only code inlined into `$body` is compiled for that set, so every function that touches a
/// [`Wide`] is `#[inline(always)]`, closures too. On x86-64 there are two copies of each kernel,
/// AVX2 and SSE2: further levels would add compile time and little speed.
///
/// An unoptimised build gives each inlined operation its own stack, and a kernel would take
/// megabytes. So a kernel's steps and operations force inlining only if the build is `optimized`,
/// which `build.rs` finds out.
macro_rules! with_simd {
    ($simd:ident => $body:expr) => {{
        #[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
        let result = match $crate::math::simd::x86_level() {
            $crate::math::simd::X86Level::Avx2($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            $crate::math::simd::X86Level::Sse2($simd) => $crate::math::simd::out_of_line(
                #[inline(always)]
                || $body,
            ),
        };
        #[cfg(all(feature = "simd", not(all(target_arch = "x86_64", target_feature = "sse2"))))]
        let result = fearless_simd::dispatch!(fearless_simd::Level::baseline(), $simd => $body);
        #[cfg(not(feature = "simd"))]
        let result = {
            let $simd = fearless_simd::Fallback::new();
            $crate::math::simd::out_of_line(
                #[inline(always)]
                || $body,
            )
        };
        result
    }};
}
pub(crate) use with_simd;

/// As [`with_simd!`], on the instructions that every processor of the target has. There is one copy
/// and no choice at run time, so it suits a few operations in the middle of scalar code.
macro_rules! with_baseline_simd {
    ($simd:ident => $body:expr) => {{
        #[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
        let result = {
            let $simd = fearless_simd::Level::baseline().as_sse2().expect("the target has SSE2");
            $body
        };
        #[cfg(all(feature = "simd", not(all(target_arch = "x86_64", target_feature = "sse2"))))]
        let result = $crate::math::simd::with_simd!($simd => $body);
        #[cfg(not(feature = "simd"))]
        let result = {
            let $simd = fearless_simd::Fallback::new();
            $body
        };
        result
    }};
}
pub(crate) use with_baseline_simd;

/// The instruction sets that kernels are compiled for on x86-64.
#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) enum X86Level {
    Avx2(fearless_simd::Avx2),
    Sse2(fearless_simd::Sse2),
}

#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
pub(crate) fn x86_level() -> X86Level {
    use fearless_simd::Level;
    let level = Level::try_detect().unwrap_or(Level::baseline());
    match level.as_avx2() {
        Some(avx2) => X86Level::Avx2(avx2),
        None => X86Level::Sse2(level.as_sse2().expect("the target has SSE2")),
    }
}

/// Keeps the copy of a kernel that seldom runs out of its caller.
#[cfg(any(not(feature = "simd"), all(target_arch = "x86_64", target_feature = "sse2")))]
#[inline(never)]
pub(crate) fn out_of_line<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

/// One pair's number, repeated in every lane of the narrowest vector register.
///
/// A kernel runs on these as fast as on scalars, but its choices are blends instead of branches,
/// which on real contacts the processor guesses wrong half the time.
pub trait Splat: Lanes {
    /// The number in each lane.
    type Scalar: Copy;
    /// The proof that the instructions exist.
    type Simd: Simd;

    /// `value` in every lane.
    fn splat(simd: Self::Simd, value: Self::Scalar) -> Self;
    /// The value again.
    fn extract(self) -> Self::Scalar;
}

/// [`WIDTH`] numbers in vector registers.
pub trait Wide: Lanes {
    /// The number in each lane.
    type Scalar: Copy;
    /// The proof that the instructions exist.
    type Simd: Simd;

    /// `value` in every lane.
    fn splat(simd: Self::Simd, value: Self::Scalar) -> Self;
    /// `value` in every lane, on the same instructions as `self`.
    fn splat_like(self, value: Self::Scalar) -> Self;
    /// One value in each lane.
    fn load(simd: Self::Simd, values: &[Self::Scalar; WIDTH]) -> Self;
    /// The value of each lane.
    fn unload(self) -> [Self::Scalar; WIDTH];
    /// Turns one row of four numbers for each lane into four columns.
    fn columns(simd: Self::Simd, rows: &[[Self::Scalar; 4]; WIDTH]) -> [Self; 4];
    /// The inverse of [`Wide::columns`].
    fn rows(columns: [Self; 4]) -> [[Self::Scalar; 4]; WIDTH];
    /// In each lane the value of the next, and in the last that of the first.
    fn next_lanes(self) -> Self;
    /// The greatest lane. If that is zero, its sign varies between targets: only compare it.
    fn reduce_max(self) -> Self::Scalar;

    /// The first lane that reaches `value`; [`WIDTH`] or more if none does.
    #[inline(always)]
    fn first_lane_at_least(self, value: Self::Scalar) -> usize {
        self.at_least(self.splat_like(value)).bits().trailing_zeros() as usize
    }
}

macro_rules! lanes {
    ($wide:ident, $mask:ident, $scalar:ident) => {
        impl<S: Simd> Mask for $mask<S> {
            #[inline(always)]
            fn bits(self) -> u32 {
                self.to_bitmask() as u32
            }
        }

        impl<S: Simd> Lanes for $wide<S> {
            type Mask = $mask<S>;

            const PRECISION: f64 = <$scalar as Lanes>::PRECISION;
            const LEAST_SQUARE: f64 = <$scalar as Lanes>::LEAST_SQUARE;

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                SimdBase::splat(self.simd, value as _)
            }

            #[inline(always)]
            fn below(self, other: Self) -> $mask<S> {
                self.simd_lt(other)
            }

            #[inline(always)]
            fn at_most(self, other: Self) -> $mask<S> {
                self.simd_le(other)
            }

            #[inline(always)]
            fn blend(mask: $mask<S>, yes: Self, no: Self) -> Self {
                mask.select(yes, no)
            }

            #[inline(always)]
            fn vabs(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn vsqrt(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn vcopysign(self, sign: Self) -> Self {
                self.copysign(sign)
            }

            // On x86 the instructions break ties as `Lanes` asks; a test holds them to it.
            #[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
            #[inline(always)]
            fn vmin(self, other: Self) -> Self {
                SimdBase::min(self, other)
            }

            #[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
            #[inline(always)]
            fn vmax(self, other: Self) -> Self {
                SimdBase::max(self, other)
            }
        }
    };
}

macro_rules! splat {
    ($splat:ident, $mask:ident, $scalar:ident) => {
        lanes!($splat, $mask, $scalar);

        impl<S: Simd> Splat for $splat<S> {
            type Scalar = $scalar;
            type Simd = S;

            #[inline(always)]
            fn splat(simd: S, value: $scalar) -> Self {
                SimdBase::splat(simd, value)
            }

            #[inline(always)]
            fn extract(self) -> $scalar {
                self[0]
            }
        }
    };
}

splat!(f32x4, mask32x4, f32);
splat!(f64x2, mask64x2, f64);

macro_rules! wide {
    ($wide:ident, $mask:ident, $scalar:ident, { $($transposes:tt)* }) => {
        lanes!($wide, $mask, $scalar);

        impl<S: Simd> Wide for $wide<S> {
            type Scalar = $scalar;
            type Simd = S;

            #[cfg_attr(optimized, inline(always))]
            fn splat(simd: S, value: $scalar) -> Self {
                SimdBase::splat(simd, value)
            }

            #[cfg_attr(optimized, inline(always))]
            fn splat_like(self, value: $scalar) -> Self {
                SimdBase::splat(self.simd, value)
            }

            #[cfg_attr(optimized, inline(always))]
            fn load(simd: S, values: &[$scalar; WIDTH]) -> Self {
                Self::load_array_ref(simd, values)
            }

            #[cfg_attr(optimized, inline(always))]
            fn unload(self) -> [$scalar; WIDTH] {
                self.to_array()
            }

            #[cfg_attr(optimized, inline(always))]
            fn next_lanes(self) -> Self {
                self.slide::<1>(self)
            }

            #[cfg_attr(optimized, inline(always))]
            fn reduce_max(self) -> $scalar {
                SimdBase::reduce_max(self)
            }

            $($transposes)*
        }
    };
}

/// Transposes the low halves of four vectors, and their high halves. The portable operations take
/// one half at a time, and twice the instructions.
#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
#[cfg_attr(optimized, inline(always))]
fn transpose_halves<S: Simd>(
    avx2: fearless_simd::Avx2,
    [a, b, c, d]: [f32x8<S>; 4],
) -> [f32x8<S>; 4] {
    use core::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
    fearless_simd::kernel!(
        #[inline(always)]
        fn shuffle(avx2: Avx2, a: __m256, b: __m256, c: __m256, d: __m256) -> [__m256; 4] {
            let low = [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)];
            let high = [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)];
            [
                _mm256_shuffle_ps::<0x44>(low[0], low[1]),
                _mm256_shuffle_ps::<0xEE>(low[0], low[1]),
                _mm256_shuffle_ps::<0x44>(high[0], high[1]),
                _mm256_shuffle_ps::<0xEE>(high[0], high[1]),
            ]
        }
    );
    let simd = a.simd;
    let [a, b, c, d] = shuffle(avx2, a.into(), b.into(), c.into(), d.into());
    [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)]
}

wide!(f32x8, mask32x8, f32, {
    #[cfg_attr(optimized, inline(always))]
    fn columns(simd: S, rows: &[[f32; 4]; WIDTH]) -> [Self; 4] {
        #[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
        if let Some(avx2) = simd.level().as_avx2() {
            let both = |row: usize| {
                f32x4::load_array_ref(simd, &rows[row])
                    .combine(f32x4::load_array_ref(simd, &rows[row + 4]))
            };
            return transpose_halves(avx2, [both(0), both(1), both(2), both(3)]);
        }
        let (low, high) = rows.as_flattened().split_at(16);
        let [a, b, c, d] = f32x4::load_four_interleaved(simd, low);
        let [e, f, g, h] = f32x4::load_four_interleaved(simd, high);
        [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
    }

    #[cfg_attr(optimized, inline(always))]
    fn rows([a, b, c, d]: [Self; 4]) -> [[f32; 4]; WIDTH] {
        let mut rows = [[0.0; 4]; WIDTH];
        #[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
        if let Some(avx2) = a.simd.level().as_avx2() {
            for (row, both) in transpose_halves(avx2, [a, b, c, d]).into_iter().enumerate() {
                let (low, high) = both.split();
                (rows[row], rows[row + 4]) = (low.to_array(), high.to_array());
            }
            return rows;
        }
        let (low, high) = rows.as_flattened_mut().split_at_mut(16);
        let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
        f32x4::store_four_interleaved([a.0, b.0, c.0, d.0], low);
        f32x4::store_four_interleaved([a.1, b.1, c.1, d.1], high);
        rows
    }
});

wide!(f64x8, mask64x8, f64, {
    #[cfg_attr(optimized, inline(always))]
    fn columns(simd: S, rows: &[[f64; 4]; WIDTH]) -> [Self; 4] {
        let column = |k: usize| core::array::from_fn(|lane| rows[lane][k]);
        let [a, b, c, d] = [column(0), column(1), column(2), column(3)];
        [Self::load(simd, &a), Self::load(simd, &b), Self::load(simd, &c), Self::load(simd, &d)]
    }

    #[cfg_attr(optimized, inline(always))]
    fn rows([a, b, c, d]: [Self; 4]) -> [[f64; 4]; WIDTH] {
        core::array::from_fn(|lane| [a[lane], b[lane], c[lane], d[lane]])
    }
});

#[cfg(test)]
mod tests {
    use super::{Lanes, WIDTH, Wide};
    use crate::math::Real;

    fn assert_ties_break_as_for_scalars<T: Real>() {
        let values =
            [0.0, -0.0, 1.0, -1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e-40].map(T::of);
        let bits = |values: [T; WIDTH]| values.map(|value| value.widen().to_bits());
        for other in values {
            let [lesser, greater] = with_simd!(simd => {
                let (lanes, other) = (T::Wide::load(simd, &values), Wide::splat(simd, other));
                [lanes.vmin(other).unload(), lanes.vmax(other).unload()]
            });
            assert_eq!(bits(lesser), bits(values.map(|value| value.vmin(other))));
            assert_eq!(bits(greater), bits(values.map(|value| value.vmax(other))));
        }
    }

    #[test]
    fn lanes_treat_nan_and_signed_zero_as_scalars_do() {
        assert_ties_break_as_for_scalars::<f32>();
        assert_ties_break_as_for_scalars::<f64>();
    }
}
