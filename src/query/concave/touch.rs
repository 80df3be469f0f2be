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
    /// For a side that is picked where it stands.
    #[inline(always)]
    pub(super) fn standing(side: &'s Side, role: Role) -> Self {
        Self { side, role, parted: side.edge, parted_radius: side.radius }
    }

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
    /// Right and left, looking along the normal. A missing one is infinitely far.
    pub(super) points: [TouchPoint; 2],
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

impl TouchPoint {
    pub(super) const MISSING: Self =
        Self { on_solid: V::ZERO, separation: f64::INFINITY, gap: f64::INFINITY };
}

impl Touch {
    /// The least of its points.
    #[inline]
    pub(super) fn gap(&self) -> f64 {
        self.points[0].gap.vmin(self.points[1].gap)
    }

    /// The least of its points.
    #[inline]
    pub(super) fn separation(&self) -> f64 {
        self.points[0].separation.vmin(self.points[1].separation)
    }

    /// The ends of what lies over a face of an incident side, if they are at most `slack` behind it.
    ///
    /// A face goes on under an inner corner, far enough for a vertex that is `depth` into the tip to touch both.
    #[inline(always)]
    pub(super) fn of_face(
        reference: &Pick,
        incident: &Pick,
        slack: f64,
        depth: f64,
        rounding: f64,
    ) -> Option<Self> {
        let (face, side, normal) = (reference.parted, reference.side, reference.parted.normal);
        let overlap = |end: usize| match side.is_inner(end) {
            true => 2.0 * rounding + depth * normal.cross(side.neighbours[end]).abs(),
            false => 0.0,
        };
        // The incident side runs the other way, so its end is the nearer to the face's start.
        let (right, left) = (incident.parted.end, incident.parted.start);
        let before = |point: V| normal.cross(face.start - point) - overlap(0);
        let beyond = |point: V| normal.cross(point - face.end) - overlap(1);
        let overhangs = [before(right), beyond(left)];
        // Past a convex end of the face, that corner takes over.
        let tilt = normal.cross(incident.parted.normal);
        let is_deepest_past = (tilt > 0.0) & side.is_convex[0] & (overhangs[0] > 0.0)
            | (tilt < 0.0) & side.is_convex[1] & (overhangs[1] > 0.0);
        // Where the ends of two parallel sides are level, rounding must not have both refuse.
        let is_off = |distance: f64, end: usize| {
            distance > if side.is_convex[end] { 0.5 * rounding } else { 0.0 }
        };
        if is_off(before(left), 0) | is_off(beyond(right), 1) | is_deepest_past {
            return None;
        }

        let (width, stands) =
            (normal.cross(left - right).vmax(f64::MIN_POSITIVE), incident.side.edge);
        let point = |end: usize| {
            let share = (overhangs[end].vmax(0.0) / width).vmin(1.0);
            let cut = |right: V, left: V| match end {
                0 => right + (left - right) * share,
                _ => left + (right - left) * share,
            };
            let (parted, on_core) =
                (face.coordinates(cut(right, left)), cut(stands.end, stands.start));
            let place = side.edge.coordinates(on_core);
            // Whether another part covers a point of a round one is asked on its very surface.
            let thickness = match incident.side.backing {
                Backing::Curved => incident.side.thickness_at(on_core, -normal),
                _ => incident.side.radius,
            };
            let on_solid = match reference.role {
                Role::Solid => {
                    // Another part may cover the rest of a round part's side.
                    let along = if side.backing == Backing::Curved { parted.x } else { place.x };
                    let slide = along.vclamp(0.0, side.edge.length()) - place.x;
                    on_core + normal * (side.radius - place.y) + normal.left() * slide
                }
                Role::Other => on_core - normal * thickness,
            };
            let gap = parted.y - reference.parted_radius - incident.parted_radius;
            TouchPoint { on_solid, separation: place.y - side.radius - thickness, gap }
        };
        let (mut first, mut second) = (point(0), point(1));
        if first.gap.vmin(second.gap) < -slack {
            return None;
        }
        // Over an inner corner the side is on its way to the next face, which has the contact.
        let is_cut = |end: usize| (overhangs[end] > 0.0) & side.is_inner(end);
        let coincide =
            (normal.cross(second.on_solid - first.on_solid) <= rounding) & !is_cut(0) & !is_cut(1);
        let is_first_deeper = first.separation <= second.separation;
        // A side that passes right over the face, and comes nearer toward the next one, has no contact here.
        let passes_over = (overhangs[0] > 0.0)
            & (overhangs[1] > 0.0)
            & is_cut(usize::from(!is_first_deeper))
            & ((first.gap - second.gap).abs() > rounding);
        for (point, is_dropped) in [
            (&mut first, is_cut(0) | coincide & !is_first_deeper),
            (&mut second, is_cut(1) | coincide & is_first_deeper),
        ] {
            point.separation = f64::blend(is_dropped, f64::INFINITY, point.separation);
            point.gap = f64::blend(is_dropped, f64::INFINITY, point.gap);
        }
        let touch = match reference.role {
            Role::Solid => Self { normal, points: [first, second], converged: true },
            Role::Other => Self { normal: -normal, points: [second, first], converged: true },
        };
        (!(is_cut(0) & is_cut(1) | passes_over)).then_some(touch)
    }

    /// The same for a lone corner of the other shape that stands over a face of the solid.
    #[inline(always)]
    pub(super) fn of_point(face: &Side, corner: &Side) -> Self {
        let (normal, height) = (face.edge.normal, face.edge.coordinates(corner.edge.end).y);
        let (on_solid, separation) = (corner.edge.end - normal * height, height - corner.radius);
        Self {
            normal,
            points: [TouchPoint { on_solid, separation, gap: separation }, TouchPoint::MISSING],
            converged: true,
        }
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
            points: [TouchPoint { on_solid, separation, gap }, TouchPoint::MISSING],
            converged: true,
        }
    }
}
