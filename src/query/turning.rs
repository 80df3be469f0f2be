//! The first hit of two convex shapes that turn as they move, by conservative advancement.

use super::hit::PartHit;
use super::{Hit, HitKind, Motion};
use crate::cache::PairCache;
use crate::contact::PairPose;
use crate::convex::{Convex, Kind};
use crate::fast::advance::{self, Approach, Parabola, Spin};
use crate::math::simd::with_simd;
use crate::math::{Lanes, Real, Transform, Vec2, check, tolerance};
use crate::pair;

/// A hit takes about four steps, and each near miss of a spinning shape a few more.
const MAX_STEPS: usize = 256;

/// The steps that SAT may take before the exact distance takes over.
const MAX_SAT_STEPS: usize = 16;

/// The sizes and speeds within which SAT's steps, which are not widened to `f64`, cannot overflow.
const MAX_SAT_MAGNITUDE: f64 = 1e6;

/// A convex shape at time zero, and its motion.
pub(super) struct Mover<'a, T: Real> {
    start: Convex<'a, T>,
    motion: Motion<T>,
    /// No point of the core is farther from the centre.
    arm: T,
}

impl<'a, T: Real> Mover<'a, T> {
    #[inline(always)]
    pub(super) fn new(start: Convex<'a, T>, motion: Motion<T>) -> Self {
        Self { start, motion, arm: start.kind.reach_from(motion.center) }
    }

    #[inline(always)]
    fn pose_at(&self, time: T) -> Transform<T> {
        self.motion.advance(self.start.pose, time)
    }

    pub(super) fn at(&self, time: T) -> Convex<'a, T> {
        self.start.moved_to(self.pose_at(time))
    }

    #[inline(always)]
    fn spin<U: Real>(&self) -> Spin<U> {
        let Motion { velocity, angular_velocity, center } = self.motion;
        let (rate, arm) = (U::of(angular_velocity.widen()), U::of(self.arm.widen()));
        Spin { center: center.cast(), velocity: velocity.cast(), rate, arm }
    }
}

/// The hit, with its points in the frame that the movers are in.
pub(super) fn place<T: Real>(movers: &[Mover<T>; 2], hit: PartHit<T>, parts: [u32; 2]) -> Hit<T> {
    hit.at(movers.each_ref().map(|mover| mover.motion.origin_at(mover.start.pose, hit.time)), parts)
}

/// The gap within which two moving shapes touch. It widens with the rounding of their motions.
struct Band<T> {
    scale: T,
    growth: T,
}

impl<T: Real> Band<T> {
    #[inline(always)]
    fn new([a, b]: &[Mover<T>; 2]) -> Self {
        let size = |mover: &Mover<T>| mover.start.scale() + mover.motion.center.taxicab_length();
        let speed = |mover: &Mover<T>| {
            mover.motion.velocity.taxicab_length()
                + mover.motion.angular_velocity.vabs() * size(mover)
        };
        let origins = (b.start.pose.translation - a.start.pose.translation).taxicab_length();
        Self { scale: size(a) + size(b) + origins, growth: speed(a) + speed(b) }
    }

    #[inline(always)]
    fn at(&self, time: T) -> T {
        tolerance::roundings(tolerance::CERTAIN, self.scale + self.growth * time)
            + tolerance::resolution()
    }
}

/// A stretch of time outside which the shapes do not touch.
struct Window<T> {
    opens: T,
    closes: T,
}

/// The centre of the first mover must be still.
pub(super) fn first_hit<T: Real>(movers: &[Mover<T>; 2], max_time: T) -> Option<PartHit<T>> {
    let band = Band::new(movers);
    let Window { opens: mut time, closes } = window(movers, &band, max_time)?;
    let (mut cache, [a, b]) = (PairCache::default(), movers);
    let mut frame = PairPose::of(&a.start, &b.start);
    (frame.pose_a, frame.pose_b) = (a.pose_at(time), b.pose_at(time));

    let spins = [a.spin::<T>(), b.spin()];
    let magnitude = band.scale + band.growth + spins[0].rate.vabs() + spins[1].rate.vabs();
    if a.start.kind.is_small() && b.start.kind.is_small() && magnitude < T::of(MAX_SAT_MAGNITUDE) {
        let mut rooms = (None, None);
        let polygons = [a.start.kind.as_small(&mut rooms.0), b.start.kind.as_small(&mut rooms.1)];
        with_simd!(simd => {
            for _ in 0..MAX_SAT_STEPS {
                let (slack, left) = (band.at(time) * T::HALF, closes - time);
                match advance::time_step(simd, polygons, &spins, &frame, slack, left, &mut cache.reference) {
                    Some(stride) if stride >= left => return None,
                    Some(stride) => time += stride,
                    None => break,
                }
                (frame.pose_a, frame.pose_b) = (a.pose_at(time), b.pose_at(time));
            }
            Some(())
        })?;
    }
    let now = [a.start.moved_to(frame.pose_a), b.start.moved_to(frame.pose_b)];
    close_in(movers, &band, Window { opens: time, closes }, now, cache)
}

/// When the discs that the shapes turn in overlap, if they do by `max_time`.
#[inline(always)]
fn window<T: Real>([a, b]: &[Mover<T>; 2], band: &Band<T>, max_time: T) -> Option<Window<T>> {
    let offset =
        (b.start.pose.apply(b.motion.center) - a.start.pose.apply(a.motion.center)).cast::<f64>();
    let doubt = T::of(2.0) * band.at(T::ZERO);
    let reach = (a.arm + b.arm + a.start.radius + b.start.radius + doubt).widen();
    let velocity = b.motion.velocity.cast::<f64>().polar(Vec2::ZERO);
    let (to_nearest, aside) = (-velocity.direction.dot(offset), velocity.direction.cross(offset));
    if velocity.direction == Vec2::ZERO {
        return (offset.length() <= reach).then_some(Window { opens: T::ZERO, closes: max_time });
    }
    let half_chord = ((reach - aside) * (reach + aside)).vmax(0.0).vsqrt();
    let opens = T::of((to_nearest - half_chord) / velocity.length).vmax(T::ZERO);
    let closes = T::of((to_nearest + half_chord) / velocity.length).vmin(max_time);
    (aside.abs() <= reach && opens <= closes).then_some(Window { opens, closes })
}

/// Steps by the exact distance, from the shapes as they are when the window opens.
fn close_in<'a, T: Real>(
    movers: &[Mover<'a, T>; 2],
    band: &Band<T>,
    window: Window<T>,
    mut now: [Convex<'a, T>; 2],
    mut cache: PairCache<T>,
) -> Option<PartHit<T>> {
    let mut time = window.opens;
    // The last step, while the shapes have been touching from the start.
    let mut resting: Option<PartHit<T>> = None;
    for step in 1..=MAX_STEPS {
        let found = pair::nearest(&now[0], &now[1], &mut cache);
        let (gap, touching) = (found.point.separation, band.at(time));
        let (hit, is_start) = (|kind| PartHit { time, kind, found }, step == 1 && time == T::ZERO);

        // Steps aim halfway into the band that ends the search, so that rounding cannot make one late.
        let goal = if gap > touching {
            resting = None;
            touching * T::HALF
        } else if gap < -touching {
            return resting.or(Some(hit(if is_start {
                HitKind::Overlap
            } else {
                HitKind::Impact
            })));
        } else if is_start || resting.is_some() {
            resting = Some(hit(HitKind::Impact));
            -touching * T::of(1.5)
        } else {
            return Some(hit(HitKind::Impact));
        };

        let left = (window.closes - time).widen();
        let stride = safe_stride(movers, &now, found.normal.cast(), (gap - goal).widen(), left);
        let next = time + T::of(stride);
        if stride >= left {
            return None;
        } else if step == MAX_STEPS || band.growth * next > check::greatest_reach() {
            return Some(hit(HitKind::Capped));
        }
        time = next;
        now = movers.each_ref().map(|mover| mover.at(time));
    }
    None
}

/// A time in which the gap along `normal` cannot shrink by more than `room`: the best of the bound
/// on the closing speed, and the parabolas with either shape carrying the line.
fn safe_stride<T: Real>(
    movers: &[Mover<T>; 2],
    now: &[Convex<T>; 2],
    normal: Vec2<f64>,
    room: f64,
    left: f64,
) -> f64 {
    let [a, b] = movers.each_ref().map(Mover::spin::<f64>);
    let fastest = a.rate.abs() * a.arm + b.rate.abs() * b.arm - normal.dot(b.velocity - a.velocity);
    let mut stride = if fastest > 0.0 { room / fastest } else { left };

    let offset =
        (now[1].pose.apply(b.center.cast()) - now[0].pose.apply(a.center.cast())).cast::<f64>();
    for (carrier, other, shape, sign) in [(&a, &b, &now[1], 1.0), (&b, &a, &now[0], -1.0)] {
        if stride < left && !matches!(shape.kind, Kind::HalfPlane(_)) {
            let approach = Approach::new(carrier, other, normal * sign, offset * sign, room, left);
            stride = stride.vmax(first_root(&approach, shape, other.center, normal * sign, room));
        }
    }
    stride
}

/// When the first point of `shape` may have come `room` nearer to the line.
///
/// The least of all points' parabolas is concave in time, and one support query evaluates it.
fn first_root<T: Real>(
    approach: &Approach<f64>,
    shape: &Convex<T>,
    center: Vec2<f64>,
    normal: Vec2<f64>,
    room: f64,
) -> f64 {
    let Approach { climb, twist, bend, horizon } = *approach;
    let normal = shape.pose.rotation.inv_apply(normal.cast()).cast::<f64>();
    let lowest_at = |time: f64| {
        let direction = (normal + normal.left() * (twist * time)).polar(normal).direction;
        shape.kind.support(-direction.cast()).cast::<f64>() - center
    };
    let lowest = lowest_at(0.0);
    let parabola = |point: Vec2<f64>| Parabola {
        height: room + normal.dot(point - lowest).vmax(0.0),
        slope: climb + twist * normal.cross(point),
        bend,
    };

    let stride = parabola(lowest).inverse_root().recip().vmin(horizon);
    let overtaken = parabola(lowest_at(stride)).inverse_root().recip();
    if overtaken >= stride {
        return stride;
    }
    // Another point gets there first. Should a third beat it too, a chord is safe.
    overtaken * room / (room - parabola(lowest_at(overtaken)).at(overtaken).vmin(0.0))
}
