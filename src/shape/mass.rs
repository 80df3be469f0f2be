//! Area, centroid and inertia.

use alloc::vec::Vec;
use core::f64::consts::TAU;
use core::iter::Sum;
use core::ops::{Add, AddAssign};

use nalgebra::Point2;

use crate::Error;
use crate::convex::Edge;
use crate::math::{IntoPoint, Pose, Real, Transform, Vec2, check};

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

    pub(crate) fn new(area: f64, centroid: Vec2<f64>, inertia: f64) -> Self {
        let inertia = T::of(inertia).vclamp(T::ZERO, T::GREATEST);
        Self { area: T::of(area).vmin(T::GREATEST), centroid: centroid.cast().point(), inertia }
    }

    /// Of convex, counter-clockwise vertices grown by a radius: a fan of triangles, a strip along
    /// each side and a sector at each corner.
    pub(crate) fn of_rounded(vertices: impl IntoIterator<Item = Vec2<T>>, radius: T) -> Self {
        let mut vertices: Vec<Vec2<f64>> = vertices.into_iter().map(Vec2::cast).collect();
        vertices.dedup();
        let (count, radius) = (vertices.len(), radius.widen());
        let mut sum = Moments::about(mean(&vertices));
        let corner = |index: usize| vertices[index % count] - sum.origin;
        let sides: Vec<Edge<f64>> =
            (0..count).map(|i| Edge::new(corner(i), corner(i + 1))).collect();
        for (side, next) in sides.iter().zip(sides.iter().cycle().skip(1)) {
            sum.add_triangle(side.start, side.end);
            sum.add_strip(side, radius);
            let turn =
                libm::atan2(side.normal.cross(next.normal).abs(), side.normal.dot(next.normal));
            let angle = if count == 1 { TAU } else { turn };
            sum.add_sector(side.end, (next.normal - side.normal).right(), angle, radius);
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
        let parts: Vec<(Transform<T>, Self)> = parts.into_iter().collect();
        let place = |(pose, part): &(Transform<T>, Self)| pose.apply(part.centroid.into()).cast();
        let centroids: Vec<Vec2<f64>> = parts.iter().map(place).collect();
        let mut sum = Moments::about(mean(&centroids));
        for (&centroid, (_, part)) in centroids.iter().zip(&parts) {
            sum.add(part.area.widen(), centroid - sum.origin, part.inertia.widen());
        }
        sum.finish()
    }
}

impl<T: Real> Add for MassProperties<T> {
    type Output = Self;

    /// Those of two shapes together, given in one frame. Where the shapes overlap, both count.
    fn add(self, other: Self) -> Self {
        let [own, added] = [self.area, other.area].map(T::widen);
        let [start, end] = [self.centroid, other.centroid].map(|it| Vec2::from(it).cast::<f64>());
        let share = if own + added > 0.0 { added / (own + added) } else { 0.5 };
        // The parallel axis theorem for both shapes, in terms that cannot cancel.
        let spread = own * share * (end - start).length_squared();
        let inertia = self.inertia.widen() + other.inertia.widen() + spread;
        Self::new(own + added, start * (1.0 - share) + end * share, inertia)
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
    fn about(origin: Vec2<f64>) -> Self {
        Self { origin, area: 0.0, first: Vec2::ZERO, second: 0.0 }
    }

    fn add(&mut self, area: f64, centroid: Vec2<f64>, inertia: f64) {
        self.area += area;
        self.first = self.first + centroid * area;
        self.second += inertia + area * centroid.length_squared();
    }

    fn add_triangle(&mut self, p: Vec2<f64>, q: Vec2<f64>) {
        let area = 0.5 * p.cross(q - p);
        let sides = p.length_squared() + q.length_squared() + (q - p).length_squared();
        self.add(area, (p + q) * (1.0 / 3.0), area * sides / 36.0);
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
