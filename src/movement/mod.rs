//! Moving a shape through a world: `move_and_slide` and `Character`. The `world` module exports both.
//!
//! One [`mover`] serves them, by four rules:
//!
//! 1. Every displacement is a [`cast`], and what the shape already overlaps still blocks going deeper.
//! 2. So its path never crosses a solid, and it moves only as far as its input and the colliders explain.
//! 3. A [one-way](one_way) surface that held it goes on holding it, until it leaves or asks to drop.
//! 4. When a cap cuts a move short, the result says so.
//!
//! All work is done with the shape's first position as the origin, so that it keeps its precision far from the
//! world's.

// Each module uses only those above it.
mod hit;

mod upright;

mod body;

mod gap;

mod piece;

mod pairing;

mod obstacles;

mod trial;

mod arrival;

mod one_way;

mod mover;

mod contacts;

mod cast;

mod course;

mod push;

mod character;
mod move_and_slide;

pub use character::{Character, CharacterStep, Response};
#[cfg(feature = "serde")]
pub(crate) use character::{Footing, Memory, Rider};
pub use hit::SlideHit;
pub use move_and_slide::Slide;
#[cfg(feature = "serde")]
pub(crate) use obstacles::Neighbour;
