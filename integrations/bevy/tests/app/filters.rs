//! Bodies, ignored entities and the game's hooks.

use bevy_ecs::system::SystemParam;

use super::*;

#[derive(Component, PartialEq)]
struct Team(u8);

#[derive(Component)]
struct Surface(CharacterResponse);

#[derive(SystemParam)]
struct Rules<'w, 's> {
    teams: Query<'w, 's, &'static Team>,
    /// It also reads what the plugin writes.
    surfaces: Query<'w, 's, (&'static Surface, &'static Transform, &'static Collider)>,
}

impl CollisionHooks for Rules<'_, '_> {
    fn meets(&self, one: Entity, other: Entity) -> bool {
        !self.teams.get_many([one, other]).is_ok_and(|[one, other]| one == other)
    }

    fn respond(&self, _: Entity, hit: &CharacterHit) -> CharacterResponse {
        self.surfaces.get(hit.entity).map_or(CharacterResponse::Slide, |(surface, ..)| surface.0)
    }
}

#[test]
fn the_parts_of_a_body_do_not_meet_for_as_long_as_they_are_its_parts() {
    let mut app = app();
    let tank = spawn(&mut app, (CollisionBody, ball(1.0)));
    let joint = spawn(&mut app, (at(0.5, 0.0), ChildOf(tank)));
    let turret = spawn(&mut app, (ball(1.0), ChildOf(joint)));
    assert_eq!(changes(&mut app, tank), NOTHING);
    let seen = move |spatial: &SpatialQuery| {
        spatial.containing(Vec2::ZERO, &SpatialFilter::default().excluding(tank)).unwrap()
    };
    assert_eq!(ask(&mut app, seen), []);

    app.world_mut().entity_mut(tank).remove::<CollisionBody>();
    assert_eq!(changes(&mut app, tank), [vec![turret], vec![]]);
    app.world_mut().entity_mut(tank).insert(CollisionBody);
    assert_eq!(changes(&mut app, tank), [vec![], vec![turret]]);
    app.world_mut().entity_mut(joint).remove::<ChildOf>();
    assert_eq!(changes(&mut app, tank), [vec![turret], vec![]]);
    assert_eq!(ask(&mut app, seen), [turret]);
}

#[test]
fn a_shell_ignores_the_whole_body_that_fired_it() {
    let mut app = app();
    let tank = spawn(&mut app, CollisionBody);
    let turret = spawn(&mut app, (ball(1.0), ChildOf(tank)));
    let target = spawn(&mut app, (ball(1.0), at(3.0, 0.0)));
    let shell = spawn(&mut app, (ball(1.0).ignoring(tank), at(1.5, 0.0)));
    assert_eq!(changes(&mut app, shell), [vec![target], vec![]]);
    collider(&mut app, shell).ignored = vec![target];
    assert_eq!(changes(&mut app, shell), [[turret], [target]]);
}

#[test]
fn a_hook_keeps_a_team_apart_and_is_asked_again_after_an_edit() {
    let mut app = app_with(CollisionPlugin::default().with_hooks::<Rules>());
    let [hero, friend, foe] = [0, 0, 1].map(|team| spawn(&mut app, (ball(1.0), Team(team))));
    assert_eq!(changes(&mut app, hero), [vec![foe], vec![]]);
    app.world_mut().entity_mut(hero).insert(Team(1));
    collider(&mut app, hero).set_changed();
    assert_eq!(changes(&mut app, hero), [[friend], [foe]]);
}

#[test]
fn a_character_goes_through_what_it_does_not_meet_and_obeys_each_surface() {
    let mut app = app_with(CollisionPlugin::default().with_hooks::<Rules>());
    let wall = |x| (block(1.0, 9.0), at(x, 0.0));
    let puck =
        spawn(&mut app, (ball(0.5), CharacterController::new(Character::top_down()), Team(0)));
    spawn(&mut app, (wall(2.0), Team(0)));
    spawn(&mut app, (block(1.0, 9.0).ignoring(puck), at(4.0, 0.0)));
    let glass = spawn(&mut app, (wall(6.0), Surface(CharacterResponse::Pass)));
    let bumper = spawn(&mut app, (wall(9.0), Surface(CharacterResponse::Bounce(0.5))));
    app.update();
    controller(&mut app, puck).velocity.x = 9.0 / FRAME;
    app.update();
    assert!((transform(&mut app, puck).translation.x - 7.485).abs() < 0.01);
    let controller = controller(&mut app, puck);
    assert_eq!(controller.velocity, vec2(-4.5 / FRAME, 0.0));
    assert_eq!([controller.passed()[0].entity, controller.hits()[0].entity], [glass, bumper]);
}

#[test]
fn a_belt_conveys_a_character() {
    let (mut app, floor) = level(CollisionPlugin::default().with_hooks::<Rules>());
    let hero = spawn(&mut app, (hero(), at(0.0, 0.6)));
    walk(&mut app, hero, 0.0, 20);
    let belt = CharacterResponse::Convey(vec2(3.0, 0.0).into());
    app.world_mut().entity_mut(floor).insert(Surface(belt));
    assert!((walk(&mut app, hero, 0.0, 50).x - 3.0).abs() < 1e-3);
    assert_eq!(controller(&mut app, hero).platform_velocity(), vec2(3.0, 0.0));
}
