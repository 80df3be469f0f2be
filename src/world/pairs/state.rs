//! The two bytes that say what a pair is and how it stands.

use core::ops::BitOr;

use crate::math::Real;
use crate::math::simd::WIDTH;
use crate::pair::Ordered;
use crate::query::Kernel;
use crate::shape::{Shape, ShapeRef};
use crate::world::ColliderData;

/// What an update does with a pair. It computes pairs in lists by class, as a choice of kernel that
/// the processor guesses wrong costs as much as a kernel does.
///
/// The first classes are the [`Kernel`]s. A pair is *live* unless it is apart or filtered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Class(pub(crate) u8);

impl Class {
    /// A polygon and a point, and two polygons, whose facing edges are not known.
    pub(crate) const NEW_POLYGON_POINT: Self = Self(Kernel::ALL.len() as u8);
    pub(crate) const NEW_POLYGONS: Self = Self(Self::NEW_POLYGON_POINT.0 + 1);
    /// Convex shapes that have no kernel.
    pub(crate) const GENERAL: Self = Self(Self::NEW_POLYGONS.0 + 1);
    pub(crate) const CONCAVE: Self = Self(Self::GENERAL.0 + 1);
    pub(crate) const SENSOR: Self = Self(Self::CONCAVE.0 + 1);
    /// Only the fat boxes overlap. A gap has this class too.
    pub(crate) const APART: Self = Self(Self::NOT_LIVE);
    /// The boxes overlap, but a filter keeps the colliders apart.
    pub(crate) const FILTERED: Self = Self(Self::NOT_LIVE + 1);
    /// The bit that only those two have.
    pub(crate) const NOT_LIVE: u8 = 1 << 4;

    #[inline(always)]
    pub(crate) const fn of(kernel: Kernel) -> Self {
        Self(kernel as u8)
    }

    /// The class with which two colliders that pass the filters start.
    #[inline]
    pub(crate) fn starting<T: Real>(a: &ColliderData<T>, b: &ColliderData<T>) -> Self {
        if a.is_sensor | b.is_sensor {
            return Self::SENSOR;
        }
        let (ShapeRef::Convex(one), ShapeRef::Convex(other)) = (a.placed().0, b.placed().0) else {
            return Self::CONCAVE;
        };
        // A user's shape is asked for its core in every frame.
        if matches!(a.shape, Shape::Custom(_)) | matches!(b.shape, Shape::Custom(_)) {
            return Self::GENERAL;
        }
        match Kernel::of(&Ordered::new(&one, &other).route()) {
            Some(Kernel::PolygonPoint) => Self::NEW_POLYGON_POINT,
            Some(Kernel::Polygons) => Self::NEW_POLYGONS,
            Some(kernel) => Self::of(kernel),
            None => Self::GENERAL,
        }
    }

    #[inline(always)]
    pub(crate) fn is_live(self) -> bool {
        self.0 & Self::NOT_LIVE == 0
    }

    /// Whether the pair's facing edges are known.
    #[inline(always)]
    pub(crate) fn has_edges(self) -> bool {
        (self == Self::of(Kernel::PolygonPoint)) | (self == Self::of(Kernel::Polygons))
    }
}

/// A pair that is not live has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(pub(crate) u8);

impl Flags {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const TOUCHING: Self = Self(1);
    pub(crate) const HAS_POINTS: Self = Self(1 << 1);
    /// Its manifolds are those of a concave pair, and hold memory even if they have no points.
    pub(crate) const HAS_PARTS: Self = Self(1 << 2);
    /// It is convex, and contact reuse may carry its points.
    pub(crate) const ANCHORED: Self = Self(1 << 3);
    /// It is computed by itself, unless it has hardly moved from its baseline.
    pub(crate) const HAS_BASELINE: Self = Self(1 << 4);
    pub(crate) const ONE_WAY: Self = Self(1 << 5);
    /// One collider is on its way through the other, which is one-way.
    pub(crate) const PASSING: Self = Self(1 << 6);
    /// It is so deep in a tile map that a distant tile may change its way out.
    pub(crate) const BURIED: Self = Self(1 << 7);

    /// With either of these, the cell's manifolds are not empty.
    pub(crate) const HAS_MANIFOLDS: Self = Self(Self::HAS_POINTS.0 | Self::HAS_PARTS.0);
    /// With either of these, the cell's baseline is in use.
    pub(crate) const MAY_BE_SKIPPED: Self = Self(Self::ANCHORED.0 | Self::HAS_BASELINE.0);
    /// With either of these, the pair's separation does not tell whether it touches.
    pub(crate) const NEEDS_TOUCH_TEST: Self = Self(Self::ONE_WAY.0 | Self::PASSING.0);

    /// Whether any of some flags is set.
    #[inline(always)]
    pub(crate) fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, flags: Self, is_set: bool) {
        self.0 = (self.0 & !flags.0) | (flags.0 * u8::from(is_set));
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The flags or the classes of eight pairs, to be asked all at once.
#[derive(Clone, Copy)]
pub(crate) struct Bytes(u64);

impl Bytes {
    #[inline(always)]
    pub(crate) fn of<I>(items: &[I; WIDTH], byte: impl Fn(&I) -> u8) -> Self {
        Self(items.iter().rev().fold(0, |bytes, item| bytes << 8 | u64::from(byte(item))))
    }

    /// A bit for each pair that has any of some flags.
    #[inline(always)]
    pub(crate) fn with(self, flags: Flags) -> u32 {
        const LOWEST: u64 = 0x0101_0101_0101_0101;
        let chosen = self.0 & (LOWEST * u64::from(flags.0));
        // Adding 127 to the low bits of a byte carries any of them into its highest.
        let any = (((chosen & (0x7F * LOWEST)) + 0x7F * LOWEST) | chosen) >> 7 & LOWEST;
        // The product gathers the lowest bit of each byte in its highest byte.
        (any.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    }

    /// [`Bytes::with`] for the items of one word of cells.
    #[inline(always)]
    pub(crate) fn in_word<I>(items: &[I; 64], byte: impl Fn(&I) -> u8, flags: Flags) -> u64 {
        let blocks = items.as_chunks().0.iter().rev();
        blocks.fold(0, |bits, block| bits << WIDTH | u64::from(Self::of(block, &byte).with(flags)))
    }
}
