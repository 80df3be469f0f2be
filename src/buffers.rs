//! Memory that is kept from frame to frame.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};
use core::ptr;

/// A list keeps room for this many items, however few it holds.
const ALWAYS_KEPT: usize = 2048;

/// Implements `Clone` with a `clone_from` that goes field by field, and so reuses their memory.
/// The derived one does not.
macro_rules! clone_fields {
    ($name:ident $(<$($param:ident: $bound:ident),*>)? { $($field:ident),* $(,)? }) => {
        impl$(<$($param: $bound),*>)? Clone for $name$(<$($param),*>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use clone_fields;

/// Buffers that hold nothing of value between calls, and so are not cloned.
#[derive(Debug, Default)]
pub(crate) struct Scratch<B>(B);

impl<B: Default> Clone for Scratch<B> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<B> Deref for Scratch<B> {
    type Target = B;

    #[inline]
    fn deref(&self) -> &B {
        &self.0
    }
}

impl<B> DerefMut for Scratch<B> {
    #[inline]
    fn deref_mut(&mut self) -> &mut B {
        &mut self.0
    }
}

/// Makes sure of the capacity for `len` items. It adds a quarter, which lets the need waver from
/// frame to frame without a new allocation, and wastes less than the doubling of a `Vec`.
#[inline]
pub(crate) fn reserve_for<I>(buffer: &mut Vec<I>, len: usize) {
    if buffer.capacity() < len {
        buffer.reserve_exact(len + len / 4 + 16 - buffer.len());
    }
}

/// Makes a buffer at least `len` long, and returns that much of it.
#[inline(always)]
pub(crate) fn ensure_len<I: Clone>(buffer: &mut Vec<I>, len: usize, filler: I) -> &mut [I] {
    if buffer.len() < len {
        reserve_for(buffer, len);
        buffer.resize(len, filler);
    }
    &mut buffer[..len]
}

/// Whether a list has so much more capacity than it needs that it should give some back.
#[inline]
pub(crate) fn is_oversized(capacity: usize, needed: usize) -> bool {
    capacity > 8 * needed + ALWAYS_KEPT
}

/// The most items that a set has had. Buffers for changes grow far beyond their later use when a set
/// is filled at once, and this tells when to free them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Peak(usize);

impl Peak {
    /// Notes the size of the set, and returns whether that is more than twice any before.
    #[inline]
    pub(crate) fn has_doubled(&mut self, len: usize) -> bool {
        let before = self.0;
        self.0 = before.max(len);
        len > 2 * before + ALWAYS_KEPT
    }
}

/// The bytes in a cache line of most processors.
const LINE: usize = 64;

/// Asks the processor to fetch a value from memory, and does not wait for it.
#[inline(always)]
pub(crate) fn prefetch<V>(value: &V) {
    prefetch_start(value, size_of::<V>());
    // A small value seldom straddles two lines.
    if size_of::<V>() > LINE / 2 {
        prefetch_byte(value, size_of::<V>() - 1);
    }
}

/// As [`prefetch`], for the value's first bytes.
#[inline(always)]
pub(crate) fn prefetch_start<V>(value: &V, bytes: usize) {
    (0..bytes.div_ceil(LINE)).for_each(|line| prefetch_byte(value, LINE * line));
}

#[inline(always)]
fn prefetch_byte<V>(value: &V, offset: usize) {
    branches::prefetch_read_data::<u8, 0>(ptr::from_ref(value).cast::<u8>().wrapping_add(offset));
}
