//! Solid polygons that may be concave and have holes.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use nalgebra::Point2;

use super::CompoundPart;
use super::boundary::{Backing, Boundary, BoundaryEdge, EdgeVisitor};
use super::solid::Solid;
use crate::Error;
use crate::bvh::{Bvh, Probe};
use crate::cache::Revision;
use crate::convex::Edge;
use crate::geometry::{MAX_VERTICES, checked_rings, convex_pieces, turn};
use crate::math::{Aabb, IntoPoint, Pose, Real, Vec2, check};
use crate::shape::{ConvexPolygon, MassProperties, Place, Placed};

/// A solid polygon, which may be concave and have holes. Clones share their vertices.
///
/// Queries read its outline. It is also cut exactly into convex pieces, for sums and for naming
/// where a result is. A part's id is its index in [`parts`](Self::parts).
#[derive(Clone)]
pub struct Polygon<T: Real>(Arc<Inner<T>>);

struct Inner<T: Real> {
    revision: Revision,
    outline: Vec<Point2<T>>,
    holes: Vec<Vec<Point2<T>>>,
    pieces: Vec<ConvexPolygon<T>>,
    /// Only for naming the piece that holds a point.
    piece_tree: Bvh<T>,
    boundary: Boundary<T>,
}

impl<T: Real> Polygon<T> {
    /// The polygon inside an outline, which may wind either way, be closed or not, repeat points
    /// and touch itself.
    ///
    /// # Errors
    /// As for [`decompose`](crate::geometry::decompose). `MultiPolygon` takes rings that cross.
    pub fn new(outline: impl IntoIterator<Item = impl IntoPoint<T>>) -> Result<Self, Error> {
        Self::with_holes(outline, core::iter::empty::<[Vec2<T>; 0]>())
    }

    /// The polygon inside an outline and outside its holes. Rings may touch, but not cross.
    ///
    /// # Errors
    /// As for [`decompose`](crate::geometry::decompose). `MultiPolygon` takes rings that cross.
    pub fn with_holes(
        outline: impl IntoIterator<Item = impl IntoPoint<T>>,
        holes: impl IntoIterator<Item = impl IntoIterator<Item = impl IntoPoint<T>>>,
    ) -> Result<Self, Error> {
        let outline = check::points("outline", outline, 3, MAX_VERTICES)?;
        let holes = checked_rings("holes", holes, outline.len())?;
        Self::of_rings(&outline, &holes).map_err(Error::of_polygon)
    }

    fn of_rings(outline: &[Vec2<T>], holes: &[Vec<Vec2<T>>]) -> Result<Self, Error> {
        let mut edges = Vec::new();
        let pieces = convex_pieces(outline, holes, &mut |[start, end], piece| {
            edges.push(BoundaryEdge::alone(
                Edge::new(start.cast(), end.cast()),
                piece as u32,
                Backing::Solid,
            ));
        })?;
        let boxes: Vec<_> =
            pieces.iter().map(|piece| Aabb::of_points(piece.iter().copied())).collect();
        let (piece_tree, boundary) = (Bvh::new(&boxes), Boundary::linked(edges, T::ZERO));
        let pieces: Vec<_> =
            pieces.into_iter().map(|mut piece| ConvexPolygon::around(&mut piece)).collect();
        let points = |ring: &[Vec2<T>]| ring.iter().map(|point| point.point()).collect();
        let (outline, holes) = (points(outline), holes.iter().map(|hole| points(hole)).collect());
        Ok(Self(Arc::new(Inner {
            revision: Revision::new(),
            outline,
            holes,
            pieces,
            piece_tree,
            boundary,
        })))
    }

    /// The outline, as it was given.
    pub fn outline(&self) -> &[Point2<T>] {
        &self.0.outline
    }

    /// The holes, as they were given.
    pub fn holes(&self) -> impl ExactSizeIterator<Item = &[Point2<T>]> {
        self.0.holes.iter().map(Vec::as_slice)
    }

    /// The convex pieces, in the polygon's frame.
    pub fn parts(&self) -> &[ConvexPolygon<T>] {
        &self.0.pieces
    }

    /// Area, centroid and inertia.
    pub fn mass_properties(&self) -> MassProperties<T> {
        let boundary = &self.0.boundary;
        MassProperties::of_boundary(
            boundary.edges().iter().map(|it| it.edge),
            boundary.bounds().middle(),
        )
    }
}

impl<T: Real> Solid<T> for Inner<T> {
    fn bounds(&self) -> Aabb<T> {
        self.boundary.bounds()
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn edge_count(&self) -> usize {
        self.boundary.edges().len()
    }

    fn search(&self, probe: &Probe<T>, limit: T, visit: &mut EdgeVisitor<T>) -> T {
        self.boundary.search(probe, limit, visit)
    }

    fn part_at(&self, point: Vec2<T>) -> Option<u32> {
        let holds = |piece: usize| {
            let corners = self.pieces[piece].vertices();
            let mut ends = corners.iter().zip(corners.iter().cycle().skip(1));
            ends.all(|(&start, &end)| turn(start.into(), end.into(), point) >= 0.0)
        };
        self.piece_tree.find_overlap(Aabb::around(point), holds).map(|piece| piece as u32)
    }

    fn convex_parts(&self) -> Vec<CompoundPart<T>> {
        let part = |piece: &ConvexPolygon<T>| CompoundPart {
            shape: piece.clone().into(),
            pose: Pose::IDENTITY,
        };
        self.pieces.iter().map(part).collect()
    }
}

impl<T: Real> Place<T> for Polygon<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        Placed::of_solid(&*self.0, pose)
    }
}

impl<T: Real> PartialEq for Polygon<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.outline == other.0.outline && self.0.holes == other.0.holes
    }
}

impl<T: Real> fmt::Debug for Polygon<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Polygon")
            .field("outline", &self.0.outline)
            .field("holes", &self.0.holes)
            .finish()
    }
}
