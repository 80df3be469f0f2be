//! The bodies of the fuzz targets. Each checks answers, not only that nothing panics.

mod casts;
mod characters;
mod checks;
mod loading;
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
