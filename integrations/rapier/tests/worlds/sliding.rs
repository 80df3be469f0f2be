//! A body without friction keeps its speed and its height over the seams of a flat floor.

use super::rapier::math::IVector;
use super::scenes::*;

/// The greatest change of velocity in a slide of two seconds, over a floor at this pose.
fn worst_bump(
    mut world: PhysicsWorld,
    floor: &SharedShape,
    pose: Pose,
    shape: &SharedShape,
    is_first: bool,
) -> Real {
    world.gravity = pose.rotation * world.gravity;
    let floor = ColliderBuilder::new(floor.clone()).position(pose).friction(0.0);
    // The order of the colliders is the order of the pair.
    if is_first {
        world.insert_collider(floor.clone(), None);
    }
    let body = RigidBodyBuilder::dynamic()
        .pose(pose * Pose::from_translation(xy(-5.1, 0.497)))
        .can_sleep(false);
    let (body, _) = world.insert(body, ColliderBuilder::new(shape.clone()).friction(0.0));
    if !is_first {
        world.insert_collider(floor, None);
    }
    run(&mut world, 30);
    let velocity = pose.rotation * xy(4.3, 0.0);
    world.bodies[body].set_linvel(velocity, true);
    let bump = |_| {
        world.step();
        world.bodies[body].linvel().distance(velocity) + world.bodies[body].angvel().abs()
    };
    (0..120).map(bump).fold(0.0, Real::max)
}

#[test]
fn nothing_bumps_on_any_floor() {
    let shapes = [
        SharedShape::cuboid(0.5, 0.5),
        square(0.5),
        SharedShape::round_cuboid(0.4, 0.4, 0.1),
        SharedShape::ball(0.5),
        halves(),
    ];
    let mut bumps = Vec::new();
    for (count, width, pose) in
        [(4, 1.7, Pose::IDENTITY), (20, 0.3, Pose::new(xy(30.0, -7.0), 0.6))]
    {
        for (name, floor) in floors(count, width) {
            for (index, shape) in shapes.iter().enumerate() {
                for is_first in [true, false] {
                    let bump = worst_bump(ours(), &floor, pose, shape, is_first);
                    if bump > 0.05 {
                        bumps.push(format!(
                            "{bump} for shape {index} on {name} of {width}, {is_first}"
                        ));
                    }
                }
            }
        }
    }
    assert!(bumps.is_empty(), "{bumps:#?}");
}

#[test]
fn a_box_bumps_on_a_polyline_only_with_the_stock_dispatcher() {
    let ((_, floor), cuboid) = (floors(20, 0.3).swap_remove(0), SharedShape::cuboid(0.5, 0.5));
    let [found, stock] = [ours(), PhysicsWorld::new()]
        .map(|world| worst_bump(world, &floor, Pose::IDENTITY, &cuboid, true));
    assert!(found < 0.05 && stock > 0.5, "{found} against {stock}");
}

#[test]
fn a_real_step_still_stops_a_box() {
    let block =
        |x, top: Real| (Pose::from_translation(xy(x, top - 0.5)), SharedShape::cuboid(2.0, 0.5));
    let outline = vec![xy(-4.0, 0.0), xy(0.0, 0.0), xy(0.0, 0.05), xy(4.0, 0.05)];
    for floor in [
        SharedShape::compound(vec![block(-2.0, 0.0), block(2.0, 0.05)]),
        SharedShape::polyline(outline, None),
    ] {
        let mut world = ours();
        world.insert_collider(ColliderBuilder::new(floor).friction(0.0), None);
        let body = RigidBodyBuilder::dynamic()
            .translation(xy(-1.5, 0.5))
            .linvel(Vector::X)
            .lock_rotations();
        world.insert(body, ColliderBuilder::cuboid(0.5, 0.5).friction(0.0));
        run(&mut world, 120);
        assert!(positions(&world)[0].distance(xy(-0.5, 0.5)) < 0.02, "{:?}", positions(&world));
    }
}

/// How far a shape of radius 0.25 goes in a second at 12 a second, which continuous detection finds fast.
fn fast_travel(floor: SharedShape, shape: SharedShape, spin: Real) -> Real {
    let mut world = ours();
    world.insert_collider(ColliderBuilder::new(floor).friction(0.0), None);
    let body = RigidBodyBuilder::dynamic().translation(xy(0.1, 0.25));
    let (body, _) = world.insert(body, ColliderBuilder::new(shape).friction(0.0));
    run(&mut world, 20);
    world.bodies[body].set_linvel(xy(12.0, 0.0), true);
    world.bodies[body].set_angvel(spin, true);
    run(&mut world, 60);
    world.bodies[body].translation().x - 0.1
}

#[test]
fn continuous_detection_takes_no_steps_from_a_body_on_a_half_space_or_on_voxels() {
    let voxels = floors(30, 0.5).into_iter().find(|it| it.0 == "voxels").unwrap().1;
    let wedge = SharedShape::triangle(xy(-0.4, -0.25), xy(0.4, -0.25), xy(0.0, 0.25));
    let bodies =
        [(SharedShape::ball(0.25), -48.0), (SharedShape::cuboid(0.25, 0.25), 0.0), (wedge, 0.0)];
    for floor in [SharedShape::halfspace(Vector::Y), voxels] {
        for (shape, spin) in &bodies {
            let distance = fast_travel(floor.clone(), shape.clone(), *spin);
            assert!((distance - 12.0).abs() < 0.01, "{shape:?} went {distance}");
        }
    }
}

#[test]
fn a_fast_body_that_slides_on_voxels_stops_at_their_wall() {
    let floor = (-4..80).map(|x| IVector::new(x, -1));
    let cells: Vec<_> = floor.chain((0..9).map(|y| IVector::new(40, y))).collect();
    for speed in [30.0, 70.0, 200.0] {
        let mut world = ours();
        world.insert_collider(ColliderBuilder::voxels(xy(0.1, 0.1), &cells).friction(0.0), None);
        let (body, _) = drop_in(&mut world, &SharedShape::cuboid(0.25, 0.25), xy(0.0, 0.25));
        run(&mut world, 10);
        world.bodies[body].set_linvel(xy(speed, 0.0), true);
        // Rapier's solver may throw it back from the wall, which it touches at 3.75.
        let step = |_| {
            run(&mut world, 1);
            positions(&world)[0].x
        };
        let farthest = (0..20).map(step).fold(0.0, Real::max);
        assert!((3.74..3.8).contains(&farthest), "at {speed} it got to {farthest}");
    }
}
