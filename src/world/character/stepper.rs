//! One step, from beginning to end.

use core::cell::Cell;

use smallvec::SmallVec;

use super::crossings::Trail;
use super::platforms::Neighbours;
use super::walk::Floor;
use super::{Character, CharacterStep, Response};
use crate::Error;
use crate::compiled::compile_once;
use crate::math::{Pose, Real, Vec2, check};
use crate::shape::{Placed, ShapeRef};
use crate::world::mover::{Goal, Ledges, Mover, Nearby, Rules, Sweep, Touch, Upright};
use crate::world::search::Search;
use crate::world::slide::SlideHit;

compile_once!(step::<T>);

/// The most straight moves in one step. The rest of a longer path is dropped.
const MAX_MOVES: usize = 64;
/// The default skin, as a fraction of the shape's lesser side.
const SKIN: f64 = 0.01;
/// The sine of the least angle above level at which a velocity is a jump. A level velocity that was
/// computed from a slanted up has rounding errors.
const JUMP: f64 = 1e-5;
/// The cosine of the angle within which two hits on a collider are listed as one.
const SAME_HIT: f64 = 0.99;

/// The game's choice for an obstacle.
pub(super) type Respond<'a, T> = dyn Fn(&SlideHit<T>) -> Response<T> + 'a;

/// A character during a step.
pub(super) struct Stepper<'s, 'w, T: Real> {
    pub(super) character: &'s Character<T>,
    pub(super) mover: &'s mut Mover<'w, T>,
    pub(super) respond: Option<&'s Respond<'s, T>>,
    pub(super) result: &'s mut CharacterStep<T>,
    /// What is left of the velocity.
    pub(super) velocity: Vec2<T>,
    /// What is left of the duration.
    pub(super) time: T,
    moves_left: usize,
    /// The last move, if nothing stopped it.
    pub(super) heading: Vec2<T>,
    pub(super) trail: Trail<T>,
}

#[inline(never)]
pub(super) fn step<T: Real>(
    character: &mut Character<T>,
    world: &Search<T>,
    shape: Placed<T>,
    velocity: Vec2<T>,
    duration: T,
    respond: Option<&Respond<T>>,
) -> Result<CharacterStep<T>, Error> {
    let (velocity, time) =
        (check::point("velocity", velocity)?, check::length("duration", duration)?);
    if !matches!(shape.0, ShapeRef::Convex(convex) if convex.kind.is_bounded()) {
        let reason = "must be convex and bounded to be a character";
        return Err(Error::UnsuitableShape { argument: "shape".into(), reason });
    }
    let skin = character.skin.unwrap_or_else(|| {
        let half = shape.0.moved_to(Pose::IDENTITY.0).aabb().half_size();
        half.x.vmin(half.y) * T::of(2.0 * SKIN)
    });
    let has_passed = Cell::new(false);
    let passes = |hit: &SlideHit<T>| {
        let passes = respond.is_some_and(|respond| respond(hit) == Response::Pass);
        has_passed.set(has_passed.get() || passes);
        passes
    };
    let rules = Rules {
        is_character: true,
        upright: character.up.map(|up| Upright { up, flatness: character.slope.cos }),
        passes: respond.map(|_| &passes as _),
        ledges: Ledges::default(),
    };
    let mut nearby = Nearby::new();
    let mut mover =
        Mover::new(world, &mut nearby, rules, shape, skin, velocity.taxicab_length() * time);
    let mut result = CharacterStep {
        pose: shape.pose(),
        velocity: velocity.vector(),
        floor: None,
        wall: None,
        ceiling: None,
        platform_velocity: Vec2::ZERO.vector(),
        is_crushed: false,
        hits: SmallVec::new(),
        passed: SmallVec::new(),
        sensors: SmallVec::new(),
    };
    let mut stepper = Stepper {
        character,
        mover: &mut mover,
        respond,
        result: &mut result,
        velocity,
        time,
        moves_left: MAX_MOVES,
        heading: Vec2::ZERO,
        trail: Trail::new(),
    };

    let ride = stepper.ride();
    let (mut neighbours, mut sees_sensor) = (Neighbours::new(), false);
    let watched = stepper.look_around(&ride, &mut neighbours, &mut sees_sensor);
    let floor = stepper.travel(ride.was_on_floor)?;
    stepper.push_out(Goal::Skin { heading: stepper.heading });
    stepper.result.pose = stepper.mover.pose()?;
    stepper.result.velocity = stepper.velocity.vector();
    stepper.result.is_crushed = stepper.mover.is_crushed();
    if sees_sensor || has_passed.get() || !watched.contains(&stepper.trail_bounds()) {
        stepper.list_crossings();
    }
    character.memory = stepper.conclude(&ride, floor.as_ref(), &mut neighbours, duration);
    character.neighbours.clear();
    character.neighbours.extend_from_slice(&neighbours);
    Ok(result)
}

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// Walks and flies until the time is up. Returns the floor at the end.
    fn travel(&mut self, was_on_floor: bool) -> Result<Option<Floor<'w, T>>, Error> {
        let start = self.mover.position;
        self.push_out(Goal::Free);
        let Some(upright) = self.mover.rules.upright else { return self.fly() };
        let mut floor = None;
        if !self.is_rising(upright) {
            // A push out of the ground may overshoot.
            let lift = upright.up.dot(self.mover.position - start).vmax(T::ZERO);
            floor = if was_on_floor { self.rest(upright) } else { None };
            if floor.is_none() {
                floor = self.settle(upright, was_on_floor, lift);
            }
            if floor.as_ref().is_some_and(|floor| self.response(&floor.touch) != Response::Slide) {
                floor = None;
            }
        }
        loop {
            if let Some(start) = floor {
                floor = self.walk(upright, start)?;
                if floor.is_some() {
                    return Ok(floor);
                }
            }
            self.mover.rules.ledges.foot = None;
            floor = self.fly()?;
            if floor.is_none() || self.time <= T::ZERO || self.moves_left == 0 {
                return Ok(floor);
            }
        }
    }

    pub(super) fn is_rising(&self, upright: Upright<T>) -> bool {
        self.velocity.dot(upright.up) > T::of(JUMP) * self.velocity.taxicab_length()
    }

    /// Uses up one of the step's moves, if there is one.
    pub(super) fn may_move(&mut self) -> bool {
        let may_move = self.moves_left > 0 && self.time > T::ZERO;
        self.moves_left -= usize::from(may_move);
        may_move
    }

    pub(super) fn move_to(&mut self, position: Vec2<T>) {
        self.mover.position = position;
        self.trail.add(position);
    }

    /// Moves as far as it can, and returns what stopped it.
    pub(super) fn advance(&mut self, sweep: &Sweep<T>) -> Option<Touch<'w, T>> {
        let touch = self.mover.cast(sweep);
        self.move_to(sweep.end(&touch));
        self.heading = if touch.is_some() { Vec2::ZERO } else { sweep.offset };
        touch
    }

    pub(super) fn push_out(&mut self, goal: Goal<T>) {
        self.mover.rules.ledges.velocity = self.velocity;
        let (upright, result) = (self.mover.rules.upright, &mut *self.result);
        self.mover.push_out(goal, &mut |hit| record(result, upright, hit));
        self.trail.add(self.mover.position);
    }

    pub(super) fn record(&mut self, touch: &Touch<T>) {
        record(self.result, self.mover.rules.upright, self.mover.hit(touch));
    }

    pub(super) fn response(&self, touch: &Touch<T>) -> Response<T> {
        self.respond.map_or(Response::Slide, |respond| respond(&self.mover.hit(touch)))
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
}

/// Lists a surface, and notes it if it is a wall or a ceiling.
fn record<T: Real>(result: &mut CharacterStep<T>, upright: Option<Upright<T>>, hit: SlideHit<T>) {
    let normal = Vec2::from(hit.normal);
    match upright {
        Some(upright) if upright.is_walkable(normal) => {}
        Some(upright) if upright.is_walkable(-normal) => result.ceiling = Some(hit),
        _ => result.wall = Some(hit),
    }
    let is_same = |old: &SlideHit<T>| {
        old.collider == hit.collider && normal.dot(old.normal.into()) >= T::of(SAME_HIT)
    };
    if result.hits.len() < result.hits.inline_size() && !result.hits.iter().any(is_same) {
        result.hits.push(hit);
    }
}
