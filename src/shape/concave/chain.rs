//! Chains of segments.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use nalgebra::Point2;

use super::parts::{Part, Parts, place};
use super::tree::PartTree;
use crate::Error;
use crate::convex::{Convex, Edge, Kind};
use crate::geometry::MAX_VERTICES;
use crate::math::{IntoPoint, Pose, Real, Transform, Vec2, check};
use crate::shape::{MassProperties, Place, Placed, Segment};

/// From which sides a [`Chain`] collides, as seen going from its first point to its last, y up.
///
/// A one-sided chain gives no manifold to a shape whose centre is behind it, and stops no ray or
/// cast that comes from behind. Intersection, distance and contact see only its segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sides {
    /// From both.
    Both,
    /// From the left: the top of ground drawn left to right, the inside of a counter-clockwise loop.
    Left,
    /// From the right: the outside of a counter-clockwise loop.
    Right,
}

/// Segments joined end to end, with no inside. Clones share their segments.
///
/// The joints give no contacts of their own. A part's id is the index of the point it starts at.
#[derive(Clone)]
pub struct Chain<T: Real>(Arc<Inner<T>>);

struct Inner<T: Real> {
    points: Vec<Point2<T>>,
    edges: Vec<Edge<T>>,
    sides: Sides,
    tree: PartTree<T>,
}

impl<T: Real> Chain<T> {
    /// The chain through these points. Repeated points are skipped.
    ///
    /// # Errors
    /// If there are fewer than two distinct points or more than [`MAX_VERTICES`], or a coordinate
    /// is not finite or is beyond [`Real::RANGE`].
    pub fn open(
        points: impl IntoIterator<Item = impl IntoPoint<T>>,
        sides: Sides,
    ) -> Result<Self, Error> {
        let points = check::points("points", points, 2, MAX_VERTICES)?;
        Self::of_points(&points, points.len() - 1, sides)
    }

    /// The loop through these points and back to the first, which may be repeated at the end.
    ///
    /// # Errors
    /// As for [`Chain::open`].
    pub fn closed(
        points: impl IntoIterator<Item = impl IntoPoint<T>>,
        sides: Sides,
    ) -> Result<Self, Error> {
        let points = check::points("points", points, 2, MAX_VERTICES)?;
        Self::of_points(&points, points.len(), sides)
    }

    /// Ground with these heights at x = 0, `spacing`, 2 `spacing` and so on. Its top is [`Sides::Left`].
    ///
    /// # Errors
    /// As for [`Chain::open`], and unless the spacing is positive.
    pub fn from_heights(
        heights: impl IntoIterator<Item = T>,
        spacing: T,
        sides: Sides,
    ) -> Result<Self, Error> {
        let spacing = check::nonzero("spacing", check::length("spacing", spacing)?)?.widen();
        let point = |(index, height): (usize, T)| Vec2::new(T::of(index as f64 * spacing), height);
        let points =
            check::points("heights", heights.into_iter().enumerate().map(point), 2, MAX_VERTICES)?;
        Self::of_points(&points, points.len() - 1, sides)
    }

    fn of_points(points: &[Vec2<T>], segments: usize, sides: Sides) -> Result<Self, Error> {
        let edges: Vec<_> =
            (0..segments).map(|i| Edge::new(points[i], points[(i + 1) % points.len()])).collect();
        let real_rods = (0..).zip(&edges).filter(|(_, edge)| edge.start != edge.end);
        let leaves: Vec<_> = real_rods.map(|(id, &edge)| as_part(id, edge, sides).leaf()).collect();
        check::count("distinct points", leaves.len() + 1, 2, usize::MAX)?;
        let points = points.iter().map(|point| point.point()).collect();
        Ok(Self(Arc::new(Inner { points, edges, sides, tree: PartTree::new(leaves) })))
    }

    /// The points, as they were given.
    pub fn points(&self) -> &[Point2<T>] {
        &self.0.points
    }

    /// Whether it was built by [`Chain::closed`].
    pub fn is_closed(&self) -> bool {
        self.0.edges.len() == self.0.points.len()
    }

    /// From which sides it collides.
    pub fn sides(&self) -> Sides {
        self.0.sides
    }

    /// No area and no inertia, at the mean of the segments' midpoints.
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_parts(
            self.segments().map(|segment| (Transform::IDENTITY, segment.mass_properties())),
        )
    }

    pub(super) fn segments(&self) -> impl Iterator<Item = Segment<T>> {
        self.0.edges.iter().filter(|edge| edge.start != edge.end).map(|&edge| Segment { edge })
    }
}

fn as_part<'a, T: Real>(id: u32, edge: Edge<T>, sides: Sides) -> Part<'a, T> {
    let front = match sides {
        Sides::Both => None,
        Sides::Left => Some(-edge.normal),
        Sides::Right => Some(edge.normal),
    };
    Part {
        id,
        convex: Convex { kind: Kind::Segment(edge), radius: T::ZERO, pose: Transform::IDENTITY },
        front,
    }
}

impl<T: Real> Parts<T> for Inner<T> {
    fn tree(&self) -> &PartTree<T> {
        &self.tree
    }

    fn part(&self, id: u32) -> Part<'_, T> {
        as_part(id, self.edges[id as usize], self.sides)
    }
}

impl<T: Real> Place<T> for Chain<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        place(&*self.0, pose)
    }
}

impl<T: Real> PartialEq for Chain<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.edges == other.0.edges
            && self.0.points == other.0.points
            && self.0.sides == other.0.sides
    }
}

impl<T: Real> fmt::Debug for Chain<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chain")
            .field("points", &self.points())
            .field("is_closed", &self.is_closed())
            .field("sides", &self.sides())
            .finish()
    }
}
