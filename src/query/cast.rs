//! Shapes that move in a straight line.

use super::hit::{self, PartHit};
use super::parts::{Bodies, Measure, PartPair, Role, bounds_in};
use super::seams::{Surface, spot_of};
use super::{Cast, Hit, HitKind, concave};
use crate::cache::PairCache;
use crate::contact::{PairPose, Witness};
use crate::convex::Convex;
use crate::fast::swept;
use crate::math::{Aabb, Ray, Real, Transform, Vec2, check, tolerance};
use crate::pair;
use crate::shape::{Placed, ShapeRef};

/// Newton's steps halve the gap at worst, when they graze a round shape.
const MAX_STEPS: usize = 64;

/// When `a`, moving by the cast, first meets `b`; `None` if not by `max_time`.
///
/// If both move, give the velocity of `a` less that of `b`. Shapes that begin touching hit only if
/// `a` moves inward. `max_time` may be infinite; NaN and negative values count as zero.
///
/// Shapes that begin overlapping hit at once, whichever way `a` moves. Moving `a` to a hit rounds
/// its position, perhaps into `b`, so give the cast a skin if you will cast again from there.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let (ball, floor) = (Circle::new(0.5)?, Rectangle::new([500.0, 0.5])?);
/// let (high, low) = (Pose::new([0.0, 3.0], 0.0)?, Pose::new([0.0, 1.0], 0.0)?);
/// let falling = query::cast_shape(ball.at(high), Cast::new([0.0, -1.0])?, floor.at(Pose::IDENTITY), 9.0);
/// let rolling = query::cast_shape(ball.at(low), Cast::new([1.0, 0.0])?, floor.at(Pose::IDENTITY), 9.0);
/// assert_eq!(falling.map(|hit| hit.time), Some(2.0));
/// assert_eq!(rolling, None);
/// # Ok::<(), Error>(())
/// ```
#[inline(always)]
pub fn cast_shape<T: Real>(
    a: Placed<T>,
    cast: Cast<T>,
    b: Placed<T>,
    max_time: T,
) -> Option<Hit<T>> {
    let max_time = check::finite_allowance(max_time);
    match (&a.0, &b.0) {
        (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
            let hit = Slide::new(a, b, cast).first_hit(max_time, Start::MayLeave)?;
            Some(
                hit.at([a.pose.translation + cast.velocity * hit.time, b.pose.translation], [0, 0]),
            )
        }
        (a, b) => first_part_hit(*a, *b, cast, max_time),
    }
}

/// What touching at time zero means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    /// A hit, as for a ray.
    Hits,
    /// A hit only if the motion is inward.
    MayLeave,
}

/// When a convex shape, moving by the cast, first meets another.
#[inline(never)]
pub(super) fn first_hit<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    cast: Cast<T>,
    max_time: T,
    start: Start,
) -> Option<PartHit<T>> {
    Slide::new(a, b, cast).first_hit(max_time, start)
}

/// A cast of convex shapes, moved so that `b` is at the origin.
#[derive(Clone, Copy)]
struct Slide<'a, T: Real> {
    a: Convex<'a, T>,
    b: Convex<'a, T>,
    cast: Cast<T>,
    /// The scale of rounding errors.
    scale: T,
    /// The gap within which the shapes touch at the start.
    touching: T,
}

impl<'a, T: Real> Slide<'a, T> {
    #[inline(always)]
    fn new(a: &Convex<'a, T>, b: &Convex<'a, T>, cast: Cast<T>) -> Self {
        let offset = a.pose.translation - b.pose.translation;
        let scale = a.scale() + b.scale() + offset.taxicab_length() + cast.skin;
        Self {
            a: a.moved_to(Transform { translation: offset, ..a.pose }),
            b: b.moved_to(Transform { translation: Vec2::ZERO, ..b.pose }),
            cast,
            scale,
            touching: tolerance::roundings(tolerance::TOUCHING, scale) + tolerance::resolution(),
        }
    }

    /// Swept SAT settles most misses of small shapes, and skips to about the time of a hit.
    #[inline(always)]
    fn first_hit(self, max_time: T, start: Start) -> Option<PartHit<T>> {
        let Self { a, b, cast, touching, .. } = self;
        let (mut time, mut cache) = (T::ZERO, PairCache::default());
        if a.kind.is_small() && b.kind.is_small() {
            let clearance = a.radius + b.radius + cast.skin + touching;
            let (frame, mut rooms) = (PairPose::of(&a, &b), (None, None));
            let (a, b) = (a.kind.as_small(&mut rooms.0), b.kind.as_small(&mut rooms.1));
            time = swept::earliest(
                a,
                b,
                &frame,
                -cast.velocity,
                clearance,
                max_time,
                &mut cache.reference,
            )?;
        }
        self.close_in(time, max_time, start, &mut cache)
    }

    /// Newton's method on the distance, which is convex in time: each step stops at the line that
    /// separates the shapes now, so none is late, and on polygons the last is exact.
    #[inline(never)]
    fn close_in(
        self,
        mut time: T,
        max_time: T,
        start: Start,
        cache: &mut PairCache<T>,
    ) -> Option<PartHit<T>> {
        let Self { a, b, cast: Cast { velocity, skin }, scale, touching } = self;
        let speed = velocity.taxicab_length();
        let a_at = |time: T| a.moved_to(a.pose.shifted(velocity * time));
        let mut last_normal = None;
        for step in 1.. {
            if speed * time > check::greatest_reach() {
                break;
            }
            let found = pair::nearest(&a_at(time), &b, cache);
            let (separation, normal) = (found.point.separation, found.normal);
            let closing = normal.dot(velocity);
            let (gap, hit) = (separation - skin, |time, kind| Some(PartHit { time, kind, found }));
            if time == T::ZERO && gap <= touching {
                if separation < -touching {
                    return hit(time, HitKind::Overlap);
                } else if start == Start::Hits {
                    return hit(time, HitKind::Impact);
                } else if closing <= tolerance::roundings(tolerance::TOUCHING, speed)
                    || passes_by(&a_at(time), &b, velocity, separation.vmin(skin) - touching)
                {
                    break;
                }
            }

            let next = time + gap.vmax(T::ZERO) / closing;
            let reach =
                touching + tolerance::roundings(tolerance::TOUCHING, scale.vmax(speed * time));
            if gap <= if time == T::ZERO { touching } else { reach } {
                // The last step is worth taking only head on: at a graze it could go anywhere.
                let is_head_on = T::of(4.0) * closing > speed;
                let time = if is_head_on { next.vmin(max_time) } else { time };
                // Flat shapes that touch have a normal either way. The last line shows the way they came.
                let normal = last_normal.filter(|_| closing <= T::ZERO).unwrap_or(normal);
                let found = Witness { normal, ..found };
                return Some(PartHit { time, kind: HitKind::Impact, found });
            } else if closing <= T::ZERO || next > max_time {
                break;
            } else if step == MAX_STEPS {
                return hit(time, HitKind::Capped);
            }
            (time, last_normal) = (next, Some(normal));
        }
        None
    }
}

/// Whether the shapes are at least `clearance` apart across the motion, so that it cannot matter.
/// At a corner the normal alone cannot tell: a box on one tile touches the next tile's side.
pub(super) fn passes_by<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    velocity: Vec2<T>,
    clearance: T,
) -> bool {
    let across = velocity.unit().unwrap_or(Vec2::X).left();
    let offset = b.pose.translation - a.pose.translation;
    [across, -across]
        .into_iter()
        .any(|way| way.dot(offset) - a.extent(way) - b.extent(-way) >= clearance)
}

/// Measures the time at which a moving box meets another.
struct Arrival<T: Real>(Cast<T>);

impl<T: Real> Measure<T> for Arrival<T> {
    fn key(
        &self,
        role: Role,
        shape: &ShapeRef<T>,
        other: &ShapeRef<T>,
    ) -> impl Fn(&Aabb<T>) -> T + use<T> {
        let velocity = if role == Role::A { -self.0.velocity } else { self.0.velocity };
        let other = bounds_in(shape.pose(), other).grown(self.0.skin);
        let path =
            Ray { origin: other.middle(), direction: shape.pose().rotation.inv_apply(velocity) };
        move |bounds| path.arrival(bounds, other.half_size())
    }
}

#[inline(never)]
fn first_part_hit<'a, T: Real>(
    a: ShapeRef<'a, T>,
    b: ShapeRef<'a, T>,
    cast: Cast<T>,
    max_time: T,
) -> Option<Hit<T>> {
    let bodies = &Bodies::new(&a, &b);
    let mut first: Option<(PartPair<T>, PartHit<T>)> = None;
    bodies.search(max_time, &Arrival(cast), &mut |pair, limit| {
        let Some(hit) = surface_hit(bodies, pair, cast, limit) else { return limit };
        if first.is_none_or(|(_, first)| hit.precedes(&first)) {
            first = Some((*pair, hit));
        }
        if hit.kind == HitKind::Overlap { concave::stop() } else { hit.time.vmin(limit) }
    });

    let (pair, mut hit) = first?;
    if hit.kind == HitKind::Overlap
        && let Some(overlap) = hit::overlap(bodies)
    {
        return Some(overlap);
    }
    let (witness, shift) = (&mut hit.found, cast.velocity * hit.time);
    let mut ids = pair.ids();
    if let Some(surface) = Surface::of_body(&bodies.a) {
        let struck = surface.struck_at(&pair.a, spot_of(&pair, witness), -cast.velocity);
        (ids[0], witness.normal) = (struck.part, struck.normal);
    }
    if let Some(surface) = Surface::of_body(&bodies.b) {
        let spot = spot_of(&pair.swapped(), &witness.swapped_if(true));
        let struck = surface.struck_at(&pair.b, spot, cast.velocity);
        (ids[1], witness.normal) = (struck.part, -struck.normal);
    }
    *witness = bodies.rebase(&pair, *witness);
    Some(hit.at([bodies.origins[0] + shift, bodies.origins[1]], ids))
}

/// The hit of two parts, unless one is met from behind, or at a seam that is only skimmed.
fn surface_hit<T: Real>(
    bodies: &Bodies<T>,
    pair: &PartPair<T>,
    cast: Cast<T>,
    max_time: T,
) -> Option<PartHit<T>> {
    let views = [(&bodies.a, *pair, -cast.velocity), (&bodies.b, pair.swapped(), cast.velocity)];
    let is_open = |PartPair { a, b }: &PartPair<T>, approach| {
        a.front.is_some() && (a.lets_through(&b.convex) || !a.turns_away_from(approach))
    };
    if views.iter().any(|(_, pair, approach)| is_open(pair, *approach)) {
        return None;
    }
    let hit = first_hit(&pair.a.convex, &pair.b.convex, cast, max_time, Start::MayLeave)?;
    let witnesses = [hit.found, hit.found.swapped_if(true)];
    let is_ghost = views.iter().zip(&witnesses).any(|((body, pair, approach), witness)| {
        Surface::of_body(body).is_some_and(|surface| {
            // An overlap no deeper than a seam is wide is no overlap either.
            surface.is_skimmed(&pair.a.convex, &pair.b.convex, *approach)
                && (hit.kind == HitKind::Overlap || !surface.shows(&pair.a, spot_of(pair, witness)))
        })
    });
    (!is_ghost).then_some(hit)
}
