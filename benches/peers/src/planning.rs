//! Many poses of one robot against a fixed scene. Times are for one pose.

use fastrand::Rng;
use narrowphase::planning::{Robot, Scene};
use narrowphase::prelude::*;
use parry2d::math::{Pose as ParryPose, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy};
use parry2d::query::details::intersection_test_cuboid_cuboid;
use parry2d::query::{DefaultQueryDispatcher, QueryDispatcher};
use parry2d::shape::{Cuboid, SharedShape};

use crate::harness::{Contender, Race};
use crate::report::Report;

const POSES: usize = 4096;

/// The area for each obstacle, at which about half of the poses collide.
const AREA: f32 = 9.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Circle,
    Capsule,
    Box,
    Hexagon,
}

const MIXED: &[Kind] = &[Kind::Circle, Kind::Capsule, Kind::Box, Kind::Hexagon];

pub fn run(report: &mut Report) {
    report.row("box among 100 boxes", || race(Kind::Box, &[Kind::Box], 100));
    report.row("box among 10,000 boxes", || race(Kind::Box, &[Kind::Box], 10_000));
    report.row("box among 1,000 mixed", || race(Kind::Box, MIXED, 1_000));
    report.row("hexagon among 1,000 mixed", || race(Kind::Hexagon, MIXED, 1_000));
    report.row("circle among 1,000 mixed", || race(Kind::Circle, MIXED, 1_000));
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

fn race(robot: Kind, kinds: &[Kind], count: usize) -> Race<'static, Vec<bool>> {
    let mut rng = Rng::with_seed(1);
    let side = (AREA * count as f32).sqrt();
    let poses = |rng: &mut Rng, count: usize| -> (Vec<_>, Vec<_>) {
        let pose = |_| {
            let (position, angle) = ([side * rng.f32(), side * rng.f32()], 7.0 * rng.f32());
            (Pose::new(position, angle).unwrap(), ParryPose::new(position.into(), angle))
        };
        (0..count).map(pose).unzip()
    };
    let (our_shapes, their_shapes): (Vec<_>, Vec<_>) = (0..count)
        .map(|index| {
            shapes(kinds[index % kinds.len()], 0.4 + 0.8 * rng.f32(), 0.2 + 0.4 * rng.f32())
        })
        .unzip();
    let (our_places, their_places) = poses(&mut rng, count);
    let (our_poses, their_poses) = poses(&mut rng, POSES);
    let (our_robot, their_robot) = shapes(robot, 0.8, 0.4);

    let scene = Scene::new(our_shapes.into_iter().zip(our_places)).unwrap();
    let our_robot = Robot::new(our_robot).unwrap();
    let check =
        move |verdicts: &mut Vec<bool>| *verdicts = scene.collides_each(&our_robot, &our_poses);
    let race =
        Race::new(POSES, Contender::new("narrowphase", Vec::new(), check, Vec::clone), agree);

    let boxes: Vec<_> = their_shapes
        .iter()
        .zip(&their_places)
        .map(|(shape, pose)| shape.compute_aabb(pose))
        .collect();
    let bvh = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    let peer = Peer { bvh, places: their_places, poses: their_poses };
    race.against(if robot == Kind::Box && kinds == [Kind::Box] {
        let cuboids: Vec<Cuboid> =
            their_shapes.iter().map(|shape| *shape.as_cuboid().unwrap()).collect();
        let robot = *their_robot.as_cuboid().unwrap();
        peer.contender(
            move |pose| robot.aabb(pose),
            move |relative, index| {
                intersection_test_cuboid_cuboid(relative, &robot, &cuboids[index])
            },
        )
    } else {
        let robot = their_robot.clone();
        peer.contender(
            move |pose| robot.compute_aabb(pose),
            move |relative, index| {
                DefaultQueryDispatcher
                    .intersection_test(relative, &*their_robot, &*their_shapes[index])
                    .unwrap()
                    .intersecting
            },
        )
    })
}

struct Peer {
    bvh: Bvh,
    places: Vec<ParryPose>,
    poses: Vec<ParryPose>,
}

impl Peer {
    /// `intersects` takes an obstacle's pose in the robot's frame, and its index.
    fn contender(
        self,
        robot_box: impl Fn(&ParryPose) -> parry2d::bounding_volume::Aabb + 'static,
        intersects: impl Fn(&ParryPose, usize) -> bool + 'static,
    ) -> Contender<'static, Vec<bool>> {
        let check = move |verdicts: &mut Vec<bool>| {
            let collides = |pose: &ParryPose| {
                let region = robot_box(pose);
                let mut near = self.bvh.intersect_aabb(&region).map(|index| index as usize);
                near.any(|index| intersects(&pose.inv_mul(&self.places[index]), index))
            };
            *verdicts = self.poses.iter().map(collides).collect();
        };
        Contender::new("parry", Vec::new(), check, Vec::clone)
    }
}

/// A pose or two in thousands may graze an obstacle within parry's tolerance.
#[expect(clippy::ptr_arg, reason = "a race compares its answers by reference")]
fn agree(ours: &Vec<bool>, theirs: &Vec<bool>) -> Result<(), String> {
    let differences = ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs).count();
    let hits = ours.iter().filter(|&&hit| hit).count();
    if differences <= 2 && (POSES / 4..3 * POSES / 4).contains(&hits) {
        Ok(())
    } else {
        Err(format!("{differences} verdicts differ, and {hits} of {POSES} poses collide"))
    }
}
