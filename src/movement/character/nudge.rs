//! Moving aside, to clear a corner or to enter a gap.
//!
//! A character that slides along a wall would pass a gap as wide as itself between two steps. So it
//! looks for one along the whole stretch that it is about to slide.

use super::stepper::Stepper;
use crate::math::{Polar, Real, Vec2};
use crate::movement::hit::SurfaceHit;
use crate::movement::trial::TrialMove;

/// The most pieces that a character looks past for an opening. A corner of tiles has up to four.
const MAX_PIECES: usize = 6;
/// The skins by which any character may be moved aside. It rests a skin from the floor, and must
/// give that up to enter a corridor of its own height.
const SQUEEZE: f64 = 1.25;
/// An angle in radians that is slight, but far above rounding.
const SLIGHT: f64 = 1.0 / 64.0;
/// The cosine of the angle from which two normals are those of a funnel's sides, and not of a corner's.
const FUNNEL: f64 = -0.5;

/// Where to look for a way past an obstacle.
#[derive(Clone, Copy)]
struct Detour<T> {
    /// The unit direction in which the character is to go on.
    axis: Vec2<T>,
    /// The unit direction in which it moves aside, at a right angle to that.
    side: Vec2<T>,
    /// How far it may move aside round a plain corner, and into a gap.
    to_corner: T,
    to_gap: T,
}

/// A way past an obstacle.
#[derive(Clone, Copy)]
struct Opening<T> {
    /// The move aside.
    aside: Vec2<T>,
    /// The move along the axis that takes a flat-sided shape into the mouth. It is zero for a round
    /// one, which finds its own way in.
    entry: Vec2<T>,
}

impl<'w, T: Real> Stepper<'_, 'w, T> {
    fn squeeze(&self) -> T {
        self.mover.body.skin * T::of(SQUEEZE)
    }

    pub(super) fn nudge_distance(&self) -> T {
        (self.character.nudge_distance + self.mover.body.slack()).vmax(self.squeeze())
    }

    /// Moves a character in the air past what stopped it, if it can. Returns the motion to go on with.
    pub(super) fn nudge(
        &mut self,
        hit: &SurfaceHit<'w, T>,
        last: Option<&SurfaceHit<'w, T>>,
        motion: Vec2<T>,
    ) -> Option<Vec2<T>> {
        let up = self.upright().map(|upright| upright.up);
        let axis = match up {
            Some(up) => {
                let closing = |axis: Vec2<T>| -hit.normal.dot(axis) * motion.dot(axis);
                if closing(up) >= closing(up.left()) { up } else { up.left() }
            }
            None if hit.face().is_some() => hit.normal,
            None => motion.polar(Vec2::X).direction,
        };
        let funnel = last.filter(|last| last.normal.dot(hit.normal) < T::of(FUNNEL));
        let mouth = funnel.map(|other| (hit.point - other.point).left().polar(axis).direction);

        for axis in [mouth, Some(axis)].into_iter().flatten() {
            let axis = axis * T::ONE.vcopysign(axis.dot(motion));
            let detour = |side: Vec2<T>| {
                let (nudge, drift) = (self.nudge_distance(), side.dot(motion) * self.time);
                // A character is not nudged off a floor or onto one, nor back against its own motion.
                let is_floor = up.is_some_and(|up| up.dot(side - axis) > T::HALF);
                let to_corner = if is_floor || drift < -self.mover.body.tolerance {
                    -T::INFINITY
                } else {
                    nudge
                };
                Detour { axis, side, to_corner, to_gap: nudge + drift.vmax(T::ZERO) }
            };
            let past = |hit| self.nearest_opening(hit, [axis.left(), axis.right()].map(detour));
            let Some(opening) = past(hit).or_else(|| past(funnel?)) else { continue };
            // A round shape that is lined up already gets in only by giving up its drift.
            let is_lined_up =
                opening.entry == Vec2::ZERO && opening.aside.length() <= self.squeeze();
            if is_lined_up && last.is_none() && opening.aside.length() <= self.mover.body.tolerance
            {
                continue;
            }
            self.take(opening, motion);
            return Some(if is_lined_up && last.is_some() {
                axis * axis.dot(motion)
            } else {
                motion
            });
        }
        None
    }

    /// Takes a walking character on by `length`, down under the corner of a ceiling or up off the rim
    /// of a gap, if there is room. Returns whether it got on.
    pub(super) fn duck(
        &mut self,
        hit: &SurfaceHit<T>,
        floor: &SurfaceHit<T>,
        motion: Vec2<T>,
        length: T,
    ) -> bool {
        let Some(upright) = self.upright() else { return false };
        let (start, Polar { length: speed, direction: axis }) =
            (self.mover.position(), motion.polar(Vec2::X));
        let down = axis.left() * T::ONE.vcopysign(-axis.cross(upright.up));
        let detour = |side, reach| Detour { axis, side, to_corner: reach, to_gap: reach };
        let over_rim = || {
            floor.face().is_none().then(|| self.opening(floor, detour(-down, self.squeeze())))?
        };
        let Some(opening) =
            self.opening(hit, detour(down, self.nudge_distance())).or_else(over_rim)
        else {
            return false;
        };
        self.take(opening, motion);
        let trial = self.mover.trial(self.mover.position(), axis * length.vmin(speed * self.time));
        self.advance(&trial);
        self.spend(axis.dot(self.mover.position() - trial.from), speed);
        self.heading = axis;
        axis.dot(self.mover.position() - start) > self.mover.body.tolerance
    }

    /// Moves a walking character into a narrow hole within `length` ahead.
    pub(super) fn enter_hole(
        &mut self,
        floor: &SurfaceHit<T>,
        up: Vec2<T>,
        motion: Vec2<T>,
        length: T,
    ) -> bool {
        let (side, to_gap) = (motion.polar(Vec2::X).direction, self.nudge_distance() + length);
        let opening =
            self.opening(floor, Detour { axis: -up, side, to_corner: -T::INFINITY, to_gap });
        let opening = opening.filter(|it| it.aside != Vec2::ZERO);
        opening.map(|opening| self.take(opening, motion)).is_some()
    }

    fn take(&mut self, Opening { aside, entry }: Opening<T>, motion: Vec2<T>) {
        let start = self.mover.position();
        self.mover.move_to(start + aside);
        self.mover.move_to(start + aside + entry);
        self.heading = entry;
        // What the motion would have done anyway takes its time.
        let own = if aside.length() > self.nudge_distance() { aside } else { entry };
        let Polar { length, direction } = own.polar(Vec2::ZERO);
        if direction.dot(motion) > T::of(SLIGHT) * motion.length() {
            self.spend(length, direction.dot(motion));
        }
    }

    fn nearest_opening(&self, hit: &SurfaceHit<T>, detours: [Detour<T>; 2]) -> Option<Opening<T>> {
        let openings = detours.into_iter().filter_map(|detour| self.opening(hit, detour));
        openings.reduce(|a, b| if b.aside.length() < a.aside.length() { b } else { a })
    }

    /// The least move aside after which the character can go on along the axis.
    fn opening(&self, hit: &SurfaceHit<T>, detour: Detour<T>) -> Option<Opening<T>> {
        let (mover, Detour { axis, side, to_corner, to_gap }) = (&self.mover, detour);
        if to_gap < T::ZERO {
            return None;
        }
        let (start, behind) = (mover.position(), mover.body.extent(-side));
        let clearing = |hit: &SurfaceHit<T>| hit.top(side) + behind - side.dot(start);
        let mut distance = Some(clearing(hit).vmax(T::ZERO)).filter(|&it| it <= to_gap)?;

        // The shape is in once its widest part has passed the obstacle's front. The tilt picks the
        // leading end of a flat side.
        let widest =
            start + mover.body.farthest_point((axis * T::of(SLIGHT) - side).polar(axis).direction);
        // A lip that slopes toward the gap ends a little farther on than where it was hit.
        let lip = hit.surface.farthest_point((side - axis * T::of(SLIGHT)).polar(side).direction);
        let is_lip_near = (lip - hit.point).length() <= T::of(2.0) * self.squeeze() + distance;
        let to_front = axis.dot(if is_lip_near { lip } else { hit.point } - widest).vmax(T::ZERO);
        let depth = to_front + self.squeeze();
        let mut is_open = false;
        for _ in 0..MAX_PIECES {
            let Some(next) = mover.cast(&mover.trial(start + side * distance, axis * depth)) else {
                is_open = true;
                break;
            };
            distance = Some(clearing(&next)).filter(|&it| distance < it && it <= to_gap)?;
        }
        let aside = side * distance;
        if !is_open || mover.cast(&TrialMove::to_touch(start, aside)).is_some() {
            return None;
        }
        // A gap has a wall on each side. A slope that falls away is none.
        let has_wall = |side: Vec2<T>, reach: T| {
            let wall = mover.cast(&mover.trial(start + aside + axis * depth, side * reach));
            wall.is_some_and(|wall| -wall.normal.dot(side) > T::HALF.vsqrt() + T::of(SLIGHT))
        };
        // With a whole skin, rounding would decide this for a level and a speed of round numbers.
        if distance > to_corner
            && !(has_wall(side, to_gap + self.squeeze()) && has_wall(-side, mover.body.skin))
        {
            return None;
        }
        let nose = mover.body.extent(axis) - axis.dot(widest - start);
        let is_flat = axis.dot(hit.point - widest).vmax(nose) <= T::of(1.5) * mover.body.skin
            || hit.face().is_some() && to_front <= T::of(2.0) * self.squeeze();
        Some(Opening {
            aside,
            entry: if is_flat { axis * (to_front + mover.body.skin * T::HALF) } else { Vec2::ZERO },
        })
    }
}
