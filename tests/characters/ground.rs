//! Slopes, steps, walls and ceilings.

use narrowphase::prelude::*;

use crate::game::*;

fn slope(degrees: f32) -> Vec<World> {
    let rise = 600.0 * degrees.to_radians().tan().min(2.5);
    let run = rise / degrees.to_radians().tan();
    grounds(&[[-900.0, 0.0], [0.0, 0.0], [run, rise], [run + 900.0, rise]])
}

#[test]
fn it_stands_still_on_a_walkable_slope_and_keeps_its_speed_along_it() {
    for degrees in [5f32, 20.0, 45.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        Game::each(&slope(degrees), &heroes(), [300.0, 300.0 * sin / cos + 30.0], |mut game| {
            game.run(0.0, 0.5);
            let rest = game.pose;
            assert_grounded(&game.run(0.0, 1.0));
            assert_eq!(game.pose, rest);
            assert_near(game.x(), 300.0, 1e-3);
            for run in [120.0, -120.0] {
                let start = game.pose.translation();
                let steps = game.run(run, 1.0);
                assert_grounded(&steps);
                assert_near((game.pose.translation() - start).norm(), 120.0, 0.1);
                assert_eq!(steps[9].velocity, Vector2::new(run, 0.0));
                assert_near(steps[9].floor.unwrap().normal.x, -sin, 1e-3);
            }
        });
    }
}

#[test]
fn it_cannot_creep_or_hop_up_a_steep_slope_and_slides_down_it() {
    for degrees in [48.0, 60.0, 85.0] {
        Game::each(&slope(degrees), &heroes(), [-30.0, 14.1], |mut game| {
            let steps = game.run(200.0, 1.0);
            assert_grounded(&steps);
            assert!(steps.last().unwrap().wall.is_some(), "{:?}", steps.last());
            assert_near(game.y(), 14.1, 0.02);

            game.rise = 300.0;
            let top =
                game.run(200.0, 2.0).iter().map(|it| it.pose.translation().y).fold(0.0, f32::max);
            assert!((40.0..=14.2 + 300.0 * 300.0 / (2.0 * GRAVITY)).contains(&top), "{top}");
            assert_near(game.y(), 14.1, 0.02);
        });
    }
}

#[test]
fn it_keeps_to_the_ground_over_crests_and_valleys() {
    let hills =
        (0..40u8).map(|i| [f32::from(i) * 40.0, [0.0, 40.0, 40.0, 10.0, 35.0][usize::from(i % 5)]]);
    for speed in [40.0, 600.0] {
        Game::each(
            &grounds(&hills.clone().collect::<Vec<_>>()),
            &heroes(),
            [60.0, 54.1],
            |mut game| {
                assert_grounded(&game.run(speed, 2.0));
                assert!(game.x() > 60.0 + 1.4 * speed, "{}", game.x());
                assert_grounded(&game.run(-speed, 1.9));
            },
        );
    }
}

fn stairs(rise: f32, tread: f32) -> Vec<World> {
    let corners = (0..8u8)
        .map(f32::from)
        .flat_map(|i| [[i * tread, i * rise], [i * tread, (i + 1.0) * rise]]);
    grounds(&[vec![[-900.0, 0.0]], corners.collect(), vec![[900.0, 8.0 * rise]]].concat())
}

#[test]
fn it_walks_up_and_down_stairs_without_leaving_them() {
    for (rise, tread, speed) in
        [(6.0, 16.0, 100.0), (5.0, 7.0, 400.0), (4.0, 5.0, 15.0), (1.0, 9.0, 100.0)]
    {
        println!("stairs of {rise} by {tread}, at {speed}");
        Game::each(&stairs(rise, tread), &heroes(), [-8.0, 14.1], |mut game| {
            let seconds = (8.0 * tread + 16.0) * 1.5 / speed;
            assert_grounded(&game.run(speed, seconds));
            assert_near(game.y(), 8.0 * rise + 14.1, 0.02);
            assert_grounded(&game.run(-speed, 1.2 * seconds));
            assert_near(game.y(), 14.1, 0.02);
        });
    }
}

#[test]
fn a_higher_step_is_a_wall_and_a_deeper_drop_is_a_fall() {
    for speed in [20.0, 500.0] {
        Game::each(&stairs(6.5, 40.0), &heroes(), [-9.0, 14.1], |mut game| {
            let steps = game.run(speed, 1.0);
            assert_grounded(&steps);
            assert_near(game.y(), 14.1, 0.02);
            let last = steps.last().unwrap();
            assert!(
                last.wall.is_some_and(|wall| wall.normal.x < -0.7) && last.velocity.x == 0.0,
                "{last:?}"
            );
        });
    }
    Game::each(&stairs(6.5, 40.0), &heroes()[..1], [20.0, 20.6], |mut game| {
        assert!(game.run(-100.0, 1.0).iter().any(|step| step.floor.is_none()));
    });
}

#[test]
fn a_jump_is_never_snapped_and_ends_at_a_ceiling() {
    let room = [block([-500.0, -16.0], [500.0, 0.0]), block([-500.0, 40.0], [500.0, 56.0])];
    Game::each(&[world_of(room)], &heroes(), [0.0, 14.1], |mut game| {
        game.run(0.0, 0.1);
        let hop = game.go([100.0, 30.0]);
        assert!(hop.floor.is_none() && hop.velocity == Vector2::new(100.0, 30.0), "{hop:?}");
        assert_near(game.y(), 14.1 + 30.0 / game.rate, 1e-3);
        assert!(game.go([100.0, -1.0]).floor.is_none() || game.rate > 200.0);

        game.rise = 400.0;
        let steps = game.run(100.0, 1.0);
        let bump = steps.iter().find(|step| step.ceiling.is_some()).unwrap();
        assert_eq!((bump.velocity, bump.wall), (Vector2::new(100.0, 0.0), None));
        assert_near(bump.pose.translation().y, 25.9, 0.01);
        assert_eq!(bump.ceiling.unwrap().collider.index(), 1);
    });
}

#[test]
fn it_can_jump_out_from_between_two_steep_slopes() {
    let notch = grounds(&[[-200.0, 400.0], [0.0, 0.0], [150.0, 400.0]]);
    Game::each(&notch, &heroes(), [20.0, 150.0], |mut game| {
        game.run(0.0, 2.0);
        let rest = game.pose.translation();
        for run in [0.0, 100.0, -100.0] {
            assert_grounded(&game.run(run, 0.5));
            assert_near((game.pose.translation() - rest).norm(), 0.0, 0.25);
        }
        game.rise = 200.0;
        game.run(0.0, 0.2);
        assert!(game.y() > rest.y + 15.0);
    });
}

#[test]
fn any_direction_can_be_up() -> Outcome {
    let line = [
        [-99.0, 0.0],
        [40.0, 0.0],
        [40.0, 5.0],
        [90.0, 5.0],
        [150.0, 45.0],
        [200.0, 45.0],
        [200.0, 99.0],
        [300.0, 99.0],
    ];
    for (flat, hero) in grounds(&line).iter().zip(heroes()) {
        for angle in [0.3, 1.0, std::f32::consts::PI, -2.0] {
            let turn = Pose::new([0.0, 0.0], angle)?;
            let world =
                world_of(flat.iter().map(|(_, it)| Collider::new(it.shape().clone(), turn)));
            let mut game = Game::new(flat, &hero, [0.0, 14.1], 60.0);
            let (mut character, mut pose) = (walker(), turn.compose(game.pose)?);
            character.set_up(turn.transform_vector([0.0, 1.0]))?;
            for _ in 0..150 {
                let velocity = turn.transform_vector([110.0, -15.0]);
                let step = character.step(&world.query(), hero.at(pose), velocity, 1.0 / 60.0)?;
                game.go([110.0, -15.0]);
                pose = step.pose;
                assert!(step.floor.is_some(), "{angle}: {step:?}");
                assert_near(
                    (pose.relative_to(turn)?.translation() - game.pose.translation()).norm(),
                    0.0,
                    0.3,
                );
            }
            assert_near(game.x(), 193.9, 0.01);
        }
    }
    Ok(())
}

#[test]
fn a_point_or_a_stick_can_be_a_character() -> Outcome {
    let thin = [Point::new().into(), Segment::new([0.0, 0.0], [0.0, 20.0])?.into()];
    Game::each(&stairs(5.0, 16.0), &thin, [-8.0, 40.0], |mut game| {
        game.run(0.0, 0.5);
        assert_grounded(&game.run(100.0, 2.0));
        assert_near(game.y(), 40.1, 0.02);
    });
    Ok(())
}

#[test]
fn a_long_stride_ends_at_the_foot_of_a_curve_that_gets_too_steep() {
    let bowl = (0..=400u16).map(|it| f32::from(it) * 1.5 / 400.0);
    let bowl = bowl.map(|angle| [40.0 * angle.sin(), 40.0 * (1.0 - angle.cos())]);
    let line: Vec<_> = [[-100.0, 0.0]].into_iter().chain(bowl).collect();
    Game::each(&grounds(&line), &heroes()[1..2], [-20.0, 15.0], |mut game| {
        game.run(0.0, 0.2);
        game.run(400.0, 0.5);
        // The capsule's foot has a radius of 6, and leans on the bowl at the slope limit. The tangent there
        // stays within a skin of the bowl for a little longer.
        let radius = 40.0 - 6.0 - SKIN;
        assert_near(game.x(), radius * 0.8_f32.sin(), (2.0 * SKIN * radius).sqrt() * 0.8_f32.cos());
    });
}
