//! The contact of two sides that do not overlap. These are Box2D's rules for chains, applied to both shapes.

use super::side::{Side, V};
use super::solid_pair::Role;
use crate::convex::Edge;
use crate::math::Lanes;
use crate::shape::Backing;

/// A side where it stands, and where it is once the shapes are parted.
#[derive(Clone, Copy)]
pub(super) struct Pick<'s> {
    pub(super) side: &'s Side,
    pub(super) role: Role,
    parted: Edge<f64>,
    parted_radius: f64,
}

impl<'s> Pick<'s> {
    #[inline(always)]
    pub(super) fn new(side: &'s Side, role: Role, offset: V, thinning: f64) -> Self {
        let (Edge { start, end, normal }, parted_radius) = match thinning > 0.0 {
            true => (side.thinner(thinning).edge, (side.radius - thinning).vmax(0.0)),
            false => (side.edge, side.radius),
        };
        let parted = Edge { start: start + offset, end: end + offset, normal };
        Self { side, role, parted, parted_radius }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// From the solid toward the other shape.
    pub(super) normal: V,
    /// Right and left, looking along the normal.
    pub(super) points: [Option<TouchPoint>; 2],
    pub(super) converged: bool,
}

#[derive(Clone, Copy)]
pub(super) struct TouchPoint {
    pub(super) on_solid: V,
    /// Where the shapes stand.
    pub(super) separation: f64,
    /// The same once they are parted.
    pub(super) gap: f64,
}

impl Touch {
    /// The least gap of its points.
    #[inline]
    pub(super) fn gap(&self) -> f64 {
        self.points.iter().flatten().fold(f64::INFINITY, |least, it| it.gap.vmin(least))
    }

    /// The ends of what lies over a face of an incident side, if they are at most `slack` behind it.
    #[inline]
    pub(super) fn of_face(
        reference: &Pick,
        incident: &Pick,
        slack: f64,
        rounding: f64,
    ) -> Option<Self> {
        let (face, side, normal) = (reference.parted, reference.side, reference.parted.normal);
        // The incident side runs the other way, so its end is the nearer to the face's start.
        let ends = [incident.parted.end, incident.parted.start];
        // Faces overlap a little at an inner corner, so that a vertex which is in its tip touches both.
        let overlap = [0, 1].map(|end| if side.is_inner(end) { 2.0 * rounding } else { 0.0 });
        let before = ends.map(|end| normal.cross(face.start - end) - overlap[0]);
        let beyond = ends.map(|end| normal.cross(end - face.end) - overlap[1]);
        // Past a convex end of the face, that corner takes over.
        let is_past = |end: usize| {
            (side.is_convex[0] & (before[end] > 0.0)) | (side.is_convex[1] & (beyond[end] > 0.0))
        };
        let tilt = normal.cross(incident.parted.normal);
        let is_deepest_past = (tilt > 0.0) & is_past(0) | (tilt < 0.0) & is_past(1);
        if (before[1] > 0.0) | (beyond[0] > 0.0) | is_deepest_past {
            return None;
        }

        let width = (beyond[1] - beyond[0]).vmax(f64::MIN_POSITIVE);
        let (overhangs, true_ends) =
            ([before[0], beyond[1]], [incident.side.edge.end, incident.side.edge.start]);
        let cut = |end: usize, ends: [V; 2]| {
            ends[end] + (ends[1 - end] - ends[end]) * (overhangs[end].vmax(0.0) / width).vmin(1.0)
        };
        let places = [0, 1].map(|end| face.coordinates(cut(end, ends)));
        let gaps = places.map(|place| place.y - reference.parted_radius - incident.parted_radius);
        if gaps[0].vmin(gaps[1]) < -slack {
            return None;
        }
        let point = |end: usize| {
            // Over an inner corner the side is on its way to the next face, which has the contact.
            if (overhangs[end] > 0.0) & side.is_inner(end) {
                return None;
            }
            let on_core = cut(end, true_ends);
            let place = side.edge.coordinates(on_core);
            let on_solid = match reference.role {
                Role::Solid => {
                    // Another part may cover the rest of a round part's side.
                    let is_curved = side.backing == Backing::Curved;
                    let along = if is_curved { places[end].x } else { place.x };
                    let slide = along.vclamp(0.0, side.edge.length()) - place.x;
                    on_core + normal * (side.radius - place.y) + normal.left() * slide
                }
                Role::Other => on_core - normal * incident.side.radius,
            };
            let separation = place.y - side.radius - incident.side.radius;
            Some(TouchPoint { on_solid, separation, gap: gaps[end] })
        };
        let mut points = [point(0), point(1)];
        if let [Some(first), Some(second)] = points
            && normal.cross(second.on_solid - first.on_solid) <= rounding
        {
            points[usize::from(first.separation <= second.separation)] = None;
        }
        let touch = match reference.role {
            Role::Solid => Self { normal, points, converged: true },
            Role::Other => {
                Self { normal: -normal, points: [points[1], points[0]], converged: true }
            }
        };
        (points[0].is_some() | points[1].is_some()).then_some(touch)
    }

    /// The corners at the ends of two sides, if each is past both faces of the other.
    #[inline]
    pub(super) fn of_corners(own: &Pick, other: &Pick) -> Option<Self> {
        let faces = |side: &Side, way: V| {
            let is_past =
                (side.edge.normal.cross(way) > 0.0) & (way.cross(side.neighbours[1]) > 0.0);
            side.is_convex[1] & (is_past | side.is_circle())
        };
        let way = other.parted.end - own.parted.end;
        if !(faces(own.side, way) & faces(other.side, -way)) {
            return None;
        }
        // The normal that the corners have where they stand is the better one, if it parts them too.
        let parted = way.polar(V::Y).direction;
        let standing = (other.side.edge.end - own.side.edge.end).polar(parted).direction;
        let normal = -other.side.nearest_in_fan(-own.side.nearest_in_fan(standing));
        let is_fit =
            own.side.holds(normal) && normal.dot(way) >= own.parted_radius + other.parted_radius;
        Some(Self::along(if is_fit { normal } else { parted }, own, other))
    }

    /// The corners at the ends of two sides, along a normal from the first toward the second.
    #[inline]
    pub(super) fn along(normal: V, from: &Pick, to: &Pick) -> Self {
        let separation =
            normal.dot(to.side.edge.end - from.side.edge.end) - from.side.radius - to.side.radius;
        let gap =
            normal.dot(to.parted.end - from.parted.end) - from.parted_radius - to.parted_radius;
        let (normal, own) =
            if from.role == Role::Solid { (normal, from.side) } else { (-normal, to.side) };
        let on_solid = own.edge.end + normal * own.radius;
        Self {
            normal,
            points: [Some(TouchPoint { on_solid, separation, gap }), None],
            converged: true,
        }
    }
}
