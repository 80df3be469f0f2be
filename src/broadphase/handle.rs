//! The names of boxes and of pairs.

use core::cmp::Ordering;

use crate::handle::Handle;

/// Names a box in a [`SweepAndPrune`](super::SweepAndPrune), and goes stale when it is removed.
///
/// Handles are ordered by [`index`](Self::index) first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoxHandle(pub(super) Handle);

impl BoxHandle {
    /// The box's slot, for arrays kept beside the broadphase.
    ///
    /// A removed box's slot is used again, up to 2³¹ times. So slots stay below the most boxes ever
    /// held at once, plus one for each 2³¹ removals.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.index()
    }
}

/// Two boxes that overlap or touch.
///
/// Pairs are ordered by the index of `a`, then by that of `b`. Those that differ only by a reused
/// slot are still unequal, so the lists of two updates can be merged with [`Ord::cmp`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoxPair {
    pub(super) a: BoxHandle,
    pub(super) b: BoxHandle,
}

impl BoxPair {
    /// The pair of two boxes, given in either order.
    #[inline]
    pub fn new(one: BoxHandle, other: BoxHandle) -> Self {
        Self { a: one.min(other), b: one.max(other) }
    }

    /// The box with the lesser index.
    #[inline(always)]
    pub fn a(self) -> BoxHandle {
        self.a
    }

    /// The box with the greater index.
    #[inline(always)]
    pub fn b(self) -> BoxHandle {
        self.b
    }
}

impl Ord for BoxPair {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |&Self { a, b }: &Self| (a.index(), b.index(), a, b);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for BoxPair {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
