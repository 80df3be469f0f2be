//! The pieces of a wheeled robot's path.

use crate::Error;
use crate::math::{Pose, Real, Rotation, Transform, Vec2, check};

/// A line, a circular arc or a turn on the spot: one piece of a Dubins or Reeds-Shepp path.
///
/// The reference point travels along the robot's heading, forward if the length is positive and
/// backward if it is negative.
///
/// ```
/// use narrowphase::planning::Leg;
/// use narrowphase::prelude::*;
///
/// let quarter_left = Leg::arc(std::f64::consts::PI, 0.5)?;
/// let end = quarter_left.pose_at(Pose::IDENTITY, 1.0)?;
/// assert!((end.translation() - Vector2::new(2.0, 2.0)).norm() < 1e-12);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg<T: Real> {
    length: T,
    angle: T,
}

impl<T: Real> Leg<T> {
    /// A straight line.
    ///
    /// # Errors
    /// If the length is not finite or is beyond [`Real::RANGE`].
    pub fn line(length: T) -> Result<Self, Error> {
        Self::arc(length, T::ZERO)
    }

    /// An arc whose curvature is one over its radius: positive if the centre is on the robot's left.
    ///
    /// It may go round any number of times. With a curvature of zero it is a line.
    ///
    /// # Errors
    /// If a number, or the angle that is their product, is not finite or is beyond [`Real::RANGE`].
    pub fn arc(length: T, curvature: T) -> Result<Self, Error> {
        let angle = check::coordinate("length", length)? * check::finite("curvature", curvature)?;
        Ok(Self { length, angle: check::coordinate("length times curvature", angle)? })
    }

    /// A turn on the spot, by radians counter-clockwise.
    ///
    /// # Errors
    /// If the angle is not finite or is beyond [`Real::RANGE`].
    pub fn turn(angle: T) -> Result<Self, Error> {
        Ok(Self { length: T::ZERO, angle: check::coordinate("angle", angle)? })
    }

    /// How far the reference point travels; negative in reverse.
    pub fn length(&self) -> T {
        self.length
    }

    /// The change of heading, in radians counter-clockwise.
    pub fn angle(&self) -> T {
        self.angle
    }

    /// Where a robot that sets out from `start` is after a fraction of the leg. At 1 it is at the end.
    ///
    /// # Errors
    /// If the fraction is not finite or is beyond [`Real::RANGE`], or the result is.
    pub fn pose_at(&self, start: Pose<T>, fraction: T) -> Result<Pose<T>, Error> {
        let pose = self.advance(start.0, check::coordinate("fraction", fraction)?.widen());
        check::point("translation", pose.translation)?;
        Ok(Pose(pose))
    }

    /// [`Leg::pose_at`], unchecked. It goes along the chord, which loses no digits on a flat arc.
    pub(super) fn advance(&self, start: Transform<T>, fraction: f64) -> Transform<T> {
        let (length, half_angle) =
            (self.length.widen() * fraction, 0.5 * self.angle.widen() * fraction);
        let (position, heading) = (start.translation.cast::<f64>(), start.rotation.x_axis().cast());
        if half_angle == 0.0 {
            return Transform { translation: (position + heading * length).cast(), ..start };
        }
        let half_turn = Rotation::by(half_angle);
        let along_chord = half_turn.apply(heading.polar(Vec2::X).direction);
        Transform {
            translation: (position + along_chord * (length * (half_turn.sin / half_angle))).cast(),
            rotation: Rotation::from_x_axis(half_turn.apply(along_chord).cast()),
        }
    }
}
