//! Tells the surface of a concave shape from the seams between its parts.
//!
//! A box that slides along a floor, slightly sunk, meets the end of the next part. Taken alone, that
//! part pushes it back. Such a normal is hidden: at the contact, a neighbour reaches farther along it.
//! The contact is then measured again from the part's nearest face that is exposed.

use super::clip::{Along, PARALLEL};
use super::convex::{Core, Face, Posed};
use super::parry::bounding_volume::Aabb;
use super::parry::math::{Real, Vector};
use super::parry::shape::AxisMask;
use super::parts::{Exposure, Nearby, Part};

/// Parts are flush if the step or gap between them is under this share of a part's size,
const FLUSH: Real = 1e-5;
/// or under this many roundings of its coordinates.
const ROUNDINGS: Real = 8.0;

/// A part of a concave shape, and the convex shape that it touches, all in the first one's frame.
pub(super) struct Meeting<'m, 'a> {
    pub(super) neighbours: &'m Nearby<'m, 'a>,
    pub(super) part: &'m Part<'a>,
    pub(super) other: Posed<'a>,
}

impl Meeting<'_, '_> {
    /// Whether the shape's surface lacks this normal where the part has it.
    pub(super) fn hides(&self, normal: Vector) -> bool {
        // The one normal of a half-space is right for whatever touches it.
        if self.part.shape.convex.is_half_space() || self.other.convex.is_half_space() {
            return false;
        }
        if let Exposure::Sides(free) = self.part.exposure {
            return !free.contains(sides_toward(normal));
        }
        let face = self.part.shape.face_toward(normal);
        let side = face.end - face.start;
        match side.dot(normal).abs() < PARALLEL * side.perp_dot(normal).abs() {
            true => self.hides_face(&face, normal),
            false => self.is_covered(self.part.shape.support(normal), normal),
        }
    }

    /// The exposed face that the other shape is least far behind.
    pub(super) fn nearest_exposed_face(&self) -> Option<Along> {
        let (mut nearest, mut greatest) = (None, Real::MIN);
        self.part.shape.for_each_face(|face| {
            let Some(normal) = face.normal() else { return };
            let height = normal.dot(self.other.support(-normal) - face.start);
            if height > greatest && !self.hides_face(&face, normal) {
                let radius = self.part.shape.convex.radius;
                (nearest, greatest) = (Some(Along { face, radius, normal }), height);
            }
        });
        nearest
    }

    /// Whether a normal is on the open side of a one-sided segment.
    pub(super) fn lets_through(&self, normal: Vector) -> bool {
        match (self.part.exposure, self.part.shape.convex.core) {
            (Exposure::OneSided, Core::Segment([a, b])) => (b - a).perp_dot(normal) >= 0.0,
            _ => false,
        }
    }

    /// Whether a face is covered all along the stretch that the other shape is over.
    fn hides_face(&self, face: &Face, normal: Vector) -> bool {
        let convex = &self.part.shape.convex;
        match (self.part.exposure, convex.core) {
            (Exposure::Sides(free), _) => return !free.contains(sides_toward(normal)),
            (_, Core::Segment(_)) if convex.radius == 0.0 => return false,
            (_, Core::Triangle(_)) if convex.radius == 0.0 && self.is_shared(face) => return true,
            _ => {}
        }
        let (tangent, side) = (normal.perp(), face.end - face.start);
        let place = |direction: Vector| {
            let along = (self.other.support(direction) - face.start).dot(side);
            (along / side.length_squared()).clamp(0.0, 1.0)
        };
        let (low, high) = (place(-tangent), place(tangent));
        let start = face.start + normal * convex.radius;
        [0.5 * (low + high), low, high].iter().all(|&at| self.is_covered(start + side * at, normal))
    }

    /// Whether a triangle has this face the other way round. It spares most seams of a mesh a search.
    fn is_shared(&self, face: &Face) -> bool {
        self.neighbours.any_in(&Aabb::new(face.start, face.start), |neighbour| {
            neighbour.id != self.part.id && neighbour.has_face(face.end, face.start)
        })
    }

    /// Whether another part holds this point of the part's surface, and reaches beyond it.
    fn is_covered(&self, point: Vector, normal: Vector) -> bool {
        let slack = self.slack();
        self.neighbours.any_in(&Aabb::from_half_extents(point, Vector::splat(slack)), |neighbour| {
            neighbour.id != self.part.id
                && normal.dot(neighbour.shape.support(normal) - point) > slack
                && neighbour.shape.holds(point, slack)
        })
    }

    /// The length below which a step, a gap or a depth is only rounding.
    pub(super) fn slack(&self) -> Real {
        let Aabb { mins, maxs } = self.part.aabb;
        let reach = maxs.max(-mins).max_element();
        FLUSH * (maxs - mins).max_element() + ROUNDINGS * Real::EPSILON * reach
    }
}

/// The sides of a box that a normal leans toward.
fn sides_toward(normal: Vector) -> AxisMask {
    let mut sides = AxisMask::empty();
    sides.set(AxisMask::X_POS, normal.x > PARALLEL);
    sides.set(AxisMask::X_NEG, normal.x < -PARALLEL);
    sides.set(AxisMask::Y_POS, normal.y > PARALLEL);
    sides.set(AxisMask::Y_NEG, normal.y < -PARALLEL);
    sides
}
