//! The manifolds of a concave pair: one for each edge or convex corner that is touched.

use super::cleanup::{self, Contacts, PartContact, drop_twins, drop_undone};
use super::convex_contact::{EdgeContact, Sunk, Visitor};
use super::edge_pair;
use super::nearby::Nearby;
use super::nearest::{NearestPieces, SurfacePoint, as_two_sided, is_hidden, project};
use super::solid_pair::{Piece, Role, SolidPair, from_origins, near, search_pieces, touching};
use super::{depth, flat_side};
use crate::bvh::Probe;
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::contact::{Closest, ContactPoint, RawManifold, Witness};
use crate::convex::Edge;
use crate::math::{Real, tolerance};
use crate::pair;
use crate::shape::{Backing, BoundaryEdge, Corner, Owner, ShapeRef};

compile_once!(warm_contacts::<T>);

/// The deepest point of the manifolds of shapes that touch, with one-way edges seen from both sides.
pub(super) fn deepest<T: Real>(pair: &SolidPair<T>) -> Option<NearestPieces<T>> {
    let mut contacts = Contacts::new();
    Collector::new(pair, pair.touching(), OneWay::SeenFromBothSides, &mut contacts).run(None);
    cleanup::deepest(&contacts)
        .map(|it| NearestPieces { witness: it.manifold.deepest(), parts: it.parts })
}

/// Fills `contacts` with the manifolds that have a point within `margin`, which is finite.
#[inline]
pub(crate) fn contacts<T: Real>(pair: &SolidPair<T>, margin: T, contacts: &mut Contacts<T>) {
    warm_contacts(pair, margin, None, contacts);
}

/// [`contacts`], with the same bits, from the edges that were near in the last frame.
#[inline(never)]
pub(crate) fn warm_contacts<T: Real>(
    pair: &SolidPair<T>,
    margin: T,
    nearby: Option<&mut Nearby<T>>,
    contacts: &mut Contacts<T>,
) {
    contacts.clear();
    Collector::new(pair, margin, OneWay::LetsThrough, contacts).run(nearby);
    // Rounding can leave a touch just beyond the margin, where its manifold would have no point.
    for contact in contacts {
        let separation = &mut contact.manifold.points[0].separation;
        *separation = separation.vmin(margin);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum OneWay {
    LetsThrough,
    SeenFromBothSides,
}

/// Gathers the contacts of a pair.
pub(super) struct Collector<'c, 'a, T: Real> {
    pub(super) pair: &'c SolidPair<'a, T>,
    pub(super) margin: T,
    one_way: OneWay,
    pub(super) contacts: &'c mut Contacts<T>,
    /// The deepest place where the shapes touch but the boundary has no contact to offer. It is used
    /// only if there is nothing better, so that shapes that intersect always have a manifold.
    last_resort: Option<PartContact<T>>,
    /// Whether a shape may reach deeper into the other than the contacts so far show.
    may_be_deeper: bool,
    /// The shapes are known to overlap by at least this much.
    pub(super) known_depth: T,
}

impl<'c, 'a, T: Real> Collector<'c, 'a, T> {
    fn new(
        pair: &'c SolidPair<'a, T>,
        margin: T,
        one_way: OneWay,
        contacts: &'c mut Contacts<T>,
    ) -> Self {
        Self {
            pair,
            margin,
            one_way,
            contacts,
            last_resort: None,
            may_be_deeper: false,
            known_depth: T::ZERO,
        }
    }

    fn run(&mut self, nearby: Option<&mut Nearby<T>>) {
        let (pair, margin) = (self.pair, self.margin);
        match &pair.other {
            ShapeRef::Convex(convex) if convex.kind.is_bounded() => {
                let visitor = Visitor::new(*convex, margin);
                let nearby = nearby.and_then(|it| it.around(pair.solid, visitor.bounds, margin));
                if nearby.is_some_and(|nearby| nearby.is_clear) {
                    return;
                }
                self.meet_visitor(&visitor, nearby);
                self.settle();
                depth::limit(pair, Some(&visitor), self.known_depth, self.contacts);
            }
            _ => {
                self.meet_pieces();
                self.settle();
                depth::limit(pair, None, self.known_depth, self.contacts);
            }
        }
    }

    /// The solid against a bounded convex shape, which is the usual case.
    #[inline]
    fn meet_visitor(&mut self, visitor: &Visitor<T>, nearby: Option<&Nearby<T>>) {
        let (solid, region) = (self.pair.solid, visitor.bounds.grown(self.margin));
        let mut meet_edge = |edge: &BoundaryEdge<T>| match edge.backing {
            Backing::Curved => {}
            Backing::OneWay if self.one_way == OneWay::SeenFromBothSides => {
                self.meet_convex(Role::Solid, &as_two_sided(*edge), visitor, 0)
            }
            _ => self.meet_convex(Role::Solid, edge, visitor, 0),
        };
        if let Some(nearby) = nearby {
            nearby.touching(&region).for_each(meet_edge);
        } else {
            solid.search(&Probe::Near(region), T::ZERO, &mut |edge, limit| {
                meet_edge(edge);
                limit
            });
        }
        if nearby.is_none_or(|nearby| nearby.has_curves) {
            solid.search_curves(&Probe::Near(region), T::ZERO, &mut |curve, part, limit| {
                let other = Piece::whole(visitor.convex, 0);
                self.meet_curve(&Piece::whole(*curve, part), &other, visitor);
                limit
            });
        }
    }

    /// The solid against a half-plane, or against each piece of another concave shape.
    #[inline(never)]
    fn meet_pieces(&mut self) {
        let (pair, margin) = (self.pair, self.margin);
        pair.search_other(&near, margin, &mut |other, _| {
            let visitor = Visitor::new(other.convex, margin);
            search_pieces(pair.solid, &Probe::Near(other.bounds()), margin, &mut |own, _| {
                self.meet(own, other, &visitor);
                margin
            })
        });
    }

    /// Adds the contacts of what is buried, and drops those that say nothing new.
    fn settle(&mut self) {
        let pair = self.pair;
        let touches = self.contacts.iter().any(PartContact::touches);
        match pair.other {
            ShapeRef::Convex(convex)
                if !touches && (self.may_be_deeper || self.contacts.is_empty()) =>
            {
                self.add_buried(&convex)
            }
            ShapeRef::Concave(_) if !touches || self.may_be_deeper => self.add_buried_corners(),
            _ => {}
        }
        let is_deep = |it: &PartContact<T>| it.separation() < -T::of(4.0) * it.slack;
        let is_concave = matches!(pair.other, ShapeRef::Concave(_));
        // Two concave shapes can overlap deeply at one place while their tips only touch at another.
        let overlap = self.last_resort.filter(|it| is_concave && is_deep(it));
        if let Some(contact) = self.last_resort {
            let enough = match overlap {
                Some(_) => contact.separation() * T::HALF,
                None => contact.separation().vmax(T::ZERO),
            };
            let is_no_better = |it: &PartContact<T>| it.separation() > enough + it.slack;
            if self.contacts.iter().all(is_no_better) {
                self.contacts.push(contact);
            }
        }
        if self.contacts.len() > 1 {
            drop_undone(self.contacts);
            drop_twins(self.contacts);
            // Such a touch pushes nothing, so it cannot have undone the overlap.
            if let Some(contact) = overlap.filter(|_| !self.contacts.iter().any(is_deep)) {
                self.contacts.push(contact);
            }
        }
    }

    fn meet(&mut self, own: &Piece<T>, other: &Piece<T>, visitor: &Visitor<T>) {
        let seen =
            |edge| if self.one_way == OneWay::LetsThrough { edge } else { as_two_sided(edge) };
        match (own.edge.map(seen), other.edge.map(seen)) {
            (Some(edge), None) if !other.convex.kind.is_bounded() => {
                self.meet_half_plane(&edge, own, other)
            }
            (Some(edge), None) => self.meet_convex(Role::Solid, &edge, visitor, other.part),
            (None, Some(edge)) => self.meet_convex(
                Role::Other,
                &edge,
                &Visitor::new(own.convex, self.margin),
                own.part,
            ),
            (Some(a), Some(b)) => self.meet_edge(&a, &b),
            (None, None) => self.meet_curve(own, other, visitor),
        }
    }

    /// An edge of the shape with this role, and a convex shape or a curved part of the other.
    fn meet_convex(&mut self, role: Role, edge: &BoundaryEdge<T>, visitor: &Visitor<T>, part: u32) {
        if edge.backing != Backing::TwoSided {
            self.meet_side(role, edge, visitor, part);
            return;
        }
        let height = edge.edge.coordinates(visitor.center).y;
        let edge = if height < T::ZERO { edge.reversed() } else { *edge };
        let push = self.meet_side(role, &edge, visitor, part);
        // The far side matters only if the shape is halfway through, or reaches round an end.
        let lowest = || visitor.convex.farthest_point(-edge.edge.normal);
        if push.is_none_or(|push| push > height.vabs())
            && edge.edge.coordinates(lowest()).y < -visitor.slack(&edge)
        {
            self.meet_side(role, &edge.reversed(), visitor, part);
        }
    }

    /// Returns the push of the contact, if there is one.
    fn meet_side(
        &mut self,
        role: Role,
        edge: &BoundaryEdge<T>,
        visitor: &Visitor<T>,
        part: u32,
    ) -> Option<T> {
        let finding = visitor.meet(edge, false);
        if let Some(found) = finding.contact {
            self.add_unless_hidden(self.describe(role, edge, found, visitor, part), role);
        }
        match finding.sunk {
            Sunk::No => {}
            Sunk::Untouched => self.may_be_deeper = true,
            Sunk::Through { last_corner } => {
                self.may_be_deeper = true;
                if let Some(corner) = last_corner.filter(|_| role == Role::Solid) {
                    self.follow_flat_side(edge, corner, visitor, part);
                }
                if !self.contacts.iter().rev().chain(&self.last_resort).any(PartContact::touches) {
                    let touch = pair::nearest(
                        &edge.as_convex(),
                        &visitor.convex,
                        &mut PairCache::default(),
                    );
                    let on_edge = edge.edge.nearest_point(touch.point.offset_a);
                    let under = visitor.point_under(on_edge, edge.edge.normal, on_edge);
                    let found = EdgeContact { manifold: one_point(under), push: -under.distance };
                    self.last_resort = Some(self.describe(role, edge, found, visitor, part));
                }
            }
        }
        finding.contact.map(|found| found.push)
    }

    /// A slanted shape can be deepest under an edge that it does not touch. If a flat side leads
    /// there from `corner`, that edge has a contact too, as the side would if it were one edge.
    #[cold]
    fn follow_flat_side(
        &mut self,
        edge: &BoundaryEdge<T>,
        corner: Corner<T>,
        visitor: &Visitor<T>,
        part: u32,
    ) {
        let (normal, onward) = (edge.edge.normal, corner.onward);
        let deepest = visitor.convex.farthest_point(-normal);
        let over_shape = flat_side::edges_from(self.pair.solid, normal, corner.vertex, onward)
            .take_while(|next| onward.dot(deepest - next.edge.support(-onward)) > T::ZERO);
        if let Some(last) = over_shape.last()
            && let Some(found) = visitor.meet(&last, true).contact
        {
            self.contacts.push(self.describe(Role::Solid, &last, found, visitor, part));
        }
    }

    /// The contact of an edge of the shape with this role, seen from the solid.
    #[inline(always)]
    fn describe(
        &self,
        role: Role,
        edge: &BoundaryEdge<T>,
        found: EdgeContact<T>,
        visitor: &Visitor<T>,
        part: u32,
    ) -> PartContact<T> {
        let (manifold, slack) =
            (found.manifold.swapped_if(role == Role::Other), visitor.slack(edge));
        let front = (edge.backing == Backing::OneWay).then_some(edge.edge.normal);
        let contact =
            PartContact { push: found.push, ..part_contact(manifold, [edge.part, part], slack) };
        match role {
            Role::Solid => PartContact { edge: edge.edge, way_through: front, ..contact },
            Role::Other => PartContact {
                parts: [part, edge.part],
                way_through: front.map(|front| -front),
                ..contact
            },
        }
    }

    /// Adds the contact of an edge of the shape with this role, unless it is with a hidden curve.
    #[inline(always)]
    fn add_unless_hidden(&mut self, contact: PartContact<T>, role: Role) {
        let curve = if role == Role::Solid { Role::Other } else { Role::Solid };
        if self.is_hidden(&contact, curve) {
            self.keep_as_last_resort(self.surfaced(contact, curve))
        } else {
            self.contacts.push(contact)
        }
    }

    /// Whether the contact's point on a curved part of this shape is inside another of its parts.
    #[inline(always)]
    fn is_hidden(&self, contact: &PartContact<T>, role: Role) -> bool {
        match (role, &self.pair.other) {
            (Role::Solid, _) => {
                let Witness { normal, point, .. } = contact.manifold.deepest();
                is_hidden(self.pair.solid, contact.parts[0], point.offset_a, normal)
            }
            (Role::Other, ShapeRef::Convex(_)) => false,
            (Role::Other, ShapeRef::Concave(it)) => {
                let Witness { normal, point, .. } = contact.manifold.deepest();
                let (point, normal) =
                    (it.pose.inv_apply(point.offset_b), it.pose.rotation.inv_apply(-normal));
                is_hidden(it.solid, contact.parts[1], point, normal)
            }
        }
    }

    /// A contact with a hidden curve of the solid, moved to the nearest boundary that shows.
    #[cold]
    fn surfaced(&self, contact: PartContact<T>, curve: Role) -> PartContact<T> {
        let sunk = contact.manifold.deepest().point.offset_b;
        let is_sunk = curve == Role::Solid && contact.touches();
        let Some(exit) = is_sunk.then(|| project(self.pair.solid, sunk, contact.slack)).flatten()
        else {
            return contact;
        };
        exit_contact(&exit, contact.parts[1], contact.slack)
    }

    pub(super) fn keep_as_last_resort(&mut self, contact: PartContact<T>) {
        self.may_be_deeper = true;
        if self.last_resort.is_none_or(|old| contact.separation() < old.separation()) {
            self.last_resort = Some(contact);
        }
    }

    /// The contact of two pieces as plain convex shapes, if they are within the margin.
    fn convex_contact(&self, own: &Piece<T>, other: &Piece<T>) -> Option<PartContact<T>> {
        let mut manifold =
            pair::manifold(&own.convex, &other.convex, self.margin, &mut PairCache::default());
        let [a, b] = [own, other].map(|piece| piece.convex.pose.translation);
        manifold.points = manifold.points.map(|point| from_origins(point, a, b));
        let contact = part_contact(
            manifold,
            [own.part, other.part],
            touching(own.scale().vmax(other.scale())),
        );
        (contact.separation() <= self.margin).then_some(contact)
    }

    /// A curved part of the solid. If another part hides the contact, its flat sides are asked.
    fn meet_curve(&mut self, own: &Piece<T>, other: &Piece<T>, visitor: &Visitor<T>) {
        let Some(contact) = self.convex_contact(own, other) else { return };
        if !self.is_hidden(&contact, Role::Solid) {
            return self.add_unless_hidden(contact, Role::Solid);
        }
        self.keep_as_last_resort(self.surfaced(contact, Role::Solid));
        if other.convex.kind.is_bounded() {
            self.pair.solid.search(
                &Probe::Near(other.bounds()),
                self.margin,
                &mut |edge, limit| {
                    if edge.part == own.part {
                        self.meet_side(Role::Solid, edge, visitor, other.part);
                    }
                    limit
                },
            );
        }
    }

    /// A half-plane has one normal. An edge has a contact if that is the way it or its corner faces.
    fn meet_half_plane(&mut self, edge: &BoundaryEdge<T>, own: &Piece<T>, other: &Piece<T>) {
        let Some(contact) = self.convex_contact(own, other) else { return };
        let (normal, angle) =
            (contact.manifold.normal, tolerance::roundings(tolerance::CERTAIN, T::ONE));
        let side = edge.side_toward(normal);
        if side.owner_of(normal, angle) == Owner::Own || side.edge.normal.dot(normal) > T::of(0.75)
        {
            self.contacts.push(PartContact { edge: edge.edge, ..contact });
        } else if edge.backing != Backing::OneWay {
            self.keep_as_last_resort(contact);
        }
    }

    fn meet_edge(&mut self, a: &BoundaryEdge<T>, b: &BoundaryEdge<T>) {
        let front =
            |edge: &BoundaryEdge<T>| (edge.backing == Backing::OneWay).then_some(edge.edge.normal);
        let lets_through = |edge: &BoundaryEdge<T>, role| {
            front(edge).is_some() && edge.edge.coordinates(self.pair.center_of(role)).y < T::ZERO
        };
        if lets_through(a, Role::Other) || lets_through(b, Role::Solid) {
            return;
        }
        let Some(finding) = edge_pair::meet(a, b, self.margin) else { return };
        let describe = |manifold| PartContact {
            edge: a.edge,
            way_through: front(a).or(front(b).map(|front| -front)),
            ..part_contact(manifold, [a.part, b.part], touching(a.scale().vmax(b.scale())))
        };
        let raw = describe(finding.raw);
        let mut is_settled = false;
        if let Some(best) = finding.best {
            let contact = PartContact { push: best.push, ..describe(best.manifold) };
            is_settled = contact.touches();
            self.contacts.push(contact);
        }
        if raw.touches() && !is_settled {
            self.keep_as_last_resort(raw);
        }
        if raw.touches() && a.backing == Backing::Solid && b.backing == Backing::Solid {
            self.meet_shared_side(a.edge, b, raw.slack);
        }
    }
}

/// A contact that needs no more push than its depth, on no particular edge.
pub(super) fn part_contact<T: Real>(
    manifold: RawManifold<T>,
    parts: [u32; 2],
    slack: T,
) -> PartContact<T> {
    let Witness { normal, point, .. } = manifold.deepest();
    let edge = Edge::at(point.offset_a, normal);
    PartContact { manifold, parts, edge, way_through: None, push: -point.separation, slack }
}

/// The contact of a point of the other shape's `part` that is inside the solid, with its way out.
pub(super) fn exit_contact<T: Real>(exit: &SurfacePoint<T>, part: u32, slack: T) -> PartContact<T> {
    part_contact(RawManifold::of_one(exit.witness(T::ZERO)), [exit.part, part], slack)
}

pub(super) fn one_point<T: Real>(
    Closest { normal, distance, on_a, on_b }: Closest<T>,
) -> RawManifold<T> {
    let point = ContactPoint { offset_a: on_a, offset_b: on_b, separation: distance, id: T::ZERO };
    RawManifold::of_one(Witness { normal, point, converged: true })
}
