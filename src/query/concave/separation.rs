//! The distance and the contact of a concave pair.
//!
//! Boundaries that are within rounding of each other may hide a deep overlap: a thin shape can pass
//! between two edges, through their common vertex. So the manifolds have the last word on those.

use super::contacts;
use super::nearest::{circle_contact, is_one_inside_other, nearest_pieces};
use super::solid_pair::{SolidPair, near, stop};
use crate::cache::PairCache;
use crate::compiled::compile_once;
use crate::math::Real;
use crate::pair;
use crate::query::results::Contact;
use crate::shape::ShapeRef;

compile_once!(distance::<T>, contact::<T>);

/// The distance between the shapes if it is positive and at most `limit`. Otherwise a number on the
/// same side of that range: infinity if a shape is empty.
#[inline(never)]
pub(crate) fn distance<'a, T: Real>(a: ShapeRef<'a, T>, b: ShapeRef<'a, T>, limit: T) -> T {
    let (pair, mut least) = (SolidPair::new(&a, &b), T::INFINITY);
    let touching = pair.touching();
    pair.search(&near, limit.vmax(touching), &mut |own, other, limit| {
        let cache = &mut PairCache::default();
        // An edge that was stretched over a seam has its end a little off its line. The witness
        // measures from the line, as `contact` does.
        let gap = pair::witness(&own.convex, &other.convex, limit, cache).point.separation;
        least = gap.vmin(least);
        if least <= T::ZERO { stop() } else { least.vmin(limit) }
    });
    let is_sunk =
        || contacts::deepest(&pair).is_some_and(|it| it.witness.point.separation < -touching);
    let overlaps =
        least > T::ZERO && (is_one_inside_other(&pair) || (least <= touching && is_sunk()));
    if overlaps { T::ZERO } else { least }
}

/// The nearest points of the boundaries, or the deepest point of the manifolds if the shapes overlap.
#[inline(never)]
pub(crate) fn contact<'a, T: Real>(
    a: ShapeRef<'a, T>,
    b: ShapeRef<'a, T>,
    margin: T,
) -> Option<Contact<T>> {
    let pair = SolidPair::new(&a, &b);
    let found = circle_contact(&pair, margin).unwrap_or_else(|| {
        let touching = pair.touching();
        let nearest = nearest_pieces(&pair, margin.vmax(touching));
        let gap = nearest.map_or(T::INFINITY, |nearest| nearest.witness.point.separation);
        let deepest =
            (gap <= touching || is_one_inside_other(&pair)).then(|| contacts::deepest(&pair));
        let sunk = deepest.flatten().filter(|it| it.witness.point.separation <= gap.vmax(T::ZERO));
        sunk.or(nearest).filter(|found| found.witness.point.separation <= margin)
    })?;
    Some(pair.contact_in_world(found.witness, found.parts))
}
