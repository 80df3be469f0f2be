//! The search for boxes along a ray, or in the path of a moving box.

use fearless_simd::Simd;

use super::block::{Block, Boxes};
use super::store::{BoxStore, LayerId};
use super::strips::{Strip, Strips};
use crate::compiled::compile_once;
use crate::math::rows::each_lane;
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::tolerance::{CULLING, roundings};
use crate::math::{Lanes, Mask, Ray, Real, Vec2};

compile_once!(BoxStore::<T>::cast);

/// A box that moves in a straight line, in each lane.
#[derive(Clone, Copy)]
struct MovingBox<L> {
    /// At time 0, the corner that leads along both axes.
    front: Vec2<L>,
    /// The opposite corner.
    back: Vec2<L>,
    /// No component is -0, so dividing by one that is zero keeps the sign.
    velocity: Vec2<L>,
    leftward: bool,
    downward: bool,
}

/// When a moving box first and last touches something. It misses if `leave` is before `enter`.
#[derive(Clone, Copy)]
struct Interval<L> {
    enter: L,
    leave: L,
}

impl<L: Lanes> Interval<L> {
    /// Keeps only the times between two others. A NaN, which comes of moving along a side,
    /// rules out nothing.
    #[inline(always)]
    fn clipped(self, enter: L, leave: L) -> Self {
        Self { enter: enter.vmax(self.enter), leave: leave.vmin(self.leave) }
    }

    #[inline(always)]
    fn is_hit(self) -> L::Mask {
        self.enter.at_most(later(self.leave, 1.0))
    }
}

/// A time made later by `steps` allowances for rounding.
#[inline(always)]
fn later<L: Lanes>(time: L, steps: f64) -> L {
    time * time.constant(1.0 + steps * CULLING * L::PRECISION)
        + time.constant(steps * L::LEAST_SQUARE)
}

impl<T: Real> MovingBox<T> {
    /// A box a little larger than asked, to cover rounding.
    #[inline(always)]
    fn new(ray: &Ray<T>, half_size: Vec2<T>) -> Self {
        let velocity = ray.direction + Vec2::ZERO;
        let half = half_size + (ray.origin.vabs() + half_size) * roundings(CULLING, T::ONE);
        let lead = Vec2::new(half.x.vcopysign(velocity.x), half.y.vcopysign(velocity.y));
        let (leftward, downward) = (velocity.x < T::ZERO, velocity.y < T::ZERO);
        Self { front: ray.origin + lead, back: ray.origin - lead, velocity, leftward, downward }
    }

    #[inline(always)]
    fn splat<S: Simd>(&self, simd: S) -> MovingBox<T::Wide<S>> {
        MovingBox {
            front: Vec2::splat(simd, self.front),
            back: Vec2::splat(simd, self.back),
            velocity: Vec2::splat(simd, self.velocity),
            leftward: self.leftward,
            downward: self.downward,
        }
    }
}

impl<L: Lanes> MovingBox<L> {
    /// The part of `times` in which the box touches the heights `low..=high`.
    #[inline(always)]
    fn through_heights(&self, low: L, high: L, times: Interval<L>) -> Interval<L> {
        let (near, far) = if self.downward { (high, low) } else { (low, high) };
        times
            .clipped((near - self.front.y) / self.velocity.y, (far - self.back.y) / self.velocity.y)
    }

    #[inline(always)]
    fn through(&self, Boxes { min, max }: &Boxes<L>, max_time: L) -> Interval<L> {
        let (near, far) = if self.leftward { (max.x, min.x) } else { (min.x, max.x) };
        let times = Interval { enter: max_time.constant(0.0), leave: max_time }.clipped(
            (near - self.front.x) / self.velocity.x,
            (far - self.back.x) / self.velocity.x,
        );
        self.through_heights(min.y, max.y, times)
    }
}

/// The greatest time that stays finite through [`later`].
#[inline(always)]
fn greatest_time<T: Real>() -> T {
    T::GREATEST * (T::ONE - roundings(16.0 * CULLING, T::ONE))
}

impl<T: Real> BoxStore<T> {
    /// Visits the slots of the boxes that a box, centred on the ray's point, touches by `max_time`.
    /// `visit` returns a new limit, which is negative to stop.
    #[inline(never)]
    pub(crate) fn cast(
        &self,
        ray: &Ray<T>,
        half_size: Vec2<T>,
        max_time: T,
        visit: &mut dyn FnMut(u32) -> T,
    ) {
        self.note_query();
        let moving = MovingBox::new(ray, half_size);
        let mut max_time = max_time.vmin(greatest_time());
        let mut offer = |slot: u32, id: LayerId, max_time: T| {
            if !self.confirm(slot, id, |bounds| moving.through(&bounds.into(), max_time).is_hit()) {
                return max_time;
            }
            let time = visit(slot);
            if time < T::ZERO { -T::INFINITY } else { time.vmin(max_time) }
        };
        for (id, layer) in self.layers() {
            let half_size = half_size + layer.slack();
            let moving = MovingBox::new(ray, half_size);
            let margin = (moving.front - moving.back).vabs() * T::HALF;
            let mut search = Search {
                ray,
                moving,
                padded: MovingBox::new(
                    ray,
                    margin + ray.origin.vabs() * roundings(CULLING, T::ONE),
                ),
                max_time,
                offer: |slot, max_time| offer(slot, id, max_time),
            };
            with_simd!(simd => for level in layer.levels() {
                search.level(simd, level);
            });
            max_time = search.max_time;
        }
        for &slot in &self.unindexed {
            max_time = offer(slot, LayerId::UNINDEXED, max_time);
        }
    }
}

/// A cast through one layer.
///
/// A box may lie in several strips. It is visited from the one in which it is first touched.
struct Search<'a, T: Real, F> {
    ray: &'a Ray<T>,
    /// Decides which entries are hit.
    moving: MovingBox<T>,
    /// Decides where to look. It is larger, so that rounding cannot hide a hit from its strip.
    padded: MovingBox<T>,
    max_time: T,
    /// Takes a slot and the time limit, and returns the new limit.
    offer: F,
}

impl<T: Real, F: FnMut(u32, T) -> T> Search<'_, T, F> {
    #[inline(always)]
    fn level<S: Simd>(&mut self, simd: S, level: &Strips<T>) {
        let padded = self.padded;
        let inside = padded.through(&(&level.bounds).into(), self.max_time);
        if !inside.is_hit() {
            return;
        }
        let step = if padded.downward { -1 } else { 1 };
        let mut index =
            level.cuts.strip_at(simd, padded.back.y + padded.velocity.y * earlier(inside.enter));
        while let Some(strip) = level.strips.get(index) {
            let (near, limit) = (
                if padded.downward { strip.ceiling } else { strip.floor },
                later(inside.leave.vmin(self.max_time), 4.0),
            );
            if (near - padded.front.y) / padded.velocity.y > limit || limit < T::ZERO {
                return;
            }
            let (low, high) =
                (strip.floor.vmax(strip.bounds.min.y), strip.ceiling.vmin(strip.bounds.max.y));
            let times = padded.through_heights(low, high, Interval { leave: limit, ..inside });
            let times = Interval { enter: earlier(times.enter), leave: later(times.leave, 4.0) };
            if times.enter <= times.leave {
                self.strip(simd, level, strip, times);
            }
            index = index.wrapping_add_signed(step);
        }
    }

    /// Tests, in the direction of travel, the blocks that the padded box passes clipped `times`.
    #[inline(always)]
    fn strip<S: Simd>(&mut self, simd: S, level: &Strips<T>, strip: &Strip<T>, times: Interval<T>) {
        let MovingBox { front, back, velocity, leftward, .. } = self.padded;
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
        let interval = self.moving.splat(simd).through(&boxes, Wide::splat(simd, self.max_time));
        let mut hits = interval.is_hit().bits();
        if hits == 0 {
            return;
        }
        let times: [T; WIDTH] = interval.enter.unload();
        while let Some(lane) =
            each_lane(hits).reduce(|a, b| if times[b] < times[a] { b } else { a })
        {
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

/// A time made earlier by more than its rounding error.
#[inline(always)]
fn earlier<T: Real>(time: T) -> T {
    time * (T::ONE - roundings(4.0 * CULLING, T::ONE)) - T::of(T::LEAST_SQUARE)
}
