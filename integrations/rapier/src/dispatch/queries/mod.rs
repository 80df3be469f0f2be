//! The queries of Rapier's sensors, scene queries, character controller and continuous detection.
//!
//! Convex pairs run on our kernels. A concave shape is searched part by part: a tree mostly by parry,
//! which asks this dispatcher about each part, and a grid by us. What is left goes to the stock dispatcher.

mod casts;
mod concave;

use narrowphase::{Place, Placed, query};

use super::converted::{self, Converted};
use super::convex::Convex;
use super::parry;
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::{
    ClosestPoints, Contact, DefaultQueryDispatcher as Stock, NonlinearRigidMotion, QueryDispatcher,
    ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported, details,
};
use super::parry::shape::{Polyline, PolylineFlags, Shape};
use crate::Dispatcher;
use casts::{Mode, Span};
use concave::Concave;

/// Two convex shapes that narrowphase has accepted, placed in the frame of the first.
struct ConvexPair {
    shapes: [Converted; 2],
    pose12: narrowphase::Pose<Real>,
}

impl ConvexPair {
    #[inline]
    fn new(pos12: &Pose, shape1: &dyn Shape, shape2: &dyn Shape) -> Option<Self> {
        let convex1 = Convex::of(&shape1.as_typed_shape())?;
        let convex2 = Convex::of(&shape2.as_typed_shape())?;
        let shapes = [Converted::new(&convex1).ok()?, Converted::new(&convex2).ok()?];
        Some(Self { shapes, pose12: converted::pose(pos12).ok()? })
    }

    #[inline(always)]
    fn first(&self) -> Placed<'_, Real> {
        self.shapes[0].at(narrowphase::Pose::IDENTITY)
    }

    #[inline(always)]
    fn second(&self) -> Placed<'_, Real> {
        self.shapes[1].at(self.pose12)
    }

    fn contact(&self, margin: Real) -> Option<Contact> {
        let found = query::contact(self.first(), self.second(), margin)?;
        let poses = [narrowphase::Pose::IDENTITY, self.pose12];
        (found.distance <= margin).then(|| in_own_frames(&found, poses))
    }
}

/// parry gives each shape's point and normal in that shape's frame.
fn in_own_frames(found: &query::Contact<Real>, [a, b]: [narrowphase::Pose<Real>; 2]) -> Contact {
    Contact::new(
        a.inverse_transform_point(found.point_a).into(),
        b.inverse_transform_point(found.point_b).into(),
        a.inverse_transform_vector(found.normal).into(),
        b.inverse_transform_vector(-found.normal).into(),
        found.distance,
    )
}

fn has_concave(shape1: &dyn Shape, shape2: &dyn Shape) -> bool {
    Concave::of(shape1).is_some() || Concave::of(shape2).is_some()
}

/// parry tests a ball by its centre, to which an oriented polyline has an inside.
fn may_enclose(outline: &dyn Shape, other: &dyn Shape) -> bool {
    let is_oriented = |it: &Polyline| it.flags().contains(PolylineFlags::ORIENTED);
    other.as_ball().is_some() && outline.as_polyline().is_some_and(is_oriented)
}

fn closest_points(contact: Option<Contact>) -> ClosestPoints {
    match contact {
        None => ClosestPoints::Disjoint,
        Some(contact) if contact.dist <= 0.0 => ClosestPoints::Intersecting,
        Some(contact) => ClosestPoints::WithinMargin(contact.point1, contact.point2),
    }
}

impl QueryDispatcher for Dispatcher {
    fn intersection_test(
        &self,
        pos12: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        Ok(if let Some(pair) = ConvexPair::new(pos12, shape1, shape2) {
            query::intersects(pair.first(), pair.second()).into()
        } else if may_enclose(shape1, shape2) || may_enclose(shape2, shape1) {
            Stock.intersection_test(pos12, shape1, shape2)?
        } else if let Some(first) = shape1.as_composite_shape() {
            details::intersection_test_composite_shape_shape(self, pos12, first, shape2)
        } else if let Some(second) = shape2.as_composite_shape() {
            details::intersection_test_shape_composite_shape(self, pos12, shape1, second)
        } else if let Some(first) = Concave::of(shape1) {
            first.intersection(pos12, shape2)?
        } else if let Some(second) = Concave::of(shape2) {
            let found = second.intersection(&pos12.inverse(), shape1)?;
            ShapeIntersection { subshape1: found.subshape2, subshape2: found.subshape1, ..found }
        } else {
            Stock.intersection_test(pos12, shape1, shape2)?
        })
    }

    fn distance(
        &self,
        pos12: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
    ) -> Result<ShapeDistance, Unsupported> {
        Ok(if let Some(pair) = ConvexPair::new(pos12, shape1, shape2) {
            query::distance(pair.first(), pair.second()).into()
        } else if let Some(first) = shape1.as_composite_shape() {
            details::distance_composite_shape_shape(self, pos12, first, shape2)
        } else if let Some(second) = shape2.as_composite_shape() {
            details::distance_shape_composite_shape(self, pos12, shape1, second)
        } else if has_concave(shape1, shape2) {
            match self.contact(pos12, shape1, shape2, Real::MAX)? {
                Some(Contact { dist, subshape1, subshape2, .. }) => {
                    ShapeDistance { distance: dist.max(0.0), subshape1, subshape2 }
                }
                None => Real::MAX.into(),
            }
        } else {
            Stock.distance(pos12, shape1, shape2)?
        })
    }

    fn contact(
        &self,
        pos12: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        prediction: Real,
    ) -> Result<Option<Contact>, Unsupported> {
        Ok(if let Some(pair) = ConvexPair::new(pos12, shape1, shape2) {
            pair.contact(prediction)
        } else if let Some(first) = shape1.as_composite_shape() {
            details::contact_composite_shape_shape(self, pos12, first, shape2, prediction)
        } else if let Some(second) = shape2.as_composite_shape() {
            details::contact_shape_composite_shape(self, pos12, shape1, second, prediction)
        } else if let Some(first) = Concave::of(shape1) {
            first.contact(pos12, shape2, prediction)?
        } else if let Some(second) = Concave::of(shape2) {
            second.contact(&pos12.inverse(), shape1, prediction)?.map(Contact::flipped)
        } else {
            Stock.contact(pos12, shape1, shape2, prediction)?
        })
    }

    fn closest_points(
        &self,
        pos12: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        max_dist: Real,
    ) -> Result<ClosestPoints, Unsupported> {
        Ok(if let Some(pair) = ConvexPair::new(pos12, shape1, shape2) {
            closest_points(pair.contact(max_dist))
        } else if let Some(first) = shape1.as_composite_shape() {
            details::closest_points_composite_shape_shape(self, pos12, first, shape2, max_dist)
        } else if let Some(second) = shape2.as_composite_shape() {
            details::closest_points_shape_composite_shape(self, pos12, shape1, second, max_dist)
        } else if has_concave(shape1, shape2) {
            closest_points(self.contact(pos12, shape1, shape2, max_dist)?)
        } else {
            Stock.closest_points(pos12, shape1, shape2, max_dist)?
        })
    }

    fn cast_shapes(
        &self,
        pos12: &Pose,
        velocity12: Vector,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        casts::linear(pos12, velocity12, [shape1, shape2], options)
    }

    fn cast_shapes_nonlinear(
        &self,
        motion1: &NonlinearRigidMotion,
        shape1: &dyn Shape,
        motion2: &NonlinearRigidMotion,
        shape2: &dyn Shape,
        start_time: Real,
        end_time: Real,
        stop_at_penetration: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let (motions, shapes) = ([motion1, motion2], [shape1, shape2]);
        let mode = match stop_at_penetration {
            true => Mode::StopsAtOverlap,
            false if casts::begins_resting(motions, shapes, start_time) => Mode::Slides,
            false => Mode::Flies,
        };
        casts::turning(motions, shapes, Span { start_time, end_time, mode })
    }
}
