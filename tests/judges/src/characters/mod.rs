//! Plays random levels with random inputs, and checks every step. The fuzzer runs it too.
//!
//! Depths are measured by the pair queries in `f64`, on a copy of the level that is made of convex blocks.

mod dice;
mod forms;
mod level;
mod play;
mod player;
mod rules;
mod squeeze;

pub use dice::Dice;
pub use forms::compare;
pub use play::{play, play_reloading};
pub use squeeze::squeeze;

/// A rule that a step broke.
#[derive(Debug)]
pub struct Fault {
    pub rule: &'static str,
    pub details: String,
}

/// What a game is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// Ground that can be walked from end to end, with no jumping.
    Walkable,
    /// Ground with cliffs and pits.
    Rough,
    /// The same with boxes that hang, swing and turn, some of them one-way. The character changes its shape.
    Cluttered,
    /// The same with three characters, which step in any order.
    Crowded,
}
