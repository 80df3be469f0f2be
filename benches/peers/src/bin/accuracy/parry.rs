//! parry2d's `query::contact`.

use std::panic;

use narrowphase::testing::Pair;
use parry2d::math::{Pose, Rotation, Vector};
use parry2d::query;
use parry2d::shape::{ConvexPolygon, RoundShape, SharedShape};

use crate::Outcome;
use crate::body::Body;

pub fn answer(pair: &Pair<f32>) -> Outcome {
    let [a, b] = Body::both(pair);
    let Some((shape_a, shape_b)) = shape(&a).zip(shape(&b)) else { return Outcome::Unsupported };
    // An infinite margin could overflow inside parry.
    let margin = 1.0 + 2.0 * pair.unit() / f32::EPSILON;
    let contact = || query::contact(&pose(&a), &*shape_a, &pose(&b), &*shape_b, margin);
    match panic::catch_unwind(panic::AssertUnwindSafe(contact)) {
        Ok(Ok(Some(it))) => Outcome::Contact { distance: it.dist, normal: it.normal1.into() },
        Ok(Err(query::Unsupported)) => Outcome::Unsupported,
        Ok(Ok(None)) | Err(_) => Outcome::Nothing,
    }
}

fn shape(body: &Body) -> Option<SharedShape> {
    let vertices: Vec<_> = body.vertices.iter().copied().map(Vector::from).collect();
    let (radius, is_round) = (body.radius, body.radius > 0.0);
    Some(match (&vertices[..], body.half_extents) {
        (&[Vector::ZERO], _) => SharedShape::ball(radius),
        (&[a], _) => SharedShape::capsule(a, a, radius),
        (&[a, b], _) if is_round => SharedShape::capsule(a, b, radius),
        (&[a, b], _) => SharedShape::segment(a, b),
        (_, Some([x, y])) if is_round => SharedShape::round_cuboid(x, y, radius),
        (_, Some([x, y])) => SharedShape::cuboid(x, y),
        // The usual constructor drops nearly collinear vertices, which would count as an error.
        _ => match ConvexPolygon::from_convex_polyline_unmodified(vertices)? {
            inner_shape if is_round => {
                SharedShape::new(RoundShape { inner_shape, border_radius: radius })
            }
            polygon => SharedShape::new(polygon),
        },
    })
}

fn pose(Body { pose, .. }: &Body) -> Pose {
    let translation = Vector::new(pose.translation().x, pose.translation().y);
    Pose::from_parts(translation, Rotation::from_cos_sin_unchecked(pose.cos(), pose.sin()))
}
