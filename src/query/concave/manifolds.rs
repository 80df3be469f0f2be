//! The manifolds of a concave pair.
//!
//! They are picked where the shapes have been parted, and measured where they stand. Shapes that do not
//! overlap have no sunk, buried or far-side cases: a contact is a corner in front of a face that it can
//! reach, or two corners that face each other. So the move that parts them satisfies every manifold.

use smallvec::SmallVec;

use super::encounter::{Encounter, Memory, OneWay};
use super::overlap::Placement;
use super::parting::Purpose;
use super::side::{Side, Usage, V, find_pair};
use super::smooth::{SMOOTH_ROUNDING, Smooth};
use super::solid_pair::{Role, SolidPair};
use super::touch::{Pick, Touch};
use crate::compiled::compile_once;
use crate::contact::{ContactPoint, RawManifold, feature_id, first_point_id};
use crate::convex::{Edge, pseudo_angle};
use crate::math::{Aabb, Lanes, Real, Vec2};
use crate::pair;
use crate::shape::Backing;

compile_once!(contacts::<T>);

/// A deep overlap has contacts all over the shapes' facing sides. One that the parting move clears by
/// more than this share of the size says nothing that a solver needs.
const MAX_CLEARANCE: f64 = 1.0 / 16.0;

pub(crate) type Contacts<T> = SmallVec<[PartContact<T>; 8]>;

/// A manifold of a concave pair, in the solid's frame.
#[derive(Clone, Copy)]
pub(crate) struct PartContact<T> {
    pub(crate) manifold: RawManifold<T>,
    /// Of the solid, and of the other shape.
    pub(crate) parts: [u32; 2],
    /// The solid's edge, or one of no length at the contact.
    pub(crate) edge: Edge<T>,
    /// The direction in which the other shape may pass through, if an edge is one-way.
    pub(crate) way_through: Option<Vec2<T>>,
}

/// Fills `contacts` with the manifolds that have a point within `margin`, which is finite. It returns
/// their rounding error.
#[inline(never)]
pub(crate) fn contacts<T: Real>(
    pair: &SolidPair<T>,
    margin: T,
    memory: &mut Memory<T>,
    contacts: &mut Contacts<T>,
) -> f64 {
    contacts.clear();
    Encounter::run(pair, margin, OneWay::LetsThrough, memory, |encounter| {
        let parting = encounter.part(Purpose::Contacts);
        let placement = parting.map_or(Placement::at(V::ZERO), |it| it.placement);
        let converged = parting.is_none_or(|it| it.converged);
        Collector::new(encounter, placement, converged, contacts).run();
        encounter.rounding
    })
}

struct Collector<'c, 'e, 'a, T: Real> {
    encounter: &'c Encounter<'e, 'a, T>,
    placement: Placement,
    /// Where `b` is for picking.
    offset: V,
    /// How much more than its separation a point's gap may be, once the shapes are parted.
    clearance: f64,
    converged: bool,
    contacts: &'c mut Contacts<T>,
}

impl<'c, 'e, 'a, T: Real> Collector<'c, 'e, 'a, T> {
    #[inline]
    fn new(
        encounter: &'c Encounter<'e, 'a, T>,
        placement: Placement,
        converged: bool,
        contacts: &'c mut Contacts<T>,
    ) -> Self {
        let (offset, rounding) = (placement.nudged(encounter.rounding), encounter.rounding);
        let clearance = placement.offset.length().vmin(MAX_CLEARANCE * encounter.size)
            + 8.0 * rounding
            + placement.shrinkage();
        Self { encounter, placement, offset, clearance, converged, contacts }
    }

    #[inline]
    fn run(&mut self) {
        let (encounter, sides) = (self.encounter, self.encounter.lists.sides());
        find_pair(sides, self.offset, encounter.margin + self.clearance, |[i, j]| {
            let (own, other) = (&sides[0][i], &sides[1][j]);
            if gives_contacts(own) & gives_contacts(other) {
                self.meet([self.pick(own, Role::Solid), self.pick(other, Role::Other)]);
            }
            false
        });
        for smooth in &encounter.smooth {
            self.meet_smooth(smooth);
        }
    }

    #[inline(always)]
    fn pick<'s>(&self, side: &'s Side, role: Role) -> Pick<'s> {
        let offset = if role == Role::Other { self.offset } else { V::ZERO };
        Pick::new(side, role, offset, self.placement.thinning[role.index()])
    }

    /// How far behind a face a point may be, and still count as in front.
    #[inline]
    fn slack(&self) -> f64 {
        2.0 * self.encounter.rounding + self.placement.shrinkage()
    }

    #[inline]
    fn meet(&mut self, [own, other]: [Pick; 2]) {
        let (sides, rounding) = ([own.side, other.side], self.encounter.rounding);
        // Two sides with no width have each other on one side only.
        let slack = if own.side.is_thin() & other.side.is_thin() { 0.0 } else { self.slack() };
        let clip = |reference: &Pick, incident: &Pick| {
            let is_facing =
                reference.side.has_face() & incident.side.is_incident(-reference.side.edge.normal);
            is_facing.then(|| Touch::of_face(reference, incident, slack, rounding)).flatten()
        };
        let on_face = match (clip(&own, &other), clip(&other, &own)) {
            (Some(first), Some(second)) if second.gap() < first.gap() - rounding => Some(second),
            (first, second) => first.or(second),
        };
        if let Some(touch) = on_face {
            self.add(touch, sides);
        }
        if let Some(touch) = Touch::of_corners(&own, &other) {
            self.add(touch, sides);
        }
    }

    /// A smooth shape meets a face with its support point, and a corner where GJK says.
    #[inline(never)]
    fn meet_smooth(&mut self, smooth: &Smooth<'a, T>) {
        let (encounter, role) = (self.encounter, smooth.role.opposite());
        let limit = encounter.margin + self.clearance;
        let shift = if role == Role::Other { self.offset } else { -self.offset };
        let bounds = smooth.convex.aabb().cast::<f64>().shifted(-shift).grown(limit);
        let sides = encounter.lists.sides()[role.index()];
        for side in sides.iter().filter(|it| gives_contacts(it) && it.bounds().intersects(&bounds))
        {
            if side.has_face() {
                let incident = side_facing(smooth, -side.edge.normal);
                self.meet_face(self.pick(side, role), self.pick(&incident, smooth.role));
            }
            if Aabb::around(side.edge.end).grown(side.radius).intersects(&bounds) {
                self.meet_corner(smooth, side, shift, limit);
            }
        }
        let is_opposite = |it: &&Smooth<T>| (it.role, smooth.role) == (Role::Solid, Role::Other);
        for own in encounter.smooth.iter().filter(is_opposite) {
            let gap = smooth.gap_from(&own.convex, shift);
            let sides = [corner_of(own, gap.normal), corner_of(smooth, -gap.normal)];
            let picks = [self.pick(&sides[0], Role::Solid), self.pick(&sides[1], Role::Other)];
            let touch = Touch::along(gap.normal, &picks[0], &picks[1]);
            self.add(Touch { converged: gap.converged, ..touch }, [&sides[0], &sides[1]]);
        }
    }

    /// Returns whether there is a contact.
    fn meet_face(&mut self, reference: Pick, incident: Pick) -> bool {
        let rounding = self.encounter.rounding;
        let slack = self.slack() + SMOOTH_ROUNDING * rounding;
        let Some(touch) = Touch::of_face(&reference, &incident, slack, rounding) else {
            return false;
        };
        self.add(touch, reference.role.first(reference.side, incident.side));
        true
    }

    fn meet_corner(&mut self, smooth: &Smooth<'a, T>, side: &Side, shift: V, limit: f64) {
        let Some(gap) = smooth.gap_from_corner(side, shift, limit) else { return };
        let (role, normal) = (smooth.role.opposite(), side.nearest_in_fan(gap.normal));
        // If the corner is on a flat side of the shape, that side is the reference.
        let flat = side_facing(smooth, -normal);
        if flat.has_face() {
            let meets_here =
                |it: &&Side| it.edge.start == side.edge.end || core::ptr::eq(*it, side);
            let is_incident = |it: &&Side| gives_contacts(it) && it.is_incident(-flat.edge.normal);
            let sides = self.encounter.lists.sides()[role.index()];
            let along = flat.edge.coordinates(side.edge.end + shift).x;
            if side.holds(-flat.edge.normal)
                && (0.0..=flat.edge.length()).contains(&along)
                && let Some(incident) = sides.iter().filter(meets_here).find(is_incident)
                && self.meet_face(self.pick(&flat, smooth.role), self.pick(incident, role))
            {
                return;
            }
        }
        let corner = corner_of(smooth, -normal);
        let separation =
            normal.dot(corner.edge.end - side.edge.end - shift) - side.radius - corner.radius;
        if normal == gap.normal
            || separation >= gap.separation - SMOOTH_ROUNDING * self.encounter.rounding
        {
            let touch =
                Touch::along(normal, &self.pick(side, role), &self.pick(&corner, smooth.role));
            self.add(Touch { converged: gap.converged, ..touch }, role.first(side, &corner));
        }
    }

    /// Adds the points of a touch that are within the margin, and on the boundary.
    #[inline(never)]
    fn add(&mut self, touch: Touch, sides: [&Side; 2]) {
        let (encounter, normal) = (self.encounter, touch.normal);
        let margin = T::of(encounter.margin);
        let rotation = encounter.pair.other.pose().rotation;
        let (mut points, mut deepest) = (RawManifold::apart(T::ZERO).points, None::<[V; 2]>);
        let mut least = f64::INFINITY;
        for (slot, point) in points.iter_mut().zip(touch.points) {
            let Some(point) = point else { continue };
            let ends = [point.on_solid, point.on_solid + normal * point.separation];
            let is_hidden = |role: Role| {
                let (index, sign) = (role.index(), if role == Role::Solid { 1.0 } else { -1.0 });
                sides[index].backing == Backing::Curved
                    && point.gap > 4.0 * encounter.rounding
                    && encounter.pair.is_hidden(
                        role,
                        encounter.parts_under(sides, ends)[index],
                        ends[index].cast(),
                        (normal * sign).cast(),
                    )
            };
            if T::of(point.separation) > margin
                || point.gap - point.separation.vmax(0.0) > self.clearance
                || is_hidden(Role::Solid)
                || is_hidden(Role::Other)
            {
                continue;
            }
            let [offset_a, offset_b] = ends.map(Vec2::cast);
            *slot =
                ContactPoint { offset_a, offset_b, separation: T::of(point.separation), ..*slot };
            if point.separation < least {
                (deepest, least) = (Some(ends), point.separation);
            }
        }
        let Some(ends) = deepest else { return };

        let [own, other] = sides.map(|side| side.edge.normal.cast::<T>());
        let first_id = first_point_id(feature(own), feature(rotation.inv_apply(other)));
        (points[0].id, points[1].id) = (first_id, first_id + T::ONE);
        let manifold = RawManifold::of_two(normal.cast(), points, false, margin);
        let front = |side: &Side| (side.backing == Backing::OneWay).then(|| side.front().cast());
        self.contacts.push(PartContact {
            manifold: RawManifold { converged: self.converged && touch.converged, ..manifold },
            parts: encounter.parts_under(sides, ends),
            edge: match sides[0].radius == 0.0 && sides[0].has_face() {
                true => sides[0].edge.cast(),
                false => Edge::at(ends[0], normal).cast(),
            },
            way_through: front(sides[0]).or(front(sides[1]).map(|front: Vec2<T>| -front)),
        });
    }
}

#[inline]
fn gives_contacts(side: &Side) -> bool {
    !side.is_inscribed & (side.usage != Usage::Hidden)
}

/// The feature id of a side, from its normal in its own shape's frame. That needs no storage, and
/// survives an edit of the shape.
#[inline]
fn feature<T: Real>(normal: Vec2<T>) -> T {
    feature_id((pseudo_angle(normal).narrow() * 256.0 + 0.5) as usize % 1024)
}

/// The support point of a smooth shape, as a side.
fn corner_of<T: Real>(smooth: &Smooth<T>, direction: V) -> Side {
    smooth.label(Side::circle(smooth.support(direction), smooth.radius()))
}

/// The flat side that a smooth shape has at its support point, or else that point.
fn side_facing<T: Real>(smooth: &Smooth<T>, direction: V) -> Side {
    let (kind, pose) = (&smooth.convex.kind, smooth.convex.pose);
    let local = pose.rotation.inv_apply(direction.cast());
    match pair::edge_holding(kind, kind.support(local), local, T::ZERO) {
        Some(flat) if flat.edge.start != flat.edge.end => {
            let edge = flat.edge.cast::<f64>().transformed(pose.cast());
            smooth.label(Side::new(edge, [-edge.normal; 2], smooth.radius(), 1.0))
        }
        _ => corner_of(smooth, direction),
    }
}
