//! What is saved of each type: the arguments of its constructor, unchecked.

use alloc::vec::Vec;
use core::marker::PhantomData;

use nalgebra::Point2;
use serde::{Deserialize, Deserializer, Serialize};

use super::kind::Role;
use super::list::List;
use crate::Error;
use crate::geometry::{MAX_VERTICES, convex_outline};
use crate::math::{Aabb, Linear, Real, Vec2, check, tolerance};
use crate::shape::{MAX_PARTS, MAX_TILE_VERTICES, Shape};

type Points<T> = List<[T; 2], MAX_VERTICES>;

fn points<T: Real>(points: &[Point2<T>]) -> Points<T> {
    List(points.iter().map(|&point| point.into()).collect())
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pose<T: Real> {
    translation: [T; 2],
    cos: T,
    sin: T,
}

impl<T: Real> Pose<T> {
    pub(super) fn of(pose: &crate::Pose<T>) -> Self {
        Self { translation: pose.translation().into(), cos: pose.cos(), sin: pose.sin() }
    }

    pub(super) fn build(self) -> Result<crate::Pose<T>, Error> {
        crate::Pose::from_cos_sin(self.translation, self.cos, self.sin)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Point<T: Real> {
    #[serde(skip)]
    scalar: PhantomData<T>,
}

impl<T: Real> Point<T> {
    pub(super) fn of(_: &crate::Point<T>) -> Self {
        Self { scalar: PhantomData }
    }

    pub(super) fn build(self) -> Result<crate::Point<T>, Error> {
        Ok(crate::Point::new())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Circle<T: Real> {
    radius: T,
}

impl<T: Real> Circle<T> {
    pub(super) fn of(circle: &crate::Circle<T>) -> Self {
        Self { radius: circle.radius() }
    }

    pub(super) fn build(self) -> Result<crate::Circle<T>, Error> {
        crate::Circle::new(self.radius)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Segment<T: Real> {
    a: [T; 2],
    b: [T; 2],
}

impl<T: Real> Segment<T> {
    pub(super) fn of(segment: &crate::Segment<T>) -> Self {
        Self { a: segment.a().into(), b: segment.b().into() }
    }

    pub(super) fn build(self) -> Result<crate::Segment<T>, Error> {
        crate::Segment::new(self.a, self.b)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Capsule<T: Real> {
    a: [T; 2],
    b: [T; 2],
    radius: T,
}

impl<T: Real> Capsule<T> {
    pub(super) fn of(capsule: &crate::Capsule<T>) -> Self {
        Self { a: capsule.a().into(), b: capsule.b().into(), radius: capsule.radius() }
    }

    pub(super) fn build(self) -> Result<crate::Capsule<T>, Error> {
        crate::Capsule::new(self.a, self.b, self.radius)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rectangle<T: Real> {
    half_extents: [T; 2],
    #[serde(default)]
    radius: T,
}

impl<T: Real> Rectangle<T> {
    pub(super) fn of(rectangle: &crate::Rectangle<T>) -> Self {
        Self { half_extents: rectangle.half_extents().into(), radius: rectangle.radius() }
    }

    pub(super) fn build(self) -> Result<crate::Rectangle<T>, Error> {
        crate::Rectangle::new(self.half_extents)?.rounded(self.radius)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ConvexPolygon<T: Real> {
    vertices: Points<T>,
    #[serde(default)]
    radius: T,
}

impl<T: Real> ConvexPolygon<T> {
    pub(super) fn of(polygon: &crate::ConvexPolygon<T>) -> Self {
        Self { vertices: points(polygon.vertices()), radius: polygon.radius() }
    }

    pub(super) fn build(self) -> Result<crate::ConvexPolygon<T>, Error> {
        // `ConvexPolygon::new` makes these checks, but would drop a hull's nearly collinear corners.
        let outline = check::points("vertices", self.vertices.0, 1, MAX_VERTICES)?;
        crate::ConvexPolygon::of_hull(&convex_outline(&outline)?).rounded(self.radius)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ellipse<T: Real> {
    half_extents: [T; 2],
}

impl<T: Real> Ellipse<T> {
    pub(super) fn of(ellipse: &crate::Ellipse<T>) -> Self {
        Self { half_extents: ellipse.half_extents().into() }
    }

    pub(super) fn build(self) -> Result<crate::Ellipse<T>, Error> {
        crate::Ellipse::new(self.half_extents)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stretched<T: Real> {
    #[serde(deserialize_with = "base")]
    base: Shape<T>,
    x_axis: [T; 2],
    y_axis: [T; 2],
}

fn base<'de, T: Real + Deserialize<'de>, D: Deserializer<'de>>(
    input: D,
) -> Result<Shape<T>, D::Error> {
    Role::Base.read(input)
}

impl<T: Real> Stretched<T> {
    pub(super) fn of(stretched: &crate::Stretched<T>) -> Self {
        let [x_axis, y_axis] = stretched.matrix().into();
        Self { base: stretched.base().clone(), x_axis, y_axis }
    }

    pub(super) fn build(self) -> Result<crate::Stretched<T>, Error> {
        let (x, y) = (check::point("x_axis", self.x_axis)?, check::point("y_axis", self.y_axis)?);
        crate::Stretched::new(&self.base, Linear { x, y })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HalfPlane<T: Real> {
    normal: [T; 2],
}

impl<T: Real> HalfPlane<T> {
    pub(super) fn of(plane: &crate::HalfPlane<T>) -> Self {
        Self { normal: plane.normal().into() }
    }

    pub(super) fn build(self) -> Result<crate::HalfPlane<T>, Error> {
        crate::HalfPlane::new(self.normal)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Compound<T: Real> {
    parts: List<Part<T>, MAX_PARTS>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Part<T: Real> {
    #[serde(deserialize_with = "part")]
    shape: Shape<T>,
    pose: crate::Pose<T>,
}

fn part<'de, T: Real + Deserialize<'de>, D: Deserializer<'de>>(
    input: D,
) -> Result<Shape<T>, D::Error> {
    Role::Part.read(input)
}

impl<T: Real> Compound<T> {
    pub(super) fn of(compound: &crate::Compound<T>) -> Self {
        let parts = compound.parts().iter();
        let parts = parts.map(|part| Part { shape: part.shape.clone(), pose: part.pose });
        Self { parts: List(parts.collect()) }
    }

    pub(super) fn build(self) -> Result<crate::Compound<T>, Error> {
        crate::Compound::new(self.parts.0.into_iter().map(|part| (part.shape, part.pose)))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Polygon<T: Real> {
    outline: Points<T>,
    #[serde(default)]
    holes: List<Points<T>, MAX_VERTICES>,
}

impl<T: Real> Polygon<T> {
    pub(super) fn of(polygon: &crate::Polygon<T>) -> Self {
        Self {
            outline: points(polygon.outline()),
            holes: List(polygon.holes().map(points).collect()),
        }
    }

    pub(super) fn build(self) -> Result<crate::Polygon<T>, Error> {
        let holes = || self.holes.0.iter().map(|hole| &hole.0);
        crate::Polygon::with_holes(&self.outline.0, holes()).or_else(|error| {
            // A parser that is off by a last bit makes rings that touched cross. Growing the solid parts them.
            let grown = |&roundings: &f64| {
                let step = tolerance::roundings(roundings, scale_of(&self.outline.0));
                let holes = holes().map(|hole| grown_ring(hole, -step));
                crate::Polygon::with_holes(grown_ring(&self.outline.0, step), holes).ok()
            };
            let may_mend =
                T::PRECISION <= f64::EPSILON && matches!(error, Error::EdgesCross { .. });
            PARSER_ROUNDINGS.iter().filter(|_| may_mend).find_map(grown).ok_or(error)
        })
    }
}

/// By how many roundings of its size a polygon in `f64` is grown, in turn, if its rings cross.
const PARSER_ROUNDINGS: [f64; 2] = [4.0, 64.0];

fn scale_of<T: Real>(ring: &[[T; 2]]) -> T {
    Aabb::of_points(ring.iter().map(|&[x, y]| Vec2::new(x, y))).scale()
}

/// A ring that runs either way round, with each vertex moved outward by `step`.
fn grown_ring<T: Real>(ring: &[[T; 2]], step: T) -> Vec<[T; 2]> {
    let at = |index: usize| Vec2::new(ring[index % ring.len()][0], ring[index % ring.len()][1]);
    let areas = (0..ring.len()).map(|index| (at(index) - at(0)).cross(at(index + 1) - at(0)));
    let step = if areas.fold(T::ZERO, |sum, area| sum + area) < T::ZERO { -step } else { step };
    let normal = |index: usize| (at(index + 1) - at(index)).right().unit().unwrap_or(Vec2::ZERO);
    let moved = |index: usize| {
        let outward = (normal(index + ring.len() - 1) + normal(index)).unit().unwrap_or(Vec2::ZERO);
        (at(index) + outward * step).point().into()
    };
    (0..ring.len()).map(moved).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Chain<T: Real> {
    points: Points<T>,
    closed: bool,
    #[serde(with = "Sides")]
    sides: crate::Sides,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "crate::Sides", rename_all = "snake_case")]
enum Sides {
    Both,
    Left,
    Right,
}

impl<T: Real> Chain<T> {
    pub(super) fn of(chain: &crate::Chain<T>) -> Self {
        Self { points: points(chain.points()), closed: chain.is_closed(), sides: chain.sides() }
    }

    pub(super) fn build(self) -> Result<crate::Chain<T>, Error> {
        match self.closed {
            true => crate::Chain::closed(self.points.0, self.sides),
            false => crate::Chain::open(self.points.0, self.sides),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tile<T: Real> {
    vertices: List<[T; 2], MAX_TILE_VERTICES>,
}

impl<T: Real> Tile<T> {
    pub(super) fn of(tile: &crate::Tile<T>) -> Self {
        Self { vertices: List(points(tile.vertices()).0) }
    }

    pub(super) fn build(self) -> Result<crate::Tile<T>, Error> {
        match self.vertices.0[..] {
            [a, b] => crate::Tile::one_way(a, b, [b[1] - a[1], a[0] - b[0]]),
            _ => crate::Tile::convex(self.vertices.0),
        }
    }
}

#[cfg(feature = "union")]
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MultiPolygon<T: Real> {
    rings: List<Points<T>, MAX_VERTICES>,
}

#[cfg(feature = "union")]
impl<T: Real> MultiPolygon<T> {
    pub(super) fn of(shape: &crate::MultiPolygon<T>) -> Self {
        Self { rings: List(shape.rings().iter().map(|ring| points(ring)).collect()) }
    }

    pub(super) fn build(self) -> Result<crate::MultiPolygon<T>, Error> {
        let rings = self.rings.0.into_iter().map(|ring| ring.0);
        crate::MultiPolygon::from_rings(rings, crate::FillRule::NonZero)
    }
}
