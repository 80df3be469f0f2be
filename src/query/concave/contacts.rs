//! The manifolds of a concave pair: one for each edge or convex corner that is touched.

use super::cleanup::{self, Contacts, PartContact, drop_twins, drop_undone};
use super::convex_contact::{EdgeContact, Sunk, Visitor};
use super::edge_pair::{self, is_tip};
use super::nearest::{NearestPieces, SurfacePoint, as_two_sided, is_hidden, project};
use super::solid_pair::{Piece, Role, SolidPair, from_origins, near, search_pieces, touching};
use super::{depth, flat_side};
use crate::bvh::Probe;
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::contact::{Closest, ContactPoint, RawManifold, Witness};
use crate::convex::{Convex, Edge};
use crate::math::{Aabb, Real, Transform, Vec2, tolerance};
use crate::pair;

use crate::shape::{Backing, BoundaryEdge, Corner, Owner, ShapeRef, Solid};

compile_once!(contacts::<T>);

/// The deepest point of the manifolds of shapes that touch, with one-way edges seen from both sides.
pub(super) fn deepest<T: Real>(pair: &SolidPair<T>) -> Option<NearestPieces<T>> {
    let mut contacts = Contacts::new();
    Collector::new(pair, pair.touching(), OneWay::SeenFromBothSides, &mut contacts).run();
    cleanup::deepest(&contacts)
        .map(|it| NearestPieces { witness: it.manifold.deepest(), parts: it.parts })
}

/// Fills `contacts` with the manifolds that have a point within `margin`, which is finite.
#[inline(never)]
pub(crate) fn contacts<T: Real>(pair: &SolidPair<T>, margin: T, contacts: &mut Contacts<T>) {
    contacts.clear();
    Collector::new(pair, margin, OneWay::LetsThrough, contacts).run();
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum OneWay {
    LetsThrough,
    SeenFromBothSides,
}

/// Gathers the contacts of a pair.
struct Collector<'c, 'a, T: Real> {
    pair: &'c SolidPair<'a, T>,
    margin: T,
    one_way: OneWay,
    contacts: &'c mut Contacts<T>,
    /// The deepest place where the shapes touch but the boundary has no contact to offer. It is used
    /// only if there is nothing better, so that shapes that intersect always have a manifold.
    last_resort: Option<PartContact<T>>,
    /// Whether a shape may reach deeper into the other than the contacts so far show.
    may_be_deeper: bool,
}

impl<'c, 'a, T: Real> Collector<'c, 'a, T> {
    fn new(
        pair: &'c SolidPair<'a, T>,
        margin: T,
        one_way: OneWay,
        contacts: &'c mut Contacts<T>,
    ) -> Self {
        Self { pair, margin, one_way, contacts, last_resort: None, may_be_deeper: false }
    }

    fn run(mut self) {
        let (pair, margin) = (self.pair, self.margin);
        pair.search_other(&near, margin, &mut |other, _| {
            let visitor = Visitor::new(other.convex, margin);
            search_pieces(pair.solid, &Probe::Near(other.bounds()), margin, &mut |own, _| {
                self.meet(own, other, &visitor);
                margin
            })
        });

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
        if let Some(contact) = self.last_resort {
            // Two concave shapes can cross deeply at one place while their tips only touch at another.
            let enough = match pair.other {
                ShapeRef::Concave(_) if contact.separation() < -T::of(4.0) * contact.slack => {
                    contact.separation() * T::HALF
                }
                _ => contact.separation().vmax(T::ZERO),
            };
            let is_no_better = |it: &PartContact<T>| it.separation() > enough + it.slack;
            if self.contacts.iter().all(is_no_better) {
                self.contacts.push(contact);
            }
        }
        drop_undone(self.contacts);
        drop_twins(self.contacts);
        depth::limit(pair, self.contacts);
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
        let mut edge = *edge;
        if edge.backing == Backing::TwoSided {
            let height = edge.edge.coordinates(visitor.convex.center()).y;
            edge = if height < T::ZERO { edge.reversed() } else { edge };
            let push = self.meet_side(role, &edge, visitor, part);
            // The far side matters only if the shape is halfway through, or reaches round an end.
            let lowest = || visitor.convex.farthest_point(-edge.edge.normal);
            if push.is_some_and(|push| push <= height.vabs())
                || edge.edge.coordinates(lowest()).y >= -visitor.slack(&edge)
            {
                return;
            }
            edge = edge.reversed();
        }
        self.meet_side(role, &edge, visitor, part);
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
        let contact = finding.contact.map(|found| self.describe(role, edge, found, visitor, part));
        contact.into_iter().for_each(|contact| self.add_unless_hidden(contact, role));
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
        contact.map(|contact| contact.push)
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
    #[inline]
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
    #[inline]
    fn add_unless_hidden(&mut self, contact: PartContact<T>, role: Role) {
        let curve = if role == Role::Solid { Role::Other } else { Role::Solid };
        if self.is_hidden(&contact, curve) {
            self.keep_as_last_resort(self.surfaced(contact, curve))
        } else {
            self.contacts.push(contact)
        }
    }

    /// Whether the contact's point on a curved part of this shape is inside another of its parts.
    #[inline]
    fn is_hidden(&self, contact: &PartContact<T>, role: Role) -> bool {
        let Witness { normal, point, .. } = contact.manifold.deepest();
        match (role, &self.pair.other) {
            (Role::Solid, _) => {
                is_hidden(self.pair.solid, contact.parts[0], point.offset_a, normal)
            }
            (Role::Other, ShapeRef::Convex(_)) => false,
            (Role::Other, ShapeRef::Concave(it)) => {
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
        part_contact(
            RawManifold::of_one(exit.witness(T::ZERO)),
            [exit.part, contact.parts[1]],
            contact.slack,
        )
    }

    fn keep_as_last_resort(&mut self, contact: PartContact<T>) {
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
    }

    /// A convex shape that no edge touches may be wholly inside. It then gets one contact, toward
    /// the side that frees it soonest.
    fn add_buried(&mut self, convex: &Convex<T>) {
        let (solid, center) = (self.pair.solid, convex.center());
        if !convex.kind.is_bounded() || !solid.contains(center) {
            return;
        }
        let Some(mut exit) = project(solid, center, T::GREATEST) else { return };
        let push = |exit: &SurfacePoint<T>| {
            exit.normal.dot(exit.point - convex.farthest_point(-exit.normal))
        };
        solid.search(&Probe::Near(Aabb::around(center)), push(&exit), &mut |boundary, least| {
            let (edge, part) = (boundary.edge, boundary.part);
            let Vec2 { x: along, y: distance } = edge.coordinates(center);
            let found = SurfacePoint {
                point: center - edge.normal * distance,
                normal: edge.normal,
                distance,
                part,
                ..exit
            };
            let is_over = distance <= T::ZERO && (T::ZERO..=edge.length()).contains(&along);
            if !is_over
                || !matches!(boundary.backing, Backing::Solid | Backing::Curved)
                || push(&found) >= least
            {
                return least;
            }
            exit = found;
            push(&exit)
        });

        // The deepest point is used if the side is over it too, else the one under the exit.
        let (visitor, depth) = (Visitor::new(*convex, self.margin), push(&exit));
        let over_deepest = convex.farthest_point(-exit.normal) + exit.normal * depth;
        let slack = touching(convex.scale() + center.taxicab_length() + depth.vabs());
        let (closest, part) =
            match project(solid, over_deepest, slack).filter(|on| on.distance >= -slack) {
                Some(on) => (Closest::starting_at(over_deepest, exit.normal, -depth), on.part),
                None => (visitor.point_under(exit.point, exit.normal, center), exit.part),
            };
        self.contacts.clear();
        self.contacts.push(part_contact(one_point(closest), [part, 0], slack));
    }

    /// Corners of one concave shape can be inside the other with no edge of theirs crossing its
    /// boundary. Each that is a tip toward its nearest way out gets a contact.
    fn add_buried_corners(&mut self) {
        let (pair, known) = (self.pair, self.contacts.len());
        let ShapeRef::Concave(other) = pair.other else { return };
        pair.search_other(&near, T::ZERO, &mut |piece, limit| {
            self.add_buried_corner(piece, Role::Solid, pair.solid, Transform::IDENTITY, known);
            limit
        });
        search_pieces(pair.solid, &Probe::Near(other.aabb()), T::ZERO, &mut |piece, limit| {
            self.add_buried_corner(piece, Role::Other, other.solid, other.pose, known);
            limit
        });
    }

    /// The end of an edge, or the centre of a curved part, against the `host`, which has this role.
    fn add_buried_corner(
        &mut self,
        piece: &Piece<T>,
        role: Role,
        host: &dyn Solid<T>,
        pose: Transform<T>,
        known: usize,
    ) {
        let point = piece.edge.map_or_else(|| piece.convex.center(), |edge| edge.edge.end);
        let local = pose.inv_apply(point);
        let Some(exit) = host.contains(local).then(|| project(host, local, T::ZERO)).flatten()
        else {
            return;
        };
        let (normal, slack) =
            (pose.rotation.apply(exit.normal), touching(piece.scale() + exit.distance.vabs()));
        let closest = match piece.edge {
            Some(_) => Closest::ending_at(point, normal, exit.distance),
            None => Visitor::new(piece.convex, self.margin).point_under(
                pose.apply(exit.point),
                normal,
                point,
            ),
        };
        let parts =
            if role == Role::Solid { [exit.part, piece.part] } else { [piece.part, exit.part] };
        let contact =
            part_contact(one_point(closest).swapped_if(role == Role::Other), parts, slack);
        let is_a_tip = piece.edge.is_some_and(|edge| {
            edge.sides().any(|side| is_tip(&side, &side.corners()[1], -normal))
        });
        let is_known = |it: &PartContact<T>| {
            let near = |on: Vec2<T>| (on - point).taxicab_length() <= T::of(4.0) * slack;
            it.manifold
                .points
                .iter()
                .any(|it| it.separation <= T::ZERO && (near(it.offset_a) || near(it.offset_b)))
        };
        if !is_a_tip {
            self.keep_as_last_resort(contact);
        } else if !self.contacts[..known].iter().take(64).any(is_known) {
            self.contacts.push(contact);
        }
    }
}

/// A contact that needs no more push than its depth, on no particular edge.
fn part_contact<T: Real>(manifold: RawManifold<T>, parts: [u32; 2], slack: T) -> PartContact<T> {
    let Witness { normal, point, .. } = manifold.deepest();
    let edge = Edge::at(point.offset_a, normal);
    PartContact { manifold, parts, edge, way_through: None, push: -point.separation, slack }
}

fn one_point<T: Real>(Closest { normal, distance, on_a, on_b }: Closest<T>) -> RawManifold<T> {
    let point = ContactPoint { offset_a: on_a, offset_b: on_b, separation: distance, id: T::ZERO };
    RawManifold::of_one(Witness { normal, point, converged: true })
}
