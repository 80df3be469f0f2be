//! Whether the colliders of a pair touch, where its manifolds alone do not tell.

use super::bounds::Bounds;
use super::collider_list::Both;
use super::manifold_list::ManifoldList;
use super::pair::{Flags, Pair};
use crate::math::{Real, Vec2};
use crate::query;
use crate::shape::Placed;

/// Whether two solid colliders touch now, as [`Touch`](super::Touch) defines it. It also drops the
/// manifolds that a one-way collider lets through.
///
/// A collider that came in from an open side is *passing*. Until it is nearly out again, it gets no
/// contact with the solid side either, which would lift it through.
pub(super) fn solid_touches<T: Real>(
    pair: &mut Pair,
    [a, b]: Both<T>,
    margin: T,
    manifolds: &mut dyn ManifoldList<T>,
) -> bool {
    let was_passing = pair.flags.has(Flags::PASSING) && (a.is_one_way() || b.is_one_way());
    let (mut is_passing, mut gap) = (false, T::INFINITY);
    let mut keep = |normal: Vec2<T>, separation: T| {
        let is_solid = a.is_solid_toward(normal)
            && b.is_solid_toward(-normal)
            && !(was_passing && separation < -margin);
        if is_solid {
            gap = gap.vmin(separation);
        }
        is_passing |= !is_solid;
        is_solid
    };
    if let Some(contact) = pair.contact() {
        manifolds.retain(contact, &mut keep);
    }
    pair.flags.set(Flags::PASSING, is_passing);
    if pair.is_touching() {
        gap <= margin || (!is_passing && is_within_margin(a.placed(), b.placed(), margin))
    } else {
        gap <= margin * T::HALF
    }
}

/// Whether two colliders, one of them a sensor, touch now.
pub(super) fn sensor_touches<T: Real>(pair: &Pair, [a, b]: Both<T>, margin: T) -> bool {
    if pair.is_touching() {
        is_within_margin(a.placed(), b.placed(), margin)
    } else {
        query::intersects(a.placed(), b.placed())
    }
}

/// Whether two shapes are near enough for a touch to go on.
#[inline(never)]
pub(super) fn is_within_margin<T: Real>(a: Placed<T>, b: Placed<T>, margin: T) -> bool {
    // Half the padding, so that the pair's boxes are sure to overlap as long as the touch lasts.
    let rounding = (Bounds::of(a).padding + Bounds::of(b).padding) * T::HALF;
    query::distance(a, b) <= margin + rounding
}
