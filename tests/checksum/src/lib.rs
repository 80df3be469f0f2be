//! One checksum over every bit that a long mixed simulation computes.
//!
//! `.ci/determinism` and `.ci/cross` compare it between builds. It is never compared with a stored
//! value, because a faster kernel may round differently.

mod digest;
mod queries;
mod shapes;
mod simulation;

use narrowphase::prelude::*;

use digest::Digest;
use shapes::Dice;
pub use shapes::used_other_threads;
use simulation::Simulation;

trait Scalar: Real + Into<f64> {}

impl Scalar for f32 {}
impl Scalar for f64 {}

fn real<T: Scalar>(value: f64) -> T {
    nalgebra::convert(value)
}

/// Runs everything, in `f32` and in `f64`.
#[unsafe(no_mangle)]
pub extern "C" fn checksum() -> u64 {
    let mut digest = Digest::new();
    run::<f32>(&mut digest).and_then(|()| run::<f64>(&mut digest)).expect("every input is valid");
    digest.finish()
}

fn run<T: Scalar>(digest: &mut Digest) -> Result<(), Error> {
    let mut dice = Dice::new();
    let convex = shapes::convex::<T>(&mut dice)?;
    let concave = shapes::concave(&mut dice)?;
    let all = [convex.as_slice(), &concave].concat();

    let mut pile = Simulation::on_grid(&all, 16, 10, &mut dice)?;
    pile.add_scenery(shapes::scenery(&mut dice)?);
    for frame in 0..300 {
        pile.step(digest)?;
        pile.replace_one(&mut dice)?;
        queries::ask_world(pile.world(), &all[frame % all.len()], &mut dice, digest)?;
    }

    // A world shares its work between threads only from about 16,000 bodies.
    let mut crowd = Simulation::on_grid(&convex, 150, 150, &mut dice)?;
    for _ in 0..3 {
        crowd.step(digest)?;
    }

    let all = [all, shapes::scenery(&mut dice)?].concat();
    for a in &all {
        for b in &all {
            (0..4).try_for_each(|_| queries::ask_pair(a, b, &mut dice, digest))?;
        }
    }
    Ok(())
}
