//! When a pair starts and ends, and the events that follow from that.

use alloc::vec::Vec;

use super::keys::WORD;
use super::state::{Class, Flags};
use super::table::Pairs;
use crate::broadphase::pack;
use crate::math::Real;
use crate::math::rows::each_bit;
use crate::sort;
use crate::world::colliders::{Change, ColliderList, Exclusions, Registry};
use crate::world::contacts::ManifoldList;
use crate::world::{ColliderHandle, Event, Touch};

/// In a large world, colliders are fetched so many pairs before they are read.
const PAIRS_AHEAD: usize = 8;

/// The user's predicate on a new pair.
pub(crate) type PairPredicate<'a> = dyn FnMut(ColliderHandle, ColliderHandle) -> bool + 'a;

/// The class that a pair must take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Verdict {
    pub(crate) cell: u32,
    pub(crate) class: Class,
    is_one_way: bool,
    /// Whether it goes on as the same pair, with its touch and its points' data.
    goes_on: bool,
}

impl Verdict {
    fn plain(cell: usize, class: Class) -> Self {
        Self { cell: cell as u32, class, is_one_way: false, goes_on: false }
    }
}

/// All that decides which pairs are live.
pub(crate) struct Review<'a, T: Real> {
    pub(crate) registry: &'a Registry<T>,
    pub(crate) colliders: &'a dyn ColliderList<T>,
    pub(crate) exclusions: &'a Exclusions,
    /// The pairs that count as overlapping because one has passed through the other, in order.
    pub(crate) passed: &'a [u64],
}

impl<T: Real> Review<'_, T> {
    /// Lists what must happen to the marked pairs that are not live, and to those of edited
    /// colliders. Nothing that a user can see changes yet, so the predicate may panic.
    pub(crate) fn decide(
        &self,
        pairs: &mut Pairs<T>,
        predicate: &mut PairPredicate,
        verdicts: &mut Vec<Verdict>,
    ) {
        self.list_due(pairs, verdicts);
        for index in 0..verdicts.len() {
            if let Some(ahead) =
                verdicts.get(index + PAIRS_AHEAD).filter(|_| self.registry.is_large())
            {
                pairs
                    .slots(ahead.cell as usize)
                    .into_iter()
                    .for_each(|it| self.colliders.prefetch(it));
            }
            if verdicts[index].class != Class::APART {
                verdicts[index] = self.verdict(pairs, verdicts[index].cell as usize, predicate);
            }
        }
    }

    /// Lists the pairs whose boxes have parted, as apart, and those that need a verdict, as filtered.
    fn list_due(&self, pairs: &mut Pairs<T>, verdicts: &mut Vec<Verdict>) {
        let registry = self.registry;
        verdicts.clear();
        for index in 0..pairs.marks.words.len() {
            if let Some(&ahead) = pairs.marks.words.get(index + 2).filter(|_| registry.is_large()) {
                let ahead = ahead as usize;
                let due = pairs.marks.bits[ahead] & pairs.not_live(ahead);
                registry.prefetch_operands(&pairs.list.keys[ahead * WORD..], due);
            }
            let word = pairs.marks.words[index] as usize;
            let (marked, not_live) = (pairs.marks.bits[word], pairs.not_live(word));
            pairs.marks.bits[word] &= !not_live;
            let due = if registry.has_edits { marked } else { marked & not_live };
            for cell in each_bit(due).map(|bit| word * WORD + bit) {
                let (slots, old) = (pairs.slots(cell), pairs.states.classes[cell]);
                let change =
                    if registry.has_edits { registry.change_of_pair(slots) } else { Change::Pose };
                // The narrowphase tests the boxes of a live pair.
                let overlaps = match change {
                    Change::Filter => registry.may_overlap(slots),
                    _ => old.is_live() || registry.overlap(slots),
                } || self.passed.binary_search(&pairs.list.keys[cell]).is_ok();
                let least_due = if old.is_live() { Change::Settings } else { Change::Filter };
                match (overlaps, old == Class::APART) {
                    (false, true) => pairs.remove_if_far(cell, registry),
                    (false, false) => verdicts.push(Verdict::plain(cell, Class::APART)),
                    (true, false) if change < least_due => {}
                    (true, _) => verdicts.push(Verdict::plain(cell, Class::FILTERED)),
                }
            }
        }
    }

    /// The verdict on a pair whose boxes overlap.
    #[inline(always)]
    fn verdict(&self, pairs: &Pairs<T>, cell: usize, predicate: &mut PairPredicate) -> Verdict {
        let (registry, slots, old) = (self.registry, pairs.slots(cell), pairs.states.classes[cell]);
        let both @ [one, other] = [self.colliders.data(slots[0]), self.colliders.data(slots[1])];
        let handles @ [a, b] = slots.map(|slot| registry.handle(slot));
        let asks = old == Class::APART || registry.change_of_pair(slots) == Change::Filter;
        if asks && !(self.exclusions.allows(registry, slots, both) && predicate(a, b)) {
            return Verdict::plain(cell, Class::FILTERED);
        }
        let class = Class::starting(one, other);
        let goes_on = old.is_live()
            && (old == Class::SENSOR) == (class == Class::SENSOR)
            && handles == slots.map(|slot| registry.reported_handle(slot));
        Verdict {
            cell: cell as u32,
            class,
            is_one_way: one.is_one_way() | other.is_one_way(),
            goes_on,
        }
    }
}

impl<T: Real> Pairs<T> {
    /// The colliders of a live pair, as the last update knew them.
    #[inline(always)]
    pub(crate) fn touch(&self, cell: usize, registry: &Registry<T>) -> Touch {
        let [a, b] = self.slots(cell);
        let is_sensor = self.states.classes[cell] == Class::SENSOR;
        Touch { a: registry.reported_handle(a), b: registry.reported_handle(b), is_sensor }
    }

    /// Carries out the verdicts, and adds an event for each touch that they end. Afterwards only live
    /// pairs are marked.
    pub(crate) fn apply(
        &mut self,
        verdicts: &[Verdict],
        registry: &Registry<T>,
        manifolds: &mut dyn ManifoldList<T>,
        events: &mut Vec<Event>,
    ) {
        for &Verdict { cell, class, is_one_way, goes_on } in verdicts {
            let (cell, mut flags) = (cell as usize, self.states.flags[cell as usize]);
            if !goes_on {
                if flags.has(Flags::TOUCHING) {
                    events.push(Event::Ended(self.touch(cell, registry)));
                }
                if flags.has(Flags::HAS_MANIFOLDS) {
                    manifolds.empty(cell);
                }
                flags = Flags::NONE;
            }
            flags.set(Flags::MAY_BE_SKIPPED | Flags::BURIED, false);
            flags.set(Flags::ONE_WAY, is_one_way);
            if self.states.classes[cell].is_live() != class.is_live() {
                self.marks.flip(cell);
            }
            self.states.flags[cell] = flags;
            self.set_class(cell, class, registry.reuse > T::ZERO);
            if class == Class::APART {
                self.remove_if_far(cell, registry);
            }
        }
    }

    /// Marks a swept hit's pair as touching, even if the narrowphase found it apart. Returns false if
    /// the pair is not live.
    pub(crate) fn force_touch(&mut self, Touch { a, b, .. }: Touch) -> bool {
        let cell = self.list.find(pack(a.0.slot, b.0.slot));
        let Some(cell) = cell.filter(|&cell| self.states.classes[cell].is_live()) else {
            return false;
        };
        if !self.states.flags[cell].has(Flags::TOUCHING) {
            self.states.flags[cell].set(Flags::TOUCHING, true);
            self.marks.flip(cell);
        }
        true
    }

    /// After the narrowphase, a pair is marked if its boxes have parted or its touch has begun or
    /// ended. This adds the events: first those of the pairs that are gone, then the rest.
    ///
    /// `rest` is only memory to work in.
    pub(crate) fn report(
        &mut self,
        registry: &Registry<T>,
        colliders: &dyn ColliderList<T>,
        events: &mut Vec<Event>,
        rest: &mut Vec<Event>,
    ) {
        let by_edits = events.len();
        for index in 0..self.marks.words.len() {
            let word = self.marks.words[index] as usize;
            for cell in each_bit(self.marks.bits[word]).map(|bit| word * WORD + bit) {
                let is_touching = self.states.flags[cell].has(Flags::TOUCHING);
                if self.states.classes[cell].is_live() {
                    let touch = self.touch(cell, registry);
                    rest.push(if is_touching { Event::Began(touch) } else { Event::Ended(touch) });
                } else {
                    if is_touching {
                        let is_sensor =
                            self.slots(cell).iter().any(|&it| colliders.data(it).is_sensor);
                        events
                            .push(Event::Ended(Touch { is_sensor, ..self.touch(cell, registry) }));
                    }
                    self.states.flags[cell] = Flags::NONE;
                    self.live -= 1;
                    self.remove_if_far(cell, registry);
                }
                if cfg!(debug_assertions) {
                    self.debug_check(cell);
                }
            }
        }
        if 0 < by_edits && by_edits < events.len() {
            sort::unstable_by(events, |one, other| one.touch().key().cmp(&other.touch().key()));
        }
        events.append(rest);
    }
}
