//! The continuous checks: from one pose to another, and along lines and arcs.

use core::f64::consts::TAU;

use nalgebra::{Point2, Vector2};

use super::sweep::Sweep;
use super::{Leg, Robot, Scene};
use crate::math::{Lanes, Pose, Real, Transform, Vec2, tolerance};
use crate::query::Motion;

/// An arc is flat if its radius is this many times its length and the robot's reach together.
const FLAT_ARC: f64 = 8.0;

/// The most chords that stand in for a flat arc.
const MAX_CHORDS: f64 = 32.0;

/// Where a motion first meets an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collision<T: Real> {
    /// The number of the obstacle.
    pub obstacle: usize,
    /// The index of the leg in its path; 0 for a motion from pose to pose.
    pub leg: usize,
    /// How much of the motion or the leg is free, from 0 to 1. It is never too large.
    pub fraction: T,
    /// The robot's pose at that fraction.
    pub pose: Pose<T>,
    /// The point of the obstacle's surface that the robot meets, in the world. If the robot starts
    /// inside the obstacle, this and the normal are those of its [`Clearance`](super::Clearance).
    pub point: Point2<T>,
    /// The unit vector from the robot toward the obstacle, in the world.
    pub normal: Vector2<T>,
}

impl<T: Real> Scene<T> {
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
        let velocity = to.0.translation - from.0.translation;
        let motion = Motion { velocity, angular_velocity: from.angle_to(to), ..Motion::STILL };
        self.sweep(robot, &Sweep { start: from.0, end: to.0, motion, padding: T::ZERO })
    }

    /// As [`first_collision`](Self::first_collision), along a path of lines and arcs from `start`.
    ///
    /// Each leg sets out where the one before it ends. A path with no legs checks `start` alone.
    ///
    /// ```
    /// use narrowphase::planning::{Leg, Robot, Scene};
    /// use narrowphase::prelude::*;
    ///
    /// let post = Scene::new([(Circle::new(0.1)?, Pose::new([3.0, 2.0], 0.0)?)])?;
    /// let robot = Robot::new(Circle::new(0.3)?)?;
    /// let u_turn = [Leg::line(1.0)?, Leg::arc(6.28, 0.5)?];
    /// let collision = post.first_collision_along(&robot, Pose::IDENTITY, &u_turn).unwrap();
    /// assert_eq!(collision.leg, 1);
    /// assert!((0.43..0.44).contains(&collision.fraction));
    /// # Ok::<(), Error>(())
    /// ```
    #[inline(never)]
    pub fn first_collision_along(
        &self,
        robot: &Robot<T>,
        start: Pose<T>,
        path: &[Leg<T>],
    ) -> Option<Collision<T>> {
        if path.is_empty() {
            return self.first_collision(robot, start, start);
        }
        let mut end = start.0;
        path.iter().enumerate().find_map(|(index, leg)| {
            let start = end;
            end = leg.advance(start, 1.0);
            let found = self.sweep_leg(robot, leg, [start, end])?;
            let pose = Pose(leg.advance(start, found.fraction.widen()));
            Some(Collision { leg: index, pose, ..found })
        })
    }

    /// An arc is a turn about its centre. The centre of a flat one is too far away to be precise, so
    /// the robot follows chords instead, grown by the most that the arc strays from them.
    fn sweep_leg(
        &self,
        robot: &Robot<T>,
        leg: &Leg<T>,
        [start, end]: [Transform<T>; 2],
    ) -> Option<Collision<T>> {
        let (length, angle) = (leg.length().widen(), leg.angle().widen());
        let reach = robot.parts.iter().map(|own| own.part.scale()).fold(T::ZERO, T::vmax).widen();
        let (radius, sagitta) = (length / angle, (length * angle).abs() / 8.0);
        let rounding = |scale: f64| tolerance::CERTAIN * T::PRECISION * scale;
        let is_flat = angle == 0.0
            || (radius.abs() > FLAT_ARC * (length.abs() + reach)
                && sagitta < rounding(radius.abs()) * MAX_CHORDS * MAX_CHORDS);
        if !is_flat {
            // After one lap there is nothing new to meet.
            let share = (TAU / angle.abs()).vmin(1.0);
            let (angular_velocity, center) = (T::of(angle * share), Vec2::new(0.0, radius).cast());
            let motion = Motion { angular_velocity, center, ..Motion::STILL };
            let end = if share < 1.0 { start } else { end };
            let found = self.sweep(robot, &Sweep { start, end, motion, padding: T::ZERO })?;
            return Some(Collision { fraction: T::of(found.fraction.widen() * share), ..found });
        }
        let scale = length.abs() + reach + start.translation.taxicab_length().widen();
        let count = libm::ceil((sagitta / rounding(scale)).vsqrt()).vclamp(1.0, MAX_CHORDS);
        (0..count as u32).map(f64::from).find_map(|chord| {
            let [from, to] = [chord, chord + 1.0].map(|end| leg.advance(start, end / count));
            let (velocity, angular_velocity) =
                (to.translation - from.translation, T::of(angle / count));
            let motion = Motion { velocity, angular_velocity, ..Motion::STILL };
            let padding = T::of(sagitta / (count * count));
            let found = self.sweep(robot, &Sweep { start: from, end: to, motion, padding })?;
            Some(Collision { fraction: T::of((chord + found.fraction.widen()) / count), ..found })
        })
    }
}
