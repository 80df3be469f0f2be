//! Values by slot, in chunks.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::buffers::clone_fields;

/// The slots in a chunk.
const CHUNK: usize = 64;

/// Like a `Vec<Option<V>>`, but it can give back the memory of empty slots that are not at its end.
#[derive(Debug)]
pub(crate) struct BySlot<V> {
    /// Each is either empty or [`CHUNK`] long.
    chunks: Vec<Box<[Option<V>]>>,
}

clone_fields!(BySlot<V: Clone> { chunks });

impl<V> BySlot<V> {
    pub(crate) fn new() -> Self {
        Self { chunks: Vec::new() }
    }

    /// The value in a slot that is filled.
    #[inline(always)]
    pub(crate) fn get(&self, slot: u32) -> &V {
        match &self.chunks.as_slice()[slot as usize / CHUNK][slot as usize % CHUNK] {
            Some(value) => value,
            None => unreachable!(),
        }
    }

    /// The value in any slot, if it has one.
    #[inline(always)]
    pub(crate) fn try_get(&self, slot: u32) -> Option<&V> {
        if let Some(place) = self.place(slot) { place.as_ref() } else { None }
    }

    /// Where the value of a slot would be, found without reading it.
    #[inline(always)]
    pub(crate) fn place(&self, slot: u32) -> Option<&Option<V>> {
        let (chunks, [chunk, index]) =
            (self.chunks.as_slice(), [slot as usize / CHUNK, slot as usize % CHUNK]);
        let exists = chunk < chunks.len() && index < chunks[chunk].len();
        if exists { Some(&chunks[chunk][index]) } else { None }
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, slot: u32) -> &mut V {
        match &mut self.chunks.as_mut_slice()[slot as usize / CHUNK][slot as usize % CHUNK] {
            Some(value) => value,
            None => unreachable!(),
        }
    }

    pub(crate) fn insert(&mut self, slot: u32, value: V) {
        let number = slot as usize / CHUNK;
        if self.chunks.len() <= number {
            self.chunks.resize_with(number + 1, Box::default);
        }
        let chunk = &mut self.chunks[number];
        if chunk.is_empty() {
            *chunk = (0..CHUNK).map(|_| None).collect();
        }
        chunk[slot as usize % CHUNK] = Some(value);
    }

    /// Empties a slot that is filled.
    pub(crate) fn remove(&mut self, slot: u32) -> V {
        self.chunks[slot as usize / CHUNK][slot as usize % CHUNK]
            .take()
            .expect("the slot is filled")
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        for chunk in self.chunks.iter_mut().filter(|chunk| chunk.iter().all(Option::is_none)) {
            *chunk = Box::default();
        }
        self.chunks.shrink_to_fit();
    }
}
