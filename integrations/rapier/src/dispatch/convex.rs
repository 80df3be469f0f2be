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
    /// Clockwise if it has been mirrored.
    Polygon(&'a [Vector]),
    /// By its outward normal.
    HalfSpace(Vector),
}

impl Core<'_> {
    #[inline]
    pub(super) fn triangle(&Triangle { a, b, c }: &Triangle) -> Self {
        Self::Triangle(if (b - a).perp_dot(c - a) < 0.0 { [a, c, b] } else { [a, b, c] })
    }

    /// Whether the corners go round clockwise.
    fn is_mirrored(&self) -> bool {
        let Self::Polygon([first, rest @ ..]) = *self else { return false };
        let area = |side: &[Vector]| (side[0] - *first).perp_dot(side[1] - *first);
        rest.windows(2).map(area).sum::<Real>() < 0.0
    }

    /// The corners, in order. A half-space has its origin.
    #[inline]
    pub(super) fn corners<'s>(&'s self, scratch: &'s mut [Vector; 4]) -> &'s [Vector] {
        match self {
            Self::Point | Self::HalfSpace(_) => &[Vector::ZERO],
            Self::Segment(ends) => ends,
            Self::Triangle(corners) => corners,
            Self::Polygon(corners) => corners,
            &Self::Cuboid(half) => {
                let mirrored = Vector::new(half.x, -half.y);
                *scratch = [-half, mirrored, half, -mirrored];
                scratch
            }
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

/// A side of a core, counter-clockwise. That of a point has no length.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub(super) start: Vector,
    pub(super) end: Vector,
    pub(super) index: u32,
}

impl Face {
    /// The outward unit normal, if the face has a length.
    #[inline]
    pub(super) fn normal(&self) -> Option<Vector> {
        (self.start - self.end).perp().try_normalize()
    }
}

impl Posed<'_> {
    /// The point of the surface that is farthest along a unit direction.
    #[inline(always)]
    pub(super) fn support(&self, direction: Vector) -> Vector {
        self.pose * self.convex.support(self.pose.rotation.inverse() * direction)
    }

    /// Whether a point is in the shape, or within `slack` of it.
    pub(super) fn holds(&self, point: Vector, slack: Real) -> bool {
        let (point, mut scratch) = (self.pose.inverse_transform_point(point), [Vector::ZERO; 4]);
        if let Core::HalfSpace(normal) = self.convex.core {
            return normal.dot(point) <= slack;
        }
        let (corners, reach) = (self.convex.core.corners(&mut scratch), self.convex.radius + slack);
        let (mut is_inside, is_mirrored) = (corners.len() > 2, self.convex.core.is_mirrored());
        for (index, &start) in corners.iter().enumerate() {
            let (side, offset) = (corners[next(corners, index)] - start, point - start);
            let along = offset.dot(side) / side.length_squared().max(Real::MIN_POSITIVE);
            if offset.distance_squared(side * along.clamp(0.0, 1.0)) <= reach * reach {
                return true;
            }
            is_inside &= (side.perp_dot(offset) > 0.0) != is_mirrored;
        }
        is_inside
    }

    /// Of the two faces at the farthest corner, the one that is more nearly across the direction.
    pub(super) fn face_toward(&self, direction: Vector) -> Face {
        let mut scratch = [Vector::ZERO; 4];
        let corners = self.convex.core.corners(&mut scratch);
        let direction = self.pose.rotation.inverse() * direction;
        let index = farthest(corners, direction);
        let before = index.checked_sub(1).unwrap_or(corners.len() - 1);
        let incoming = corners[index] - corners[before];
        let outgoing = corners[next(corners, index)] - corners[index];
        let lean =
            |side: Vector, other: Vector| side.dot(direction).powi(2) * other.length_squared();
        let is_incoming = lean(incoming, outgoing) < lean(outgoing, incoming);
        self.face(corners, if is_incoming { before } else { index })
    }

    pub(super) fn for_each_face(&self, mut visit: impl FnMut(Face)) {
        let mut scratch = [Vector::ZERO; 4];
        let corners = self.convex.core.corners(&mut scratch);
        (0..corners.len()).for_each(|index| visit(self.face(corners, index)));
    }

    fn face(&self, corners: &[Vector], index: usize) -> Face {
        let (start, end) = (corners[index], corners[next(corners, index)]);
        let (start, end) = if self.convex.core.is_mirrored() { (end, start) } else { (start, end) };
        Face { start: self.pose * start, end: self.pose * end, index: index as u32 }
    }
}

fn next(corners: &[Vector], index: usize) -> usize {
    if index + 1 < corners.len() { index + 1 } else { 0 }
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
