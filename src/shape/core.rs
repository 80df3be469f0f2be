//! What kind of set a convex shape's core is.

use core::fmt;

use super::{Edge, PolygonCore, Rod, SmallPolygon, SupportEdge, SupportMap};
use crate::geometry::{MAX_VERTICES, turn};
use crate::math::{IntoPoint, Real, Select, Vec2, check};
use crate::{Argument, Error};

/// A core that has fast paths, as [`SupportMap::core`] returns it.
///
/// A newtype forwards the `core` of the shape inside it. Other types build one here.
#[derive(Clone, Copy, Debug)]
pub struct Core<'a, T: Real>(pub(crate) Kind<'a, T>);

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
        Ok(Self(Kind::Segment(Rod::new(check::point("a", a)?, check::point("b", b)?))))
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

/// Every kind of core that the queries tell apart.
///
/// The wide tag starts every payload on a word. Half words would be pieced together in memory.
#[derive(Clone, Copy)]
#[repr(u64)]
pub(crate) enum Kind<'a, T: Real> {
    Point,
    Segment(Rod<T>),
    /// By its half extents.
    Rectangle(Vec2<T>),
    Polygon(&'a PolygonCore<T>),
    Vertices(&'a [[T; 2]]),
    /// By its outward normal. It has no support points, so every query takes it aside first.
    HalfPlane(Vec2<T>),
    /// Known only by its support points.
    General(&'a dyn SupportMap<Scalar = T>),
}

impl<T: Real> Kind<'_, T> {
    /// The point farthest along `direction`. A polygon climbs from vertex `hint` and updates it.
    #[inline]
    pub(crate) fn support_from(&self, direction: Vec2<T>, hint: &mut u32) -> Vec2<T> {
        match *self {
            Self::Point | Self::HalfPlane(_) => Vec2::ZERO,
            Self::Segment(rod) => rod.support(direction),
            Self::Rectangle(half) => half.vcopysign(direction),
            Self::Polygon(polygon) => {
                let ring = polygon.ring();
                let index = ring.support_index(direction, *hint as usize);
                *hint = index as u32;
                ring.vertex(index)
            }
            Self::Vertices(vertices) => vertex(vertices, farthest(vertices, direction)),
            Self::General(shape) => shape.support(direction.vector()).into(),
        }
    }

    /// The point farthest along `direction`; the origin if a user's shape answers nonsense.
    #[inline]
    pub(crate) fn support(&self, direction: Vec2<T>) -> Vec2<T> {
        let point = self.support_from(direction, &mut 0);
        if check::is_plausible(point) { point } else { Vec2::ZERO }
    }

    /// The side that faces `direction` best, if there is a flat one.
    pub(crate) fn support_edge(&self, direction: Vec2<T>) -> Option<SupportEdge<T>> {
        let edge = match *self {
            Self::Point | Self::HalfPlane(_) => return None,
            Self::General(shape) => return shape.support_edge(direction.vector()),
            Self::Segment(rod) => rod.edge_facing(direction),
            Self::Rectangle(half) => Edge::of_box(half, direction),
            Self::Polygon(polygon) => polygon.ring().edge_facing(direction),
            Self::Vertices(vertices) => {
                let (count, tip) = (vertices.len(), farthest(vertices, direction));
                let side =
                    |i| Rod::new(vertex(vertices, i), vertex(vertices, (i + 1) % count)).edge(i);
                let (before, after) = (side((tip + count - 1) % count), side(tip));
                Edge::select((before.normal - after.normal).dot(direction) > T::ZERO, before, after)
            }
        };
        Some(SupportEdge::new(edge.start, edge.end, edge.label.narrow() as u32))
    }

    /// The flat sides, if they are known.
    pub(crate) fn sides(&self) -> impl Iterator<Item = Edge<T>> {
        let count = match *self {
            Self::Segment(_) => 2,
            Self::Rectangle(_) => 4,
            Self::Polygon(polygon) => polygon.vertices.len(),
            _ => 0,
        };
        (0..count).filter_map(move |index| match *self {
            Self::Segment(rod) => Some(rod.side(index == 0)),
            Self::Rectangle(half) => {
                Some(Edge::of_box(half, [-Vec2::Y, Vec2::X, Vec2::Y, -Vec2::X][index]))
            }
            Self::Polygon(polygon) => Some(polygon.ring().edge(index)),
            _ => None,
        })
    }

    /// Whether [`Kind::as_small`] applies.
    #[inline(always)]
    pub(crate) fn is_small(&self) -> bool {
        match *self {
            Self::Point | Self::Segment(_) | Self::Rectangle(_) => true,
            Self::Polygon(polygon) => polygon.is_small(),
            Self::Vertices(vertices) => vertices.len() <= SmallPolygon::<T>::CAPACITY,
            Self::HalfPlane(_) | Self::General(_) => false,
        }
    }

    /// The core laid out in lanes, borrowed or built in `room`. It must be small.
    #[inline(always)]
    pub(crate) fn as_small<'s>(
        &'s self,
        room: &'s mut Option<SmallPolygon<T>>,
    ) -> &'s SmallPolygon<T> {
        match *self {
            Self::Polygon(polygon) => &polygon.small,
            Self::Segment(rod) => room.insert(SmallPolygon::of_rod(rod)),
            Self::Rectangle(half) => room.insert(SmallPolygon::of_box(half)),
            Self::Vertices(vertices) => room.insert(SmallPolygon::of_borrowed(vertices)),
            _ => room.insert(SmallPolygon::of_box(Vec2::ZERO)),
        }
    }
}

fn vertex<T: Real>(vertices: &[[T; 2]], index: usize) -> Vec2<T> {
    Vec2::new(vertices[index][0], vertices[index][1])
}

fn farthest<T: Real>(vertices: &[[T; 2]], direction: Vec2<T>) -> usize {
    let is_farther =
        |i, than| (vertex(vertices, i) - vertex(vertices, than)).dot(direction) > T::ZERO;
    (1..vertices.len()).fold(0, |best, i| if is_farther(i, best) { i } else { best })
}

impl<T: Real> fmt::Debug for Kind<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Point => f.write_str("Point"),
            Self::Segment(rod) => {
                f.debug_tuple("Segment").field(&rod.start).field(&rod.end).finish()
            }
            Self::Rectangle(half) => f.debug_tuple("Rectangle").field(half).finish(),
            Self::Polygon(polygon) => f.debug_tuple("Polygon").field(&polygon.vertices).finish(),
            Self::Vertices(vertices) => f.debug_tuple("Polygon").field(vertices).finish(),
            Self::HalfPlane(normal) => f.debug_tuple("HalfPlane").field(normal).finish(),
            Self::General(_) => f.write_str("General"),
        }
    }
}
