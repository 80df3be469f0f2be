//! The overlaps of many regions with a [`Bvh`], found together.
//!
//! Going level by level, no step waits on the one before it or on a branch that is hard to guess.
//! A level's nodes are all tested before any child is listed, as the place of each depends on the last.

use alloc::vec::Vec;

use fearless_simd::Simd;

use super::{Bvh, ITEM, Node};
use crate::math::rows::{Row, vectors};
use crate::math::simd::WIDTH;
use crate::math::{Lanes, Mask, Real, Vec2};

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
    /// The list with room for the children of so many more visits.
    #[inline(always)]
    fn with_room(&mut self, visits: usize) -> Appender<'_> {
        let room = self.places.len().max(self.len + visits * WIDTH);
        self.regions.resize(room, 0);
        self.places.resize(room, 0);
        Appender {
            regions: &mut self.regions[..room],
            places: &mut self.places[..room],
            len: self.len,
        }
    }
}

/// [`Children`] while they are written, in a form that stays in registers.
struct Appender<'a> {
    regions: &'a mut [u16],
    places: &'a mut [u32],
    len: usize,
}

impl Appender<'_> {
    #[inline(always)]
    fn append(&mut self, visit: Visit) {
        let mut children = LANES_OF[usize::from(visit.lanes)];
        for child in &mut children {
            *child += visit.node * WIDTH as u32;
        }
        let slots = self.len..self.len + WIDTH;
        self.regions[slots.clone()].copy_from_slice(&[visit.region; WIDTH]);
        self.places[slots].copy_from_slice(&children);
        self.len += visit.lanes.count_ones() as usize;
    }
}

impl Overlaps {
    /// Every `step`th overlap from `first` on. Those of one region tend to be next to each other.
    #[inline(always)]
    pub(crate) fn every<T: Real>(
        &self,
        tree: &Bvh<T>,
        first: usize,
        step: usize,
    ) -> impl ExactSizeIterator<Item = Overlap> {
        let Children { regions, places, len } = &self.items;
        let (nodes, regions, places) = (&tree.nodes[..], &regions[..*len], &places[..*len]);
        (first..*len).step_by(step).map(move |index| Overlap {
            region: regions[index].into(),
            item: child_at(nodes, places[index]) & !ITEM,
        })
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
            let (mut to_nodes, mut to_items) =
                (nodes.with_room(level.len()), items.with_room(level.len()));
            for &visit in level.iter() {
                if visit.has_items { to_items.append(visit) } else { to_nodes.append(visit) }
            }
            (nodes.len, items.len) = (to_nodes.len, to_items.len);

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
        let beyond = Vec2::<T::Wide<S>>::load(simd, &self.min) - Vec2::splat(simd, max);
        let Vec2 { x, y } = beyond.vmax(Vec2::splat(simd, min) - Vec2::load(simd, &self.max));
        let lanes = (x.vmax(y).at_most(x.constant(0.0)).bits() & self.lanes) as u8;
        Visit { node, region, lanes, has_items: self.children[0] & ITEM != 0 }
    }
}
