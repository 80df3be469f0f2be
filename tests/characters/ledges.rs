//! One-way colliders, chains and tiles.

use narrowphase::prelude::*;

use crate::game::*;

/// A floor at 0, and ledges from x = 0 to 96 at these heights, which are multiples of 4: in each form.
fn ledges(heights: &[u8]) -> Vec<World> {
    let build = || -> Result<Vec<Vec<Collider<f32>>>, Error> {
        let tops = || heights.iter().map(|&height| f32::from(height));
        let slab =
            |left: f32, right: f32, y: f32| block([left, y - 3.0], [right, y]).one_way([0.0, 1.0]);
        let chain = Chain::from_heights([0.0; 7], 16.0, Sides::Left)?;
        let cells = (1..=60).flat_map(|row| [2 * u8::from(heights.contains(&(4 * row))); 6]);
        let tile = Tile::one_way([0.0, 1.0], [1.0, 1.0], [0.0, 1.0])?;
        let slabs = tops().flat_map(|y| {
            (0..6u8).map(move |i| slab(f32::from(i) * 16.0, f32::from(i + 1) * 16.0, y))
        });
        Ok(vec![
            tops().map(|y| slab(0.0, 96.0, y)).collect::<Result<_, _>>()?,
            slabs.collect::<Result<_, _>>()?,
            tops().map(|y| Collider::new(chain.clone(), at(0.0, y))).collect(),
            vec![Collider::new(
                TileMap::with_palette(cells, 6, [16.0, 4.0], [tile])?,
                Pose::IDENTITY,
            )],
        ])
    };
    let floor = || block([-500.0, -16.0], [500.0, 0.0]);
    build()
        .unwrap()
        .into_iter()
        .map(|ledges| world_of(ledges.into_iter().chain([floor()])))
        .collect()
}

#[test]
fn a_ledge_is_jumped_onto_from_below_and_dropped_through() {
    for x in [40.0, 46.0, 48.0] {
        Game::each(&ledges(&[16, 32, 48]), &heroes(), [x, 14.1], |mut game| {
            game.rise = 350.0;
            game.run(0.0, 1.5);
            for y in [62.1, 46.1, 30.1, 14.1, 14.1] {
                assert_grounded(&game.run(0.0, 0.2));
                assert_near(game.y(), y, 0.01);
                game.character.drop_through();
                game.run(0.0, 0.5);
            }
            assert_eq!(game.x(), x);
        });
    }
}

#[test]
fn a_ledge_is_walked_along_and_off() {
    Game::each(&ledges(&[48, 64]), &heroes(), [5.0, 62.1], |mut game| {
        assert_grounded(&game.run(90.0, 1.0));
        assert_near(game.x(), 95.0, 0.01);
        assert_near(game.y(), 62.1, 0.3);
        game.run(90.0, 1.0);
        assert_near(game.y(), 14.1, 0.01);
    });
}

#[test]
fn a_ledge_never_lifts_or_blocks_a_shape_that_was_not_wholly_above_it() {
    // A jump of 44 to 47 pixels stays just short of the top ledge.
    for jump in [0.0, 200.0, 292.0] {
        for heights in [&[4][..], &[12], &[48]] {
            let is_clear = jump == 0.0 || heights == [48];
            Game::each(&ledges(heights), &heroes(), [-30.0, 14.1], |mut game| {
                let mut alone = Game { world: ledges(&[]).remove(0), ..game.clone() };
                (game.rise, alone.rise) = (jump, jump);
                for _ in 0..game.frames(1.5) * usize::from(is_clear) {
                    assert_eq!(game.step(100.0).pose, alone.step(100.0).pose);
                }
            });
        }
    }
}

#[test]
fn a_sloping_ledge_is_climbed_from_its_front_and_passed_from_its_back() -> Outcome {
    let ramp = Chain::open([[0.0, 0.0], [60.0, 45.0], [120.0, 45.0]], Sides::Left)?;
    let level =
        [world_of([block([-500.0, -16.0], [500.0, 0.0]), Collider::new(ramp, Pose::IDENTITY)])];
    Game::each(&level, &heroes(), [-20.0, 14.1], |mut game| {
        assert_grounded(&game.run(100.0, 1.2));
        assert_near(game.y(), 59.1, 0.01);
        game.run(100.0, 1.0);
        let steps = game.run(-100.0, 2.5);
        assert!(steps.iter().all(|step| (step.pose.translation().y - 14.1).abs() < 0.01));
        assert!(game.x() < -50.0);
    });
    Ok(())
}

#[test]
fn a_rising_ledge_catches_a_falling_hero_and_can_be_dropped_through() -> Outcome {
    let chain =
        Collider::new(Chain::open([[-50.0, 0.0], [50.0, 0.0]], Sides::Left)?, Pose::IDENTITY);
    let lifts =
        [world_of([chain]), world_of([block([-50.0, -4.0], [50.0, 0.0]).one_way([0.0, 1.0])?])];
    Game::each(&lifts, &heroes(), [0.0, 90.0], |mut game| {
        let lift = game.world.iter().next().unwrap().0;
        let ride = |game: &mut Game, speed: f32| {
            for _ in 0..game.frames(1.0) {
                game.shift(lift, [0.0, speed]);
                game.step(0.0);
            }
        };
        ride(&mut game, 240.0);
        assert_near(game.y(), 254.1, 0.02);
        game.character.drop_through();
        ride(&mut game, -30.0);
        assert!(game.y() < 0.0, "{:?}", game.pose);
    });
    Ok(())
}
