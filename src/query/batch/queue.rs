//! Up to eight pairs of one kind: into the lanes, through a kernel, and back out.

use fearless_simd::Simd;

use crate::cache::CachedEdge;
use crate::compiled::compile_once;
use crate::contact::{ContactPoint, PairPose, RawManifold, Witness};
use crate::convex::{Edge, Kind, SmallPolygon};
use crate::fast::reference_edge::EdgePair;
use crate::fast::{boxes, points, sat, segments};
use crate::math::rows::{Row, Rows, each_lane, gather, row, vectors};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::{Lanes, Mask, Real, Transform, Vec2};
use crate::pair::{self, Ordered, Route};

compile_once!(Queue::<T>::run);

/// The routes that run on eight pairs at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kernel {
    SegmentPoint,
    RectanglePoint,
    Segments,
    Rectangles,
    Polygons,
}

impl Kernel {
    pub(super) const ALL: [Self; 5] = [
        Self::SegmentPoint,
        Self::RectanglePoint,
        Self::Segments,
        Self::Rectangles,
        Self::Polygons,
    ];

    /// `None` for a route that takes one pair at a time.
    #[inline(always)]
    pub(crate) fn of<T: Real>(route: &Route<T>) -> Option<Self> {
        match route {
            Route::SegmentPoint(_) => Some(Self::SegmentPoint),
            Route::RectanglePoint(_) => Some(Self::RectanglePoint),
            Route::Segments(..) => Some(Self::Segments),
            Route::Rectangles(..) => Some(Self::Rectangles),
            Route::Polygons(..) | Route::SmallCores => Some(Self::Polygons),
            Route::Points | Route::PolygonPoint(_) | Route::General => None,
        }
    }
}

/// The point of a pair that takes less time than its way into the lanes and back.
#[inline(always)]
pub(crate) fn solve_at_once<T: Real>(pair: &Ordered<T>, route: &Route<T>) -> Option<Witness<T>> {
    match route {
        Route::Points => Some(points::circles(&pair.pose())),
        Route::PolygonPoint(polygon) => {
            Some(pair::polygon_and_point(polygon, &pair.pose()).swapped_if(pair.is_swapped))
        }
        _ => None,
    }
}

/// The inputs and the results of up to eight pairs. Lanes past `len` hold old pairs.
#[derive(Clone, Copy)]
pub(crate) struct Queue<T: Real> {
    len: usize,
    poses_a: Rows<T>,
    poses_b: Rows<T>,
    /// The two radii, the margin, and 1 if the pair is swapped.
    settings: Rows<T>,
    /// The numbers that describe the two cores, as the kernel reads them.
    cores: [Rows<T>; 4],
    cached_edges: [CachedEdge; WIDTH],
    results: [PointRows<T>; 2],
    /// As in [`RawManifold`].
    gaps: [T; WIDTH],
    /// A bit for each lane whose result has not converged.
    unconverged: u32,
}

/// The cores of [`Kernel::Polygons`], which do not fit in rows.
pub(crate) struct Polygons<'a, T>([[LaidOut<'a, T>; 2]; WIDTH]);

impl<T: Real> Polygons<'_, T> {
    pub(crate) const EMPTY: Self = Self([[LaidOut { borrowed: None, copy: None }; 2]; WIDTH]);
}

/// A small core in lanes: a polygon's own, or else a copy that was laid out here.
#[derive(Clone, Copy)]
struct LaidOut<'a, T> {
    borrowed: Option<&'a SmallPolygon<T>>,
    copy: Option<SmallPolygon<T>>,
}

impl<'a, T: Real> LaidOut<'a, T> {
    #[inline(always)]
    fn set(&mut self, kind: Kind<'a, T>) {
        self.borrowed = None;
        match kind {
            Kind::Polygon(polygon) => self.borrowed = Some(&polygon.small),
            _ => _ = kind.as_small(&mut self.copy),
        }
    }

    #[inline(always)]
    fn get(&self) -> Option<&SmallPolygon<T>> {
        self.borrowed.or(self.copy.as_ref())
    }
}

/// One contact point of each pair.
#[derive(Clone, Copy)]
struct PointRows<T> {
    offsets: Rows<T>,
    /// The normal, the separation and the id.
    rest: Rows<T>,
}

/// Filling the queue, and reading its results.
impl<T: Real> Queue<T> {
    pub(crate) const EMPTY: Self = {
        let (rows, edge) = ([[T::ONE; 4]; WIDTH], CachedEdge::NONE);
        Self {
            len: 0,
            poses_a: rows,
            poses_b: rows,
            settings: rows,
            cores: [rows; 4],
            cached_edges: [edge; WIDTH],
            results: [PointRows { offsets: rows, rest: rows }; 2],
            gaps: [T::ZERO; WIDTH],
            unconverged: 0,
        }
    };

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        (self.len, self.unconverged) = (0, 0);
    }

    /// Sets the cores of the next pair, as the kernel of its route reads them.
    #[inline(always)]
    pub(crate) fn set_cores<'a>(
        &mut self,
        pair: &Ordered<'_, 'a, T>,
        route: &Route<T>,
        polygons: &mut Polygons<'a, T>,
        cached: CachedEdge,
    ) {
        let (lane, [first, second, third, _]) = (self.len % WIDTH, &mut self.cores);
        match *route {
            Route::SegmentPoint(Edge { start, end, normal }) => {
                (first[lane], second[lane]) = (row(start, end), row(normal, normal));
            }
            Route::RectanglePoint(half) => first[lane] = row(half, half),
            Route::Segments(a, b) => {
                (first[lane], third[lane]) = (row(a.start, a.end), row(b.start, b.end));
                second[lane] = row(a.normal, b.normal);
            }
            Route::Rectangles(a, b) => first[lane] = row(a, b),
            Route::Polygons(..) | Route::SmallCores => {
                polygons.0[lane][0].set(pair.a.kind);
                polygons.0[lane][1].set(pair.b.kind);
                self.cached_edges[lane] = cached;
            }
            Route::Points | Route::PolygonPoint(_) | Route::General => {}
        }
    }

    /// Sets the result of the next pair, which has needed no kernel.
    #[inline(always)]
    pub(crate) fn set_result(&mut self, manifold: RawManifold<T>, cached: CachedEdge) {
        let lane = self.len % WIDTH;
        self.store_lane(lane, manifold);
        self.cached_edges[lane] = cached;
        self.unconverged |= u32::from(!manifold.converged) << lane;
    }

    /// Completes the next pair, and returns its lane.
    #[inline(always)]
    pub(crate) fn push(&mut self, pair: &Ordered<T>, margin: T) -> usize {
        let (Ordered { a, b, is_swapped }, lane) = (pair, self.len % WIDTH);
        (self.poses_a[lane], self.poses_b[lane]) = (a.pose.to_row(), b.pose.to_row());
        let swap = if *is_swapped { T::ONE } else { T::ZERO };
        self.settings[lane] = [a.radius, b.radius, margin, swap];
        self.len += 1;
        lane
    }

    #[inline(always)]
    pub(crate) fn margin(&self, lane: usize) -> T {
        self.settings[lane][2]
    }

    #[inline(always)]
    pub(crate) fn cached_edge(&self, lane: usize) -> CachedEdge {
        self.cached_edges[lane]
    }

    /// The result of a kernel that finds one point.
    #[inline(always)]
    pub(super) fn witness(&self, lane: usize) -> Witness<T> {
        self.results[0].get(lane)
    }

    #[inline(always)]
    pub(crate) fn manifold(&self, lane: usize) -> RawManifold<T> {
        let Witness { normal, point, .. } = self.results[0].get(lane);
        let points = [point, self.results[1].get(lane).point];
        let converged = self.unconverged >> lane & 1 == 0;
        RawManifold { normal, points, gap: self.gaps[lane], converged }
    }

    /// The results of all the pairs, in lanes.
    #[inline(always)]
    pub(crate) fn manifolds<S: Simd>(&self, simd: S) -> RawManifold<T::Wide<S>> {
        let [first, second] = [self.results[0].load(simd), self.results[1].load(simd)];
        let (points, gap) = ([first.point, second.point], Wide::load(simd, &self.gaps));
        RawManifold { normal: first.normal, points, gap, converged: true }
    }
}

/// The kernels. Each gives the same bits as the route for one pair.
impl<T: Real> Queue<T> {
    /// Computes the results.
    #[inline(never)]
    pub(crate) fn run(&mut self, kernel: Kernel, polygons: &Polygons<T>) {
        match kernel {
            Kernel::SegmentPoint => with_simd!(simd => self.run_segment_point(simd)),
            Kernel::RectanglePoint => with_simd!(simd => self.run_rectangle_point(simd)),
            Kernel::Segments => with_simd!(simd => self.run_segments(simd)),
            Kernel::Rectangles => with_simd!(simd => self.run_rectangles(simd)),
            Kernel::Polygons => with_simd!(simd => self.run_polygons(simd, polygons)),
        }
    }

    #[inline(always)]
    fn run_segment_point<S: Simd>(&mut self, simd: S) {
        let Inputs { pose, is_swapped, .. } = self.inputs(simd);
        let ([start, end], [normal, _]) =
            (gather(simd, &self.cores[0]), gather(simd, &self.cores[1]));
        let closest = points::segment(Edge { start, end, normal }, pose.origin_b());
        self.store_one(pose.witness_of_point(closest).swapped_if(is_swapped));
    }

    #[inline(always)]
    fn run_rectangle_point<S: Simd>(&mut self, simd: S) {
        let Inputs { pose, is_swapped, .. } = self.inputs(simd);
        let closest = points::rectangle(gather(simd, &self.cores[0])[0], pose.origin_b());
        self.store_one(pose.witness_of_point(closest).swapped_if(is_swapped));
    }

    #[inline(always)]
    fn run_segments<S: Simd>(&mut self, simd: S) {
        let (Inputs { pose, margin, .. }, normals) =
            (self.inputs(simd), gather(simd, &self.cores[1]));
        let (of_a, of_b) = (gather(simd, &self.cores[0]), gather(simd, &self.cores[2]));
        let a = Edge { start: of_a[0], end: of_a[1], normal: normals[0] };
        let b = Edge { start: of_b[0], end: of_b[1], normal: normals[1] };
        match segments::manifold(a, b, &pose, margin) {
            Ok(manifold) => self.store(manifold),
            Err(gaps) => self.store_misses(gaps.unload()),
        }
    }

    #[inline(always)]
    fn run_rectangles<S: Simd>(&mut self, simd: S) {
        let (Inputs { pose, margin, .. }, [a, b]) =
            (self.inputs(simd), gather(simd, &self.cores[0]));
        let boxes::BoxClipping { gap, clipped } = boxes::clip(a, b, &pose, margin);
        let Some(clipped) = clipped else {
            return self.store_misses(gap.unload());
        };
        self.store(RawManifold { gap, ..clipped.manifold(&pose, margin) });
        for lane in each_lane((!clipped.is_exact).bits() & self.lanes()) {
            let [a, b] = vectors(self.cores[0][lane]);
            self.store_lane(
                lane,
                pair::boxes_at_corners(a, b, &self.pose(lane), self.margin(lane)),
            );
        }
    }

    /// The steps of [`sat::manifold`], each for all pairs, so that no branch waits for one of them.
    /// Clipping eight pairs at once makes this about a quarter faster than a loop over them.
    #[inline(always)]
    fn run_polygons<S: Simd>(&mut self, simd: S, polygons: &Polygons<T>) {
        let Inputs { pose, margin, .. } = self.inputs(simd);
        let far = pose.radii() + margin;
        let (b_in_a, fars) = (T::Wide::rows(pose.b_in_a().to_row()), far.unload());
        let (before, both) = (self.cached_edges, |lane: usize| {
            let [a, b] = &polygons.0[lane];
            Some([a.get()?, b.get()?])
        });

        // Each pair takes its reference edge from its cache, or else from SAT.
        let guessed = (0..self.len)
            .fold(0, |bits, lane| bits | u32::from(before[lane % WIDTH].is_worth_trying) << lane);
        let (mut near, mut separations) = (guessed, [-T::INFINITY; WIDTH]);
        for lane in each_lane(!guessed & self.lanes()) {
            let (Some([a, b]), b_in_a) = (both(lane), Transform::from_row(b_in_a[lane])) else {
                continue;
            };
            let separation = sat::find_reference_edge(
                simd,
                a,
                b,
                b_in_a,
                fars[lane],
                &mut self.cached_edges[lane],
            );
            near |= u32::from(separation <= fars[lane]) << lane;
            separations[lane] = separation;
        }
        for lane in each_lane(near) {
            let Some([a, b]) = both(lane) else { continue };
            self.set_edge_pair(
                lane,
                EdgePair::new(a, b, self.cached_edges[lane].id, &self.pose(lane)),
            );
        }

        let found = self.edge_pairs(simd).clip(&pose);
        let by_sat = T::Wide::load(simd, &separations);
        let separation =
            Lanes::blend(by_sat.above(far.constant(f64::NEG_INFINITY)), by_sat, found.separation);
        let (mut manifold, is_far) = (found.clipped.manifold(&pose, margin), separation.above(far));
        for point in &mut manifold.points {
            point.separation = Lanes::blend(is_far, far.constant(f64::INFINITY), point.separation);
        }
        self.store(RawManifold { gap: separation - pose.radii(), ..manifold });
        near &= !is_far.bits();
        let unsettled = (!found.clipped.is_exact).bits() | (guessed & (!found.is_proven).bits());
        for lane in each_lane(near & unsettled) {
            let (Some([a, b]), mut cached) = (both(lane), before[lane]) else { continue };
            let manifold =
                pair::small_manifold(a, b, &self.pose(lane), self.margin(lane), &mut cached);
            self.store_lane(lane, manifold);
            self.cached_edges[lane] = cached;
        }
    }

    /// A bit for each lane that has a pair.
    #[inline(always)]
    pub(crate) fn lanes(&self) -> u32 {
        (1 << self.len) - 1
    }

    #[inline(always)]
    fn pose(&self, lane: usize) -> PairPose<T> {
        let [radius_a, radius_b, ..] = self.settings[lane];
        let (pose_a, pose_b) =
            (Transform::from_row(self.poses_a[lane]), Transform::from_row(self.poses_b[lane]));
        PairPose { pose_a, pose_b, radius_a, radius_b }
    }

    #[inline(always)]
    pub(crate) fn inputs<S: Simd>(&self, simd: S) -> Inputs<T::Wide<S>> {
        let [radius_a, radius_b, margin, swap] = T::Wide::columns(simd, &self.settings);
        let pose_a = Transform::from_row(T::Wide::columns(simd, &self.poses_a));
        let pose_b = Transform::from_row(T::Wide::columns(simd, &self.poses_b));
        let pose = PairPose { pose_a, pose_b, radius_a, radius_b };
        Inputs { pose, margin, is_swapped: swap.above(swap.constant(0.0)) }
    }

    #[inline(always)]
    fn set_edge_pair(&mut self, lane: usize, edges: EdgePair<T>) {
        let [reference, incident, centers, rest] = &mut self.cores;
        reference[lane] = row(edges.reference[0], edges.reference[1]);
        incident[lane] = row(edges.incident[0], edges.incident[1]);
        centers[lane] = row(edges.centers[0], edges.centers[1]);
        rest[lane] = row(edges.normal, Vec2::new(edges.outward, edges.first_id));
    }

    #[inline(always)]
    fn edge_pairs<S: Simd>(&self, simd: S) -> EdgePair<T::Wide<S>> {
        let [reference, incident, centers, rest] = &self.cores;
        let [normal, Vec2 { x: outward, y: first_id }] = gather(simd, rest);
        EdgePair {
            reference: gather(simd, reference),
            incident: gather(simd, incident),
            centers: gather(simd, centers),
            normal,
            outward,
            first_id,
        }
    }

    #[inline(always)]
    fn store<W: Wide<Scalar = T>>(&mut self, manifold: RawManifold<W>) {
        let RawManifold { normal, points, gap, .. } = manifold;
        self.gaps = gap.unload();
        self.results = [PointRows::of(normal, points[0]), PointRows::of(normal, points[1])];
    }

    #[inline(always)]
    fn store_one<W: Wide<Scalar = T>>(&mut self, Witness { normal, point, .. }: Witness<W>) {
        self.gaps = point.separation.unload();
        self.results[0] = PointRows::of(normal, point);
        self.results[1].rest = [[T::ZERO, T::ZERO, T::INFINITY, T::ZERO]; WIDTH];
    }

    #[inline(always)]
    fn store_lane(&mut self, lane: usize, manifold: RawManifold<T>) {
        let RawManifold { normal, points, gap, .. } = manifold;
        self.gaps[lane] = gap;
        for (rows, point) in self.results.iter_mut().zip(points) {
            rows.offsets[lane] = row(point.offset_a, point.offset_b);
            rows.rest[lane] = row(normal, Vec2::new(point.separation, point.id));
        }
    }

    /// Leaves every lane without points.
    #[inline(never)]
    fn store_misses(&mut self, gaps: [T; WIDTH]) {
        for (lane, gap) in gaps.into_iter().enumerate() {
            self.store_lane(lane, RawManifold::apart(gap));
        }
    }
}

/// What every kernel reads, in lanes.
pub(crate) struct Inputs<W: Lanes> {
    pub(crate) pose: PairPose<W>,
    pub(crate) margin: W,
    pub(crate) is_swapped: W::Mask,
}

impl<T: Real> PointRows<T> {
    #[inline(always)]
    fn of<W: Wide<Scalar = T>>(normal: Vec2<W>, point: ContactPoint<W>) -> Self {
        Self {
            offsets: W::rows(row(point.offset_a, point.offset_b)),
            rest: W::rows(row(normal, Vec2::new(point.separation, point.id))),
        }
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Witness<T> {
        witness_of(self.offsets[lane], self.rest[lane])
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Witness<T::Wide<S>> {
        witness_of(T::Wide::columns(simd, &self.offsets), T::Wide::columns(simd, &self.rest))
    }
}

/// From the two rows of a point.
#[inline(always)]
fn witness_of<L: Lanes>(offsets: Row<L>, [x, y, separation, id]: Row<L>) -> Witness<L> {
    let [offset_a, offset_b] = vectors(offsets);
    let point = ContactPoint { offset_a, offset_b, separation, id };
    Witness { normal: Vec2::new(x, y), point, converged: true }
}
