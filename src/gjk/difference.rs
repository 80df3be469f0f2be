//! The Minkowski difference of two cores, known by its support points.

use crate::contact::Closest;
use crate::convex::{Kind, Outline, SmallPolygon};
use crate::math::{Real, Transform, Vec2, check, tolerance};

/// A core that GJK and EPA run on. They are compiled twice: for any core, and for small polygons,
/// which need neither a choice of kind nor checks.
pub(crate) trait Support<T: Real> {
    /// Whether it may be a user's shape. That gets unit directions, and its answers are checked.
    const MAY_BE_CUSTOM: bool;

    fn farthest(&self, direction: Vec2<T>) -> Vec2<T>;
}

impl<T: Real> Support<T> for Kind<'_, T> {
    const MAY_BE_CUSTOM: bool = true;

    #[inline(always)]
    fn farthest(&self, direction: Vec2<T>) -> Vec2<T> {
        self.unchecked_support(direction)
    }
}

impl<T: Real> Support<T> for SmallPolygon<T> {
    const MAY_BE_CUSTOM: bool = false;

    #[inline(always)]
    fn farthest(&self, direction: Vec2<T>) -> Vec2<T> {
        self.vertex(self.support_index(direction))
    }
}

/// A search direction, before and after it is normalised.
///
/// A polygon's support point is found from the first, so that the processor works on the square
/// root and the division meanwhile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Direction<T> {
    pub(crate) raw: Vec2<T>,
    pub(crate) unit: Vec2<T>,
}

impl<T: Real> Direction<T> {
    #[inline(always)]
    pub(crate) fn of_unit(unit: Vec2<T>) -> Self {
        Self { raw: unit, unit }
    }
}

/// A point of the [`Difference`], and where it came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vertex<T> {
    /// From the point of `a` to the point of `b`.
    pub(crate) gap: Vec2<T>,
    pub(crate) on_a: Vec2<T>,
    /// The unit direction that this point answered.
    pub(crate) direction: Vec2<T>,
}

impl<T: Real> Vertex<T> {
    /// The points of the cores that give the point nearest the origin between two vertices.
    #[inline(always)]
    pub(crate) fn closest_toward(&self, other: &Self, normal: Vec2<T>, distance: T) -> Closest<T> {
        let along = other.gap - self.gap;
        let fraction = (-self.gap.dot(along) / along.length_squared()).vclamp(T::ZERO, T::ONE);
        let on_a = self.on_a + (other.on_a - self.on_a) * fraction;
        Closest { normal, distance, on_a, on_b: on_a + (self.gap + along * fraction) }
    }
}

/// The set of all `b - a`, in `a`'s frame. The cores overlap if it holds the origin, and otherwise
/// its point nearest the origin is the gap between them.
pub(crate) struct Difference<'a, T: Real, S> {
    a: &'a S,
    b: &'a S,
    b_in_a: Transform<T>,
    /// The size of the numbers seen so far.
    scale: T,
    /// Whether every support point so far made sense.
    pub(crate) is_valid: bool,
}

impl<'a, T: Real, S: Support<T>> Difference<'a, T, S> {
    #[inline(always)]
    pub(crate) fn new(a: &'a S, b: &'a S, b_in_a: Transform<T>) -> Self {
        Self { a, b, b_in_a, scale: T::ZERO, is_valid: true }
    }

    /// The first guess at the normal: from one origin to the other.
    #[inline(always)]
    pub(super) fn first_direction(&self) -> Direction<T> {
        let raw = self.b_in_a.translation;
        match raw.length_squared() >= T::of(T::LEAST_SQUARE) {
            true => Direction { raw, unit: raw.polar(Vec2::Y).direction },
            false => Direction::of_unit(Vec2::Y),
        }
    }

    /// The point whose gap is least along `direction`.
    #[inline(always)]
    pub(crate) fn support(&mut self, direction: Direction<T>) -> Vertex<T> {
        let toward_b = if S::MAY_BE_CUSTOM { direction.unit } else { direction.raw };
        let on_a = self.a.farthest(toward_b);
        let in_b = self.b.farthest(-self.b_in_a.rotation.inv_apply(toward_b));
        let size = on_a.taxicab_length() + in_b.taxicab_length();
        let is_plausible = size <= check::greatest_reach::<T>() * T::of(2.0);
        if S::MAY_BE_CUSTOM && !is_plausible {
            self.is_valid = false;
            return zero_gap(Vec2::ZERO, direction.unit);
        }
        self.scale = self.scale.vmax(size + self.b_in_a.translation.taxicab_length());

        let gap = self.b_in_a.apply(in_b) - on_a;
        // A gap too short to have a direction is made exactly zero, so that its signs are not noise.
        if gap.length_squared() < T::of(T::LEAST_SQUARE) {
            return zero_gap(on_a, direction.unit);
        }
        Vertex { gap, on_a, direction: direction.unit }
    }

    /// Whether a lower bound is above an upper one by more than rounding can explain, which no
    /// convex shape can cause.
    #[inline(always)]
    pub(crate) fn bounds_cross(&mut self, lower: T, upper: T) -> bool {
        let seem_to_cross = |seen: &Self| lower > upper + seen.roundings(tolerance::CERTAIN);
        if S::MAY_BE_CUSTOM && seem_to_cross(self) {
            self.measure_whole_size();
            return seem_to_cross(self);
        }
        false
    }

    /// Brings the scale up to the whole size of the cores. A support point near the origin of a
    /// large shape is small, but may err as much as any other.
    #[cold]
    fn measure_whole_size(&mut self) {
        for axis in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
            self.support(Direction::of_unit(axis));
        }
    }

    /// The length of `count` roundings in this difference.
    #[inline(always)]
    pub(crate) fn roundings(&self, count: f64) -> T {
        tolerance::roundings(count, self.scale) + tolerance::resolution()
    }
}

#[cold]
fn zero_gap<T: Real>(on_a: Vec2<T>, direction: Vec2<T>) -> Vertex<T> {
    Vertex { gap: Vec2::ZERO, on_a, direction }
}
