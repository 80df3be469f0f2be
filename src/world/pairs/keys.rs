//! A sorted list of pairs of slots, with gaps in it so that a change moves only a few of them.
//!
//! This is the packed-memory array of Itai, Konheim and Rodeh. A removal leaves a gap. An insertion
//! shifts its neighbours toward the nearest gap. If none is near, it spreads out the least stretch of
//! the list that has room, which over many insertions costs each at most `log² n` moves.

use alloc::vec::Vec;
use core::ops::Range;

use crate::broadphase::unpack;
use crate::buffers::{clone_fields, ensure_len, is_oversized};

/// The cells that share one word of bits. The list has a whole number of words.
pub(crate) const WORD: usize = 64;
/// A search first tries so many cells around where the key's row was last seen.
const NEAR: usize = 16;
/// The list grows before less than one cell in this many is a gap. It then has twice as many gaps.
const CELLS_PER_GAP: usize = 8;

/// A key has gone from one cell to another, which was a gap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Move {
    pub(crate) from: u32,
    pub(crate) to: u32,
}

/// Lists by cell, which follow the keys.
pub(crate) trait Columns {
    /// Adds gaps at the end, or drops them, until there are so many cells.
    fn resize(&mut self, cells: usize);
    /// Makes the moves, in their order.
    fn follow(&mut self, moves: &[Move]);
}

/// For keys that have no columns.
impl Columns for () {
    fn resize(&mut self, _: usize) {}
    fn follow(&mut self, _: &[Move]) {}
}

/// Hands moves to the columns many at a time, so that each column is a tight loop.
struct Log<'c> {
    moves: [Move; WORD],
    len: usize,
    columns: &'c mut dyn Columns,
}

impl<'c> Log<'c> {
    fn new(columns: &'c mut dyn Columns) -> Self {
        Self { moves: [Move::default(); WORD], len: 0, columns }
    }

    fn flush(&mut self) {
        self.columns.follow(&self.moves[..core::mem::take(&mut self.len)]);
    }
}

/// The keys that share a first slot.
#[derive(Clone, Copy, Debug, Default)]
struct Row {
    /// Where one of them was last put. Any value is harmless.
    hint: u32,
    len: u32,
}

/// A key is a first slot above a second one.
#[derive(Debug, Default)]
pub(crate) struct SortedKeys {
    /// By cell. They never descend, as a gap holds a key too: an old one, or that of the cell before.
    pub(crate) keys: Vec<u64>,
    /// A bit for each cell that is not a gap.
    pub(crate) used: Vec<u64>,
    /// By first slot.
    rows: Vec<Row>,
    len: usize,
}

clone_fields!(SortedKeys { keys, used, rows, len });

/// The key with its two slots the other way round.
#[inline(always)]
pub(crate) fn flip(key: u64) -> u64 {
    key.rotate_left(32)
}

#[inline(always)]
fn first_slot(key: u64) -> usize {
    unpack(key)[0] as usize
}

/// Searching.
impl SortedKeys {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The cell of a key.
    pub(crate) fn find(&self, key: u64) -> Option<usize> {
        let row = self.rows.get(first_slot(key)).filter(|row| row.len > 0)?;
        let cell = self.rank(key, row.hint);
        (self.keys.get(cell) == Some(&key) && self.is_used(cell)).then_some(cell)
    }

    /// The cells of the keys whose first slot is `slot`, in order.
    #[inline]
    pub(crate) fn row(&self, slot: u32) -> impl Iterator<Item = usize> {
        let row = self.rows.get(slot as usize).copied().unwrap_or_default();
        let mut next = if row.len > 0 { self.rank(u64::from(slot) << 32, row.hint) } else { 0 };
        (0..row.len).map(move |_| {
            next = self.next_used(next) + 1;
            next - 1
        })
    }

    /// The cells of all the keys, in order.
    #[cfg(feature = "serde")]
    pub(crate) fn cells(&self) -> impl Iterator<Item = usize> {
        (0..self.keys.len()).filter(|&cell| self.is_used(cell))
    }

    #[inline(always)]
    fn is_used(&self, cell: usize) -> bool {
        self.used[cell / WORD] >> (cell % WORD) & 1 != 0
    }

    /// The first cell from `cell` on that is in use. There must be one.
    #[inline]
    fn next_used(&self, mut cell: usize) -> usize {
        while self.used[cell / WORD] >> (cell % WORD) == 0 {
            cell = (cell / WORD + 1) * WORD;
        }
        cell + (self.used[cell / WORD] >> (cell % WORD)).trailing_zeros() as usize
    }

    /// The first cell whose key is not below `key`. Of cells with equal keys, only the first is in use.
    fn rank(&self, key: u64, hint: u32) -> usize {
        let start = (hint as usize).saturating_sub(NEAR / 2);
        match self.keys.get(start..).and_then(<[u64]>::first_chunk::<NEAR>) {
            Some(near) if (near[0] < key) & (key <= near[NEAR - 1]) => {
                start + near.partition_point(|&other| other < key)
            }
            _ => self.keys.partition_point(|&other| other < key),
        }
    }
}

/// Changing.
impl SortedKeys {
    /// Makes a cell a gap.
    #[inline]
    pub(crate) fn remove(&mut self, cell: usize) {
        debug_assert!(self.is_used(cell));
        self.used[cell / WORD] &= !(1 << (cell % WORD));
        self.rows[first_slot(self.keys[cell])].len -= 1;
        self.len -= 1;
    }

    /// Adds those of some keys that it lacks. They must ascend.
    pub(crate) fn insert(&mut self, mut added: &[u64], columns: &mut dyn Columns) {
        debug_assert!(added.is_sorted_by(|a, b| a < b));
        let Some(&last) = added.last() else { return };
        ensure_len(&mut self.rows, first_slot(last) + 1, Row::default());
        let most = self.keys.len() - self.keys.len() / CELLS_PER_GAP;
        if self.len + added.len() > most {
            let len = self.len + self.count_missing(added);
            if len > most {
                return self.resize(len, added, columns);
            }
        }
        let log = &mut Log::new(columns);
        while let [key, rest @ ..] = added {
            let cell = self.rank(*key, self.rows[first_slot(*key)].hint);
            let is_known = self.keys.get(cell) == Some(key) && self.is_used(cell);
            added = if is_known || self.squeeze_in(*key, cell, log) {
                rest
            } else {
                self.make_room(added, cell, log)
            };
        }
        log.flush();
    }

    /// Gives memory back if most cells are gaps.
    pub(crate) fn trim(&mut self, columns: &mut dyn Columns) {
        if is_oversized(self.keys.len(), self.len) {
            self.resize(self.len, &[], columns);
        }
    }

    pub(crate) fn shrink_to_fit(&mut self, columns: &mut dyn Columns) {
        if cells_for(self.len) < self.keys.len() {
            self.resize(self.len, &[], columns);
        }
        self.rows.truncate(self.rows.iter().rposition(|row| row.len > 0).map_or(0, |it| it + 1));
        self.rows.shrink_to_fit();
    }

    fn count_missing(&self, keys: &[u64]) -> usize {
        keys.iter().filter(|&&key| self.find(key).is_none()).count()
    }

    /// Puts a key just before `cell`, and returns true, if that word has a gap.
    #[inline]
    fn squeeze_in(&mut self, key: u64, cell: usize, log: &mut Log) -> bool {
        let word = cell.min(self.keys.len() - 1) / WORD;
        let (gaps, before) = (!self.used[word], (cell - word * WORD) as u32);
        if gaps == 0 {
            return false;
        }
        // These count the keys between the place and the nearest gap on either side.
        let above = gaps.unbounded_shr(before).trailing_zeros() as usize;
        let below = gaps.unbounded_shl(WORD as u32 - before).leading_zeros() as usize;
        if above <= below {
            (cell..cell + above).rev().for_each(|from| self.shift(from, from + 1, log));
            self.occupy(cell, key);
        } else {
            (cell - below..cell).for_each(|from| self.shift(from, from - 1, log));
            self.occupy(cell - 1, key);
        }
        true
    }

    /// Spreads out the least window around `cell` that has room for all the `added` keys that belong
    /// there, and returns the rest. The larger a window, the more gaps it must be left with.
    #[cold]
    fn make_room<'k>(&mut self, added: &'k [u64], cell: usize, log: &mut Log) -> &'k [u64] {
        let (words, mut level) = (self.used.len(), 0);
        let (word, top) = ((cell / WORD).min(words - 1), words.next_power_of_two().ilog2().max(1));
        loop {
            level += 1;
            let first = word >> level << level;
            let window = first * WORD..(first + (1 << level)).min(words) * WORD;
            let last =
                if window.end == self.keys.len() { u64::MAX } else { self.keys[window.end - 1] };
            let (inside, rest) = added.split_at(added.partition_point(|&key| key <= last));
            let used =
                self.used[first..window.end / WORD].iter().map(|bits| bits.count_ones() as usize);
            let (used, gaps) = (used.sum::<usize>(), window.len() / CELLS_PER_GAP);
            if level == top
                || used + inside.len() + gaps * level as usize / top as usize <= window.len()
            {
                self.spread(
                    window.clone(),
                    window.end,
                    used + self.count_missing(inside),
                    inside,
                    log,
                );
                return rest;
            }
        }
    }

    /// Makes the list the right size for `len` keys, which are those that it has and the `added` ones.
    #[cold]
    fn resize(&mut self, len: usize, added: &[u64], columns: &mut dyn Columns) {
        let (old, cells) = (self.keys.len(), cells_for(len));
        assert!(u32::try_from(cells).is_ok(), "there are fewer than 2³² cells");
        let set_cells = |list: &mut Self, columns: &mut dyn Columns| {
            resize_exact(&mut list.keys, cells, || 0);
            resize_exact(&mut list.used, cells / WORD, || 0);
            columns.resize(cells);
        };
        if cells > old {
            set_cells(self, columns);
        }
        let mut log = Log::new(columns);
        self.spread(0..old, cells, len, added, &mut log);
        log.flush();
        set_cells(self, columns);
        debug_assert!(self.keys.is_sorted() && self.len == len);
    }

    /// Spreads the keys of a window and the `added` ones, `count` in all, evenly from its start to `end`.
    fn spread(
        &mut self,
        window: Range<usize>,
        end: usize,
        count: usize,
        added: &[u64],
        log: &mut Log,
    ) {
        let start = window.start;
        let step = (((end - start) as u64) << 32) / count.max(1) as u64;
        let target = |rank: usize| start + ((rank as u64 * step) >> 32) as usize;

        // Those that go down go first, from the bottom up. Then each finds its target a gap.
        let (mut rank, mut later) = (0, added);
        for cell in window.clone() {
            if self.is_used(cell) {
                while let Some(key) = later.first().filter(|&&key| key <= self.keys[cell]) {
                    (rank, later) = (rank + usize::from(*key < self.keys[cell]), &later[1..]);
                }
                if target(rank) < cell {
                    self.shift(cell, target(rank), log);
                }
                rank += 1;
            }
        }

        let (mut cell, mut added, mut above) = (window.end, added, end);
        for to in (0..count).rev().map(target) {
            while cell > start && !self.is_used(cell - 1) {
                cell -= 1;
            }
            let (old, new) = ((cell > start).then(|| self.keys[cell - 1]), added.last().copied());
            let key = old.max(new).expect("there are `count` keys");
            if new >= old {
                added = &added[..added.len() - 1];
            }
            if new > old {
                self.occupy(to, key);
            } else {
                cell -= 1;
                if cell != to {
                    self.shift(cell, to, log);
                }
            }
            self.keys[to..above].fill(key);
            above = to;
        }
    }

    #[inline(always)]
    fn occupy(&mut self, cell: usize, key: u64) {
        self.put(cell, key).len += 1;
        self.len += 1;
    }

    #[inline(always)]
    fn shift(&mut self, from: usize, to: usize, log: &mut Log) {
        self.used[from / WORD] &= !(1 << (from % WORD));
        self.put(to, self.keys[from]);
        log.moves[log.len % WORD] = Move { from: from as u32, to: to as u32 };
        log.len += 1;
        if log.len == WORD {
            log.flush();
        }
    }

    /// Fills a gap, and returns the key's row.
    #[inline(always)]
    fn put(&mut self, cell: usize, key: u64) -> &mut Row {
        debug_assert!(!self.is_used(cell));
        self.used[cell / WORD] |= 1 << (cell % WORD);
        self.keys[cell] = key;
        let row = &mut self.rows[first_slot(key)];
        row.hint = cell as u32;
        row
    }
}

fn cells_for(len: usize) -> usize {
    (len * CELLS_PER_GAP).div_ceil(CELLS_PER_GAP - 2).next_multiple_of(WORD)
}

/// Resizes a list, and leaves it no spare capacity: the gaps are that.
pub(crate) fn resize_exact<I>(list: &mut Vec<I>, len: usize, filler: impl FnMut() -> I) {
    list.reserve_exact(len.saturating_sub(list.len()));
    list.resize_with(len, filler);
    list.shrink_to_fit();
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeSet;
    use alloc::vec::Vec;

    use super::{Columns, Move, SortedKeys};

    /// A column that holds each cell's key, or 0.
    struct Copies(Vec<u64>);

    impl Columns for Copies {
        fn resize(&mut self, cells: usize) {
            assert!(self.0.iter().skip(cells).all(|&key| key == 0));
            self.0.resize(cells, 0);
        }

        fn follow(&mut self, moves: &[Move]) {
            for &Move { from, to } in moves {
                assert_eq!(self.0[to as usize], 0);
                self.0.swap(from as usize, to as usize);
            }
        }
    }

    #[test]
    fn keys_and_their_columns_agree_with_a_set() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut list, mut copies) = (SortedKeys::default(), Copies(Vec::new()));
        let mut set = BTreeSet::new();
        for round in 0..600 {
            // Keys come all over the list, or in a crowd at one place.
            let (first, width) = (random.u64(..200), [1, 3, 200][random.usize(..3)]);
            let count = 1 << random.u32(..9);
            let key = |_| ((first + random.u64(..width)) % 200) << 32 | random.u64(1..900);
            let added: Vec<_> = (0..count).map(key).collect::<BTreeSet<_>>().into_iter().collect();
            list.insert(&added, &mut copies);
            for key in added {
                let copy = core::mem::replace(&mut copies.0[list.find(key).unwrap()], key);
                assert_eq!(copy, if set.insert(key) { 0 } else { key });
            }
            let share = if round % 200 == 199 { 0.97 } else { 0.005 };
            for key in set.clone().into_iter().filter(|_| random.f32() < share) {
                let cell = list.find(key).unwrap();
                assert_eq!(core::mem::take(&mut copies.0[cell]), key);
                list.remove(cell);
                assert!(set.remove(&key) && list.find(key).is_none());
            }
            list.trim(&mut copies);
            let cells = (0..200).flat_map(|slot| list.row(slot));
            assert!(cells.map(|cell| copies.0[cell]).eq(set.iter().copied()));
            assert!(list.keys.is_sorted() && list.keys.len() <= 8 * set.len() + 2048);
        }
    }
}
