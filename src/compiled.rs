//! Has the library compile its own kernels, once for each precision.
//!
//! A generic function is normally compiled again in every crate that calls it, at that crate's
//! level of optimisation. One that is marked `#[inline(never)]` is not, if the library has already
//! compiled it: rustc then links to that copy. So each entry point carries that attribute and is
//! listed in a [`compile_once!`] in its file. Whatever it calls is compiled along with it, and the
//! linker drops the precision that a program does not use.
//!
//! An entry point is generic over the scalar alone. Users' data types and closures stay outside, in
//! a thin layer that hands them in as trait objects.

/// Compiles each of the functions for each of the types, as `T`.
macro_rules! compile_for {
    ([$($scalar:ty),*]: $($function:expr),*) => {
        const _: () = {
            fn name_all<T: $crate::Real>() {
                $(core::hint::black_box($function as *const ());)*
            }
            #[allow(unused)]
            static COMPILED: &[fn()] = &[$(name_all::<$scalar>),*];
        };
    };
}
pub(crate) use compile_for;

/// Compiles each of the functions for `T = f32` and `T = f64`.
macro_rules! compile_once {
    ($($function:expr),* $(,)?) => {
        $crate::compiled::compile_for!([f32, f64]: $($function),*);
    };
}
pub(crate) use compile_once;

/// The same for `T = f32` alone, which games use. Concave shapes and the layers above them take this, since a second copy
/// of them adds about a fifth to the code of every user's first build. A large kernel in lanes must not:
/// unoptimised, it has more locals than a wasm engine allows.
macro_rules! compile_for_games {
    ($($function:expr),* $(,)?) => {
        $crate::compiled::compile_for!([f32]: $($function),*);
    };
}
pub(crate) use compile_for_games;
