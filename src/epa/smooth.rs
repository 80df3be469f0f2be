//! The contact of two cores, one of them curved, as an extremum over the angle of its normal.
//!
//! The signed distance is the greatest gap along any direction. GJK and EPA bound that gap, which is
//! flat at its peak, so they leave the normal with half its digits. This finds where the gap's slope is
//! zero instead. That gives all the digits, and from last frame's normal it takes a few support points.

use crate::contact::Closest;
use crate::convex::{Edge, Kind};
use crate::gjk::{Difference, Direction, OfCores, Vertex};
use crate::math::{Real, Transform, Vec2, tolerance};

/// A search that needs more steps than this has started far off, and EPA is then as quick.
const MAX_STEPS: usize = 12;

/// A step must bring the slope down to this share of the last one of its sign. At a flat side it does not.
const LEAST_PROGRESS: f64 = 0.9;

/// The angle to each side of a smooth peak within which no other peak is looked for. One there could be
/// higher by at most 5 × 10⁻⁷ of the depth. Each support point of a proof widens the angle by about
/// twice the radius of curvature over the depth, so to start from rounding takes twice as many in `f64`.
const TRUSTED_ANGLE: f64 = 1.0 / 1024.0;

/// The most support points for a proof. They suffice up to a depth of about half the radius of curvature.
const MAX_PROBES: usize = 16;

/// Two cores, in `a`'s frame.
pub(super) struct SmoothPair<'p, 'a, T: Real> {
    a: &'p Kind<'a, T>,
    b: &'p Kind<'a, T>,
    difference: OfCores<'p, 'a, T>,
}

/// A direction along which the gap is greater than along those beside it.
pub(super) struct Peak<T> {
    pub(super) closest: Closest<T>,
    form: Form<T>,
}

/// What the Minkowski difference is like at a peak.
enum Form<T> {
    /// A side, with the gaps at its ends: first the one that directions to the left of the normal find.
    Flat([Vec2<T>; 2]),
    /// An arc, with about this radius.
    Curved(T),
}

/// The gap along one direction.
#[derive(Clone, Copy)]
struct Sample<T> {
    vertex: Vertex<T, Vec2<T>>,
    separation: T,
    /// How fast the separation grows as the direction turns left.
    slope: T,
}

impl<T: Real> Sample<T> {
    #[inline(always)]
    fn normal(&self) -> Vec2<T> {
        self.vertex.key
    }

    /// The mean radius of curvature of the difference between two samples.
    #[inline(always)]
    fn radius_to(&self, other: &Self) -> T {
        let turn = other.normal() - self.normal();
        (self.vertex.gap - other.vertex.gap).dot(turn) / turn.length_squared()
    }

    /// The answer where the slope is zero between this sample and another, which may be the same.
    #[inline(always)]
    fn peak(&self, other: &Self, radius: T) -> Peak<T> {
        let fraction = (self.slope / (self.slope - other.slope)).vclamp(T::ZERO, T::ONE);
        let on_a = self.vertex.on_a + (other.vertex.on_a - self.vertex.on_a) * fraction;
        let closest = Closest::starting_at(on_a, self.normal(), self.separation);
        Peak { closest, form: Form::Curved(radius) }
    }
}

impl<'p, 'a, T: Real> SmoothPair<'p, 'a, T> {
    #[inline(always)]
    pub(super) fn new(a: &'p Kind<'a, T>, b: &'p Kind<'a, T>, b_in_a: Transform<T>) -> Self {
        Self { a, b, difference: OfCores::new(a, b, b_in_a) }
    }

    /// The length within which two gaps are the same.
    #[inline(always)]
    pub(super) fn rounding(&self) -> T {
        self.difference.roundings(tolerance::STATIONARY)
    }

    /// The peak near a unit direction, if one is found quickly. A gap of more than `far` does as well.
    #[inline(never)]
    pub(super) fn climb(&mut self, start: Vec2<T>, far: T) -> Option<Peak<T>> {
        let b_in_a = self.difference.b_in_a();
        let peak = self
            .on_side(self.a.edge_facing(start).map(|it| it.edge), T::ONE)
            .or_else(|| {
                let side = self.b.edge_facing(-b_in_a.rotation.inv_apply(start));
                self.on_side(side.map(|it| it.edge.transformed(b_in_a)), -T::ONE)
            })
            .or_else(|| self.on_arc(start, far))?;
        (!self.difference.has_seen_nonsense()).then_some(peak)
    }

    #[inline(always)]
    fn sample(&mut self, normal: Vec2<T>) -> Sample<T> {
        let vertex = self.difference.support(Direction::of_unit(normal));
        Sample { vertex, separation: normal.dot(vertex.gap), slope: normal.cross(vertex.gap) }
    }

    /// The peak at a side of `a` (`sign` is 1) or of `b` (-1), if the other core's nearest point is over it.
    #[inline(always)]
    fn on_side(&mut self, side: Option<Edge<T>>, sign: T) -> Option<Peak<T>> {
        let side = side.filter(|side| side.start != side.end)?;
        let Sample { vertex, separation, .. } = self.sample(side.normal * sign);
        let (normal, is_on_a) = (vertex.key, sign > T::ZERO);
        let tip = if is_on_a { vertex.on_a + vertex.gap } else { vertex.on_a };
        let ends = [side.end, side.start].map(|end| (tip - end) * sign);
        // A user's shape may offer a side that does not reach its support point.
        let holds = normal.cross(ends[0]) <= T::ZERO
            && normal.cross(ends[1]) >= T::ZERO
            && (normal.dot(ends[0]) - separation).vabs() <= self.rounding();
        let closest = match is_on_a {
            true => Closest::ending_at(tip, normal, separation),
            false => Closest::starting_at(tip, normal, separation),
        };
        holds.then_some(Peak { closest, form: Form::Flat(ends) })
    }

    /// Dekker's method on the slope. A step takes the difference for the circle through the last two
    /// samples. Where that gains little, the next is along the chord between the samples on either side.
    #[inline(always)]
    fn on_arc(&mut self, start: Vec2<T>, far: T) -> Option<Peak<T>> {
        let mut latest = self.sample(start);
        if latest.separation > far {
            return Some(latest.peak(&latest, T::ZERO));
        }
        let aside = start + start.left() * (T::of(4.0) * T::of(T::PRECISION).vsqrt());
        let beside = self.sample(aside / aside.length());
        let (mut radius, mut is_quick) = (latest.radius_to(&beside), true);
        let mut opposite = None::<Sample<T>>;
        for _ in 0..MAX_STEPS {
            let (normal, bend) = (latest.normal(), radius + latest.separation);
            let least_turn = tolerance::roundings(tolerance::PARALLEL_NORMALS, T::ONE);
            if latest.slope.vabs() <= self.rounding() {
                return Some(latest.peak(&latest, radius));
            }
            let next = match opposite {
                // On a very flat arc, no direction that can be written has a slope of zero.
                Some(it) if normal.cross(it.normal()).vabs() <= T::of(2.0) * least_turn => {
                    return Some(latest.peak(&it, radius));
                }
                Some(it) if !is_quick => {
                    let chord = (it.vertex.gap - latest.vertex.gap).left();
                    chord * T::ONE.vcopysign(latest.slope)
                }
                _ if bend > T::ZERO => {
                    let turn = latest.slope.vabs().vmax(least_turn * bend).vcopysign(latest.slope);
                    normal * bend + normal.left() * turn
                }
                _ => return None,
            };
            let next = self.sample(next.polar(normal).direction);
            let has_crossed = (next.slope > T::ZERO) != (latest.slope > T::ZERO);
            let beaten = if has_crossed { opposite.replace(latest) } else { Some(latest) };
            if beaten.is_some_and(|it| next.slope.vabs() > T::of(LEAST_PROGRESS) * it.slope.vabs())
            {
                return None;
            }
            if (next.slope - latest.slope).vabs() > self.difference.roundings(tolerance::CERTAIN) {
                radius = latest.radius_to(&next);
            }
            (is_quick, latest) = (next.slope.vabs() <= T::HALF * latest.slope.vabs(), next);
        }
        None
    }

    /// Whether no other peak is higher. Cores that are apart have only one. Those that overlap have
    /// no shorter way out if the difference holds the disc around the origin that reaches the peak.
    #[inline(always)]
    pub(super) fn is_highest(&mut self, peak: &Peak<T>) -> bool {
        let depth = -peak.closest.distance - self.rounding();
        // Blaschke's theorem: a disc that is curved more than a convex set rolls freely inside it.
        depth <= self.a.least_curvature_radius() + self.b.least_curvature_radius()
            || self.holds_disc(peak, depth)
    }

    /// Walks round the disc both ways. A point of the difference shows that all directions up to its
    /// tangent to the disc are deep enough, and the support point along that tangent's normal goes on.
    #[inline(never)]
    fn holds_disc(&mut self, peak: &Peak<T>, depth: T) -> bool {
        let Closest { normal, distance, .. } = peak.closest;
        let (ends, first_depth) = match peak.form {
            Form::Flat(ends) => (ends, depth),
            Form::Curved(radius) if radius < T::of(2.0) * depth => return false,
            Form::Curved(_) => {
                let trusted = -distance * T::of(1.0 - 0.5 * TRUSTED_ANGLE * TRUSTED_ANGLE);
                ([normal * distance; 2], depth.vmin(trusted))
            }
        };
        let mut fronts = [T::ONE, -T::ONE].map(|sense| Front::at(normal, sense));
        fronts[0].pass(ends[0], first_depth, normal);
        fronts[1].pass(ends[1], first_depth, normal);
        for _ in 0..MAX_PROBES {
            if fronts[0].progress + fronts[1].progress >= T::of(4.0) {
                return !self.difference.has_seen_nonsense();
            }
            let front = &mut fronts[usize::from(fronts[1].progress < fronts[0].progress)];
            let probe = self.sample(front.direction);
            if probe.separation > -depth {
                break;
            }
            front.pass(probe.vertex.gap, depth, normal);
        }
        false
    }
}

/// How far one way round the directions are known to be deep enough.
struct Front<T> {
    direction: Vec2<T>,
    /// 1 if it goes left, and -1 if it goes right.
    sense: T,
    /// It grows with the angle from the peak: by 1 for each quarter turn.
    progress: T,
}

impl<T: Real> Front<T> {
    #[inline(always)]
    fn at(direction: Vec2<T>, sense: T) -> Self {
        Self { direction, sense, progress: T::ZERO }
    }

    /// Moves on to the last direction along which `gap` is `depth` deep.
    #[inline(always)]
    fn pass(&mut self, gap: Vec2<T>, depth: T, peak: Vec2<T>) {
        let away = (-gap).polar(self.direction);
        let cosine = (depth / away.length).vmin(T::ONE);
        let sine = ((T::ONE - cosine) * (T::ONE + cosine)).vsqrt() * self.sense;
        self.direction = away.direction * cosine + away.direction.left() * sine;
        let (ahead, aside) = (peak.dot(self.direction), peak.cross(self.direction) * self.sense);
        // Unlike a cosine, this changes as fast as the angle near a half turn, where the fronts meet.
        let ahead = ahead / (ahead.vabs() + aside.vabs());
        // A move is less than a half turn, so one from the first quarter cannot end in the last.
        let is_past_half = aside < T::ZERO && (ahead < T::ZERO || self.progress > T::ONE);
        self.progress = if is_past_half { T::of(3.0) + ahead } else { T::ONE - ahead };
    }
}
