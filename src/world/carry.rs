//! The first step of the narrowphase: settles the pairs that have hardly moved, eight at a time.
//!
//! It is the same few operations for every kind of shape, and reads nothing of a collider but its pose.

use fearless_simd::Simd;

use super::collider_list::LEAST_UNCACHED;
use super::pair::{Flags, Pair};
use super::registry::Change;
use super::run::{CellList, Run};
use crate::buffers::prefetch;
use crate::math::rows::{Row, each_bit, each_lane};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Transform};
use crate::query::reuse::{Anchors, Baseline};

/// A byte of flags for each of eight pairs.
#[derive(Clone, Copy)]
struct LaneFlags(u64);

impl LaneFlags {
    #[inline(always)]
    fn of(pairs: &[Pair; WIDTH], mut byte: impl FnMut(&Pair) -> u8) -> Self {
        Self(pairs.iter().rev().fold(0, |bytes, pair| bytes << 8 | u64::from(byte(pair))))
    }

    #[inline(always)]
    fn with(self, flag: Flags) -> u32 {
        self.with_bit(flag.0)
    }

    /// A bit for each lane in which one bit of the byte is set.
    #[inline(always)]
    fn with_bit(self, bit: u8) -> u32 {
        // The product gathers the lowest bit of each byte in its highest byte.
        let lowest_bits = (self.0 >> bit.trailing_zeros()) & 0x0101_0101_0101_0101;
        (lowest_bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    }
}

impl<T: Real> Run<'_, '_, T> {
    /// Skips or carries the marked pairs that allow it, and lists those that need computing.
    #[inline(never)]
    pub(super) fn find_stale(&mut self, stale: &mut CellList) {
        stale.len = 0;
        // Poses take a fifth of the memory of their colliders.
        let is_large = self.registry.handles.len() >= 5 * LEAST_UNCACHED;
        with_simd!(simd => for word in 0..self.marks.len() {
            if is_large {
                self.prefetch_word(word + 1);
            }
            self.find_stale_in_word(simd, word, stale);
        });
    }

    /// Takes each block of eight cells that has a mark in one word.
    #[inline(always)]
    fn find_stale_in_word<S: Simd>(&mut self, simd: S, word: usize, stale: &mut CellList) {
        let mut marks = self.marks[word];
        while marks != 0 {
            let shift = marks.trailing_zeros() as usize / WIDTH * WIDTH;
            let (first, marked) = (64 * word + shift, u32::from((marks >> shift) as u8));
            marks &= !(0xFF << shift);
            let lanes = self.stale_lanes(simd, first / WIDTH, marked);
            if lanes != 0 {
                stale.extend_by_lanes(first, lanes);
            }
        }
    }

    /// For a word of the marks, starts to fetch what does not lie in order: each pair's second pose,
    /// and its manifolds.
    #[inline(never)]
    fn prefetch_word(&self, word: usize) {
        let (mut contacts, mut count) = ([0; 64], 0);
        for bit in each_bit(self.marks.get(word).copied().unwrap_or(0)) {
            let pair = &self.pairs[64 * word + bit];
            prefetch(&self.registry.poses[pair.slots()[1] as usize]);
            contacts[count % 64] = pair.contact;
            count += usize::from(pair.contact().is_some());
        }
        self.manifolds.prefetch(&contacts[..count]);
    }

    #[inline(always)]
    fn stale_lanes<S: Simd>(&mut self, simd: S, block: usize, marked: u32) -> u32 {
        let (pairs, poses) = (&self.pairs.as_chunks::<WIDTH>().0[block], &self.registry.poses[..]);
        let changes = &self.registry.changes[..poses.len()];
        let has_changed = |pair: &Pair| {
            let [a, b] = pair.slots();
            changes[a as usize] as u8 | changes[b as usize] as u8
        };
        let moved = marked & LaneFlags::of(pairs, has_changed).with_bit(Change::Pose as u8);
        let flags = LaneFlags::of(pairs, |pair| pair.flags.0);
        let candidates = moved & flags.with(Flags::HAS_BASELINE);
        if candidates == 0 {
            return moved;
        }
        let baseline = Baseline::from_rows(self.memory.baselines.load(simd, block));
        let frame = baseline.frame(gather_poses(simd, pairs, poses));
        let holding = candidates & baseline.holds(&frame).bits();
        let (with_points, touching) = (flags.with(Flags::HAS_POINTS), flags.with(Flags::TOUCHING));
        let mut settled = holding & !with_points & !touching;

        // A carried pair makes no event: one that would begin or cease to touch is computed.
        let (margin, concave) = (self.registry.margin, flags.with(Flags::CONCAVE));
        let convex = holding & with_points & !concave;
        if convex != 0 {
            let anchors = Anchors::from_rows(self.memory.anchors.load(simd, block));
            let (patch, margin) = (anchors.carried(&frame), T::Wide::splat(simd, margin));
            let is_loose = patch.least_separation().above(margin * margin.constant(0.5));
            let carried = convex & patch.is_within(margin).bits() & (touching | is_loose.bits());
            let [first, second, rest] = patch.to_rows();
            let rows = [T::Wide::rows(first), T::Wide::rows(second), T::Wide::rows(rest)];
            self.manifolds.carry(pairs, carried, &rows);
            settled |= carried;
        }
        for lane in each_lane(holding & with_points & concave) {
            self.prefetch_parts((block + 1) * WIDTH + lane);
            settled |= u32::from(self.carry_concave(block * WIDTH + lane)) << lane;
        }
        moved & !settled
    }

    /// Returns whether the pair is settled.
    #[inline(never)]
    fn carry_concave(&mut self, cell: usize) -> bool {
        let baseline = self.memory.baselines.get(cell).map_or(Baseline::NONE, Baseline::from_rows);
        let (frame, margin) = (baseline.frame(self.poses(cell)), self.registry.margin);
        let least = self.manifolds.carry_parts(self.pairs[cell].contact.into(), &frame, margin);
        least.is_some_and(|least| self.pairs[cell].keeps_its_state(least, margin))
    }
}

/// The poses of the colliders `a`, then of the colliders `b`.
#[inline(always)]
fn gather_poses<W: Wide>(
    simd: W::Simd,
    pairs: &[Pair; WIDTH],
    poses: &[Row<W::Scalar>],
) -> [Transform<W>; 2] {
    let mut rows = [[poses[0]; WIDTH]; 2];
    for (lane, pair) in pairs.iter().enumerate() {
        let [a, b] = pair.slots();
        (rows[0][lane], rows[1][lane]) = (poses[a as usize], poses[b as usize]);
    }
    [
        Transform::from_row(W::columns(simd, &rows[0])),
        Transform::from_row(W::columns(simd, &rows[1])),
    ]
}
