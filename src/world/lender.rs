//! Mutable references to the manifolds in the order of their pairs, which is not that of memory.

use alloc::vec::Vec;
use core::iter::Enumerate;
use core::{mem, slice};

use super::arena::RUN;
use super::manifold_list::RunStore;
use super::pair::Pair;
use super::pairs::Location;
use crate::buffers::Pool;
use crate::math::Real;
use crate::query::ManifoldSet;

/// Lends out the manifolds of each pair once, page after page, and in any order within a page.
pub(super) struct Lender<'w, T: Real, D> {
    pages: Enumerate<slice::IterMut<'w, Pool<RunStore<T, D>>>>,
    page: Option<usize>,
    /// Those of `page` that are left, with [`RUN`] places for each run.
    sets: Vec<Option<&'w mut ManifoldSet<T, D>>>,
    spare: &'w mut Vec<usize>,
}

impl<'w, T: Real, D> Lender<'w, T, D> {
    /// `spare` keeps its memory from one lender to the next.
    pub(super) fn new(pages: &'w mut [Pool<RunStore<T, D>>], spare: &'w mut Vec<usize>) -> Self {
        let sets = recycled(mem::take(spare));
        Self { pages: pages.iter_mut().enumerate(), page: None, sets, spare }
    }

    #[inline]
    pub(super) fn lend(
        &mut self,
        Location { page, cell }: Location,
        pair: &Pair,
    ) -> Option<&'w mut ManifoldSet<T, D>> {
        let contact = pair.contact()?;
        if self.page != Some(page) {
            let (_, runs) = self.pages.find(|&(number, _)| number == page)?;
            self.page = Some(page);
            self.sets.clear();
            for (number, run) in runs.0.iter_mut().enumerate() {
                self.sets.resize_with(number * RUN, || None);
                self.sets.extend(run.manifolds.iter_mut().map(Some));
            }
        }
        self.sets[cell / RUN * RUN + contact].take()
    }
}

impl<T: Real, D> Drop for Lender<'_, T, D> {
    fn drop(&mut self) {
        *self.spare = recycled(mem::take(&mut self.sets));
    }
}

/// An empty list in the memory of another, whose items have the same size and alignment. That is
/// how a list of references can outlast their lifetime.
fn recycled<A, B>(mut list: Vec<A>) -> Vec<B> {
    list.clear();
    list.into_iter().map(|_| unreachable!("the list is empty")).collect()
}
