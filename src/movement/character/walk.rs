//! Moving along the ground: slopes, steps up, and snapping down.

use super::result::Response;
use super::stepper::{Floor, SKEW, Stepper};
use crate::Error;
use crate::math::{Real, Vec2};
use crate::movement::hit::{Spot, SurfaceHit};
use crate::movement::trial::TrialMove;
use crate::movement::upright::Upright;

/// The most strides that a walk is cut into. A faster one takes longer strides, and reaches farther down.
const MAX_STRIDES: f64 = 16.0;
/// How far a normal may point up for its surface to be a sheer riser, which the shape cannot lean on.
const SHEER: f64 = 0.1;

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// Walks until the time is up, and keeps `floor` up to date. Returns false if it leaves the ground first.
    pub(super) fn walk(
        &mut self,
        upright: Upright<T>,
        floor: &mut Floor<'w, T>,
    ) -> Result<bool, Error> {
        let (up, duration) = (upright.up, self.time);
        let (run, leftward) = (upright.level(self.velocity), up.cross(self.velocity));
        let leftward = if leftward.vabs() > T::of(SKEW) * self.velocity.taxicab_length() {
            leftward
        } else {
            T::ZERO
        };
        // Within this stride, no walkable ground falls away by more than the snap distance.
        let short_stride = match self.snap_distance > T::ZERO {
            true => self.snap_distance * self.character.slope.cos.vmin(T::HALF.vsqrt()),
            false => T::INFINITY,
        };

        // A stride that ends over ground too steep to stand on is taken back, and tried at half its length.
        let mut shortened = None::<T>;
        while self.time > T::ZERO && self.mover.may_move() {
            let foot = Spot::of(&floor.hit);
            self.mover.one_way.foot = Some(foot);
            let leftward = leftward + self.belt_speed(foot)?;
            let (speed, sense) = (leftward.vabs(), T::ONE.vcopysign(leftward));
            let normal = if floor.is_perch { up } else { floor.hit.normal };
            let (start, ahead, forward) =
                (self.mover.position(), normal.left() * sense, up.left() * sense);
            let (time, usual) =
                (self.time, short_stride.vmax(speed * duration / T::of(MAX_STRIDES)));
            let length = (speed * time).vmin(shortened.unwrap_or(usual));
            let room = if floor.is_perch { T::ZERO } else { floor.hit.room - length };
            if speed == T::ZERO {
                break;
            } else if (room + length) * normal.dot(up) - length <= self.nudge_distance()
                && self.enter_hole(&floor.hit, up, forward * speed, length)
            {
                let Some(bottom) = self.settle(upright, true, T::ZERO) else { return Ok(false) };
                *floor = bottom;
                continue;
            }

            let obstacle = self.advance(&self.mover.trial(start, ahead * length));
            let fraction = obstacle.as_ref().map_or(T::ONE, |hit| hit.time);
            self.spend(length * fraction, speed);
            if obstacle.is_none() && room > T::ZERO {
                // The stride was along one flat side, so the floor is still there.
                (floor.hit.point, floor.hit.room) = (floor.hit.point + ahead * length, room);
                continue;
            }
            let Some(hit) = obstacle.filter(|_| fraction == T::ZERO) else {
                // A stride may overshoot a crest, so an obstacle counts only if met from the ground.
                let climbed = up.dot(self.mover.position() - start).vmax(T::ZERO);
                let overshoot = self.snap_distance * (length / short_stride - T::ONE).vmax(T::ZERO);
                // Level ground is most likely still there, which the shortest of casts shows.
                let resting = (normal == up).then(|| self.rest(upright)).flatten();
                if let Some(next) =
                    resting.or_else(|| self.settle(upright, true, climbed + overshoot))
                {
                    *floor = next;
                    continue;
                }
                let Some(slope) = self.steep_rise(upright, climbed, forward) else {
                    return Ok(false);
                };
                self.mover.move_to(start);
                if length * fraction > self.mover.body.skin {
                    (self.time, shortened) = (time, Some(length * fraction * T::HALF));
                    continue;
                }
                self.record(&slope);
                self.velocity = Vec2::ZERO;
                return Ok(true);
            };

            let response = self.response(&hit);
            if response == Response::Slide {
                if upright.is_walkable(hit.normal) && hit.normal != normal {
                    *floor = Floor::new(hit, start);
                    continue;
                } else if let Some(next) = self.step_up(upright, floor, &hit, forward, length) {
                    self.spend(forward.dot(next.position - start), speed);
                    *floor = next;
                    continue;
                } else if [ahead, forward]
                    .iter()
                    .any(|&axis| self.duck(&hit, &floor.hit, axis * speed, length))
                {
                    let Some(next) = self.settle(upright, true, T::ZERO) else { return Ok(false) };
                    *floor = next;
                    continue;
                }
            }
            self.record(&hit);
            if let Response::Bounce(restitution) = response {
                self.bounce(run, hit.normal, restitution)?;
                return Ok(false);
            }
            self.velocity = Vec2::ZERO;
            return Ok(true);
        }
        self.velocity = run;
        Ok(true)
    }

    /// The slope under a stride that has found no floor, if that goes on rising. Where ground grows steeper
    /// little by little, a stride ends over a piece that is too steep without running into it.
    fn steep_rise(
        &self,
        upright: Upright<T>,
        climbed: T,
        forward: Vec2<T>,
    ) -> Option<SurfaceHit<'w, T>> {
        let fall =
            self.mover.trial(self.mover.position(), upright.up * -(climbed + self.mover.body.skin));
        self.mover
            .cast(&fall)
            .filter(|it| climbed > self.mover.body.tolerance && it.normal.dot(forward) < T::ZERO)
    }

    /// Climbs a riser by going up, forward by about `length`, and down.
    fn step_up(
        &mut self,
        upright: Upright<T>,
        floor: &Floor<T>,
        riser: &SurfaceHit<T>,
        forward: Vec2<T>,
        length: T,
    ) -> Option<Floor<'w, T>> {
        let (mover, up, highest) = (&self.mover, upright.up, self.character.step_height);
        if highest == T::ZERO {
            return None;
        }
        let (start, skin) = (mover.position(), mover.body.skin);
        let top = up.dot(
            riser
                .face()
                .map_or(riser.point, |face| face.support(up) + face.normal * riser.surface.radius),
        );
        let width = self.character.step_width;
        // However slow it is, the shape must get over the edge to stand on it.
        let is_sheer = riser.normal.dot(up) < T::of(SHEER);
        let to_edge = riser.gap.vmax(T::ZERO) + skin * T::HALF;
        let length = if is_sheer { length.vmax(to_edge) } else { length };
        let attempt = |lift: T, length: T| {
            let rise = TrialMove::to_touch(start, up * lift);
            let raised = rise.end(&mover.cast(&rise));
            let tread = mover.trial(raised, forward * (riser.gap.vmax(T::ZERO) + width - skin));
            if width > skin && mover.cast(&tread).is_some_and(|it| !upright.is_walkable(it.normal))
            {
                return None;
            }
            let stride = mover.trial(raised, forward * length);
            let over = stride.end(&mover.cast(&stride));
            let (progress, reach) = (forward.dot(over - start), up.dot(raised - start));
            if progress <= mover.body.tolerance.vmin(length * T::HALF) {
                return None;
            }
            let next = self.find_floor(upright, over, reach + self.snap_distance, highest)?;
            let height = up.dot(next.hit.point);
            let is_low = height - up.dot(floor.hit.point) <= highest + skin * T::HALF
                || next.is_perch
                || next.hit.face().is_none()
                    && self.tread_above(upright, &next.hit, highest).is_some();
            let is_other_ledge = next.hit.is_one_way && !riser.is_one_way && height > top + skin;
            let gets_on = forward.dot(next.position - start) > progress * T::HALF;
            (is_low && gets_on && !is_other_ledge).then_some((raised, over, next))
        };
        // After a short stride, a round shape comes down on the same floor, only deeper in the riser's skin.
        let is_short = |moved: Vec2<T>| {
            floor.hit.normal.dot(moved).vabs() <= mover.body.slack()
                && riser.gap + riser.normal.dot(moved) > -mover.body.tolerance
        };
        let attempt = |lift: T, length: T| match attempt(lift, length)? {
            (.., next) if is_short(next.position - start) => {
                attempt(lift, length.vmax(to_edge / (-riser.normal.dot(forward)).vmax(T::HALF)))
            }
            found => Some(found),
        };
        // A whole stride may end too high on a sloping tread. The full height may overshoot an
        // opening, or a one-way ledge above the step.
        let least = top + mover.body.extent(-up) - up.dot(start);
        let (raised, over, next) = attempt(highest, length)
            .or_else(|| (to_edge < length).then(|| attempt(highest, to_edge))?)
            .or_else(|| (T::ZERO < least && least < highest).then(|| attempt(least, length))?)?;
        [raised, over, next.position].into_iter().for_each(|position| self.mover.move_to(position));
        self.heading = forward;
        Some(next)
    }
}
