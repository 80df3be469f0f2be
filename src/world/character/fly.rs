//! Moving through the air, which is all that a character with no up does.

use super::Response;
use super::stepper::Stepper;
use super::walk::Floor;
use crate::Error;
use crate::math::{Real, Vec2};
use crate::world::mover::{Touch, Upright};
use crate::world::slide::slid;

/// How far a normal must point up for its surface to be a slope and not a sheer wall.
const LEANING: f64 = 1e-3;

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// Flies until the time is up or it lands, and returns the floor if there is one.
    pub(super) fn fly(&mut self) -> Result<Option<Floor<'w, T>>, Error> {
        let upright = self.mover.rules.upright;
        // Against a slope the character moves along it, while its velocity stays as the game needs it.
        let (mut motion, mut wanted) = (self.velocity, self.velocity);
        let (mut last, mut has_touched) = (None::<Touch<'w, T>>, false);
        while motion != Vec2::ZERO && self.may_move() {
            let sweep = self.mover.sweep(self.mover.position, motion * self.time);
            let Some(touch) = self.advance(&sweep) else {
                self.time = T::ZERO;
                break;
            };
            self.time *= T::ONE - touch.time;
            last = last.filter(|_| touch.time == T::ZERO);
            let response = self.response(&touch);
            let is_floor = upright.is_some_and(|upright| upright.is_walkable(touch.normal));
            if response == Response::Slide
                && let Some(onward) = self.nudge(&touch, last.as_ref(), motion)
            {
                (motion, last) = (onward, None);
                continue;
            }

            self.record(&touch);
            let floor = Floor::new(touch, self.mover.position);
            match (response, upright) {
                (Response::Stop, _) => {
                    (self.velocity, self.time) = (Vec2::ZERO, T::ZERO);
                    return Ok(is_floor.then_some(floor));
                }
                (Response::Bounce(restitution), _) if restitution != T::ZERO => {
                    self.bounce(motion, touch.normal, restitution)?;
                    (motion, wanted, last) = (self.velocity, self.velocity, None);
                    continue;
                }
                (_, Some(upright)) if is_floor && !self.is_rising(upright) => {
                    self.velocity = upright.level(self.velocity);
                    return Ok(Some(floor));
                }
                (_, Some(upright)) if touch.normal.dot(upright.up) > T::of(LEANING) => {
                    motion = self.along_slope(upright, touch.normal, motion);
                    if last.is_some_and(|other| {
                        slid(motion, touch.normal, Some(other.normal), motion) == Vec2::ZERO
                    }) {
                        (motion, self.velocity) = (Vec2::ZERO, Vec2::ZERO);
                    }
                }
                _ => {
                    motion = slid(motion, touch.normal, last.map(|other| other.normal), wanted);
                    self.velocity = motion;
                }
            }
            (last, has_touched) = (Some(touch), true);
        }

        self.time = T::ZERO;
        let Some(upright) = upright else { return Ok(None) };
        // It may have been wedged, or have come to rest on a floor without running into it.
        if self.is_rising(upright) || !has_touched && self.velocity.dot(upright.up) < T::ZERO {
            return Ok(None);
        }
        let floor = self.settle(upright, false, T::ZERO);
        if floor.is_some() {
            self.velocity = upright.level(self.velocity);
        }
        Ok(floor)
    }

    /// The motion along a slope that it cannot land on: one that is too steep, or that it meets on
    /// the way up. The velocity keeps its rise or its fall, so that pressing on gains no height.
    fn along_slope(&mut self, upright: Upright<T>, normal: Vec2<T>, motion: Vec2<T>) -> Vec2<T> {
        let (up, lean) = (upright.up, upright.up.cross(normal));
        let uphill = normal.right() * T::ONE.vcopysign(lean);
        if upright.is_walkable(normal) {
            return uphill * uphill.dot(motion);
        }
        let (rise, run) = (up.dot(self.velocity), upright.level(self.velocity));
        if rise > T::ZERO {
            let motion = uphill * (rise / lean.vabs()).vmin(uphill.dot(motion));
            self.velocity = up * rise + upright.level(motion);
            return motion;
        }
        if run.dot(normal) < T::ZERO {
            self.velocity = up * rise;
        }
        uphill * uphill.dot(self.velocity)
    }
}
