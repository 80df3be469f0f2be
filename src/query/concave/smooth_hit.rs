//! When a smooth shape is stopped by a side. It meets a face with its support point, and a corner as any two
//! convex shapes meet.

use super::cast::Approach;
use super::impact::{Bound, Course, Impact};
use super::orbit::MAX_STEPS;
use super::side::{MAX_MITRE, Side, Usage, V};
use super::smooth::Smooth;
use crate::contact::Witness;
use crate::convex::{Convex, Kind};
use crate::math::{Lanes, Real, Transform};
use crate::pair::{self, Cast, Context, HitKind, Motion, MovingShape, RawHit};
use crate::shape::Backing;

/// Roundings by which a corner is drawn back from a shape with no width. It exceeds the gap within which
/// two convex shapes rest on each other.
const RETREAT: f64 = 16.0;

pub(super) struct ConvexImpact {
    pub(super) impact: Impact,
    /// When the shape had sunk past rounding, which the hit has been taken back from.
    seen: f64,
    pub(super) converged: bool,
}

impl Approach<'_> {
    /// Visits the hits on a side's face and on its corner, and whether they converged.
    #[inline(never)]
    pub(super) fn each_smooth_hit<T: Real>(
        &self,
        side: &Side,
        smooth: &Smooth<T>,
        visit: &mut dyn FnMut(Impact, bool),
    ) {
        let (course, normal) = (&self.course, side.edge.normal);
        let on_face = match self.is_linear {
            _ if !side.has_face() => None,
            true if normal.dot(course.velocity) >= 0.0 => None,
            true => {
                let corner = Side::circle(smooth.support(-normal), smooth.radius());
                course.land(side, &corner, &|normal| smooth.support(-normal), self.limit)
            }
            false => self.turn_onto_face(side, smooth),
        };
        on_face.into_iter().for_each(|impact| visit(impact, true));
        if let Some(found) = self.hit_beside_corner(side, smooth) {
            visit(found.impact, found.converged);
        }

        if let Some(found) =
            side.is_convex[1].then(|| self.hit_smooth_corner(side, smooth)).flatten()
        {
            visit(found.impact, found.converged);
        }
    }

    /// The convex corner at the end of a side.
    fn hit_smooth_corner<T: Real>(&self, side: &Side, smooth: &Smooth<T>) -> Option<ConvexImpact> {
        let course = &self.course;
        // A corner that starts on a shape with no width is on neither side of it, unless it is drawn back.
        let retreat = if smooth.is_flat(course.rounding) { RETREAT * course.rounding } else { 0.0 };
        let vertex = side.edge.end - side.mitre(1, MAX_MITRE) * (retreat - side.radius).vmax(0.0);
        let corner = Convex::point(vertex.cast()).grown(T::of(side.radius));
        let mut found = self.hit_convex(&corner, smooth, 0.0)?;
        // Over a face, that is hit as soon, unless the shape passes through it, or slides along it in the skin.
        if course.skin > 0.0 || side.backing == Backing::OneWay {
            let time = self.time_past_faces(side, smooth, found.impact.time)?;
            if time > found.impact.time {
                found = self.hit_convex(&corner, smooth, time)?;
            }
        }
        if found.impact.separation < -course.sinking()
            && self.has_gone_round(side, smooth, found.impact.time)
        {
            return None;
        }
        found.impact.normal = side.nearest_in_fan(found.impact.normal);
        (!self.is_linear || found.impact.normal.dot(course.velocity) < 0.0).then_some(found)
    }

    /// Whether the shape is clear of a face then, though it seems to be sunk. A thin tip can pass a corner
    /// within the allowed depth.
    fn has_gone_round<T: Real>(&self, side: &Side, smooth: &Smooth<T>, time: f64) -> bool {
        let face = side.as_convex().moved_to(self.orbit.pose_at(time).inverse().cast());
        side.usage == Usage::Face
            && smooth.gap_from(&face, V::ZERO).separation > self.course.skin + self.course.sinking()
    }

    /// When the shape leaves the face that it is over at `time`, of the two at a side's end. That is `time`
    /// if it is over neither, and `None` if it does not leave toward the corner in a straight line.
    fn time_past_faces<T: Real>(&self, side: &Side, smooth: &Smooth<T>, time: f64) -> Option<f64> {
        let (first, last, pose) = (side.edge.normal, side.neighbours[1], self.orbit.pose_at(time));
        let mut latest = time;
        for (normal, onward) in [(first, first.left()), (last, last.right())] {
            let lowest = pose.apply(smooth.support(-pose.rotation.inv_apply(normal)));
            let (beyond, height) =
                (onward.dot(lowest - side.edge.end), normal.dot(lowest - side.edge.end));
            // Behind one face of a sharp corner, a shape may be in front of the other.
            let is_in_front = first.dot(last) >= 0.0 || height >= self.course.floor(normal);
            if is_in_front && beyond < -self.course.rounding {
                let rate = onward.dot(self.course.velocity);
                latest = latest.vmax((self.is_linear && rate > 0.0).then(|| time - beyond / rate)?);
            }
        }
        (latest <= self.limit).then_some(latest)
    }

    /// A convex corner may pass through a tip of the shape that is thinner than the allowed depth. The face
    /// behind it cannot, so the whole side is cast, for a hit in that corner's fan.
    fn hit_beside_corner<T: Real>(&self, side: &Side, smooth: &Smooth<T>) -> Option<ConvexImpact> {
        if self.course.wanted_depth <= self.course.skin
            || side.usage != Usage::Face
            || !side.is_convex.contains(&true)
        {
            return None;
        }
        let found = self.hit_convex(&side.as_convex(), smooth, 0.0)?;
        let Impact { normal, time, kind, .. } = found.impact;
        let fans = [Some(*side), side.is_convex[0].then(|| side.stub(0))];
        let fan = fans.into_iter().flatten().find(|it| it.holds(normal))?;
        let point = fan.edge.end + normal * side.radius;
        let is_closing = normal.dot(self.orbit.velocity_at(point, time)) < 0.0;
        (kind == HitKind::Impact
            && is_closing
            && normal.dot(side.edge.normal) > 0.0
            && !self.has_gone_round(side, smooth, time))
        .then_some(ConvexImpact { impact: Impact { point, ..found.impact }, ..found })
    }

    /// The first time that the shape comes down on the face's line with its support point over the face.
    fn turn_onto_face<T: Real>(&self, side: &Side, smooth: &Smooth<T>) -> Option<Impact> {
        let (course, normal, radii) =
            (&self.course, side.edge.normal, side.radius + smooth.radius());
        let plane = |height: f64| {
            let pose = Transform::at((side.edge.start + normal * (side.radius + height)).cast());
            Convex { kind: Kind::HalfPlane(normal.cast()), radius: T::ZERO, pose }
        };
        let onto_plane = Self { course: Course { wanted_depth: 0.0, ..*course }, ..*self };
        let disc = smooth.convex.bounding_circle();
        let disc = Side::circle(V::from(disc.center.map(T::widen)), disc.radius.widen());
        let [mut time, end] = self.orbit.span(side, &disc, course.sinking(), self.limit)?;
        let rest_at = |time| course.rest(self.orbit.pose_at(time).rotation.inv_apply(normal));
        let mut least_rest = f64::MIN;
        for _ in 0..MAX_STEPS {
            let lowest = |normal: V, time: f64| {
                smooth.support(-self.orbit.pose_at(time).rotation.inv_apply(normal))
            };
            let lowest_at =
                |normal: V, time: f64| self.orbit.pose_at(time).apply(lowest(normal, time));
            let rest = rest_at(time);
            let gap = side.edge.coordinates(lowest_at(normal, time)).y - radii;
            if gap >= rest - course.sinking() {
                let is_far = course.is_far(gap, rest);
                let height = if is_far { 0.125 * rest } else { rest }.vmax(least_rest);
                let ConvexImpact { impact, seen, .. } =
                    onto_plane.hit_convex(&plane(height), smooth, time)?;
                // A shape that has turned its thin side to the face on the way may not sink that far.
                least_rest = rest_at(impact.time);
                if least_rest > height + course.sinking() {
                    continue;
                }
                least_rest = f64::MIN;
                if is_far && impact.kind == HitKind::Impact {
                    time = impact.time;
                    continue;
                }
                time = seen;
                let (corner, mut is_over) =
                    (Side::circle(lowest_at(normal, time), smooth.radius()), true);
                self.course.each_bound(
                    side,
                    &corner,
                    &|normal| lowest_at(normal, time),
                    rest,
                    &mut |Bound { height, depth, .. }| {
                        is_over &= height + depth <= course.rounding;
                    },
                );
                if is_over || impact.kind == HitKind::Capped {
                    return Some(Impact {
                        separation: impact.separation + height,
                        point: side.foot(corner.edge.end) + normal * side.radius,
                        ..impact
                    });
                }
            }
            time = self.orbit.time_to_rise(
                side,
                lowest(normal, time),
                time,
                rest + radii + course.rounding,
            );
            if time > end {
                return None;
            }
        }
        let (point, separation) = (side.edge.end, 0.0);
        Some(Impact { time, kind: HitKind::Capped, normal, point, separation })
    }

    /// The first hit from a time on, with a convex piece of the surface.
    pub(super) fn hit_convex<'a, T: Real>(
        &self,
        still: &Convex<'a, T>,
        smooth: &Smooth<'a, T>,
        from: f64,
    ) -> Option<ConvexImpact> {
        let course = &self.course;
        let allowed_depth = T::of(course.wanted_depth + course.sinking());
        let max_time = T::of(self.limit - from).vmin(T::GREATEST);
        let pose = self.orbit.pose_at(from).mul(smooth.convex.pose.cast());
        let moved = smooth.convex.moved_to(pose.cast());
        let (RawHit { time, kind, witness }, frame) = if self.is_linear {
            let cast =
                Cast { velocity: -course.velocity.cast(), skin: T::of(course.skin), allowed_depth };
            (pair::cast(still, &moved, cast, max_time, Context::Shapes)?, Transform::IDENTITY)
        } else {
            let [own, other] = self.orbit.motions_at(from).map(Motion::cast::<T>);
            let shapes = [(*still, own), (moved, other)].map(|(convex, motion)| {
                let center = convex.pose.inv_apply(motion.center);
                MovingShape::new(convex, Motion { center, allowed_depth, ..motion })
            });
            let hit = pair::time_of_impact(&shapes, max_time)?;
            (hit, own.cast().advance(Transform::IDENTITY, hit.time.widen()))
        };
        let Witness { normal, point, converged } = witness;
        let (normal, separation) =
            (frame.rotation.inv_apply(normal.cast()), point.separation.widen());
        let point = still.pose.translation.cast() + frame.rotation.inv_apply(point.offset_a.cast());
        let (time, excess) = (from + time.widen(), course.skin - course.wanted_depth - separation);
        let velocity = self.orbit.velocity_at(point, time);
        let early = course.earliness(excess, normal, velocity).vmin(time);
        let separation = separation - early * normal.dot(velocity);
        let impact = Impact { time: time - early, kind, normal, point, separation };
        // The start has been settled for the whole shapes, with their rounding.
        let impact = match kind {
            HitKind::Overlap
                if !still.kind.is_bounded()
                    || normal.dot(velocity) < 0.0 && separation >= course.floor(normal) =>
            {
                Impact { kind: HitKind::Impact, ..impact }
            }
            HitKind::Overlap => return None,
            _ => impact,
        };
        Some(ConvexImpact { impact, seen: time, converged })
    }
}
