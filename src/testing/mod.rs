//! Tools for testing your own shapes and engines, behind the `testing` feature.
//!
//! - [`pairs`], [`Family::pairs`] and [`shapes`] are [proptest] strategies for the input that
//!   collision code gets wrong. [`Pair`] and [`Shape`](crate::Shape) also implement
//!   [`arbitrary::Arbitrary`], for fuzzers.
//! - The checkers say what is wrong with an answer, whichever library gave it: [`check_intersects`],
//!   [`check_distance`], [`check_signed_distance`], [`check_normal`], [`check_contact`],
//!   [`check_manifold`], [`check_ray`] and [`check_cast`].
//! - [`check_support_map`] says how a shape breaks the contract of [`SupportMap`](crate::SupportMap).
//! - [`Pair::shrink`] makes a failing pair plain, and [`Pair::to_test`] writes it as a test.
//!
//! ```
//! use narrowphase::prelude::*;
//! use narrowphase::testing::{check_contact, pairs};
//! use proptest::test_runner::TestRunner;
//!
//! let outcome = TestRunner::deterministic().run(&pairs::<f32>(), |pair| {
//!     let contact = query::contact(pair.a(), pair.b(), f32::INFINITY).unwrap();
//!     Ok(check_contact(pair.a(), pair.b(), contact.into(), 16.0 * pair.unit())?)
//! });
//! assert_eq!(outcome, Ok(()));
//! ```
//!
//! The checkers measure with about 32 digits, so they add nothing to the error of a polygonal or
//! round shape. An ellipse or a shape of your own is known only through its `support`, so allow for
//! the rounding of that: a few of [`Pair::unit`].
//!
//! What a given seed generates may change from one release to the next.

mod check;
mod edits;
mod entropy;
mod families;
mod kinds;
mod pair;
mod shapes;
mod shrink;
mod source;
mod strategy;

pub use check::{
    Claim, Fault, HitClaim, ManifoldClaim, check_cast, check_contact, check_distance,
    check_intersects, check_manifold, check_normal, check_ray, check_signed_distance,
    check_support_map,
};
pub use families::Family;
pub use kinds::ShapeKind;
pub use pair::Pair;
pub use shrink::Shrinker;
pub use source::stretched;
pub use strategy::{Pairs, pairs, shapes};
