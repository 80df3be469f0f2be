//! Many poses or arcs of one robot against a fixed scene. Times are for one pose or arc.

mod parry;

use common::scan;
use std::rc::Rc;

use fastrand::Rng;
use narrowphase::planning::{Leg, Robot, Scene};
use narrowphase::prelude::*;
use parry2d::math::{IVector, Pose as ParryPose, Vector};
use parry2d::shape::{SharedShape, Voxels};

use self::parry::{Drive, Peer};
use crate::harness::{Contender, Race};
use crate::report::Report;

const POSES: usize = 4096;
const ARCS: usize = 512;

/// The area for each obstacle, at which about half of the poses collide.
const AREA: f32 = 9.0;

/// The cells along each side of the map, which is 50 m wide.
const MAP_CELLS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Circle,
    Capsule,
    Box,
    Hexagon,
}

const MIXED: &[Kind] = &[Kind::Circle, Kind::Capsule, Kind::Box, Kind::Hexagon];

pub fn run(report: &mut Report) {
    report.row("box among 100 boxes", || poses(scattered(Kind::Box, &[Kind::Box], 100)));
    report.row("box among 10,000 boxes", || poses(scattered(Kind::Box, &[Kind::Box], 10_000)));
    report.row("box among 1,000 mixed", || poses(scattered(Kind::Box, MIXED, 1_000)));
    report.row("hexagon among 1,000 mixed", || poses(scattered(Kind::Hexagon, MIXED, 1_000)));
    report.row("circle among 1,000 mixed", || poses(scattered(Kind::Circle, MIXED, 1_000)));
    report.row("box on a scanned map", || poses(scanned(Kind::Box)));
    report.row("circle on a scanned map", || poses(scanned(Kind::Circle)));
    report.row("arcs of a box among 1,000 mixed", || arcs(scattered(Kind::Box, MIXED, 1_000)));
    report.row("arcs of a box on a scanned map", || arcs(scanned(Kind::Box)));
}

/// The same obstacles and robot for both libraries, in a square with a corner at the origin.
struct Setting {
    scene: Scene<f32>,
    robot: Robot<f32>,
    peer: Peer,
    side: f32,
    rng: Rng,
}

/// The same shape for both libraries.
fn shapes(kind: Kind, x: f32, y: f32) -> (Shape<f32>, SharedShape) {
    match kind {
        Kind::Circle => (Circle::new(x).unwrap().into(), SharedShape::ball(x)),
        Kind::Capsule => {
            (Capsule::new([-x, 0.0], [x, 0.0], y).unwrap().into(), SharedShape::capsule_x(x, y))
        }
        Kind::Box => (Rectangle::new([x, y]).unwrap().into(), SharedShape::cuboid(x, y)),
        Kind::Hexagon => {
            let w = 0.5 * x;
            let corners = [[x, 0.0], [w, y], [-w, y], [-x, 0.0], [-w, -y], [w, -y]];
            let theirs = SharedShape::convex_polyline(corners.map(Vector::from).to_vec());
            (ConvexPolygon::new(corners).unwrap().into(), theirs.unwrap())
        }
    }
}

fn random_pose(rng: &mut Rng, side: f32) -> (Pose<f32>, ParryPose) {
    let (position, angle) = ([side * rng.f32(), side * rng.f32()], 7.0 * rng.f32());
    (Pose::new(position, angle).unwrap(), ParryPose::new(position.into(), angle))
}

fn scattered(robot: Kind, kinds: &[Kind], count: usize) -> Setting {
    let (mut rng, side) = (Rng::with_seed(1), (AREA * count as f32).sqrt());
    let (our_shapes, their_shapes): (Vec<_>, Vec<_>) = (0..count)
        .map(|index| {
            shapes(kinds[index % kinds.len()], 0.4 + 0.8 * rng.f32(), 0.2 + 0.4 * rng.f32())
        })
        .unzip();
    let (our_places, their_places): (Vec<_>, Vec<_>) =
        (0..count).map(|_| random_pose(&mut rng, side)).unzip();
    let (our_robot, their_robot) = shapes(robot, 0.8, 0.4);
    Setting {
        scene: Scene::new(our_shapes.into_iter().zip(our_places)).unwrap(),
        robot: Robot::new(our_robot).unwrap(),
        peer: Peer::new(their_robot, their_places.into_iter().zip(their_shapes).collect(), None),
        side,
        rng,
    }
}

/// parry gets the map as voxels, and also as the boxes that we merge its cells into.
fn scanned(robot: Kind) -> Setting {
    let map = scan::office([MAP_CELLS; 2]);
    let (grid, scene) = (map.grid(), Scene::from_occupancy(&map).unwrap());
    let boxes = scene.parts().map(|(_, part)| {
        let (center, half) = (part.aabb().center(), part.aabb().half_extents());
        (ParryPose::translation(center.x, center.y), SharedShape::cuboid(half.x, half.y))
    });
    let occupied = grid.cells().filter(|&cell| map.is_occupied(cell).unwrap());
    let cells: Vec<_> = occupied.map(|[x, y]| IVector::new(x as _, y as _)).collect();
    let voxels = Voxels::new(Vector::splat(grid.cell_size()), &cells);
    let (our_robot, their_robot) = shapes(robot, 0.45, 0.3);
    let (peer, side) = (Peer::new(their_robot, boxes.collect(), Some(voxels)), grid.aabb().max().x);
    Setting { scene, robot: Robot::new(our_robot).unwrap(), peer, side, rng: Rng::with_seed(1) }
}

fn poses(Setting { scene, robot, peer, side, mut rng }: Setting) -> Race<'static, Vec<bool>> {
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..POSES).map(|_| random_pose(&mut rng, side)).unzip();
    let check = move |verdicts: &mut Vec<bool>| *verdicts = scene.collides_each(&robot, &ours);
    // A pose or two in thousands may graze an obstacle within parry's tolerance.
    let agree = |ours: &Vec<bool>, theirs: &Vec<bool>| {
        let differences = ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs).count();
        verdict(differences, 2, ours.iter().filter(|&&hit| hit).count(), POSES)
    };
    let race =
        Race::tolerant(POSES, Contender::new("narrowphase", Vec::new(), check, Vec::clone), agree);
    parry::pose_routes(&Rc::new(peer), &theirs).into_iter().fold(race, Race::against)
}

/// Each arc starts at a free pose, and is 0.5 to 2 long with a radius of 1.5 to 6.
fn arcs(Setting { scene, robot, peer, side, mut rng }: Setting) -> Race<'static, Vec<Option<f32>>> {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    while ours.len() < ARCS {
        let (our_start, start) = random_pose(&mut rng, side);
        let length = 0.5 + 1.5 * rng.f32();
        let radius = (1.5 + 4.5 * rng.f32()) * if rng.bool() { 1.0 } else { -1.0 };
        if !scene.collides(&robot, our_start) {
            ours.push((our_start, Leg::arc(length, radius.recip()).unwrap()));
            theirs.push(Drive { start, length, radius });
        }
    }
    let check = move |fractions: &mut Vec<_>| {
        let first = |&(start, leg): &_| scene.first_collision_along(&robot, start, &[leg]);
        *fractions = ours.iter().map(|arc| first(arc).map(|it| it.fraction)).collect();
    };
    // parry's turning cast passes through some obstacles, and stops short of others.
    let agree = |ours: &Vec<Option<f32>>, theirs: &Vec<Option<f32>>| {
        let gaps = ours.iter().zip(theirs).map(|(a, b)| a.unwrap_or(2.0) - b.unwrap_or(2.0));
        let differences = gaps.filter(|gap| gap.abs() > 0.01).count();
        verdict(differences, ARCS / 10, ours.iter().flatten().count(), ARCS)
    };
    let race =
        Race::tolerant(ARCS, Contender::new("narrowphase", Vec::new(), check, Vec::clone), agree);
    parry::arc_routes(&Rc::new(peer), &theirs).into_iter().fold(race, Race::against)
}

/// A row is fair if few answers differ, and both hits and misses are common.
fn verdict(differences: usize, allowed: usize, hits: usize, count: usize) -> Result<usize, String> {
    if differences <= allowed && (count / 4..3 * count / 4).contains(&hits) {
        Ok(differences)
    } else {
        Err(format!("{differences} answers differ, and {hits} of {count} collide"))
    }
}
