//! The table of pairs: a sorted list of keys, and columns that hold the rest of each pair.
//!
//! A pair's one address is its *cell*, an index into every column. The order of the cells is the
//! public order of the contacts, so reading them is a walk through memory.

use alloc::vec::Vec;

use super::keys::{Columns, Move, SortedKeys, WORD, flip, resize_exact};
use super::state::{Bytes, Class, Flags};
use crate::broadphase::{KeySorter, threads, unpack};
use crate::buffers::{Scratch, clone_fields};
use crate::cache::PairCache;
use crate::math::Real;
use crate::math::rows::{Row, each_bit};
use crate::query::FacingEdges;
use crate::world::colliders::Registry;

/// Looking up the pairs of one slot takes as long as a look at each of this many cells.
const SCANNED_PER_LOOKUP: usize = 128;
/// Adding a pair is as much work as this many boxes are to the broadphase.
const BOXES_PER_PAIR: usize = 8;

/// Where a pair was when it was last computed.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Memo<T> {
    /// A [`Baseline`](crate::query::reuse::Baseline). Its allowance includes the margin that the pair
    /// had, so that a margin which grows uses it up as motion does.
    pub(crate) baseline: [Row<T>; 2],
    /// The [`Anchors`](crate::query::reuse::Anchors) of a convex pair. A concave one has the
    /// [`Registry::terrain_stamp`] here.
    pub(crate) anchors: [Row<T>; 2],
}

/// The columns that do not hold the user's types. The last three are empty until a pair needs them.
#[derive(Debug, Default)]
pub(crate) struct States<T: Real> {
    pub(crate) classes: Vec<Class>,
    pub(crate) flags: Vec<Flags>,
    pub(crate) edges: Vec<FacingEdges<T>>,
    pub(crate) memos: Vec<Memo<T>>,
    /// Those of the pairs that take the general path.
    pub(crate) caches: Vec<PairCache<T>>,
}

clone_fields!(States<T: Real> { classes, flags, edges, memos, caches });

#[derive(Debug, Default)]
pub(crate) struct Pairs<T: Real> {
    /// The slots of each pair, the lesser first. Every pair whose fat boxes overlap is here.
    pub(crate) list: SortedKeys,
    /// The same keys, the greater slot first.
    flipped: SortedKeys,
    pub(crate) states: States<T>,
    /// The number of live pairs.
    pub(crate) live: usize,
    pub(crate) marks: Scratch<Marks>,
    sorter: Scratch<KeySorter>,
}

clone_fields!(Pairs<T: Real> { list, flipped, states, live, marks, sorter });

/// The cells that the next step of an update must look at.
#[derive(Debug, Default)]
pub(crate) struct Marks {
    /// A bit for each cell.
    pub(crate) bits: Vec<u64>,
    /// The words in which any may be set, in order.
    pub(crate) words: Vec<u32>,
    /// Whether most colliders had changed in the last update.
    pub(crate) are_most: bool,
}

impl Marks {
    fn clear(&mut self, words: usize) {
        self.words.drain(..).for_each(|word| self.bits[word as usize] = 0);
        self.bits.resize(words, 0);
    }

    #[inline(always)]
    fn set(&mut self, cell: usize) {
        if self.bits[cell / WORD] == 0 {
            self.words.push((cell / WORD) as u32);
        }
        self.bits[cell / WORD] |= 1 << (cell % WORD);
    }

    #[inline(always)]
    pub(crate) fn flip(&mut self, cell: usize) {
        self.bits[cell / WORD] ^= 1 << (cell % WORD);
    }
}

/// All the columns, with the manifolds.
struct Following<'a, T: Real> {
    states: &'a mut States<T>,
    manifolds: &'a mut dyn Columns,
}

impl<T: Real> Columns for Following<'_, T> {
    fn resize(&mut self, cells: usize) {
        fn if_in_use<I: Default>(column: &mut Vec<I>, cells: usize) {
            resize_exact(column, if column.is_empty() { 0 } else { cells }, I::default);
        }
        let States { classes, flags, edges, memos, caches } = self.states;
        resize_exact(classes, cells, || Class::APART);
        resize_exact(flags, cells, || Flags::NONE);
        if_in_use(edges, cells);
        if_in_use(memos, cells);
        if_in_use(caches, cells);
        self.manifolds.resize(cells);
    }

    /// Of the large columns, it moves only what each pair uses.
    fn follow(&mut self, moves: &[Move]) {
        let States { classes, flags, edges, memos, caches } = self.states;
        let (mut lists, mut lens) = ([[Move::default(); WORD]; 4], [0; 4]);
        for &step in moves {
            let (from, to) = (step.from as usize, step.to as usize);
            let (class, has) = (classes[from], flags[from]);
            (classes[to], classes[from]) = (class, Class::APART);
            (flags[to], flags[from]) = (has, Flags::NONE);
            let uses = [
                has.has(Flags::HAS_MANIFOLDS),
                class.has_edges(),
                has.has(Flags::MAY_BE_SKIPPED),
                class == Class::GENERAL,
            ];
            for ((list, len), is_used) in lists.iter_mut().zip(&mut lens).zip(uses) {
                list[*len % WORD] = step;
                *len += usize::from(is_used);
            }
        }
        fn copy<I: Copy>(column: &mut [I], moves: &[Move]) {
            moves.iter().for_each(|it| column[it.to as usize] = column[it.from as usize]);
        }
        self.manifolds.follow(&lists[0][..lens[0]]);
        copy(edges, &lists[1][..lens[1]]);
        copy(memos, &lists[2][..lens[2]]);
        copy(caches, &lists[3][..lens[3]]);
    }
}

/// A bit for each cell of a word that has any of some flags.
#[inline(never)]
pub(crate) fn cells_with(column: &[Flags], word: usize, flags: Flags) -> u64 {
    Bytes::in_word(&column.as_chunks().0[word], |it| it.0, flags)
}

/// What `read` makes of each cell that has any of some flags, in order.
///
/// With `filter_map` in its place, the compiler leaves a call for each cell, which doubles the cost.
pub(crate) struct Reader<'w, F> {
    column: &'w [Flags],
    flags: Flags,
    /// The first cell after those of `bits`.
    end: usize,
    bits: u64,
    read: F,
}

impl<I, F: FnMut(usize) -> Option<I>> Iterator for Reader<'_, F> {
    type Item = I;

    #[inline(always)]
    fn next(&mut self) -> Option<I> {
        loop {
            while self.bits == 0 {
                if self.end == self.column.len() {
                    return None;
                }
                self.bits = cells_with(self.column, self.end / WORD, self.flags);
                self.end += WORD;
            }
            let cell = self.end - WORD + self.bits.trailing_zeros() as usize;
            self.bits &= self.bits - 1;
            if let Some(item) = (self.read)(cell) {
                return Some(item);
            }
        }
    }
}

/// Looking pairs up.
impl<T: Real> Pairs<T> {
    /// The slots of a cell's colliders, the lesser first.
    #[inline(always)]
    pub(crate) fn slots(&self, cell: usize) -> [u32; 2] {
        unpack(self.list.keys.as_slice()[cell])
    }

    #[inline(always)]
    pub(crate) fn read<I, F: FnMut(usize) -> Option<I>>(
        &self,
        flags: Flags,
        read: F,
    ) -> Reader<'_, F> {
        Reader { column: &self.states.flags, flags, end: 0, bits: 0, read }
    }

    /// The cells of a slot's pairs, in order.
    #[inline]
    pub(crate) fn cells_of(&self, slot: u32) -> impl Iterator<Item = usize> {
        let keys = self.flipped.row(slot).map(|cell| flip(self.flipped.keys[cell]));
        keys.filter_map(|key| self.list.find(key)).chain(self.list.row(slot))
    }

    /// A bit for each cell of a word whose pair is not live.
    #[inline]
    pub(crate) fn not_live(&self, word: usize) -> u64 {
        Bytes::in_word(&self.states.classes.as_chunks().0[word], |it| it.0, Flags(Class::NOT_LIVE))
    }
}

/// Changing the table.
impl<T: Real> Pairs<T> {
    /// Adds those of some sorted keys that it lacks, as pairs that are apart. Any cell may change.
    pub(crate) fn insert(&mut self, keys: &[u64], manifolds: &mut (dyn Columns + Send)) {
        if keys.is_empty() {
            return;
        }
        let Self { list, flipped, states, sorter, .. } = self;
        let cells = list.keys.len();
        let mut insert = || list.insert(keys, &mut Following { states, manifolds });
        let mut insert_flipped =
            || flipped.insert(sorter.sorted(keys.iter().map(|&key| flip(key))), &mut ());
        if threads::count(BOXES_PER_PAIR * keys.len()) > 1 {
            threads::join(insert, insert_flipped);
        } else {
            insert();
            insert_flipped();
        }
        if self.list.keys.len() > 2 * cells {
            self.sorter = Scratch::default();
        }
    }

    /// The same on this thread alone, for data that cannot be sent to another.
    #[cfg(feature = "serde")]
    pub(crate) fn insert_alone(&mut self, keys: &[u64], manifolds: &mut dyn Columns) {
        self.list.insert(keys, &mut Following { states: &mut self.states, manifolds });
        self.flipped.insert(self.sorter.sorted(keys.iter().map(|&key| flip(key))), &mut ());
    }

    /// Removes a pair that is apart, unless its fat boxes still overlap.
    #[inline]
    pub(crate) fn remove_if_far(&mut self, cell: usize, registry: &Registry<T>) {
        debug_assert!(self.states.classes[cell] == Class::APART);
        debug_assert!(self.states.flags[cell] == Flags::NONE);
        if !registry.boxes.are_candidates(self.slots(cell)) {
            let twin = self.flipped.find(flip(self.list.keys[cell]));
            self.flipped.remove(twin.expect("both lists have every key"));
            self.list.remove(cell);
        }
    }

    /// [`Pairs::remove_if_far`] for every pair that is apart.
    #[cold]
    pub(crate) fn remove_all_far(&mut self, registry: &Registry<T>) {
        for word in 0..self.list.used.len() {
            for cell in each_bit(self.list.used[word]).map(|bit| word * WORD + bit) {
                if self.states.classes[cell] == Class::APART {
                    self.remove_if_far(cell, registry);
                }
            }
        }
    }

    /// Gives a pair a class, and the columns that go with it.
    #[inline]
    pub(crate) fn set_class(&mut self, cell: usize, class: Class, has_reuse: bool) {
        #[cold]
        fn start<I: Default>(column: &mut Vec<I>, cells: usize) {
            resize_exact(column, cells, I::default);
        }
        let States { classes, edges, memos, caches, .. } = &mut self.states;
        self.live = self.live + usize::from(class.is_live()) - usize::from(classes[cell].is_live());
        classes[cell] = class;
        let is_alone = (class == Class::GENERAL) | (class == Class::CONCAVE);
        let has_polygon = (class == Class::NEW_POLYGON_POINT) | (class == Class::NEW_POLYGONS);
        if edges.is_empty() && has_polygon {
            start(edges, classes.len());
        }
        if memos.is_empty() && (is_alone | has_reuse) {
            start(memos, classes.len());
        }
        if class == Class::GENERAL {
            if caches.is_empty() {
                start(caches, classes.len());
            }
            caches[cell] = PairCache::default();
        }
    }

    /// Marks the pairs of the colliders that have changed, and no others.
    pub(crate) fn mark_changed(&mut self, registry: &Registry<T>) {
        let (mut marks, list) = (core::mem::take(&mut *self.marks), &self.list);
        marks.clear(list.used.len());
        marks.are_most = 2 * registry.changed.len() > registry.handles.len();
        if registry.changed.len() * SCANNED_PER_LOOKUP < list.keys.len() {
            for &slot in &registry.changed {
                self.cells_of(slot).for_each(|cell| marks.set(cell));
            }
            marks.words.sort_unstable();
        } else {
            let changes = &registry.changes[..];
            let has_changed = |&key: &u64| {
                let [a, b] = unpack(key);
                changes[a as usize] as u8 | changes[b as usize] as u8
            };
            let scan = |words: &[[u64; WORD]], bits: &mut [u64]| {
                for (keys, bits) in words.iter().zip(bits) {
                    *bits = Bytes::in_word(keys, has_changed, Flags(1));
                }
            };
            match registry.have_all_moved() {
                true => marks.bits.fill(u64::MAX),
                false => scan(list.keys.as_chunks().0, &mut marks.bits),
            }
            marks.bits.iter_mut().zip(&list.used).for_each(|(bits, used)| *bits &= used);
            let words = (0..).zip(&marks.bits).filter(|&(_, &bits)| bits != 0);
            marks.words.extend(words.map(|(word, _)| word));
        }
        *self.marks = marks;
    }

    /// Ends an update. It frees what a crowd has left behind.
    pub(crate) fn trim(&mut self, manifolds: &mut dyn Columns) {
        self.list.trim(&mut Following { states: &mut self.states, manifolds });
        self.flipped.trim(&mut ());
    }

    pub(crate) fn shrink_to_fit(&mut self, manifolds: &mut dyn Columns) {
        self.list.shrink_to_fit(&mut Following { states: &mut self.states, manifolds });
        self.flipped.shrink_to_fit(&mut ());
        (self.marks, self.sorter) = Default::default();
    }

    /// Checks, in a debug build, what must hold of a cell between updates.
    pub(crate) fn debug_check(&self, cell: usize) {
        let (class, flags) = (self.states.classes[cell], self.states.flags[cell]);
        let is_used = self.list.find(self.list.keys[cell]) == Some(cell);
        debug_assert!(is_used || class == Class::APART, "a gap is apart");
        debug_assert!(class.is_live() || flags == Flags::NONE, "only a live pair has flags");
        debug_assert!(class != Class::SENSOR || !flags.has(Flags::HAS_MANIFOLDS));
        debug_assert!(flags.has(Flags::HAS_POINTS) || !flags.has(Flags::ANCHORED));
        debug_assert!(!is_used || self.flipped.find(flip(self.list.keys[cell])).is_some());
        debug_assert_eq!(self.list.len(), self.flipped.len());
    }
}
