//! Shapes that move: in a straight line, or turning as they go.

use narrowphase::Place;
use narrowphase::query::{self, Cast, HitKind, Motion};

use super::converted::{self, accepted};
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::details::{self, NonlinearShapeCastMode};
use super::parry::query::{
    Contact, NonlinearRigidMotion, QueryDispatcher, ShapeCastHit, ShapeCastOptions,
    ShapeCastStatus, Unsupported,
};
use super::parry::shape::Shape;
use super::{Concave, ConvexPair, Stock, in_own_frames};
use crate::Dispatcher;

pub(super) type Answer = Result<Option<ShapeCastHit>, Unsupported>;

/// Shapes rest on each other if their gap is under this share of the smaller one's size. A solver leaves
/// a body that slides or rolls a little above the ground as often as a little in it.
const RESTING_GAP: Real = 1e-3;
/// The share of their widths together by which resting shapes may sink further, and not hit.
const SINKING: Real = 0.25;

/// When a turning cast begins and ends, and what it counts as a hit.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) start_time: Real,
    pub(super) end_time: Real,
    pub(super) mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// The first touch, or an overlap at the start.
    StopsAtOverlap,
    /// The first touch of shapes that begin apart.
    Flies,
    /// The shapes begin in contact, so only a part that would be entered deeply is hit. The ground and
    /// its seams are not.
    Slides,
}

/// The second shape moves by `velocity`, which is in the frame of the first.
pub(super) fn linear(
    pos12: &Pose,
    velocity: Vector,
    [shape1, shape2]: [&dyn Shape; 2],
    options: ShapeCastOptions,
) -> Answer {
    if let Some(pair) = ConvexPair::new(pos12, shape1, shape2)
        && let Ok(hit) = linear_convex(&pair, velocity, options)
    {
        return Ok(hit);
    }
    let ours = &Dispatcher;
    Ok(if let Some(first) = shape1.as_composite_shape() {
        details::cast_shapes_composite_shape_shape(ours, pos12, velocity, first, shape2, options)
    } else if let Some(second) = shape2.as_composite_shape() {
        details::cast_shapes_shape_composite_shape(ours, pos12, velocity, shape1, second, options)
    } else if let Some(first) = Concave::of(shape1) {
        first.cast(pos12, velocity, shape2, options)?
    } else if let Some(second) = Concave::of(shape2) {
        let velocity = pos12.rotation.inverse() * -velocity;
        second.cast(&pos12.inverse(), velocity, shape1, options)?.map(ShapeCastHit::swapped)
    } else {
        Stock.cast_shapes(pos12, velocity, shape1, shape2, options)?
    })
}

fn linear_convex(pair: &ConvexPair, velocity: Vector, options: ShapeCastOptions) -> Answer {
    let gap = options.target_distance;
    let cast = accepted(accepted(Cast::new(velocity))?.with_skin(gap))?;
    if options.stop_at_penetration
        && let Some(contact) = pair.contact(gap)
    {
        return Ok(Some(hit(0.0, contact, status_at_start(&contact, gap))));
    }
    let Some(found) =
        query::cast_shape(pair.second(), cast, pair.first(), options.max_time_of_impact)
    else {
        return Ok(None);
    };
    let moved = accepted(Motion::new(velocity, 0.0))?.pose_at(pair.pose12, found.time);
    let contact =
        in_own_frames(&found.contact, [accepted(moved)?, narrowphase::Pose::IDENTITY]).flipped();
    Ok(match found.kind {
        HitKind::Overlap if contact.normal1.dot(velocity) >= 0.0 => None,
        _ if found.time == 0.0 => Some(hit(0.0, contact, status_at_start(&contact, gap))),
        kind => Some(hit(found.time, contact, status(kind))),
    })
}

pub(super) fn begins_resting(
    [motion1, motion2]: [&NonlinearRigidMotion; 2],
    shapes @ [shape1, shape2]: [&dyn Shape; 2],
    start: Real,
) -> bool {
    let pos12 = motion1.position_at_time(start).inv_mul(&motion2.position_at_time(start));
    let [size1, size2] = shapes.map(|shape| shape.compute_local_aabb().extents().max_element());
    let gap = RESTING_GAP * size1.min(size2);
    matches!(Dispatcher.contact(&pos12, shape1, shape2, gap), Ok(Some(_)))
}

pub(super) fn turning(
    motions @ [motion1, motion2]: [&NonlinearRigidMotion; 2],
    shapes @ [shape1, shape2]: [&dyn Shape; 2],
    span @ Span { start_time: start, end_time: end, mode }: Span,
) -> Answer {
    let pos12 = motion1.position_at_time(start).inv_mul(&motion2.position_at_time(start));
    if let Some(pair) = ConvexPair::new(&pos12, shape1, shape2)
        && let Ok(hit) = turning_convex(&pair, motions, shapes, span)
    {
        return Ok(hit);
    }
    // parry's search of a tree can pass over a hit, so this one searches trees too.
    Ok(if let Some(first) = Concave::of(shape1) {
        first.cast_turning(motions, shape2, span)?
    } else if let Some(second) = Concave::of(shape2) {
        second.cast_turning([motion2, motion1], shape1, span)?.map(ShapeCastHit::swapped)
    } else {
        let stop = mode == Mode::StopsAtOverlap;
        Stock.cast_shapes_nonlinear(motion1, shape1, motion2, shape2, start, end, stop)?
    })
}

fn turning_convex(
    pair: &ConvexPair,
    motions @ [motion1, motion2]: [&NonlinearRigidMotion; 2],
    [shape1, shape2]: [&dyn Shape; 2],
    span @ Span { start_time, end_time, mode }: Span,
) -> Answer {
    let first_touch = || impact(pair, motions, span, 0.0);
    let contact = pair.contact(0.0);
    if mode != Mode::Slides {
        let overlap = contact.map(|it| hit(start_time, it, status_at_start(&it, 0.0)));
        return overlap.map_or_else(first_touch, |overlap| Ok(Some(overlap)));
    }
    let sunk = contact.map_or(0.0, |it| -it.dist);
    let allowed_depth = 2.0 * sunk + SINKING * (width(shape1) + width(shape2));
    let Some(deep) = impact(pair, motions, span, allowed_depth)? else { return Ok(None) };
    match (contact, shape1.as_support_map(), shape2.as_support_map()) {
        // Whether shapes that begin in contact are about to tunnel is parry's own rule.
        (Some(_), Some(map1), Some(map2)) => {
            Ok(details::cast_shapes_nonlinear_support_map_support_map(
                &Dispatcher,
                motion1,
                map1,
                shape1,
                motion2,
                map2,
                shape2,
                start_time,
                end_time,
                NonlinearShapeCastMode::directional_toi(shape1, shape2),
            ))
        }
        // It has none for a half-space.
        (Some(_), ..) => Ok(Some(deep)),
        (None, ..) => first_touch(),
    }
}

/// The shorter side of a shape's box. A half-space counts as having none.
fn width(shape: &dyn Shape) -> Real {
    match shape.as_halfspace() {
        Some(_) => 0.0,
        None => shape.compute_local_aabb().extents().min_element(),
    }
}

/// When the shapes are first deeper in each other than is allowed.
fn impact(
    pair: &ConvexPair,
    motions: [&NonlinearRigidMotion; 2],
    Span { start_time, end_time, .. }: Span,
    allowed_depth: Real,
) -> Answer {
    let [start1, start2] =
        motions.map(|motion| converted::pose(&motion.position_at_time(start_time)));
    let [ours1, ours2] = motions.map(|motion| {
        let ours = Motion::new(motion.linvel, motion.angvel)?.about(motion.local_center)?;
        ours.with_allowed_depth(allowed_depth)
    });
    let (start1, start2, ours1, ours2) = (start1?, start2?, accepted(ours1)?, accepted(ours2)?);
    let (first, second) = (pair.shapes[0].at(start1), pair.shapes[1].at(start2));
    let Some(found) = query::time_of_impact(first, ours1, second, ours2, end_time - start_time)
    else {
        return Ok(None);
    };
    let poses = [
        accepted(ours1.pose_at(start1, found.time))?,
        accepted(ours2.pose_at(start2, found.time))?,
    ];
    Ok(Some(hit(start_time + found.time, in_own_frames(&found.contact, poses), status(found.kind))))
}

fn status(kind: HitKind) -> ShapeCastStatus {
    match kind {
        HitKind::Impact => ShapeCastStatus::Converged,
        HitKind::Overlap => ShapeCastStatus::PenetratingOrWithinTargetDist,
        _ => ShapeCastStatus::OutOfIterations,
    }
}

fn status_at_start(contact: &Contact, gap: Real) -> ShapeCastStatus {
    status(if contact.dist < gap { HitKind::Overlap } else { HitKind::Impact })
}

fn hit(time_of_impact: Real, contact: Contact, status: ShapeCastStatus) -> ShapeCastHit {
    let Contact {
        point1: witness1, point2: witness2, normal1, normal2, subshape1, subshape2, ..
    } = contact;
    ShapeCastHit {
        time_of_impact,
        witness1,
        witness2,
        normal1,
        normal2,
        status,
        subshape1,
        subshape2,
    }
}
