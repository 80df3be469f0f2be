//! Which two colliders may meet.

use alloc::vec::Vec;

use super::registry::Registry;
use crate::broadphase::{pack, unpack};
use crate::buffers::clone_fields;
use crate::math::Real;
use crate::world::ColliderData;
use crate::world::pairs::{SortedKeys, flip};

/// Unordered pairs of slots. Each is stored both ways round.
#[derive(Debug, Default)]
pub(crate) struct PairSet {
    list: SortedKeys,
}

clone_fields!(PairSet { list });

impl PairSet {
    #[inline]
    fn contains(&self, one: u32, other: u32) -> bool {
        self.list.find(pack(one, other)).is_some()
    }

    /// Adds or removes a pair. Returns whether that changed the set. A slot makes no pair with itself.
    pub(crate) fn set(&mut self, one: u32, other: u32, is_member: bool) -> bool {
        if one == other || self.contains(one, other) == is_member {
            return false;
        }
        let keys = [pack(one, other), flip(pack(one, other))];
        if is_member {
            self.list.insert(&keys, &mut ());
        } else {
            for key in keys {
                self.list.remove(self.list.find(key).expect("it is stored both ways round"));
            }
            self.list.trim(&mut ());
        }
        true
    }

    /// Removes every pair of a slot.
    pub(crate) fn remove_slot(&mut self, slot: u32) {
        let others: Vec<_> =
            self.list.row(slot).map(|cell| unpack(self.list.keys[cell])[1]).collect();
        others.into_iter().for_each(|other| _ = self.set(slot, other, false));
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.list.shrink_to_fit(&mut ());
    }
}

#[cfg(feature = "serde")]
impl PairSet {
    /// The set of these pairs, each of two different slots.
    pub(crate) fn of(pairs: &[[u32; 2]]) -> Self {
        let keys = pairs.iter().map(|&[one, other]| pack(one, other));
        let mut keys: Vec<_> = keys.flat_map(|key| [key, flip(key)]).collect();
        keys.sort_unstable();
        keys.dedup();
        let mut list = SortedKeys::default();
        list.insert(&keys, &mut ());
        Self { list }
    }

    /// Each pair once, in order.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        let pairs = self.list.cells().map(|cell| unpack(self.list.keys[cell]));
        pairs.filter(|[first, second]| first < second)
    }
}

/// The pairs that the user has switched off.
#[derive(Debug, Default)]
pub(crate) struct Exclusions {
    pub(crate) colliders: PairSet,
    pub(crate) bodies: PairSet,
}

clone_fields!(Exclusions { colliders, bodies });

impl Exclusions {
    /// Whether two colliders pass every filter but the user's predicate.
    #[inline]
    pub(crate) fn allows<T: Real>(
        &self,
        registry: &Registry<T>,
        [first, second]: [u32; 2],
        [a, b]: [&ColliderData<T>; 2],
    ) -> bool {
        if (a.is_fixed && b.is_fixed) || !a.groups.allows(b.groups) {
            return false;
        }
        if let Some(one) = registry.body_of(first)
            && let Some(other) = registry.body_of(second)
            && (one == other || self.bodies.contains(one.0.slot, other.0.slot))
        {
            return false;
        }
        !self.colliders.contains(first, second)
    }
}
