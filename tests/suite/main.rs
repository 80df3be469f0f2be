//! Every test that goes through the public API, as one program, so that the crate's generic code is
//! compiled once.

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

#[path = "../../examples/common/solver.rs"]
mod solver;

mod broadphase;
mod editing;
mod engine_types;
mod geometry;
mod limits;
mod outlines;
mod pyramid;
#[cfg(feature = "testing")]
mod queries;
#[cfg(feature = "serde")]
mod saved;
mod senses;
mod shortcuts;
mod world;
