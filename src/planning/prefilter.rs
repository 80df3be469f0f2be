//! Many pose checks at once. Two rounded boxes for each part, one around it and one inside it, decide
//! most pairs eight at a time. Only the pairs in between get the exact test.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::Simd;

use super::layout::{Instance, Layer};
use super::obb::ObbBounds;
use super::robot::{Mover, RobotPart};
use super::scene::PartId;
use super::{Robot, Scene};
use crate::bvh::{Bvh, Overlap, Overlaps};
use crate::compiled::compile_once;
use crate::math::rows::{Row, each_lane, gather, row};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Aabb, Lanes, Mask, Pose, Real, Transform, Vec2, tolerance};

compile_once!(
    ObbPrefilter::<T>::list_overlaps,
    ObbPrefilter::<T>::fill_rows,
    ObbPrefilter::<T>::cull
);

/// Poses checked together: enough to fill the lanes, few enough for the cache.
const BATCH: usize = 256;

/// A batch's pairs are tested in this many rounds. Each leaves out the poses that are known to collide.
const ROUNDS: usize = 4;

/// The numbers of eight pairs.
#[derive(Clone, Copy, Default)]
struct PairRows<T> {
    robots: [Row<T>; WIDTH],
    poses: [Row<T>; WIDTH],
    extents: [Row<T>; WIDTH],
    origins_and_radii: [Row<T>; WIDTH],
}

/// The checks of one part of the robot against one layer of the scene. Each pose is a region to the tree.
struct ObbPrefilter<'a, T: Real> {
    instances: &'a [Instance<T>],
    layer: &'a Layer<T>,
    boxes: ObbBounds<T>,
    /// How far the core reaches from the middle of its boxes. It bounds a round core better.
    reach: T,
}

impl<T: Real> Scene<T> {
    /// [`collides`](Self::collides) for each pose, with the same answers but faster.
    pub fn collides_each(&self, robot: &Robot<T>, poses: &[Pose<T>]) -> Vec<bool> {
        let mut collisions = vec![false; poses.len()];
        for own in &robot.parts {
            for layer in 0..self.layers.len() {
                self.mark_collisions(robot, own, layer, poses, &mut collisions);
            }
        }
        collisions
    }

    fn mark_collisions(
        &self,
        robot: &Robot<T>,
        own: &RobotPart<T>,
        layer: usize,
        poses: &[Pose<T>],
        collisions: &mut [bool],
    ) {
        let (boxes, convex) = (own.boxes, own.part.convex());
        let reach = convex.kind.reach_from(convex.pose.inv_apply(boxes.pose.translation));
        let (tree, instances) = (&self.layout.tree, &self.layout.instances.all);
        let prefilter = ObbPrefilter { instances, layer: &self.layers[layer], boxes, reach };
        let (mut regions, mut overlaps) = (Vec::new(), Overlaps::default());
        let (mut pairs, mut rows, mut undecided) = (Vec::new(), Vec::new(), Vec::new());
        for (poses, collisions) in poses.chunks(BATCH).zip(collisions.chunks_mut(BATCH)) {
            prefilter.list_overlaps(tree, poses, &mut regions, &mut overlaps);
            undecided.clear();
            for round in 0..ROUNDS {
                overlaps.select(tree, round, ROUNDS, collisions, &mut pairs);
                prefilter.fill_rows(poses, &pairs, &mut rows);
                prefilter.cull(&pairs, &rows, collisions, &mut undecided);
            }
            for &Overlap { region, item } in &undecided {
                let (pose, id) = (region as usize, PartId { instance: item as usize, layer });
                if !collisions[pose] {
                    let mover = Mover::new(robot, own, &convex, poses[pose].0);
                    collisions[pose] = self.mover_touches(id, &mover);
                }
            }
        }
    }
}

impl<T: Real> ObbPrefilter<'_, T> {
    /// Finds the leaves of `tree` that the part may touch at each pose.
    #[inline(never)]
    fn list_overlaps(
        &self,
        tree: &Bvh<T>,
        poses: &[Pose<T>],
        regions: &mut Vec<Row<T>>,
        overlaps: &mut Overlaps,
    ) {
        with_simd!(simd => {
            self.find_regions(simd, poses, regions);
            tree.list_overlaps(simd, regions, overlaps);
        });
    }

    /// The axis-aligned box around the part at each pose, widened for the layer.
    #[inline(always)]
    fn find_regions<S: Simd>(&self, simd: S, poses: &[Pose<T>], regions: &mut Vec<Row<T>>) {
        let ObbBounds { pose: offset, outer, .. } = self.boxes.in_lanes::<T::Wide<S>>(simd);
        let rim = self.layer.widen(Aabb::around(Vec2::ZERO).grown(self.boxes.outer_radius));
        let (below, above) = (Vec2::splat(simd, rim.min), Vec2::splat(simd, rim.max));
        let reach = T::Wide::splat(simd, self.reach);
        // Each group holds the rows of eight poses, and then those of their boxes.
        regions.clear();
        regions.extend(poses.iter().map(|pose| pose.0.to_row()));
        regions.resize(poses.len().next_multiple_of(WIDTH), [T::ZERO; 4]);
        for group in regions.as_chunks_mut::<WIDTH>().0 {
            let Transform { translation: middle, rotation } =
                Transform::from_row(T::Wide::columns(simd, group)).mul(offset);
            let turned = rotation.half_size_of(outer);
            let slack = middle.taxicab_length() * reach.constant(tolerance::CERTAIN * T::PRECISION);
            let half = turned.vmin(Vec2::new(reach, reach)) + Vec2::new(slack, slack);
            *group = T::Wide::rows(row(middle - half + below, middle + half + above));
        }
        regions.truncate(poses.len());
    }

    #[inline(never)]
    fn fill_rows(&self, poses: &[Pose<T>], pairs: &[Overlap], rows: &mut Vec<PairRows<T>>) {
        rows.resize(rows.len().max(pairs.len().div_ceil(WIDTH)), PairRows::default());
        let (instances, boxes) = (self.instances, &self.layer.boxes[..]);
        for (pairs, rows) in pairs.chunks(WIDTH).zip(rows) {
            for (lane, pair) in (0..WIDTH).zip(pairs) {
                let Instance { origin, prototype } = instances[pair.item as usize];
                let ObbBounds { pose, outer, inner, outer_radius, inner_radius } =
                    boxes[prototype as usize];
                rows.robots[lane] = poses[pair.region as usize].0.to_row();
                rows.poses[lane] = pose.to_row();
                rows.extents[lane] = row(outer, inner);
                rows.origins_and_radii[lane] = row(origin, Vec2::new(outer_radius, inner_radius));
            }
        }
    }

    /// Marks the poses whose inner boxes meet, and lists the pairs of which only the outer do.
    #[inline(never)]
    fn cull(
        &self,
        pairs: &[Overlap],
        rows: &[PairRows<T>],
        collisions: &mut [bool],
        undecided: &mut Vec<Overlap>,
    ) {
        with_simd!(simd => self.cull_in_lanes(simd, pairs, rows, collisions, undecided));
    }

    #[inline(always)]
    fn cull_in_lanes<S: Simd>(
        &self,
        simd: S,
        pairs: &[Overlap],
        rows: &[PairRows<T>],
        collisions: &mut [bool],
        undecided: &mut Vec<Overlap>,
    ) {
        let own = self.boxes.in_lanes::<T::Wide<S>>(simd);
        for (pairs, rows) in pairs.chunks(WIDTH).zip(rows) {
            let robot = Transform::from_row(T::Wide::columns(simd, &rows.robots));
            let [outer, inner] = gather(simd, &rows.extents);
            let [origin, Vec2 { x: outer_radius, y: inner_radius }] =
                gather(simd, &rows.origins_and_radii);
            let pose = Transform::from_row(T::Wide::columns(simd, &rows.poses)).shifted(origin);
            let verdict =
                own.compare(robot, &ObbBounds { pose, outer, inner, outer_radius, inner_radius });
            let (hits, near) =
                (verdict.must_touch.bits(), (verdict.may_touch & !verdict.must_touch).bits());
            // Either outcome is as likely as the other, so a branch would cost more.
            for (lane, pair) in pairs.iter().enumerate() {
                collisions[pair.region as usize] |= hits >> lane & 1 == 1;
            }
            undecided.extend(each_lane(near).filter_map(|lane| pairs.get(lane)));
        }
    }
}
