//! What a concave pair counts for against the pair limit.
//!
//! Its memory follows the edges that the two shapes have near each other, so those are counted before
//! it is computed. A quick bound spares nearly every pair the count.

use alloc::collections::BTreeMap;

use super::keys::WORD;
use super::review::{Review, Verdict};
use super::state::{Bytes, Class, Flags};
use super::table::Pairs;
use crate::bvh::Probe;
use crate::math::rows::each_bit;
use crate::math::{Aabb, Pose, Real};
use crate::shape::{Place, Shape, ShapeRef};
use crate::world::ColliderData;

/// A pair with up to this many edges counts as one, as any other pair does.
const FREE_EDGES: usize = 128;
/// The most points that a tile of a palette has.
const EDGES_PER_TILE: usize = 64;
/// So many edges take the memory of a pair.
const EDGES_PER_PAIR: usize = 4;
/// Of the pairs of edges that are within the margin of each other, about one in this many has a manifold.
const EDGE_PAIRS_PER_MANIFOLD: f64 = 16.0;

/// The pairs that count for more than one, by key, and how much more.
#[derive(Clone, Debug, Default)]
pub(crate) struct Weights {
    heavy: BTreeMap<u64, usize>,
}

impl Weights {
    /// Weighs the concave pairs that the update is about to compute, and returns whether all the pairs
    /// together are within the limit.
    pub(crate) fn admit<T: Real>(
        &mut self,
        review: &Review<T>,
        pairs: &Pairs<T>,
        verdicts: &[Verdict],
        limit: usize,
    ) -> bool {
        if review.registry.concave_count == 0 {
            self.heavy.clear();
            return true;
        }
        let verdict_on =
            |cell: usize| verdicts.binary_search_by_key(&cell, |it| it.cell as usize).ok();
        let class_of =
            |cell| verdict_on(cell).map_or(pairs.states.classes[cell], |at| verdicts[at].class);
        self.heavy.retain(|&key, _| {
            pairs.list.find(key).is_some_and(|it| class_of(it) == Class::CONCAVE)
        });

        // Pairs that each have no more than their share of the limit cannot pass it.
        let share =
            (limit / pairs.list.len().max(1)).saturating_mul(EDGES_PER_PAIR).max(FREE_EDGES);
        let mut total: usize = self.heavy.values().sum();
        let mut admit = |cell: usize| {
            let key = pairs.list.keys[cell];
            let weight = review.weight(pairs.slots(cell), share, limit);
            let old =
                if weight > 0 { self.heavy.insert(key, weight) } else { self.heavy.remove(&key) };
            total = total + weight - old.unwrap_or(0);
            // Other pairs may yet turn out lighter than they were, but never by more than the limit.
            total / 2 <= limit
        };
        let marked = pairs.marks.words.iter().flat_map(|&word| {
            let classes = &pairs.states.classes.as_chunks().0[word as usize];
            let concave = Bytes::in_word(classes, |&it| u8::from(it == Class::CONCAVE), Flags(1));
            each_bit(concave & pairs.marks.bits[word as usize])
                .map(move |bit| word as usize * WORD + bit)
        });
        let mut starting = verdicts.iter().filter(|it| it.class == Class::CONCAVE);
        marked.filter(|&cell| verdict_on(cell).is_none()).all(&mut admit)
            && starting.all(|it| admit(it.cell as usize))
            && total <= limit
    }
}

impl<T: Real> Review<'_, T> {
    /// It is 0 for a pair with at most `share` edges, and counts little further than `limit`.
    #[inline]
    fn weight(&self, slots: [u32; 2], share: usize, limit: usize) -> usize {
        let [a, b] = slots.map(|slot| self.colliders.data(slot));
        let [box_a, box_b] = slots.map(|slot| self.registry.operands[slot as usize].bounds);
        let margin = self.registry.margin + a.margin + b.margin;
        let (near_a, near_b) = (box_a.grown(margin), box_b.grown(margin));
        // The margin makes manifolds of edges that do not touch, and all of them once it spans a shape.
        let span = box_a.half_size().taxicab_length().vmin(box_b.half_size().taxicab_length());
        let reached = if margin < span { (margin / span).widen() } else { 1.0 };
        let size = |one: f64, other: f64| {
            one + other
                + one
                    * other
                    * (reached * reached * EDGES_PER_PAIR as f64 / EDGE_PAIRS_PER_MANIFOLD)
        };
        if size(most_edges(a, &near_b), most_edges(b, &near_a)) <= share as f64 {
            return 0;
        }
        let most = (limit + 1).saturating_mul(EDGES_PER_PAIR).max(2 * FREE_EDGES);
        let size =
            size(edges_in(a, &near_b, most) as f64, edges_in(b, &near_a, most) as f64) as usize;
        if size <= FREE_EDGES { 0 } else { (size / EDGES_PER_PAIR).min(limit + 1) }
    }
}

/// At least [`edges_in`], in a few operations. It may be infinite.
#[inline]
fn most_edges<T: Real>(collider: &ColliderData<T>, region: &Aabb<T>) -> f64 {
    match &collider.shape {
        Shape::TileMap(map) => {
            let (size, width) =
                (map.cell_size(), 2.0 * region.half_size().taxicab_length().widen());
            let cells = (width / size.x.widen() + 2.0) * (width / size.y.widen() + 2.0);
            cells * if map.palette().is_empty() { 2 } else { EDGES_PER_TILE } as f64
        }
        Shape::Chain(chain) => 2.0 * chain.points().len() as f64,
        Shape::Polygon(polygon) if polygon.holes().next().is_none() => {
            polygon.outline().len() as f64
        }
        Shape::Compound(compound) if compound.parts().len() <= FREE_EDGES => {
            compound.parts().iter().map(|part| convex_edges(&part.shape) + 1.0).sum()
        }
        shape => convex_edges(shape),
    }
}

/// Infinite for a concave shape.
#[inline]
fn convex_edges<T: Real>(shape: &Shape<T>) -> f64 {
    match shape {
        Shape::Circle(_) | Shape::Capsule(_) | Shape::Rectangle(_) => 4.0,
        Shape::ConvexPolygon(polygon) => polygon.vertices().len() as f64,
        _ => match shape.at(Pose::IDENTITY).0 {
            ShapeRef::Convex(convex) => convex.kind.edge_count() as f64,
            ShapeRef::Concave(_) => f64::INFINITY,
        },
    }
}

/// The edges and the curves of a collider in a region of the world, up to `most`.
fn edges_in<T: Real>(collider: &ColliderData<T>, region: &Aabb<T>, most: usize) -> usize {
    let solid = match collider.placed().0 {
        ShapeRef::Convex(convex) => return convex.kind.edge_count(),
        ShapeRef::Concave(concave) => concave.solid,
    };
    let (probe, mut count) = (Probe::Near(region.transformed(collider.pose.0.inverse())), 0);
    let mut tally = |go_on: T| {
        count += 1;
        if count < most { go_on } else { -T::ONE }
    };
    solid.search(&probe, T::ZERO, &mut |_, go_on| tally(go_on));
    solid.search_curves(&probe, T::ZERO, &mut |_, _, go_on| tally(go_on));
    count
}
