//! Which places of a list are in use.

use alloc::vec::Vec;

use crate::buffers::clone_fields;
use crate::math::rows::each_bit;

/// Gives out the least index that is free, which keeps the used part of a list dense.
#[derive(Debug, Default)]
pub(super) struct IndexSet {
    /// A bit for each index, set while it is in use.
    pub(super) words: Vec<u64>,
    /// The words before this one are full.
    first_open: usize,
    len: usize,
}

clone_fields!(IndexSet { words, first_open, len });

impl IndexSet {
    /// The number of indices in use.
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn take(&mut self) -> usize {
        while self.words.get(self.first_open) == Some(&u64::MAX) {
            self.first_open += 1;
        }
        if self.first_open == self.words.len() {
            self.words.push(0);
        }
        let word = &mut self.words[self.first_open];
        let bit = word.trailing_ones() as usize;
        *word |= 1 << bit;
        self.len += 1;
        64 * self.first_open + bit
    }

    /// Frees an index that is in use.
    #[inline]
    pub(super) fn free(&mut self, index: usize) {
        self.words[index / 64] &= !(1 << (index % 64));
        self.first_open = self.first_open.min(index / 64);
        self.len -= 1;
    }
}

/// Calls `visit` with the position of each set bit of several words, in order.
#[inline(always)]
pub(super) fn each_index(words: &[u64], mut visit: impl FnMut(usize)) {
    for (index, &word) in words.iter().enumerate() {
        for bit in each_bit(word) {
            visit(64 * index + bit);
        }
    }
}
