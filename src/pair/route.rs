//! The one table that picks a path for each pair of convex shapes.
//!
//! GJK and EPA answer every pair. A fast path is listed only where it is much faster than they are.

use super::general;
use crate::cache::{CachedEdge, PairCache};
use crate::compiled::compile_once;
use crate::contact::{PairPose, RawManifold, Witness};
use crate::convex::{Convex, Edge, Kind, SmallPolygon};
use crate::fast::{boxes, points, sat, segments, splat};
use crate::gjk::Gjk;
use crate::math::{Real, Vec2, check, tolerance};

compile_once!(routed_distance::<T>, routed_witness::<T>, routed_manifold::<T>);

/// The path that answers a pair.
#[derive(Clone, Copy)]
pub(crate) enum Route<'p, T: Real> {
    /// Closed forms, for a point or a circle against a core of each kind.
    Points,
    SegmentPoint(&'p Edge<T>),
    RectanglePoint(&'p Vec2<T>),
    PolygonPoint(&'p SmallPolygon<T>),
    /// Closed forms, for two of a kind.
    Segments(&'p Edge<T>, &'p Edge<T>),
    Rectangles(&'p Vec2<T>, &'p Vec2<T>),
    /// SAT, for any other two cores of up to eight vertices.
    SmallPolygons,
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
    pub(crate) fn route(&self) -> Route<'p, T> {
        match (&self.a.kind, &self.b.kind) {
            (Kind::Point, _) => Route::Points,
            (Kind::Segment(segment), Kind::Point) => Route::SegmentPoint(segment),
            (Kind::Rectangle(half), Kind::Point) => Route::RectanglePoint(half),
            (Kind::Polygon(polygon), Kind::Point) if polygon.is_small() => {
                Route::PolygonPoint(&polygon.small)
            }
            (_, Kind::Point) => Route::General,
            (Kind::Segment(a), Kind::Segment(b)) => Route::Segments(a, b),
            (Kind::Rectangle(a), Kind::Rectangle(b)) => Route::Rectangles(a, b),
            (a, b) if a.is_small() && b.is_small() => Route::SmallPolygons,
            _ => Route::General,
        }
    }

    #[inline(always)]
    pub(crate) fn pose(&self) -> PairPose<T> {
        PairPose::of(self.a, self.b)
    }
}

// The three queries each do inline what is cheaper than a call, and call the library for the rest.
// They lend it copies of the shapes: a reference would force a stack spill on the cheap paths too.

/// The distance between the shapes if it is positive and at most `limit`. Otherwise a number on the
/// same side of that range.
#[inline(always)]
pub(crate) fn distance<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    limit: T,
    cache: &mut PairCache<T>,
) -> T {
    let gap = match (&a.kind, &b.kind) {
        (Kind::Point, Kind::Point) => b.pose.translation - a.pose.translation,
        (Kind::Rectangle(half), Kind::Point) => {
            points::beyond_rectangle(*half, a.pose.inv_apply(b.pose.translation))
        }
        (Kind::Point, Kind::Rectangle(half)) => {
            points::beyond_rectangle(*half, b.pose.inv_apply(a.pose.translation))
        }
        _ => return routed_distance(&{ *a }, &{ *b }, limit, cache),
    };
    let radii = a.radius + b.radius;
    // To tell only whether the shapes touch, the sign of the difference of squares will do.
    if limit == T::ZERO { gap.length_squared() - radii * radii } else { gap.length() - radii }
}

/// The closest or deepest points. If they are more than `margin` apart, only that is certain.
#[inline(always)]
pub(crate) fn witness<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Witness<T> {
    match (&a.kind, &b.kind) {
        (Kind::Point, Kind::Point) => points::circles(&PairPose::of(a, b)),
        _ => routed_witness(&{ *a }, &{ *b }, margin, cache),
    }
}

/// [`witness`] at any distance.
#[inline]
pub(crate) fn nearest<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    cache: &mut PairCache<T>,
) -> Witness<T> {
    routed_witness(a, b, T::INFINITY, cache)
}

/// The contact points. `margin` must be finite.
#[inline(always)]
pub(crate) fn manifold<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> RawManifold<T> {
    routed_manifold(&{ *a }, &{ *b }, margin, cache)
}

#[inline(never)]
fn routed_distance<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    limit: T,
    cache: &mut PairCache<T>,
) -> T {
    let pair = Ordered::new(a, b);
    let pose = pair.pose();
    let between_cores = match pair.route() {
        Route::Segments(a, b) => segments::distance(*a, *b, pose.b_in_a()),
        Route::Rectangles(a, b) => boxes::distance(*a, *b, pose.b_in_a(), pose.radii() + limit),
        Route::SmallPolygons => return small_distance(a, b, limit, cache),
        Route::General => return general::distance(pair.a, pair.b, limit, cache),
        _ => return routed_witness(a, b, limit, cache).point.separation,
    };
    between_cores - pose.radii()
}

/// GJK measures a distance sooner than SAT and clipping do, but SAT is quicker at telling whether
/// shapes are within a limit.
#[inline(never)]
fn small_distance<T: Real>(a: &Convex<T>, b: &Convex<T>, limit: T, cache: &mut PairCache<T>) -> T {
    let (pose, mut scratch) = (PairPose::of(a, b), (None, None));
    let (a, b) = (a.kind.as_small(&mut scratch.0), b.kind.as_small(&mut scratch.1));
    if cache.simplex_len == 0 && limit < T::INFINITY {
        let separation = sat::max_separation(a, b, pose.b_in_a());
        let scale = a.reach + b.reach + pose.offset().taxicab_length();
        let is_overlap = separation < -tolerance::roundings(tolerance::CERTAIN, scale);
        if is_overlap | (separation > pose.radii() + limit) {
            return separation - pose.radii();
        }
    }
    Gjk::new().proximity_of_cores(a, b, &pose, limit, cache).lower
}

#[inline(never)]
fn routed_witness<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Witness<T> {
    let pair = Ordered::new(a, b);
    let pose = pair.pose();
    let witness = match pair.route() {
        Route::Points => points::circles(&pose),
        Route::SegmentPoint(segment) => {
            pose.witness_of_point(points::segment(*segment, pose.origin_b()))
        }
        Route::RectanglePoint(half) => {
            pose.witness_of_point(points::rectangle(*half, pose.origin_b()))
        }
        Route::PolygonPoint(polygon) => match points::polygon(polygon, pose.origin_b()) {
            Some(closest) => pose.witness_of_point(closest),
            None => general::witness(pair.a, pair.b, margin, &mut PairCache::default()),
        },
        Route::Segments(a, b) => splat::segments_witness(a, b, &pose),
        Route::Rectangles(..) | Route::SmallPolygons => {
            routed_manifold(a, b, check::finite_allowance(margin), cache).deepest()
        }
        Route::General => general::witness(pair.a, pair.b, margin, cache),
    };
    witness.swapped_if(pair.is_swapped)
}

#[inline(never)]
fn routed_manifold<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> RawManifold<T> {
    let pair = Ordered::new(a, b);
    match (pair.route(), &a.kind, &b.kind) {
        (_, Kind::Point, _) | (_, _, Kind::Point) => {
            RawManifold::of_one(routed_witness(a, b, margin, cache))
        }
        (Route::Segments(a, b), ..) => splat::segments_manifold(a, b, &pair.pose(), margin),
        (Route::Rectangles(&half_a, &half_b), ..) => {
            let pose = pair.pose();
            splat::boxes_manifold(half_a, half_b, &pose, margin)
                .unwrap_or_else(|| box_corners(half_a, half_b, &pose, margin))
        }
        (Route::SmallPolygons, a, b) => {
            let mut scratch = (None, None);
            let (a, b) = (a.as_small(&mut scratch.0), b.as_small(&mut scratch.1));
            small_manifold(a, b, &pair.pose(), margin, &mut cache.reference)
        }
        (_, Kind::Polygon(core_a), Kind::Polygon(core_b)) => {
            general::large_manifold([a, b], [core_a, core_b], margin, cache)
        }
        _ => general::manifold(pair.a, pair.b, margin, cache).swapped_if(pair.is_swapped),
    }
}

/// The manifold of two small polygons: by SAT, or by GJK if corners are nearest.
#[inline]
pub(crate) fn small_manifold<T: Real>(
    a: &SmallPolygon<T>,
    b: &SmallPolygon<T>,
    pose: &PairPose<T>,
    margin: T,
    cached: &mut CachedEdge,
) -> RawManifold<T> {
    sat::manifold(a, b, pose, margin, cached)
        .unwrap_or_else(|| general::small_manifold(a, b, pose, margin))
}

/// The manifold of two boxes whose corners are nearest.
#[inline(never)]
pub(crate) fn box_corners<T: Real>(
    half_a: Vec2<T>,
    half_b: Vec2<T>,
    pose: &PairPose<T>,
    margin: T,
) -> RawManifold<T> {
    let (a, b) = (SmallPolygon::of_box(half_a), SmallPolygon::of_box(half_b));
    general::small_manifold(&a, &b, pose, margin)
}
