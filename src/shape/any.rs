//! One type for every shape.

use alloc::sync::Arc;
use core::fmt;

#[cfg(feature = "union")]
use super::MultiPolygon;
use super::{
    Capsule, Chain, Circle, Compound, ConvexPolygon, Ellipse, HalfPlane, MassProperties, Place,
    Placed, Point, Polygon, Rectangle, Segment, Stretched, TileMap,
};
use crate::Error;
use crate::convex::SupportMap;
use crate::math::{Pose, Real, Vec2, check};

/// Any shape, as a world stores it. It is cheap to clone, and every shape converts into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape<T: Real> {
    /// A point.
    Point(Point<T>),
    /// A circle.
    Circle(Circle<T>),
    /// A segment.
    Segment(Segment<T>),
    /// A capsule.
    Capsule(Capsule<T>),
    /// A rectangle, perhaps rounded.
    Rectangle(Rectangle<T>),
    /// A convex polygon, perhaps rounded.
    ConvexPolygon(ConvexPolygon<T>),
    /// An ellipse.
    Ellipse(Ellipse<T>),
    /// A convex shape that was scaled unevenly.
    Stretched(Stretched<T>),
    /// A half-plane.
    HalfPlane(HalfPlane<T>),
    /// Convex parts, each with a pose.
    Compound(Compound<T>),
    /// A solid polygon, perhaps concave and with holes.
    Polygon(Polygon<T>),
    /// A chain of segments.
    Chain(Chain<T>),
    /// A grid of solid cells.
    TileMap(TileMap<T>),
    /// A user's convex shape.
    Custom(CustomShape<T>),
    /// Islands and holes, which can be edited.
    #[cfg(feature = "union")]
    MultiPolygon(MultiPolygon<T>),
}

impl<T: Real> Shape<T> {
    /// Wraps a user's convex shape.
    ///
    /// # Errors
    /// If its radius is negative, or that or its farthest point along an axis is not finite or is
    /// beyond [`Real::RANGE`].
    pub fn custom(
        shape: impl SupportMap<Scalar = T> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        check::length("radius", shape.radius())?;
        for direction in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
            check::point("support", shape.support(direction.vector()))?;
        }
        Ok(Self::Custom(CustomShape(Arc::new(shape))))
    }

    /// The shape as a [`SupportMap`], unless it is concave or a half-plane.
    pub fn as_support_map(&self) -> Option<&(dyn SupportMap<Scalar = T> + Send + Sync)> {
        match self {
            Self::Point(shape) => Some(shape),
            Self::Circle(shape) => Some(shape),
            Self::Segment(shape) => Some(shape),
            Self::Capsule(shape) => Some(shape),
            Self::Rectangle(shape) => Some(shape),
            Self::ConvexPolygon(shape) => Some(shape),
            Self::Ellipse(shape) => Some(shape),
            Self::Custom(shape) => Some(&*shape.0),
            Self::Stretched(shape) => Some(shape),
            Self::HalfPlane(_)
            | Self::Compound(_)
            | Self::Polygon(_)
            | Self::Chain(_)
            | Self::TileMap(_) => None,
            #[cfg(feature = "union")]
            Self::MultiPolygon(_) => None,
        }
    }

    /// Area, centroid and inertia; `None` for a half-plane.
    #[inline]
    pub fn mass_properties(&self) -> Option<MassProperties<T>> {
        match self {
            Self::Point(shape) => Some(shape.mass_properties()),
            Self::Circle(shape) => Some(shape.mass_properties()),
            Self::Segment(shape) => Some(shape.mass_properties()),
            Self::Capsule(shape) => Some(shape.mass_properties()),
            Self::Rectangle(shape) => Some(shape.mass_properties()),
            Self::ConvexPolygon(shape) => Some(shape.mass_properties()),
            Self::Ellipse(shape) => Some(shape.mass_properties()),
            Self::Stretched(shape) => Some(shape.mass_properties()),
            Self::Compound(shape) => shape.mass_properties(),
            Self::Polygon(shape) => Some(shape.mass_properties()),
            Self::Chain(shape) => Some(shape.mass_properties()),
            Self::TileMap(shape) => Some(shape.mass_properties()),
            #[cfg(feature = "union")]
            Self::MultiPolygon(shape) => Some(shape.mass_properties()),
            Self::Custom(shape) => Some(MassProperties::of(&*shape.0)),
            Self::HalfPlane(_) => None,
        }
    }
}

impl<T: Real> Place<T> for Shape<T> {
    /// A call hands the result back through memory. But inlining is not forced, as that made `contains_point`
    /// on a chain or a compound slower by a third or more.
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        match self {
            Self::Point(shape) => shape.at(pose),
            Self::Circle(shape) => shape.at(pose),
            Self::Segment(shape) => shape.at(pose),
            Self::Capsule(shape) => shape.at(pose),
            Self::Rectangle(shape) => shape.at(pose),
            Self::ConvexPolygon(shape) => shape.at(pose),
            Self::Ellipse(shape) => shape.at(pose),
            Self::Stretched(shape) => shape.at(pose),
            Self::HalfPlane(shape) => shape.at(pose),
            Self::Compound(shape) => shape.at(pose),
            Self::Polygon(shape) => shape.at(pose),
            Self::Chain(shape) => shape.at(pose),
            Self::TileMap(shape) => shape.at(pose),
            #[cfg(feature = "union")]
            Self::MultiPolygon(shape) => shape.at(pose),
            Self::Custom(shape) => (*shape.0).at(pose),
        }
    }
}

macro_rules! into_shape {
    ($($shape:ident),*) => {$(
        impl<T: Real> From<$shape<T>> for Shape<T> {
            #[inline]
            fn from(shape: $shape<T>) -> Self {
                Self::$shape(shape)
            }
        }
    )*};
}

into_shape!(Point, Circle, Segment, Capsule, Rectangle, ConvexPolygon, Ellipse, Stretched);
into_shape!(HalfPlane, Compound, Polygon, Chain, TileMap);
#[cfg(feature = "union")]
into_shape!(MultiPolygon);

/// A user's shape inside a [`Shape`]. Only its clones are equal to it.
#[derive(Clone)]
pub struct CustomShape<T: Real>(Arc<dyn SupportMap<Scalar = T> + Send + Sync>);

impl<T: Real> PartialEq for CustomShape<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: Real> fmt::Debug for CustomShape<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CustomShape").finish_non_exhaustive()
    }
}
