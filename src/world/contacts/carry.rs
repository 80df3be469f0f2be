//! Contact reuse for convex pairs: one pass in front of the kernels, the same for every kind of shape.

use fearless_simd::Simd;

use super::Narrowphase;
use super::lists::{ANCHORED, Group};
use super::touch::touches;
use crate::compiled::compile_once;
use crate::math::rows::each_lane;
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real};
use crate::query::reuse::{Anchors, Baseline, Extent, Patch};
use crate::query::{Block, columns};
use crate::world::pairs::{Flags, Memo};

compile_once!(Narrowphase::<T>::carry_anchored, Narrowphase::<T>::anchor);

impl<T: Real> Narrowphase<'_, T> {
    /// Carries the points of the anchored pairs that have hardly moved, and sends the others on.
    #[inline(never)]
    pub(super) fn carry_anchored(&mut self) {
        let len = self.lists.take(ANCHORED);
        if len == 0 {
            return;
        }
        with_simd!(simd => for index in (0..len).step_by(WIDTH) {
            let group = self.lists.group(ANCHORED, index, len);
            let carried = self.carry(simd, &group);
            for lane in each_lane(group.lanes & !carried) {
                self.compute_anew(group.cell(lane));
            }
        });
    }

    /// Returns the lanes that it has settled.
    #[inline(always)]
    fn carry<S: Simd>(&mut self, simd: S, group: &Group) -> u32 {
        let (inputs, memos) = (self.gather(group).inputs(simd), group.gather(self.cells.memos));
        let (registry, margin) = (self.scene.registry, inputs.margin);
        let baseline = Baseline::from_rows([
            columns(simd, &memos, |it| it.baseline[0]),
            columns(simd, &memos, |it| it.baseline[1]),
        ]);
        let frame = baseline.frame([inputs.pose.pose_a, inputs.pose.pose_b]);
        let allowance = (baseline.allowance - margin).vmin(Wide::splat(simd, registry.reuse));
        let holding = group.lanes & Baseline { allowance, ..baseline }.holds(&frame).bits();
        if holding == 0 {
            return 0;
        }
        let anchors = Anchors::from_rows([
            columns(simd, &memos, |it| it.anchors[0]),
            columns(simd, &memos, |it| it.anchors[1]),
        ]);
        let (patch, shared) = (anchors.carried(&frame), T::Wide::splat(simd, registry.margin));

        // A carried pair makes no event: one that would begin or cease to touch is computed.
        let (least, was) = (patch.least_separation(), self.flags_of(group).with(Flags::TOUCHING));
        let (close, near) = (least.at_most(shared * shared.constant(0.5)), least.at_most(shared));
        let is_steady = !(was ^ touches(was, close.bits(), near.bits()));
        let carried = holding & patch.is_within(margin).bits() & is_steady;
        let [first, second, rest] = patch.to_rows();
        let rows = [T::Wide::rows(first), T::Wide::rows(second), T::Wide::rows(rest)];
        self.manifolds.carry(&group.cells, carried, &rows);
        carried
    }

    /// Fixes the points that have just been computed to their shapes, in some lanes.
    #[inline(never)]
    pub(super) fn anchor(&mut self, group: &Group, lanes: u32, block: &Block<T>) {
        with_simd!(simd => {
            let (inputs, [a, b]) = (block.inputs(simd), block.ends(simd));
            let (pose, margin) = (inputs.pose, inputs.margin);
            let extents = [Extent::of_ends(a, pose.radius_a), Extent::of_ends(b, pose.radius_b)];
            let poses = [pose.pose_a, pose.pose_b];
            let allowance = margin + Wide::splat(simd, self.scene.registry.reuse);
            let baseline = Baseline { allowance, ..Baseline::new(poses, extents) };
            let patch = Patch::of(&self.results.manifolds(simd), margin);
            let [normal, spots] = Anchors::new(&patch, &baseline.frame(poses)).to_rows();
            let [pose, rest] = baseline.to_rows();
            let (pose, rest) = (T::Wide::rows(pose), T::Wide::rows(rest));
            let (normal, spots) = (T::Wide::rows(normal), T::Wide::rows(spots));
            for lane in each_lane(lanes) {
                let (baseline, anchors) = ([pose[lane], rest[lane]], [normal[lane], spots[lane]]);
                self.cells.memos[group.cell(lane)] = Memo { baseline, anchors };
                self.cells.flags[group.cell(lane)].set(Flags::ANCHORED, true);
            }
        });
    }
}
