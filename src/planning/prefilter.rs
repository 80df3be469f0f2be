//! Many pose checks at once. Two boxes for each part, one around it and one inside it, decide most
//! pairs eight at a time. Only the pairs in between get the exact test.

use alloc::vec;
use alloc::vec::Vec;

use fearless_simd::Simd;

use super::obb::ObbBounds;
use super::part::{CONSERVATIVE, Part};
use super::{Robot, Scene};
use crate::bvh::Overlap;
use crate::compiled::compile_once;
use crate::fast::boxes::BoxAxes;
use crate::math::rows::{gather, row, vectors};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Aabb, Lanes, Mask, Pose, Real, Transform, Vec2, tolerance};

compile_once!(Scene::<T>::collides_each);

/// Poses checked together: enough to fill the lanes, few enough for the cache.
const BATCH: usize = 128;

/// The checks of one part of the robot at a batch of poses. Each pose is a region to the tree.
struct ObbPrefilter<'a, T: Real> {
    scene: &'a Scene<T>,
    poses: &'a [Pose<T>],
    probe: &'a Part<T>,
    boxes: ObbBounds<T>,
    /// How far the part reaches from the middle of its boxes. It bounds a round part better.
    reach: T,
}

impl<T: Real> Scene<T> {
    /// [`collides`](Self::collides) for each pose, with the same answers but faster.
    #[inline(never)]
    pub fn collides_each(&self, robot: &Robot<T>, poses: &[Pose<T>]) -> Vec<bool> {
        let mut collisions = vec![false; poses.len()];
        let (mut regions, mut queue) = (Vec::new(), Vec::new());
        let (mut pairs, mut undecided) = (Vec::new(), Vec::new());
        for probe in &robot.parts {
            let (boxes, convex) = (ObbBounds::of(probe), probe.convex());
            let reach = convex.kind.reach_from(probe.pose.inv_apply(boxes.pose.translation))
                + convex.radius
                + tolerance::roundings(CONSERVATIVE, probe.scale());
            for (poses, collisions) in poses.chunks(BATCH).zip(collisions.chunks_mut(BATCH)) {
                let prefilter = ObbPrefilter { scene: self, poses, probe, boxes, reach };
                with_simd!(simd => {
                    prefilter.find_regions(simd, &mut regions);
                    self.tree.list_overlaps(simd, &regions, &mut queue, &mut pairs);
                    prefilter.cull(simd, &pairs, collisions, &mut undecided);
                });
                prefilter.test_exactly(&undecided, collisions);
            }
        }
        collisions
    }
}

impl<T: Real> ObbPrefilter<'_, T> {
    /// The axis-aligned box around the part at each pose.
    #[inline(always)]
    fn find_regions<S: Simd>(&self, simd: S, regions: &mut Vec<Aabb<T>>) {
        let ObbBounds { pose, outer, .. } = self.boxes;
        let offset = Transform::from_row(T::Wide::columns(simd, &[pose.to_row(); WIDTH]));
        let outer = Vec2::<T::Wide<S>>::splat(simd, outer);
        let (reach, mut rows) = (T::Wide::splat(simd, self.reach), [[T::ZERO; 4]; WIDTH]);
        regions.clear();
        for poses in self.poses.chunks(WIDTH) {
            for (row, pose) in rows.iter_mut().zip(poses) {
                *row = pose.0.to_row();
            }
            let Transform { translation: middle, rotation } =
                Transform::from_row(T::Wide::columns(simd, &rows)).mul(offset);
            let turned = rotation.half_size_of(outer);
            let slack = middle.taxicab_length() * reach.constant(tolerance::CERTAIN * T::PRECISION);
            let half = turned.vmin(Vec2::new(reach, reach)) + Vec2::new(slack, slack);
            let corners = T::Wide::rows(row(middle - half, middle + half));
            regions.extend(corners[..poses.len()].iter().map(|&row| {
                let [min, max] = vectors(row);
                Aabb { min, max }
            }));
        }
    }

    /// Marks the poses whose inner boxes meet, and lists the pairs of which only the outer do.
    #[inline(always)]
    fn cull<S: Simd>(
        &self,
        simd: S,
        pairs: &[Overlap],
        collisions: &mut [bool],
        undecided: &mut Vec<Overlap>,
    ) {
        let ObbBounds { pose, outer, inner } = self.boxes;
        let offset = Transform::from_row(T::Wide::columns(simd, &[pose.to_row(); WIDTH]));
        let [outer, inner] = gather::<T::Wide<S>>(simd, &[row(outer, inner); WIDTH]);
        let [mut robots, mut parts, mut extents] = [[[T::ZERO; 4]; WIDTH]; 3];
        undecided.resize(pairs.len(), Overlap { region: 0, item: 0 });
        let mut count = 0;
        for pairs in pairs.chunks(WIDTH) {
            for (lane, pair) in pairs.iter().enumerate() {
                let boxes = &self.scene.boxes[pair.item as usize];
                robots[lane] = self.poses[pair.region as usize].0.to_row();
                parts[lane] = boxes.pose.to_row();
                extents[lane] = row(boxes.outer, boxes.inner);
            }
            let (robot, part) = (
                Transform::from_row(T::Wide::columns(simd, &robots)),
                Transform::from_row(T::Wide::columns(simd, &parts)),
            );
            let [part_outer, part_inner] = gather(simd, &extents);

            let (relative, zero) = (offset.inv_mul(robot.inv_mul(part)), outer.x.constant(0.0));
            let hits = BoxAxes::new(inner, part_inner, relative).separation().below(zero).bits();
            let near =
                BoxAxes::new(outer, part_outer, relative).separation().at_most(zero).bits() & !hits;
            for (lane, &pair) in pairs.iter().enumerate() {
                // Either outcome is as likely as the other, so a branch would cost more.
                collisions[pair.region as usize] |= hits >> lane & 1 == 1;
                undecided[count] = pair;
                count += (near >> lane & 1) as usize;
            }
        }
        undecided.truncate(count);
    }

    fn test_exactly(&self, undecided: &[Overlap], collisions: &mut [bool]) {
        for &Overlap { region, item } in undecided {
            let (pose, part) = (region as usize, item as usize);
            if !collisions[pose] {
                collisions[pose] =
                    self.scene.part_touches(part, &self.probe.at(self.poses[pose].0));
            }
        }
    }
}
