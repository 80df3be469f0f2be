//! Noding: splitting segments until they meet only at their ends.
//!
//! A rounded crossing bends both of its segments, which may then cross others, so this goes in
//! passes. Vertices also snap to vertices and segments within a few roundings, as in Milenkovic's
//! data normalisation. That ends the passes soon, and closes the slits between flush sides.

use alloc::vec;
use alloc::vec::Vec;

use crate::Error;
use crate::bvh::Bvh;
use crate::geometry::MAX_VERTICES;
use crate::geometry::predicates::left_to_right;
use crate::geometry::span::{DirectedEdge, Span};
use crate::math::{Lanes, Vec2, check};
use crate::sort;

/// After this many passes the old boundary may snap to itself too, and the radius starts to grow.
/// Hardly any input needs more than four.
const GENTLE_PASSES: i32 = 8;
/// The radius has then grown 256 times.
const MAX_PASSES: i32 = 40;

/// A segment, and how often each of three boundaries runs along it to the right, less to the left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) span: Span,
    /// The solid's boundary before the edit. A piece that has only this is no longer noded.
    pub(super) old: i32,
    /// The solid's boundary as noding has bent it.
    pub(super) solid: i32,
    /// The boundary that is added or cut away.
    pub(super) tool: i32,
    /// Whether it has yet to be tested against the others.
    pub(super) is_fresh: bool,
}

impl Piece {
    pub(super) fn of_solid(edge: DirectedEdge) -> Self {
        Self { span: edge.span(), old: edge.sign(), solid: edge.sign(), tool: 0, is_fresh: false }
    }

    pub(super) fn of_tool(edge: DirectedEdge) -> Self {
        Self { span: edge.span(), old: 0, solid: 0, tool: edge.sign(), is_fresh: true }
    }

    pub(super) fn is_live(&self) -> bool {
        self.solid != 0 || self.tool != 0
    }

    /// A part of this piece, which rounding may have turned round.
    fn part(&self, edge: DirectedEdge) -> Self {
        let (solid, tool) = (self.solid * edge.sign(), self.tool * edge.sign());
        Self { span: edge.span(), old: 0, solid, tool, is_fresh: true }
    }
}

/// How vertices are rounded and snapped.
pub(super) struct Noder<'a> {
    pub(super) round: &'a dyn Fn(Vec2<f64>) -> Vec2<f64>,
    /// How near to a span a vertex snaps. Between two spans the lesser counts.
    pub(super) radius: &'a dyn Fn(&Span) -> f64,
    /// Whether a point is a vertex of the old boundary. Those stay where they are.
    pub(super) is_old: &'a dyn Fn(Vec2<f64>) -> bool,
}

/// Adds the old boundary's edges near the fresh pieces, given by how much the radius has grown.
pub(super) type Gather<'a> = dyn FnMut(&mut Vec<Piece>, f64) + 'a;

/// What one pass has found to do.
#[derive(Default)]
struct Fixes {
    /// Vertices to put into pieces, by the pieces' indices.
    splits: Vec<(usize, Vec2<f64>)>,
    /// Vertices to move onto others.
    merges: Vec<DirectedEdge>,
    /// The pieces that had a conflict. They are tested again, even if their fix has to wait.
    is_unsettled: Vec<bool>,
}

impl Fixes {
    fn count(&self) -> usize {
        self.splits.len() + self.merges.len()
    }
}

impl Noder<'_> {
    /// Nodes the pieces, and leaves them in order, with one for each span.
    pub(super) fn run(&self, pieces: &mut Vec<Piece>, gather: &mut Gather) -> Result<(), Error> {
        for pass in 0..MAX_PASSES {
            let growth = libm::exp2(f64::from((pass - GENTLE_PASSES).max(0)) / 4.0);
            add_up(pieces);
            gather(pieces, growth);
            let fixes = self.find_fixes(pieces, growth)?;
            if fixes.count() == 0 {
                return Ok(());
            }
            apply(fixes, pieces);
        }
        let reason = "meets detail that is too fine for the precision of its coordinates";
        Err(Error::UnsuitableShape { argument: "shape".into(), reason })
    }

    fn find_fixes(&self, pieces: &[Piece], growth: f64) -> Result<Fixes, Error> {
        let radius = |index: usize| growth * (self.radius)(&pieces[index].span);
        let live = || (0..pieces.len()).filter(|&index| pieces[index].is_live());
        let fresh: Vec<usize> = live().filter(|&index| pieces[index].is_fresh).collect();
        let boxes: Vec<_> =
            fresh.iter().map(|&it| pieces[it].span.aabb().grown(radius(it))).collect();
        let tree = Bvh::new(&boxes);
        let mut fixes = Fixes { is_unsettled: vec![false; pieces.len()], ..Fixes::default() };
        for a in live() {
            tree.for_each_overlap(pieces[a].span.aabb(), |item| {
                let b = fresh[item];
                if a < b || !pieces[a].is_fresh {
                    let radius = radius(a).vmin(radius(b));
                    self.compare(pieces, [a, b], radius, growth > 1.0, &mut fixes);
                }
            });
            check::count("vertices", fixes.splits.len() / 2, 0, MAX_VERTICES)?;
        }
        Ok(fixes)
    }

    fn compare(
        &self,
        pieces: &[Piece],
        [a, b]: [usize; 2],
        radius: f64,
        moves_old: bool,
        fixes: &mut Fixes,
    ) {
        let is_fixed = |vertex| !moves_old && (self.is_old)(vertex);
        let count = fixes.count();
        for (index, other) in [(a, b), (b, a)] {
            let Piece { span, old, .. } = pieces[index];
            let is_near = |&vertex: &Vec2<f64>| {
                !span.ends().contains(&vertex) && span.distance_to(vertex) <= radius
            };
            for vertex in pieces[other].span.ends().into_iter().filter(is_near) {
                let end = span.ends().into_iter().find(|&end| (end - vertex).length() <= radius);
                if let Some(end) = end.filter(|&end| !(is_fixed(end) && is_fixed(vertex))) {
                    let merge = DirectedEdge { start: vertex, end };
                    // A new vertex moves to an old one, and otherwise the right one to the left.
                    let is_forward = match ((self.is_old)(vertex), (self.is_old)(end)) {
                        (false, true) => true,
                        (true, false) => false,
                        _ => !merge.is_rightward(),
                    };
                    fixes.merges.push(if is_forward { merge } else { merge.reversed() });
                } else if (span.left - vertex).dot(span.right - vertex) < 0.0
                    && !(old != 0 && is_fixed(vertex))
                {
                    fixes.splits.push((index, vertex));
                }
            }
        }
        let spans = [pieces[a].span, pieces[b].span];
        if count == fixes.count() && spans[0].crosses(&spans[1]) {
            let crossing = (self.round)(crossing_of(spans));
            fixes.splits.extend([(a, crossing), (b, crossing)]);
        }
        fixes.is_unsettled[b] |= fixes.count() > count;
    }
}

/// Found along the shorter span, and kept in both boxes, so that a level or upright span stays so.
fn crossing_of([a, b]: [Span; 2]) -> Vec2<f64> {
    let length = |span: Span| (span.right - span.left).length_squared();
    let crossing = if length(a) <= length(b) { a.crossing(&b) } else { b.crossing(&a) };
    [a.aabb(), b.aabb()].iter().fold(crossing, |point, aabb| point.vmax(aabb.min).vmin(aabb.max))
}

fn apply(Fixes { mut splits, mut merges, is_unsettled }: Fixes, pieces: &mut Vec<Piece>) {
    sort::stable_by(&mut merges, |a, b| left_to_right(a.start, b.start));
    let target = |vertex: Vec2<f64>| {
        let first = merges.partition_point(|merge| left_to_right(merge.start, vertex).is_lt());
        merges.get(first).filter(|merge| merge.start == vertex).map(|merge| merge.end)
    };
    // A vertex waits for the next pass if its target is moving too.
    let moved = |vertex| target(vertex).filter(|&end| target(end).is_none()).unwrap_or(vertex);
    let along = |&(index, vertex): &(usize, Vec2<f64>)| {
        let Span { left, right } = pieces[index].span;
        (right - left).dot(vertex - left)
    };
    sort::stable_by(&mut splits, |a, b| a.0.cmp(&b.0).then_with(|| along(a).total_cmp(&along(b))));

    let (mut splits, mut path) = (splits.into_iter().peekable(), Vec::new());
    for index in 0..pieces.len() {
        let piece = pieces[index];
        path.clear();
        path.push(moved(piece.span.left));
        while let Some((_, vertex)) = splits.next_if(|split| split.0 == index) {
            path.push(moved(vertex));
        }
        path.push(moved(piece.span.right));
        path.dedup();
        pieces[index].is_fresh = is_unsettled[index];
        if piece.is_live() && path != piece.span.ends() {
            (pieces[index].solid, pieces[index].tool) = (0, 0);
            let edges = path.windows(2).map(|ends| DirectedEdge { start: ends[0], end: ends[1] });
            pieces.extend(edges.map(|edge| piece.part(edge)));
        }
    }
}

/// Sorts the pieces, and makes one of those with the same span.
pub(super) fn add_up(pieces: &mut Vec<Piece>) {
    sort::stable_by(pieces, |a, b| a.span.order(&b.span));
    pieces.dedup_by(|next, sum| {
        let is_same = next.span.ends() == sum.span.ends();
        if is_same {
            (sum.old, sum.solid, sum.tool) =
                (sum.old + next.old, sum.solid + next.solid, sum.tool + next.tool);
            sum.is_fresh |= next.is_fresh;
        }
        is_same
    });
    pieces.retain(|piece| piece.is_live() || piece.old != 0);
}
