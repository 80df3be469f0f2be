//! The area that two solids share.
//!
//! Each solid gives the `pieces` of its boundary near the other. Along an axis each piece is a `graph`, and
//! `slabs` integrates between those. It does so along both axes, since an upright edge has no graph.

mod graph;
mod pieces;
mod slabs;

use nalgebra::{Point2, Vector2};

use crate::compiled::compile_once;
use crate::contact::SharedArea;
use crate::convex::{Convex, Kind, Perimeter, SmallPolygon};
use crate::fast::shared_area;
use crate::math::simd::with_simd;
use crate::math::{Aabb, Real, Transform, Vec2, tolerance};
use crate::shape::{Placed, ShapeRef};
use pieces::Pieces;

compile_once!(of_small_polygons::<T>, of_large_polygons::<T>);

/// If both polygons have more vertices than this, clipping each edge by every other is slower than slabs.
const MOST_CLIPPED: usize = 256;

/// The region that two solids share.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap<T: Real> {
    /// Its area, which is positive.
    pub area: T,
    /// Its centroid, in the world.
    pub centroid: Point2<T>,
    /// How the area grows as `b` moves: the derivative by its translation. That for `a` is the opposite.
    pub gradient: Vector2<T>,
    /// How the area grows as `b` turns counter-clockwise about its own origin, for each radian.
    pub angular_gradient: T,
}

/// What two solids share; `None` if that has no area, or is nowhere thicker than rounding.
///
/// Points, segments, chains and one-way tiles have no area. Where a compound's parts overlap, it counts once.
/// Where two edges coincide the area has a kink, and the gradients are the mean of those on its two sides.
/// Two half-planes that overlap share an infinite area, with gradients of zero.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let (water, hull) = (HalfPlane::new([0.0, 1.0])?, Rectangle::new([2.0, 0.5])?);
/// let sunk = query::overlap(water.at(Pose::IDENTITY), hull.at(Pose::new([3.0, 0.25], 0.0)?)).unwrap();
/// assert_eq!((sunk.area, sunk.centroid), (1.0, Point2::new(3.0, -0.125)));
/// assert_eq!(sunk.gradient, Vector2::new(0.0, -4.0));
/// # Ok::<(), Error>(())
/// ```
#[inline]
pub fn overlap<T: Real>(a: Placed<T>, b: Placed<T>) -> Option<Overlap<T>> {
    if let (ShapeRef::Convex(a), ShapeRef::Convex(b)) = (&a.0, &b.0) {
        let (are_sharp, are_small) =
            (a.radius + b.radius == T::ZERO, a.kind.is_small() && b.kind.is_small());
        let shared = match () {
            () if are_sharp && are_small => of_small_polygons(a, b),
            () if are_apart(a, b) => return None,
            () if are_sharp => of_large_polygons(a, b),
            () => None,
        };
        if let Some(shared) = shared {
            return Overlap::new(shared, a.pose);
        }
    }
    of_any(a.0, b.0)
}

impl<T: Real> Overlap<T> {
    #[inline(always)]
    fn new(shared: SharedArea<T>, frame: Transform<T>) -> Option<Self> {
        (shared.area > T::ZERO).then(|| Self {
            area: shared.area,
            centroid: frame.apply(shared.centroid).point(),
            gradient: frame.rotation.apply(shared.gradient).vector(),
            angular_gradient: shared.angular_gradient,
        })
    }
}

#[inline(never)]
fn are_apart<'a, T: Real>(a: &Convex<'a, T>, b: &Convex<'a, T>) -> bool {
    !super::intersects(Placed(ShapeRef::Convex(*a)), Placed(ShapeRef::Convex(*b)))
}

#[inline(never)]
fn of_small_polygons<T: Real>(a: &Convex<T>, b: &Convex<T>) -> Option<SharedArea<T>> {
    let (b_in_a, mut scratch_a, mut scratch_b) = (a.pose.inv_mul(b.pose), None, None);
    let (a, b) = (a.kind.as_small(&mut scratch_a), b.kind.as_small(&mut scratch_b));
    with_simd!(simd => shared_area::of_small::<T, T::Wide<_>>(simd, a, b, b_in_a))
}

/// It is `None` for polygons that the slabs do sooner, too.
#[inline(never)]
fn of_large_polygons<'a, T: Real>(a: &Convex<'a, T>, b: &Convex<'a, T>) -> Option<SharedArea<T>> {
    fn perimeter<'a, T: Real>(
        kind: &'a Kind<T>,
        scratch: &'a mut Option<SmallPolygon<T>>,
    ) -> Option<&'a dyn Perimeter<T>> {
        match *kind {
            Kind::Polygon(polygon) => Some(polygon),
            _ if kind.is_small() => Some(kind.as_small(scratch)),
            _ => None,
        }
    }
    let (b_in_a, mut scratch) = (a.pose.inv_mul(b.pose), (None, None));
    let (of_a, of_b) = (perimeter(&a.kind, &mut scratch.0)?, perimeter(&b.kind, &mut scratch.1)?);
    if of_a.len().min(of_b.len()) > MOST_CLIPPED {
        return None;
    }
    with_simd!(simd => shared_area::of_large::<T, T::Wide<_>>(simd, of_a, of_b, b_in_a))
}

#[inline(never)]
fn of_any<'a, T: Real>(a: ShapeRef<'a, T>, b: ShapeRef<'a, T>) -> Option<Overlap<T>> {
    let is_endless = |it: &ShapeRef<T>| matches!(it, ShapeRef::Convex(it) if !it.kind.is_bounded());
    if is_endless(&a) && is_endless(&b) {
        let contact =
            super::contact(Placed(a), Placed(b), T::ZERO).filter(|it| it.distance < T::ZERO)?;
        let centroid = (Vec2::from(contact.point_a) + contact.point_b.into()) * T::HALF;
        let endless = SharedArea { area: T::INFINITY, centroid, ..SharedArea::NONE };
        return Overlap::new(endless, Transform::IDENTITY);
    }
    // In its own frame, a concave shape has a tight box, and a tile map has few slabs.
    let is_in_b = matches!((a, b), (ShapeRef::Convex(_), ShapeRef::Concave(_)));
    let (still, moved) = if is_in_b { (b, a) } else { (a, b) };
    let (frame, still) = (still.pose(), still.moved_to(Transform::IDENTITY));
    let moved = moved.moved_to(frame.inv_mul(moved.pose()));
    let (a, b) = if is_in_b { (moved, still) } else { (still, moved) };
    let (of_still, of_moved) = (still.aabb(), moved.aabb());
    let window =
        Aabb { min: of_still.min.vmax(of_moved.min), max: of_still.max.vmin(of_moved.max) };
    if window.min.x >= window.max.x || window.min.y >= window.max.y {
        return None;
    }
    let offset = moved.pose().translation.taxicab_length();
    let reach = if is_endless(&moved) { T::ZERO } else { of_moved.scale() };
    let mut pieces = Pieces::around(window, offset + reach);
    pieces.add_both(a, b);
    let rounding = tolerance::roundings(tolerance::FLUSH, T::of(pieces.scale()) + offset).widen();
    let pivot = b.pose().translation.cast();
    let shared = slabs::shared_area(&mut pieces, pivot, rounding);
    Overlap::new(shared.cast(), frame)
}
