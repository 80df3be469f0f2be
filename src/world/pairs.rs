//! The pairs of colliders whose boxes overlap.
//!
//! A sorted map lists them all. A pair that passes the filters also has a *cell* in the arena of its
//! page, where its state stays for as long as it lasts. So an update moves only small keys, and
//! threads that take different pages share nothing that they write.

use alloc::vec::Vec;
use core::mem;

use super::arena::Arena;
use super::contact::Event;
use super::difference::{Difference, Staying, UNDECIDED};
use super::index_set::each_index;
use super::pair::{Flags, Pair};
use super::pair_map::{Entry, Key, PairMap};
use super::registry::Change;
use crate::broadphase::{KeySorter, threads};
use crate::buffers::{Peak, Scratch, clone_fields, prefetch};
use crate::math::rows::each_bit;
use crate::math::simd::WIDTH;
use crate::sort;

/// A change to the maps is as much work as this many boxes are to the broadphase.
const BOXES_PER_CHANGE: usize = 8;

/// Looking up the pairs of one slot takes as long as a look at each of this many pairs.
const SCANNED_PER_LOOKUP: usize = 256;

/// Stands in for the cell of a pair that a filter keeps apart.
pub(crate) const FILTERED: u32 = u32::MAX;
/// Stands in for the cell of a pair to add that has passed the filters.
const ALLOWED: u32 = UNDECIDED - 1;
/// How many pairs ahead their memory is prefetched.
const PAIRS_AHEAD: usize = 12;

/// Where the state and the manifolds of a pair are.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub(crate) page: usize,
    pub(crate) cell: usize,
}

impl Location {
    #[inline(always)]
    pub(crate) fn of(&Entry { key, value }: &Entry<u32>) -> Option<Self> {
        if value == FILTERED { None } else { Some(Self { page: key.page(), cell: value as usize }) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Pairs {
    /// The cell of each pair, by its slots, the lesser first.
    pub(crate) map: PairMap<u32>,
    /// The same keys, the greater slot first.
    flipped: PairMap<()>,
    pub(crate) arenas: Vec<Arena>,
    /// The number of pairs that have a cell.
    len: usize,
    peak: Scratch<Peak>,
    /// The pages that the update in progress has touched.
    pub(super) marked_pages: Vec<usize>,
    buffers: Scratch<Buffers>,
}

clone_fields!(Pairs { map, flipped, arenas, len, peak, marked_pages, buffers });

#[derive(Debug, Default)]
struct Buffers {
    /// That of the update in progress.
    difference: Difference,
    upper_half: Difference,
    /// Both lists of the difference, with flipped keys.
    flipped: Vec<Entry<()>>,
    sorter: KeySorter,
}

/// What [`Pairs::replace`] needs to know of the colliders.
pub(super) trait PairRules {
    /// Whether more than a pose has changed.
    fn has_edits(&self) -> bool;
    /// The greater of two colliders' changes.
    fn change(&self, key: Key) -> Change;
    /// Applies the filters to two colliders.
    fn allows(&mut self, key: Key) -> bool;
    /// The state that two colliders start with.
    fn new_pair(&self, key: Key) -> Pair;
    /// Has a pair read its colliders again.
    fn classify(&self, pair: &mut Pair);
    /// Starts to fetch two colliders from memory.
    fn prefetch(&self, key: Key);
}

/// Looking pairs up.
impl Pairs {
    /// The number of pairs that pass the filters.
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn at(&self, Location { page, cell }: Location) -> &Pair {
        &self.arenas[page].cells[cell]
    }

    pub(crate) fn find(&self, key: Key) -> Option<Location> {
        Location::of(&Entry { key, value: self.map.get(key)? })
    }

    /// The pairs that pass the filters, in order.
    #[inline]
    pub(super) fn locations(&self) -> impl Iterator<Item = Location> {
        self.map.pages.iter().flatten().filter_map(Location::of)
    }

    /// Lists the pairs of the `changed` slots, filtered or not, in order.
    pub(super) fn list_changed(
        &self,
        changed: &[u32],
        changes: &[Change],
        out: &mut Vec<Entry<u32>>,
    ) {
        out.clear();
        if changed.len() * SCANNED_PER_LOOKUP < self.map.len() {
            changed.iter().for_each(|&slot| out.extend(self.entries_of(slot)));
            sort::unstable_by(out, |a, b| a.key.packed().cmp(&b.key.packed()));
            return out.dedup_by_key(|entry| entry.key);
        }
        for entries in self.map.pages.iter().flat_map(|page| page.chunks(64)) {
            let bits = entries.iter().rev().fold(0, |bits, entry| {
                2 * bits + u64::from(Change::any(changes, [entry.key.first, entry.key.second]))
            });
            out.extend(each_bit(bits).map(|index| entries[index]));
        }
    }

    /// The pairs of a slot, filtered or not, in order.
    pub(super) fn entries_of(&self, slot: u32) -> impl Iterator<Item = Entry<u32>> {
        let as_second = self.flipped.row(slot).iter().filter_map(|entry| {
            let key = entry.key.flipped();
            Some(Entry { key, value: self.map.get(key)? })
        });
        as_second.chain(self.map.row(slot).iter().copied())
    }
}

/// The steps of an update.
impl Pairs {
    /// Replaces the `known` pairs, or else all, by those that the broadphase `found`, and marks them.
    /// It adds an event for each touch that this ends.
    pub(super) fn replace(
        &mut self,
        known: Option<&[Entry<u32>]>,
        found: &[u64],
        rules: &mut dyn PairRules,
        events: &mut Vec<Event>,
    ) {
        if self.peak.has_doubled(self.map.len()) {
            (self.buffers, *events) = Default::default();
        }
        self.compare(known, found, rules);
        self.end_removed(events);
        self.start_added(rules);
        self.commit();
        match known {
            Some(known) => {
                known.iter().filter_map(Location::of).for_each(|location| self.mark(location));
                self.marked_pages.sort_unstable();
            }
            None => self.mark_all(),
        }
    }

    fn compare(&mut self, known: Option<&[Entry<u32>]>, found: &[u64], rules: &mut dyn PairRules) {
        let Self { map, arenas, buffers, .. } = self;
        let Buffers { difference, upper_half, .. } = &mut **buffers;
        let has_edits = rules.has_edits();
        let follow_edits: &mut Staying = &mut |difference, entries| {
            entries.iter().for_each(|&entry| follow_edit(entry, arenas, difference, rules));
        };
        let staying = &mut has_edits.then_some(follow_edits);
        match known {
            Some(known) => difference.compare(known, found, staying),
            None if !has_edits && threads::count(found.len() / 4) > 1 => {
                difference.compare_halves(upper_half, &map.pages, found)
            }
            None => difference.compare_pages(&map.pages, 0, found, staying),
        }
    }

    /// Frees the cells of the pairs to remove.
    fn end_removed(&mut self, events: &mut Vec<Event>) {
        let removed = &self.buffers.difference.removed;
        for (index, entry) in removed.iter().enumerate() {
            if let Some(ahead) = removed.get(index + PAIRS_AHEAD).and_then(Location::of) {
                prefetch(self.at(ahead));
            }
            if let Some(Location { page, cell }) = Location::of(entry) {
                let pair = self.arenas[page].remove(cell);
                events.extend(pair.is_touching().then_some(Event::Ended(pair.touch())));
                self.len -= 1;
            }
        }
    }

    /// Filters the pairs to add, and gives a marked cell to each that passes.
    fn start_added(&mut self, rules: &mut dyn PairRules) {
        for index in 0..self.buffers.difference.added.len() {
            if let Some(ahead) = self.buffers.difference.added.get(index + PAIRS_AHEAD) {
                rules.prefetch(ahead.key);
            }
            let Entry { key, value } = self.buffers.difference.added[index];
            self.buffers.difference.added[index].value = FILTERED;
            if value == ALLOWED || (value == UNDECIDED && rules.allows(key)) {
                let location = self.insert(key, rules.new_pair(key), false);
                self.buffers.difference.added[index].value = location.cell as u32;
                self.mark(location);
            }
        }
    }

    #[inline]
    fn insert(&mut self, key: Key, pair: Pair, has_contact: bool) -> Location {
        if self.arenas.len() <= key.page() {
            self.arenas.resize_with(key.page() + 1, Arena::default);
        }
        self.len += 1;
        Location { page: key.page(), cell: self.arenas[key.page()].insert(pair, has_contact) }
    }

    fn mark_all(&mut self) {
        self.marked_pages.clear();
        for (page, arena) in self.arenas.iter_mut().enumerate() {
            arena.marks.copy_from_slice(&arena.used.words);
            arena.is_marked = true;
            self.marked_pages.push(page);
        }
    }

    /// Adds a saved pair, which is `None` if it is filtered. Keys must come in order, and
    /// [`Pairs::commit`] must follow.
    #[cfg(feature = "serde")]
    pub(crate) fn restore(
        &mut self,
        key: Key,
        pair: Option<Pair>,
        has_contact: bool,
    ) -> Option<Location> {
        let location = pair.map(|pair| self.insert(key, pair, has_contact));
        let value = location.map_or(FILTERED, |location| location.cell as u32);
        self.buffers.difference.added.push(Entry { key, value });
        location
    }

    #[inline(always)]
    fn mark(&mut self, Location { page, cell }: Location) {
        let arena = &mut self.arenas[page];
        arena.mark(cell);
        if !arena.is_marked {
            arena.is_marked = true;
            self.marked_pages.push(page);
        }
    }

    /// The number of cells that are marked.
    #[cfg(feature = "parallel")]
    pub(super) fn marked_count(&self) -> usize {
        let marks = self.marked_pages.iter().flat_map(|&page| &self.arenas[page].marks);
        marks.map(|bits| bits.count_ones() as usize).sum()
    }

    /// Writes the pairs that were added and removed to the maps.
    pub(crate) fn commit(&mut self) {
        let Buffers { difference: Difference { removed, added }, flipped, sorter, .. } =
            &mut *self.buffers;
        let mut write_map = || self.map.update(removed, added);
        let mut write_flipped = || {
            flipped.clear();
            for entries in [&*removed, &*added] {
                let keys = sorter.sorted(entries.iter().map(|entry| entry.key.flipped().packed()));
                flipped.extend(keys.iter().map(|&key| Entry { key: Key::unpack(key), value: () }));
            }
            self.flipped.update(&flipped[..removed.len()], &flipped[removed.len()..]);
        };
        if threads::count(BOXES_PER_CHANGE * (removed.len() + added.len())) > 1 {
            threads::join(write_map, write_flipped);
        } else {
            write_map();
            write_flipped();
        }
        removed.clear();
        added.clear();
    }

    /// After the narrowphase, has a pair touch whatever that found.
    pub(super) fn force_touch(&mut self, location: Location) {
        let (arena, cell) = (&mut self.arenas[location.page], location.cell);
        if !arena.cells[cell].is_touching() {
            arena.cells[cell].flags.set(Flags::TOUCHING, true);
            arena.marks[cell / 64] ^= 1 << (cell % 64);
        }
    }

    /// Adds an event for each pair that has begun or ceased to touch, in order.
    pub(super) fn report(&mut self, events: &mut Vec<Event>) {
        for &page in &self.marked_pages {
            let (arena, start) = (&mut self.arenas[page], events.len());
            each_index(&arena.marks, |cell| {
                let (touch, is_touching) =
                    (arena.cells[cell].touch(), arena.cells[cell].is_touching());
                events.push(if is_touching { Event::Began(touch) } else { Event::Ended(touch) });
            });
            events[start..].sort_unstable_by_key(|(Event::Began(touch) | Event::Ended(touch))| {
                Key::sorted(touch.a.0.slot, touch.b.0.slot).packed()
            });
            arena.marks.fill(0);
            arena.is_marked = false;
        }
    }
}

/// Has a pair follow any change to more than a pose. It starts afresh if it has other colliders now,
/// or the filters give another answer.
fn follow_edit(
    entry @ Entry { key, .. }: Entry<u32>,
    arenas: &mut [Arena],
    difference: &mut Difference,
    rules: &mut dyn PairRules,
) {
    let change = rules.change(key);
    if change <= Change::Pose {
        return;
    }
    let pair = Location::of(&entry).map(|Location { page, cell }| &mut arenas[page].cells[cell]);
    if change == Change::Filter {
        let touch = rules.allows(key).then(|| rules.new_pair(key).touch());
        if touch != pair.as_ref().map(|pair| pair.touch()) {
            let value = if touch.is_some() { ALLOWED } else { FILTERED };
            difference.removed.push(entry);
            return difference.added.push(Entry { key, value });
        }
    }
    if let Some(pair) = pair {
        rules.classify(pair);
    }
}

/// Tidying, between updates.
impl Pairs {
    /// Moves the pairs of a page to a new arena with no room to spare, in the order of their keys.
    /// Returns each pair's old cell and the pair as it was, in that order.
    pub(super) fn repack(&mut self, page: usize) -> Vec<(usize, Pair)> {
        let old = mem::take(&mut self.arenas[page]);
        let (arena, mut moved) = (&mut self.arenas[page], Vec::new());
        arena.cells.reserve_exact(old.used.len().next_multiple_of(WIDTH));
        let entries = self.map.pages.get_mut(page).into_iter().flatten();
        for entry in entries.filter(|entry| entry.value != FILTERED) {
            let pair = old.cells[entry.value as usize];
            moved.push((entry.value as usize, pair));
            entry.value = arena.insert(pair, pair.contact().is_some()) as u32;
        }
        moved
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.map.shrink_to_fit();
        self.flipped.shrink_to_fit();
        self.arenas.shrink_to_fit();
        self.marked_pages.shrink_to_fit();
        self.buffers = Scratch::default();
    }
}
