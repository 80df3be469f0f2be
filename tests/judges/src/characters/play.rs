//! A game among machines and other characters.

use narrowphase::prelude::*;

use super::level::*;
use super::player::Player;
use super::rules::{Referee, Turn};
use super::{Dice, Fault, Level};

/// Plays a game, and returns how many steps were checked.
pub fn play<T: Real>(level: Level, steps: usize, dice: &mut Dice) -> Result<usize, Fault> {
    let shrink = |world: &CollisionWorld<T>, character: &Character<T>| {
        let mut world = world.clone();
        world.shrink_to_fit();
        (world, character.clone())
    };
    play_reloading(level, steps, dice, &shrink)
}

/// Makes a copy of a world and a character that must go on as they do.
type Reload<'a, T> =
    dyn Fn(&CollisionWorld<T>, &Character<T>) -> (CollisionWorld<T>, Character<T>) + 'a;

/// A player, with its shape and its input.
struct Agent<T: Real> {
    player: Player<T>,
    stage: Stage,
    run: f64,
    last: Option<CharacterStep<T>>,
}

pub fn play_reloading<T: Real>(
    level: Level,
    steps: usize,
    dice: &mut Dice,
    reload: &Reload<T>,
) -> Result<usize, Fault> {
    let (stage, ground) = (&Stage::new(dice), ground(dice, level == Level::Walkable));
    let has_props = matches!(level, Level::Cluttered | Level::Crowded);
    let props: Vec<_> =
        (0..10 * usize::from(has_props)).map(|_| Prop::new(dice, &ground)).collect();
    let form = usize::from(dice.byte()) % 4;
    let mut world = world_of(stage, forms::<T>(stage, &ground)[form].clone());
    let handles: Vec<_> = props.iter().map(|prop| world.insert(prop.collider(stage))).collect();
    let referee =
        Referee { level, blocks: blocks(stage, &ground), props: &props, handles: &handles };
    let (column, top_speed) =
        (dice.between(2.0, COLUMNS as f64 - 2.0), dice.pick(&[2.0, 8.0, 30.0]));
    let mut agents = Vec::new();
    for index in 0..if level == Level::Crowded { 3 } else { 1 } {
        let mut player =
            Player::<T>::new(stage, V::new(column, 11.5 + 1.7 * f64::from(index))).unwrap();
        player.collider = (level == Level::Crowded)
            .then(|| world.insert(Collider::new(stage.hero(), player.pose)));
        agents.push(Agent { player, stage: stage.clone(), run: 0.0, last: None });
    }

    for frame in 1..=steps {
        let time = frame as f64 * stage.duration;
        for (&handle, prop) in handles.iter().zip(&props) {
            world.set_pose(handle, prop.pose(stage, time)).unwrap();
        }
        if frame % 64 == 0 {
            let last = agents.len() - 1;
            agents.swap(usize::from(dice.byte()) % (last + 1), last);
        }
        for Agent { player, stage, run, last } in &mut agents {
            let event = if frame % 8 == 0 { dice.byte() % 16 } else { u8::MAX };
            if event < 4 {
                *run = top_speed * dice.between(-1.0, 1.0) * f64::from(event.min(1));
            } else if event == 4 && has_props {
                player.character.drop_through();
            }
            let was_on_floor = player.character.floor().is_some();
            let jumps = was_on_floor && level != Level::Walkable && (5..8).contains(&event);
            let rise = if jumps {
                dice.between(2.0, 16.0)
            } else {
                player.rise - GRAVITY * stage.duration
            };
            let (from, velocity) = (stage.place(player.pose), V::new(*run, rise));
            let twin = (frame % 40 == 0).then(|| reload(&world, &player.character)).map(
                |(world, character)| {
                    let mut twin = Player { character, ..player.clone() };
                    (twin.step(stage, &world, velocity), twin.character)
                },
            );
            let step = player.step(stage, &world, velocity);
            let turn = Turn {
                stage,
                time,
                from,
                velocity,
                leaves: jumps || event == 4,
                last: last.as_ref(),
                step: &step,
            };
            let mut outcome = referee.check(&turn);
            if twin.is_some_and(|twin| twin != (step.clone(), player.character.clone())) {
                outcome = Err(Fault {
                    rule: "a loaded world plays another game",
                    details: String::new(),
                });
            }
            let mut changed = stage.clone();
            if outcome.is_ok() && event == 8 && level == Level::Cluttered && !step.is_crushed {
                changed.hero = dice.pick(HEROES);
                let (old, query) = (stage.hero(), player.query(&world));
                let pose = player
                    .character
                    .change_shape(&query, old.at(player.pose), &changed.hero())
                    .unwrap();
                outcome = referee.check_change(&turn, &changed, pose, player.character.floor());
                (changed, player.pose) =
                    pose.map_or((stage.clone(), player.pose), |pose| (changed, pose));
            }
            outcome.map_err(|Fault { rule, details }| {
                let (column, to) = ((from.x as usize).max(1) - 1, stage.place(step.pose));
                let columns: Vec<_> = ground.iter().skip(column).take(3).collect();
                let is_near = |(_, it): &(_, &Prop)| (it.center - from).norm() < 2.5 + it.speed() / 2.0;
                let near: Vec<_> = handles.iter().map(|it| it.index()).zip(&props).filter(is_near).collect();
                let details = format!(
                    "{details} in frame {frame} of form {form}, from {from:?} to {to:?} at {velocity:?}, on the floor \
                     before: {was_on_floor}\n{stage:?}\n{step:?}\ncolumns from {column}: {columns:?}\n{near:?}"
                );
                Fault { rule, details }
            })?;
            (*stage, *last) = (changed, Some(step));
            if let Some(collider) = player.collider {
                world.set_pose(collider, player.pose).unwrap();
            }
        }
    }
    Ok(steps * agents.len())
}
