//! Area, centroid and inertia.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use nalgebra::Point2;

use crate::convex::Edge;
use crate::math::{Real, Transform, Vec2};

/// How a shape of density 1 is spread out. Multiply `area` and `inertia` by the real density.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties<T: Real> {
    /// The area, which is the mass at density 1.
    pub area: T,
    /// The centre of mass, in the shape's frame. Without area, the middle of the shape.
    pub centroid: Point2<T>,
    /// The moment of inertia about the centroid, at density 1.
    pub inertia: T,
}

impl<T: Real> MassProperties<T> {
    pub(crate) fn new(area: f64, centroid: Vec2<f64>, inertia: f64) -> Self {
        let inertia = T::of(inertia).vclamp(T::ZERO, T::GREATEST);
        Self { area: T::of(area), centroid: centroid.cast().point(), inertia }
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
