//! The motion of one body. An *arm* is the offset of a point from the centre of mass.

use narrowphase::MassProperties;
use narrowphase::prelude::*;

use super::step::{SUBSTEP, TIME_STEP};

/// A body is slow below this speed, in metres or radians a second.
const SLOW: f32 = 0.08;
/// Contact points are found once a frame, and would be of no use to a body that turned faster.
const GREATEST_SPIN: f32 = std::f32::consts::FRAC_PI_4 / TIME_STEP;

pub struct RigidBody {
    pub pose: Pose<f32>,
    /// The centre of mass, in the body's frame.
    local_center: Point2<f32>,
    pub velocity: Vector2<f32>,
    pub spin: f32,
    /// How far it has moved and turned since the contacts were found.
    pub shift: Vector2<f32>,
    pub turn: f32,
    pub inverse_mass: f32,
    pub inverse_inertia: f32,
    /// For how many seconds it has been slow.
    pub slow_time: f32,
    pub is_in_island: bool,
    /// Indices into the solver's hinges.
    pub hinges: Vec<usize>,
}

/// The vector turned a quarter to the left.
pub fn left(vector: Vector2<f32>) -> Vector2<f32> {
    Vector2::new(-vector.y, vector.x)
}

impl RigidBody {
    /// A body without mass never moves.
    pub fn new(pose: Pose<f32>, mass: MassProperties<f32>, velocity: Vector2<f32>) -> Self {
        let inverse = |value: f32| if value > 0.0 { value.recip() } else { 0.0 };
        Self {
            pose,
            local_center: mass.centroid,
            velocity,
            spin: 0.0,
            shift: Vector2::zeros(),
            turn: 0.0,
            inverse_mass: inverse(mass.mass()),
            inverse_inertia: inverse(mass.inertia),
            slow_time: 0.0,
            is_in_island: false,
            hinges: Vec::new(),
        }
    }

    pub fn is_dynamic(&self) -> bool {
        self.inverse_mass > 0.0
    }

    /// The centre of mass, in the world.
    pub fn center(&self) -> Point2<f32> {
        self.pose.transform_point(self.local_center)
    }

    pub fn velocity_at(&self, arm: Vector2<f32>) -> Vector2<f32> {
        self.velocity + left(arm) * self.spin
    }

    pub fn shift_at(&self, arm: Vector2<f32>) -> Vector2<f32> {
        self.shift + left(arm) * self.turn
    }

    /// The speed that a unit impulse along `direction` gives the point at `arm`.
    pub fn inverse_mass_at(&self, arm: Vector2<f32>, direction: Vector2<f32>) -> f32 {
        self.inverse_mass + self.inverse_inertia * arm.perp(&direction).powi(2)
    }

    pub fn push(&mut self, arm: Vector2<f32>, impulse: Vector2<f32>) {
        self.velocity += impulse * self.inverse_mass;
        self.spin += self.inverse_inertia * arm.perp(&impulse);
    }

    /// Adds the body to the island that is being built, unless it is in one or never moves.
    pub fn join(&mut self, handle: BodyHandle, island: &mut Vec<BodyHandle>) {
        if self.is_dynamic() && !std::mem::replace(&mut self.is_in_island, true) {
            island.push(handle);
        }
    }

    /// Moves on by one substep.
    pub fn integrate(&mut self) {
        self.spin = self.spin.clamp(-GREATEST_SPIN, GREATEST_SPIN);
        self.shift += self.velocity * SUBSTEP;
        self.turn += self.spin * SUBSTEP;
    }

    /// Ends a frame with a `fraction` of its move, and returns the new pose.
    pub fn advance(&mut self, fraction: f32) -> Result<Pose<f32>, Error> {
        let motion = Motion::new(self.shift, self.turn)?.about(self.local_center)?;
        self.pose = motion.pose_at(self.pose, fraction)?;
        (self.shift, self.turn) = (Vector2::zeros(), 0.0);
        let is_slow = self.velocity.norm().max(self.spin.abs()) < SLOW;
        self.slow_time = if is_slow { self.slow_time + TIME_STEP } else { 0.0 };
        Ok(self.pose)
    }

    /// For falling asleep.
    pub fn stop(&mut self) {
        (self.velocity, self.spin, self.slow_time) = (Vector2::zeros(), 0.0, 0.0);
    }
}
