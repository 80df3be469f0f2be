//! The narrowphase of an update: new manifolds for the marked pairs, and whether they touch.
//!
//! It goes through the table in *rounds*. A round lists a few hundred pairs by class, and then each list
//! goes through its kernel, eight pairs at a time.

mod alone;
mod carry;
mod lanes;
mod lists;
mod manifolds;
mod touch;

use core::hint::select_unpredictable as select;

use super::colliders::{ColliderList, Registry};
use super::pairs::{Class, Flags, Memo, Pairs, States, WORD};
use crate::broadphase::{threads, unpack};
use crate::buffers::{prefetch, prefetch_start};
use crate::cache::PairCache;
use crate::compiled::compile_for_games;
use crate::math::Real;
use crate::math::rows::each_bit;
use crate::query::{FacingEdges, ManifoldSet, Results};
pub(super) use lists::Lists;
use lists::{ANCHORED, PARTED, ROUND};
pub(crate) use manifolds::{Column, ManifoldList, Sets};
pub(super) use touch::is_within_margin;
#[cfg(feature = "serde")]
pub(crate) use {alone::is_buried, lanes::known_edges};

compile_for_games!(Cells::<T>::collide, Cells::<T>::split);

/// In a large world, the memory of pairs is fetched so many words before they are listed.
const WORDS_AHEAD: usize = 2;
/// A pair is as much work as this many boxes are to the broadphase.
const BOXES_PER_PAIR: usize = 4;

/// What every thread reads.
#[derive(Clone, Copy)]
pub(super) struct Scene<'w, T: Real> {
    pub(super) registry: &'w Registry<T>,
    pub(super) colliders: &'w (dyn ColliderList<T> + Sync),
    /// The pairs that count as overlapping because one has passed through the other, in order.
    pub(super) passed: &'w [u64],
}

/// Neighbouring cells of the table, which one thread has to itself. They are counted from the first.
pub(super) struct Cells<'w, T: Real> {
    /// The marked words, as the whole table counts them.
    words: &'w [u32],
    first_word: usize,
    /// A bit for each cell. On entry: the pair is live, and a collider has changed. On return: its
    /// boxes have parted, or its touch has begun or ended.
    marks: &'w mut [u64],
    keys: &'w [u64],
    classes: &'w mut [Class],
    flags: &'w mut [Flags],
    edges: &'w mut [FacingEdges<T>],
    memos: &'w mut [Memo<T>],
    caches: &'w mut [PairCache<T>],
}

/// One thread's work on its cells.
struct Narrowphase<'w, T: Real> {
    scene: Scene<'w, T>,
    cells: Cells<'w, T>,
    manifolds: &'w mut dyn ManifoldList<T>,
    lists: &'w mut Lists,
    results: Results<T>,
}

impl<'w, T: Real> Cells<'w, T> {
    pub(super) fn of(pairs: &'w mut Pairs<T>) -> Self {
        let (States { classes, flags, edges, memos, caches }, marks) =
            (&mut pairs.states, &mut *pairs.marks);
        let (words, marks, keys) = (&marks.words, &mut marks.bits, &pairs.list.keys);
        Self { words, first_word: 0, marks, keys, classes, flags, edges, memos, caches }
    }

    /// The number of threads that they can keep busy.
    pub(super) fn thread_count(&self) -> usize {
        let counts = self.words.iter().map(|&word| self.marks[word as usize].count_ones() as usize);
        if cfg!(feature = "parallel") {
            threads::count(BOXES_PER_PAIR * counts.sum::<usize>())
        } else {
            1
        }
    }

    /// Brings the marked pairs up to date, in as many pieces as there are `lists`.
    pub(super) fn share<D: Copy + Default + Send>(
        self,
        scene: Scene<T>,
        sets: &mut [ManifoldSet<T, D>],
        lists: &mut [Lists],
    ) {
        if !cfg!(feature = "parallel") || lists.len() == 1 || self.words.len() < 2 {
            return self.collide(scene, &mut Sets(sets), &mut lists[0]);
        }
        let (lower, upper) = self.split();
        let (sets, lists) =
            (sets.split_at_mut(lower.keys.len()), lists.split_at_mut(lists.len() / 2));
        threads::join(
            || lower.share(scene, sets.0, lists.0),
            || upper.share(scene, sets.1, lists.1),
        );
    }

    /// Into two that have as many marked words each.
    #[inline(never)]
    fn split(self) -> (Self, Self) {
        /// A column that is not in use stays empty.
        fn cut<'c, I>(column: &mut &'c mut [I], at: usize) -> &'c mut [I] {
            column.split_off_mut(at..).unwrap_or_default()
        }
        let (mut lower, middle) = (self, |words: &'w [u32]| words.split_at(words.len() / 2));
        let words = middle(lower.words);
        let first_word = words.1[0] as usize;
        let cell = (first_word - lower.first_word) * WORD;
        let keys = lower.keys.split_at(cell);
        (lower.words, lower.keys) = (words.0, keys.0);
        let upper = Self {
            words: words.1,
            first_word,
            marks: cut(&mut lower.marks, cell / WORD),
            keys: keys.1,
            classes: cut(&mut lower.classes, cell),
            flags: cut(&mut lower.flags, cell),
            edges: cut(&mut lower.edges, cell),
            memos: cut(&mut lower.memos, cell),
            caches: cut(&mut lower.caches, cell),
        };
        (lower, upper)
    }

    #[inline(never)]
    fn collide(self, scene: Scene<T>, manifolds: &mut dyn ManifoldList<T>, lists: &mut Lists) {
        let (words, first_word, mut listed) = (self.words, self.first_word, 0);
        lists.prepare(self.keys.len());
        let mut work =
            Narrowphase { scene, cells: self, manifolds, lists, results: Results::EMPTY };
        for (index, &word) in words.iter().enumerate() {
            if let Some(&ahead) =
                words.get(index + WORDS_AHEAD).filter(|_| scene.registry.is_large())
            {
                work.prefetch_word(ahead as usize - first_word);
            }
            listed += work.list_word(word as usize - first_word);
            if listed >= ROUND {
                work.finish_round();
                listed = 0;
            }
        }
        work.finish_round();
    }

    #[inline(always)]
    fn mark(&mut self, cell: usize) {
        self.marks[cell / WORD] |= 1 << (cell % WORD);
    }
}

impl<T: Real> Narrowphase<'_, T> {
    /// Starts to fetch what the marked pairs of a word will read and write.
    #[inline(never)]
    fn prefetch_word(&self, word: usize) {
        let Cells { marks, keys, classes, flags, edges, memos, .. } = &self.cells;
        let (first, marked) = (word * WORD, marks[word]);
        self.scene.registry.prefetch_operands(&keys[first..], marked);
        let (mut with_manifolds, mut with_edges, mut with_memos) = (0, 0, 0);
        for bit in each_bit(marked) {
            with_manifolds |= u64::from(flags[first + bit].has(Flags::HAS_MANIFOLDS)) << bit;
            with_edges |= u64::from(classes[first + bit].has_edges()) << bit;
            with_memos |= u64::from(flags[first + bit].has(Flags::MAY_BE_SKIPPED)) << bit;
        }
        self.manifolds.prefetch(first, with_manifolds);
        each_bit(with_edges).for_each(|bit| prefetch(&edges[first + bit]));
        for bit in each_bit(with_memos) {
            prefetch_start(&memos[first + bit], size_of::<Memo<T>>());
        }
    }

    /// Puts each marked pair of a word in a list, and counts them.
    #[inline(always)]
    fn list_word(&mut self, word: usize) -> usize {
        let Cells { marks, keys, classes, flags, .. } = &mut self.cells;
        let marked = core::mem::take(&mut marks[word]);
        let (keys, operands) =
            (&keys.as_chunks::<WORD>().0[word], &self.scene.registry.operands[..]);
        let (classes, flags) =
            (&classes.as_chunks::<WORD>().0[word], &flags.as_chunks::<WORD>().0[word]);
        let mut lists = self.lists.writer();
        for bit in each_bit(marked) {
            let [a, b] = unpack(keys[bit]);
            let overlap = operands[a as usize].bounds.intersects(&operands[b as usize].bounds);
            let list = select(flags[bit].has(Flags::ANCHORED), ANCHORED, classes[bit]);
            lists.push(select(overlap, list, PARTED), word * WORD + bit);
        }
        marked.count_ones() as usize
    }

    /// Empties the lists. A pair that one step cannot settle goes on to the list of a later step.
    #[inline(never)]
    fn finish_round(&mut self) {
        self.end_parted();
        self.carry_anchored();
        self.run_kernels();
        self.run_general();
        self.run_concave();
        for index in 0..self.lists.take(Class::SENSOR) {
            self.sense(self.lists.get(Class::SENSOR, index));
        }
    }

    /// The report ends these pairs, and their touches.
    fn end_parted(&mut self) {
        for index in 0..self.lists.take(PARTED) {
            let cell = self.lists.get(PARTED, index);
            if self.scene.passed.binary_search(&self.cells.keys[cell]).is_ok() {
                self.compute_anew(cell);
                continue;
            }
            if self.cells.flags[cell].has(Flags::HAS_MANIFOLDS) {
                self.manifolds.empty(cell);
            }
            self.cells.classes[cell] = Class::APART;
            self.cells.mark(cell);
        }
    }

    /// Sends a pair on to the list of its class.
    #[inline(always)]
    fn compute_anew(&mut self, cell: usize) {
        self.cells.flags[cell].set(Flags::ANCHORED, false);
        self.lists.writer().push(self.cells.classes[cell], cell);
    }
}
