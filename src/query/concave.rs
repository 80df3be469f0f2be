//! The pair queries, when a shape is concave: the best over pairs of parts.

use super::Contact;
use super::convex::{self, Found, Points};
use super::parts::{Bodies, Nearness, PartPair};
use super::seams::{self, Verdict};
use crate::fast::Patch;
use crate::gjk::PairCache;
use crate::math::Real;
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
            convex::distance(&pair.a.convex, &pair.b.convex, limit, &mut PairCache::default());
        if distance <= T::ZERO { stop() } else { distance.vmin(limit) }
    })
}

#[inline(never)]
pub(super) fn contact<T: Real>(a: ShapeRef<T>, b: ShapeRef<T>, margin: T) -> Option<Contact<T>> {
    let (bodies, mut nearest) = (Bodies::new(&a, &b), None);
    bodies.search(margin, &Nearness, &mut |pair, limit| {
        let found = convex::nearest(&pair.a.convex, &pair.b.convex, &mut PairCache::default());
        let separation = found.value.separation;
        if separation < limit || (separation == limit && nearest.is_none()) {
            nearest = Some(Contact::new(
                found.map(|witness| bodies.rebase(pair, witness)),
                bodies.origins,
                pair.ids(),
            ));
        }
        separation.vmin(limit)
    });
    nearest
}

/// Visits the contact points of each pair of parts within `margin`, without those made by seams.
pub(super) fn patches<T: Real>(
    bodies: &Bodies<T>,
    margin: T,
    visit: &mut dyn FnMut(Found<Patch<T>>, [u32; 2]),
) {
    let mut emit = |pair: &PartPair<T>, mut found: Found<Patch<T>>| {
        for point in &mut found.value.points {
            point.witness = bodies.rebase(pair, point.witness);
        }
        visit(found, pair.ids());
    };
    let (mut overlaps_surface, mut deepest_hidden) =
        (false, None::<(PartPair<T>, Found<Patch<T>>)>);
    bodies.search(margin, &Nearness, &mut |pair, _| {
        let PartPair { a, b } = pair;
        if a.lets_through(&b.convex) || b.lets_through(&a.convex) {
            return margin;
        }
        let Some(found) = convex::points(&a.convex, &b.convex, margin, &mut PairCache::default())
            .map(Points::into_patch)
        else {
            return margin;
        };
        let separation = found.value.deepest().separation;
        if separation > margin {
            return margin;
        }
        match seams::judge(bodies, pair, found.value, margin) {
            Verdict::Real(patch) => {
                overlaps_surface |= patch.deepest().separation <= T::ZERO;
                emit(pair, found.map(|_| patch));
            }
            Verdict::Hidden
                if separation
                    < deepest_hidden.map_or(-seams::slack(bodies, pair), |(_, old)| {
                        old.value.deepest().separation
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
        visit(Contact::new(found.map(|patch| patch.deepest()), bodies.origins, parts));
    });
}
