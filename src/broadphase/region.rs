//! The search for boxes that overlap a region.

use core::ops::ControlFlow;

use fearless_simd::Simd;

use super::block::{Block, Boxes, Entry, widened};
use super::store::{BoxStore, LayerId};
use super::strips::{Strip, Strips};
use crate::compiled::compile_for_games;
use crate::math::rows::each_lane;
use crate::math::simd::{Wide, with_simd};
use crate::math::{Aabb, Lanes, Mask, Real};

compile_for_games!(BoxStore::<T>::overlapping);

impl<T: Real> BoxStore<T> {
    /// Visits the slots of the boxes that overlap `region`, until `visit` breaks.
    #[inline(never)]
    pub(crate) fn overlapping(
        &self,
        region: &Aabb<T>,
        visit: &mut dyn FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.overlapping_boxes(
            region,
            #[inline(always)]
            |slot, _| visit(slot),
        )
    }

    /// The same, with each box. In a large store that spares a cache miss for each.
    #[inline(always)]
    pub(crate) fn overlapping_boxes(
        &self,
        region: &Aabb<T>,
        mut visit: impl FnMut(u32, Aabb<T>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.note_query();
        for (id, layer) in self.layers() {
            let wide = widened(region, layer.slack());
            for level in layer.levels() {
                with_simd!(simd => level.overlapping_lanes(simd, &wide, #[inline(always)] |block, lane| {
                    match self.confirmed(block.slots[lane], id, block.bounds(lane), region) {
                        Some(bounds) => visit(block.slots[lane], bounds),
                        None => ControlFlow::Continue(()),
                    }
                }))?;
            }
        }
        for &slot in &self.unindexed {
            if let Some(bounds) = self.confirmed(slot, LayerId::UNINDEXED, *region, region) {
                visit(slot, bounds)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// The box of an entry, if that is current and the box overlaps `region`.
    #[inline(always)]
    fn confirmed(
        &self,
        slot: u32,
        id: LayerId,
        entry: Aabb<T>,
        region: &Aabb<T>,
    ) -> Option<Aabb<T>> {
        let mut known = entry;
        let is_hit = self.confirm(slot, id, |bounds| {
            known = *bounds;
            bounds.intersects(region)
        });
        is_hit.then_some(known)
    }
}

impl<T: Real> Strips<T> {
    /// Visits the slot of each entry that overlaps `region`, once.
    #[inline(always)]
    pub(super) fn overlapping<S: Simd>(
        &self,
        simd: S,
        region: &Aabb<T>,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.overlapping_lanes(
            simd,
            region,
            #[inline(always)]
            |block, lane| visit(block.slots[lane]),
        )
    }

    /// The same, with each entry's block and its lane there.
    #[inline(always)]
    fn overlapping_lanes<S: Simd>(
        &self,
        simd: S,
        region: &Aabb<T>,
        mut visit: impl FnMut(&Block<T>, usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if !self.bounds.intersects(region) {
            return ControlFlow::Continue(());
        }
        let wide_region = Boxes::splat(simd, region);
        // After the first strip, only the boxes that a strip owns count: the rest were seen below.
        let mut floor = -T::INFINITY;
        for strip in &self.strips[self.cuts.strip_at(simd, region.min.y)..] {
            for index in self.first_block(strip, region)..strip.blocks.end {
                if self.spans[index].start > region.max.x {
                    break;
                }
                let block = &self.blocks[index];
                let boxes = block.load(simd);
                let unseen = boxes.min.y.at_least(Wide::splat(simd, floor)).bits();
                for lane in each_lane(boxes.overlaps(&wide_region) & unseen) {
                    visit(block, lane)?;
                }
            }
            floor = strip.ceiling;
            if floor > region.max.y {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    /// Turns each copy of an entry into padding.
    pub(super) fn erase(&mut self, Entry { bounds, slot }: &Entry<T>) {
        let first = self.strips.partition_point(|strip| strip.ceiling <= bounds.min.y);
        for strip in self.strips[first..].iter().take_while(|strip| strip.floor <= bounds.max.y) {
            let blocks = self.first_block(strip, bounds)..strip.blocks.end;
            let near = blocks.take_while(|&index| self.spans[index].start <= bounds.min.x);
            let mut places = near.filter_map(|index| {
                Some((index, self.blocks[index].slots.iter().position(|it| it == slot)?))
            });
            if let Some((index, lane)) = places.next() {
                self.blocks[index].blank(lane);
            }
        }
    }

    /// About how many blocks' worth of work [`Strips::overlapping`] does.
    pub(super) fn search_cost(&self, region: &Aabb<T>) -> usize {
        const SEARCH: usize = 6;
        if !self.bounds.intersects(region) {
            return 1;
        }
        let first = self.strips.partition_point(|strip| strip.ceiling <= region.min.y);
        let strips = self.strips[first..].iter().take_while(|strip| strip.floor <= region.max.y);
        let blocks = |strip: &Strip<T>| {
            let spans = &self.spans[self.first_block(strip, region)..strip.blocks.end];
            spans.partition_point(|span| span.start <= region.max.x)
        };
        strips.map(|strip| SEARCH + blocks(strip)).sum()
    }

    /// The first block of a strip that may reach `region`, or the strip's end.
    #[inline(always)]
    fn first_block(&self, strip: &Strip<T>, region: &Aabb<T>) -> usize {
        if !strip.bounds.intersects(region) {
            return strip.blocks.end;
        }
        let spans = &self.spans[strip.blocks.clone()];
        strip.blocks.start + spans.partition_point(|span| span.reach < region.min.x)
    }
}
