//! parry's convex shapes and poses as narrowphase's.
//!
//! Numbers that narrowphase refuses, such as NaN or a negative radius, give [`Unsupported`], and the
//! dispatcher then leaves the pair to parry.

use std::rc::Rc;

use narrowphase::prelude::*;

use super::convex::{Convex, Core};
use super::parry::math::{self, Real};
use super::parry::query::Unsupported;
use super::polygons::{self, Outline};

pub(super) enum Converted {
    Circle(Circle<Real>),
    Capsule(Capsule<Real>),
    Rectangle(Rectangle<Real>),
    Polygon(Rounded),
    HalfPlane(HalfPlane<Real>),
}

impl Converted {
    #[inline(always)]
    pub(super) fn new(&Convex { core, radius }: &Convex) -> Result<Self, Unsupported> {
        let circle = accepted(Circle::new(radius))?;
        let polygon =
            |corners| Ok(Self::Polygon(Rounded { outline: polygons::get(corners)?, radius }));
        match &core {
            Core::Point => Ok(Self::Circle(circle)),
            Core::Segment([a, b]) => accepted(Capsule::new(a, b, radius)).map(Self::Capsule),
            Core::Cuboid(half) => {
                accepted(accepted(Rectangle::new(half))?.rounded(radius)).map(Self::Rectangle)
            }
            Core::Triangle(corners) => polygon(&corners[..]),
            Core::Polygon(corners) => polygon(corners),
            Core::HalfSpace(normal) => accepted(HalfPlane::new(normal)).map(Self::HalfPlane),
        }
    }
}

impl Place<Real> for Converted {
    #[inline(always)]
    fn at(&self, pose: Pose<Real>) -> Placed<'_, Real> {
        match self {
            Self::Circle(shape) => shape.at(pose),
            Self::Capsule(shape) => shape.at(pose),
            Self::Rectangle(shape) => shape.at(pose),
            Self::Polygon(shape) => shape.at(pose),
            Self::HalfPlane(shape) => shape.at(pose),
        }
    }
}

#[inline(always)]
pub(super) fn pose(pose: &math::Pose) -> Result<Pose<Real>, Unsupported> {
    accepted(Pose::from_cos_sin(pose.translation, pose.rotation.re, pose.rotation.im))
}

#[inline(always)]
pub(super) fn accepted<V>(checked: Result<V, Error>) -> Result<V, Unsupported> {
    checked.map_err(|_| Unsupported)
}

/// A kept outline, with the radius of the shape that is using it.
pub(super) struct Rounded {
    outline: Rc<Outline>,
    radius: Real,
}

impl SupportMap for Rounded {
    type Scalar = Real;

    fn support(&self, direction: Vector2<Real>) -> Point2<Real> {
        self.outline.polygon.support(direction)
    }

    #[inline(always)]
    fn radius(&self) -> Real {
        self.radius
    }

    #[inline(always)]
    fn core(&self) -> Option<narrowphase::Core<'_, Real>> {
        self.outline.polygon.core()
    }
}
