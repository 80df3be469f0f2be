//! Characters in random levels, under the judge of `tests/characters`.

use arbitrary::{Result, Unstructured};

use crate::calls::Scalar;
use crate::character_judge::{self as judge, Dice, Level};

const STEPS: usize = 300;

pub fn run<T: Scalar>(input: &mut Unstructured) -> Result<()> {
    let level = *input.choose(&[Level::Walkable, Level::Rough, Level::Cluttered])?;
    let compares = input.ratio(1, 4)?;
    let dice = &mut Dice::new(input.bytes(input.len())?, 0);
    let check = if compares { judge::compare::<T> } else { judge::play::<T> };
    if let Err(fault) = check(level, STEPS, dice) {
        panic!("{}: {}", fault.rule, fault.details);
    }
    Ok(())
}
