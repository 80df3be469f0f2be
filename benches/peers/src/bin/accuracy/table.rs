//! Counts each library's faults with `testing::check_contact`, run in `f64`.

use anyhow::anyhow;
use narrowphase::testing::{Claim, Family, Pair, check_contact};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::body::Body;
use crate::{Library, Outcome, box2d};

/// Our promise, in units of `f32` epsilon times the size of the pair.
const PROMISE: f64 = 8.0;
/// The error, as a fraction of the size of the pair, that is no longer a matter of rounding.
const GROSS: f64 = 1e-3;

const HEADER: &str = "\
| Family | Pairs | Ours: over 8u | parry2d: pairs | over 8u | gross | Box2D: pairs | gross |
|---|--:|--:|--:|--:|--:|--:|--:|";

#[derive(Default)]
struct Tally {
    answered: u32,
    inexact: u32,
    gross: u32,
}

#[derive(Default)]
struct Row {
    ours: Tally,
    parry: Tally,
    box2d: Tally,
}

pub fn print(pairs: u32) -> anyhow::Result<()> {
    let mut runner = TestRunner::deterministic();
    let (mut total, mut shared) = (Row::default(), Row::default());
    println!("{HEADER}");
    for family in Family::ALL {
        let mut row = Row::default();
        for _ in 0..pairs {
            let tree = family.pairs().new_tree(&mut runner).map_err(|why| anyhow!("{why}"))?;
            let pair = tree.current();
            let [a, b] = Body::both(&pair).map(|body| body.widened());
            let ((shape_a, pose_a), (shape_b, pose_b)) = (a?, b?);
            let exact = Pair::new(shape_a, pose_a, shape_b, pose_b);

            let judged = |library: Library, slop| Tally::of(library.answer(&pair), &exact, slop);
            let one = Row {
                ours: judged(Library::Narrowphase, 0.0),
                parry: judged(Library::Parry, 0.0),
                box2d: judged(Library::Box2d, box2d::SLOP),
            };
            row.add(&one);
            total.add(&one);
            if one.box2d.answered > 0 {
                shared.add(&one);
            }
        }
        row.print(&format!("`{family:?}`"));
    }
    total.print("**All**");
    shared.print("**Asked of all three**");
    Ok(())
}

impl Tally {
    /// Judges one outcome. An error within `slop` is never gross.
    fn of(outcome: Outcome, exact: &Pair<f64>, slop: f64) -> Self {
        let claim = match outcome {
            Outcome::Unsupported => return Self::default(),
            Outcome::Nothing => return Self { answered: 1, inexact: 1, gross: 1 },
            Outcome::Contact { distance, normal } => {
                Claim::new(f64::from(distance), widened(normal))
            }
        };
        let size = exact.unit() / f64::EPSILON;
        let exceeds = |limit| u32::from(check_contact(exact.a(), exact.b(), claim, limit).is_err());
        let unit = f64::from(f32::EPSILON) * size;
        Self {
            answered: 1,
            inexact: exceeds(PROMISE * unit),
            gross: exceeds(slop.max(GROSS * size)),
        }
    }

    fn add(&mut self, other: &Self) {
        self.answered += other.answered;
        self.inexact += other.inexact;
        self.gross += other.gross;
    }
}

/// A normal whose length is 1 to the rounding of `f32` becomes one to that of `f64`.
fn widened(normal: [f32; 2]) -> [f64; 2] {
    let [x, y] = normal.map(f64::from);
    let length = x.hypot(y);
    let is_unit = (length - 1.0).abs() <= PROMISE * f64::from(f32::EPSILON);
    if is_unit { [x / length, y / length] } else { [x, y] }
}

impl Row {
    fn add(&mut self, other: &Self) {
        self.ours.add(&other.ours);
        self.parry.add(&other.parry);
        self.box2d.add(&other.box2d);
    }

    fn print(&self, name: &str) {
        let Self { ours, parry, box2d } = self;
        let counts = [
            ours.answered,
            ours.inexact,
            parry.answered,
            parry.inexact,
            parry.gross,
            box2d.answered,
            box2d.gross,
        ];
        println!("| {name} | {} |", counts.map(|count| count.to_string()).join(" | "));
    }
}
