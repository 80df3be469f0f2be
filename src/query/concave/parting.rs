//! The shortest move of `b` that parts two shapes.
//!
//! It is the foot of the origin on one curve of their convolution, or the crossing of two. Those are tried
//! from the nearest curve outward, within a radius that doubles, and the predicate says which are free.

use super::convolution::{Curve, Form, OnCurve, find_curves};
use super::encounter::Encounter;
use super::overlap::{PROBE_DEPTH, Placement};
use super::side::{MAX_MITRE, MAX_SIDES, Side, Usage, V};
use super::solid_pair::Role;
use crate::math::{Lanes, Real, Rotation};
use crate::shape::{Backing, ShapeRef};

/// Roundings by which a shape is made thinner for a move that would otherwise be blocked. It must exceed
/// the nudge, which takes it toward the far wall of a gap.
const THINNING: f64 = 2.5;

/// Roundings by which an edge may be cut short, where it runs into a curved part at a shallow angle.
const CUT_SHORT: f64 = 256.0;

/// The pairs of sides and of curves that a search may look at, and how many more for each side.
const MAX_WORK: usize = 1 << 20;
const WORK_PER_SIDE: usize = 256;

/// Shapes are *wedged* if they would be apart were `b` thinner by this share of the move that parts them,
/// as for a box that is slightly tilted in a shaft of its own width. A solver should turn that box back,
/// and not lift it out.
const WEDGE: f64 = 0.25;

/// The most that `b` is made thinner for that, as a share of the size.
const MAX_WEDGE: f64 = 0.125;

/// The directions that are tried once the work is used up, and the halvings that shorten the move.
const ESCAPES: u8 = 8;
const HALVINGS: u8 = 16;

/// A free placement, and where the shapes touch in it.
#[derive(Clone, Copy)]
pub(super) struct Parting {
    pub(super) placement: Placement,
    /// The direction of the move.
    pub(super) normal: V,
    /// On the solid.
    pub(super) point: V,
    pub(super) parts: [u32; 2],
    pub(super) converged: bool,
}

impl Parting {
    #[inline]
    pub(super) fn length(&self) -> f64 {
        self.placement.offset.length()
    }
}

/// What a search is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Depth,
    /// A placement from which to pick contacts. If the shapes are wedged, it is that of a thinner `b`.
    Contacts,
}

/// A move that the curves propose.
struct Proposal<'c> {
    offset: V,
    /// The two that cross there, or one twice.
    curves: [&'c Curve; 2],
    normals: [V; 2],
}

/// The search within one radius.
struct Round {
    /// The squares of the lengths between which moves are still to be tried.
    done: f64,
    limit: f64,
    best: Option<Parting>,
    /// The sides that blocked the last moves. They are likely to block the next.
    blockers: [Option<[usize; 2]>; 4],
}

impl<T: Real> Encounter<'_, '_, T> {
    /// How to part the sides of the outlines; `None` if they are apart. No move under `least` does.
    pub(super) fn part_outlines(&mut self, purpose: Purpose, least: f64) -> Option<Parting> {
        if least == 0.0 && self.is_apart() {
            return None;
        }
        // Shapes with many sides have many curves, so they start with a part of the reach.
        let count = self.lists.sides().map(<[Side]>::len);
        let first = self.first_reach() / (1 + count[0].min(count[1]) / MAX_SIDES) as f64;
        let (mut done, mut step) = (least, first.vmax(least / 64.0));
        loop {
            let radius = done + step;
            if radius > self.reach {
                self.gather(radius + step);
            }
            let found = self.search(done, radius);
            let length = found.map_or(radius, |it| it.length());
            let has_curves = !self.lists.curves.is_empty();
            if purpose == Purpose::Contacts
                && let Some(thinner) = self.if_wedged(length)
            {
                return Some(thinner);
            }
            if found.is_some() {
                return found;
            } else if self.is_out_of_work() || radius > self.span() {
                return Some(self.escape(radius));
            }
            (done, step) = (radius, step * if has_curves { 2.0 } else { 8.0 });
        }
    }

    /// Whether the shapes are more than rounding apart as they stand.
    #[inline]
    fn is_apart(&mut self) -> bool {
        let (here, sides) = (Placement::at(V::ZERO), self.lists.sides());
        // The predicate's gap is a quarter of what it is given.
        here.meeting_sides(sides, 4.0 * self.rounding, &mut self.work).is_none()
            && !self.is_one_buried(&here)
    }

    /// How far past the end of a curve a crossing may be.
    #[inline]
    fn overhang(&self) -> f64 {
        self.rounding * if self.has_curves.contains(&true) { CUT_SHORT } else { 1.0 }
    }

    fn is_out_of_work(&self) -> bool {
        let [own, other] = self.lists.sides();
        self.work > MAX_WORK + WORK_PER_SIDE * (own.len() + other.len())
    }

    /// A move of this length parts the shapes in any direction.
    fn span(&self) -> f64 {
        let bounds = self.own_bounds.union(&self.other_bounds);
        4.0 * bounds.half_size().taxicab_length() + self.size + 64.0 * self.rounding
    }

    /// The shortest free move that is longer than `done` and at most `radius`.
    fn search(&mut self, done: f64, radius: f64) -> Option<Parting> {
        let lists = &mut *self.lists;
        let sides = lists.outlines.each_ref().map(|it| &it.sides[..]);
        self.work += find_curves(sides, radius, &mut lists.curves);
        // A longer reach has more rounding, which may move a proposal back across the last radius.
        let done = (done - 16.0 * self.rounding).vmax(0.0) * 0.999;
        let done = if done > 0.0 { done * done } else { -1.0 };
        let mut round = Round { done, limit: radius * radius, best: None, blockers: [None; 4] };
        let (rounding, mut first) = (self.rounding, 0);
        for index in 0..self.lists.curves.len() {
            let curve = self.lists.curves[index];
            if curve.near >= round.limit && round.best.is_some() {
                break;
            } else if self.is_out_of_work() {
                return round.best.map(|best| Parting { converged: false, ..best });
            }
            if let Some(OnCurve { offset, normal }) = self.nearest_on(&curve) {
                self.offer(
                    &Proposal { offset, curves: [&curve; 2], normals: [normal; 2] },
                    &mut round,
                );
            }
            if curve.near >= round.limit {
                continue;
            }
            // Curves that end nearer than this one begins can cross no later one, and go to the front.
            let least = curve.near.vmax(done).vsqrt() - 2.0 * rounding;
            let earlier = first..index;
            for place in earlier {
                let other = self.lists.curves[place];
                if least > 0.0 && other.far < least * least {
                    self.lists.curves.swap(first, place);
                    first += 1;
                    continue;
                }
                for offset in curve.crossings(&other, self.overhang()).into_iter().flatten() {
                    if let Some(proposal) = self.crossing_at(offset, [&curve, &other]) {
                        self.offer(&proposal, &mut round);
                    }
                }
            }
            self.work += index - first;
        }
        round.best
    }

    /// The foot on a curve, if it leads out. A one-way edge has no curves behind it or past a joint that
    /// lets the shape through, so the ends of its own count too.
    #[inline]
    fn nearest_on(&self, curve: &Curve) -> Option<OnCurve> {
        let sides = self.lists.sides();
        let is_one_way = || curve.sides_in(sides).iter().any(|it| it.backing == Backing::OneWay);
        let nearest = curve.foot(sides, 1.5 * self.rounding).or_else(|| match curve.form {
            Form::Line(line, _) if is_one_way() => {
                Some(OnCurve { offset: line.nearest_point(V::ZERO), normal: line.normal })
            }
            _ => None,
        });
        nearest.filter(|it| it.normal.dot(it.offset) >= -1.5 * self.rounding)
    }

    /// A shortest move at a crossing lies between the normals of the two curves.
    #[inline]
    fn crossing_at<'c>(&self, offset: V, curves: [&'c Curve; 2]) -> Option<Proposal<'c>> {
        let (sides, rounding) = (self.lists.sides(), self.rounding);
        let normal = curves[0].normal_at(offset, sides, self.overhang())?;
        let second_normal = curves[1].normal_at(offset, sides, self.overhang())?;
        let (first, second) = (normal.dot(offset), second_normal.dot(offset));
        let cosine = normal.dot(second_normal);
        // A foot that is this near the other curve may seem blocked by it, so the crossing stands in.
        let slack = (PROBE_DEPTH + 2.0) * rounding;
        let is_between = (first - cosine * second).vmin(second - cosine * first) >= -slack;
        (is_between && first.vmax(second) >= -1.5 * rounding).then_some(Proposal {
            offset,
            curves,
            normals: [normal, second_normal],
        })
    }

    /// Takes a proposal that is free, and shorter than the best so far.
    fn offer(&mut self, proposal: &Proposal, round: &mut Round) {
        let Proposal { offset, curves, normals: [normal, second_normal] } = *proposal;
        let square = offset.length_squared();
        if !(round.done < square && square <= round.limit)
            || (square == round.limit && round.best.is_some())
        {
            return;
        }
        // This takes `b` away from both curves by 1, which is a long way in a narrow notch.
        let spread = (1.0 + normal.dot(second_normal)).vmax(f64::EPSILON);
        let mitre = (normal + second_normal) / spread;
        let is_narrow = spread < 2.0 / (MAX_MITRE * MAX_MITRE);
        let nudge = if is_narrow { mitre.polar(V::ZERO).direction * MAX_MITRE } else { mitre };
        let plain = Placement { nudge, ..Placement::at(offset) };
        // A seam blurs only the curves that come from its own edges.
        let sides = curves.map(|it| it.sides_in(self.lists.sides()));
        let stretch = sides.as_flattened().iter().map(|it| it.stretch()).fold(0.0, Lanes::vmax);
        let rounding = (2.0 * stretch).vclamp(self.grain, self.rounding);
        let mut free = self.free_version(plain, rounding, &mut round.blockers);
        let mut touched = 0;
        if free.is_none() && is_narrow {
            let outward = offset + mitre * rounding;
            // The shapes touch there only by a curve that is long enough.
            let reaches =
                |it: &&Curve| it.normal_at(outward, self.lists.sides(), self.rounding).is_some();
            if outward.length_squared() <= round.limit
                && let Some(index) = curves.iter().position(reaches)
            {
                let outward = Placement { nudge: mitre, ..Placement::at(outward) };
                (free, touched) =
                    (self.free_version(outward, rounding, &mut round.blockers), index);
            }
        }
        let Some(placement) = free else { return };
        let (curve, of_curve) = (curves[touched], proposal.normals[touched]);
        let ([own, other], end) = (curve.sides_in(self.lists.sides()), placement.offset);
        let point = match curve.form.face() {
            Some(Role::Solid) => other.edge.end + end - of_curve * other.radius,
            _ => own.edge.end + of_curve * own.radius,
        };
        let parts = self.parts_under([own, other], [point, point - end]);
        let is_foot = normal == second_normal && normal.cross(offset).abs() <= self.rounding;
        let normal = match is_foot || square <= self.rounding * self.rounding {
            true => normal,
            false => placement.offset.polar(normal).direction,
        };
        round.limit = placement.offset.length_squared();
        round.best = Some(Parting { placement, normal, point, parts, converged: true });
    }

    /// The placement if it is free, or else if it is free once the shapes are thinner by rounding.
    pub(super) fn free_version(
        &mut self,
        plain: Placement,
        rounding: f64,
        blockers: &mut [Option<[usize; 2]>; 4],
    ) -> Option<Placement> {
        let sides = self.lists.sides();
        // Where a concave `b` pinches to a point, it cannot get thinner, so the solid has a turn too.
        let turns = if matches!(self.pair.other, ShapeRef::Convex(_)) { 2 } else { 3 };
        for turn in 0..turns {
            let placement = match turn {
                0 => plain,
                1 => self.thinner(plain, THINNING * rounding),
                _ => Placement { thinning: [THINNING * rounding, 0.0], ..plain },
            };
            self.work += 1;
            let blocks = |&[i, j]: &[usize; 2]| {
                placement.do_sides_meet([&sides[0][i], &sides[1][j]], rounding)
            };
            if blockers.iter().flatten().any(blocks) {
                continue;
            }
            let Some(blocker) = placement.meeting_sides(sides, rounding, &mut self.work) else {
                return (!self.is_one_buried(&placement)).then_some(placement);
            };
            blockers.rotate_right(1);
            blockers[0] = Some(blocker);
        }
        None
    }

    /// For shapes that no move under `length` parts: how to make them thinner, if they are wedged.
    #[inline]
    fn if_wedged(&mut self, length: f64) -> Option<Parting> {
        let depth = (WEDGE * length).vmin(MAX_WEDGE * self.size);
        let is_near = |curve: &Curve| curve.near < (MAX_MITRE * depth) * (MAX_MITRE * depth);
        if depth <= THINNING * self.rounding || !self.lists.curves.iter().any(is_near) {
            return None;
        }
        let mut placement = self.thinner(Placement::at(V::ZERO), depth);
        if placement.thinning[0] > 0.0 {
            placement.thinning = [0.5 * depth; 2];
        }
        // A crack would open where a curved part meets the rest of a thinner shape.
        let is_cracked =
            (0..2).any(|index| self.has_curves[index] && placement.thinning[index] > 0.0);
        // This work is not counted, so that a cap ends the searches for both purposes at the same move.
        let is_free = !is_cracked
            && placement.meeting_sides(self.lists.sides(), self.rounding, &mut 0).is_none()
            && !self.is_one_buried(&placement)
            && self.is_clear_of_smooth(V::ZERO, depth);
        is_free.then_some(Parting {
            placement,
            normal: V::Y,
            point: V::ZERO,
            parts: [0; 2],
            converged: true,
        })
    }

    /// The placement with `b` thinner by `depth`. If `b` has no width to lose, so is the solid.
    fn thinner(&self, plain: Placement, depth: f64) -> Placement {
        let is_thin = self.lists.sides()[1]
            .iter()
            .any(|it| it.is_thin() || it.is_circle() && it.radius == 0.0);
        Placement { thinning: [if is_thin { depth } else { 0.0 }, depth], ..plain }
    }

    /// A half-plane is left along its normal.
    pub(super) fn part_from_half_plane(&self, plane: &Side) -> Option<Parting> {
        let normal = -plane.edge.normal;
        let sides = self.lists.sides()[0].iter().filter(|side| side.usage != Usage::Hidden);
        let ends = sides
            .flat_map(|side| [0, 1].map(|end| (side, side.vertex(end) + normal * side.radius)));
        let points =
            ends.map(|(side, point)| (point, self.lists.outlines[0].part_under(side, point)));
        let smooth = self.smooth.iter().map(|it| (it.farthest_point(normal), it.part.unwrap_or(0)));
        let depth_of = |point: V| -plane.edge.coordinates(point).y;
        let (point, part) = points
            .chain(smooth)
            .reduce(|best, next| if depth_of(next.0) > depth_of(best.0) { next } else { best })?;
        let placement = Placement { nudge: normal, ..Placement::at(normal * depth_of(point)) };
        let parting = Parting { placement, normal, point, parts: [part, 0], converged: true };
        (depth_of(point) >= -self.rounding).then_some(parting)
    }

    /// Some move that parts the shapes, for when the shortest is too costly to find. None is within `least`.
    #[cold]
    pub(super) fn escape(&mut self, least: f64) -> Parting {
        let (mut length, mut blockers) = (least.vmax(self.rounding), [None; 4]);
        let turn = core::f64::consts::TAU / f64::from(ESCAPES);
        let mut is_free = |this: &mut Self, offset: V| {
            this.free_version(Placement::at(offset), this.rounding, &mut blockers).is_some()
                && this.is_clear_of_smooth(offset, 0.0)
        };
        let mut normal = V::Y;
        while length <= self.span() {
            length *= 1.5;
            self.gather(length);
            let mut directions = (0..ESCAPES).map(|it| Rotation::by(turn * f64::from(it)).x_axis());
            if let Some(free) = directions.find(|&direction| is_free(self, direction * length)) {
                normal = free;
                break;
            }
        }
        let mut step = length;
        for _ in 0..HALVINGS {
            step *= 0.5;
            if is_free(self, normal * (length - step)) {
                length -= step;
            }
        }
        let (placement, point) = (Placement::at(normal * length), self.other_bounds.middle());
        let mut parting = Parting { placement, normal, point, parts: [0; 2], converged: false };
        let (sides, blocked) = (self.lists.sides(), Placement::at(normal * (length - step)));
        if let Some([i, j]) = blocked.meeting_sides(sides, self.rounding, &mut self.work) {
            let (own, other) = (&sides[0][i], &sides[1][j]);
            let on_other = other.edge.nearest_point(own.edge.end - placement.offset);
            parting.point =
                own.edge.nearest_point(on_other + placement.offset) + normal * own.radius;
            parting.parts = self.parts_under([own, other], [parting.point, on_other]);
        }
        parting
    }
}
