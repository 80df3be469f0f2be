//! What the walk along a Minkowski difference needs to know of a polygon.

use core::hint::select_unpredictable;

use fearless_simd::Simd;

use crate::math::simd::Wide;
use crate::math::{Lanes, Mask, Real, Vec2};
use crate::shape::{Edge, Ring, SmallPolygon};

/// A convex polygon in its own frame. Side `i` runs from vertex `i` to the next.
pub(super) trait Outline<T: Real>: Copy {
    /// False for a bare point, whose one side the walk never takes.
    const HAS_SIDES: bool = true;

    fn len(self) -> usize;
    fn vertex(self, index: usize) -> Vec2<T>;
    fn normal(self, index: usize) -> Vec2<T>;
    /// A point inside.
    fn center(self) -> Vec2<T>;
    /// The vertex whose two sides' normals bracket `direction`. `hint` may be any number.
    fn support_index(self, direction: Vec2<T>, hint: usize) -> usize;

    /// `index` if there is such a vertex, else 0.
    #[inline(always)]
    fn or_first(self, index: usize) -> usize {
        select_unpredictable(index < self.len(), index, 0)
    }

    #[inline(always)]
    fn next(self, index: usize) -> usize {
        self.or_first(index + 1)
    }

    /// As [`Outline::next`], for an index that only goes to [`Outline::vertex`].
    #[inline(always)]
    fn end_of(self, index: usize) -> usize {
        self.next(index)
    }

    #[inline(always)]
    fn previous(self, index: usize) -> usize {
        select_unpredictable(index == 0, self.len(), index) - 1
    }

    #[inline(always)]
    fn edge(self, index: usize) -> Edge<T> {
        let (start, end) = (self.vertex(index), self.vertex(self.end_of(index)));
        Edge { start, end, normal: self.normal(index), label: Edge::label_of(index) }
    }

    /// Of the two sides that meet at `vertex`, the one that faces `direction` better.
    #[inline(always)]
    fn side_facing(self, vertex: usize, direction: Vec2<T>) -> usize {
        let before = self.previous(vertex);
        let prefer_before = (self.normal(before) - self.normal(vertex)).dot(direction) > T::ZERO;
        select_unpredictable(prefer_before, before, vertex)
    }
}

impl<T: Real> Outline<T> for &Ring<'_, T> {
    #[inline(always)]
    fn len(self) -> usize {
        self.normals.len()
    }

    #[inline(always)]
    fn vertex(self, index: usize) -> Vec2<T> {
        Ring::vertex(self, index)
    }

    #[inline(always)]
    fn normal(self, index: usize) -> Vec2<T> {
        self.normals[index]
    }

    #[inline(always)]
    fn center(self) -> Vec2<T> {
        self.discs.center
    }

    #[inline(always)]
    fn support_index(self, direction: Vec2<T>, hint: usize) -> usize {
        Ring::support_index(self, direction, hint)
    }
}

/// A small polygon, with the instructions that test all its sides at once.
#[derive(Clone, Copy)]
pub(super) struct InLanes<'a, T, S> {
    pub(super) polygon: &'a SmallPolygon<T>,
    pub(super) simd: S,
}

impl<T: Real, S: Simd> InLanes<'_, T, S> {
    #[inline(always)]
    pub(super) fn vertices(self) -> Vec2<T::Wide<S>> {
        Vec2::new(Wide::load(self.simd, &self.polygon.x), Wide::load(self.simd, &self.polygon.y))
    }

    #[inline(always)]
    pub(super) fn normals(self) -> Vec2<T::Wide<S>> {
        let Self { polygon, simd } = self;
        Vec2::new(Wide::load(simd, &polygon.normal_x), Wide::load(simd, &polygon.normal_y))
    }

    /// The lanes that are not padding.
    #[inline(always)]
    pub(super) fn sides(self) -> <T::Wide<S> as Lanes>::Mask {
        let indices =
            T::Wide::load(self.simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(T::of));
        indices.below(indices.constant(self.polygon.count.into()))
    }

    /// `vector` in every lane.
    #[inline(always)]
    pub(super) fn repeat(self, vector: Vec2<T>) -> Vec2<T::Wide<S>> {
        Vec2::new(Wide::splat(self.simd, vector.x), Wide::splat(self.simd, vector.y))
    }
}

impl<T: Real, S: Simd> Outline<T> for InLanes<'_, T, S> {
    #[inline(always)]
    fn len(self) -> usize {
        self.polygon.count.into()
    }

    #[inline(always)]
    fn vertex(self, index: usize) -> Vec2<T> {
        self.polygon.vertex(index)
    }

    #[inline(always)]
    fn normal(self, index: usize) -> Vec2<T> {
        self.polygon.normal(index)
    }

    #[inline(always)]
    fn center(self) -> Vec2<T> {
        self.polygon.center
    }

    /// The padding goes round again, so there is nothing to wrap.
    #[inline(always)]
    fn end_of(self, index: usize) -> usize {
        index + 1
    }

    /// As [`Ring::support_index`]: counts the sides that rise, along the chain that faces that way.
    #[inline(always)]
    fn support_index(self, direction: Vec2<T>, _hint: usize) -> usize {
        let slopes = self.normals().cross(self.repeat(direction));
        let rising = slopes.above(slopes.constant(0.0)).bits();
        let (lower, all) = ((1_u32 << self.polygon.upper) - 1, (1_u32 << self.polygon.count) - 1);
        let passed = select_unpredictable(direction.y < T::ZERO, rising & lower, rising | lower);
        self.or_first((passed & all).count_ones() as usize)
    }
}

/// The core of a point or a circle.
#[derive(Clone, Copy)]
pub(super) struct Origin;

impl<T: Real> Outline<T> for Origin {
    const HAS_SIDES: bool = false;

    #[inline(always)]
    fn len(self) -> usize {
        1
    }

    #[inline(always)]
    fn vertex(self, _index: usize) -> Vec2<T> {
        Vec2::ZERO
    }

    #[inline(always)]
    fn normal(self, _index: usize) -> Vec2<T> {
        Vec2::Y
    }

    #[inline(always)]
    fn center(self) -> Vec2<T> {
        Vec2::ZERO
    }

    #[inline(always)]
    fn support_index(self, _direction: Vec2<T>, _hint: usize) -> usize {
        0
    }
}
