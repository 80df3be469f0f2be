//! Convex shapes under a linear map.

use alloc::sync::Arc;

use nalgebra::{Matrix2, Point2, Vector2};

use super::{MassProperties, Shape};
use crate::Error;
use crate::convex::{Edge, Image, Private, SupportEdge, SupportMap};
use crate::math::{Linear, Real, Vec2, check};

/// A convex shape under a linear map, when the result is no simpler shape: a capsule with
/// elliptic caps, say. [`Shape::scaled`] makes it. Queries reach it through GJK and EPA.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretched<T: Real>(Arc<Inner<T>>);

#[derive(Debug, PartialEq)]
struct Inner<T: Real> {
    /// Convex, and not itself stretched.
    base: Shape<T>,
    map: Linear<T>,
}

impl<T: Real> Stretched<T> {
    /// `base` must have a support map.
    pub(crate) fn new(base: &Shape<T>, map: Linear<T>) -> Result<Self, Error> {
        let (base, map) = match base {
            Shape::Stretched(Self(inner)) => {
                (&inner.base, Linear { x: map.apply(inner.map.x), y: map.apply(inner.map.y) })
            }
            _ => (base, map),
        };
        let map = Linear { x: check::point("scale", map.x)?, y: check::point("scale", map.y)? };
        let stretched = Self(Arc::new(Inner { base: base.clone(), map }));
        for direction in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
            check::point("the scaled shape", stretched.support(direction.vector()))?;
        }
        Ok(stretched)
    }

    /// The shape before the map.
    pub fn base(&self) -> &Shape<T> {
        &self.0.base
    }

    /// The map, from the base's frame to this shape's.
    pub fn matrix(&self) -> Matrix2<T> {
        let Linear { x, y } = self.0.map;
        Matrix2::new(x.x, y.x, x.y, y.y)
    }

    /// Area, centroid and inertia, as [`MassProperties::of`] finds them.
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of(self)
    }

    fn convex(&self) -> &dyn SupportMap<Scalar = T> {
        self.0.base.as_support_map().expect("the base is convex")
    }
}

impl<T: Real> SupportMap for Stretched<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        let (base, map) = (self.convex(), self.0.map);
        let direction = map.pull_back(direction.into());
        map.apply(Vec2::from(base.support(direction.vector())) + direction * base.radius()).point()
    }

    fn as_image(&self, _: Private) -> Option<Image<'_, T>> {
        Some(Image { base: self.convex(), map: self.0.map })
    }

    fn support_edge(&self, direction: Vector2<T>) -> Option<SupportEdge<T>> {
        let (base, map) = (self.convex(), self.0.map);
        let direction = map.pull_back(direction.into());
        let side = base.support_edge(direction.vector())?;
        let (start, end) = (Vec2::from(side.start), Vec2::from(side.end));
        let outward = Edge::new(start, end).facing(direction).normal * base.radius();
        Some(SupportEdge::new(map.apply(start + outward), map.apply(end + outward), side.id))
    }
}
