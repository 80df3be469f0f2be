//! The first hit of two convex shapes that turn as they move, by conservative advancement.

use super::hit::{HitKind, RawHit, allowed_depth, keep_side};
use super::motion::Motion;
use super::route::nearest;
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::contact::{PairPose, Witness};
use crate::convex::{Convex, Kind};
use crate::fast::advance::{self, Approach, Parabola, Spin};
use crate::math::simd::with_simd;
use crate::math::{Lanes, Real, Transform, Vec2, check, tolerance};

compile_once!(time_of_impact::<T>);

/// A hit takes about four steps, and each near miss of a spinning shape a few more. This many last a nearly
/// round shape for about nine turns on a floor.
const MAX_STEPS: usize = 4096;

/// Shapes that press inward within this many steps of touching are hit where they touched.
const PROMPT_STEPS: usize = 3;

/// How far resting shapes may dip into each other between two steps, as a fraction of the radius
/// that they turn in. Proving that they never dip at all would take millions of steps.
const RESTING_DIP: f64 = 1e-4;

/// The steps that SAT may take before the exact distance takes over.
const MAX_SAT_STEPS: usize = 16;

/// The sizes and speeds within which SAT's steps, which are not widened to `f64`, cannot overflow.
const MAX_SAT_MAGNITUDE: f64 = 1e6;

/// A convex shape at time zero, and its motion.
pub(crate) struct MovingShape<'a, T: Real> {
    start: Convex<'a, T>,
    motion: Motion<T>,
    /// No point of the core is farther from the centre of rotation.
    max_radius: T,
}

impl<'a, T: Real> MovingShape<'a, T> {
    #[inline]
    pub(crate) fn new(start: Convex<'a, T>, motion: Motion<T>) -> Self {
        Self { start, motion, max_radius: start.kind.reach_from(motion.center) }
    }

    #[inline]
    pub(crate) fn pose_at(&self, time: T) -> Transform<T> {
        self.motion.advance(self.start.pose, time)
    }

    /// The translation of [`MovingShape::pose_at`], without trigonometry if that is not needed.
    #[inline]
    pub(crate) fn origin_at(&self, time: T) -> Vec2<T> {
        match self.motion.center == Vec2::ZERO {
            true => self.start.pose.translation + self.motion.velocity * time,
            false => self.pose_at(time).translation,
        }
    }

    #[inline]
    fn at(&self, time: T) -> Convex<'a, T> {
        self.start.moved_to(self.pose_at(time))
    }

    #[inline]
    fn spin<U: Real>(&self) -> Spin<U> {
        let Motion { velocity, angular_velocity, center, .. } = self.motion;
        let (rate, max_radius) = (U::of(angular_velocity.widen()), U::of(self.max_radius.widen()));
        Spin { center: center.cast(), velocity: velocity.cast(), rate, max_radius }
    }
}

/// When two shapes first touch; `None` if not by `max_time`, which is finite. The centre of the
/// first must be still.
#[inline(never)]
pub(crate) fn time_of_impact<T: Real>(
    shapes: &[MovingShape<T>; 2],
    max_time: T,
) -> Option<RawHit<T>> {
    let [a, b] = shapes;
    let size = |it: &MovingShape<T>| it.start.scale() + it.motion.center.taxicab_length();
    let speed = |it: &MovingShape<T>| {
        it.motion.velocity.taxicab_length() + it.motion.angular_velocity.vabs() * size(it)
    };
    let origins = (b.start.pose.translation - a.start.pose.translation).taxicab_length();
    let wanted_depth = a.motion.allowed_depth.vmax(b.motion.allowed_depth);
    let mut search = Advancement {
        shapes,
        scale: size(a) + size(b) + origins,
        speed: speed(a) + speed(b),
        wanted_depth,
        allowed_depth: wanted_depth,
        time: T::ZERO,
        end: max_time,
        cache: PairCache::default(),
    };
    search.skip_to_discs()?;
    let now = search.step_by_sat()?;
    search.close_in(now)
}

/// A search that goes forward in time, by steps in which the shapes cannot meet.
struct Advancement<'s, 'a, T: Real> {
    shapes: &'s [MovingShape<'a, T>; 2],
    /// The scale of rounding errors at time zero, and how fast it grows.
    scale: T,
    speed: T,
    /// The depth that the motions allow, and as much of it as the shapes are now thick enough for.
    wanted_depth: T,
    allowed_depth: T,
    /// The shapes do not meet before this time, or after `end`.
    time: T,
    end: T,
    cache: PairCache<T>,
}

/// Shapes that have been within a dip of touching at every step since `first`, without pressing too deep.
#[derive(Clone, Copy)]
struct Resting<T> {
    first: RawHit<T>,
    last: RawHit<T>,
    steps: usize,
    /// How far the next step may let them dip unseen.
    dip: T,
}

impl<'a, T: Real> Advancement<'_, 'a, T> {
    /// The gap within which the shapes touch. It widens with the rounding of their motions.
    #[inline]
    fn touching(&self, time: T) -> T {
        tolerance::roundings(tolerance::CERTAIN, self.scale + self.speed * time)
            + tolerance::resolution()
    }

    /// The depth beyond which shapes that touch are pressing inward.
    fn max_depth(&self, time: T) -> T {
        self.touching(time) + self.allowed_depth
    }

    /// Narrows the search to when the discs that the shapes turn in overlap; `None` if they never do.
    #[inline]
    fn skip_to_discs(&mut self) -> Option<()> {
        let [a, b] = self.shapes;
        let center = |it: &MovingShape<T>| it.start.pose.apply(it.motion.center);
        let (offset, velocity) = ((center(b) - center(a)).cast::<f64>(), b.motion.velocity.cast());
        let radii = a.max_radius + b.max_radius + a.start.radius + b.start.radius;
        let reach = (radii + T::of(2.0) * self.touching(T::ZERO)).widen();
        let Some(ahead) = Vec2::<f64>::unit(velocity) else {
            return (offset.length() <= reach).then_some(());
        };
        let (speed, to_nearest, aside) =
            (ahead.dot(velocity), -ahead.dot(offset), ahead.cross(offset));
        let half_chord = ((reach - aside) * (reach + aside)).vmax(0.0).vsqrt();
        self.time = T::of((to_nearest - half_chord) / speed).vmax(T::ZERO);
        self.end = T::of((to_nearest + half_chord) / speed).vmin(self.end);
        (aside.abs() <= reach && self.time <= self.end).then_some(())
    }

    /// Takes cheap steps by SAT while small polygons are apart. Returns the shapes as they then
    /// are; `None` if they never meet.
    #[inline]
    fn step_by_sat(&mut self) -> Option<[Convex<'a, T>; 2]> {
        let [a, b] = self.shapes;
        let mut pose = PairPose::of(&a.at(self.time), &b.at(self.time));
        let spins = [a.spin::<T>(), b.spin()];
        let magnitude = self.scale + self.speed + spins[0].rate.vabs() + spins[1].rate.vabs();
        let (kind_a, kind_b) = (&a.start.kind, &b.start.kind);
        if kind_a.is_small() && kind_b.is_small() && magnitude < T::of(MAX_SAT_MAGNITUDE) {
            let mut scratch = (None, None);
            let polygons = [kind_a.as_small(&mut scratch.0), kind_b.as_small(&mut scratch.1)];
            with_simd!(simd => {
                for _ in 0..MAX_SAT_STEPS {
                    let (slack, left) = (self.touching(self.time) * T::HALF, self.end - self.time);
                    let cached = &mut self.cache.reference;
                    match advance::time_step(simd, polygons, &spins, &pose, slack, left, cached) {
                        Some(step) if step >= left => return None,
                        Some(step) => self.time += step,
                        None => break,
                    }
                    (pose.pose_a, pose.pose_b) = (a.pose_at(self.time), b.pose_at(self.time));
                }
                Some(())
            })?;
        }
        Some([a.start.moved_to(pose.pose_a), b.start.moved_to(pose.pose_b)])
    }

    /// Steps by the exact distance, from the shapes as they are `now`.
    fn close_in(&mut self, mut now: [Convex<'a, T>; 2]) -> Option<RawHit<T>> {
        let (mut resting, mut last_normal, mut steps) = (None::<Resting<T>>, None, 0);
        loop {
            let (time, is_start) = (self.time, self.time == T::ZERO && resting.is_none());
            let witness = self.measure(&now, time, last_normal, resting);
            self.allowed_depth = allowed_depth(self.wanted_depth, now.each_ref(), witness.normal);
            let (touching, max_depth) = (self.touching(time), self.max_depth(time));
            let (gap, hit) = (witness.point.separation, |kind| RawHit { time, kind, witness });

            // Steps aim a little past the gap that ends them, so that they do end.
            let goal = if gap > touching + resting.map_or(T::ZERO, |resting| resting.dip) {
                resting = None;
                touching * T::HALF
            } else if gap < -max_depth {
                return Some(match resting {
                    Some(resting) => self.start_of_pressing(resting, time),
                    None if is_start => hit(HitKind::Overlap),
                    None => hit(HitKind::Impact),
                });
            } else if !is_start && resting.is_none() && self.allowed_depth == T::ZERO {
                return Some(hit(HitKind::Impact));
            } else {
                let dip = resting.insert(self.rest(resting, hit(HitKind::Impact))).dip;
                -(max_depth + touching * T::HALF + dip)
            };

            let left = (self.end - time).widen();
            let step =
                safe_step(self.shapes, &now, witness.normal.cast(), (gap - goal).widen(), left);
            self.time += T::of(step);
            if step >= left {
                // A step that allowed a dip is only trusted once its end has been looked at.
                resting.filter(|resting| resting.dip > T::ZERO && time < self.end)?;
                self.time = self.end;
            }
            steps += 1;
            if steps == MAX_STEPS || self.speed * self.time > check::greatest_reach() {
                return Some(hit(HitKind::Capped));
            }
            (now, last_normal) = (self.shapes_at(self.time), Some(witness.normal));
        }
    }

    fn shapes_at(&self, time: T) -> [Convex<'a, T>; 2] {
        [self.shapes[0].at(time), self.shapes[1].at(time)]
    }

    /// The closest points, on the side that the shapes came from.
    fn measure(
        &mut self,
        [a, b]: &[Convex<'a, T>; 2],
        time: T,
        last_normal: Option<Vec2<T>>,
        resting: Option<Resting<T>>,
    ) -> Witness<T> {
        let witness = nearest(a, b, &mut self.cache);
        let touching = self.touching(time);
        if resting.is_none() && witness.point.separation > touching {
            return witness;
        }
        let allowed = self.max_depth(time) + resting.map_or(T::ZERO, |resting| resting.dip);
        keep_side(witness, [a, b], last_normal, allowed)
    }

    /// Records one more step at rest. The dip starts from nothing and doubles up to its limit.
    fn rest(&self, before: Option<Resting<T>>, last: RawHit<T>) -> Resting<T> {
        let Some(Resting { first, steps, dip, .. }) = before else {
            return Resting { first: last, last, steps: 1, dip: T::ZERO };
        };
        let radius = |it: &MovingShape<T>| match it.motion.angular_velocity == T::ZERO {
            true => T::ZERO,
            false => it.max_radius.vmin(self.scale),
        };
        let limit = T::of(RESTING_DIP) * radius(&self.shapes[0]).vmax(radius(&self.shapes[1]));
        let doubled = (dip + dip).vmax(self.touching(last.time)).vmin(limit);
        let dip = if steps < PROMPT_STEPS { T::ZERO } else { doubled };
        Resting { first, last, steps: steps + 1, dip }
    }

    /// The hit of shapes that were resting, and are too deep at the time `late`.
    fn start_of_pressing(&mut self, mut resting: Resting<T>, mut late: T) -> RawHit<T> {
        if resting.steps <= PROMPT_STEPS && self.allowed_depth == T::ZERO {
            return resting.first;
        }
        // Bisection gains a bit a step, and no scalar has more than this many.
        for _ in 0..f64::MANTISSA_DIGITS {
            let early = resting.last;
            if self.speed * (late - early.time) <= self.touching(early.time) {
                break;
            }
            let time = (early.time + late) * T::HALF;
            let now = self.shapes_at(time);
            let witness = self.measure(&now, time, Some(early.witness.normal), Some(resting));
            match witness.point.separation < -self.max_depth(time) {
                true => late = time,
                false => resting.last = RawHit { time, witness, ..early },
            }
        }
        resting.last
    }
}

/// A time in which the gap along `normal` cannot shrink by more than `room`: the best of the bound
/// on the closing speed, and the parabolas with either shape carrying the line.
fn safe_step<T: Real>(
    shapes: &[MovingShape<T>; 2],
    now: &[Convex<T>; 2],
    normal: Vec2<f64>,
    room: f64,
    left: f64,
) -> f64 {
    let [a, b] = shapes.each_ref().map(MovingShape::spin::<f64>);
    let fastest = a.rate.abs() * a.max_radius + b.rate.abs() * b.max_radius
        - normal.dot(b.velocity - a.velocity);
    let mut step = if fastest > 0.0 { room / fastest } else { left };

    let offset =
        (now[1].pose.apply(b.center.cast()) - now[0].pose.apply(a.center.cast())).cast::<f64>();
    for (carrier, other, shape, sign) in [(&a, &b, &now[1], 1.0), (&b, &a, &now[0], -1.0)] {
        if step < left && !matches!(shape.kind, Kind::HalfPlane(_)) {
            let approach = Approach::new(carrier, other, normal * sign, offset * sign, room, left);
            step = step.vmax(first_root(&approach, shape, other.center, normal * sign, room));
        }
    }
    step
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

    let step = parabola(lowest).inverse_root().recip().vmin(horizon);
    let overtaken = parabola(lowest_at(step)).inverse_root().recip();
    if overtaken >= step {
        return step;
    }
    // Another point gets there first. Should a third beat it too, a chord is safe.
    overtaken * room / (room - parabola(lowest_at(overtaken)).at(overtaken).vmin(0.0))
}
