//! How shapes move during a cast.

use nalgebra::{Point2, Vector2};

use crate::Error;
use crate::math::{IntoPoint, Pose, Real, Rotation, Transform, Vec2, check};

/// A move in a straight line without turning, for [`cast_shape`](crate::query::cast_shape).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cast<T: Real> {
    pub(crate) velocity: Vec2<T>,
    pub(crate) skin: T,
    pub(crate) allowed_depth: T,
}

impl<T: Real> Cast<T> {
    /// A move by `velocity` in each unit of time, in the world. It may be zero.
    ///
    /// # Errors
    /// If a component is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn new(velocity: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self::by(check::point("velocity", velocity)?))
    }

    #[inline]
    pub(crate) fn by(velocity: Vec2<T>) -> Self {
        Self { velocity, skin: T::ZERO, allowed_depth: T::ZERO }
    }

    /// Stops this far short of touching. Shapes that begin nearer count as touching.
    ///
    /// # Errors
    /// If the skin is negative, not finite or beyond [`Real::RANGE`].
    #[inline]
    pub fn with_skin(self, skin: T) -> Result<Self, Error> {
        Ok(Self { skin: check::length("skin", skin)?, ..self })
    }

    /// Lets the shapes sink this far into each other before they hit. The default is 0.
    ///
    /// A solver leaves bodies slightly sunk. With a greater depth than that, the floor that a body
    /// slides on and the seams in it are no hits, and so hide nothing that lies ahead. So that
    /// nothing tunnels, thin shapes get less: a quarter of their widths together, where a concave
    /// shape counts as having none. The depth is measured from the skin.
    ///
    /// # Errors
    /// If the depth is negative, not finite or beyond [`Real::RANGE`].
    #[inline]
    pub fn with_allowed_depth(self, depth: T) -> Result<Self, Error> {
        Ok(Self { allowed_depth: check::length("depth", depth)?, ..self })
    }

    /// How far the shapes may sink into each other before they hit.
    #[inline]
    pub fn allowed_depth(&self) -> T {
        self.allowed_depth
    }

    /// The move in one unit of time.
    #[inline]
    pub fn velocity(&self) -> Vector2<T> {
        self.velocity.vector()
    }

    /// How far short of touching the cast stops.
    #[inline]
    pub fn skin(&self) -> T {
        self.skin
    }
}

/// A steady rigid motion, for [`time_of_impact`](crate::query::time_of_impact): a centre moves in a
/// straight line while the shape turns about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion<T: Real> {
    pub(crate) velocity: Vec2<T>,
    pub(crate) angular_velocity: T,
    /// In the shape's frame.
    pub(crate) center: Vec2<T>,
    pub(crate) allowed_depth: T,
}

impl<T: Real> Motion<T> {
    /// No motion.
    pub const STILL: Self = Self {
        velocity: Vec2::ZERO,
        angular_velocity: T::ZERO,
        center: Vec2::ZERO,
        allowed_depth: T::ZERO,
    };

    /// A motion about the shape's origin: a velocity in the world, and radians counter-clockwise
    /// in each unit of time.
    ///
    /// # Errors
    /// If a number is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn new(velocity: impl IntoPoint<T>, angular_velocity: T) -> Result<Self, Error> {
        let velocity = check::point("velocity", velocity)?;
        let angular_velocity = check::coordinate("angular_velocity", angular_velocity)?;
        Ok(Self { velocity, angular_velocity, ..Self::STILL })
    }

    /// Turns about this point of the shape's frame, such as its centroid, which has the velocity.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn about(self, center: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self { center: check::point("center", center)?, ..self })
    }

    /// Lets the shapes sink this far into each other before they hit. The default is 0.
    ///
    /// It works as [`Cast::with_allowed_depth`] does. Of two motions' depths, the greater counts.
    ///
    /// # Errors
    /// If the depth is negative, not finite or beyond [`Real::RANGE`].
    #[inline]
    pub fn with_allowed_depth(self, depth: T) -> Result<Self, Error> {
        Ok(Self { allowed_depth: check::length("depth", depth)?, ..self })
    }

    /// How far the shapes may sink into each other before they hit.
    #[inline]
    pub fn allowed_depth(&self) -> T {
        self.allowed_depth
    }

    /// The velocity of the centre.
    #[inline]
    pub fn velocity(&self) -> Vector2<T> {
        self.velocity.vector()
    }

    /// Radians counter-clockwise in each unit of time.
    #[inline]
    pub fn angular_velocity(&self) -> T {
        self.angular_velocity
    }

    /// The point turned about, in the shape's frame.
    #[inline]
    pub fn center(&self) -> Point2<T> {
        self.center.point()
    }

    /// Where a shape that is at `start` at time zero is at `time`.
    ///
    /// # Errors
    /// If the time is not finite, or takes the shape beyond [`Real::RANGE`].
    pub fn pose_at(&self, start: Pose<T>, time: T) -> Result<Pose<T>, Error> {
        let Transform { translation, rotation } =
            self.advance(start.0, check::finite("time", time)?);
        Pose::from_cos_sin(translation, rotation.cos, rotation.sin)
    }

    /// The same motion in another precision.
    #[inline]
    pub(crate) fn cast<U: Real>(self) -> Motion<U> {
        let (angular_velocity, allowed_depth) =
            (U::of(self.angular_velocity.widen()), U::of(self.allowed_depth.widen()));
        Motion {
            velocity: self.velocity.cast(),
            angular_velocity,
            center: self.center.cast(),
            allowed_depth,
        }
    }

    /// [`Motion::pose_at`], unchecked.
    #[inline(always)]
    pub(crate) fn advance(&self, start: Transform<T>, time: T) -> Transform<T> {
        let angle = self.angular_velocity * time;
        if angle == T::ZERO {
            return start.shifted(self.velocity * time);
        }
        let rotation = Rotation::from_x_axis(Rotation::by(angle).apply(start.rotation.x_axis()));
        let swing = start.rotation.apply(self.center) - rotation.apply(self.center);
        Transform { translation: start.translation + (self.velocity * time + swing), rotation }
    }
}
