//! Drops the contacts that a shorter push would undo.
//!
//! A box that has sunk through a thin floor crosses the underside too, and one that leans on a
//! wall also crosses the line of the ledge on top. Those edges would report great depths. But they
//! lie behind the plane of a contact that needs a shorter push, and that push clears them as well.

use smallvec::SmallVec;

use crate::contact::{ContactPoint, RawManifold};
use crate::convex::Edge;
use crate::math::{Real, Vec2};

/// Only so many planes, those with the shortest pushes, are tried against each contact.
const MAX_PLANES: usize = 8;

/// A contact is compared with so many before and after it. Neighbours are found at about one time.
const TWIN_RANGE: usize = 16;

/// The cosine of the angle within which two normals are the same: a quarter of a degree.
const SAME_NORMAL: f64 = 0.99999;

/// A manifold of a concave pair, in the solid's frame.
#[derive(Clone, Copy)]
pub(crate) struct PartContact<T> {
    pub(crate) manifold: RawManifold<T>,
    /// Of the solid, and of the other shape.
    pub(crate) parts: [u32; 2],
    /// The solid's edge, or one of no length at the contact.
    pub(crate) edge: Edge<T>,
    /// The direction in which the other shape may pass through, if an edge is one-way.
    pub(crate) way_through: Option<Vec2<T>>,
    /// As in [`EdgeContact`](super::convex_contact::EdgeContact).
    pub(super) push: T,
    /// The rounding error of its points.
    pub(super) slack: T,
}

impl<T: Real> PartContact<T> {
    #[inline]
    pub(crate) fn separation(&self) -> T {
        self.manifold.least_separation()
    }

    #[inline]
    pub(super) fn touches(&self) -> bool {
        self.separation() <= self.slack
    }

    /// Whether the push of `shorter` takes the other shape clear of this contact's points.
    fn is_undone_by(&self, shorter: &Self) -> bool {
        let (normal, slack) = (shorter.manifold.normal, self.slack + shorter.slack);
        let plane = normal.dot(shorter.manifold.deepest().point.offset_a);
        let is_behind = self.manifold.points.iter().all(|point| {
            // A convex shape is pushed wholly in front of the plane, but a concave one need not be.
            point.separation == T::INFINITY
                || (normal.dot(point.offset_a) <= plane + slack
                    && normal.dot(point.offset_b) + shorter.push >= plane - slack)
        });
        // Two sides of a thin wall can tie, and only one may stay.
        let alignment = normal.dot(self.manifold.normal);
        let is_longer = self.push > shorter.push + slack || alignment < -T::of(SAME_NORMAL);
        is_behind && is_longer && alignment < T::of(SAME_NORMAL)
    }
}

/// The contacts of a concave pair. Most pairs need no heap.
pub(crate) type Contacts<T> = SmallVec<[PartContact<T>; 12]>;

#[inline]
pub(super) fn deepest<T: Real>(contacts: &[PartContact<T>]) -> Option<&PartContact<T>> {
    contacts
        .iter()
        .reduce(|best, next| if next.separation() < best.separation() { next } else { best })
}

pub(super) fn drop_undone<T: Real>(contacts: &mut Contacts<T>) {
    let is_deep = |contact: &PartContact<T>| contact.separation() < -contact.slack;
    let is_same = |a: &PartContact<T>, b: &PartContact<T>| {
        a.manifold.normal.dot(b.manifold.normal) >= T::of(SAME_NORMAL)
    };
    if !contacts.iter().any(is_deep)
        || contacts.iter().all(|contact| is_same(contact, &contacts[0]))
    {
        return;
    }
    // Those before `planes` have been tried. They are kept in order of their pushes.
    for planes in 0..MAX_PLANES {
        let is_new = |index: &usize| {
            !contacts[..planes].iter().any(|plane| is_same(plane, &contacts[*index]))
        };
        let shorter = |best: usize, next: usize| {
            if contacts[next].push < contacts[best].push { next } else { best }
        };
        // A contact across a gap pushes nothing, however far the shape reaches behind its line.
        let may_undo = |index: &usize| contacts[*index].touches();
        let Some(next) = (planes..contacts.len()).filter(may_undo).filter(is_new).reduce(shorter)
        else {
            return;
        };
        contacts.swap(planes, next);
        let (plane, mut index) = (contacts[planes], 0);
        contacts.retain(|contact| {
            index += 1;
            index <= planes + 1 || !(is_deep(contact) && contact.is_undone_by(&plane))
        });
    }
}

/// A point right over a joint is found by both edges, and a solver would push it twice.
#[inline]
pub(super) fn drop_twins<T: Real>(contacts: &mut Contacts<T>) {
    for index in (0..contacts.len()).rev() {
        let PartContact {
            manifold: RawManifold { normal, points: [point, second], .. },
            slack,
            ..
        } = contacts[index];
        let is_twin = |(other_index, other): (usize, &PartContact<T>)| {
            let is_here = |it: &ContactPoint<T>| {
                it.separation < T::INFINITY
                    && (it.offset_a - point.offset_a).taxicab_length() <= T::of(4.0) * slack
                    && it.separation <= point.separation + slack
            };
            other_index != index
                && other.manifold.normal.dot(normal) >= T::of(SAME_NORMAL)
                && other.manifold.points.iter().any(is_here)
        };
        let nearby = contacts.iter().enumerate().skip(index.saturating_sub(TWIN_RANGE));
        if second.separation == T::INFINITY && nearby.take(2 * TWIN_RANGE).any(is_twin) {
            contacts.swap_remove(index);
        }
    }
}
