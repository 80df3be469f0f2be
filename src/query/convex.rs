//! The one table that picks a path for each pair of convex shapes.

use super::general;
use crate::fast::{Patch, boxes, large, points, sat, segments, solo};
use crate::gjk::{PairCache, PairPose, Witness};
use crate::math::{Real, Vec2};
use crate::shape::{Convex, Kind, Rod, SmallPolygon};

/// The path that answers a pair. It is laid out as [`Kind`] is, so that payloads are copied whole.
#[derive(Clone, Copy)]
#[repr(u64)]
pub(super) enum Route<'a, T: Real> {
    Points,
    SegmentPoint(Rod<T>),
    RectanglePoint(Vec2<T>),
    PolygonPoint(&'a SmallPolygon<T>),
    Segments(Rod<T>, Rod<T>),
    Rectangles(Vec2<T>, Vec2<T>),
    Polygons(&'a SmallPolygon<T>, &'a SmallPolygon<T>),
    /// As `Polygons`, once the cores are laid out in lanes.
    SmallCores,
    LargePolygons,
    /// GJK and EPA, or one support point against a half-plane.
    General,
}

/// A pair in the order that its path is written for: a half-plane first, a point last.
pub(super) struct Ordered<'p, 'a, T: Real> {
    pub(super) a: &'p Convex<'a, T>,
    pub(super) b: &'p Convex<'a, T>,
    /// Whether that is the opposite of the caller's order.
    pub(super) is_swapped: bool,
}

/// A result, and whether the search for it converged.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found<R> {
    pub(crate) value: R,
    pub(crate) converged: bool,
}

impl<R> Found<R> {
    #[inline(always)]
    pub(crate) fn exact(value: R) -> Self {
        Self { value, converged: true }
    }

    #[inline(always)]
    pub(crate) fn map<U>(self, convert: impl FnOnce(R) -> U) -> Found<U> {
        Found { value: convert(self.value), converged: self.converged }
    }
}

impl<'p, 'a, T: Real> Ordered<'p, 'a, T> {
    #[inline(always)]
    pub(super) fn new(a: &'p Convex<'a, T>, b: &'p Convex<'a, T>) -> Self {
        match (&a.kind, &b.kind) {
            (Kind::Point, Kind::Point) | (Kind::HalfPlane(_), _) => {
                Self { a, b, is_swapped: false }
            }
            (Kind::Point, _) | (_, Kind::HalfPlane(_)) => Self { a: b, b: a, is_swapped: true },
            _ => Self { a, b, is_swapped: false },
        }
    }

    #[inline(always)]
    pub(super) fn route(&self) -> Route<'a, T> {
        let (a, b) = (&self.a.kind, &self.b.kind);
        let is_ring = |kind: &Kind<T>| matches!(kind, Kind::Polygon(_)) || kind.is_small();
        match (a, b) {
            (Kind::Point, _) => Route::Points,
            (&Kind::Segment(rod), Kind::Point) => Route::SegmentPoint(rod),
            (&Kind::Rectangle(half), Kind::Point) => Route::RectanglePoint(half),
            (&Kind::Polygon(polygon), Kind::Point) if polygon.is_small() => {
                Route::PolygonPoint(&polygon.small)
            }
            (&Kind::Segment(a), &Kind::Segment(b)) => Route::Segments(a, b),
            (&Kind::Rectangle(a), &Kind::Rectangle(b)) => Route::Rectangles(a, b),
            (&Kind::Polygon(a), &Kind::Polygon(b)) if a.is_small() && b.is_small() => {
                Route::Polygons(&a.small, &b.small)
            }
            (Kind::HalfPlane(_), _) => Route::General,
            _ if a.is_small() && b.is_small() => Route::SmallCores,
            _ if is_ring(a) && is_ring(b) => Route::LargePolygons,
            _ => Route::General,
        }
    }

    #[inline(always)]
    pub(super) fn frame(&self) -> PairPose<T> {
        PairPose::of(self.a, self.b)
    }
}

/// The distance between the shapes if it is positive and at most `limit`. Otherwise a number on the
/// same side of that range.
#[inline(always)]
pub(crate) fn distance<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    limit: T,
    cache: &mut PairCache<T>,
) -> T {
    let pair = Ordered::new(a, b);
    let frame = pair.frame();
    let far = frame.radii() + limit;
    let cores = match pair.route() {
        // To tell only whether shapes touch, the sign of the difference of squares will do.
        Route::Points if limit == T::ZERO => return frame.offset().length_squared() - far * far,
        Route::Points => frame.offset().length(),
        Route::SegmentPoint(rod) => points::segment(rod, frame.origin_b()).distance,
        Route::RectanglePoint(half) if limit == T::ZERO => {
            return points::beyond_rectangle(half, frame.origin_b()).length_squared() - far * far;
        }
        Route::RectanglePoint(half) => points::beyond_rectangle(half, frame.origin_b()).length(),
        Route::PolygonPoint(polygon) => sat::point(polygon, frame.origin_b()).distance,
        Route::Segments(a, b) => segments::distance(a, b, frame.b_in_a()),
        Route::Rectangles(a, b) => boxes::distance(a, b, frame.b_in_a(), far),
        Route::Polygons(a, b) => sat::distance(a, b, frame.b_in_a(), far, cache),
        Route::SmallCores => small_distance(*pair.a, *pair.b, far, cache),
        Route::LargePolygons => large::distance(&{ *pair.a }, &{ *pair.b }, far, cache),
        Route::General => general::distance(*pair.a, *pair.b, limit, cache),
    };
    cores - frame.radii()
}

/// The closest or deepest points, unless the shapes are more than `margin` apart.
#[inline(always)]
pub(crate) fn witness<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Found<Witness<T>>> {
    let pair = Ordered::new(a, b);
    let frame = pair.frame();
    let found = match pair.route() {
        Route::Segments(a, b) => Found::exact(solo::segments_witness(&a, &b, &frame)),
        Route::LargePolygons => {
            Found::exact(frame.witness(large::closest(&{ *pair.a }, &{ *pair.b }, cache)))
        }
        Route::General => {
            general::closest(*pair.a, *pair.b, margin, cache).map(|closest| frame.witness(closest))
        }
        _ => Found::exact(match pair.points(margin.vmin(T::GREATEST), cache)? {
            Points::One(witness) => witness,
            Points::Two(patch) => patch.value.deepest(),
        }),
    };
    (found.value.separation <= margin)
        .then(|| found.map(|witness| witness.swapped_if(pair.is_swapped)))
}

/// The contact points of a pair. Some or all may be beyond the margin.
#[derive(Clone, Copy)]
pub(crate) enum Points<T> {
    One(Witness<T>),
    Two(Found<Patch<T>>),
}

impl<T: Real> Points<T> {
    pub(crate) fn into_patch(self) -> Found<Patch<T>> {
        match self {
            Self::One(witness) => Found::exact(Patch::single(witness)),
            Self::Two(patch) => patch,
        }
    }
}

/// The contact points; perhaps `None` if the shapes are more than `margin` apart.
#[inline(always)]
pub(crate) fn points<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Points<T>> {
    let pair = Ordered::new(a, b);
    Some(match pair.points(margin, cache)? {
        Points::One(witness) => Points::One(witness.swapped_if(pair.is_swapped)),
        Points::Two(patch) if pair.is_swapped => {
            Points::Two(patch.map(|patch| patch.swapped_if(true)))
        }
        points => points,
    })
}

impl<T: Real> Ordered<'_, '_, T> {
    /// What is called out of line gets copies of the shapes. Lending them would keep them in
    /// memory on every path, which doubles the cost of the cheap ones.
    #[inline(always)]
    fn points(&self, margin: T, cache: &mut PairCache<T>) -> Option<Points<T>> {
        let frame = self.frame();
        let one = |closest| Some(Points::One(frame.witness_of_point(closest)));
        let patch = match self.route() {
            Route::Points => return Some(Points::One(points::circles(&frame))),
            Route::SegmentPoint(rod) => return one(points::segment(rod, frame.origin_b())),
            Route::RectanglePoint(half) => return one(points::rectangle(half, frame.origin_b())),
            Route::PolygonPoint(polygon) => return one(sat::point(polygon, frame.origin_b())),
            Route::Segments(a, b) => solo::segments_patch(&a, &b, &self.frame(), margin),
            Route::Rectangles(a, b) => solo::boxes_patch(a, b, &self.frame(), margin),
            Route::Polygons(a, b) => sat::patch(a, b, &self.frame(), margin, cache),
            Route::SmallCores => small_patch(*self.a, *self.b, margin, cache),
            Route::LargePolygons => large::patch(&{ *self.a }, &{ *self.b }, margin, cache),
            Route::General => {
                return general::patch(*self.a, *self.b, margin, cache).map(Points::Two);
            }
        };
        patch.map(|patch| Points::Two(Found::exact(patch)))
    }
}

#[inline(never)]
fn small_distance<T: Real>(a: Convex<T>, b: Convex<T>, far: T, cache: &mut PairCache<T>) -> T {
    sat::distance(
        a.kind.as_small(&mut None),
        b.kind.as_small(&mut None),
        a.pose.inv_mul(b.pose),
        far,
        cache,
    )
}

#[inline(never)]
fn small_patch<T: Real>(
    a: Convex<T>,
    b: Convex<T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Patch<T>> {
    sat::patch(
        a.kind.as_small(&mut None),
        b.kind.as_small(&mut None),
        &PairPose::of(&a, &b),
        margin,
        cache,
    )
}

/// [`witness`] at any distance, out of line: for searches that ask again and again.
#[inline(never)]
pub(crate) fn nearest<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    cache: &mut PairCache<T>,
) -> Found<Witness<T>> {
    witness(a, b, T::INFINITY, cache).expect("no distance exceeds an infinite margin")
}
