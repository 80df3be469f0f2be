//! The manifolds of a concave pair, and how their data follows a contact from part to part.

use alloc::{boxed::Box, vec::Vec};
use core::mem;

use smallvec::{Array, SmallVec};

use super::concave::{self, Contacts, Memory, PartContact, SolidPair};
use super::manifold::{Manifold, ManifoldPoint};
use super::reuse::{Anchors, Frame};
use crate::buffers::{Scratch, clone_fields, prefetch, prefetch_start};
use crate::compiled::compile_for_games;
use crate::math::{Real, Vec2};
use crate::shape::ShapeRef;
use crate::sort;

compile_for_games!(
    PartManifolds::<T, ()>::updated,
    PartManifolds::<T, ()>::anchor,
    PartManifolds::<T, ()>::carry,
);

/// Up to this many manifolds, every point is compared with every point of the last frame.
/// With more, data stays within each pair of parts, so that the time stays linear.
const MAX_COMPARED: usize = 32;

/// A list with room for the manifolds of most pairs. Each further block of memory that a frame reads
/// is a cache miss.
type Few<I> = SmallVec<[I; 4]>;

/// In order of part ids.
#[repr(C)]
pub(crate) struct PartManifolds<T: Real, D> {
    pub(crate) current: Few<Manifold<T, D>>,
    /// With contact reuse, one for each of `current`.
    pub(crate) anchors: Few<Anchors<T>>,
    /// The memory of the two lists that an update needs, if they have outgrown the stack.
    previous: Scratch<Vec<Manifold<T, D>>>,
    contacts: Scratch<Vec<PartContact<T>>>,
    /// `None` until the first update, so that a single query fills no cache.
    memory: Option<Memory<T>>,
}

clone_fields!(PartManifolds<T: Real, D: Clone> { current, anchors, previous, contacts, memory });

impl<T: Real, D> Default for PartManifolds<T, D> {
    fn default() -> Self {
        let (current, anchors, previous, contacts, memory) = Default::default();
        Self { current, anchors, previous, contacts, memory }
    }
}

/// Runs `job` on an empty list, which is on the stack unless `heap` has the memory of a longer one.
#[inline(always)]
fn with_list<A: Array>(heap: &mut Vec<A::Item>, job: impl FnOnce(&mut SmallVec<A>)) {
    let mut list = SmallVec::new();
    if heap.capacity() > 0 {
        list = SmallVec::from_vec(mem::take(heap));
    }
    job(&mut list);
    if list.spilled() {
        list.clear();
        *heap = list.into_vec();
    }
}

impl<T: Real, D: Copy + Default> PartManifolds<T, D> {
    #[inline(never)]
    pub(super) fn updated<'a>(
        old: Option<Box<Self>>,
        a: ShapeRef<'a, T>,
        b: ShapeRef<'a, T>,
        margin: T,
    ) -> Box<Self> {
        let mut manifolds = old.unwrap_or_default();
        // Its lines arrive together, and not one by one as they are read.
        manifolds.prefetch_for_update();
        manifolds.update(&a, &b, margin);
        manifolds
    }

    /// Starts to fetch what an update reads from memory.
    #[inline]
    pub(crate) fn prefetch_for_update(&self) {
        prefetch(&self.current);
        prefetch(&self.previous);
        prefetch(&self.memory);
    }

    /// The same for [`carry`](Self::carry), which reads the first few manifolds and anchors.
    #[inline]
    pub(crate) fn prefetch_for_carry(&self) {
        prefetch_start(&self.current, 2 * size_of::<Manifold<T, D>>());
        prefetch_start(&self.anchors, 3 * size_of::<Anchors<T>>());
    }

    /// Whether there are no points, and nothing is near.
    pub(crate) fn is_idle(&self) -> bool {
        self.current.is_empty() && self.memory.as_ref().is_some_and(Memory::is_empty)
    }

    /// Fixes the points that have just been computed to their shapes.
    #[inline(never)]
    pub(crate) fn anchor(&mut self, frame: &Frame<T>) {
        self.anchors.clear();
        self.anchors.extend(self.current.iter().map(|it| Anchors::new(&it.patch(), frame)));
    }

    /// Carries the points to a new frame, and returns their least separation. It is `None` if there are
    /// none, or one has left the margin; the pair must then be computed.
    #[inline(never)]
    pub(crate) fn carry(&mut self, frame: &Frame<T>, margin: T) -> Option<T> {
        let mut least = None;
        for (manifold, anchors) in self.current.iter_mut().zip(&self.anchors) {
            let patch = Some(anchors.carried(frame)).filter(|patch| patch.is_within(margin))?;
            manifold.move_to(&patch);
            least = Some(patch.least_separation().vmin(least.unwrap_or(T::INFINITY)));
        }
        least
    }

    fn update(&mut self, a: &ShapeRef<T>, b: &ShapeRef<T>, margin: T) {
        let Self { current, previous, contacts, memory, .. } = self;
        with_list(previous, |previous: &mut Few<_>| {
            if size_of::<D>() > 0 {
                previous.reserve(current.capacity());
                previous.extend_from_slice(current);
            }
            current.clear();
            with_list(contacts, |contacts: &mut Contacts<T>| {
                let pair = SolidPair::new(a, b);
                concave::contacts(&pair, margin, memory.as_mut(), contacts);
                for contact in contacts.iter() {
                    let parts = pair.in_order(contact.parts[0], contact.parts[1]);
                    current.push(Manifold::new(
                        &pair.manifold_in_world(&contact.manifold),
                        margin,
                        parts,
                    ));
                }
            });
            if !current.is_sorted_by(|a, b| a.parts < b.parts) {
                sort::unstable_by(current, |a, b| {
                    a.parts.cmp(&b.parts).then_with(|| order(a).cmp(&order(b)))
                });
            }
            if size_of::<D>() > 0 {
                Self::inherit(current, previous);
            }
        });
        memory.get_or_insert_default();
    }

    /// Carries the data of last frame's points over.
    fn inherit(current: &mut [Manifold<T, D>], previous: &[Manifold<T, D>]) {
        let same_points = |new: &Manifold<T, D>, old: &Manifold<T, D>| {
            new.parts == old.parts
                && new
                    .points()
                    .iter()
                    .map(|point| point.id)
                    .eq(old.points().iter().map(|point| point.id))
        };
        let is_unchanged = current.len() == previous.len()
            && current.iter().zip(previous).all(|(new, old)| same_points(new, old));
        if is_unchanged || current.len().max(previous.len()) > MAX_COMPARED {
            inherit_by_part(current, previous);
        } else {
            inherit_by_place(current, previous);
        }
    }
}

/// Within a pair of parts, by edges. The position breaks the last ties, so that the sort need not be stable.
fn order<T: Real, D>(manifold: &Manifold<T, D>) -> (u32, [u64; 2]) {
    let point = &manifold.points[0];
    (u32::from(point.id) / 2, Vec2::from(point.offset_a).widen().map(f64::to_bits))
}

fn inherit_by_part<T: Real, D: Copy + Default>(
    current: &mut [Manifold<T, D>],
    previous: &[Manifold<T, D>],
) {
    let edges = |manifold: &Manifold<T, D>| (manifold.parts, u32::from(manifold.points[0].id) / 2);
    for manifold in current {
        let index = previous.partition_point(|old| edges(old) < edges(manifold));
        let nearby = previous[index..].first().into_iter().chain(previous[..index].last());
        if let Some(old) = nearby.into_iter().find(|old| old.parts == manifold.parts) {
            manifold.inherit(old);
        }
    }
}

/// Pairs up points that are each other's nearest, whichever parts they are on.
///
/// As a box crosses a seam, its corner's point moves to the next part while the id stays behind
/// with the point at the seam. The impulse belongs with the corner.
fn inherit_by_place<T: Real, D: Copy + Default>(
    current: &mut [Manifold<T, D>],
    previous: &[Manifold<T, D>],
) {
    for index in 0..current.len() {
        for slot in 0..current[index].points().len() {
            let here = Slot { manifold: index, point: slot };
            if let Some(source) = nearest(previous, PointOf::at(current, here))
                && nearest(current, PointOf::at(previous, source)) == Some(here)
            {
                current[index].points[slot].data =
                    previous[source.manifold].points[source.point].data;
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Slot {
    manifold: usize,
    point: usize,
}

/// A point with what its manifold says of it.
struct PointOf<'a, T: Real, D> {
    point: &'a ManifoldPoint<T, D>,
    normal: Vec2<T>,
    parts: [u32; 2],
}

impl<'a, T: Real, D> PointOf<'a, T, D> {
    fn at(manifolds: &'a [Manifold<T, D>], slot: Slot) -> Self {
        let manifold = &manifolds[slot.manifold];
        Self { point: &manifold.points[slot.point], normal: manifold.normal, parts: manifold.parts }
    }
}

/// The point that `wanted` most likely is in another frame. A point with the same id wins ties, and matches
/// however far it moved.
fn nearest<T: Real, D>(manifolds: &[Manifold<T, D>], wanted: PointOf<T, D>) -> Option<Slot> {
    let slots = |(manifold, of): (usize, &Manifold<T, D>)| {
        (0..of.points().len()).map(move |point| Slot { manifold, point })
    };
    let (mut best, mut least) = (None, T::INFINITY);
    for slot in manifolds.iter().enumerate().flat_map(slots) {
        let other = PointOf::at(manifolds, slot);
        let has_same_id = other.parts == wanted.parts && other.point.id == wanted.point.id;
        let drift = wanted.point.drift_from(wanted.normal, other.point, other.normal);
        if let Some(drift) = drift.or(has_same_id.then_some(T::GREATEST))
            && (drift < least || (drift == least && has_same_id))
        {
            (best, least) = (Some(slot), drift);
        }
    }
    best
}
