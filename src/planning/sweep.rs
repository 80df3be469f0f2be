//! The first hit of a robot in one steady motion.
//!
//! The motion is cut into steps. The oriented box that a part of the robot sweeps in a step picks
//! out the few obstacle parts that need a time of impact.

use smallvec::SmallVec;

use super::obb::ObbBounds;
use super::part::{CONSERVATIVE, placed, thickness};
use super::robot::Mover;
use super::scene::PartId;
use super::{Collision, Robot, Scene};
use crate::fast::boxes::BoxAxes;
use crate::fast::points::beyond_rectangle;
use crate::math::{Aabb, Pose, Real, Transform, Vec2, tolerance};
use crate::query::{self, Contact, Hit, Motion};
use crate::shape::Placed;

/// The most steps that a long motion is cut into.
const MAX_STEPS: usize = 32;

/// The length of a step, in half sizes of the robot's part and a usual obstacle part together.
const STEP_LENGTH: f64 = 3.0;

/// The most that the robot turns in a step, in radians.
const STEP_TURN: f64 = 0.7;

/// A part is thin, and might slip along a seam, unless it is thicker than this many seams.
const THIN: f64 = 4.0;

/// A motion that takes one unit of time. Its centre is in the robot's frame.
#[derive(Clone, Copy)]
pub(super) struct Sweep<T: Real> {
    pub(super) start: Transform<T>,
    /// Where the motion ends, to rounding.
    pub(super) end: Transform<T>,
    pub(super) motion: Motion<T>,
    /// What is added to the robot's margin.
    pub(super) padding: T,
}

/// A part that may be hit in a step, and a time before which it is not.
#[derive(Clone, Copy)]
struct Candidate<T> {
    id: PartId,
    earliest: T,
}

impl<T: Real> Scene<T> {
    pub(super) fn sweep(&self, robot: &Robot<T>, sweep: &Sweep<T>) -> Option<Collision<T>> {
        let mut first = None;
        for mover in robot.movers(sweep.start) {
            self.find_earlier(&mover, sweep, &mut first);
        }
        first
    }

    /// Replaces `first` if one part of the robot meets an obstacle before it.
    fn find_earlier(&self, mover: &Mover<T>, sweep: &Sweep<T>, first: &mut Option<Collision<T>>) {
        let (Sweep { start, end, motion, padding }, boxes) = (*sweep, mover.own.boxes);
        let (rate, size) = (motion.angular_velocity.vabs(), boxes.outer.length());
        let reach = (boxes.pose.translation - motion.center).length() + size;
        let speed = motion.velocity.length() + rate * reach;
        let scale = reach + speed + start.translation.taxicab_length();
        let radius = boxes.outer_radius + padding + tolerance::roundings(CONSERVATIVE, scale);

        // In a turn about a fixed centre, each point keeps its distance from that.
        let ring = (motion.velocity == Vec2::ZERO)
            .then(|| distances(boxes.outer, boxes.pose.inv_apply(motion.center)));
        let center = start.apply(motion.center);

        let step_length = (size + radius + self.layout.usual_size()) * T::of(STEP_LENGTH);
        let steps = (speed / step_length).vmax(rate / T::of(STEP_TURN)).widen();
        let steps = (libm::ceil(steps) as usize).clamp(1, MAX_STEPS);
        let duration = T::of(1.0 / steps as f64);
        // How far a point of the box strays from the chord of its path in one step.
        let sagitta = reach * (rate * duration) * (rate * duration) * T::of(0.125);

        let (local, mut before) = (Aabb::centered(Vec2::ZERO, boxes.outer), start.mul(boxes.pose));
        let (mut candidates, mut asked) =
            (SmallVec::<[Candidate<T>; 32]>::new(), SmallVec::<[PartId; 16]>::new());
        for step in 0..steps {
            let [since, until] = [step, step + 1].map(|end| T::of(end as f64 / steps as f64));
            let limit = |first: &Option<Collision<T>>| first.map_or(T::ONE, |first| first.fraction);
            if limit(first) <= since {
                return;
            }
            let after = if step + 1 == steps { end } else { motion.advance(start, until) };
            let after = after.mul(boxes.pose);
            let swept = local.union(&local.transformed(before.inv_mul(after))).grown(sagitta);
            let region = local.transformed(before).union(&local.transformed(after));
            self.for_each_overlap(region.grown(sagitta + radius), |id| {
                let ObbBounds { pose, outer, outer_radius, .. } = self.boxes(id);
                let [nearest, farthest] = distances(outer, pose.inv_apply(center));
                let (pose, radii) = (before.inv_mul(pose), radius + outer_radius);
                let is_in_ring = ring
                    .is_none_or(|[inner, outer]| (nearest - outer).vmax(inner - farthest) <= radii);
                let gap = |own: Aabb<T>| {
                    BoxAxes::new(own.half_size(), outer, pose.shifted(-own.middle())).separation()
                };
                if is_in_ring & (gap(swept) <= radii) {
                    let earliest = since + ((gap(local) - radii) / speed).vmax(T::ZERO);
                    candidates.push(Candidate { id, earliest });
                }
            });
            candidates.sort_by(|a, b| a.earliest.widen().total_cmp(&b.earliest.widen()));
            for Candidate { id, earliest } in candidates.drain(..) {
                let limit = limit(first);
                if earliest > limit.vmin(until) || limit == T::ZERO {
                    break;
                } else if let Err(place) = asked.binary_search(&id) {
                    asked.insert(place, id);
                    // A cast lets shapes that touch slide or part, but to a planner they collide.
                    *first = (earliest == T::ZERO)
                        .then(|| self.standing(mover, id, T::ZERO))
                        .flatten()
                        .or_else(|| self.moving(mover, id, sweep, limit))
                        .or(*first)
                        .or_else(|| self.standing(&mover.moved_to(end), id, T::ONE));
                }
            }
            before = after;
        }
    }

    /// The collision of a mover with a part that it touches, at a `fraction` of its way.
    fn standing(&self, mover: &Mover<T>, id: PartId, fraction: T) -> Option<Collision<T>> {
        let of_parts =
            || query::contact(placed(mover.convex), placed(self.convex(id)), T::INFINITY);
        let of_solids = || self.contact_of_solids(mover, id).or_else(of_parts);
        let contact = self.mover_touches(id, mover).then(of_solids)??;
        Some(self.collision(id, fraction, mover.frame, &contact))
    }

    fn moving(
        &self,
        mover: &Mover<T>,
        id: PartId,
        sweep: &Sweep<T>,
        limit: T,
    ) -> Option<Collision<T>> {
        let Hit { time, contact, .. } = self.hit(mover, id, sweep, limit)?;
        Some(self.collision(id, time, sweep.motion.advance(sweep.start, time), &contact))
    }

    fn collision(
        &self,
        id: PartId,
        fraction: T,
        pose: Transform<T>,
        contact: &Contact<T>,
    ) -> Collision<T> {
        let (obstacle, point, normal) = (self.obstacle_of(id), contact.point_b, contact.normal);
        Collision { obstacle, leg: 0, fraction, pose: Pose(pose), point, normal }
    }

    /// The hit of a mover on a part. If one is thin, it meets the solid that the other was cut from.
    fn hit(&self, mover: &Mover<T>, id: PartId, sweep: &Sweep<T>, limit: T) -> Option<Hit<T>> {
        let (own, part, seam) =
            (mover.convex.grown(sweep.padding), self.convex(id), self.shape(id).seam);
        let between = |robot: Placed<T>, local: Transform<T>, obstacle: Placed<T>| {
            let motion = Motion { center: local.inv_apply(sweep.motion.center), ..sweep.motion };
            query::time_of_impact(robot, motion, obstacle, Motion::STILL, limit)
        };
        let is_thin = |thickness: T, seam: T| seam > T::ZERO && thickness <= seam * T::of(THIN);
        if is_thin(mover.own.thickness, seam) {
            let solid = self.whole_of(id).unwrap_or(placed(part.grown(seam)));
            return between(placed(own), mover.own.part.pose, solid);
        }
        let margin = mover.robot.margin() + sweep.padding;
        match mover.whole().filter(|_| is_thin(thickness(&part) + margin, mover.seam())) {
            Some(robot) => {
                let local = sweep.start.inv_mul(robot.pose().0);
                let mut hit = between(robot, local, placed(part.grown(margin)))?;
                hit.contact.point_b += hit.contact.normal * margin;
                Some(hit)
            }
            None => between(placed(own), mover.own.part.pose, placed(part)),
        }
    }
}

/// The least and the greatest distance from a point to a box around the origin.
fn distances<T: Real>(half: Vec2<T>, point: Vec2<T>) -> [T; 2] {
    [beyond_rectangle(half, point).length(), (point.vabs() + half).length()]
}
