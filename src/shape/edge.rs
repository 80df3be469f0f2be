//! One side of a core.

use crate::math::{Lanes, Real, Select, Transform, Vec2};

/// A side of a core, running counter-clockwise. It may have no length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge<L> {
    pub(crate) start: Vec2<L>,
    pub(crate) end: Vec2<L>,
    /// Outward, of unit length.
    pub(crate) normal: Vec2<L>,
    /// Which side it is: a whole number below [`LABELS`], as a float so that it rides in a lane.
    pub(crate) label: L,
}

/// The number of labels. Two labels and one more bit fit the mantissa of an `f32`.
pub(crate) const LABELS: usize = 2048;

impl<L: Lanes> Edge<L> {
    /// The side of a box that faces `direction` best.
    #[inline(always)]
    pub(crate) fn of_box(half: Vec2<L>, direction: Vec2<L>) -> Self {
        let along_x = direction.x.vabs().above(direction.y.vabs());
        let normal = direction.axis(along_x);
        let (middle, half_side) = (normal.times(half), normal.left().times(half));
        Self {
            start: middle - half_side,
            end: middle + half_side,
            normal,
            label: Self::box_label(normal),
        }
    }

    /// The label of a box's side, from its normal. They count from the bottom one.
    #[inline(always)]
    pub(crate) fn box_label(normal: Vec2<L>) -> L {
        (normal.y + normal.y.constant(1.0)) + (normal.x.vabs() - normal.x)
    }

    #[inline(always)]
    pub(crate) fn transformed(self, by: Transform<L>) -> Self {
        let normal = by.rotation.apply(self.normal);
        Self { start: by.apply(self.start), end: by.apply(self.end), normal, label: self.label }
    }
}

impl<T: Real> Edge<T> {
    /// A side of no length.
    pub(crate) fn at(point: Vec2<T>, normal: Vec2<T>) -> Self {
        Self { start: point, end: point, normal, label: T::ZERO }
    }

    /// The stretch of the endless line along `line` that lies under this side, which faces it.
    pub(crate) fn shadow_on(self, line: Self) -> Self {
        let drop = |point: Vec2<T>| point - line.normal * line.normal.dot(point - line.start);
        Self { start: drop(self.end), end: drop(self.start), ..line }
    }

    /// The label of a polygon's side. Sides that share one are too far apart to be confused.
    #[inline(always)]
    pub(crate) fn label_of(index: usize) -> T {
        T::of(f64::from((index % LABELS) as u16))
    }
}

impl<L: Lanes> Select<L> for Edge<L> {
    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            start: Vec2::select(mask, yes.start, no.start),
            end: Vec2::select(mask, yes.end, no.end),
            normal: Vec2::select(mask, yes.normal, no.normal),
            label: L::blend(mask, yes.label, no.label),
        }
    }
}
