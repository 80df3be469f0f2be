//! The convex pieces of the colliders near a move: whole convex colliders, and the edges and curves
//! of concave ones.

use core::cell::Cell;
use core::mem::ManuallyDrop;

use smallvec::SmallVec;

use super::gap::{Gap, Pairing};
use super::{Mover, Touch};
use crate::bvh::Probe;

use crate::convex::Convex;
use crate::math::tolerance::{self, roundings};
use crate::math::{Aabb, Ray, Real, Transform, Vec2};

use crate::shape::{Backing, BoundaryEdge, Concave, ShapeRef};
use crate::world::collider::ColliderData;
use crate::world::handle::ColliderHandle;

/// The most pieces that are kept for a move. Among more, each cast searches the world by itself.
const MAX_KEPT: usize = 24;

/// A convex piece of a collider, in the mover's frame.
#[derive(Clone)]
pub(super) struct Piece<'w, T: Real> {
    pub(super) convex: Convex<'w, T>,
    bounds: Aabb<T>,
    pub(super) collider: ColliderHandle,
    pub(super) data: &'w ColliderData<T>,
    part: u32,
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

    pub(super) fn touch(&self, Gap { distance, normal, point, room, .. }: Gap<T>) -> Touch<'w, T> {
        let Self { collider, part, convex: surface, .. } = *self;
        let is_one_way = self.is_one_way();
        Touch {
            collider,
            part,
            surface,
            is_one_way,
            point,
            normal,
            gap: distance,
            room,
            time: T::ZERO,
        }
    }
}

/// The pieces that were gathered for a move. A mover borrows this, as it is too large to move about.
pub(in crate::world) struct Nearby<'w, T: Real> {
    /// A region whose pieces are all here.
    region: Option<Aabb<T>>,
    /// It never grows onto the heap, so there is nothing to drop.
    pieces: ManuallyDrop<SmallVec<[Piece<'w, T>; MAX_KEPT]>>,
    /// Whether the shape's centre was inside a concave collider, where no piece need touch it.
    pub(super) is_buried: bool,
}

impl<T: Real> Nearby<'_, T> {
    #[inline]
    pub(in crate::world) fn new() -> Self {
        Self { region: None, pieces: ManuallyDrop::new(SmallVec::new()), is_buried: false }
    }
}

/// Sees a collider.
pub(in crate::world) type ColliderVisitor<'v, 'w, T> =
    dyn FnMut(ColliderHandle, &'w ColliderData<T>) + 'v;

impl<'w, T: Real> Mover<'w, T> {
    /// The box that the shape passes through from one position to another.
    pub(in crate::world) fn swept_bounds(&self, from: Vec2<T>, to: Vec2<T>) -> Aabb<T> {
        self.bounds.swept(from, to)
    }

    /// Visits the colliders that may reach into a region, sensors too if they do not stop the shape.
    pub(in crate::world) fn each_collider(
        &self,
        region: &Aabb<T>,
        visit: &mut ColliderVisitor<'_, 'w, T>,
    ) {
        let region = region.shifted(self.origin);
        self.world.each_near_sensing(&region.grown(self.tolerance), self.rules.is_character, visit);
    }

    pub(super) fn is_obstacle(&self, data: &ColliderData<T>) -> bool {
        !(data.is_sensor && self.rules.is_character)
    }

    /// Keeps the pieces in a region. `seen` gets each collider within `watch` of that.
    pub(in crate::world) fn gather(
        &mut self,
        region: Aabb<T>,
        watch: T,
        seen: &mut ColliderVisitor<'_, 'w, T>,
    ) {
        let (world, center) = (self.world, self.position + self.center());
        let (mut scale, mut is_complete) = (T::ZERO, true);
        let (origin, is_character, nearby) =
            (self.origin, self.rules.is_character, &mut *self.nearby);
        let watched = region.shifted(origin).grown(watch + self.tolerance);
        world.each_near_sensing(&watched, is_character, &mut |collider, data| {
            seen(collider, data);
            if data.is_sensor && is_character {
                return;
            }
            let shape = data.placed().0.moved_to(data.pose.0.shifted(-origin));
            if let ShapeRef::Concave(Concave { solid, pose }) = &shape {
                nearby.is_buried |= solid.contains(pose.inv_apply(center));
            }
            pieces_of(collider, data, &shape, &Probe::Near(region), &mut |piece| {
                is_complete &= nearby.pieces.len() < MAX_KEPT;
                if is_complete {
                    if piece.convex.kind.is_bounded() {
                        scale = scale.vmax(piece.bounds.scale());
                    }
                    nearby.pieces.push(piece);
                }
                is_complete
            });
        });
        nearby.region = is_complete.then_some(region);
        self.allow_for(scale);
    }

    /// Visits the pairings that may come within `margin` on a straight move. If `is_point`, a point
    /// moves in place of the shape.
    #[inline]
    pub(super) fn each_pairing(
        &self,
        is_point: bool,
        [from, to]: [Vec2<T>; 2],
        margin: T,
        mut visit: impl FnMut(&Pairing<'_, 'w, T>),
    ) {
        let bounds = if is_point { Aabb::around(Vec2::ZERO) } else { self.bounds }.grown(margin);
        let region = bounds.swept(from, to);
        let is_kept = self.nearby.region.is_some_and(|kept| kept.contains(&region));
        match &self.whole {
            Some(own) if is_kept && !is_point => {
                for piece in self.nearby.pieces.iter().filter(|it| it.bounds.intersects(&region)) {
                    visit(&Pairing { piece, own, mover: Some(self) });
                }
            }
            _ => self.search_pairings(is_point, [from, to], bounds, &mut visit),
        }
    }

    /// The same for any shape and any move. `bounds` hold the margin around the mover at the origin.
    #[inline(never)]
    fn search_pairings(
        &self,
        is_point: bool,
        [from, to]: [Vec2<T>; 2],
        bounds: Aabb<T>,
        visit: &mut dyn FnMut(&Pairing<'_, 'w, T>),
    ) {
        let region = bounds.swept(from, to);
        let mut pair_up = |piece: &Piece<'w, T>| match (self.shape, &self.whole) {
            (ShapeRef::Concave(shape), _) => {
                let Aabb { min, max } = piece.bounds.grown(self.reach() + self.girth);
                let min = (min - from.vmax(to)).vmax(bounds.min);
                let max = (max - from.vmin(to)).vmin(bounds.max);
                search_solid(shape, &Probe::Near(Aabb { min, max }), &mut |own, _, _| {
                    let own = &own.grown(self.girth);
                    visit(&Pairing { piece, own, mover: None });
                    true
                });
            }
            (_, Some(own)) if !is_point => visit(&Pairing { piece, own, mover: Some(self) }),
            _ => visit(&Pairing { piece, own: &Convex::point(Vec2::ZERO), mover: None }),
        };
        if self.nearby.region.is_some_and(|kept| kept.contains(&region)) {
            let near = self.nearby.pieces.iter().filter(|piece| piece.bounds.intersects(&region));
            return near.for_each(pair_up);
        }
        let ray = Ray::unchecked(bounds.middle() + from, to - from);
        let path = Probe::Path { ray, half_size: bounds.half_size() };
        self.each_collider(&region, &mut |collider, data| {
            if self.is_obstacle(data) {
                let shape = self.localized(data.placed()).0;
                pieces_of(collider, data, &shape, &path, &mut |piece| {
                    pair_up(&piece);
                    true
                });
            }
        });
    }
}

/// The limit of a search that takes in a region, or a path up to a time of 1.
fn limit_of<T: Real>(probe: &Probe<T>) -> T {
    if matches!(probe, Probe::Near(_)) { T::ZERO } else { T::ONE }
}

/// Visits the pieces of a collider that a probe may touch, until `visit` answers false.
#[inline]
fn pieces_of<'w, T: Real>(
    collider: ColliderHandle,
    data: &'w ColliderData<T>,
    shape: &ShapeRef<'w, T>,
    probe: &Probe<T>,
    visit: &mut impl FnMut(Piece<'w, T>) -> bool,
) {
    let region = probe.region(limit_of(probe));
    let mut offer = |convex: Convex<'w, T>, bounds: Aabb<T>, part, edge| {
        !bounds.intersects(&region)
            || visit(Piece { convex, bounds, collider, data, part, edge, known: Cell::new(None) })
    };
    match *shape {
        ShapeRef::Convex(convex) => _ = offer(convex, convex.aabb(), 0, None),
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

/// Sees a piece of a boundary with its part and its edge, and answers whether to go on.
type PieceVisitor<'v, 'w, T> = dyn FnMut(Convex<'w, T>, u32, Option<BoundaryEdge<T>>) -> bool + 'v;

/// Visits the edges and curves that a probe may touch. All are in the frame of the shape's pose.
fn search_solid<'w, T: Real>(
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
    let go_on = |goes_on: bool, limit: T| if goes_on { limit } else { -T::INFINITY };
    let limit = solid.search(&local, limit_of(probe), &mut |edge, limit| {
        if edge.backing == Backing::Curved {
            return limit;
        }
        let edge = edge.transformed(pose);
        go_on(visit(edge.as_convex(), edge.part, Some(edge)), limit)
    });
    solid.search_curves(&local, limit, &mut |curve, part, limit| {
        go_on(visit(curve.moved_to(pose.mul(curve.pose)), part, None), limit)
    });
}
