//! Ellipses.

use nalgebra::{Point2, Vector2};

use super::MassProperties;
use crate::Error;
use crate::convex::{Core, Kind, SupportMap, ellipse_support};
use crate::math::{IntoPoint, Real, Vec2, check};

/// A solid ellipse around the shape's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ellipse<T: Real> {
    half: Vec2<T>,
}

impl<T: Real> Ellipse<T> {
    /// The ellipse that reaches this far along x and along y. Either may be zero.
    ///
    /// # Errors
    /// If a half extent is negative, not finite or beyond [`Real::RANGE`].
    pub fn new(half_extents: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self { half: check::extents("half_extents", half_extents)? })
    }

    /// The semi-axes along x and y.
    pub fn half_extents(&self) -> Vector2<T> {
        self.half.vector()
    }

    /// Area, centroid and inertia.
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_ellipse(self.half)
    }

    /// With equal axes the core is a point, and the closed forms for circles apply.
    #[inline]
    fn is_circle(&self) -> bool {
        self.half.x == self.half.y
    }
}

impl<T: Real> SupportMap for Ellipse<T> {
    type Scalar = T;

    #[inline]
    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        if self.is_circle() {
            return Point2::origin();
        }
        ellipse_support(self.half, direction.into()).point()
    }

    #[inline]
    fn radius(&self) -> T {
        if self.is_circle() { self.half.x } else { T::ZERO }
    }

    #[inline]
    fn core(&self) -> Option<Core<'_, T>> {
        // An ellipse with no width is the same set as a rectangle with none.
        let is_flat = self.half.x == T::ZERO || self.half.y == T::ZERO;
        Some(Core(match (self.is_circle(), is_flat) {
            (true, _) => Kind::Point,
            (_, true) => Kind::Rectangle(self.half),
            _ => Kind::Ellipse(self.half),
        }))
    }
}
