//! A [`Bvh`] that gains and loses items, as Guttman's R-tree does: an item goes to the node that it
//! fits best, and a full node splits in two.

use alloc::vec::Vec;
use core::ops::Deref;

use super::{Bvh, ITEM, Item, Node, cluster};
use crate::compiled::compile_for_games;
use crate::math::rows::each_lane;
use crate::math::simd::WIDTH;
use crate::math::{Aabb, Real, Vec2};
use crate::sort;

compile_for_games!(EditableBvh::<T>::insert, EditableBvh::<T>::remove);

/// Each edit takes time in proportion to the depth of the tree.
#[derive(Clone, Debug)]
pub(crate) struct EditableBvh<T> {
    tree: Bvh<T>,
    /// The nodes that have fallen out of use.
    spare: Vec<u32>,
}

impl<T: Real> EditableBvh<T> {
    /// Items are numbered in the order of their boxes.
    pub(crate) fn new(boxes: &[Aabb<T>]) -> Self {
        Self { tree: Bvh::new(boxes), spare: Vec::new() }
    }

    #[inline(never)]
    pub(crate) fn insert(&mut self, item: usize, aabb: Aabb<T>) {
        if let Some(sibling) = self.insert_under(0, Item { aabb, number: item as u32 | ITEM }) {
            let old_root = self.store(self.tree.nodes[0].clone());
            self.tree.nodes[0] = Node::of(&[old_root, sibling]);
        }
    }

    /// `aabb` is the box that the item came with.
    #[inline(never)]
    pub(crate) fn remove(&mut self, item: usize, aabb: Aabb<T>) {
        self.remove_under(0, &Item { aabb, number: item as u32 | ITEM });
    }

    /// If the node has to split, this returns its new sibling.
    fn insert_under(&mut self, index: usize, mut new: Item<T>) -> Option<Item<T>> {
        let node = &self.tree.nodes[index];
        if node.lanes != 0 && node.children[0] & ITEM == 0 {
            let lane = best_fit(each_lane(node.lanes).map(|it| (it, node.get(it).aabb)), &new.aabb);
            let sibling = self.insert_under(node.children[lane] as usize, new);
            self.refit(index, lane);
            new = sibling?;
        }
        let node = &mut self.tree.nodes[index];
        let free_lane = node.lanes.trailing_ones() as usize;
        if free_lane < WIDTH {
            node.put(free_lane, &new);
            return None;
        }
        let mut children: Vec<_> = (0..WIDTH).map(|lane| node.get(lane)).chain([new]).collect();
        let half = children.len().div_ceil(2);
        cluster(&mut children, half);
        children
            .chunks_mut(half)
            .for_each(|it| sort::stable_by(it, |a, b| a.number.cmp(&b.number)));
        *node = Node::of(&children[..half]);
        Some(self.store(Node::of(&children[half..])))
    }

    /// Whether the item was found.
    fn remove_under(&mut self, index: usize, old: &Item<T>) -> bool {
        for lane in each_lane(self.tree.nodes[index].lanes) {
            let Item { aabb, number } = self.tree.nodes[index].get(lane);
            if number == old.number {
                self.tree.nodes[index].lanes &= !(1 << lane);
                return true;
            }
            let may_hold = number & ITEM == 0 && aabb.contains(&old.aabb);
            if may_hold && self.remove_under(number as usize, old) {
                self.refit(index, lane);
                return true;
            }
        }
        false
    }

    /// Fits a lane's box to its node, or drops that node if it is empty.
    fn refit(&mut self, index: usize, lane: usize) {
        let number = self.tree.nodes[index].children[lane];
        let child = &self.tree.nodes[number as usize];
        if child.lanes == 0 {
            self.tree.nodes[index].lanes &= !(1 << lane);
            self.spare.push(number);
        } else {
            let aabb = child.aabb();
            self.tree.nodes[index].put(lane, &Item { aabb, number });
        }
    }

    fn store(&mut self, node: Node<T>) -> Item<T> {
        let (aabb, nodes) = (node.aabb(), &mut self.tree.nodes);
        let number = self.spare.pop().unwrap_or(nodes.len() as u32);
        match nodes.get_mut(number as usize) {
            Some(spare) => *spare = node,
            None => nodes.push(node),
        }
        Item { aabb, number }
    }
}

impl<T> Deref for EditableBvh<T> {
    type Target = Bvh<T>;

    fn deref(&self) -> &Bvh<T> {
        &self.tree
    }
}

/// Here an [`Item`] stands for a child of either kind, and its number includes the [`ITEM`] bit.
impl<T: Real> Node<T> {
    fn of(children: &[Item<T>]) -> Self {
        let zeros = Vec2 { x: [T::ZERO; WIDTH], y: [T::ZERO; WIDTH] };
        let mut node = Self { min: zeros, max: zeros, children: [0; WIDTH], lanes: 0 };
        for (lane, child) in children.iter().enumerate() {
            node.put(lane, child);
        }
        node
    }

    fn get(&self, lane: usize) -> Item<T> {
        let [min, max] = [&self.min, &self.max].map(|it| Vec2::new(it.x[lane], it.y[lane]));
        Item { aabb: Aabb { min, max }, number: self.children[lane] }
    }

    fn put(&mut self, lane: usize, &Item { aabb, number }: &Item<T>) {
        (self.min.x[lane], self.min.y[lane]) = (aabb.min.x, aabb.min.y);
        (self.max.x[lane], self.max.y[lane]) = (aabb.max.x, aabb.max.y);
        self.children[lane] = number;
        self.lanes |= 1 << lane;
    }

    fn aabb(&self) -> Aabb<T> {
        let boxes = each_lane(self.lanes).map(|lane| self.get(lane).aabb);
        Aabb::of_points(boxes.flat_map(|aabb| [aabb.min, aabb.max]))
    }
}

/// Of some numbered boxes, the one that a new box should join: one that is small and grows little.
///
/// By growth alone, the box of a few long items would draw in every item near them.
pub(crate) fn best_fit<T: Real>(
    boxes: impl Iterator<Item = (usize, Aabb<T>)>,
    new: &Aabb<T>,
) -> usize {
    let girth = |aabb: &Aabb<T>| Vec2::taxicab_length(aabb.max - aabb.min);
    let (mut best, mut least) = (0, T::INFINITY);
    for (index, aabb) in boxes {
        let cost = girth(&aabb.union(new)) - girth(&aabb) * T::of(0.75);
        if cost < least {
            (best, least) = (index, cost);
        }
    }
    best
}
