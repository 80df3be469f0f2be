//! The calls that the other groups leave out, small and large, beside parry2d where it has the call.
//!
//! Each side keeps its whole result, and drops the one before. One number of it is compared.

mod building;
mod double;
#[cfg(feature = "optional")]
mod optional;
mod shapes;
mod specimens;
pub mod worlds;

use std::time::Duration;

use crate::harness::{Contender, Race};
use crate::report::Report;

pub const VALID: &str = "a benchmark's numbers are valid";
pub const OURS: &str = "narrowphase";
const BUDGET: Duration = Duration::from_millis(120);
/// The share of a peer's answers that may differ from ours.
const TOLERATED: f64 = 0.03;

type Entrant<'a> = Contender<'a, Vec<f32>>;

pub fn run(report: &mut Report) {
    building::run(report);
    shapes::run(report);
    double::run(report);
    worlds::run(report);
    #[cfg(feature = "optional")]
    optional::run(report);
}

/// Times a call on each input. `read` gives the number that is compared.
pub fn each<'a, I, R: 'a>(
    name: &str,
    inputs: &'a [I],
    mut call: impl FnMut(&I) -> R + 'a,
    read: impl Fn(&R) -> f32 + 'a,
) -> Entrant<'a> {
    let results: Vec<R> = inputs.iter().map(&mut call).collect();
    let run = move |results: &mut Vec<R>| {
        for (input, result) in inputs.iter().zip(results) {
            *result = call(input);
        }
    };
    Contender::new(name, results, run, move |results| results.iter().map(&read).collect())
}

/// A race of `count` calls, whose numbers must agree to a hundredth.
pub fn race(count: usize, ours: Entrant<'_>) -> Race<'_, Vec<f32>> {
    let compare = |ours: &Vec<f32>, theirs: &Vec<f32>| {
        let agrees = |(a, b): &(&f32, &f32)| a == b || (*a - *b).abs() <= 0.01 * (1.0 + a.abs());
        match ours.iter().zip(theirs).filter(|pair| !agrees(pair)).count() {
            count if count as f64 <= TOLERATED * ours.len() as f64 => Ok(count),
            count => Err(format!("{count} of its {} answers differ", ours.len())),
        }
    };
    Race::tolerant(count, ours, compare).lasting(BUDGET)
}

pub fn flag(is_true: &bool) -> f32 {
    f32::from(u8::from(*is_true))
}
