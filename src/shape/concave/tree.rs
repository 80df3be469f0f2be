//! The index over a concave shape's parts: a balanced tree of boxes, built once.

use alloc::vec::Vec;
use core::cmp::Ordering;

use crate::math::{Aabb, Real, tolerance};

/// A part's id and its box, in the whole shape's frame.
#[derive(Clone, Copy)]
pub(super) struct Leaf<T: Real> {
    pub(super) bounds: Aabb<T>,
    pub(super) id: u32,
}

/// Nodes in depth-first order. A subtree of `n` leaves has `2n - 1` nodes and splits at `n / 2`,
/// so no links are stored.
pub(crate) struct PartTree<T: Real> {
    nodes: Vec<Leaf<T>>,
    /// The widest gap between parts that counts as flush.
    pub(super) seam_width: T,
}

impl<T: Real> PartTree<T> {
    /// There must be at least one leaf.
    pub(super) fn new(mut leaves: Vec<Leaf<T>>) -> Self {
        let size = |leaf: &Leaf<T>| leaf.bounds.half_size().taxicab_length();
        let usual_size = size(split_at_median(&mut leaves, size));
        let mut nodes = Vec::with_capacity(2 * leaves.len() - 1);
        build(&mut leaves, &mut nodes);
        Self { nodes, seam_width: T::of(tolerance::SEAM) * usual_size }
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    pub(super) fn bounds(&self) -> &Aabb<T> {
        &self.nodes[0].bounds
    }

    /// Visits the parts whose box has a key within the limit, lesser keys first. A box's key is at
    /// most those of the boxes in it. Each visit returns the new limit, and so does the search.
    pub(super) fn search(
        &self,
        limit: T,
        key: &dyn Fn(&Aabb<T>) -> T,
        visit: &mut dyn FnMut(u32, T) -> T,
    ) -> T {
        if key(self.bounds()) <= limit { descend(&self.nodes, limit, key, visit) } else { limit }
    }
}

fn build<T: Real>(leaves: &mut [Leaf<T>], nodes: &mut Vec<Leaf<T>>) {
    let bounds = leaves.iter().fold(leaves[0].bounds, |all, leaf| all.union(&leaf.bounds));
    nodes.push(Leaf { bounds, id: leaves[0].id });
    if leaves.len() > 1 {
        let spread = Aabb::of_points(leaves.iter().map(|leaf| leaf.bounds.middle())).half_size();
        let place = |leaf: &Leaf<T>| {
            if spread.x >= spread.y { leaf.bounds.middle().x } else { leaf.bounds.middle().y }
        };
        split_at_median(leaves, place);
        let (low, high) = leaves.split_at_mut(leaves.len() / 2);
        build(low, nodes);
        build(high, nodes);
    }
}

/// Ids break ties, so that the halves do not depend on how the standard library selects.
fn split_at_median<T: Real>(leaves: &mut [Leaf<T>], key: impl Fn(&Leaf<T>) -> T) -> &Leaf<T> {
    let order = |a: &Leaf<T>, b: &Leaf<T>| {
        (key(a), a.id).partial_cmp(&(key(b), b.id)).unwrap_or(Ordering::Equal)
    };
    leaves.select_nth_unstable_by(leaves.len() / 2, order).1
}

fn descend<T: Real>(
    nodes: &[Leaf<T>],
    mut limit: T,
    key: &dyn Fn(&Aabb<T>) -> T,
    visit: &mut dyn FnMut(u32, T) -> T,
) -> T {
    if let [leaf] = nodes {
        return visit(leaf.id, limit);
    }
    let low_leaves = nodes.len().div_ceil(2) / 2;
    let (low, high) = nodes[1..].split_at(2 * low_leaves - 1);
    let (low, high) = ((key(&low[0].bounds), low), (key(&high[0].bounds), high));
    for (least, subtree) in if high.0 < low.0 { [high, low] } else { [low, high] } {
        if least <= limit {
            limit = descend(subtree, limit, key, visit);
        }
    }
    limit
}
