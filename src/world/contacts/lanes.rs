//! The convex pairs that have a kernel: gather, kernel, scatter.

use super::Narrowphase;
use super::lists::Group;
use super::touch::touches;
use crate::broadphase::unpack;
use crate::cache::CachedEdge;
use crate::contact::{PairPose, RawManifold};
use crate::convex::{Kind, Perimeter};
use crate::math::Real;
use crate::math::rows::each_lane;
use crate::math::simd::WIDTH;
use crate::pair;
use crate::query::{Block, FacingEdges, Kernel, LaidOut};
use crate::shape::ShapeRef;
use crate::world::ColliderData;
use crate::world::pairs::{Bytes, Class, Flags};

/// The core of a collider that is convex.
#[inline(always)]
fn core_of<T: Real>(collider: &ColliderData<T>) -> Kind<'_, T> {
    match collider.placed().0 {
        ShapeRef::Convex(convex) => convex.kind,
        ShapeRef::Concave(_) => unreachable!("the pair's class is convex"),
    }
}

/// The class and the edges of a loaded pair that had the edges of this [id](FacingEdges::id).
#[cfg(feature = "serde")]
pub(crate) fn known_edges<T: Real>(
    class: Class,
    both: [&ColliderData<T>; 2],
    id: crate::cache::EdgeId,
) -> Option<(Class, FacingEdges<T>)> {
    let mut cores = [LaidOut::NONE; 2];
    if class == Class::NEW_POLYGONS {
        cores.iter_mut().zip(both).for_each(|(core, collider)| core.set(core_of(collider)));
        let edges = FacingEdges::with_id(cores.each_ref().map(LaidOut::get), id);
        return Some((Class::of(Kernel::Polygons), edges));
    }
    (class == Class::NEW_POLYGON_POINT).then(|| {
        cores[0].set(core_of(both[usize::from(matches!(core_of(both[0]), Kind::Point))]));
        let edges = FacingEdges::toward_point(cores[0].get(), id.index as usize);
        (Class::of(Kernel::PolygonPoint), edges)
    })
}

impl<'w, T: Real> Narrowphase<'w, T> {
    /// The operands of a group.
    #[inline(always)]
    pub(super) fn gather(&self, group: &Group) -> Block<'w, T> {
        let (registry, keys) = (self.scene.registry, self.cells.keys);
        let operands = &registry.operands[..];
        let (mut a, mut b) = ([&operands[0]; WIDTH], [&operands[0]; WIDTH]);
        for lane in 0..WIDTH {
            let slots = unpack(keys[group.cell(lane)]);
            (a[lane], b[lane]) = (&operands[slots[0] as usize], &operands[slots[1] as usize]);
        }
        Block { a, b, margin: registry.margin, lanes: group.lanes }
    }

    /// The flags of a group.
    #[inline(always)]
    pub(super) fn flags_of(&self, group: &Group) -> Bytes {
        Bytes::of(&group.gather(self.cells.flags), |it| it.0)
    }

    pub(super) fn run_kernels(&mut self) {
        for kernel in Kernel::ALL {
            let len = self.lists.take(Class::of(kernel));
            for index in (0..len).step_by(WIDTH) {
                self.run_kernel(kernel, &self.lists.group(Class::of(kernel), index, len));
            }
        }
        let len = self.take_and_prefetch(Class::NEW_POLYGON_POINT);
        for index in (0..len).step_by(WIDTH) {
            self.find_edges_toward_points(&self.lists.group(Class::NEW_POLYGON_POINT, index, len));
        }
        let len = self.take_and_prefetch(Class::NEW_POLYGONS);
        for index in (0..len).step_by(WIDTH) {
            self.find_facing_edges(&self.lists.group(Class::NEW_POLYGONS, index, len));
        }
    }

    /// [`Lists::take`](super::Lists::take), for a list whose shapes are about to be read.
    fn take_and_prefetch(&mut self, list: Class) -> usize {
        let len = self.lists.take(list);
        if self.scene.registry.is_large() {
            let slots =
                || (0..len).flat_map(|index| unpack(self.cells.keys[self.lists.get(list, index)]));
            slots().for_each(|slot| self.scene.colliders.prefetch(slot));
            slots().for_each(|slot| self.scene.colliders.prefetch_shape(slot));
        }
        len
    }

    /// A pair whose edges cannot be proved to hold goes on to a list that finds them anew.
    #[inline(always)]
    fn run_kernel(&mut self, kernel: Kernel, group: &Group) {
        let (block, mut solved) = (self.gather(group), group.lanes);
        if Class::of(kernel).has_edges() {
            let proof = block.compute(kernel, &group.gather(self.cells.edges), &mut self.results);
            self.results.clear(proof.far);
            solved &= proof.holding();
            let next = if kernel == Kernel::Polygons {
                Class::NEW_POLYGONS
            } else {
                Class::NEW_POLYGON_POINT
            };
            let mut lists = self.lists.writer();
            each_lane(group.lanes & !solved).for_each(|lane| lists.push(next, group.cell(lane)));
        } else {
            block.compute(kernel, &[&FacingEdges::NONE; WIDTH], &mut self.results);
        }
        // One point is found as quickly as it would be carried.
        self.record(group, solved, (!kernel.has_one_point()).then_some(&block));
    }

    #[inline(never)]
    fn find_edges_toward_points(&mut self, group: &Group) {
        let (block, mut core) = (self.gather(group), LaidOut::NONE);
        for lane in each_lane(group.lanes) {
            let (cell, is_swapped) = (group.cell(lane), block.a[lane].is_point());
            let slot = unpack(self.cells.keys[cell])[usize::from(is_swapped)];
            core.set(core_of(self.scene.colliders.data(slot)));
            let PairPose { pose_a, pose_b, radius_a, radius_b } = block.pose(lane);
            let pose = match is_swapped {
                true => PairPose {
                    pose_a: pose_b,
                    pose_b: pose_a,
                    radius_a: radius_b,
                    radius_b: radius_a,
                },
                false => block.pose(lane),
            };
            let witness = pair::polygon_and_point(core.get(), &pose);
            let index = core.get().index_facing(pose.pose_a.rotation.inv_apply(witness.normal));
            self.cells.edges[cell] = FacingEdges::toward_point(core.get(), index);
            self.cells.classes[cell] = Class::of(Kernel::PolygonPoint);
            let manifold = RawManifold::of_one(witness.swapped_if(is_swapped));
            block.store_lane(lane, &manifold, &mut self.results);
        }
        self.record(group, group.lanes, None);
    }

    #[inline(never)]
    fn find_facing_edges(&mut self, group: &Group) {
        let (block, mut cores) = (self.gather(group), [[LaidOut::NONE; 2]; WIDTH]);
        for lane in each_lane(group.lanes) {
            let [a, b] = unpack(self.cells.keys[group.cell(lane)]);
            cores[lane][0].set(core_of(self.scene.colliders.data(a)));
            cores[lane][1].set(core_of(self.scene.colliders.data(b)));
        }
        let cores = LaidOut::of_pairs(&cores, group.lanes.count_ones() as usize);
        let mut found = [CachedEdge::NONE; WIDTH];
        let far = block.find_reference_edges(&cores, group.lanes, &mut found);
        for lane in each_lane(group.lanes) {
            let edges = FacingEdges::lasting(cores[lane], found[lane].id, &block.pose(lane));
            self.cells.edges[group.cell(lane)] = edges;
            self.cells.classes[group.cell(lane)] = Class::of(Kernel::Polygons);
        }
        let edges = group.gather(self.cells.edges);
        let proof = block.compute(Kernel::Polygons, &edges, &mut self.results);
        self.results.clear(far);
        for lane in each_lane(group.lanes & !far & !proof.exact) {
            let ([a, b], pose) = (cores[lane], block.pose(lane));
            let manifold = pair::manifold_at_corners(a, b, &pose, block.margin(lane));
            block.store_lane(lane, &manifold, &mut self.results);
        }
        self.record(group, group.lanes, Some(&block));
    }

    /// Stores the results of some lanes. Given their block, it also anchors them for contact reuse.
    #[inline(never)]
    pub(super) fn record(&mut self, group: &Group, lanes: u32, block: Option<&Block<T>>) {
        let (flags, results) = (self.flags_of(group), &self.results);
        let (with_points, near, close) = (results.with_points, results.near, results.close);
        let stored = lanes & (with_points | flags.with(Flags::HAS_MANIFOLDS));
        self.manifolds.set(&group.cells, stored, results);

        let (was_touching, tested) =
            (flags.with(Flags::TOUCHING), flags.with(Flags::NEEDS_TOUCH_TEST));
        let unsettled = tested | (was_touching ^ touches(was_touching, close, near));
        let changed = flags.with(Flags::HAS_PARTS) | (with_points ^ flags.with(Flags::HAS_POINTS));
        for lane in each_lane(lanes & (unsettled | changed)) {
            let flags = &mut self.cells.flags[group.cell(lane)];
            flags.set(Flags::HAS_PARTS, false);
            flags.set(Flags::HAS_POINTS, with_points >> lane & 1 != 0);
            if unsettled >> lane & 1 != 0 {
                self.update_touching(
                    group.cell(lane),
                    close >> lane & 1 != 0,
                    near >> lane & 1 != 0,
                );
            }
        }
        let anchored = lanes & with_points & !tested;
        if let Some(block) = block.filter(|_| self.scene.registry.reuse > T::ZERO && anchored != 0)
        {
            self.anchor(group, anchored, block);
        }
    }
}
