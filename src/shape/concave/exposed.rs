//! The boundary of convex parts that touch or overlap: what is left of their edges once all that
//! another part covers is cut away.

use alloc::vec::Vec;

use super::boundary::{Backing, Boundary, BoundaryEdge};
use crate::bvh::{Bvh, Probe};
use crate::compiled::compile_once;
use crate::convex::{Convex, Edge, Kind};
use crate::math::{Ray, Real, Vec2, tolerance};
use crate::pair;

compile_once!(exposed_boundary::<T>);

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
    let (mut edges, mut spans, mut widest) = (Vec::new(), Vec::new(), T::ZERO);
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
            let whole = OwnEdge { edge, part: index, backing, flush };
            whole.find_exposed(parts, tree, &mut spans);
            edges.extend(spans.iter().map(|span| whole.piece(*span)));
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
struct Span<T> {
    from: T,
    to: T,
}

/// An edge of one part, in the compound's frame.
struct OwnEdge<T> {
    edge: Edge<T>,
    part: usize,
    backing: Backing,
    /// A part that comes this near covers it.
    flush: T,
}

impl<T: Real> OwnEdge<T> {
    /// Leaves in `spans` what no other part covers.
    fn find_exposed(&self, parts: &[Convex<T>], tree: &Bvh<T>, spans: &mut Vec<Span<T>>) {
        spans.clear();
        spans.push(Span { from: T::ZERO, to: self.edge.length() });
        let bounds = BoundaryEdge::alone(self.edge, 0, self.backing).bounds().grown(self.flush);
        tree.search(&Probe::Near(bounds), T::ZERO, &mut |index, limit| {
            let other = &parts[index];
            if index == self.part || is_flat(other) {
                return limit;
            }
            self.cut(spans, self.span_under(other, self.flush));
            // Where two parts have the same surface, it belongs to the first. A flat part is also
            // covered by what is behind it.
            if self.backing == Backing::TwoSided || (index < self.part && !is_curved(other)) {
                self.cut(spans, self.span_under(other, -self.flush * T::HALF));
            }
            if spans.is_empty() { -T::ONE } else { limit }
        });
    }

    /// The span that `other` covers, judged on a line that is `height` in front of the edge.
    fn span_under(&self, other: &Convex<T>, height: T) -> Option<Span<T>> {
        let (length, along) = (self.edge.length(), self.edge.normal.left());
        let from = self.distance_to(other, self.edge.start, along, height)?;
        let to = length - self.distance_to(other, self.edge.end, -along, height)?;
        (from < to).then_some(Span { from, to })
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

    /// Takes a covered span out. What is left of a span, if it is only as long as a seam is wide, goes too.
    fn cut(&self, spans: &mut Vec<Span<T>>, covered: Option<Span<T>>) {
        let Some(covered) = covered else { return };
        for index in (0..spans.len()).rev() {
            let Span { from, to } = spans[index];
            if covered.from < to && from < covered.to {
                spans.swap_remove(index);
                let rest = [Span { from, to: covered.from }, Span { from: covered.to, to }];
                spans.extend(
                    rest.into_iter().filter(|it| it.to - it.from > T::of(2.0) * self.flush),
                );
            }
        }
    }

    /// A span as a boundary edge. Until it is linked, it is taken to go straight on at both ends,
    /// which is right where it runs into a curve. A flat part's own ends are free.
    fn piece(&self, span: Span<T>) -> BoundaryEdge<T> {
        let Edge { start, end, normal } = self.edge;
        let (is_first, is_last) = (span.from == T::ZERO, span.to == self.edge.length());
        let at = |distance: T| start + normal.left() * distance;
        let edge =
            Edge { start: at(span.from), end: if is_last { end } else { at(span.to) }, normal };
        let neighbour = |is_own_end| {
            if is_own_end && self.backing == Backing::TwoSided { -normal } else { normal }
        };
        let (before, after) = (neighbour(is_first), neighbour(is_last));
        BoundaryEdge { before, after, ..BoundaryEdge::alone(edge, self.part as u32, self.backing) }
    }
}
