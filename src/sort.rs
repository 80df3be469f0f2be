//! Sorts that are quick to compile.
//!
//! The standard library's take ten kilobytes of code for each type and comparison, which came to an
//! eighth of this crate. Lists of plain integers share one copy, and so still use them.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// Up to this many items are sorted by insertion.
const SHORT: usize = 24;

/// Sorts without allocating. Equal items may change places.
pub(crate) fn unstable_by<I>(items: &mut [I], compare: impl Fn(&I, &I) -> Ordering) {
    if items.len() <= SHORT { by_insertion(items, &compare) } else { by_heap(items, &compare) }
}

/// Sorts, and keeps equal items in their order. A long list allocates.
pub(crate) fn stable_by<I: Copy>(items: &mut [I], compare: impl Fn(&I, &I) -> Ordering) {
    if items.len() <= SHORT {
        return by_insertion(items, &compare);
    }
    let unsorted = items.to_vec();
    let order = order_of(items.len(), &|a, b| compare(&unsorted[a], &unsorted[b]));
    for (item, index) in items.iter_mut().zip(order) {
        *item = unsorted[index];
    }
}

/// The numbers below `len`, in the order of a stable sort.
#[inline(never)]
pub(crate) fn order_of(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

fn by_insertion<I>(items: &mut [I], compare: &impl Fn(&I, &I) -> Ordering) {
    for mut place in 1..items.len() {
        while place > 0 && compare(&items[place], &items[place - 1]).is_lt() {
            items.swap(place - 1, place);
            place -= 1;
        }
    }
}

/// Heapsort. The first steps build the heap, and each of the others takes its greatest item out.
fn by_heap<I>(items: &mut [I], compare: &dyn Fn(&I, &I) -> Ordering) {
    let len = items.len();
    for step in (0..len + len / 2).rev() {
        if step < len {
            items.swap(0, step);
        }
        let (heap, mut parent) = (&mut items[..step.min(len)], step.saturating_sub(len));
        while 2 * parent + 1 < heap.len() {
            let mut child = 2 * parent + 1;
            if child + 1 < heap.len() {
                child += usize::from(compare(&heap[child], &heap[child + 1]).is_lt());
            }
            if compare(&heap[parent], &heap[child]).is_ge() {
                break;
            }
            heap.swap(parent, child);
            parent = child;
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    #[test]
    fn lists_of_every_length_are_sorted_as_the_standard_library_sorts_them() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..200 {
            let items: Vec<_> = (0..len).map(|index| (random.u8(..20), index)).collect();
            let [mut expected, mut stable, mut unstable] = [(); 3].map(|()| items.clone());
            expected.sort_by_key(|item| item.0);
            super::stable_by(&mut stable, |a, b| a.0.cmp(&b.0));
            super::unstable_by(&mut unstable, Ord::cmp);
            assert_eq!((&stable, &unstable), (&expected, &expected));
        }
    }
}
