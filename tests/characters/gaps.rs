//! Gaps that the shape just fits, and nudges round corners.

use narrowphase::prelude::*;

use crate::game::*;

fn tile_sized() -> [Shape<f32>; 2] {
    [Rectangle::new([8.0, 8.0]).unwrap().into(), Circle::new(8.0).unwrap().into()]
}

#[test]
fn a_corridor_of_its_own_height_is_walked_through() {
    let level = drawn(&["..####....", "..........", "##########"]);
    for speed in [8.0, 200.0] {
        Game::each(&level, &tile_sized(), [20.0, 24.1], |mut game| {
            assert_grounded(&game.run(speed, 100.0 / speed));
            assert_near(game.x(), 120.0, 0.5);
            assert_near(game.y(), 24.1, 0.01);
        });
    }
}

#[test]
fn an_opening_one_step_up_is_entered() {
    let level = [
        block([-99.0, -9.0], [0.0, 0.0]),
        block([0.0, -9.0], [99.0, 4.0]),
        block([0.0, 20.0], [99.0, 40.0]),
    ];
    Game::each(&[world_of(level)], &tile_sized(), [-20.0, 8.1], |mut game| {
        game.run(100.0, 1.0);
        assert!(game.x() > 70.0, "{:?}", game.pose);
    });
}

#[test]
fn a_shaft_of_its_own_width_is_fallen_down_and_jumped_up() {
    let level = drawn(&["###.###", "###.###", "###.###", "#.....#", "#######"]);
    Game::each(&level, &tile_sized(), [56.0, 100.0], |mut game| {
        game.run(0.0, 1.0);
        assert_near(game.y(), 24.1, 0.01);
        game.rise = 450.0;
        game.run(0.0, 0.4);
        assert!(game.y() > 100.0, "{:?}", game.pose);
    });
    for speed in [30.0, 170.0] {
        Game::each(&level, &tile_sized()[..1], [13.0, 88.1], |mut game| {
            game.run(speed, 3.0);
            assert_near(game.y(), 24.0, 0.01);
        });
    }
}

#[test]
fn a_hero_that_slides_down_a_wall_gets_into_its_opening() {
    let level = drawn(&["..###", "..###", "..###", "....#", "..###", "..###", "#####"]);
    Game::each(&level, &tile_sized()[..1], [23.0, 110.0], |mut game| {
        game.run(60.0, 2.0);
        assert_near(game.x(), 55.9, 0.01);
        assert_near(game.y(), 56.0, 0.01);
    });
}

#[test]
fn a_jump_is_nudged_round_a_corner_up_to_the_distance() {
    let level = [world_of([block([-99.0, -9.0], [99.0, 0.0]), block([0.0, 40.0], [99.0, 56.0])])];
    for (overlap, is_nudged) in [(1.0, true), (3.0, true), (3.3, false)] {
        Game::each(&level, &heroes()[..2], [overlap - 6.0, 14.1], |mut game| {
            game.character = walker().with_nudge_distance(3.0).unwrap();
            game.rise = 400.0;
            let steps = game.run(0.0, 0.2);
            assert_eq!(steps.iter().all(|step| step.hits().is_empty()), is_nudged, "{overlap}");
            if is_nudged {
                assert_near(game.rise, 220.0, 0.01);
                assert_near(game.x(), -6.05, 0.06);
            }
        });
    }
}

#[test]
fn a_fall_is_nudged_into_a_gap_but_never_off_a_ledge() {
    let level = drawn(&["###.###...", "###.###...", "##########"]);
    for (x, y) in [(58.0, 24.1), (53.5, 24.1), (60.0, 56.1), (118.0, 56.1)] {
        Game::each(&level, &tile_sized()[..1], [x, 70.0], |mut game| {
            game.character = walker().with_nudge_distance(3.0).unwrap();
            game.run(0.0, 1.0);
            assert_near(game.y(), y, 0.01);
        });
    }
}

#[test]
fn with_no_up_it_slides_along_walls_and_finds_a_door() {
    let level = drawn(&[
        "#########",
        "#...#...#",
        "#...#...#",
        "#.......#",
        "#...#...#",
        "#...#...#",
        "#########",
    ]);
    for (start, velocity) in
        [([40.0, 30.0], [70.0, 70.0]), ([40.0, 85.0], [30.0, -45.0]), ([40.0, 58.0], [90.0, 0.0])]
    {
        Game::each(&level, &tile_sized(), start, |mut game| {
            game.character =
                Character::top_down().with_skin(SKIN).unwrap().with_nudge_distance(3.0).unwrap();
            let steps: Vec<_> = (0..game.frames(5.0)).map(|_| game.go(velocity)).collect();
            assert!(
                steps.iter().all(|it| it.floor.is_none() && it.ceiling.is_none() && !it.is_crushed)
            );
            assert_near(game.x(), 119.9, 0.01);
            let last = steps.last().unwrap();
            assert!(last.wall.is_some() && last.velocity == Vector2::zeros(), "{last:?}");
        });
    }
}

#[test]
fn a_ball_stops_a_skin_from_a_corner_that_it_only_grazes() -> Outcome {
    let (world, ball) = (world_of([block([-50.0, -50.0], [0.0, 0.0])]), Circle::new(8.0)?);
    for aside in [7.0, 7.9, 7.99_f32] {
        let (shape, stop) = (ball.at(at(aside, 20.0)), |_: &_| Response::Stop);
        let step = walker().step_with(&world.query(), shape, [0.0, -30.0], 1.0, stop)?;
        assert_near(step.pose.translation().norm(), 8.0 + SKIN, 1e-3);
    }
    Ok(())
}

#[test]
fn one_that_stands_beside_a_hole_is_not_drawn_in() {
    Game::each(&drawn(&["#.#", "###"]), &tile_sized()[..1], [26.0, 40.1], |mut game| {
        game.character = walker().with_nudge_distance(3.0).unwrap();
        (0..5).for_each(|_| _ = game.go([0.0, 0.0]));
        assert_eq!((game.x(), game.character.floor().is_some()), (26.0, true));
    });
}
