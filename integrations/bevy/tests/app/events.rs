//! Collisions start and end, as messages and for observers.

use super::*;

#[test]
fn a_collision_starts_in_the_frame_of_the_move_and_ends_once() {
    let mut app = app();
    let wall = spawn(&mut app, block(2.0, 2.0).fixed());
    let puck = spawn(&mut app, (ball(0.5), at(3.0, 0.0)));
    let expected = [
        (3.0, NOTHING),
        (1.4, [vec![wall], vec![]]),
        (1.2, NOTHING),
        (1.6, [vec![], vec![wall]]),
        (1.7, NOTHING),
    ];
    for (x, expected) in expected {
        transform(&mut app, puck).translation.x = x;
        assert_eq!(changes(&mut app, puck), expected, "at {x}");
        let touching = move |collisions: Collisions| collisions.are_touching(wall, puck);
        assert_eq!(app.world_mut().run_system_once(touching).unwrap(), x < 1.5);
    }
}

#[test]
fn a_despawned_entity_ends_its_collisions_under_its_own_name() {
    let mut app = app();
    let (wall, puck) = (spawn(&mut app, block(2.0, 2.0)), spawn(&mut app, ball(0.5)));
    changes(&mut app, wall);
    app.world_mut().despawn(puck);
    assert_eq!(containing(&mut app, Vec2::ZERO), [wall]);
    let next = spawn(&mut app, ball(0.5));
    assert_eq!(changes(&mut app, wall), [[next], [puck]]);
}

#[test]
fn each_entity_can_observe_its_own_collisions() {
    #[derive(Default, Resource)]
    struct Heard(Vec<[Entity; 2]>);

    let mut app = app();
    app.init_resource::<Heard>();
    let (hero, coin) = (spawn(&mut app, ball(1.0)), spawn(&mut app, ball(0.2).sensor()));
    app.world_mut().entity_mut(coin).observe(
        |event: On<CollisionStarted>, mut commands: Commands| {
            assert!(event.is_sensor);
            commands.entity(event.entity).despawn();
        },
    );
    app.world_mut().entity_mut(hero).observe(
        |event: On<CollisionEnded>, mut heard: ResMut<Heard>| {
            heard.0.push([event.entity, event.other]);
        },
    );
    (0..3).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Heard>().0, [[hero, coin]]);
}

#[test]
fn groups_and_fixed_colliders_keep_pairs_apart_until_they_change() {
    let mut app = app();
    let wall = spawn(&mut app, ball(1.0).fixed().with_groups(CollisionGroups::new(1, 1)));
    let post = spawn(&mut app, (ball(1.0).fixed(), at(1.5, 0.0)));
    let ghost = spawn(&mut app, (ball(1.0).with_groups(CollisionGroups::new(2, 1)), at(-1.5, 0.0)));
    assert_eq!(changes(&mut app, wall), NOTHING);
    collider(&mut app, post).is_fixed = false;
    assert_eq!(changes(&mut app, wall), [vec![post], vec![]]);
    collider(&mut app, ghost).groups = CollisionGroups::ALL;
    assert_eq!(changes(&mut app, wall), [vec![ghost], vec![]]);
    collider(&mut app, ghost).set_changed();
    assert_eq!(changes(&mut app, wall), NOTHING);
}

#[test]
fn a_swept_collider_meets_what_it_passes_but_not_by_being_mirrored() {
    let mut app = app();
    let wall = spawn(&mut app, (block(0.1, 1.0), at(0.0, 1.5)));
    let spear = spawn(&mut app, block(4.0, 0.1).swept());
    changes(&mut app, spear);
    transform(&mut app, spear).scale.x = -1.0;
    assert_eq!(changes(&mut app, spear), NOTHING);
    transform(&mut app, spear).translation.y = 9.0;
    assert_eq!(changes(&mut app, spear), [vec![wall], vec![]]);
}

#[test]
fn contact_points_are_on_the_other_entity_and_point_out_of_it() {
    let mut app = app_with(CollisionPlugin::default().with_margin(0.5).unwrap());
    let floor = spawn(&mut app, (block(8.0, 2.0), at(1.0, -1.0)));
    let puck = spawn(&mut app, (ball(1.0), at(2.0, 1.25)));
    app.update();
    let points = move |collisions: Collisions| {
        [puck, floor].map(|entity| {
            collisions
                .points(entity)
                .map(|it| (it.other, it.point, it.normal, it.distance))
                .collect::<Vec<_>>()
        })
    };
    let expected =
        [[(floor, vec2(2.0, 0.0), Vec2::Y, 0.25)], [(puck, vec2(2.0, 0.25), -Vec2::Y, 0.25)]];
    assert_eq!(app.world_mut().run_system_once(points).unwrap(), expected);
}

#[test]
fn a_fixed_schedule_misses_nothing_that_happened_between_its_runs() {
    let mut app = app_with(CollisionPlugin::default().in_schedule(FixedPostUpdate));
    app.insert_resource(Time::<Fixed>::from_seconds(f64::from(FRAME) * 5.0));
    let parent = spawn(&mut app, at(9.0, 0.0));
    let (wall, puck) = (spawn(&mut app, ball(1.0)), spawn(&mut app, ball(1.0)));
    let child = spawn(&mut app, (ball(1.0), ChildOf(parent)));
    let ten_frames = |app: &mut App| {
        let frames: Vec<_> = (0..10).map(|_| changes(app, wall)).collect();
        [0, 1].map(|kind| frames.iter().flat_map(|frame| frame[kind].clone()).collect::<Vec<_>>())
    };
    assert_eq!(ten_frames(&mut app), [vec![puck], vec![]]);
    app.world_mut().despawn(puck);
    app.world_mut().entity_mut(child).remove::<ChildOf>();
    assert_eq!(ten_frames(&mut app), [[child], [puck]]);
}

#[test]
fn a_frame_with_too_many_pairs_sends_nothing_and_loses_nothing() {
    let mut app = app_with(CollisionPlugin::default().with_pair_limit(2));
    let (wall, puck) = (spawn(&mut app, ball(1.0)), spawn(&mut app, ball(1.0)));
    changes(&mut app, wall);
    app.world_mut().despawn(puck);
    let crowd = [(); 4].map(|()| spawn(&mut app, (ball(1.0), at(9.0, 0.0))));
    assert_eq!(changes(&mut app, wall), NOTHING);
    crowd.iter().for_each(|&entity| assert!(app.world_mut().despawn(entity)));
    assert_eq!(changes(&mut app, wall), [vec![], vec![puck]]);
}

#[test]
fn a_pooled_bullet_is_not_swept_from_where_it_was_switched_off() {
    let mut app = app();
    let wall = spawn(&mut app, (block(10.0, 10.0), at(50.0, 0.0)));
    let bullet = spawn(&mut app, (block(1.0, 1.0).swept(), at(100.0, 0.0)));
    app.update();
    collider(&mut app, bullet).is_enabled = false;
    app.update();
    collider(&mut app, bullet).is_enabled = true;
    *transform(&mut app, bullet) = at(0.0, 0.0);
    assert_eq!(changes(&mut app, bullet), NOTHING);
    *transform(&mut app, bullet) = at(100.0, 0.0);
    assert_eq!(changes(&mut app, bullet), [vec![wall], vec![]]);
}

#[test]
fn a_colliders_own_margin_gives_points_but_starts_nothing() {
    let mut app = app_with(CollisionPlugin::default().with_contact_reuse(0.01).unwrap());
    spawn(&mut app, ball(1.0));
    let puck = spawn(&mut app, (ball(1.0), at(2.5, 0.0)));
    let gaps = move |it: Collisions| it.points(puck).map(|it| it.distance).collect::<Vec<_>>();
    for (margin, expected) in [(0.0, vec![]), (0.6, vec![0.5]), (0.4, vec![])] {
        collider(&mut app, puck).margin = margin;
        assert_eq!(changes(&mut app, puck), NOTHING);
        assert_eq!(app.world_mut().run_system_once(gaps).unwrap(), expected);
    }
    assert_eq!(ask(&mut app, |spatial| spatial.world().contact_reuse()), 0.01);
    collider(&mut app, puck).margin = -1.0;
    app.update();
    assert_eq!(messages::<bevy_narrowphase::ColliderRefused>(&mut app)[0].entity, puck);
}
