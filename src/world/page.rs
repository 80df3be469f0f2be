//! What is kept of each of some neighbouring pairs, and how it follows them from list to list.

use alloc::vec::Vec;
use core::mem;

use super::slots::Slots;
use super::{ColliderHandle, ContactPair, ContactPairMut, Event, Touch};
use crate::broadphase::BoxPair;
use crate::math::Real;
use crate::query::Manifolds;

/// A page does not give back room for so few pairs.
const ALWAYS_KEPT: usize = 4096;

/// Three lists side by side, sorted by key.
#[derive(Clone, Debug)]
pub(super) struct Page<T: Real, D> {
    pub(super) keys: Vec<BoxPair>,
    pub(super) states: Vec<State>,
    /// A sensor's are always empty.
    pub(super) manifolds: Vec<Manifolds<T, D>>,
    former: Former,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct State {
    pub(super) is_sensor: bool,
    pub(super) is_touching: bool,
    /// What the events have said so far.
    was_touching: bool,
}

/// The lists that were just replaced. They hold nothing between updates, and so are not cloned.
#[derive(Debug, Default)]
struct Former {
    keys: Vec<BoxPair>,
    /// Blank for the pairs that are still listed.
    states: Vec<State>,
    /// For each pair of the new lists, its position in these.
    sources: Vec<Option<u32>>,
}

impl Clone for Former {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl State {
    /// The state that a pair starts in, unless its groups keep it apart.
    #[inline]
    fn new<T: Real, U>(key: BoxPair, slots: &Slots<T, U>) -> Option<Self> {
        let [a, b] = slots.both(key);
        let is_sensor = a.is_sensor | b.is_sensor;
        let state = Self { is_sensor, is_touching: false, was_touching: false };
        a.groups.allows(b.groups).then_some(state)
    }

    #[inline]
    fn touch(self, key: BoxPair) -> Touch {
        Touch { a: ColliderHandle(key.a()), b: ColliderHandle(key.b()), is_sensor: self.is_sensor }
    }
}

impl<T: Real, D> Page<T, D> {
    pub(super) fn new() -> Self {
        let former = Former::default();
        Self { keys: Vec::new(), states: Vec::new(), manifolds: Vec::new(), former }
    }

    pub(super) fn contact(&self, key: BoxPair) -> Option<ContactPair<'_, T, D>> {
        contact(key, &self.manifolds[self.keys.binary_search(&key).ok()?])
    }

    #[inline]
    pub(super) fn contacts(&self) -> impl Iterator<Item = ContactPair<'_, T, D>> {
        self.keys
            .iter()
            .zip(&self.manifolds)
            .filter_map(|(&key, manifolds)| contact(key, manifolds))
    }

    #[inline]
    pub(super) fn contacts_mut(&mut self) -> impl Iterator<Item = ContactPairMut<'_, T, D>> {
        let pairs = self.keys.iter().zip(&mut self.manifolds);
        pairs.filter(|(_, manifolds)| !manifolds.is_empty()).map(|(key, manifolds)| {
            ContactPairMut { a: ColliderHandle(key.a()), b: ColliderHandle(key.b()), manifolds }
        })
    }

    pub(super) fn touches(&self) -> impl Iterator<Item = Touch> {
        let pairs = self.keys.iter().zip(&self.states);
        pairs.filter(|(_, state)| state.is_touching).map(|(&key, state)| state.touch(key))
    }

    /// Ends the touches of the pairs that were dropped.
    pub(super) fn announce_dropped(&mut self, events: &mut Vec<Event>) {
        let Former { keys, states, .. } = &mut self.former;
        for (key, state) in keys.iter().zip(&*states) {
            if state.was_touching {
                events.push(Event::Ended(state.touch(*key)));
            }
        }
        keys.clear();
        states.clear();
        trim(keys, self.keys.len());
        trim(states, self.keys.len());
    }

    /// Adds an event for each listed pair that has begun or ceased to touch.
    pub(super) fn announce_listed(&mut self, events: &mut Vec<Event>) {
        for (key, state) in self.keys.iter().zip(&mut self.states) {
            if state.is_touching != state.was_touching {
                state.was_touching = state.is_touching;
                let event = if state.is_touching { Event::Began } else { Event::Ended };
                events.push(event(state.touch(*key)));
            }
        }
    }
}

#[inline(always)]
fn contact<T: Real, D>(key: BoxPair, manifolds: &Manifolds<T, D>) -> Option<ContactPair<'_, T, D>> {
    let (a, b) = (ColliderHandle(key.a()), ColliderHandle(key.b()));
    (!manifolds.is_empty()).then_some(ContactPair { a, b, manifolds })
}

/// Whether pairs that are already listed must be checked against their colliders' settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Settings {
    Unchanged,
    Changed,
}

impl<T: Real, D: Copy + Default> Page<T, D> {
    /// Lists those of the sorted `candidates` that may meet, and drops all other pairs.
    pub(super) fn relist<U>(
        &mut self,
        candidates: &[BoxPair],
        slots: &Slots<T, U>,
        settings: Settings,
    ) {
        if settings == Settings::Unchanged && self.keys == candidates {
            return;
        }
        let Self { keys, states, manifolds, former } = self;
        mem::swap(keys, &mut former.keys);
        mem::swap(states, &mut former.states);
        keys.clear();
        states.clear();
        let still_applies = |key, old: State| {
            settings == Settings::Unchanged
                || State::new(key, slots).is_some_and(|new| new.is_sensor == old.is_sensor)
        };
        let mut list = |key, state, source| {
            keys.push(key);
            states.push(state);
            former.sources.push(source);
        };

        let (old_keys, old_states, mut old) = (&former.keys[..], &mut former.states[..], 0);
        for &key in candidates {
            while old_keys.get(old).is_some_and(|&listed| listed != key && listed < key) {
                old += 1;
            }
            if old_keys.get(old) == Some(&key) && still_applies(key, old_states[old]) {
                list(key, mem::take(&mut old_states[old]), Some(old as u32));
                old += 1;
            } else if let Some(state) = State::new(key, slots) {
                list(key, state, None);
            }
        }
        rearrange(manifolds, &former.sources);
        former.sources.clear();
        trim(&mut former.sources, keys.len());
        trim(manifolds, keys.len());
    }
}

/// Frees what a crowd has left behind, or each page would keep room for the largest it has seen.
fn trim<I>(items: &mut Vec<I>, needed: usize) {
    if items.capacity() > 8 * needed + ALWAYS_KEPT {
        items.shrink_to(2 * needed);
    }
}

/// Gives each position the item from its source, or a default one, without a second list.
///
/// Sources ascend. So items that move toward the front find their places free if they go first to
/// last, and those that move toward the back if they go last to first.
fn rearrange<I: Default>(items: &mut Vec<I>, sources: &[Option<u32>]) {
    if items.capacity() < sources.len() {
        // Enough to let their number waver, and less than the doubling of a `Vec`.
        items.reserve_exact(sources.len() + sources.len() / 4 + 16 - items.len());
    }
    items.resize_with(items.len().max(sources.len()), I::default);
    for (place, source) in sources.iter().enumerate() {
        if let Some(source) = source.filter(|&source| source as usize > place) {
            items.swap(place, source as usize);
        }
    }
    for (place, &source) in sources.iter().enumerate().rev() {
        match source {
            Some(source) if (source as usize) < place => items.swap(place, source as usize),
            Some(_) => {}
            None => items[place] = I::default(),
        }
    }
    items.truncate(sources.len());
}
