//! From loose edges that share their vertices, to neighbours, paths and rings.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Ordering;

use super::predicates::{left_to_right, turn};
use super::span::DirectedEdge;
use crate::math::Vec2;
use crate::sort;

/// An edge, and the far ends of the edges before and after it.
#[cfg(feature = "union")]
pub(crate) struct LinkedEdge {
    pub(crate) previous: Vec2<f64>,
    pub(crate) edge: DirectedEdge,
    pub(crate) next: Vec2<f64>,
}

/// Edges in order of their starts, and counter-clockwise around each.
struct Graph(Vec<DirectedEdge>);

impl Graph {
    fn new(mut edges: Vec<DirectedEdge>) -> Self {
        sort::stable_by(&mut edges, |a, b| around_start(*a, *b));
        Self(edges)
    }

    /// The edges that start where this one ends, the sharpest right turn first.
    ///
    /// Where the solid pinches to a point, the first of them goes on round the same empty corner.
    fn successors(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let back = self.0[index].reversed();
        let first = self.0.partition_point(|edge| left_to_right(edge.start, back.start).is_lt());
        let rest = &self.0[first..];
        let leaving = match rest.get(1).is_some_and(|second| second.start == back.start) {
            true => rest.partition_point(|edge| edge.start == back.start),
            false => usize::from(rest.first().is_some_and(|edge| edge.start == back.start)),
        };
        let split = rest[..leaving].partition_point(|&edge| around_start(edge, back).is_le());
        (first + split..first + leaving).chain(first..first + split)
    }
}

fn around_start(a: DirectedEdge, b: DirectedEdge) -> Ordering {
    left_to_right(a.start, b.start).then_with(|| {
        let by_turn = || 0.0.partial_cmp(&turn(a.start, a.end, b.end)).unwrap_or(Ordering::Equal);
        b.is_rightward().cmp(&a.is_rightward()).then_with(by_turn)
    })
}

/// Finds each edge's neighbours, and makes one edge of those that go straight on where nothing else
/// touches them. `context` has the other edges of the boundary that share a vertex with these.
#[cfg(feature = "union")]
pub(crate) fn link(mut edges: Vec<DirectedEdge>, context: &[DirectedEdge]) -> Vec<LinkedEdge> {
    edges.extend(context);
    let graph = Graph::new(edges);
    let edges = &graph.0;
    let mut is_context = vec![false; edges.len()];
    for &edge in context {
        is_context[edges.partition_point(|&other| around_start(other, edge).is_lt())] = true;
    }

    let mut previous: Vec<usize> = (0..edges.len()).collect();
    let (mut next, mut goes_straight) = (previous.clone(), vec![false; edges.len()]);
    for (index, edge) in edges.iter().enumerate() {
        let mut successors = graph.successors(index);
        let Some(after) = successors.next() else { continue };
        (next[index], previous[after]) = (after, index);
        goes_straight[index] = successors.next().is_none()
            && !(is_context[index] || is_context[after])
            && turn(edge.start, edge.end, edges[after].end) == 0.0;
    }

    let linked = |first: usize| {
        let mut last = first;
        while goes_straight[last] {
            last = next[last];
        }
        let edge = DirectedEdge { start: edges[first].start, end: edges[last].end };
        LinkedEdge { previous: edges[previous[first]].start, edge, next: edges[next[last]].end }
    };
    let is_first = |&index: &usize| !is_context[index] && !goes_straight[previous[index]];
    (0..edges.len()).filter(is_first).map(linked).collect()
}

/// The paths that edges make, without their straight vertices. A closed one ends at its start. The
/// same edges always give the same list, in whatever order they come.
pub(crate) fn paths_of(edges: Vec<DirectedEdge>) -> Vec<Vec<Vec2<f64>>> {
    let graph = Graph::new(edges);
    let all = 0..graph.0.len();
    let (mut is_used, mut is_successor) = (vec![false; all.len()], vec![false; all.len()]);
    for next in all.clone().filter_map(|index| graph.successors(index).next()) {
        is_successor[next] = true;
    }
    let mut paths = Vec::new();
    // An open path is followed from its first edge, so that it stays in one piece.
    for first in all.clone().filter(|&index| !is_successor[index]).chain(all) {
        let (mut path, mut index) = (Vec::new(), Some(first).filter(|&first| !is_used[first]));
        while let Some(here) = index {
            is_used[here] = true;
            let DirectedEdge { start, end } = graph.0[here];
            let goes_straight = |corner| {
                turn(corner, start, end) == 0.0 && (start - corner).dot(end - start) >= 0.0
            };
            if !path.last().copied().is_some_and(goes_straight) {
                path.push(start);
            }
            let next = graph.successors(here).find(|&next| next == first || !is_used[next]);
            index = next.filter(|&next| next != first);
            path.extend(index.is_none().then_some(end));
        }
        if !path.is_empty() {
            paths.push(path);
        }
    }
    paths
}

/// [`paths_of`] closed edges, without the repeated last vertex.
#[cfg(feature = "union")]
pub(crate) fn rings_of(edges: Vec<DirectedEdge>) -> Vec<Vec<Vec2<f64>>> {
    let mut rings = paths_of(edges);
    rings.iter_mut().for_each(|ring| ring.truncate(ring.len() - 1));
    rings
}
