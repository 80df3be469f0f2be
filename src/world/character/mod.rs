//! A character controller: its settings, and what it remembers from step to step.
//!
//! A step lets the [platforms] move the character, then [walks](walk) along the floor and
//! [flies](fly) through the air in turn, and at last lists what it [crossed](crossings).

mod crossings;
mod fly;
mod nudge;
mod platforms;
mod result;
mod stepper;
mod walk;

use core::f64::consts::FRAC_PI_4;

use nalgebra::Vector2;

pub(crate) use platforms::Memory;
#[cfg(feature = "serde")]
pub(crate) use platforms::{Footing, MAX_NEIGHBOURS, Neighbour};
pub use result::{CharacterStep, Response};

use super::queries::WorldQuery;
use super::slide::SlideHit;
use crate::Error;
use crate::math::{IntoPoint, Real, Rotation, Vec2, check};
use crate::shape::Placed;
use platforms::Neighbours;

/// The greatest slope limit, in radians: 89 degrees. Nothing can stand on a wall.
const STEEPEST: f64 = 1.553_343_1;

/// Moves a convex shape through a world as a game's character: over slopes and steps, on moving
/// platforms and through one-way ledges. The game owns gravity and input.
///
/// It remembers its floor and where the colliders near it were, so keep one for each character. It
/// never changes the world.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let mut world = CollisionWorld::new();
/// let ground = world.insert(Collider::new(HalfPlane::new([-1.0, 2.0])?, Pose::IDENTITY).fixed());
/// let (shape, mut pose) = (Circle::new(0.5)?, Pose::from_translation([0.0, 2.0])?);
/// let mut character = Character::new([0.0, 1.0])?.with_skin(0.01)?;
///
/// let (mut velocity, duration) = (Vector2::zeros(), 1.0 / 60.0);
/// for _ in 0..120 {
///     velocity.y -= 10.0 * duration;
///     let step = character.step(&world.query(), shape.at(pose), velocity, duration)?;
///     (pose, velocity) = (step.pose, step.velocity);
/// }
/// assert_eq!(character.floor(), Some(ground));
/// assert_eq!(pose.translation().x, 0.0, "it stands still on the slope");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Character<T: Real> {
    up: Option<Vec2<T>>,
    skin: Option<T>,
    max_slope: T,
    /// The turn by that angle.
    slope: Rotation<T>,
    step_height: T,
    snap_distance: T,
    nudge_distance: T,
    pub(crate) memory: Memory<T>,
    /// The colliders that were near after the last step. The floor is one of them.
    pub(crate) neighbours: Neighbours<T>,
}

/// Settings. Each length is in the world's units.
impl<T: Real> Character<T> {
    /// A character for which `up` is up. It walks on slopes of up to 45 degrees, and does not step,
    /// snap or nudge.
    ///
    /// # Errors
    /// If `up` is zero or not finite.
    pub fn new(up: impl IntoPoint<T>) -> Result<Self, Error> {
        let mut character = Self::top_down();
        character.set_up(up)?;
        Ok(character)
    }

    /// A character with no up, for a game that is seen from above. Every surface is a wall.
    pub fn top_down() -> Self {
        let max_slope = T::of(FRAC_PI_4);
        Self {
            up: None,
            skin: None,
            max_slope,
            slope: Rotation::by(max_slope),
            step_height: T::ZERO,
            snap_distance: T::ZERO,
            nudge_distance: T::ZERO,
            memory: Memory::default(),
            neighbours: Neighbours::new(),
        }
    }

    /// Sets the gap that it keeps from everything, where there is room. The default is a hundredth
    /// of the shape's lesser side. A skin too thin for rounding, zero included, is thickened.
    ///
    /// # Errors
    /// If the skin is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_skin(self, skin: T) -> Result<Self, Error> {
        Ok(Self { skin: Some(check::length("skin", skin)?), ..self })
    }

    /// Sets the steepest slope that is a floor, in radians.
    ///
    /// # Errors
    /// Unless the angle is from 0 to a quarter turn. One above 89 degrees counts as that.
    pub fn with_max_slope(self, max_slope: T) -> Result<Self, Error> {
        let max_slope = check::between("max_slope", max_slope, T::ZERO, T::of(2.0 * FRAC_PI_4))?;
        Ok(Self { max_slope, slope: Rotation::by(max_slope.vmin(T::of(STEEPEST))), ..self })
    }

    /// Sets the highest step that it walks up.
    ///
    /// # Errors
    /// If the height is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_step_height(self, step_height: T) -> Result<Self, Error> {
        Ok(Self { step_height: check::length("step_height", step_height)?, ..self })
    }

    /// Sets how far down it follows the ground as it walks, over a crest or down stairs.
    ///
    /// # Errors
    /// If the distance is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_snap_distance(self, snap_distance: T) -> Result<Self, Error> {
        Ok(Self { snap_distance: check::length("snap_distance", snap_distance)?, ..self })
    }

    /// Sets how far it is moved aside to clear the corner of a ceiling, or to enter a gap.
    ///
    /// # Errors
    /// If the distance is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_nudge_distance(self, nudge_distance: T) -> Result<Self, Error> {
        Ok(Self { nudge_distance: check::length("nudge_distance", nudge_distance)?, ..self })
    }

    /// Changes which way is up, as on a small planet. Turning the shape is up to the game.
    ///
    /// # Errors
    /// If `up` is zero or not finite.
    pub fn set_up(&mut self, up: impl IntoPoint<T>) -> Result<(), Error> {
        self.up = Some(check::direction("up", up)?);
        Ok(())
    }

    /// The unit vector that points up; `None` if it is [`top_down`](Self::top_down).
    pub fn up(&self) -> Option<Vector2<T>> {
        self.up.map(Vec2::vector)
    }

    /// The [skin](Self::with_skin); `None` if it goes by the shape's size.
    pub fn skin(&self) -> Option<T> {
        self.skin
    }

    /// The [steepest floor](Self::with_max_slope), in radians.
    pub fn max_slope(&self) -> T {
        self.max_slope
    }

    /// The [highest step](Self::with_step_height).
    pub fn step_height(&self) -> T {
        self.step_height
    }

    /// The [distance that it snaps down](Self::with_snap_distance).
    pub fn snap_distance(&self) -> T {
        self.snap_distance
    }

    /// The [distance that it is nudged](Self::with_nudge_distance).
    pub fn nudge_distance(&self) -> T {
        self.nudge_distance
    }
}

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
        stepper::step(self, &world.search(), shape, velocity.into_vec2(), duration, None)
    }

    /// As [`step`](Self::step), where `respond` chooses what each obstacle does to the character.
    ///
    /// It is also asked about surfaces that the character only looks at, and may be asked twice. So
    /// act on the result, not in `respond`.
    ///
    /// # Errors
    /// As for `step`, and if the restitution of a bounce is not from 0 to [`Real::RANGE`].
    pub fn step_with<U>(
        &mut self,
        world: &WorldQuery<'_, T, U>,
        shape: Placed<T>,
        velocity: impl IntoPoint<T>,
        duration: T,
        respond: impl Fn(&SlideHit<T>) -> Response<T>,
    ) -> Result<CharacterStep<T>, Error> {
        stepper::step(self, &world.search(), shape, velocity.into_vec2(), duration, Some(&respond))
    }

    /// Has the next step pass through one-way floors. One that the character stands on stays open
    /// until it has fallen through.
    pub fn drop_through(&mut self) {
        self.memory.wants_to_drop = true;
    }

    /// The collider that it stood on after the last step.
    pub fn floor(&self) -> Option<super::ColliderHandle> {
        self.memory.floor.map(|floor| floor.collider)
    }

    /// Forgets the floor and the colliders nearby, so that a platform that jumps to a new place does
    /// not take the character along. A character that is moved by more than its size forgets by itself.
    pub fn reset(&mut self) {
        self.memory = Memory::default();
        self.neighbours.clear();
    }
}
