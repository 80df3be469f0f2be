//! Prints the answer to each case of a file, one JSON object a line.

mod case;

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;

use case::{Case, Path};
use examples::format::Precision;

/// Answers the collision queries in a file of cases. docs/examples.md describes the format.
#[derive(Parser)]
struct Arguments {
    /// A file with one JSON case on each line
    cases: PathBuf,
    /// The scalar to compute in
    #[arg(long, value_enum, default_value = "f32")]
    precision: Precision,
    /// Hide each shape behind a bare `SupportMap`, so that only GJK and EPA run
    #[arg(long)]
    general: bool,
}

fn main() -> anyhow::Result<()> {
    let Arguments { cases, precision, general } = Arguments::parse();
    let file = cases.display();
    let text = std::fs::read_to_string(&cases).with_context(|| format!("cannot read {file}"))?;
    let cases: Vec<Case> = (text.lines().zip(1..))
        .filter(|(line, _)| !line.trim().is_empty())
        .map(|(line, number)| {
            serde_json::from_str(line).with_context(|| format!("{file}:{number}: not a case"))
        })
        .collect::<Result<_, _>>()?;

    let path = if general { Path::General } else { Path::Fastest };
    let mut output = BufWriter::new(std::io::stdout().lock());
    for case in cases {
        let answer = match precision {
            Precision::F32 => case.answer::<f32>(path),
            Precision::F64 => case.answer::<f64>(path),
        };
        writeln!(output, "{answer}")?;
    }
    Ok(output.flush()?)
}
