//! Shapes that move: in a straight line, or turning as they go.

use super::concave::{self, Sweep};
use super::results::{Contact, Filter, Hit};
use crate::compiled::compile_for_games;
use crate::convex::Convex;
use crate::math::{Real, Vec2, check, tolerance};
use crate::pair::{self, Cast, Context, Motion, MovingShape, RawHit};
use crate::shape::{Placed, ShapeRef};

compile_for_games!(cast_shape_where::<T>, time_of_impact_where::<T>);

/// When `a`, moving by the cast, first meets `b`; `None` if not by `max_time`.
///
/// If both move, give the velocity of `a` less that of `b`. Shapes that begin touching hit only if
/// `a` moves inward. `max_time` may be infinite; NaN and negative values count as zero.
///
/// Shapes that begin overlapping hit at once, whichever way `a` moves. Moving `a` to a hit rounds
/// its position, perhaps into `b`, so give the cast a skin or an allowed depth if you will cast again from there.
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
    // Two circles take less time than the call.
    if let (ShapeRef::Convex(a), ShapeRef::Convex(b)) = (&a.0, &b.0)
        && let Some(hit) =
            pair::cast_circles(a, b, cast, check::finite_allowance(max_time), |hit| {
                cast_in_world(hit, [a, b], cast.velocity)
            })
    {
        return hit;
    }
    // Read field by field, the result does not make the closed form write its own to memory too.
    let Hit { time, kind, contact } = cast_shape_where(&{ a }, &{ cast }, &{ b }, max_time, None)?;
    let Contact { distance, normal, point_a, point_b, part_a, part_b, converged } = contact;
    let contact = Contact { distance, normal, point_a, point_b, part_a, part_b, converged };
    Some(Hit { time, kind, contact })
}

/// [`cast_shape`] for the first hit that passes a test.
#[inline(never)]
pub(crate) fn cast_shape_where<'a, T: Real>(
    a: &Placed<'a, T>,
    cast: &Cast<T>,
    b: &Placed<'a, T>,
    max_time: T,
    filter: Filter<Hit<T>>,
) -> Option<Hit<T>> {
    let (max_time, accepts) =
        (check::finite_allowance(max_time), |hit: &Hit<T>| filter.is_none_or(|it| it(hit)));
    let Cast { velocity, skin, allowed_depth } = *cast;
    match (&a.0, &b.0) {
        (ShapeRef::Convex(a), ShapeRef::Convex(b)) => {
            let hit = pair::cast_circles(a, b, *cast, max_time, |hit| hit)
                .unwrap_or_else(|| pair::cast(a, b, *cast, max_time, Context::Shapes))?;
            Some(cast_in_world(hit, [a, b], velocity)).filter(accepts)
        }
        (a, b) => {
            let motions = [Motion { velocity, allowed_depth, ..Motion::STILL }, Motion::STILL];
            concave::sweep(*a, *b, &Sweep { motions, skin, max_time }, &accepts)
        }
    }
}

#[inline(always)]
fn cast_in_world<T: Real>(hit: RawHit<T>, [a, b]: [&Convex<T>; 2], velocity: Vec2<T>) -> Hit<T> {
    in_world(hit, [a.pose.translation + velocity * hit.time, b.pose.translation])
}

/// `origins` are those of the shapes at the time of the hit.
#[inline]
fn in_world<T: Real>(RawHit { time, kind, witness }: RawHit<T>, origins: [Vec2<T>; 2]) -> Hit<T> {
    Hit { time, kind, contact: Contact::new(witness, origins, [0, 0]) }
}

/// When two moving, turning shapes first touch; `None` if they do not by `max_time`.
///
/// The time is never late and no hit is missed, however thin or fast the shapes. If the iterations
/// run out, the hit is [`HitKind::Capped`](super::HitKind::Capped) and its time is one known to be
/// safe. `max_time` is as for [`cast_shape`].
///
/// Shapes that begin touching hit only once they press inward. While they go on resting on each
/// other, a passing dip of less than 10⁻⁴ of the radius that they turn in may go unseen.
#[inline]
pub fn time_of_impact<T: Real>(
    a: Placed<T>,
    motion_a: Motion<T>,
    b: Placed<T>,
    motion_b: Motion<T>,
    max_time: T,
) -> Option<Hit<T>> {
    time_of_impact_where(&a, &motion_a, &b, &motion_b, max_time, None)
}

/// [`time_of_impact`] for the first hit that passes a test.
#[inline(never)]
pub(crate) fn time_of_impact_where<'a, T: Real>(
    a: &Placed<'a, T>,
    motion_a: &Motion<T>,
    b: &Placed<'a, T>,
    motion_b: &Motion<T>,
    max_time: T,
    filter: Filter<Hit<T>>,
) -> Option<Hit<T>> {
    let accepts = |hit: &Hit<T>| filter.is_none_or(|it| it(hit));
    let (velocity, max_time) =
        (motion_b.velocity - motion_a.velocity, check::finite_allowance(max_time));
    let turning = motion_a.angular_velocity.vabs() + motion_b.angular_velocity.vabs();

    // The squares of very low speeds underflow, so such motions are played faster.
    let pace = velocity.taxicab_length() + turning;
    if turning > T::ZERO && pace * pace < tolerance::resolution() {
        let faster = |motion: &Motion<T>, velocity: Vec2<T>| Motion {
            velocity: velocity.map(|part| part / pace),
            angular_velocity: motion.angular_velocity / pace,
            ..*motion
        };
        let slower = |hit: &Hit<T>| {
            let time = (hit.time / pace).vmin(max_time);
            Hit { time, ..*hit }.shifted(motion_a.velocity * time)
        };
        let (motion_a, motion_b) = (faster(motion_a, Vec2::ZERO), faster(motion_b, velocity));
        let filter = |hit: &Hit<T>| accepts(&slower(hit));
        return time_of_impact_where(a, &motion_a, b, &motion_b, max_time * pace, Some(&filter))
            .as_ref()
            .map(slower);
    }

    let (ShapeRef::Convex(convex_a), ShapeRef::Convex(convex_b)) = (&a.0, &b.0) else {
        let sweep = Sweep { motions: [*motion_a, *motion_b], skin: T::ZERO, max_time };
        return concave::sweep(a.0, b.0, &sweep, &accepts);
    };
    let hit = if turning == T::ZERO {
        let allowed_depth = motion_a.allowed_depth.vmax(motion_b.allowed_depth);
        let hit =
            cast_shape_where(a, &Cast { allowed_depth, ..Cast::by(-velocity) }, b, max_time, None)?;
        hit.shifted(motion_b.velocity * hit.time)
    } else {
        // Seen from `a`, a position and a velocity that both share cost no digits.
        let origin = convex_a.pose.translation;
        let shapes = [
            MovingShape::new(
                convex_a.moved_to(convex_a.pose.shifted(-origin)),
                Motion { velocity: Vec2::ZERO, ..*motion_a },
            ),
            MovingShape::new(
                convex_b.moved_to(convex_b.pose.shifted(-origin)),
                Motion { velocity, ..*motion_b },
            ),
        ];
        let hit = pair::time_of_impact(&shapes, max_time)?;
        let origins = [shapes[0].origin_at(hit.time), shapes[1].origin_at(hit.time)];
        in_world(hit, origins).shifted(origin + motion_a.velocity * hit.time)
    };
    Some(hit).filter(accepts)
}
