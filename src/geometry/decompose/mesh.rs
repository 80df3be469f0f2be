//! Triangles that know their neighbours: flipping edges, and merging across them.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::geometry::predicates::{is_in_circle, left_to_right, turn};
use crate::math::Vec2;
use crate::sort;

/// Flips allowed for each triangle. Reaching the Delaunay triangulation can take quadratically
/// many, and they only improve the triangles' proportions.
const FLIPS_PER_TRIANGLE: usize = 4;

/// Counter-clockwise triangles. Triangle `t` has the directed edges `3t`, `3t + 1` and `3t + 2`.
pub(super) struct Mesh {
    points: Vec<Vec2<f64>>,
    /// For each edge, the number of the point that it starts from.
    starts: Vec<u32>,
    /// For each edge, the one that runs the other way in the next triangle.
    twins: Vec<Option<u32>>,
}

fn next(edge: usize) -> usize {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

fn previous(edge: usize) -> usize {
    next(next(edge))
}

impl Mesh {
    /// Joins triangles along the edges that exactly two of them share, from opposite sides.
    pub(super) fn new(points: Vec<Vec2<f64>>, starts: Vec<u32>) -> Self {
        let ends = |edge: usize| {
            let (from, to) = (u64::from(starts[edge]), u64::from(starts[next(edge)]));
            from.min(to) << 32 | from.max(to)
        };
        let mut edges: Vec<_> = (0..starts.len()).map(|edge| (ends(edge), edge)).collect();
        sort::stable_by(&mut edges, |a, b| a.0.cmp(&b.0));
        let mut twins = alloc::vec![None; starts.len()];
        for coincident in edges.chunk_by(|a, b| a.0 == b.0) {
            if let &[(_, a), (_, b)] = coincident
                && starts[a] != starts[b]
            {
                (twins[a], twins[b]) = (Some(b as u32), Some(a as u32));
            }
        }
        Self { points, starts, twins }
    }

    pub(super) fn triangles(&self) -> impl Iterator<Item = [Vec2<f64>; 3]> {
        (0..self.starts.len()).step_by(3).map(|edge| self.triangle(edge))
    }

    fn start(&self, edge: usize) -> Vec2<f64> {
        self.points[self.starts[edge] as usize]
    }

    fn triangle(&self, edge: usize) -> [Vec2<f64>; 3] {
        [edge, next(edge), previous(edge)].map(|edge| self.start(edge))
    }

    fn twin(&self, edge: usize) -> Option<usize> {
        self.twins[edge].map(|twin| twin as usize)
    }

    /// Each shared edge once, with its twin.
    fn shared_edges(&self) -> impl Iterator<Item = [usize; 2]> {
        let pairs = (0..self.starts.len()).filter_map(|edge| Some([edge, self.twin(edge)?]));
        pairs.filter(|[edge, twin]| edge < twin)
    }

    /// Lawson's flips, breadth first, so that a budget that runs out was spent evenly.
    pub(super) fn flip_toward_delaunay(&mut self) {
        let mut unchecked: VecDeque<_> = self.shared_edges().map(|[edge, _]| edge).collect();
        let mut budget = FLIPS_PER_TRIANGLE * self.starts.len() / 3;
        while budget > 0
            && let Some(edge) = unchecked.pop_front()
        {
            let Some(twin) = self.twin(edge) else { continue };
            let ([a, b, c], far) = (self.triangle(edge), self.start(previous(twin)));
            // The circle test implies the other two, unless it underflows.
            if is_in_circle([a, b, c], far) && turn(c, a, far) > 0.0 && turn(far, b, c) > 0.0 {
                self.flip(edge, twin);
                unchecked.extend([edge, next(edge), twin, next(twin)]);
                budget -= 1;
            }
        }
    }

    /// Swaps the diagonal of two triangles. It becomes the edge before `edge` and before `twin`.
    fn flip(&mut self, edge: usize, twin: usize) {
        let (before_edge, before_twin) = (previous(edge), previous(twin));
        self.starts[edge] = self.starts[before_twin];
        self.starts[twin] = self.starts[before_edge];
        self.link(edge, self.twin(before_twin));
        self.link(twin, self.twin(before_edge));
        self.link(before_edge, Some(before_twin));
    }

    fn link(&mut self, edge: usize, twin: Option<usize>) {
        self.twins[edge] = twin.map(|twin| twin as u32);
        if let Some(twin) = twin {
            self.twins[twin] = Some(edge as u32);
        }
    }

    /// For each point, the ones before and after it along the boundary. Where rings touch, any one.
    fn boundary_neighbours(&self) -> Vec<[u32; 2]> {
        let mut neighbours = alloc::vec![[0; 2]; self.points.len()];
        for edge in (0..self.starts.len()).filter(|&edge| self.twins[edge].is_none()) {
            let (from, to) = (self.starts[edge], self.starts[next(edge)]);
            (neighbours[to as usize][0], neighbours[from as usize][1]) = (from, to);
        }
        neighbours
    }

    /// Removes each shared edge whose ends stay convex.
    ///
    /// Edges that alone cut a reflex corner into two convex ones go last, for few pieces. Otherwise
    /// the longest go first, for compact ones.
    ///
    /// `on_boundary` sees the ends of each edge that no other piece shares, and its piece's index.
    pub(super) fn into_convex_pieces(
        self,
        on_boundary: &mut dyn FnMut([Vec2<f64>; 2], usize),
    ) -> Vec<Vec<Vec2<f64>>> {
        let neighbours = self.boundary_neighbours();
        let resolves_corner = |edge: usize| {
            let [before, after] =
                neighbours[self.starts[edge] as usize].map(|point| self.points[point as usize]);
            let (corner, far) = (self.start(edge), self.start(next(edge)));
            let is_reflex = turn(before, corner, after) < 0.0;
            u8::from(
                is_reflex && is_convex([before, corner, far]) && is_convex([far, corner, after]),
            )
        };
        // Sorting by exponent alone keeps neighbours together, and so in the cache.
        let rank = |[edge, twin]: [usize; 2]| {
            let square = (self.start(edge) - self.start(twin)).length_squared();
            let resolved = resolves_corner(edge) + resolves_corner(twin);
            ((resolved, Reverse(libm::ilogb(square))), [edge as u32, twin as u32])
        };
        let mut shared: Vec<_> = self.shared_edges().map(rank).collect();
        sort::stable_by(&mut shared, |a, b| a.0.cmp(&b.0));

        let mut loops = Loops::of_triangles(self.starts.len());
        for [edge, twin] in shared.into_iter().map(|(_, pair)| pair.map(|edge| edge as usize)) {
            let stays_convex = |leaving: usize, arriving: usize| {
                let beyond = loops.after(loops.after(arriving));
                is_convex([loops.before(leaving), leaving, beyond].map(|edge| self.start(edge)))
            };
            if stays_convex(edge, twin) && stays_convex(twin, edge) {
                loops.dissolve(edge, twin);
            }
        }

        let mut pieces = Vec::new();
        for first in 0..self.starts.len() {
            let (mut piece, mut edge) = (Vec::new(), first);
            while !core::mem::replace(&mut loops.links[edge].is_removed, true) {
                let [a, b, c] =
                    [loops.before(edge), edge, loops.after(edge)].map(|e| self.start(e));
                if turn(a, b, c) > 0.0 {
                    piece.push(b);
                }
                if self.twins[edge].is_none() {
                    on_boundary([b, c], pieces.len());
                }
                edge = loops.after(edge);
            }
            if !piece.is_empty() {
                pieces.push(piece);
            }
        }
        pieces
    }
}

/// Whether a path turns left or goes straight on.
fn is_convex([a, b, c]: [Vec2<f64>; 3]) -> bool {
    let turn = turn(a, b, c);
    turn > 0.0 || (turn == 0.0 && left_to_right(a, b) == left_to_right(b, c))
}

/// The directed edges of a mesh, linked into one loop around each piece.
struct Loops {
    links: Vec<Link>,
}

struct Link {
    before: u32,
    after: u32,
    /// Whether the edge was removed, or its piece already collected.
    is_removed: bool,
}

impl Loops {
    fn of_triangles(edge_count: usize) -> Self {
        let link =
            |e| Link { before: previous(e) as u32, after: next(e) as u32, is_removed: false };
        Self { links: (0..edge_count).map(link).collect() }
    }

    fn before(&self, edge: usize) -> usize {
        self.links[edge].before as usize
    }

    fn after(&self, edge: usize) -> usize {
        self.links[edge].after as usize
    }

    /// Makes one loop of the two on either side of a shared edge.
    fn dissolve(&mut self, edge: usize, twin: usize) {
        for (leaving, arriving) in [(edge, twin), (twin, edge)] {
            let (before, after) = (self.before(leaving), self.after(arriving));
            self.links[before].after = after as u32;
            self.links[after].before = before as u32;
            self.links[leaving].is_removed = true;
        }
    }
}
