//! The force between two grains. Without friction and damping, each law is the gradient of an energy.

use narrowphase::prelude::*;

use crate::grain::{Grain, left};

/// The energy of a contact with a curved grain is half this times the square of its depth.
const DEPTH_STIFFNESS: f64 = 4e3;
/// That of two polygons is this times the area that they share, to the power 1.5. Their depth will not do,
/// since its gradient jumps when another side becomes the nearest.
const AREA_STIFFNESS: f64 = 2e3;
/// The stiffness of the spring that holds a contact until it slips.
const SHEAR_STIFFNESS: f64 = 2e3;

/// What takes energy out.
#[derive(Clone, Copy, Default)]
pub struct Losses {
    /// Coulomb's coefficient.
    pub friction: f64,
    /// The share by which the normal force grows for each unit of closing speed.
    pub damping: f64,
}

/// What a pair of grains keeps for as long as their boxes meet.
#[derive(Clone, Default)]
pub struct Pair {
    pub manifolds: Manifolds<f64>,
    /// How far the friction spring is stretched.
    pub stretch: f64,
    /// The normal force of the last step.
    pub load: f64,
}

/// A grain, and where the other of its pair sees it.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub grain: &'a Grain,
    pub pose: Pose<f64>,
}

impl<'a> Side<'a> {
    pub fn placed(self) -> Placed<'a, f64> {
        self.grain.shape.at(self.pose)
    }
}

/// What `a` does to `b`.
pub struct Push {
    pub force: Vector2<f64>,
    /// About the centre of `b`.
    pub torque: f64,
    pub energy: f64,
    /// From the centre of `b` to the middle of the contact.
    arm: Vector2<f64>,
}

impl Pair {
    /// The push after a step of this length. The manifolds must be up to date.
    pub fn push(&mut self, [a, b]: [Side; 2], losses: Losses, time: f64) -> Option<Push> {
        let Some(elastic) = self.elastic_push([a, b]) else {
            (self.stretch, self.load) = (0.0, 0.0);
            return None;
        };
        let (arm, normal) = (elastic.arm, elastic.force.normalize());
        let between = b.pose.translation() - a.pose.translation();
        let velocity = b.grain.velocity_at(arm) - a.grain.velocity_at(arm + between);
        let gain = (1.0 - losses.damping * velocity.dot(&normal)).max(0.0);
        self.load = gain * elastic.force.norm();

        let longest = losses.friction * self.load / SHEAR_STIFFNESS;
        self.stretch = (self.stretch + normal.perp(&velocity) * time).clamp(-longest, longest);
        let friction = left(normal) * (-SHEAR_STIFFNESS * self.stretch);
        Some(Push {
            force: elastic.force * gain + friction,
            torque: elastic.torque * gain + arm.perp(&friction),
            energy: elastic.energy + 0.5 * SHEAR_STIFFNESS * self.stretch * self.stretch,
            arm,
        })
    }

    fn elastic_push(&self, [a, b]: [Side; 2]) -> Option<Push> {
        let manifold = self.manifolds.first().filter(|it| it.separation() < 0.0)?;
        if a.grain.is_polygon() && b.grain.is_polygon() {
            let overlap = query::overlap(a.placed(), b.placed())?;
            let pressure = 1.5 * AREA_STIFFNESS * overlap.area.sqrt();
            return Some(Push {
                force: overlap.gradient * -pressure,
                torque: overlap.angular_gradient * -pressure,
                energy: AREA_STIFFNESS * overlap.area.powf(1.5),
                arm: overlap.centroid.coords - b.pose.translation(),
            });
        }
        // A curved grain touches at one point.
        let (point, normal) = (manifold.points()[0], manifold.normal());
        let force = normal * (-DEPTH_STIFFNESS * point.separation);
        let arm = point.offset_b - normal * (0.5 * point.separation);
        let energy = 0.5 * DEPTH_STIFFNESS * point.separation * point.separation;
        Some(Push { force, torque: arm.perp(&force), energy, arm })
    }
}
