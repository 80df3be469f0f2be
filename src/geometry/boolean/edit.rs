//! A boolean operation between a large solid and a small *tool*, which reads only the solid's edges
//! near the tool.
//!
//! `i_overlay` takes whole rings, so with it a crater would cost as much as the ground's outline.
//! Here the near edges and the tool's are noded, and a piece stays if the result lies on just one of
//! its sides. The winding numbers that decide this are exact, so the result is always a valid boundary.

use alloc::vec::Vec;

use super::fill::Scalar;
use super::noding::{Noder, Piece, add_up};
use super::{LinkedEdge, link};
use crate::Error;
use crate::bvh::{Bvh, Probe};
use crate::geometry::predicates::left_to_right;
use crate::geometry::span::{DirectedEdge, Span};
use crate::math::{Aabb, Lanes, Vec2};
use crate::sort;

/// Roundings within which a vertex snaps. A rounded crossing is off by under one.
const SNAP: f64 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operation {
    Add,
    Subtract,
}

/// The edges of a valid boundary, by place. Each search may visit more than it was asked for.
pub(crate) trait EdgeIndex {
    /// Visits the edges that touch a box.
    fn in_box(&self, region: Aabb<f64>, visit: &mut dyn FnMut(DirectedEdge));
    /// Visits the edges within `reach` of a span.
    fn along(&self, span: Span, reach: f64, visit: &mut dyn FnMut(DirectedEdge));
    /// Visits the edges that pass below a vertex. Each visit says how far down the search must still go.
    fn below(&self, point: Vec2<f64>, visit: &mut dyn FnMut(DirectedEdge) -> f64);
}

/// What an edit does to a boundary. An edge whose neighbour changes is in both lists.
#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) removed: Vec<DirectedEdge>,
    pub(crate) added: Vec<LinkedEdge>,
}

/// The tool is where the winding number of its rings is positive.
pub(crate) fn edit(
    solid: &dyn EdgeIndex,
    operation: Operation,
    tool: &[Vec<Vec2<f64>>],
    scalar: Scalar,
) -> Result<Changes, Error> {
    let edges = tool.iter().flat_map(|ring| DirectedEdge::all_of(ring));
    let edges = edges
        .map(|edge| DirectedEdge { start: scalar.round(edge.start), end: scalar.round(edge.end) });
    let mut pieces: Vec<_> =
        edges.filter(|edge| edge.start != edge.end).map(Piece::of_tool).collect();
    add_up(&mut pieces);
    if pieces.is_empty() {
        return Ok(Changes::default());
    }

    let bounds = Aabb::of_points(pieces.iter().flat_map(|piece| piece.span.ends()));
    let radius = |span: &Span| SNAP * scalar.precision * span.aabb().scale().vmin(bounds.scale());
    // Every edge that a vertex within this reach could snap to, or drag along, must be at hand.
    let reach = 4.0 * SNAP * scalar.precision * bounds.scale();
    let window = bounds.grown(4.0 * reach);
    let mut found = Vec::new();
    solid.in_box(window, &mut |edge| found.extend(meets_box(edge.span(), &window).then_some(edge)));
    take(&mut pieces, &mut found);

    let is_old = |point| {
        let mut is_vertex = false;
        solid.in_box(Aabb::around(point), &mut |edge| is_vertex |= edge.start == point);
        is_vertex
    };
    let noder = Noder { round: &|point| scalar.round(point), radius: &radius, is_old: &is_old };
    noder.run(&mut pieces, &mut |pieces, growth| {
        for Piece { span, .. } in pieces.iter().filter(|piece| piece.is_fresh) {
            if !window.contains(&span.aabb().grown(growth * reach)) {
                solid.along(*span, growth * reach, &mut |edge| {
                    found.extend(are_within(*span, edge.span(), growth * reach).then_some(edge));
                });
            }
        }
        take(pieces, &mut found);
    })?;

    let mut kept = result_edges(solid, operation, &pieces);
    // The edges that join the pieces get new neighbours, and those that join them are their context.
    kept.extend(take_adjacent(solid, &window, &mut pieces));
    let removed =
        pieces.iter().filter(|piece| piece.old != 0).map(|piece| piece.span.directed(piece.old));
    let removed = removed.collect();
    Ok(Changes { removed, added: link(kept, &take_adjacent(solid, &window, &mut pieces)) })
}

/// Whether the line of a span passes through a box. A long, slanted edge often misses it by far.
fn meets_box(span: Span, &Aabb { min, max }: &Aabb<f64>) -> bool {
    let corners = [min, max, Vec2::new(min.x, max.y), Vec2::new(max.x, min.y)];
    let sides = corners.map(|corner| span.side_of(corner));
    sides[0].is_eq() || sides != [sides[0]; 4]
}

fn are_within(a: Span, b: Span, reach: f64) -> bool {
    let has_end_near = |a: Span, b: Span| a.ends().iter().any(|&end| b.distance_to(end) <= reach);
    has_end_near(a, b) || has_end_near(b, a) || a.crosses(&b)
}

/// Whether an edge of the old boundary is among the ordered pieces.
fn is_taken(pieces: &[Piece], edge: DirectedEdge) -> bool {
    let place = pieces.binary_search_by(|piece| piece.span.order(&edge.span()));
    place.is_ok_and(|index| pieces[index].old != 0)
}

/// Moves the edges that are not among the ordered pieces yet into them, and returns those.
fn take(pieces: &mut Vec<Piece>, found: &mut Vec<DirectedEdge>) -> Vec<DirectedEdge> {
    let mut new: Vec<_> = found.drain(..).filter(|&edge| !is_taken(pieces, edge)).collect();
    if !new.is_empty() {
        sort::stable_by(&mut new, |a, b| a.span().order(&b.span()));
        new.dedup();
        pieces.extend(new.iter().copied().map(Piece::of_solid));
        add_up(pieces);
    }
    new
}

/// [`take`] for the edges that share a vertex with a piece. Within the window all are taken already.
fn take_adjacent(
    solid: &dyn EdgeIndex,
    window: &Aabb<f64>,
    pieces: &mut Vec<Piece>,
) -> Vec<DirectedEdge> {
    let mut found = Vec::new();
    let vertices = pieces.iter().flat_map(|piece| piece.span.ends()).map(Aabb::around);
    for vertex in vertices.filter(|vertex| !window.contains(vertex)) {
        solid.in_box(vertex, &mut |edge| {
            found.extend(edge.span().ends().contains(&vertex.min).then_some(edge));
        });
    }
    take(pieces, &mut found)
}

/// The winding numbers of a place.
#[derive(Clone, Copy, Default)]
struct Winding {
    solid: i32,
    tool: i32,
}

/// The noded pieces that have the result on just one side, with that side on their left.
///
/// The winding numbers below a piece are those above the next edge down. That is a piece which a
/// sweep would meet earlier, or an old edge that is out of the tool's reach.
fn result_edges(
    solid: &dyn EdgeIndex,
    operation: Operation,
    pieces: &[Piece],
) -> Vec<DirectedEdge> {
    let mut live: Vec<_> = pieces.iter().filter(|piece| piece.is_live()).collect();
    sort::stable_by(&mut live, |a, b| {
        left_to_right(a.span.left, b.span.left).then_with(|| b.span.side_of(a.span.right))
    });
    let tree = Bvh::new(&live.iter().map(|piece| piece.span.aabb()).collect::<Vec<_>>());
    let is_inside = |Winding { solid, tool }| match operation {
        Operation::Add => solid > 0 || tool > 0,
        Operation::Subtract => solid > 0 && tool <= 0,
    };
    let (mut windings_above, mut edges) = (Vec::with_capacity(live.len()), Vec::new());
    for piece in &live {
        let mut next = NextDown::from(piece.span);
        tree.search(&Probe::down_from(piece.span.left), next.depth, &mut |index, _| {
            if let Some(&above) = windings_above.get(index) {
                next.offer(live[index].span, above);
            }
            next.depth / Probe::<f64>::FALL
        });
        solid.below(piece.span.left, &mut |edge| {
            if passes_below(edge.span(), piece.span) && !is_taken(pieces, edge) {
                next.offer(edge.span(), Winding { solid: edge.is_rightward().into(), tool: 0 });
            }
            next.depth
        });
        let below = next.winding;
        let above = Winding { solid: below.solid + piece.solid, tool: below.tool + piece.tool };
        windings_above.push(above);
        if is_inside(above) != is_inside(below) {
            edges.push(piece.span.directed(if is_inside(above) { 1 } else { -1 }));
        }
    }
    edges
}

/// The search for the highest edge that passes below the start of a span.
struct NextDown {
    span: Span,
    highest: Option<Span>,
    /// Just above the highest edge.
    winding: Winding,
    /// No edge that is farther down than this can be higher.
    depth: f64,
}

impl NextDown {
    fn from(span: Span) -> Self {
        Self { span, highest: None, winding: Winding::default(), depth: f64::INFINITY }
    }

    /// Takes an edge, which crosses no other, and the winding numbers just above it.
    fn offer(&mut self, new: Span, winding: Winding) {
        let is_higher = |old: Span| match left_to_right(old.left, new.left).is_le() {
            true => passes_below(old, new),
            false => !passes_below(new, old),
        };
        if passes_below(new, self.span) && self.highest.is_none_or(is_higher) {
            let (start, along) = (self.span.left, new.right - new.left);
            let fraction = if along.x > 0.0 { (start.x - new.left.x) / along.x } else { 0.0 };
            let rounding = 8.0 * f64::PRECISION * (new.aabb().scale() + start.y.abs());
            self.depth = (start.y - (new.left.y + along.y * fraction) + rounding).vmax(0.0);
            (self.highest, self.winding) = (Some(new), winding);
        }
    }
}

/// Whether `lower` passes below the place that is just above the start of `upper`.
///
/// As in a sweep, points of equal x are taken from the bottom up, so no span is upright.
fn passes_below(lower: Span, upper: Span) -> bool {
    left_to_right(lower.left, upper.left).is_le()
        && left_to_right(upper.left, lower.right).is_lt()
        && lower.side_of(upper.left).then_with(|| lower.side_of(upper.right)).is_ge()
}
