//! Shapes and worlds that the tests share.

use narrowphase_rapier::Dispatcher;

use super::rapier::math::IVector;
use super::rapier::parry::shape::{Polyline, PolylineFlags};
pub use super::rapier::prelude::*;

pub fn ours() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.narrow_phase.set_query_dispatcher(Dispatcher::new());
    world
}

pub fn run(world: &mut PhysicsWorld, steps: usize) {
    (0..steps).for_each(|_| world.step());
}

/// Rapier's own recipe for a one-way platform.
pub struct OneWay(pub ColliderHandle);

impl PhysicsHooks for OneWay {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let up = if context.collider1 == self.0 { Vector::Y } else { -Vector::Y };
        context.update_as_oneway_platform(up, 0.1);
    }
}

pub fn xy(x: Real, y: Real) -> Vector {
    Vector::new(x, y)
}

pub fn drop_in(
    world: &mut PhysicsWorld,
    shape: &SharedShape,
    at: Vector,
) -> (RigidBodyHandle, ColliderHandle) {
    world.insert(RigidBodyBuilder::dynamic().translation(at), ColliderBuilder::new(shape.clone()))
}

pub fn positions(world: &PhysicsWorld) -> Vec<Vector> {
    let bodies = world.bodies.iter().filter(|(_, body)| body.is_dynamic());
    bodies.map(|(_, body)| body.translation()).collect()
}

pub fn spoke(index: u32, count: u32) -> Vector {
    Vector::from_angle((360.0 * (index % count) as Real / count as Real).to_radians())
}

pub fn polygon(corners: impl IntoIterator<Item = Vector>) -> SharedShape {
    SharedShape::convex_polyline(corners.into_iter().collect()).unwrap()
}

/// A square that Rapier does not know to be a box.
pub fn square(half: Real) -> SharedShape {
    polygon([xy(-half, -half), xy(half, -half), xy(half, half), xy(-half, half)])
}

/// One of each convex kind, none reaching farther than 0.5.
pub fn convex_shapes() -> Vec<SharedShape> {
    let [a, b, c] = [0, 1, 2].map(|index| spoke(index, 3) * 0.4);
    let regular = |sides| (0..sides).map(move |index| spoke(index, sides) * 0.4);
    vec![
        SharedShape::ball(0.4),
        SharedShape::cuboid(0.4, 0.3),
        SharedShape::capsule_y(0.3, 0.2),
        SharedShape::round_cuboid(0.25, 0.25, 0.1),
        SharedShape::triangle(a, c, b),
        SharedShape::round_triangle(a, b, c, 0.1),
        polygon(regular(5)),
        polygon(regular(16)),
        SharedShape::round_convex_polyline(regular(6).collect(), 0.1).unwrap(),
    ]
}

/// A square of side 1 in two halves.
pub fn halves() -> SharedShape {
    let half = |x| (Pose::from_translation(xy(x, 0.0)), SharedShape::cuboid(0.25, 0.5));
    SharedShape::compound(vec![half(-0.25), half(0.25)])
}

pub fn cross() -> SharedShape {
    let bars = [SharedShape::cuboid(0.45, 0.12), SharedShape::cuboid(0.12, 0.45)];
    SharedShape::compound(bars.map(|bar| (Pose::IDENTITY, bar)).into())
}

/// A flat floor of each concave kind, in `2 * count` cells of this width. Its top is at height 0.
pub fn floors(count: i32, width: Real) -> Vec<(&'static str, SharedShape)> {
    let top: Vec<_> = (-count..=count).map(|index| xy(index as Real * width, 0.0)).collect();
    let cells = 2 * count as u32;
    let leftward = top.iter().rev().copied().collect();
    let oriented = Polyline::with_flags(leftward, None, PolylineFlags::ORIENTED);
    // Each segment has its own ends, every other one is reversed, and they are in no order.
    let soup = top.windows(2).flatten().copied().collect();
    let scrambled =
        (0..cells).map(|index| index * 7 % cells).map(|at| [2 * at + at % 2, 2 * at + 1 - at % 2]);
    let repeated = top.iter().flat_map(|&point| [point, point]).collect();
    let strip: Vec<_> = top.iter().flat_map(|&point| [point, point - Vector::Y]).collect();
    let triangles = (0..cells)
        .map(|cell| 2 * cell)
        .flat_map(|at| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]]);
    let triangles: Vec<_> = triangles.collect();
    // Each triangle comes again from behind, and as a flat one along its top.
    let untidy =
        triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [c, b, a], [a, c, c]]).collect();
    let voxels: Vec<_> =
        (-count..count).flat_map(|x| [-1, -2, -3].map(|y| IVector::new(x as _, y))).collect();
    let block = |left: &Vector| {
        (
            Pose::from_translation(*left + xy(0.5 * width, -0.5)),
            SharedShape::cuboid(0.5 * width, 0.5),
        )
    };
    vec![
        ("polyline", SharedShape::polyline(top.clone(), None)),
        ("oriented polyline", SharedShape::new(oriented)),
        ("scrambled polyline", SharedShape::polyline(soup, Some(scrambled.collect()))),
        ("polyline with repeats", SharedShape::polyline(repeated, None)),
        (
            "height field",
            SharedShape::heightfield(vec![0.0; top.len()], xy(cells as Real * width, 1.0)),
        ),
        ("mesh", SharedShape::trimesh(strip.clone(), triangles).unwrap()),
        ("untidy mesh", SharedShape::trimesh(strip, untidy).unwrap()),
        ("voxels", SharedShape::voxels(xy(width, 0.5), &voxels)),
        ("compound", SharedShape::compound(top[..top.len() - 1].iter().map(block).collect())),
    ]
}

/// A ring of each concave kind that can be one, with an inner radius of about 4.
pub fn rings() -> Vec<(&'static str, SharedShape)> {
    const STAVES: u32 = 24;
    let stave = |index| {
        let [from, to] = [index, index + 1].map(|index| spoke(index, STAVES));
        [from * 4.0, from * 5.0, to * 5.0, to * 4.0]
    };
    let corners = (0..STAVES).flat_map(stave).collect();
    let triangles =
        (0..STAVES).map(|at| 4 * at).flat_map(|at| [[at, at + 1, at + 2], [at, at + 2, at + 3]]);
    let grid = (-12..12).flat_map(|x| (-12..12).map(move |y| IVector::new(x, y)));
    let in_ring = |at: &IVector| {
        (4.0..5.6).contains(&(0.5 * xy(at.x as Real + 0.5, at.y as Real + 0.5)).length())
    };
    vec![
        (
            "compound",
            SharedShape::compound(
                (0..STAVES).map(|at| (Pose::IDENTITY, polygon(stave(at)))).collect(),
            ),
        ),
        ("polyline", SharedShape::polyline((0..=96).map(|at| spoke(at, 96) * 4.0).collect(), None)),
        ("mesh", SharedShape::trimesh(corners, triangles.collect()).unwrap()),
        (
            "voxels",
            SharedShape::voxels(Vector::splat(0.5), &grid.filter(in_ring).collect::<Vec<_>>()),
        ),
    ]
}

/// Adds the ring, turning, around 25 bodies of every kind.
pub fn add_drum(world: &mut PhysicsWorld, ring: &SharedShape) {
    let turning = RigidBodyBuilder::kinematic_velocity_based().angvel(0.6);
    world.insert(turning, ColliderBuilder::new(ring.clone()).friction(1.0));
    let shapes: Vec<_> = convex_shapes().into_iter().chain([cross()]).collect();
    let grid = (-2..=2).flat_map(|y| (-2..=2).map(move |x| xy(x as Real, y as Real)));
    for (at, shape) in grid.zip(shapes.iter().cycle()) {
        drop_in(world, shape, at);
    }
}
