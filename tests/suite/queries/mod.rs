//! The queries against independent judges: exact arithmetic, closed forms, brute force and parry2d.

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

mod calls;
mod judge;
mod oracle;
mod random;

mod casts;
mod checkers;
mod concave;
mod constructors;
mod iterative;
mod manifolds;
mod pairs;
mod parry;
mod reported;
mod shapes;
