//! What a hook sees of the manifolds, as contacts begin and end.

use super::scenes::*;

/// A box of side 1, and one-way ledges in one polyline. One ledge is around the origin.
struct Level {
    world: PhysicsWorld,
    hooks: OneWay,
    hero: RigidBodyHandle,
}

impl Level {
    fn new() -> Self {
        let mut world = ours();
        let ends = [xy(-2.0, 0.0), xy(-22.0, -20.0), xy(18.0, 20.0)];
        let ends = ends.iter().flat_map(|&left| [left, left + xy(4.0, 0.0)]).collect();
        let ledges = ColliderBuilder::polyline(ends, Some(vec![[0, 1], [2, 3], [4, 5]]))
            .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
        let hooks = OneWay(world.insert_collider(ledges, None));
        let body = RigidBodyBuilder::dynamic().lock_rotations().can_sleep(false);
        let (hero, _) = world.insert(body, ColliderBuilder::cuboid(0.5, 0.5));
        Self { world, hooks, hero }
    }

    /// Throws the box upward from a height, and gives its height after some steps.
    fn throw(&mut self, height: Real, speed: Real, steps: usize) -> Real {
        self.world.bodies[self.hero].set_translation(xy(0.0, height), true);
        self.world.bodies[self.hero].set_linvel(xy(0.0, speed), true);
        (0..steps).for_each(|_| self.world.step_with_events(&self.hooks, &()));
        self.world.bodies[self.hero].translation().y
    }
}

#[test]
fn a_one_way_ledge_forgets_each_contact_when_it_ends() {
    for trial in (0..10_u8).map(Real::from) {
        let mut level = Level::new();
        level.throw(0.5, 0.0, 10);
        assert!(level.throw(-2.0 - 0.05 * trial, 9.0, 50) > 0.5, "jump {trial} hit the ledge");

        let mut level = Level::new();
        // Its head goes a little way through the ledge, and it falls back.
        level.throw(-1.5, 4.85, 60);
        assert!(level.throw(2.0 + 0.03 * trial, 0.0, 60) > 0.49, "landing {trial} fell through");
    }
}

#[test]
fn a_body_walks_over_the_seams_of_a_one_way_ledge_with_others_through_it() {
    let rung =
        |level: u8| (-8..24_i8).map(move |x| xy(0.5 * Real::from(x), 0.4 * Real::from(level)));
    let ends = (0..5).flat_map(rung).flat_map(|left| [left, left + xy(0.5, 0.0)]).collect();
    let ladder =
        SharedShape::polyline(ends, Some((0..160).map(|it| [2 * it, 2 * it + 1]).collect()));
    for hero in [SharedShape::cuboid(0.3, 0.5), SharedShape::capsule_y(0.25, 0.25)] {
        for speed in [0.5, 1.7, 3.1, 5.3] {
            let mut world = ours();
            let ledges = ColliderBuilder::new(ladder.clone()).friction(0.0);
            let ledges = ledges.active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
            let hooks = OneWay(world.insert_collider(ledges, None));
            // It jumps up from below, until its feet are between the two lowest ledges.
            let body = RigidBodyBuilder::dynamic().translation(xy(0.2, -1.0)).linvel(xy(0.0, 5.8));
            let hero = ColliderBuilder::new(hero.clone()).friction(0.0);
            let (body, _) = world.insert(body.lock_rotations().can_sleep(false), hero);
            (0..60).for_each(|_| world.step_with_events(&hooks, &()));
            world.bodies[body].set_linvel(xy(speed, 0.0), true);
            (0..60).for_each(|_| world.step_with_events(&hooks, &()));
            let at = positions(&world)[0];
            assert!(at.distance(xy(0.2 + speed, 0.5)) < 0.02, "at {speed} it got to {at}");
        }
    }
}

/// The parts that the pair's manifolds name.
fn named(world: &PhysicsWorld) -> Vec<u32> {
    let manifolds = world.contact_pairs().flat_map(ContactPair::manifolds);
    manifolds.map(|it| it.subshape1.max(it.subshape2)).collect()
}

#[test]
fn manifolds_name_only_parts_that_the_shape_has() {
    let mut world = ours();
    let ground = world.insert_collider(ColliderBuilder::new(floors(10, 0.5).remove(0).1), None);
    drop_in(&mut world, &SharedShape::cuboid(0.5, 0.5), xy(3.7, 0.5));
    run(&mut world, 5);
    assert_eq!(named(&world).len(), 3);
    world.colliders[ground].set_shape(floors(1, 5.0).remove(0).1);
    for _ in 0..5 {
        world.step();
        let parts = named(&world);
        assert!(parts[0] == 1 && parts.iter().all(|&part| part < 2), "{parts:?}");
    }
}

#[test]
fn a_plank_that_becomes_a_ball_gives_up_its_manifolds() {
    let mut world = ours();
    world.integration_parameters.contact_recycling = false;
    world.insert_collider(ColliderBuilder::new(floors(150, 0.05).remove(0).1), None);
    let (_, plank) = drop_in(&mut world, &SharedShape::cuboid(5.0, 0.1), xy(0.0, 0.1));
    run(&mut world, 3);
    assert!(named(&world).len() >= 200);
    world.colliders[plank].set_shape(SharedShape::ball(0.1));
    run(&mut world, 2);
    assert!(named(&world).len() <= 6, "{:?}", named(&world));
}
