//! Brute force on rings, in `f64`.

use fastrand::Rng;
use narrowphase::prelude::*;

pub type P = Point2<f64>;

pub fn narrow<T: Real>(point: impl Into<[f64; 2]>) -> [T; 2] {
    point.into().map(T::from_double)
}

pub fn pose<T: Real>(at: impl Into<[f64; 2]>, angle: f64) -> Pose<T> {
    Pose::new(narrow(at), T::from_double(angle)).unwrap()
}

pub fn epsilon<T: Real>() -> f64 {
    T::default_epsilon().to_double()
}

pub fn random_point(rng: &mut Rng, low: f64, high: f64) -> P {
    P::from([(); 2].map(|()| low + (high - low) * rng.f64()))
}

pub fn edges(ring: &[P]) -> impl Iterator<Item = [P; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

pub fn distance(point: P, [a, b]: [P; 2]) -> f64 {
    let fraction = (point - a).dot(&(b - a)) / (b - a).norm_squared().max(f64::MIN_POSITIVE);
    (a + (b - a) * fraction.clamp(0.0, 1.0) - point).norm()
}

pub fn winding(point: P, ring: &[P]) -> i32 {
    let crossing = |[a, b]: [P; 2]| {
        let rise = i32::from(b.y > point.y) - i32::from(a.y > point.y);
        if f64::from(rise) * (b - a).perp(&(point - a)) > 0.0 { rise } else { 0 }
    };
    edges(ring).map(crossing).sum()
}

pub fn contains<T: Real>(shape: &impl Place<T>, point: P) -> bool {
    query::contains_point(shape.at(Pose::IDENTITY), narrow::<T>(point)).unwrap()
}
