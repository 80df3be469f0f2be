//! Whole simulations, with the stock dispatcher's beside them where it sets the bar.

use super::rapier::control::KinematicCharacterController;
use super::rapier::math::IVector;
use super::scenes::*;

/// How far the bricks of a pyramid have moved after three seconds, at most.
fn sag(mut world: PhysicsWorld, floor: &SharedShape, brick: &SharedShape) -> Real {
    world.insert_collider(ColliderBuilder::new(floor.clone()), None);
    for (row, column) in (0..7).flat_map(|row| (0..7 - row).map(move |column| (row, column))) {
        drop_in(&mut world, brick, xy(column as Real + 0.5 * row as Real - 3.0, row as Real + 0.5));
    }
    let start = positions(&world);
    run(&mut world, 180);
    start.iter().zip(positions(&world)).map(|(start, end)| start.distance(end)).fold(0.0, Real::max)
}

#[test]
fn pyramids_stand_on_every_floor_as_well_as_on_the_stock_dispatcher() {
    let floors =
        floors(10, 0.7).into_iter().chain([("half-space", SharedShape::halfspace(Vector::Y))]);
    for (name, floor) in floors {
        for brick in [SharedShape::cuboid(0.5, 0.5), square(0.5), halves()] {
            let (found, stock) =
                (sag(ours(), &floor, &brick), sag(PhysicsWorld::new(), &floor, &brick));
            assert!(
                found < 0.05 && found < stock + 0.01,
                "{name}, {brick:?}: {found} against {stock}"
            );
        }
    }
}

#[test]
fn turning_drums_lose_no_body_and_throw_none() {
    for contact_recycling in [true, false] {
        for (name, ring) in rings() {
            let mut world = ours();
            world.integration_parameters.contact_recycling = contact_recycling;
            add_drum(&mut world, &ring);
            for step in 0..400 {
                world.step();
                for (_, body) in world.bodies.iter() {
                    assert!(body.translation().length() < 4.3, "{name}: one is out in step {step}");
                    // A fall across the whole drum ends at 12.5.
                    assert!(body.linvel().length() < 13.0, "{name}: one is thrown in step {step}");
                }
                let manifolds = world.contact_pairs().flat_map(ContactPair::manifolds);
                for point in manifolds.flat_map(|manifold| &manifold.points) {
                    assert!(point.dist > -0.3, "{name}: {} deep in step {step}", -point.dist);
                }
            }
        }
    }
}

#[test]
fn every_concave_body_rests_on_every_floor() {
    let corners = vec![xy(-0.5, -0.5), xy(0.5, -0.5), xy(0.5, 0.5), xy(-0.5, 0.5)];
    let voxels = [[-1, -1], [-1, 0], [0, -1], [0, 0]].map(IVector::from);
    let bodies = [
        halves(),
        SharedShape::trimesh(corners.clone(), vec![[0, 1, 2], [0, 2, 3]]).unwrap(),
        SharedShape::polyline(corners, Some(vec![[0, 1], [1, 2], [2, 3], [3, 0]])),
        SharedShape::voxels(Vector::splat(0.5), &voxels),
    ];
    let plain = [("half-space", SharedShape::halfspace(Vector::Y))];
    for (name, floor) in floors(10, 0.3).into_iter().chain(plain) {
        for shape in &bodies {
            let mut world = ours();
            world.insert_collider(ColliderBuilder::new(floor.clone()), None);
            let mass = MassProperties::new(Vector::ZERO, 1.0, 0.2);
            let body = RigidBodyBuilder::dynamic().translation(xy(0.1, 0.8)).rotation(0.1);
            let (body, _) =
                world.insert(body, ColliderBuilder::new(shape.clone()).mass_properties(mass));
            run(&mut world, 120);
            let (at, kind) = (world.bodies[body].translation(), shape.shape_type());
            assert!(at.x.abs() < 0.3 && (at.y - 0.5).abs() < 0.01, "{kind:?} on {name} is at {at}");
        }
    }
}

#[test]
fn a_body_that_starts_sunk_at_a_seam_comes_up() {
    for (name, floor) in floors(10, 0.5) {
        let mut world = ours();
        world.insert_collider(ColliderBuilder::new(floor), None);
        // It is deeper than it is wide, so each part alone would push it sideways.
        let (post, _) = drop_in(&mut world, &SharedShape::cuboid(0.1, 0.5), xy(0.0, 0.2));
        run(&mut world, 30);
        let at = world.bodies[post].translation();
        assert!(at.x.abs() < 0.05 && (at.y - 0.5).abs() < 0.02, "on {name} it is at {at}");
    }
}

#[test]
fn a_body_that_is_sunk_in_a_mirrored_compound_comes_up() {
    // bevy_rapier scales a part this way, which leaves its corners clockwise.
    let slab = |index: i8| {
        let [left, right] = [index, index + 1].map(|end| 0.5 * Real::from(end));
        let corners = vec![xy(left, -1.0), xy(right, -1.0), xy(right, 0.0), xy(left, 0.0)];
        let slab = ConvexPolygon::from_convex_polyline(corners).unwrap();
        (Pose::IDENTITY, SharedShape::new(slab.scaled(xy(-1.0, 1.0)).unwrap()))
    };
    for step in 0..10_u8 {
        let mut world = ours();
        world.insert_collider(ColliderBuilder::compound((-4..4).map(slab).collect()), None);
        drop_in(&mut world, &SharedShape::cuboid(0.2, 0.2), xy(0.05 * Real::from(step), -0.1));
        run(&mut world, 40);
        assert!(positions(&world)[0].y > 0.19, "{:?}", positions(&world));
    }
}

#[test]
fn a_sensor_of_an_oriented_outline_sees_a_ball_inside_it() {
    let mut world = ours();
    let corners = (0..4).map(|index| spoke(index, 4) * 5.0).collect();
    let sides = Some(vec![[0, 1], [1, 2], [2, 3], [3, 0]]);
    let zone = ColliderBuilder::oriented_polyline(corners, sides).sensor(true);
    let zone = world.insert_collider(zone, None);
    let balls =
        [xy(0.0, 0.0), xy(4.0, 4.0)].map(|at| drop_in(&mut world, &SharedShape::ball(0.5), at).1);
    world.step();
    assert_eq!(balls.map(|ball| world.intersection_pair(zone, ball)), [Some(true), Some(false)]);
}

#[test]
fn a_tilted_box_is_held_where_a_wall_stands_on_a_floor() {
    let block = |x, y, half: Vector| {
        (Pose::from_translation(xy(x, y)), SharedShape::cuboid(half.x, half.y))
    };
    let mut world = ours();
    let corner = vec![block(0.0, -0.5, xy(5.0, 0.5)), block(-0.5, 2.0, xy(0.5, 2.0))];
    world.insert_collider(ColliderBuilder::compound(corner).friction(0.0), None);
    world.gravity = xy(-7.0, -7.0);
    let dart = SharedShape::triangle(xy(0.0, 0.0), xy(1.0, 0.5), xy(0.5, 1.0));
    let body = RigidBodyBuilder::dynamic().translation(xy(0.5, 0.3)).lock_rotations();
    let (body, _) = world.insert(body, ColliderBuilder::new(dart).friction(0.0));
    run(&mut world, 120);
    assert!(world.bodies[body].translation().length() < 0.02);
}

#[test]
fn an_oriented_polyline_lets_a_body_up_through_it_and_then_holds_it() {
    let (_, ledge) = floors(10, 0.3).swap_remove(1);
    for shape in [SharedShape::ball(0.5), SharedShape::cuboid(0.5, 0.5)] {
        let mut world = ours();
        world.insert_collider(ColliderBuilder::new(ledge.clone()), None);
        let (body, _) = drop_in(&mut world, &shape, xy(0.1, -1.0));
        world.bodies[body].set_linvel(xy(0.0, 7.0), true);
        run(&mut world, 150);
        assert!(world.bodies[body].translation().distance(xy(0.1, 0.5)) < 0.05);
    }
}

#[test]
fn a_ball_falls_through_the_gap_of_a_height_field() {
    let mut field = HeightField::new(vec![0.0; 6], xy(10.0, 1.0));
    field.set_segment_removed(2, true);
    let mut world = ours();
    world.insert_collider(ColliderBuilder::new(SharedShape::new(field)), None);
    for x in [0.0, 2.0] {
        drop_in(&mut world, &SharedShape::ball(0.5), xy(x, 0.5));
    }
    run(&mut world, 60);
    assert!(positions(&world)[0].y < -3.0 && (positions(&world)[1].y - 0.5).abs() < 0.01);
}

#[test]
fn sensors_of_every_kind_see_only_what_overlaps_them() {
    for (name, floor) in floors(10, 0.5) {
        let mut world = ours();
        world.gravity = Vector::ZERO;
        let sensor = world.insert_collider(ColliderBuilder::new(floor).sensor(true), None);
        let balls = [xy(-2.0, 0.49), xy(5.4, 0.4)]
            .map(|at| drop_in(&mut world, &SharedShape::ball(0.5), at).1);
        world.step();
        let seen = balls.map(|ball| world.intersection_pair(sensor, ball));
        assert_eq!(seen, [Some(true), Some(false)], "{name}");
    }
}

#[test]
fn a_bullet_stops_at_every_floor() {
    for (name, floor) in
        floors(10, 0.5).into_iter().filter(|(name, _)| *name != "oriented polyline")
    {
        let mut world = ours();
        world.insert_collider(ColliderBuilder::new(floor), None);
        let bullet = RigidBodyBuilder::dynamic().translation(xy(0.2, 9.0)).linvel(xy(0.0, -300.0));
        world.insert(bullet.ccd_enabled(true), ColliderBuilder::cuboid(0.1, 0.1));
        run(&mut world, 30);
        assert!(positions(&world)[0].y > 0.05, "it went through {name}");
    }
}

#[test]
fn rapiers_character_walks_along_every_floor() {
    for (name, floor) in floors(20, 0.5) {
        for hero in [SharedShape::capsule_y(0.3, 0.2), SharedShape::cuboid(0.3, 0.5)] {
            let mut world = ours();
            world.insert_collider(ColliderBuilder::new(floor.clone()), None);
            world.step();
            let (controller, mut at) = (KinematicCharacterController::default(), xy(-5.0, 0.7));
            for step in 0..100 {
                let (queries, pose) = (world.query_pipeline(), Pose::from_translation(at));
                let moved = controller.move_shape(
                    1.0 / 60.0,
                    &queries,
                    &*hero,
                    &pose,
                    xy(0.1, -0.05),
                    |_| {},
                );
                at += moved.translation;
                assert!(moved.grounded || step < 5, "on {name} it is in the air at {at}");
            }
            assert!(
                (at.x - 5.0).abs() < 0.1 && (0.5..0.52).contains(&at.y),
                "on {name} {hero:?} got to {at}"
            );
        }
    }
}

#[test]
fn a_soft_body_lands_as_it_does_on_the_stock_dispatcher() {
    let [found, stock] = [ours(), PhysicsWorld::new()].map(|mut world| {
        world.insert_collider(ColliderBuilder::cuboid(5.0, 0.5), None);
        let blob = world.insert_soft_body(SoftBodyBuilder::disk(xy(0.0, 1.5), 0.5, 12));
        run(&mut world, 60);
        world.soft_bodies[blob].particles().iter().map(|it| it.position()).collect::<Vec<_>>()
    });
    assert!(found.iter().all(|at| (0.4..1.7).contains(&at.y)), "{found:?}");
    assert_eq!(found, stock);
}

#[test]
fn a_body_that_is_wholly_inside_a_mesh_or_a_compound_still_collides() {
    for (name, floor) in
        floors(10, 0.5).into_iter().filter(|it| ["mesh", "compound"].contains(&it.0))
    {
        for step in 0..20 {
            let mut world = ours();
            let floor = world.insert_collider(ColliderBuilder::new(floor.clone()), None);
            let at = xy(0.05 * step as Real, -0.4);
            let (_, pebble) = drop_in(&mut world, &SharedShape::cuboid(0.1, 0.05), at);
            world.step();
            assert!(
                world.contact_pair(floor, pebble).unwrap().has_any_active_contact(),
                "{name} at {at}"
            );
        }
    }
}

#[test]
fn a_plank_rests_on_hundreds_of_parts() {
    for (name, floor) in floors(300, 0.02) {
        let mut world = ours();
        world.insert_collider(ColliderBuilder::new(floor).friction(0.0), None);
        let body = RigidBodyBuilder::dynamic().translation(xy(-1.0, 0.3)).linvel(xy(2.0, 0.0));
        world.insert(body, ColliderBuilder::cuboid(3.0, 0.3).friction(0.0));
        run(&mut world, 60);
        assert!(
            positions(&world)[0].distance(xy(1.0, 0.3)) < 0.01,
            "{name}: {:?}",
            positions(&world)
        );
    }
}
