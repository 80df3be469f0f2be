//! An index of boxes of any sizes, built all at once.

use alloc::vec::Vec;
use core::ops::Range;

use super::block::{Entry, sample};
use super::strips::{BuildScratch, Strips};
use crate::buffers::clone_fields;
use crate::math::{Real, Vec2, tolerance};

/// How many boxes are measured: half the square root of all, brought into this range.
const SAMPLE: Range<usize> = 32..512;
/// How many times the usual width or height a box may have and stay in the level.
const SPREAD: f64 = 12.0;
/// Up to this many boxes share a level, whatever their sizes.
const FEW: usize = 32;
/// The last level takes all the boxes that are left.
const MAX_LEVELS: usize = 48;
/// How many usual sizes a box may move before queries stop looking for it where it was.
const MAX_SLACK: f64 = 3.0;

/// Boxes as they were when the layer was built, in levels by size.
#[derive(Debug)]
pub(super) struct Layer<T: Real> {
    /// Those past `depth` only keep their memory.
    levels: Vec<Strips<T>>,
    depth: usize,
    len: usize,
    /// How many of its boxes have not escaped. A pending layer does not keep count.
    pub(super) staying: usize,
    /// How far its boxes now stick out of their entries, at most.
    slack: Vec2<T>,
    max_slack: Vec2<T>,
    /// Whether each entry is still the box in its slot. A query then need not check.
    pub(super) is_unchanged: bool,
}

clone_fields!(Layer<T: Real> { levels, depth, len, staying, slack, max_slack, is_unchanged });

impl<T: Real> Layer<T> {
    pub(super) fn new() -> Self {
        Self {
            levels: Vec::new(),
            depth: 0,
            len: 0,
            staying: 0,
            slack: Vec2::ZERO,
            max_slack: Vec2::ZERO,
            is_unchanged: false,
        }
    }

    #[inline(always)]
    pub(super) fn levels(&self) -> &[Strips<T>] {
        &self.levels[..self.depth]
    }

    /// The slot of each entry, once.
    pub(super) fn slots(&self) -> impl Iterator<Item = u32> {
        self.levels().iter().flat_map(Strips::slots)
    }

    /// The number of entries, with those whose boxes have since left.
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// How much wider than asked a query must look.
    #[inline(always)]
    pub(super) fn slack(&self) -> Vec2<T> {
        self.slack * (T::ONE + tolerance::roundings(tolerance::CULLING, T::ONE))
    }

    /// Whether queries find a box that sticks out of its entry by `excess`.
    #[inline(always)]
    pub(super) fn covers(&self, excess: Vec2<T>) -> bool {
        (excess.x <= self.slack.x) & (excess.y <= self.slack.y)
    }

    /// Widens the slack so that queries find a box that sticks out of its entry by `excess`.
    /// Returns false, and changes nothing, if that is too far.
    #[inline(always)]
    pub(super) fn widen_slack(&mut self, excess: Vec2<T>) -> bool {
        let is_near = (excess.x <= self.max_slack.x) & (excess.y <= self.max_slack.y);
        if is_near {
            self.slack = self.slack.vmax(excess);
        }
        is_near
    }

    /// Call this once every box that stuck out of its entry has left the layer.
    pub(super) fn clear_slack(&mut self) {
        self.slack = Vec2::ZERO;
    }

    /// Empties it, and keeps its memory.
    pub(super) fn clear(&mut self) {
        (self.depth, self.len, self.staying) = (0, 0, 0);
    }

    /// Blanks an entry. It still counts in the length.
    pub(super) fn erase(&mut self, entry: &Entry<T>) {
        self.levels[..self.depth].iter_mut().for_each(|level| level.erase(entry));
    }

    /// Replaces the contents. It reorders `entries`.
    pub(super) fn build(&mut self, mut entries: &mut [Entry<T>], scratch: &mut BuildScratch<T>) {
        (self.depth, self.len, self.slack) = (0, entries.len(), Vec2::ZERO);
        (self.staying, self.is_unchanged) = (entries.len(), true);
        while !entries.is_empty() {
            let sizes = Sizes::of(entries, &mut scratch.sizes);
            if self.depth == 0 {
                let farthest = Vec2::new(T::RANGE, T::RANGE);
                self.max_slack = (sizes.usual * T::of(2.0 * MAX_SLACK)).vmin(farthest);
            }
            let takes_all = entries.len() <= FEW || self.depth + 1 == MAX_LEVELS;
            let count = if takes_all { entries.len() } else { partition(entries, sizes.limit) };
            let (level, larger) = entries.split_at_mut(count);
            if self.levels.len() == self.depth {
                self.levels.push(Strips::new());
            }
            self.levels[self.depth].build(level, scratch);
            self.depth += 1;
            entries = larger;
        }
    }
}

/// Half sizes, judged from a sample.
struct Sizes<T> {
    usual: Vec2<T>,
    /// The largest that belongs with the flattest boxes. Some box is within it.
    limit: Vec2<T>,
}

impl<T: Real> Sizes<T> {
    /// `sizes` is only memory to work in.
    fn of(entries: &[Entry<T>], sizes: &mut Vec<u64>) -> Self {
        let count = (entries.len().isqrt() / 2).clamp(SAMPLE.start, SAMPLE.end);
        let sampled = || sample(entries, count).map(|entry| entry.bounds.half_size());
        // Many flat boxes could stack up in a strip that was cut for tall ones, and make its sweep
        // quadratic. So the height limit comes from nearly the flattest box of the sample. Narrow
        // boxes do no such harm, so the width limit comes from the median.
        let heights = sorted(sampled().map(|size| size.y), sizes);
        let usual_height = median(heights);
        let tallest = size_from::<T>(heights[(heights.len() / 16).min(2)]) * T::of(SPREAD);
        let flat = sampled().filter(|size| size.y <= tallest);
        let widest = median::<T>(sorted(flat.map(|size| size.x), sizes)) * T::of(SPREAD);
        let usual_width = median(sorted(sampled().map(|size| size.x), sizes));
        Self { usual: Vec2::new(usual_width, usual_height), limit: Vec2::new(widest, tallest) }
    }
}

/// Sorts sizes by their bits, which are in the same order, and are sorted several times as fast.
fn sorted<T: Real>(sizes: impl Iterator<Item = T>, out: &mut Vec<u64>) -> &[u64] {
    out.clear();
    out.extend(sizes.map(|size| size.vabs().widen().to_bits()));
    out.sort_unstable();
    out
}

fn size_from<T: Real>(bits: u64) -> T {
    T::of(f64::from_bits(bits))
}

fn median<T: Real>(sorted: &[u64]) -> T {
    size_from(sorted[sorted.len() / 2])
}

/// Moves the entries within a half size to the front, and counts them.
fn partition<T: Real>(entries: &mut [Entry<T>], limit: Vec2<T>) -> usize {
    let fits = |entry: &Entry<T>| {
        let size = entry.bounds.half_size();
        (size.x <= limit.x) & (size.y <= limit.y)
    };
    let in_place = entries.iter().take_while(|entry| fits(entry)).count();
    let mut count = in_place;
    for index in in_place..entries.len() {
        let step = usize::from(fits(&entries[index]));
        entries.swap(count, index);
        count += step;
    }
    count
}
