//! Rapier's solver on our manifolds.

use rapier2d::prelude::*;

use super::dispatcher::Dispatcher;
use super::scenes::{self, DRUM_RADIUS};

/// Takes the stock dispatcher away, so that a pair which ours does not support falls through.
fn ours_alone(mut world: PhysicsWorld) -> PhysicsWorld {
    world.narrow_phase.set_query_dispatcher(Dispatcher::new(&world.colliders));
    world
}

fn positions(world: &PhysicsWorld) -> Vec<Vector> {
    let bodies = world.bodies.iter().filter(|(_, body)| body.is_dynamic());
    bodies.map(|(_, body)| body.translation()).collect()
}

#[test]
fn a_pyramid_of_exactly_touching_polygons_stands() {
    for contact_recycling in [false, true] {
        let mut world = ours_alone(scenes::pyramid(&scenes::square()));
        world.integration_parameters.contact_recycling = contact_recycling;
        let start = positions(&world);
        assert_eq!(start.last(), Some(&Vector::new(9.5, 19.5)));
        (0..300).for_each(|_| world.step());
        for (start, end) in start.into_iter().zip(positions(&world)) {
            assert!(start.distance(end) < 0.1, "the brick at {start} went to {end}");
        }
    }
}

#[test]
fn a_drum_of_mixed_shapes_loses_no_body() {
    let mut world = ours_alone(scenes::drum(&scenes::mixed_shapes()));
    for step in 0..720 {
        world.step();
        for position in positions(&world) {
            assert!(position.length() < DRUM_RADIUS, "a body is at {position} in step {step}");
        }
        let pairs = world.narrow_phase.contact_pairs();
        for point in pairs.flat_map(ContactPair::manifolds).flat_map(|manifold| &manifold.points) {
            assert!(point.dist > -0.3, "two bodies overlap by {} in step {step}", -point.dist);
        }
    }
}

#[test]
fn a_sensor_added_later_sees_what_overlaps_it() {
    let mut world = ours_alone(scenes::pyramid(&scenes::square()));
    // The first reaches the top brick. Only the box of the second reaches a brick.
    let sensors = [Vector::new(10.5, 20.1), Vector::new(11.3, 19.9)].map(|center| {
        world.insert_collider(ColliderBuilder::ball(1.0).translation(center).sensor(true), None)
    });
    world.step();
    let overlaps = sensors.map(|sensor| {
        let pairs = world.narrow_phase.intersection_pairs_with(sensor);
        pairs.filter(|&(_, _, intersects)| intersects).count()
    });
    assert_eq!(overlaps, [1, 0]);
}

#[test]
fn a_shape_that_we_lack_goes_to_the_stock_dispatcher() {
    let mut world = scenes::pyramid(&scenes::square());
    let ledge = vec![Vector::new(-20.0, 5.0), Vector::new(-10.0, 5.0)];
    world.insert_collider(ColliderBuilder::polyline(ledge, None), None);
    let body = RigidBodyBuilder::dynamic().translation(Vector::new(-15.0, 5.5));
    let (ball, _) = world.insert(body, ColliderBuilder::ball(0.5));
    (0..60).for_each(|_| world.step());
    assert!((world.bodies[ball].translation().y - 5.5).abs() < 0.01);
}
