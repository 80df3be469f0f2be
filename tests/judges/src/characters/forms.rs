//! The same game on each form of the ground.

use narrowphase::prelude::*;

use super::level::*;
use super::player::Player;
use super::{Dice, Fault, Level};

/// Returns how many steps were compared.
pub fn compare<T: Real>(level: Level, steps: usize, dice: &mut Dice) -> Result<usize, Fault> {
    let (stage, ground) = (&Stage::new(dice), ground(dice, level == Level::Walkable));
    let start = V::new(dice.between(2.0, COLUMNS as f64 - 2.0), 8.123);
    let game = |shapes| (world_of(stage, shapes), Player::<T>::new(stage, start).unwrap());
    let mut games = forms::<T>(stage, &ground).map(game);
    let (mut run, top_speed) = (0.0, dice.pick(&[2.0, 8.0, 30.0]));
    for frame in 1..=steps {
        let event = if frame % 8 == 0 { dice.byte() % 16 } else { u8::MAX };
        if event < 4 {
            run = top_speed * dice.between(-1.0, 1.0);
        }
        let leader = &games[0].1;
        let jumps = leader.character.floor().is_some() && (5..8).contains(&event);
        let rise =
            if jumps { dice.between(2.0, 16.0) } else { leader.rise - GRAVITY * stage.duration };
        let (from, velocity) = (stage.place(leader.pose), V::new(run, rise));
        let before = leader.clone();
        let results = games.each_mut().map(|(world, player)| player.step(stage, world, velocity));
        let first = &results[0];
        for (form, step) in results.iter().enumerate() {
            let miss = |other: &CharacterStep<T>| {
                (stage.place(step.pose) - stage.place(other.pose)).norm()
            };
            let agrees = |other: &CharacterStep<T>| {
                miss(other) <= SKIN / 4.0 + 4.0 * stage.rounding::<T>()
                    && step.floor.is_some() == other.floor.is_some()
            };
            // The forms' vertices differ by rounding. So a step may be that of a start which differs a little.
            let agrees_from = |shift: V| {
                let pose = stage.pose(from + shift, 0.0);
                agrees(&Player { pose, ..before.clone() }.step(stage, &games[0].0, velocity))
            };
            let lengths = [1.0, 4.0, 16.0].map(|it| (it * stage.rounding::<T>()).min(SKIN / 8.0));
            let mut shifts = [V::x(), -V::x(), V::y(), -V::y()]
                .into_iter()
                .flat_map(|way| lengths.map(|it| way * it));
            if !agrees(first) && !shifts.any(agrees_from) {
                let miss = miss(first);
                let column = (from.x as usize).max(1) - 1;
                let details = format!(
                    "form {form} is off by {miss} in frame {frame}, from {from:?} at {velocity:?} to {:?} and {:?}\n{stage:?}\n\
                     {first:?}\n{step:?}\ncolumns from {column}: {:?}",
                    stage.place(first.pose),
                    stage.place(step.pose),
                    ground.iter().skip(column).take(3).collect::<Vec<_>>(),
                );
                return Err(Fault { rule: "the forms disagree", details });
            }
        }
        // Each step starts from the same bits, so that rounding does not add up.
        let is_on_floor = first.floor.is_some();
        if results.iter().any(|step| step.floor.is_some() != is_on_floor) {
            games.iter_mut().for_each(|(_, player)| player.character.reset());
        }
        games.iter_mut().for_each(|(_, player)| player.pose = first.pose);
    }
    Ok(steps)
}
