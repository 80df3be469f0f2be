//! What a sampling planner asks: is this pose free, how free, and is the way there free too.

use nalgebra::{Point2, Vector2};

use super::scene::padded;
use super::{Robot, Scene};
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::convex::Convex;
use crate::math::{Pose, Real, Vec2, tolerance};
use crate::pair;
use crate::query::{Motion, time_of_impact};
use crate::shape::{Placed, ShapeRef};

compile_once!(Scene::<T>::collides, Scene::<T>::clearance, Scene::<T>::first_collision);

/// The most steps that a long motion is cut into, so that each step's box holds few obstacles.
const MAX_STEPS: usize = 32;

/// Where a motion first meets an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collision<T: Real> {
    /// The number of the obstacle.
    pub obstacle: usize,
    /// How much of the motion is free, from 0 to 1. It is never too large.
    pub fraction: T,
}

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
    #[inline(never)]
    pub fn collides(&self, robot: &Robot<T>, pose: Pose<T>) -> bool {
        robot.parts_at(pose.0).any(|part| self.touches(&part))
    }

    /// The obstacle nearest to the robot at `pose`; `None` in an empty scene.
    #[inline(never)]
    pub fn clearance(&self, robot: &Robot<T>, pose: Pose<T>) -> Option<Clearance<T>> {
        let (mut nearest, mut least) = (None::<Clearance<T>>, T::INFINITY);
        for probe in robot.parts_at(pose.0) {
            least = self.tree.least_distance(padded(probe.aabb()), least, |index, limit| {
                let part = self.parts[index].convex();
                let found = pair::witness(&probe, &part, limit, &mut PairCache::default());
                if found.point.separation > limit {
                    return T::INFINITY;
                }
                let (normal, witness) = (found.normal, found.point);
                if nearest.is_none_or(|nearest| witness.separation < nearest.distance) {
                    nearest = Some(Clearance {
                        obstacle: self.obstacles[index],
                        distance: witness.separation,
                        normal: normal.vector(),
                        on_robot: (probe.pose.translation + witness.offset_a).point(),
                        on_obstacle: (part.pose.translation + witness.offset_b).point(),
                    });
                }
                witness.separation
            });
        }
        nearest
    }

    /// The first collision on the way from one pose to another; `None` if the whole way is free.
    ///
    /// The reference point moves in a straight line while the robot turns the shorter way round,
    /// both at a steady rate. No obstacle is too thin to be found. A motion that comes within
    /// rounding of one, or stays too near for too long to be proved free, may count as colliding.
    #[inline(never)]
    pub fn first_collision(
        &self,
        robot: &Robot<T>,
        from: Pose<T>,
        to: Pose<T>,
    ) -> Option<Collision<T>> {
        let at = |pose: Pose<T>, fraction: T| {
            let part = robot.parts_at(pose.0).find_map(|part| self.touched_by(&part))?;
            Some(Collision { obstacle: self.obstacles[part], fraction })
        };
        // A cast lets shapes that touch slide or part, but to a planner they collide.
        if let Some(collision) = at(from, T::ZERO) {
            return Some(collision);
        }
        let velocity = to.0.translation - from.0.translation;
        let angular_velocity = Pose(from.0.inv_mul(to.0)).angle();
        let mut first = None;
        for part in &robot.parts {
            let motion = Motion {
                velocity,
                angular_velocity,
                center: part.pose.inv_apply(Vec2::ZERO),
                ..Motion::STILL
            };
            self.find_earlier(&part.at(from.0), motion, &mut first);
        }
        first.or_else(|| at(to, T::ONE))
    }

    /// Replaces `first` if one part of the robot meets an obstacle before it.
    fn find_earlier(&self, part: &Convex<T>, motion: Motion<T>, first: &mut Option<Collision<T>>) {
        let reach = part.kind.reach_from(motion.center) + part.radius;
        let steps = (motion.velocity.length() / ((reach + self.median_size) * T::of(4.0))).widen();
        let steps = (libm::ceil(steps) as usize).clamp(1, MAX_STEPS);
        // How far a point of the part strays from the chord of its path in one step.
        let turn = motion.angular_velocity / T::of(steps as f64);
        let sagitta = reach * turn * turn * T::of(0.125)
            + tolerance::roundings(tolerance::CERTAIN, reach + motion.velocity.taxicab_length());

        let mut before = part.aabb();
        for step in 1..=steps {
            let time = T::of(step as f64 / steps as f64);
            let after = part.moved_to(motion.advance(part.pose, time)).aabb();
            self.tree.for_each_overlap(padded(before.union(&after).grown(sagitta)), |index| {
                let [a, b] =
                    [*part, self.parts[index].convex()].map(|c| Placed(ShapeRef::Convex(c)));
                let limit = first.map_or(T::ONE, |first| first.fraction);
                if let Some(hit) = time_of_impact(a, motion, b, Motion::STILL, limit) {
                    *first =
                        Some(Collision { obstacle: self.obstacles[index], fraction: hit.time });
                }
            });
            if first.is_some_and(|first| first.fraction <= time) {
                return;
            }
            before = after;
        }
    }
}
