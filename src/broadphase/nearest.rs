//! The search for the boxes nearest to a region.

use core::ptr;

use fearless_simd::Simd;

use super::block::{Block, Boxes, widened};
use super::sort::compare;
use super::store::{BoxStore, LayerId};
use super::strips::{Strip, Strips};
use crate::compiled::compile_once;
use crate::math::rows::each_lane;
use crate::math::simd::{Wide, with_simd};
use crate::math::tolerance::{CULLING, roundings};
use crate::math::{Aabb, Lanes, Mask, Real, Vec2};

compile_once!(BoxStore::<T>::nearest);

/// A limit on distance, in a form that needs no square root.
#[derive(Clone, Copy)]
struct Radius<L> {
    /// Multiplies a gap so that its square neither overflows nor vanishes near the limit.
    scale: L,
    /// The greatest square of a scaled gap. It is negative once the search has been stopped.
    square: L,
}

impl<T: Real> Radius<T> {
    #[inline(always)]
    fn new(distance: T) -> Self {
        let scale = T::ONE / distance.vclamp(T::of(T::LEAST_SQUARE), T::GREATEST * T::of(0.125));
        let scaled = distance * scale * (T::ONE + roundings(CULLING, T::ONE));
        let square = if distance < T::ZERO { -T::ONE } else { scaled * scaled };
        Self { scale, square: square + T::of(T::LEAST_SQUARE) }
    }
}

impl<L: Lanes> Radius<L> {
    /// Whether a gap along each axis, negative where there is none, is within the limit.
    #[inline(always)]
    fn covers(&self, gap: Vec2<L>) -> L::Mask {
        let zero = self.scale.constant(0.0);
        (gap.vmax(Vec2::new(zero, zero)) * self.scale).length_squared().at_most(self.square)
    }
}

#[inline(always)]
fn gap<L: Lanes>(a: &Boxes<L>, b: &Boxes<L>) -> Vec2<L> {
    (a.min - b.max).vmax(b.min - a.max)
}

impl<T: Real> BoxStore<T> {
    /// Visits the slots of the boxes within a distance of `region`. `visit` returns a new limit.
    #[inline(never)]
    pub(crate) fn nearest(
        &self,
        region: &Aabb<T>,
        mut max_distance: T,
        visit: &mut dyn FnMut(u32) -> T,
    ) {
        self.note_query();
        let mut radius = Radius::new(max_distance);
        let mut offer = |slot: u32, id: LayerId, radius: &mut Radius<T>| {
            if self.confirm(slot, id, |bounds| radius.covers(gap(&region.into(), &bounds.into()))) {
                max_distance = visit(slot).vmin(max_distance);
                *radius = Radius::new(max_distance);
            }
        };
        let levels = || {
            self.layers().flat_map(|(id, layer)| {
                layer.levels().iter().map(move |level| (id, layer.slack(), level))
            })
        };
        // Seen from afar a level's boxes are all about as near, so the nearest level goes first.
        let distance_to = |level: &Strips<T>| {
            let Vec2 { x, y } = gap(&region.into(), &(&level.bounds).into());
            x.vmax(y)
        };
        let first = levels().min_by(|a, b| compare(&distance_to(a.2), &distance_to(b.2)));
        let others = levels().filter(|other| first.is_some_and(|first| !ptr::eq(first.2, other.2)));
        for (id, slack, level) in first.into_iter().chain(others) {
            let mut region = *region;
            if slack != Vec2::ZERO {
                let scale = region.min.vabs().vmax(region.max.vabs());
                region = widened(&region, slack + scale * roundings(CULLING, T::ONE));
            }
            let mut search = Search {
                region,
                middle: region.middle().vmax(region.min).vmin(region.max),
                radius: &mut radius,
                offer: |slot, radius: &mut Radius<T>| offer(slot, id, radius),
            };
            with_simd!(simd => search.level(simd, level));
        }
        for &slot in &self.unindexed {
            offer(slot, LayerId::UNINDEXED, &mut radius);
        }
    }
}

/// A search outward through one layer.
///
/// A box may lie in several strips. It is visited from the one in which it comes nearest in height
/// to `middle`.
struct Search<'a, T: Real, F> {
    region: Aabb<T>,
    middle: Vec2<T>,
    radius: &'a mut Radius<T>,
    /// Takes a slot, and may shrink the radius.
    offer: F,
}

/// Positions on both sides of a starting one, taken nearest first.
struct Outward {
    /// The positions before this one are still to come.
    before: usize,
    /// So are this one and those after it.
    after: usize,
    count: usize,
}

impl Outward {
    /// The next position and its gap, given the gap to a position on either side.
    #[inline(always)]
    fn next<T: Real>(
        &mut self,
        gap_before: impl Fn(usize) -> T,
        gap_after: impl Fn(usize) -> T,
    ) -> Option<(usize, T)> {
        let before = self.before.checked_sub(1).map(gap_before);
        let after = (self.after < self.count).then(|| gap_after(self.after));
        match after.filter(|&after| before.is_none_or(|before| after <= before)) {
            Some(gap) => {
                self.after += 1;
                Some((self.after - 1, gap))
            }
            None => before.map(|gap| {
                self.before -= 1;
                (self.before, gap)
            }),
        }
    }
}

impl<T: Real, F: FnMut(u32, &mut Radius<T>)> Search<'_, T, F> {
    #[inline(always)]
    fn level<S: Simd>(&mut self, simd: S, level: &Strips<T>) {
        let Aabb { min, max } = self.region;
        let least = gap(&(&self.region).into(), &(&level.bounds).into());
        let start = level.cuts.strip_at(simd, self.middle.y);
        let mut strips = Outward { before: start, after: start, count: level.strips.len() };
        while let Some((index, gap)) =
            strips.next(|i| min.y - level.strips[i].ceiling, |i| level.strips[i].floor - max.y)
            && self.radius.covers(Vec2::new(least.x, gap.vmax(least.y)))
        {
            let strip = &level.strips[index];
            let gap_y = gap.vmax(strip.bounds.min.y - max.y).vmax(min.y - strip.bounds.max.y);
            let spans = &level.spans[strip.blocks.clone()];
            let start = spans.partition_point(|span| span.start <= self.middle.x);
            let mut blocks = Outward { before: start, after: start, count: spans.len() };
            while let Some((index, gap_x)) =
                blocks.next(|i| min.x - spans[i].reach, |i| spans[i].start - max.x)
                && self.radius.covers(Vec2::new(gap_x, gap_y))
            {
                self.block(simd, &level.blocks[strip.blocks.start + index], strip);
            }
        }
    }

    /// Offers the entries of a block that are within the radius, the nearest first.
    #[inline(always)]
    fn block<S: Simd>(&mut self, simd: S, block: &Block<T>, strip: &Strip<T>) {
        let boxes = block.load(simd);
        let gaps = gap(&boxes, &Boxes::splat(simd, &self.region));
        let radius: Radius<T::Wide<S>> = Radius {
            scale: Wide::splat(simd, self.radius.scale),
            square: Wide::splat(simd, self.radius.square),
        };
        let is_box = boxes.min.x.at_most(boxes.max.x);
        let mut near = (radius.covers(gaps) & is_box).bits();
        let (x, y) = (gaps.x.unload(), gaps.y.unload());
        let ranks = gaps.x.vmax(gaps.y).unload();
        while let Some(lane) =
            each_lane(near).reduce(|a, b| if ranks[b] < ranks[a] { b } else { a })
        {
            near &= !(1 << lane);
            if self.radius.covers(Vec2::new(x[lane], y[lane]))
                && strip.holds(self.middle.y.vclamp(block.min_y[lane], block.max_y[lane]))
            {
                (self.offer)(block.slots[lane], self.radius);
            }
        }
    }
}
