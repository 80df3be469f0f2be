//! Solid polygons that may be concave and have holes.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use nalgebra::Point2;

use super::parts::{Part, Parts, place};
use super::tree::PartTree;
use crate::Error;
use crate::convex::Convex;
use crate::geometry::{MAX_VERTICES, checked_holes, convex_pieces, hull_of};
use crate::math::{IntoPoint, Pose, Real, Transform, Vec2, check};
use crate::shape::{ConvexPolygon, MassProperties, Place, Placed};

/// A solid polygon, cut exactly into convex pieces. Clones share their pieces.
///
/// The cuts give no contacts. A part's id is its index in [`parts`](Self::parts).
#[derive(Clone)]
pub struct Polygon<T: Real>(Arc<Inner<T>>);

struct Inner<T: Real> {
    outline: Vec<Point2<T>>,
    holes: Vec<Vec<Point2<T>>>,
    pieces: Vec<ConvexPolygon<T>>,
    tree: PartTree<T>,
}

impl<T: Real> Polygon<T> {
    /// The polygon inside an outline, which may wind either way, be closed or not, repeat points
    /// and touch itself.
    ///
    /// # Errors
    /// As for [`decompose`](crate::geometry::decompose).
    pub fn new(outline: impl IntoIterator<Item = impl IntoPoint<T>>) -> Result<Self, Error> {
        Self::with_holes(outline, core::iter::empty::<[Vec2<T>; 0]>())
    }

    /// The polygon inside an outline and outside its holes. Rings may touch, but not cross.
    ///
    /// # Errors
    /// As for [`decompose`](crate::geometry::decompose).
    pub fn with_holes(
        outline: impl IntoIterator<Item = impl IntoPoint<T>>,
        holes: impl IntoIterator<Item = impl IntoIterator<Item = impl IntoPoint<T>>>,
    ) -> Result<Self, Error> {
        let outline = check::points("outline", outline, 3, MAX_VERTICES)?;
        let holes = checked_holes(holes, outline.len())?;
        Self::of_rings(&outline, &holes)
    }

    fn of_rings(outline: &[Vec2<T>], holes: &[Vec<Vec2<T>>]) -> Result<Self, Error> {
        let pieces = convex_pieces(outline, holes)?;
        let pieces: Vec<_> =
            pieces.iter().map(|piece| ConvexPolygon::of_hull(&hull_of(piece))).collect();
        let leaves = (0..).zip(&pieces).map(|(id, piece)| as_part(id, piece).leaf()).collect();
        let points = |ring: &[Vec2<T>]| ring.iter().map(|point| point.point()).collect();
        let (outline, holes) = (points(outline), holes.iter().map(|hole| points(hole)).collect());
        Ok(Self(Arc::new(Inner { outline, holes, pieces, tree: PartTree::new(leaves) })))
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
        MassProperties::of_parts(
            self.parts().iter().map(|piece| (Transform::IDENTITY, piece.mass_properties())),
        )
    }
}

fn as_part<T: Real>(id: u32, piece: &ConvexPolygon<T>) -> Part<'_, T> {
    Part { id, convex: Convex::of(piece, piece, Transform::IDENTITY), front: None }
}

impl<T: Real> Parts<T> for Inner<T> {
    fn tree(&self) -> &PartTree<T> {
        &self.tree
    }

    fn part(&self, id: u32) -> Part<'_, T> {
        as_part(id, &self.pieces[id as usize])
    }
}

impl<T: Real> Place<T> for Polygon<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        place(&*self.0, pose)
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
