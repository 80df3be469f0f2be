//! A character's settings.

use core::f64::consts::FRAC_PI_4;

use nalgebra::Vector2;

use super::memory::Memory;
use crate::Error;
use crate::math::{IntoPoint, Real, Rotation, Transform, Vec2, check};
use crate::shape::Placed;

/// The default skin and the default snap distance, as fractions of the shape's lesser side. The first is too
/// small to see. The second is under any drop that a player would take for a ledge.
const SKIN: f64 = 0.01;
pub(super) const SNAP: f64 = 0.25;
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
    pub(super) up: Option<Vec2<T>>,
    skin: Option<T>,
    max_slope: T,
    /// The turn by that angle.
    pub(super) slope: Rotation<T>,
    pub(super) step_height: T,
    pub(super) step_width: T,
    /// `None` if it goes by the shape's size.
    pub(crate) snap_distance: Option<T>,
    pub(super) nudge_distance: T,
    drop_groups: u32,
    pub(crate) memory: Memory<T>,
}

/// Settings. Each length is in the world's units.
impl<T: Real> Character<T> {
    /// A character for which `up` is up. It walks on slopes of up to 45 degrees and follows them
    /// down, but does not step up or nudge.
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
            step_width: T::ZERO,
            snap_distance: None,
            nudge_distance: T::ZERO,
            drop_groups: u32::MAX,
            memory: Memory::default(),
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

    /// Sets how far a tread must go on before the next wall, for it to be a step. A cliff of pixels is then
    /// a wall, and not a flight of tiny stairs.
    ///
    /// # Errors
    /// If the width is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_step_width(self, step_width: T) -> Result<Self, Error> {
        Ok(Self { step_width: check::length("step_width", step_width)?, ..self })
    }

    /// Sets how far down it follows the ground as it walks, over a crest or down stairs. The default is a
    /// quarter of the shape's lesser side. With zero, it leaves the ground at each crest.
    ///
    /// # Errors
    /// If the distance is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_snap_distance(self, snap_distance: T) -> Result<Self, Error> {
        Ok(Self { snap_distance: Some(check::length("snap_distance", snap_distance)?), ..self })
    }

    /// Sets how far it is moved aside to clear the corner of a ceiling, or to enter a gap.
    ///
    /// # Errors
    /// If the distance is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_nudge_distance(self, nudge_distance: T) -> Result<Self, Error> {
        Ok(Self { nudge_distance: check::length("nudge_distance", nudge_distance)?, ..self })
    }

    /// Has it [drop through](Self::drop_through) only colliders that are members of one of these
    /// [groups](crate::world::Groups), so that a level's own one-sided ground can be spared.
    #[must_use]
    pub fn with_drop_groups(self, drop_groups: u32) -> Self {
        Self { drop_groups, ..self }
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

    /// The [least width of a step](Self::with_step_width).
    pub fn step_width(&self) -> T {
        self.step_width
    }

    /// The [distance that it snaps down](Self::with_snap_distance); zero also if that goes by the shape's size.
    pub fn snap_distance(&self) -> T {
        self.snap_distance.unwrap_or(T::ZERO)
    }

    /// The [groups that it drops through](Self::with_drop_groups).
    pub fn drop_groups(&self) -> u32 {
        self.drop_groups
    }

    /// The [distance that it is nudged](Self::with_nudge_distance).
    pub fn nudge_distance(&self) -> T {
        self.nudge_distance
    }
}

/// Of the shape's box in its own frame.
pub(super) fn lesser_side<T: Real>(shape: Placed<T>) -> T {
    let half = shape.0.moved_to(Transform::IDENTITY).aabb().half_size();
    half.x.vmin(half.y) * T::of(2.0)
}

pub(super) fn default_skin<T: Real>(shape: Placed<T>) -> T {
    lesser_side(shape) * T::of(SKIN)
}
