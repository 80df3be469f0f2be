//! Many pose checks at once. Two boxes for each part, one around it and one inside it, settle most
//! pairs eight at a time. Only the pairs in between get the exact test.

use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;
use core::f64::consts::FRAC_1_SQRT_2;

use fearless_simd::Simd;

use super::part::Part;
use super::scene::padded;
use super::tree::Overlap;
use super::{Robot, Scene};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Aabb, Lanes, Mask, Pose, Real, Rotation, Transform, Vec2, tolerance};
use crate::minkowski::Term;
use crate::shape::{Convex, Kind};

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
            Kind::Segment(rod) => {
                let (middle, axis) = ((rod.start + rod.end) * T::HALF, rod.normal.left());
                let half = Vec2::new(axis.dot(rod.end - middle).magnitude(), T::ZERO);
                let pose = Transform { translation: middle, rotation: Rotation::onto(axis) };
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
            pose: part.pose.place(core.pose),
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
        (normal.dot(start - middle) / normal.magnitudes().dot(half)).greater(T::ZERO)
    };
    half * corners.iter().zip(corners.iter().cycle().skip(1)).map(room).fold(T::ONE, T::lesser)
}

/// The widest gap between two boxes along their four axes: positive exactly if they are apart.
#[inline(always)]
fn box_gap<L: Lanes>(a: Vec2<L>, b: Vec2<L>, b_in_a: Transform<L>) -> L {
    let along = b_in_a.rotation.x_axis().magnitudes();
    let across = Vec2::new(along.y, along.x);
    let of_a = b_in_a.translation.magnitudes() - a - Vec2::new(along.dot(b), across.dot(b));
    let offset = b_in_a.rotation.undo(b_in_a.translation).magnitudes();
    let widest = of_a.greater(offset - b - Vec2::new(along.dot(a), across.dot(a)));
    widest.x.greater(widest.y)
}

/// The checks of one part of the robot at a batch of poses. Each pose is a region to the tree.
struct Sieve<'a, T: Real> {
    scene: &'a Scene<T>,
    poses: &'a [Pose<T>],
    probe: &'a Part<T>,
    boxes: Boxes<T>,
}

impl<T: Real> Scene<T> {
    /// [`collides`](Self::collides) for each pose, with the same answers but faster.
    pub fn collides_each(&self, robot: &Robot<T>, poses: &[Pose<T>]) -> Vec<bool> {
        let mut verdicts = vec![false; poses.len()];
        let (mut regions, mut queue) = (Vec::new(), Vec::new());
        let (mut pairs, mut doubtful) = (Vec::new(), Vec::new());
        for probe in &robot.parts {
            let (boxes, convex) = (Boxes::of(probe), probe.convex());
            let region = |pose: &Pose<T>| padded(convex.moved_to(pose.0.place(probe.pose)).aabb());
            for (poses, verdicts) in poses.chunks(BATCH).zip(verdicts.chunks_mut(BATCH)) {
                let sieve = Sieve { scene: self, poses, probe, boxes };
                regions.clear();
                regions.extend(poses.iter().map(region));
                doubtful.clear();
                with_simd!(simd => {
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
        for pairs in pairs.chunks(WIDTH) {
            let lanes: [Overlap; WIDTH] = from_fn(|lane| pairs[lane.min(pairs.len() - 1)]);
            let parts = lanes.map(|pair| &self.scene.boxes[pair.item as usize]);
            let robot =
                transform(simd, &lanes.map(|pair| pose_row(self.poses[pair.region as usize].0)));
            let part = transform(simd, &parts.map(|boxes| pose_row(boxes.pose)));
            let [part_outer, part_inner] = vectors(simd, &parts.map(|b| row(b.outer, b.inner)));

            let (relative, zero) = (offset.locate(robot.locate(part)), outer.x.constant(0.0));
            let hits = box_gap(inner, part_inner, relative).below(zero).bits();
            let near = box_gap(outer, part_outer, relative).at_most(zero).bits() & !hits;
            let mut count = doubtful.len();
            doubtful.extend_from_slice(&lanes);
            for (lane, &pair) in pairs.iter().enumerate() {
                // Either outcome is as likely as the other, so a branch would cost more.
                verdicts[pair.region as usize] |= hits >> lane & 1 == 1;
                doubtful[count] = pair;
                count += (near >> lane & 1) as usize;
            }
            doubtful.truncate(count);
        }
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
    Transform { translation, rotation: Rotation::onto(axis) }
}
