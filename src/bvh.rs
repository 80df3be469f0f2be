//! A tree of boxes that is built once, with eight children to a node and one in each lane.

use alloc::vec::Vec;
use core::cmp::Ordering;

use fearless_simd::Simd;

use crate::math::rows::each_lane;
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Aabb, Lanes, Mask, Real, Vec2};

/// Set in a child that is an item. A node's children are all items or all nodes.
const ITEM: u32 = 1 << 31;

/// More than can wait at once: seven for each level, of which there are at most eleven.
const STACK: usize = 80;

/// Items are numbered in the order of their boxes. The root is node 0.
#[derive(Clone, Debug)]
pub(crate) struct Bvh<T> {
    nodes: Vec<Node<T>>,
}

#[derive(Clone, Debug)]
#[repr(C, align(32))]
struct Node<T> {
    min: Vec2<[T; WIDTH]>,
    max: Vec2<[T; WIDTH]>,
    children: [u32; WIDTH],
    /// A bit for each lane that has a child.
    lanes: u32,
}

/// One of several regions, and an item or node whose box it touches.
#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    pub(crate) region: u32,
    pub(crate) item: u32,
}

struct Item<T: Real> {
    aabb: Aabb<T>,
    number: u32,
}

impl<T: Real> Bvh<T> {
    pub(crate) fn new(boxes: impl Iterator<Item = Aabb<T>>) -> Self {
        let mut items: Vec<_> =
            boxes.zip(0..).map(|(aabb, number)| Item { aabb, number }).collect();
        let mut tree = Self { nodes: Vec::new() };
        tree.add_node(&mut items);
        tree
    }

    /// Fills each child but the last, so that few lanes are idle.
    fn add_node(&mut self, items: &mut [Item<T>]) -> u32 {
        let mut capacity = 1;
        while capacity * WIDTH < items.len() {
            capacity *= WIDTH;
        }
        cluster(items, capacity);
        let (index, zeros) = (self.nodes.len(), Vec2 { x: [T::ZERO; WIDTH], y: [T::ZERO; WIDTH] });
        self.nodes.push(Node { min: zeros, max: zeros, children: [0; WIDTH], lanes: 0 });
        for (lane, group) in items.chunks_mut(capacity).enumerate() {
            let aabb =
                Aabb::of_points(group.iter().flat_map(|item| [item.aabb.min, item.aabb.max]));
            let child = if capacity == 1 { group[0].number | ITEM } else { self.add_node(group) };
            let node = &mut self.nodes[index];
            (node.min.x[lane], node.min.y[lane]) = (aabb.min.x, aabb.min.y);
            (node.max.x[lane], node.max.y[lane]) = (aabb.max.x, aabb.max.y);
            node.children[lane] = child;
            node.lanes |= 1 << lane;
        }
        index as u32
    }

    /// Visits each item whose box touches `region`.
    #[inline]
    pub(crate) fn for_each_overlap(&self, region: Aabb<T>, mut visit: impl FnMut(usize)) {
        self.find_overlap(region, |item| {
            visit(item);
            false
        });
    }

    /// Some item whose box touches `region` and that passes `test`.
    pub(crate) fn find_overlap(
        &self,
        region: Aabb<T>,
        mut test: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        with_simd!(simd => {
            let (mut stack, mut height) = ([0; STACK], 1);
            while height > 0 {
                height -= 1;
                let child = stack[height];
                if child & ITEM == 0 {
                    let node = &self.nodes[child as usize];
                    for lane in each_lane(node.overlaps(simd, &region)) {
                        stack[height] = node.children[lane];
                        height += 1;
                    }
                } else if test((child & !ITEM) as usize) {
                    return Some((child & !ITEM) as usize);
                }
            }
            None
        })
    }

    /// Lists the items whose boxes touch each region. `queue` is only room to work in.
    ///
    /// Going level by level, no step waits on the one before it or on a branch that is hard to guess.
    #[inline(always)]
    pub(crate) fn list_overlaps<S: Simd>(
        &self,
        simd: S,
        regions: &[Aabb<T>],
        queue: &mut Vec<Overlap>,
        found: &mut Vec<Overlap>,
    ) {
        found.clear();
        queue.clear();
        queue.extend((0..regions.len() as u32).map(|region| Overlap { region, item: 0 }));
        let mut next = 0;
        while let Some(&Overlap { region, item }) = queue.get(next) {
            let node = &self.nodes[item as usize];
            let list = if node.children[0] & ITEM == 0 { &mut *queue } else { &mut *found };
            node.append_children(node.overlaps(simd, &regions[region as usize]), region, list);
            next += 1;
        }
    }

    /// The least of `limit` and the items' distances from `region`, nearest boxes first.
    ///
    /// `measure` gets an item and the least so far, or 0 if that is negative. Items whose boxes
    /// are farther than that are skipped.
    pub(crate) fn least_distance(
        &self,
        region: Aabb<T>,
        limit: T,
        mut measure: impl FnMut(usize, T) -> T,
    ) -> T {
        with_simd!(simd => {
            let (mut stack, mut height, mut least) = ([(T::ZERO, 0); STACK], 1, limit);
            while height > 0 {
                height -= 1;
                let ((gap, child), reach) = (stack[height], least.vmax(T::ZERO));
                if gap > reach {
                    continue;
                } else if child & ITEM != 0 {
                    least = measure((child & !ITEM) as usize, reach).vmin(least);
                    continue;
                }
                let (node, base) = (&self.nodes[child as usize], height);
                let gaps = node.gaps(simd, &region);
                let near = gaps.at_most(T::Wide::splat(simd, reach)).bits() & node.lanes;
                let gaps = gaps.unload();
                for lane in each_lane(near) {
                    stack[height] = (gaps[lane], node.children[lane]);
                    height += 1;
                }
                stack[base..height].sort_by(|a, b| ascending(b.0, a.0));
            }
            least
        })
    }
}

impl<T: Real> Node<T> {
    /// Writes three children whether or not there are that many, since there are seldom more.
    #[inline(always)]
    fn append_children(&self, mut lanes: u32, region: u32, list: &mut Vec<Overlap>) {
        let length = list.len() + lanes.count_ones() as usize;
        loop {
            let mut three = [Overlap { region, item: 0 }; 3];
            for overlap in &mut three {
                overlap.item = self.children[lanes.trailing_zeros() as usize % WIDTH] & !ITEM;
                lanes &= lanes.wrapping_sub(1);
            }
            list.extend_from_slice(&three);
            if lanes == 0 {
                break;
            }
        }
        list.truncate(length);
    }

    /// For each axis and child, the gap between its box and `region`: negative if they overlap.
    #[inline(always)]
    fn axis_gaps<S: Simd>(&self, simd: S, region: &Aabb<T>) -> Vec2<T::Wide<S>> {
        let beyond: Vec2<T::Wide<S>> = Vec2::load(simd, &self.min) - Vec2::splat(simd, region.max);
        beyond.vmax(Vec2::splat(simd, region.min) - Vec2::load(simd, &self.max))
    }

    #[inline(always)]
    fn overlaps<S: Simd>(&self, simd: S, region: &Aabb<T>) -> u32 {
        let Vec2 { x, y } = self.axis_gaps(simd, region);
        x.vmax(y).at_most(x.constant(0.0)).bits() & self.lanes
    }

    #[inline(always)]
    fn gaps<S: Simd>(&self, simd: S, region: &Aabb<T>) -> T::Wide<S> {
        self.axis_gaps(simd, region).vmax(Vec2::splat(simd, Vec2::ZERO)).length()
    }
}

fn ascending<T: Real>(a: T, b: T) -> Ordering {
    a.partial_cmp(&b).unwrap_or(Ordering::Equal)
}

/// Orders the items so that each chunk of `capacity` is compact, by halving along the wider axis.
fn cluster<T: Real>(items: &mut [Item<T>], capacity: usize) {
    if items.len() <= capacity || capacity == 1 {
        return;
    }
    let spread = Aabb::of_points(items.iter().map(|item| item.aabb.middle())).half_size();
    let axis = if spread.x >= spread.y { Vec2::X } else { Vec2::Y };
    let middle = items.len().div_ceil(capacity) / 2 * capacity;
    // A stable sort, unlike a selection, gives the same order with every version of Rust.
    items.sort_by(|a, b| ascending(a.aabb.middle().dot(axis), b.aabb.middle().dot(axis)));
    let (low, high) = items.split_at_mut(middle);
    cluster(low, capacity);
    cluster(high, capacity);
}
