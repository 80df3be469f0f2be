//! The pairs that are computed one at a time: concave ones, and those that take the general path.
//!
//! These take so long that one which is apart is not tested again until it has used up its gap.

use super::Narrowphase;
use super::lists::Group;
use super::touch::touches;
use crate::broadphase::unpack;
use crate::cache::PairCache;
use crate::math::rows::{each_lane, vectors};
use crate::math::simd::WIDTH;
use crate::math::{Real, Transform};
use crate::pair;
use crate::query::reuse::{Baseline, Extent, Frame};
use crate::query::{self, Operand};
use crate::shape::ShapeRef;
use crate::world::pairs::{Class, Flags, Memo};

/// Whether a concave pair whose least separation is this is [`Flags::BURIED`].
#[inline]
pub(crate) fn is_buried<T: Real>([a, b]: [&Operand<T>; 2], least: T) -> bool {
    -least > a.buried_depth().vmin(b.buried_depth())
}

/// What is read of a pair before its colliders are.
struct Operands<'w, T: Real> {
    both: [&'w Operand<T>; 2],
    poses: [Transform<T>; 2],
    margin: T,
}

impl<T: Real> Operands<'_, T> {
    #[inline(always)]
    fn extents(&self) -> [Extent<T>; 2] {
        self.both.map(|it| Extent::of_ends(vectors(it.ends), it.core[2]))
    }

    /// The baseline of shapes that are at least `gap` apart, if that leaves them room to move.
    #[inline]
    fn baseline_of_gap(&self, gap: T) -> Option<Baseline<T>> {
        let baseline = Baseline::new(self.poses, self.extents());
        let allowance = baseline.clearance(self.extents(), gap, T::ZERO);
        (allowance > self.margin).then_some(Baseline { allowance, ..baseline })
    }
}

impl<'w, T: Real> Narrowphase<'w, T> {
    #[inline(always)]
    fn operands(&self, cell: usize) -> Operands<'w, T> {
        let registry = self.scene.registry;
        let both = unpack(self.cells.keys[cell]).map(|slot| &registry.operands[slot as usize]);
        let poses = both.map(|it| Transform::from_row(it.pose));
        Operands { both, poses, margin: both[0].margin_with(both[1], registry.margin) }
    }

    #[inline(always)]
    fn shapes(&self, cell: usize) -> [ShapeRef<'w, T>; 2] {
        let ([a, b], colliders) = (unpack(self.cells.keys[cell]), self.scene.colliders);
        [colliders.data(a).placed().0, colliders.data(b).placed().0]
    }

    /// The pair's frame, if it has a baseline and has moved from it by less than that and `most` allow.
    #[inline(always)]
    fn frame_if_unmoved(&self, cell: usize, pair: &Operands<T>, most: T) -> Option<Frame<T>> {
        if !self.cells.flags[cell].has(Flags::HAS_BASELINE) {
            return None;
        }
        let Memo { baseline, anchors: [stamp, _] } = self.cells.memos[cell];
        let mut baseline = Baseline::from_rows(baseline);
        baseline.allowance = (baseline.allowance - pair.margin).vmin(most);
        let frame = baseline.frame(pair.poses);
        (stamp == self.scene.registry.terrain_stamp() && baseline.holds(&frame)).then_some(frame)
    }

    /// Whether a pair that is apart has not used up its gap.
    #[inline(always)]
    fn is_still_far(&self, cell: usize, pair: &Operands<T>) -> bool {
        !self.cells.flags[cell].has(Flags::HAS_MANIFOLDS | Flags::TOUCHING)
            && self.frame_if_unmoved(cell, pair, T::INFINITY).is_some()
    }

    #[inline]
    fn set_baseline(&mut self, cell: usize, baseline: Option<Baseline<T>>) {
        self.cells.flags[cell].set(Flags::HAS_BASELINE, baseline.is_some());
        if let Some(baseline) = baseline {
            let anchors = [self.scene.registry.terrain_stamp(); 2];
            self.cells.memos[cell] = Memo { baseline: baseline.to_rows(), anchors };
        }
    }

    #[inline(never)]
    pub(super) fn run_general(&mut self) {
        let len = self.lists.take(Class::GENERAL);
        for index in (0..len).step_by(WIDTH) {
            self.run_general_group(&self.lists.group(Class::GENERAL, index, len));
        }
    }

    fn run_general_group(&mut self, group: &Group) {
        let (block, mut computed) = (self.gather(group), 0);
        for lane in each_lane(group.lanes) {
            let (cell, pair) = (group.cell(lane), self.operands(group.cell(lane)));
            if self.is_still_far(cell, &pair) {
                continue;
            }
            let [ShapeRef::Convex(a), ShapeRef::Convex(b)] = self.shapes(cell) else {
                unreachable!("the pair's class is convex")
            };
            let manifold = pair::manifold(&a, &b, pair.margin, &mut self.cells.caches[cell]);
            block.store_lane(lane, &manifold, &mut self.results);
            computed |= 1 << lane;
            // Without a cache, no bit of a later result depends on which tests were skipped.
            let is_apart = self.results.len(lane) == 0;
            if is_apart {
                self.cells.caches[cell] = PairCache::default();
            }
            self.set_baseline(cell, is_apart.then(|| pair.baseline_of_gap(manifold.gap)).flatten());
        }
        self.record(group, computed, Some(&block));
    }

    #[inline(never)]
    pub(super) fn run_concave(&mut self) {
        for index in 0..self.lists.take(Class::CONCAVE) {
            let next = self.lists.get(Class::CONCAVE, index + 1);
            self.manifolds.prefetch_parts(next, self.scene.registry.reuse);
            let cell = self.lists.get(Class::CONCAVE, index);
            let pair = self.operands(cell);
            if !self.is_still_far(cell, &pair) && !self.carry_concave(cell, &pair) {
                self.compute_concave(cell, &pair);
            }
        }
    }

    /// Returns whether the pair is settled.
    #[inline(always)]
    fn carry_concave(&mut self, cell: usize, pair: &Operands<T>) -> bool {
        let (registry, flags) = (self.scene.registry, self.cells.flags[cell]);
        let least = (flags.has(Flags::HAS_POINTS))
            .then(|| self.frame_if_unmoved(cell, pair, registry.reuse))
            .flatten()
            .and_then(|frame| self.manifolds.carry_parts(cell, &frame, pair.margin));
        let Some(least) = least else { return false };
        self.cells.flags[cell].set(Flags::BURIED, is_buried(pair.both, least));
        let (was, shared) = (flags.has(Flags::TOUCHING), registry.margin);
        was == touches(was, least <= shared * T::HALF, least <= shared)
    }

    /// A concave pair holds memory only while a shape is near the other's boundary.
    fn compute_concave(&mut self, cell: usize, pair: &Operands<T>) {
        let (registry, shapes, mut flags) =
            (self.scene.registry, self.shapes(cell), self.cells.flags[cell]);
        let (mut baseline, mut least) = (None, None);
        if !flags.has(Flags::HAS_MANIFOLDS) {
            baseline = pair.baseline_of_gap(query::clearance(shapes[0], shapes[1]));
        }
        if baseline.is_none() {
            if registry.reuse > T::ZERO && !flags.has(Flags::NEEDS_TOUCH_TEST) {
                let allowance = pair.margin + registry.reuse;
                baseline =
                    Some(Baseline { allowance, ..Baseline::new(pair.poses, pair.extents()) });
            }
            let frame = baseline.map(|it| it.frame(pair.poses));
            least = self.manifolds.update_parts(cell, &shapes, pair.margin, frame.as_ref());
            baseline = baseline.filter(|_| least.is_some_and(|least| least < T::INFINITY));
        }
        flags.set(Flags::HAS_PARTS, least.is_some());
        let least = least.unwrap_or(T::INFINITY);
        flags.set(Flags::HAS_POINTS, least < T::INFINITY);
        flags.set(Flags::BURIED, is_buried(pair.both, least));
        self.cells.flags[cell] = flags;
        self.set_baseline(cell, baseline);
        self.update_touching(cell, least <= registry.margin * T::HALF, least <= registry.margin);
    }
}
