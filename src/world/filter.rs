//! Which two colliders may meet.

use super::collider_list::{Both, ColliderList, LEAST_UNCACHED};
use super::contact::Touch;
use super::handle::ColliderHandle;
use super::pair::Pair;
use super::pair_map::{Entry, Key, PairMap};
use super::pairs::PairRules;
use super::registry::{Change, Registry};
use crate::buffers::clone_fields;
use crate::math::Real;

/// Unordered pairs of slots. Each is stored both ways round.
#[derive(Debug, Default)]
pub(crate) struct PairSet {
    pub(crate) map: PairMap<()>,
}

clone_fields!(PairSet { map });

impl PairSet {
    pub(super) fn contains(&self, one: u32, other: u32) -> bool {
        self.map.get(Key::sorted(one, other)).is_some()
    }

    /// Adds or removes a pair. Returns whether that changed the set. A slot makes no pair with itself.
    pub(crate) fn set(&mut self, one: u32, other: u32, is_member: bool) -> bool {
        let changes = one != other && self.contains(one, other) != is_member;
        if changes {
            let key = Key::sorted(one, other);
            let entries = [key, key.flipped()].map(|key| Entry { key, value: () });
            if is_member { self.map.update(&[], &entries) } else { self.map.update(&entries, &[]) }
        }
        changes
    }

    /// Removes every pair of a slot.
    pub(super) fn remove_slot(&mut self, slot: u32) {
        while let Some(last) = self.map.row(slot).last() {
            self.set(slot, last.key.second, false);
        }
    }
}

#[cfg(feature = "serde")]
impl PairSet {
    /// The set of these pairs, each of two different slots.
    pub(crate) fn of(pairs: &[[u32; 2]]) -> Self {
        let keys = pairs.iter().map(|&[one, other]| Key::sorted(one, other));
        let keys = keys.flat_map(|key| [key, key.flipped()]);
        let mut entries: alloc::vec::Vec<_> = keys.map(|key| Entry { key, value: () }).collect();
        crate::sort::unstable_by(&mut entries, |a, b| a.key.packed().cmp(&b.key.packed()));
        entries.dedup_by_key(|entry| entry.key);
        let mut map = PairMap::default();
        map.update(&[], &entries);
        Self { map }
    }

    /// Each pair once, in order.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        let pairs =
            self.map.pages.iter().flatten().map(|entry| [entry.key.first, entry.key.second]);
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
    pub(super) fn allows<T: Real>(
        &self,
        registry: &Registry<T>,
        Key { first, second }: Key,
        [a, b]: Both<T>,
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

/// The user's predicate on a new pair.
pub(super) type PairPredicate<'a> = dyn FnMut(ColliderHandle, ColliderHandle) -> bool + 'a;

/// All that decides which pairs an update starts, and in what state.
pub(super) struct Rules<'a, 'p, T: Real> {
    pub(super) registry: &'a Registry<T>,
    pub(super) colliders: &'a dyn ColliderList<T>,
    pub(super) exclusions: &'a Exclusions,
    pub(super) predicate: &'a mut PairPredicate<'p>,
}

impl<T: Real> Rules<'_, '_, T> {
    #[inline(always)]
    fn both(&self, [a, b]: [u32; 2]) -> Both<'_, T> {
        [self.colliders.data(a), self.colliders.data(b)]
    }
}

impl<T: Real> PairRules for Rules<'_, '_, T> {
    fn has_edits(&self) -> bool {
        self.registry.has_edits
    }

    fn change(&self, key: Key) -> Change {
        self.registry.change_of(key.first).max(self.registry.change_of(key.second))
    }

    fn allows(&mut self, key @ Key { first, second }: Key) -> bool {
        self.exclusions.allows(self.registry, key, self.both([first, second]))
            && (self.predicate)(self.registry.handle(first), self.registry.handle(second))
    }

    fn new_pair(&self, Key { first, second }: Key) -> Pair {
        let (a, b) = (self.registry.handle(first), self.registry.handle(second));
        let both = self.both([first, second]);
        let mut pair = Pair::new(Touch { a, b, is_sensor: both[0].is_sensor | both[1].is_sensor });
        pair.classify(both);
        pair
    }

    fn classify(&self, pair: &mut Pair) {
        pair.classify(self.both(pair.slots()));
    }

    fn prefetch(&self, Key { first, second }: Key) {
        if self.registry.handles.len() >= LEAST_UNCACHED {
            self.colliders.prefetch(&[[first, second]]);
        }
    }
}
