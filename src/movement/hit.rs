//! Where a moving shape meets a collider.

use core::cmp::Ordering;

use nalgebra::{Point2, Vector2};
use smallvec::SmallVec;

use crate::convex::{Convex, Edge, Kind};
use crate::math::{Real, Vec2};
use crate::world::ColliderHandle;

/// The sine of the angle within which a contact's normal is that of a flat side. It exceeds the error of
/// a smooth shape's normal in `f32`.
const FLAT: f64 = 1e-3;

/// The hits that a cast or a push looks at. Two surfaces hold a shape in the plane, and the rest are for seams.
const NEAREST: usize = 8;

/// A surface that a [`Slide`](crate::world::Slide) or a character met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlideHit<T: Real> {
    /// The collider.
    pub collider: ColliderHandle,
    /// Which part of it; 0 if it is convex.
    pub part: u32,
    /// A point on its surface, in the world.
    pub point: Point2<T>,
    /// Its outward unit normal there: that of a floor points up.
    pub normal: Vector2<T>,
}

/// The same in the mover's frame, with the convex piece of the collider that is met.
#[derive(Clone, Copy)]
pub(super) struct SurfaceHit<'w, T: Real> {
    pub(super) collider: ColliderHandle,
    pub(super) part: u32,
    pub(super) surface: Convex<'w, T>,
    pub(super) is_one_way: bool,
    /// On the surface.
    pub(super) point: Vec2<T>,
    /// The surface's outward normal.
    pub(super) normal: Vec2<T>,
    /// How far the shape is in front of the plane through the point.
    pub(super) gap: T,
    /// How far the shape is known to be able to move along the surface, either way, and stay over the
    /// same flat side. It may be zero or less.
    pub(super) room: T,
    /// The fraction of a cast that is free.
    pub(super) time: T,
}

impl<T: Real> SurfaceHit<'_, T> {
    /// The flat side of the surface that is touched; `None` at a corner or on a curve.
    #[inline]
    pub(super) fn face(&self) -> Option<Edge<T>> {
        face(&self.surface, self.normal)
    }

    /// How far the surface reaches from the origin along a unit direction.
    pub(super) fn top(&self, direction: Vec2<T>) -> T {
        self.surface.extent(direction) + direction.dot(self.surface.pose.translation)
    }

    /// Whether this counts rather than `other`, which is as near.
    ///
    /// At a seam, the corner of one piece is as near as the face of the next. The face wins, since
    /// the corner's neighbour stands out from the plane at the corner.
    pub(super) fn outranks(&self, other: &Self, tolerance: T) -> bool {
        let protrusion = |plane: &Self, piece: &Self| {
            (piece.top(plane.normal) - plane.normal.dot(plane.point)).vmax(tolerance)
        };
        let rank =
            |own: &Self, other: &Self| (protrusion(own, other), own.face().is_none(), own.key());
        rank(self, other) < rank(other, self)
    }

    fn key(&self) -> (ColliderHandle, u32, [T; 4]) {
        (self.collider, self.part, [self.point.x, self.point.y, self.normal.x, self.normal.y])
    }
}

/// A place on a collider's surface, in the mover's frame.
#[derive(Clone, Copy)]
pub(super) struct Spot<T> {
    pub(super) collider: ColliderHandle,
    pub(super) part: u32,
    pub(super) point: Vec2<T>,
    pub(super) normal: Vec2<T>,
}

impl<T: Real> Spot<T> {
    pub(super) fn of(&SurfaceHit { collider, part, point, normal, .. }: &SurfaceHit<T>) -> Self {
        Self { collider, part, point, normal }
    }

    /// Whether the shape overlaps the same collider by a contact that faces the other way.
    pub(super) fn faces_against(&self, hit: &SurfaceHit<T>) -> bool {
        self.collider == hit.collider && hit.gap < T::ZERO && self.normal.dot(hit.normal) < -T::HALF
    }

    pub(super) fn height_of(&self, point: Vec2<T>) -> T {
        self.normal.dot(point - self.point)
    }
}

/// A hit, and how near it is by some measure.
#[derive(Clone, Copy)]
pub(super) struct Ranked<'w, T: Real> {
    pub(super) rank: T,
    pub(super) hit: SurfaceHit<'w, T>,
}

/// The nearest few hits, in an order that does not depend on that of the search.
pub(super) struct Nearest<'w, T: Real>(SmallVec<[Ranked<'w, T>; NEAREST]>);

impl<'w, T: Real> Nearest<'w, T> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(SmallVec::new())
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, rank: T, hit: &SurfaceHit<'w, T>) {
        match self.0.is_empty() {
            true => self.0.push(Ranked { rank, hit: *hit }),
            false => self.insert(rank, hit),
        }
    }

    #[inline(never)]
    fn insert(&mut self, rank: T, hit: &SurfaceHit<'w, T>) {
        let is_nearer = |old: &&Ranked<T>| {
            (old.rank, old.hit.key()).partial_cmp(&(rank, hit.key())) != Some(Ordering::Greater)
        };
        let place = self.0.iter().take_while(is_nearer).count();
        if place < NEAREST {
            self.0.truncate(NEAREST - 1);
            self.0.insert(place, Ranked { rank, hit: *hit });
        }
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(&SurfaceHit<'w, T>) -> bool) {
        self.0.retain(|it| keeps(&it.hit));
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &SurfaceHit<'w, T>> {
        self.0.iter().map(|it| &it.hit)
    }

    /// The hit that counts, of those whose ranks are at most `tied`.
    #[inline]
    pub(super) fn best(&self, tied: T, tolerance: T) -> Option<&SurfaceHit<'w, T>> {
        let hits = self.0.iter().take_while(|it| it.rank <= tied).map(|it| &it.hit);
        hits.reduce(|best, next| if next.outranks(best, tolerance) { next } else { best })
    }
}

/// The side of a surface whose normal is nearest to this one, if it has sides.
#[inline]
pub(super) fn flattest<T: Real>(surface: &Convex<T>, normal: Vec2<T>) -> Option<Edge<T>> {
    let Convex { kind, pose, .. } = surface;
    let local = pose.rotation.inv_apply(normal);
    let edge = match kind {
        Kind::Segment(edge) => edge.facing(local),
        Kind::HalfPlane(own) => Edge::at(Vec2::ZERO, *own),
        _ => kind.edge_facing(local)?.edge,
    };
    Some(edge.transformed(*pose))
}

/// The side that has this normal.
#[inline(never)]
pub(super) fn face<T: Real>(surface: &Convex<T>, normal: Vec2<T>) -> Option<Edge<T>> {
    flattest(surface, normal).filter(|edge| edge.normal.cross(normal).vabs() <= T::of(FLAT))
}
