//! Generational handles: what the public handles of boxes, colliders and bodies are made of.

use alloc::vec::Vec;
use core::num::NonZeroU32;

use crate::Error;
use crate::buffers::clone_fields;

/// A slot, and which of the objects that have held that slot is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Handle {
    pub(crate) slot: u32,
    /// Always odd.
    generation: NonZeroU32,
}

impl Handle {
    /// The first handle that is given out.
    pub(crate) const FIRST: Self = Self { slot: 0, generation: NonZeroU32::MIN };

    /// From the count of a slot that is filled.
    #[inline(always)]
    pub(crate) fn new(slot: u32, generation: u32) -> Self {
        Self { slot, generation: NonZeroU32::MIN | generation }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn generation(self) -> u32 {
        self.generation.get()
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.slot as usize
    }

    #[inline]
    pub(crate) fn to_bits(self) -> u64 {
        u64::from(self.generation.get()) << 32 | u64::from(self.slot)
    }

    /// The inverse of [`Handle::to_bits`]; `None` for a number that it never gives.
    #[inline]
    pub(crate) fn from_bits(bits: u64) -> Option<Self> {
        let generation = NonZeroU32::new((bits >> 32) as u32).filter(|it| is_live(it.get()))?;
        Some(Self { slot: bits as u32, generation })
    }
}

#[inline(always)]
fn is_live(generation: u32) -> bool {
    generation % 2 == 1
}

/// Gives out handles, and knows which of them are live. No handle is given out twice.
#[derive(Debug, Default)]
pub(crate) struct Handles {
    /// For each slot, a count that goes up when the slot is filled and when it is freed.
    pub(crate) generations: Vec<u32>,
    /// The slots to use again, the last one first.
    pub(crate) free: Vec<u32>,
    len: usize,
}

clone_fields!(Handles { generations, free, len });

impl Handles {
    /// The number of live handles.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn insert(&mut self) -> Handle {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.generations.push(0);
            u32::try_from(self.generations.len()).expect("there are fewer than 2³² slots") - 1
        });
        self.generations[slot as usize] += 1;
        self.len += 1;
        self.at(slot)
    }

    /// Frees a slot that is filled.
    pub(crate) fn remove(&mut self, slot: u32) {
        let generation = &mut self.generations[slot as usize];
        *generation = generation.wrapping_add(1);
        // A slot whose count has wrapped is retired, or its old handles would come back to life.
        if *generation != 0 {
            self.free.push(slot);
        }
        self.len -= 1;
    }

    #[inline(always)]
    pub(crate) fn contains(&self, handle: Handle) -> bool {
        self.generations.get(handle.index()) == Some(&handle.generation.get())
    }

    /// The slot of a live handle.
    #[inline(always)]
    pub(crate) fn slot(&self, handle: Handle) -> Result<u32, Error> {
        if self.contains(handle) { Ok(handle.slot) } else { Err(Error::StaleHandle) }
    }

    /// The handle of a slot that is filled.
    #[inline(always)]
    pub(crate) fn at(&self, slot: u32) -> Handle {
        Handle::new(slot, self.generations[slot as usize])
    }

    /// The live handles, in order of slot.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Handle> {
        let filled = (0..).zip(&self.generations).filter(|&(_, &generation)| is_live(generation));
        filled.map(|(slot, _)| self.at(slot))
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.generations.shrink_to_fit();
        self.free.shrink_to_fit();
    }
}

#[cfg(feature = "serde")]
impl Handles {
    /// From saved lists. The error is the index of an item of `free` that is wrong.
    pub(crate) fn restore(generations: Vec<u32>, free: Vec<u32>) -> Result<Self, usize> {
        let mut may_be_free: Vec<bool> = generations.iter().map(|&it| !is_live(it)).collect();
        let len = may_be_free.iter().filter(|&&is_dead| !is_dead).count();
        let mut claim =
            |&slot: &u32| may_be_free.get_mut(slot as usize).is_some_and(core::mem::take);
        match free.iter().position(|slot| !claim(slot)) {
            Some(index) => Err(index),
            None => Ok(Self { generations, free, len }),
        }
    }

    /// Whether a handle is live or stale. A slot that has been retired has had every generation.
    pub(crate) fn has_given(&self, handle: Handle) -> bool {
        let count = self.generations.get(handle.index());
        count.is_some_and(|&count| handle.generation() - 1 <= count.wrapping_sub(1))
    }

    pub(crate) fn is_filled(&self, slot: u32) -> bool {
        self.generations.get(slot as usize).is_some_and(|&generation| is_live(generation))
    }
}

#[cfg(test)]
mod tests {
    use super::Handles;

    #[test]
    fn a_slot_is_retired_before_its_handles_repeat() {
        let mut handles = Handles::default();
        let first = handles.insert();
        handles.remove(first.slot);
        handles.generations[0] = u32::MAX - 1;
        let last = handles.insert();
        handles.remove(last.slot);
        let next = handles.insert();
        assert_eq!([first.slot, last.slot, next.slot], [0, 0, 1]);
        assert!(handles.iter().eq([next]) && !handles.contains(first) && !handles.contains(last));
    }
}
