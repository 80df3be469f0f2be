//! The colliders near a move. Their pieces are gathered once, for all its casts.

use core::mem::ManuallyDrop;

use smallvec::SmallVec;

use super::body::Body;
use super::pairing::Pairing;
use super::piece::{Piece, each_piece, search_solid};
use crate::bvh::Probe;
use crate::convex::Convex;
use crate::math::rows::each_bit;
use crate::math::{Aabb, Ray, Real, Transform, Vec2};
use crate::shape::{Concave, Placed, ShapeRef};
use crate::world::{ColliderData, ColliderHandle, Search};

/// The most pieces that are kept, on the stack. Among more, each cast searches the world by itself.
const MAX_KEPT: usize = 24;

/// Sees a collider.
pub(super) type ColliderVisitor<'v, 'w, T> = dyn FnMut(ColliderHandle, &'w ColliderData<T>) + 'v;

/// What sensors are to a shape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sensors {
    /// Obstacles, if the query sees them.
    AsFiltered,
    /// They are always seen, and never in the way.
    Sensed,
}

/// A collider, and a move of it.
#[derive(Clone, Copy)]
pub(super) struct Shift<T> {
    pub(super) collider: ColliderHandle,
    pub(super) offset: Vec2<T>,
}

/// A collider, and where it was. The poses that a world keeps are those of its last update, which may be
/// older or newer than a character's last step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neighbour<T> {
    pub(crate) collider: ColliderHandle,
    pub(crate) pose: Transform<T>,
}

/// What moves in a cast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moving {
    Shape,
    /// The shape's position alone, as a ray.
    Point,
}

/// A mover borrows this, as it is too large to move about.
pub(super) struct Obstacles<'w, T: Real> {
    pub(super) world: &'w Search<'w, T>,
    sensors: Sensors,
    /// Colliders that are about to move, and are seen where they will be.
    pub(super) expected: SmallVec<[Shift<T>; 8]>,
    /// A region whose pieces are all here.
    region: Option<Aabb<T>>,
    /// It never grows onto the heap, so there is nothing to drop.
    pieces: ManuallyDrop<SmallVec<[Piece<'w, T>; MAX_KEPT]>>,
    /// Whether the shape's centre may be inside a concave collider, where no piece need touch it.
    pub(super) may_be_buried: bool,
}

impl<'w, T: Real> Obstacles<'w, T> {
    #[inline]
    pub(super) fn new(world: &'w Search<'w, T>, sensors: Sensors) -> Self {
        let (expected, pieces) = (SmallVec::new(), ManuallyDrop::new(SmallVec::new()));
        Self { world, sensors, expected, region: None, pieces, may_be_buried: false }
    }

    /// A collider's shape, in the mover's frame.
    #[inline]
    pub(super) fn placed(
        &self,
        body: &Body<T>,
        collider: ColliderHandle,
        data: &'w ColliderData<T>,
    ) -> Placed<'w, T> {
        let expected = self.expected.iter().find(|it| it.collider == collider);
        let pose = data.pose.0.shifted(-body.origin);
        Placed(data.placed().0.moved_to(expected.map_or(pose, |it| pose.shifted(it.offset))))
    }

    /// Visits the colliders that may reach into a region, sensed sensors too.
    pub(super) fn each_collider(
        &self,
        body: &Body<T>,
        region: &Aabb<T>,
        visit: &mut ColliderVisitor<'_, 'w, T>,
    ) {
        let region = region.shifted(body.origin).grown(body.tolerance);
        self.world.each_near_sensing(&region, self.sensors == Sensors::Sensed, visit);
    }

    pub(super) fn is_obstacle(&self, data: &ColliderData<T>) -> bool {
        !(data.is_sensor && self.sensors == Sensors::Sensed)
    }

    /// Keeps the pieces in a region. `seen` gets each collider within `watch` of that.
    pub(super) fn gather(
        &mut self,
        body: &mut Body<T>,
        region: Aabb<T>,
        watch: T,
        seen: &mut ColliderVisitor<'_, 'w, T>,
    ) {
        let (center, mut scale, mut is_complete) = (body.center(), T::ZERO, true);
        let inner = region.shifted(body.origin).grown(body.tolerance);
        let watched = inner.grown(watch);
        self.world.each_near_sensing(
            &watched,
            self.sensors == Sensors::Sensed,
            &mut |collider, data| {
                seen(collider, data);
                let is_expected = !self.expected.is_empty();
                if !self.is_obstacle(data)
                    || !(is_expected || self.world.may_reach(collider, &inner))
                {
                    return;
                }
                let shape = self.placed(body, collider, data).0;
                if let ShapeRef::Concave(Concave { solid, pose }) = &shape {
                    self.may_be_buried |= solid.contains(pose.inv_apply(center));
                }
                each_piece(collider, data, &shape, &Probe::Near(region), &mut |piece| {
                    if piece.convex.kind.is_bounded() {
                        scale = scale.vmax(piece.bounds.scale());
                    }
                    is_complete &= self.pieces.len() < MAX_KEPT;
                    if is_complete {
                        self.pieces.push(piece);
                    }
                });
            },
        );
        self.region = is_complete.then_some(region);
        body.allow_for(scale);
    }

    /// Visits the pairings that may come within `margin` on a straight move, in no particular order.
    #[inline]
    pub(super) fn each_pairing(
        &self,
        body: &Body<'w, T>,
        moving: Moving,
        [from, to]: [Vec2<T>; 2],
        margin: T,
        mut visit: impl FnMut(&Pairing<'_, 'w, T>),
    ) {
        let is_shape = moving == Moving::Shape;
        let bounds = if is_shape { body.bounds } else { Aabb::around(Vec2::ZERO) }.grown(margin);
        let region = bounds.swept(from, to);
        match &body.whole {
            Some(own) if is_shape && self.region.is_some_and(|kept| kept.contains(&region)) => {
                // Which pieces are near is hard to predict, so they are all tested before any is visited.
                let bit = |piece: &Piece<T>| u64::from(piece.bounds.intersects(&region));
                let pieces = &self.pieces[..];
                for index in
                    each_bit(pieces.iter().rev().fold(0, |bits, piece| bits << 1 | bit(piece)))
                {
                    visit(&Pairing { piece: &pieces[index], own, body: Some(body) });
                }
            }
            _ => self.search_pairings(body, moving, [from, to], bounds, &mut visit),
        }
    }

    /// The same for any shape and any move. `bounds` hold the margin around the mover at the origin.
    #[inline(never)]
    fn search_pairings(
        &self,
        body: &Body<'w, T>,
        moving: Moving,
        [from, to]: [Vec2<T>; 2],
        bounds: Aabb<T>,
        visit: &mut dyn FnMut(&Pairing<'_, 'w, T>),
    ) {
        let region = bounds.swept(from, to);
        let mut pair_up = |piece: &Piece<'w, T>| match (moving, &body.whole, body.shape) {
            (Moving::Shape, Some(own), _) => visit(&Pairing { piece, own, body: Some(body) }),
            (Moving::Shape, None, ShapeRef::Concave(shape)) => {
                let Aabb { min, max } = piece.bounds.grown(body.reach() + body.girth);
                let min = (min - from.vmax(to)).vmax(bounds.min);
                let max = (max - from.vmin(to)).vmin(bounds.max);
                search_solid(shape, &Probe::Near(Aabb { min, max }), &mut |own, _, _| {
                    visit(&Pairing { piece, own: &own.grown(body.girth), body: None });
                });
            }
            _ => visit(&Pairing { piece, own: &Convex::point(Vec2::ZERO), body: None }),
        };
        if self.region.is_some_and(|kept| kept.contains(&region)) {
            return self.pieces.iter().filter(|it| it.bounds.intersects(&region)).for_each(pair_up);
        }
        let ray = Ray::unchecked(bounds.middle() + from, to - from);
        let path = Probe::Path { ray, half_size: bounds.half_size() };
        self.each_collider(body, &region, &mut |collider, data| {
            if self.is_obstacle(data) {
                let shape = self.placed(body, collider, data).0;
                each_piece(collider, data, &shape, &path, &mut |piece| pair_up(&piece));
            }
        });
    }
}
