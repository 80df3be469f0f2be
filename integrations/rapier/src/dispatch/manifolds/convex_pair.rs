//! The manifold of two convex shapes.

use narrowphase::{Circle, Place, Rectangle};

use super::ContactManifold;
use super::clip::{Along, PARALLEL};
use super::converted::{self, accepted};
use super::convex::{Convex, Core, Posed};
use super::parry::math::{Pose, Real};
use super::parry::query::Unsupported;
use super::parry::query::details::{NormalConstraints, NormalConstraintsPair};
use super::parry::shape::PackedFeatureId;
use super::touch::Touch;
use super::tracking::{self, NO_STAMP};

/// A constrained normal can make a shape that reaches far along it seem deep. As parry does, we drop
/// a contact that is this many times deeper than the shapes are.
const MAX_DEEPENING: Real = 5.0;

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
    shapes: [&Convex; 2],
    stamp: PackedFeatureId,
    margin: Real,
    manifold: &mut ContactManifold,
) -> Result<(), Unsupported> {
    let poses = [narrowphase::Pose::IDENTITY, converted::pose(pos12)?];
    match &Touch::find(shapes, poses, pos12.rotation)? {
        Some(touch) if touch.distance() <= margin => {
            tracking::write(manifold, touch, stamp, margin)
        }
        Some(touch) => tracking::part(manifold, touch),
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

/// Turns the normal to one that parry's constraints allow, and finds the points along it.
pub(super) fn constrain(
    pos12: &Pose,
    [shape1, shape2]: [Convex; 2],
    constraints: (Option<&dyn NormalConstraints>, Option<&dyn NormalConstraints>),
    margin: Real,
    manifold: &mut ContactManifold,
) {
    let Some(&deepest) = manifold.find_deepest_contact() else { return };
    let (mut normal, mut normal2) = (manifold.local_n1, manifold.local_n2);
    if !constraints.project_local_normals(pos12, &mut normal, &mut normal2) {
        return manifold.clear();
    }
    let is_turned = normal.distance_squared(manifold.local_n1) > PARALLEL * PARALLEL;
    if !is_turned || shape1.is_half_space() || shape2.is_half_space() {
        return;
    }
    let face = Posed { convex: shape1, pose: Pose::IDENTITY }.face_toward(normal);
    let touch = Along { face, radius: shape1.radius, normal }
        .clip(&Posed { convex: shape2, pose: *pos12 }, pos12);
    let allowed = MAX_DEEPENING * deepest.dist.min(0.0) - margin..=margin;
    match touch.filter(|touch| allowed.contains(&touch.distance())) {
        Some(touch) => tracking::write(manifold, &touch, deepest.fid2, margin),
        None => manifold.clear(),
    }
}
