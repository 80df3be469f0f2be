//! The nearest wall in each direction from a point: the lower envelope of segments, by angle.
//!
//! Two horizons merge in one pass, so `n` walls take `n log n`, however they cross. Angles are
//! [pseudo-angles](pseudo_angle), from 0 to 4. Walls that share a vertex share its angle bit for bit,
//! so no sight line slips between them.

use alloc::vec::Vec;
use core::cmp::Ordering;

use crate::convex::pseudo_angle;
use crate::math::{Lanes, Vec2};
use crate::sort;

/// A whole turn, as a pseudo-angle.
pub(super) const TURN: f64 = 4.0;

/// A segment that blocks the view, or a wedge that is blocked at the eye itself.
#[derive(Clone, Copy)]
pub(super) struct Wall {
    /// In the world, counter-clockwise as the eye sees them.
    pub(super) ends: [Vec2<f64>; 2],
    /// The angles of those ends.
    pub(super) angles: [f64; 2],
    /// The unit normal that points away from the eye.
    pub(super) normal: Vec2<f64>,
    /// How far its line is from the eye; zero for a wedge.
    pub(super) depth: f64,
}

impl Wall {
    /// The greater this is, the nearer the wall is along a direction.
    #[inline]
    fn nearness(&self, direction: Vec2<f64>) -> f64 {
        if self.depth > 0.0 { self.normal.dot(direction) / self.depth } else { f64::MAX }
    }

    /// Where the eye sees the wall at an angle, in the world.
    #[inline]
    pub(super) fn point_at(&self, eye: Vec2<f64>, angle: f64) -> Vec2<f64> {
        let is_at = |end: usize| [0.0, TURN].contains(&(self.angles[end] - angle).vabs());
        if self.depth == 0.0 {
            return eye;
        } else if let Some(end) = (0..2).find(|&end| is_at(end)) {
            return self.ends[end];
        }
        // It is measured from the foot of the eye, and kept in the wall's box, so that a long wall
        // costs no digits and a level one stays level.
        let (direction, [a, b]) = (direction_at(angle), self.ends);
        let along = self.normal.cross(direction) / self.normal.dot(direction).vmax(f64::EPSILON);
        let point = eye + (self.normal + self.normal.left() * along) * self.depth;
        point.vmax(a.vmin(b)).vmin(a.vmax(b))
    }
}

/// A direction of unit taxicab length: the inverse of [`pseudo_angle`].
#[inline]
pub(super) fn direction_at(angle: f64) -> Vec2<f64> {
    let x = 1.0 - (angle - 2.0).vabs();
    Vec2::new(x, (1.0 - x.vabs()).vcopysign(angle - 2.0))
}

/// A range of angles in which one wall is seen. It does not wrap round.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) from: f64,
    pub(super) to: f64,
    pub(super) wall: usize,
}

#[derive(Default)]
pub(super) struct Horizon {
    pub(super) walls: Vec<Wall>,
    /// In order. Between them the view is open.
    pub(super) spans: Vec<Span>,
    /// Those of the walls that have been added since the last [`settle`](Self::settle).
    new: Vec<Span>,
}

impl Horizon {
    /// Adds a wall, which counts counter-clockwise from one angle to the other.
    pub(super) fn add(&mut self, wall: Wall, [from, to]: [f64; 2]) {
        let ranges = if from <= to { [[from, to], [0.0; 2]] } else { [[from, TURN], [0.0, to]] };
        let spans = ranges.map(|[from, to]| Span { from, to, wall: self.walls.len() });
        self.new.extend(spans.into_iter().filter(|span| span.from < span.to));
        self.walls.push(wall);
    }

    /// Takes in the new walls, to the same result in whatever order they came. Returns whether there
    /// were any.
    pub(super) fn settle(&mut self) -> bool {
        let mut new = core::mem::take(&mut self.new);
        let key = |span: &Span| (span.to, self.walls[span.wall].ends.map(Vec2::widen));
        // Angles are not negative, so their bits are in their order.
        new.sort_unstable_by_key(|span| span.from.to_bits());
        for ties in new.chunk_by_mut(|a, b| a.from == b.from) {
            sort::stable_by(ties, |a, b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
        }
        if !new.is_empty() {
            self.spans = self.merged(&self.spans, &self.nearest_of(&new));
        }
        !new.is_empty()
    }

    /// The horizon of spans that are ordered by their starts.
    fn nearest_of(&self, spans: &[Span]) -> Vec<Span> {
        if spans.windows(2).all(|pair| pair[0].to <= pair[1].from) {
            return spans.to_vec();
        }
        let (low, high) = spans.split_at(spans.len() / 2);
        self.merged(&self.nearest_of(low), &self.nearest_of(high))
    }

    fn merged<'s>(&self, mut a: &'s [Span], mut b: &'s [Span]) -> Vec<Span> {
        let mut merged = Vec::<Span>::with_capacity(2 * (a.len() + b.len()));
        let mut add = |from: f64, to: f64, wall: usize| match merged.last_mut() {
            _ if from >= to => {}
            Some(last) if last.wall == wall && last.to == from => last.to = to,
            _ => merged.push(Span { from, to, wall }),
        };
        // All before this angle is done.
        let mut at = 0.0;
        while let (Some(one), Some(other)) = (a.first(), b.first()) {
            let [start, other_start] = [one.from.vmax(at), other.from.vmax(at)];
            if start < other_start {
                at = one.to.vmin(other_start);
                add(start, at, one.wall);
            } else if other_start < start {
                at = other.to.vmin(start);
                add(other_start, at, other.wall);
            } else {
                at = one.to.vmin(other.to);
                let (walls, switch) = self.contest([one.wall, other.wall], [start, at]);
                add(start, switch, walls[0]);
                add(switch, at, walls[1]);
            }
            (a, b) = (&a[usize::from(one.to <= at)..], &b[usize::from(other.to <= at)..]);
        }
        a.iter().chain(b).for_each(|span| add(span.from.vmax(at), span.to, span.wall));
        merged
    }

    /// Of two walls that both fill a range of angles: the nearer at its start, the nearer at its
    /// end, and the angle at which the second takes over.
    #[inline]
    fn contest(&self, [a, b]: [usize; 2], [from, to]: [f64; 2]) -> ([usize; 2], f64) {
        let directions = [from, to].map(direction_at);
        let [first, last] =
            directions.map(|it| self.walls[a].nearness(it) - self.walls[b].nearness(it));
        let winner = |lead: f64| if lead >= 0.0 { a } else { b };
        // Walls that meet at a corner tie there only to rounding, and must not swap places just before it.
        let rounding = 16.0 * f64::EPSILON / self.walls[a].depth.vmin(self.walls[b].depth);
        if (first > 0.0) == (last > 0.0) || first.vabs().vmin(last.vabs()) <= rounding {
            return ([winner(0.5 * first + 0.5 * last); 2], to);
        }
        let crossing = directions[0] * last.vabs() + directions[1] * first.vabs();
        ([winner(first), winner(last)], pseudo_angle(crossing).vclamp(from, to))
    }
}
