//! One step, from beginning to end.

use core::cell::Cell;

use super::memory::{Footing, Memory, Neighbours};
use super::platforms::Platforms;
use super::result::{CharacterStep, Response};
use super::riders::Riders;
use super::settings::{Character, SNAP, default_skin, lesser_side};
use super::stepper::{Floor, Respond, Stepper};
use crate::Error;
use crate::compiled::compile_for_games;
use crate::convex::Convex;
use crate::math::{Aabb, IntoPoint, Pose, Real, Vec2, check};
use crate::movement::body::Body;
use crate::movement::hit::{SlideHit, Spot};
use crate::movement::mover::Mover;
use crate::movement::obstacles::{Obstacles, Sensors};
use crate::movement::one_way::THROUGH;
use crate::movement::push::Goal;
use crate::movement::upright::Upright;
use crate::shape::{Place, Placed, ShapeRef};
use crate::world::{ColliderHandle, Search, WorldQuery};

compile_for_games!(step::<T>, change_shape::<T>);

/// Moving.
impl<T: Real> Character<T> {
    /// Moves a convex shape at `velocity` for `duration`, among the colliders that `world` sees.
    /// Move the platforms first, and leave the character's own collider out of the query.
    ///
    /// On a floor, the level part of the velocity is the speed along the ground. A velocity with an
    /// upward part is a jump.
    ///
    /// # Errors
    /// If the shape is concave or a half-plane, the duration is negative, or the velocity, the
    /// duration or the end of the move is not finite or is beyond [`Real::RANGE`].
    pub fn step<U>(
        &mut self,
        world: &WorldQuery<'_, T, U>,
        shape: Placed<T>,
        velocity: impl IntoPoint<T>,
        duration: T,
    ) -> Result<CharacterStep<T>, Error> {
        step(
            self,
            &world.search(),
            shape,
            &Input { velocity: velocity.into_vec2(), duration, ..Input::IDLE },
        )
    }

    /// As [`step`](Self::step), where `respond` chooses what each obstacle does to the character.
    ///
    /// It is also asked about surfaces that the character only looks at, and may be asked twice. So
    /// act on the result, not in `respond`.
    ///
    /// # Errors
    /// As for `step`, and if the restitution of a bounce is negative, or that or the velocity of a surface
    /// is not finite or is beyond [`Real::RANGE`].
    pub fn step_with<U>(
        &mut self,
        world: &WorldQuery<'_, T, U>,
        shape: Placed<T>,
        velocity: impl IntoPoint<T>,
        duration: T,
        respond: impl Fn(&SlideHit<T>) -> Response<T>,
    ) -> Result<CharacterStep<T>, Error> {
        let input = Input { velocity: velocity.into_vec2(), duration, ..Input::IDLE };
        step(self, &world.search(), shape, &Input { respond: Some(&respond), ..input })
    }

    /// Changes from one shape to another with the feet kept where they are, as to crouch or to stand up.
    /// Returns the pose for the new shape, or `None` if there is no room for it, and then nothing changes.
    ///
    /// A shape that is wider is moved off a wall or up a slope, as far as that takes. With no up, the middle
    /// is kept.
    ///
    /// ```
    /// use narrowphase::prelude::*;
    ///
    /// let mut world = CollisionWorld::new();
    /// for y in [-0.5, 2.0] {
    ///     world.insert(Collider::new(Rectangle::new([9.0, 0.5])?, Pose::new([0.0, y], 0.0)?).fixed());
    /// }
    /// let (crouching, standing) = (Rectangle::new([0.4, 0.5])?, Rectangle::new([0.3, 0.9])?);
    /// let (mut character, pose) = (Character::new([0.0, 1.0])?, Pose::new([0.0, 0.51], 0.0)?);
    /// assert_eq!(character.change_shape(&world.query(), crouching.at(pose), &standing)?, None);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If either shape is concave or a half-plane.
    pub fn change_shape<U>(
        &mut self,
        world: &WorldQuery<'_, T, U>,
        from: Placed<T>,
        to: &impl Place<T>,
    ) -> Result<Option<Pose<T>>, Error> {
        change_shape(self, &world.search(), from, to.at(from.pose()))
    }

    /// Has the next step pass through one-way floors. One that the character stands on stays open
    /// until it has fallen through.
    pub fn drop_through(&mut self) {
        self.memory.wants_to_drop = true;
    }

    /// The collider that it stood on after the last step.
    pub fn floor(&self) -> Option<ColliderHandle> {
        self.memory.floor.map(|floor| floor.collider)
    }

    /// Forgets the floor and the colliders nearby, so that a platform that jumps to a new place does
    /// not take the character along. A character that is moved by more than its size forgets by itself,
    /// unless its surroundings are moved with it, as when the game shifts the world's origin.
    pub fn reset(&mut self) {
        self.memory = Memory::default();
    }
}

struct Input<'a, T: Real> {
    velocity: Vec2<T>,
    duration: T,
    respond: Option<&'a Respond<'a, T>>,
    /// How far the shape may have grown into what is beside it.
    growth: T,
}

impl<T: Real> Input<'_, T> {
    const IDLE: Self =
        Self { velocity: Vec2::ZERO, duration: T::ZERO, respond: None, growth: T::ZERO };
}

fn as_convex<T: Real>(shape: Placed<T>) -> Result<Convex<T>, Error> {
    match shape.0 {
        ShapeRef::Convex(convex) if convex.kind.is_bounded() => Ok(convex),
        _ => {
            let reason = "must be convex and bounded to be a character";
            Err(Error::UnsuitableShape { argument: "shape".into(), reason })
        }
    }
}

/// Two steps that take no time: one lets the platforms act, and the other makes room for the new shape.
#[inline(never)]
fn change_shape<T: Real>(
    character: &mut Character<T>,
    world: &Search<T>,
    from: Placed<T>,
    to: Placed<T>,
) -> Result<Option<Pose<T>>, Error> {
    let (old, new, mut changed) = (as_convex(from)?, as_convex(to)?, character.clone());
    let up = character.up.unwrap_or(Vec2::Y);
    let middle =
        |shape: &Convex<T>, axis: Vec2<T>| (shape.extent(axis) - shape.extent(-axis)) * T::HALF;
    let rise = match character.up {
        Some(_) => new.extent(-up) - old.extent(-up),
        None => middle(&old, up) - middle(&new, up),
    };
    let offset = up * rise + up.left() * (middle(&old, up.left()) - middle(&new, up.left()));

    changed.memory.wants_to_drop = false;
    let start = step(&mut changed, world, from, &Input::IDLE)?.pose.0.shifted(offset);
    changed.memory.position = Some(start.translation);
    let input = Input { growth: new.width(up.left()) * T::HALF, ..Input::IDLE };
    let fitted = step(&mut changed, world, Placed(to.0.moved_to(start)), &input)?;

    // A longer push has taken it out from under a roof, or through one.
    let growth = |axis: Vec2<T>| (new.width(axis) - old.width(axis)).vmax(T::ZERO) * T::HALF;
    let skin = character.skin().unwrap_or(default_skin(to));
    let (push, slack) =
        (fitted.pose.0.translation - start.translation, character.nudge_distance + skin + skin);
    let lift = match character.up {
        Some(_) => {
            new.width(up.left())
                * T::HALF
                * (character.slope.sin / character.slope.cos).vmin(T::ONE)
        }
        None => growth(up),
    };
    let fits = !fitted.is_crushed
        && up.cross(push).vabs() <= growth(up.left()) + slack
        && up.dot(push) <= lift + slack;
    if fits {
        changed.memory.wants_to_drop = character.memory.wants_to_drop;
        changed.memory.carry = character.memory.carry;
        *character = changed;
    }
    Ok(fits.then_some(fitted.pose))
}

#[inline(never)]
fn step<T: Real>(
    character: &mut Character<T>,
    world: &Search<T>,
    shape: Placed<T>,
    &Input { velocity, duration, respond, growth }: &Input<T>,
) -> Result<CharacterStep<T>, Error> {
    let (velocity, time) =
        (check::point("velocity", velocity)?, check::length("duration", duration)?);
    as_convex(shape)?;
    let skin = character.skin().unwrap_or_else(|| default_skin(shape));
    let snap_distance = character.snap_distance.unwrap_or_else(|| lesser_side(shape) * T::of(SNAP));
    let has_passed = Cell::new(false);
    let passes = |hit: &SlideHit<T>| {
        let passes = respond.is_some_and(|respond| respond(hit) == Response::Pass);
        has_passed.set(has_passed.get() || passes);
        passes
    };
    let mut obstacles = Obstacles::new(world, Sensors::Sensed);
    let mut body = Body::new(shape, skin, velocity.taxicab_length() * time);
    let mover = &mut Mover::new(&mut body, &mut obstacles);
    mover.one_way.upright = character.up.map(|up| Upright { up, flatness: character.slope.cos });
    mover.passes = respond.map(|_| &passes as _);
    let mut result = CharacterStep::new(shape.pose());
    let mut stepper = Stepper {
        character,
        mover,
        respond,
        result: &mut result,
        snap_distance,
        velocity,
        time,
        heading: Vec2::ZERO,
    };

    let (mut platforms, mut riders) = (Platforms::new(), Riders::new());
    stepper.recall(&mut platforms);
    let may_carry = platforms.has_loose && (platforms.floor.is_some() || !platforms.is_remembered);
    if let Some(upright) = stepper.upright().filter(|_| may_carry) {
        riders = stepper.expect_company(upright, &platforms);
    }
    let mut neighbours = Neighbours::new();
    let free_of_sensors = stepper.look_around(&platforms, &mut neighbours);
    if !platforms.moved.is_empty() {
        stepper.ride(&platforms);
    }
    let mut floor = None;
    stepper.travel(&platforms, growth, &mut floor)?;
    stepper.report(&platforms, floor.as_ref(), duration)?;
    if has_passed.get() || !free_of_sensors.is_some_and(|it| it.contains(&stepper.path_bounds())) {
        stepper.list_crossings();
    }

    let floor = floor.as_ref().map(|it| stepper.footing(Spot::of(&it.hit)));
    let dropped =
        floor.is_none().then(|| stepper.floor_to_go_on_dropping_through(&platforms)).flatten();
    let is_burdened = !(stepper.mover.crushers.is_empty() && riders.is_empty());
    let crushers = is_burdened
        .then(|| stepper.mover.crushers.iter().map(|&side| stepper.footing(side)).collect());
    let is_inside = stepper.mover.one_way.is_inside;
    let memory = &mut character.memory;
    (memory.position, memory.floor, memory.carry) =
        (Some(result.pose.0.translation), floor, platforms.carry);
    (memory.dropped, memory.wants_to_drop, memory.is_inside) = (dropped, false, is_inside);
    memory.crushers.clear();
    memory.riders.clear();
    if let Some(crushers) = crushers {
        (memory.crushers, memory.riders) = (crushers, riders);
    }
    neighbours.store(floor.map(|it| (it.collider, world.data(it.collider))), memory);
    Ok(result)
}

impl<'w, T: Real> Stepper<'_, 'w, T> {
    /// Gathers what the step may touch, and the neighbours for the next. If there is no sensor among them, it
    /// returns the region that was searched.
    fn look_around(
        &mut self,
        platforms: &Platforms<T>,
        neighbours: &mut Neighbours<T>,
    ) -> Option<Aabb<T>> {
        let (carry, offset) = (platforms.carry, self.velocity * self.time);
        // What lies outside this is still found, by a search of its own.
        let spread = match self.upright().filter(|_| platforms.floor.is_some()) {
            Some(upright) => {
                let climb = self.character.step_height.vmax(self.snap_distance);
                upright.up.vabs() * (climb + upright.up.cross(offset).vabs())
            }
            None => Vec2::new(T::HALF, T::HALF) * offset.taxicab_length(),
        };
        let Mover { body, obstacles, .. } = self.mover;
        let ends = Aabb::of_points([Vec2::ZERO, carry, carry + offset]);
        let region = body
            .bounds
            .swept(ends.min - spread, ends.max + spread)
            .grown(T::of(2.0) * body.reach());
        let (watch, mut sees_sensor) = (body.size() + carry.taxicab_length(), false);
        obstacles.gather(body, region, watch, &mut |collider, data| match data.is_sensor {
            true => sees_sensor = true,
            false => neighbours.add(collider, data),
        });
        (!sees_sensor).then(|| region.grown(watch))
    }

    /// Pushes the character out of what it has been put in, or has grown into. It did not get there by a move,
    /// so a one-way surface that it is not far through is solid.
    fn get_free(&mut self, platforms: &Platforms<T>, growth: T) {
        let allowed_depth = self.mover.one_way.allowed_depth;
        if !platforms.is_remembered || !self.memory().is_inside && platforms.moved.is_empty() {
            self.mover.one_way.allowed_depth = self.mover.body.size() * T::of(THROUGH);
        }
        self.mover.one_way.allowed_depth = self.mover.one_way.allowed_depth.vmax(growth);
        self.push_out(Goal::Free);
        if !self.mover.is_crushed() {
            (self.mover.one_way.allowed_depth, self.mover.one_way.hold) = (allowed_depth, None);
        }
    }

    /// Frees the character, and has it walk and fly until the time is up. It leaves the floor at the end in `floor`.
    fn travel(
        &mut self,
        platforms: &Platforms<T>,
        growth: T,
        floor: &mut Option<Floor<'w, T>>,
    ) -> Result<(), Error> {
        let start = self.mover.position();
        self.get_free(platforms, growth);
        if let Some(upright) = self.upright().filter(|&upright| !self.is_rising(upright)) {
            if platforms.floor.is_some() {
                *floor = self.rest(upright);
            }
            if floor.is_none() {
                // A push out of the ground may overshoot.
                let lift = upright.up.dot(self.mover.position() - start).vmax(T::ZERO);
                *floor = self.settle(upright, platforms.floor.is_some(), lift);
            }
            floor.take_if(|floor| self.response(&floor.hit) != Response::Slide);
        }
        loop {
            if let (Some(floor), Some(upright)) = (&mut *floor, self.upright())
                && self.walk(upright, floor)?
            {
                break;
            }
            self.mover.one_way.foot = None;
            *floor = self.fly()?;
            if floor.is_none() || self.time <= T::ZERO || self.mover.is_capped() {
                break;
            }
        }
        if floor.is_none() && !platforms.moved.is_empty() {
            *floor = self.land_on_carrier(platforms);
        }

        // One that stands still does not give way to what has come within its skin. That may be another
        // character, whose skin is thinner.
        let body = &self.mover.body;
        let is_low = floor.as_ref().is_some_and(|floor| floor.hit.gap < body.skin - body.slack());
        if let Some(upright) = self.upright().filter(|_| is_low && self.mover.is_clear(body.skin)) {
            // Beside a crest, it has stopped at the plane of a side that it is not over.
            *floor = self.settle(upright, true, T::ZERO).or(*floor);
        }
        if is_low || self.mover.position() != platforms.carry || !platforms.is_remembered {
            let on_floor = self.upright().filter(|_| floor.is_some());
            self.push_out(Goal::Skin {
                heading: on_floor.map_or(self.heading, |it| it.level(self.heading)),
            });
        }
        Ok(())
    }

    /// Fills in the result, apart from the crossings.
    fn report(
        &mut self,
        platforms: &Platforms<T>,
        floor: Option<&Floor<T>>,
        duration: T,
    ) -> Result<(), Error> {
        let (mut carry, mut belt) = (platforms.carry, Vec2::ZERO);
        if let Some(Floor { hit, .. }) = floor {
            self.record(hit);
            self.result.floor = Some(self.mover.body.in_world(hit));
            belt = hit.normal.left() * self.belt_speed(Spot::of(hit))?;
            if !platforms.moved.is_empty() {
                carry =
                    self.shift_under(self.footing(Spot::of(hit)), platforms).unwrap_or(Vec2::ZERO);
            }
        } else if let Some(floor) = platforms.floor {
            belt = floor.normal.left() * self.belt_speed(floor)?;
        }
        let velocity = Some(carry / duration).filter(|it| it.taxicab_length() <= T::GREATEST);
        self.result.platform_velocity = (velocity.unwrap_or(Vec2::ZERO) + belt).vector();
        self.result.pose = self.mover.body.pose(self.mover.position())?;
        self.result.velocity = self.velocity.vector();
        (self.result.is_crushed, self.result.is_capped) =
            (self.mover.is_crushed(), self.mover.is_capped());
        Ok(())
    }

    /// The floor that it has asked to drop through, until it is clearly through or on its way up.
    fn floor_to_go_on_dropping_through(&self, platforms: &Platforms<T>) -> Option<Footing<T>> {
        let (memory, body) = (self.memory(), &self.mover.body);
        let dropped = memory.floor.filter(|_| memory.wants_to_drop).or(memory.dropped);
        let floor = self.spot_of(dropped.filter(|_| platforms.is_remembered)?)?;
        let height = floor.height_of(self.mover.position()) - body.extent(-floor.normal);
        let is_under_way = (-body.size() * T::of(THROUGH)..body.size()).contains(&height);
        dropped.filter(|_| is_under_way && self.upright().is_some_and(|it| !self.is_rising(it)))
    }
}
