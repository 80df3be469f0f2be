//! Ellipses.

use nalgebra::{Point2, Vector2};

use super::MassProperties;
use crate::Error;
use crate::convex::{Core, Kind, SupportMap};
use crate::math::{IntoPoint, Real, Vec2, check};

/// A solid ellipse around the shape's origin. Queries reach it through GJK and EPA.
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
        let half = self.half.cast::<f64>();
        let area = core::f64::consts::PI * half.x * half.y;
        MassProperties::new(area, Vec2::ZERO, 0.25 * area * half.length_squared())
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
        // Stretch the direction to the unit circle's frame, and the circle's answer back.
        let stretched = Vec2::from(direction).times(self.half);
        let on_circle = match stretched.polar(Vec2::ZERO).direction {
            unit if unit != Vec2::ZERO => unit,
            _ => stretched.unit().unwrap_or(Vec2::X),
        };
        on_circle.times(self.half).point()
    }

    #[inline]
    fn radius(&self) -> T {
        if self.is_circle() { self.half.x } else { T::ZERO }
    }

    #[inline]
    fn core(&self) -> Option<Core<'_, T>> {
        // An ellipse with no width is the same set as a rectangle with none.
        let is_flat = self.half.x == T::ZERO || self.half.y == T::ZERO;
        self.is_circle()
            .then(Core::point)
            .or_else(|| is_flat.then_some(Core(Kind::Rectangle(self.half))))
    }
}
