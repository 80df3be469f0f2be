//! Shapes and dispatchers that change while a world runs.

use narrowphase_rapier::Dispatcher;

use super::rapier::math::IVector;
use super::rapier::parry::query::DefaultQueryDispatcher;
use super::scenes::*;

/// Each shape reaches this far below its origin.
fn shapes_of(half: Real) -> Vec<SharedShape> {
    let raised = (Pose::from_translation(xy(0.0, 0.3 - half)), SharedShape::cuboid(0.5, 0.3));
    vec![
        SharedShape::ball(half),
        SharedShape::cuboid(0.5, half),
        SharedShape::round_cuboid(0.5, 0.1, half - 0.1),
        SharedShape::capsule_x(0.5, half),
        square(half),
        SharedShape::compound(vec![raised]),
    ]
}

#[test]
fn a_resting_body_follows_each_change_of_its_shape() {
    let floors = [SharedShape::halfspace(Vector::Y), floors(4, 0.7).swap_remove(0).1];
    for floor in floors {
        for (from, to) in shapes_of(0.5)
            .iter()
            .flat_map(|from| shapes_of(0.7).into_iter().map(move |to| (from, to)))
        {
            let mut world = ours();
            world.insert_collider(ColliderBuilder::new(floor.clone()), None);
            let (body, collider) = drop_in(&mut world, from, xy(0.1, 0.5));
            // A shape that grows into the floor would otherwise rock as it is pushed out, and wander.
            world.bodies[body].lock_rotations(true, true);
            for (shape, height) in [(from, 0.5), (&to, 0.7), (from, 0.5)] {
                world.colliders[collider].set_shape(shape.clone());
                run(&mut world, 50);
                let at = world.bodies[body].translation();
                assert!(at.distance(xy(0.1, height)) < 0.02, "{from:?} to {to:?}: at {at}");
            }
        }
    }
}

#[test]
fn a_ball_that_is_resized_in_place_reacts() {
    let mut world = ours();
    world.insert_collider(ColliderBuilder::cuboid(5.0, 0.5), None);
    let (body, ball) = world
        .insert(RigidBodyBuilder::dynamic().translation(Vector::Y), ColliderBuilder::ball(0.5));
    for radius in [0.5, 0.8, 0.3] {
        world.colliders[ball].shape_mut().as_ball_mut().unwrap().radius = radius;
        run(&mut world, 90);
        assert!((world.bodies[body].translation().y - 0.5 - radius).abs() < 0.01);
    }
}

#[test]
fn a_body_follows_voxels_as_they_are_dug_away() {
    let mut world = ours();
    let column = [0, -1].map(|y| IVector::new(0, y));
    // parry's own tree breaks when one of only two chunks is emptied, so there are others far away.
    let voxels = [column, [IVector::new(50, 0), IVector::new(90, 0)]].concat();
    let ground = world.insert_collider(ColliderBuilder::voxels(Vector::ONE, &voxels), None);
    let body = RigidBodyBuilder::dynamic().translation(xy(0.5, 1.3)).can_sleep(false);
    world.insert(body, ColliderBuilder::cuboid(0.3, 0.3));
    for (voxel, height) in column.into_iter().zip([1.3, 0.3]) {
        run(&mut world, 60);
        assert!((positions(&world)[0].y - height).abs() < 0.01);
        world.colliders[ground].shape_mut().as_voxels_mut().unwrap().set_voxel(voxel, false);
    }
    run(&mut world, 60);
    assert!(positions(&world)[0].y < -3.0);
}

#[test]
fn dispatchers_can_take_turns_in_a_running_world() {
    for (name, ring) in rings() {
        let mut world = PhysicsWorld::new();
        add_drum(&mut world, &ring);
        for _ in 0..3 {
            run(&mut world, 40);
            world.narrow_phase.set_query_dispatcher(Dispatcher::new());
            run(&mut world, 40);
            world.narrow_phase.set_query_dispatcher(DefaultQueryDispatcher);
        }
        assert!(positions(&world).iter().all(|at| at.length() < 4.3), "{name}");
    }
}
