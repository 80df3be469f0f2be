//! The one table that picks a path for each pair of convex shapes.

use crate::epa::Epa;
use crate::fast::{self, BoxAxes, Facing, Patch, large, points, sat};
use crate::gjk::{Closest, Difference, Frame, Gjk, Goal, PairCache, Status, Witness};
use crate::math::{Real, Vec2, check, tolerance};
use crate::shape::{Convex, Edge, Kind, Rod, SmallPolygon};

/// The path that answers a pair.
#[derive(Clone, Copy)]
pub(super) enum Route<'a, T: Real> {
    Points,
    SegmentPoint(Rod<T>),
    RectanglePoint(Vec2<T>),
    PolygonPoint(&'a SmallPolygon<T>),
    Segments(Rod<T>, Rod<T>),
    Rectangles(Vec2<T>, Vec2<T>),
    SmallPolygons,
    LargePolygons,
    HalfPlane(Vec2<T>),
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
            (&Kind::HalfPlane(normal), _) => Route::HalfPlane(normal),
            _ if a.is_small() && b.is_small() => Route::SmallPolygons,
            _ if is_ring(a) && is_ring(b) => Route::LargePolygons,
            _ => Route::General,
        }
    }

    #[inline(always)]
    pub(super) fn frame(&self) -> Frame<T> {
        Frame::of(self.a, self.b)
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
    let (Ordered { a, b, .. }, frame) = (&pair, pair.frame());
    let far = frame.radii() + limit;
    let cores = match pair.route() {
        Route::Points => frame.offset().length(),
        Route::SegmentPoint(rod) => points::segment(rod, frame.origin_b()).distance,
        Route::RectanglePoint(half) => points::rectangle(half, frame.origin_b()).distance,
        Route::PolygonPoint(polygon) => sat::point(polygon, frame.origin_b()).distance,
        Route::Segments(a, b) => fast::segments(a, b, frame.b_in_a()).closest.distance,
        Route::Rectangles(a, b) => {
            let axes = BoxAxes::new(a, b, frame.b_in_a());
            if (axes.gap() <= T::ZERO) | (axes.gap() > far) {
                axes.gap()
            } else {
                axes.facing().closest.distance
            }
        }
        Route::SmallPolygons => sat::distance(a, b, far, cache),
        Route::LargePolygons => large::distance(a, b, far, cache),
        Route::HalfPlane(normal) => half_plane(normal, a, b).value.distance,
        Route::General => general_distance(a, b, limit, cache),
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
    let found = pair.witness(pair.route(), margin, cache)?;
    (found.value.separation <= margin)
        .then(|| found.map(|witness| witness.swapped_if(pair.is_swapped)))
}

/// The contact points. If none is within `margin`, it is `None` or holds only farther ones.
#[inline(always)]
pub(crate) fn patch<'a, T: Real>(
    a: &Convex<'a, T>,
    b: &Convex<'a, T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Found<Patch<T>>> {
    let pair = Ordered::new(a, b);
    let (Ordered { a, b, is_swapped }, frame) = (&pair, pair.frame());
    let patch = match pair.route() {
        Route::Points => Patch::single(points::circles(&frame)),
        route @ (Route::SegmentPoint(_) | Route::RectanglePoint(_) | Route::PolygonPoint(_)) => {
            Patch::single(pair.witness(route, margin, cache)?.value.swapped_if(*is_swapped))
        }
        Route::Segments(a, b) => fast::segments(a, b, frame.b_in_a()).clip(&frame, margin),
        Route::Rectangles(a, b) => fast::rectangles(a, b, &frame, margin)?,
        Route::SmallPolygons => sat::patch(a, b, margin, cache)?.swapped_if(*is_swapped),
        Route::LargePolygons => large_patch(a, b, margin, cache)?.swapped_if(*is_swapped),
        Route::HalfPlane(_) | Route::General => {
            return general_patch(a, b, margin, cache)
                .map(|found| found.map(|patch| patch.swapped_if(*is_swapped)));
        }
    };
    Some(Found::exact(patch))
}

impl<T: Real> Ordered<'_, '_, T> {
    /// Perhaps `None` if the shapes are more than `margin` apart.
    #[inline(always)]
    fn witness(
        &self,
        route: Route<T>,
        margin: T,
        cache: &mut PairCache<T>,
    ) -> Option<Found<Witness<T>>> {
        let (Self { a, b, .. }, frame) = (self, self.frame());
        let (far, origin) = (frame.radii() + margin, frame.origin_b());
        Some(Found::exact(match route {
            Route::Points => points::circles(&frame),
            Route::SegmentPoint(rod) => frame.witness_of_point(points::segment(rod, origin)),
            Route::RectanglePoint(half) => frame.witness_of_point(points::rectangle(half, origin)),
            Route::PolygonPoint(polygon) => frame.witness_of_point(sat::point(polygon, origin)),
            Route::Segments(a, b) => frame.witness(fast::segments(a, b, frame.b_in_a()).closest),
            Route::Rectangles(a, b) => {
                let axes = BoxAxes::new(a, b, frame.b_in_a());
                frame.witness((axes.gap() <= far).then(|| axes.facing().closest)?)
            }
            Route::SmallPolygons => frame.witness(sat::closest(a, b, far, cache)?),
            Route::LargePolygons => frame.witness(large::closest(a, b, cache)),
            Route::HalfPlane(_) | Route::General => {
                return Some(
                    general_closest(a, b, margin, cache).map(|closest| frame.witness(closest)),
                );
            }
        }))
    }
}

#[inline(never)]
fn large_patch<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Patch<T>> {
    let (facing, frame) = (large::facing(a, b, cache), Frame::of(a, b));
    (facing.closest.distance - frame.radii() <= margin).then(|| facing.clip(&frame, margin))
}

fn half_plane<T: Real>(normal: Vec2<T>, a: &Convex<T>, b: &Convex<T>) -> Found<Closest<T>> {
    let closest = fast::half_plane::closest(normal, &b.kind, a.pose.locate(b.pose));
    let touching = Closest::starting_at(Vec2::ZERO, normal, T::ZERO);
    Found { value: closest.unwrap_or(touching), converged: closest.is_some() }
}

#[inline(never)]
fn general_distance<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    limit: T,
    cache: &mut PairCache<T>,
) -> T {
    let goal = Goal::distance(a.radius + b.radius, limit);
    Gjk::new().search(&mut Difference::new(a, b, cache), goal, cache).lower
}

#[inline(never)]
fn general_closest<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Found<Closest<T>> {
    if let Kind::HalfPlane(normal) = a.kind {
        return half_plane(normal, a, b);
    }
    let estimate = Epa::new().estimate(a, b, margin, cache);
    Found { value: estimate.closest, converged: estimate.status == Status::Converged }
}

#[inline(never)]
fn general_patch<T: Real>(
    a: &Convex<T>,
    b: &Convex<T>,
    margin: T,
    cache: &mut PairCache<T>,
) -> Option<Found<Patch<T>>> {
    let (found, frame) = (general_closest(a, b, margin, cache), Frame::of(a, b));
    if found.value.distance - frame.radii() > margin {
        return None;
    }
    let (closest, b_in_a) = (found.value, frame.b_in_a());
    let scale = closest.on_a.taxicab_length() + b_in_a.translation.taxicab_length();
    let in_b = side_holding(
        &b.kind,
        b_in_a.undo(closest.on_b),
        -b_in_a.rotation.undo(closest.normal),
        scale,
    );
    let b = in_b.map_or(Edge::at(closest.on_b, -closest.normal), |edge| edge.transformed(b_in_a));
    let a = match a.kind {
        Kind::HalfPlane(normal) => b.shadow_on(Edge::at(Vec2::ZERO, normal)),
        kind => side_holding(&kind, closest.on_a, closest.normal, scale)
            .unwrap_or(Edge::at(closest.on_a, closest.normal)),
    };
    Some(found.map(|_| Facing { closest, a, b }.clip(&frame, margin)))
}

/// The core's flat side that faces `normal`, if `point` is on it. All are in the core's frame.
pub(super) fn side_holding<T: Real>(
    kind: &Kind<T>,
    point: Vec2<T>,
    normal: Vec2<T>,
    scale: T,
) -> Option<Edge<T>> {
    let side = kind.support_edge(normal)?;
    let (start, end) = (Vec2::from(side.start), Vec2::from(side.end));
    if !(check::is_plausible(start) && check::is_plausible(end)) {
        return None;
    }
    let rod = Rod::new(start, end);
    let slack = tolerance::roundings(
        tolerance::CERTAIN,
        scale + start.taxicab_length() + end.taxicab_length(),
    );
    let label = Edge::label_of(side.id as usize);
    (points::segment(rod, point).distance <= slack)
        .then(|| Edge { label, ..rod.edge_facing(normal) })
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
