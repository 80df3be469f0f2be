//! `move_and_slide` and `Character`.
//!
//! `TEST_EFFORT=100 cargo test --all-features --test characters` plays a hundred times as many levels.
//! `TEST_SEED` sets the first seed.

mod calls;
mod company;
mod game;
mod gaps;
mod ground;
mod ledges;
mod platformer;
mod platforms;
mod pushes;
mod random;
mod reports;
mod sliding;
mod squeezes;
mod vehicles;
