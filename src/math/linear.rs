//! Linear maps of the plane.

use super::{Real, Vec2};

/// A linear map, as where it takes the two axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Linear<T> {
    pub(crate) x: Vec2<T>,
    pub(crate) y: Vec2<T>,
}

impl<T: Real> Linear<T> {
    #[inline]
    pub(crate) fn apply(self, v: Vec2<T>) -> Vec2<T> {
        self.x * v.x + self.y * v.y
    }

    #[inline]
    pub(crate) fn transposed(self) -> Self {
        Self { x: Vec2::new(self.x.x, self.y.x), y: Vec2::new(self.x.y, self.y.y) }
    }

    /// The nearest map of another precision.
    #[inline]
    pub(crate) fn cast<U: Real>(self) -> Linear<U> {
        Linear { x: self.x.cast(), y: self.y.cast() }
    }

    /// The direction that ranks points before the map as `direction` ranks them after it.
    pub(crate) fn pull_back(self, direction: Vec2<T>) -> Vec2<T> {
        self.cast::<f64>().transposed().apply(direction.cast()).unit().unwrap_or(Vec2::X).cast()
    }
}
