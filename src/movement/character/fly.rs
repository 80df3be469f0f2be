//! Moving through the air, which is all that a character with no up does.

use super::result::Response;
use super::stepper::{Floor, Stepper};
use crate::Error;
use crate::math::{Real, Vec2};
use crate::movement::course::{Barrier, Course};
use crate::movement::hit::SurfaceHit;
use crate::movement::upright::Upright;

/// How far a normal must point up for its surface to be a slope and not a sheer wall, whose normal
/// may be off by a smooth shape's error.
const LEANING: f64 = 1e-3;

/// The most nudges in one flight. In a gap that is blocked just inside, each may undo the last.
const MAX_NUDGES: usize = 8;

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// Flies until the time is up or it lands, and returns the floor if there is one.
    pub(super) fn fly(&mut self) -> Result<Option<Floor<'w, T>>, Error> {
        let upright = self.upright();
        // Against a slope the character moves along it, while its velocity stays as the game needs it.
        let mut course = Course::new(self.velocity, self.time);
        let (mut last, mut has_touched) = (None::<SurfaceHit<'w, T>>, false);
        let mut nudges_left = MAX_NUDGES;
        while course.velocity != Vec2::ZERO && course.time > T::ZERO {
            let motion = course.velocity;
            self.heading = course.offset();
            let Some(hit) = course.advance(self.mover, Course::cast) else { break };
            (self.heading, self.time) = (Vec2::ZERO, course.time);
            last = last.filter(|_| hit.time == T::ZERO);
            let response = self.response(&hit);
            if response == Response::Slide
                && nudges_left > 0
                && let Some(onward) = self.nudge(&hit, last.as_ref(), motion)
            {
                (course, last) = (Course::new(onward, self.time), None);
                nudges_left -= 1;
                continue;
            }

            self.record(&hit);
            let (floor, barrier) =
                (Floor::new(hit, self.mover.position()), Barrier::still(hit.normal));
            let is_floor = upright.is_some_and(|upright| upright.is_walkable(hit.normal));
            match (response, upright) {
                (Response::Stop, _) => {
                    (self.velocity, self.time) = (Vec2::ZERO, T::ZERO);
                    return Ok(is_floor.then_some(floor));
                }
                (Response::Bounce(restitution), _) if restitution != T::ZERO => {
                    self.bounce(motion, hit.normal, restitution)?;
                    (course, last) = (Course::new(self.velocity, self.time), None);
                    continue;
                }
                // A jump that runs into rising ground lands there. One that clips a corner goes on.
                (_, Some(upright))
                    if is_floor && (!self.is_rising(upright) || hit.face().is_some()) =>
                {
                    self.velocity = upright.level(self.velocity);
                    return Ok(Some(floor));
                }
                (_, Some(upright)) if hit.normal.dot(upright.up) > T::of(LEANING) => {
                    course.turn(barrier, self.along_slope(upright, hit.normal, motion));
                    if course.velocity == Vec2::ZERO && last.is_some() {
                        self.velocity = Vec2::ZERO;
                    }
                }
                _ => {
                    course.deflect(barrier);
                    self.velocity = course.velocity;
                }
            }
            (last, has_touched) = (Some(hit), true);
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
