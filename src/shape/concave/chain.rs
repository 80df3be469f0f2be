//! Chains of segments.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use nalgebra::Point2;

use super::CompoundPart;
use super::boundary::{Backing, Boundary, BoundaryEdge, EdgeVisitor};
use super::solid::{Solid, Traits};
use crate::Error;
use crate::bvh::Probe;
use crate::cache::Revision;
use crate::convex::Edge;
use crate::geometry::MAX_VERTICES;
use crate::math::{Aabb, IntoPoint, Pose, Real, Transform, Vec2, check};
use crate::shape::{MassProperties, Place, Placed, Segment};

/// From which sides a [`Chain`] collides, as seen going from its first point to its last, y up.
///
/// A one-sided chain gives no manifold to a shape whose centre is behind it, and stops no ray or
/// cast that comes from behind. The centre of a concave shape is the middle of its box. Intersection,
/// distance and contact see only its segments.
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
    revision: Revision,
    points: Vec<Point2<T>>,
    is_closed: bool,
    sides: Sides,
    boundary: Boundary<T>,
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
        Self::of_points(&points, Ends::Open, sides)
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
        Self::of_points(&points, Ends::Joined, sides)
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
        Self::of_points(&points, Ends::Open, sides)
    }

    fn of_points(points: &[Vec2<T>], ends: Ends, sides: Sides) -> Result<Self, Error> {
        Self::with_boundary(points, ends, sides, &Boundary::new)
    }

    /// The chain with its x and y multiplied by these factors, which keeps its solid side.
    pub(crate) fn scaled(&self, scale: Vec2<T>) -> Result<Self, Error> {
        let points = self.points().iter().map(|&point| Vec2::from(point).times(scale));
        let points = check::points("points", points, 2, MAX_VERTICES)?;
        let sides = match (self.sides(), (scale.x < T::ZERO) != (scale.y < T::ZERO)) {
            (Sides::Left, true) => Sides::Right,
            (Sides::Right, true) => Sides::Left,
            (sides, _) => sides,
        };
        let ends = if self.is_closed() { Ends::Joined } else { Ends::Open };
        Self::with_boundary(&points, ends, sides, &|edges| self.0.boundary.scaled(scale, edges))
    }

    fn with_boundary(
        points: &[Vec2<T>],
        ends: Ends,
        sides: Sides,
        index: &dyn Fn(Vec<BoundaryEdge<T>>) -> Boundary<T>,
    ) -> Result<Self, Error> {
        let is_closed = ends == Ends::Joined;
        let backing = if sides == Sides::Both { Backing::TwoSided } else { Backing::OneWay };
        let mut edges = Vec::with_capacity(points.len());
        links(points, is_closed)
            .for_each(|(id, link)| edges.push(BoundaryEdge::alone(link, id, backing)));
        let count = check::count("distinct points", edges.len() + 1, 2, usize::MAX)? - 1;

        // An open chain that comes back to its first point has a joint there too.
        let is_loop = edges[0].edge.start == edges[count - 1].edge.end;
        for index in 0..count - usize::from(!is_loop) {
            let next = if index + 1 < count { index + 1 } else { 0 };
            (edges[index].after, edges[next].before) =
                (edges[next].edge.normal, edges[index].edge.normal);
        }
        if sides == Sides::Left {
            edges.iter_mut().for_each(|edge| *edge = edge.reversed());
        }
        let points = points.iter().map(|point| point.point()).collect();
        Ok(Self(Arc::new(Inner {
            revision: Revision::new(),
            points,
            is_closed,
            sides,
            boundary: index(edges),
        })))
    }

    /// The points, as they were given.
    pub fn points(&self) -> &[Point2<T>] {
        &self.0.points
    }

    /// Whether it was built by [`Chain::closed`].
    pub fn is_closed(&self) -> bool {
        self.0.is_closed
    }

    /// From which sides it collides.
    pub fn sides(&self) -> Sides {
        self.0.sides
    }

    /// No area and no inertia, at the mean of the segments' midpoints.
    pub fn mass_properties(&self) -> MassProperties<T> {
        MassProperties::of_parts(
            self.0.segments().map(|segment| (Transform::IDENTITY, segment.mass_properties())),
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ends {
    Open,
    Joined,
}

/// The segments that have a length, each with the index of its first point.
fn links<T: Real>(
    points: &[impl IntoPoint<T>],
    is_closed: bool,
) -> impl Iterator<Item = (u32, Edge<T>)> {
    let point = |index: usize| (*points.get(index).unwrap_or(&points[0])).into_vec2();
    let starts = 0..points.len() - usize::from(!is_closed);
    let all = starts.map(move |index| (index as u32, Edge::new(point(index), point(index + 1))));
    all.filter(|(_, link)| link.start != link.end)
}

impl<T: Real> Inner<T> {
    fn segments(&self) -> impl Iterator<Item = Segment<T>> {
        links(&self.points, self.is_closed).map(|(_, edge)| Segment { edge })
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

    fn contains(&self, _point: Vec2<T>) -> bool {
        false
    }

    fn covers(&self, point: Vec2<T>) -> bool {
        self.boundary.passes_through(point)
    }

    fn traits(&self) -> Traits<T> {
        Traits { has_inside: false, has_curves: false, stretch: T::ZERO }
    }

    fn convex_parts(&self) -> Vec<CompoundPart<T>> {
        self.segments()
            .map(|segment| CompoundPart { shape: segment.into(), pose: Pose::IDENTITY })
            .collect()
    }
}

impl<T: Real> Place<T> for Chain<T> {
    #[inline]
    fn at(&self, pose: Pose<T>) -> Placed<'_, T> {
        Placed::of_solid(&*self.0, pose)
    }
}

impl<T: Real> PartialEq for Chain<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_closed == other.0.is_closed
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
