//! Every test that goes through the public API, as one program, so that the crate's generic code is
//! compiled once.

#[path = "../../examples/common/solver.rs"]
mod solver;

mod broadphase;
mod editing;
mod engine_types;
mod geometry;
mod limits;
mod outlines;
mod pyramid;
#[cfg(feature = "testing")]
mod queries;
#[cfg(feature = "serde")]
mod saved;
mod senses;
mod shortcuts;
mod world;
