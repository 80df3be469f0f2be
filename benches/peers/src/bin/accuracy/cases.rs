//! Answers to a file of cases, for another judge to read.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use narrowphase::Error;
use narrowphase::testing::Pair;
use serde::Deserialize;
use serde_json::json;

use crate::{Library, Outcome};
use examples::format::{PoseRecord, ShapeRecord};

#[derive(Deserialize)]
struct Case {
    name: String,
    #[serde(flatten)]
    query: Query,
}

#[derive(Deserialize)]
#[serde(tag = "query", rename_all = "snake_case")]
enum Query {
    Contact {
        a: ShapeRecord,
        pose_a: PoseRecord,
        b: ShapeRecord,
        pose_b: PoseRecord,
    },
    #[serde(other)]
    Other,
}

impl Query {
    fn answer(&self, library: Library) -> Result<Outcome, Error> {
        let Self::Contact { a, pose_a, b, pose_b } = self else { return Ok(Outcome::Unsupported) };
        Ok(library.answer(&Pair::new(a.build()?, pose_a.build()?, b.build()?, pose_b.build()?)))
    }
}

pub fn answer(library: Library, path: &Path) -> anyhow::Result<()> {
    let unreadable = || format!("cannot read {}", path.display());
    let text = fs::read_to_string(path).with_context(unreadable)?;
    for case in serde_json::Deserializer::from_str(&text).into_iter() {
        let Case { name, query } = case.with_context(unreadable)?;
        let answer = match query.answer(library) {
            Ok(Outcome::Contact { distance, normal }) => json!({
                "name": name,
                "intersects": distance <= 0.0,
                "distance": f64::from(distance),
                "normal": normal.map(f64::from),
            }),
            Ok(Outcome::Unsupported) => json!({ "name": name, "error": "unsupported" }),
            Ok(Outcome::Nothing) => json!({ "name": name, "error": "no contact" }),
            Err(error) => json!({ "name": name, "error": "invalid", "message": error.to_string() }),
        };
        writeln!(io::stdout(), "{answer}")?;
    }
    Ok(())
}
