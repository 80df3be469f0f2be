//! The fast path for manifolds: a convex shape that is apart from the solid, or only a little sunk in it.
//!
//! Each edge is clipped to the shape where that stands, by one support point. The deepest one or two
//! contacts propose the way out. It is the shortest if their points are well within their faces, and it is
//! free if every edge then has a separating line. If either fails, the general method takes over.

mod proof;

use smallvec::SmallVec;

use self::proof::{Leeway, Line, Plane, Proof};
use super::encounter::SHALLOW;
use super::manifolds::{Contacts, PartContact, side_facing};
use super::nearby::{Found, Surroundings};
use super::side::{Side, Usage, V};
use super::solid_pair::{Role, SolidPair, from_origins, stop};
use super::touch::{Pick, Touch};
use crate::bvh::Probe;
use crate::cache::PairCache;
use crate::contact::{ContactPoint, RawManifold};
use crate::convex::{Convex, Edge};
use crate::math::rows::each_bit;
use crate::math::{Aabb, Lanes, Real, Vec2};
use crate::pair;
use crate::shape::{Backing, BoundaryEdge};

/// The most contacts and flat stretches that this path takes.
const MAX_CONTACTS: usize = 6;
const MAX_STRETCHES: usize = 4;

/// The part of a stretch that has more than one.
const MERGED: u32 = u32::MAX;

struct Resting<'r, 'a, T: Real> {
    pair: &'r SolidPair<'a, T>,
    convex: &'r Convex<'a, T>,
    center: Vec2<T>,
    margin: T,
    /// The longest way out that this path finds.
    reach: T,
    /// It holds all that is within the margin and the reach of the shape.
    region: Aabb<T>,
    rounding: f64,
    /// The edges near the shape, and perhaps more.
    edges: &'r [BoundaryEdge<T>],
    contacts: &'r mut Contacts<T>,
    planes: SmallVec<[Plane; MAX_CONTACTS]>,
    /// For each edge that is near and behind no plane, a line that it is behind.
    lines: SmallVec<[Line; MAX_CONTACTS]>,
    /// Whether there is such an edge whose line is not listed.
    has_doubt: bool,
}

/// Fills `contacts` and returns their rounding error, unless that cannot be proved right.
#[inline(always)]
pub(super) fn contacts<'a, T: Real>(
    pair: &SolidPair<'a, T>,
    convex: &Convex<'a, T>,
    margin: T,
    surroundings: &mut Surroundings<'_, 'a, T>,
    contacts: &mut Contacts<T>,
) -> Option<f64> {
    let bounds = convex.aabb_inlined();
    let scale = convex.pose.translation.taxicab_length() + convex.scale();
    let rounding = pair.rounding_of(scale.widen(), 0.0);
    let reach = T::of(SHALLOW) * bounds.half_size().taxicab_length()
        + T::of(16.0 * pair.rounding_at(scale.widen()));
    let (region, mut found) = (bounds.grown(margin + T::of(2.0) * reach), Found::new());
    let (edges, may_have_curves) = surroundings.edges(region, &mut found);
    let may_have_curves = may_have_curves & pair.has_curves;

    let Proof { offset, rounding } = Resting {
        pair,
        convex,
        center: convex.center(),
        margin,
        reach,
        region,
        rounding,
        edges,
        contacts,
        planes: SmallVec::new(),
        lines: SmallVec::new(),
        has_doubt: false,
    }
    .prove(may_have_curves)?;
    // A shape that is lifted out of a solid face, and crosses no edge, is outside.
    let is_outside = !pair.has_inside || offset != V::ZERO && contacts.iter().all(|it| it.is_solid);
    (is_outside || !surroundings.contains(convex.center() + offset.cast(), T::of(rounding)))
        .then_some(rounding)
}

impl<'a, T: Real> Resting<'_, 'a, T> {
    /// Visits the edges whose boxes touch the region, until one fails.
    #[inline(always)]
    fn each_near(
        edges: &[BoundaryEdge<T>],
        region: &Aabb<T>,
        mut visit: impl FnMut(&BoundaryEdge<T>) -> Option<()>,
    ) -> Option<()> {
        for edges in edges.chunks(64) {
            // Which edges pass is hard to predict, so they are all tested before any is visited.
            let bit = |edge: &BoundaryEdge<T>| u64::from(edge.bounds().intersects(region));
            for index in each_bit(edges.iter().rev().fold(0, |bits, edge| bits << 1 | bit(edge))) {
                visit(&edges[index])?;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn meet_edges(&mut self) -> Option<()> {
        let mut stretches = SmallVec::<[BoundaryEdge<T>; MAX_STRETCHES]>::new();
        Self::each_near(self.edges, &{ self.region }, |edge| {
            let Edge { start, end, normal } = edge.edge;
            if (edge.before != normal) & (edge.after != normal) {
                return self.meet_edge(edge);
            }
            let is_alike = |it: &&mut BoundaryEdge<T>| {
                (it.edge.normal == normal)
                    & (it.material == edge.material)
                    & (it.backing == edge.backing)
            };
            for stretch in stretches.iter_mut().filter(is_alike) {
                if stretch.edge.end == start {
                    (stretch.edge.end, stretch.after, stretch.part) = (end, edge.after, MERGED);
                    stretch.is_under_ledge[1] = edge.is_under_ledge[1];
                    return Some(());
                } else if stretch.edge.start == end {
                    (stretch.edge.start, stretch.before, stretch.part) =
                        (start, edge.before, MERGED);
                    stretch.is_under_ledge[0] = edge.is_under_ledge[0];
                    return Some(());
                }
            }
            (stretches.len() < MAX_STRETCHES).then(|| stretches.push(*edge))
        })?;
        stretches.iter().try_for_each(|stretch| self.meet_edge(stretch))
    }

    /// A thin edge is met on each side that has the shape's centre before it.
    #[inline(always)]
    fn meet_edge(&mut self, edge: &BoundaryEdge<T>) -> Option<()> {
        let is_behind = |side: &BoundaryEdge<T>| side.has_behind(self.center, T::ZERO);
        match edge.backing {
            Backing::TwoSided => {
                let back = edge.reversed();
                let sides = [(edge, is_behind(edge)), (&back, is_behind(&back))];
                // Rounding may put a centre that is on the edge behind both sides.
                let mut sides = sides.into_iter().filter(|it| !it.1).map(|it| it.0);
                self.meet_side(sides.next()?)?;
                sides.try_for_each(|side| self.meet_side(side))
            }
            Backing::OneWay if is_behind(edge) => None,
            _ if edge.is_hidden_from(|| self.center) => None,
            _ => self.meet_side(edge),
        }
    }

    #[inline(never)]
    fn meet_side(&mut self, boundary: &BoundaryEdge<T>) -> Option<()> {
        let edge = boundary.edge;
        let incident = side_facing(self.convex, -edge.normal);
        let lowest = edge.coordinates(incident.support(-edge.normal));
        let separation = lowest.y - self.convex.radius;
        if separation > self.margin.vmax(self.reach) {
            return Some(());
        }
        let (along, length) = (lowest.x.widen(), edge.length().widen());
        let is_over = (0.0..=length).contains(&along);
        // A shape that is this deep under a face's line cannot stay over the face.
        let is_deep = separation < -self.reach;
        let place = if is_deep { self.crossing(edge, lowest).widen() } else { along };
        let end = usize::from(place > 0.5 * length);
        let is_past = !is_over | is_deep;
        if is_past && self.is_over_next_face(boundary, end) {
            return Some(());
        }
        let (own, other) = (Side::of(boundary), Side::of_convex(incident, self.convex.radius));
        self.rounding = self.rounding.vmax(self.pair.rounding_of(own.scale(), own.stretch()));
        if is_past & own.is_convex[end] {
            self.has_doubt = true;
            return self.meet_corner(boundary, &own, end, &other);
        }
        // Past a convex end, the way out by the next face is the shorter within this room. To get past any
        // other end, the centre must go through the next face.
        let room = |end: usize, distance: f64| {
            let (sine, cosine) = (
                own.edge.normal.cross(own.neighbours[end]),
                own.edge.normal.dot(own.neighbours[end]),
            );
            if own.is_convex[end] {
                let room = distance * (1.0 + cosine).vmax(0.25) / sine.abs().vmax(-cosine);
                // A sharp corner may slip past a thin tip that lies along the face.
                let tip =
                    || (other.foot(own.vertex(end)) - own.vertex(end)).length() - other.radius;
                if (cosine < 0.0) & other.has_face() { room.vmin(tip()) } else { room }
            } else {
                own.neighbours[end].dot(self.center.cast() - own.vertex(end))
            }
        };
        let room = room(0, along).vmin(room(1, length - along));
        let touch = match !other.has_face() & is_over {
            true => Some(Touch::of_point(&own, &other)),
            false => self.clip(&own, &other, Role::Solid),
        };
        let is_deepest =
            touch.is_some_and(|it| it.separation() <= separation.widen() + 2.0 * self.rounding);
        if !is_deepest {
            self.add_line(edge.normal, separation);
        }
        let Some(touch) = touch else {
            return (!is_over).then_some(());
        };
        // A shape that is behind the next face of an inner corner may only be reaching through that.
        let is_outside = |end: usize| {
            own.is_inner(end)
                & (own.neighbours[end].dot(self.center.cast() - own.vertex(end)) < 0.0)
        };
        if is_outside(end) && touch.separation() <= self.margin.widen() {
            return None;
        }
        let level = own.edge.normal.dot(own.edge.start) + separation.widen();
        let play =
            |end: usize, distance: f64| if own.is_convex[end] { distance } else { f64::INFINITY };
        let (room, play) =
            (if is_deepest { room } else { 0.0 }, play(0, along).vmin(play(1, length - along)));
        self.add(touch, boundary, [&own, &other], Leeway { level, room, play })
    }

    /// How far along an edge's line the shape crosses it, given its lowest point. It may reach round one
    /// end of a thin edge, and back under the other.
    #[inline(always)]
    fn crossing(&self, edge: Edge<T>, lowest: Vec2<T>) -> T {
        let center = edge.coordinates(self.center);
        match (lowest.y < T::ZERO) & (center.y > T::ZERO) {
            true => lowest.x + (center.x - lowest.x) * (lowest.y / (lowest.y - center.y)),
            false => lowest.x,
        }
    }

    #[inline(always)]
    fn add_line(&mut self, normal: Vec2<T>, separation: T) {
        match self.lines.len() < MAX_CONTACTS {
            true => self.lines.push(Line { normal: normal.cast(), separation: separation.widen() }),
            false => self.has_doubt = true,
        }
    }

    /// Whether an edge has a convex corner at this end, past which the shape is lowest over the next face.
    /// If so, that face's line is listed for the edge.
    #[inline(always)]
    fn is_over_next_face(&mut self, boundary: &BoundaryEdge<T>, end: usize) -> bool {
        let corner = boundary.corners()[end];
        if !corner.is_convex() {
            return false;
        }
        let lowest = self.convex.farthest_point(-corner.neighbour) - corner.vertex;
        let onward = if end == 1 { corner.neighbour.left() } else { corner.neighbour.right() };
        let is_narrow = corner.neighbour.dot(boundary.edge.normal) >= T::ZERO;
        let height = corner.neighbour.dot(lowest);
        let is_over = (onward.dot(lowest) >= T::ZERO)
            & (height >= if is_narrow { -self.reach } else { T::ZERO });
        if is_over {
            self.add_line(corner.neighbour, height);
        }
        is_over
    }

    /// The points of one side that are over the face of the other, however deep.
    #[inline(always)]
    fn clip(&self, own: &Side, other: &Side, reference: Role) -> Option<Touch> {
        let picks = [Pick::standing(own, Role::Solid), Pick::standing(other, Role::Other)];
        let (reference, incident) =
            (&picks[reference.index()], &picks[reference.opposite().index()]);
        Touch::of_face(reference, incident, f64::INFINITY, self.reach.widen(), self.rounding)
    }

    /// The convex corner at one end of a side, past which the shape is lowest.
    #[inline(never)]
    fn meet_corner(
        &mut self,
        boundary: &BoundaryEdge<T>,
        own: &Side,
        end: usize,
        flattest: &Side,
    ) -> Option<()> {
        let corner = boundary.corners()[end];
        if !self.region.contains(&Aabb::around(corner.vertex)) {
            return Some(());
        }
        let fan = if end == 1 { *own } else { own.stub(0) };
        let reach = self.reach.widen();
        let is_over = |face: &Side| {
            let place = face.edge.coordinates(fan.edge.end);
            face.has_face()
                & (place.y - face.radius >= -reach)
                & fan.holds(-face.edge.normal)
                & (0.0..=face.edge.length()).contains(&place.x)
        };
        let (mut face, mut nearest) = (*flattest, None);
        if !is_over(&face) {
            let found = pair::nearest(
                &Convex::point(corner.vertex),
                self.convex,
                &mut PairCache::default(),
            );
            if found.point.separation > self.margin.vmax(self.reach) {
                return Some(());
            }
            face = Side::of_convex(side_facing(self.convex, -found.normal), self.convex.radius);
            nearest = Some(found).filter(|_| !is_over(&face));
        }
        let normal = nearest.map_or(-face.edge.normal, |it| it.normal.cast());
        let normal =
            fan.nearly_holds(normal, 4.0 * T::PRECISION).then(|| fan.nearest_in_fan(normal))?;
        if !own.is_incident(normal) {
            // The next side has the contact, if there is such a side and it is met.
            let is_met =
                !own.is_thin() || corner.neighbour.dot(self.center - corner.vertex) > T::ZERO;
            return (is_met && !corner.is_free()).then_some(());
        }
        let (touch, room, play) = match nearest {
            Some(found) => {
                let tip = Side::circle(self.convex.farthest_point(-found.normal).cast(), 0.0);
                let touch = Touch::along(
                    normal,
                    &Pick::standing(&fan, Role::Solid),
                    &Pick::standing(&tip, Role::Other),
                );
                // A point's depth is exact, but a move that is not along its normal goes round a curve.
                (
                    Touch { converged: found.converged, ..touch },
                    -touch.separation() + self.rounding,
                    0.0,
                )
            }
            None => {
                let along = face.edge.coordinates(fan.edge.end).x;
                let play = along.vmin(face.edge.length() - along);
                (self.clip(own, &face, Role::Other)?, 0.25 * play + face.radius, play)
            }
        };
        let level = normal.dot(fan.edge.end) + touch.separation();
        self.add(touch, boundary, [own, &face], Leeway { level, room, play })
    }

    #[inline(always)]
    fn add(
        &mut self,
        touch: Touch,
        boundary: &BoundaryEdge<T>,
        sides: [&Side; 2],
        Leeway { level, room, play }: Leeway,
    ) -> Option<()> {
        let (normal, separation, own) = (touch.normal, touch.separation(), sides[0]);
        // Rounding may have bent a flat stretch, which only the general method sees through.
        let is_bent = |end: usize| {
            let (sine, cosine) = (
                own.edge.normal.cross(own.neighbours[end]),
                own.edge.normal.dot(own.neighbours[end]),
            );
            (sine != 0.0) & (cosine > 0.0) & (sine.abs() * own.edge.length() <= 4.0 * self.rounding)
        };
        if self.planes.len() == MAX_CONTACTS
            || (sides[1].usage == Usage::Face) & (is_bent(0) | is_bent(1))
        {
            return None;
        }
        // A shape whose centre is under the face may get out by the far side.
        let height = normal.dot(self.center.cast()) - (level - separation) + sides[1].radius;
        self.planes.push(Plane {
            normal,
            separation,
            leeway: Leeway { level, room: room.vmin(height), play },
        });
        if let Some(contact) = PartContact::new(&touch, sides, self.pair, self.margin) {
            let part = if boundary.part == MERGED {
                self.part_under(boundary, &contact)
            } else {
                boundary.part
            };
            self.contacts.push(PartContact { parts: [part, 0], ..contact });
        }
        Some(())
    }

    /// The part of a stretch that is under a contact's deepest point.
    fn part_under(&self, stretch: &BoundaryEdge<T>, contact: &PartContact<T>) -> u32 {
        let (point, mut least, mut part) =
            (contact.manifold.deepest().point.offset_a, T::INFINITY, stretch.part);
        for edge in self.edges {
            let (offset, length) = (edge.edge.coordinates(point), edge.edge.length());
            let distance = offset.y.vabs() + (-offset.x).vmax(offset.x - length).vmax(T::ZERO);
            let is_alike = (edge.edge.normal.cross(stretch.edge.normal) == T::ZERO)
                & (edge.material == stretch.material);
            if is_alike & (distance < least) {
                (least, part) = (distance, edge.part);
            }
        }
        part
    }

    /// One curved part may have a contact, which is that of two convex shapes.
    #[inline(never)]
    fn meet_curves(&mut self) -> Option<()> {
        let (pair, limit) = (self.pair, self.margin.vmax(self.reach));
        let mut found = None;
        let end = pair.solid.search_curves(
            &Probe::Near(self.region),
            T::ZERO,
            &mut |curve, part, go_on| {
                let mut manifold =
                    pair::manifold(curve, self.convex, limit, &mut PairCache::default());
                if manifold.least_separation() > limit {
                    return go_on;
                }
                let origins = [curve.pose.translation, self.convex.pose.translation];
                manifold.points =
                    manifold.points.map(|point| from_origins(point, origins[0], origins[1]));
                if found.replace((manifold, part)).is_some() { stop() } else { go_on }
            },
        );
        let Some((manifold, part)) = found else { return Some(()) };
        let is_hidden = |it: &ContactPoint<T>| {
            it.separation <= limit
                && pair.is_hidden(Role::Solid, part, it.offset_a, manifold.normal)
        };
        if end < T::ZERO
            || manifold.points.iter().any(is_hidden)
            || self.planes.len() == MAX_CONTACTS
        {
            return None;
        }
        let (normal, deepest) = (manifold.normal.cast::<f64>(), manifold.deepest().point);
        let (separation, level) = (deepest.separation.widen(), normal.dot(deepest.offset_b.cast()));
        self.planes.push(Plane {
            normal,
            separation,
            leeway: Leeway { level, room: self.rounding - separation, play: 0.0 },
        });
        if deepest.separation <= self.margin {
            let manifold =
                RawManifold::of_two(manifold.normal, manifold.points, false, self.margin);
            let edge = Edge::at(deepest.offset_a, manifold.normal);
            self.contacts.push(PartContact {
                manifold,
                parts: [part, 0],
                edge,
                way_through: None,
                is_solid: true,
            });
        }
        Some(())
    }
}
