//! A convex shape of parry's, borrowed and seen as a core grown by a radius.

use super::parry::math::{Pose, Real, Vector};
use super::parry::shape::{Triangle, TypedShape};

#[derive(Clone, Copy)]
pub(super) struct Convex<'a> {
    pub(super) core: Core<'a>,
    pub(super) radius: Real,
}

/// A `u64` tag aligns the payloads, so that a core is read back in the pieces it was written in.
#[derive(Clone, Copy)]
#[repr(u64)]
pub(super) enum Core<'a> {
    Point,
    Segment([Vector; 2]),
    /// By its half extents.
    Cuboid(Vector),
    /// Counter-clockwise, unless it is flat.
    Triangle([Vector; 3]),
    Polygon(&'a [Vector]),
    /// By its outward normal.
    HalfSpace(Vector),
}

impl Core<'_> {
    #[inline]
    pub(super) fn triangle(&Triangle { a, b, c }: &Triangle) -> Self {
        Self::Triangle(if (b - a).perp_dot(c - a) < 0.0 { [a, c, b] } else { [a, b, c] })
    }

    /// One of the corners. A half-space has its origin.
    #[inline]
    pub(super) fn any_corner(&self) -> Vector {
        match *self {
            Self::Point | Self::HalfSpace(_) | Self::Polygon([]) => Vector::ZERO,
            Self::Cuboid(corner)
            | Self::Segment([corner, _])
            | Self::Triangle([corner, ..])
            | Self::Polygon(&[corner, ..]) => corner,
        }
    }
}

impl<'a> Convex<'a> {
    /// `None` for a concave shape, or a user's own.
    #[inline(always)]
    pub(super) fn of(shape: &TypedShape<'a>) -> Option<Self> {
        let of = |core, radius| Some(Self { core, radius });
        match *shape {
            TypedShape::Ball(it) => of(Core::Point, it.radius),
            TypedShape::Segment(it) => of(Core::Segment([it.a, it.b]), 0.0),
            TypedShape::Capsule(it) => of(Core::Segment([it.segment.a, it.segment.b]), it.radius),
            TypedShape::Cuboid(it) => of(Core::Cuboid(it.half_extents), 0.0),
            TypedShape::Triangle(it) => of(Core::triangle(it), 0.0),
            TypedShape::ConvexPolygon(it) => of(Core::Polygon(it.points()), 0.0),
            TypedShape::HalfSpace(it) => of(Core::HalfSpace(it.normal), 0.0),
            TypedShape::RoundCuboid(it) => {
                of(Core::Cuboid(it.inner_shape.half_extents), it.border_radius)
            }
            TypedShape::RoundTriangle(it) => of(Core::triangle(&it.inner_shape), it.border_radius),
            TypedShape::RoundConvexPolygon(it) => {
                of(Core::Polygon(it.inner_shape.points()), it.border_radius)
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn is_ball(&self) -> bool {
        matches!(self.core, Core::Point)
    }

    #[inline(always)]
    pub(super) fn is_half_space(&self) -> bool {
        matches!(self.core, Core::HalfSpace(_))
    }

    /// The point of the surface that is farthest along a unit direction. The shape must have bounds.
    #[inline(always)]
    pub(super) fn support(&self, direction: Vector) -> Vector {
        let corner = match &self.core {
            Core::Point | Core::HalfSpace(_) => Vector::ZERO,
            Core::Cuboid(half) => half.copysign(direction),
            Core::Segment(ends) => ends[farthest(ends, direction)],
            Core::Triangle(corners) => corners[farthest(corners, direction)],
            Core::Polygon(corners) => corners[farthest(corners, direction)],
        };
        corner + direction * self.radius
    }

    /// A hash of the shape's numbers.
    #[inline(always)]
    pub(super) fn fingerprint(&self) -> u64 {
        let core = match &self.core {
            Core::Point => 0,
            Core::Segment(ends) => fingerprint(ends),
            Core::Cuboid(half) => bits(*half),
            Core::Triangle(corners) => fingerprint(corners),
            Core::Polygon(corners) => fingerprint(corners),
            Core::HalfSpace(normal) => !bits(*normal),
        };
        core.wrapping_add(bits(Vector::new(self.radius, 0.0)).rotate_left(13))
    }
}

/// A hash of points. It is taken on every call, so four points at a time share one step of the chain.
#[inline(always)]
pub(super) fn fingerprint(points: &[Vector]) -> u64 {
    let chain = |hash: u64, next: u64| hash.rotate_left(23).wrapping_add(next);
    let (fours, rest) = points.as_chunks::<4>();
    let of_four = |four: &[Vector; 4]| four.iter().map(|&point| bits(point)).fold(0, chain);
    let hash = fours.iter().map(of_four).fold(1, |hash: u64, four| chain(hash, four).swap_bytes());
    rest.iter().map(|&point| bits(point)).fold(hash, chain)
}

#[inline(always)]
#[allow(clippy::useless_conversion, reason = "an `f32` has narrower bits")]
fn bits(Vector { x, y }: Vector) -> u64 {
    u64::from(x.to_bits()).wrapping_add(u64::from(y.to_bits()).rotate_left(32))
}

/// A convex shape somewhere. Its methods take and give directions and points of the outer frame.
#[derive(Clone, Copy)]
pub(super) struct Posed<'a> {
    pub(super) convex: Convex<'a>,
    pub(super) pose: Pose,
}

impl Posed<'_> {
    /// The point of the surface that is farthest along a unit direction.
    #[inline(always)]
    pub(super) fn support(&self, direction: Vector) -> Vector {
        self.pose * self.convex.support(self.pose.rotation.inverse() * direction)
    }
}

#[inline(always)]
fn farthest(corners: &[Vector], direction: Vector) -> usize {
    let (mut best, mut greatest) = (0, Real::MIN);
    for (index, corner) in corners.iter().enumerate() {
        let height = corner.dot(direction);
        (best, greatest) = if height > greatest { (index, height) } else { (best, greatest) };
    }
    best
}
