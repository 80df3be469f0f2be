//! What a sampling planner asks: is this pose free, how free, and is the way there free too.

use alloc::vec::Vec;

use nalgebra::{Point2, Vector2};

use super::scene::padded;
use super::{Robot, Scene};
use crate::compiled::compile_once;
use crate::convex::Convex;
use crate::math::{Pose, Real, Vec2, tolerance};
use crate::query::{self, Motion};
use crate::shape::{Placed, ShapeRef};

compile_once!(Scene::<T>::collides);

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
    /// The gap. In a collision it is minus the greatest depth of a convex part of the robot in an
    /// obstacle, or in one of the parts that a `Polygon` or a `Compound` lists.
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
    pub fn clearance(&self, robot: &Robot<T>, pose: Pose<T>) -> Option<Clearance<T>> {
        let (mut nearest, mut least) = (None::<Clearance<T>>, T::INFINITY);
        for probe in robot.parts_at(pose.0) {
            let mut asked = Vec::new();
            least = self.tree.least_distance(padded(probe.aabb()), least, |part, limit| {
                let contact_with = |target, margin| query::contact(placed(probe), target, margin);
                let (own, seam) = (placed(self.parts[part].convex()), self.parts[part].seam);
                let mut contact = contact_with(own, limit.vmax(seam));
                if contact.is_some_and(|contact| contact.distance <= seam)
                    && self.whole_of(part).is_some_and(|whole| !whole.shows_parts())
                {
                    contact = self
                        .target(part, &mut asked)
                        .and_then(|whole| contact_with(whole, T::INFINITY));
                }
                let Some(contact) = contact else { return T::INFINITY };
                if nearest.is_none_or(|nearest| contact.distance < nearest.distance) {
                    nearest = Some(Clearance {
                        obstacle: self.obstacles[part],
                        distance: contact.distance,
                        normal: contact.normal,
                        on_robot: contact.point_a,
                        on_obstacle: contact.point_b,
                    });
                }
                contact.distance
            });
        }
        nearest
    }

    /// The shape to ask in a part's place: its whole obstacle, unless that is among those `asked`.
    fn target(&self, part: usize, asked: &mut Vec<usize>) -> Option<Placed<'_, T>> {
        let Some(whole) = self.whole_of(part) else {
            return Some(placed(self.parts[part].convex()));
        };
        let place = asked.binary_search(&self.obstacles[part]).err()?;
        asked.insert(place, self.obstacles[part]);
        Some(whole.placed())
    }

    /// The first collision on the way from one pose to another; `None` if the whole way is free.
    ///
    /// The reference point moves in a straight line while the robot turns the shorter way round,
    /// both at a steady rate. No obstacle is too thin to be found. A motion that comes within
    /// rounding of one, or stays too near for too long to be proved free, may count as colliding.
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

        let (mut before, mut asked) = (part.aabb(), Vec::new());
        for step in 1..=steps {
            let time = T::of(step as f64 / steps as f64);
            let after = part.moved_to(motion.advance(part.pose, time)).aabb();
            self.tree.for_each_overlap(padded(before.union(&after).grown(sagitta)), |index| {
                let Some(target) = self.target(index, &mut asked) else { return };
                let limit = first.map_or(T::ONE, |first| first.fraction);
                if let Some(hit) =
                    query::time_of_impact(placed(*part), motion, target, Motion::STILL, limit)
                {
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

fn placed<T: Real>(convex: Convex<'_, T>) -> Placed<'_, T> {
    Placed(ShapeRef::Convex(convex))
}
