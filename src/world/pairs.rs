//! The pairs of colliders whose boxes overlap.
//!
//! A sorted map lists them all. A pair that passes the filters also has a *cell* in the arena of its
//! page, where its state and its manifolds stay for as long as it lasts. So an update moves only
//! small keys, and threads that take different pages share nothing that they write.

use alloc::vec::Vec;
use core::mem;

use super::contact::{Event, Touch};
use super::pair_map::{Entry, Key, PairMap};
use super::registry::Change;
use crate::broadphase::threads;
use crate::buffers::{Scratch, clone_fields, reserve_for, room};
use crate::cache::CachedEdge;
use crate::math::Real;
use crate::math::rows::each_bit;
use crate::math::simd::WIDTH;

/// With fewer changes to the maps, waking another thread costs more than it saves.
const LEAST_PARALLEL: usize = 2048;

/// Stands in for the cell of a pair that a filter keeps apart.
pub(crate) const FILTERED: u32 = u32::MAX;

/// The state of a pair that passes the filters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    /// The colliders, as events name them.
    pub(crate) touch: Touch,
    pub(crate) edge: CachedEdge,
    pub(crate) flags: Flags,
    /// Whether one collider is on its way through the other, which is one-way.
    pub(crate) is_passing: bool,
    /// `None` until the narrowphase has seen the pair.
    pub(super) class: Option<Class>,
}

/// What the narrowphase asks of every pair, in one byte, so that it can ask eight pairs at once.
///
/// The lowest three bits are those of a [`Change`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flags(pub(crate) u8);

impl Flags {
    pub(super) const MOVED: Self = Self(1);
    /// More than a pose has changed.
    pub(super) const RESHAPED: Self = Self(1 << 1);
    /// The pair has not been computed yet, so the cell's manifolds belong to an earlier one.
    pub(crate) const NEW: Self = Self(Change::Settings as u8);
    pub(crate) const TOUCHING: Self = Self(1 << 3);
    pub(crate) const HAS_POINTS: Self = Self(1 << 4);
    pub(crate) const CONCAVE: Self = Self(1 << 5);
    /// The pair has ended, so the cell is free.
    pub(super) const VACANT: Self = Self(1 << 6);

    #[inline(always)]
    pub(crate) fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, flag: Self, is_set: bool) {
        self.0 = (self.0 & !flag.0) | (flag.0 * u8::from(is_set));
    }
}

/// What the narrowphase remembers of a pair's colliders for as long as only their poses change.
#[derive(Clone, Copy, Debug)]
pub(super) struct Class {
    /// The kinds of the two shapes, as one number.
    pub(super) kinds: u8,
    /// Whether there is a sensor or a one-way collider.
    pub(super) is_special: bool,
}

impl Pair {
    pub(crate) fn new(touch: Touch) -> Self {
        Self { touch, edge: CachedEdge::NONE, flags: Flags::NEW, is_passing: false, class: None }
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> [u32; 2] {
        [self.touch.a.0.slot, self.touch.b.0.slot]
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

/// The arena of one page of the map.
#[derive(Debug, Default)]
pub(crate) struct Arena {
    /// Vacant cells pad it to a multiple of [`WIDTH`], so that it can be read eight at a time.
    pub(crate) cells: Vec<Pair>,
    free: Vec<u32>,
    /// A bit for each cell. Before the narrowphase it means that the cell may need computing, and
    /// after it that the pair has begun or ceased to touch. Between updates none is set.
    pub(super) marks: Vec<u64>,
    /// Whether the page is in [`Pairs::marked_pages`].
    pub(super) is_marked: bool,
    /// Whether the cells may have gaps, or be out of the order of their keys.
    pub(super) is_shuffled: bool,
}

clone_fields!(Arena { cells, free, marks, is_marked, is_shuffled });

impl Arena {
    /// The number of cells in use.
    pub(super) fn len(&self) -> usize {
        self.cells.len() - self.free.len()
    }

    fn insert(&mut self, pair: Pair) -> u32 {
        self.is_shuffled = true;
        let cell = self.free.pop().unwrap_or_else(|| {
            let end = self.cells.len();
            self.pad_after(end + 1, pair);
            end as u32
        });
        self.cells[cell as usize] = pair;
        cell
    }

    /// Keeps so many cells, and frees the rest of their last block. `filler` is any pair.
    fn pad_after(&mut self, len: usize, filler: Pair) {
        let padded = len.next_multiple_of(WIDTH);
        self.cells.truncate(len);
        reserve_for(&mut self.cells, padded);
        self.cells.resize(padded, Pair { flags: Flags::VACANT, ..filler });
        self.free.clear();
        reserve_for(&mut self.free, padded);
        self.free.extend((len as u32..padded as u32).rev());
        room(&mut self.marks, padded.div_ceil(64), 0);
        self.marks.truncate(padded.div_ceil(64));
    }

    fn remove(&mut self, cell: u32) -> Pair {
        self.is_shuffled = true;
        self.free.push(cell);
        let pair = &mut self.cells[cell as usize];
        mem::replace(pair, Pair { flags: Flags::VACANT, ..Pair::new(pair.touch) })
    }
}

/// Calls `visit` with the position of each set bit of several words, in order.
#[inline(always)]
pub(super) fn each_cell(words: &[u64], mut visit: impl FnMut(usize)) {
    for (index, &word) in words.iter().enumerate() {
        for bit in each_bit(word) {
            visit(64 * index + bit);
        }
    }
}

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
    /// The pages that the update in progress has touched.
    pub(super) marked_pages: Vec<usize>,
    buffers: Scratch<Buffers>,
}

clone_fields!(Pairs { map, flipped, arenas, len, marked_pages, buffers });

#[derive(Debug, Default)]
struct Buffers {
    /// What the update in progress removes from the map, and adds to it, in order.
    removed: Vec<Entry<u32>>,
    added: Vec<Entry<u32>>,
    flipped: Vec<Entry<()>>,
    destinations: Vec<u32>,
}

/// What [`Pairs::merge`] needs to know of the colliders.
pub(super) struct Merge<'a> {
    /// The change of each slot; `None` if none of them concerns the filters.
    pub(super) filter_changes: Option<&'a [Change]>,
    /// Applies the filters to a pair.
    pub(super) admit: &'a mut dyn FnMut(Key) -> Option<Touch>,
    pub(super) events: &'a mut Vec<Event>,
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
    /// Replaces all pairs by those that the broadphase `found`, and marks every cell.
    pub(super) fn replace_all(&mut self, mut found: &[u64], merge: &mut Merge) {
        let map = mem::take(&mut self.map);
        for (page, known) in map.pages.iter().enumerate() {
            let count = found.partition_point(|&pair| Key::unpack(pair).page() <= page);
            self.merge(known, &found[..count], merge);
            found = &found[count..];
        }
        self.merge(&[], found, merge);
        self.map = map;
        self.commit();
        self.marked_pages.clear();
        for (page, arena) in self.arenas.iter_mut().enumerate() {
            let Some((last, full)) = arena.marks.split_last_mut() else { continue };
            full.fill(u64::MAX);
            *last = u64::MAX >> (64 * (full.len() + 1) - arena.cells.len());
            arena.is_marked = true;
            self.marked_pages.push(page);
        }
    }

    /// Replaces the `known` pairs by those that the broadphase `found`, and marks them. It leaves the
    /// rest alone.
    pub(super) fn replace(&mut self, known: &[Entry<u32>], found: &[u64], merge: &mut Merge) {
        self.merge(known, found, merge);
        self.commit();
        known.iter().filter_map(Location::of).for_each(|location| self.mark(location));
        self.marked_pages.sort_unstable();
    }

    /// Walks two sorted lists side by side. It ends the pairs that are gone and starts the new ones.
    fn merge(&mut self, known: &[Entry<u32>], found: &[u64], merge: &mut Merge) {
        let (mut old, mut new) = (0, 0);
        loop {
            let same = known[old..].iter().zip(&found[new..]);
            let same = same.take_while(|&(entry, &pair)| entry.key.packed() == pair).count();
            if let Some(changes) = merge.filter_changes {
                for entry @ Entry { key, .. } in &known[old..old + same] {
                    if [key.first, key.second]
                        .iter()
                        .any(|&slot| changes[slot as usize] == Change::Filter)
                    {
                        self.refilter(*entry, merge);
                    }
                }
            }
            (old, new) = (old + same, new + same);
            match (known.get(old), found.get(new)) {
                (Some(&entry), next) if next.is_none_or(|&pair| entry.key.packed() < pair) => {
                    self.remove(entry, merge.events);
                    old += 1;
                }
                (_, Some(&pair)) => {
                    self.add(Key::unpack(pair), (merge.admit)(Key::unpack(pair)).map(Pair::new));
                    new += 1;
                }
                (_, None) => return,
            }
        }
    }

    /// Starts a pair afresh, unless it has the same colliders and the filters give the same answer.
    fn refilter(&mut self, entry: Entry<u32>, merge: &mut Merge) {
        let touch = (merge.admit)(entry.key);
        if touch != Location::of(&entry).map(|location| self.at(location).touch) {
            self.remove(entry, merge.events);
            self.add(entry.key, touch.map(Pair::new));
        }
    }

    /// Starts a pair, which is `None` if it is filtered. Keys must come in order, and
    /// [`Pairs::commit`] must follow.
    pub(crate) fn add(&mut self, key: Key, pair: Option<Pair>) {
        let (page, mut cell) = (key.page(), FILTERED);
        if self.arenas.len() <= page {
            self.arenas.resize_with(page + 1, Arena::default);
        }
        if let Some(pair) = pair {
            cell = self.arenas[page].insert(pair);
            self.len += 1;
            if pair.flags.has(Flags::NEW) {
                self.mark(Location { page, cell: cell as usize });
            }
        }
        self.buffers.added.push(Entry { key, value: cell });
    }

    fn remove(&mut self, entry: Entry<u32>, events: &mut Vec<Event>) {
        if let Some(location) = Location::of(&entry) {
            let pair = self.arenas[location.page].remove(entry.value);
            events.extend(pair.is_touching().then_some(Event::Ended(pair.touch)));
            self.len -= 1;
        }
        self.buffers.removed.push(entry);
    }

    #[inline(always)]
    fn mark(&mut self, Location { page, cell }: Location) {
        let arena = &mut self.arenas[page];
        arena.marks[cell / 64] |= 1 << (cell % 64);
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
        fn flip<'a>(entries: &[Entry<u32>], out: &'a mut Vec<Entry<()>>) -> &'a [Entry<()>] {
            out.clear();
            out.extend(entries.iter().map(|entry| Entry { key: entry.key.flipped(), value: () }));
            out.sort_unstable_by_key(|entry| entry.key.packed());
            out
        }
        let Buffers { removed, added, flipped, .. } = &mut *self.buffers;
        let mut write_map = || {
            self.map.remove(removed);
            self.map.insert(added);
        };
        let mut write_flipped = || {
            self.flipped.remove(flip(removed, flipped));
            self.flipped.insert(flip(added, flipped));
        };
        if removed.len() + added.len() >= LEAST_PARALLEL {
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
            each_cell(&arena.marks, |cell| {
                let (touch, is_touching) =
                    (arena.cells[cell].touch, arena.cells[cell].is_touching());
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

/// Tidying, between updates.
impl Pairs {
    /// Puts the cells of a page in the order of their keys, with no gaps. `swap` does the same for
    /// their manifolds.
    pub(super) fn compact(&mut self, page: usize, swap: &mut dyn FnMut(usize, usize)) {
        let arena = &mut self.arenas[page];
        let destinations = room(&mut self.buffers.destinations, arena.cells.len(), FILTERED);
        destinations.fill(FILTERED);
        let entries = self.map.pages.get_mut(page).into_iter().flatten();
        for (entry, rank) in entries.filter(|entry| entry.value != FILTERED).zip(0..) {
            destinations[mem::replace(&mut entry.value, rank) as usize] = rank;
        }
        for cell in 0..destinations.len() {
            while destinations[cell] != FILTERED && destinations[cell] as usize != cell {
                let destination = destinations[cell] as usize;
                destinations.swap(cell, destination);
                arena.cells.swap(cell, destination);
                swap(cell, destination);
            }
        }
        if let Some(&filler) = arena.cells.first() {
            arena.pad_after(arena.len(), filler);
        }
        arena.is_shuffled = false;
    }

    /// Frees the memory of a compact page beyond that for `capacity` cells.
    pub(super) fn shrink_page(&mut self, page: usize, capacity: usize) {
        let arena = &mut self.arenas[page];
        arena.cells.shrink_to(capacity);
        arena.free.shrink_to(capacity);
        arena.marks.shrink_to(capacity.div_ceil(64));
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.map.shrink_to_fit();
        self.flipped.shrink_to_fit();
        self.arenas.shrink_to_fit();
        self.marked_pages.shrink_to_fit();
        self.buffers = Scratch::default();
    }
}
