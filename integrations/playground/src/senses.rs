//! An eye in the planner's rooms, and what it senses there.

use std::f64::consts::TAU;

use anyhow::Result;
use narrowphase::prelude::*;
use serde::{Deserialize, Serialize};

use crate::picture::{Picture, Points, points};
use crate::planner::{EXTENT, floor_plan};

/// Where some people stand.
const PEOPLE: [[f64; 2]; 6] =
    [[1.5, 1.2], [4.6, 3.9], [8.6, 3.4], [1.4, 6.6], [5.6, 8.6], [8.2, 7.0]];
const TOLERANCE: f64 = 0.002;
const RAYS: u8 = 72;
const NEAREST: usize = 3;

#[derive(Deserialize)]
pub struct Case {
    eye: [f64; 2],
    range: f64,
}

#[derive(Serialize)]
pub struct Answer {
    extent: [f64; 2],
    obstacles: Vec<Picture<f64>>,
    /// The ring around the field of view.
    seen: Points<f64>,
    area: f64,
    /// Where the rays of a lidar end.
    rays: Points<f64>,
    /// The nearest point of each of the nearest colliders.
    nearest: Points<f64>,
}

impl Case {
    pub fn answer(self) -> Result<Answer> {
        let (Self { eye, range }, mut world) = (self, CollisionWorld::new());
        for (shape, pose) in floor_plan()? {
            world.insert(Collider::new(shape, pose));
        }
        for place in PEOPLE {
            world.insert(Collider::new(Circle::new(0.2)?, Pose::from_translation(place)?));
        }
        let view = world.query();
        let seen = view.visibility(eye, range, TOLERANCE)?;

        let angles = (0..RAYS).map(|index| TAU * f64::from(index) / f64::from(RAYS));
        let directions: Vec<_> =
            angles.map(|angle| Vector2::new(angle.cos(), angle.sin())).collect();
        let mut hits = Vec::new();
        view.cast_rays(eye, &directions, range, &mut hits)?;
        let lengths = hits.iter().map(|found| found.map_or(range, |it| it.hit.time));
        let ends =
            directions.iter().zip(lengths).map(|(way, length)| Point2::from(eye) + way * length);

        let me = Point::new();
        let nearest = view.nearest_all(me.at(Pose::from_translation(eye)?), range).take(NEAREST);
        let obstacles = world.iter().map(|(_, collider)| Picture::of(collider.placed(), TOLERANCE));
        let sides = seen.iter().zip(seen.iter().cycle().skip(1));
        Ok(Answer {
            extent: EXTENT,
            obstacles: obstacles.collect::<Result<_, _>>()?,
            area: sides.map(|(a, b)| 0.5 * a.coords.perp(&b.coords)).sum(),
            seen: points(&seen),
            rays: ends.map(Into::into).collect(),
            nearest: nearest.map(|found| found.hit.point_b.into()).collect(),
        })
    }
}
