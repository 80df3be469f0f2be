//! Moves that the game makes itself: with a vehicle, or by a jump.

use narrowphase::prelude::*;

use crate::game::*;

/// A hero at rest on the first collider, and the handles of all.
fn standing(colliders: &[Collider<f32>], hero: &Shape<f32>) -> (Game, Vec<ColliderHandle>) {
    let mut game = Game::new(&world_of(colliders.to_vec()), hero, [0.0, 20.0], 60.0);
    game.run(0.0, 0.3);
    let handles = game.world.iter().map(|(handle, _)| handle).collect();
    (game, handles)
}

#[test]
fn a_passenger_is_carried_only_by_what_moves_within_the_vehicle() -> Outcome {
    let deck = [block([-90.0, -2.0], [90.0, 0.0])];
    for hero in heroes() {
        for slide in [0.0, 0.5] {
            let (mut game, handles) = standing(&deck, &hero);
            let (mut ship, mut seat) = (Pose::IDENTITY, game.pose);
            for frame in 1..=40 {
                let time = frame as f32;
                let next = Pose::new([70.0 * time, 3.0 * time], 0.3 * (0.2 * time).sin())?;
                game.world.set_pose(handles[0], next.compose(at(slide * time, -1.0))?)?;
                game.pose = next.compose(seat)?;
                game.character.move_with(ship, next, |it| it == handles[0]);
                assert!(game.step(0.0).floor.is_some());
                (ship, seat) = (next, game.pose.relative_to(next)?);
                assert_near(seat.translation().x, slide * time, 0.02);
            }
        }
    }
    Ok(())
}

#[test]
fn a_vehicle_that_leaves_the_range_is_forgotten() -> Outcome {
    let (mut game, _) = standing(&[block([-90.0, -2.0], [90.0, 0.0])], &heroes()[0]);
    let (rest, far) = (game.pose, <f32 as narrowphase::Real>::RANGE);
    game.character.move_with(at(-far, 0.0), at(far, 0.0), |_| true);
    assert_eq!(game.character.floor(), None);
    assert_near((game.step(0.0).pose.translation() - rest.translation()).norm(), 0.0, 1e-3);
    Ok(())
}

#[test]
fn only_the_colliders_that_have_jumped_are_forgotten() -> Outcome {
    let level = [block([-90.0, -2.0], [90.0, 0.0]), block([-14.0, 1.0], [-12.0, 30.0])];
    // Both move to the right: the floor by 5, and the wall by 40, through the hero.
    for (jumped, expected) in [([false, true], 5.0), ([true, true], 0.0)] {
        let (mut game, handles) = standing(&level, &heroes()[0]);
        game.shift(handles[0], [5.0 * game.rate, 0.0]);
        game.shift(handles[1], [40.0 * game.rate, 0.0]);
        let mut pushed = game.clone();
        pushed.step(0.0);
        assert!(pushed.x() > 28.0);

        game.character.forget(|it| jumped[it.index()]);
        assert!(game.step(0.0).floor.is_some());
        assert_near(game.x(), expected, 1e-3);
    }
    Ok(())
}
