//! The overlaps of many regions with a [`Bvh`], found together.
//!
//! Going level by level, no step waits on the one before it or on a branch that is hard to guess.
//! A level's nodes are all tested before any child is listed, as the place of each depends on the last.

use alloc::vec::Vec;

use fearless_simd::Simd;

use super::{Bvh, ITEM, Node};
use crate::math::rows::{Row, vectors};
use crate::math::simd::WIDTH;
use crate::math::{Aabb, Real};

/// For each set of lanes, those lanes in order and then zeros.
static LANES_OF: [[u32; WIDTH]; 1 << WIDTH] = {
    let (mut table, mut set) = ([[0; WIDTH]; 1 << WIDTH], 0);
    while set < table.len() {
        let (mut rest, mut count) = (set, 0);
        while rest != 0 {
            table[set][count] = rest.trailing_zeros();
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        set += 1;
    }
    table
};

/// One of several regions, and an item whose box it touches.
#[derive(Clone, Copy, Default)]
pub(crate) struct Overlap {
    pub(crate) region: u32,
    pub(crate) item: u32,
}

/// The result of [`Bvh::list_overlaps`], and room for it to work in.
#[derive(Default)]
pub(crate) struct Overlaps {
    visits: Vec<Visit>,
    nodes: Children,
    items: Children,
}

/// A node, and the lanes of its children that a region touches.
#[derive(Clone, Copy, Default)]
struct Visit {
    node: u32,
    region: u16,
    lanes: u8,
    has_items: bool,
}

/// A list of regions, each with a child that it touches.
#[derive(Default)]
struct Children {
    regions: Vec<u16>,
    /// The index of the parent times [`WIDTH`], plus the lane.
    places: Vec<u32>,
    /// How many count. The rest are room, so that a node's children are written in one go.
    len: usize,
}

impl Children {
    /// Adds the children of the first visit, and of those right after it that have the same kind of
    /// child. Returns the rest.
    #[inline(always)]
    fn append_run<'a>(&mut self, mut visits: &'a [Visit]) -> &'a [Visit] {
        let room = self.places.len().max(self.len + visits.len() * WIDTH);
        self.regions.resize(room, 0);
        self.places.resize(room, 0);
        let (regions, places) = (&mut self.regions[..room], &mut self.places[..room]);
        let (mut len, has_items) = (self.len, visits[0].has_items);
        while let [visit, rest @ ..] = visits
            && visit.has_items == has_items
        {
            let mut children = LANES_OF[usize::from(visit.lanes)];
            for child in &mut children {
                *child += visit.node * WIDTH as u32;
            }
            regions[len..len + WIDTH].copy_from_slice(&[visit.region; WIDTH]);
            places[len..len + WIDTH].copy_from_slice(&children);
            (len, visits) = (len + visit.lanes.count_ones() as usize, rest);
        }
        self.len = len;
        visits
    }
}

impl Overlaps {
    /// Lists every `step`th overlap from `first` on, but none of a region that `is_done`.
    ///
    /// The overlaps of one region tend to be next to each other, and so go to different lists.
    #[inline(never)]
    pub(crate) fn select<T: Real>(
        &self,
        tree: &Bvh<T>,
        first: usize,
        step: usize,
        is_done: &[bool],
        chosen: &mut Vec<Overlap>,
    ) {
        let Children { regions, places, len } = &self.items;
        chosen.resize(len.div_ceil(step), Overlap::default());
        let (regions, places, slots) = (&regions[..*len], &places[..*len], &mut chosen[..]);
        let (mut index, mut count) = (first, 0);
        while index < *len {
            slots[count] = Overlap { region: regions[index].into(), item: places[index] };
            count += usize::from(!is_done[usize::from(regions[index])]);
            index += step;
        }
        chosen.truncate(count);
        for overlap in chosen {
            overlap.item = child_at(&tree.nodes, overlap.item) & !ITEM;
        }
    }
}

impl<T: Real> Bvh<T> {
    /// Lists the items whose boxes touch each of at most 2¹⁶ regions, given by two corners.
    #[inline(always)]
    pub(crate) fn list_overlaps<S: Simd>(&self, simd: S, regions: &[Row<T>], found: &mut Overlaps) {
        let (Overlaps { visits, nodes, items }, tree) = (found, &self.nodes[..]);
        visits.resize(visits.len().max(regions.len()), Visit::default());
        let mut level = &mut visits[..regions.len()];
        for (region, visit) in level.iter_mut().enumerate() {
            *visit = tree[0].visit(simd, 0, regions, region as u16);
        }
        items.len = 0;
        while !level.is_empty() {
            nodes.len = 0;
            let mut rest = &*level;
            while let Some(next) = rest.first() {
                rest = if next.has_items { &mut *items } else { &mut *nodes }.append_run(rest);
            }

            visits.resize(visits.len().max(nodes.len), Visit::default());
            level = &mut visits[..nodes.len];
            for (visit, (&region, &place)) in
                level.iter_mut().zip(nodes.regions.iter().zip(&nodes.places))
            {
                let node = child_at(tree, place);
                *visit = tree[node as usize].visit(simd, node, regions, region);
            }
        }
    }
}

#[inline(always)]
fn child_at<T>(nodes: &[Node<T>], place: u32) -> u32 {
    nodes[place as usize / WIDTH].children[place as usize % WIDTH]
}

impl<T: Real> Node<T> {
    /// `node` is this node's index.
    #[inline(always)]
    fn visit<S: Simd>(&self, simd: S, node: u32, regions: &[Row<T>], region: u16) -> Visit {
        let [min, max] = vectors(regions[usize::from(region)]);
        let lanes = self.overlaps(simd, &Aabb { min, max }) as u8;
        Visit { node, region, lanes, has_items: self.children[0] & ITEM != 0 }
    }
}
