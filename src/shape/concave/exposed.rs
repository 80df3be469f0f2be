//! The boundary of convex parts that touch or overlap: what is left of their edges once all that
//! another part covers is cut away.

use alloc::vec::Vec;

use smallvec::{SmallVec, smallvec};

use super::boundary::{Backing, Boundary, BoundaryEdge};
use crate::bvh::Bvh;
use crate::compiled::compile_for_games;
use crate::convex::{Convex, Edge, Kind};
use crate::math::{Aabb, Ray, Real, Vec2, tolerance};
use crate::pair;

compile_for_games!(exposed_boundary::<T>, Exposed::<T>::cut);

/// Whether a part is asked as a whole by the queries, since edges do not describe it.
pub(super) fn is_curved<T: Real>(part: &Convex<T>) -> bool {
    let is_point = || part.kind.edges().all(|edge| edge.start == edge.end);
    part.radius > T::ZERO || !part.kind.is_polygonal() || is_point()
}

/// Whether a part has no inside.
pub(crate) fn is_flat<T: Real>(part: &Convex<T>) -> bool {
    let is_thin = match part.kind {
        Kind::Rectangle(half) => half.x == T::ZERO || half.y == T::ZERO,
        kind => kind.is_polygonal() && kind.edges().nth(2).is_none(),
    };
    is_thin && part.radius == T::ZERO
}

/// The exposed edges of `parts`, whose boxes are in `tree`. Parts within `seam` of each other, plus
/// rounding, are flush.
#[inline(never)]
pub(super) fn exposed_boundary<T: Real>(
    parts: &[Convex<T>],
    tree: &Bvh<T>,
    seam: T,
) -> Boundary<T> {
    let (mut edges, mut widest) = (Vec::new(), T::ZERO);
    for (index, part) in parts.iter().enumerate() {
        let scale = part.scale() + part.pose.translation.taxicab_length();
        let flush = seam + tolerance::roundings(tolerance::FLUSH, scale);
        widest = widest.vmax(flush);
        let (backing, count) = match () {
            () if is_flat(part) => (Backing::TwoSided, 1),
            () if part.radius > T::ZERO => (Backing::Curved, usize::MAX),
            () => (Backing::Solid, usize::MAX),
        };
        for edge in part.kind.edges().filter(|edge| edge.start != edge.end).take(count) {
            let edge = shifted(edge, part.radius).transformed(part.pose);
            let mut exposed = Exposed::whole(edge, flush);
            tree.find_overlap(exposed.reach(), |other| {
                let cover = &parts[other];
                if other != index {
                    exposed.cut(cover, flush);
                    // Where two parts have the same surface, it belongs to the first. A flat part is also
                    // covered by what is behind it.
                    if backing == Backing::TwoSided || (other < index && !is_curved(cover)) {
                        exposed.cut(cover, -flush * T::HALF);
                    }
                }
                exposed.spans.is_empty()
            });
            edges.extend(exposed.spans.iter().map(|&span| exposed.piece(span, index, backing)));
        }
    }
    Boundary::linked(edges, T::of(4.0) * widest)
}

/// The edge moved along its normal.
fn shifted<T: Real>(edge: Edge<T>, distance: T) -> Edge<T> {
    let step = edge.normal * distance;
    Edge { start: edge.start + step, end: edge.end + step, ..edge }
}

/// A range along an edge, by distance from its start.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct EdgeSpan<T> {
    pub(crate) from: T,
    pub(crate) to: T,
}

/// An edge of one part, and what the other parts leave of it.
pub(crate) struct Exposed<T> {
    pub(crate) edge: Edge<T>,
    /// In order along the edge.
    pub(crate) spans: SmallVec<[EdgeSpan<T>; 2]>,
    /// The width of a seam. What is left of a span goes too, if it is only about this long.
    flush: T,
}

impl<T: Real> Exposed<T> {
    pub(crate) fn whole(edge: Edge<T>, flush: T) -> Self {
        Self { edge, spans: smallvec![EdgeSpan { from: T::ZERO, to: edge.length() }], flush }
    }

    /// A box that every part touches which covers the edge or is flush with it.
    pub(crate) fn reach(&self) -> Aabb<T> {
        Aabb::of_points([self.edge.start, self.edge.end]).grown(self.flush)
    }

    /// Takes out what a part covers, judged on a line that is `height` in front of the edge.
    #[inline(never)]
    pub(crate) fn cut(&mut self, part: &Convex<T>, height: T) {
        let covered = (!is_flat(part)).then(|| self.span_under(part, height)).flatten();
        let Some(covered) = covered else { return };
        let first = self.spans.partition_point(|span| span.to <= covered.from);
        let end = self.spans.partition_point(|span| span.from < covered.to);
        if first < end {
            let before = EdgeSpan { from: self.spans[first].from, to: covered.from };
            let after = EdgeSpan { from: covered.to, to: self.spans[end - 1].to };
            self.spans.drain(first..end);
            for rest in [after, before] {
                if rest.to - rest.from > T::of(2.0) * self.flush {
                    self.spans.insert(first, rest);
                }
            }
        }
    }

    fn span_under(&self, other: &Convex<T>, height: T) -> Option<EdgeSpan<T>> {
        let (length, along) = (self.edge.length(), self.edge.normal.left());
        let from = self.distance_to(other, self.edge.start, along, height)?;
        let to = length - self.distance_to(other, self.edge.end, -along, height)?;
        (from < to).then_some(EdgeSpan { from, to })
    }

    /// How far it is from one end, along the edge itself, to where `other` begins to cover it.
    fn distance_to(&self, other: &Convex<T>, end: Vec2<T>, along: Vec2<T>, height: T) -> Option<T> {
        let shoot =
            |origin| pair::ray_entry(other, Ray::unchecked(origin, along), self.edge.length());
        let entry = shoot(end + self.edge.normal * height)?;
        if entry.time == T::ZERO {
            return Some(T::ZERO);
        } else if is_curved(other)
            && let Some(exact) = shoot(end)
        {
            return Some(exact.time);
        }
        // The side that was hit is followed down to the edge, but no farther than the part goes.
        let slide = height * entry.normal.dot(self.edge.normal) / entry.normal.dot(along);
        let nearest = along.dot(other.pose.translation - end) - other.extent(-along);
        Some((entry.time + slide).vclamp(nearest.vmax(T::ZERO), self.edge.length()))
    }

    /// A span as a boundary edge. Until it is linked, it is taken to go straight on at both ends,
    /// which is right where it runs into a curve. A flat part's own ends are free.
    fn piece(&self, span: EdgeSpan<T>, part: usize, backing: Backing) -> BoundaryEdge<T> {
        let Edge { start, end, normal } = self.edge;
        let (is_first, is_last) = (span.from == T::ZERO, span.to == self.edge.length());
        let at = |distance: T| start + normal.left() * distance;
        let edge =
            Edge { start: at(span.from), end: if is_last { end } else { at(span.to) }, normal };
        let neighbour = |is_own_end| {
            if is_own_end && backing == Backing::TwoSided { -normal } else { normal }
        };
        let (before, after) = (neighbour(is_first), neighbour(is_last));
        BoundaryEdge { before, after, ..BoundaryEdge::alone(edge, part as u32, backing) }
    }
}
