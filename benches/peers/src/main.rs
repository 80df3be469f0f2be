//! Times narrowphase against parry2d and Box2D, interleaved in one process.
//!
//! A group is a module with a `run` function that hands [`Race`](harness::Race)s to the
//! [`Report`], and a line in [`GROUPS`]. Box2D is called through C files in `c/`.

mod broadphase;
mod calls;
mod character;
mod frame;
mod harness;
mod pairs;
mod planning;
mod rapier;
mod report;
mod senses;

use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;

use report::Report;

struct Group {
    name: &'static str,
    run: fn(&mut Report),
}

#[rustfmt::skip]
const GROUPS: &[Group] = &[
    Group { name: "pair", run: pairs::pair },
    Group { name: "batch", run: pairs::batch },
    Group { name: "motion", run: pairs::motion },
    Group { name: "concave", run: pairs::concave::run },
    Group { name: "general", run: pairs::general::run },
    Group { name: "overlap", run: pairs::overlap::run },
    Group { name: "study", run: pairs::study::run },
    Group { name: "calls", run: calls::run },
    Group { name: "senses", run: senses::run },
    Group { name: "fan", run: pairs::fans },
    Group { name: "broadphase", run: broadphase::run },
    Group { name: "planning", run: planning::run },
    Group { name: "frame", run: frame::run },
    Group { name: "exact", run: pairs::exact },
    Group { name: "exact-frame", run: frame::exact },
    Group { name: "rapier", run: rapier::calls::run },
    Group { name: "rapier-step", run: rapier::steps::run },
    Group { name: "character", run: character::run },
];

/// Times narrowphase against parry2d and Box2D.
#[derive(Parser)]
struct Arguments {
    /// The group to run; all of them if left out
    #[arg(value_parser = PossibleValuesParser::new(GROUPS.iter().map(|group| group.name)))]
    group: Option<String>,
    /// Print one JSON object for each row, against the faster peer
    #[arg(long)]
    json: bool,
    /// Run only the rows whose names contain this text
    #[arg(long, value_name = "TEXT")]
    rows: Option<String>,
}

fn main() -> ExitCode {
    let Arguments { group: chosen, json, rows } = Arguments::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; pass --release to cargo for the real figures");
    }
    let filter = rows.unwrap_or_default();
    let (mut timed, mut failed) = (0, 0);
    for group in GROUPS.iter().filter(|group| chosen.as_ref().is_none_or(|name| name == group.name))
    {
        let mut report = Report::new(group.name, &filter, json);
        (group.run)(&mut report);
        report.summarize();
        timed += report.timed();
        failed += report.failed();
    }
    if timed + failed == 0 {
        eprintln!("error: no row's name contains {filter:?}");
    }
    if timed > 0 && failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
