//! The edges that a vertical line cuts as it sweeps from left to right.
//!
//! Points of equal x are met from the bottom up, as if the line leant a little. So no edge is
//! vertical to it, and "above an edge" always means to the left of its direction.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Ordering;

use smallvec::{SmallVec, smallvec};

use crate::geometry::span::Span;
use crate::math::Vec2;

/// Levels of the skip list: each holds about a quarter of the one below.
const LEVELS: usize = 11;

/// The node that closes every level into a ring. It has no span.
const HEAD: usize = 0;

/// The spans that the line cuts, bottom to top and each with a value, and a cursor between two.
///
/// This is Pugh's skip list. Unlike a `BTreeMap` it can be entered at a known span, so that only a
/// point at which no span ends needs a search.
pub(super) struct SweepLine<'a, V> {
    points: &'a [Vec2<f64>],
    nodes: Vec<Node>,
    /// One for each node. Kept apart, so that a search touches less memory.
    values: Vec<Option<V>>,
    vacant: Vec<usize>,
    /// For each point, the node of some span that ends there, or [`HEAD`].
    ending_at: Vec<u32>,
    /// The number of the point that the line is at.
    here: u32,
    /// The node just below the cursor.
    cursor: usize,
}

/// Where a span is kept, for as long as it is on the line.
#[derive(Clone, Copy)]
pub(super) struct Slot(u32);

#[repr(align(64))]
struct Node {
    span: Span,
    /// The number of the span's right end.
    end: u32,
    links: SmallVec<[Link; 2]>,
}

#[derive(Clone, Copy, Default)]
struct Link {
    down: u32,
    up: u32,
}

impl<'a, V> SweepLine<'a, V> {
    /// A line to the left of all the points, which are in order.
    pub(super) fn new(points: &'a [Vec2<f64>]) -> Self {
        let span = Span { left: Vec2::ZERO, right: Vec2::ZERO };
        let head = Node { span, end: 0, links: smallvec![Link::default(); LEVELS] };
        let ending_at = vec![HEAD as u32; points.len()];
        Self {
            points,
            nodes: vec![head],
            values: vec![None],
            vacant: Vec::new(),
            ending_at,
            here: 0,
            cursor: HEAD,
        }
    }

    /// Moves the line on to a point, and the cursor to just below any spans through it.
    pub(super) fn advance_to(&mut self, here: u32) {
        let mut node = self.ending_at[here as usize] as usize;
        self.here = here;
        if node == HEAD {
            for level in (0..LEVELS).rev() {
                while self.side_of_here(self.up(node, level)) == Some(Ordering::Greater) {
                    node = self.up(node, level);
                }
            }
        }
        while self.side_of_here(node) == Some(Ordering::Equal) {
            node = self.down(node, 0);
        }
        self.cursor = node;
    }

    /// [`Self::advance_to`] without the search, given the highest span below the point.
    pub(super) fn advance_above(&mut self, here: u32, below: Slot) {
        (self.here, self.cursor) = (here, below.0 as usize);
    }

    /// Removes the span above the cursor, if the current point is on it.
    pub(super) fn take_through(&mut self) -> Option<(Span, V)> {
        let node = self.up(self.cursor, 0);
        if self.side_of_here(node)?.is_ne() {
            return None;
        }
        for level in 0..self.nodes[node].links.len() {
            self.join(self.down(node, level), self.up(node, level), level);
        }
        self.vacant.push(node);
        self.ending_at[self.nodes[node].end as usize] = HEAD as u32;
        Some((self.nodes[node].span, self.values[node].take()?))
    }

    /// Adds a span from the current point to the point `end`, just below the cursor.
    pub(super) fn insert(&mut self, end: u32, value: V) -> Slot {
        let node = self.vacant.pop().unwrap_or(self.nodes.len());
        let height = height(u64::from(self.here) << 32 | u64::from(end));
        let [left, right] = [self.here, end].map(|number| self.points[number as usize]);
        let links = smallvec![Link::default(); height];
        let new = Node { span: Span { left, right }, end, links };
        if node < self.nodes.len() {
            (self.nodes[node], self.values[node]) = (new, Some(value));
        } else {
            self.nodes.push(new);
            self.values.push(Some(value));
        }
        let mut below = self.cursor;
        for level in 0..height {
            while self.nodes[below].links.len() <= level {
                below = self.down(below, level - 1);
            }
            self.join(node, self.up(below, level), level);
            self.join(below, node, level);
        }
        self.ending_at[end as usize] = node as u32;
        self.cursor = node;
        Slot(node as u32)
    }

    /// The span just below the cursor.
    pub(super) fn below(&mut self) -> Option<(Span, &mut V)> {
        self.entry(self.cursor)
    }

    /// The span just above the cursor.
    pub(super) fn above(&mut self) -> Option<(Span, &mut V)> {
        self.entry(self.up(self.cursor, 0))
    }

    fn entry(&mut self, node: usize) -> Option<(Span, &mut V)> {
        Some((self.nodes[node].span, self.values[node].as_mut()?))
    }

    fn side_of_here(&self, node: usize) -> Option<Ordering> {
        (node != HEAD).then(|| self.nodes[node].span.side_of(self.points[self.here as usize]))
    }

    fn up(&self, node: usize, level: usize) -> usize {
        self.nodes[node].links[level].up as usize
    }

    fn down(&self, node: usize, level: usize) -> usize {
        self.nodes[node].links[level].down as usize
    }

    fn join(&mut self, lower: usize, upper: usize, level: usize) {
        self.nodes[lower].links[level].up = upper as u32;
        self.nodes[upper].links[level].down = lower as u32;
    }
}

/// How many levels a node is in: as if by chance, but the same on every run.
fn height(seed: u64) -> usize {
    let stir = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    LEVELS.min(1 + stir(stir(seed)).leading_zeros() as usize / 2)
}
