//! The shapes that a few numbers describe.

use core::marker::PhantomData;

use nalgebra::{Point2, Vector2};

use super::MassProperties;
use crate::Error;
use crate::convex::{Core, Edge, Kind, Private, SupportMap};
use crate::math::{IntoPoint, Real, Vec2, check};

/// A single point, at the shape's origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point<T: Real>(PhantomData<T>);

impl<T: Real> Point<T> {
    /// The point.
    #[inline]
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    /// No area and no inertia, at the origin.
    #[inline]
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_disc(T::ZERO)
    }
}

/// A solid circle around the shape's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle<T: Real> {
    radius: T,
}

impl<T: Real> Circle<T> {
    /// A circle of this radius, which may be zero.
    ///
    /// # Errors
    /// If the radius is negative, not finite or beyond [`Real::RANGE`].
    #[inline]
    pub fn new(radius: T) -> Result<Self, Error> {
        Ok(Self { radius: check::length("radius", radius)? })
    }

    /// The radius.
    #[inline]
    pub fn radius(&self) -> T {
        self.radius
    }

    /// Area, centroid and inertia.
    #[inline]
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_disc(self.radius)
    }
}

/// A line segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment<T: Real> {
    pub(super) edge: Edge<T>,
}

impl<T: Real> Segment<T> {
    /// The segment between two points of the shape's frame, which may be equal.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn new(a: impl IntoPoint<T>, b: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self { edge: Edge::new(check::point("a", a)?, check::point("b", b)?) })
    }

    /// The first end.
    #[inline]
    pub fn a(&self) -> Point2<T> {
        self.edge.start.point()
    }

    /// The second end.
    #[inline]
    pub fn b(&self) -> Point2<T> {
        self.edge.end.point()
    }

    /// No area and no inertia, at the midpoint.
    #[inline]
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_capsule(self.edge, T::ZERO)
    }
}

/// All points within a radius of a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule<T: Real> {
    edge: Edge<T>,
    radius: T,
}

impl<T: Real> Capsule<T> {
    /// The capsule around the segment from `a` to `b`. They may be equal, and the radius zero.
    ///
    /// # Errors
    /// If the radius is negative, or a number is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn new(a: impl IntoPoint<T>, b: impl IntoPoint<T>, radius: T) -> Result<Self, Error> {
        Ok(Self { edge: Segment::new(a, b)?.edge, radius: check::length("radius", radius)? })
    }

    /// The centre of the first cap.
    #[inline]
    pub fn a(&self) -> Point2<T> {
        self.edge.start.point()
    }

    /// The centre of the second cap.
    #[inline]
    pub fn b(&self) -> Point2<T> {
        self.edge.end.point()
    }

    /// The radius of the caps.
    #[inline]
    pub fn radius(&self) -> T {
        self.radius
    }

    /// Area, centroid and inertia.
    #[inline]
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_capsule(self.edge, self.radius)
    }
}

/// A box around the shape's origin, perhaps with rounded corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle<T: Real> {
    pub(super) half: Vec2<T>,
    pub(super) radius: T,
}

impl<T: Real> Rectangle<T> {
    /// A box of twice this width and height. Either may be zero.
    ///
    /// # Errors
    /// If a half extent is negative, not finite or beyond [`Real::RANGE`].
    #[inline]
    pub fn new(half_extents: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self { half: check::extents("half_extents", half_extents)?, radius: T::ZERO })
    }

    /// The same as [`Rectangle::new`], under a name that says what it takes.
    ///
    /// # Errors
    /// If a half extent is negative, not finite or beyond [`Real::RANGE`].
    #[inline]
    pub fn from_half_extents(half_extents: impl IntoPoint<T>) -> Result<Self, Error> {
        Self::new(half_extents)
    }

    /// A box of this full width and height. Either may be zero.
    ///
    /// # Errors
    /// If the width or the height is negative, not finite or beyond [`Real::RANGE`].
    #[inline]
    pub fn from_size(size: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self { half: check::extents("size", size)? * T::HALF, radius: T::ZERO })
    }

    /// The same box with this radius around it: the shape grows.
    ///
    /// # Errors
    /// If the radius is negative, not finite or beyond [`Real::RANGE`].
    #[inline]
    pub fn rounded(self, radius: T) -> Result<Self, Error> {
        Ok(Self { radius: check::length("radius", radius)?, ..self })
    }

    /// Half the width and half the height, without the radius.
    #[inline]
    pub fn half_extents(&self) -> Vector2<T> {
        self.half.vector()
    }

    /// The radius that rounds the corners; zero if they are sharp.
    #[inline]
    pub fn radius(&self) -> T {
        self.radius
    }

    /// The corners without the radius, counter-clockwise from the lower left.
    pub fn vertices(&self) -> [Point2<T>; 4] {
        let Vec2 { x, y } = self.half;
        [Point2::new(-x, -y), Point2::new(x, -y), Point2::new(x, y), Point2::new(-x, y)]
    }

    /// Area, centroid and inertia.
    #[inline]
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_box(self.half, self.radius)
    }
}

macro_rules! support_map {
    ($shape:ident, $this:tt => core: $kind:expr, radius: $radius:expr) => {
        impl<T: Real> SupportMap for $shape<T> {
            type Scalar = T;

            #[inline]
            fn support(&$this, direction: Vector2<T>) -> Point2<T> {
                $kind.unchecked_support(direction.into()).point()
            }

            #[inline(always)]
            fn radius(&$this) -> T {
                $radius
            }

            #[inline(always)]
            fn checked_radius(&$this, _: Private) -> T {
                $radius
            }

            #[inline(always)]
            fn core(&$this) -> Option<Core<'_, T>> {
                Some(Core($kind))
            }
        }
    };
}

support_map!(Point, self => core: Kind::Point, radius: T::ZERO);
support_map!(Circle, self => core: Kind::Point, radius: self.radius);
support_map!(Segment, self => core: Kind::Segment(self.edge), radius: T::ZERO);
support_map!(Capsule, self => core: Kind::Segment(self.edge), radius: self.radius);
support_map!(Rectangle, self => core: Kind::Rectangle(self.half), radius: self.radius);
