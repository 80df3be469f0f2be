//! The manifold of two convex shapes.

use narrowphase::{Circle, Place, Rectangle};

use super::ContactManifold;
use super::converted::{self, Converted, accepted};
use super::convex::{Convex, Core};
use super::parry::math::{Pose, Real};
use super::parry::query::Unsupported;
use super::parry::shape::PackedFeatureId;
use super::touch::Touch;
use super::tracking::{self, NO_STAMP};

/// Updates the manifold in place, and keeps its impulses. An error leaves it as it was.
#[inline(always)]
pub(super) fn update(
    pos12: &Pose,
    shapes @ [shape1, shape2]: [&Convex; 2],
    margin: Real,
    manifold: &mut ContactManifold,
) -> Result<(), Unsupported> {
    if shape1.is_ball() || shape2.is_ball() {
        return update_ball(pos12, shapes, margin, manifold);
    }
    if manifold.points.is_empty() && !shape1.is_half_space() && !shape2.is_half_space() {
        let supports =
            (|direction| shape1.support(direction), |direction| shape2.support(direction));
        if tracking::is_still_apart(manifold, supports, pos12, margin) {
            return Ok(());
        }
    }
    let stamp = tracking::stamp(shape1.fingerprint(), shape2.fingerprint());
    if tracking::try_reuse(manifold, pos12, stamp, margin) {
        return Ok(());
    }
    renew(pos12, shapes, stamp, margin, manifold)
}

#[inline(never)]
fn renew(
    pos12: &Pose,
    [shape1, shape2]: [&Convex; 2],
    stamp: PackedFeatureId,
    margin: Real,
    manifold: &mut ContactManifold,
) -> Result<(), Unsupported> {
    let (shape1, shape2) = (Converted::new(shape1)?, Converted::new(shape2)?);
    let (a, b) = (shape1.at(narrowphase::Pose::IDENTITY), shape2.at(converted::pose(pos12)?));
    // With no margin, a pair that is apart gives the axis that parts it. One that rests on a point
    // gives the second too, which keeps its manifold right while it is reused.
    match &Touch::between(a, b, pos12.rotation, Real::MAX) {
        Some(touch) if touch.distance() <= margin => {
            tracking::write(manifold, touch, stamp, margin)
        }
        Some(touch) => tracking::part(manifold, touch.normals),
        None => manifold.points.clear(),
    }
    Ok(())
}

/// The closed forms for a ball cost less than choosing among all kinds of shape does, so the common
/// pairs are inlined.
#[inline(always)]
fn update_ball(
    pos12: &Pose,
    shapes @ [shape1, shape2]: [&Convex; 2],
    margin: Real,
    manifold: &mut ContactManifold,
) -> Result<(), Unsupported> {
    let (pose1, pose2, rotation) =
        (narrowphase::Pose::IDENTITY, converted::pose(pos12)?, pos12.rotation);
    let circle = |shape: &Convex| accepted(Circle::new(shape.radius));
    let cuboid =
        |half, shape: &Convex| accepted(accepted(Rectangle::new(half))?.rounded(shape.radius));
    let touch = match (shape1.core, shape2.core) {
        (Core::Point, Core::Point) => {
            Touch::between(circle(shape1)?.at(pose1), circle(shape2)?.at(pose2), rotation, margin)
        }
        (Core::Cuboid(half), Core::Point) => Touch::between(
            cuboid(half, shape1)?.at(pose1),
            circle(shape2)?.at(pose2),
            rotation,
            margin,
        ),
        (Core::Point, Core::Cuboid(half)) => Touch::between(
            circle(shape1)?.at(pose1),
            cuboid(half, shape2)?.at(pose2),
            rotation,
            margin,
        ),
        _ => return renew(pos12, shapes, NO_STAMP, margin, manifold),
    };
    match touch {
        Some(touch) => tracking::write(manifold, &Touch { count: 1, ..touch }, NO_STAMP, margin),
        None => manifold.points.clear(),
    }
    Ok(())
}
