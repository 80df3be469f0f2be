//! Eight boxes, laid out to be tested at once.

use fearless_simd::Simd;

use crate::math::rows::{gather, row};
use crate::math::simd::{WIDTH, Wide};
use crate::math::{Aabb, Lanes, Mask, Real, Vec2};

/// A box and its slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry<T: Real> {
    pub(super) bounds: Aabb<T>,
    pub(super) slot: u32,
}

impl<T: Real> Entry<T> {
    /// Fills unused lanes. It is inside out, so it overlaps no finite box.
    pub(super) fn padding() -> Self {
        let far = Vec2::new(T::INFINITY, T::INFINITY);
        Self { bounds: Aabb { min: far, max: -far }, slot: u32::MAX }
    }
}

/// Up to eight neighbours in a strip, in no order.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct Block<T> {
    pub(super) min_x: [T; WIDTH],
    pub(super) min_y: [T; WIDTH],
    pub(super) max_x: [T; WIDTH],
    pub(super) max_y: [T; WIDTH],
    pub(super) slots: [u32; WIDTH],
}

impl<T: Real> Block<T> {
    /// Fills the block, and returns what [`Block::load`] would.
    #[inline(always)]
    pub(super) fn store<S: Simd>(
        &mut self,
        simd: S,
        entries: [&Entry<T>; WIDTH],
    ) -> Boxes<T::Wide<S>> {
        let mut rows = [[T::ZERO; 4]; WIDTH];
        for lane in 0..WIDTH {
            let Entry { bounds, slot } = entries[lane];
            (rows[lane], self.slots[lane]) = (row(bounds.min, bounds.max), *slot);
        }
        let [min, max] = gather::<T::Wide<S>>(simd, &rows);
        let boxes = Boxes { min, max };
        (self.min_x, self.min_y) = (boxes.min.x.unload(), boxes.min.y.unload());
        (self.max_x, self.max_y) = (boxes.max.x.unload(), boxes.max.y.unload());
        boxes
    }

    /// Puts padding in a lane.
    pub(super) fn blank(&mut self, lane: usize) {
        let Entry { bounds: Aabb { min, max }, slot } = Entry::padding();
        (self.min_x[lane], self.min_y[lane], self.slots[lane]) = (min.x, min.y, slot);
        (self.max_x[lane], self.max_y[lane]) = (max.x, max.y);
    }

    #[inline(always)]
    pub(super) fn bounds(&self, lane: usize) -> Aabb<T> {
        Aabb {
            min: Vec2::new(self.min_x[lane], self.min_y[lane]),
            max: Vec2::new(self.max_x[lane], self.max_y[lane]),
        }
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> Boxes<T::Wide<S>> {
        Boxes {
            min: Vec2::new(Wide::load(simd, &self.min_x), Wide::load(simd, &self.min_y)),
            max: Vec2::new(Wide::load(simd, &self.max_x), Wide::load(simd, &self.max_y)),
        }
    }
}

/// A box in each lane.
#[derive(Clone, Copy)]
pub(super) struct Boxes<L> {
    pub(super) min: Vec2<L>,
    pub(super) max: Vec2<L>,
}

impl<T: Real> From<&Aabb<T>> for Boxes<T> {
    #[inline(always)]
    fn from(bounds: &Aabb<T>) -> Self {
        Self { min: bounds.min, max: bounds.max }
    }
}

impl<W: Wide<Scalar: Real>> Boxes<W> {
    /// The same box in every lane.
    #[inline(always)]
    pub(super) fn splat(simd: W::Simd, bounds: &Aabb<W::Scalar>) -> Self {
        Self { min: Vec2::splat(simd, bounds.min), max: Vec2::splat(simd, bounds.max) }
    }
}

impl<L: Lanes> Boxes<L> {
    /// One bit for each lane in which the boxes overlap or touch.
    #[inline(always)]
    pub(super) fn overlaps(&self, other: &Self) -> u32 {
        let along_x = self.min.x.at_most(other.max.x) & other.min.x.at_most(self.max.x);
        let along_y = self.min.y.at_most(other.max.y) & other.min.y.at_most(self.max.y);
        (along_x & along_y).bits()
    }
}

/// `bounds` grown by `margin` on each side, as far as finite numbers go.
#[inline(always)]
pub(super) fn widened<T: Real>(bounds: &Aabb<T>, margin: Vec2<T>) -> Aabb<T> {
    let edge = Vec2::new(T::GREATEST, T::GREATEST);
    Aabb { min: (bounds.min - margin).vmax(-edge), max: (bounds.max + margin).vmin(edge) }
}

/// `count` of the items, evenly spread, but out of step with any pattern in their order.
pub(super) fn sample<I>(items: &[I], count: usize) -> impl Iterator<Item = &I> {
    let stride = (items.len() / count).max(1);
    items.chunks_exact(stride).take(count).enumerate().map(|(index, chunk)| {
        let golden = (index as u32).wrapping_mul(0x9E37_79B9);
        &chunk[((u64::from(golden) * chunk.len() as u64) >> 32) as usize]
    })
}
