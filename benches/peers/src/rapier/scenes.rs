//! Rapier worlds that run on our dispatcher.

use std::f32::consts::TAU;

use rapier2d::prelude::*;

use super::dispatcher::Dispatcher;

const ROWS: u16 = 20;
/// From the drum's axis to the corners of its inner wall.
pub const DRUM_RADIUS: f32 = 10.0;

/// A square of side 1 that Rapier does not know to be a box.
pub fn square() -> SharedShape {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    polygon(corners.map(Vector::from_array))
}

/// Bricks of side 1 that touch exactly, on ground at height 0.
pub fn pyramid(brick: &SharedShape) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    let ground = RigidBodyBuilder::fixed().translation(Vector::new(0.0, -0.5));
    world.insert(ground, ColliderBuilder::cuboid(50.0, 0.5));
    for row in 0..ROWS {
        for column in 0..ROWS - row {
            let (row, column) = (f32::from(row), f32::from(column));
            drop_in(&mut world, brick.clone(), Vector::new(column + 0.5 * row, row + 0.5));
        }
    }
    with_our_dispatcher(world)
}

/// A turning ring of 24 staves around 169 bodies, which take these shapes in turn.
pub fn drum(shapes: &[SharedShape]) -> PhysicsWorld {
    const STAVES: u16 = 24;
    let stave = |index: u16| {
        let [from, to] = [index, (index + 1) % STAVES].map(|index| spoke(index, STAVES));
        let (inner, outer) = (DRUM_RADIUS, DRUM_RADIUS + 1.0);
        (Pose::IDENTITY, polygon([from * inner, from * outer, to * outer, to * inner]))
    };
    let mut world = PhysicsWorld::new();
    let ring = ColliderBuilder::compound((0..STAVES).map(stave).collect()).friction(1.0);
    world.insert(RigidBodyBuilder::kinematic_velocity_based().angvel(0.6), ring);
    let grid = (-6..=6).flat_map(|y| (-6..=6).map(move |x| Vector::new(x as f32, y as f32)));
    for (at, shape) in grid.zip(shapes.iter().cycle()) {
        drop_in(&mut world, shape.clone(), at);
    }
    with_our_dispatcher(world)
}

/// One shape of each kind, none reaching farther than 0.5.
pub fn mixed_shapes() -> Vec<SharedShape> {
    let cross = [SharedShape::cuboid(0.45, 0.12), SharedShape::cuboid(0.12, 0.45)];
    let [a, b, c] = [0, 1, 2].map(|index| spoke(index, 3) * 0.5);
    vec![
        SharedShape::ball(0.4),
        SharedShape::cuboid(0.4, 0.3),
        SharedShape::capsule_y(0.3, 0.2),
        SharedShape::round_cuboid(0.25, 0.25, 0.1),
        SharedShape::triangle(a, b, c),
        regular(5),
        regular(16),
        SharedShape::compound(cross.map(|bar| (Pose::IDENTITY, bar)).into()),
    ]
}

pub fn regular(sides: u16) -> SharedShape {
    polygon((0..sides).map(|index| spoke(index, sides) * 0.5))
}

fn spoke(index: u16, count: u16) -> Vector {
    Vector::from_angle(TAU * f32::from(index) / f32::from(count))
}

fn polygon(corners: impl IntoIterator<Item = Vector>) -> SharedShape {
    SharedShape::convex_polyline(corners.into_iter().collect()).expect("the corners are convex")
}

fn drop_in(world: &mut PhysicsWorld, shape: SharedShape, at: Vector) {
    let body = RigidBodyBuilder::dynamic().translation(at).can_sleep(false);
    world.insert(body, ColliderBuilder::new(shape));
}

fn with_our_dispatcher(mut world: PhysicsWorld) -> PhysicsWorld {
    world.narrow_phase.set_query_dispatcher(Dispatcher::new(&world.colliders).or_stock());
    // Otherwise Rapier reuses the contacts of calm pairs, and hardly calls a dispatcher.
    world.integration_parameters.contact_recycling = false;
    world
}
