//! The contacts of what is inside a solid without crossing its boundary.

use core::iter::successors;

use super::cleanup::PartContact;
use super::contacts::{Collector, exit_contact, one_point, part_contact};
use super::convex_contact::Visitor;
use super::edge_pair::is_tip;
use super::nearest::{SurfacePoint, project};
use super::solid_pair::{Piece, Role, near, search_pieces, touching};
use crate::bvh::Probe;
use crate::contact::Closest;
use crate::convex::{Convex, Edge};
use crate::math::{Aabb, Real, Transform, Vec2};
use crate::shape::{Backing, BoundaryEdge, ShapeRef, Solid};

impl<T: Real> Collector<'_, '_, T> {
    /// A convex shape that no edge touches may be wholly inside. It then gets one contact, toward
    /// the side that frees it soonest.
    pub(super) fn add_buried(&mut self, convex: &Convex<T>) {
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
        let is_same_side =
            |on: &SurfacePoint<T>| on.distance >= -slack && on.normal.dot(exit.normal) > T::ZERO;
        let (closest, part) = match project(solid, over_deepest, slack).filter(is_same_side) {
            Some(on) => (Closest::starting_at(over_deepest, exit.normal, -depth), on.part),
            None => (visitor.point_under(exit.point, exit.normal, center), exit.part),
        };
        self.contacts.clear();
        self.contacts.push(part_contact(one_point(closest), [part, 0], slack));
    }

    /// Corners of one concave shape can be inside the other with no edge of theirs crossing its
    /// boundary. Each that is a tip toward its nearest way out gets a contact.
    pub(super) fn add_buried_corners(&mut self) {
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

    /// Two solids that share a stretch of boundary, facing the same way, overlap behind it. If they
    /// coincide, no vertex shows that. So a point that is inside both gets a contact.
    pub(super) fn meet_shared_side(&mut self, own: Edge<T>, other: &BoundaryEdge<T>, slack: T) {
        let [start, end] = [other.edge.start, other.edge.end].map(|end| own.coordinates(end));
        let (from, to) = (start.x.vmax(T::ZERO), end.x.vmin(own.length()));
        if start.y.vabs().vmax(end.y.vabs()) > slack {
            return;
        }
        let (pair, middle) = (self.pair, own.start + own.normal.left() * ((from + to) * T::HALF));
        let inside_both = successors(Some((to - from) * T::HALF), |&depth| Some(depth * T::HALF))
            .take_while(|&depth| depth > T::of(4.0) * slack)
            .map(|depth| middle - own.normal * depth)
            .find(|&point| pair.solid.contains(point) && pair.other_contains(point));
        if let Some(exit) = inside_both.and_then(|point| project(pair.solid, point, T::ZERO)) {
            self.known_depth = self.known_depth.vmax(-exit.distance);
            self.keep_as_last_resort(exit_contact(&exit, other.part, slack));
        }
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
