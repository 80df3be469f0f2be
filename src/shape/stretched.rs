//! Convex shapes under a linear map.

use alloc::sync::Arc;
use core::f64::consts::TAU;

use nalgebra::{Matrix2, Point2, Vector2};

use super::{MassProperties, Shape};
use crate::Error;
use crate::convex::{Edge, SupportEdge, SupportMap};
use crate::geometry::hull_of;
use crate::math::{Real, Rotation, Vec2, check};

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

/// A linear map, as where it takes the two axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Linear<T> {
    pub(crate) x: Vec2<T>,
    pub(crate) y: Vec2<T>,
}

impl<T: Real> Linear<T> {
    pub(super) fn apply(self, v: Vec2<T>) -> Vec2<T> {
        self.x * v.x + self.y * v.y
    }

    /// The direction that ranks points before the map as `direction` ranks them after it.
    fn pull_back(self, direction: Vec2<T>) -> Vec2<T> {
        let direction = direction.cast::<f64>();
        let pulled = Vec2::new(self.x.cast().dot(direction), self.y.cast().dot(direction));
        pulled.unit().unwrap_or(Vec2::X).cast()
    }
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

    /// Area, centroid and inertia, of an inscribed polygon: good to about 10⁻⁵.
    pub fn mass_properties(&self) -> MassProperties<T> {
        const SAMPLES: u16 = 2048;
        let direction =
            |i: u16| Rotation::by(TAU * f64::from(i) / f64::from(SAMPLES)).x_axis().cast();
        let mut points: alloc::vec::Vec<_> =
            (0..SAMPLES).map(|i| self.mapped_support(direction(i))).collect();
        // A sliver has corners that turn by less than the step between two samples.
        let (core, radius) = (self.convex().core(), self.convex().radius());
        for side in core.iter().flat_map(|core| core.0.edges()) {
            points.extend(
                [side.start, side.end].map(|end| self.0.map.apply(end + side.normal * radius)),
            );
        }
        MassProperties::of_polygon(&hull_of(&points), T::ZERO)
    }

    fn convex(&self) -> &dyn SupportMap<Scalar = T> {
        self.0.base.as_support_map().expect("the base is convex")
    }

    /// The image of the base's farthest point along a unit direction of the base's frame.
    fn mapped_support(&self, direction: Vec2<T>) -> Vec2<T> {
        let base = self.convex();
        self.0.map.apply(Vec2::from(base.support(direction.vector())) + direction * base.radius())
    }
}

impl<T: Real> SupportMap for Stretched<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        self.mapped_support(self.0.map.pull_back(direction.into())).point()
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
