//! Scaling and mirroring.

use alloc::vec::Vec;

use nalgebra::Point2;

use super::{
    Capsule, Circle, Compound, CompoundPart, ConvexPolygon, Ellipse, HalfPlane, Polygon, Rectangle,
    Segment, Shape, Stretched,
};
use crate::Error;
use crate::math::{IntoPoint, Linear, Pose, Real, Vec2, check};

impl<T: Real> Shape<T> {
    /// The shape with its x and y multiplied by these factors. A negative one mirrors it.
    ///
    /// The kind of shape stays where it can. Scaled unevenly, a circle becomes an [`Ellipse`], and
    /// other rounded shapes become [`Stretched`]. A one-sided chain keeps its solid side.
    ///
    /// # Errors
    /// If a factor is zero or not finite, or the result is beyond [`Real::RANGE`]. Rounding may
    /// make the edges of a [`Polygon`] cross if they almost did.
    pub fn scaled(&self, scale: impl IntoPoint<T>) -> Result<Self, Error> {
        let scale = check::factors("scale", scale)?;
        let size = scale.vabs();
        let at = |point: &Point2<T>| Vec2::from(*point).times(scale);
        let radius = self.as_support_map().map_or(T::ZERO, |shape| shape.radius());
        let keeps_kind = size.x == size.y || radius == T::ZERO;
        let new_radius = radius * size.x;
        Ok(match self {
            Self::Point(point) => (*point).into(),
            Self::Circle(_) if keeps_kind => Circle::new(new_radius)?.into(),
            Self::Circle(_) => Ellipse::new(size * radius)?.into(),
            Self::Ellipse(ellipse) => {
                Ellipse::new(size.times(ellipse.half_extents().into()))?.into()
            }
            Self::Segment(segment) => Segment::new(at(&segment.a()), at(&segment.b()))?.into(),
            Self::Capsule(capsule) if keeps_kind => {
                Capsule::new(at(&capsule.a()), at(&capsule.b()), new_radius)?.into()
            }
            Self::Rectangle(rectangle) if keeps_kind => {
                Rectangle::new(size.times(rectangle.half))?.rounded(new_radius)?.into()
            }
            Self::ConvexPolygon(polygon) if keeps_kind => {
                ConvexPolygon::hull(polygon.vertices().iter().map(at))?.rounded(new_radius)?.into()
            }
            Self::HalfPlane(plane) => {
                let normal = Vec2::from(plane.normal()).cast::<f64>();
                let normal = normal.times(Vec2::new(size.y, size.x).vcopysign(scale).cast());
                HalfPlane::new(normal.unit().unwrap_or(Vec2::ZERO).cast())?.into()
            }
            Self::Compound(compound) => {
                let parts: Result<Vec<_>, Error> =
                    compound.parts().iter().map(|part| part.scaled(scale)).collect();
                Compound::new(parts?.into_iter().map(|part| (part.shape, part.pose)))?.into()
            }
            Self::Polygon(polygon) => Polygon::with_holes(
                polygon.outline().iter().map(at),
                polygon.holes().map(|hole| hole.iter().map(at)),
            )?
            .into(),
            Self::Chain(chain) => chain.scaled(scale)?.into(),
            Self::TileMap(map) => map.resized(scale.times(map.cell_size().into()))?.into(),
            #[cfg(feature = "union")]
            Self::MultiPolygon(polygon) => {
                let rings = polygon.rings();
                let rings = rings.iter().map(|ring| ring.iter().map(at));
                super::MultiPolygon::from_rings(rings, crate::FillRule::NonZero)?.into()
            }
            Self::Capsule(_)
            | Self::Rectangle(_)
            | Self::ConvexPolygon(_)
            | Self::Stretched(_)
            | Self::Custom(_) => {
                Stretched::new(self, Linear { x: Vec2::X * scale.x, y: Vec2::Y * scale.y })?.into()
            }
        })
    }

    /// A convex shape under any linear map.
    fn mapped(&self, map: Linear<T>) -> Result<Self, Error> {
        let at = |point: &Point2<T>| map.apply((*point).into());
        let hull = |vertices: &[Point2<T>]| ConvexPolygon::hull(vertices.iter().map(at));
        Ok(match self {
            Self::Point(point) => (*point).into(),
            Self::Segment(segment) => Segment::new(at(&segment.a()), at(&segment.b()))?.into(),
            Self::Rectangle(rectangle) if rectangle.radius == T::ZERO => {
                hull(&rectangle.vertices())?.into()
            }
            Self::ConvexPolygon(polygon) if polygon.radius() == T::ZERO => {
                hull(polygon.vertices())?.into()
            }
            _ => Stretched::new(self, map)?.into(),
        })
    }
}

impl<T: Real> CompoundPart<T> {
    /// The part, when its compound is scaled. A turned part is sheared by an uneven scale.
    fn scaled(&self, scale: Vec2<T>) -> Result<Self, Error> {
        let (position, axis) =
            (self.pose.0.translation.times(scale), self.pose.0.rotation.x_axis());
        let is_even = scale.x.vabs() == scale.y.vabs();
        if is_even || axis.y == T::ZERO || matches!(self.shape, Shape::Circle(_)) {
            let sin = if (scale.x < T::ZERO) == (scale.y < T::ZERO) { axis.y } else { -axis.y };
            let pose = match self.shape {
                Shape::Circle(_) => Pose::from_translation(position)?,
                _ => Pose::from_cos_sin(position, axis.x, sin)?,
            };
            return Ok(Self { shape: self.shape.scaled(scale)?, pose });
        }
        let map = Linear { x: axis.times(scale), y: axis.left().times(scale) };
        Ok(Self { shape: self.shape.mapped(map)?, pose: Pose::from_translation(position)? })
    }
}
