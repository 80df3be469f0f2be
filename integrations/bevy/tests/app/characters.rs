//! Characters walk, ride and stop, and their transforms show it in the same frame.

use bevy_narrowphase::narrowphase::Error;

use super::*;

#[test]
fn a_character_lands_crosses_a_sensor_and_stops_at_a_wall_in_either_schedule() {
    for plugin in
        [CollisionPlugin::default(), CollisionPlugin::default().in_schedule(FixedPostUpdate)]
    {
        let (mut app, floor) = level(plugin);
        let wall = spawn(&mut app, (block(2.0, 9.0), at(6.0, 0.0)));
        let hero = spawn(&mut app, (hero(), Transform::from_xyz(0.0, 2.0, 3.0)));
        let mist = spawn(&mut app, (block(4.0, 4.0).sensor(), at(4.0, 0.0)));
        assert!(walk(&mut app, hero, 0.0, 50).abs_diff_eq(vec3(0.0, 0.51, 3.0), 1e-3));
        assert!((walk(&mut app, hero, 2.0, 50).x - 2.0).abs() < 0.04);
        assert!(walk(&mut app, hero, 2.0, 100).abs_diff_eq(vec3(4.49, 0.51, 3.0), 1e-3));
        let controller = controller(&mut app, hero);
        assert_eq!(controller.floor().map(|it| (it.entity, it.normal)), Some((floor, Vec2::Y)));
        assert_eq!(controller.wall().map(|it| (it.entity, it.normal)), Some((wall, -Vec2::X)));
        assert_eq!((controller.sensors(), controller.velocity), (&[mist][..], Vec2::ZERO));
    }
}

#[test]
fn a_platform_carries_a_character_with_no_lag() {
    let (mut app, floor) = level(CollisionPlugin::default());
    let hero = spawn(&mut app, (hero(), at(0.0, 0.6)));
    let start = walk(&mut app, hero, 0.0, 20);
    for frame in 1..20 {
        transform(&mut app, floor).translation += vec3(0.05, -0.02, 0.0);
        let expected = start + vec3(0.05, -0.02, 0.0) * frame as f32;
        assert!(walk(&mut app, hero, 0.0, 1).abs_diff_eq(expected, 1e-3));
    }
}

#[test]
fn a_character_moves_under_a_parent_and_takes_its_children_along() {
    let (mut app, _) = level(CollisionPlugin::default());
    let frame = Transform::from_scale(Vec3::splat(2.0))
        .with_rotation(Quat::from_rotation_z(std::f32::consts::PI));
    let parent = spawn(&mut app, frame);
    let hero = spawn(&mut app, (hero(), at(0.0, -0.6), ChildOf(parent)));
    let shield = spawn(&mut app, (ball(0.1), at(-0.5, 0.0), ChildOf(hero)));
    walk(&mut app, hero, 0.0, 20);
    let position = walk(&mut app, hero, 15.0, 10).xy();
    assert!(position.abs_diff_eq(vec2(3.0, 1.02), 1e-3), "{position}");
    assert_eq!(containing(&mut app, position + vec2(1.15, 0.0)), [shield]);
}

#[test]
fn a_character_jumps_through_a_one_way_ledge_and_drops_back() {
    let (mut app, _) = level(CollisionPlugin::default());
    // The ledge is upside down, so its own down is up.
    let flipped = at(0.0, 1.9).with_scale(vec3(1.0, -1.0, 1.0));
    spawn(&mut app, (block(4.0, 0.2).one_way(Dir2::NEG_Y), flipped));
    let hero = spawn(&mut app, (hero(), at(0.0, 0.6)));
    walk(&mut app, hero, 0.0, 20);
    controller(&mut app, hero).velocity.y = 8.0;
    assert!((walk(&mut app, hero, 0.0, 100).y - 2.51).abs() < 1e-3);
    controller(&mut app, hero).character.drop_through();
    assert!((walk(&mut app, hero, 0.0, 100).y - 0.51).abs() < 1e-3);
}

#[test]
fn two_characters_do_not_walk_into_each_other() {
    let mut app = app();
    let top_down = || (block(1.0, 1.0), CharacterController::new(Character::top_down()));
    let [left, right] = [-2.0, 2.0].map(|x| spawn(&mut app, (top_down(), at(x, 0.0))));
    for _ in 0..30 {
        controller(&mut app, left).velocity = vec2(20.0, 0.0);
        controller(&mut app, right).velocity = vec2(-20.0, 0.0);
        app.update();
        assert!(
            transform(&mut app, right).translation.x - transform(&mut app, left).translation.x
                >= 1.0
        );
    }
    assert!(
        transform(&mut app, right).translation.x - transform(&mut app, left).translation.x < 1.05
    );
}

#[test]
fn a_refused_move_changes_nothing_and_says_why() {
    let (mut app, _) = level(CollisionPlugin::default());
    let hero = spawn(&mut app, (hero(), at(0.0, 3.0)));
    assert_eq!(walk(&mut app, hero, f32::NAN, 3), vec3(0.0, 3.0, 0.0));
    assert!(matches!(controller(&mut app, hero).error(), Some(Error::NotFinite { .. })));
    assert!(walk(&mut app, hero, 0.0, 3).y < 3.0 && controller(&mut app, hero).error().is_none());
}

#[test]
fn a_character_takes_its_shape_from_a_child_or_an_offset_or_says_that_it_has_none() {
    let (mut app, floor) = level(CollisionPlugin::default());
    let hero = spawn(&mut app, (CharacterController::default(), at(0.0, 1.0)));
    spawn(&mut app, (ball(3.0).sensor(), ChildOf(hero)));
    assert_eq!(walk(&mut app, hero, 1.0, 2), vec3(0.0, 1.0, 0.0));
    assert_eq!(controller(&mut app, hero).error(), Some(&Error::StaleHandle));

    spawn(&mut app, (block(1.0, 2.0), at(0.0, 1.0), ChildOf(hero)));
    assert!(walk(&mut app, hero, 1.0, 50).abs_diff_eq(vec3(1.0, 0.01, 0.0), 1e-3));
    app.world_mut().entity_mut(hero).insert(block(1.0, 1.0).with_offset(vec2(2.0, 0.75)));
    assert!(walk(&mut app, hero, 1.0, 50).abs_diff_eq(vec3(2.0, -0.24, 0.0), 1e-3));
    assert_eq!(controller(&mut app, hero).floor().unwrap().entity, floor);
}

#[test]
fn a_character_crouches_at_once_and_stands_up_when_there_is_room() {
    let (mut app, _) = level(CollisionPlugin::default());
    spawn(&mut app, (block(2.0, 1.0).fixed(), at(2.0, 1.25)));
    let character = Character::new(Vec2::Y).unwrap().with_skin(0.01).unwrap();
    let hero =
        spawn(&mut app, (block(1.0, 1.0), CharacterController::new(character), at(0.0, 0.6)));
    walk(&mut app, hero, 0.0, 20);
    assert!(controller(&mut app, hero).change_shape(Plane2d::default()).is_err());
    controller(&mut app, hero).change_shape(Rectangle::new(1.0, 0.5)).unwrap();
    assert!(walk(&mut app, hero, 2.0, 50).abs_diff_eq(vec3(2.0, 0.26, 0.0), 1e-3));

    controller(&mut app, hero).change_shape(Rectangle::new(1.0, 1.0)).unwrap();
    assert!(walk(&mut app, hero, 2.0, 25).abs_diff_eq(vec3(3.0, 0.26, 0.0), 1e-3));
    assert!(controller(&mut app, hero).wanted_shape().is_some());
    assert!((walk(&mut app, hero, 2.0, 50).y - 0.51).abs() < 1e-3);
    assert!(controller(&mut app, hero).wanted_shape().is_none());
    assert_eq!(collider(&mut app, hero).shape, block(1.0, 1.0).shape);
}
