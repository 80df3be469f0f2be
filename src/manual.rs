//! The pages of the manual, so that their examples are compiled and run as doctests.

#[doc = include_str!("../docs/engines.md")]
struct Engines;

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/saving.md")]
struct Saving;
