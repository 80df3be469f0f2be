//! A joint that pins two bodies together at a point, with friction and limits on their turning.

use std::ops::RangeInclusive;

use narrowphase::nalgebra::{Matrix2, UnitComplex};
use narrowphase::prelude::*;

use super::body::{RigidBody, left};
use super::step::{PUSH_RATE, Pass, SOFTNESS, SUBSTEP};

/// The greatest angular acceleration that friction gives, in radians a second squared.
const FRICTION: f32 = 30.0;

pub struct Hinge {
    pub bodies: [BodyHandle; 2],
    /// The pin, in the frame of each body. Both poses had no rotation in the world at the start.
    anchors: [Pose<f32>; 2],
    limits: RangeInclusive<f32>,
    /// What it pushed and twisted `b` with in the last substep.
    pin_impulse: Vector2<f32>,
    friction_impulse: f32,
    limit_impulses: [f32; 2],
}

impl Hinge {
    pub fn new(
        handles: [BodyHandle; 2],
        bodies: [&RigidBody; 2],
        point: Point2<f32>,
        limits: RangeInclusive<f32>,
    ) -> Result<Self, Error> {
        let pin = Pose::from_translation(point)?;
        Ok(Self {
            bodies: handles,
            anchors: [pin.relative_to(bodies[0].pose)?, pin.relative_to(bodies[1].pose)?],
            limits,
            pin_impulse: Vector2::zeros(),
            friction_impulse: 0.0,
            limit_impulses: [0.0; 2],
        })
    }

    /// How far apart the two ends of the pin are.
    pub fn gap(&self, [a, b]: [&RigidBody; 2]) -> f32 {
        let [end_a, end_b] = [End::of(a, self.anchors[0]), End::of(b, self.anchors[1])];
        (end_b.point - end_a.point).norm()
    }

    pub fn solve(&mut self, [a, b]: [&mut RigidBody; 2], pass: Pass) {
        let [end_a, end_b] = [End::of(a, self.anchors[0]), End::of(b, self.anchors[1])];
        let mut impulse = self.pin_impulse;
        if pass == Pass::WarmStart {
            twist([a, b], self.friction_impulse + self.limit_impulses[0] - self.limit_impulses[1]);
        } else {
            self.solve_turning([a, b], end_a.rotation.angle_to(&end_b.rotation), pass);
            let (rate, softness) =
                if pass == Pass::Push { (PUSH_RATE, SOFTNESS) } else { (0.0, 0.0) };
            let slip = b.velocity_at(end_b.arm) - a.velocity_at(end_a.arm);
            let error = slip + (end_b.point - end_a.point) * rate;
            let mass = (end_a.inverse_mass + end_b.inverse_mass).try_inverse().unwrap_or_default();
            let total = (self.pin_impulse - mass * error) * (1.0 - softness);
            (impulse, self.pin_impulse) = (total - self.pin_impulse, total);
        }
        a.push(end_a.arm, -impulse);
        b.push(end_b.arm, impulse);
    }

    fn solve_turning(&mut self, [a, b]: [&mut RigidBody; 2], angle: f32, pass: Pass) {
        let inertia = (a.inverse_inertia + b.inverse_inertia).recip();
        let grip = FRICTION * inertia * SUBSTEP;
        let drag = (self.friction_impulse - inertia * (b.spin - a.spin)).clamp(-grip, grip);
        twist([a, b], drag - std::mem::replace(&mut self.friction_impulse, drag));

        let sides = [(1.0, angle - self.limits.start()), (-1.0, self.limits.end() - angle)];
        for ((sign, gap), impulse) in sides.into_iter().zip(&mut self.limit_impulses) {
            let total = pass.keep_apart(*impulse, gap, sign * (b.spin - a.spin), inertia);
            twist([a, b], sign * (total - std::mem::replace(impulse, total)));
        }
    }
}

fn twist([a, b]: [&mut RigidBody; 2], impulse: f32) {
    a.spin -= a.inverse_inertia * impulse;
    b.spin += b.inverse_inertia * impulse;
}

/// One body's end of the pin, as it is partway through a frame.
struct End {
    point: Point2<f32>,
    arm: Vector2<f32>,
    rotation: UnitComplex<f32>,
    /// Takes an impulse at the pin to the velocity that it gives there.
    inverse_mass: Matrix2<f32>,
}

impl End {
    fn of(body: &RigidBody, anchor: Pose<f32>) -> Self {
        let (center, turn) = (body.center(), UnitComplex::new(body.turn));
        let arm = turn * (body.pose.transform_point(anchor.translation()) - center);
        let axis = body.pose.transform_vector([anchor.cos(), anchor.sin()]);
        Self {
            point: center + body.shift + arm,
            arm,
            rotation: turn * UnitComplex::from_cos_sin_unchecked(axis.x, axis.y),
            inverse_mass: Matrix2::identity() * body.inverse_mass
                + left(arm) * left(arm).transpose() * body.inverse_inertia,
        }
    }
}
