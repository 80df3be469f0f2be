//! Many pose checks at once. Two boxes for each part, one around it and one inside it, settle most
//! pairs eight at a time. Only the pairs in between get the exact test.

use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::FRAC_1_SQRT_2;

use fearless_simd::Simd;

use super::part::Part;
use super::{Robot, Scene};
use crate::bvh::Overlap;
use crate::convex::{Convex, Kind};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Aabb, Lanes, Mask, Pose, Real, Rotation, Transform, Vec2, tolerance};
use crate::minkowski::Term;

/// Poses checked together: enough to fill the lanes, few enough for the cache.
const BATCH: usize = 128;

/// Two boxes with one pose, by their half extents. Both leave room for rounding.
#[derive(Clone, Copy, Debug)]
pub(super) struct Boxes<L> {
    pose: Transform<L>,
    outer: Vec2<L>,
    /// A negative extent only makes the box harder to hit.
    inner: Vec2<L>,
}

impl<T: Real> Boxes<T> {
    pub(super) fn of(part: &Part<T>) -> Self {
        let (convex, both) = (part.convex().moved_to(Transform::IDENTITY), |v| Vec2::new(v, v));
        let endless = both(T::RANGE * T::of(64.0));
        let core = match convex.kind {
            Kind::HalfPlane(_) => {
                Self { pose: Transform::IDENTITY, outer: endless, inner: -endless }
            }
            Kind::Segment(edge) => {
                let (middle, axis) = ((edge.start + edge.end) * T::HALF, edge.normal.left());
                let half = Vec2::new(axis.dot(edge.end - middle).vabs(), T::ZERO);
                let pose = Transform { translation: middle, rotation: Rotation::from_x_axis(axis) };
                Self { pose, outer: half, inner: half }
            }
            _ => {
                let bounds = Convex { radius: T::ZERO, ..convex }.aabb();
                let inner = Term::of(&convex).map(|term| inscribed(&term.corners, &bounds));
                let (pose, outer) = (Transform::at(bounds.middle()), bounds.half_size());
                Self { pose, outer, inner: inner.unwrap_or(-endless) }
            }
        };
        let slack =
            tolerance::roundings(tolerance::CONSERVATIVE, part.scale()) + tolerance::resolution();
        Self {
            pose: part.pose.mul(core.pose),
            outer: core.outer + both(convex.radius + slack),
            inner: core.inner + both(convex.radius * T::of(FRAC_1_SQRT_2) - slack),
        }
    }
}

/// The half extents of a polygon's box, shrunk about its middle until it fits inside.
fn inscribed<T: Real>(corners: &[Vec2<T>], bounds: &Aabb<T>) -> Vec2<T> {
    let (middle, half) = (bounds.middle(), bounds.half_size());
    let room = |(&start, &end): (&Vec2<T>, &Vec2<T>)| {
        let normal = (end - start).right();
        (normal.dot(start - middle) / normal.vabs().dot(half)).vmax(T::ZERO)
    };
    half * corners.iter().zip(corners.iter().cycle().skip(1)).map(room).fold(T::ONE, T::vmin)
}

/// The widest gap between two boxes along their four axes: positive exactly if they are apart.
#[inline(always)]
fn box_gap<L: Lanes>(a: Vec2<L>, b: Vec2<L>, b_in_a: Transform<L>) -> L {
    let along = b_in_a.rotation.x_axis().vabs();
    let across = Vec2::new(along.y, along.x);
    let of_a = b_in_a.translation.vabs() - a - Vec2::new(along.dot(b), across.dot(b));
    let offset = b_in_a.rotation.inv_apply(b_in_a.translation).vabs();
    let widest = of_a.vmax(offset - b - Vec2::new(along.dot(a), across.dot(a)));
    widest.x.vmax(widest.y)
}

/// The checks of one part of the robot at a batch of poses. Each pose is a region to the tree.
struct Sieve<'a, T: Real> {
    scene: &'a Scene<T>,
    poses: &'a [Pose<T>],
    probe: &'a Part<T>,
    boxes: Boxes<T>,
    /// How far the part reaches from the middle of its boxes. It bounds a round part better.
    reach: T,
}

impl<T: Real> Scene<T> {
    /// [`collides`](Self::collides) for each pose, with the same answers but faster.
    pub fn collides_each(&self, robot: &Robot<T>, poses: &[Pose<T>]) -> Vec<bool> {
        let mut verdicts = vec![false; poses.len()];
        let (mut regions, mut queue) = (Vec::new(), Vec::new());
        let (mut pairs, mut doubtful) = (Vec::new(), Vec::new());
        for probe in &robot.parts {
            let (boxes, convex) = (Boxes::of(probe), probe.convex());
            let reach = convex.kind.reach_from(probe.pose.inv_apply(boxes.pose.translation))
                + convex.radius
                + tolerance::roundings(tolerance::CONSERVATIVE, probe.scale());
            for (poses, verdicts) in poses.chunks(BATCH).zip(verdicts.chunks_mut(BATCH)) {
                let sieve = Sieve { scene: self, poses, probe, boxes, reach };
                with_simd!(simd => {
                    sieve.find_regions(simd, &mut regions);
                    self.tree.list_overlaps(simd, &regions, &mut queue, &mut pairs);
                    sieve.sift(simd, &pairs, verdicts, &mut doubtful);
                });
                sieve.settle(&doubtful, verdicts);
            }
        }
        verdicts
    }
}

impl<T: Real> Sieve<'_, T> {
    /// The axis-aligned box around the part at each pose.
    #[inline(always)]
    fn find_regions<S: Simd>(&self, simd: S, regions: &mut Vec<Aabb<T>>) {
        let Boxes { pose, outer, inner } = self.boxes;
        let offset = transform::<T::Wide<S>>(simd, &[pose_row(pose); WIDTH]);
        let [outer, _] = vectors::<T::Wide<S>>(simd, &[row(outer, inner); WIDTH]);
        let (reach, mut rows) = (T::Wide::splat(simd, self.reach), [[T::ZERO; 4]; WIDTH]);
        regions.clear();
        for poses in self.poses.chunks(WIDTH) {
            for (row, pose) in rows.iter_mut().zip(poses) {
                *row = pose_row(pose.0);
            }
            let Transform { translation: middle, rotation } = transform(simd, &rows).mul(offset);
            let along = rotation.x_axis().vabs();
            let turned = Vec2::new(along.dot(outer), Vec2::new(along.y, along.x).dot(outer));
            let slack = middle.taxicab_length() * reach.constant(tolerance::CERTAIN * T::PRECISION);
            let half = turned.vmin(Vec2::new(reach, reach)) + Vec2::new(slack, slack);
            let corners = T::Wide::rows(row(middle - half, middle + half));
            let aabb = |&[a, b, c, d]: &[T; 4]| Aabb { min: Vec2::new(a, b), max: Vec2::new(c, d) };
            regions.extend(corners[..poses.len()].iter().map(aabb));
        }
    }

    /// Marks the poses whose inner boxes meet, and lists the pairs of which only the outer do.
    #[inline(always)]
    fn sift<S: Simd>(
        &self,
        simd: S,
        pairs: &[Overlap],
        verdicts: &mut [bool],
        doubtful: &mut Vec<Overlap>,
    ) {
        let Boxes { pose, outer, inner } = self.boxes;
        let offset = transform::<T::Wide<S>>(simd, &[pose_row(pose); WIDTH]);
        let [outer, inner] = vectors::<T::Wide<S>>(simd, &[row(outer, inner); WIDTH]);
        let [mut robots, mut parts, mut extents] = [[[T::ZERO; 4]; WIDTH]; 3];
        doubtful.resize(pairs.len(), Overlap { region: 0, item: 0 });
        let mut count = 0;
        for pairs in pairs.chunks(WIDTH) {
            for (lane, pair) in pairs.iter().enumerate() {
                let boxes = &self.scene.boxes[pair.item as usize];
                robots[lane] = pose_row(self.poses[pair.region as usize].0);
                parts[lane] = pose_row(boxes.pose);
                extents[lane] = row(boxes.outer, boxes.inner);
            }
            let (robot, part) = (transform(simd, &robots), transform(simd, &parts));
            let [part_outer, part_inner] = vectors(simd, &extents);

            let (relative, zero) = (offset.inv_mul(robot.inv_mul(part)), outer.x.constant(0.0));
            let hits = box_gap(inner, part_inner, relative).below(zero).bits();
            let near = box_gap(outer, part_outer, relative).at_most(zero).bits() & !hits;
            for (lane, &pair) in pairs.iter().enumerate() {
                // Either outcome is as likely as the other, so a branch would cost more.
                verdicts[pair.region as usize] |= hits >> lane & 1 == 1;
                doubtful[count] = pair;
                count += (near >> lane & 1) as usize;
            }
        }
        doubtful.truncate(count);
    }

    fn settle(&self, doubtful: &[Overlap], verdicts: &mut [bool]) {
        for &Overlap { region, item } in doubtful {
            let (pose, part) = (region as usize, item as usize);
            if !verdicts[pose] {
                verdicts[pose] = self.scene.part_touches(part, &self.probe.at(self.poses[pose].0));
            }
        }
    }
}

#[inline(always)]
fn row<T>(first: Vec2<T>, second: Vec2<T>) -> [T; 4] {
    [first.x, first.y, second.x, second.y]
}

#[inline(always)]
fn pose_row<T: Real>(pose: Transform<T>) -> [T; 4] {
    row(pose.translation, pose.rotation.x_axis())
}

#[inline(always)]
fn vectors<W: Wide>(simd: W::Simd, rows: &[[W::Scalar; 4]; WIDTH]) -> [Vec2<W>; 2] {
    let [a, b, c, d] = W::columns(simd, rows);
    [Vec2::new(a, b), Vec2::new(c, d)]
}

#[inline(always)]
fn transform<W: Wide>(simd: W::Simd, rows: &[[W::Scalar; 4]; WIDTH]) -> Transform<W> {
    let [translation, axis] = vectors(simd, rows);
    Transform { translation, rotation: Rotation::from_x_axis(axis) }
}
