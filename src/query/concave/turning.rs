//! The first hit of shapes that turn as they move, and do not begin overlapping. Each two pieces are
//! advanced as convex shapes are.

use super::manifolds::PartContact;
use super::nearest::boundary_normal;
use super::solid_pair::{Piece, Role, from_origins, touching};
use super::sweep::{FirstHit, Sweeper};
use crate::cache::PairCache;
use crate::contact::Witness;
use crate::convex::Convex;
use crate::math::{Real, Rotation, Transform, Vec2, tolerance};
use crate::pair::{self, Context, Ground, HitKind, Motion, MovingShape, RawHit};
use crate::shape::{Backing, BoundaryEdge, Owner};

impl<'a, T: Real> Sweeper<'_, 'a, T> {
    /// Offers the hits of the shapes' pieces. They have these contacts at the start.
    pub(super) fn turn(&self, contacts: &[PartContact<T>], first: &mut FirstHit<T>) {
        for contact in contacts.iter().filter(|it| !self.is_passing(it)) {
            if let Some(hit) = self.hit_from_under(contact) {
                first.offer(self, hit, contact.parts);
            }
        }
        let prober = |role, bounds, limit| self.probe(role, bounds, limit);
        let max_time = first.limit();
        self.pair.search(&prober, max_time, &mut |own, other, limit| {
            if let Some(hit) = self.turning_hit(own, other, limit)
                && !self.is_under_ledge([own, other], hit.time)
                && !self.has_slipped_past(own, other, &hit)
            {
                first.offer(self, hit, [own.part, other.part]);
            }
            first.limit()
        });
    }

    /// The hit of a shape so thin that it starts under the surface, where no edge can stop it.
    fn hit_from_under(&self, contact: &PartContact<T>) -> Option<RawHit<T>> {
        let witness = contact.manifold.deepest();
        let velocity = self.velocity_at(witness.point.offset_b);
        let closing = -witness.normal.dot(velocity);
        let is_sinking =
            closing > tolerance::roundings(tolerance::CERTAIN, velocity.taxicab_length());
        (is_sinking && self.pair.solid.contains(self.pair.center_of(Role::Other))).then(|| {
            let room = witness.point.separation + self.allowed_depth(witness.normal);
            let time = room.vmax(T::ZERO) / closing;
            let point = from_origins(witness.point, velocity * time, velocity * time);
            RawHit { time, kind: HitKind::Impact, witness: Witness { point, ..witness } }
        })
    }

    /// Whether two pieces have sunk past each other's lines, but are apart along a direction in which
    /// both end in a convex corner.
    fn has_slipped_past(&self, own: &Piece<'a, T>, other: &Piece<'a, T>, hit: &RawHit<T>) -> bool {
        if self.own.allowed_depth == T::ZERO || hit.witness.point.separation >= T::ZERO {
            return false;
        }
        let [own, other] = [(own, self.own), (other, self.other)].map(|(piece, motion)| {
            piece.transformed(motion.advance(Transform::IDENTITY, hit.time))
        });
        let clearance = T::of(2.0) * touching(own.scale() + other.scale()) + self.skin;
        let front = hit.witness.normal;
        let is_outward = |piece: &Piece<T>, front: Vec2<T>, side: Vec2<T>| {
            piece.edge.is_none_or(|edge| is_extreme_toward(&edge.side_toward(front), side))
        };
        let nearest = pair::nearest(&own.convex, &other.convex, &mut PairCache::default());
        let sides = [nearest.normal, front.left(), front.right()];
        let across = [&own, &other].map(|piece| piece.edge.map(|it| it.edge.normal));
        let across =
            across.into_iter().flatten().flat_map(|normal| [normal.left(), normal.right()]);
        // A gap straight behind the edge is that of a thin shape that has sunk through it.
        let is_aside = |side: &Vec2<T>| side.dot(front) > T::of(tolerance::SKIMMING) - T::ONE;
        sides.into_iter().chain(across).filter(is_aside).any(|side| {
            pair::separation_along(&own.convex, &other.convex, side) > clearance
                && is_outward(&own, front, side)
                && is_outward(&other, -front, -side)
        })
    }

    fn context(&self, own: &Piece<T>, other: &Piece<T>) -> Context<T> {
        let goes_on = |side: BoundaryEdge<T>| side.corners().map(|corner| !corner.is_convex());
        let ground = own.edge.map(|edge| Ground {
            front: goes_on(edge),
            back: (edge.backing == Backing::TwoSided).then(|| goes_on(edge.reversed())),
        });
        let (seam, is_edge_pair) = (self.pair.solid.seam_width(), other.edge.is_some());
        Context::Boundary { seam, ground, is_edge_pair }
    }

    fn turning_hit(&self, own: &Piece<'a, T>, other: &Piece<'a, T>, limit: T) -> Option<RawHit<T>> {
        let moving = |convex: Convex<'a, T>, motion: Motion<T>| {
            MovingShape::new(
                convex,
                Motion { center: convex.pose.inv_apply(motion.center), ..motion },
            )
        };
        let shapes = [moving(own.convex, self.own), moving(other.convex, self.other)];
        let mut hit = pair::time_of_impact(&shapes, limit, self.context(own, other))?;
        let turned = |piece: &Piece<'a, T>, motion: &Motion<T>| {
            let turn = Transform {
                translation: Vec2::ZERO,
                rotation: Rotation::by(motion.angular_velocity * hit.time),
            };
            Piece { edge: piece.edge.map(|edge| edge.transformed(turn)), ..*piece }
        };
        let (normal, turned) =
            (hit.witness.normal, [turned(own, &self.own), turned(other, &self.other)]);
        // A convex shape that came from the front may have sunk past its centre by the allowed depth.
        let sunk = -hit.witness.point.separation;
        let before_turn = Rotation::by(self.other.angular_velocity * hit.time).inv_apply(normal);
        let has_landed = other.edge.is_none()
            && hit.time > T::ZERO
            && turned[0].edge.is_some_and(|it| it.edge.faces(normal))
            && (T::ZERO < sunk && sunk <= T::of(1.5) * self.allowed_depth(before_turn));
        let is_through = self.lets_through(own, Role::Other, hit.time) && !has_landed
            || self.lets_through(other, Role::Solid, hit.time);
        if is_through && hit.kind != HitKind::Capped {
            return None;
        }
        hit.witness.normal = boundary_normal(normal, &turned[0], &turned[1]);
        hit.witness.point = from_origins(
            hit.witness.point,
            shapes[0].origin_at(hit.time),
            shapes[1].origin_at(hit.time),
        );
        Some(hit)
    }
}

/// Whether the edge's end that is farthest along `direction` is also farther than its neighbour.
fn is_extreme_toward<T: Real>(edge: &BoundaryEdge<T>, direction: Vec2<T>) -> bool {
    edge.corner_toward(direction).owner_of(direction, T::of(tolerance::SKIMMING)) != Owner::Nobody
}
