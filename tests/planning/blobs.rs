//! Random shapes, each with a copy as plain vertices whose distances are found by brute force.

use fastrand::Rng;
use glam::DVec2;
use narrowphase::geometry::convex_hull;
use narrowphase::prelude::*;

/// Runs each generic test in both precisions.
macro_rules! in_both_precisions {
    ($($test:ident),* $(,)?) => {
        mod single { $(#[test] fn $test() { super::$test::<f32>() })* }
        mod double { $(#[test] fn $test() { super::$test::<f64>() })* }
    };
}
pub(crate) use in_both_precisions;

pub fn real<T: Real>(value: f64) -> T {
    T::from_f64(value).unwrap()
}

pub fn wide<T: Real>(value: T) -> f64 {
    value.to_subset().unwrap()
}

pub fn epsilon<T: Real>() -> f64 {
    if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON }
}

pub fn uniform<T: Real>(rng: &mut Rng, reach: f64) -> T {
    real(reach * (2.0 * rng.f64() - 1.0))
}

pub fn random_point<T: Real>(rng: &mut Rng, reach: f64) -> Point2<T> {
    Point2::new(uniform(rng, reach), uniform(rng, reach))
}

pub fn random_pose<T: Real>(rng: &mut Rng, reach: f64) -> Pose<T> {
    Pose::new(random_point(rng, reach), uniform(rng, 4.0)).unwrap()
}

pub fn pose<T: Real>(x: f64, y: f64, angle: f64) -> Pose<T> {
    Pose::new([real(x), real(y)], real(angle)).unwrap()
}

/// Convex, counter-clockwise corners with a radius around them.
#[derive(Clone, Debug)]
pub struct Blob {
    pub corners: Vec<Point2<f64>>,
    pub radius: f64,
}

impl Blob {
    pub fn new<T: Real>(points: &[Point2<T>], radius: T) -> Self {
        Self {
            corners: convex_hull(points.iter().map(|p| p.map(wide))).unwrap(),
            radius: wide(radius),
        }
    }

    pub fn point<T: Real>(point: Point2<T>) -> Self {
        Self::new(&[point], T::zero())
    }

    pub fn at<T: Real>(&self, pose: Pose<T>) -> Self {
        let (cos, sin, shift) = (wide(pose.cos()), wide(pose.sin()), pose.translation().map(wide));
        let place =
            |p: &Point2<f64>| Point2::new(cos * p.x - sin * p.y, sin * p.x + cos * p.y) + shift;
        Self { corners: self.corners.iter().map(place).collect(), radius: self.radius }
    }

    /// The gap, or minus the depth. It computes with glam, which is quick without optimisation.
    pub fn distance(&self, other: &Self) -> f64 {
        let (mut nearest, mut widest) = (f64::INFINITY, None::<f64>);
        let plain = |point: &Point2<f64>| DVec2::from_array(point.coords.data.0[0]);
        for (a, b) in [(self, other), (other, self)] {
            for (index, start) in a.corners.iter().map(plain).enumerate() {
                let along = plain(&a.corners[(index + 1) % a.corners.len()]) - start;
                let (square, length) = (along.length_squared().max(1e-300), along.length());
                let mut beyond = f64::INFINITY;
                for offset in b.corners.iter().map(|corner| plain(corner) - start) {
                    let fraction = (offset.dot(along) / square).clamp(0.0, 1.0);
                    nearest = nearest.min((offset - along * fraction).length());
                    beyond = beyond.min(offset.perp_dot(along) / length);
                }
                if beyond.is_finite() {
                    widest = Some(widest.map_or(beyond, |widest| widest.max(beyond)));
                }
            }
        }
        let has_area = self.corners.len() + other.corners.len() > 3;
        let cores = widest.filter(|&widest| has_area && widest < 0.0).unwrap_or(nearest);
        cores - self.radius - other.radius
    }
}

/// The least distance between any two blobs of the lists.
pub fn least_distance(a: &[Blob], b: &[Blob]) -> f64 {
    a.iter().flat_map(|a| b.iter().map(|b| a.distance(b))).fold(f64::INFINITY, f64::min)
}

pub fn placed<T: Real>(blobs: &[Blob], pose: Pose<T>) -> Vec<Blob> {
    blobs.iter().map(|blob| blob.at(pose)).collect()
}

/// A point, circle, segment, capsule, box or polygon, within 2 of its origin.
pub fn random_convex<T: Real>(rng: &mut Rng) -> (Shape<T>, Blob) {
    let radius: T = real(if rng.bool() { 0.0 } else { 0.5 * rng.f64() });
    let points: Vec<Point2<T>> = (0..rng.usize(3..30)).map(|_| random_point(rng, 1.0)).collect();
    let (shape, corners) = match rng.u8(..6) {
        0 => (Circle::new(radius).unwrap().into(), vec![Point2::origin()]),
        1 => (Capsule::new(points[0], points[1], radius).unwrap().into(), points[..2].to_vec()),
        2 | 3 => {
            let rectangle = Rectangle::new(points[0].coords.abs()).unwrap();
            (rectangle.rounded(radius).unwrap().into(), rectangle.vertices().to_vec())
        }
        _ => (ConvexPolygon::hull(&points).unwrap().rounded(radius).unwrap().into(), points),
    };
    (shape, Blob::new(&corners, radius))
}

/// Any bounded shape without a curved core, within 3 of its origin, and its convex parts.
pub fn random_shape<T: Real>(rng: &mut Rng) -> (Shape<T>, Vec<Blob>) {
    match rng.u8(..8) {
        0 => {
            let parts: Vec<_> =
                (0..3).map(|_| (random_convex::<T>(rng), random_pose(rng, 0.7))).collect();
            let blobs = parts.iter().map(|((_, blob), pose)| blob.at(*pose)).collect();
            (
                Compound::new(parts.into_iter().map(|((shape, _), pose)| (shape, pose)))
                    .unwrap()
                    .into(),
                blobs,
            )
        }
        1 => {
            let spoke = |step: u8| {
                pose::<T>(0.0, 0.0, step.into())
                    .transform_point([real(0.2 + 2.0 * rng.f64()), T::zero()])
            };
            let star = Polygon::new((0..6).map(spoke)).unwrap();
            let blobs =
                star.parts().iter().map(|piece| Blob::new(piece.vertices(), T::zero())).collect();
            // The tests take a shape with one part for a convex one.
            (if let [part] = star.parts() { part.clone().into() } else { star.into() }, blobs)
        }
        2 => {
            let points: Vec<_> = (0..4).map(|_| random_point::<T>(rng, 2.0)).collect();
            let blobs = points.windows(2).map(|ends| Blob::new(ends, T::zero())).collect();
            (Chain::open(points, Sides::Both).unwrap().into(), blobs)
        }
        _ => {
            let (shape, blob) = random_convex(rng);
            (shape, vec![blob])
        }
    }
}
