//! What a sampling planner asks: is this pose free, how free, and is the way there free too.

use nalgebra::{Point2, Vector2};

use super::scene::padded;
use super::{Robot, Scene};
use crate::gjk::PairCache;
use crate::math::{Pose, Real};
use crate::query::convex;

/// The obstacle nearest to a robot. `on_obstacle - on_robot = distance * normal`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearance<T: Real> {
    /// The number of the obstacle.
    pub obstacle: usize,
    /// The gap. In a collision it is minus the depth of the two convex parts that overlap most.
    pub distance: T,
    /// The unit vector from the robot toward the obstacle, in the world.
    pub normal: Vector2<T>,
    /// The point on the robot's surface, in the world.
    pub on_robot: Point2<T>,
    /// The point on the obstacle's surface, in the world.
    pub on_obstacle: Point2<T>,
}

impl<T: Real> Scene<T> {
    /// Whether the robot overlaps or touches an obstacle at `pose`.
    pub fn collides(&self, robot: &Robot<T>, pose: Pose<T>) -> bool {
        robot.parts_at(pose.0).any(|part| self.touches(&part))
    }

    /// The obstacle nearest to the robot at `pose`; `None` in an empty scene.
    pub fn clearance(&self, robot: &Robot<T>, pose: Pose<T>) -> Option<Clearance<T>> {
        let (mut nearest, mut least) = (None::<Clearance<T>>, T::INFINITY);
        for probe in robot.parts_at(pose.0) {
            least = self.tree.least_distance(padded(probe.aabb()), least, |index, limit| {
                let part = self.parts[index].convex();
                let Some(found) = convex::witness(&probe, &part, limit, &mut PairCache::default())
                else {
                    return T::INFINITY;
                };
                let witness = found.value;
                if nearest.is_none_or(|nearest| witness.separation < nearest.distance) {
                    nearest = Some(Clearance {
                        obstacle: self.obstacles[index],
                        distance: witness.separation,
                        normal: witness.normal.vector(),
                        on_robot: (probe.pose.translation + witness.offset_a).point(),
                        on_obstacle: (part.pose.translation + witness.offset_b).point(),
                    });
                }
                witness.separation
            });
        }
        nearest
    }
}
