//! Concave shapes answer as one solid, however they were cut.
//!
//! `TEST_EFFORT=100 cargo test --all-features --test solids` tries a hundred times as many cases.

/// Runs each generic test in `f32` and in `f64`.
macro_rules! in_both_precisions {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn f32() {
                super::$test::<f32>();
            }

            #[test]
            fn f64() {
                super::$test::<f64>();
            }
        }
    )*};
}

mod continuous;
mod in_worlds;
mod random;
mod rare;
mod round_parts;
mod samples;
mod sliding;
mod turning;
mod ways_out;
