//! Takes what the kernels find for a run: stores the manifolds, and starts the pairs' new baselines.

use fearless_simd::Simd;

use super::carry::columns;
use super::memory::Cells;
use super::pairs::Flags;
use super::run::{Computed, Run};
use crate::buffers::room;
use crate::cache::{CachedEdge, PairCache};
use crate::contact::{RawManifold, Witness};
use crate::math::rows::{Row, Rows};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Real, Transform};
use crate::pair;
use crate::query::Sink;
use crate::query::reuse::{Anchors, Baseline, Extent, Patch};
use crate::shape::{Placed, ShapeRef};

/// A pair on its way through a kernel.
pub(super) struct Job<T> {
    pub(super) cell: usize,
    pub(super) extents: [Extent<T>; 2],
}

/// Collects the results of convex pairs, and records them eight at a time.
pub(super) struct Recorder<'w, 'r, 's, T: Real> {
    pub(super) run: &'s mut Run<'w, 'r, T>,
    len: usize,
    computed: [Computed<T>; WIDTH],
    /// The reach and the radius of `a`, then those of `b`.
    extents: Rows<T>,
    /// The pairs that may have begun or ceased to touch.
    unsettled: Cells,
}

impl<'w, 'r, 's, T: Real> Recorder<'w, 'r, 's, T> {
    pub(super) fn new(run: &'s mut Run<'w, 'r, T>) -> Self {
        let computed = [Computed { manifold: RawManifold::EMPTY, margin: T::ZERO, cell: 0 }; WIDTH];
        let extents = [[T::ZERO; 4]; WIDTH];
        Self { run, len: 0, computed, extents, unsettled: Cells::default() }
    }

    /// Records the rest, and returns the pairs that may have begun or ceased to touch.
    pub(super) fn finish(&mut self) -> Cells {
        if self.len > 0 {
            self.flush();
        }
        self.unsettled
    }

    /// Notes what a pair's least separation means for its state.
    #[inline(always)]
    fn note(&mut self, cell: usize, least: T, margin: T) {
        let pair = &mut self.run.pairs[cell];
        pair.flags.set(Flags::HAS_POINTS, least <= margin);
        let is_settled = pair.keeps_its_state(least, self.run.registry.margin);
        self.unsettled[cell / 64] |= u64::from(!is_settled) << (cell % 64);
    }

    #[inline(never)]
    fn flush(&mut self) {
        self.run.manifolds.set(&self.computed[..self.len]);
        // Without reuse, only a pair that is apart has any use for a baseline.
        let is_apart = |it: &Computed<T>| it.manifold.points[0].separation > it.margin;
        if self.run.registry.reuse > T::ZERO || self.computed[..self.len].iter().any(is_apart) {
            with_simd!(simd => self.restart_baselines(simd));
        }
        self.len = 0;
    }

    #[inline(always)]
    fn restart_baselines<S: Simd>(&mut self, simd: S) {
        let (mut poses, mut distances) = ([[[T::ZERO; 4]; WIDTH]; 2], [[T::ZERO; 4]; WIDTH]);
        for (lane, Computed { manifold, margin, cell }) in self.computed.iter().enumerate() {
            [poses[0][lane], poses[1][lane]] = self.run.poses(*cell).map(Transform::to_row);
            distances[lane] = [manifold.points[0].separation, manifold.gap, *margin, *margin];
        }
        let [pose_a, pose_b] = columns(simd, &poses);
        let poses = [Transform::from_row(pose_a), Transform::from_row(pose_b)];
        let [[separation, gap, margin, _], [reach_a, radius_a, reach_b, radius_b]] =
            columns(simd, &[distances, self.extents]);
        let extents = [
            Extent { reach: reach_a, radius: radius_a },
            Extent { reach: reach_b, radius: radius_b },
        ];

        let (mut baseline, tolerance) = (Baseline::new(poses, extents), self.run.registry.reuse);
        let clearance = baseline.clearance(extents, gap, margin);
        baseline.allowance =
            Lanes::blend(separation.at_most(margin), Wide::splat(simd, tolerance), clearance);
        let (computed, memory) = (&self.computed[..self.len], &mut *self.run.memory);
        scatter(computed, baseline.to_rows(), |cell, rows| memory.baselines.set(cell, rows));
        if tolerance > T::ZERO {
            let mut patches = [[[T::ZERO; 4]; WIDTH]; 3];
            for (lane, Computed { manifold, margin, .. }) in self.computed.iter().enumerate() {
                [patches[0][lane], patches[1][lane], patches[2][lane]] =
                    Patch::of(manifold, *margin).to_rows();
            }
            let [first, second] = columns(simd, &[patches[0], patches[1]]);
            let patch = Patch::from_rows([first, second, T::Wide::columns(simd, &patches[2])]);
            let anchors = Anchors::new(&patch, &baseline.frame(poses));
            scatter(computed, anchors.to_rows(), |cell, rows| memory.anchors.set(cell, rows));
        }
    }

    /// A concave pair that has no points tells no gap, so it is never skipped.
    fn update_concave<'a>(&mut self, job: Job<T>, shapes: [ShapeRef<'a, T>; 2], margin: T) {
        let (poses, tolerance) = (self.run.poses(job.cell), self.run.registry.reuse);
        let mut baseline = Baseline::new(poses, job.extents);
        let frame = (tolerance > T::ZERO).then(|| baseline.frame(poses));
        let least = self.run.manifolds.update_parts(job.cell, &shapes, margin, frame.as_ref());
        baseline.allowance = if least <= margin { tolerance } else { T::ZERO };
        self.run.memory.baselines.set(job.cell, baseline.to_rows());
        self.note(job.cell, least, margin);
    }
}

/// Hands the rows of each lane to `write`, with the lane's cell.
#[inline(always)]
fn scatter<W: Wide>(
    computed: &[Computed<W::Scalar>],
    [first, second]: [Row<W>; 2],
    mut write: impl FnMut(usize, [Row<W::Scalar>; 2]),
) {
    let (first, second) = (W::rows(first), W::rows(second));
    for (lane, computed) in computed.iter().enumerate().take(WIDTH) {
        write(computed.cell, [first[lane], second[lane]]);
    }
}

/// A pair that has no points forgets its caches. Then no bit of a later result depends on which of
/// its tests were skipped.
impl<T: Real> Sink<T> for Recorder<'_, '_, '_, T> {
    type Target = Job<T>;

    #[inline(always)]
    fn cached_edge(&self, job: &Job<T>) -> CachedEdge {
        self.run.pairs[job.cell].edge
    }

    #[inline(always)]
    fn set(&mut self, job: Job<T>, manifold: &RawManifold<T>, margin: T, edge: Option<CachedEdge>) {
        let (Job { cell, extents: [a, b] }, lane) = (job, self.len % WIDTH);
        let least = manifold.points[0].separation.vmin(manifold.points[1].separation);
        if let Some(edge) = edge {
            self.run.pairs[cell].edge = edge.kept_if(least <= margin);
        }
        self.note(cell, least, margin);
        self.computed[lane] = Computed { manifold: *manifold, margin, cell };
        self.extents[lane] = [a.reach, a.radius, b.reach, b.radius];
        self.len += 1;
        if self.len == WIDTH {
            self.flush();
        }
    }

    #[inline(always)]
    fn set_point(&mut self, job: Job<T>, witness: &Witness<T>, margin: T) {
        self.set(job, &RawManifold::of_one(*witness), margin, None);
    }

    #[inline(never)]
    fn update_alone<'a>(&mut self, job: Job<T>, a: &Placed<'a, T>, b: &Placed<'a, T>, margin: T) {
        let (ShapeRef::Convex(convex_a), ShapeRef::Convex(convex_b)) = (&a.0, &b.0) else {
            self.run.pairs[job.cell].flags.set(Flags::CONCAVE, true);
            return self.update_concave(job, [a.0, b.0], margin);
        };
        let caches = room(&mut self.run.memory.caches, self.run.pairs.len(), PairCache::default());
        let mut cache = PairCache { reference: self.run.pairs[job.cell].edge, ..caches[job.cell] };
        let manifold = pair::manifold(convex_a, convex_b, margin, &mut cache);
        let has_points = manifold.points[0].separation <= margin;
        caches[job.cell] = if has_points { cache } else { PairCache::default() };
        self.set(job, &manifold, margin, Some(cache.reference));
    }
}
