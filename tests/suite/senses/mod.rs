//! Fans of rays, fields of view and the nearest colliders, against trying everything.

mod fans;
mod nearest;
mod scenes;
mod visibility;
mod walks;

/// Runs a generic test in `f32` and in `f64`.
macro_rules! in_both_precisions {
    ($($test:ident),*) => {$(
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
use in_both_precisions;

/// The seeds of a test's scenes. The variable `SCENES` sets how many there are, for a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SCENES").map_or(usual, |count| count.parse().unwrap())
}
