//! Rapier's shapes, poses and vectors as ours.

use std::borrow::Cow;
use std::ptr;

use narrowphase::prelude::*;
use parry2d::math::{self, Vector};
use parry2d::shape::{self, SharedShape, TypedShape};
use parry2d::utils::hashmap::HashMap;

/// The shapes that are costly to convert, found by address. Rapier's own is kept beside each, so
/// that no other can come to have its address.
#[derive(Default)]
pub struct Shapes(HashMap<usize, (SharedShape, Shape<f32>)>);

impl Shapes {
    pub fn prepare(&mut self, theirs: &SharedShape) {
        if let Some(ours) = converted(&*theirs.0) {
            self.0.insert(address(&*theirs.0), (theirs.clone(), ours));
        }
    }

    /// A shape that was not prepared is converted on each call.
    #[inline(always)]
    pub fn get(&self, theirs: &dyn shape::Shape) -> Option<Cow<'_, Shape<f32>>> {
        match self.0.get(&address(theirs)) {
            Some((_, ours)) => Some(Cow::Borrowed(ours)),
            None => converted(theirs).map(Cow::Owned),
        }
    }
}

fn address(shape: &dyn shape::Shape) -> usize {
    ptr::from_ref(shape).addr()
}

/// `None` if we have no such shape, or refuse its numbers.
fn converted(theirs: &dyn shape::Shape) -> Option<Shape<f32>> {
    let rectangle = |cuboid: &shape::Cuboid, radius| {
        Rectangle::new(cuboid.half_extents.to_array())?.rounded(radius).map(Shape::from)
    };
    let polygon = |points: &[Vector], radius| {
        ConvexPolygon::hull(points.iter().map(Vector::to_array))?.rounded(radius).map(Shape::from)
    };
    let capsule = |segment: &shape::Segment, radius| {
        Capsule::new(segment.a.to_array(), segment.b.to_array(), radius).map(Shape::from)
    };
    let ours = match theirs.as_typed_shape() {
        TypedShape::Ball(ball) => Circle::new(ball.radius).map(Shape::from),
        TypedShape::Segment(segment) => capsule(segment, 0.0),
        TypedShape::Capsule(round) => capsule(&round.segment, round.radius),
        TypedShape::Cuboid(cuboid) => rectangle(cuboid, 0.0),
        TypedShape::RoundCuboid(round) => rectangle(&round.inner_shape, round.border_radius),
        TypedShape::Triangle(triangle) => polygon(triangle.vertices(), 0.0),
        TypedShape::RoundTriangle(round) => {
            polygon(round.inner_shape.vertices(), round.border_radius)
        }
        TypedShape::ConvexPolygon(convex) => polygon(convex.points(), 0.0),
        TypedShape::RoundConvexPolygon(round) => {
            polygon(round.inner_shape.points(), round.border_radius)
        }
        TypedShape::HalfSpace(half) => HalfPlane::new(half.normal.to_array()).map(Shape::from),
        TypedShape::Compound(compound) => {
            let parts = compound.shapes().iter();
            let parts = parts.map(|(at, part)| converted(&*part.0).zip(pose(at).ok()));
            Compound::new(parts.collect::<Option<Vec<_>>>()?).map(Shape::from)
        }
        _ => return None,
    };
    ours.ok()
}

#[inline(always)]
pub fn pose(theirs: &math::Pose) -> Result<Pose<f32>, Error> {
    Pose::from_cos_sin(theirs.translation.to_array(), theirs.rotation.re, theirs.rotation.im)
}

#[inline(always)]
pub fn vector(ours: impl Into<[f32; 2]>) -> Vector {
    Vector::from_array(ours.into())
}
