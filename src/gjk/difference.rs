//! The Minkowski difference of two cores, known by its support points.

use super::PairCache;
use crate::math::{Real, Transform, Vec2, check, tolerance};
use crate::shape::{Convex, Kind};

/// The set of all `b - a`, in `a`'s frame. The cores overlap if it holds the origin, and otherwise
/// its point nearest the origin is the gap between them.
pub(crate) struct Difference<'a, T: Real> {
    a: Kind<'a, T>,
    b: Kind<'a, T>,
    b_in_a: Transform<T>,
    /// The vertex of each polygon that the next support query climbs from.
    pub(super) hints: [u32; 2],
    /// The size of the numbers seen so far.
    scale: T,
    /// Whether every support point so far made sense.
    pub(crate) is_valid: bool,
}

/// A point of the [`Difference`], and where it came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vertex<T> {
    /// `on_b - on_a`.
    pub(crate) gap: Vec2<T>,
    pub(crate) on_a: Vec2<T>,
    pub(crate) on_b: Vec2<T>,
    /// The normal that this point answered.
    pub(crate) direction: Vec2<T>,
}

impl<'a, T: Real> Difference<'a, T> {
    #[inline]
    pub(crate) fn new(a: &Convex<'a, T>, b: &Convex<'a, T>, cache: &PairCache<T>) -> Self {
        let b_in_a = a.pose.inv_mul(b.pose);
        Self { a: a.kind, b: b.kind, b_in_a, hints: cache.vertices, scale: T::ZERO, is_valid: true }
    }

    /// The first guess at the normal: from one origin to the other.
    #[inline]
    pub(super) fn first_direction(&self) -> Vec2<T> {
        self.b_in_a.translation.polar(Vec2::Y).direction
    }

    /// The point whose gap is least along the unit vector `normal`.
    #[inline]
    pub(crate) fn support(&mut self, normal: Vec2<T>) -> Vertex<T> {
        let [hint_a, hint_b] = &mut self.hints;
        let mut on_a = self.a.support_from(normal, hint_a);
        let mut in_b = self.b.support_from(-self.b_in_a.rotation.inv_apply(normal), hint_b);
        if !(check::is_plausible(on_a) && check::is_plausible(in_b)) {
            (on_a, in_b, self.is_valid) = (Vec2::ZERO, Vec2::ZERO, false);
        }
        let origins = self.b_in_a.translation.taxicab_length();
        self.scale = self.scale.vmax(on_a.taxicab_length() + in_b.taxicab_length() + origins);

        let on_b = self.b_in_a.apply(in_b);
        let gap = on_b - on_a;
        // A gap too short to have a direction is made exactly zero, so that its signs are not noise.
        let gap = if gap.length_squared() < T::of(T::LEAST_SQUARE) { Vec2::ZERO } else { gap };
        Vertex { gap, on_a, on_b, direction: normal }
    }

    /// Whether a lower bound is above an upper one by more than rounding can explain.
    #[inline]
    pub(crate) fn are_crossed(&mut self, lower: T, upper: T) -> bool {
        let seem_crossed = |seen: &Self| lower > upper + seen.roundings(tolerance::CERTAIN);
        if seem_crossed(self) {
            self.measure();
        }
        seem_crossed(self)
    }

    /// Brings the scale up to the whole size of the cores. A support point near the origin of a
    /// large shape is small, but may err as much as any other.
    #[cold]
    fn measure(&mut self) {
        for direction in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
            self.support(direction);
        }
    }

    /// The length of `count` roundings in this difference.
    #[inline]
    pub(crate) fn roundings(&self, count: f64) -> T {
        tolerance::roundings(count, self.scale) + tolerance::resolution()
    }
}
