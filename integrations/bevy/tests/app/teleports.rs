//! Jumps, beside the same moves made by writing a transform.

use super::*;

fn put(app: &mut App, entity: Entity, to: Transform, is_jump: bool) {
    match is_jump {
        true => _ = app.world_mut().commands().entity(entity).teleport(to),
        false => *transform(app, entity) = to,
    }
    app.world_mut().flush();
}

#[test]
fn a_swept_child_of_a_ship_that_wraps_around_meets_nothing_on_the_way() {
    let mut app = app();
    let rock = spawn(&mut app, ball(1.0));
    let ship = spawn(&mut app, at(9.0, 0.0));
    let hull = spawn(&mut app, (ball(1.0).swept(), ChildOf(ship)));
    app.update();
    put(&mut app, ship, at(-9.0, 0.0), true);
    assert_eq!(changes(&mut app, hull), NOTHING);
    assert_eq!(containing(&mut app, vec2(-9.0, 0.0)), [hull]);
    put(&mut app, ship, at(9.0, 0.0), false);
    assert_eq!(changes(&mut app, hull), [vec![rock], vec![]]);
}

#[test]
fn a_floor_that_jumps_leaves_its_character_behind() {
    for (is_jump, expected) in [(false, 5.0), (true, 0.0)] {
        let (mut app, floor) = level(CollisionPlugin::default());
        let hero = spawn(&mut app, (hero(), at(0.0, 0.6)));
        walk(&mut app, hero, 0.0, 20);
        put(&mut app, floor, at(5.0, -1.0), is_jump);
        assert!(walk(&mut app, hero, 0.0, 2).abs_diff_eq(vec3(expected, 0.51, 0.0), 1e-3));
    }
}

#[test]
fn a_character_that_jumps_a_short_way_is_not_carried_by_its_old_floor() {
    let (mut app, floor) = level(CollisionPlugin::default());
    let hero = spawn(&mut app, (hero(), at(0.0, 0.6)));
    walk(&mut app, hero, 0.0, 20);
    transform(&mut app, floor).translation.x += 3.0;
    put(&mut app, hero, at(-0.25, 0.75), true);
    assert_eq!(walk(&mut app, hero, 0.0, 1).x, -0.25);
}
