//! Area, centroid and inertia.

use alloc::vec::Vec;
use core::f64::consts::PI;
use core::iter::Sum;
use core::ops::{Add, AddAssign};

use nalgebra::Point2;

use crate::Error;
use crate::convex::{Convex, Edge, Kind, Rim, SupportMap};
use crate::math::{Aabb, IntoPoint, Lanes, Pose, Real, Transform, Vec2, check, tolerance};

/// How far an arc of a user's shape may be from its chord, as a fraction of the shape's width.
const BULGE: f64 = 1.0 / 65536.0;

/// How a shape is spread out. A shape gives its own at density 1, and those of a body's colliders
/// can be added up.
///
/// ```
/// use narrowphase::prelude::*;
///
/// let weight = Rectangle::new([0.5, 0.5])?.mass_properties().scaled_by_density(2.0)?;
/// let [left, right] = [-1.0, 3.0].map(|x| Pose::from_translation([x, 0.0]));
/// let dumbbell = weight.transformed(left?) + weight.transformed(right?);
/// assert_eq!((dumbbell.mass(), dumbbell.centroid), (4.0, Point2::new(1.0, 0.0)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties<T: Real> {
    /// The area, times the density if one has been applied: the [mass](Self::mass).
    pub area: T,
    /// The centre of mass, in the shape's frame. Without area, the middle of the shape.
    pub centroid: Point2<T>,
    /// The moment of inertia about the centroid.
    pub inertia: T,
}

impl<T: Real> MassProperties<T> {
    /// Those of any convex shape, such as your own, at density 1.
    ///
    /// Unless its [`core`](SupportMap::core) is known, they are those of a polygon through about a thousand
    /// support points. That is within 2 × 10⁻⁵ of the shape's width, and much nearer on average.
    pub fn of(shape: &(impl SupportMap<Scalar = T> + ?Sized)) -> Self {
        Self::of_convex(&Convex::of(shape, &shape, Transform::IDENTITY))
    }

    fn of_convex(convex: &Convex<T>) -> Self {
        match (convex.kind, convex.radius) {
            (Kind::Point, radius) => Self::of_disc(radius),
            (Kind::Segment(edge), radius) => Self::of_capsule(edge, radius),
            (Kind::Rectangle(half), radius) => Self::of_box(half, radius),
            (Kind::Polygon(polygon), radius) => Self::of_polygon(&polygon.vertices, radius),
            (Kind::Vertices(vertices), radius) => Self::of_polygon(vertices, radius),
            (Kind::Ellipse(half), radius) if radius == T::ZERO => Self::of_ellipse(half),
            _ => Self::of_rim(&Rim { convex, frame: Transform::IDENTITY }),
        }
    }

    fn of_rim(rim: &Rim<T>) -> Self {
        let rounding = tolerance::roundings(tolerance::CONVERGED, rim.convex.scale()).widen();
        let mut corners = Vec::new();
        for quadrant in rim.quadrants() {
            let most = (BULGE * quadrant.bulge).vmax(rounding);
            rim.flatten(&quadrant, &|chord| chord.bulge <= most, &mut |chord| {
                corners.extend([chord.from.point, chord.apex()]);
            });
        }
        let (found, bounds) = (MassProperties::of_polygon(&corners, 0.0), Aabb::of_points(corners));
        if found.area <= rounding * bounds.half_size().taxicab_length() {
            return Self::new(0.0, bounds.middle(), 0.0);
        }
        Self::new(found.area, found.centroid.into(), found.inertia)
    }

    /// The mass: another name for `area`, which reads better once a density has been applied.
    pub fn mass(&self) -> T {
        self.area
    }

    /// With the mass and the inertia multiplied by `density`. They stop at the greatest finite number.
    ///
    /// # Errors
    /// If the density is negative, not finite or beyond [`Real::RANGE`].
    pub fn scaled_by_density(self, density: T) -> Result<Self, Error> {
        let density = check::length("density", density)?;
        let [area, inertia] = [self.area, self.inertia].map(|it| (it * density).vmin(T::GREATEST));
        Ok(Self { area, inertia, ..self })
    }

    /// Those of the same shape at `pose`, in the frame that `pose` is given in.
    #[must_use]
    pub fn transformed(self, pose: Pose<T>) -> Self {
        Self { centroid: pose.transform_point(self.centroid), ..self }
    }

    /// The moment of inertia about a point, such as a hinge, by the parallel axis theorem.
    pub fn inertia_about(&self, point: impl IntoPoint<T>) -> T {
        let offset = point.into_vec2() - Vec2::from(self.centroid);
        (self.inertia + self.area * offset.length_squared()).vmin(T::GREATEST)
    }

    #[inline]
    pub(crate) fn new(area: f64, centroid: Vec2<f64>, inertia: f64) -> Self {
        let inertia = T::of(inertia).vclamp(T::ZERO, T::GREATEST);
        Self { area: T::of(area).vmin(T::GREATEST), centroid: centroid.cast().point(), inertia }
    }

    /// Within [`Real::RANGE`] nothing overflows, here or in [`of_box`](Self::of_box).
    #[inline]
    pub(crate) fn of_disc(radius: T) -> Self {
        let area = T::of(PI) * (radius * radius);
        Self { area, centroid: Vec2::ZERO.point(), inertia: T::HALF * area * (radius * radius) }
    }

    #[inline]
    pub(crate) fn of_ellipse(half: Vec2<T>) -> Self {
        let half = half.cast::<f64>();
        let area = PI * half.x * half.y;
        Self::new(area, Vec2::ZERO, 0.25 * area * half.length_squared())
    }

    /// Of a box grown by a radius: the box, a strip along each side and a quarter disc at each corner.
    #[inline]
    pub(crate) fn of_box(half: Vec2<T>, radius: T) -> Self {
        let (Vec2 { x, y }, third) = (half, T::of(1.0 / 3.0));
        let core = T::of(4.0) * (x * y);
        let mut sum = Self {
            area: core,
            centroid: Vec2::ZERO.point(),
            inertia: core * half.length_squared() * third,
        };
        if radius > T::ZERO {
            for (along, across) in [(x, y), (y, x)] {
                let strips = T::of(4.0) * along * radius;
                sum.area += strips;
                sum.inertia += strips
                    * ((along * along + radius * radius) * third + across * (across + radius));
            }
            let disc = Self::of_disc(radius);
            let shift = T::of(8.0 / 3.0) * (x + y) * radius * radius * radius;
            sum.area += disc.area;
            sum.inertia += disc.inertia + disc.area * half.length_squared() + shift;
        }
        sum
    }

    /// Of a segment grown by a radius.
    #[inline]
    pub(crate) fn of_capsule(edge: Edge<T>, radius: T) -> Self {
        let centroid = ((edge.start + edge.end) * T::HALF).point();
        Self { centroid, ..Self::of_box(Vec2::new(T::HALF * edge.length(), T::ZERO), radius) }
    }

    /// Of one or more strictly convex, counter-clockwise vertices grown by a radius: a fan of triangles,
    /// a strip along each side and a sector at each corner.
    pub(crate) fn of_polygon(vertices: &[impl IntoPoint<T>], radius: T) -> Self {
        let (first, last) = (vertices[0].into_vec2(), vertices[vertices.len() - 1].into_vec2());
        if vertices.len() < 3 {
            return Self::of_capsule(Edge::new(first, last), radius);
        }
        let mut sum = Moments::about(first.cast());
        let corner = |vertex: Vec2<T>| vertex.cast::<f64>() - first.cast();
        let mut previous = corner(vertices[1].into_vec2());
        for next in vertices[2..].iter().map(|vertex| corner(vertex.into_vec2())) {
            sum.add_triangle(previous, next);
            previous = next;
        }
        if radius > T::ZERO {
            let mut side = Edge::new(corner(last), Vec2::ZERO);
            for vertex in vertices[1..].iter().chain(&vertices[..1]) {
                let next = Edge::new(side.end, corner(vertex.into_vec2()));
                let angle =
                    libm::atan2(side.normal.cross(next.normal).abs(), side.normal.dot(next.normal));
                sum.add_strip(&side, radius.widen());
                sum.add_sector(
                    side.end,
                    (next.normal - side.normal).right(),
                    angle,
                    radius.widen(),
                );
                side = next;
            }
        }
        sum.finish()
    }

    /// Of what lies to the left of a closed boundary, which has `middle` in its box.
    pub(crate) fn of_boundary(edges: impl Iterator<Item = Edge<T>>, middle: Vec2<T>) -> Self {
        let mut sum = Moments::about(middle.cast());
        for edge in edges {
            sum.add_triangle(edge.start.cast() - sum.origin, edge.end.cast() - sum.origin);
        }
        sum.finish()
    }

    /// Of what counter-clockwise outlines enclose, less their clockwise holes.
    #[cfg(feature = "union")]
    pub(crate) fn of_rings(rings: &[Vec<Vec2<f64>>]) -> Self {
        let mut sum = Moments::about(mean(&rings.concat()));
        for ring in rings {
            // A fan about a ring's own vertex keeps a small island precise beside a far one.
            let mut own = Moments::about(ring[0]);
            for ends in ring.windows(2) {
                own.add_triangle(ends[0] - own.origin, ends[1] - own.origin);
            }
            let offset = own.origin - sum.origin;
            sum.add(own.area, offset, own.second + 2.0 * offset.dot(own.first));
            sum.first = sum.first + own.first;
        }
        sum.finish()
    }

    /// Of several posed parts together. Where they overlap, both count.
    pub(crate) fn of_parts(parts: impl IntoIterator<Item = (Transform<T>, Self)>) -> Self {
        let mut total = Total::default();
        for (pose, part) in parts {
            total.add(&part, pose.apply(part.centroid.into()));
        }
        Self::new(total.area, total.centroid, total.inertia)
    }
}

/// A running sum of parts, in terms that cannot cancel.
#[derive(Default)]
struct Total {
    area: f64,
    /// While there is no area, the mean of the parts' centroids.
    centroid: Vec2<f64>,
    inertia: f64,
    count: f64,
}

impl Total {
    /// The parallel axis theorem, for the sum so far and for the part.
    #[inline]
    fn add<T: Real>(&mut self, part: &MassProperties<T>, centroid: Vec2<T>) {
        let (own, added, centroid) = (self.area, part.area.widen(), centroid.cast::<f64>());
        (self.area, self.count) = (own + added, self.count + 1.0);
        let share = if self.area > 0.0 { added / self.area } else { 1.0 / self.count };
        self.inertia +=
            part.inertia.widen() + own * share * (centroid - self.centroid).length_squared();
        self.centroid = self.centroid * (1.0 - share) + centroid * share;
    }
}

impl<T: Real> Add for MassProperties<T> {
    type Output = Self;

    /// Those of two shapes together, given in one frame. Where the shapes overlap, both count.
    fn add(self, other: Self) -> Self {
        Self::of_parts([self, other].map(|part| (Transform::IDENTITY, part)))
    }
}

impl<T: Real> AddAssign for MassProperties<T> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Real> Sum for MassProperties<T> {
    /// An empty sum has no mass, and its centroid at the origin.
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.reduce(Add::add).unwrap_or(Self::new(0.0, Vec2::ZERO, 0.0))
    }
}

#[cfg(feature = "union")]
fn mean(points: &[Vec2<f64>]) -> Vec2<f64> {
    points.iter().fold(Vec2::ZERO, |sum, &point| sum + point) * (points.len().max(1) as f64).recip()
}

/// The integrals of 1, p and |p|² over a region, with p measured from a point near its middle.
struct Moments {
    origin: Vec2<f64>,
    area: f64,
    first: Vec2<f64>,
    second: f64,
}

impl Moments {
    #[inline]
    fn about(origin: Vec2<f64>) -> Self {
        Self { origin, area: 0.0, first: Vec2::ZERO, second: 0.0 }
    }

    fn add(&mut self, area: f64, centroid: Vec2<f64>, inertia: f64) {
        self.area += area;
        self.first = self.first + centroid * area;
        self.second += inertia + area * centroid.length_squared();
    }

    #[inline]
    fn add_triangle(&mut self, p: Vec2<f64>, q: Vec2<f64>) {
        let area = 0.5 * p.cross(q - p);
        self.area += area;
        self.first = self.first + (p + q) * (area * (1.0 / 3.0));
        self.second += (p.dot(p + q) + q.length_squared()) * (area * (1.0 / 6.0));
    }

    fn add_strip(&mut self, side: &Edge<f64>, width: f64) {
        let length = (side.end - side.start).length();
        let centroid = (side.start + side.end + side.normal * width) * 0.5;
        let area = length * width;
        self.add(area, centroid, area * (length * length + width * width) / 12.0);
    }

    /// `spread` is the integral of the outward unit vector over the sector's angle.
    fn add_sector(&mut self, apex: Vec2<f64>, spread: Vec2<f64>, angle: f64, radius: f64) {
        let area = 0.5 * angle * radius * radius;
        let first = spread * (radius * radius * radius / 3.0);
        self.add(area, apex, 0.5 * area * radius * radius + 2.0 * apex.dot(first));
        self.first = self.first + first;
    }

    fn finish<T: Real>(self) -> MassProperties<T> {
        if self.area < f64::MIN_POSITIVE {
            return MassProperties::new(0.0, self.origin, 0.0);
        }
        let centroid = self.first * self.area.recip();
        let inertia = self.second - self.area * centroid.length_squared();
        MassProperties::new(self.area, self.origin + centroid, inertia)
    }
}
