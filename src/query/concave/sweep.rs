//! The first hit of moving shapes, when one or both are concave.
//!
//! Unless the shapes begin overlapping, they first meet on their boundaries. So a sweep settles the
//! start by the manifolds, and then takes the earliest hit of any two pieces.

use super::lookout::Lookout;
use super::manifolds::{Contacts, PartContact, contacts};
use super::separation::deepest;
use super::solid_pair::{Piece, Role, SolidPair, touching};
use crate::bvh::Probe;
use crate::compiled::compile_for_games;
use crate::convex::Convex;
use crate::math::{Aabb, Ray, Real, Transform, Vec2, tolerance};
use crate::pair::{self, HitKind, Motion, RawHit};
use crate::query::results::Hit;
use crate::shape::{Backing, ShapeRef};

compile_for_games!(sweep::<T>);

/// Roundings by which shapes may be sunk at the start, and still only touch.
pub(super) const TOUCHING: f64 = 2.0;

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
    let sweeper = Sweeper {
        pair: &pair,
        own: Motion { velocity: Vec2::ZERO, allowed_depth, ..own },
        other: Motion { velocity, center, allowed_depth, ..other },
        skin: sweep.skin,
        max_time: sweep.max_time,
        drift: own.velocity,
    };
    let mut first = FirstHit { accepts, max_time: sweep.max_time, best: None };
    if !sweeper.cast_from_clear(&mut first) {
        first.best = None;
        sweeper.cast_from_contacts(&mut first);
    }
    first.best.map(|best| best.hit)
}

/// The earliest of the hits that have been offered, whatever their order.
pub(super) struct FirstHit<'f, T: Real> {
    accepts: &'f dyn Fn(&Hit<T>) -> bool,
    max_time: T,
    best: Option<Ranked<T>>,
}

#[derive(Clone, Copy)]
struct Ranked<T: Real> {
    hit: Hit<T>,
    /// The time, and what breaks its ties: the most head-on hit is the first.
    rank: ([T; 7], [u32; 2]),
}

impl<T: Real> FirstHit<'_, T> {
    /// No later hit matters.
    #[inline]
    pub(super) fn limit(&self) -> T {
        self.best.map_or(self.max_time, |best| best.hit.time)
    }

    /// `hit` has its points as offsets from the solid's first origin.
    pub(super) fn offer(&mut self, sweeper: &Sweeper<T>, hit: RawHit<T>, parts: [u32; 2]) {
        let (RawHit { time, kind, witness }, Vec2 { x, y }) = (hit, hit.witness.point.offset_a);
        let (normal, separation) = (witness.normal, witness.point.separation);
        let rise =
            if kind == HitKind::Overlap { separation } else { normal.dot(sweeper.other.velocity) };
        let rank = ([time, rise, separation, normal.x, normal.y, x, y], parts);
        if time <= self.max_time && self.best.is_none_or(|best| rank < best.rank) {
            let contact = sweeper.pair.contact_in_world(witness, parts);
            let hit = Hit { time, kind, contact }.shifted(sweeper.drift * time);
            if (self.accepts)(&hit) {
                self.best = Some(Ranked { hit, rank });
            }
        }
    }
}

/// A sweep in the frame that the solid starts in. Both centres of rotation are in that frame.
pub(super) struct Sweeper<'p, 'a, T: Real> {
    pub(super) pair: &'p SolidPair<'a, T>,
    pub(super) own: Motion<T>,
    pub(super) other: Motion<T>,
    pub(super) skin: T,
    pub(super) max_time: T,
    /// The velocity of this frame in the world.
    drift: Vec2<T>,
}

impl<'a, T: Real> Sweeper<'_, 'a, T> {
    #[inline]
    pub(super) fn is_linear(&self) -> bool {
        self.own.angular_velocity == T::ZERO && self.other.angular_velocity == T::ZERO
    }

    /// Casts a convex shape in one search, and returns whether it proved to start clear of the solid.
    #[inline]
    fn cast_from_clear(&self, first: &mut FirstHit<T>) -> bool {
        let (pair, ShapeRef::Convex(convex)) = (self.pair, &self.pair.other) else { return false };
        if !convex.kind.is_bounded() {
            return false;
        }
        let whole = Piece::whole(*convex, 0);
        let mut lookout = Lookout::new(convex, whole.bounds());
        self.cast(pair.rounding_at(whole.scale().widen()), first, Some(&mut lookout));
        // To reach a hit from inside, the shape would have had to start behind some piece.
        let may_be_inside = pair.has_inside && (first.best.is_none() || lookout.is_behind_a_piece);
        !(lookout.is_near_a_piece || may_be_inside && pair.solid.contains(convex.center()))
    }

    #[inline(never)]
    fn cast_from_contacts(&self, first: &mut FirstHit<T>) {
        let mut found = Contacts::new();
        let rounding = contacts(self.pair, T::ZERO, None, &mut found);
        self.offer_overlap(&found, T::of(rounding), first);
        if first.best.is_none() {
            self.cast(rounding, first, None);
        }
    }

    /// The velocity of the other shape's point against the solid's, at the start.
    fn velocity_at(&self, point: Vec2<T>) -> Vec2<T> {
        let turning = |motion: &Motion<T>| (point - motion.center).left() * motion.angular_velocity;
        self.other.velocity + turning(&self.other) - turning(&self.own)
    }

    /// The most that the shapes may sink along a normal without being halfway through each other.
    pub(super) fn max_depth(&self, normal: Vec2<T>) -> T {
        match &self.pair.other {
            ShapeRef::Convex(other) => pair::max_depth(other, normal),
            ShapeRef::Concave(_) => T::GREATEST,
        }
    }

    /// The way from the lowest point of the other shape's core toward the highest, as far as it may sink.
    pub(super) fn across(&self, normal: Vec2<T>) -> Vec2<T> {
        let ShapeRef::Convex(other) = &self.pair.other else { return Vec2::ZERO };
        let core = Convex { radius: T::ZERO, ..*other };
        (core.farthest_point(normal) - core.farthest_point(-normal)) * T::of(pair::MAX_DEPTH)
    }

    /// How deep the other shape may be along a normal.
    fn allowed_depth(&self, normal: Vec2<T>) -> T {
        self.own.allowed_depth.vmin(self.max_depth(normal))
    }

    /// Whether a contact is with a one-way edge that the other shape is on its way through.
    fn is_passing(&self, contact: &PartContact<T>) -> bool {
        let velocity = || self.velocity_at(contact.manifold.deepest().point.offset_b);
        contact.way_through.is_some_and(|way| way.dot(velocity()) >= T::ZERO)
    }

    /// Offers the overlap at the start, if a contact is deeper than allowed.
    fn offer_overlap(&self, found: &[PartContact<T>], rounding: T, first: &mut FirstHit<T>) {
        let is_too_deep = |it: &&PartContact<T>| {
            let depth = -it.manifold.least_separation() - T::of(TOUCHING) * rounding;
            depth > self.allowed_depth(it.manifold.normal) && !self.is_passing(it)
        };
        let overlap = |witness| RawHit { time: T::ZERO, kind: HitKind::Overlap, witness };
        let mut too_deep = found.iter().filter(is_too_deep);
        // The depth of the shapes counts both sides of a one-way edge, which a cast does not.
        if found.iter().any(|it| it.way_through.is_some()) {
            too_deep.for_each(|it| first.offer(self, overlap(it.manifold.deepest()), it.parts));
        } else if too_deep.next().is_some()
            && let Some(deepest) = deepest(self.pair)
        {
            first.offer(self, overlap(deepest.witness), deepest.parts);
        }
    }

    /// How near a piece must come to matter. A shape that sinks in one face can be stopped by a corner of the
    /// next, which it never touches.
    pub(super) fn clearance(&self) -> T {
        self.skin + T::of(2.0) * self.own.allowed_depth
    }

    /// Where a box of one shape goes by the time `limit`, as the shape that is searched sees it.
    pub(super) fn probe(&self, searched: Role, bounds: Aabb<T>, limit: T) -> Probe<T> {
        let (frame, own, other) = match searched {
            Role::Solid => (Transform::IDENTITY, self.own, self.other),
            Role::Other => (self.pair.other.pose(), self.other, self.own),
        };
        let velocity = frame.rotation.inv_apply(other.velocity - own.velocity);
        let (middle, half_size) = (bounds.middle(), bounds.grown(self.clearance()).half_size());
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

    /// Whether a hit is with a one-way edge that has the other shape's centre behind it at the start, or with
    /// a wall under a ledge on which that shape stands. A turn may bring the centre round to the front.
    #[inline]
    pub(super) fn lets_through(&self, pieces: [&Piece<T>; 2], hit: &RawHit<T>) -> bool {
        [Role::Solid, Role::Other].into_iter().any(|role| {
            let Some(edge) = &pieces[role.index()].edge else { return false };
            let opposite = role.opposite();
            let center = |time| self.moved(opposite, time).apply(self.pair.center_of(opposite));
            // A shape that came from the front may have sunk past its centre.
            let has_behind = |time: T, sunk: T| {
                let rounding = touching(edge.scale() + center(time).taxicab_length());
                edge.has_behind(center(time), sunk + rounding * T::of(tolerance::CERTAIN))
            };
            match edge.backing {
                Backing::OneWay => {
                    let sunk = -hit.witness.point.separation.vmin(T::ZERO);
                    has_behind(T::ZERO, T::ZERO)
                        && (self.is_linear() || has_behind(hit.time, sunk))
                        && (self.pair.concave(opposite).is_none() || self.are_crossed(hit))
                }
                _ => edge.is_hidden_from(|| center(hit.time)),
            }
        })
    }

    /// Whether the shapes overlap at a hit by more than that explains. A hook has its centre behind an edge
    /// that it meets from the front, so only this shows that a concave shape is on its way through.
    #[cold]
    fn are_crossed(&self, hit: &RawHit<T>) -> bool {
        let mut pair = *self.pair;
        pair.other = pair.other.moved_to(self.moved(Role::Other, hit.time).mul(pair.other.pose()));
        let rounding = T::of(tolerance::CERTAIN) * pair.touching();
        deepest(&pair).is_some_and(|it| -it.witness.point.separation > self.clearance() + rounding)
    }

    /// Where the shape with this role has been taken by a time, as the other sees it.
    fn moved(&self, role: Role, time: T) -> Transform<T> {
        let [of_viewer, of_shape] =
            if role == Role::Other { [self.own, self.other] } else { [self.other, self.own] };
        let moved = |motion: Motion<T>| motion.advance(Transform::IDENTITY, time);
        moved(of_viewer).inv_mul(moved(of_shape))
    }
}
