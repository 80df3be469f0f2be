//! The search for boxes that overlap a region.

use core::ops::ControlFlow;

use fearless_simd::Simd;

use super::block::{ones, repeat_box, widened};
use super::handle::BoxHandle;
use super::store::{Home, Store};
use super::strips::{Strip, Strips};
use crate::math::simd::{Wide, with_simd};
use crate::math::{Aabb, Lanes, Mask, Real};

impl<T: Real> Store<T> {
    #[inline]
    pub(super) fn overlapping<B>(
        &self,
        region: &Aabb<T>,
        mut visit: impl FnMut(BoxHandle) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut offer = |slot: u32, home: Home| match self.resident(slot, home) {
            Some(proxy) if proxy.bounds.intersects(region) => {
                visit(proxy.handle.with_known_slot(slot))
            }
            _ => ControlFlow::Continue(()),
        };
        for (home, layer) in self.layers() {
            let region = widened(region, layer.slack());
            for level in layer.levels() {
                with_simd!(simd => level.overlapping(simd, &region, |slot| offer(slot, home)))?;
            }
        }
        self.loose.iter().try_for_each(|&slot| offer(slot, Home::LOOSE))
    }
}

impl<T: Real> Strips<T> {
    /// Visits the slot of each entry that overlaps `region`, once.
    #[inline(always)]
    pub(super) fn overlapping<S: Simd, B>(
        &self,
        simd: S,
        region: &Aabb<T>,
        mut visit: impl FnMut(u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if !self.bounds.intersects(region) {
            return ControlFlow::Continue(());
        }
        let wide_region = repeat_box(simd, region);
        // After the first strip only natives count: the others have been seen below.
        let mut floor = -T::INFINITY;
        for strip in &self.strips[self.cuts.strip_at(simd, region.min.y)..] {
            for index in self.first_block(strip, region)..strip.blocks.end {
                if self.spans[index].start > region.max.x {
                    break;
                }
                let block = &self.blocks[index];
                let boxes = block.load(simd);
                let unseen = boxes.min.y.at_least(Wide::splat(simd, floor)).bits();
                for lane in ones(boxes.overlaps(&wide_region) & unseen) {
                    visit(block.slots[lane])?;
                }
            }
            floor = strip.ceiling;
            if floor > region.max.y {
                break;
            }
        }
        ControlFlow::Continue(())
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
