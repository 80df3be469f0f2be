//! Bevy's 2D primitives as narrowphase's shapes, in the places where Bevy draws them.

use std::f32::consts::{PI, TAU};

use bevy_math::primitives as bevy;
use bevy_math::{Vec2, ops};
use narrowphase::prelude::*;

/// An arc is cut into this many chords for a whole turn, which stray by 0.12% of the radius.
const CHORDS_PER_TURN: f32 = 64.0;

/// One of Bevy's 2D primitives or a `Shape`, for [`Collider::new`](crate::Collider::new).
///
/// A `Plane2d` is solid behind its normal. The curves of an `Arc2d`, a `CircularSector`, a
/// `CircularSegment` and an `Annulus` become 64 chords for a whole turn. The others are exact.
pub trait IntoShape {
    /// The same set of points.
    ///
    /// # Errors
    /// If narrowphase refuses the primitive's numbers.
    fn into_shape(self) -> Result<Shape<f32>, Error>;
}

impl IntoShape for Shape<f32> {
    fn into_shape(self) -> Result<Self, Error> {
        Ok(self)
    }
}

macro_rules! into_shape {
    ($($primitive:ident($it:ident) => $shape:expr,)*) => {$(
        impl IntoShape for bevy::$primitive {
            fn into_shape(self) -> Result<Shape<f32>, Error> {
                let $it = self;
                $shape.map(Shape::from)
            }
        }
    )*};
}

into_shape! {
    Circle(it) => Circle::new(it.radius),
    Ellipse(it) => Ellipse::new(it.half_size),
    Rectangle(it) => Rectangle::new(it.half_size),
    Capsule2d(it) => Capsule::new([0.0, -it.half_length], [0.0, it.half_length], it.radius),
    Segment2d(it) => Segment::new(it.point1(), it.point2()),
    Plane2d(it) => HalfPlane::new(*it.normal),
    Triangle2d(it) => ConvexPolygon::hull(it.vertices),
    Rhombus(it) => ConvexPolygon::hull([Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|axis| axis * it.half_diagonals)),
    RegularPolygon(it) => ConvexPolygon::hull(it.vertices(0.0)),
    ConvexPolygon(it) => ConvexPolygon::hull(it.vertices()),
    Polygon(it) => solid(it.vertices),
    Polyline2d(it) => Chain::open(it.vertices, Sides::Both),
    Arc2d(it) => Chain::open(points(it)?, Sides::Both),
    CircularSegment(it) => ConvexPolygon::hull(points(it.arc)?),
    CircularSector(it) => match it.arc.half_angle.abs() < PI {
        true => solid([points(it.arc)?, vec![Vec2::ZERO]].concat()),
        false => Circle::new(it.arc.radius).map(Shape::from),
    },
    Annulus(it) => match it.inner_circle.radius == 0.0 {
        true => Circle::new(it.outer_circle.radius).map(Shape::from),
        false => Polygon::with_holes(ring(it.outer_circle)?, [ring(it.inner_circle)?]).map(Shape::from),
    },
}

/// A convex outline gives a convex shape, which is faster and can be a character's.
fn solid(outline: Vec<Vec2>) -> Result<Shape<f32>, Error> {
    let convex = ConvexPolygon::new(&outline).map(Shape::from);
    convex.or_else(|_| Polygon::new(&outline).map(Shape::from))
}

/// Bevy's arcs are symmetric about the y axis.
fn points(arc: bevy::Arc2d) -> Result<Vec<Vec2>, Error> {
    let (radius, half_angle) = (Circle::new(arc.radius)?.radius(), arc.half_angle.clamp(-PI, PI));
    let chords = (2.0 * half_angle.abs() / TAU * CHORDS_PER_TURN).ceil().max(1.0);
    let point = |index: u8| {
        let (sin, cos) = ops::sin_cos(half_angle * (1.0 - 2.0 * f32::from(index) / chords));
        Vec2::new(sin, cos) * radius
    };
    Ok((0..=chords as u8).map(point).collect())
}

fn ring(circle: bevy::Circle) -> Result<Vec<Vec2>, Error> {
    let mut points = points(bevy::Arc2d::new(circle.radius, PI))?;
    points.pop();
    Ok(points)
}
