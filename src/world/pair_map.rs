//! A sorted map from pairs of slots, which is changed in batches.
//!
//! It is cut into pages by the first slot, so that a change moves only the entries of one page.
//! Unlike a B-tree, it allocates nothing while its size is steady.

use alloc::vec::Vec;

use crate::buffers::{clone_fields, is_oversized, prefetch, reserve_for};

/// A page holds the pairs whose first slot is among this many neighbouring slots.
const SLOTS_PER_PAGE: u32 = 512;
/// In a busy frame, a change is usually within so many entries of the last.
const NEAR: usize = 64;

/// Two slots, ordered by the first and then by the second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Key {
    pub(crate) first: u32,
    pub(crate) second: u32,
}

impl Key {
    /// The key of two slots, the lesser first.
    #[inline(always)]
    pub(crate) fn sorted(one: u32, other: u32) -> Self {
        Self { first: one.min(other), second: one.max(other) }
    }

    /// From a pair of the broadphase.
    #[inline(always)]
    pub(super) fn unpack(pair: u64) -> Self {
        let [first, second] = crate::broadphase::unpack(pair);
        Self { first, second }
    }

    /// A number that sorts as the key does. For a sorted key, it is the pair of the broadphase.
    #[inline(always)]
    pub(crate) fn packed(self) -> u64 {
        u64::from(self.first) << 32 | u64::from(self.second)
    }

    #[inline(always)]
    pub(super) fn flipped(self) -> Self {
        Self { first: self.second, second: self.first }
    }

    #[inline(always)]
    pub(crate) fn page(self) -> usize {
        (self.first / SLOTS_PER_PAGE) as usize
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry<V> {
    pub(crate) key: Key,
    pub(crate) value: V,
}

#[derive(Debug, Default)]
pub(crate) struct PairMap<V> {
    pub(crate) pages: Vec<Vec<Entry<V>>>,
    len: usize,
}

clone_fields!(PairMap<V: Clone> { pages, len });

/// The number of entries before a key.
#[inline]
fn rank<V>(entries: &[Entry<V>], key: Key) -> usize {
    entries.partition_point(|entry| entry.key.packed() < key.packed())
}

/// [`rank`] for a key that is likely to be among the first [`NEAR`].
#[inline(always)]
fn rank_near_start<V>(entries: &[Entry<V>], key: Key) -> usize {
    match entries.first_chunk::<NEAR>() {
        Some(near) if key.packed() <= near[NEAR - 1].key.packed() => rank(near, key),
        _ => rank(entries, key),
    }
}

/// [`rank`] for a key that is likely to be among the last [`NEAR`].
#[inline(always)]
fn rank_near_end<V>(entries: &[Entry<V>], key: Key) -> usize {
    match entries.split_last_chunk::<NEAR>() {
        Some((far, near)) if near[0].key.packed() < key.packed() => far.len() + rank(near, key),
        _ => rank(entries, key),
    }
}

impl<V: Copy + Default> PairMap<V> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn page_of(&self, key: Key) -> &[Entry<V>] {
        self.pages.get(key.page()).map_or(&[], |page| page)
    }

    pub(super) fn get(&self, key: Key) -> Option<V> {
        let page = self.page_of(key);
        page.get(rank(page, key)).filter(|entry| entry.key == key).map(|entry| entry.value)
    }

    /// The entries whose first slot is `first`, in order.
    pub(super) fn row(&self, first: u32) -> &[Entry<V>] {
        let start = Key { first, second: 0 };
        let page = self.page_of(start);
        let rest = &page[rank(page, start)..];
        &rest[..rest.partition_point(|entry| entry.key.first == first)]
    }

    /// Removes entries that are in the map, then adds entries that are not. Both must be in order.
    pub(super) fn update<'e>(&mut self, mut removed: &'e [Entry<V>], mut added: &'e [Entry<V>]) {
        self.len = self.len - removed.len() + added.len();
        let first_page =
            |entries: &[Entry<V>]| entries.first().map_or(usize::MAX, |it| it.key.page());
        while !(removed.is_empty() && added.is_empty()) {
            let number = first_page(removed).min(first_page(added));
            if self.pages.len() <= number {
                self.pages.resize_with(number + 1, Vec::new);
            }
            let [removed, added] = [&mut removed, &mut added].map(|entries| {
                let count = entries.partition_point(|entry| entry.key.page() == number);
                entries.split_off(..count).unwrap_or_default()
            });
            let page = &mut self.pages[number];
            // Many searches would read most of the page, but wait for one line at a time.
            if (removed.len() + added.len()) * 64 > page.len() {
                page.iter().step_by(64 / size_of::<Entry<V>>()).for_each(prefetch);
            }
            remove(page, removed);
            insert(page, added);
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.pages.iter_mut().for_each(Vec::shrink_to_fit);
        self.pages.shrink_to_fit();
    }
}

fn remove<V: Copy>(page: &mut Vec<Entry<V>>, sorted: &[Entry<V>]) {
    let [first, rest @ ..] = sorted else { return };
    let mut write = rank(page, first.key);
    let mut read = write + 1;
    for entry in rest {
        let kept = rank_near_start(&page[read..], entry.key);
        page.copy_within(read..read + kept, write);
        (read, write) = (read + kept + 1, write + kept);
    }
    page.drain(write..read);
    if is_oversized(page.capacity(), page.len()) {
        page.shrink_to(2 * page.len());
    }
}

fn insert<V: Copy + Default>(page: &mut Vec<Entry<V>>, sorted: &[Entry<V>]) {
    let mut end = page.len();
    reserve_for(page, end + sorted.len());
    page.resize(end + sorted.len(), Entry::default());
    for (earlier, entry) in sorted.iter().enumerate().rev() {
        let start = rank_near_end(&page[..end], entry.key);
        page.copy_within(start..end, start + earlier + 1);
        (page[start + earlier], end) = (*entry, start);
    }
}
