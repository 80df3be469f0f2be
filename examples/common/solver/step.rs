//! How a frame is divided, and how soft the constraints are.

use std::f32::consts::TAU;

pub const TIME_STEP: f32 = 1.0 / 60.0;
pub const SUBSTEPS: usize = 4;
pub const SUBSTEP: f32 = TIME_STEP / SUBSTEPS as f32;

/// The spring that corrects errors of position: radians a second, and its damping ratio.
const OMEGA: f32 = TAU * 60.0;
const DAMPING: f32 = 5.0;
/// The speed at which the spring corrects each metre of error.
pub const PUSH_RATE: f32 = OMEGA / (2.0 * DAMPING + SUBSTEP * OMEGA);
/// The share of an impulse that the spring gives way to.
pub const SOFTNESS: f32 = 1.0 / (1.0 + SUBSTEP * OMEGA * (2.0 * DAMPING + SUBSTEP * OMEGA));
const GREATEST_PUSH_SPEED: f32 = 3.0;

/// One visit to every constraint.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// Applies the impulses of the last substep again.
    WarmStart,
    /// Pushes bodies to where they should be.
    Push,
    /// Takes away the speed which that gave them.
    Relax,
}

impl Pass {
    /// The next total impulse of a constraint that keeps a `gap` from going below zero. `speed` is
    /// how fast the gap grows, and `mass` the impulse that changes that by 1.
    pub fn keep_apart(self, impulse: f32, gap: f32, speed: f32, mass: f32) -> f32 {
        let (bias, softness) = match self {
            _ if gap > 0.0 => (gap / SUBSTEP, 0.0),
            Self::Push => ((gap * PUSH_RATE).max(-GREATEST_PUSH_SPEED), SOFTNESS),
            _ => (0.0, 0.0),
        };
        ((impulse - mass * (speed + bias)) * (1.0 - softness)).max(0.0)
    }
}
