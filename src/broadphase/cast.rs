//! The search for boxes along a ray, or in the path of a moving box.

use fearless_simd::Simd;

use super::block::{Block, Boxes, ones, repeat};
use super::handle::BoxHandle;
use super::store::{Home, Store};
use super::strips::{Strip, Strips};
use crate::math::simd::Wide;
use crate::math::simd::{WIDTH, with_simd};
use crate::math::tolerance::{CULLING, roundings};
use crate::math::{Lanes, Mask, Ray, Real, Vec2};

/// A box that moves in a straight line, in each lane.
#[derive(Clone, Copy)]
struct Mover<L> {
    /// At time 0, the corner that leads along both axes.
    front: Vec2<L>,
    /// The opposite corner.
    back: Vec2<L>,
    /// No component is -0, so dividing by one that is zero keeps the sign.
    velocity: Vec2<L>,
    leftward: bool,
    downward: bool,
}

/// When a mover first and last touches something. It misses if it would leave before it enters.
#[derive(Clone, Copy)]
struct Passage<L> {
    enter: L,
    leave: L,
}

impl<L: Lanes> Passage<L> {
    /// Keeps only the times between two others. A NaN, which is a mover gliding along a side,
    /// rules out nothing.
    #[inline(always)]
    fn during(self, enter: L, leave: L) -> Self {
        Self { enter: enter.vmax(self.enter), leave: leave.vmin(self.leave) }
    }

    #[inline(always)]
    fn happens(self) -> L::Mask {
        self.enter.at_most(later(self.leave, 1.0))
    }
}

/// A time put off by `steps` allowances for rounding.
#[inline(always)]
fn later<L: Lanes>(time: L, steps: f64) -> L {
    time * time.constant(1.0 + steps * CULLING * L::PRECISION)
        + time.constant(steps * L::LEAST_SQUARE)
}

impl<T: Real> Mover<T> {
    /// A mover a little larger than asked, to cover rounding.
    #[inline(always)]
    fn new(ray: &Ray<T>, half_size: Vec2<T>) -> Self {
        let velocity = ray.direction + Vec2::ZERO;
        let half = half_size + (ray.origin.vabs() + half_size) * roundings(CULLING, T::ONE);
        let lead = Vec2::new(half.x.vcopysign(velocity.x), half.y.vcopysign(velocity.y));
        let (leftward, downward) = (velocity.x < T::ZERO, velocity.y < T::ZERO);
        Self { front: ray.origin + lead, back: ray.origin - lead, velocity, leftward, downward }
    }

    #[inline(always)]
    fn repeat<S: Simd>(&self, simd: S) -> Mover<T::Wide<S>> {
        Mover {
            front: repeat(simd, self.front),
            back: repeat(simd, self.back),
            velocity: repeat(simd, self.velocity),
            leftward: self.leftward,
            downward: self.downward,
        }
    }
}

impl<L: Lanes> Mover<L> {
    /// The part of `times` in which the mover touches the heights `low..=high`.
    #[inline(always)]
    fn through_heights(&self, low: L, high: L, times: Passage<L>) -> Passage<L> {
        let (near, far) = if self.downward { (high, low) } else { (low, high) };
        times.during((near - self.front.y) / self.velocity.y, (far - self.back.y) / self.velocity.y)
    }

    #[inline(always)]
    fn through(&self, Boxes { min, max }: &Boxes<L>, max_time: L) -> Passage<L> {
        let (near, far) = if self.leftward { (max.x, min.x) } else { (min.x, max.x) };
        let times = Passage { enter: max_time.constant(0.0), leave: max_time }
            .during((near - self.front.x) / self.velocity.x, (far - self.back.x) / self.velocity.x);
        self.through_heights(min.y, max.y, times)
    }
}

/// The greatest time that stays finite when it is put off.
#[inline(always)]
fn horizon<T: Real>() -> T {
    T::GREATEST * (T::ONE - roundings(16.0 * CULLING, T::ONE))
}

impl<T: Real> Store<T> {
    #[inline]
    pub(super) fn cast(
        &self,
        ray: &Ray<T>,
        half_size: Vec2<T>,
        max_time: T,
        mut visit: impl FnMut(BoxHandle) -> T,
    ) {
        let mover = Mover::new(ray, half_size);
        let mut max_time = max_time.vmin(horizon());
        let mut offer = |slot: u32, home: Home, max_time: T| match self.resident(slot, home) {
            Some(proxy) if mover.through(&(&proxy.bounds).into(), max_time).happens() => {
                let time = visit(proxy.handle.with_known_slot(slot));
                if time < T::ZERO { -T::INFINITY } else { time.vmin(max_time) }
            }
            _ => max_time,
        };
        for (home, layer) in self.layers() {
            let half_size = half_size + layer.slack();
            let mover = Mover::new(ray, half_size);
            let margin = (mover.front - mover.back).vabs() * T::HALF;
            let mut search = Search {
                ray,
                mover,
                scout: Mover::new(ray, margin + ray.origin.vabs() * roundings(CULLING, T::ONE)),
                max_time,
                offer: |slot, max_time| offer(slot, home, max_time),
            };
            with_simd!(simd => for level in layer.levels() {
                search.level(simd, level);
            });
            max_time = search.max_time;
        }
        for &slot in &self.loose {
            max_time = offer(slot, Home::LOOSE, max_time);
        }
    }
}

/// A cast through one layer.
///
/// An entry is offered by the strip that holds the height at which the mover first touches it.
struct Search<'a, T: Real, F> {
    ray: &'a Ray<T>,
    /// Decides which entries are hit.
    mover: Mover<T>,
    /// Decides where to look. It is larger, so that rounding cannot hide a hit from its strip.
    scout: Mover<T>,
    max_time: T,
    /// Takes a slot and the time limit, and returns the new limit.
    offer: F,
}

impl<T: Real, F: FnMut(u32, T) -> T> Search<'_, T, F> {
    #[inline(always)]
    fn level<S: Simd>(&mut self, simd: S, level: &Strips<T>) {
        let scout = self.scout;
        let inside = scout.through(&(&level.bounds).into(), self.max_time);
        if !inside.happens() {
            return;
        }
        let step = if scout.downward { -1 } else { 1 };
        let mut index =
            level.cuts.strip_at(simd, scout.back.y + scout.velocity.y * earlier(inside.enter));
        while let Some(strip) = level.strips.get(index) {
            let (near, limit) = (
                if scout.downward { strip.ceiling } else { strip.floor },
                later(inside.leave.vmin(self.max_time), 4.0),
            );
            if (near - scout.front.y) / scout.velocity.y > limit || limit < T::ZERO {
                return;
            }
            let (low, high) =
                (strip.floor.vmax(strip.bounds.min.y), strip.ceiling.vmin(strip.bounds.max.y));
            let times = scout.through_heights(low, high, Passage { leave: limit, ..inside });
            let times = Passage { enter: earlier(times.enter), leave: later(times.leave, 4.0) };
            if times.enter <= times.leave {
                self.strip(simd, level, strip, times);
            }
            index = index.wrapping_add_signed(step);
        }
    }

    /// Tests, in the direction of travel, the blocks that the scout passes during `times`.
    #[inline(always)]
    fn strip<S: Simd>(&mut self, simd: S, level: &Strips<T>, strip: &Strip<T>, times: Passage<T>) {
        let Mover { front, back, velocity, leftward, .. } = self.scout;
        let blocks = &level.blocks[strip.blocks.clone()];
        let spans = &level.spans[strip.blocks.clone()];
        let from = back.x + velocity.x * times.enter;
        let to = |max_time: T| front.x + velocity.x * times.leave.vmin(later(max_time, 4.0));
        if leftward {
            for index in (0..spans.partition_point(|span| span.start <= from)).rev() {
                if spans[index].reach < to(self.max_time) {
                    break;
                }
                self.block(simd, &blocks[index], strip);
            }
        } else {
            for index in spans.partition_point(|span| span.reach < from)..spans.len() {
                if spans[index].start > to(self.max_time) || self.max_time < T::ZERO {
                    break;
                }
                self.block(simd, &blocks[index], strip);
            }
        }
    }

    /// Offers the hits of a block, the earliest first.
    #[inline(always)]
    fn block<S: Simd>(&mut self, simd: S, block: &Block<T>, strip: &Strip<T>) {
        let boxes = block.load(simd);
        let passage = self.mover.repeat(simd).through(&boxes, Wide::splat(simd, self.max_time));
        let mut hits = passage.happens().bits();
        if hits == 0 {
            return;
        }
        let times: [T; WIDTH] = passage.enter.unload();
        while let Some(lane) = ones(hits).reduce(|a, b| if times[b] < times[a] { b } else { a }) {
            hits &= !(1 << lane);
            if times[lane] > later(self.max_time, 1.0) {
                return;
            }
            let height = self.ray.origin.y + self.ray.direction.y * times[lane];
            if strip.holds(height.vclamp(block.min_y[lane], block.max_y[lane])) {
                self.max_time = (self.offer)(block.slots[lane], self.max_time);
            }
        }
    }
}

/// A time brought forward by more than rounding can have put it off.
#[inline(always)]
fn earlier<T: Real>(time: T) -> T {
    time * (T::ONE - roundings(4.0 * CULLING, T::ONE)) - T::of(T::LEAST_SQUARE)
}
