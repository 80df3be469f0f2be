//! Moving along the ground: slopes, steps up, and snapping down.

use super::Response;
use super::stepper::Stepper;
use crate::Error;
use crate::math::{Real, Vec2};
use crate::world::mover::{Touch, Upright};

/// The most strides that a walk is cut into, so that it follows the ground however fast it is.
const MAX_STRIDES: f64 = 16.0;
/// The most steep sides, one below another, that make the riser of a step.
const MAX_RISER_SIDES: usize = 3;
/// How far a normal may point up for its surface to be a sheer riser, which the shape cannot lean on.
const SHEER: f64 = 0.1;

/// Ground that bears the character.
#[derive(Clone, Copy)]
pub(super) struct Floor<'w, T: Real> {
    /// Its normal is walkable, even if the shape leans on a steep corner.
    pub(super) touch: Touch<'w, T>,
    /// Where the character is when it stands there.
    pub(super) position: Vec2<T>,
    /// Whether it leans on the edge of a step, or is held between two steep slopes.
    is_perch: bool,
}

impl<'w, T: Real> Floor<'w, T> {
    pub(super) fn new(touch: Touch<'w, T>, position: Vec2<T>) -> Self {
        Self { touch, position, is_perch: false }
    }

    fn perch(touch: Touch<'w, T>, position: Vec2<T>, normal: Vec2<T>) -> Self {
        Self { touch: Touch { normal, ..touch }, position, is_perch: true }
    }
}

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// Walks until the time is up, and returns the floor there; `None` if it leaves the ground first.
    pub(super) fn walk(
        &mut self,
        upright: Upright<T>,
        mut floor: Floor<'w, T>,
    ) -> Result<Option<Floor<'w, T>>, Error> {
        let (up, character) = (upright.up, self.character);
        let (run, leftward) = (upright.level(self.velocity), up.cross(self.velocity));
        let (speed, sense) = (leftward.vabs(), T::ONE.vcopysign(leftward));
        let forward = up.left() * sense;
        // Within one stride, no walkable ground falls away by more than the snap distance.
        let stride = match character.snap_distance > T::ZERO {
            true => character.snap_distance * character.slope.cos.vmin(T::HALF.vsqrt()),
            false => T::INFINITY,
        };
        let stride = stride.vmax(speed * self.time / T::of(MAX_STRIDES));

        while self.may_move() {
            self.mover.rules.ledges.foot = Some(floor.touch.point);
            let normal = if floor.is_perch { up } else { floor.touch.normal };
            let (start, ahead) = (self.mover.position, normal.left() * sense);
            let length = (speed * self.time).vmin(stride);
            let room = if floor.is_perch { T::ZERO } else { floor.touch.room - length };
            if room <= self.nudge_distance()
                && self.enter_hole(&floor.touch, normal, ahead * speed, length)
            {
                let Some(bottom) = self.settle(upright, true, T::ZERO) else { return Ok(None) };
                floor = bottom;
                continue;
            } else if speed == T::ZERO {
                break;
            }

            let obstacle = self.advance(&self.mover.sweep(start, ahead * length));
            let fraction = obstacle.map_or(T::ONE, |touch| touch.time);
            self.spend(length * fraction, speed);
            if obstacle.is_none() && room > T::ZERO {
                // The stride was along one flat side, so the floor is still there.
                (floor.touch.point, floor.touch.room) = (floor.touch.point + ahead * length, room);
                continue;
            }
            let Some(touch) = obstacle.filter(|_| fraction == T::ZERO) else {
                // A stride may overshoot a crest, so an obstacle counts only if met from the ground.
                let climbed = up.dot(self.mover.position - start).vmax(T::ZERO);
                let Some(next) = self.settle(upright, true, climbed) else { return Ok(None) };
                floor = next;
                continue;
            };

            let response = self.response(&touch);
            if response == Response::Slide {
                if upright.is_walkable(touch.normal) && touch.normal != normal {
                    floor = Floor::new(touch, start);
                    continue;
                } else if let Some(next) = self.step_up(upright, &floor, &touch, forward, length) {
                    self.spend(forward.dot(next.position - start), speed);
                    floor = next;
                    continue;
                } else if [ahead, forward]
                    .iter()
                    .any(|&axis| self.duck(&touch, &floor.touch, axis * speed, length))
                {
                    let Some(next) = self.settle(upright, true, T::ZERO) else { return Ok(None) };
                    floor = next;
                    continue;
                }
            }
            self.record(&touch);
            if let Response::Bounce(restitution) = response {
                self.bounce(run, touch.normal, restitution)?;
                return Ok(None);
            }
            self.velocity = Vec2::ZERO;
            return Ok(Some(floor));
        }
        self.velocity = run;
        Ok(Some(floor))
    }

    /// Takes the time that a distance needs at a speed.
    pub(super) fn spend(&mut self, distance: T, speed: T) {
        let is_all = distance + self.mover.tolerance >= speed * self.time;
        self.time = if is_all { T::ZERO } else { self.time - distance.vmax(T::ZERO) / speed };
    }

    /// Moves down onto the floor, if there is one within reach. That is the height that the
    /// character has just `climbed`, and on the ground the snap distance too.
    pub(super) fn settle(
        &mut self,
        upright: Upright<T>,
        is_on_ground: bool,
        climbed: T,
    ) -> Option<Floor<'w, T>> {
        let (character, mover) = (self.character, &self.mover);
        let (reach, highest_step) = match is_on_ground {
            true => (
                character.snap_distance + climbed + mover.rules.ledges.allowed_depth,
                character.snap_distance.vmax(character.step_height),
            ),
            false => (climbed, T::ZERO),
        };
        let floor = self.find_floor(upright, mover.position, reach, highest_step)?;
        self.move_to(floor.position);
        Some(floor)
    }

    /// The floor that a character is still resting on, which needs only the shortest of casts.
    pub(super) fn rest(&self, upright: Upright<T>) -> Option<Floor<'w, T>> {
        let fall = self.mover.sweep(self.mover.position, upright.up * -(self.mover.skin * T::HALF));
        let touch = self
            .mover
            .cast(&fall)
            .filter(|it| it.time == T::ZERO && upright.is_walkable(it.normal))?;
        Some(Floor::new(touch, fall.from))
    }

    /// The floor within `reach` below a position. That includes the edge of a step of up to
    /// `highest_step`, which a round shape leans on at an angle that is not walkable.
    fn find_floor(
        &self,
        upright: Upright<T>,
        from: Vec2<T>,
        reach: T,
        highest_step: T,
    ) -> Option<Floor<'w, T>> {
        let (mover, up) = (&self.mover, upright.up);
        let fall = mover.sweep(from, up * -(reach + mover.skin * T::HALF));
        let touch = mover.cast(&fall)?;
        let position = fall.end(&Some(touch));
        if upright.is_walkable(touch.normal) {
            return Some(Floor::new(touch, position));
        } else if let Some(tread) = self.tread_above(upright, &touch, highest_step) {
            return Some(Floor::perch(touch, position, tread));
        }
        // It may be at the foot of the slope, or wedged against another.
        let lean = up.cross(touch.normal);
        let slip =
            mover.sweep(position, touch.normal.left() * (T::of(2.0) * mover.skin).vcopysign(lean));
        let second = mover.cast(&slip)?;
        let position = slip.end(&Some(second));
        match upright.is_walkable(second.normal) {
            true => Some(Floor::new(second, position)),
            false => (up.cross(second.normal) * lean <= T::ZERO)
                .then(|| Floor::perch(touch, position, up)),
        }
    }

    /// If a touch is on a step of up to this height, the normal of the step's tread. A step has
    /// walkable ground just behind its top and just before its foot.
    fn tread_above(&self, upright: Upright<T>, touch: &Touch<T>, height: T) -> Option<Vec2<T>> {
        if height == T::ZERO {
            return None;
        }
        let (mover, up, skin) = (&self.mover, upright.up, self.mover.skin);
        let out = up.left() * skin.vcopysign(up.cross(touch.normal));
        let low_and_high = |touch: &Touch<T>| match touch.face() {
            Some(face) => {
                [-up, up].map(|end| face.support(end) + face.normal * touch.surface.radius)
            }
            None => [touch.point; 2],
        };
        let ground = |from: Vec2<T>, depth: T| {
            let mut drop = mover.sweep(from, up * -depth);
            drop.is_point = true;
            mover.cast(&drop).filter(|ground| ground.gap >= T::ZERO)
        };
        let [mut foot, top] = low_and_high(touch);
        let lowest = up.dot(top) - height - skin;
        for _ in 0..MAX_RISER_SIDES {
            let depth = Some(up.dot(foot) - lowest).filter(|&depth| depth >= T::ZERO)?;
            let below = ground(foot + out + up * (T::of(2.0) * skin), depth + T::of(2.0) * skin)?;
            if upright.is_walkable(below.normal) {
                let tread = ground(top - out + up * (T::of(4.0) * skin), T::of(8.0) * skin)?;
                let is_step = up.dot(below.point) >= lowest && upright.is_walkable(tread.normal);
                return is_step.then_some(tread.normal);
            }
            foot = low_and_high(&below)[0];
        }
        None
    }

    /// Climbs a riser by going up, forward by about `length`, and down.
    fn step_up(
        &mut self,
        upright: Upright<T>,
        floor: &Floor<T>,
        riser: &Touch<T>,
        forward: Vec2<T>,
        length: T,
    ) -> Option<Floor<'w, T>> {
        let (mover, up, highest) = (&self.mover, upright.up, self.character.step_height);
        if highest == T::ZERO {
            return None;
        }
        let (start, skin, top) = (mover.position, mover.skin, riser.top(up));
        // However slow it is, the shape must get over the edge to stand on it.
        let is_sheer = riser.normal.dot(up) < T::of(SHEER);
        let to_edge = riser.gap.vmax(T::ZERO) + skin * T::HALF;
        let length = if is_sheer { length.vmax(to_edge) } else { length };
        let attempt = |lift: T, length: T| {
            let rise = mover.shove(start, up * lift);
            let raised = rise.end(&mover.cast(&rise));
            let stride = mover.sweep(raised, forward * length);
            let over = stride.end(&mover.cast(&stride));
            let (progress, reach) = (forward.dot(over - start), up.dot(raised - start));
            if progress <= mover.tolerance.vmin(length * T::HALF) {
                return None;
            }
            let next =
                self.find_floor(upright, over, reach + self.character.snap_distance, highest)?;
            let height = up.dot(next.touch.point);
            let is_low = height - up.dot(floor.touch.point) <= highest + skin * T::HALF
                || next.is_perch
                || next.touch.face().is_none()
                    && self.tread_above(upright, &next.touch, highest).is_some();
            let is_other_ledge = next.touch.is_one_way && !riser.is_one_way && height > top + skin;
            let gets_on = forward.dot(next.position - start) > progress * T::HALF;
            (is_low && gets_on && !is_other_ledge).then_some((raised, over, next))
        };
        // A whole stride may end too high on a sloping tread. The full height may overshoot an
        // opening, or a one-way ledge above the step.
        let least = top + mover.extent(-up) - up.dot(start);
        let (raised, over, next) = attempt(highest, length)
            .or_else(|| (to_edge < length).then(|| attempt(highest, to_edge))?)
            .or_else(|| (T::ZERO < least && least < highest).then(|| attempt(least, length))?)?;
        [raised, over, next.position].into_iter().for_each(|position| self.move_to(position));
        self.heading = forward;
        Some(next)
    }
}
