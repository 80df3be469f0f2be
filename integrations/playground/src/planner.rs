//! A robot in two rooms, and the slice of its configuration space at its heading.

use anyhow::{Context, Result};
use narrowphase::planning::{Robot, Scene};
use narrowphase::prelude::*;
use serde::{Deserialize, Serialize};

use crate::figure::Figure;
use crate::pairs::{Body, reach, rounding};
use crate::picture::Picture;

/// The corner of the floor plan opposite the origin.
pub const EXTENT: [f64; 2] = [10.0, 10.0];

#[derive(Deserialize)]
pub struct Case {
    robot: Figure,
    /// For curves.
    tolerance: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    extent: [f64; 2],
    obstacles: Picture<f64>,
    robot: Body,
    /// Where the robot's origin cannot be, at its heading.
    blocked: Picture<f64>,
    collides: bool,
    /// Whether its origin is there. This is found from the slice, and `collides` without it.
    is_blocked: bool,
    /// Whether the clearance is zero but for rounding, which then decides those two.
    touches: bool,
    clearance: f64,
    /// The nearest points of the robot and of the obstacles.
    witnesses: [[f64; 2]; 2],
}

impl Case {
    pub fn answer(self) -> Result<Answer> {
        let shape = self.robot.shape().context("Robot")?.value;
        let pose = self.robot.pose().context("Robot")?.value;
        let (scene, robot) = (Scene::new(floor_plan()?)?, Robot::new(shape.clone())?);
        let slice = scene.slice(&robot, pose.angle())?;
        let clearance = scene.clearance(&robot, pose).context("the floor plan is empty")?;
        let size = reach(shape.at(pose)) + EXTENT[0] + EXTENT[1];
        Ok(Answer {
            extent: EXTENT,
            obstacles: self.picture_of(&scene)?,
            robot: Body::of(shape.at(pose), self.tolerance)?,
            blocked: self.picture_of(&slice)?,
            collides: scene.collides(&robot, pose),
            is_blocked: slice.contains_point(pose.translation())?,
            touches: clearance.distance.abs() <= rounding(size),
            clearance: clearance.distance,
            witnesses: [clearance.on_robot.into(), clearance.on_obstacle.into()],
        })
    }

    fn picture_of(&self, scene: &Scene<f64>) -> Result<Picture<f64>, Error> {
        let parts: Vec<_> = scene.parts().map(|(_, part)| part).collect();
        Picture::of_union(&parts, self.tolerance)
    }
}

/// Two rooms with a door between them, which is 1.3 wide, and some furniture.
pub fn floor_plan() -> Result<impl IntoIterator<Item = (Shape<f64>, Pose<f64>)>, Error> {
    let [x, y] = EXTENT;
    let outside = vec![[0.0, 0.0], [x, 0.0], [x, y], [0.0, y]];
    #[rustfmt::skip]
    let rooms = vec![
        [0.3, 0.3], [9.7, 0.3], [9.7, 5.0], [7.3, 5.0], [7.3, 5.4], [9.7, 5.4], [9.7, 8.5], [8.5, 9.7],
        [0.3, 9.7], [0.3, 5.4], [6.0, 5.4], [6.0, 5.0], [0.3, 5.0],
    ];
    let wedge = [[-1.0, 0.0], [1.0, 0.0], [0.3, 1.2]];
    Ok([
        (Shape::from(Polygon::with_holes(outside, [rooms])?), Pose::IDENTITY),
        (Rectangle::new([0.6, 0.35])?.into(), Pose::new([3.2, 7.9], 0.5)?),
        (Circle::new(0.35)?.into(), Pose::from_translation([2.6, 2.6])?),
        (ConvexPolygon::new(wedge)?.into(), Pose::from_translation([8.0, 0.3])?),
    ])
}
