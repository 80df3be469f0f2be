//! Responses, sensors, refusals and saving.

use narrowphase::prelude::*;

use crate::game::*;

/// Throws a ball at a wall whose face is at x = 50, over a floor.
fn throw(response: Response<f32>, height: f32, fall: f32) -> Result<CharacterStep<f32>, Error> {
    let world = world_of([block([50.0, 0.0], [52.0, 900.0]), block([-500.0, -9.0], [500.0, 0.0])]);
    let respond =
        |hit: &SlideHit<f32>| if hit.collider.index() == 0 { response } else { Response::Slide };
    walker().step_with(
        &world.query(),
        Circle::new(9.9)?.at(at(0.0, height)),
        [100.0, -fall],
        1.0,
        respond,
    )
}

#[test]
fn the_game_chooses_what_each_obstacle_does() -> Outcome {
    for (response, end, velocity) in [
        (Response::Slide, [40.0, 50.0], [0.0, -50.0]),
        (Response::Stop, [40.0, 80.0], [0.0, 0.0]),
        (Response::Bounce(0.5), [10.0, 50.0], [-50.0, -50.0]),
        (Response::Pass, [100.0, 50.0], [100.0, -50.0]),
    ] {
        for (height, falls) in [(100.0, 1.0), (10.0, 0.0)] {
            let step = throw(response, height, 50.0)?;
            let end = Vector2::new(end[0], if falls > 0.0 { end[1] } else { 10.0 });
            assert_near((step.pose.translation() - end).norm(), 0.0, 0.01);
            assert_near(
                (step.velocity - Vector2::new(velocity[0], velocity[1] * falls)).norm(),
                0.0,
                0.01,
            );
            let passed: Vec<_> =
                step.passed().iter().map(|hit| (hit.collider.index(), hit.normal.x)).collect();
            assert_eq!(passed, [(0, -1.0)][..usize::from(response == Response::Pass)]);
            assert_eq!(step.wall.is_some(), response != Response::Pass);
        }
    }
    Ok(())
}

#[test]
fn a_trampoline_throws_back_what_lands_on_it() -> Outcome {
    let world = world_of([block([-500.0, -9.0], [500.0, 0.0])]);
    let ball = Circle::new(9.9)?;
    let step =
        walker().step_with(&world.query(), ball.at(at(0.0, 30.0)), [10.0, -100.0], 1.0, |_| {
            Response::Bounce(1.5)
        })?;
    assert_near((step.pose.translation() - Vector2::new(10.0, 130.0)).norm(), 0.0, 0.01);
    assert_eq!(
        (step.velocity, step.floor, step.hits().len()),
        (Vector2::new(10.0, 150.0), None, 1)
    );
    Ok(())
}

#[test]
fn the_sensors_along_the_path_are_listed_in_order() -> Outcome {
    let mut world = world_of([block([-500.0, -9.0], [500.0, 0.0])]);
    let mut coin = |x, y| world.insert(Collider::new(Circle::new(1.0).unwrap(), at(x, y)).sensor());
    // The path comes down to the floor at x = 100 and runs along it, so it misses the last two.
    let [third, first, second, ..] =
        [coin(250.0, 5.0), coin(50.0, 55.0), coin(150.0, 5.0), coin(150.0, 55.0), coin(320.0, 5.0)];
    for query in [world.query(), world.query().with_sensors()] {
        let step =
            walker().step(&query, Circle::new(4.9)?.at(at(0.0, 105.0)), [300.0, -300.0], 1.0)?;
        assert_eq!(step.sensors(), [first, second, third]);
        assert_near(step.pose.translation().x, 300.0, 0.01);
    }
    let still =
        walker().step(&world.query(), Circle::new(4.9)?.at(at(50.0, 57.0)), [0.0, 0.0], 1.0)?;
    assert_eq!(still.sensors(), [first]);
    let blind = walker().step(
        &world.query().excluding(first),
        Circle::new(4.9)?.at(still.pose),
        [0.0, 0.0],
        1.0,
    )?;
    assert_eq!(blind.sensors(), []);
    Ok(())
}

#[test]
fn a_hero_that_starts_in_the_ground_is_lifted_out() {
    let level = drawn(&["########", "########"]);
    for (x, depth) in [(40.0, 0.0), (48.0, 3.0), (48.0, 14.0), (45.0, 14.0), (40.0, 20.0)] {
        Game::each(&level, &heroes(), [x, 46.0 - depth], |mut game| {
            assert_grounded(&game.run(0.0, 0.1));
            assert_near(game.y(), 46.1, 0.01);
            assert_near(game.x(), x, 0.01);
        });
    }
}

#[test]
fn bad_input_is_refused_by_name_and_changes_nothing() -> Outcome {
    let named = |error: Option<Error>, name: &str| {
        let message = error.unwrap().to_string();
        assert!(message.starts_with(&format!("`{name}`")), "{message}");
    };
    for bad in [-1.0, f32::NAN, f32::INFINITY, 1e20] {
        named(walker().with_skin(bad).err(), "skin");
        named(walker().with_max_slope(bad).err(), "max_slope");
        named(walker().with_step_height(bad).err(), "step_height");
        named(walker().with_step_width(bad).err(), "step_width");
        named(walker().with_snap_distance(bad).err(), "snap_distance");
        named(walker().with_nudge_distance(bad).err(), "nudge_distance");
        named(throw(Response::Bounce(bad), 100.0, 0.0).err(), "restitution");
    }
    named(walker().with_max_slope(45.0).err(), "max_slope");
    named(Character::new([0.0f32, 0.0]).err(), "up");
    named(walker().set_up([f32::NAN, 1.0]).err(), "up");

    let mut game =
        Game::new(&world_of([block([-50.0, -8.0], [50.0, 0.0])]), &heroes()[0], [0.0, 14.1], 60.0);
    game.step(0.0);
    let (before, query, hero) =
        (game.character.clone(), game.world.query(), game.shape.at(game.pose));
    let chain = Chain::open([[0.0, 0.0], [1.0, 0.0]], Sides::Both)?;
    named(game.character.step(&query, hero, [f32::NAN, 0.0], 0.1).err(), "velocity");
    named(game.character.step(&query, hero, [0.0, 0.0], -0.1).err(), "duration");
    named(game.character.step(&query, hero, [0.0, 1e9], 1e9).err(), "the end of the move");
    named(game.character.step(&query, chain.at(game.pose), [0.0, 0.0], 0.1).err(), "shape");
    named(
        game.character
            .step(&query, HalfPlane::new([0.0, 1.0])?.at(game.pose), [0.0, 0.0], 0.1)
            .err(),
        "shape",
    );
    assert_eq!(game.character, before);

    let paused = game.character.step(&query, hero, [100.0, -10.0], 0.0)?;
    assert_eq!(
        (paused.pose, paused.floor.is_some(), paused.platform_velocity),
        (game.pose, true, Vector2::zeros())
    );
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_character_goes_on_as_the_original() {
    let mut game =
        Game::new(&world_of([block([-50.0, -8.0], [50.0, 0.0])]), &heroes()[0], [0.0, 14.1], 60.0);
    game.step(0.0);
    let json = include_str!("saved/character-1.json");
    let bytes = include_bytes!("saved/character-1-f32.postcard");
    let saved = serde_json::to_string(&game.character).unwrap();
    assert_eq!(serde_json::from_str::<Character<f32>>(&saved).unwrap(), game.character);
    game.shift(game.character.floor().unwrap(), [60.0, 60.0]);
    let samples: [(_, &[u8]); 2] = [
        (json, bytes),
        (include_str!("saved/character-2.json"), include_bytes!("saved/character-2-f32.postcard")),
    ];
    let loaded = samples.map(|(json, bytes)| {
        [serde_json::from_str(json).unwrap(), postcard::from_bytes(bytes).unwrap()]
    });
    for character in loaded.into_iter().flatten() {
        let step = Game { character, ..game.clone() }.step(0.0);
        assert_eq!(step.pose, game.clone().step(0.0).pose);
        assert_near(step.pose.translation().x, 1.0, 1e-4);
    }
    let damaged = json.replace("\"step_height\":6.0", "\"step_height\":-6.0");
    let error = serde_json::from_str::<Character<f32>>(&damaged).unwrap_err();
    assert!(error.to_string().starts_with("`step_height`"), "{error}");
}
