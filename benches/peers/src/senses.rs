//! Fans of rays, fields of view and the nearest colliders, which the peers do not have.
//!
//! So some rows run against what a user would otherwise write. Times of fans are for each ray.

use std::f32::consts::TAU;

use fastrand::Rng;
use narrowphase::prelude::*;

use crate::calls::worlds::Field;
use crate::calls::{OURS, VALID, each, race};
use crate::harness::Contender;
use crate::report::Report;

const RAYS: usize = 360;
const EYES: usize = 64;
const RANGE: f32 = 30.0;
const SIDE: usize = 256;

pub fn run(report: &mut Report) {
    for count in [100, 10_000] {
        let world = &Field::new(count).world;
        let reach = (2.5 * count as f32).sqrt();
        looking(report, &format!("world of {count}"), world, -reach, reach);
        let eyes = &eyes(world, 1024, -reach, reach);
        report.row(&format!("8 nearest, world of {count}"), || {
            let eight = |eye: &[f32; 2]| {
                let (me, pose) = (Point::new(), Pose::from_translation(eye).expect(VALID));
                world.query().nearest_all(me.at(pose), f32::INFINITY).take(8).last()
            };
            race(eyes.len(), each(OURS, eyes, eight, |_| 0.0))
        });
    }
    let rng = &mut Rng::with_seed(1);
    let cells: Vec<_> = (0..SIDE * SIDE).map(|_| rng.u8(..10) == 0).collect();
    let map = TileMap::new(cells.iter().copied(), SIDE, [1.0, 1.0]).expect(VALID);
    let mut world = CollisionWorld::new();
    world.insert(Collider::new(map.clone(), Pose::IDENTITY).fixed());
    world.update().expect(VALID);
    walking(report, &world, &map, &cells);
    looking(report, "tile map", &world, 0.0, SIDE as f32);
    for _ in 0..4000 {
        let pose = Pose::from_translation([(); 2].map(|()| SIDE as f32 * rng.f32())).expect(VALID);
        world.insert(Collider::new(Circle::new(0.4).expect(VALID), pose));
    }
    world.update().expect(VALID);
    looking(report, "tile map and 4,000 agents", &world, 0.0, SIDE as f32);

    let wall = |index: u16| {
        let angle = TAU * f32::from(index) / 400.0;
        [angle.cos(), angle.sin()].map(|part| part * (20.0 + 5.0 * (7.0 * angle).sin() + rng.f32()))
    };
    let mut cave = CollisionWorld::new();
    cave.insert(Collider::new(
        Chain::closed((0..400).map(wall), Sides::Both).expect(VALID),
        Pose::IDENTITY,
    ));
    looking(report, "cave of 400 edges", &cave, -10.0, 10.0);
}

/// Free points of a square.
fn eyes(world: &CollisionWorld<f32>, count: usize, low: f32, high: f32) -> Vec<[f32; 2]> {
    let rng = &mut Rng::with_seed(2);
    let points = std::iter::repeat_with(|| [(); 2].map(|()| low + (high - low) * rng.f32()));
    points
        .filter(|point| world.query().containing(point).expect(VALID).len() == 0)
        .take(count)
        .collect()
}

pub fn directions() -> Vec<[f32; 2]> {
    (0..RAYS)
        .map(|index| TAU * index as f32 / RAYS as f32)
        .map(|angle| [angle.cos(), angle.sin()])
        .collect()
}

fn looking(report: &mut Report, name: &str, world: &CollisionWorld<f32>, low: f32, high: f32) {
    let (eyes, directions) = (&eyes(world, EYES, low, high), &directions());
    let times = |all: &Vec<Vec<Option<narrowphase::world::ColliderHit<RayHit<f32>>>>>| {
        all.iter().flatten().map(|it| it.map_or(-1.0, |it| it.hit.time)).collect()
    };
    report.row(&format!("fan, {name}"), || {
        let at_once = |all: &mut Vec<Vec<_>>| {
            for (eye, hits) in eyes.iter().zip(all) {
                world.query().cast_rays(eye, directions, RANGE, hits).expect(VALID);
            }
        };
        let one_by_one = |all: &mut Vec<Vec<_>>| {
            for (eye, hits) in eyes.iter().zip(all) {
                hits.clear();
                hits.extend(
                    directions
                        .iter()
                        .map(|it| world.query().cast_ray(Ray::new(eye, it).expect(VALID), RANGE)),
                );
            }
        };
        race(EYES * RAYS, Contender::new(OURS, vec![Vec::new(); EYES], at_once, times)).against(
            Contender::new("our rays, one by one", vec![Vec::new(); EYES], one_by_one, times),
        )
    });
    report.row(&format!("visibility, {name}"), || {
        race(
            EYES,
            each(
                OURS,
                eyes,
                |eye| world.query().visibility(eye, RANGE, 0.01).expect(VALID),
                |_| 0.0,
            ),
        )
    });
}

fn walking(report: &mut Report, world: &CollisionWorld<f32>, map: &TileMap<f32>, cells: &[bool]) {
    let rng = &mut Rng::with_seed(3);
    let ray = |eye| Ray::new(eye, <[f32; 2]>::from((TAU * rng.f32()).sin_cos())).expect(VALID);
    let rays: &Vec<_> = &eyes(world, 16_384, 0.0, SIDE as f32).into_iter().map(ray).collect();
    report.row("ray, tile map", || {
        race(
            rays.len(),
            each(
                OURS,
                rays,
                |&ray| query::cast_ray(ray, map.at(Pose::IDENTITY), RANGE),
                |it| it.map_or(-1.0, |it| it.time),
            ),
        )
        .against(each(
            "a plain walk",
            rays,
            |ray| plain_walk(cells, ray),
            |it| it.unwrap_or(-1.0),
        ))
    });
}

/// The time of the hit, by the walk of Amanatides and Woo over a list of cells.
fn plain_walk(cells: &[bool], ray: &Ray<f32>) -> Option<f32> {
    let (origin, direction) = (ray.origin().coords, ray.direction());
    let (mut cell, step) = (origin.map(|it| it as usize), direction.map(|it| it.signum() as isize));
    let crossing = direction.map(|it| it.abs().recip());
    let mut next = origin.zip_map(&direction, |at, speed| {
        ((at.floor() + f32::from(speed >= 0.0) - at) / speed).abs()
    });
    loop {
        let time = next.x.min(next.y);
        if next.x < next.y {
            (cell.x, next.x) = (cell.x.wrapping_add_signed(step.x), next.x + crossing.x);
        } else {
            (cell.y, next.y) = (cell.y.wrapping_add_signed(step.y), next.y + crossing.y);
        }
        if time > RANGE || cell.x >= SIDE || cell.y >= SIDE {
            return None;
        } else if cells[cell.y * SIDE + cell.x] {
            return Some(time);
        }
    }
}
