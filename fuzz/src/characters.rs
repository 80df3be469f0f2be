//! Characters in random levels, under the judge of `tests/characters`.

use arbitrary::{Result, Unstructured};

use judges::calls::Scalar;
use judges::characters::{self as judge, Dice, Level};

const STEPS: usize = 300;

pub fn run<T: Scalar>(input: &mut Unstructured) -> Result<()> {
    let level =
        *input.choose(&[Level::Walkable, Level::Rough, Level::Cluttered, Level::Crowded])?;
    let game = input.int_in_range(0..=7)?;
    let dice = &mut Dice::new(input.bytes(input.len())?, 0);
    let outcome = match game {
        0 | 1 => judge::compare::<T>(level, STEPS, dice),
        2 | 3 => judge::squeeze::<T>(dice),
        _ => judge::play::<T>(level, STEPS, dice),
    };
    if let Err(fault) = outcome {
        panic!("{}: {}", fault.rule, fault.details);
    }
    Ok(())
}
