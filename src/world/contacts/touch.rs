//! When a touch begins and ends.

use core::ops::{BitAnd, BitOr};

use super::Narrowphase;
use crate::broadphase::unpack;
use crate::math::{Real, Vec2};
use crate::query;
use crate::shape::Placed;
use crate::world::pairs::Flags;
use crate::world::{Bounds, ColliderData};

/// The rule, for one pair or for a bit each of several: a touch begins when the colliders are close,
/// and lasts while they are near. [`Touch`](crate::world::Touch) says what those mean.
#[inline(always)]
pub(super) fn touches<B: BitAnd<Output = B> + BitOr<Output = B>>(was: B, close: B, near: B) -> B {
    close | (was & near)
}

/// Whether two shapes are near enough for a touch to go on.
#[inline(never)]
pub(crate) fn is_within_margin<T: Real>(a: Placed<T>, b: Placed<T>, margin: T) -> bool {
    // Half the padding, so that the pair's boxes are sure to overlap as long as the touch lasts.
    let rounding = (Bounds::of(a).padding + Bounds::of(b).padding) * T::HALF;
    query::distance(a, b) <= margin + rounding
}

impl<'w, T: Real> Narrowphase<'w, T> {
    #[inline]
    fn colliders(&self, cell: usize) -> [&'w ColliderData<T>; 2] {
        let colliders = self.scene.colliders;
        unpack(self.cells.keys[cell]).map(|slot| colliders.data(slot))
    }

    /// Settles a solid pair, from whether its new points are close and whether they are near.
    #[inline(never)]
    pub(super) fn update_touching(&mut self, cell: usize, mut close: bool, mut near: bool) {
        let margin = self.scene.registry.margin;
        if self.cells.flags[cell].has(Flags::NEEDS_TOUCH_TEST) {
            let least = self.let_through(cell);
            (close, near) = (least <= margin * T::HALF, least <= margin);
        }
        let flags = self.cells.flags[cell];
        if flags.has(Flags::TOUCHING) && !near && !flags.has(Flags::PASSING) {
            let [a, b] = self.colliders(cell);
            near = is_within_margin(a.placed(), b.placed(), margin);
        }
        self.settle(cell, close, near);
    }

    /// Settles a pair that has a sensor.
    pub(super) fn sense(&mut self, cell: usize) {
        let [a, b] = self.colliders(cell).map(ColliderData::placed);
        match self.cells.flags[cell].has(Flags::TOUCHING) {
            true => self.settle(cell, false, is_within_margin(a, b, self.scene.registry.margin)),
            false => self.settle(cell, query::intersects(a, b), false),
        }
    }

    #[inline]
    fn settle(&mut self, cell: usize, close: bool, near: bool) {
        let was = self.cells.flags[cell].has(Flags::TOUCHING);
        if touches(was, close, near) != was {
            self.cells.flags[cell].set(Flags::TOUCHING, !was);
            self.cells.mark(cell);
        }
    }

    /// Drops the manifolds that a one-way collider lets through, and returns the least separation of
    /// the rest.
    ///
    /// A collider that came in from an open side is *passing*. Until it is nearly out again, it gets no
    /// contact with the solid side either, which would lift it through.
    fn let_through(&mut self, cell: usize) -> T {
        let ([a, b], margin) = (self.colliders(cell), self.scene.registry.margin);
        let flags = &mut self.cells.flags[cell];
        let was_passing = flags.has(Flags::PASSING) && flags.has(Flags::ONE_WAY);
        let (mut is_passing, mut least) = (false, T::INFINITY);
        self.manifolds.retain(cell, &mut |normal: Vec2<T>, separation: T| {
            let is_solid = a.is_solid_toward(normal)
                && b.is_solid_toward(-normal)
                && !(was_passing && separation < -margin);
            if is_solid {
                least = least.vmin(separation);
            }
            is_passing |= !is_solid;
            is_solid
        });
        flags.set(Flags::PASSING, is_passing);
        flags.set(Flags::HAS_POINTS, least < T::INFINITY);
        least
    }
}
