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
        let before = ends.map(|end| normal.cross(face.start - end));
        let beyond = ends.map(|end| normal.cross(end - face.end));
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
        let point = |end: usize| {
            let share = (overhangs[end].vmax(0.0) / width).vmin(1.0);
            let cut = |ends: [V; 2]| ends[end] + (ends[1 - end] - ends[end]) * share;
            let gap =
                face.coordinates(cut(ends)).y - reference.parted_radius - incident.parted_radius;
            // Over an inner corner the side is on its way to the next face, which has the contact.
            let is_inner = !side.is_convex[end] & (side.neighbours[end] != normal);
            if (share > 0.0) & is_inner | (gap < -slack) {
                return None;
            }
            let on_core = cut(true_ends);
            let place = side.edge.coordinates(on_core);
            let on_solid = match reference.role {
                Role::Solid => {
                    // Another part may cover the rest of a round part's side.
                    let is_curved = side.backing == Backing::Curved;
                    let along = if is_curved { face.coordinates(cut(ends)).x } else { place.x };
                    let slide = along.vclamp(0.0, side.edge.length()) - place.x;
                    on_core + normal * (side.radius - place.y) + normal.left() * slide
                }
                Role::Other => on_core - normal * incident.side.radius,
            };
            let separation = place.y - side.radius - incident.side.radius;
            Some(TouchPoint { on_solid, separation, gap })
        };
        let mut points = [point(0), point(1)];
        if let [Some(first), Some(second)] = points
            && width - overhangs[0].vmax(0.0) - overhangs[1].vmax(0.0) <= rounding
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
        (faces(own.side, way) & faces(other.side, -way))
            .then(|| Self::along(way.polar(V::Y).direction, own, other))
    }

    /// The corners at the ends of two sides, along a normal from the first toward the second.
    #[inline]
    pub(super) fn along(normal: V, from: &Pick, to: &Pick) -> Self {
        let separation =
            normal.dot(to.side.edge.end - from.side.edge.end) - from.side.radius - to.side.radius;
        let gap =
            normal.dot(to.parted.end - from.parted.end) - from.parted_radius - to.parted_radius;
        let on_from = from.side.edge.end + normal * from.side.radius;
        let (normal, on_solid) = match from.role {
            Role::Solid => (normal, on_from),
            Role::Other => (-normal, on_from + normal * separation),
        };
        Self {
            normal,
            points: [Some(TouchPoint { on_solid, separation, gap }), None],
            converged: true,
        }
    }
}
