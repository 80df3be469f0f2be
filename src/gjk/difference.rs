//! The Minkowski difference of two cores, known by its support points.

use crate::cache::CachedSimplex;
use crate::contact::Closest;
use crate::convex::{Kind, Perimeter};
use crate::math::{Real, Transform, Vec2, check, tolerance};

/// The set of all `b - a`, in `a`'s frame. The cores overlap if it holds the origin, and otherwise
/// its point nearest the origin is the gap between them.
///
/// GJK and EPA are written once over this trait. Two polygons need no choice of kind and no checks
/// of their answers, which makes them about twice as fast as any two cores.
pub(crate) trait Difference<T: Real> {
    /// What a cache keeps of a vertex, to find it again in the next frame.
    type Key: Copy;

    fn b_in_a(&self) -> Transform<T>;
    /// The point whose gap is least along `direction`.
    fn support(&mut self, direction: Direction<T>) -> Vertex<T, Self::Key>;
    /// The point that a key stands for now.
    fn recall(&mut self, key: Self::Key) -> Vertex<T, Self::Key>;
    /// The keys of a cached simplex, if they are of this kind.
    fn keys(cached: &CachedSimplex<T>) -> Option<&[Self::Key; 3]>;
    fn to_cache(keys: [Self::Key; 3]) -> CachedSimplex<T>;
    /// The scale of rounding errors.
    fn scale(&self) -> T;
    /// Whether the shapes have answered as no convex shape can, given these bounds on the distance.
    fn is_invalid(&mut self, lower: T, upper: T) -> bool;

    /// The length of `count` roundings in this difference.
    #[inline(always)]
    fn roundings(&self, count: f64) -> T {
        tolerance::roundings(count, self.scale()) + tolerance::resolution()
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

/// A point of a [`Difference`], and where it came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vertex<T, K> {
    /// From the point of `a` to the point of `b`.
    pub(crate) gap: Vec2<T>,
    pub(crate) on_a: Vec2<T>,
    pub(crate) key: K,
}

impl<T: Real, K> Vertex<T, K> {
    /// A gap too short to have a direction is made exactly zero, so that its signs are not noise.
    #[inline(always)]
    fn new(on_a: Vec2<T>, on_b: Vec2<T>, key: K) -> Self {
        let gap = on_b - on_a;
        Self {
            gap: if gap.length_squared() < T::of(T::LEAST_SQUARE) { zero() } else { gap },
            on_a,
            key,
        }
    }

    /// The points of the cores that give the point nearest the origin between two vertices.
    #[inline(always)]
    pub(crate) fn closest_toward(&self, other: &Self, normal: Vec2<T>, distance: T) -> Closest<T> {
        let along = other.gap - self.gap;
        let fraction = (-self.gap.dot(along) / along.length_squared()).vclamp(T::ZERO, T::ONE);
        let on_a = self.on_a + (other.on_a - self.on_a) * fraction;
        Closest { normal, distance, on_a, on_b: on_a + (self.gap + along * fraction) }
    }
}

/// Being cold, this makes its caller branch, so that the usual case need not wait for the test.
#[cold]
fn zero<T: Real>() -> Vec2<T> {
    Vec2::ZERO
}

/// The difference of two polygons. A vertex is remembered by its index in each.
pub(crate) struct OfPolygons<'a, T, P> {
    a: &'a P,
    b: &'a P,
    b_in_a: Transform<T>,
    scale: T,
}

impl<'a, T: Real, P: Perimeter<T>> OfPolygons<'a, T, P> {
    #[inline(always)]
    pub(crate) fn new(a: &'a P, b: &'a P, b_in_a: Transform<T>) -> Self {
        let scale = a.reach() + b.reach() + b_in_a.translation.taxicab_length();
        Self { a, b, b_in_a, scale }
    }

    #[inline(always)]
    fn vertex(&self, in_a: usize, in_b: usize) -> Vertex<T, [u32; 2]> {
        Vertex::new(
            self.a.vertex(in_a),
            self.b_in_a.apply(self.b.vertex(in_b)),
            [in_a as u32, in_b as u32],
        )
    }
}

impl<T: Real, P: Perimeter<T>> Difference<T> for OfPolygons<'_, T, P> {
    type Key = [u32; 2];

    #[inline(always)]
    fn b_in_a(&self) -> Transform<T> {
        self.b_in_a
    }

    #[inline(always)]
    fn support(&mut self, Direction { raw, .. }: Direction<T>) -> Vertex<T, Self::Key> {
        self.vertex(
            self.a.support_index(raw),
            self.b.support_index(-self.b_in_a.rotation.inv_apply(raw)),
        )
    }

    #[inline(always)]
    fn recall(&mut self, [in_a, in_b]: Self::Key) -> Vertex<T, Self::Key> {
        self.vertex(self.a.wrap(in_a as usize), self.b.wrap(in_b as usize))
    }

    #[inline(always)]
    fn keys(cached: &CachedSimplex<T>) -> Option<&[Self::Key; 3]> {
        if let CachedSimplex::Indices(indices) = cached { Some(indices) } else { None }
    }

    #[inline(always)]
    fn to_cache(keys: [Self::Key; 3]) -> CachedSimplex<T> {
        CachedSimplex::Indices(keys)
    }

    #[inline(always)]
    fn scale(&self) -> T {
        self.scale
    }

    #[inline(always)]
    fn is_invalid(&mut self, _lower: T, _upper: T) -> bool {
        false
    }
}

/// The difference of any two cores. A vertex is remembered by the unit direction that found it.
pub(crate) struct OfCores<'p, 'a, T: Real> {
    a: &'p Kind<'a, T>,
    b: &'p Kind<'a, T>,
    b_in_a: Transform<T>,
    /// The size of the numbers seen so far.
    scale: T,
    has_seen_nonsense: bool,
}

impl<'p, 'a, T: Real> OfCores<'p, 'a, T> {
    #[inline(always)]
    pub(crate) fn new(a: &'p Kind<'a, T>, b: &'p Kind<'a, T>, b_in_a: Transform<T>) -> Self {
        Self { a, b, b_in_a, scale: T::ZERO, has_seen_nonsense: false }
    }

    /// Whether a support point was NaN or far out of range.
    #[inline(always)]
    pub(crate) fn has_seen_nonsense(&self) -> bool {
        self.has_seen_nonsense
    }

    /// Brings the scale up to the whole size of the cores. A support point near the origin of a
    /// large shape is small, but may err as much as any other.
    #[cold]
    fn measure_whole_size(&mut self) {
        for axis in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
            self.recall(axis);
        }
    }
}

impl<T: Real> Difference<T> for OfCores<'_, '_, T> {
    type Key = Vec2<T>;

    #[inline(always)]
    fn b_in_a(&self) -> Transform<T> {
        self.b_in_a
    }

    #[inline(always)]
    fn support(&mut self, direction: Direction<T>) -> Vertex<T, Self::Key> {
        self.recall(direction.unit)
    }

    #[inline(always)]
    fn recall(&mut self, direction: Vec2<T>) -> Vertex<T, Self::Key> {
        let on_a = self.a.unchecked_support(direction);
        let in_b = self.b.unchecked_support(-self.b_in_a.rotation.inv_apply(direction));
        let size = on_a.taxicab_length() + in_b.taxicab_length();
        if size <= check::greatest_reach::<T>() * T::of(2.0) {
            self.scale = self.scale.vmax(size + self.b_in_a.translation.taxicab_length());
            return Vertex::new(on_a, self.b_in_a.apply(in_b), direction);
        }
        self.has_seen_nonsense = true;
        Vertex { gap: zero(), on_a: zero(), key: direction }
    }

    #[inline(always)]
    fn keys(cached: &CachedSimplex<T>) -> Option<&[Self::Key; 3]> {
        if let CachedSimplex::Directions(directions) = cached { Some(directions) } else { None }
    }

    #[inline(always)]
    fn to_cache(keys: [Self::Key; 3]) -> CachedSimplex<T> {
        CachedSimplex::Directions(keys)
    }

    #[inline(always)]
    fn scale(&self) -> T {
        self.scale
    }

    /// A lower bound that is above an upper one by more than rounding shows a shape that is not convex.
    #[inline(always)]
    fn is_invalid(&mut self, lower: T, upper: T) -> bool {
        let bounds_cross = |seen: &Self| lower > upper + seen.roundings(tolerance::CERTAIN);
        if bounds_cross(self) {
            self.measure_whole_size();
        }
        bounds_cross(self) || self.has_seen_nonsense
    }
}

/// Evaluates `$body` with `$difference` bound to the fastest [`Difference`] of two kinds of core.
macro_rules! with_difference {
    ($a:expr, $b:expr, $b_in_a:expr, $difference:ident => $body:expr) => {{
        use $crate::convex::Kind::Polygon;
        use $crate::gjk::{OfCores, OfPolygons};
        match ($a, $b) {
            (Polygon(a), Polygon(b)) if a.is_small() && b.is_small() => {
                let $difference = OfPolygons::new(&a.small, &b.small, $b_in_a);
                $body
            }
            (Polygon(a), Polygon(b)) => {
                let $difference = OfPolygons::new(*a, *b, $b_in_a);
                $body
            }
            (a, b) => {
                let $difference = OfCores::new(a, b, $b_in_a);
                $body
            }
        }
    }};
}
pub(crate) use with_difference;
