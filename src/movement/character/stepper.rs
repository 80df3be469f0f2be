//! A character during a step.

use super::memory::{Footing, Memory};
use super::result::{CharacterStep, Response};
use super::settings::Character;
use crate::Error;
use crate::math::{Real, Vec2, check};
use crate::movement::hit::{SlideHit, Spot, SurfaceHit};
use crate::movement::mover::Mover;
use crate::movement::push::Goal;
use crate::movement::trial::TrialMove;
use crate::movement::upright::Upright;
use crate::world::{ColliderData, ColliderHandle};

/// The sine of the angle within which a velocity is level, or straight down. One that was computed from a
/// slanted up has rounding errors.
pub(super) const SKEW: f64 = 1e-5;

/// The game's choice for an obstacle.
pub(super) type Respond<'a, T> = dyn Fn(&SlideHit<T>) -> Response<T> + 'a;

/// Ground that bears the character.
#[derive(Clone, Copy)]
pub(super) struct Floor<'w, T: Real> {
    /// Its normal is walkable, even if the shape leans on a steep corner.
    pub(super) hit: SurfaceHit<'w, T>,
    /// Where the character is when it stands there.
    pub(super) position: Vec2<T>,
    /// Whether it leans on the edge of a step, or is held between two steep slopes.
    pub(super) is_perch: bool,
}

impl<'w, T: Real> Floor<'w, T> {
    pub(super) fn new(hit: SurfaceHit<'w, T>, position: Vec2<T>) -> Self {
        Self { hit, position, is_perch: false }
    }

    pub(super) fn perch(hit: SurfaceHit<'w, T>, position: Vec2<T>, normal: Vec2<T>) -> Self {
        Self { hit: SurfaceHit { normal, ..hit }, position, is_perch: true }
    }
}

pub(super) struct Stepper<'s, 'w, T: Real> {
    pub(super) character: &'w Character<T>,
    pub(super) mover: &'s mut Mover<'w, T>,
    pub(super) respond: Option<&'s Respond<'s, T>>,
    pub(super) result: &'s mut CharacterStep<T>,
    pub(super) snap_distance: T,
    /// What is left of the velocity.
    pub(super) velocity: Vec2<T>,
    /// What is left of the duration.
    pub(super) time: T,
    /// The last move, if nothing stopped it.
    pub(super) heading: Vec2<T>,
}

impl<'w, T: Real> Stepper<'_, 'w, T> {
    pub(super) fn memory(&self) -> &'w Memory<T> {
        &self.character.memory
    }

    pub(super) fn upright(&self) -> Option<Upright<T>> {
        self.mover.one_way.upright
    }

    pub(super) fn is_rising(&self, upright: Upright<T>) -> bool {
        self.velocity.dot(upright.up) > T::of(SKEW) * self.velocity.taxicab_length()
    }

    /// Takes the time that a distance needs at a speed.
    pub(super) fn spend(&mut self, distance: T, speed: T) {
        let is_all = distance + self.mover.body.tolerance >= speed * self.time;
        self.time = if is_all { T::ZERO } else { self.time - distance.vmax(T::ZERO) / speed };
    }

    /// Moves as far as it can, and returns what stopped it.
    #[inline(always)]
    pub(super) fn advance(&mut self, trial: &TrialMove<T>) -> Option<SurfaceHit<'w, T>> {
        let hit = self.mover.advance(trial);
        self.heading = if hit.is_some() { Vec2::ZERO } else { trial.offset };
        hit
    }

    pub(super) fn push_out(&mut self, goal: Goal<T>) {
        self.mover.one_way.velocity = self.velocity;
        let (upright, result) = (self.upright(), &mut *self.result);
        self.mover.push_out(goal, &mut |pusher| {
            if pusher.is_overlap {
                result.record(upright, pusher.hit);
            }
        });
    }

    pub(super) fn record(&mut self, hit: &SurfaceHit<T>) {
        self.result.record(self.upright(), self.mover.body.in_world(hit));
    }

    /// What a surface does to a character that runs into it.
    pub(super) fn response(&self, hit: &SurfaceHit<T>) -> Response<T> {
        match self.respond.map(|respond| respond(&self.mover.body.in_world(hit))) {
            None | Some(Response::Convey(_)) => Response::Slide,
            Some(response) => response,
        }
    }

    /// How fast the surface of a floor moves along itself, to the left of its normal.
    #[inline]
    pub(super) fn belt_speed(&self, floor: Spot<T>) -> Result<T, Error> {
        let (Some(respond), Spot { collider, part, point, normal }) = (self.respond, floor) else {
            return Ok(T::ZERO);
        };
        let (point, normal) = ((self.mover.body.origin + point).point(), normal.vector());
        match respond(&SlideHit { collider, part, point, normal }) {
            Response::Convey(velocity) => {
                Ok(floor.normal.cross(check::point("surface velocity", velocity)?))
            }
            _ => Ok(T::ZERO),
        }
    }

    /// Rebounds from a surface that `motion` leads into.
    pub(super) fn bounce(
        &mut self,
        motion: Vec2<T>,
        normal: Vec2<T>,
        restitution: T,
    ) -> Result<(), Error> {
        let factor = T::ONE + check::length("restitution", restitution)?;
        let velocity = motion - normal * (normal.dot(motion).vmin(T::ZERO) * factor);
        self.velocity = check::point("the velocity after a bounce", velocity)?;
        Ok(())
    }

    /// A collider as it is now, if it is still an obstacle.
    pub(super) fn obstacle(&self, collider: ColliderHandle) -> Option<&'w ColliderData<T>> {
        let world = self.mover.obstacles.world;
        let data = world.visible(world.registry.slot(collider).ok()?)?;
        (data.is_enabled && !data.is_sensor).then_some(data)
    }

    /// Where a remembered place is now.
    #[inline(always)]
    pub(super) fn spot_of(
        &self,
        Footing { collider, part, point, normal }: Footing<T>,
    ) -> Option<Spot<T>> {
        let pose = self.obstacle(collider)?.pose.0.shifted(-self.mover.body.origin);
        Some(Spot { collider, part, point: pose.apply(point), normal: pose.rotation.apply(normal) })
    }

    #[inline(always)]
    pub(super) fn footing(&self, Spot { collider, part, point, normal }: Spot<T>) -> Footing<T> {
        let pose =
            self.mover.obstacles.world.data(collider).pose.0.shifted(-self.mover.body.origin);
        Footing {
            collider,
            part,
            point: pose.inv_apply(point),
            normal: pose.rotation.inv_apply(normal),
        }
    }
}
