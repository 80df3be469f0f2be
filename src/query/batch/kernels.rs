//! Eight pairs of one kind at once: gather, kernel, scatter. A batch and a world both come here.
//!
//! Each kernel gives the same bits as the route for one pair.

use fearless_simd::Simd;

use super::edges::FacingEdges;
use super::results::Results;
use crate::cache::CachedEdge;
use crate::compiled::compile_once;
use crate::contact::{PairPose, RawManifold};
use crate::convex::{Convex, Edge, Kind, SmallPolygon};
use crate::fast::reference_edge::EdgePair;
use crate::fast::{boxes, points, sat, segments};
use crate::math::rows::{Row, each_lane, row, vectors};
use crate::math::simd::{WIDTH, Wide, with_simd};
use crate::math::tolerance::{CERTAIN, roundings};
use crate::math::{Aabb, Lanes, Mask, Real, Rotation, Select, Transform, Vec2};
use crate::pair::{self, Route};

compile_once!(Block::<T>::compute, Block::<T>::find_reference_edges);

/// Starts the core of a point. No half extent, and no part of a normal, is so low.
const POINT_MARK: f64 = -2.0;

/// The routes that run on eight pairs at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kernel {
    Points,
    SegmentPoint,
    RectanglePoint,
    Segments,
    Rectangles,
    /// These two read no polygon, but the [`FacingEdges`] of each pair, and give a [`Proof`].
    PolygonPoint,
    Polygons,
}

impl Kernel {
    pub(crate) const ALL: [Self; 7] = [
        Self::Points,
        Self::SegmentPoint,
        Self::RectanglePoint,
        Self::Segments,
        Self::Rectangles,
        Self::PolygonPoint,
        Self::Polygons,
    ];

    /// `None` for the general path.
    #[inline(always)]
    pub(crate) fn of<T: Real>(route: &Route<T>) -> Option<Self> {
        match route {
            Route::Points => Some(Self::Points),
            Route::SegmentPoint(_) => Some(Self::SegmentPoint),
            Route::RectanglePoint(_) => Some(Self::RectanglePoint),
            Route::PolygonPoint(_) => Some(Self::PolygonPoint),
            Route::Segments(..) => Some(Self::Segments),
            Route::Rectangles(..) => Some(Self::Rectangles),
            Route::Polygons(..) | Route::SmallCores => Some(Self::Polygons),
            Route::General => None,
        }
    }

    #[inline(always)]
    pub(crate) fn has_one_point(self) -> bool {
        !matches!(self, Self::Segments | Self::Rectangles | Self::Polygons)
    }
}

/// All that the kernels read of a shape. In `f32` it is one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Operand<T: Real> {
    pub(crate) pose: Row<T>,
    /// A box's half extents or a segment's normal, then the radius and the shape's own margin.
    pub(crate) core: Row<T>,
    /// The ends of a segment. In a world, those of any other core are as far out as it reaches.
    pub(crate) ends: Row<T>,
    /// In a world, the box. Testing it brings the rest into the cache.
    pub(crate) bounds: Aabb<T>,
}

impl<T: Real> Operand<T> {
    pub(crate) const EMPTY: Self = {
        let ones = [T::ONE; 4];
        Self { pose: ones, core: ones, ends: ones, bounds: Aabb::around(Vec2::ZERO) }
    };

    /// Takes a shape with no margin of its own.
    #[inline(always)]
    pub(crate) fn set(&mut self, shape: &Convex<T>) {
        let first = match shape.kind {
            Kind::Point => Vec2::new(T::of(POINT_MARK), T::ZERO),
            Kind::Rectangle(half) => half,
            Kind::Segment(Edge { start, end, normal }) => {
                self.ends = row(start, end);
                normal
            }
            _ => Vec2::ZERO,
        };
        (self.pose, self.core) = (shape.pose.to_row(), [first.x, first.y, shape.radius, T::ZERO]);
    }

    #[inline(always)]
    pub(crate) fn is_point(&self) -> bool {
        self.core[0] == T::of(POINT_MARK)
    }

    /// For a tile map in a world, which has no core, sets how deep in it a shape counts as buried.
    pub(crate) fn set_buried_depth(&mut self, depth: T) {
        (self.core[0], self.core[1]) = (depth, T::INFINITY);
    }

    /// Infinite for any other shape.
    #[inline(always)]
    pub(crate) fn buried_depth(&self) -> T {
        T::blend(self.core[1] == T::INFINITY, self.core[0], T::INFINITY)
    }

    /// The margin of a pair: a shared one, plus those of its two shapes.
    #[inline(always)]
    pub(crate) fn margin_with(&self, other: &Self, shared: T) -> T {
        shared + self.core[3] + other.core[3]
    }
}

/// Up to eight pairs, each in its caller's order. A lane that is not in use may hold any pair.
pub(crate) struct Block<'a, T: Real> {
    pub(crate) a: [&'a Operand<T>; WIDTH],
    pub(crate) b: [&'a Operand<T>; WIDTH],
    /// The margin that all the pairs share.
    pub(crate) margin: T,
    /// A bit for each lane in use.
    pub(crate) lanes: u32,
}

/// What a kernel has learnt of the edges that it was given, with a bit for each lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct Proof {
    /// The incident edge is still the one that faces the reference edge.
    pub(crate) facing: u32,
    /// If so, the reference edge keeps the shapes beyond the margin. The lane's points mean nothing.
    pub(crate) far: u32,
    /// The points include the closest or deepest one along the reference edge's normal.
    pub(crate) exact: u32,
    /// If so, no other edge would be a better reference.
    pub(crate) best: u32,
}

impl Proof {
    /// The lanes whose edges give the right answer.
    #[inline(always)]
    pub(crate) fn holding(self) -> u32 {
        self.facing & (self.far | (self.exact & self.best))
    }
}

/// What every kernel reads, in lanes.
pub(crate) struct Inputs<W> {
    pub(crate) pose: PairPose<W>,
    pub(crate) margin: W,
    /// The first two numbers of each shape's [`Operand::core`].
    cores: [Vec2<W>; 2],
}

/// One row of each of eight items, as four columns.
#[inline(always)]
pub(crate) fn columns<W: Wide, I>(
    simd: W::Simd,
    items: &[&I; WIDTH],
    row: impl Fn(&I) -> Row<W::Scalar>,
) -> Row<W> {
    let [a, b, c, d, e, f, g, h] = *items;
    W::columns(simd, &[row(a), row(b), row(c), row(d), row(e), row(f), row(g), row(h)])
}

impl<W: Lanes> Inputs<W> {
    /// Puts the point last in each pair that has one, and returns the pairs that this has swapped.
    #[inline(always)]
    fn put_point_last(&mut self) -> W::Mask {
        let PairPose { pose_a, pose_b, radius_a, radius_b } = self.pose;
        let swap = self.cores[0].x.at_most(radius_a.constant(POINT_MARK));
        self.cores[0] = Vec2::select(swap, self.cores[1], self.cores[0]);
        self.pose = PairPose {
            pose_a: Transform::select(swap, pose_b, pose_a),
            pose_b: Transform::select(swap, pose_a, pose_b),
            radius_a: W::blend(swap, radius_b, radius_a),
            radius_b: W::blend(swap, radius_a, radius_b),
        };
        swap
    }
}

impl<T: Real> Block<'_, T> {
    /// Runs a kernel. Only those for polygons read `edges`, or return a proof that means anything.
    #[inline(never)]
    pub(crate) fn compute(
        &self,
        kernel: Kernel,
        edges: &[&FacingEdges<T>; WIDTH],
        out: &mut Results<T>,
    ) -> Proof {
        match kernel {
            Kernel::Segments => with_simd!(simd => self.segments(simd, out)),
            Kernel::Rectangles => with_simd!(simd => self.rectangles(simd, out)),
            Kernel::Polygons => with_simd!(simd => self.polygons(simd, edges, out)),
            _ => with_simd!(simd => self.one_point(simd, kernel, edges, out)),
        }
    }

    /// Has SAT find the reference edges of some lanes. Returns those that are beyond the margin.
    #[inline(never)]
    pub(crate) fn find_reference_edges(
        &self,
        polygons: &[[&SmallPolygon<T>; 2]; WIDTH],
        lanes: u32,
        cached: &mut [CachedEdge; WIDTH],
    ) -> u32 {
        with_simd!(simd => {
            let (Inputs { pose, margin, .. }, mut beyond) = (self.inputs(simd), 0);
            let (poses, fars) = (T::Wide::rows(pose.b_in_a().to_row()), (pose.radii() + margin).unload());
            for lane in each_lane(lanes) {
                let ([a, b], b_in_a, far) = (polygons[lane], Transform::from_row(poses[lane]), fars[lane]);
                let separation = sat::find_reference_edge(simd, a, b, b_in_a, far, &mut cached[lane]);
                beyond |= u32::from(separation > far) << lane;
            }
            beyond
        })
    }

    #[inline(always)]
    pub(crate) fn pose(&self, lane: usize) -> PairPose<T> {
        let (a, b) = (self.a[lane], self.b[lane]);
        let (pose_a, pose_b) = (Transform::from_row(a.pose), Transform::from_row(b.pose));
        PairPose { pose_a, pose_b, radius_a: a.core[2], radius_b: b.core[2] }
    }

    #[inline(always)]
    pub(crate) fn margin(&self, lane: usize) -> T {
        self.a[lane].margin_with(self.b[lane], self.margin)
    }

    #[inline(always)]
    pub(crate) fn inputs<S: Simd>(&self, simd: S) -> Inputs<T::Wide<S>> {
        let [a_x, a_y, radius_a, margin_a] = columns(simd, &self.a, |it| it.core);
        let [b_x, b_y, radius_b, margin_b] = columns(simd, &self.b, |it| it.core);
        let pose_a = Transform::from_row(columns(simd, &self.a, |it| it.pose));
        let pose_b = Transform::from_row(columns(simd, &self.b, |it| it.pose));
        Inputs {
            pose: PairPose { pose_a, pose_b, radius_a, radius_b },
            margin: T::Wide::splat(simd, self.margin) + margin_a + margin_b,
            cores: [Vec2::new(a_x, a_y), Vec2::new(b_x, b_y)],
        }
    }

    /// The [`Operand::ends`] of the shapes `a`, and those of the shapes `b`.
    #[inline(always)]
    pub(crate) fn ends<S: Simd>(&self, simd: S) -> [[Vec2<T::Wide<S>>; 2]; 2] {
        let of_a = vectors(columns(simd, &self.a, |it| it.ends));
        [of_a, vectors(columns(simd, &self.b, |it| it.ends))]
    }

    /// The kernels for a point or a circle share all but a few steps, and so most of their code.
    #[inline(always)]
    fn one_point<S: Simd>(
        &self,
        simd: S,
        kernel: Kernel,
        edges: &[&FacingEdges<T>; WIDTH],
        out: &mut Results<T>,
    ) -> Proof {
        let (mut inputs, mut proof) = (self.inputs(simd), Proof::default());
        let witness = if kernel == Kernel::Points {
            points::circles(&inputs.pose)
        } else {
            let swap = inputs.put_point_last();
            let (core, point) = (inputs.cores[0], inputs.pose.origin_b());
            let closest = match kernel {
                Kernel::RectanglePoint => points::rectangle(core, point),
                Kernel::SegmentPoint => {
                    let [a, b] = self.ends(simd);
                    let (start, end) =
                        (Vec2::select(swap, b[0], a[0]), Vec2::select(swap, b[1], a[1]));
                    points::segment(Edge { start, end, normal: core }, point)
                }
                _ => {
                    let [start, end] = vectors(columns(simd, edges, |it| it.reference));
                    let [normal, _] = vectors(columns(simd, edges, |it| it.rest));
                    let neighbours = vectors(columns(simd, edges, |it| it.neighbours));
                    let edge = Edge { start, end, normal };
                    let (closest, is_nearest) = points::near_edge(edge, neighbours, point);
                    let far = edge.coordinates(point).y.above(inputs.pose.radii() + inputs.margin);
                    let exact = is_nearest.bits();
                    proof = Proof { facing: !0, far: far.bits() & !exact, exact, best: !0 };
                    closest
                }
            };
            inputs.pose.witness_of_point(closest).swapped_if(swap)
        };
        out.store_one(&witness, inputs.margin, self.margin);
        proof
    }

    #[inline(always)]
    fn segments<S: Simd>(&self, simd: S, out: &mut Results<T>) -> Proof {
        let (Inputs { pose, margin, cores }, [a, b]) = (self.inputs(simd), self.ends(simd));
        let a = Edge { start: a[0], end: a[1], normal: cores[0] };
        let b = Edge { start: b[0], end: b[1], normal: cores[1] };
        match segments::manifold(a, b, &pose, margin) {
            Ok(manifold) => out.store(&manifold, margin, self.margin),
            Err(_) => out.clear(!0),
        }
        Proof::default()
    }

    #[inline(always)]
    fn rectangles<S: Simd>(&self, simd: S, out: &mut Results<T>) -> Proof {
        let Inputs { pose, margin, cores: [a, b] } = self.inputs(simd);
        let Some(clipped) = boxes::clip(a, b, &pose, margin).clipped else {
            out.clear(!0);
            return Proof::default();
        };
        out.store(&clipped.manifold(&pose, margin), margin, self.margin);
        for lane in each_lane((!clipped.is_exact).bits() & self.lanes) {
            let [a, b] = [self.a[lane], self.b[lane]].map(|it| vectors(it.core)[0]);
            let manifold = pair::boxes_at_corners(a, b, &self.pose(lane), self.margin(lane));
            self.store_lane(lane, &manifold, out);
        }
        Proof::default()
    }

    #[inline(always)]
    fn polygons<S: Simd>(
        &self,
        simd: S,
        edges: &[&FacingEdges<T>; WIDTH],
        out: &mut Results<T>,
    ) -> Proof {
        let Inputs { pose, margin, .. } = self.inputs(simd);
        let [x, y, outward, first_id] = columns(simd, edges, |it| it.rest);
        let found = EdgePair {
            reference: vectors(columns(simd, edges, |it| it.reference)),
            incident: vectors(columns(simd, edges, |it| it.incident)),
            centers: vectors(columns(simd, edges, |it| it.centers)),
            normal: Vec2::new(x, y),
            outward,
            first_id,
        }
        .clip(&pose);
        let manifold: RawManifold<T::Wide<S>> = found.clipped.manifold(&pose, margin);
        out.store(&manifold, margin, self.margin);

        // The incident edge must face the reference edge more squarely than its neighbours do. Among
        // edges that are almost in line, rounding could make that so anywhere, so it must be clearly so.
        let (axis_a, axis_b) = (pose.pose_a.rotation.x_axis(), pose.pose_b.rotation.x_axis());
        let axis = Vec2::select(outward.above(margin.constant(0.0)), axis_b, axis_a);
        let inward = Rotation::from_x_axis(axis).inv_apply(manifold.normal * outward);
        let [before, after] = vectors(columns(simd, edges, |it| it.neighbours));
        let least = Wide::splat(simd, roundings(CERTAIN, T::ONE));
        Proof {
            facing: before.dot(inward).vmin(after.dot(inward)).above(least).bits(),
            far: found.separation.above(pose.radii() + margin).bits(),
            exact: found.clipped.is_exact.bits(),
            best: found.is_proven.bits(),
        }
    }

    /// Sets the result of a pair that was computed by itself.
    #[inline(always)]
    pub(crate) fn store_lane(&self, lane: usize, manifold: &RawManifold<T>, out: &mut Results<T>) {
        out.store_lane(lane, manifold, self.margin(lane), self.margin);
    }
}
