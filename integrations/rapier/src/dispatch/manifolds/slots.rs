//! Which of a concave pair's manifolds belongs to which two parts.

use std::mem;

use smallvec::SmallVec;

use super::parry::math::Real;
use super::{ContactManifold, tracking};

/// Up to this many manifolds are compared one by one. More are sorted.
const MAX_COMPARED: usize = 24;
/// No more manifolds than this hand on their impulses in one update, so that the time stays linear.
const MAX_HANDED_ON: usize = 24;
/// The cosine of the angle within which two normals push the same way: about 8 degrees.
const ALIGNED: Real = 0.99;

/// Tells whether two parts are those that had these ids.
type Were<'w> = dyn Fn([u32; 2]) -> bool + 'w;

/// A pair's manifolds during one update.
pub(super) struct Slots<'m> {
    pub(super) manifolds: &'m mut Vec<ContactManifold>,
    /// For each manifold that was there at the start, whether its parts have been met again.
    is_claimed: SmallVec<[bool; 32]>,
    /// Their parts and indices in order, if they are many.
    sorted: Vec<([u32; 2], usize)>,
    handed_on: usize,
}

impl<'m> Slots<'m> {
    #[inline(always)]
    pub(super) fn new(manifolds: &'m mut Vec<ContactManifold>) -> Self {
        let count = manifolds.len();
        if count <= MAX_COMPARED {
            let is_claimed = SmallVec::from_buf_and_len([false; 32], count);
            return Self { manifolds, is_claimed, sorted: Vec::new(), handed_on: 0 };
        }
        let mut sorted: Vec<_> = manifolds.iter().map(parts).zip(0..).collect();
        sorted.sort_unstable();
        Self { manifolds, is_claimed: SmallVec::from_elem(false, count), sorted, handed_on: 0 }
    }

    /// The index of the manifold of these two parts, which is new if they have none.
    #[inline(always)]
    pub(super) fn claim(&mut self, wanted: [u32; 2], were: Option<&Were>) -> usize {
        let found = match self.sorted.is_empty() {
            true => {
                self.manifolds[..self.is_claimed.len()].iter().position(|it| parts(it) == wanted)
            }
            false => {
                let first = self.sorted.get(self.sorted.partition_point(|it| it.0 < wanted));
                first.filter(|it| it.0 == wanted).map(|it| it.1)
            }
        };
        let Some(index) = found.or_else(|| self.rename(wanted, were?)) else {
            return self.add(wanted);
        };
        self.is_claimed[index] = true;
        // parry's own manifolds have their points in the frames of the parts.
        if self.manifolds[index].subshape_poses.is_some() {
            self.manifolds[index].subshape_poses = None;
        }
        index
    }

    #[cold]
    fn rename(&mut self, wanted: [u32; 2], were: &Were) -> Option<usize> {
        let unclaimed = (0..self.is_claimed.len()).filter(|&index| !self.is_claimed[index]);
        let index = unclaimed.take(MAX_COMPARED).find(|&it| were(parts(&self.manifolds[it])))?;
        [self.manifolds[index].subshape1, self.manifolds[index].subshape2] = wanted;
        self.sorted.retain(|it| it.1 != index);
        Some(index)
    }

    #[cold]
    fn add(&mut self, [part1, part2]: [u32; 2]) -> usize {
        self.manifolds.push(ContactManifold::with_data(part1, part2, Default::default()));
        self.manifolds.len() - 1
    }

    /// Whether the parts of a manifold have been met in this update.
    #[inline(always)]
    fn is_current(&self, index: usize) -> bool {
        self.is_claimed.get(index).is_none_or(|&is_claimed| is_claimed)
    }

    /// For each shape, the parts whose overlaps a hook took away in the last step.
    #[inline(always)]
    pub(super) fn ignored(&self) -> [SmallVec<[u32; 4]>; 2] {
        let mut ignored = [SmallVec::new(), SmallVec::new()];
        for it in self.manifolds.iter().filter(|it| it.data.num_active_contacts() == 0) {
            let is_in_world = it.data.rigid_body1.or(it.data.rigid_body2).is_some();
            if is_in_world && it.points.iter().any(|point| point.dist < 0.0) {
                ignored[0].push(it.subshape1);
                ignored[1].push(it.subshape2);
            }
        }
        ignored
    }

    /// Whether a manifold of this update has a point that overlaps.
    pub(super) fn has_overlap(&self) -> bool {
        let current = self.manifolds.iter().enumerate().filter(|it| self.is_current(it.0));
        current.flat_map(|(_, manifold)| &manifold.points).any(|point| point.dist < 0.0)
    }

    /// Moves the manifolds of this update to the front, and retires the others.
    #[inline(always)]
    pub(super) fn finish(&mut self, reach: Real) {
        let Some(gap) = self.is_claimed.iter().position(|&is_claimed| !is_claimed) else {
            return;
        };
        for index in gap..self.is_claimed.len() {
            if !self.is_claimed[index] && !self.manifolds[index].points.is_empty() {
                self.hand_on(index, reach);
            }
        }
        let mut kept = gap;
        for index in gap..self.manifolds.len() {
            if self.is_current(index) {
                let (front, back) = self.manifolds.split_at_mut(index);
                exchange(&mut front[kept], &mut back[0]);
                kept += 1;
            }
        }
        retire(self.manifolds, kept);
    }

    /// Empties a manifold. If its contact has slid to the next part, the impulses go along.
    /// What a hook has noted stays, since that may be about the part.
    pub(super) fn hand_on(&mut self, index: usize, reach: Real) {
        let ended = &mut self.manifolds[index];
        let (mut points, normal) = (ended.points.take(), ended.local_n1);
        self.handed_on += 1;
        if self.handed_on > MAX_HANDED_ON {
            return;
        }
        for heir in self.manifolds.iter_mut().filter(|it| it.local_n1.dot(normal) >= ALIGNED) {
            for point in heir.points.iter_mut().filter(|it| it.data.warmstart_impulse == 0.0) {
                if let Some(at) = points.iter().position(|old| tracking::is_near(point, old, reach))
                {
                    point.data = points.swap_remove(at).data;
                }
            }
        }
    }
}

/// Swaps two manifolds, but for what Rapier has noted of their places in the solver's graph.
fn exchange(first: &mut ContactManifold, second: &mut ContactManifold) {
    mem::swap(first, second);
    mem::swap(&mut first.data, &mut second.data);
    mem::swap(&mut first.data.user_data, &mut second.data.user_data);
}

/// Ends the manifolds after the first `kept`.
///
/// One that the solver's graph still names must stay for this step. Hooks see it, so it is made as new.
pub(super) fn retire(manifolds: &mut Vec<ContactManifold>, kept: usize) {
    let last_in_graph = manifolds[kept..].iter().rposition(|it| it.data.num_active_contacts() > 0);
    manifolds.truncate(last_in_graph.map_or(kept, |last| kept + last + 1));
    manifolds[kept..].iter_mut().for_each(|ended| exchange(ended, &mut ContactManifold::new()));
    if manifolds.capacity() > MAX_COMPARED.max(4 * manifolds.len()) {
        manifolds.shrink_to_fit();
    }
}

#[inline(always)]
pub(super) fn parts(manifold: &ContactManifold) -> [u32; 2] {
    [manifold.subshape1, manifold.subshape2]
}
