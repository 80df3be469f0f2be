//! The first hit of two convex shapes when one moves in a straight line.

use core::hint::select_unpredictable;

use super::hit::{Context, HitKind, RawHit, allowed_depth, face_forward, keep_side, passing_side};
use super::motion::Cast;
use super::route::nearest;
use crate::cache::{EdgeId, PairCache};
use crate::compiled::compile_once;
use crate::contact::{ContactPoint, PairPose, Witness};
use crate::convex::{Convex, Kind, SmallPolygon};
use crate::fast::landing::{Approach, Landing};
use crate::fast::rays::{self, Crossing};
use crate::fast::swept;
use crate::math::{Ray, Real, Transform, Vec2, check, tolerance};

compile_once!(cast::<T>);

/// Newton's steps halve the gap at worst, when they graze a round shape.
const MAX_STEPS: usize = 64;

/// Roundings of their distance that two circles must span for a ray to stand for their cast.
const WELL_RESOLVED: f64 = 1e3;

/// When `a`, moving by the cast, first meets `b`; `None` if not by `max_time`, which is finite.
#[inline(never)]
pub(crate) fn cast<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    cast: Cast<T>,
    max_time: T,
    context: Context,
) -> Option<RawHit<T>> {
    let offset = a.pose.translation - b.pose.translation;
    let scale = a.scale() + b.scale() + offset.taxicab_length() + cast.skin;
    let touching = tolerance::roundings(tolerance::TOUCHING, scale) + tolerance::resolution();
    let a = a.moved_to(Transform { translation: offset, ..a.pose });
    let b = b.moved_to(Transform { translation: Vec2::ZERO, ..b.pose });

    // A closed form settles most misses of small shapes, and skips to about the time of a hit.
    let (mut time, mut cache) = (T::ZERO, PairCache::default());
    let clearance = a.radius + b.radius + cast.skin + touching;
    if let Some(crossing) = circle_crossing(&a, &b, cast.velocity, clearance) {
        time = match crossing.by(max_time) {
            Crossing::Enters { time, .. } => time,
            Crossing::Miss => return None,
            Crossing::Unsure => T::ZERO,
        };
    } else if a.kind.is_small() && b.kind.is_small() {
        if passes_clear(&a, &b, cast.velocity, clearance + T::of(8.0) * touching) {
            return None;
        }
        let (pose, mut scratch) = (PairPose::of(&a, &b), (None, None));
        let (a, b) = (a.kind.as_small(&mut scratch.0), b.kind.as_small(&mut scratch.1));
        let cached = &mut cache.reference;
        time = swept::earliest(a, b, &pose, -cast.velocity, clearance, max_time, cached)?;
        if time > T::ZERO
            && cast.allowed_depth == T::ZERO
            && let Some(hit) = land([a, b], &pose, cached.id, cast, touching)
            && hit.time <= max_time
        {
            return Some(hit);
        }
    }
    LinearCast { a, b, cast, context, max_time, scale, touching }.close_in(time, &mut cache)
}

/// The closed form for two small cores, given the edge that SAT has found. It is `None` for a cast that is
/// left to the general path.
#[inline(always)]
fn land<T: Real>(
    [a, b]: [&SmallPolygon<T>; 2],
    pose: &PairPose<T>,
    EdgeId { index, is_on_b }: EdgeId,
    cast: Cast<T>,
    touching: T,
) -> Option<RawHit<T>> {
    // The polygon whose edge it is counts as still.
    let (still, moving) = select_unpredictable(is_on_b, (b, a), (a, b));
    let PairPose { pose_a, pose_b, radius_a, radius_b } = *pose;
    let swapped =
        PairPose { pose_a: pose_b, pose_b: pose_a, radius_a: radius_b, radius_b: radius_a };
    let pose = *select_unpredictable(is_on_b, &swapped, pose);
    let velocity = cast.velocity * T::of(f64::from(2 * i8::from(is_on_b) - 1));
    let approach = Approach {
        still,
        edge: index as usize,
        moving,
        pose: pose.b_in_a(),
        velocity: pose.pose_a.rotation.inv_apply(velocity),
        reach: pose.radii() + cast.skin,
        touching,
    };
    let Landing { time, closest } = approach.landing()?;
    let arrived = PairPose { pose_b: pose.pose_b.shifted(velocity * time), ..pose };
    let mut witness = arrived.witness(closest).swapped_if(is_on_b);
    witness.point.separation = cast.skin;
    Some(RawHit { time, kind: HitKind::Impact, witness })
}

/// Whether two cores are more than `clearance` apart across the motion. It is a quick
/// [`passing_side`] for polygonal cores, of which `b` is at the origin. It tries one side and takes no
/// square root, which makes the casts of the group `motion` 15% faster.
#[inline(always)]
fn passes_clear<T: Real>(a: &Convex<T>, b: &Convex<T>, velocity: Vec2<T>, clearance: T) -> bool {
    let across = velocity.left();
    let across = across * T::ONE.vcopysign(across.dot(a.pose.translation));
    let [toward_b, toward_a] =
        [a.pose.rotation.inv_apply(-across), b.pose.rotation.inv_apply(across)];
    let gap = across.dot(a.pose.translation)
        - a.kind.unchecked_support(toward_b).dot(toward_b)
        - b.kind.unchecked_support(toward_a).dot(toward_a);
    let least = T::of(T::LEAST_SQUARE);
    gap * gap.vabs() > (clearance * clearance) * (velocity.length_squared() + least) + least
}

/// The closed form for two whole circles, if they start well apart and may not sink. It is `None` for
/// every other cast, which takes the general path.
#[inline(always)]
pub(crate) fn cast_circles<T: Real, H>(
    a: &Convex<T>,
    b: &Convex<T>,
    cast: Cast<T>,
    max_time: T,
    finish: impl FnOnce(RawHit<T>) -> H,
) -> Option<Option<H>> {
    let (Kind::Point, Kind::Point, false) = (a.kind, b.kind, cast.allowed_depth > T::ZERO) else {
        return None;
    };
    let (offset, reach) =
        (a.pose.translation - b.pose.translation, a.radius + b.radius + cast.skin);
    // Circles as small as the rounding of their distance must not slip past each other.
    let is_plain = offset.length_squared() > T::of(1.01) * reach * reach
        && reach
            > tolerance::roundings(WELL_RESOLVED, offset.taxicab_length())
                + tolerance::resolution();
    let found = rays::Chord::of(reach, Ray::unchecked(offset, cast.velocity));
    if !(is_plain & found.is_resolved) {
        return None;
    }
    // Nothing branches on whether they hit, which is hard to guess.
    let (time, normal) = found.entry();
    let (offset_a, offset_b) = (-normal * a.radius, normal * b.radius);
    let point = ContactPoint { offset_a, offset_b, separation: cast.skin, id: T::ZERO };
    let witness = Witness { normal: -normal, point, converged: true };
    let hit = finish(RawHit { time, kind: HitKind::Impact, witness });
    Some((found.is_entered() & (time <= max_time)).then_some(hit))
}

/// If one core is a point and the other a point or a segment: when the first comes within `clearance` of
/// the second, which is a ray against a circle or a capsule.
#[inline(always)]
fn circle_crossing<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    velocity: Vec2<T>,
    clearance: T,
) -> Option<Crossing<T>> {
    let (center, velocity, other) = match (a.kind, b.kind) {
        (Kind::Point, _) => (a.pose.translation, velocity, b),
        (_, Kind::Point) => (b.pose.translation, -velocity, a),
        _ => return None,
    };
    let ray = Ray::unchecked(center, velocity).seen_from(other.pose);
    match other.kind {
        Kind::Point => Some(rays::circle(clearance, ray)),
        Kind::Segment(segment) => Some(rays::capsule(segment, clearance, ray)),
        _ => None,
    }
}

/// A cast of convex shapes, moved so that `b` is at the origin.
struct LinearCast<'a, T: Real> {
    a: Convex<'a, T>,
    b: Convex<'a, T>,
    cast: Cast<T>,
    context: Context,
    max_time: T,
    /// The scale of rounding errors.
    scale: T,
    /// The gap within which the shapes touch at the start.
    touching: T,
}

impl<'a, T: Real> LinearCast<'a, T> {
    fn a_at(&self, time: T) -> Convex<'a, T> {
        self.a.moved_to(self.a.pose.shifted(self.cast.velocity * time))
    }

    /// Newton's method on the distance, which is convex in time. Each step stops at the line that
    /// separates the shapes now, so none is late, and on polygons the last is exact.
    fn close_in(&self, mut time: T, cache: &mut PairCache<T>) -> Option<RawHit<T>> {
        let Cast { velocity, skin, .. } = self.cast;
        let speed = velocity.taxicab_length();
        let mut last_normal = None;
        // The separation aimed for: the skin, and less the allowed depth once that is reached.
        let mut goal = skin;
        for step in 1.. {
            if speed * time > check::greatest_reach() {
                break;
            }
            let (a, is_start) = (self.a_at(time), time == T::ZERO);
            let travelled = if is_start { T::ZERO } else { self.scale.vmax(speed * time) };
            let touching = self.touching + tolerance::roundings(tolerance::TOUCHING, travelled);
            let mut witness = nearest(&a, &self.b, cache);
            let has_arrived = witness.point.separation <= skin + touching;
            if has_arrived || goal < skin {
                witness = keep_side(
                    witness,
                    [&a, &self.b],
                    last_normal,
                    self.cast.allowed_depth + touching,
                );
            }
            let Witness { normal, point, .. } = witness;
            let (closing, hit) =
                (normal.dot(velocity), |time, kind| RawHit { time, kind, witness });

            if has_arrived {
                goal = self.least_separation(&a, normal);
                if is_start && self.begins_overlapping(&witness, goal) {
                    return Some(hit(time, HitKind::Overlap));
                } else if is_start && self.context == Context::Ray {
                    return Some(hit(time, HitKind::Impact));
                } else if (is_start || goal < skin) && self.stays_out(&a, &witness) {
                    break;
                }
            }
            let next = time + (point.separation - goal).vmax(T::ZERO) / closing;
            if point.separation - goal <= touching {
                // The last step is worth taking only head on: at a graze it could go anywhere.
                let is_head_on = T::of(4.0) * closing > speed;
                let time = if is_head_on { next.vmin(self.max_time) } else { time };
                let witness = face_forward(witness, [&a, &self.b], velocity, last_normal, touching);
                return Some(RawHit { time, kind: HitKind::Impact, witness });
            } else if closing <= T::ZERO || next > self.max_time {
                break;
            } else if step == MAX_STEPS {
                return Some(hit(time, HitKind::Capped));
            }
            (time, last_normal) = (next, Some(normal));
        }
        None
    }

    /// The skin, less the depth that the shapes may sink along `normal`.
    fn least_separation(&self, a: &Convex<T>, normal: Vec2<T>) -> T {
        -allowed_depth(self.cast.allowed_depth - self.cast.skin, [a, &self.b], normal)
    }

    fn begins_overlapping(&self, witness: &Witness<T>, goal: T) -> bool {
        witness.point.separation < goal - self.cast.skin - self.touching
    }

    /// Whether shapes that touch get no deeper by the motion.
    ///
    /// At a corner the normal alone cannot tell: a box on one tile touches the next tile's side.
    /// So they are also measured across the motion.
    fn stays_out(&self, a: &Convex<T>, witness: &Witness<T>) -> bool {
        let velocity = self.cast.velocity;
        let along_surface = tolerance::roundings(tolerance::TOUCHING, velocity.taxicab_length());
        let clearance = || {
            let across = velocity.unit().unwrap_or(Vec2::X).left();
            witness.point.separation.vmin(self.least_separation(a, across)) - self.touching
        };
        witness.normal.dot(velocity) <= along_surface
            || (self.context == Context::Shapes
                && passing_side(a, &self.b, velocity, clearance()).is_some())
    }
}
