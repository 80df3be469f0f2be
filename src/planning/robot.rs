//! The shape that moves.

use alloc::vec::Vec;

use super::obb::ObbBounds;
use super::part::{Part, take_apart, thickness};
use crate::Error;
use crate::convex::Convex;
use crate::math::{IntoPoint, Pose, Real, Transform, check};
use crate::shape::{Place, Placed, Shape};

/// A shape, convex or not, and its *reference point*: the point that poses place and turn about.
///
/// The robot faces along the x axis of its shape.
#[derive(Clone, Debug)]
pub struct Robot<T: Real> {
    shape: Shape<T>,
    /// That of the shape, in the robot's frame, whose origin is the reference point.
    pose: Transform<T>,
    margin: T,
    pub(super) parts: Vec<RobotPart<T>>,
}

/// A convex part in the robot's frame, with the margin.
#[derive(Clone, Debug)]
pub(super) struct RobotPart<T: Real> {
    pub(super) part: Part<T>,
    pub(super) boxes: ObbBounds<T>,
    pub(super) thickness: T,
}

impl<T: Real> RobotPart<T> {
    pub(super) fn new(part: Part<T>) -> Self {
        Self { boxes: ObbBounds::of(&part, T::ZERO), thickness: thickness(&part.convex()), part }
    }
}

impl<T: Real> Robot<T> {
    /// A robot whose reference point is its shape's origin.
    ///
    /// # Errors
    /// If the shape is a half-plane.
    pub fn new(shape: impl Into<Shape<T>>) -> Result<Self, Error> {
        Self::about(shape, [T::ZERO; 2])
    }

    /// A robot with a reference point in its shape's frame, such as the middle of the rear axle.
    ///
    /// # Errors
    /// If the shape is a half-plane, or a coordinate is not finite or is beyond [`Real::RANGE`].
    pub fn about(shape: impl Into<Shape<T>>, reference: impl IntoPoint<T>) -> Result<Self, Error> {
        Self::build(shape.into(), Transform::at(-check::point("reference", reference)?), T::ZERO)
    }

    /// The same robot with a safety margin, in place of the one it had. The default is 0.
    ///
    /// Every check, slice and clearance is then that of the shape grown by the margin, with round
    /// corners: the robot collides when its shape is no farther than that from an obstacle.
    ///
    /// # Errors
    /// If the margin is negative, not finite or beyond [`Real::RANGE`].
    pub fn with_margin(self, margin: T) -> Result<Self, Error> {
        Self::build(self.shape, self.pose, check::length("margin", margin)?)
    }

    /// The safety margin.
    pub fn margin(&self) -> T {
        self.margin
    }

    fn build(shape: Shape<T>, pose: Transform<T>, margin: T) -> Result<Self, Error> {
        let prepare = |part: Part<T>| {
            if matches!(part.shape, Shape::HalfPlane(_)) {
                let reason = "is endless, so it cannot be a robot";
                return Err(Error::UnsuitableShape { argument: "shape".into(), reason });
            }
            Ok(RobotPart::new(Part { margin, ..part }))
        };
        let parts = take_apart(&shape, pose).into_iter().map(prepare).collect::<Result<_, _>>()?;
        Ok(Self { shape, pose, margin, parts })
    }

    #[inline(always)]
    pub(super) fn movers(&self, frame: Transform<T>) -> impl Iterator<Item = Mover<'_, T>> {
        self.parts.iter().map(move |own| Mover::new(self, own, &own.part.convex(), frame))
    }
}

/// One part of a robot that has a pose.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a, T: Real> {
    /// In the world.
    pub(super) convex: Convex<'a, T>,
    pub(super) own: &'a RobotPart<T>,
    pub(super) robot: &'a Robot<T>,
    /// The robot's pose.
    pub(super) frame: Transform<T>,
}

impl<'a, T: Real> Mover<'a, T> {
    /// `convex` is the part in the robot's frame.
    #[inline(always)]
    pub(super) fn new(
        robot: &'a Robot<T>,
        own: &'a RobotPart<T>,
        convex: &Convex<'a, T>,
        frame: Transform<T>,
    ) -> Self {
        Self { convex: convex.moved_to(frame.mul(convex.pose)), own, robot, frame }
    }

    pub(super) fn moved_to(&self, frame: Transform<T>) -> Self {
        Self { convex: self.convex.moved_to(frame.mul(self.own.part.pose)), frame, ..*self }
    }

    #[inline(always)]
    pub(super) fn seam(&self) -> T {
        self.own.part.seam
    }

    /// The robot's shape without the margin, unless this part stands alone.
    pub(super) fn whole(&self) -> Option<Placed<'a, T>> {
        (self.seam() > T::ZERO).then(|| self.robot.shape.at(Pose(self.frame.mul(self.robot.pose))))
    }
}
