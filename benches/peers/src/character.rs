//! `Character` against Rapier's `KinematicCharacterController`. Times are for one step.
//!
//! Two live characters would drift apart. So a run through a level is recorded, and both take each
//! of its steps from the same place, at the same velocity, with the same skin, slope limit, step
//! height and snap distance.

use std::iter::zip;

use fastrand::Rng;
use narrowphase::prelude::*;
use rapier2d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier2d::math::{IVector, Pose as RapierPose, Vector};
use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, SharedShape};

use crate::harness::{Contender, Race};
use crate::report::Report;

const COLUMNS: usize = 200;
const STEPS: usize = 1500;
const DURATION: f32 = 1.0 / 60.0;
const SKIN: f32 = 0.01;
const MAX_SLOPE: f32 = 0.8;
/// The step height, and the snap distance.
const STEP_HEIGHT: f32 = 0.3;
/// How far the two may end apart. Rapier slows down on a slope, and a step is about 0.1 long.
const TOLERANCE: f32 = 0.05;

/// The same colliders for both libraries, each with its position.
type Level = Vec<(Shape<f32>, SharedShape, [f32; 2])>;

pub fn run(report: &mut Report) {
    let heroes: [(_, Shape<f32>, _); 2] = [
        ("box", Rectangle::new([0.35, 0.8]).unwrap().into(), SharedShape::cuboid(0.35, 0.8)),
        (
            "capsule",
            Capsule::new([0.0, -0.45], [0.0, 0.45], 0.35).unwrap().into(),
            SharedShape::capsule_y(0.45, 0.35),
        ),
    ];
    let levels: [(_, fn() -> Level); 5] = [
        ("one floor", floor),
        ("separate tiles", separate_tiles),
        ("a tile map", tile_map),
        ("a chain of hills", hills),
        ("stairs and ramps", stairs),
    ];
    for (place, level) in levels {
        for (name, ours, theirs) in &heroes {
            report.row(&format!("{name} on {place}"), || {
                race(&level(), ours.clone(), theirs.clone())
            });
        }
    }
}

fn block(half: [f32; 2], center: [f32; 2]) -> (Shape<f32>, SharedShape, [f32; 2]) {
    (Rectangle::new(half).unwrap().into(), SharedShape::cuboid(half[0], half[1]), center)
}

fn floor() -> Level {
    vec![block([100.0, 1.0], [100.0, 1.0])]
}

/// The solid cells of ground that rises and falls by one cell now and then.
fn cells() -> Vec<[usize; 2]> {
    let (mut rng, mut height) = (Rng::with_seed(1), 3);
    let column = |x: usize| {
        if x.is_multiple_of(6) {
            height = (height + rng.usize(..3) - 1).clamp(2, 5);
        }
        (0..height).map(move |y| [x, y])
    };
    (0..COLUMNS).flat_map(column).collect()
}

fn separate_tiles() -> Level {
    cells().into_iter().map(|cell| block([0.5, 0.5], cell.map(|it| it as f32 + 0.5))).collect()
}

fn tile_map() -> Level {
    let (cells, mut grid) = (cells(), vec![false; 5 * COLUMNS]);
    cells.iter().for_each(|[x, y]| grid[y * COLUMNS + x] = true);
    let voxels: Vec<_> = cells.iter().map(|&[x, y]| IVector::new(x as _, y as _)).collect();
    let ours = TileMap::new(grid, COLUMNS, [1.0, 1.0]).unwrap();
    vec![(ours.into(), SharedShape::voxels(Vector::ONE, &voxels), [0.0, 0.0])]
}

fn hills() -> Level {
    let point = |x: f32| [x, 3.0 + (0.4 * x).sin() + 0.2 * (1.3 * x).sin()];
    let line: Vec<_> = (0..2 * COLUMNS).map(|index| point(0.5 * index as f32)).collect();
    let theirs = SharedShape::polyline(line.iter().map(|&it| it.into()).collect(), None);
    vec![(Chain::open(line, Sides::Both).unwrap().into(), theirs, [0.0, 0.0])]
}

/// A floor, and on it flights of four stairs that each end in a ramp down.
fn stairs() -> Level {
    let ramp = [[0.0, 0.0], [3.0, 0.0], [0.0, 1.0]];
    let their_ramp = SharedShape::convex_polyline(ramp.map(Vector::from).to_vec()).unwrap();
    let mut level = floor();
    for start in (5..COLUMNS - 10).step_by(10).map(|x| x as f32) {
        level.extend(
            [1.0, 2.0, 3.0, 4.0]
                .map(|n| block([0.5, 0.125 * n], [start + n - 0.5, 2.0 + 0.125 * n])),
        );
        level.push((
            ConvexPolygon::new(ramp).unwrap().into(),
            their_ramp.clone(),
            [start + 4.0, 2.0],
        ));
    }
    level
}

fn character() -> Result<Character<f32>, Error> {
    Character::new([0.0, 1.0])?
        .with_skin(SKIN)?
        .with_max_slope(MAX_SLOPE)?
        .with_step_height(STEP_HEIGHT)?
        .with_snap_distance(STEP_HEIGHT)
}

/// The start and the velocity of one step.
#[derive(Clone, Copy)]
struct Move {
    pose: Pose<f32>,
    velocity: [f32; 2],
}

/// A run to the right, with a jump at each wall and every three seconds.
fn record(world: &CollisionWorld<f32>, hero: &Shape<f32>) -> Vec<Move> {
    let (mut character, mut rise) = (character().unwrap(), 0.0);
    let mut pose = Pose::from_translation([2.0, 6.0]).unwrap();
    let step = |index: usize| {
        let next = Move { pose, velocity: [6.0, rise - 25.0 * DURATION] };
        let step = character.step(&world.query(), hero.at(pose), next.velocity, DURATION).unwrap();
        let jumps = step.floor.is_some() && (step.wall.is_some() || index.is_multiple_of(180));
        (pose, rise) = (step.pose, if jumps { 9.0 } else { step.velocity.y });
        next
    };
    let moves = (0..STEPS).map(step).collect();
    assert!(pose.translation().x > 100.0, "the run ended at {pose:?}");
    moves
}

fn race(level: &Level, hero: Shape<f32>, their_hero: SharedShape) -> Race<'static, Vec<[f32; 2]>> {
    let (mut world, mut their_world) = (CollisionWorld::new(), PhysicsWorld::new());
    for (ours, theirs, position) in level {
        world.insert(
            Collider::new(ours.clone(), Pose::from_translation(*position).unwrap()).fixed(),
        );
        their_world.insert_collider(
            ColliderBuilder::new(theirs.clone()).translation((*position).into()),
            None,
        );
    }
    world.update().unwrap();
    their_world.step();
    let moves = record(&world, &hero);
    let their_moves = moves.clone();

    let ours = move |ends: &mut Vec<[f32; 2]>| {
        let mut character = character().unwrap();
        for (end, &Move { pose, velocity }) in zip(ends, &moves) {
            let step = character.step(&world.query(), hero.at(pose), velocity, DURATION).unwrap();
            *end = step.pose.translation().into();
        }
    };
    let controller = KinematicCharacterController {
        offset: CharacterLength::Absolute(SKIN),
        max_slope_climb_angle: MAX_SLOPE,
        min_slope_slide_angle: MAX_SLOPE,
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(STEP_HEIGHT),
            min_width: CharacterLength::Absolute(0.1),
            include_dynamic_bodies: true,
        }),
        snap_to_ground: Some(CharacterLength::Absolute(STEP_HEIGHT)),
        ..KinematicCharacterController::default()
    };
    let theirs = move |ends: &mut Vec<[f32; 2]>| {
        let queries = their_world.query_pipeline();
        for (end, &Move { pose, velocity }) in zip(ends, &their_moves) {
            let start = Vector::from(<[f32; 2]>::from(pose.translation()));
            let (pose, offset) =
                (RapierPose::from_translation(start), Vector::from(velocity) * DURATION);
            let step =
                controller.move_shape(DURATION, &queries, &*their_hero, &pose, offset, |_| {});
            *end = (start + step.translation).into();
        }
    };
    let ends = || vec![[0.0; 2]; STEPS];
    Race::tolerant(STEPS, Contender::new("narrowphase", ends(), ours, Vec::clone), agree)
        .against(Contender::new("Rapier", ends(), theirs, Vec::clone))
}

/// The two have different rules at the edge of a step, so up to a tenth of the steps may differ.
fn agree(ours: &Vec<[f32; 2]>, theirs: &Vec<[f32; 2]>) -> Result<usize, String> {
    let differs = |(a, b): &(&[f32; 2], &[f32; 2])| (a[0] - b[0]).hypot(a[1] - b[1]) > TOLERANCE;
    match zip(ours, theirs).filter(differs).count() {
        count if count <= STEPS / 10 => Ok(count),
        count => Err(format!("{count} of {STEPS} steps end elsewhere")),
    }
}
