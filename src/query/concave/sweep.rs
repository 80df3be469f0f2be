//! The first hit of moving shapes, when one or both are concave.
//!
//! Unless the shapes begin overlapping, they first meet on their boundaries. So a sweep settles the
//! start, and then takes the earliest hit of any two pieces.

use super::cleanup::Contacts;
use super::contacts::contacts;
use super::nearest::boundary_normal;
use super::solid_pair::{Piece, Prober, Role, SolidPair, from_origins, touching};
use crate::bvh::Probe;
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::contact::{ContactPoint, Witness};
use crate::convex::{Convex, Edge};
use crate::math::{Aabb, Ray, Real, Rotation, Transform, Vec2, tolerance};
use crate::pair::{self, Cast, Context, Ground, HitKind, Motion, MovingShape, RawHit};
use crate::query::results::Hit;
use crate::shape::{Backing, BoundaryEdge, Owner, ShapeRef};

compile_once!(sweep::<T>);

/// How two shapes move, in the world.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<T: Real> {
    pub(crate) motions: [Motion<T>; 2],
    /// As in a [`Cast`]. It is zero if either shape turns.
    pub(crate) skin: T,
    /// It is finite.
    pub(crate) max_time: T,
}

/// The first hit for which `accepts` is true.
#[inline(never)]
pub(crate) fn sweep<'a, T: Real>(
    a: ShapeRef<'a, T>,
    b: ShapeRef<'a, T>,
    sweep: &Sweep<T>,
    accepts: &dyn Fn(&Hit<T>) -> bool,
) -> Option<Hit<T>> {
    let pair = SolidPair::new(&a, &b);
    let [own, other] = pair.in_order(sweep.motions[0], sweep.motions[1]);
    let allowed_depth = own.allowed_depth.vmax(other.allowed_depth);
    // Seen from the solid's centre, a velocity that both share costs no digits.
    let velocity = pair.frame.rotation.inv_apply(other.velocity - own.velocity);
    let center = pair.other.pose().apply(other.center);
    let mut sweeper = Sweeper {
        pair: &pair,
        own: Motion { velocity: Vec2::ZERO, allowed_depth, ..own },
        other: Motion { velocity, center, allowed_depth, ..other },
        skin: sweep.skin,
        drift: own.velocity,
        is_resting: false,
    };
    let at_start = sweeper.check_start(accepts).filter(|hit| hit.time <= sweep.max_time);
    if at_start.is_some_and(|hit| hit.time == T::ZERO) {
        return at_start;
    }
    let prober = |role, bounds, limit| sweeper.probe(role, bounds, limit);
    let limit = at_start.map_or(sweep.max_time, |hit| hit.time);
    let hit = |own: &Piece<'a, T>, other: &Piece<'a, T>, limit| {
        sweeper.hit(own, other, limit).filter(accepts)
    };
    first_hit(&pair, &prober, limit, &hit, |hit| hit.time).or(at_start)
}

/// The earliest of the hits of two shapes' pieces. Rays, casts and times of impact all come here.
#[inline]
pub(super) fn first_hit<'a, T: Real, H>(
    pair: &SolidPair<'a, T>,
    prober: &Prober<T>,
    max_time: T,
    hit: &impl Fn(&Piece<'a, T>, &Piece<'a, T>, T) -> Option<H>,
    time_of: impl Fn(&H) -> T,
) -> Option<H> {
    let mut first = None;
    pair.search(prober, max_time, &mut |own, other, limit| match hit(own, other, limit) {
        Some(hit) if first.is_none() || time_of(&hit) < limit => time_of(first.insert(hit)),
        _ => limit,
    });
    first
}

/// What the line of an edge tells of a shape that moves toward it.
enum Landing<T> {
    /// The shape does not reach the line in time.
    Never,
    /// Its lowest point comes down between the edge's ends.
    OnFace(RawHit<T>),
    Unsure,
}

/// A sweep in the frame that the solid starts in. Both centres of rotation are in that frame.
struct Sweeper<'p, 'a, T: Real> {
    pair: &'p SolidPair<'a, T>,
    own: Motion<T>,
    other: Motion<T>,
    skin: T,
    /// The velocity of this frame in the world.
    drift: Vec2<T>,
    /// Whether the shapes begin touching.
    is_resting: bool,
}

impl<'a, T: Real> Sweeper<'_, 'a, T> {
    fn is_linear(&self) -> bool {
        self.own.angular_velocity == T::ZERO && self.other.angular_velocity == T::ZERO
    }

    /// The velocity of the other shape's point against the solid's, at the start.
    fn velocity_at(&self, point: Vec2<T>) -> Vec2<T> {
        let turning = |motion: &Motion<T>| (point - motion.center).left() * motion.angular_velocity;
        self.other.velocity + turning(&self.other) - turning(&self.own)
    }

    /// How deep the other shape may be along a normal.
    fn allowed_depth(&self, normal: Vec2<T>) -> T {
        let (wanted, no_width) = (self.own.allowed_depth, Convex::point(Vec2::ZERO));
        match &self.pair.other {
            ShapeRef::Convex(other) => {
                Context::Shapes.allowed_depth(wanted, [&no_width, other], normal)
            }
            ShapeRef::Concave(_) => wanted,
        }
    }

    /// The overlap at the start, if it is deeper than allowed. Otherwise the hit of a shape so thin
    /// that it is already under the surface, where no edge can stop it.
    fn check_start(&mut self, accepts: &dyn Fn(&Hit<T>) -> bool) -> Option<Hit<T>> {
        let mut found = Contacts::new();
        contacts(self.pair, self.skin + self.pair.touching(), &mut found);
        self.is_resting = !found.is_empty();

        let (mut first, mut rank) = (None, T::INFINITY);
        for contact in &found {
            let witness = contact.manifold.deepest();
            let (separation, velocity) =
                (witness.point.separation, self.velocity_at(witness.point.offset_b));
            let (closing, allowed_depth) =
                (-witness.normal.dot(velocity), self.allowed_depth(witness.normal));
            let is_passing = contact.way_through.is_some_and(|way| way.dot(velocity) >= T::ZERO);
            let flush = T::of(2.0) * contact.slack + self.pair.solid.seam_width();
            let (time, kind, own_rank) = if is_passing || separation >= T::ZERO {
                continue;
            } else if separation < -(allowed_depth + flush) {
                (T::ZERO, HitKind::Overlap, separation)
            } else if closing > tolerance::roundings(tolerance::CERTAIN, velocity.taxicab_length())
                && self.pair.solid.contains(self.pair.center_of(Role::Other))
            {
                let time = (separation - self.skin + allowed_depth).vmax(T::ZERO) / closing;
                (time, HitKind::Impact, time)
            } else {
                continue;
            };
            let point = from_origins(witness.point, velocity * time, velocity * time);
            let hit = self.in_world(
                RawHit { time, kind, witness: Witness { point, ..witness } },
                contact.parts,
            );
            if own_rank < rank && accepts(&hit) {
                (first, rank) = (Some(hit), own_rank);
            }
        }
        first
    }

    /// `hit` has its points as offsets from the solid's first origin.
    fn in_world(&self, RawHit { time, kind, witness }: RawHit<T>, parts: [u32; 2]) -> Hit<T> {
        Hit { time, kind, contact: self.pair.contact_in_world(witness, parts) }
            .shifted(self.drift * time)
    }

    /// Where a box of one shape goes by the time `limit`, as the shape that is searched sees it.
    fn probe(&self, searched: Role, bounds: Aabb<T>, limit: T) -> Probe<T> {
        let (frame, own, other) = match searched {
            Role::Solid => (Transform::IDENTITY, self.own, self.other),
            Role::Other => (self.pair.other.pose(), self.other, self.own),
        };
        let velocity = frame.rotation.inv_apply(other.velocity - own.velocity);
        let (middle, half_size) = (bounds.middle(), bounds.grown(self.skin).half_size());
        let path = |origin, velocity, growth: T| Probe::Path {
            ray: Ray::unchecked(origin, velocity),
            half_size: half_size + Vec2::new(growth, growth),
        };
        if self.is_linear() {
            return path(middle, velocity, T::ZERO);
        }

        // For a small turn, the box follows the tangent of its path, and grows by the path's bend.
        let (own_center, other_center) =
            (frame.inv_apply(own.center), frame.inv_apply(other.center));
        let (arm, between) = (middle - other_center, other_center - own_center);
        let (rate, twist) = (own.angular_velocity, other.angular_velocity - own.angular_velocity);
        let speed = velocity.taxicab_length();
        let farthest = (between.length() + speed * limit).vmin(T::GREATEST);
        let bend = rate * rate * farthest
            + T::of(2.0) * rate.vabs() * speed
            + twist * twist * arm.length();
        let swing = (twist.vabs() * limit).vmin(T::of(2.0)) * half_size.length();
        let off_tangent = T::HALF * bend * limit * limit + swing;
        // For a large one, it stays in the disc that it turns in.
        let (disc, disc_velocity, radius) = match rate == T::ZERO {
            true => (other_center, velocity, arm.length() + half_size.length()),
            false => (own_center, Vec2::ZERO, farthest + arm.length() + half_size.length()),
        };
        let doubt = T::ONE + tolerance::roundings(tolerance::CERTAIN, T::ONE);
        match off_tangent < radius {
            true => path(
                middle,
                velocity + arm.left() * twist - between.left() * rate,
                off_tangent * doubt,
            ),
            false => path(disc, disc_velocity, (radius * doubt).vmin(T::GREATEST)),
        }
    }

    fn hit(&self, own: &Piece<'a, T>, other: &Piece<'a, T>, limit: T) -> Option<Hit<T>> {
        let hit = if self.is_linear() {
            self.linear_hit(own, other, limit)
        } else {
            self.turning_hit(own, other, limit)
        }?;
        let is_hidden = |piece: &Piece<T>, role| {
            piece.edge.is_some_and(|edge| edge.is_hidden_from(|| self.center_at(role, hit.time)))
        };
        let is_seen = !is_hidden(own, Role::Other) && !is_hidden(other, Role::Solid);
        let is_real = is_seen && !self.has_slipped_past(own, other, &hit);
        is_real.then(|| self.in_world(hit, [own.part, other.part]))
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

    fn linear_hit(&self, own: &Piece<'a, T>, other: &Piece<'a, T>, limit: T) -> Option<RawHit<T>> {
        let velocity = self.other.velocity;
        let (own, other) = (facing(own, -velocity)?, facing(other, velocity)?);
        if self.lets_through(&own, Role::Other, T::ZERO)
            || self.lets_through(&other, Role::Solid, T::ZERO)
        {
            return None;
        }
        let by_line = match (&own.edge, &other.edge) {
            (Some(edge), None) => self.land_on(edge.edge, &other, limit),
            _ => Landing::Unsure,
        };
        let mut hit = match by_line {
            Landing::Never => return None,
            Landing::OnFace(hit) => hit,
            Landing::Unsure => {
                let (skin, allowed_depth) = (self.skin, self.own.allowed_depth);
                let cast = Cast { velocity: -velocity, skin, allowed_depth };
                pair::cast(&own.convex, &other.convex, cast, limit, self.context(&own, &other))?
            }
        };
        if self.is_resting && self.only_grazes(&own, &other, &hit) {
            return None;
        }
        let shift = velocity * hit.time;
        hit.witness.point = from_origins(
            hit.witness.point,
            own.convex.pose.translation,
            other.convex.pose.translation + shift,
        );
        hit.witness.normal = boundary_normal(hit.witness.normal, &own, &other);
        Some(hit)
    }

    /// The closed form for a convex shape that starts in front of an edge's line. It settles most
    /// edges, in a tenth of the time of a cast.
    #[inline]
    fn land_on(&self, edge: Edge<T>, other: &Piece<T>, limit: T) -> Landing<T> {
        let (normal, velocity, convex) = (edge.normal, self.other.velocity, &other.convex);
        let (lowest, closing) = (convex.farthest_point(-normal), -normal.dot(velocity));
        let scale = other.scale() + edge.start.taxicab_length() + edge.end.taxicab_length();
        let doubt = T::of(4.0) * touching(scale + self.skin);
        let Vec2 { x: along, y: height } = edge.coordinates(lowest);
        let gap = height - self.skin;
        if gap <= doubt || closing <= T::ZERO || !convex.kind.is_polygonal() {
            return Landing::Unsure;
        } else if gap - doubt > closing * limit {
            return Landing::Never;
        }
        let time = gap / closing;
        let along = along + normal.cross(velocity) * time;
        let is_on_face = doubt < along && along < edge.length() - doubt;
        if !is_on_face || time > limit || self.own.allowed_depth > T::ZERO {
            return Landing::Unsure;
        }
        let point = ContactPoint {
            offset_a: edge.start + normal.left() * along,
            offset_b: lowest - convex.pose.translation,
            separation: self.skin,
            id: T::ZERO,
        };
        let witness = Witness { normal, point, converged: true };
        Landing::OnFace(RawHit { time, kind: HitKind::Impact, witness })
    }

    /// Whether a shape that began touching only brushes past a piece: a corner that it starts at, or
    /// more of the flat surface that it slides on.
    fn only_grazes(&self, own: &Piece<T>, other: &Piece<T>, hit: &RawHit<T>) -> bool {
        let velocity = self.other.velocity;
        let flush =
            T::of(2.0) * touching(own.scale() + other.scale()) + self.pair.solid.seam_width();
        let clearance =
            hit.witness.point.separation.vmin(self.skin - self.own.allowed_depth) - flush;
        let Some(side) = pair::passing_side(&own.convex, &other.convex, velocity, clearance) else {
            return false;
        };
        let runs_along = |piece: &Piece<T>, side: Vec2<T>| {
            piece.edge.is_none_or(|edge| {
                edge.edge.normal.cross(side).vabs() <= T::of(tolerance::SKIMMING)
                    && edge.edge.faces(side)
            })
        };
        // Past a corner that is not the outline's extreme, the motion goes into the next edge.
        let is_extreme = |piece: &Piece<T>, side: Vec2<T>| {
            runs_along(piece, side) || piece.edge.is_some_and(|edge| is_extreme_toward(&edge, side))
        };
        let is_slid_on = runs_along(own, side) && runs_along(other, -side);
        is_extreme(own, side)
            && is_extreme(other, -side)
            && (hit.time == T::ZERO || is_slid_on || other.edge.is_some() && runs_along(own, side))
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

    /// Whether the piece is one-way, and the centre of the shape with this role is behind it then.
    fn lets_through(&self, piece: &Piece<T>, role: Role, time: T) -> bool {
        piece.one_way().is_some_and(|edge| {
            let center = self.center_at(role, time);
            let rounding = touching(piece.scale() + center.taxicab_length());
            edge.has_behind(center, rounding * T::of(tolerance::CERTAIN))
        })
    }

    /// Where the centre of the shape with this role is then, as the pieces of the other see it.
    fn center_at(&self, role: Role, time: T) -> Vec2<T> {
        let [of_pieces, of_center] =
            if role == Role::Other { [self.own, self.other] } else { [self.other, self.own] };
        let moved = |motion: Motion<T>| motion.advance(Transform::IDENTITY, time);
        moved(of_pieces).inv_apply(moved(of_center).apply(self.pair.center_of(role)))
    }
}

/// The piece, turned to face `direction` if it has two sides; `None` if it is an edge that faces
/// away, which nothing coming from there can meet first.
fn facing<'a, T: Real>(piece: &Piece<'a, T>, direction: Vec2<T>) -> Option<Piece<'a, T>> {
    let Some(edge) = piece.edge else { return Some(*piece) };
    let edge = edge.side_toward(direction);
    let faces = edge.edge.normal.dot(direction)
        > tolerance::roundings(tolerance::TOUCHING, direction.taxicab_length());
    // A free end can be met end-on.
    let has_tip = edge.backing == Backing::TwoSided && edge.corner_toward(direction).is_free();
    (faces || has_tip).then(|| Piece { convex: edge.as_convex(), edge: Some(edge), ..*piece })
}

/// Whether the edge's end that is farthest along `direction` is also farther than its neighbour.
fn is_extreme_toward<T: Real>(edge: &BoundaryEdge<T>, direction: Vec2<T>) -> bool {
    edge.corner_toward(direction).owner_of(direction, T::of(tolerance::SKIMMING)) != Owner::Nobody
}
