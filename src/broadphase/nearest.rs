//! The search for the boxes nearest to a region.
//!
//! It is best-first, over all levels at once. So what it looks at depends only on how far it has to
//! go, and it can stop and go on again.

use smallvec::SmallVec;

use super::block::{Block, Boxes, widened};
use super::store::{BoxStore, LayerId};
use super::strips::{Strip, Strips};
use crate::compiled::compile_once;
use crate::math::rows::each_lane;
use crate::math::simd::{Wide, with_baseline_simd};
use crate::math::tolerance::{CULLING, roundings};
use crate::math::{Aabb, Lanes, Mask, Real, Vec2};

compile_once!(Outward::<T>::step);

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

/// The square of the distance across a gap. It orders gaps rightly unless it overflows or vanishes.
#[inline(always)]
fn square_of<T: Real>(gap: Vec2<T>) -> f64 {
    gap.vmax(Vec2::ZERO).cast::<f64>().length_squared()
}

impl<T: Real> BoxStore<T> {
    /// Visits the slots of the boxes within a distance of `region`. `visit` returns a new limit.
    #[inline]
    pub(crate) fn nearest(
        &self,
        region: &Aabb<T>,
        max_distance: T,
        visit: &mut dyn FnMut(u32) -> T,
    ) {
        let mut search = Outward::new(self, *region, max_distance);
        while search.step(T::INFINITY, &mut |slot, _| visit(slot)) {}
    }

    /// A few boxes that together hold all the others.
    pub(crate) fn coarse_bounds(&self) -> impl Iterator<Item = Aabb<T>> {
        let levels = self.layers().flat_map(|(_, layer)| {
            layer.levels().iter().map(|level| widened(&level.bounds, layer.slack()))
        });
        levels.chain(self.unindexed.iter().filter_map(|&slot| self.get(slot)))
    }
}

/// Sees a slot and a gap that its box is no nearer than, and returns a new limit on the distance.
type Visitor<'v, T> = dyn FnMut(u32, Vec2<T>) -> T + 'v;

/// A search outward from a region, which takes a block of boxes at a time.
pub(crate) struct Outward<'s, T: Real> {
    store: &'s BoxStore<T>,
    region: Aabb<T>,
    max_distance: T,
    radius: Radius<T>,
    /// The nearest comes last. There are two for each strip that the search has come to.
    frontier: SmallVec<[Waiting<'s, T>; 32]>,
    has_started: bool,
}

/// Boxes that the search has yet to look at.
#[derive(Clone, Copy)]
struct Waiting<'s, T: Real> {
    /// The square of a distance that none is nearer than.
    square: f64,
    layer: LayerId,
    /// It is `None` for the unindexed boxes.
    level: Option<&'s Strips<T>>,
    rest: Rest,
}

/// What is left of a level in one direction. A step is 1 or -1.
#[derive(Clone, Copy)]
enum Rest {
    All,
    Strips { next: u32, step: i8 },
    Blocks { strip: u32, next: u32, step: i8 },
}

impl<'s, T: Real> Outward<'s, T> {
    #[inline(always)]
    pub(crate) fn new(store: &'s BoxStore<T>, region: Aabb<T>, max_distance: T) -> Self {
        let (radius, frontier) = (Radius::new(max_distance), SmallVec::new());
        Self { store, region, max_distance, radius, frontier, has_started: false }
    }

    /// It waits for the first step, by when the search is in its place and need not be copied there.
    #[inline(always)]
    fn start(&mut self) {
        let store = self.store;
        store.note_query();
        let unindexed = store.unindexed.iter().filter_map(|&slot| store.get(slot));
        let squares =
            unindexed.map(|bounds| square_of(gap(&(&self.region).into(), &(&bounds).into())));
        if let Some(square) = squares.reduce(Lanes::vmin) {
            let layer = LayerId::UNINDEXED;
            self.frontier.push(Waiting { square, layer, level: None, rest: Rest::All });
        }
        for (id, layer) in store.layers() {
            let region = self.region_in(id);
            for level in layer.levels() {
                self.wait(id, level, &region, Rest::All);
            }
        }
    }

    /// The region, widened by how far the boxes of a layer may have moved.
    #[inline(always)]
    fn region_in(&self, layer: LayerId) -> Aabb<T> {
        let (region, slack) = (self.region, self.store.layer(layer).slack());
        if slack == Vec2::ZERO {
            return region;
        }
        let scale = region.min.vabs().vmax(region.max.vabs());
        widened(&region, slack + scale * roundings(CULLING, T::ONE))
    }

    /// Adds the rest of a level to the frontier, if there is any within the limit.
    #[inline(never)]
    fn wait(&mut self, layer: LayerId, level: &'s Strips<T>, region: &Aabb<T>, rest: Rest) {
        let (Aabb { min, max }, to) = (*region, |it: &Aabb<T>| gap(&region.into(), &it.into()));
        let height = |strip: &Strip<T>| (min.y - strip.ceiling).vmax(strip.floor - max.y);
        let gap = match rest {
            Rest::All => to(&level.bounds),
            Rest::Strips { next, .. } => {
                let Some(strip) = level.strips.get(next as usize) else { return };
                to(&level.bounds).vmax(Vec2::new(T::ZERO, height(strip)))
            }
            Rest::Blocks { strip, next, step } => {
                let strip = &level.strips[strip as usize];
                let Some(span) = level.spans[strip.blocks.clone()].get(next as usize) else {
                    return;
                };
                let width = if step > 0 { span.start - max.x } else { min.x - span.reach };
                to(&strip.bounds).vmax(Vec2::new(width, height(strip)))
            }
        };
        if self.radius.covers(gap) {
            let new = Waiting { square: square_of(gap), layer, level: Some(level), rest };
            let mut place = self.frontier.len();
            self.frontier.push(new);
            let frontier = &mut self.frontier[..];
            while place > 0 && frontier[place - 1].square < new.square {
                frontier[place] = frontier[place - 1];
                place -= 1;
            }
            frontier[place] = new;
        }
    }

    /// Visits the next few boxes. It returns false if all within `distance` have been visited.
    #[inline(never)]
    pub(crate) fn step(&mut self, distance: T, visit: &mut Visitor<T>) -> bool {
        if !core::mem::replace(&mut self.has_started, true) {
            self.start();
        }
        let limit = distance.vmin(self.max_distance).widen() * (1.0 + CULLING * T::PRECISION);
        while let Some(&Waiting { square, layer, level, rest }) = self.frontier.last()
            && square <= limit * limit + f64::LEAST_SQUARE
            && limit >= 0.0
        {
            self.frontier.pop();
            let Some(level) = level else {
                for &slot in &self.store.unindexed {
                    self.offer(slot, layer, Vec2::ZERO, visit);
                }
                return true;
            };
            let region = self.region_in(layer);
            let middle = region.middle().vmax(region.min).vmin(region.max);
            let (strip, step) = match rest {
                Rest::All => {
                    let strip =
                        with_baseline_simd!(simd => level.cuts.strip_at(simd, middle.y)) as u32;
                    self.wait(
                        layer,
                        level,
                        &region,
                        Rest::Strips { next: strip.wrapping_sub(1), step: -1 },
                    );
                    (strip, 1)
                }
                Rest::Strips { next, step } => (next, step),
                Rest::Blocks { strip, next, step } => {
                    let rest =
                        Rest::Blocks { strip, next: next.wrapping_add_signed(step.into()), step };
                    let strip = &level.strips[strip as usize];
                    let block = &level.blocks[strip.blocks.start + next as usize];
                    self.offer_block(layer, block, strip, &region, visit);
                    self.wait(layer, level, &region, rest);
                    return true;
                }
            };
            let spans = &level.spans[level.strips[strip as usize].blocks.clone()];
            let after = spans.partition_point(|span| span.start <= middle.x) as u32;
            for rest in [
                Rest::Strips { next: strip.wrapping_add_signed(step.into()), step },
                Rest::Blocks { strip, next: after, step: 1 },
                Rest::Blocks { strip, next: after.wrapping_sub(1), step: -1 },
            ] {
                self.wait(layer, level, &region, rest);
            }
        }
        false
    }

    /// Offers the entries of a block that are within the limit, the nearest first.
    ///
    /// A box may lie in several strips. It is offered from the one in which it comes nearest in
    /// height to the region's middle.
    #[inline(always)]
    fn offer_block(
        &mut self,
        layer: LayerId,
        block: &Block<T>,
        strip: &Strip<T>,
        region: &Aabb<T>,
        visit: &mut Visitor<T>,
    ) {
        let height = region.middle().y.vclamp(region.min.y, region.max.y);
        let (mut near, gaps, ranks) = with_baseline_simd!(simd => {
            let boxes = block.load(simd);
            let gaps = gap(&boxes, &Boxes::splat(simd, region));
            let splat = |value| T::Wide::splat(simd, value);
            let radius = Radius { scale: splat(self.radius.scale), square: splat(self.radius.square) };
            let height = splat(height).vclamp(boxes.min.y, boxes.max.y);
            let is_own = splat(strip.floor).at_most(height) & height.below(splat(strip.ceiling));
            let is_box = boxes.min.x.at_most(boxes.max.x);
            let near = (radius.covers(gaps) & is_own & is_box).bits();
            (near, gaps.map(Wide::unload), gaps.x.vmax(gaps.y).unload())
        });
        while let Some(lane) =
            each_lane(near).reduce(|a, b| if ranks[b] < ranks[a] { b } else { a })
            && self.radius.covers(Vec2::new(ranks[lane], T::ZERO))
        {
            near &= !(1 << lane);
            self.offer(block.slots[lane], layer, Vec2::new(gaps.x[lane], gaps.y[lane]), visit);
        }
    }

    #[inline(always)]
    fn offer(&mut self, slot: u32, layer: LayerId, least: Vec2<T>, visit: &mut Visitor<T>) {
        let mut known = least;
        let is_near = |bounds: &Aabb<T>| {
            known = gap(&(&self.region).into(), &bounds.into());
            self.radius.covers(known)
        };
        if self.radius.covers(least) && self.store.confirm(slot, layer, is_near) {
            let limit = visit(slot, known);
            if limit < self.max_distance {
                (self.max_distance, self.radius) = (limit, Radius::new(limit));
            }
        }
    }
}
