//! Closed forms for a ray against a circle, a capsule, a box or a small polygon, in the shape's frame.

use crate::compiled::compile_once;
use crate::convex::{Edge, Perimeter, SmallPolygon};
use crate::math::simd::{Wide, with_simd};
use crate::math::{Lanes, Mask, Ray, Real, Select, Vec2};

compile_once!(polygon::<T>);

/// What a closed form finds.
pub(crate) enum Crossing<T> {
    Miss,
    Enters {
        time: T,
        normal: Vec2<T>,
    },
    /// The ray may start inside, or runs along a flat shape: the general path decides.
    Unsure,
}

impl<T: Real> Crossing<T> {
    /// Makes a miss of an entry that is later than `max_time`.
    #[inline(always)]
    pub(crate) fn by(self, max_time: T) -> Self {
        match self {
            Self::Enters { time, .. } if time > max_time => Self::Miss,
            other => other,
        }
    }
}

/// Where the line of a ray cuts a circle around the origin.
///
/// It is measured from the line's nearest approach, which keeps its digits however far the ray starts.
/// Lengths are multiplied by the speed, which spares its root.
pub(crate) struct Chord<T> {
    radius: T,
    direction: Vec2<T>,
    /// How far ahead of the ray's origin the nearest approach is, and how far to the side of the centre.
    ahead: T,
    aside: T,
    /// Negative if the line misses.
    half_length_squared: T,
    /// Whether no square has vanished or overflowed.
    pub(crate) is_resolved: bool,
}

impl<T: Real> Chord<T> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn of(radius: T, Ray { origin, direction, .. }: Ray<T>) -> Self {
        let (speed_squared, aside) = (direction.length_squared(), direction.cross(origin));
        let reach_squared = radius * radius * speed_squared;
        let least = reach_squared.vmin(radius * radius).vmin(speed_squared);
        Self {
            radius,
            direction,
            ahead: -direction.dot(origin),
            aside,
            half_length_squared: reach_squared - aside * aside,
            is_resolved: (least >= T::of(T::LEAST_SQUARE)) & (reach_squared <= T::GREATEST),
        }
    }

    /// Whether a ray that starts outside enters the circle.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn is_entered(&self) -> bool {
        (self.ahead >= T::ZERO) & (self.half_length_squared >= T::ZERO)
    }

    /// The time and the normal of that entry.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn entry(&self) -> (T, Vec2<T>) {
        let (half_length, speed_squared) =
            (self.half_length_squared.vsqrt(), self.direction.length_squared());
        let point = self.direction.left() * self.aside - self.direction * half_length;
        (
            (self.ahead - half_length).vmax(T::ZERO) / speed_squared,
            point / (speed_squared * self.radius),
        )
    }
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn circle<T: Real>(radius: T, ray: Ray<T>) -> Crossing<T> {
    let (chord, least) = (Chord::of(radius, ray), T::of(T::LEAST_SQUARE));
    let speed_squared = ray.direction.length_squared();
    if chord.half_length_squared < -least * (radius * radius + speed_squared + T::ONE) {
        Crossing::Miss
    } else if ray.origin.length_squared() <= radius * radius {
        Crossing::Unsure
    } else if !chord.is_resolved {
        // A point has no normal of its own, so it faces the ray.
        let is_head_on = radius * radius < least
            && speed_squared.vmin(chord.ahead) >= least
            && chord.aside == T::ZERO;
        let (time, normal) = (chord.ahead / speed_squared, -ray.direction / speed_squared.vsqrt());
        if is_head_on { Crossing::Enters { time, normal } } else { Crossing::Unsure }
    } else if chord.is_entered() {
        let (time, normal) = chord.entry();
        Crossing::Enters { time, normal }
    } else {
        Crossing::Miss
    }
}

/// The ray enters the strip between the capsule's two sides, or starts in it. If that is beyond an end,
/// only the circle at that end can be hit first.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn capsule<T: Real>(segment: Edge<T>, radius: T, ray: Ray<T>) -> Crossing<T> {
    // Most rays that miss have both ends well to one side.
    let start = ray.direction.cross(segment.start - ray.origin);
    let end = ray.direction.cross(segment.end - ray.origin);
    let (aside, least) = (start.vmin(end).vmax(-start.vmax(end)), T::of(T::LEAST_SQUARE));
    if aside * aside.vabs()
        > T::of(1.01) * (radius * radius + least) * (ray.direction.length_squared() + least) + least
    {
        return Crossing::Miss;
    }
    let Vec2 { x: along, y: height } = segment.coordinates(ray.origin);
    let normal = segment.normal * T::ONE.vcopysign(height);
    let (gap, closing) = (height.vabs() - radius, -normal.dot(ray.direction));
    if gap > T::ZERO && closing <= T::ZERO {
        return Crossing::Miss;
    }
    let time = if gap > T::ZERO { gap / closing } else { T::ZERO };
    let along = along + segment.normal.cross(ray.direction) * time;
    if (T::ZERO <= along) & (along <= segment.length()) {
        return if gap > T::ZERO { Crossing::Enters { time, normal } } else { Crossing::Unsure };
    }
    let center = Vec2::select(along < T::ZERO, segment.start, segment.end);
    circle(radius, Ray::unchecked(ray.origin - center, ray.direction))
}

/// The slab test.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn rectangle<T: Real>(half: Vec2<T>, ray: Ray<T>) -> Crossing<T> {
    match ray.slab_entry(half) {
        None => Crossing::Miss,
        Some(times) if times == Vec2::ZERO => Crossing::Unsure,
        Some(Vec2 { x, y }) => {
            // As a factor, the choice of axis costs no branch.
            let along_x = T::blend(x > y, T::ONE, T::ZERO);
            let normal = Vec2::new(along_x, T::ONE - along_x).vcopysign(-ray.direction);
            Crossing::Enters { time: x.vmax(y), normal }
        }
    }
}

/// Finds the edges whose ends lie on either side of the ray. Neighbours share the sign of their
/// common vertex, so no ray slips between two edges, and the tip of a sliver is where it is.
///
/// The ray comes in two halves, which are passed in registers.
#[inline(never)]
pub(crate) fn polygon<T: Real>(
    polygon: &SmallPolygon<T>,
    origin: Vec2<T>,
    direction: Vec2<T>,
) -> Crossing<T> {
    let ray = Ray::unchecked(origin, direction);
    with_simd!(simd => {
        let vertices = Vec2::<T::Wide<_>>::load(simd, &polygon.vertices);
        let offsets = vertices - Vec2::splat(simd, ray.origin);
        let direction = Vec2::splat(simd, ray.direction);
        let (aside, ahead) = (direction.cross(offsets), direction.dot(offsets));
        let (next_aside, zero) = (aside.next_lanes(), aside.constant(0.0));

        let starts_outside = Vec2::load(simd, &polygon.normals).dot(offsets).below(zero).any();
        let speed_squared = ray.direction.length_squared();
        let is_too_slow = speed_squared < T::of(T::LEAST_SQUARE).vsqrt();
        if !starts_outside || !aside.vabs().above(zero).any() || is_too_slow {
            return Crossing::Unsure;
        }

        let is_across = polygon.edge_lanes::<T::Wide<_>>(simd) & (aside - next_aside).vabs().above(zero);
        let enters = is_across & aside.at_least(zero) & next_aside.at_most(zero);
        let leaves = is_across & aside.at_most(zero) & next_aside.at_least(zero);
        let crossings = ahead + (ahead.next_lanes() - ahead) * (aside / (aside - next_aside));
        if !(leaves & crossings.at_least(zero)).any() {
            return Crossing::Miss;
        }
        let earliness = Lanes::blend(enters, -crossings, zero.constant(f64::NEG_INFINITY));
        let first = earliness.reduce_max();
        let time = (-first).vmax(T::ZERO) / speed_squared;
        Crossing::Enters { time, normal: polygon.normal(earliness.first_lane_at_least(first)) }
    })
}
