//! The edges around a convex shape, kept from frame to frame so that a pair starts warm.

use smallvec::SmallVec;

use super::solid_pair::stop;
use crate::bvh::Probe;
use crate::cache::Revision;
use crate::math::rows::each_bit;
use crate::math::{Aabb, Real, Vec2};
use crate::shape::{Backing, BoundaryEdge, Solid};

/// With more edges than this around it, a shape searches the solid in every frame.
const CAPACITY: usize = 16;

/// How much a box is grown on each side to make it fat, as a share of its width and height together.
const FAT: f64 = 0.1;
/// How far a fat box may be shifted from the middle, as a share of that growth.
const LEAD: f64 = 0.75;

/// What a solid has in a fat AABB. It holds while the shape stays in that box and the solid is the same.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Nearby<T: Real> {
    revision: Option<Revision>,
    fat: Aabb<T>,
    is_complete: bool,
    pub(super) has_curves: bool,
    /// Whether all of the box is outside the solid.
    pub(super) is_clear: bool,
    /// In the order of a search, which does not depend on the box.
    edges: SmallVec<[BoundaryEdge<T>; CAPACITY]>,
}

impl<T: Real> Default for Nearby<T> {
    fn default() -> Self {
        Self {
            revision: None,
            fat: Aabb::around(Vec2::ZERO),
            is_complete: false,
            has_curves: false,
            is_clear: false,
            edges: SmallVec::new(),
        }
    }
}

impl<T: Real> Nearby<T> {
    /// Brings the list up to date for a shape in `bounds`, and all within `margin` of that. It is `None`
    /// if there are too many edges.
    #[inline]
    pub(super) fn around(
        &mut self,
        solid: &dyn Solid<T>,
        bounds: Aabb<T>,
        margin: T,
    ) -> Option<&Self> {
        if self.revision != Some(solid.revision()) || !self.fat.contains(&bounds.grown(margin)) {
            let fat = T::of(2.0 * FAT) * bounds.half_size().taxicab_length();
            // A shape that has left its box is likely to go on, so the new box leads the way.
            let way = bounds.middle() - self.fat.middle();
            let lead = way.map(|along| along.vclamp(-fat, fat) * T::of(LEAD));
            let lead = if self.revision == Some(solid.revision()) { lead } else { Vec2::ZERO };
            let needed = bounds.grown(margin);
            self.refill(solid, needed.grown(fat).shifted(lead).union(&needed));
        }
        self.is_complete.then_some(self)
    }

    #[inline(never)]
    fn refill(&mut self, solid: &dyn Solid<T>, fat: Aabb<T>) {
        (self.revision, self.fat) = (Some(solid.revision()), fat);
        self.edges.clear();
        let probe = Probe::Near(fat);
        self.is_complete = solid.search(&probe, T::ZERO, &mut |edge, limit| {
            if self.edges.len() == CAPACITY {
                return stop();
            } else if edge.backing != Backing::Curved {
                self.edges.push(*edge);
            }
            limit
        }) == T::ZERO;
        self.has_curves = solid.search_curves(&probe, T::ZERO, &mut |_, _, _| stop()) < T::ZERO;
        self.is_clear = self.edges.is_empty() && !self.has_curves && !solid.contains(fat.middle());
    }

    /// The edges whose boxes touch a region of the fat box.
    #[inline]
    pub(super) fn touching(&self, region: &Aabb<T>) -> impl Iterator<Item = &BoundaryEdge<T>> {
        let edges = self.edges.as_slice();
        // Which edges pass is hard to predict, so they are all tested before any is visited.
        let bit = |edge: &BoundaryEdge<T>| u64::from(edge.bounds().intersects(region));
        let passed = edges.iter().rev().fold(0, |bits, edge| bits << 1 | bit(edge));
        each_bit(passed).map(|index| &edges[index])
    }
}
