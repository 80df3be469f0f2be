//! Where a shape is.

use core::fmt;

use nalgebra::{Complex, Isometry2, Point2, UnitComplex, Vector2};

use super::{IntoPoint, Real, Rotation, Transform, Vec2, check};
use crate::Error;

/// A rotation about a shape's origin, followed by a translation.
///
/// A pose is checked and normalised once, when it is built, so that queries can trust it.
#[derive(Clone, Copy, PartialEq)]
pub struct Pose<T: Real>(pub(crate) Transform<T>);

impl<T: Real> Pose<T> {
    /// No rotation and no translation.
    pub const IDENTITY: Self = Self(Transform::IDENTITY);

    /// A pose turned counter-clockwise by `angle` radians.
    ///
    /// # Errors
    /// If a number is not finite, or a coordinate is beyond [`Real::RANGE`].
    #[inline]
    pub fn new(translation: impl IntoPoint<T>, angle: T) -> Result<Self, Error> {
        let translation = check::point("translation", translation)?;
        Ok(Self(Transform { translation, rotation: Rotation::by(check::finite("angle", angle)?) }))
    }

    /// A pose with no rotation.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn from_translation(translation: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self(Transform::at(check::point("translation", translation)?)))
    }

    /// A pose from the cosine and sine of its angle, which are scaled to unit length.
    ///
    /// # Errors
    /// As for [`Pose::new`], and if both are zero.
    #[inline]
    pub fn from_cos_sin(translation: impl IntoPoint<T>, cos: T, sin: T) -> Result<Self, Error> {
        let translation = check::point("translation", translation)?;
        let axis = check::direction("rotation", [cos, sin])?;
        Ok(Self(Transform { translation, rotation: Rotation::from_x_axis(axis) }))
    }

    /// The same rotation, somewhere else.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn with_translation(self, translation: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self(Transform { translation: check::point("translation", translation)?, ..self.0 }))
    }

    /// The pose in the world of something that is at `local` in this pose's frame.
    ///
    /// # Errors
    /// If the result is beyond [`Real::RANGE`].
    #[inline]
    pub fn compose(self, local: Self) -> Result<Self, Error> {
        let Transform { translation, rotation } = self.0.mul(local.0);
        Self::from_cos_sin(translation, rotation.cos, rotation.sin)
    }

    /// The pose that undoes this one: the world as seen from the shape's frame.
    ///
    /// # Errors
    /// If the result is beyond [`Real::RANGE`].
    #[inline]
    pub fn inverse(self) -> Result<Self, Error> {
        Self::IDENTITY.relative_to(self)
    }

    /// This pose as seen from `frame`, so that `frame.compose` of the result gives it back.
    ///
    /// Far from the world's origin, this is more precise than composing with an inverse.
    ///
    /// # Errors
    /// If the result is beyond [`Real::RANGE`].
    #[inline]
    pub fn relative_to(self, frame: Self) -> Result<Self, Error> {
        let Transform { translation, rotation } = frame.0.inv_mul(self.0);
        Self::from_cos_sin(translation, rotation.cos, rotation.sin)
    }

    /// The pose a `fraction` of the way to `end`: the origin moves in a straight line, and the shape
    /// turns steadily the shorter way. 0 gives this pose, 1 gives `end`, and others extrapolate.
    ///
    /// # Errors
    /// If the fraction is not finite or is beyond [`Real::RANGE`], or the result is.
    pub fn interpolate(self, end: Self, fraction: T) -> Result<Self, Error> {
        let fraction = check::coordinate("fraction", fraction)?;
        // Starting from the nearer end makes both ends exact.
        let (base, share) =
            if fraction <= T::HALF { (self, fraction) } else { (end, fraction - T::ONE) };
        let translation = base.0.translation + (end.0.translation - self.0.translation) * share;
        let axis = Rotation::by(self.angle_to(end) * share).apply(base.0.rotation.x_axis());
        Self::from_cos_sin(translation, axis.x, axis.y)
    }

    /// The angle of the shorter turn from this pose to `end`, from -π to π.
    pub(crate) fn angle_to(self, end: Self) -> T {
        let turn = self.0.rotation.inv_apply(end.0.rotation.x_axis());
        T::of(libm::atan2(turn.y.widen(), turn.x.widen()))
    }

    /// Where the shape's origin is in the world.
    #[inline]
    pub fn translation(self) -> Vector2<T> {
        self.0.translation.vector()
    }

    /// The cosine of the angle.
    #[inline]
    pub fn cos(self) -> T {
        self.0.rotation.cos
    }

    /// The sine of the angle.
    #[inline]
    pub fn sin(self) -> T {
        self.0.rotation.sin
    }

    /// The angle in radians, from -π to π.
    pub fn angle(self) -> T {
        T::of(libm::atan2(self.sin().widen(), self.cos().widen()))
    }

    /// Takes a point from the shape's frame to the world.
    #[inline]
    pub fn transform_point(self, point: impl IntoPoint<T>) -> Point2<T> {
        self.0.apply(point.into_vec2()).point()
    }

    /// Takes a point from the world to the shape's frame.
    #[inline]
    pub fn inverse_transform_point(self, point: impl IntoPoint<T>) -> Point2<T> {
        self.0.inv_apply(point.into_vec2()).point()
    }

    /// Turns a vector from the shape's frame to the world.
    #[inline]
    pub fn transform_vector(self, vector: impl IntoPoint<T>) -> Vector2<T> {
        self.0.rotation.apply(vector.into_vec2()).vector()
    }

    /// Turns a vector from the world to the shape's frame.
    #[inline]
    pub fn inverse_transform_vector(self, vector: impl IntoPoint<T>) -> Vector2<T> {
        self.0.rotation.inv_apply(vector.into_vec2()).vector()
    }
}

impl<T: Real> Default for Pose<T> {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl<T: Real> fmt::Debug for Pose<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Vec2 { x, y } = self.0.translation;
        let mut pose = f.debug_struct("Pose");
        pose.field("translation", &[x, y]).field("cos", &self.cos()).field("sin", &self.sin());
        pose.finish()
    }
}

impl<T: Real> TryFrom<Isometry2<T>> for Pose<T> {
    type Error = Error;

    #[inline]
    fn try_from(isometry: Isometry2<T>) -> Result<Self, Error> {
        Self::from_cos_sin(isometry.translation.vector, isometry.rotation.re, isometry.rotation.im)
    }
}

impl<T: Real> From<Pose<T>> for Isometry2<T> {
    #[inline]
    fn from(pose: Pose<T>) -> Self {
        let rotation = UnitComplex::new_unchecked(Complex::new(pose.cos(), pose.sin()));
        Self::from_parts(pose.translation().into(), rotation)
    }
}
