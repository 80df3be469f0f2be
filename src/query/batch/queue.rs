//! What every queue of a batch does: gather pairs into lanes, and hand their results back.

use fearless_simd::Simd;

use crate::fast::{Patch, PatchPoint};
use crate::gjk::{PairPose, Witness};
use crate::math::rows::{Row, each_lane, gather, row, vectors};
use crate::math::simd::{WIDTH, Wide};
use crate::math::{Lanes, Real, Transform, Vec2};
use crate::query::Manifolds;
use crate::query::convex::{Found, Ordered, Points};

/// The frames of up to eight pairs, and where their results go.
///
/// A lane without a target holds an old pair, or one that is answered, and its result is dropped.
pub(super) struct Queue<'m, T: Real, D> {
    pub(super) margin: T,
    pub(super) len: usize,
    poses_a: [Row<T>; WIDTH],
    poses_b: [Row<T>; WIDTH],
    /// The two radii, and 1 if the pair is swapped.
    radii: [Row<T>; WIDTH],
    pub(super) targets: [Option<&'m mut Manifolds<T, D>>; WIDTH],
}

impl<'m, T: Real, D: Copy + Default> Queue<'m, T, D> {
    pub(super) fn new(margin: T) -> Self {
        let rows = [[T::ONE; 4]; WIDTH];
        Self {
            margin,
            len: 0,
            poses_a: rows,
            poses_b: rows,
            radii: rows,
            targets: [const { None }; WIDTH],
        }
    }

    /// Takes a pair into the next lane, and returns that lane.
    #[inline(always)]
    pub(super) fn push(&mut self, pair: &Ordered<T>, target: &'m mut Manifolds<T, D>) -> usize {
        let (Ordered { a, b, is_swapped }, lane) = (pair, self.len % WIDTH);
        self.poses_a[lane] = a.pose.to_row();
        self.poses_b[lane] = b.pose.to_row();
        self.radii[lane] =
            [a.radius, b.radius, if *is_swapped { T::ONE } else { T::ZERO }, T::ZERO];
        self.targets[lane] = Some(target);
        self.len += 1;
        lane
    }

    /// The frame of one lane.
    #[inline(always)]
    pub(super) fn frame(&self, lane: usize) -> PairPose<T> {
        let (pose_a, pose_b) =
            (Transform::from_row(self.poses_a[lane]), Transform::from_row(self.poses_b[lane]));
        PairPose { pose_a, pose_b, radius_a: self.radii[lane][0], radius_b: self.radii[lane][1] }
    }

    /// The frames of all lanes.
    #[inline(always)]
    pub(super) fn frames<S: Simd>(&self, simd: S) -> PairPose<T::Wide<S>> {
        let (pose_a, pose_b) = (
            Transform::from_row(Wide::columns(simd, &self.poses_a)),
            Transform::from_row(Wide::columns(simd, &self.poses_b)),
        );
        let [radii, _] = gather::<T::Wide<S>>(simd, &self.radii);
        PairPose { pose_a, pose_b, radius_a: radii.x, radius_b: radii.y }
    }

    /// Answers the pairs in the lanes whose bits are set one by one.
    #[inline(always)]
    pub(super) fn finish_alone(
        &mut self,
        lanes: u32,
        patch: impl Fn(usize, &PairPose<T>, &mut Manifolds<T, D>) -> Option<Patch<T>>,
    ) {
        for lane in each_lane(lanes) {
            if let Some(manifolds) = self.targets[lane].take() {
                match patch(lane, &self.frame(lane), manifolds) {
                    Some(patch) => manifolds.set(Points::Two(Found::exact(patch)), self.margin),
                    None => manifolds.clear(),
                }
            }
        }
    }

    /// Gives each pair its one point, in the caller's order of shapes.
    #[inline(always)]
    pub(super) fn store_one<S: Simd>(&mut self, simd: S, witness: Witness<T::Wide<S>>) {
        let [_, Vec2 { x: swap, y: zero }] = gather::<T::Wide<S>>(simd, &self.radii);
        let points =
            PointRows::of(PatchPoint { witness: witness.swapped_if(swap.above(zero)), id: zero });
        for (lane, target) in self.targets.iter_mut().enumerate() {
            if let Some(manifolds) = target.take() {
                manifolds.set(Points::One(points.lane(lane).witness), self.margin);
            }
        }
    }

    /// Gives each pair its patch.
    #[inline(always)]
    pub(super) fn store_two<W: Wide<Scalar = T>>(&mut self, patch: Patch<W>) {
        let (first, second) = (PointRows::of(patch.points[0]), PointRows::of(patch.points[1]));
        for (lane, target) in self.targets.iter_mut().enumerate() {
            if let Some(manifolds) = target.take() {
                let points = [first.lane(lane), second.lane(lane)];
                manifolds.set(Points::Two(Found::exact(Patch { points })), self.margin);
            }
        }
    }

    /// Leaves each pair without points.
    #[inline(always)]
    pub(super) fn store_none(&mut self) {
        self.targets.iter_mut().filter_map(Option::take).for_each(Manifolds::clear);
    }
}

/// One contact point of each of eight pairs, taken out of the lanes.
struct PointRows<T> {
    offsets: [Row<T>; WIDTH],
    /// The normal, the separation and the id.
    rest: [Row<T>; WIDTH],
}

impl<T: Real> PointRows<T> {
    #[inline(always)]
    fn of<W: Wide<Scalar = T>>(PatchPoint { witness, id }: PatchPoint<W>) -> Self {
        Self {
            offsets: W::rows(row(witness.offset_a, witness.offset_b)),
            rest: W::rows(row(witness.normal, Vec2::new(witness.separation, id))),
        }
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> PatchPoint<T> {
        let ([offset_a, offset_b], [x, y, separation, id]) =
            (vectors(self.offsets[lane]), self.rest[lane]);
        PatchPoint {
            witness: Witness { normal: Vec2::new(x, y), separation, offset_a, offset_b },
            id,
        }
    }
}
