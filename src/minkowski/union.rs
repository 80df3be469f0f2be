//! The outlines of a union of shapes.

use alloc::vec::Vec;

use nalgebra::Point2;

use crate::geometry::MAX_VERTICES;
use crate::geometry::boolean::{Scalar, fill, merge};
use crate::math::{Real, Vec2, check};
use crate::shape::{Placed, outline_of};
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
/// Vertices move by a few epsilons of the largest coordinate, and parts with no area vanish. Sides
/// that are flush to within that rounding merge, and leave no slit.
///
/// # Errors
/// If `excess` is negative or not finite, a shape is a half-plane, or the shapes have more than
/// [`MAX_VERTICES`] vertices in all, or their outlines cross more often than that.
pub fn union<'a, T: Real>(
    shapes: impl IntoIterator<Item = Placed<'a, T>>,
    excess: T,
) -> Result<Vec<Region<T>>, Error> {
    let excess = check::length("excess", excess)?.widen();
    let (mut rings, mut shape_count, mut vertex_count) = (Vec::new(), 0, 0);
    for shape in shapes {
        let outline = outline_of(Argument::item("shapes", shape_count), shape, excess)?;
        vertex_count += outline.iter().map(Vec::len).sum::<usize>();
        check::count("vertices", vertex_count, 0, MAX_VERTICES)?;
        rings.extend(outline);
        shape_count += 1;
    }
    let scalar = Scalar::of::<T>();
    let regions = if shape_count > 1 { merge(&rings, 0.0, scalar) } else { fill(&rings, scalar) }?;
    let region = |rings: Vec<Vec<Vec2<f64>>>| {
        let mut rings = rings.iter().map(|ring| ring.iter().map(|it| it.cast().point()).collect());
        Some(Region { outline: rings.next()?, holes: rings.collect() })
    };
    Ok(regions.into_iter().filter_map(region).collect())
}
