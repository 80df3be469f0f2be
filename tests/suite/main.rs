//! Every test that goes through the public API, as one program, so that the crate's generic code is
//! compiled once.
//!
//! `TEST_EFFORT=100 cargo test --all-features` tries a hundred times as many cases of the queries and
//! the senses. `TEST_SEED` gives other ones.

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

mod broadphase;
mod editing;
mod engine_types;
mod geometry;
mod limits;
mod outlines;
mod parts;
mod pyramid;
#[cfg(feature = "testing")]
mod queries;
#[cfg(feature = "serde")]
mod saved;
mod senses;
mod shortcuts;
mod world;

/// `count`, times the effort.
fn effort(count: u32) -> u32 {
    let parse = |text: String| text.parse().expect("TEST_EFFORT must be a whole number");
    count * std::env::var("TEST_EFFORT").map_or(1, parse)
}

fn first_seed() -> u64 {
    let parse = |text: String| text.parse().expect("TEST_SEED must be a whole number");
    std::env::var("TEST_SEED").map_or(0, parse)
}
