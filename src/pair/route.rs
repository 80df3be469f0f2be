//! The one table that picks a path for each pair of convex shapes.
//!
//! GJK and EPA answer every pair. A fast path is listed only where it is much faster than they are.

use super::{general, small};
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::contact::{PairPose, RawManifold, Witness};
use crate::convex::{Convex, Edge, Kind, SmallPolygon};
use crate::fast::{boxes, points, splat};
use crate::math::{Real, Vec2, check};

compile_once!(distance::<T>, witness::<T>, manifold::<T>);

/// The path that answers a pair. It is laid out as [`Kind`] is, so that payloads are copied whole.
#[derive(Clone, Copy)]
#[repr(u64)]
pub(crate) enum Route<'a, T: Real> {
    /// Closed forms, for a point or a circle against a core of each kind.
    Points,
    SegmentPoint(Edge<T>),
    RectanglePoint(Vec2<T>),
    PolygonPoint(&'a SmallPolygon<T>),
    /// Closed forms, for two of a kind.
    Segments(Edge<T>, Edge<T>),
    Rectangles(Vec2<T>, Vec2<T>),
    /// SAT, for two polygons of up to eight vertices.
    Polygons(&'a SmallPolygon<T>, &'a SmallPolygon<T>),
    /// The same, once a box, a segment or borrowed vertices are laid out in lanes.
    SmallCores,
    /// GJK and EPA, or one support point against a half-plane.
    General,
}

/// A pair in the order that its path is written for: a half-plane first, a point last.
pub(crate) struct Ordered<'p, 'a, T: Real> {
    pub(crate) a: &'p Convex<'a, T>,
    pub(crate) b: &'p Convex<'a, T>,
    /// Whether that is the opposite of the caller's order.
    pub(crate) is_swapped: bool,
}

impl<'p, 'a, T: Real> Ordered<'p, 'a, T> {
    #[inline(always)]
    pub(crate) fn new(a: &'p Convex<'a, T>, b: &'p Convex<'a, T>) -> Self {
        match (&a.kind, &b.kind) {
            (Kind::Point, Kind::Point) | (Kind::HalfPlane(_), _) => {
                Self { a, b, is_swapped: false }
            }
            (Kind::Point, _) | (_, Kind::HalfPlane(_)) => Self { a: b, b: a, is_swapped: true },
            _ => Self { a, b, is_swapped: false },
        }
    }

    #[inline(always)]
    pub(crate) fn route(&self) -> Route<'a, T> {
        match (self.a.kind, self.b.kind) {
            (Kind::Point, _) => Route::Points,
            (Kind::Segment(segment), Kind::Point) => Route::SegmentPoint(segment),
            (Kind::Rectangle(half), Kind::Point) => Route::RectanglePoint(half),
            (Kind::Polygon(polygon), Kind::Point) if polygon.is_small() => {
                Route::PolygonPoint(&polygon.small)
            }
            (_, Kind::Point) => Route::General,
            (Kind::Segment(a), Kind::Segment(b)) => Route::Segments(a, b),
            (Kind::Rectangle(a), Kind::Rectangle(b)) => Route::Rectangles(a, b),
            (Kind::Polygon(a), Kind::Polygon(b)) if a.is_small() && b.is_small() => {
                Route::Polygons(&a.small, &b.small)
            }
            (a, b) if a.is_small() && b.is_small() => Route::SmallCores,
            _ => Route::General,
        }
    }

    #[inline(always)]
    pub(crate) fn pose(&self) -> PairPose<T> {
        PairPose::of(self.a, self.b)
    }
}

/// The queries, for a caller that inlines them. If it knows the kinds of shape, all that is left is
/// one call into the library, or a few operations that are cheaper than a call.
///
/// The general path gets copies of the shapes: a reference would force a stack spill on the other
/// paths too.
impl<T: Real> Ordered<'_, '_, T> {
    /// See [`distance`].
    #[inline(always)]
    pub(crate) fn distance(&self, limit: T, cache: &mut PairCache<T>) -> T {
        let pose = self.pose();
        let (radii, far) = (pose.radii(), pose.radii() + limit);
        // To tell only whether shapes touch, the sign of the difference of squares will do.
        let of_gap = |gap: Vec2<T>| match limit == T::ZERO {
            true => gap.length_squared() - radii * radii,
            false => gap.length() - radii,
        };
        match self.route() {
            Route::Points => of_gap(pose.offset()),
            Route::RectanglePoint(half) => of_gap(points::beyond_rectangle(half, pose.origin_b())),
            Route::SegmentPoint(segment) => {
                of_gap(points::beyond_segment(segment, pose.origin_b()))
            }
            Route::PolygonPoint(polygon) => {
                small::polygon_and_point(polygon, &{ pose }).point.separation
            }
            Route::Segments(a, b) => splat::segments_distance(&a, &b, &{ pose }) - radii,
            Route::Rectangles(a, b) if far == T::ZERO => boxes::separation(a, b, &{ pose }),
            Route::Rectangles(a, b) => boxes::distance(a, b, &{ pose }) - radii,
            // From the second query on, GJK's cache is quicker than any search from cold.
            Route::Polygons(..) if limit == T::INFINITY && cache.is_reused() => {
                general::distance(&{ *self.a }, &{ *self.b }, limit, cache)
            }
            Route::Polygons(a, b) => small::distance(a, b, &{ pose }, far) - radii,
            Route::SmallCores => small::distance_of_cores(&{ *self.a }, &{ *self.b }, far) - radii,
            Route::General => general::distance(&{ *self.a }, &{ *self.b }, limit, cache),
        }
    }

    /// See [`witness`].
    #[inline(always)]
    pub(crate) fn witness(&self, margin: T, cache: &mut PairCache<T>) -> Witness<T> {
        let pose = self.pose();
        let witness = match self.route() {
            Route::Points => points::circles(&pose),
            Route::RectanglePoint(half) => {
                pose.witness_of_point(points::rectangle(half, pose.origin_b()))
            }
            Route::SegmentPoint(segment) => small::segment_and_point(&segment, &{ pose }),
            Route::PolygonPoint(polygon) => small::polygon_and_point(polygon, &{ pose }),
            Route::Segments(a, b) => splat::segments_witness(&a, &b, &{ pose }),
            Route::Rectangles(..) | Route::Polygons(..) | Route::SmallCores => {
                self.manifold(check::finite_allowance(margin), cache).deepest()
            }
            Route::General => general::witness(&{ *self.a }, &{ *self.b }, margin, cache),
        };
        if self.is_swapped { witness.swapped_if(true) } else { witness }
    }

    /// Whether there is never more than one contact point, so that [`Ordered::witness`] will do.
    #[inline(always)]
    pub(crate) fn has_one_point(&self) -> bool {
        matches!(self.b.kind, Kind::Point)
    }

    /// See [`manifold`]. A pair that [`has_one_point`](Self::has_one_point) takes the general path.
    #[inline(always)]
    pub(crate) fn manifold(&self, margin: T, cache: &mut PairCache<T>) -> RawManifold<T> {
        let (pose, cached) = (self.pose(), &mut cache.reference);
        match self.route() {
            Route::Segments(a, b) => splat::segments_manifold(&a, &b, &pose, margin),
            Route::Rectangles(a, b) => small::boxes_manifold(a, b, &pose, margin),
            Route::Polygons(a, b) => small::manifold(a, b, &pose, margin, cached),
            Route::SmallCores => {
                small::manifold_of_cores(&{ *self.a }, &{ *self.b }, margin, cached)
            }
            _ if self.is_swapped => {
                general::manifold(&{ *self.a }, &{ *self.b }, margin, cache).swapped_if(true)
            }
            _ => general::manifold(&{ *self.a }, &{ *self.b }, margin, cache),
        }
    }
}

/// The distance between the shapes if it is positive and at most `limit`. Otherwise a number on the
/// same side of that range.
#[inline(never)]
pub(crate) fn distance<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    limit: T,
    cache: &mut PairCache<T>,
) -> T {
    Ordered::new(a, b).distance(limit, cache)
}

/// The closest or deepest points. If they are more than `margin` apart, only that is certain.
#[inline(never)]
pub(crate) fn witness<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Witness<T> {
    Ordered::new(a, b).witness(margin, cache)
}

/// [`witness`] at any distance.
#[inline]
pub(crate) fn nearest<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    cache: &mut PairCache<T>,
) -> Witness<T> {
    witness(a, b, T::INFINITY, cache)
}

/// The contact points. `margin` must be finite.
#[inline(never)]
pub(crate) fn manifold<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> RawManifold<T> {
    let pair = Ordered::new(a, b);
    match pair.has_one_point() {
        true => RawManifold::of_one(witness(a, b, margin, cache)),
        false => pair.manifold(margin, cache),
    }
}
