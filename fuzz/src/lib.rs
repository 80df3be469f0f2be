//! The bodies of the fuzz targets. Each checks answers, not only that nothing panics.

#[path = "../../tests/suite/queries/calls.rs"]
pub mod calls;
mod casts;
#[path = "../../tests/characters/judge/mod.rs"]
pub mod character_judge;
mod characters;
mod checks;
#[path = "../../tests/solids/judge/mod.rs"]
pub mod judge;
mod loading;
#[path = "../../tests/suite/world/model.rs"]
mod model;
mod pairs;
mod raw_bits;
mod solids;
mod world;

use arbitrary::Unstructured;

macro_rules! targets {
    ($($target:ident),*) => {$(
        /// Runs the module of this name. The first byte picks the precision.
        pub fn $target(bytes: &[u8]) {
            let mut input = Unstructured::new(bytes);
            // An error means only that the bytes describe no case.
            let _ = match input.arbitrary() {
                Ok(true) => $target::run::<f64>(&mut input),
                _ => $target::run::<f32>(&mut input),
            };
        }
    )*};
}

targets!(casts, characters, loading, pairs, raw_bits, solids, world);
