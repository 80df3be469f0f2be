//! Manifolds for many pairs: those of one kind wait in a queue until they fill the lanes.

use fearless_simd::Simd;

use super::Manifolds;
use super::convex::{Found, Ordered, Points, Route};
use crate::fast::{Patch, PatchPoint, boxes, points, segments};
use crate::gjk::{Frame, Witness};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Rotation, Transform, Vec2, check};
use crate::shape::{Body, Placed, Rod};

/// Calls [`Manifolds::update`] for each pair, with the same bits but several times as fast.
///
/// Pairs may come in any order. Those of circles, capsules and boxes are grouped by kind and done
/// eight at a time; polygons have their sides in the lanes instead. Nothing is allocated.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let ball = Circle::new(1.0)?;
/// let poses = [Pose::IDENTITY, Pose::new([1.5, 0.0], 0.0)?, Pose::new([3.0, 0.0], 0.0)?];
/// let pairs = [[0, 1], [0, 2], [1, 2]];
/// let mut manifolds = vec![Manifolds::new(); pairs.len()];
/// let placed = |index: usize| ball.at(poses[index]);
/// let work = pairs.iter().zip(&mut manifolds).map(|(&[i, j], out)| (placed(i), placed(j), out));
/// query::update_manifolds(work, 0.0);
/// assert!(manifolds.iter().map(|pair| pair.len()).eq([1, 0, 1]));
/// # Ok::<(), Error>(())
/// ```
pub fn update_manifolds<'a, 'm, T: Real, D: Copy + Default + 'm>(
    pairs: impl IntoIterator<Item = (Placed<'a, T>, Placed<'a, T>, &'m mut Manifolds<T, D>)>,
    margin: T,
) {
    let margin = check::finite_allowance(margin);
    let mut circles = Queue::new(Kernel::Points, margin);
    let mut capsule_circles = Queue::new(Kernel::SegmentPoint, margin);
    let mut box_circles = Queue::new(Kernel::RectanglePoint, margin);
    let mut capsules = Queue::new(Kernel::Segments, margin);
    let mut rectangles = Queue::new(Kernel::Rectangles, margin);

    for (a, b, manifolds) in pairs {
        let (Body::Convex(convex_a), Body::Convex(convex_b)) = (&a.0, &b.0) else {
            update_alone(manifolds, a, b, margin);
            continue;
        };
        let pair = Ordered::new(convex_a, convex_b);
        match pair.route() {
            Route::Points => circles.push(&pair, [], manifolds),
            Route::SegmentPoint(rod) => capsule_circles.push(
                &pair,
                [row(rod.start, rod.end), row(rod.normal, rod.normal)],
                manifolds,
            ),
            Route::RectanglePoint(half) => box_circles.push(&pair, [row(half, half)], manifolds),
            Route::Segments(a, b) => capsules.push(
                &pair,
                [row(a.start, a.end), row(a.normal, b.normal), row(b.start, b.end)],
                manifolds,
            ),
            Route::Rectangles(a, b) => rectangles.push(&pair, [row(a, b)], manifolds),
            _ => update_alone(manifolds, a, b, margin),
        }
    }
    for queue in
        [&mut circles, &mut capsule_circles, &mut box_circles, &mut capsules, &mut rectangles]
    {
        queue.flush();
    }
}

#[inline(never)]
fn update_alone<T: Real, D: Copy + Default>(
    manifolds: &mut Manifolds<T, D>,
    a: Placed<T>,
    b: Placed<T>,
    margin: T,
) {
    manifolds.update(a, b, margin);
}

/// Four numbers of one pair. Eight rows turn into four [`Wide`]s with a few shuffles.
type Row<T> = [T; 4];

#[inline(always)]
fn row<T: Copy>(first: Vec2<T>, second: Vec2<T>) -> Row<T> {
    [first.x, first.y, second.x, second.y]
}

#[inline(always)]
fn vectors<L: Lanes>([a, b, c, d]: Row<L>) -> [Vec2<L>; 2] {
    [Vec2::new(a, b), Vec2::new(c, d)]
}

/// The routes that run in lanes.
#[derive(Clone, Copy)]
enum Kernel {
    Points,
    SegmentPoint,
    RectanglePoint,
    Segments,
    Rectangles,
}

/// Up to eight pairs of one kind. Lanes past `len` hold old pairs, whose results are dropped.
struct Queue<'m, T: Real, D> {
    kernel: Kernel,
    margin: T,
    len: usize,
    poses_a: [Row<T>; WIDTH],
    poses_b: [Row<T>; WIDTH],
    /// The two radii, and 1 if the pair is swapped.
    radii: [Row<T>; WIDTH],
    cores: [[Row<T>; WIDTH]; 3],
    targets: [Option<&'m mut Manifolds<T, D>>; WIDTH],
}

impl<'m, T: Real, D: Copy + Default> Queue<'m, T, D> {
    fn new(kernel: Kernel, margin: T) -> Self {
        let rows = [[T::ONE; 4]; WIDTH];
        let targets = [const { None }; WIDTH];
        Self {
            kernel,
            margin,
            len: 0,
            poses_a: rows,
            poses_b: rows,
            radii: rows,
            cores: [rows; 3],
            targets,
        }
    }

    #[inline(always)]
    fn push<const ROWS: usize>(
        &mut self,
        pair: &Ordered<T>,
        cores: [Row<T>; ROWS],
        target: &'m mut Manifolds<T, D>,
    ) {
        let (Ordered { a, b, is_swapped }, lane) = (pair, self.len % WIDTH);
        self.poses_a[lane] = row(a.pose.translation, a.pose.rotation.x_axis());
        self.poses_b[lane] = row(b.pose.translation, b.pose.rotation.x_axis());
        self.radii[lane] =
            [a.radius, b.radius, if *is_swapped { T::ONE } else { T::ZERO }, T::ZERO];
        for (rows, core) in self.cores.iter_mut().zip(cores) {
            rows[lane] = core;
        }
        self.targets[lane] = Some(target);
        self.len += 1;
        if self.len == WIDTH {
            self.flush();
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        if self.len > 0 {
            with_simd!(simd => self.run(simd));
            self.len = 0;
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) {
        let margin = T::Wide::repeat(simd, self.margin);
        let [radius_a, radius_b, swap, _] = T::Wide::columns(simd, &self.radii);
        let (pose_a, pose_b) = (load_pose(simd, &self.poses_a), load_pose(simd, &self.poses_b));
        let frame = Frame { pose_a, pose_b, radius_a, radius_b };
        let is_swapped = swap.above(swap.constant(0.0));

        match self.kernel {
            Kernel::Points => self.store_single(points::circles(&frame)),
            Kernel::SegmentPoint => {
                let ([start, end], [normal, _]) = (self.core(simd, 0), self.core(simd, 1));
                let closest = points::segment(Rod { start, end, normal }, frame.origin_b());
                self.store_single(frame.witness_of_point(closest).swapped_if(is_swapped));
            }
            Kernel::RectanglePoint => {
                let closest = points::rectangle(self.core(simd, 0)[0], frame.origin_b());
                self.store_single(frame.witness_of_point(closest).swapped_if(is_swapped));
            }
            Kernel::Segments => {
                let [ends_a, normals, ends_b] =
                    [self.core(simd, 0), self.core(simd, 1), self.core(simd, 2)];
                let a = Rod { start: ends_a[0], end: ends_a[1], normal: normals[0] };
                let b = Rod { start: ends_b[0], end: ends_b[1], normal: normals[1] };
                match segments::patch(a, b, &frame, margin) {
                    Some(patch) => self.store(patch),
                    None => self.clear(),
                }
            }
            Kernel::Rectangles => {
                let [half_a, half_b] = self.core(simd, 0);
                let Some(stretch) = boxes::stretch(half_a, half_b, &frame, margin) else {
                    return self.clear();
                };
                let at_corners = (!stretch.is_exact).bits();
                if at_corners != 0 {
                    self.finish_at_corners(at_corners);
                }
                self.store(stretch.patch(&frame, margin));
            }
        }
    }

    /// Takes the boxes in these lanes out of the queue, and answers them one by one.
    #[inline(never)]
    fn finish_at_corners(&mut self, lanes: u32) {
        let pose = |row| {
            let [translation, axis] = vectors(row);
            Transform { translation, rotation: Rotation::onto(axis) }
        };
        for lane in (0..WIDTH).filter(|lane| lanes >> lane & 1 == 1) {
            if let Some(manifolds) = self.targets[lane].take() {
                let ([half_a, half_b], [radius_a, radius_b, ..]) =
                    (vectors(self.cores[0][lane]), self.radii[lane]);
                let frame = Frame {
                    pose_a: pose(self.poses_a[lane]),
                    pose_b: pose(self.poses_b[lane]),
                    radius_a,
                    radius_b,
                };
                match boxes::patch_at_corners(half_a, half_b, &frame, self.margin) {
                    Some(patch) => manifolds.set(Points::Two(Found::exact(patch)), self.margin),
                    None => manifolds.clear(),
                }
            }
        }
    }

    fn clear(&mut self) {
        self.targets.iter_mut().filter_map(Option::take).for_each(Manifolds::clear);
    }

    #[inline(always)]
    fn core<S: Simd>(&self, simd: S, index: usize) -> [Vec2<T::Wide<S>>; 2] {
        vectors(T::Wide::columns(simd, &self.cores[index]))
    }

    #[inline(always)]
    fn store_single<W: Wide<Scalar = T>>(&mut self, witness: Witness<W>) {
        let points = PointRows::of(PatchPoint { witness, id: witness.separation.constant(0.0) });
        for (lane, target) in self.targets.iter_mut().enumerate() {
            if let Some(manifolds) = target.take() {
                manifolds.set(Points::One(points.lane(lane).witness), self.margin);
            }
        }
    }

    #[inline(always)]
    fn store<W: Wide<Scalar = T>>(&mut self, patch: Patch<W>) {
        let (first, second) = (PointRows::of(patch.points[0]), PointRows::of(patch.points[1]));
        for (lane, target) in self.targets.iter_mut().enumerate() {
            if let Some(manifolds) = target.take() {
                let points = [first.lane(lane), second.lane(lane)];
                manifolds.set(Points::Two(Found::exact(Patch { points })), self.margin);
            }
        }
    }
}

#[inline(always)]
fn load_pose<W: Wide>(simd: W::Simd, rows: &[Row<W::Scalar>; WIDTH]) -> Transform<W> {
    let [translation, axis] = vectors(W::columns(simd, rows));
    Transform { translation, rotation: Rotation::onto(axis) }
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
