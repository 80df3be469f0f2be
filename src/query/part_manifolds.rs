//! The manifolds of a concave pair, and how their data follows a contact from part to part.

use alloc::{boxed::Box, vec::Vec};

use super::parts::Bodies;
use super::{Manifold, ManifoldPoint, concave};
use crate::math::{Real, Vec2};
use crate::shape::ShapeRef;

/// Up to this many manifolds, every point is compared with every point of the last frame.
/// With more, data stays within each pair of parts, so that the time stays linear.
const MAX_COMPARED: usize = 32;

/// In order of part ids.
#[derive(Clone)]
pub(crate) struct PartManifolds<T: Real, D> {
    pub(super) current: Vec<Manifold<T, D>>,
    /// Last frame's, kept for their data and then for their memory.
    previous: Vec<Manifold<T, D>>,
}

impl<T: Real, D> Default for PartManifolds<T, D> {
    fn default() -> Self {
        Self { current: Vec::new(), previous: Vec::new() }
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
        manifolds.update(&a, &b, margin);
        manifolds
    }

    pub(super) fn update(&mut self, a: &ShapeRef<T>, b: &ShapeRef<T>, margin: T) {
        let Self { current, previous } = self;
        previous.clone_from(current);
        current.clear();
        concave::patches(&Bodies::new(a, b), margin, &mut |found, parts| {
            current.push(Manifold::new(&found, margin, parts))
        });
        current.sort_unstable_by_key(|manifold| manifold.parts);
        previous.reserve(current.len().saturating_sub(previous.len()));
        if size_of::<D>() == 0 {
            return;
        }

        let same_points = |new: &Manifold<T, D>, old: &Manifold<T, D>| {
            new.parts == old.parts
                && new
                    .points()
                    .iter()
                    .map(|point| point.id)
                    .eq(old.points().iter().map(|point| point.id))
        };
        let is_unchanged = current.len() == previous.len()
            && current.iter().zip(&*previous).all(|(new, old)| same_points(new, old));
        if is_unchanged || current.len().max(previous.len()) > MAX_COMPARED {
            inherit_by_part(current, previous);
        } else {
            inherit_by_place(current, previous);
        }
    }
}

fn inherit_by_part<T: Real, D: Copy + Default>(
    current: &mut [Manifold<T, D>],
    previous: &[Manifold<T, D>],
) {
    for manifold in current {
        if let Ok(index) = previous.binary_search_by_key(&manifold.parts, |old| old.parts) {
            manifold.inherit(&previous[index]);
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
            if let Some(source) = nearest(previous, Spot::at(current, here))
                && nearest(current, Spot::at(previous, source)) == Some(here)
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
struct Spot<'a, T: Real, D> {
    point: &'a ManifoldPoint<T, D>,
    normal: Vec2<T>,
    parts: [u32; 2],
}

impl<'a, T: Real, D> Spot<'a, T, D> {
    fn at(manifolds: &'a [Manifold<T, D>], slot: Slot) -> Self {
        let manifold = &manifolds[slot.manifold];
        Self { point: &manifold.points[slot.point], normal: manifold.normal, parts: manifold.parts }
    }
}

/// The point that `spot` most likely is in another frame. A namesake wins ties, and matches
/// however far it moved.
fn nearest<T: Real, D>(manifolds: &[Manifold<T, D>], spot: Spot<T, D>) -> Option<Slot> {
    let slots = |(manifold, of): (usize, &Manifold<T, D>)| {
        (0..of.points().len()).map(move |point| Slot { manifold, point })
    };
    let (mut best, mut least) = (None, T::INFINITY);
    for slot in manifolds.iter().enumerate().flat_map(slots) {
        let other = Spot::at(manifolds, slot);
        let is_namesake = other.parts == spot.parts && other.point.id == spot.point.id;
        let drift = spot.point.drift_from(spot.normal, other.point, other.normal);
        if let Some(drift) = drift.or(is_namesake.then_some(T::GREATEST))
            && (drift < least || (drift == least && is_namesake))
        {
            (best, least) = (Some(slot), drift);
        }
    }
    best
}
