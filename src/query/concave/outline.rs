//! The sides of one shape that are near the other, with each flat stretch as one side.

use core::cmp::Ordering;

use smallvec::SmallVec;

use super::side::{AXIS, Side, USUAL_EDGES, Usage, V};
use crate::convex::Edge;
use crate::math::{Lanes, Real, Transform};
use crate::shape::{Backing, BoundaryEdge};

/// The sine of the greatest turn at a joint that is looked at for merging. It only saves time.
const NEARLY_FLAT: f64 = 0.01;

/// The count that marks a side which has become part of another.
const ABSORBED: u32 = u32::MAX;

pub(super) struct Outline {
    pub(super) sides: SmallVec<[Side; USUAL_EDGES]>,
    /// The edges of the merged sides.
    merged: SmallVec<[MergedEdge; USUAL_EDGES]>,
}

/// One edge of a flat stretch.
#[derive(Clone, Copy)]
struct MergedEdge {
    /// How far its far end is from the stretch's start.
    reach: f64,
    part: u32,
}

/// An order along [`AXIS`] that depends on nothing but the sides.
fn compare(a: &Side, b: &Side) -> Ordering {
    let rest = |it: &Side| {
        let [start, end] = [it.edge.start, it.edge.end].map(|end| end.widen().map(f64::to_bits));
        (start, end, it.edge.normal.widen().map(f64::to_bits), it.part, it.usage as u8)
    };
    a.low.total_cmp(&b.low).then_with(|| rest(a).cmp(&rest(b)))
}

impl Outline {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { sides: SmallVec::new(), merged: SmallVec::new() }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.sides.clear();
        self.merged.clear();
    }

    pub(super) fn has_spilled(&self) -> bool {
        self.sides.spilled() || self.merged.spilled()
    }

    pub(super) fn sort(&mut self) {
        self.sides.sort_unstable_by(compare);
    }

    pub(super) fn transform(&mut self, by: Transform<f64>) {
        self.sides.iter_mut().for_each(|side| *side = side.transformed(by));
    }

    /// Adds the sides of an edge. One-way edges let through a shape whose centre, the `viewer`, is behind
    /// them. If there is no viewer, they collide from both sides.
    #[inline]
    pub(super) fn add_edge<T: Real>(&mut self, edge: &BoundaryEdge<T>, viewer: Option<V>) {
        let mut side = Side::of(edge);
        match (edge.backing, viewer) {
            (Backing::OneWay, Some(viewer)) if edge.has_behind(viewer.cast(), T::ZERO) => {}
            (Backing::OneWay, Some(_)) => self.sides.push(side),
            (Backing::OneWay | Backing::TwoSided, _) => {
                let (backing, back) = (Backing::TwoSided, Side::of(&edge.reversed()));
                self.sides.extend([Side { backing, ..side }, Side { backing, ..back }]);
            }
            (Backing::Solid | Backing::Curved, _) => {
                if viewer.is_some_and(|viewer| edge.is_hidden_from(|| viewer.cast())) {
                    (side.usage, side.is_convex) = (Usage::Hidden, [false; 2]);
                }
                self.sides.push(side);
            }
        }
    }

    /// Adds the convex corners of one-way sides whose neighbours let the viewer through, or do not exist.
    pub(super) fn add_loose_corners(&mut self, viewer: V) {
        for index in 0..self.sides.len() {
            if self.sides[index].backing != Backing::OneWay {
                continue;
            }
            for end in 0..2 {
                let side = &self.sides[index];
                let (vertex, neighbour) = (side.vertex(end), side.neighbours[end]);
                let is_joined = |other: &Side| {
                    other.vertex(1 - end) == vertex && other.edge.normal == neighbour
                };
                if side.is_convex[end] & (neighbour.dot(viewer - vertex) <= 0.0)
                    && !self.sides.iter().any(is_joined)
                {
                    self.sides.push(side.stub(end));
                }
            }
        }
    }

    /// Makes one side of each run of them whose joints are within `rounding` of a line. The sides must
    /// be in order.
    #[inline]
    pub(super) fn merge_flat_stretches(&mut self, rounding: f64) {
        for index in 0..self.sides.len().saturating_sub(1) {
            let side = &self.sides[index];
            // A run is followed along the axis, which may be against the direction of its sides.
            let ahead = usize::from(AXIS.dot(side.edge.end - side.edge.start) > 0.0);
            if may_go_on(side, ahead) & (side.merged != ABSORBED) {
                self.merge_from(index, ahead, rounding);
            }
        }
        if !self.merged.is_empty() {
            self.sides.retain(|side| side.merged != ABSORBED);
        }
    }

    fn merge_from(&mut self, index: usize, ahead: usize, rounding: f64) {
        let first = self.sides[index];
        let (origin, normal) = (first.vertex(1 - ahead), first.edge.normal);
        let reach_of = |side: &Side| normal.cross(side.vertex(ahead) - origin).abs();
        let slope_of = |side: &Side| normal.dot(side.vertex(ahead) - origin) / reach_of(side);
        // These are the slopes of the lines from the origin that pass every joint so far.
        let (mut least, mut greatest) = (f64::MIN, f64::MAX);
        let (mut last, mut place, mut is_exact) = (first, index, true);
        let start = self.merged.len();
        while let Some(next) = self.successor(&last, place, ahead, rounding) {
            let (side, slack) = (self.sides[next], rounding / reach_of(&last));
            least = least.vmax(slope_of(&last) - slack);
            greatest = greatest.vmin(slope_of(&last) + slack);
            if !(least..=greatest).contains(&slope_of(&side)) {
                break;
            }
            self.merged.push(MergedEdge { reach: reach_of(&last), part: last.part });
            self.sides[next].merged = ABSORBED;
            (last, place, is_exact) = (side, next, is_exact && side.edge.normal == normal);
        }
        if place == index {
            return;
        }
        let length = reach_of(&last);
        self.merged.push(MergedEdge { reach: length, part: last.part });
        if ahead == 0 {
            let mut reach = 0.0;
            for edge in &mut self.merged[start..] {
                (edge.reach, reach) = (length - reach, edge.reach);
            }
            self.merged[start..].reverse();
        }

        let ends = if ahead == 1 { [first, last] } else { [last, first] };
        let edge = Edge { start: ends[0].edge.start, end: ends[1].edge.end, normal };
        self.sides[index] = Side {
            neighbours: [0, 1].map(|end| ends[end].neighbours[end]),
            is_convex: [0, 1].map(|end| ends[end].is_convex[end]),
            part: start as u32,
            merged: (self.merged.len() - start) as u32,
            ..first
        }
        .with_edge(if is_exact { edge } else { Edge::new(edge.start, edge.end) });
        if !is_exact {
            (0..2).for_each(|end| self.rejoin(index, end, ends[end].edge.normal));
        }
    }

    /// The side that may go straight on from `side`, which is at `place`.
    fn successor(&self, side: &Side, place: usize, ahead: usize, rounding: f64) -> Option<usize> {
        let follows = |next: &Side| {
            (next.vertex(1 - ahead) - side.vertex(ahead)).taxicab_length() <= 2.0 * rounding
                && is_nearly_flat(side.edge.normal, next.edge.normal)
                && (next.usage, next.backing, next.material, next.radius, next.merged)
                    == (Usage::Face, side.backing, side.material, side.radius, 0)
        };
        let later = self.sides.iter().enumerate().skip(place + 1);
        let mut near = later.take_while(|(_, next)| next.low <= side.high + 2.0 * rounding);
        may_go_on(side, ahead)
            .then(|| near.find(|(_, next)| follows(next)))
            .flatten()
            .map(|it| it.0)
    }

    /// Tells the neighbour at one end of a stretch of its new normal, so that their fans leave no gap.
    fn rejoin(&mut self, index: usize, end: usize, old_normal: V) {
        let side = self.sides[index];
        let (normal, neighbour) = (side.edge.normal, side.neighbours[end]);
        let turn = if end == 0 { neighbour.cross(normal) } else { normal.cross(neighbour) };
        let is_convex = if normal.dot(neighbour) > 0.0 { turn > 0.0 } else { side.is_convex[end] };
        self.sides[index].is_convex[end] = is_convex;
        if neighbour == -old_normal {
            self.sides[index].neighbours[end] = -normal;
        }
        let is_joined = |other: &&mut Side| {
            other.vertex(1 - end) == side.vertex(end)
                && other.neighbours[1 - end] == old_normal
                && other.merged != ABSORBED
        };
        // The neighbour is near in the list, on the side that its end is along the axis.
        let (earlier, later) = self.sides.split_at_mut(index);
        let found = match AXIS.dot(side.vertex(end) - side.vertex(1 - end)) > 0.0 {
            true => later.iter_mut().chain(earlier).find(is_joined),
            false => earlier.iter_mut().rev().chain(later).find(is_joined),
        };
        if let Some(other) = found {
            (other.neighbours[1 - end], other.is_convex[1 - end]) = (normal, is_convex);
        }
    }

    /// The part that is under a point of a side.
    #[inline]
    pub(super) fn part_under(&self, side: &Side, point: V) -> u32 {
        if side.merged == 0 {
            return side.part;
        }
        let edges = &self.merged[side.part as usize..][..side.merged as usize];
        let along = side.edge.coordinates(point).x;
        edges[edges[..edges.len() - 1].partition_point(|edge| edge.reach < along)].part
    }
}

/// The ends of a round part's side are corners, but another part may go on from there.
#[inline]
fn may_go_on(side: &Side, end: usize) -> bool {
    (side.usage == Usage::Face)
        & (is_nearly_flat(side.edge.normal, side.neighbours[end])
            | (side.backing == Backing::Curved))
}

#[inline]
fn is_nearly_flat(normal: V, next: V) -> bool {
    (normal.cross(next).abs() <= NEARLY_FLAT) & (normal.dot(next) > 0.0)
}
