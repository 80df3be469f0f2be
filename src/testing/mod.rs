//! Tools for testing your own shapes and engines, behind the `testing` feature.
//!
//! - [`pairs`], [`Family::pairs`] and [`shapes`] are [proptest] strategies for the input that
//!   collision code gets wrong. [`Pair`] and [`Shape`](crate::Shape) also implement
//!   [`arbitrary::Arbitrary`], for fuzzers.
//! - [`check_contact`] says what is wrong with a contact, whichever library found it.
//! - [`check_support_map`] says how a shape breaks the contract of [`SupportMap`](crate::SupportMap).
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
//! What a given seed generates may change from one release to the next.

mod contact;
mod entropy;
mod families;
mod fault;
mod pair;
mod sampler;
mod shapes;
mod strategy;
mod support_map;

pub use contact::{Claim, check_contact};
pub use families::Family;
pub use fault::Fault;
pub use pair::Pair;
pub use strategy::{pairs, shapes};
pub use support_map::check_support_map;
