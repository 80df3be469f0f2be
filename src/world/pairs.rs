//! What is kept of each pair whose boxes overlap, in the order of the broadphase.

use alloc::vec::Vec;
use core::mem;

use super::slots::Slots;
use super::{ColliderHandle, ContactPair, ContactPairMut, Event, Touch};
use crate::broadphase::BoxPair;
use crate::math::Real;
use crate::query::Manifolds;

/// Three lists side by side, sorted by key.
#[derive(Clone, Debug)]
pub(super) struct Pairs<T: Real, D> {
    pub(super) keys: Vec<BoxPair>,
    pub(super) states: Vec<State>,
    /// A sensor's are always empty.
    pub(super) manifolds: Vec<Manifolds<T, D>>,
    next: NextPairs,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    pub(super) is_sensor: bool,
    pub(super) is_touching: bool,
    /// What the events have said so far.
    was_touching: bool,
}

/// The lists under construction. They hold nothing between updates, and so are not cloned.
#[derive(Debug, Default)]
struct NextPairs {
    keys: Vec<BoxPair>,
    states: Vec<State>,
    /// For each pair, its position in the old lists.
    sources: Vec<Option<u32>>,
}

impl Clone for NextPairs {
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

impl<T: Real, D> Pairs<T, D> {
    pub(super) fn new() -> Self {
        let next = NextPairs::default();
        Self { keys: Vec::new(), states: Vec::new(), manifolds: Vec::new(), next }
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

    /// Adds an event for each pair that has begun or ceased to touch.
    pub(super) fn announce(&mut self, events: &mut Vec<Event>) {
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

impl<T: Real, D: Copy + Default> Pairs<T, D> {
    /// Lists those of the sorted `candidates` that may meet, and ends the touches of all others.
    pub(super) fn relist<U>(
        &mut self,
        candidates: &[BoxPair],
        slots: &Slots<T, U>,
        settings: Settings,
        events: &mut Vec<Event>,
    ) {
        if settings == Settings::Unchanged && self.keys == candidates {
            return;
        }
        let Self { keys, states, next, .. } = self;
        next.keys.clear();
        next.states.clear();
        next.sources.clear();
        let mut end = |index: usize| {
            if states[index].was_touching {
                events.push(Event::Ended(states[index].touch(keys[index])));
            }
        };
        let still_applies = |key, old: State| {
            settings == Settings::Unchanged
                || State::new(key, slots).is_some_and(|new| new.is_sensor == old.is_sensor)
        };

        let mut old = 0;
        for &key in candidates {
            while keys.get(old).is_some_and(|&listed| listed != key && listed < key) {
                end(old);
                old += 1;
            }
            if keys.get(old) == Some(&key) && still_applies(key, states[old]) {
                next.push(key, states[old], Some(old as u32));
                old += 1;
            } else if let Some(state) = State::new(key, slots) {
                next.push(key, state, None);
            }
        }
        (old..keys.len()).for_each(end);

        mem::swap(keys, &mut next.keys);
        mem::swap(states, &mut next.states);
        rearrange(&mut self.manifolds, &next.sources);
    }
}

impl NextPairs {
    #[inline(always)]
    fn push(&mut self, key: BoxPair, state: State, source: Option<u32>) {
        self.keys.push(key);
        self.states.push(state);
        self.sources.push(source);
    }
}

/// Gives each position the item from its source, or a default one, without a second list.
///
/// Sources ascend. So items that move toward the front find their places free if they go first to
/// last, and those that move toward the back if they go last to first.
fn rearrange<I: Default>(items: &mut Vec<I>, sources: &[Option<u32>]) {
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
