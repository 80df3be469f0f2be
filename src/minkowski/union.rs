//! The outlines of a union of shapes.

use alloc::vec::Vec;

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::IntOverlayOptions;
use i_overlay::core::simplify::Simplify;
use i_overlay::i_float::int::point::IntPoint;
use nalgebra::Point2;

use super::enclosing_polygon;
use crate::convex::Kind;
use crate::geometry::MAX_VERTICES;
use crate::math::{Aabb, Lanes, Real, Vec2, check, tolerance};
use crate::shape::Placed;
use crate::{Argument, Error};

/// One connected piece of a [`union`], in the world. [`Polygon`](crate::Polygon) accepts it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region<T: Real> {
    /// The outer boundary, counter-clockwise.
    pub outline: Vec<Point2<T>>,
    /// The boundaries of the holes, clockwise.
    pub holes: Vec<Vec<Point2<T>>>,
}

/// All that the shapes cover, as outlines with holes. It needs the `union` feature.
///
/// A curve becomes a polygon around it, at most `excess` or a millionth of its shape's size away.
/// Vertices move by a few epsilons of the largest coordinate, and parts with no area vanish.
///
/// # Errors
/// If `excess` is negative or not finite, a shape is a half-plane, or the parts have more than
/// [`MAX_VERTICES`] vertices in all.
pub fn union<'a, T: Real>(
    shapes: impl IntoIterator<Item = Placed<'a, T>>,
    excess: T,
) -> Result<Vec<Region<T>>, Error> {
    let excess = check::length("excess", excess)?.widen();
    let (mut rings, mut vertex_count) = (Vec::new(), 0);
    for (index, shape) in shapes.into_iter().enumerate() {
        shape.0.try_for_each_part(|part| {
            if matches!(part.kind, Kind::HalfPlane(_)) {
                let (argument, reason) = (Argument::item("shapes", index), "is endless");
                return Err(Error::UnsuitableShape { argument, reason });
            }
            let mut ring = enclosing_polygon(part, excess);
            ring.iter_mut().for_each(|corner| *corner = *corner + part.pose.translation.cast());
            vertex_count = check::count("vertices", vertex_count + ring.len(), 0, MAX_VERTICES)?;
            rings.push(ring);
            Ok(())
        })?;
    }

    let lattice = Lattice::spanning::<T>(Aabb::of_points(rings.iter().flatten().copied()));
    let snap = |ring: Vec<_>| ring.into_iter().map(|corner| lattice.snap(corner)).collect();
    let rings: Vec<Vec<_>> = rings.into_iter().map(snap).collect();
    let regions = rings.simplify(FillRule::NonZero, IntOverlayOptions::default());
    let region = |rings: Vec<Vec<_>>| {
        let mut rings = rings.iter().map(|ring| ring.iter().map(|&p| lattice.point(p)).collect());
        Some(Region { outline: rings.next()?, holes: rings.collect() })
    };
    Ok(regions.into_iter().filter_map(region).collect())
}

/// Integer coordinates that `T` holds exactly, so that rounding cannot make the outlines cross.
struct Lattice {
    step: f64,
}

impl Lattice {
    fn spanning<T: Real>(bounds: Aabb<f64>) -> Self {
        let scale = bounds.scale().vmax(tolerance::resolution::<T>().widen());
        Self { step: libm::scalbn(T::PRECISION, libm::ilogb(scale) + 1) }
    }

    fn snap(&self, point: Vec2<f64>) -> IntPoint<i64> {
        let [x, y] = point.widen().map(|value| libm::round(value / self.step) as i64);
        IntPoint::new(x, y)
    }

    fn point<T: Real>(&self, point: IntPoint<i64>) -> Point2<T> {
        (Vec2::new(point.x as f64, point.y as f64) * self.step).cast().point()
    }
}
