//! Judges the contacts of narrowphase, parry2d and Box2D on the same degenerate pairs, in `f32`.

mod body;
mod box2d;
mod cases;
mod parry;
mod table;

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use narrowphase::query;
use narrowphase::testing::Pair;

/// Judges the contacts of narrowphase, parry2d and Box2D on the same pairs, in f32.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print a Markdown table of each library's faults, for each family of pairs
    Table {
        /// How many pairs to draw from each family
        #[arg(long, default_value_t = 2000)]
        pairs: u32,
    },
    /// Print one library's distance and normal for each contact case, as the `answer` example does
    Answer {
        library: Library,
        /// A file with one JSON case on each line
        cases: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Library {
    Narrowphase,
    Parry,
    Box2d,
}

/// What a library makes of a pair.
#[derive(Clone, Copy)]
enum Outcome {
    /// It cannot build the shapes, or is not meant for them.
    Unsupported,
    /// It panicked, or found no contact within a margin that takes in the shapes.
    Nothing,
    Contact {
        distance: f32,
        normal: [f32; 2],
    },
}

impl Library {
    fn answer(self, pair: &Pair<f32>) -> Outcome {
        match self {
            Self::Narrowphase => match query::contact(pair.a(), pair.b(), f32::INFINITY) {
                Some(it) => Outcome::Contact { distance: it.distance, normal: it.normal.into() },
                None => Outcome::Nothing,
            },
            Self::Parry => parry::answer(pair),
            Self::Box2d => box2d::answer(pair),
        }
    }
}

fn main() -> anyhow::Result<()> {
    match Arguments::parse().command {
        Command::Table { pairs } => table::print(pairs),
        Command::Answer { library, cases } => cases::answer(library, &cases),
    }
}
