//! Which of a concave pair's manifolds belongs to which two parts.

use std::mem;

use smallvec::SmallVec;

use super::parry::math::Real;
use super::{ContactManifold, tracking};

/// Up to this many manifolds are compared one by one. More are sorted, and no impulse passes among
/// them, so that the time does not grow with the square of their number.
const MAX_COMPARED: usize = 24;
/// The cosine of the angle within which two normals push the same way: about 8 degrees.
pub(super) const ALIGNED: Real = 0.99;

/// A pair's manifolds during one update.
pub(super) struct Slots<'m> {
    pub(super) manifolds: &'m mut Vec<ContactManifold>,
    /// For each manifold that was there at the start, whether its parts have been met again.
    is_claimed: SmallVec<[bool; 32]>,
    /// Their parts and indices in order, if they are many.
    sorted: Vec<([u32; 2], usize)>,
}

impl<'m> Slots<'m> {
    #[inline(always)]
    pub(super) fn new(manifolds: &'m mut Vec<ContactManifold>) -> Self {
        let count = manifolds.len();
        if count <= MAX_COMPARED {
            let is_claimed = SmallVec::from_buf_and_len([false; 32], count);
            return Self { manifolds, is_claimed, sorted: Vec::new() };
        }
        let mut sorted: Vec<_> = manifolds.iter().map(parts).zip(0..).collect();
        sorted.sort_unstable();
        Self { manifolds, is_claimed: SmallVec::from_elem(false, count), sorted }
    }

    /// The index of the manifold of these two parts, which is new if they have none.
    #[inline(always)]
    pub(super) fn claim(&mut self, wanted: [u32; 2]) -> usize {
        let found = match self.sorted.is_empty() {
            true => {
                self.manifolds[..self.is_claimed.len()].iter().position(|it| parts(it) == wanted)
            }
            false => self
                .sorted
                .binary_search_by_key(&wanted, |it| it.0)
                .ok()
                .map(|at| self.sorted[at].1),
        };
        let Some(index) = found else { return self.add(wanted) };
        self.is_claimed[index] = true;
        // parry's own manifolds have their points in the frames of the parts.
        if self.manifolds[index].subshape_poses.is_some() {
            self.manifolds[index].subshape_poses = None;
        }
        index
    }

    #[cold]
    fn add(&mut self, [part1, part2]: [u32; 2]) -> usize {
        self.manifolds.push(ContactManifold::with_data(part1, part2, Default::default()));
        self.manifolds.len() - 1
    }

    /// Whether a manifold of this update has a point that overlaps.
    pub(super) fn has_overlap(&self) -> bool {
        let is_current =
            |index: usize| self.is_claimed.get(index).is_none_or(|&is_claimed| is_claimed);
        let current = self.manifolds.iter().enumerate().filter(|&(index, _)| is_current(index));
        current.flat_map(|(_, manifold)| &manifold.points).any(|point| point.dist < 0.0)
    }

    /// Empties the manifolds that were not claimed, and moves new ones into their places.
    #[inline(always)]
    pub(super) fn finish(&mut self, reach: Real) {
        for index in 0..self.is_claimed.len() {
            if !self.is_claimed[index] && !self.manifolds[index].points.is_empty() {
                self.hand_on(index, reach);
            }
        }
        if self.manifolds.len() > self.is_claimed.len() {
            self.fill_gaps();
        }
    }

    /// Empties a manifold. If its contact has slid to the next part, the impulses go along.
    pub(super) fn hand_on(&mut self, index: usize, reach: Real) {
        let ended = &mut self.manifolds[index];
        let (mut points, normal, user_data) =
            (ended.points.take(), ended.local_n1, ended.data.user_data);
        if self.manifolds.len() > MAX_COMPARED {
            return;
        }
        for heir in self.manifolds.iter_mut().filter(|it| it.local_n1.dot(normal) >= ALIGNED) {
            for point in heir.points.iter_mut().filter(|it| it.data.warmstart_impulse == 0.0) {
                if let Some(at) = points.iter().position(|old| tracking::is_near(point, old, reach))
                {
                    (point.data, heir.data.user_data) = (points.swap_remove(at).data, user_data);
                }
            }
        }
    }

    /// A new manifold is not yet in the solver's graph, so it alone may be dropped.
    #[cold]
    fn fill_gaps(&mut self) {
        for index in (0..self.is_claimed.len()).filter(|&index| !self.is_claimed[index]) {
            if self.manifolds.len() > self.is_claimed.len()
                && let Some(mut new) = self.manifolds.pop()
            {
                let user_data = new.data.user_data;
                mem::swap(&mut new.data, &mut self.manifolds[index].data);
                new.data.user_data = user_data;
                self.manifolds[index] = new;
            }
        }
    }
}

#[inline(always)]
fn parts(manifold: &ContactManifold) -> [u32; 2] {
    [manifold.subshape1, manifold.subshape2]
}
