//! Building a core, and asking it for its support points and edges.

use core::fmt;

use super::edge::{Edge, IndexedEdge};
use super::perimeter::Perimeter;
use super::polygon::PolygonCore;
use super::small_polygon::SmallPolygon;
use super::support_map::{Core, Kind};
use crate::compiled::compile_once;
use crate::geometry::{MAX_VERTICES, turn};
use crate::math::{Aabb, IntoPoint, Real, Vec2, check};
use crate::{Argument, Error};

compile_once!(Kind::<T>::support, Kind::<T>::edge_facing);

impl<'a, T: Real> Core<'a, T> {
    /// The shape's origin.
    #[inline]
    pub const fn point() -> Self {
        Self(Kind::Point)
    }

    /// The segment between two points.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond [`Real::RANGE`].
    #[inline]
    pub fn segment(a: impl IntoPoint<T>, b: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self(Kind::Segment(Edge::new(check::point("a", a)?, check::point("b", b)?))))
    }

    /// A box around the shape's origin.
    ///
    /// # Errors
    /// If a half extent is negative, not finite or beyond [`Real::RANGE`].
    #[inline]
    pub fn rectangle(half_extents: impl IntoPoint<T>) -> Result<Self, Error> {
        Ok(Self(Kind::Rectangle(check::extents("half_extents", half_extents)?)))
    }

    /// Borrowed vertices, of which up to eight take the fast path.
    ///
    /// They are checked on every call. A [`ConvexPolygon`](crate::ConvexPolygon) is checked once,
    /// takes untidy outlines and is fast at any size.
    ///
    /// # Errors
    /// Unless there are three or more, in range, strictly convex and counter-clockwise.
    #[inline]
    pub fn polygon(vertices: &'a [[T; 2]]) -> Result<Self, Error> {
        let count = check::count("vertices", vertices.len(), 3, MAX_VERTICES)?;
        let checked = |index| check::point(Argument::item("vertices", index), vertices[index]);
        let (mut before, mut previous) = (checked(count - 2)?, checked(count - 1)?);
        let mut laps = 0;
        for index in 0..count {
            let next = checked(index)?;
            let (incoming, outgoing) = (previous - before, next - previous);
            laps += usize::from(incoming.x <= T::ZERO && outgoing.x > T::ZERO);
            let (index, vertex) = (index.checked_sub(1).unwrap_or(count - 1), previous.widen());
            // Rounding can hide a slight turn, so only the exact test may refuse.
            if incoming.cross(outgoing) <= T::ZERO && turn(before, previous, next) <= 0.0 {
                return Err(Error::Concave { index, vertex });
            } else if laps > 1 {
                return Err(Error::OutOfOrder { index, vertex });
            }
            (before, previous) = (previous, next);
        }
        Ok(Self(Kind::Vertices(vertices)))
    }
}

impl<T: Real> Kind<'_, T> {
    /// The point farthest along `direction`. A user's shape may answer nonsense.
    #[inline(always)]
    pub(crate) fn unchecked_support(&self, direction: Vec2<T>) -> Vec2<T> {
        match *self {
            Self::Point | Self::HalfPlane(_) => Vec2::ZERO,
            Self::Segment(segment) => segment.support(direction),
            Self::Rectangle(half) => half.vcopysign(direction),
            Self::Polygon(polygon) => polygon_support(polygon, direction),
            Self::Vertices(vertices) => vertex(vertices, farthest(vertices, direction)),
            Self::Ellipse(half) => ellipse_support(half, direction),
            Self::General(shape) => shape.support(direction.vector()).into(),
        }
    }

    /// The point farthest along `direction`; the origin if a user's shape answers nonsense.
    #[inline(never)]
    pub(crate) fn support(&self, direction: Vec2<T>) -> Vec2<T> {
        let point = self.unchecked_support(direction);
        if check::is_plausible(point) { point } else { Vec2::ZERO }
    }

    /// Whether the core is known by its vertices. A point has one.
    #[inline(always)]
    pub(crate) fn is_polygonal(&self) -> bool {
        !matches!(self, Self::Ellipse(_) | Self::HalfPlane(_) | Self::General(_))
    }

    /// Whether it is anything but a half-plane.
    #[inline(always)]
    pub(crate) fn is_bounded(&self) -> bool {
        !matches!(self, Self::HalfPlane(_))
    }

    /// The edges of a polygonal core, counter-clockwise. A segment has two, and a point none.
    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge<T>> {
        (0..self.edge_count()).map(|index| self.edge(index))
    }

    #[inline]
    pub(crate) fn edge_count(&self) -> usize {
        match *self {
            Self::Point | Self::Ellipse(_) | Self::HalfPlane(_) | Self::General(_) => 0,
            Self::Segment(_) => 2,
            Self::Rectangle(_) => 4,
            Self::Polygon(polygon) => polygon.len(),
            Self::Vertices(vertices) => vertices.len(),
        }
    }

    /// One of the [`edges`](Self::edges).
    pub(crate) fn edge(&self, index: usize) -> Edge<T> {
        match *self {
            Self::Segment(segment) if index == 0 => segment,
            Self::Segment(segment) => segment.reversed(),
            Self::Rectangle(half) => SmallPolygon::of_box(half).edge(index),
            Self::Polygon(polygon) => polygon.edge(index),
            Self::Vertices(vertices) => {
                Edge::new(vertex(vertices, index), vertex(vertices, (index + 1) % vertices.len()))
            }
            Self::Point | Self::Ellipse(_) | Self::HalfPlane(_) | Self::General(_) => {
                Edge::at(Vec2::ZERO, Vec2::Y)
            }
        }
    }

    /// The flat edge that faces `direction` best, if there is one. A user's shape may offer an edge
    /// that does not reach its support point.
    #[inline(never)]
    pub(crate) fn edge_facing(&self, direction: Vec2<T>) -> Option<IndexedEdge<T>> {
        let index = match *self {
            Self::Point | Self::Ellipse(_) | Self::HalfPlane(_) => return None,
            Self::Segment(segment) => {
                let index = usize::from(!segment.faces(direction));
                return Some(IndexedEdge { edge: segment.facing(direction), index });
            }
            Self::Rectangle(half) => return Some(box_edge_facing(half, direction)),
            Self::Polygon(polygon) if polygon.is_small() => {
                return Some(polygon.small.edge_facing(direction));
            }
            Self::Polygon(polygon) => polygon.index_facing(direction),
            Self::Vertices(vertices) => {
                let after = farthest(vertices, direction);
                let before = after.checked_sub(1).unwrap_or(vertices.len() - 1);
                let middle = self.edge(before).normal.bisector(self.edge(after).normal);
                if direction.cross(middle) > T::ZERO { before } else { after }
            }
            Self::General(shape) => {
                let offered = shape.support_edge(direction.vector())?;
                let (start, end) = (Vec2::from(offered.start), Vec2::from(offered.end));
                return (check::is_plausible(start) && check::is_plausible(end)).then(|| {
                    let edge = Edge::new(start, end).facing(direction);
                    IndexedEdge { edge, index: offered.id as usize }
                });
            }
        };
        Some(IndexedEdge { edge: self.edge(index), index })
    }

    /// Whether [`Kind::as_small`] applies.
    #[inline(always)]
    pub(crate) fn is_small(&self) -> bool {
        match *self {
            Self::Point | Self::Segment(_) | Self::Rectangle(_) => true,
            Self::Polygon(polygon) => polygon.is_small(),
            Self::Vertices(vertices) => vertices.len() <= SmallPolygon::<T>::CAPACITY,
            Self::Ellipse(_) | Self::HalfPlane(_) | Self::General(_) => false,
        }
    }

    /// The core laid out in lanes, borrowed or built in `scratch`. It must be small.
    #[inline(always)]
    pub(crate) fn as_small<'s>(
        &'s self,
        scratch: &'s mut Option<SmallPolygon<T>>,
    ) -> &'s SmallPolygon<T> {
        match *self {
            Self::Polygon(polygon) => &polygon.small,
            Self::Segment(segment) => scratch.insert(SmallPolygon::of_segment(segment)),
            Self::Rectangle(half) => scratch.insert(SmallPolygon::of_box(half)),
            Self::Vertices(vertices) => scratch.insert(SmallPolygon::of_vertices(vertices)),
            _ => scratch.insert(SmallPolygon::of_box(Vec2::ZERO)),
        }
    }

    /// A point in the middle of the core, in its frame.
    #[inline]
    pub(crate) fn center(&self) -> Vec2<T> {
        match *self {
            Self::Point | Self::Rectangle(_) | Self::Ellipse(_) | Self::HalfPlane(_) => Vec2::ZERO,
            Self::Segment(segment) => (segment.start + segment.end) * T::HALF,
            Self::Polygon(polygon) => polygon.center(),
            Self::Vertices(_) | Self::General(_) => self.local_box().middle(),
        }
    }

    /// A distance from `point`, in the core's frame, that no point of the core exceeds.
    #[inline]
    pub(crate) fn reach_from(&self, point: Vec2<T>) -> T {
        match *self {
            Self::Point => point.length(),
            Self::Segment(Edge { start, end, .. }) => {
                (start - point).length_squared().vmax((end - point).length_squared()).vsqrt()
            }
            Self::Rectangle(half) | Self::Ellipse(half) => (point.vabs() + half).length(),
            Self::Polygon(polygon) => (polygon.center() - point).length() + polygon.outer_radius,
            Self::HalfPlane(_) => check::greatest_reach(),
            Self::Vertices(_) | Self::General(_) => self.local_box().reach_from(point),
        }
    }

    /// A quick bound on how far the core reaches from its origin; zero for a half-plane.
    #[inline(always)]
    pub(crate) fn scale(&self) -> T {
        match *self {
            Self::Point | Self::HalfPlane(_) => T::ZERO,
            Self::Segment(Edge { start, end, .. }) => {
                start.taxicab_length().vmax(end.taxicab_length())
            }
            Self::Rectangle(half) => half.x + half.y,
            Self::Polygon(polygon) if polygon.is_small() => polygon.small.reach,
            kind => kind.reach_from(Vec2::ZERO),
        }
    }

    /// No part of the core's boundary is curved more than a circle of this radius.
    #[inline(always)]
    pub(crate) fn least_curvature_radius(&self) -> T {
        match *self {
            Self::Ellipse(Vec2 { x, y }) => x.vmin(y) * (x.vmin(y) / x.vmax(y)),
            _ => T::ZERO,
        }
    }

    pub(crate) fn local_box(&self) -> Aabb<T> {
        let axes = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y];
        Aabb::of_points(axes.map(|direction| self.support(direction)))
    }
}

/// Inlined at each step of GJK, this would take a twentieth of the crate's time to compile.
#[inline(never)]
fn polygon_support<T: Real>(polygon: &PolygonCore<T>, direction: Vec2<T>) -> Vec2<T> {
    polygon.vertex(polygon.support_index(direction))
}

/// Stretches the direction to the unit circle's frame, and the circle's answer back.
#[inline(never)]
pub(crate) fn ellipse_support<T: Real>(half: Vec2<T>, direction: Vec2<T>) -> Vec2<T> {
    let stretched = direction.times(half);
    let on_circle = match stretched.polar(Vec2::ZERO).direction {
        unit if unit != Vec2::ZERO => unit,
        _ => stretched.unit().unwrap_or(Vec2::X),
    };
    on_circle.times(half)
}

/// The edges are numbered as in [`SmallPolygon::of_box`].
#[inline]
fn box_edge_facing<T: Real>(half: Vec2<T>, direction: Vec2<T>) -> IndexedEdge<T> {
    let is_upright = direction.x.vabs() > direction.y.vabs();
    let normal = direction.axis(is_upright);
    let index = usize::from(is_upright) + 2 * usize::from(normal.y > normal.x);
    IndexedEdge { edge: Edge::of_box(half, normal), index }
}

fn vertex<T: Real>(vertices: &[[T; 2]], index: usize) -> Vec2<T> {
    Vec2::new(vertices[index][0], vertices[index][1])
}

#[inline(never)]
fn farthest<T: Real>(vertices: &[[T; 2]], direction: Vec2<T>) -> usize {
    let is_farther =
        |i, than| (vertex(vertices, i) - vertex(vertices, than)).dot(direction) > T::ZERO;
    (1..vertices.len()).fold(0, |best, i| if is_farther(i, best) { i } else { best })
}

impl<T: Real> fmt::Debug for Kind<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Point => f.write_str("Point"),
            Self::Segment(edge) => {
                f.debug_tuple("Segment").field(&edge.start).field(&edge.end).finish()
            }
            Self::Rectangle(half) => f.debug_tuple("Rectangle").field(half).finish(),
            Self::Polygon(polygon) => f.debug_tuple("Polygon").field(&polygon.vertices).finish(),
            Self::Vertices(vertices) => f.debug_tuple("Polygon").field(vertices).finish(),
            Self::Ellipse(half) => f.debug_tuple("Ellipse").field(half).finish(),
            Self::HalfPlane(normal) => f.debug_tuple("HalfPlane").field(normal).finish(),
            Self::General(_) => f.write_str("General"),
        }
    }
}
