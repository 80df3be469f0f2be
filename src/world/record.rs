//! Computes the solid pairs of a run, stores their manifolds, and starts their new baselines.

use fearless_simd::Simd;

use super::pair::{Flags, Pair};
use super::run::{CellList, Run};
use crate::cache::{CachedEdge, PairCache};
use crate::contact::{PairPose, RawManifold};
use crate::math::rows::each_lane;
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Select, Transform};
use crate::pair::{self, Ordered, Route};
use crate::query::reuse::{Anchors, Baseline, Extent, Patch};
use crate::query::{self, Inputs, Kernel, Polygons, Queue, solve_at_once};
use crate::shape::{Placed, ShapeRef};

/// Collects convex pairs in a queue, and records them eight at a time.
pub(super) struct Recorder<'w, 'r, 's, T: Real> {
    pub(super) run: &'s mut Run<'w, 'r, T>,
    /// The pairs that may have begun or ceased to touch.
    unsettled: &'s mut CellList,
    queue: Queue<T>,
    polygons: Polygons<'w, T>,
    /// What the pairs in the queue wait for; `None` if they have their results.
    kernel: Option<Kernel>,
    cells: [u16; WIDTH],
    /// For each of the two shapes, in the queue's order, how far its core reaches in each lane.
    reaches: [[T; WIDTH]; 2],
}

/// Computing. Shapes and their colliders' own margins come in the order of their pair's class.
impl<'w, 'r, 's, T: Real> Recorder<'w, 'r, 's, T> {
    #[inline(always)]
    pub(super) fn new(run: &'s mut Run<'w, 'r, T>, unsettled: &'s mut CellList) -> Self {
        let (queue, polygons) = (Queue::EMPTY, Polygons::EMPTY);
        let (cells, reaches) = ([0; WIDTH], [[T::ZERO; WIDTH]; 2]);
        Self { run, unsettled, queue, polygons, kernel: None, cells, reaches }
    }

    /// Takes a pair whose kinds the compiler knows.
    #[inline(always)]
    pub(super) fn push(&mut self, cell: u16, [a, b]: [Placed<'w, T>; 2], margins: [T; 2]) {
        let (ShapeRef::Convex(convex_a), ShapeRef::Convex(convex_b)) = (&a.0, &b.0) else {
            return self.push_alone(cell, &[a, b], margins);
        };
        let state = &self.run.pairs[usize::from(cell)];
        let (is_swapped, cached) = (state.flags.has(Flags::SWAPPED), state.edge());
        let pair = Ordered { a: convex_a, b: convex_b, is_swapped };
        let route = pair.route();
        if matches!(route, Route::General) {
            return self.push_alone(cell, &[a, b], margins);
        }
        self.wait_for(Kernel::of(&route));
        match solve_at_once(&pair, &route) {
            Some(witness) => self.queue.set_result(RawManifold::of_one(witness), cached),
            None => self.queue.set_cores(&pair, &route, &mut self.polygons, cached),
        }
        let reaches = [Extent::of_inlined(&a).reach, Extent::of_inlined(&b).reach];
        self.complete(cell, &pair, self.margin(is_swapped, margins), reaches);
    }

    /// Takes any pair, and computes it by itself.
    #[inline(never)]
    pub(super) fn push_alone(&mut self, cell: u16, shapes: &[Placed<'w, T>; 2], margins: [T; 2]) {
        let state = self.run.pairs[usize::from(cell)];
        let is_swapped = state.flags.has(Flags::SWAPPED);
        let (a, b) = (&shapes[usize::from(is_swapped)], &shapes[usize::from(!is_swapped)]);
        let (margin, extents) = (self.margin(is_swapped, margins), [Extent::of(a), Extent::of(b)]);
        let (ShapeRef::Convex(a), ShapeRef::Convex(b)) = (&a.0, &b.0) else {
            return self.update_concave(cell, &[a.0, b.0], extents, margin);
        };
        let kept = self.run.memory.cache(&state).unwrap_or_default();
        let mut cache = PairCache { reference: state.edge(), ..kept };
        let manifold = pair::manifold(a, b, margin, &mut cache);
        if manifold.points[0].separation <= margin {
            let contact = self.run.open_contact(cell.into());
            self.run.memory.set_cache(contact, cache);
        }
        self.wait_for(None);
        self.queue.set_result(manifold, cache.reference);
        let pair = Ordered { a, b, is_swapped: false };
        self.complete(cell, &pair, margin, extents.map(|extent| extent.reach));
    }

    /// The world's margin, plus that of `a`, plus that of `b`.
    #[inline(always)]
    fn margin(&self, is_swapped: bool, margins: [T; 2]) -> T {
        let first = usize::from(is_swapped);
        self.run.registry.margin + margins[first] + margins[1 - first]
    }

    /// Empties the queue unless its pairs wait for the same kernel.
    #[inline(always)]
    fn wait_for(&mut self, kernel: Option<Kernel>) {
        if self.kernel != kernel {
            self.flush();
            self.kernel = kernel;
        }
    }

    #[inline(always)]
    fn complete(&mut self, cell: u16, pair: &Ordered<T>, margin: T, [reach_a, reach_b]: [T; 2]) {
        let lane = self.queue.push(pair, margin);
        (self.cells[lane], self.reaches[0][lane], self.reaches[1][lane]) = (cell, reach_a, reach_b);
        if lane + 1 == WIDTH {
            self.flush();
        }
    }

    /// A concave pair has a contact only while a shape is near the other's boundary. Otherwise it is skipped
    /// as a convex pair is, until it has used up its gap.
    fn update_concave<'a>(
        &mut self,
        cell: u16,
        shapes: &[ShapeRef<'a, T>; 2],
        extents: [Extent<T>; 2],
        margin: T,
    ) {
        let (run, index) = (&mut *self.run, usize::from(cell));
        let (poses, tolerance) = (run.poses(index), run.registry.reuse);
        let mut baseline = Baseline::new(poses, extents);
        if run.pairs[index].contact().is_none() {
            let gap = query::clearance(shapes[0], shapes[1]);
            baseline.allowance = baseline.clearance(extents, gap, margin);
        }
        let is_far = run.pairs[index].contact().is_none() && baseline.allowance > T::ZERO;
        let mut least = T::INFINITY;
        if !is_far {
            baseline.allowance = tolerance;
            let frame = (tolerance > T::ZERO).then(|| baseline.frame(poses));
            let contact = run.open_contact(index);
            least = run.manifolds.update_parts(contact, shapes, margin, frame.as_ref());
            if least > margin && run.manifolds.free_if_idle(contact) {
                run.close_contact(index);
            }
        }
        run.memory.baselines.set(index, baseline.to_rows());

        let pair = &mut run.pairs[index];
        pair.flags.set(Flags::CONCAVE, true);
        pair.flags.set(Flags::HAS_POINTS, least <= margin);
        pair.flags.set(Flags::HAS_BASELINE, is_far || least <= margin && tolerance > T::ZERO);
        if pair.flags.has(Flags::SPECIAL) || !pair.keeps_its_state(least, run.registry.margin) {
            self.unsettled.push(cell);
        }
    }
}

/// Recording.
impl<T: Real> Recorder<'_, '_, '_, T> {
    /// Finishes the pairs in the queue.
    #[inline(never)]
    pub(super) fn flush(&mut self) {
        if self.queue.len() == 0 {
            return;
        }
        if let Some(kernel) = self.kernel {
            self.queue.run(kernel, &self.polygons);
        }
        with_simd!(simd => self.record(simd));
        self.queue.clear();
    }

    #[inline(always)]
    fn record<S: Simd>(&mut self, simd: S) {
        let (inputs, manifold) = (self.queue.inputs(simd), self.queue.manifolds(simd));
        let least = manifold.least_separation();
        let with_points = least.at_most(inputs.margin).bits() & self.queue.lanes();
        // Without reuse, only a pair that is apart has any use for a baseline.
        let exact = if self.run.registry.reuse > T::ZERO { 0 } else { with_points };
        let with_baseline = self.queue.lanes() & !exact;

        let contacts = self.update_states(least, with_points, with_baseline);
        self.run.manifolds.set(&contacts, with_points, &self.queue);
        if with_baseline == 0 {
            return;
        }
        let ((poses, extents), margin) = (self.in_pair_order(simd, &inputs), inputs.margin);
        let mut baseline = Baseline::new(poses, extents);
        let clearance = baseline.clearance(extents, manifold.gap, margin);
        let tolerance = Wide::splat(simd, self.run.registry.reuse);
        baseline.allowance = Lanes::blend(least.at_most(margin), tolerance, clearance);
        let memory = &mut *self.run.memory;
        memory.baselines.scatter(baseline.to_rows(), with_baseline, &self.cells);
        if with_points & with_baseline != 0 {
            let anchors = Anchors::new(&Patch::of(&manifold, margin), &baseline.frame(poses));
            memory.anchors.scatter(anchors.to_rows(), with_points, &self.cells);
        }
    }

    /// Notes what the least separations mean for the pairs, and returns their contacts.
    ///
    /// A pair that has no points loses its cached edge, and its other caches with its contact. Then no
    /// bit of a later result depends on which of its tests were skipped.
    #[inline(always)]
    fn update_states<W: Wide<Scalar = T>>(
        &mut self,
        least: W,
        with_points: u32,
        with_baseline: u32,
    ) -> [u16; WIDTH] {
        let has_edges = matches!(self.kernel, None | Some(Kernel::Polygons));
        let (mut contacts, mut with_contact) = ([Pair::NO_CONTACT; WIDTH], 0);
        let (mut touching, mut special) = (0, 0);
        for (lane, contact) in contacts.iter_mut().enumerate().take(self.queue.len()) {
            let pair = &mut self.run.pairs[usize::from(self.cells[lane])];
            let has_points = with_points >> lane & 1 != 0;
            pair.flags.set(Flags::CONCAVE, false);
            pair.flags.set(Flags::HAS_POINTS, has_points);
            pair.flags.set(Flags::HAS_BASELINE, with_baseline >> lane & 1 != 0);
            if has_edges {
                pair.set_edge(CachedEdge::kept_if(self.queue.cached_edge(lane), has_points));
            }
            *contact = pair.contact;
            with_contact |= u32::from(pair.contact().is_some()) << lane;
            touching |= u32::from(pair.is_touching()) << lane;
            special |= u32::from(pair.flags.has(Flags::SPECIAL)) << lane;
        }

        // This is `Pair::keeps_its_state`, for all lanes.
        let margin = least.splat_like(self.run.registry.margin);
        let begin = !touching & least.at_most(margin * margin.constant(0.5)).bits();
        let end = touching & !least.at_most(margin).bits();
        let unsettled = (begin | end | special) & self.queue.lanes();
        for lane in each_lane(unsettled | (with_contact ^ with_points)) {
            let (cell, bit) = (self.cells[lane], 1 << lane);
            if unsettled & bit != 0 {
                self.unsettled.push(cell);
            }
            if with_points & bit != 0 {
                contacts[lane] = self.run.open_contact(cell.into()) as u16;
            } else if with_contact & bit != 0 {
                self.run.close_contact(cell.into());
            }
        }
        contacts
    }

    /// The poses and the extents of `a` and `b`, which the queue may have the other way round.
    #[inline(always)]
    fn in_pair_order<W: Wide<Scalar = T>>(
        &self,
        simd: W::Simd,
        inputs: &Inputs<W>,
    ) -> ([Transform<W>; 2], [Extent<W>; 2]) {
        let (PairPose { pose_a, pose_b, radius_a, radius_b }, swap) =
            (inputs.pose, inputs.is_swapped);
        let a = Extent { reach: W::load(simd, &self.reaches[0]), radius: radius_a };
        let b = Extent { reach: W::load(simd, &self.reaches[1]), radius: radius_b };
        let poses =
            [Transform::select(swap, pose_b, pose_a), Transform::select(swap, pose_a, pose_b)];
        (poses, [Extent::select(swap, b, a), Extent::select(swap, a, b)])
    }
}
