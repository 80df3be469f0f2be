//! Judges of concave shapes, characters and worlds, which share no method with the crate.

pub mod calls;
pub mod characters;
pub mod solids;
pub mod world;
