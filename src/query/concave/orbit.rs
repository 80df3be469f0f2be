//! When one side is stopped by another, if either turns.
//!
//! The rules are those of a straight move. But the path of a corner is now bent, so it is followed by
//! conservative advancement, in steps that cannot take it past where it would be stopped.

use core::ops::ControlFlow;

use super::impact::{Bound, Course, HEAD_ON, Impact};
use super::side::{Side, V};
use super::solid_pair::Role;
use crate::convex::Edge;
use crate::math::{Lanes, Rotation, Transform};
use crate::pair::{HitKind, Motion};
use crate::shape::Backing;

/// A hit takes about five steps, and each near miss of a spinning corner a few more.
pub(super) const MAX_STEPS: usize = 256;

/// The sine of the angle by which a corner may miss being the deepest, and still be stopped.
const FAN_OVERLAP: f64 = 1e-3;

/// How a corner moves as the surface that it may hit sees it. That surface stays where it starts.
#[derive(Clone, Copy)]
pub(super) struct Orbit {
    /// Of the surface and of the corner, in the frame that both start in.
    pub(super) motions: [Motion<f64>; 2],
    /// The shape that the surface belongs to.
    pub(super) role: Role,
}

/// A corner at one time.
struct Moment {
    time: f64,
    corner: Side,
    /// How far its shape has turned.
    rotation: Rotation<f64>,
    velocity: V,
    /// It is carried by `drift`, and its velocity never differs from that by more than `swing`.
    drift: V,
    swing: f64,
    /// For a time that is at most the `horizon`, the corner accelerates by no more than the `bend`.
    bend: f64,
    horizon: f64,
}

/// How a corner comes down on the line of a face.
struct Descent {
    /// A time in which it cannot get too deep. It is zero if the corner is there.
    step: f64,
    /// How fast it nears the depth that it may have.
    closing: f64,
}

impl Moment {
    /// A time in which the corner cannot go `room` against a normal.
    fn time_to_go(&self, room: f64, normal: V) -> f64 {
        let rate = -normal.dot(self.velocity);
        let root = (rate * rate + 2.0 * self.bend * room).vsqrt();
        let step = if rate >= 0.0 { 2.0 * room / (root + rate) } else { (root - rate) / self.bend };
        step.vmin(self.horizon).vmax(room / (self.swing - normal.dot(self.drift)).vmax(0.0))
    }

    /// The hit of a corner that has sunk a little past `rest`. If it came head on, it is taken back to there.
    fn impact(&self, course: &Course, normal: V, gap: f64, point: &dyn Fn(V) -> V) -> Impact {
        let closing = -normal.dot(self.velocity);
        let early =
            course.earliness(course.rest(normal) - gap, normal, self.velocity).vmin(self.time);
        let point = point(self.corner.edge.end - self.velocity * early);
        Impact {
            time: self.time - early,
            kind: HitKind::Impact,
            normal,
            point,
            separation: gap + closing * early,
        }
    }
}

impl Orbit {
    pub(super) fn reversed(&self) -> Self {
        Self { motions: [self.motions[1], self.motions[0]], role: self.role.opposite() }
    }

    /// Where the surface has been taken by a time.
    pub(super) fn frame_at(&self, time: f64) -> Transform<f64> {
        self.motions[0].advance(Transform::IDENTITY, time)
    }

    /// Where the corner's shape has been taken by a time, as the surface sees it.
    pub(super) fn pose_at(&self, time: f64) -> Transform<f64> {
        self.frame_at(time).inv_mul(self.motions[1].advance(Transform::IDENTITY, time))
    }

    /// The motions from a time on, in the surface's frame then. The surface's centre stands still.
    pub(super) fn motions_at(&self, time: f64) -> [Motion<f64>; 2] {
        let ([own, other], frame) = (self.motions, self.frame_at(time));
        let velocity = frame.rotation.inv_apply(other.velocity - own.velocity);
        let center = frame.inv_apply(other.center + other.velocity * time);
        [Motion { velocity: V::ZERO, ..own }, Motion { velocity, center, ..other }]
    }

    /// The velocity of the corner's shape, at a point of the surface.
    pub(super) fn velocity_at(&self, point: V, time: f64) -> V {
        let [own, other] = self
            .motions_at(time)
            .map(|it| it.velocity + (point - it.center).left() * it.angular_velocity);
        other - own
    }

    fn twist(&self) -> f64 {
        self.motions[1].angular_velocity - self.motions[0].angular_velocity
    }

    fn moment(&self, corner: &Side, time: f64) -> Moment {
        let ([own, other], frame) = (self.motions, self.frame_at(time));
        let pose = frame.inv_mul(other.advance(Transform::IDENTITY, time));
        let moved = corner.transformed(pose);
        let drift = frame.rotation.inv_apply(other.velocity - own.velocity);
        let center = frame.inv_apply(other.center + other.velocity * time);
        let (arm, between) = (moved.edge.end - center, center - own.center);
        let (rate, twist) = (own.angular_velocity, self.twist());
        Moment {
            time,
            corner: moved,
            rotation: pose.rotation,
            drift,
            swing: if rate == 0.0 { twist.abs() * arm.length() } else { f64::INFINITY },
            velocity: drift + arm.left() * twist - between.left() * rate,
            bend: rate * rate * between.length()
                + 3.0 * rate.abs() * drift.length()
                + twist * twist * arm.length(),
            horizon: 1.0 / rate.abs(),
        }
    }

    /// The first and the last time at which the discs that two sides turn in are within `gap`.
    pub(super) fn span(
        &self,
        side: &Side,
        corner: &Side,
        gap: f64,
        max_time: f64,
    ) -> Option<[f64; 2]> {
        let disc = |motion: &Motion<f64>, Edge { start, end, .. }: Edge<f64>| {
            let center =
                if motion.angular_velocity == 0.0 { (start + end) * 0.5 } else { motion.center };
            (center, (start - center).length().vmax((end - center).length()))
        };
        if side.is_endless() {
            return Some([0.0, max_time]);
        }
        let [own, other] = &self.motions;
        let ((from, near), (to, far)) =
            (disc(own, side.edge), disc(other, Edge::at(corner.edge.end, V::Y)));
        let (offset, reach) = (to - from, near + far + side.radius + corner.radius + gap);
        let way = (other.velocity - own.velocity).polar(V::ZERO);
        if way.direction == V::ZERO {
            return (offset.length() <= reach).then_some([0.0, max_time]);
        }
        let (nearest, aside) = (-way.direction.dot(offset), way.direction.cross(offset));
        let half_chord = ((reach - aside) * (reach + aside)).vmax(0.0).vsqrt();
        let [enter, leave] = [-half_chord, half_chord].map(|it| (nearest + it) / way.length);
        let [enter, leave] = [enter.vmax(0.0), leave.vmin(max_time)];
        (aside.abs() <= reach && enter <= leave).then_some([enter, leave])
    }

    /// Follows a corner until `look` breaks off with a hit. Otherwise that gives a step which is safe.
    fn follow(
        &self,
        [side, corner]: [&Side; 2],
        course: &Course,
        max_time: f64,
        look: &mut dyn FnMut(&Moment, &Course) -> ControlFlow<Impact, f64>,
    ) -> Option<Impact> {
        let slack = 2.0 * course.wanted_depth + course.sinking();
        let [mut time, end] =
            self.span(side, corner, slack, f64::MAX).filter(|it| it[0] <= max_time)?;
        for _ in 0..MAX_STEPS {
            let now = self.moment(corner, time);
            // The depth that is allowed follows the other shape as it turns.
            let rotation = if self.role == Role::Solid { now.rotation } else { Rotation::IDENTITY };
            let max_depth = |normal: V| (course.max_depth)(rotation.inv_apply(normal));
            match look(&now, &Course { max_depth: &max_depth, ..*course }) {
                ControlFlow::Break(impact) => return Some(impact),
                ControlFlow::Continue(step) => time = (time + step).vmax(time.next_up()),
            }
            // A hit is seen a little after its time.
            let lateness = 2.0 * HEAD_ON * course.sinking() / now.velocity.length();
            if time > end || time > max_time + lateness.vmin(max_time) {
                return None;
            }
        }
        let vertex = self.moment(corner, time).corner.edge.end;
        let foot = side.foot(vertex);
        let way = (vertex - foot).polar(V::Y);
        let (normal, separation) = (way.direction, way.length - side.radius - corner.radius);
        Some(Impact {
            time,
            kind: HitKind::Capped,
            normal,
            point: foot + normal * side.radius,
            separation,
        })
    }

    /// For a corner that started at `vertex`, and is now `gap` over a face's line.
    fn descent(&self, vertex: V, now: &Moment, course: &Course, normal: V, gap: f64) -> Descent {
        let descent = |point: &Moment, rest: f64| {
            let room = gap - rest + course.sinking();
            let step =
                if room > 0.25 * course.rounding { point.time_to_go(room, normal) } else { 0.0 };
            Descent { step, closing: -normal.dot(point.velocity) }
        };
        if self.role == Role::Other || course.wanted_depth == 0.0 {
            return descent(now, course.rest(normal));
        }
        // A shape may sink by a share of its width, which changes as it turns. So the point that is that
        // share of the way across it is followed too, and must stay over the line.
        let across = (course.across)(now.rotation.inv_apply(normal));
        let waterline = Side::circle(vertex + across, 0.0);
        let of_corner = descent(now, -course.wanted_depth);
        let of_width = descent(&self.moment(&waterline, now.time), -(course.max_depth)(normal));
        if of_width.step < of_corner.step { of_width } else { of_corner }
    }

    /// The corner at the end of `corner` on the face of `side`.
    pub(super) fn hit_face(
        &self,
        course: &Course,
        side: &Side,
        corner: &Side,
        max_time: f64,
    ) -> Option<Impact> {
        let (edge, radii) = (side.edge, side.radius + corner.radius);
        let (mut is_from_front, mut came_round_corner) = (false, false);
        let (normal, rounding, sinking) = (edge.normal, course.rounding, course.sinking());
        self.follow([side, corner], course, max_time, &mut |now, course| {
            let vertex = now.corner.edge.end;
            let gap = edge.coordinates(vertex).y - radii;
            let rest = course.rest(normal);
            let (floor, lowest_floor) = (course.floor(normal), course.floor_at_joint());
            is_from_front = gap >= floor || is_from_front && gap >= lowest_floor;

            // The corner is stopped in a slab under the face. Each plane that it is outside allows a step.
            let time_for = |room: f64, outward: V| match room > 0.25 * rounding {
                true => now.time_to_go(room, outward),
                false => 0.0,
            };
            let Descent { step, closing } = self.descent(corner.edge.end, now, course, normal, gap);
            let mut step = step.vmax(time_for(lowest_floor - gap, -normal));
            let (mut is_trimmed, mut is_past_corner) = (false, false);
            course.each_bound(side, &now.corner, &|_| vertex, rest, &mut |bound: Bound| {
                let room = bound.height + bound.depth;
                match bound.end {
                    Some(end) => {
                        // The face goes on under an inner corner as far as a thin shape may sink there, which grows.
                        let growth = course.wanted_depth + course.floor(side.neighbours[end]);
                        let growth = if side.is_inner(end) { growth.vmax(0.0) } else { 0.0 };
                        step = step.vmax(time_for(room - growth, bound.outward));
                        is_trimmed |= room > 0.25 * rounding;
                        is_past_corner |= side.is_convex[end] && room > 0.25 * rounding;
                    }
                    None => is_trimmed |= room > rounding,
                }
            });
            let (first, last) = (now.corner.edge.normal, now.corner.neighbours[1]);
            let turn = first.cross(normal).vmax(normal.cross(last));
            if turn > FAN_OVERLAP {
                step = step.vmax((turn - 0.5 * FAN_OVERLAP) / self.twist().abs());
            }
            if step > 0.0 {
                came_round_corner = is_past_corner;
                return ControlFlow::Continue(step);
            }

            if is_trimmed || closing <= 0.0 || !is_from_front || came_round_corner && gap < floor {
                let room = 0.25 * (rest - sinking - lowest_floor);
                return ControlFlow::Continue(
                    now.time_to_go(room, normal).vmin(now.time_to_go(room, -normal)),
                );
            }
            let impact =
                now.impact(course, normal, gap, &|vertex| side.foot(vertex) + normal * side.radius);
            // The corner may just miss being the deepest, and the solid's normal is the one to keep.
            let of_solid =
                if self.role == Role::Solid { normal } else { -now.corner.nearest_in_fan(-normal) };
            let point = impact.point + (normal - of_solid) * impact.separation;
            ControlFlow::Break(Impact { normal: of_solid, point, ..impact })
        })
    }

    /// The round corners at the ends of two sides.
    pub(super) fn hit_corner(
        &self,
        course: &Course,
        side: &Side,
        corner: &Side,
        max_time: f64,
    ) -> Option<Impact> {
        let (center, radii, sinking) =
            (side.edge.end, side.radius + corner.radius, course.sinking());
        let tip = Side::circle(center, side.radius);
        let mut is_from_front = false;
        // Outside its fan a corner is hidden behind a face, unless that lets the shape through.
        let may_pass = side.backing == Backing::OneWay || corner.backing == Backing::OneWay;
        let is_in_fan = |it: &Side, normal| !may_pass || it.nearly_holds(normal, FAN_OVERLAP);
        self.follow([&tip, corner], course, max_time, &mut |now, course| {
            let way = (now.corner.edge.end - center).polar(V::Y);
            let (normal, gap) = (way.direction, way.length - radii);
            is_from_front |= gap >= course.floor(normal);
            let room = gap - course.rest(normal) + sinking;
            match room > 0.25 * course.rounding {
                true => ControlFlow::Continue(now.time_to_go(room, normal)),
                false
                    if !is_from_front
                        || !is_in_fan(side, normal)
                        || !is_in_fan(&now.corner, -normal) =>
                {
                    ControlFlow::Continue(f64::INFINITY)
                }
                false => {
                    let normal = side.nearest_in_fan(normal);
                    ControlFlow::Break(
                        now.impact(course, normal, gap, &|_| center + normal * side.radius),
                    )
                }
            }
        })
    }

    /// The first time after `time` at which a point that is under a face may be `height` over it again.
    pub(super) fn time_to_rise(&self, side: &Side, point: V, time: f64, height: f64) -> f64 {
        let now = self.moment(&Side::circle(point, 0.0), time);
        time + now
            .time_to_go(height - side.edge.coordinates(now.corner.edge.end).y, -side.edge.normal)
    }
}
