//! The first step of the narrowphase: settles the pairs that have hardly moved, eight at a time.
//!
//! It is the same few operations for every kind of shape, and reads nothing of a collider but its pose.

use fearless_simd::Simd;

use super::memory::Cells;
use super::pairs::{Flags, Pair};
use super::registry::Change;
use super::run::Run;
use crate::math::rows::{Row, Rows, each_lane};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Transform};
use crate::query::reuse::{Anchors, Baseline};

/// The flags of eight pairs.
#[derive(Clone, Copy)]
struct LaneFlags(u64);

impl LaneFlags {
    /// Those of the pairs, and the changes of their colliders.
    #[inline(always)]
    fn of(pairs: &[Pair; WIDTH], changes: &[Change]) -> Self {
        let mut flags = 0;
        for pair in pairs.iter().rev() {
            let [a, b] = pair.slots();
            flags =
                flags << 8 | u64::from(pair.flags.0 | at(changes, a) as u8 | at(changes, b) as u8);
        }
        Self(flags)
    }

    /// A bit for each lane that has the flag.
    #[inline(always)]
    fn with(self, flag: Flags) -> u32 {
        // The product gathers the lowest bit of each byte in its highest byte.
        let lowest_bits = (self.0 >> flag.0.trailing_zeros()) & 0x0101_0101_0101_0101;
        (lowest_bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    }
}

impl<T: Real> Run<'_, '_, T> {
    /// Skips or carries the marked pairs that allow it, and returns those that need computing.
    #[inline(never)]
    pub(super) fn find_stale(&mut self, marks: &[u64]) -> Cells {
        let mut stale = Cells::default();
        with_simd!(simd => {
            for block in 0..self.pairs.len() / WIDTH {
                let (word, shift) = (block * WIDTH / 64, block * WIDTH % 64);
                let marked = u32::from((marks[word] >> shift) as u8);
                if marked != 0 {
                    stale[word] |= u64::from(self.stale_lanes(simd, block, marked)) << shift;
                }
            }
        });
        stale
    }

    #[inline(always)]
    fn stale_lanes<S: Simd>(&mut self, simd: S, block: usize, marked: u32) -> u32 {
        let (registry, pairs) = (self.registry, &self.pairs.as_chunks::<WIDTH>().0[block]);
        let flags = LaneFlags::of(pairs, &registry.changes);
        let moved = marked & flags.with(Flags::MOVED) & !flags.with(Flags::VACANT);
        let (with_points, touching) = (flags.with(Flags::HAS_POINTS), flags.with(Flags::TOUCHING));
        let exact = if self.registry.reuse > T::ZERO { 0 } else { with_points };
        let candidates = moved & !flags.with(Flags::RESHAPED) & !exact;
        if candidates == 0 {
            return moved;
        }
        let poses = gather_poses(pairs, &registry.poses);
        let baseline = Baseline::from_rows(self.memory.baselines.load(simd, block));
        let [pose_a, pose_b] = columns(simd, &poses);
        let frame = baseline.frame([Transform::from_row(pose_a), Transform::from_row(pose_b)]);
        let holding = candidates & baseline.holds(&frame).bits();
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
            self.manifolds.carry(block * WIDTH, carried, &rows);
            settled |= carried;
        }
        for lane in each_lane(holding & with_points & concave) {
            settled |= u32::from(self.carry_concave(block * WIDTH + lane)) << lane;
        }
        moved & !settled
    }

    /// Returns whether the pair is settled.
    #[inline(never)]
    fn carry_concave(&mut self, cell: usize) -> bool {
        let baseline = self.memory.baselines.get(cell).map_or(Baseline::NONE, Baseline::from_rows);
        let (frame, margin) = (baseline.frame(self.poses(cell)), self.registry.margin);
        let least = self.manifolds.carry_parts(cell, &frame, margin);
        least.is_some_and(|least| self.pairs[cell].keeps_its_state(least, margin))
    }
}

/// The item of a slot. Clamping is quicker here than a check that could panic.
#[inline(always)]
fn at<I: Copy>(by_slot: &[I], slot: u32) -> I {
    by_slot[(slot as usize).min(by_slot.len() - 1)]
}

/// The poses of the colliders `a`, then of the colliders `b`.
#[inline(always)]
fn gather_poses<T: Real>(pairs: &[Pair; WIDTH], poses: &[Row<T>]) -> [Rows<T>; 2] {
    let mut rows = [[[T::ZERO; 4]; WIDTH]; 2];
    for (lane, pair) in pairs.iter().enumerate() {
        let [a, b] = pair.slots();
        (rows[0][lane], rows[1][lane]) = (at(poses, a), at(poses, b));
    }
    rows
}

/// Turns two rows for each lane into lanes.
#[inline(always)]
pub(super) fn columns<T: Real, S: Simd>(simd: S, rows: &[Rows<T>; 2]) -> [Row<T::Wide<S>>; 2] {
    [T::Wide::columns(simd, &rows[0]), T::Wide::columns(simd, &rows[1])]
}
