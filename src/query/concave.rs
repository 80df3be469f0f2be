//! The pair queries, when a shape is concave: the best over pairs of parts.

use super::Contact;
use super::parts::{Bodies, Nearness, PartPair};
use super::seams::{self, Verdict};
use crate::cache::PairCache;
use crate::contact::RawManifold;
use crate::math::Real;
use crate::pair;
use crate::shape::{Placed, ShapeRef};

/// A limit that ends a search.
pub(super) fn stop<T: Real>() -> T {
    -T::INFINITY
}

#[inline(never)]
pub(super) fn intersects<T: Real>(a: ShapeRef<T>, b: ShapeRef<T>) -> bool {
    least_distance(&a, &b, T::ZERO) < T::ZERO
}

#[inline(never)]
pub(super) fn distance<T: Real>(a: ShapeRef<T>, b: ShapeRef<T>) -> T {
    least_distance(&a, &b, T::GREATEST).vmax(T::ZERO)
}

/// The least of `limit` and the distance; negative if the shapes overlap or touch.
fn least_distance<T: Real>(a: &ShapeRef<T>, b: &ShapeRef<T>, limit: T) -> T {
    Bodies::new(a, b).search(limit, &Nearness, &mut |pair, limit| {
        let distance =
            pair::distance(&pair.a.convex, &pair.b.convex, limit, &mut PairCache::default());
        if distance <= T::ZERO { stop() } else { distance.vmin(limit) }
    })
}

#[inline(never)]
pub(super) fn contact<T: Real>(a: ShapeRef<T>, b: ShapeRef<T>, margin: T) -> Option<Contact<T>> {
    let (bodies, mut nearest) = (Bodies::new(&a, &b), None);
    bodies.search(margin, &Nearness, &mut |pair, limit| {
        let found = pair::nearest(&pair.a.convex, &pair.b.convex, &mut PairCache::default());
        let separation = found.point.separation;
        if separation < limit || (separation == limit && nearest.is_none()) {
            nearest = Some(Contact::new(bodies.rebase(pair, found), bodies.origins, pair.ids()));
        }
        separation.vmin(limit)
    });
    nearest
}

/// Visits the contact points of each pair of parts within `margin`, without those made by seams.
pub(super) fn patches<T: Real>(
    bodies: &Bodies<T>,
    margin: T,
    visit: &mut dyn FnMut(RawManifold<T>, [u32; 2]),
) {
    let mut emit = |pair: &PartPair<T>, mut found: RawManifold<T>| {
        for point in &mut found.points {
            *point = bodies.rebase_point(pair, *point);
        }
        visit(found, pair.ids());
    };
    let (mut overlaps_surface, mut deepest_hidden) = (false, None::<(PartPair<T>, RawManifold<T>)>);
    bodies.search(margin, &Nearness, &mut |pair, _| {
        let PartPair { a, b } = pair;
        if a.lets_through(&b.convex) || b.lets_through(&a.convex) {
            return margin;
        }
        let found = pair::manifold(&a.convex, &b.convex, margin, &mut PairCache::default());
        let separation = found.deepest().point.separation;
        if separation > margin {
            return margin;
        }
        match seams::judge(bodies, pair, found, margin) {
            Verdict::Real(patch) => {
                overlaps_surface |= patch.deepest().point.separation <= T::ZERO;
                emit(pair, patch);
            }
            Verdict::Hidden
                if separation
                    < deepest_hidden.map_or(-seams::slack(bodies, pair), |(_, old)| {
                        old.deepest().point.separation
                    }) =>
            {
                deepest_hidden = Some((*pair, found));
            }
            Verdict::Hidden | Verdict::Behind => {}
        }
        margin
    });
    // A shape that is buried meets no surface. It still overlaps, and must be told so.
    if let Some((pair, found)) = deepest_hidden.filter(|_| !overlaps_surface) {
        emit(&pair, found);
    }
}

/// Visits the deepest point of each manifold of two shapes, without allocating.
pub(crate) fn surface_contacts<T: Real>(
    a: Placed<T>,
    b: Placed<T>,
    margin: T,
    visit: &mut dyn FnMut(Contact<T>),
) {
    let bodies = Bodies::new(&a.0, &b.0);
    patches(&bodies, margin, &mut |found, parts| {
        visit(Contact::new(found.deepest(), bodies.origins, parts));
    });
}
