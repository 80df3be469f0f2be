//! The heights at which a level is cut into strips.

use alloc::vec::Vec;

use fearless_simd::Simd;

use super::block::{Entry, sample};
use super::sort::Sorter;
use crate::buffers::clone_fields;
use crate::math::simd::{WIDTH, Wide};
use crate::math::{Aabb, Lanes, Mask, Real};

/// A cut is made only where at most one box in this many straddles it. That bounds the number of
/// copies, and makes a strip about this many boxes tall.
const HEIGHT: usize = 6;
/// One box in this many is sampled.
const STRIDE: usize = 16;
/// The least number of sampled boxes that start in a strip.
const LEAST_SAMPLES: usize = 2;
/// A strip with this many times the square root of all the boxes is cut, however wide it is.
const POPULATION: usize = 3;
/// The children of a node of the search tree.
const BRANCHES: usize = WIDTH + 1;

/// Ascending heights. A cut belongs to the strip above it.
#[derive(Debug, Default)]
pub(super) struct Cuts<T> {
    /// The top of each strip. The last is infinite.
    pub(super) ceilings: Vec<T>,
    /// The same heights as a complete search tree, row by row, padded with infinity.
    tree: Vec<[T; WIDTH]>,
}

clone_fields!(Cuts<T: Clone> { ceilings, tree });

/// The buffers that choosing cuts needs.
#[derive(Debug, Default)]
pub(super) struct CutScratch<T: Real> {
    boxes: Vec<Aabb<T>>,
    tops: Vec<T>,
}

impl<T: Real> Cuts<T> {
    /// The index of the strip that holds a height, or the last strip for infinity.
    #[inline(always)]
    pub(super) fn strip_at<S: Simd>(&self, simd: S, y: T) -> usize {
        self.strips_at(simd, [y.vmin(T::GREATEST)])[0]
    }

    /// The strips of several finite heights. Searching for them together hides the latency.
    #[inline(always)]
    pub(super) fn strips_at<S: Simd, const N: usize>(
        &self,
        simd: S,
        heights: [T; N],
    ) -> [usize; N] {
        let (tree, mut nodes) = (&self.tree[..], [0; N]);
        while nodes[0] < tree.len() {
            for (node, &y) in nodes.iter_mut().zip(&heights) {
                let cuts: T::Wide<S> = Wide::load(simd, &tree[*node]);
                let passed = cuts.at_most(Wide::splat(simd, y)).bits().count_ones();
                *node = BRANCHES * *node + 1 + passed as usize;
            }
        }
        nodes.map(|node| node - tree.len())
    }

    pub(super) fn choose(
        &mut self,
        entries: &[Entry<T>],
        scratch: &mut CutScratch<T>,
        sorter: &mut Sorter<T>,
    ) {
        self.ceilings.clear();
        if entries.len() >= 2 * LEAST_SAMPLES * STRIDE {
            self.cut(entries, scratch, sorter);
        }
        self.build_tree();
        self.ceilings.push(T::INFINITY);
    }

    /// Walks up through a sample of the boxes. It cuts where few of them straddle the cut, once the
    /// strip's blocks would be no wider than they are tall.
    fn cut(&mut self, entries: &[Entry<T>], scratch: &mut CutScratch<T>, sorter: &mut Sorter<T>) {
        let CutScratch { boxes, tops } = scratch;
        boxes.clear();
        boxes.extend(sample(entries, entries.len() / STRIDE).map(|entry| entry.bounds));
        tops.clear();
        tops.extend(sorter.order(boxes, |b| b.max.y).iter().map(|&i| boxes[i as usize].max.y));
        let order = sorter.order(boxes, |b| b.min.y);

        let max_count = POPULATION * entries.len().isqrt() / STRIDE;
        let (mut ended, mut started_below) = (0, 0);
        let mut corners = Aabb::around(boxes[order[0] as usize].min);
        for (started, &index) in order.iter().enumerate() {
            let corner = boxes[index as usize].min;
            while tops[ended] < corner.y {
                ended += 1;
            }
            let count = started - started_below;
            let block_width = (corners.max.x - corners.min.x) * T::of(WIDTH as f64 / STRIDE as f64);
            let is_tall = (corner.y - corners.min.y) * T::of(count as f64) >= block_width;
            let is_cheap = count >= (HEIGHT * (started - ended)).max(LEAST_SAMPLES);
            if is_cheap && (is_tall || count >= max_count) && corner.y > corners.max.y {
                self.ceilings.push(corner.y);
                (started_below, corners) = (started, Aabb::around(corner));
            }
            corners = corners.union(&Aabb::around(corner));
        }
    }

    fn build_tree(&mut self) {
        self.tree.clear();
        let mut leaves = 1;
        while leaves <= self.ceilings.len() {
            leaves *= BRANCHES;
        }
        let (mut nodes, mut step) = (1, leaves / BRANCHES);
        while step > 0 {
            for node in 0..nodes {
                let cut = |lane| self.ceilings.get((BRANCHES * node + lane + 1) * step - 1);
                self.tree.push(core::array::from_fn(|lane| *cut(lane).unwrap_or(&T::INFINITY)));
            }
            (nodes, step) = (nodes * BRANCHES, step / BRANCHES);
        }
    }
}
