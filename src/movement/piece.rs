//! The convex pieces of a collider: all of a convex one, and the edges and curves of a concave one.

use core::cell::Cell;

use super::gap::Gap;
use super::hit::SurfaceHit;
use crate::bvh::Probe;
use crate::convex::Convex;
use crate::math::tolerance::{self, roundings};
use crate::math::{Aabb, Ray, Real, Transform, Vec2};
use crate::shape::{Backing, BoundaryEdge, Concave, ShapeRef};
use crate::world::{ColliderData, ColliderHandle};

/// It is in the mover's frame.
#[derive(Clone)]
pub(super) struct Piece<'w, T: Real> {
    pub(super) convex: Convex<'w, T>,
    pub(super) bounds: Aabb<T>,
    pub(super) collider: ColliderHandle,
    pub(super) data: &'w ColliderData<T>,
    pub(super) part: u32,
    pub(super) edge: Option<BoundaryEdge<T>>,
    /// The last gap to a convex mover.
    pub(super) known: Cell<Option<Gap<T>>>,
}

impl<'w, T: Real> Piece<'w, T> {
    /// Its edge, if that collides only from the front.
    pub(super) fn one_way_edge(&self) -> Option<&BoundaryEdge<T>> {
        self.edge.as_ref().filter(|edge| edge.backing == Backing::OneWay)
    }

    pub(super) fn is_one_way(&self) -> bool {
        self.data.is_one_way() || self.one_way_edge().is_some()
    }

    /// The direction that a one-way piece is solid toward.
    pub(super) fn front(&self) -> Vec2<T> {
        let of_collider = || self.data.pose.0.rotation.apply(self.data.direction);
        self.one_way_edge().map_or_else(of_collider, |edge| edge.edge.normal)
    }

    pub(super) fn hit(
        &self,
        Gap { distance, normal, point, room, .. }: Gap<T>,
    ) -> SurfaceHit<'w, T> {
        let Self { collider, part, convex: surface, .. } = *self;
        let (is_one_way, gap, time) = (self.is_one_way(), distance, T::ZERO);
        SurfaceHit { collider, part, surface, is_one_way, point, normal, gap, room, time }
    }
}

/// The limit of a search that takes in a region, or a path up to a time of 1.
fn limit_of<T: Real>(probe: &Probe<T>) -> T {
    if matches!(probe, Probe::Near(_)) { T::ZERO } else { T::ONE }
}

/// Visits the pieces of a collider that a probe may touch. `shape` is the collider's, in the mover's frame.
#[inline]
pub(super) fn each_piece<'w, T: Real>(
    collider: ColliderHandle,
    data: &'w ColliderData<T>,
    shape: &ShapeRef<'w, T>,
    probe: &Probe<T>,
    visit: &mut impl FnMut(Piece<'w, T>),
) {
    let region = probe.region(limit_of(probe));
    let mut offer = |convex: Convex<'w, T>, bounds: Aabb<T>, part, edge| {
        if bounds.intersects(&region) {
            visit(Piece { convex, bounds, collider, data, part, edge, known: Cell::new(None) });
        }
    };
    match *shape {
        ShapeRef::Convex(convex) => offer(convex, convex.aabb(), 0, None),
        ShapeRef::Concave(concave) => search_solid(concave, probe, &mut |convex, part, edge| {
            offer(
                convex,
                edge.as_ref().map_or_else(|| convex.aabb(), BoundaryEdge::bounds),
                part,
                edge,
            )
        }),
    }
}

/// Sees a piece of a boundary with its part and its edge.
type PieceVisitor<'v, 'w, T> = dyn FnMut(Convex<'w, T>, u32, Option<BoundaryEdge<T>>) + 'v;

/// Visits the edges and curves that a probe may touch. All are in the frame of the shape's pose.
pub(super) fn search_solid<'w, T: Real>(
    Concave { solid, pose }: Concave<'w, T>,
    probe: &Probe<T>,
    visit: &mut PieceVisitor<'_, 'w, T>,
) {
    let inverse: Transform<T> = pose.inverse();
    let rounding = roundings(tolerance::CULLING, pose.translation.taxicab_length());
    let local = match *probe {
        Probe::Near(region) => Probe::Near(region.transformed(inverse).grown(rounding)),
        Probe::Path { ray, half_size } => Probe::Path {
            ray: Ray::unchecked(inverse.apply(ray.origin), inverse.rotation.apply(ray.direction)),
            half_size: inverse.rotation.half_size_of(half_size) + Vec2::new(rounding, rounding),
        },
    };
    let limit = solid.search(&local, limit_of(probe), &mut |edge, limit| {
        if edge.backing != Backing::Curved {
            let edge = edge.transformed(pose);
            visit(edge.as_convex(), edge.part, Some(edge));
        }
        limit
    });
    solid.search_curves(&local, limit, &mut |curve, part, limit| {
        visit(curve.moved_to(pose.mul(curve.pose)), part, None);
        limit
    });
}
