//! The edges of a solid that are around the other shape, kept from frame to frame.

use core::cmp::Ordering;

use smallvec::{Array, SmallVec};

use super::side::{AXIS, USUAL_EDGES};
use super::solid_pair::stop;
use crate::bvh::Probe;
use crate::cache::Revision;
use crate::math::{Aabb, Lanes, Real, Vec2};
use crate::shape::{Backing, BoundaryEdge, Solid};
use crate::sort;

/// How much a box is grown on each side to make it fat, as a share of its width and height together.
const FAT: f64 = 0.1;
/// How far a fat box may be shifted from the middle, as a share of that growth.
const LEAD: f64 = 0.75;

/// Room for the edges that a query without a cache finds.
pub(super) type Found<T> = SmallVec<[BoundaryEdge<T>; USUAL_EDGES]>;

/// What a solid has in a fat box. It holds while the other shape stays in that box and the solid is the same.
#[derive(Clone)]
#[repr(C)]
pub(super) struct Nearby<T: Real> {
    revision: Option<Revision>,
    fat: Aabb<T>,
    has_curves: bool,
    /// The last point that was tested for being inside.
    known: Option<KnownPoint<T>>,
    edges: SmallVec<[BoundaryEdge<T>; 8]>,
}

#[derive(Clone, Copy)]
struct KnownPoint<T> {
    point: Vec2<T>,
    is_inside: bool,
}

impl<T: Real> Default for Nearby<T> {
    fn default() -> Self {
        let (fat, edges) = (Aabb::around(Vec2::ZERO), SmallVec::new());
        Self { revision: None, fat, has_curves: false, known: None, edges }
    }
}

/// A solid, and its pair's cache if there is one. The cache changes no bit of any answer.
pub(super) struct Surroundings<'s, 'a, T: Real> {
    pub(super) solid: &'a dyn Solid<T>,
    pub(super) nearby: Option<&'s mut Nearby<T>>,
}

impl<T: Real> Surroundings<'_, '_, T> {
    /// The edges whose boxes touch a region, and perhaps more. They are in order along the axis, whatever
    /// the region and the solid's tree. It also returns whether the region may have a curved part.
    #[inline(always)]
    pub(super) fn edges<'f>(
        &'f mut self,
        region: Aabb<T>,
        found: &'f mut Found<T>,
    ) -> (&'f [BoundaryEdge<T>], bool) {
        let Some(nearby) = &mut self.nearby else {
            find(self.solid, region, found);
            return (found, true);
        };
        if nearby.revision != Some(self.solid.revision()) || !nearby.fat.contains(&region) {
            nearby.refill(self.solid, region);
        }
        (&nearby.edges, nearby.has_curves)
    }

    /// [`Solid::contains`], which is slow, so it is asked only if an edge may lie on the way from the
    /// last point. A point must be farther than `rounding` from the edges for that to be certain.
    pub(super) fn contains(&mut self, point: Vec2<T>, rounding: T) -> bool {
        let Some(nearby) = &mut self.nearby else { return self.solid.contains(point) };
        let is_clear_from = |known: &KnownPoint<T>| {
            let way = Aabb::around(point).union(&Aabb::around(known.point)).grown(rounding);
            let is_clear = |edge: &BoundaryEdge<T>| {
                let [from, to] = [known.point, point].map(|end| edge.edge.coordinates(end).y);
                !edge.bounds().intersects(&way)
                    | (from.vmin(to) > rounding)
                    | (from.vmax(to) < -rounding)
            };
            !nearby.has_curves && nearby.fat.contains(&way) && nearby.edges.iter().all(is_clear)
        };
        let known = nearby.known.filter(is_clear_from);
        let is_inside = known.map_or_else(|| self.solid.contains(point), |known| known.is_inside);
        nearby.known = Some(KnownPoint { point, is_inside });
        is_inside
    }
}

impl<T: Real> Nearby<T> {
    /// Whether the fat box has nothing in it.
    pub(super) fn is_empty(&self) -> bool {
        self.revision.is_some() && self.edges.is_empty() && !self.has_curves
    }

    #[inline(never)]
    fn refill(&mut self, solid: &dyn Solid<T>, needed: Aabb<T>) {
        let revision = Some(solid.revision());
        let growth = T::of(2.0 * FAT) * needed.half_size().taxicab_length().vmin(T::RANGE);
        // A shape that has left its box is likely to go on, so the new box leads the way.
        let mut way = needed.middle() - self.fat.middle();
        if self.revision != revision {
            (self.revision, self.known, way) = (revision, None, Vec2::ZERO);
        }
        let lead = way.map(|along| along.vclamp(-growth, growth) * T::of(LEAD));
        self.fat = needed.grown(growth).shifted(lead).union(&needed);
        find(solid, self.fat, &mut self.edges);
        self.has_curves =
            solid.search_curves(&Probe::Near(self.fat), T::ZERO, &mut |_, _, _| stop()) < T::ZERO;
    }
}

fn find<T: Real, A: Array<Item = BoundaryEdge<T>>>(
    solid: &dyn Solid<T>,
    region: Aabb<T>,
    edges: &mut SmallVec<A>,
) {
    edges.clear();
    solid.search(&Probe::Near(region), T::ZERO, &mut |edge, limit| {
        if edge.backing != Backing::Curved {
            edges.push(*edge);
        }
        limit
    });
    if edges.len() > 1 {
        put_in_order(edges);
    }
}

#[inline(never)]
fn put_in_order<T: Real>(edges: &mut [BoundaryEdge<T>]) {
    let low =
        |it: &BoundaryEdge<T>| AXIS.dot(it.edge.start.cast()).vmin(AXIS.dot(it.edge.end.cast()));
    let rest = |it: &BoundaryEdge<T>| (it.edge.start.widen(), it.edge.end.widen(), it.part);
    sort::unstable_by(edges, |a, b| {
        low(a)
            .total_cmp(&low(b))
            .then_with(|| rest(a).partial_cmp(&rest(b)).unwrap_or(Ordering::Equal))
    });
}
