//! The manifolds of a concave pair.
//!
//! They are picked where the shapes have been parted, and measured where they stand. Shapes that do not
//! overlap have no sunk, buried or far-side cases: a contact is a corner in front of a face that it can
//! reach, or two corners that face each other. So the move that parts them satisfies every manifold.

use smallvec::SmallVec;

use super::encounter::{Encounter, Memory, OneWay};
use super::nearby::Surroundings;
use super::overlap::{Placement, may_be_within};
use super::parting::{Parting, Purpose};
use super::resting;
use super::side::{MAX_SIDES, Side, Usage, V, find_pair};
use super::smooth::{SMOOTH_ROUNDING, Smooth};
use super::solid_pair::{Role, SolidPair};
use super::touch::{Pick, Touch, TouchPoint};
use crate::compiled::compile_for_games;
use crate::contact::{ContactPoint, RawManifold, feature_id, first_point_id};
use crate::convex::{Convex, Edge, Kind, pseudo_angle};
use crate::math::{Aabb, Lanes, Real, Rotation, Vec2};
use crate::pair;
use crate::shape::{Backing, ShapeRef};

compile_for_games!(contacts::<T>);

/// A deep overlap of two shapes with many sides has contacts all over them. Those that the parting move
/// clears by more than this share of the size are left out.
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
    /// Whether the solid has an inside there.
    pub(super) is_solid: bool,
}

impl<T: Real> PartContact<T> {
    /// The points of a touch of two sides that are within the margin, if any are. It names no parts yet.
    #[inline(always)]
    pub(super) fn new(
        touch: &Touch,
        sides: [&Side; 2],
        pair: &SolidPair<T>,
        margin: T,
    ) -> Option<Self> {
        if T::of(touch.separation()) > margin {
            return None;
        }
        let [own, other] = sides;
        let manifold = manifold_of(touch, sides, pair.other.pose().rotation, margin);
        let front = |side: &Side| (side.backing == Backing::OneWay).then(|| side.front().cast());
        Some(Self {
            manifold,
            parts: [0; 2],
            edge: match (own.radius == 0.0) & own.has_face() {
                true => own.edge.cast(),
                false => Edge::at(manifold.deepest().point.offset_a, manifold.normal),
            },
            way_through: front(own).or(front(other).map(|front: Vec2<T>| -front)),
            is_solid: !own.is_thin(),
        })
    }
}

/// The points of a touch of two sides that are within the margin. `rotation` is that of the other shape.
#[inline(always)]
pub(super) fn manifold_of<T: Real>(
    touch: &Touch,
    [own, other]: [&Side; 2],
    rotation: Rotation<T>,
    margin: T,
) -> RawManifold<T> {
    let normal = touch.normal;
    let in_other = rotation.inv_apply(other.edge.normal.cast());
    let first_id = first_point_id(feature(own.edge.normal.cast::<T>()), feature(in_other));
    let point = |TouchPoint { on_solid, separation, .. }: TouchPoint, id: T| {
        let on_other = on_solid + normal * separation.vmin(T::GREATEST.widen() * 0.25);
        ContactPoint {
            offset_a: on_solid.cast(),
            offset_b: on_other.cast(),
            separation: T::of(separation),
            id,
        }
    };
    let points = [point(touch.points[0], first_id), point(touch.points[1], first_id + T::ONE)];
    let manifold = RawManifold::of_two(normal.cast(), points, false, margin);
    RawManifold { converged: touch.converged, ..manifold }
}

/// Fills `contacts` with the manifolds that have a point within `margin`, which is finite. It returns
/// their rounding error.
#[inline(never)]
pub(crate) fn contacts<T: Real>(
    pair: &SolidPair<T>,
    margin: T,
    mut memory: Option<&mut Memory<T>>,
    contacts: &mut Contacts<T>,
) -> f64 {
    contacts.clear();
    if let ShapeRef::Convex(convex) = &pair.other
        && convex.kind.is_bounded()
    {
        let nearby = memory.as_mut().map(|memory| &mut memory.nearby);
        let surroundings = &mut Surroundings { solid: pair.solid, nearby };
        if let Some(rounding) = resting::contacts(pair, convex, margin, surroundings, contacts) {
            return rounding;
        }
        contacts.clear();
    }
    parted_contacts(pair, margin, memory, contacts)
}

/// The general method.
#[inline(never)]
fn parted_contacts<T: Real>(
    pair: &SolidPair<T>,
    margin: T,
    memory: Option<&mut Memory<T>>,
    contacts: &mut Contacts<T>,
) -> f64 {
    Encounter::run(pair, margin, OneWay::LetsThrough, memory, |encounter| {
        // What the margin gathers must not sway the parting. It could, as the polygons in smooth shapes grow
        // toward all of that, and as it sets the rounding by which a tight fit is made thinner.
        let is_swayed = |it: &Option<Parting>| it.is_some_and(|it| it.placement.shrinkage() > 0.0);
        let at_once = (encounter.smooth.is_empty() || margin == T::ZERO)
            .then(|| encounter.part(Purpose::Contacts))
            .filter(|parting| margin == T::ZERO || !is_swayed(parting));
        let parting = at_once.unwrap_or_else(|| {
            encounter.restart(0.0);
            let (mut parting, rounding) = (encounter.part(Purpose::Contacts), encounter.rounding);
            encounter.margin = margin.widen();
            encounter.gather(encounter.reach);
            // The nudge counts in roundings, and must stay as long as it was found to be free.
            if let Some(Parting { placement, .. }) = &mut parting {
                placement.nudge = placement.nudge * (rounding / encounter.rounding);
            }
            parting
        });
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
        let has_many =
            |sides: &&[Side]| sides.iter().filter(|it| !it.is_inscribed).count() > MAX_SIDES;
        let is_large = encounter.lists.sides().iter().all(has_many);
        let most = if is_large { MAX_CLEARANCE * encounter.size } else { f64::MAX };
        let clearance =
            placement.offset.length().vmin(most) + 8.0 * rounding + placement.shrinkage();
        Self { encounter, placement, offset, clearance, converged, contacts }
    }

    #[inline]
    fn run(&mut self) {
        let (encounter, sides) = (self.encounter, self.encounter.lists.sides());
        let limit = encounter.margin + self.clearance;
        find_pair(sides, self.offset, limit, |[i, j]| {
            let (own, other) = (&sides[0][i], &sides[1][j]);
            if gives_contacts(own)
                & gives_contacts(other)
                & may_be_within(own, other, self.offset, limit)
            {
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

    /// A flat side of a smooth shape does not know its neighbours, so it cannot be made thinner.
    fn pick_flat<'s>(&self, side: &'s Side, smooth: &Smooth<T>) -> Pick<'s> {
        let offset = if smooth.role == Role::Other { self.offset } else { V::ZERO };
        Pick::new(side, smooth.role, offset, 0.0)
    }

    /// How far behind a face a point may be, and still count as in front.
    #[inline]
    fn slack(&self) -> f64 {
        2.0 * self.encounter.rounding + self.placement.thinning[0] + self.placement.thinning[1]
    }

    #[inline]
    fn meet(&mut self, [own, other]: [Pick; 2]) {
        let (sides, rounding) = ([own.side, other.side], self.encounter.rounding);
        // Two sides with no width have each other on one side only.
        let slack = if own.side.is_thin() & other.side.is_thin() { 0.0 } else { self.slack() };
        let depth = self.placement.offset.length().vmin(self.encounter.first_reach());
        let on_face_of = |reference: &Pick, incident: &Pick| {
            let is_facing =
                reference.side.has_face() & incident.side.is_incident(-reference.side.edge.normal);
            is_facing.then(|| clip(reference, incident, slack, depth, rounding)).flatten()
        };
        let on_face = match (on_face_of(&own, &other), on_face_of(&other, &own)) {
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
                let incident = flat_side(smooth, -side.edge.normal);
                self.meet_face(self.pick(side, role), self.pick_flat(&incident, smooth));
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
        // A smooth shape that is wedged may reach under an inner corner.
        let Some(touch) = clip(&reference, &incident, slack, self.placement.shrinkage(), rounding)
        else {
            return false;
        };
        self.add(touch, reference.role.first(reference.side, incident.side));
        true
    }

    fn meet_corner(&mut self, smooth: &Smooth<'a, T>, side: &Side, shift: V, limit: f64) {
        let Some(gap) = smooth.gap_from_corner(side, shift, limit, self.encounter.rounding) else {
            return;
        };
        let (role, normal) = (smooth.role.opposite(), side.nearest_in_fan(gap.normal));
        // If the corner is on a flat side of the shape, that side is the reference.
        let flat = flat_side(smooth, -normal);
        if flat.has_face() {
            let meets_here =
                |it: &&Side| it.edge.start == side.edge.end || core::ptr::eq(*it, side);
            let is_incident = |it: &&Side| gives_contacts(it) && it.is_incident(-flat.edge.normal);
            let sides = self.encounter.lists.sides()[role.index()];
            let along = flat.edge.coordinates(side.edge.end + shift).x;
            if side.holds(-flat.edge.normal)
                && (0.0..=flat.edge.length()).contains(&along)
                && let Some(incident) = sides.iter().filter(meets_here).find(is_incident)
                && self.meet_face(self.pick_flat(&flat, smooth), self.pick(incident, role))
            {
                return;
            }
        }
        // A slight error in the normal moves a support point far along a curve, so only its height is used.
        let vertex = side.edge.end + shift;
        let height = normal.dot(smooth.support(-normal) - vertex);
        let corner = smooth.label(Side::circle(vertex + normal * height, smooth.radius()));
        let separation = height - side.radius - corner.radius;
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
    fn add(&mut self, mut touch: Touch, sides: [&Side; 2]) {
        let (encounter, normal) = (self.encounter, touch.normal);
        let parts_at = |it: &TouchPoint| {
            encounter.parts_under(sides, [it.on_solid, it.on_solid + normal * it.separation])
        };
        for point in &mut touch.points {
            let is_hidden = |role: Role| {
                let [on, outward] = match role {
                    Role::Solid => [point.on_solid, normal],
                    Role::Other => [point.on_solid + normal * point.separation, -normal],
                };
                sides[role.index()].backing == Backing::Curved
                    && point.gap > SMOOTH_ROUNDING * SMOOTH_ROUNDING * encounter.rounding
                    && encounter.pair.is_hidden(
                        role,
                        parts_at(point)[role.index()],
                        on.cast(),
                        outward.cast(),
                    )
            };
            if point.separation > 2.0 * encounter.margin
                || point.gap - point.separation.vmax(0.0) > self.clearance
                || is_hidden(Role::Solid)
                || is_hidden(Role::Other)
            {
                *point = TouchPoint::MISSING;
            }
        }
        touch.converged &= self.converged;
        if let Some(contact) =
            PartContact::new(&touch, sides, encounter.pair, T::of(encounter.margin))
        {
            let deepest =
                &touch.points[usize::from(touch.points[1].separation < touch.points[0].separation)];
            self.contacts.push(PartContact { parts: parts_at(deepest), ..contact });
        }
    }
}

#[inline(never)]
fn clip(reference: &Pick, incident: &Pick, slack: f64, depth: f64, rounding: f64) -> Option<Touch> {
    Touch::of_face(reference, incident, slack, depth, rounding)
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

/// [`side_facing`] for a smooth shape.
fn flat_side<T: Real>(smooth: &Smooth<T>, direction: V) -> Side {
    smooth
        .label(Side::of_convex(side_facing(&smooth.convex, direction.cast()), smooth.convex.radius))
}

/// The edge of a core that lies flattest at its support point. If there is none it is that point, with no
/// normal.
#[inline(always)]
pub(super) fn side_facing<T: Real>(convex: &Convex<T>, direction: Vec2<T>) -> Edge<T> {
    let Convex { kind, pose, .. } = convex;
    let local = pose.rotation.inv_apply(direction);
    let edge = match kind {
        Kind::Point => return Edge::at(pose.translation, Vec2::ZERO),
        Kind::Segment(segment) => segment.facing(local),
        Kind::Ellipse(_) | Kind::General(_) => {
            let point = kind.support(local);
            pair::edge_holding(kind, point, local, T::ZERO)
                .map_or(Edge::at(point, Vec2::ZERO), |it| it.edge)
        }
        _ => kind.edge_facing(local).map_or(Edge::at(Vec2::ZERO, Vec2::ZERO), |it| it.edge),
    };
    edge.transformed(*pose)
}
