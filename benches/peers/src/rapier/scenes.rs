//! Rapier worlds. No body sleeps.

use std::f32::consts::TAU;

use rapier2d::math::IVector;
use rapier2d::prelude::*;

pub struct Scene {
    pub name: &'static str,
    pub build: fn(&mut PhysicsWorld),
    /// Whether its bodies come to rest.
    pub rests: bool,
}

#[rustfmt::skip]
pub const SCENES: &[Scene] = &[
    Scene { name: "pyramid of boxes", rests: true, build: |it| pyramid(it, &SharedShape::cuboid(0.5, 0.5), 0.0) },
    Scene { name: "pyramid of polygons", rests: true, build: |it| pyramid(it, &square(), 0.0) },
    Scene { name: "spaced polygons", rests: true, build: |it| pyramid(it, &square(), 0.005) },
    Scene { name: "boxes on a polyline", rests: true, build: shelf },
    Scene { name: "drum of balls", rests: false, build: |it| drum(it, &[SharedShape::ball(0.45)]) },
    Scene { name: "drum of octagons", rests: false, build: |it| drum(it, &[regular(8)]) },
    Scene { name: "drum of crosses", rests: false, build: |it| drum(it, &[cross()]) },
    Scene { name: "drum of mixed shapes", rests: false, build: |it| drum(it, &mixed_shapes()) },
    Scene { name: "hill of segments", rests: false, build: |it| hill(it, SharedShape::polyline(skyline(), None)) },
    Scene { name: "hill of heights", rests: false, build: |it| hill(it, height_field()) },
    Scene { name: "hill of triangles", rests: false, build: |it| hill(it, mesh()) },
    Scene { name: "hill of voxels", rests: false, build: |it| hill(it, voxels()) },
];

const ROWS: u16 = 20;
/// From the drum's axis to the corners of its inner wall.
const DRUM_RADIUS: f32 = 10.0;
/// A hill is so many cells long, each of this width.
const CELLS: u16 = 1000;
const CELL: f32 = 0.5;
const HILL_LENGTH: f32 = CELLS as f32 * CELL;

/// A square of side 1 that Rapier does not know to be a box.
fn square() -> SharedShape {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    polygon(corners.map(Vector::from_array))
}

/// Bricks of side 1 with this gap between neighbours, on ground at height 0.
fn pyramid(world: &mut PhysicsWorld, brick: &SharedShape, gap: f32) {
    let ground = RigidBodyBuilder::fixed().translation(Vector::new(0.0, -0.5));
    world.insert(ground, ColliderBuilder::cuboid(50.0, 0.5));
    for row in 0..ROWS {
        for column in 0..ROWS - row {
            let (row, column) = (f32::from(row), f32::from(column));
            drop_in(world, brick, Vector::new((column + 0.5 * row) * (1.0 + gap), row + 0.5));
        }
    }
}

/// 150 boxes in a row on a flat polyline.
fn shelf(world: &mut PhysicsWorld) {
    let points = skyline().iter().map(|point| point.with_y(0.0)).collect();
    world.insert_collider(ColliderBuilder::polyline(points, None), None);
    for index in 0..150_u8 {
        drop_in(
            world,
            &SharedShape::cuboid(0.5, 0.5),
            Vector::new(f32::from(index) * 1.3 - 99.0, 0.5),
        );
    }
}

/// A turning ring of 24 staves around 169 bodies, which take these shapes in turn.
fn drum(world: &mut PhysicsWorld, shapes: &[SharedShape]) {
    const STAVES: u16 = 24;
    let stave = |index: u16| {
        let [from, to] = [index, (index + 1) % STAVES].map(|index| spoke(index, STAVES));
        let (inner, outer) = (DRUM_RADIUS, DRUM_RADIUS + 1.0);
        (Pose::IDENTITY, polygon([from * inner, from * outer, to * outer, to * inner]))
    };
    let ring = ColliderBuilder::compound((0..STAVES).map(stave).collect()).friction(1.0);
    world.insert(RigidBodyBuilder::kinematic_velocity_based().angvel(0.6), ring);
    let grid = (-6..=6).flat_map(|y| (-6..=6).map(move |x| Vector::new(x as f32, y as f32)));
    for (at, shape) in grid.zip(shapes.iter().cycle()) {
        drop_in(world, shape, at);
    }
}

/// 150 mixed bodies on uneven ground that is drawn out from under them.
fn hill(world: &mut PhysicsWorld, ground: SharedShape) {
    let belt = RigidBodyBuilder::kinematic_velocity_based().linvel(Vector::new(2.0, 0.0));
    world.insert(belt, ColliderBuilder::new(ground).friction(0.0));
    for (index, shape) in (0..150_u8).zip(mixed_shapes().iter().cycle()) {
        let x = f32::from(index) * 2.0 - 150.0;
        drop_in(world, shape, Vector::new(x, height(x) + 1.0));
    }
}

fn height(x: f32) -> f32 {
    (0.2 * x).sin() + 0.1 * (1.3 * x).sin()
}

fn skyline() -> Vec<Vector> {
    let places = (0..=CELLS).map(|index| f32::from(index) * CELL - HILL_LENGTH / 2.0);
    places.map(|x| Vector::new(x, height(x))).collect()
}

fn height_field() -> SharedShape {
    let heights = skyline().iter().map(|point| point.y).collect();
    SharedShape::heightfield(heights, Vector::new(HILL_LENGTH, 1.0))
}

fn mesh() -> SharedShape {
    let vertices = skyline().into_iter().flat_map(|point| [point, point - Vector::Y]).collect();
    let quads = (0..u32::from(CELLS)).map(|cell| 2 * cell);
    let triangles = quads.flat_map(|at| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]]);
    SharedShape::trimesh(vertices, triangles.collect()).expect("there are triangles")
}

fn voxels() -> SharedShape {
    let tops = skyline().into_iter().map(|point| (point / CELL).round());
    let columns =
        tops.flat_map(|top| (-6..top.y as i32).map(move |y| IVector::new(top.x as i32, y)));
    SharedShape::voxels(Vector::splat(CELL), &columns.collect::<Vec<_>>())
}

/// One shape of each kind, none reaching farther than 0.5.
fn mixed_shapes() -> Vec<SharedShape> {
    let [a, b, c] = [0, 1, 2].map(|index| spoke(index, 3) * 0.5);
    vec![
        SharedShape::ball(0.4),
        SharedShape::cuboid(0.4, 0.3),
        SharedShape::capsule_y(0.3, 0.2),
        SharedShape::round_cuboid(0.25, 0.25, 0.1),
        SharedShape::triangle(a, b, c),
        regular(5),
        regular(16),
        cross(),
    ]
}

fn cross() -> SharedShape {
    let bars = [SharedShape::cuboid(0.45, 0.12), SharedShape::cuboid(0.12, 0.45)];
    SharedShape::compound(bars.map(|bar| (Pose::IDENTITY, bar)).into())
}

fn regular(sides: u16) -> SharedShape {
    polygon((0..sides).map(|index| spoke(index, sides) * 0.5))
}

fn spoke(index: u16, count: u16) -> Vector {
    Vector::from_angle(TAU * f32::from(index) / f32::from(count))
}

fn polygon(corners: impl IntoIterator<Item = Vector>) -> SharedShape {
    SharedShape::convex_polyline(corners.into_iter().collect()).expect("the corners are convex")
}

/// Each body gets its own copy of the shape, as Rapier's builders give it.
fn drop_in(world: &mut PhysicsWorld, shape: &SharedShape, at: Vector) {
    let body = RigidBodyBuilder::dynamic().translation(at).can_sleep(false);
    world.insert(body, ColliderBuilder::new(SharedShape(shape.clone_dyn().into())));
}
