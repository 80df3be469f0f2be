//! The manifolds of eight pairs, on their way out of the lanes.

use crate::contact::{ContactPoint, RawManifold, Witness};
use crate::math::rows::{Row, Rows, row, vectors};
use crate::math::simd::{WIDTH, Wide};
use crate::math::{Lanes, Mask, Real, Vec2};

/// Each `u32` has a bit for each lane.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Results<T: Real> {
    /// For each of the two points, its offsets from `a` and from `b`.
    offsets: [Rows<T>; 2],
    /// The separation and the id of the first point, then those of the second.
    points: Rows<T>,
    /// The normal, twice.
    normals: Rows<T>,
    /// The pairs with a point within their margin, and those with two.
    pub(crate) with_points: u32,
    with_two: u32,
    /// The pairs within the margin that they all share, and those within half of it.
    pub(crate) near: u32,
    pub(crate) close: u32,
    unconverged: u32,
}

/// Writing. `margin` is that of a pair, and `shared` the part of it that all pairs have.
impl<T: Real> Results<T> {
    pub(crate) const EMPTY: Self = {
        let rows = [[T::ZERO; 4]; WIDTH];
        Self {
            offsets: [rows; 2],
            points: rows,
            normals: rows,
            with_points: 0,
            with_two: 0,
            near: 0,
            close: 0,
            unconverged: 0,
        }
    };

    #[inline(always)]
    pub(super) fn store<W: Wide<Scalar = T>>(
        &mut self,
        found: &RawManifold<W>,
        margin: W,
        shared: T,
    ) {
        let second = found.points[1];
        self.offsets[1] = W::rows(row(second.offset_a, second.offset_b));
        self.store_all_but_second(found, margin, shared);
    }

    #[inline(always)]
    pub(super) fn store_one<W: Wide<Scalar = T>>(
        &mut self,
        found: &Witness<W>,
        margin: W,
        shared: T,
    ) {
        self.store_all_but_second(&RawManifold::of_one(*found), margin, shared);
    }

    #[inline(always)]
    fn store_all_but_second<W: Wide<Scalar = T>>(
        &mut self,
        found: &RawManifold<W>,
        margin: W,
        shared: T,
    ) {
        let [first, second] = found.points;
        self.offsets[0] = W::rows(row(first.offset_a, first.offset_b));
        self.points = W::rows([first.separation, first.id, second.separation, second.id]);
        self.normals = W::rows(row(found.normal, found.normal));
        [self.with_points, self.with_two, self.near, self.close] =
            nearness(found, margin, margin.splat_like(shared));
        self.unconverged = 0;
    }

    #[inline]
    pub(super) fn store_lane(&mut self, lane: usize, found: &RawManifold<T>, margin: T, shared: T) {
        let [first, second] = found.points;
        self.offsets[0][lane] = row(first.offset_a, first.offset_b);
        self.offsets[1][lane] = row(second.offset_a, second.offset_b);
        self.points[lane] = [first.separation, first.id, second.separation, second.id];
        self.normals[lane] = row(found.normal, found.normal);
        let [with_points, with_two, near, close] = nearness(found, margin, shared);
        self.clear(1 << lane);
        self.with_points |= with_points << lane;
        self.with_two |= with_two << lane;
        self.near |= near << lane;
        self.close |= close << lane;
        self.unconverged |= u32::from(!found.converged) << lane;
    }

    /// Leaves some lanes without points.
    #[inline(always)]
    pub(crate) fn clear(&mut self, lanes: u32) {
        let Self { with_points, with_two, near, close, unconverged, .. } = self;
        for bits in [with_points, with_two, near, close, unconverged] {
            *bits &= !lanes;
        }
    }
}

/// The four sets of lanes of [`Results`], in its order.
#[inline(always)]
fn nearness<L: Lanes>(found: &RawManifold<L>, margin: L, shared: L) -> [u32; 4] {
    let least = found.least_separation();
    [
        found.points[0].separation.at_most(margin).bits(),
        found.points[1].separation.at_most(margin).bits(),
        least.at_most(shared).bits(),
        least.at_most(shared * shared.constant(0.5)).bits(),
    ]
}

/// Reading.
impl<T: Real> Results<T> {
    /// The number of a lane's points.
    #[inline(always)]
    pub(crate) fn len(&self, lane: usize) -> u8 {
        ((self.with_points >> lane & 1) + (self.with_two >> lane & 1)) as u8
    }

    #[inline(always)]
    pub(crate) fn manifold(&self, lane: usize) -> RawManifold<T> {
        let offsets = [self.offsets[0][lane], self.offsets[1][lane]];
        let converged = self.unconverged >> lane & 1 == 0;
        RawManifold { converged, ..manifold_of(offsets, self.points[lane], self.normals[lane]) }
    }

    /// The results of all the pairs, in lanes.
    #[inline(always)]
    pub(crate) fn manifolds<W: Wide<Scalar = T>>(&self, simd: W::Simd) -> RawManifold<W> {
        let offsets = [W::columns(simd, &self.offsets[0]), W::columns(simd, &self.offsets[1])];
        manifold_of(offsets, W::columns(simd, &self.points), W::columns(simd, &self.normals))
    }
}

#[inline(always)]
fn manifold_of<L: Lanes>(offsets: [Row<L>; 2], points: Row<L>, normal: Row<L>) -> RawManifold<L> {
    let ([first, second], [near, first_id, far, second_id]) = (offsets, points);
    let ([first_a, first_b], [second_a, second_b]) = (vectors(first), vectors(second));
    let points = [
        ContactPoint { offset_a: first_a, offset_b: first_b, separation: near, id: first_id },
        ContactPoint { offset_a: second_a, offset_b: second_b, separation: far, id: second_id },
    ];
    RawManifold { normal: Vec2::new(normal[0], normal[1]), points, gap: near, converged: true }
}
