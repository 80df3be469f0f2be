//! Sorts that are quick to compile.
//!
//! The standard library's take ten kilobytes of code for each type and comparison, so these share
//! copies of them. Lists of plain integers share one anyway, and so use them directly.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// Up to this many items are sorted by insertion.
const SHORT: usize = 24;

/// Sorts without allocating. Equal items may change places.
pub(crate) fn unstable_by<I>(items: &mut [I], compare: impl Fn(&I, &I) -> Ordering) {
    if items.len() <= SHORT { by_insertion(items, &compare) } else { long_by(items, &compare) }
}

/// All comparisons of one type share a copy.
#[inline(never)]
fn long_by<I>(items: &mut [I], compare: &dyn Fn(&I, &I) -> Ordering) {
    items.sort_unstable_by(compare);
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
