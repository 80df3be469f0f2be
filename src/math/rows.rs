//! Moving vectors and poses into the lanes of a [`Wide`], and back out.

use super::simd::{WIDTH, Wide};
use super::{Lanes, Rotation, Transform, Vec2};

/// Four numbers of one item. Eight rows turn into four [`Wide`]s with a few shuffles.
pub(crate) type Row<T> = [T; 4];

/// One row for each lane.
pub(crate) type Rows<T> = [Row<T>; WIDTH];

/// Two vectors as a row.
#[inline(always)]
pub(crate) fn row<T: Copy>(first: Vec2<T>, second: Vec2<T>) -> Row<T> {
    [first.x, first.y, second.x, second.y]
}

/// The two vectors of a row.
#[inline(always)]
pub(crate) fn vectors<L: Lanes>([a, b, c, d]: Row<L>) -> [Vec2<L>; 2] {
    [Vec2::new(a, b), Vec2::new(c, d)]
}

/// The two vectors of eight rows, one row in each lane.
#[inline(always)]
pub(crate) fn gather<W: Wide>(simd: W::Simd, rows: &[Row<W::Scalar>; WIDTH]) -> [Vec2<W>; 2] {
    vectors(W::columns(simd, rows))
}

/// The lanes whose bits are set, lowest first.
#[inline(always)]
pub(crate) fn each_lane(bits: u32) -> impl Iterator<Item = usize> {
    each_bit(bits.into()).map(|lane| lane % WIDTH)
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn each_bit(mut word: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let position = (word != 0).then_some(word.trailing_zeros() as usize % 64);
        word &= word.wrapping_sub(1);
        position
    })
}

impl<W: Wide> Vec2<W> {
    /// The same vector in every lane.
    #[inline(always)]
    pub(crate) fn splat(simd: W::Simd, vector: Vec2<W::Scalar>) -> Self {
        Self::new(W::splat(simd, vector.x), W::splat(simd, vector.y))
    }

    /// One vector in each lane.
    #[inline(always)]
    pub(crate) fn load(simd: W::Simd, vectors: &Vec2<[W::Scalar; WIDTH]>) -> Self {
        Self::new(W::load(simd, &vectors.x), W::load(simd, &vectors.y))
    }
}

impl<L: Lanes> Transform<L> {
    /// The translation, then the cosine and the sine.
    #[inline(always)]
    pub(crate) fn to_row(self) -> Row<L> {
        row(self.translation, self.rotation.x_axis())
    }

    /// The inverse of [`Transform::to_row`].
    #[inline(always)]
    pub(crate) fn from_row(row: Row<L>) -> Self {
        let [translation, axis] = vectors(row);
        Self { translation, rotation: Rotation::from_x_axis(axis) }
    }
}
