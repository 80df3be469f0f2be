//! What an update must remove from the map of pairs and add to it.

use alloc::vec::Vec;

use super::pair_map::{Entry, Key};
use crate::broadphase::threads;

/// Stands in for the cell of a pair to add, until the filters have been asked.
pub(super) const UNDECIDED: u32 = u32::MAX - 1;

/// Both lists are in order.
#[derive(Debug, Default)]
pub(super) struct Difference {
    pub(super) removed: Vec<Entry<u32>>,
    pub(super) added: Vec<Entry<u32>>,
}

/// Sees each run of pairs that stay, and may list some of them as both removed and added.
pub(super) type Staying<'a> = dyn FnMut(&mut Difference, &[Entry<u32>]) + 'a;

impl Difference {
    /// Walks two sorted lists side by side: the `known` pairs, and those that the broadphase `found`.
    pub(super) fn compare(
        &mut self,
        known: &[Entry<u32>],
        found: &[u64],
        staying: &mut Option<&mut Staying>,
    ) {
        let (mut old, mut new) = (0, 0);
        loop {
            let same = known[old..].iter().zip(&found[new..]);
            let same = same.take_while(|&(entry, &pair)| entry.key.packed() == pair).count();
            if let Some(staying) = staying {
                staying(self, &known[old..old + same]);
            }
            (old, new) = (old + same, new + same);
            match (known.get(old), found.get(new)) {
                (Some(&entry), next) if next.is_none_or(|&pair| entry.key.packed() < pair) => {
                    self.removed.push(entry);
                    old += 1;
                }
                (_, Some(&pair)) => {
                    self.added.push(Entry { key: Key::unpack(pair), value: UNDECIDED });
                    new += 1;
                }
                (_, None) => return,
            }
        }
    }

    /// The same, where the known pairs are the pages of a map from `first_page` on.
    pub(super) fn compare_pages(
        &mut self,
        pages: &[Vec<Entry<u32>>],
        first_page: usize,
        mut found: &[u64],
        staying: &mut Option<&mut Staying>,
    ) {
        for (known, page) in pages.iter().zip(first_page..) {
            let count = found.partition_point(|&pair| Key::unpack(pair).page() <= page);
            self.compare(known, &found[..count], staying);
            found = &found[count..];
        }
        self.compare(&[], found, staying);
    }

    /// The same for a whole map, on two threads. `upper` is only memory to work in.
    pub(super) fn compare_halves(
        &mut self,
        upper: &mut Self,
        pages: &[Vec<Entry<u32>>],
        found: &[u64],
    ) {
        let middle = found.get(found.len() / 2).map_or(0, |&pair| Key::unpack(pair).page());
        let middle = middle.min(pages.len());
        let count = found.partition_point(|&pair| Key::unpack(pair).page() < middle);
        threads::join(
            || self.compare_pages(&pages[..middle], 0, &found[..count], &mut None),
            || upper.compare_pages(&pages[middle..], middle, &found[count..], &mut None),
        );
        self.removed.append(&mut upper.removed);
        self.added.append(&mut upper.added);
    }
}
