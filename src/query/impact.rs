//! The time of impact of shapes that turn as they move, by conservative advancement.

use super::convex;
use super::hit::{self, PartHit};
use super::parts::{Bodies, Measure, PartPair, Role, bounds_in};
use super::{Cast, Hit, HitKind, Motion, cast_shape, concave};
use crate::gjk::{PairCache, Witness};
use crate::math::{Aabb, Lanes, Ray, Real, Transform, Vec2, check, tolerance};
use crate::shape::{Body, Convex, Kind, Placed};

/// A hit takes about four steps, and each near miss of a spinning shape a few more.
const MAX_STEPS: usize = 256;

/// When two moving, turning shapes first touch; `None` if they do not by `max_time`.
///
/// The time is never late and no hit is missed, however thin or fast the shapes. If the iterations
/// run out, the hit is [`HitKind::Capped`] and its time is one known to be safe. Shapes that begin
/// touching hit only once they press inward. `max_time` is as for [`cast_shape`].
pub fn time_of_impact<T: Real>(
    a: Placed<T>,
    motion_a: Motion<T>,
    b: Placed<T>,
    motion_b: Motion<T>,
    max_time: T,
) -> Option<Hit<T>> {
    if motion_a.angular_velocity == T::ZERO && motion_b.angular_velocity == T::ZERO {
        let cast = Cast { velocity: motion_a.velocity - motion_b.velocity, skin: T::ZERO };
        return cast_shape(a, cast, b, max_time)
            .map(|hit| hit.shifted(motion_b.velocity * hit.time));
    }
    // Seen from the centre of `a`, a velocity that both share costs no digits.
    let motions = [
        Motion { velocity: Vec2::ZERO, ..motion_a },
        Motion { velocity: motion_b.velocity - motion_a.velocity, ..motion_b },
    ];
    let (bodies, max_time) = (Bodies::new(&a.0, &b.0), check::finite_allowance(max_time));
    let sweeps = Sweeps { motions, poses: [bodies.a.pose(), bodies.b.pose()], max_time };
    let hit = match (&bodies.a, &bodies.b) {
        (Body::Convex(a), Body::Convex(b)) => {
            let movers = [Mover::new(*a, motions[0]), Mover::new(*b, motions[1])];
            first_hit(&movers, max_time).map(|hit| place(&movers, hit, [0, 0]))
        }
        _ => sweeps.first_part_hit(&bodies),
    }?;
    Some(hit.shifted(bodies.origins[0] + motion_a.velocity * hit.time))
}

/// A convex shape at time zero, and its motion.
struct Mover<'a, T: Real> {
    start: Convex<'a, T>,
    motion: Motion<T>,
    /// No point of the core is farther from the centre.
    arm: f64,
}

impl<'a, T: Real> Mover<'a, T> {
    fn new(start: Convex<'a, T>, motion: Motion<T>) -> Self {
        Self { start, motion, arm: start.kind.reach_from(motion.center).widen() }
    }

    fn at(&self, time: T) -> Convex<'a, T> {
        self.start.moved_to(self.motion.advance(self.start.pose, time))
    }

    fn spin(&self) -> f64 {
        self.motion.angular_velocity.widen()
    }
}

fn place<T: Real>(movers: &[Mover<T>; 2], hit: PartHit<T>, parts: [u32; 2]) -> Hit<T> {
    hit.at(movers.each_ref().map(|mover| mover.at(hit.time).pose.translation), parts)
}

fn first_hit<'a, T: Real>([a, b]: &[Mover<'a, T>; 2], max_time: T) -> Option<PartHit<T>> {
    let size = |mover: &Mover<T>| mover.start.scale() + mover.motion.center.taxicab_length();
    let (size_a, size_b) = (size(a), size(b));
    let scale =
        size_a + size_b + (b.start.pose.translation - a.start.pose.translation).taxicab_length();
    let speed = b.motion.velocity.taxicab_length();
    let growth = speed
        + a.motion.angular_velocity.magnitude() * size_a
        + b.motion.angular_velocity.magnitude() * size_b;

    let (mut time, mut cache) = (T::ZERO, PairCache::default());
    // The last step, while the shapes have been touching from the start.
    let mut resting: Option<PartHit<T>> = None;
    for step in 1..=MAX_STEPS {
        let now = [a.at(time), b.at(time)];
        let found = convex::nearest(&now[0], &now[1], &mut cache);
        let (gap, hit) = (found.value.separation, |kind| PartHit { time, kind, found });
        let touching = tolerance::roundings(tolerance::CERTAIN, scale + growth * time)
            + tolerance::resolution();

        // Steps aim halfway into the band that ends the search, so that rounding cannot make one late.
        let goal = if gap > touching {
            resting = None;
            touching * T::HALF
        } else if gap < -touching {
            return resting.or(Some(hit(if step == 1 {
                HitKind::Overlap
            } else {
                HitKind::Impact
            })));
        } else if step == 1 || resting.is_some() {
            resting = Some(hit(HitKind::Impact));
            -touching * T::of(1.5)
        } else {
            return Some(hit(HitKind::Impact));
        };

        let left = (max_time - time).widen();
        let stride = safe_stride([a, b], &now, &found.value, (gap - goal).widen(), left);
        let next = time + T::of(stride);
        if stride >= left || speed * next > check::greatest_reach() {
            return None;
        } else if step == MAX_STEPS || growth * next > check::greatest_reach() {
            return Some(hit(HitKind::Capped));
        }
        time = next;
    }
    None
}

/// A time in which the gap cannot shrink by more than `room`: the best of three bounds.
fn safe_stride<T: Real>(
    [a, b]: [&Mover<T>; 2],
    now: &[Convex<T>; 2],
    witness: &Witness<T>,
    room: f64,
    left: f64,
) -> f64 {
    let (normal, velocity) = (witness.normal.cast::<f64>(), b.motion.velocity.cast::<f64>());
    let fastest = a.spin().abs() * a.arm + b.spin().abs() * b.arm - normal.dot(velocity);
    let mut stride = if fastest > 0.0 { room / fastest } else { left };

    let centers = (now[1].pose.apply(b.motion.center) - now[0].pose.apply(a.motion.center)).cast();
    let seen_from_a = Approach {
        spin: a.spin(),
        normal,
        offset: centers,
        velocity,
        other: b,
        other_now: &now[1],
    };
    let seen_from_b = Approach {
        spin: b.spin(),
        normal: -normal,
        offset: -centers,
        velocity: -velocity,
        other: a,
        other_now: &now[0],
    };
    for approach in [seen_from_a, seen_from_b] {
        if stride < left && !matches!(approach.other.start.kind, Kind::HalfPlane(_)) {
            stride = stride.greater(approach.stride(room, left));
        }
    }
    stride
}

/// One shape's approach to the separating line, when that line turns with the other shape.
///
/// The height of each point over the line is its tangent in time, less at most `bend * t² / 2`.
/// The least of those bounds is concave in time, and one support query evaluates it. If the line
/// is the side that will be hit, the steps converge quadratically.
struct Approach<'m, 'a, T: Real> {
    /// The angular velocity of the line.
    spin: f64,
    normal: Vec2<f64>,
    /// From the centre that the line turns about to the approaching shape's.
    offset: Vec2<f64>,
    velocity: Vec2<f64>,
    other: &'m Mover<'a, T>,
    other_now: &'m Convex<'a, T>,
}

impl<T: Real> Approach<'_, '_, T> {
    fn stride(&self, room: f64, left: f64) -> f64 {
        let Self { spin, normal, offset, velocity, other, .. } = *self;
        let twist = spin - other.spin();
        // This holds while the line turns by a radian at most.
        let bend = spin * spin * offset.length()
            + 3.0 * spin.abs() * velocity.length()
            + twist * twist * other.arm;
        let climb = normal.dot(velocity) + spin * normal.cross(offset);
        let lowest = self.lowest_point(normal);
        let bound = |point: Vec2<f64>| Parabola {
            height: room + normal.dot(point - lowest).greater(0.0),
            slope: climb + twist * normal.cross(point),
            bend,
        };

        let leader =
            |stride: f64| bound(self.lowest_point(normal + normal.left() * (twist * stride)));
        let stride = bound(lowest)
            .root()
            .lesser(left)
            .lesser(spin.abs().recip())
            .lesser(twist.abs().recip());
        let overtaker = leader(stride).root();
        if overtaker >= stride {
            return stride;
        }
        // Another point gets there first. Should a third beat it too, a chord is safe.
        overtaker * room / (room - leader(overtaker).at(overtaker).lesser(0.0))
    }

    /// The point of the approaching core that is least along `direction`, from its centre.
    fn lowest_point(&self, direction: Vec2<f64>) -> Vec2<f64> {
        let Convex { kind, pose, .. } = self.other_now;
        let local = kind.support(pose.rotation.undo(-direction.cast()));
        pose.rotation.apply(local - self.other.motion.center).cast()
    }
}

/// `height + slope * t - bend * t² / 2`, with a positive height.
struct Parabola {
    height: f64,
    slope: f64,
    bend: f64,
}

impl Parabola {
    fn at(&self, time: f64) -> f64 {
        self.height + time * (self.slope - 0.5 * self.bend * time)
    }

    /// The positive root, in the form that does not cancel; infinite if there is none.
    fn root(&self) -> f64 {
        let spread =
            (self.slope * self.slope + 2.0 * self.bend * self.height).root() + self.slope.abs();
        if self.slope <= 0.0 { 2.0 * self.height / spread } else { spread / self.bend }
    }
}

/// The motions of two shapes, of which one or both are concave.
struct Sweeps<T: Real> {
    motions: [Motion<T>; 2],
    poses: [Transform<T>; 2],
    max_time: T,
}

impl<T: Real> Sweeps<T> {
    #[inline(never)]
    fn first_part_hit(&self, bodies: &Bodies<T>) -> Option<Hit<T>> {
        let mut first: Option<(PartHit<T>, Hit<T>)> = None;
        bodies.search(self.max_time, self, &mut |pair, limit| {
            let movers = [self.mover(0, pair.a.convex), self.mover(1, pair.b.convex)];
            let Some(hit) = first_hit(&movers, limit) else { return limit };
            if first.is_none_or(|(first, _)| hit.precedes(&first))
                && !comes_from_behind(pair, &movers, &hit)
            {
                first = Some((hit, place(&movers, hit, pair.ids())));
                return if hit.kind == HitKind::Overlap { concave::stop() } else { hit.time };
            }
            limit
        });
        let (_, hit) = first?;
        let overlap = if hit.kind == HitKind::Overlap { hit::overlap(bodies) } else { None };
        Some(overlap.map_or(hit, |overlap| overlap.shifted(-bodies.origins[0])))
    }

    /// A part of shape `index`, turning about that shape's centre.
    fn mover<'a>(&self, index: usize, part: Convex<'a, T>) -> Mover<'a, T> {
        Mover::new(
            part,
            Motion { center: part.pose.undo(self.center(index)), ..self.motions[index] },
        )
    }

    fn center(&self, index: usize) -> Vec2<T> {
        self.poses[index].apply(self.motions[index].center)
    }

    /// The most that turning can move a point of shape `index`, over its distance from the centre.
    fn swing(&self, index: usize) -> T {
        (self.motions[index].angular_velocity.magnitude() * self.max_time).lesser(T::of(2.0))
    }
}

/// Whether a one-sided part is met on its back.
fn comes_from_behind<T: Real>(
    pair: &PartPair<T>,
    movers: &[Mover<T>; 2],
    hit: &PartHit<T>,
) -> bool {
    let PartPair { mut a, mut b } = *pair;
    (a.convex, b.convex) = (movers[0].at(hit.time), movers[1].at(hit.time));
    hit.kind != HitKind::Capped && (a.lets_through(&b.convex) || b.lets_through(&a.convex))
}

/// Measures the time at which two boxes meet, each grown by as much as turning can move it.
impl<T: Real> Measure<T> for Sweeps<T> {
    fn key(&self, role: Role, shape: &Body<T>, other: &Body<T>) -> impl Fn(&Aabb<T>) -> T + use<T> {
        let [own, theirs] = if role == Role::A { [0, 1] } else { [1, 0] };
        let frame = shape.pose();
        let (bounds, their_center) = (bounds_in(frame, other), frame.undo(self.center(theirs)));
        let arm = bounds.reach_from(their_center);
        let disc = Aabb::around(their_center).grown(arm);
        let swept = bounds.grown(self.swing(theirs) * arm);
        let swept = Aabb { min: swept.min.greater(disc.min), max: swept.max.lesser(disc.max) };

        let velocity =
            frame.rotation.undo(self.motions[theirs].velocity - self.motions[own].velocity);
        let (path, center, swing) = (
            Ray { origin: swept.middle(), direction: velocity },
            self.motions[own].center,
            self.swing(own),
        );
        move |node| path.arrival(&node.grown(swing * node.reach_from(center)), swept.half_size())
    }
}
