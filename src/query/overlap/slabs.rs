//! Integrates over what two solids share, in upright slabs within which no two pieces cross.
//!
//! Graphs are put in order by their mean heights. Rounding can swap only those that have next to no area
//! between them, so no case is degenerate.

use smallvec::SmallVec;

use super::graph::{Graph, Integrals};
use super::pieces::{Affine, Anchor, FEW_PIECES, Piece, Pieces};
use crate::contact::SharedArea;
use crate::math::{Aabb, Lanes, Linear, Vec2};

type Graphs = SmallVec<[Graph; FEW_PIECES]>;

/// What the solids share. `b` turns about `pivot`, and pieces within `rounding` of each other coincide.
#[inline]
pub(super) fn shared_area(pieces: &mut Pieces, pivot: Vec2<f64>, rounding: f64) -> SharedArea<f64> {
    let along_x = Sums::of(pieces, pivot.x, rounding);
    if !along_x.is_thick {
        return SharedArea::NONE;
    }
    swap_axes(pieces);
    let along_y = Sums::of(pieces, pivot.y, rounding);
    if !along_y.is_thick {
        return SharedArea::NONE;
    }
    SharedArea {
        area: along_x.area,
        centroid: Vec2::new(along_x.centroid, along_y.centroid),
        gradient: Vec2::new(along_y.growth, along_x.growth),
        angular_gradient: along_x.leverage - along_y.leverage,
    }
}

/// Mirrors everything in the diagonal. The solids stay on the left of their pieces.
#[inline]
fn swap_axes(pieces: &mut Pieces) {
    let swap = |it: Vec2<f64>| Vec2::new(it.y, it.x);
    for piece in &mut pieces.list {
        (piece.start, piece.end) = (swap(piece.end), swap(piece.start));
        if let Some(Affine { linear: Linear { x, y }, origin }) = &mut piece.ellipse {
            (*x, *y, *origin) = (swap(*x), swap(*y), swap(*origin));
        }
    }
    for anchor in &mut pieces.anchors {
        anchor.point = swap(anchor.point);
    }
    pieces.window = Aabb { min: swap(pieces.window.min), max: swap(pieces.window.max) };
}

/// Integrals along the x axis.
#[derive(Default)]
struct Sums {
    area: f64,
    /// Whether some of that area is wider than rounding.
    is_thick: bool,
    centroid: f64,
    /// The derivative of the area as `b` rises.
    growth: f64,
    /// The same, if each point of `b` rises by its offset from the pivot along x.
    leverage: f64,
}

/// A graph within one slab.
struct Level<'a> {
    graph: &'a Graph,
    integrals: Integrals,
}

impl Sums {
    #[inline]
    fn of(pieces: &Pieces, pivot: f64, rounding: f64) -> Self {
        let mut graphs = Graphs::new();
        collect_graphs(pieces, &mut graphs);
        let mut walls = SmallVec::new();
        collect_walls(&graphs, &pieces.window, &mut walls);
        let (mut sums, mut levels) = (Self::default(), SmallVec::<[Level; 8]>::new());
        let (mut waiting, mut width) = (graphs.iter().peekable(), 0.0);
        for slab in walls.windows(2) {
            let (left, right) = (slab[0], slab[1]);
            levels.retain(|level| level.graph.max.x > left);
            while let Some(graph) = waiting.next_if(|graph| graph.min.x <= left) {
                levels.push(Level { graph, integrals: Integrals::default() });
            }
            for level in &mut levels {
                level.integrals = level.graph.integrals(left, right);
            }
            levels.sort_by(|a, b| a.integrals.area.total_cmp(&b.integrals.area));
            let has_area = sums.add_slab(&levels, [left, right], pivot, rounding);
            width = if has_area { width + (right - left) } else { 0.0 };
            sums.is_thick |= width > rounding;
        }
        sums
    }

    /// Goes up through a slab, and passes levels that coincide in one step. Returns whether any of it is shared.
    #[inline]
    fn add_slab(
        &mut self,
        levels: &[Level],
        [left, right]: [f64; 2],
        pivot: f64,
        rounding: f64,
    ) -> bool {
        let (middle, run) = (0.5 * (left + right), right - left);
        let coincide = |Level { integrals: low, .. }: &Level,
                        Level { integrals: high, .. }: &Level| {
            high.area - low.area <= rounding * low.length.vmin(high.length)
        };
        let (mut windings, mut floor, mut has_area) = ([0; 2], None::<Integrals>, false);
        for step in levels.chunk_by(coincide) {
            let [was_in_a, was_in_b] = windings.map(|it| i32::from(it > 0));
            for Level { graph, .. } in step {
                windings[usize::from(graph.ring.is_of_b)] += graph.winding;
            }
            let [in_a, in_b] = windings.map(|it| i32::from(it > 0));
            let growth = 0.5 * run * f64::from((was_in_b - in_b) * (was_in_a + in_a));
            self.growth += growth;
            self.leverage += growth * (middle - pivot);
            if in_a * in_b == 1 {
                floor.get_or_insert(step[step.len() - 1].integrals);
            } else if let Some(floor) = floor.take() {
                let roof = step[0].integrals;
                let area = roof.area - floor.area;
                let offset = ((roof.moment - floor.moment) / area).vclamp(-0.5 * run, 0.5 * run);
                self.area += area;
                self.centroid += (middle + offset - self.centroid) * (area / self.area);
                has_area = true;
            }
        }
        has_area
    }
}

/// The graphs over the window, from left to right. Their order does not depend on that of the pieces.
#[inline]
fn collect_graphs(pieces: &Pieces, graphs: &mut Graphs) {
    let Aabb { min, max } = pieces.window;
    let mut add = |piece: &Piece| {
        let (low, high) = (piece.start.vmin(piece.end), piece.start.vmax(piece.end));
        if high.x > min.x && low.x < max.x && low.y < max.y {
            graphs.extend(Graph::of(piece));
        }
    };
    for anchor in &pieces.anchors {
        cut_at_floor(pieces, anchor, &mut add);
    }
    let is_whole = |piece: &&Piece| pieces.anchors.iter().all(|anchor| anchor.ring != piece.ring);
    pieces.list.iter().filter(is_whole).for_each(add);
    let key = |it: &Graph| [it.min.x, it.max.x, it.min.y, it.max.y, it.slope];
    graphs
        .sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(core::cmp::Ordering::Equal));
}

/// Visits what is above an anchor of its ring, and the floor that closes this from below.
#[inline]
fn cut_at_floor(pieces: &Pieces, anchor: &Anchor, add: &mut impl FnMut(&Piece)) {
    let (Anchor { ring, point, is_inside }, end) = (*anchor, pieces.window.max.x);
    // Where the floor enters and where it leaves the solid.
    let [mut entries, mut exits] = [(); 2].map(|()| SmallVec::<[f64; 16]>::new());
    entries.extend(is_inside.then_some(point.x));
    for &piece in pieces.list.iter().filter(|piece| piece.ring == ring) {
        let Piece { start, end, .. } = piece;
        let is_falling = start.y > point.y;
        if is_falling != (end.y > point.y) {
            let x = start.x + (end.x - start.x) * ((point.y - start.y) / (end.y - start.y));
            let cut = Vec2::new(x, point.y);
            add(&if is_falling {
                Piece { end: cut, ..piece }
            } else {
                Piece { start: cut, ..piece }
            });
            if is_falling { &mut entries } else { &mut exits }.extend((x > point.x).then_some(x));
        } else if is_falling {
            add(&piece);
        }
    }
    entries.sort_by(f64::total_cmp);
    exits.sort_by(f64::total_cmp);
    for index in 0..entries.len().max(exits.len()) {
        let [start, end] = [&entries, &exits]
            .map(|all| Vec2::new(all.get(index).copied().unwrap_or(end), point.y));
        add(&Piece { start, end, ellipse: None, ring });
    }
}

/// The sides of the slabs: wherever in the window a graph starts, ends or crosses another.
#[inline]
fn collect_walls(
    graphs: &[Graph],
    window: &Aabb<f64>,
    walls: &mut SmallVec<[f64; 4 * FEW_PIECES]>,
) {
    for (index, graph) in graphs.iter().enumerate() {
        let (left, right) = (graph.min.x.vmax(window.min.x), graph.max.x.vmin(window.max.x));
        walls.extend([left, right]);
        for other in graphs[index + 1..].iter().take_while(|other| other.min.x < right) {
            if other.ring != graph.ring && other.min.y <= graph.max.y && graph.min.y <= other.max.y
            {
                let range = [other.min.x.vmax(left), other.max.x.vmin(right)];
                graph.crossings(other, range, &mut |x| walls.push(x));
            }
        }
    }
    walls.sort_unstable_by(f64::total_cmp);
    walls.dedup();
}
