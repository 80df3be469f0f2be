//! The judge on seeded games.

use std::collections::BTreeMap;

use crate::game::*;
use judges::characters::{self as judge, Dice, Fault, Level};

const STEPS: usize = 1000;

type Check = fn(Level, usize, &mut Dice) -> Result<usize, Fault>;

/// Plays half of the games in each precision. Shows how often each rule is broken, and the first cases.
fn run(level: Level, games: u64, checks: [Check; 2]) {
    let parse =
        |text: String| text.parse().expect("TEST_SEED and TEST_EFFORT must be whole numbers");
    let first: u64 = std::env::var("TEST_SEED").map_or(0, parse);
    let (mut faults, mut steps) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for seed in first..first + (games * std::env::var("TEST_EFFORT").map_or(1, parse)).max(1) {
        match checks[seed as usize % 2](level, STEPS, &mut Dice::new(&[], seed)) {
            Ok(count) => steps += count,
            Err(Fault { rule, details }) => faults.entry(rule).or_default().push((seed, details)),
        }
    }
    println!("{level:?}: {steps} steps passed");
    for (rule, cases) in &faults {
        for (seed, details) in cases.iter().take(4) {
            println!("\nBROKEN in {} games: {rule}\nseed {seed}: {details}", cases.len());
        }
    }
    assert!(faults.is_empty(), "broken: {:?}", faults.keys());
}

#[test]
fn walkable_ground_is_never_left_and_never_stops_a_walk() {
    run(Level::Walkable, 100, [judge::play::<f32>, judge::play::<f64>]);
}

#[test]
fn rough_ground_is_never_entered() {
    run(Level::Rough, 100, [judge::play::<f32>, judge::play::<f64>]);
}

#[test]
fn machines_move_a_character_no_farther_than_they_explain() {
    run(Level::Cluttered, 60, [judge::play::<f32>, judge::play::<f64>]);
}

#[test]
fn characters_push_each_other_through_nothing() {
    run(Level::Crowded, 20, [judge::play::<f32>, judge::play::<f64>]);
}

#[test]
fn a_plank_squeezes_nothing_through_a_wall() {
    run(
        Level::Cluttered,
        600,
        [|_, _, dice| judge::squeeze::<f32>(dice), |_, _, dice| judge::squeeze::<f64>(dice)],
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_loaded_world_plays_the_same_game() {
    fn reloaded<V: serde::Serialize + serde::de::DeserializeOwned>(value: &V) -> V {
        postcard::from_bytes(&postcard::to_allocvec(value).unwrap()).unwrap()
    }
    let narrow: Check = |level, steps, dice| {
        judge::play_reloading::<f32>(level, steps, dice, &|world, it| {
            (reloaded(world), reloaded(it))
        })
    };
    let wide: Check = |level, steps, dice| {
        judge::play_reloading::<f64>(level, steps, dice, &|world, it| {
            (reloaded(world), reloaded(it))
        })
    };
    run(Level::Crowded, 10, [narrow, wide]);
}

#[test]
fn blocks_tiles_a_polygon_and_a_chain_give_the_same_path() {
    run(Level::Rough, 60, [judge::compare::<f32>, judge::compare::<f64>]);
}

#[test]
fn games_with_rare_events_keep_the_rules() {
    let replay = |event: &str, check: Check, level: Level, seed: u64| {
        if let Err(Fault { rule, details }) = check(level, STEPS, &mut Dice::new(&[], seed)) {
            panic!("{event}: {rule}: {details}");
        }
    };
    replay(
        "a lift carries it into the side of a ledge",
        judge::play::<f64>,
        Level::Cluttered,
        35_001_031,
    );
    replay(
        "a box meets a wall and a crest at once",
        judge::compare::<f32>,
        Level::Rough,
        33_000_730,
    );
    replay(
        "a shape grows into the side of a ledge",
        judge::play::<f32>,
        Level::Cluttered,
        32_000_604,
    );
    replay(
        "the one underneath stops a skin short of a post",
        judge::play::<f64>,
        Level::Crowded,
        31_000_159,
    );
    replay("a gap is blocked just inside", judge::play::<f64>, Level::Cluttered, 31_001_021);
    replay("a neighbour stops under the same roof", judge::play::<f64>, Level::Crowded, 29_000_171);
    replay(
        "a roof slides in a skin over a character",
        judge::play::<f32>,
        Level::Crowded,
        26_000_286,
    );
    replay(
        "a box falls down a hole of its own width",
        judge::compare::<f32>,
        Level::Rough,
        24_000_238,
    );
    replay("a plank comes on by a skin in a step", judge::play::<f32>, Level::Crowded, 22_000_304);
    replay(
        "a round hero lands beside a tall step",
        judge::compare::<f32>,
        Level::Rough,
        21_000_020,
    );
    replay("a gap is a whole skin away", judge::compare::<f32>, Level::Rough, 17_000_984);
    replay("a roof is a skin over a character", judge::play::<f64>, Level::Crowded, 16_000_227);
    replay("a ledge turns beside another", judge::play::<f32>, Level::Cluttered, 16_000_400);
}

#[test]
fn a_step_allocates_nothing() {
    // The finest ground has more edges under the hero than a step keeps.
    for spacing in [16.0, 0.2] {
        let hills =
            (0..1500u16).map(|i| f32::from(i) * spacing).map(|x| [x, 20.0 * (x / 40.0).sin()]);
        let line: Vec<_> = hills.take_while(|&[x, _]| x < 300.0).collect();
        for (mut world, hero) in grounds(&line).into_iter().zip(heroes()) {
            world.insert(block([60.0, 0.0], [90.0, 90.0]).sensor());
            let lift = world.insert(block([120.0, -30.0], [160.0, -10.0]));
            let mut game = Game::new(&world, &hero, [20.0, 40.0], 60.0);
            for frame in 0..120 {
                game.shift(lift, [0.0, 12.0]);
                game.rise = if frame == 40 { 200.0 } else { game.rise };
                let count = allocation_counter::measure(|| _ = game.step(110.0)).count_total;
                assert_eq!(count, 0, "{hero:?} in frame {frame}, {spacing} apart");
            }
            assert!(game.x() > 100.0);
        }
    }
}
