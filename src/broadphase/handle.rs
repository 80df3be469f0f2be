//! The names of boxes and of pairs.

use core::cmp::Ordering;

use slotmap::{DefaultKey, Key, KeyData};

/// Names a box in a [`SweepAndPrune`](super::SweepAndPrune), and goes stale when it is removed.
///
/// Handles are ordered by [`index`](Self::index) first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoxHandle(pub(super) DefaultKey);

impl BoxHandle {
    /// The box's slot, for arrays kept beside the broadphase.
    ///
    /// It is less than the most boxes ever held at once. A removed box's slot is used again.
    #[inline(always)]
    pub fn index(self) -> usize {
        // The low half of a key is its position, and `slotmap` keeps position 0 for itself.
        (self.0.data().as_ffi() as u32 - 1) as usize
    }

    /// The same handle, given its slot.
    ///
    /// A caller who indexes by the result need not wait for the handle to come from memory.
    #[inline(always)]
    pub(super) fn with_known_slot(self, slot: u32) -> Self {
        let version = self.0.data().as_ffi() >> 32;
        Self(KeyData::from_ffi(version << 32 | u64::from(slot + 1)).into())
    }

    /// The handle of no box.
    #[inline(always)]
    pub(super) fn null() -> Self {
        Self(DefaultKey::null())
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

    #[inline(always)]
    pub(super) fn packed(self) -> u64 {
        (self.a.index() as u64) << 32 | self.b.index() as u64
    }
}

impl Ord for BoxPair {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.packed().cmp(&other.packed()).then_with(|| (self.a, self.b).cmp(&(other.a, other.b)))
    }
}

impl PartialOrd for BoxPair {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Two slots in one number that sorts as their [`BoxPair`] does.
#[inline(always)]
pub(super) fn pack(one: u32, other: u32) -> u64 {
    u64::from(one.min(other)) << 32 | u64::from(one.max(other))
}

/// The inverse of [`pack`], the lesser slot first.
#[inline(always)]
pub(super) fn unpack(pair: u64) -> [usize; 2] {
    [(pair >> 32) as usize, pair as u32 as usize]
}
