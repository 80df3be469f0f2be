//! Any region that straight edges bound, which can be added to and cut.

mod tree;

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use nalgebra::Point2;

use self::tree::{Node, directed};
use super::CompoundPart;
use super::boundary::{Backing, BoundaryEdge, EdgeVisitor};
use super::solid::Solid;
use crate::Error;
use crate::bvh::Probe;
use crate::cache::Revision;
use crate::compiled::compile_for_games;
use crate::convex::Edge;
use crate::geometry::boolean::{self, EdgeIndex, FillRule, LinkedEdge, Operation, Scalar};
use crate::geometry::{DirectedEdge, MAX_VERTICES, Span, checked_rings, hull_of, oriented_pieces};
use crate::math::{Aabb, IntoPoint, Pose, Ray, Real, Vec2, check, tolerance};
use crate::shape::{ConvexPolygon, MassProperties, Place, Placed, outline_of};

compile_for_games!(
    MultiPolygon::<T>::of_rings,
    MultiPolygon::<T>::edit,
    <MultiPolygon<T> as Solid<T>>::bounds,
    <MultiPolygon<T> as Solid<T>>::search,
    <MultiPolygon<T> as Solid<T>>::convex_parts,
);

/// A solid of any number of islands and holes, which can be added to and cut. It may be empty.
/// It needs the `union` feature.
///
/// Clones share their edges, even after an edit. A part's id stands for an edge of the boundary, and
/// stays the same for as long as that edge does.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let bow_tie = [[0.0, 0.0], [4.0, 4.0], [4.0, 0.0], [0.0, 4.0]];
/// let mut shape = MultiPolygon::from_rings([bow_tie], FillRule::NonZero)?;
/// assert_eq!(shape.mass_properties().area, 8.0);
///
/// shape.subtract(Rectangle::new([2.0, 2.0])?.at(Pose::new([0.0, 2.0], 0.0)?), 0.0)?;
/// assert_eq!(shape.rings().len(), 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct MultiPolygon<T: Real> {
    root: Arc<Node<T>>,
    edge_count: usize,
    revision: Revision,
}

impl<T: Real> MultiPolygon<T> {
    /// What any closed rings enclose by a fill rule. They may cross, overlap, touch or have no area.
    ///
    /// If no rings cross or overlap, and holes wind against their outlines, the vertices stay exactly
    /// as given. Otherwise they move by about an epsilon of the largest coordinate.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`], or the rings or the result have
    /// more than [`MAX_VERTICES`] vertices, or the rings cross more often than that.
    pub fn from_rings(
        rings: impl IntoIterator<Item = impl IntoIterator<Item = impl IntoPoint<T>>>,
        rule: FillRule,
    ) -> Result<Self, Error> {
        Self::of_rings(checked_rings("rings", rings, 0)?, rule)
    }

    #[inline(never)]
    fn of_rings(rings: Vec<Vec<Vec2<T>>>, rule: FillRule) -> Result<Self, Error> {
        let widened = |ring: Vec<Vec2<T>>| ring.into_iter().map(Vec2::cast).collect();
        let rings: Vec<_> = rings.into_iter().map(widened).collect();
        Ok(Self::of_boundary(boolean::boundary_of(&rings, rule, Scalar::of::<T>())?))
    }

    fn of_boundary(edges: Vec<DirectedEdge>) -> Self {
        let edges: Vec<_> = boolean::link(edges, &[]).iter().map(boundary_edge).collect();
        Self {
            edge_count: edges.len(),
            revision: Revision::new(),
            root: Node::empty().root_with(&[], edges),
        }
    }

    /// Adds a shape that is placed in this one's frame.
    ///
    /// A curve becomes a polygon around it, at most `tolerance` or a millionth of its shape's size
    /// away. Points, segments and chains have no area, and change nothing. The time goes by the
    /// number of edges in the shape's box.
    ///
    /// # Errors
    /// If `tolerance` is negative or not finite, the shape is a half-plane or reaches beyond
    /// [`Real::RANGE`], or the result would have more than [`MAX_VERTICES`] vertices. If the shape meets
    /// detail that is too fine for the precision of its coordinates.
    pub fn add(&mut self, shape: Placed<T>, tolerance: T) -> Result<(), Error> {
        self.edit(Operation::Add, shape, tolerance)
    }

    /// Cuts away a shape that is placed in this one's frame, as [`add`](Self::add) adds one.
    ///
    /// # Errors
    /// As for [`add`](Self::add).
    pub fn subtract(&mut self, shape: Placed<T>, tolerance: T) -> Result<(), Error> {
        self.edit(Operation::Subtract, shape, tolerance)
    }

    #[inline(never)]
    fn edit(&mut self, operation: Operation, shape: Placed<T>, tolerance: T) -> Result<(), Error> {
        let tool =
            outline_of("shape".into(), shape, check::length("tolerance", tolerance)?.widen())?;
        for &vertex in tool.iter().flatten() {
            check::point("shape", vertex.cast::<T>())?;
        }
        let changes = boolean::edit(self, operation, &tool, Scalar::of::<T>())?;
        let edge_count = self.edge_count + changes.added.len() - changes.removed.len();
        self.edge_count = check::count("vertices", edge_count, 0, MAX_VERTICES)?;
        self.revision = Revision::new();
        self.root = self
            .root
            .root_with(&changes.removed, changes.added.iter().map(boundary_edge).collect());
        Ok(())
    }

    /// The shape with each ring [simplified](crate::geometry::simplify_ring). Islands and holes that
    /// are thinner than `tolerance` may vanish.
    ///
    /// # Errors
    /// If `tolerance` is negative or not finite.
    pub fn simplified(&self, tolerance: T) -> Result<Self, Error> {
        let tolerance = check::length("tolerance", tolerance)?.widen();
        Ok(Self::of_boundary(boolean::fill_simplified(
            &self.wide_rings(),
            tolerance,
            Scalar::of::<T>(),
        )?))
    }

    /// The boundary: outlines counter-clockwise and holes clockwise. Rings may touch at points.
    pub fn rings(&self) -> Vec<Vec<Point2<T>>> {
        let points = |ring: Vec<Vec2<f64>>| ring.into_iter().map(|it| it.cast().point()).collect();
        self.wide_rings().into_iter().map(points).collect()
    }

    /// Whether nothing is left.
    pub fn is_empty(&self) -> bool {
        self.edge_count == 0
    }

    /// Area, centroid and inertia.
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_rings(&self.wide_rings())
    }

    /// The same for clones, until one of them is edited.
    #[cfg(feature = "serde")]
    pub(crate) fn address(&self) -> *const () {
        Arc::as_ptr(&self.root).cast()
    }

    fn wide_rings(&self) -> Vec<Vec<Vec2<f64>>> {
        let mut edges = Vec::with_capacity(self.edge_count);
        self.visit(&Probe::Near(self.root.bounds()), T::ZERO, &mut |edge| edges.push(edge));
        boolean::rings_of(edges)
    }

    fn visit(&self, probe: &Probe<T>, limit: T, visit: &mut dyn FnMut(DirectedEdge)) {
        self.root.search(probe, limit, &mut |edge, limit| {
            visit(directed(edge));
            limit
        });
    }
}

fn boundary_edge<T: Real>(&LinkedEdge { previous, edge, next }: &LinkedEdge) -> BoundaryEdge<T> {
    let normal = |start, end| Edge::<f64>::new(start, end).normal.cast();
    let DirectedEdge { start, end } = edge;
    // The id is a hash of the ends, so that it is the same after saving and loading.
    let stir = |hash: u64, value: f64| {
        (hash.rotate_left(29) ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    BoundaryEdge {
        edge: Edge { start: start.cast(), end: end.cast(), normal: normal(start, end) },
        before: normal(previous, start),
        after: normal(end, next),
        part: ([start.x, start.y, end.x, end.y, 0.0].into_iter().fold(0, stir) >> 32) as u32,
        material: 0,
        backing: Backing::Solid,
        is_under_ledge: [false; 2],
        joins_ledge: false,
    }
}

impl<T: Real> EdgeIndex for MultiPolygon<T> {
    fn in_box(&self, region: Aabb<f64>, visit: &mut dyn FnMut(DirectedEdge)) {
        // Rounding keeps the order of numbers, so no vertex leaves the box.
        self.visit(
            &Probe::Near(Aabb { min: region.min.cast(), max: region.max.cast() }),
            T::ZERO,
            visit,
        );
    }

    fn along(&self, span: Span, reach: f64, visit: &mut dyn FnMut(DirectedEdge)) {
        let reach =
            T::of(reach) + tolerance::roundings(tolerance::CULLING, T::of(span.aabb().scale()));
        let ray = Ray::unchecked(span.left.cast(), (span.right - span.left).cast());
        self.visit(&Probe::Path { ray, half_size: Vec2::new(reach, reach) }, T::ONE, visit);
    }

    fn below(&self, point: Vec2<f64>, visit: &mut dyn FnMut(DirectedEdge) -> f64) {
        let rounded_up = |depth: f64| {
            T::of(depth * (1.0 + tolerance::CULLING * T::PRECISION)) / T::of(Probe::<T>::FALL)
        };
        self.root.search(&Probe::down_from(point.cast()), T::GREATEST, &mut |edge, limit| {
            rounded_up(visit(directed(edge))).vclamp(T::ZERO, limit)
        });
    }
}

impl<T: Real> Solid<T> for MultiPolygon<T> {
    #[inline(never)]
    fn bounds(&self) -> Aabb<T> {
        self.root.bounds()
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn edge_count(&self) -> usize {
        self.edge_count
    }

    #[inline(never)]
    fn search(&self, probe: &Probe<T>, limit: T, visit: &mut EdgeVisitor<T>) -> T {
        self.root.search(probe, limit, visit)
    }

    #[inline(never)]
    fn convex_parts(&self) -> Vec<CompoundPart<T>> {
        let part = |piece: Vec<Vec2<f64>>| {
            let corners: Vec<Vec2<T>> = piece.into_iter().map(Vec2::cast).collect();
            CompoundPart {
                shape: ConvexPolygon::of_hull(&hull_of(&corners)).into(),
                pose: Pose::IDENTITY,
            }
        };
        let pieces = oriented_pieces(&self.wide_rings()).expect("the boundary is always valid");
        pieces.into_iter().map(part).collect()
    }
}

impl<T: Real> Default for MultiPolygon<T> {
    /// The empty shape.
    fn default() -> Self {
        Self { root: Node::empty(), edge_count: 0, revision: Revision::new() }
    }
}

impl<T: Real> Place<T> for MultiPolygon<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        Placed::of_solid(self, pose)
    }
}

impl<T: Real> PartialEq for MultiPolygon<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.root, &other.root) || self.wide_rings() == other.wide_rings()
    }
}

impl<T: Real> fmt::Debug for MultiPolygon<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MultiPolygon").field(&self.rings()).finish()
    }
}
