//! A bounding volume hierarchy that is built once, with eight children to a node and one in each
//! lane. It indexes the edges and parts of concave shapes, and the obstacles of a planner's scene.

mod editable;
mod overlaps;

use alloc::vec::Vec;

use fearless_simd::Simd;
use smallvec::SmallVec;

pub(crate) use self::editable::EditableBvh;
#[cfg(feature = "union")]
pub(crate) use self::editable::best_fit;
pub(crate) use self::overlaps::{Overlap, Overlaps};
use crate::compiled::compile_once;
use crate::math::rows::each_lane;
use crate::math::simd::{WIDTH, Wide, with_baseline_simd, with_simd};
use crate::math::{Aabb, Lanes, Mask, Ray, Real, Vec2};
use crate::sort;

compile_once!(Bvh::<T>::new, Bvh::<T>::search, Bvh::<T>::search_overlaps);

/// Set in a child that is an item. A node's children are all items or all nodes.
const ITEM: u32 = 1 << 31;

/// A tree that is built at once has no more levels than this.
const DEPTH: usize = 11;

/// What a search measures. The caller widens it to allow for rounding.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Probe<T: Real> {
    /// The distance from a box.
    Near(Aabb<T>),
    /// The time at which a box arrives, whose centre moves along a ray.
    Path { ray: Ray<T>, half_size: Vec2<T> },
}

impl<T: Real> Probe<T> {
    /// The speed of [`down_from`](Self::down_from). It is so high that a box which reaches past the point
    /// by the least number is found at any depth.
    #[cfg(feature = "union")]
    pub(crate) const FALL: f64 = (1_u64 << 60) as f64;

    /// The time to fall from a point, just to its right. So a box that ends at the point's x is found only
    /// if it holds the point, and a column of those costs nothing.
    #[cfg(feature = "union")]
    pub(crate) fn down_from(point: Vec2<T>) -> Self {
        let ray = Ray::unchecked(point, Vec2::new(T::ZERO, -T::of(Self::FALL)));
        Self::Path { ray, half_size: Vec2::ZERO }
    }

    /// A box outside which nothing is within `limit`.
    #[inline]
    pub(crate) fn region(&self, limit: T) -> Aabb<T> {
        let limit = limit.vmin(T::GREATEST);
        match *self {
            Self::Near(region) => region.grown(limit),
            Self::Path { ray, half_size } => {
                let end = ray.origin + ray.direction * limit;
                Aabb {
                    min: ray.origin.vmin(end) - half_size,
                    max: ray.origin.vmax(end) + half_size,
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn prepared(&self) -> PreparedProbe<T> {
        match *self {
            Self::Near(Aabb { min, max }) => PreparedProbe { min, max, slowness: None },
            Self::Path { ray, half_size } => PreparedProbe {
                min: ray.origin - half_size,
                max: ray.origin + half_size,
                // A finite value for a speed of zero keeps NaN out of the slab test.
                slowness: Some(
                    ray.direction.map(|speed| (T::ONE / speed).vclamp(-T::GREATEST, T::GREATEST)),
                ),
            },
        }
    }
}

/// A probe as a box, and for a path the time that it takes to go one unit along each axis.
pub(crate) struct PreparedProbe<L> {
    min: Vec2<L>,
    max: Vec2<L>,
    slowness: Option<Vec2<L>>,
}

impl<L: Lanes> PreparedProbe<L> {
    /// The least measure of anything in a box: zero or more, and infinite if it is never reached.
    #[inline(always)]
    pub(crate) fn lower_bound(&self, min: Vec2<L>, max: Vec2<L>) -> L {
        let (to_min, to_max, zero) = (min - self.max, max - self.min, min.x.constant(0.0));
        let Some(slowness) = self.slowness else {
            return to_min.vmax(-to_max).vmax(Vec2::new(zero, zero)).length();
        };
        let (at_min, at_max) = (to_min.times(slowness), to_max.times(slowness));
        let (enter, leave) = (at_min.vmin(at_max), at_min.vmax(at_max));
        let enter = enter.x.vmax(enter.y).vmax(zero);
        L::blend(enter.at_most(leave.x.vmin(leave.y)), enter, zero.constant(f64::INFINITY))
    }
}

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

#[derive(Clone, Copy)]
struct Item<T: Real> {
    aabb: Aabb<T>,
    number: u32,
}

/// A node with children that a search has yet to look at.
#[derive(Clone, Copy)]
struct Waiting<'t, T> {
    node: &'t Node<T>,
    /// A bit for each of those children.
    lanes: u32,
    lower_bounds: [T; WIDTH],
}

impl<T: Real> Waiting<'_, T> {
    /// Takes out the child with about the least bound. No branch compares two, since it would be guessed wrong.
    #[inline(always)]
    fn take_nearest(&mut self) -> u32 {
        // Numbers of one sign are ordered as their bits are, so the lane can stand in the lowest three.
        let key = |lane: u32| {
            self.lower_bounds[lane as usize % WIDTH].narrow().to_bits() & 0x7fff_fff8 | lane
        };
        let rest = self.lanes & (self.lanes - 1);
        let least = if rest == 0 {
            self.lanes.trailing_zeros()
        } else if rest.is_power_of_two() {
            key(self.lanes.trailing_zeros()).min(key(rest.trailing_zeros()))
        } else {
            let absent = |lane: u32| (self.lanes >> lane & 1).wrapping_sub(1);
            (0..WIDTH as u32).map(|lane| key(lane) | absent(lane)).fold(u32::MAX, u32::min)
        };
        let lane = least as usize % WIDTH;
        self.lanes &= !(1 << lane);
        self.node.children[lane]
    }
}

impl<T: Real> Bvh<T> {
    #[inline(never)]
    pub(crate) fn new(boxes: &[Aabb<T>]) -> Self {
        let mut items: Vec<_> =
            boxes.iter().zip(0..).map(|(&aabb, number)| Item { aabb, number }).collect();
        let mut tree = Self { nodes: Vec::with_capacity(boxes.len() / (WIDTH - 1) + 1) };
        tree.add_node(&mut items);
        tree
    }

    /// The tree of the same boxes with their x and y multiplied. Rounding keeps each in its parent.
    pub(crate) fn scaled(&self, scale: Vec2<T>) -> Self {
        let mut tree = self.clone();
        for Node { min, max, .. } in &mut tree.nodes {
            for (low, high, factor) in
                [(&mut min.x, &mut max.x, scale.x), (&mut min.y, &mut max.y, scale.y)]
            {
                low.iter_mut().chain(high.iter_mut()).for_each(|side| *side *= factor);
                if factor < T::ZERO {
                    core::mem::swap(low, high);
                }
            }
        }
        tree
    }

    /// Fills each child but the last, so that few lanes are idle.
    fn add_node(&mut self, items: &mut [Item<T>]) -> u32 {
        let mut capacity = 1;
        while capacity * WIDTH < items.len() {
            capacity *= WIDTH;
        }
        match capacity {
            1 => sort::stable_by(items, |a, b| a.number.cmp(&b.number)),
            _ => cluster(items, capacity),
        }
        let (index, zeros) = (self.nodes.len(), Vec2 { x: [T::ZERO; WIDTH], y: [T::ZERO; WIDTH] });
        self.nodes.push(Node { min: zeros, max: zeros, children: [0; WIDTH], lanes: 0 });
        for (lane, group) in items.chunks_mut(capacity).enumerate() {
            let aabb = group.iter().fold(group[0].aabb, |all, item| all.union(&item.aabb));
            let child = if capacity == 1 { group[0].number | ITEM } else { self.add_node(group) };
            let node = &mut self.nodes[index];
            (node.min.x[lane], node.min.y[lane]) = (aabb.min.x, aabb.min.y);
            (node.max.x[lane], node.max.y[lane]) = (aabb.max.x, aabb.max.y);
            node.children[lane] = child;
            node.lanes |= 1 << lane;
        }
        index as u32
    }

    /// Visits the items whose lower bound is within the limit, lesser ones first within each node.
    ///
    /// Each visit returns the new limit, and so does the search. A negative one ends it. The items
    /// that touch a box, with a limit of zero, come in an order that does not depend on the box.
    #[inline(never)]
    pub(crate) fn search(
        &self,
        probe: &Probe<T>,
        mut limit: T,
        visit: &mut dyn FnMut(usize, T) -> T,
    ) -> T {
        if let Probe::Near(region) = probe
            && limit == T::ZERO
        {
            return self.search_overlaps(0, region.min, region.max, visit);
        }
        let PreparedProbe { min, max, slowness } = probe.prepared();
        let mut stack = SmallVec::<[Waiting<T>; DEPTH]>::new();
        with_simd!(simd => {
            let slowness = slowness.map(#[inline(always)] |slowness| Vec2::splat(simd, slowness));
            let probe = PreparedProbe::<T::Wide<_>> { min: Vec2::splat(simd, min), max: Vec2::splat(simd, max), slowness };
            let mut node = &self.nodes[0];
            loop {
                let bounds = probe.lower_bound(Vec2::load(simd, &node.min), Vec2::load(simd, &node.max));
                let mut waiting = Waiting { node, lanes: node.lanes, lower_bounds: bounds.unload() };
                node = loop {
                    let bounds = T::Wide::load(simd, &waiting.lower_bounds);
                    waiting.lanes &= bounds.at_most(bounds.splat_like(limit.vmin(T::GREATEST))).bits();
                    if waiting.lanes == 0 {
                        let Some(next) = stack.pop() else { return limit };
                        waiting = next;
                        continue;
                    }
                    let child = waiting.take_nearest();
                    if child & ITEM == 0 {
                        if waiting.lanes != 0 {
                            stack.push(waiting);
                        }
                        break &self.nodes[child as usize];
                    }
                    limit = visit((child & !ITEM) as usize, limit);
                };
            }
        })
    }

    /// [`Bvh::search`] below a node, when there is nothing to put in order. The region's corners come
    /// apart, so that they stay in registers.
    #[inline(never)]
    fn search_overlaps(
        &self,
        node: u32,
        min: Vec2<T>,
        max: Vec2<T>,
        visit: &mut dyn FnMut(usize, T) -> T,
    ) -> T {
        let node = &self.nodes[node as usize];
        for lane in each_lane(with_baseline_simd!(simd => node.overlaps(simd, &Aabb { min, max })))
        {
            let limit = match node.children[lane] {
                child if child & ITEM == 0 => self.search_overlaps(child, min, max, visit),
                item => visit((item & !ITEM) as usize, T::ZERO),
            };
            if limit < T::ZERO {
                return limit;
            }
        }
        T::ZERO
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
    #[inline]
    pub(crate) fn find_overlap(
        &self,
        region: Aabb<T>,
        mut test: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let mut found = None;
        self.search_overlaps(0, region.min, region.max, &mut |item, limit| {
            found = test(item).then_some(item);
            if found.is_some() { -T::ONE } else { limit }
        });
        found
    }

    /// The least of `least` and the items' signed distances from `region`.
    ///
    /// `measure` gets an item and the least so far, or 0 if that is negative.
    #[inline]
    pub(crate) fn least_distance(
        &self,
        region: Aabb<T>,
        mut least: T,
        mut measure: impl FnMut(usize, T) -> T,
    ) -> T {
        self.search(&Probe::Near(region), least.vmax(T::ZERO), &mut |item, limit| {
            least = measure(item, limit).vmin(least);
            least.vmax(T::ZERO)
        });
        least
    }
}

impl<T: Real> Node<T> {
    /// A bit for each child whose box touches `region`.
    #[inline(always)]
    fn overlaps<S: Simd>(&self, simd: S, region: &Aabb<T>) -> u32 {
        let beyond = Vec2::<T::Wide<S>>::load(simd, &self.min) - Vec2::splat(simd, region.max);
        let Vec2 { x, y } =
            beyond.vmax(Vec2::splat(simd, region.min) - Vec2::load(simd, &self.max));
        x.vmax(y).at_most(x.constant(0.0)).bits() & self.lanes
    }
}

/// The indices of the boxes, in compact groups of at most `size`.
#[cfg(feature = "union")]
pub(crate) fn compact_groups<T: Real>(boxes: &[Aabb<T>], size: usize) -> Vec<Vec<usize>> {
    let mut items: Vec<_> =
        boxes.iter().zip(0..).map(|(&aabb, number)| Item { aabb, number }).collect();
    cluster(&mut items, size);
    let indices = |group: &[Item<T>]| {
        let mut indices: Vec<_> = group.iter().map(|item| item.number as usize).collect();
        indices.sort_unstable();
        indices
    };
    items.chunks(size).map(indices).collect()
}

/// Orders the items so that each chunk of `capacity` is compact, by halving along the wider axis.
///
/// Numbers break ties, so that the chunks do not depend on how the standard library selects.
fn cluster<T: Real>(items: &mut [Item<T>], capacity: usize) {
    if items.len() <= capacity {
        return;
    }
    let middles = Aabb::of_points(items.iter().map(|item| item.aabb.middle()));
    let spread = middles.half_size();
    let axis = if spread.x >= spread.y { Vec2::X } else { Vec2::Y };
    // Numbers of one sign are ordered as their bits are.
    let key = |item: &Item<T>| {
        let offset = (item.aabb.middle() - middles.min).dot(axis).narrow();
        u64::from(offset.to_bits() << 1) << 32 | u64::from(item.number)
    };
    let middle = items.len().div_ceil(capacity) / 2 * capacity;
    items.select_nth_unstable_by_key(middle, key);
    let (low, high) = items.split_at_mut(middle);
    cluster(low, capacity);
    cluster(high, capacity);
}
