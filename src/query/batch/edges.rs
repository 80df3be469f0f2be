//! What the kernels for polygons read in place of the polygons.

use core::hint::select_unpredictable;

use crate::cache::EdgeId;
use crate::contact::{FEATURE_IDS, PairPose, feature_id, first_point_id};
use crate::convex::{Edge, Kind, Perimeter, SmallPolygon};
use crate::fast::reference_edge::EdgePair;
use crate::math::rows::{Row, row};
use crate::math::{Real, Vec2};

/// The edges by which two small polygons face each other, or the one by which a polygon faces a point.
///
/// Nine times in ten they are those of the last frame, and a kernel can prove that.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(16))]
pub(crate) struct FacingEdges<T> {
    /// As in [`EdgePair`].
    pub(super) reference: Row<T>,
    /// The reference edge's normal, then `outward` and `first_id`.
    pub(super) rest: Row<T>,
    /// The normals before and after the incident edge, less its own. For a point, those before and
    /// after the reference edge.
    pub(super) neighbours: Row<T>,
    pub(super) incident: Row<T>,
    pub(super) centers: Row<T>,
}

impl<T: Real> FacingEdges<T> {
    pub(crate) const NONE: Self = {
        let zero = [T::ZERO; 4];
        Self { reference: zero, rest: zero, neighbours: zero, incident: zero, centers: zero }
    };

    /// From a reference edge, for use at this pose only.
    #[inline(always)]
    pub(super) fn for_now([a, b]: [&SmallPolygon<T>; 2], id: EdgeId, pose: &PairPose<T>) -> Self {
        Self::of(&EdgePair::new(a, b, id, pose))
    }

    /// From a reference edge, for use for as long as it can be proved.
    #[inline(always)]
    pub(crate) fn lasting(both: [&SmallPolygon<T>; 2], id: EdgeId, pose: &PairPose<T>) -> Self {
        Self::for_now(both, id, pose).with_neighbours(both)
    }

    /// From an edge of a polygon that faces a point.
    #[inline]
    pub(crate) fn toward_point(polygon: &SmallPolygon<T>, index: usize) -> Self {
        let index = polygon.wrap(index);
        let Edge { start, end, normal } = polygon.edge(index);
        let [before, after] = [polygon.previous(index), polygon.next(index)];
        Self {
            reference: row(start, end),
            rest: row(normal, Vec2::new(T::ONE, first_point_id(T::ZERO, feature_id(index)))),
            neighbours: row(polygon.normal(before), polygon.normal(after)),
            ..Self::NONE
        }
    }

    #[inline(always)]
    fn of(edges: &EdgePair<T>) -> Self {
        Self {
            reference: row(edges.reference[0], edges.reference[1]),
            rest: row(edges.normal, Vec2::new(edges.outward, edges.first_id)),
            neighbours: [T::ZERO; 4],
            incident: row(edges.incident[0], edges.incident[1]),
            centers: row(edges.centers[0], edges.centers[1]),
        }
    }

    #[inline(always)]
    fn with_neighbours(self, [a, b]: [&SmallPolygon<T>; 2]) -> Self {
        let id = self.id();
        let [of_a, of_b] = split(id.index);
        let (polygon, index) = select_unpredictable(id.is_on_b, (a, of_a), (b, of_b));
        let turn_to = |other: usize| polygon.normal(other) - polygon.normal(index);
        let neighbours = row(turn_to(polygon.previous(index)), turn_to(polygon.next(index)));
        Self { neighbours, ..self }
    }

    /// The side of the reference edge, and one number for the edges of both shapes.
    #[inline(always)]
    pub(crate) fn id(&self) -> EdgeId {
        EdgeId { index: self.rest[3].narrow() as u32 / 2, is_on_b: self.rest[2] < T::ZERO }
    }

    /// The inverse of [`FacingEdges::id`], for two polygons. Any id gives two of their edges.
    #[cfg(feature = "serde")]
    pub(crate) fn with_id([a, b]: [&SmallPolygon<T>; 2], id: EdgeId) -> Self {
        let [of_a, of_b] = split(id.index);
        let (of_a, of_b) = (a.wrap(of_a), b.wrap(of_b));
        let edges = match id.is_on_b {
            true => EdgePair::of_edges([b, a], [of_b, of_a], false),
            false => EdgePair::of_edges([a, b], [of_a, of_b], true),
        };
        Self::of(&edges).with_neighbours([a, b])
    }
}

/// The edges of `a` and `b` in the index of a [`FacingEdges::id`].
#[inline(always)]
fn split(index: u32) -> [usize; 2] {
    [index as usize / FEATURE_IDS, index as usize % FEATURE_IDS]
}

/// A small core in lanes: a polygon's own, or else a copy that was laid out here.
#[derive(Clone, Copy)]
pub(crate) struct LaidOut<'a, T> {
    borrowed: Option<&'a SmallPolygon<T>>,
    copy: Option<SmallPolygon<T>>,
}

impl<'a, T: Real> LaidOut<'a, T> {
    pub(crate) const NONE: Self = Self { borrowed: None, copy: None };

    #[inline(always)]
    pub(crate) fn set(&mut self, kind: Kind<'a, T>) {
        self.borrowed = None;
        match kind {
            Kind::Polygon(polygon) => self.borrowed = Some(&polygon.small),
            _ => _ = kind.as_small(&mut self.copy),
        }
    }

    /// It must have been set.
    #[inline(always)]
    pub(crate) fn get(&self) -> &SmallPolygon<T> {
        self.borrowed.or(self.copy.as_ref()).expect("the core has been laid out")
    }

    /// The polygons of each of the first `len` pairs. The rest mean nothing.
    #[inline(always)]
    pub(crate) fn of_pairs<const N: usize>(
        pairs: &[[Self; 2]; N],
        len: usize,
    ) -> [[&SmallPolygon<T>; 2]; N] {
        let mut polygons = [[pairs[0][0].get(); 2]; N];
        for (both, [a, b]) in polygons.iter_mut().zip(&pairs[..len]) {
            *both = [a.get(), b.get()];
        }
        polygons
    }
}
