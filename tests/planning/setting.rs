//! Random scenes and robots, with their brute-force judge.

use super::blobs::*;
use fastrand::Rng;
use narrowphase::planning::{Collision, Robot, Scene};
use narrowphase::prelude::*;

/// How far the scenes reach, and so the scale of their rounding errors.
pub const REACH: f64 = 12.0;

/// Obstacles and a robot, each with its parts as blobs. Half of the robots have a margin.
pub struct Setting<T: Real> {
    pub scene: Scene<T>,
    pub obstacles: Vec<Vec<Blob>>,
    pub robot: Robot<T>,
    pub footprint: Vec<Blob>,
}

impl<T: Real> Setting<T> {
    pub fn random(rng: &mut Rng, count: usize) -> Self {
        let shapes: Vec<_> =
            (0..count).map(|_| (random_shape::<T>(rng), random_pose(rng, REACH))).collect();
        let ((shape, blobs), reference) = (random_shape::<T>(rng), random_point::<T>(rng, 0.5));
        let margin: T = real(if rng.bool() { 0.0 } else { 0.3 * rng.f64() });
        let grow = |blob: Blob| Blob { radius: blob.radius + wide(margin), ..blob };
        let blobs: Vec<_> = blobs.into_iter().map(grow).collect();
        Self {
            obstacles: shapes.iter().map(|((_, blobs), pose)| placed(blobs, *pose)).collect(),
            scene: Scene::new(shapes.into_iter().map(|((shape, _), pose)| (shape, pose))).unwrap(),
            robot: Robot::about(shape, reference).unwrap().with_margin(margin).unwrap(),
            footprint: placed(&blobs, Pose::from_translation(-reference).unwrap()),
        }
    }

    pub fn gap(&self, pose: Pose<T>) -> f64 {
        let robot = placed(&self.footprint, pose);
        self.obstacles
            .iter()
            .map(|blobs| least_distance(&robot, blobs))
            .fold(f64::INFINITY, f64::min)
    }

    /// Checks the pose, the point and the normal of a collision that is said to be at `pose`.
    pub fn assert_meets(&self, collision: &Collision<T>, pose: Pose<T>, slack: f64) {
        let (robot, obstacle) =
            (placed(&self.footprint, pose), &self.obstacles[collision.obstacle]);
        assert!(
            least_distance(&robot, obstacle) <= slack,
            "{collision:?} is short of its obstacle"
        );
        let off = collision.pose.relative_to(pose).unwrap();
        assert!(wide(off.translation().norm() + off.angle().abs()) <= slack, "{collision:?}");
        assert!((wide(collision.normal.norm()) - 1.0).abs() <= slack);
        if collision.fraction > T::zero() {
            let (point, step) = (collision.point.map(wide), collision.normal.map(wide) * 0.01);
            assert!(
                least_distance(obstacle, &[Blob::point(point)]).abs() <= slack,
                "{collision:?}"
            );
            assert!(least_distance(&robot, &[Blob::point(point)]).abs() <= slack, "{collision:?}");
            // The normal leads straight out of a convex robot, and straight into a convex obstacle.
            for (blobs, outside) in [(&robot, point + step), (obstacle, point - step)] {
                let height = least_distance(blobs, &[Blob::point(outside)]);
                assert!(blobs.len() > 1 || height >= 0.0099 - slack, "{collision:?}");
            }
        }
    }

    /// How far the robot reaches from its reference point.
    pub fn reach(&self) -> f64 {
        let reach = |blob: &Blob| {
            blob.corners.iter().map(|p| p.coords.norm()).fold(0.0, f64::max) + blob.radius
        };
        self.footprint.iter().map(reach).fold(0.0, f64::max)
    }
}

pub fn rounding<T: Real>() -> f64 {
    8.0 * REACH * epsilon::<T>()
}

/// Counts verdicts, to be sure that both came up.
#[derive(Debug, Default)]
pub struct Tally([usize; 2]);

impl Tally {
    pub fn count(&mut self, verdict: bool) -> bool {
        self.0[usize::from(verdict)] += 1;
        verdict
    }

    pub fn assert_both(&self, least: usize) {
        assert!(self.0.iter().all(|&count| count >= least), "{self:?}");
    }
}
