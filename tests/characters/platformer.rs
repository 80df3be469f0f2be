//! Belts, crouching, shifts of the origin, narrow steps and the defaults.

use narrowphase::prelude::*;

use crate::game::*;

#[test]
fn a_belt_takes_its_rider_along_as_far_as_it_goes() -> Outcome {
    let level = world_of([block([-50.0, -8.0], [50.0, 0.0]), block([50.0, -8.0], [500.0, 0.0])]);
    let respond = |hit: &SlideHit<f32>| match hit.collider.index() {
        0 => Response::Convey(Vector2::new(60.0, 5.0)),
        _ => Response::Slide,
    };
    Game::each(&[level], &heroes(), [0.0, 14.1], |mut game| {
        let mut ride = |velocity: [f32; 2], seconds: f32| {
            let steps = (0..game.frames(seconds)).map(|_| {
                let (query, shape) = (game.world.query(), game.shape.at(game.pose));
                let step = game
                    .character
                    .step_with(&query, shape, velocity, 1.0 / game.rate, respond)
                    .unwrap();
                game.pose = step.pose;
                step
            });
            steps.last().unwrap()
        };
        let step = ride([0.0, -15.0], 0.5);
        assert_near(step.pose.translation().x, 30.0, 0.01);
        assert_eq!(
            (step.velocity, step.platform_velocity),
            (Vector2::zeros(), Vector2::new(60.0, 0.0))
        );
        assert_near(ride([-80.0, -15.0], 0.5).pose.translation().x, 20.0, 0.01);
        assert!((49.0..59.0).contains(&ride([0.0, -15.0], 2.0).pose.translation().x));
    });
    let (world, ball) = (world_of([block([-50.0, -8.0], [50.0, 0.0])]), Circle::new(1.0)?);
    let bad = walker().step_with(&world.query(), ball.at(at(0.0, 1.1)), [0.0, -1.0], 1.0, |_| {
        Response::Convey(Vector2::new(f32::NAN, 0.0))
    });
    assert!(bad.unwrap_err().to_string().starts_with("`surface velocity`"));
    Ok(())
}

#[test]
fn a_change_of_shape_keeps_the_floor_and_needs_room() -> Outcome {
    let mut levels = grounds(&[[-200.0, -60.0], [0.0, 0.0], [200.0, 0.0]]);
    for level in &mut levels {
        level.insert(
            Collider::new(Segment::new([50.0, 16.0], [100.0, 16.0])?, Pose::IDENTITY).fixed(),
        );
    }
    let low: Shape<f32> = Rectangle::new([8.0, 6.0])?.into();
    Game::each(&levels, &heroes(), [-50.0, 5.0], |mut game| {
        let tall = game.shape.clone();
        let change = |game: &mut Game, to: &Shape<f32>| {
            let pose = game
                .character
                .change_shape(&game.world.query(), game.shape.at(game.pose), to)
                .unwrap();
            if let Some(pose) = pose {
                (game.pose, game.shape) = (pose, to.clone());
            }
            assert!(game.character.floor().is_some());
            pose.is_some()
        };
        game.run(0.0, 0.3);
        assert!(change(&mut game, &low) && change(&mut game, &tall) && change(&mut game, &low));
        assert_near(game.x(), -50.0, 0.01);
        while game.x() < 60.0 {
            assert_grounded(&game.run(90.0, 0.1));
        }
        let before = game.character.clone();
        assert!(!change(&mut game, &tall) && game.character == before);
        assert_grounded(&game.run(90.0, 0.7));
        assert!(change(&mut game, &tall));
        assert_near(game.y(), 14.1, 0.01);
    });
    Ok(())
}

#[test]
fn a_shift_of_the_origin_is_not_felt() -> Outcome {
    let slab = block([-60.0, -4.0], [60.0, 0.0]);
    let levels = [slab.clone().one_way([0.0, 1.0])?, slab]
        .map(|it| world_of([it, block([-9.0, -40.0], [9.0, -5.0]).fixed()]));
    for offset in [[5.0, 16.0], [-1024.0, 0.0], [0.5, -0.25]].map(Vector2::from) {
        for velocity in [[0.0, 0.0], [0.0, 60.0], [120.0, 30.0]] {
            Game::each(&levels, &heroes()[..2], [0.0, 14.1], |mut game| {
                let handles: Vec<_> = game.world.iter().map(|it| it.0).collect();
                game.step(0.0);
                for frame in 0..12 {
                    if frame % 4 == 2 {
                        handles.iter().for_each(|&it| game.shift(it, (offset * game.rate).into()));
                        game.pose = at(game.x() + offset.x, game.y() + offset.y);
                    }
                    game.shift(handles[0], velocity);
                    let step = game.step(0.0);
                    let seat =
                        game.pose.translation() - game.world[handles[0]].pose().translation();
                    assert_near((seat - Vector2::new(0.0, 16.1)).norm(), 0.0, 0.005);
                    assert_near(
                        (step.platform_velocity - Vector2::from(velocity)).norm(),
                        0.0,
                        0.2,
                    );
                }
            });
        }
    }
    Ok(())
}

#[test]
fn a_cliff_of_pixels_is_a_wall_if_steps_have_a_least_width() {
    for (rise, tread, width, climbs) in [
        (2.0, 1.0, 0.0, true),
        (2.0, 1.0, 4.0, false),
        (5.0, 4.5, 4.0, true),
        (1.0, 2.0, 4.0, true),
    ] {
        let corners = (0..30u8)
            .map(f32::from)
            .flat_map(|i| [[i * tread, i * rise], [i * tread, (i + 1.0) * rise]]);
        let line = [vec![[-900.0, 0.0]], corners.collect(), vec![[900.0, 30.0 * rise]]].concat();
        Game::each(&grounds(&line), &heroes()[..2], [-9.0, 14.1], |mut game| {
            game.character = walker().with_step_width(width).unwrap();
            game.run(100.0, 2.5);
            assert_near(game.y(), if climbs { 14.1 + 30.0 * rise } else { 14.1 }, 0.02);
        });
    }
}

#[test]
fn by_default_it_follows_the_ground_over_crests_and_down_slopes() {
    let hills =
        (0..99u8).map(|i| [f32::from(i) * 40.0, [0.0, 39.0, 39.0, 10.0, 35.0][usize::from(i % 5)]]);
    for speed in [40.0, 400.0, 1500.0] {
        Game::each(
            &grounds(&hills.clone().collect::<Vec<_>>()),
            &heroes(),
            [60.0, 53.12],
            |mut game| {
                game.character = Character::new([0.0, 1.0]).unwrap();
                assert_grounded(&game.run(speed, 1.0));
                assert!(game.x() > 60.0 + 0.7 * speed, "{}", game.x());
            },
        );
    }
}

#[test]
fn dropping_through_can_spare_the_ground() -> Outcome {
    let line = |y: f32| {
        Chain::open([[-50.0, y], [50.0, y]], Sides::Left)
            .map(|it| Collider::new(it, Pose::IDENTITY))
    };
    let level = world_of([
        line(0.0)?.with_groups(Groups::new(0b01, u32::MAX)),
        line(3.0)?.with_groups(Groups::new(0b10, u32::MAX)),
    ]);
    Game::each(&[level], &heroes(), [0.0, 17.1], |mut game| {
        game.character = walker().with_drop_groups(0b10);
        game.run(0.0, 0.1);
        for _ in 0..game.frames(1.0) {
            game.character.drop_through();
            game.step(0.0);
        }
        assert_near(game.y(), 14.1, 0.01);
    });
    Ok(())
}

#[test]
fn a_thin_piston_pushes_however_many_neighbours_there_are() -> Outcome {
    let mut world = world_of([block([-500.0, -16.0], [500.0, 0.0])]);
    for index in 0..200u8 {
        world.insert(Collider::new(Circle::new(0.1)?, at(f32::from(index) * 0.3 - 20.0, -3.0)));
    }
    let piston = world.insert(block([-22.0, 1.0], [-20.0, 200.0]));
    Game::each(&[world], &heroes(), [0.0, 14.1], |mut game| {
        game.step(0.0);
        for _ in 0..game.frames(0.1) {
            game.shift(piston, [500.0, 0.0]);
            game.step(0.0);
        }
        assert_near(game.x(), 36.1, 0.11);
    });
    Ok(())
}

#[test]
fn a_move_that_is_cut_short_says_so() -> Outcome {
    let ring = (0..4000u16)
        .map(|i| f32::from(i) * std::f32::consts::TAU / 4000.0)
        .map(|it| [it.cos() * 900.0, it.sin() * 900.0]);
    let (world, ball) = (
        world_of([Collider::new(Chain::closed(ring, Sides::Left)?, Pose::IDENTITY)]),
        Circle::new(1.0)?,
    );
    for (duration, is_capped) in [(0.1, false), (1.0, true)] {
        let (ball, velocity) = (ball.at(at(0.0, -898.9)), [900.0, 0.0]);
        let slide = world.query().move_and_slide(ball, Cast::new(velocity)?, duration)?;
        let step =
            Character::top_down().with_skin(0.0)?.step(&world.query(), ball, velocity, duration)?;
        assert_eq!([slide.is_capped, step.is_capped], [is_capped; 2]);
    }
    Ok(())
}

#[test]
fn the_wall_is_among_the_hits_of_a_long_step() -> Outcome {
    let ball = Circle::new(2.0)?;
    let pegs = world_of((0..12u8).flat_map(|i| {
        let y = f32::from(i) * 12.0;
        [block([-8.0, y], [-7.0, y + 12.0]), block([7.0, y], [8.0, y + 12.0])]
    }));
    let step = Character::top_down().step_with(
        &pegs.query(),
        ball.at(at(0.0, 3.0)),
        [120.0, 130.0],
        1.0,
        |_| Response::Bounce(1.0),
    )?;
    assert_eq!((step.hits().len(), step.hits().last()), (8, step.wall.as_ref()));
    Ok(())
}

#[test]
fn a_slide_takes_an_allowed_depth_off_its_skin_and_refuses_to_sink() -> Outcome {
    let (world, ball) = (world_of([block([-50.0, -8.0], [50.0, 0.0])]), Circle::new(1.0)?);
    let slide = |depth| {
        let cast = Cast::new([0.0, -9.0])?.with_skin(0.5)?.with_allowed_depth(depth)?;
        world.query().move_and_slide(ball.at(at(0.0, 5.0)), cast, 1.0)
    };
    assert_near(slide(0.2)?.pose.translation().y, 1.3, 1e-4);
    assert!(slide(0.6).unwrap_err().to_string().starts_with("`allowed_depth`"));
    Ok(())
}
