//! The state of one pair of colliders that passes the filters.

use super::collider_list::Both;
use super::contact::Touch;
use super::handle::ColliderHandle;
use crate::cache::{CachedEdge, EdgeId};
use crate::handle::Handle;
use crate::math::Real;
use crate::shape::Shape;

/// The kinds of shape that scenes are full of, and one for the rest.
pub(super) const CIRCLE: usize = 0;
pub(super) const CAPSULE: usize = 1;
pub(super) const RECTANGLE: usize = 2;
pub(super) const POLYGON: usize = 3;
pub(super) const OTHER: usize = 4;

/// The narrowphase sorts pairs by *class*: this one if either collider is a sensor, and otherwise
/// that of the kinds of their shapes.
pub(super) const SENSOR_CLASS: usize = class_of(OTHER, OTHER) + 1;

/// Classes that share a kernel follow each other, and so fill its lanes together. A pair with a
/// circle, or with another kind, has the same class in either order.
#[inline(always)]
pub(super) const fn class_of(first: usize, second: usize) -> usize {
    const BY_KINDS: [[u8; 5]; 5] = [
        [0, 2, 3, 1, 13],
        [2, 4, 6, 8, 14],
        [3, 7, 5, 9, 15],
        [1, 10, 11, 12, 16],
        [13, 14, 15, 16, 17],
    ];
    BY_KINDS[first][second] as usize
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    a: ColliderHandle,
    b: ColliderHandle,
    /// A [`CachedEdge`]: its index, above a bit for each of its flags.
    edge: u32,
    /// Where its contact is among those of its run, or else [`Pair::NO_CONTACT`]. About half the pairs
    /// of a pile have no points, and those have no contact unless they are concave.
    pub(super) contact: u16,
    pub(super) class: u8,
    pub(crate) flags: Flags,
}

/// In one byte, so that the narrowphase can ask eight pairs at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flags(pub(super) u8);

impl Flags {
    pub(crate) const TOUCHING: Self = Self(1);
    pub(crate) const HAS_POINTS: Self = Self(1 << 1);
    /// It has a baseline, so it may be skipped or carried.
    pub(crate) const HAS_BASELINE: Self = Self(1 << 2);
    /// It was concave when it was last computed.
    pub(crate) const CONCAVE: Self = Self(1 << 3);
    /// One collider is on its way through the other, which is one-way.
    pub(crate) const PASSING: Self = Self(1 << 4);
    pub(super) const ONE_WAY: Self = Self(1 << 5);
    pub(super) const SENSOR: Self = Self(1 << 6);
    /// Its class has the kind of `b` first, as the kernels take a circle last.
    pub(super) const SWAPPED: Self = Self(1 << 7);
    /// Any of these means that the pair's separation does not tell whether it touches.
    pub(super) const SPECIAL: Self = Self(Self::PASSING.0 | Self::ONE_WAY.0 | Self::SENSOR.0);

    #[inline(always)]
    pub(crate) fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, flag: Self, is_set: bool) {
        self.0 = (self.0 & !flag.0) | (flag.0 * u8::from(is_set));
    }
}

impl Pair {
    pub(super) const NO_CONTACT: u16 = u16::MAX;
    /// What a free cell holds. It names the first slot, which is safe to look up.
    pub(super) const VACANT: Self = {
        let first = ColliderHandle(Handle::FIRST);
        Self { a: first, b: first, edge: 0, contact: Self::NO_CONTACT, class: 0, flags: Flags(0) }
    };

    /// [`Pair::classify`] must follow before the narrowphase sees it.
    #[inline]
    pub(crate) fn new(Touch { a, b, is_sensor }: Touch) -> Self {
        let flags = Flags(Flags::SENSOR.0 * u8::from(is_sensor));
        Self { a, b, flags, ..Self::VACANT }
    }

    /// Reads the shapes and the settings of its colliders, and drops its baseline.
    #[inline]
    pub(crate) fn classify<T: Real>(&mut self, [a, b]: Both<T>) {
        let kinds = [kind_of(&a.shape), kind_of(&b.shape)];
        let is_swapped = (kinds[0] == CIRCLE) & (kinds[1] != CIRCLE) & (kinds[1] != OTHER);
        let solid = class_of(kinds[0], kinds[1]);
        self.class = if self.flags.has(Flags::SENSOR) { SENSOR_CLASS } else { solid } as u8;
        self.flags.set(Flags::SWAPPED, is_swapped);
        self.flags.set(Flags::ONE_WAY, a.is_one_way() | b.is_one_way());
        self.flags.set(Flags::HAS_BASELINE, false);
    }

    /// The colliders, as events name them.
    #[inline(always)]
    pub(crate) fn touch(&self) -> Touch {
        Touch { a: self.a, b: self.b, is_sensor: self.flags.has(Flags::SENSOR) }
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> [u32; 2] {
        [self.a.0.slot, self.b.0.slot]
    }

    #[inline(always)]
    pub(super) fn contact(&self) -> Option<usize> {
        if self.contact == Self::NO_CONTACT { None } else { Some(self.contact as usize) }
    }

    #[inline(always)]
    pub(crate) fn edge(&self) -> CachedEdge {
        let id = EdgeId { index: self.edge >> 2, is_on_b: self.edge & 2 != 0 };
        CachedEdge { id, is_worth_trying: self.edge & 1 != 0 }
    }

    #[inline(always)]
    pub(crate) fn set_edge(&mut self, CachedEdge { id, is_worth_trying }: CachedEdge) {
        self.edge = id.index << 2 | u32::from(id.is_on_b) << 1 | u32::from(is_worth_trying);
    }

    #[inline(always)]
    pub(crate) fn is_touching(&self) -> bool {
        self.flags.has(Flags::TOUCHING)
    }

    /// Whether solid colliders whose least separation is this neither begin nor cease to touch.
    #[inline(always)]
    pub(super) fn keeps_its_state<T: Real>(&self, separation: T, margin: T) -> bool {
        let limit = margin * [T::HALF, T::ONE][usize::from(self.is_touching())];
        (separation <= limit) == self.is_touching()
    }
}

#[inline(always)]
fn kind_of<T: Real>(shape: &Shape<T>) -> usize {
    match shape {
        Shape::Circle(_) => CIRCLE,
        Shape::Capsule(_) | Shape::Segment(_) => CAPSULE,
        Shape::Rectangle(_) => RECTANGLE,
        Shape::ConvexPolygon(_) => POLYGON,
        _ => OTHER,
    }
}
