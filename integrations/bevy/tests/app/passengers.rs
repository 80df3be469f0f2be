//! Characters whose ancestors move.

use super::*;

/// Walks for a frame, which must end on a floor.
fn stay_grounded(app: &mut App, hero: Entity, speed: f32) {
    walk(app, hero, speed, 1);
    assert!(controller(app, hero).floor().is_some());
}

#[test]
fn a_passenger_keeps_its_seat_on_a_ship_that_sails_rises_and_rolls() {
    for (step, roll) in [(vec2(2.0, 0.0), 0.0), (vec2(0.0, 0.3), 0.0), (vec2(-1.5, -0.7), 0.3)] {
        for deck_is_parent in [true, false] {
            let mut app = app();
            let ship = spawn(&mut app, (CollisionBody, at(100.0, 0.0)));
            let deck = spawn(&mut app, (block(40.0, 2.0), ChildOf(ship)));
            let parent = if deck_is_parent { deck } else { ship };
            let hero = spawn(&mut app, (hero(), at(3.0, 1.6), ChildOf(parent)));
            walk(&mut app, hero, 0.0, 20);
            for frame in 1..200 {
                let mut ship = transform(&mut app, ship);
                ship.translation += step.extend(0.0);
                ship.rotation = Quat::from_rotation_z(roll * (0.1 * frame as f32).sin());
                stay_grounded(&mut app, hero, 0.0);
            }
            let seat = transform(&mut app, hero).translation;
            assert!(seat.abs_diff_eq(vec3(3.0, 1.51, 0.0), 0.01), "{seat} for {step} and {roll}");
        }
    }
}

#[test]
fn a_lift_inside_a_ship_carries_a_passenger_once_whichever_is_its_parent() {
    for lift_is_parent in [true, false] {
        let mut app = app();
        let ship = spawn(&mut app, Transform::IDENTITY);
        let lift = spawn(&mut app, (block(40.0, 2.0), ChildOf(ship)));
        let parent = if lift_is_parent { lift } else { ship };
        let hero = spawn(&mut app, (hero(), at(0.0, 1.6), ChildOf(parent)));
        walk(&mut app, hero, 0.0, 20);
        for _ in 0..50 {
            transform(&mut app, ship).translation.x += 2.0;
            transform(&mut app, lift).translation += vec3(0.1, 0.2, 0.0);
            stay_grounded(&mut app, hero, 1.0);
        }
        let end = app.world().get::<GlobalTransform>(hero).unwrap().translation();
        assert!(end.abs_diff_eq(vec3(106.0, 11.51, 0.0), 0.01), "{end}");
    }
}

#[test]
fn a_character_boards_and_leaves_a_moving_platform_without_a_jolt() {
    let (mut app, floor) = level(CollisionPlugin::default());
    let hero = spawn(&mut app, (hero(), at(0.0, 0.6)));
    walk(&mut app, hero, 0.0, 20);
    for frame in 1..30 {
        match frame {
            10 => _ = app.world_mut().entity_mut(hero).set_parent_in_place(floor),
            20 => _ = app.world_mut().entity_mut(hero).remove_parent_in_place(),
            _ => {}
        }
        transform(&mut app, floor).translation.x += 0.1;
        let place = walk(&mut app, hero, 0.0, 1);
        assert!(place.abs_diff_eq(vec3(0.1 * frame as f32, 0.51, 0.0), 1e-3), "{frame}: {place}");
    }
}
