//! Finding the ground that bears a character.

use super::stepper::{Floor, Stepper};
use crate::math::{Real, Vec2};
use crate::movement::hit::{Spot, SurfaceHit};
use crate::movement::obstacles::Moving;
use crate::movement::trial::TrialMove;
use crate::movement::upright::Upright;

/// The most steep sides, one below another, that make the riser of a step: a bevel, the wall and a fillet.
const MAX_RISER_SIDES: usize = 3;

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// Moves down onto the floor, if there is one within reach. That is the height that the
    /// character has just `climbed`, and on the ground the snap distance too.
    pub(super) fn settle(
        &mut self,
        upright: Upright<T>,
        is_on_ground: bool,
        climbed: T,
    ) -> Option<Floor<'w, T>> {
        let (character, mover) = (self.character, &self.mover);
        let of_foot = |foot: Spot<T>| {
            mover.one_way.depth_allowed_in(
                mover.body,
                foot.collider,
                mover.obstacles.world.data(foot.collider),
            )
        };
        let (reach, highest_step) = match is_on_ground {
            true => (
                self.snap_distance
                    + climbed
                    + mover.one_way.foot.map_or(mover.one_way.allowed_depth, of_foot),
                self.snap_distance.vmax(character.step_height),
            ),
            false => (climbed, T::ZERO),
        };
        let floor = self.find_floor(upright, mover.position(), reach, highest_step)?;
        self.mover.move_to(floor.position);
        Some(floor)
    }

    /// The floor that a character is still resting on, which needs only the shortest of casts.
    #[inline(always)]
    pub(super) fn rest(&self, upright: Upright<T>) -> Option<Floor<'w, T>> {
        let fall = self.lowering(upright, self.mover.position(), T::ZERO);
        let hit = self
            .mover
            .cast(&fall)
            .filter(|it| it.time == T::ZERO && upright.is_walkable(it.normal))?;
        Some(Floor::new(hit, fall.from))
    }

    /// A move down by `reach`, and by enough more to find a floor that the character rests on there.
    fn lowering<'a>(&self, upright: Upright<T>, from: Vec2<T>, reach: T) -> TrialMove<'a, T> {
        let offset = upright.up * -(reach + self.mover.body.skin * T::HALF);
        TrialMove { is_lowering: true, ..self.mover.trial(from, offset) }
    }

    /// The floor within `reach` below a position. That includes the edge of a step of up to
    /// `highest_step`, which a round shape leans on at an angle that is not walkable.
    pub(super) fn find_floor(
        &self,
        upright: Upright<T>,
        from: Vec2<T>,
        reach: T,
        highest_step: T,
    ) -> Option<Floor<'w, T>> {
        let (mover, up) = (&self.mover, upright.up);
        let fall = self.lowering(upright, from, reach);
        let hit = mover.cast(&fall)?;
        let position = fall.end(&Some(hit));
        if upright.is_walkable(hit.normal) {
            return Some(Floor::new(hit, position));
        } else if let Some(tread) = self.tread_above(upright, &hit, highest_step) {
            return Some(Floor::perch(hit, position, tread));
        }
        // It may be at the foot of the slope, or wedged against another.
        let lean = up.cross(hit.normal);
        let slip = mover
            .trial(position, hit.normal.left() * (T::of(2.0) * mover.body.skin).vcopysign(lean));
        let second = mover.cast(&slip)?;
        let position = slip.end(&Some(second));
        match upright.is_walkable(second.normal) {
            true => Some(Floor::new(second, position)),
            false => {
                (up.cross(second.normal) * lean <= T::ZERO).then(|| Floor::perch(hit, position, up))
            }
        }
    }

    /// If a hit is on a step of up to this height, the normal of the step's tread. A step has
    /// walkable ground just behind its top and just before its foot.
    pub(super) fn tread_above(
        &self,
        upright: Upright<T>,
        hit: &SurfaceHit<T>,
        height: T,
    ) -> Option<Vec2<T>> {
        if height == T::ZERO {
            return None;
        }
        let (mover, up, skin) = (&self.mover, upright.up, self.mover.body.skin);
        let out = up.left() * skin.vcopysign(up.cross(hit.normal));
        let low_and_high = |hit: &SurfaceHit<T>| match hit.face() {
            Some(face) => [-up, up].map(|end| face.support(end) + face.normal * hit.surface.radius),
            None => [hit.point; 2],
        };
        let ground = |from: Vec2<T>, depth: T| {
            let drop = TrialMove { moving: Moving::Point, ..mover.trial(from, up * -depth) };
            mover.cast(&drop).filter(|ground| ground.gap >= T::ZERO)
        };
        let [mut foot, top] = low_and_high(hit);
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
}
