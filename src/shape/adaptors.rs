//! Convex shapes made from others without computing any vertices.

use nalgebra::{Point2, Vector2};

use super::Segment;
use crate::Error;
use crate::convex::{SupportEdge, SupportMap};
use crate::math::{IntoPoint, Pose, Real, Vec2, check, tolerance};

/// The Minkowski sum of two convex shapes: every point of one plus every point of the other.
///
/// It takes any [`SupportMap`], owned or borrowed. For polygons that are queried often, the
/// explicit [`minkowski::sum`](crate::minkowski::sum) is faster.
///
/// ```
/// use narrowphase::minkowski::{Reflected, Sum};
/// use narrowphase::prelude::*;
///
/// let (pillar, robot) = (Ellipse::new([2.0, 1.0])?, Segment::new([0.0, 0.0], [1.0, 0.0])?);
/// let forbidden = Sum::new(pillar, Reflected::new(robot));
/// assert_eq!(forbidden.support(-Vector2::x()), Point2::new(-3.0, 0.0));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sum<A, B> {
    a: A,
    b: B,
}

impl<A: SupportMap, B: SupportMap<Scalar = A::Scalar>> Sum<A, B> {
    /// The sum of two shapes that share a frame.
    pub fn new(a: A, b: B) -> Self {
        Self { a, b }
    }
}

impl<T: Real, A: SupportMap<Scalar = T>, B: SupportMap<Scalar = T>> SupportMap for Sum<A, B> {
    type Scalar = T;

    #[inline]
    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        (Vec2::from(self.a.support(direction)) + self.b.support(direction).into()).point()
    }

    #[inline]
    fn radius(&self) -> T {
        check::allowance(self.a.radius()) + check::allowance(self.b.radius())
    }

    fn support_edge(&self, direction: Vector2<T>) -> Option<SupportEdge<T>> {
        let of_a =
            self.a.support_edge(direction).and_then(|edge| Flat::new(edge, direction.into()));
        let of_b =
            self.b.support_edge(direction).and_then(|edge| Flat::new(edge, direction.into()));
        // Both face the direction. Their cosines would round to a tie where they are nearly parallel.
        let tilt = |side: &Flat<T>| side.normal.cross(direction.into()).vabs();
        match (of_a, of_b) {
            (Some(a), Some(b)) if a.is_parallel_to(&b) => {
                Some(SupportEdge::new(a.start + b.start, a.end + b.end, a.id << 1))
            }
            (Some(a), b) if b.is_none_or(|b| tilt(&a) <= tilt(&b)) => {
                Some(a.plus_support_of(&self.b, 0))
            }
            (_, b) => Some(b?.plus_support_of(&self.a, 1)),
        }
    }
}

/// A flat side of one term of a sum, counter-clockwise.
#[derive(Clone, Copy)]
struct Flat<T> {
    start: Vec2<T>,
    end: Vec2<T>,
    normal: Vec2<T>,
    id: u32,
}

impl<T: Real> Flat<T> {
    /// `None` if the side has no length.
    fn new(edge: SupportEdge<T>, facing: Vec2<T>) -> Option<Self> {
        let (start, end, id) = (Vec2::from(edge.start), Vec2::from(edge.end), edge.id);
        let normal = (end - start).right().unit()?;
        Some(if normal.dot(facing) >= T::ZERO {
            Self { start, end, normal, id }
        } else {
            Self { start: end, end: start, normal: -normal, id }
        })
    }

    fn is_parallel_to(&self, other: &Self) -> bool {
        (self.normal - other.normal).taxicab_length()
            <= tolerance::roundings(tolerance::PARALLEL_NORMALS, T::ONE)
    }

    /// The side of the sum that this one becomes. `term` keeps the two shapes' ids apart.
    fn plus_support_of(&self, other: &impl SupportMap<Scalar = T>, term: u32) -> SupportEdge<T> {
        let shift = Vec2::from(other.support(self.normal.vector()));
        SupportEdge::new(self.start + shift, self.end + shift, self.id << 1 | term)
    }
}

/// A convex shape reflected through its origin, which is the same as turned half a circle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reflected<S>(S);

impl<S: SupportMap> Reflected<S> {
    /// The shape that holds `-p` for each point `p` of `shape`.
    pub fn new(shape: S) -> Self {
        Self(shape)
    }
}

impl<T: Real, S: SupportMap<Scalar = T>> SupportMap for Reflected<S> {
    type Scalar = T;

    #[inline]
    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        -self.0.support(-direction)
    }

    #[inline]
    fn radius(&self) -> T {
        self.0.radius()
    }

    fn support_edge(&self, direction: Vector2<T>) -> Option<SupportEdge<T>> {
        let edge = self.0.support_edge(-direction)?;
        Some(SupportEdge::new(-edge.start, -edge.end, edge.id))
    }
}

/// A convex shape turned and moved within its frame, so that the terms of a [`Sum`] can have poses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Posed<S: SupportMap> {
    shape: S,
    pose: Pose<S::Scalar>,
}

impl<S: SupportMap> Posed<S> {
    /// `shape` at `pose`.
    pub fn new(shape: S, pose: Pose<S::Scalar>) -> Self {
        Self { shape, pose }
    }
}

impl<T: Real, S: SupportMap<Scalar = T>> SupportMap for Posed<S> {
    type Scalar = T;

    #[inline]
    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        self.pose.transform_point(self.shape.support(self.pose.inverse_transform_vector(direction)))
    }

    #[inline]
    fn radius(&self) -> T {
        self.shape.radius()
    }

    fn support_edge(&self, direction: Vector2<T>) -> Option<SupportEdge<T>> {
        let edge = self.shape.support_edge(self.pose.inverse_transform_vector(direction))?;
        let [start, end] = [edge.start, edge.end].map(|end| self.pose.transform_point(end));
        Some(SupportEdge::new(start, end, edge.id))
    }
}

/// All that a convex shape covers as it moves along a straight line without turning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swept<S: SupportMap>(Sum<S, Segment<S::Scalar>>);

impl<S: SupportMap> Swept<S> {
    /// The sweep from where the shape is to `displacement` farther on, in the shape's frame.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    pub fn new(shape: S, displacement: impl IntoPoint<S::Scalar>) -> Result<Self, Error> {
        let path = Segment::new(Vec2::ZERO, check::point("displacement", displacement)?)?;
        Ok(Self(Sum::new(shape, path)))
    }
}

impl<T: Real, S: SupportMap<Scalar = T>> SupportMap for Swept<S> {
    type Scalar = T;

    #[inline]
    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        self.0.support(direction)
    }

    #[inline]
    fn radius(&self) -> T {
        self.0.radius()
    }

    fn support_edge(&self, direction: Vector2<T>) -> Option<SupportEdge<T>> {
        self.0.support_edge(direction)
    }
}
