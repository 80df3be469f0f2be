//! The contact of two small polygons at the time that SAT finds for their cast.
//!
//! SAT names the edge whose line is crossed last. If the other polygon's leading vertex lands on that
//! edge, that is the hit. If it lands beyond an end, the two vertices there may meet, which is a ray against
//! a circle. Each answer is proved by a line that touches both shapes.

use super::rays::{self, Crossing};
use crate::contact::Closest;
use crate::convex::{Perimeter, SmallPolygon};
use crate::math::{Ray, Real, Transform, Vec2};

/// How many times the gap of a touch a radius must be, for its circle to give a good normal.
const WELL_RESOLVED: f64 = 500.0;

/// A polygon that moves toward an edge of another, in that one's frame.
pub(crate) struct Approach<'a, T> {
    pub(crate) still: &'a SmallPolygon<T>,
    pub(crate) edge: usize,
    pub(crate) moving: &'a SmallPolygon<T>,
    /// Where `moving` starts.
    pub(crate) pose: Transform<T>,
    pub(crate) velocity: Vec2<T>,
    /// The distance between the cores at a hit.
    pub(crate) reach: T,
    /// The gap within which the shapes touch.
    pub(crate) touching: T,
}

pub(crate) struct Landing<T> {
    pub(crate) time: T,
    /// The points of the cores at that time, from `still` to `moving`.
    pub(crate) closest: Closest<T>,
}

impl<T: Real> Approach<'_, T> {
    /// It is `None` if flat sides meet, or it is a close call.
    #[inline(always)]
    pub(crate) fn landing(&self) -> Option<Landing<T>> {
        let Self { moving, pose, velocity, reach, touching, .. } = *self;
        let edge = self.still.edge(self.edge);
        let inward = pose.rotation.inv_apply(-edge.normal);
        let index = moving.support_index(inward);
        let (own, closing) = (moving.vertex(index), -edge.normal.dot(velocity));
        let vertex = pose.apply(own);
        let Vec2 { x: along, y: height } = edge.coordinates(vertex);

        let time = (height - reach) / closing;
        let along = along + edge.normal.cross(velocity) * time;
        let doubt = T::of(8.0) * touching;
        if !(closing > T::ZERO && height - reach > doubt) {
            return None;
        } else if (doubt < along) & (along < edge.length() - doubt) {
            let is_level = |other: usize| {
                (moving.vertex(other) != own) & (inward.dot(own - moving.vertex(other)) <= doubt)
            };
            if is_level(moving.next(index))
                | is_level(moving.previous(index))
                | self.is_graze(edge.normal)
            {
                return None;
            }
            let closest = Closest::ending_at(vertex + velocity * time, edge.normal, reach);
            return Some(Landing { time, closest });
        }
        self.at_corners(edge.support(edge.normal.left() * (along - doubt - doubt)), own)
    }

    /// At a graze, the general path stops short by the rounding of the gap.
    #[inline(always)]
    fn is_graze(&self, normal: Vec2<T>) -> bool {
        -normal.dot(self.velocity) * T::of(8.0) <= self.velocity.taxicab_length()
    }

    /// Each vertex is in its own polygon's frame.
    #[inline(always)]
    fn at_corners(&self, corner: Vec2<T>, own: Vec2<T>) -> Option<Landing<T>> {
        let Self { still, moving, pose, velocity, reach, touching, .. } = *self;
        let offset = pose.apply(own) - corner;
        let Crossing::Enters { time, normal } =
            rays::circle(reach, Ray::unchecked(offset, velocity))
        else {
            return None;
        };
        let is_proved = (still.vertex(still.support_index(normal)) == corner)
            & (moving.vertex(moving.support_index(pose.rotation.inv_apply(-normal))) == own)
            & (reach > T::of(WELL_RESOLVED) * touching)
            & !self.is_graze(normal);
        is_proved.then(|| Landing { time, closest: Closest::starting_at(corner, normal, reach) })
    }
}
