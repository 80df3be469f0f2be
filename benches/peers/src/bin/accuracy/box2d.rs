//! Box2D's distance and manifolds, on the pairs that it is meant for. See `c/accuracy.c`.

use std::ops::RangeInclusive;

use narrowphase::testing::Pair;
// Cargo links Box2D to the package's library.
use peers as _;

use crate::Outcome;
use crate::body::Body;

/// The length, in metres, within which Box2D does not try to be right.
pub const SLOP: f64 = 0.005;
/// The diameters that it is tuned for.
const SIZES: RangeInclusive<f32> = 0.1..=10.0;
/// How far from the origin a body may be.
const WORLD: f32 = 1e3;
const MAX_VERTICES: usize = 8;

#[repr(C)]
struct RawBody {
    points: [[f32; 2]; MAX_VERTICES],
    count: u32,
    radius: f32,
    position: [f32; 2],
    rotation: [f32; 2],
}

#[repr(C)]
struct Separation {
    normal: [f32; 2],
    distance: f32,
}

unsafe extern "C" {
    fn accuracy_accepts(body: &RawBody) -> bool;
    fn accuracy_separation(a: &RawBody, b: &RawBody) -> Separation;
}

pub fn answer(pair: &Pair<f32>) -> Outcome {
    let [Some(a), Some(b)] = Body::both(pair).map(|body| in_range(&body)) else {
        return Outcome::Unsupported;
    };
    // Box2D never collides two segments.
    if [&a, &b].iter().all(|body| body.count == 2 && body.radius == 0.0) {
        return Outcome::Unsupported;
    }
    let (first, second, sign) = if a.count >= b.count { (a, b, 1.0) } else { (b, a, -1.0) };
    // SAFETY: Box2D has accepted both shapes.
    let Separation { normal, distance } = unsafe { accuracy_separation(&first, &second) };
    if distance.is_finite() {
        Outcome::Contact { distance, normal: normal.map(|component| sign * component) }
    } else {
        Outcome::Nothing
    }
}

fn in_range(body: &Body) -> Option<RawBody> {
    let mut points = [[0.0; 2]; MAX_VERTICES];
    points.get_mut(..body.vertices.len())?.copy_from_slice(&body.vertices);
    let raw = RawBody {
        points,
        count: body.vertices.len() as u32,
        radius: body.radius,
        position: body.pose.translation().into(),
        rotation: [body.pose.cos(), body.pose.sin()],
    };
    let is_usual = SIZES.contains(&body.size()) && body.pose.translation().norm() <= WORLD;
    // SAFETY: `count` is within the array.
    (is_usual && unsafe { accuracy_accepts(&raw) }).then_some(raw)
}
