//! Pairs as Rust source.

use alloc::{format, string::String, vec::Vec};
use core::any::type_name;
use core::fmt;

use nalgebra::Point2;

use super::Pair;
use crate::math::{IntoPoint, Linear, Real, Vec2};
use crate::{Error, Pose, Shape, Stretched, Tile, TileMap};

impl<T: Real> Pair<T> {
    /// The source of a test called `name`, which builds this pair and passes it to `check`.
    ///
    /// `check` names a function of yours that takes a `&Pair` and returns a `Result`. A shape of
    /// your own has no source, and is written as a call of `your_shape()`.
    pub fn to_test(&self, name: &str, check: &str) -> String {
        let pair = format!("{self:#?}").replace('\n', "\n    ");
        format!(
            "#[test]
fn {name}() -> Result<(), Box<dyn std::error::Error>> {{
    use narrowphase::prelude::*;
    use narrowphase::testing::Pair;

    let pair = {pair};
    {check}(&pair)?;
    Ok(())
}}
"
        )
    }
}

impl<T: Real> fmt::Debug for Pair<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut call = f.debug_tuple(&format!("Pair::<{}>::new", type_name::<T>()));
        for argument in
            [shape(&self.shape_a), pose(self.pose_a), shape(&self.shape_b), pose(self.pose_b)]
        {
            call.field(&format_args!("{argument}"));
        }
        call.finish()
    }
}

/// A convex shape under the linear map that takes the axes to these, as the source of a [`Pair`] has it.
///
/// # Errors
/// If the shape is concave or a half-plane, or a number is not finite or is beyond [`Real::RANGE`].
pub fn stretched<T: Real>(
    base: impl Into<Shape<T>>,
    x_axis: impl IntoPoint<T>,
    y_axis: impl IntoPoint<T>,
) -> Result<Shape<T>, Error> {
    let base = base.into();
    if base.as_support_map().is_none() {
        return Err(Error::UnsuitableShape {
            argument: "base".into(),
            reason: "is not convex and bounded",
        });
    }
    Ok(Stretched::new(&base, Linear { x: x_axis.into_vec2(), y: y_axis.into_vec2() })?.into())
}

/// The number, rounded to some significant decimal digits.
pub(super) fn to_digits<T: Real>(number: T, digits: usize) -> T {
    format!("{:.*e}", digits - 1, number.widen()).parse().map_or(number, T::of)
}

fn shape<T: Real>(of: &Shape<T>) -> String {
    let rounded =
        |radius: T| if radius > T::ZERO { format!(".rounded({radius:?})?") } else { String::new() };
    match of {
        Shape::Point(_) => "Point::new()".into(),
        Shape::Circle(it) => format!("Circle::new({:?})?", it.radius()),
        Shape::Segment(it) => format!("Segment::new({}, {})?", point(it.a()), point(it.b())),
        Shape::Capsule(it) => {
            format!("Capsule::new({}, {}, {:?})?", point(it.a()), point(it.b()), it.radius())
        }
        Shape::Rectangle(it) => {
            format!("Rectangle::new({})?{}", point(it.half_extents()), rounded(it.radius()))
        }
        Shape::ConvexPolygon(it) => {
            format!("ConvexPolygon::hull({})?{}", points(it.vertices()), rounded(it.radius()))
        }
        Shape::Ellipse(it) => format!("Ellipse::new({})?", point(it.half_extents())),
        Shape::Stretched(it) => {
            let [x_axis, y_axis]: [[T; 2]; 2] = it.matrix().into();
            format!(
                "narrowphase::testing::stretched({}, {x_axis:?}, {y_axis:?})?",
                shape(it.base())
            )
        }
        Shape::HalfPlane(it) => format!("HalfPlane::new({})?", point(it.normal())),
        Shape::Compound(it) => {
            let parts = it
                .parts()
                .iter()
                .map(|it| format!("(Shape::from({}), {})", shape(&it.shape), pose(it.pose)));
            format!("Compound::new({})?", array(parts))
        }
        Shape::Polygon(it) if it.holes().len() == 0 => {
            format!("Polygon::new({})?", points(it.outline()))
        }
        Shape::Polygon(it) => {
            format!("Polygon::with_holes({}, {})?", points(it.outline()), rings(it.holes()))
        }
        Shape::Chain(it) => {
            let constructor = if it.is_closed() { "closed" } else { "open" };
            format!("Chain::{constructor}({}, Sides::{:?})?", points(it.points()), it.sides())
        }
        Shape::TileMap(it) => tile_map(it),
        Shape::Custom(_) => "your_shape()".into(),
        #[cfg(feature = "union")]
        Shape::MultiPolygon(it) if it.is_empty() => "MultiPolygon::default()".into(),
        #[cfg(feature = "union")]
        Shape::MultiPolygon(it) => {
            let rings = rings(it.rings().iter().map(Vec::as_slice));
            format!("MultiPolygon::from_rings({rings}, FillRule::NonZero)?")
        }
    }
}

fn tile_map<T: Real>(map: &TileMap<T>) -> String {
    let (tiles, grid) =
        (map.tiles().collect::<Vec<_>>(), format!("{}, {}", map.columns(), point(map.cell_size())));
    let tile = |tile: &Tile<T>| match *tile.vertices() {
        [a, b] => format!(
            "Tile::one_way({}, {}, {})?",
            point(a),
            point(b),
            point(Vec2::from(b - a).right())
        ),
        _ => format!("Tile::convex({})?", points(tile.vertices())),
    };
    match map.palette() {
        [] => format!("TileMap::new({tiles:?}.map(|cell| cell == 1), {grid})?"),
        palette => format!(
            "TileMap::with_palette({tiles:?}, {grid}, {})?",
            array(palette.iter().map(tile))
        ),
    }
}

/// By the shortest angle that gives the same cosine and sine, if one does.
fn pose<T: Real>(of: Pose<T>) -> String {
    let (translation, angles) =
        (point(of.translation()), (1..=17).map(|digits| to_digits(of.angle(), digits)));
    match { angles }.find(|&angle| Pose::new(of.translation(), angle) == Ok(of)) {
        _ if of == Pose::IDENTITY => "Pose::IDENTITY".into(),
        Some(angle) => format!("Pose::new({translation}, {angle:?})?"),
        None => format!("Pose::from_cos_sin({translation}, {:?}, {:?})?", of.cos(), of.sin()),
    }
}

fn rings<'a, T: Real>(rings: impl Iterator<Item = &'a [Point2<T>]>) -> String {
    array(rings.map(|ring| format!("vec!{}", points(ring))))
}

fn points<T: Real>(points: &[Point2<T>]) -> String {
    array(points.iter().copied().map(point))
}

fn point<T: Real>(point: impl Into<Vec2<T>>) -> String {
    let Vec2 { x, y } = point.into();
    format!("[{x:?}, {y:?}]")
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}
