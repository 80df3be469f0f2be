//! Platforms that carry, push and crush.

use narrowphase::prelude::*;

use crate::game::*;

fn handle(game: &Game, index: usize) -> ColliderHandle {
    game.world.iter().nth(index).unwrap().0
}

#[test]
fn a_platform_carries_its_rider_and_gives_its_velocity_to_a_jump() {
    let platforms =
        [grounds(&[[-90.0, 0.0], [90.0, 0.0]]), grounds(&[[-90.0, -30.0], [90.0, 30.0]])].concat();
    for velocity in [[120.0, 0.0], [0.0, 900.0], [-60.0, -900.0]] {
        Game::each(&platforms, &heroes(), [0.0, 20.0], |mut game| {
            game.run(0.0, 0.3);
            let (platform, start) = (handle(&game, 0), game.pose.translation());
            for _ in 0..game.frames(0.5) {
                game.shift(platform, velocity);
                let step = game.step(0.0);
                assert!(step.floor.is_some() && step.velocity == Vector2::zeros(), "{step:?}");
            }
            let seat = game.pose.translation() - game.world[platform].pose().translation();
            assert_near((seat - start).norm(), 0.0, 0.02);
            game.shift(platform, velocity);
            let jump = game.go([0.0, 200.0]);
            assert_eq!((jump.floor, jump.velocity), (None, Vector2::new(0.0, 200.0)));
            assert_near((jump.platform_velocity - Vector2::from(velocity)).norm(), 0.0, 0.05);
        });
    }
}

#[test]
fn a_cabin_of_many_colliders_carries_as_one() -> Outcome {
    let parts = [
        block([-40.0, -2.0], [0.0, 0.0]),
        block([0.0, -2.0], [40.0, 0.0]),
        block([-40.0, 30.0], [40.0, 32.0]),
        block([-42.0, 0.0], [-40.0, 30.0]),
        block([40.0, 0.0], [42.0, 30.0]),
    ];
    for is_one_body in [false, true] {
        for velocity in [[500.0, 0.0], [-500.0, -500.0], [30.0, 500.0]] {
            Game::each(&[World::new()], &heroes(), [-30.0, 14.1], |mut game| {
                let body = game.world.insert_body(Pose::IDENTITY);
                let handles = parts.clone().map(|part| match is_one_body {
                    true => game.world.attach(body, part).unwrap(),
                    false => game.world.insert(part),
                });
                game.step(0.0);
                for frame in 1..=game.frames(1.0) {
                    let place = Vector2::from(velocity) * frame as f32 / game.rate;
                    game.world.set_body_pose(body, at(place.x, place.y)).unwrap();
                    handles
                        .iter()
                        .filter(|_| !is_one_body)
                        .for_each(|&part| game.shift(part, velocity));
                    let step = game.step(90.0);
                    assert!(step.floor.is_some() && !step.is_crushed, "{step:?}");
                    let expected = (-30.0 + 90.0 * frame as f32 / game.rate).min(33.9);
                    assert_near(game.x() - place.x, expected, 0.05);
                    assert_near(game.y() - place.y, 14.1, 0.05);
                }
            });
        }
    }
    Ok(())
}

#[test]
fn a_turning_platform_takes_its_rider_round() -> Outcome {
    let plank = block([-100.0, -2.0], [100.0, 2.0]);
    let planks = [world_of([plank.clone()]), world_of([plank.one_way([0.0, 1.0])?])];
    Game::each(&planks, &heroes(), [60.0, 16.1], |mut game| {
        game.step(0.0);
        let plank = handle(&game, 0);
        for frame in 1..=game.frames(4.0) {
            let angle = 0.5 * (std::f32::consts::PI * frame as f32 / game.rate).sin();
            game.world.set_pose(plank, Pose::new([0.0, 0.0], angle).unwrap()).unwrap();
            let step = game.step(0.0);
            assert!(step.floor.is_some() && !step.is_crushed, "{step:?}");
        }
        assert_near(game.x(), 60.0, 1.5);
    });
    Ok(())
}

#[test]
fn a_thin_fast_piston_pushes_and_crushes_only_against_a_wall() {
    let level = [world_of([
        block([-22.0, 1.0], [-20.0, 200.0]),
        block([-500.0, -16.0], [500.0, 0.0]),
        block([200.0, 0.0], [204.0, 300.0]),
    ])];
    for speed in [50.0, 500.0] {
        Game::each(&level, &heroes(), [0.0, 14.1], |mut game| {
            game.step(0.0);
            let piston = handle(&game, 0);
            loop {
                game.shift(piston, [speed, 0.0]);
                let front = game.world[piston].pose().translation().x + 1.0;
                if front > 199.0 {
                    break;
                }
                let step = game.step(0.0);
                assert!(
                    step.is_crushed == (front > 188.0) || (front - 188.0).abs() < 0.02,
                    "{front}: {step:?}"
                );
                assert_near(game.x(), (front + 6.1).clamp(0.0, 194.0), 0.11);
                assert_near(game.y(), 14.1, 0.11);
            }
        });
    }
}

#[test]
fn a_press_crushes_without_pushing_through_anything_and_lets_go() {
    let level =
        [world_of([block([-99.0, 40.0], [99.0, 44.0]), block([-500.0, -2.0], [500.0, 0.0])])];
    Game::each(&level, &heroes(), [0.0, 14.1], |mut game| {
        let press = handle(&game, 0);
        for speed in [-38.0, 38.0] {
            for _ in 0..game.frames(1.0) {
                game.shift(press, [0.0, speed]);
                let (step, room) = (game.step(0.0), game.world[press].pose().translation().y - 2.0);
                assert!(
                    step.is_crushed == (room < 28.0) || (room - 28.0).abs() < 0.02,
                    "{room}: {step:?}"
                );
                assert_near(game.y(), 14.05, 0.06);
            }
        }
    });
}

#[test]
fn a_wall_scrapes_a_rider_off_and_a_removed_floor_lets_it_fall() {
    let level = [world_of([block([-200.0, -8.0], [20.0, 0.0]), block([50.0, 10.0], [52.0, 90.0])])];
    Game::each(&level, &heroes(), [0.0, 14.1], |mut game| {
        let platform = handle(&game, 0);
        for _ in 0..game.frames(1.0) {
            game.shift(platform, [150.0, 0.0]);
            assert!(!game.step(0.0).is_crushed);
        }
        assert_near(game.x(), 43.9, 0.01);
        game.world.remove(platform).unwrap();
        assert_eq!((game.step(0.0).floor, game.character.floor()), (None, None));
    });
}

#[test]
fn a_respawned_or_reset_character_is_not_carried() {
    let mut game =
        Game::new(&world_of([block([-50.0, -8.0], [50.0, 0.0])]), &heroes()[0], [0.0, 14.1], 60.0);
    let platform = handle(&game, 0);
    for respawns in [false, true] {
        game.pose = at(game.world[platform].pose().translation().x, 14.1);
        assert!(game.step(0.0).floor.is_some());
        match respawns {
            true => game.pose = at(0.0, 500.0),
            false => game.character.reset(),
        }
        game.shift(platform, [600.0, 0.0]);
        game.step(0.0);
        assert_eq!(game.x(), 0.0);
    }
}
