//! A character controller.
//!
//! A [`step`] lets the [`platforms`] move the character, then has it [`walk`] along the floor and [`fly`]
//! through the air in turn, and at last lists its [`crossings`].

// Each module uses only those above it.
mod memory;

mod result;

mod settings;

mod stepper;

mod floor;

mod nudge;

mod walk;

mod fly;

mod platforms;

mod riders;

mod crossings;

mod step;

mod vehicles;

#[cfg(feature = "serde")]
pub(crate) use memory::{Footing, Memory, Rider};
pub use result::{CharacterStep, Response};
pub use settings::Character;
