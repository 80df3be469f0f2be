//! The edges of a solid that are around the other shape, kept from frame to frame.

use smallvec::SmallVec;

use super::outline::compare;
use super::side::Side;
use super::solid_pair::stop;
use crate::bvh::Probe;
use crate::cache::Revision;
use crate::math::{Aabb, Real, Vec2};
use crate::shape::{Backing, BoundaryEdge, Solid};

/// How much a box is grown on each side to make it fat, as a share of its width and height together.
const FAT: f64 = 0.1;
/// How far a fat box may be shifted from the middle, as a share of that growth.
const LEAD: f64 = 0.75;

/// What a solid has in a box. It holds while the other shape stays in that box and the solid is the same.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Nearby<T: Real> {
    revision: Option<Revision>,
    region: Aabb<T>,
    pub(super) has_curves: bool,
    /// The last point that was tested for being inside.
    known: Option<KnownPoint<T>>,
    /// In an order that depends on neither the box nor the solid's tree.
    edges: SmallVec<[BoundaryEdge<T>; 6]>,
}

#[derive(Clone, Copy)]
struct KnownPoint<T> {
    point: Vec2<T>,
    is_inside: bool,
}

impl<T: Real> Default for Nearby<T> {
    fn default() -> Self {
        let (region, edges) = (Aabb::around(Vec2::ZERO), SmallVec::new());
        Self { revision: None, region, has_curves: false, known: None, edges }
    }
}

impl<T: Real> Nearby<T> {
    /// Makes sure that the list has every edge whose box touches `needed`.
    #[inline]
    pub(super) fn cover(&mut self, solid: &dyn Solid<T>, needed: Aabb<T>) {
        let revision = Some(solid.revision());
        if self.revision != revision {
            // A single query never comes back, so it does not pay for a fat box.
            (self.revision, self.known) = (revision, None);
            self.refill(solid, needed);
        } else if !self.region.contains(&needed) {
            let fat = T::of(2.0 * FAT) * needed.half_size().taxicab_length().vmin(T::RANGE);
            // A shape that has left its box is likely to go on, so the new box leads the way.
            let way = needed.middle() - self.region.middle();
            let lead = way.map(|along| along.vclamp(-fat, fat) * T::of(LEAD));
            self.refill(solid, needed.grown(fat).shifted(lead).union(&needed));
        }
    }

    #[inline(never)]
    fn refill(&mut self, solid: &dyn Solid<T>, region: Aabb<T>) {
        self.region = region;
        self.edges.clear();
        let probe = Probe::Near(region);
        solid.search(&probe, T::ZERO, &mut |edge, limit| {
            if edge.backing != Backing::Curved {
                self.edges.push(*edge);
            }
            limit
        });
        crate::sort::unstable_by(&mut self.edges, |a, b| compare(&Side::of(a), &Side::of(b)));
        self.has_curves = solid.search_curves(&probe, T::ZERO, &mut |_, _, _| stop()) < T::ZERO;
    }

    /// The edges whose boxes touch a region that has been covered.
    #[inline]
    pub(super) fn touching(&self, region: Aabb<T>) -> impl Iterator<Item = &BoundaryEdge<T>> {
        self.edges.iter().filter(move |edge| edge.bounds().intersects(&region))
    }

    /// [`Solid::contains`], which is slow, so it is asked only if an edge may lie on the way from the
    /// last point. A point must be farther than `rounding` from the edges for that to be certain.
    #[inline]
    pub(super) fn contains(&mut self, solid: &dyn Solid<T>, point: Vec2<T>, rounding: T) -> bool {
        let is_clear_from = |known: &KnownPoint<T>| {
            let way = Aabb::of_points([known.point, point]).grown(rounding);
            let is_clear = |edge: &BoundaryEdge<T>| {
                let [from, to] = [known.point, point].map(|end| edge.edge.coordinates(end).y);
                from.vmin(to) > rounding || from.vmax(to) < -rounding
            };
            !self.has_curves && self.region.contains(&way) && self.touching(way).all(is_clear)
        };
        let known = self.known.filter(is_clear_from);
        let is_inside = known.map_or_else(|| solid.contains(point), |known| known.is_inside);
        self.known = Some(KnownPoint { point, is_inside });
        is_inside
    }
}
