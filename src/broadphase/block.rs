//! Eight boxes, laid out to be tested at once.

use fearless_simd::Simd;

use crate::math::simd::{WIDTH, Wide};
use crate::math::{Aabb, Lanes, Mask, Real, Vec2};

/// A box on its way into a layer.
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

/// Up to eight neighbours in a strip, in order of their least x.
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
    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, Entry { bounds, slot }: &Entry<T>) {
        self.min_x[lane] = bounds.min.x;
        self.min_y[lane] = bounds.min.y;
        self.max_x[lane] = bounds.max.x;
        self.max_y[lane] = bounds.max.y;
        self.slots[lane] = *slot;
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

impl<L: Lanes> Boxes<L> {
    /// One bit for each lane in which the boxes overlap or touch.
    #[inline(always)]
    pub(super) fn overlaps(&self, other: &Self) -> u32 {
        let along_x = self.min.x.at_most(other.max.x) & other.min.x.at_most(self.max.x);
        let along_y = self.min.y.at_most(other.max.y) & other.min.y.at_most(self.max.y);
        (along_x & along_y).bits()
    }
}

/// `vector` in every lane.
#[inline(always)]
pub(super) fn repeat<T: Real, S: Simd>(simd: S, vector: Vec2<T>) -> Vec2<T::Wide<S>> {
    Vec2::new(Wide::repeat(simd, vector.x), Wide::repeat(simd, vector.y))
}

/// `bounds` in every lane.
#[inline(always)]
pub(super) fn repeat_box<T: Real, S: Simd>(simd: S, bounds: &Aabb<T>) -> Boxes<T::Wide<S>> {
    Boxes { min: repeat(simd, bounds.min), max: repeat(simd, bounds.max) }
}

/// `bounds` grown by `margin` on each side, as far as finite numbers go.
#[inline(always)]
pub(super) fn widened<T: Real>(bounds: &Aabb<T>, margin: Vec2<T>) -> Aabb<T> {
    let edge = Vec2::new(T::GREATEST, T::GREATEST);
    Aabb { min: (bounds.min - margin).greater(-edge), max: (bounds.max + margin).lesser(edge) }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(super) fn ones(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    core::iter::from_fn(
        #[inline(always)]
        move || {
            let position = (bits != 0).then_some(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(position)
        },
    )
}
