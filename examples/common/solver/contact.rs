//! Contact points, which keep bodies apart and resist their sliding.

use narrowphase::prelude::*;
use narrowphase::world::ContactPair;

use super::body::{RigidBody, left};
use super::step::Pass;

/// What a contact point pushed with in the last substep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Impulses {
    normal: f32,
    tangent: f32,
}

/// One contact point, ready to be solved.
pub struct Constraint {
    pub key: ContactKey,
    pub bodies: [BodyHandle; 2],
    pub impulses: Impulses,
    arm_a: Vector2<f32>,
    arm_b: Vector2<f32>,
    normal: Vector2<f32>,
    separation: f32,
    normal_mass: f32,
    tangent_mass: f32,
}

impl Constraint {
    /// One for each point of a pair, in order. `origins` are those of its colliders, and `owners`
    /// their bodies.
    pub fn of_pair(
        pair: ContactPair<f32, Impulses>,
        origins: [Point2<f32>; 2],
        owners: [BodyHandle; 2],
        bodies: &[RigidBody],
    ) -> impl Iterator<Item = Self> {
        let [a, b] = owners.map(|owner| &bodies[owner.index()]);
        let [to_a, to_b] = [origins[0] - a.center(), origins[1] - b.center()];
        pair.manifolds.iter().flat_map(move |manifold| {
            let normal = manifold.normal();
            manifold.points().iter().map(move |point| {
                let (arm_a, arm_b) = (to_a + point.offset_a, to_b + point.offset_b);
                let mass = |along| {
                    (a.inverse_mass_at(arm_a, along) + b.inverse_mass_at(arm_b, along)).recip()
                };
                Self {
                    key: pair.key(),
                    bodies: owners,
                    impulses: point.data,
                    arm_a,
                    arm_b,
                    normal,
                    separation: point.separation,
                    normal_mass: mass(normal),
                    tangent_mass: mass(left(normal)),
                }
            })
        })
    }

    pub fn solve(&mut self, [a, b]: [&mut RigidBody; 2], pass: Pass, friction: f32) {
        let (old, tangent) = (self.impulses, left(self.normal));
        if pass == Pass::WarmStart {
            return self.apply([a, b], self.normal * old.normal + tangent * old.tangent);
        }
        let moved = b.shift_at(self.arm_b) - a.shift_at(self.arm_a);
        let gap = self.separation + moved.dot(&self.normal);
        let speed = (b.velocity_at(self.arm_b) - a.velocity_at(self.arm_a)).dot(&self.normal);
        let normal = pass.keep_apart(old.normal, gap, speed, self.normal_mass);
        self.apply([a, b], self.normal * (normal - old.normal));

        let slip = (b.velocity_at(self.arm_b) - a.velocity_at(self.arm_a)).dot(&tangent);
        let grip = friction * normal;
        let drag = (old.tangent - self.tangent_mass * slip).clamp(-grip, grip);
        self.apply([a, b], tangent * (drag - old.tangent));
        self.impulses = Impulses { normal, tangent: drag };
    }

    fn apply(&self, [a, b]: [&mut RigidBody; 2], impulse: Vector2<f32>) {
        a.push(self.arm_a, -impulse);
        b.push(self.arm_b, impulse);
    }
}
