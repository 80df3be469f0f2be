//! The boundary of a tile map. No edge is stored: a search makes those of the cells that it reaches.

use super::blocks::{Cell, CellRange, Cells, Neighbourhood, SOLID};
use super::palette::{Border, Palette, Side};
use crate::bvh::PreparedProbe;
use crate::convex::Edge;
use crate::math::rows::each_bit;
use crate::math::{Aabb, Real, Vec2};
use crate::shape::concave::boundary::{Backing, BoundaryEdge, EdgeVisitor};

/// The lines between the cells, in the map's frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GridLines {
    pub(super) cell_size: Vec2<f64>,
    /// One over the cell size, for what need not be rounded exactly.
    pub(super) cells_per_unit: Vec2<f64>,
}

impl GridLines {
    pub(super) fn new(cell_size: Vec2<f64>) -> Self {
        Self { cell_size, cells_per_unit: cell_size.map(f64::recip) }
    }

    /// A point of a cell, given in fractions of it. Cells that share the point get the same bits.
    #[inline]
    pub(super) fn point<T: Real>(self, [column, row]: Cell, fraction: Vec2<f64>) -> Vec2<T> {
        (Vec2::new(column.into(), row.into()) + fraction).times(self.cell_size).cast()
    }

    #[inline]
    pub(super) fn bounds<T: Real>(self, cells: CellRange) -> Aabb<T> {
        let (a, b) =
            (self.point(cells.min, Vec2::ZERO), self.point(cells.max, Vec2::new(1.0, 1.0)));
        Aabb { min: a.vmin(b), max: a.vmax(b) }
    }

    /// The box around the tiles; the origin if there are none.
    #[inline]
    pub(super) fn bounds_of<T: Real>(self, cells: &Cells) -> Aabb<T> {
        let summary = cells.root.summary(cells.area);
        summary.map_or(Aabb::around(Vec2::ZERO), |summary| self.bounds(summary.range))
    }

    /// A point's position in columns and rows.
    #[inline]
    pub(super) fn position<T: Real>(self, point: Vec2<T>) -> Vec2<f64> {
        Vec2::new(point.x.widen() / self.cell_size.x, point.y.widen() / self.cell_size.y)
    }

    /// The cells that a region may touch, however the lines were rounded.
    #[inline]
    pub(super) fn cells_touching<T: Real>(self, region: &Aabb<T>, size: [i32; 2]) -> CellRange {
        let (a, b) = (self.position(region.min), self.position(region.max));
        let cell = |position: Vec2<f64>, slack: f64| {
            let position = position * (1.0 + slack * T::PRECISION);
            [(position.x as i32).clamp(-1, size[0]), (position.y as i32).clamp(-1, size[1])]
        };
        CellRange { min: cell(a.vmin(b), -4.0), max: cell(a.vmax(b), 4.0) }
    }
}

/// Makes the edges of the cells that a search comes to, and visits those within its limit.
pub(super) struct CellEdges<'a, 'v, T: Real> {
    pub(super) columns: i32,
    pub(super) lines: GridLines,
    pub(super) palette: &'a Palette<T>,
    pub(super) probe: PreparedProbe<T>,
    pub(super) limit: T,
    pub(super) visit: &'a mut EdgeVisitor<'v, T>,
}

impl<T: Real> CellEdges<'_, '_, T> {
    #[inline]
    pub(super) fn lower_bound(&self, bounds: Aabb<T>) -> T {
        self.probe.lower_bound(bounds.min, bounds.max)
    }

    #[inline]
    pub(super) fn is_within_limit(&self, bound: T) -> bool {
        bound <= self.limit && bound < T::INFINITY
    }

    /// Visits what the neighbours leave exposed of each side of a cell's tile.
    pub(super) fn visit_cell(&mut self, cell: Cell, around: Neighbourhood) {
        let tile = around.tile([0, 0]);
        let sides = self.palette.sides(tile);
        let (sides, backing) = match self.palette.is_one_way(tile) {
            true => (&sides[..1], Backing::OneWay),
            false => (sides, Backing::Solid),
        };
        // Which sides are covered is hard to predict, so that is found for all before any is visited.
        let across = |side: &Side<T>| side.border.map(|it| (it, around.tile(it.across)));
        let shows = |side| u64::from(!matches!(across(side), Some((_, SOLID))));
        let showing = sides.iter().rev().fold(0, |bits, side| bits << 1 | shows(side));
        for side in each_bit(showing).map(|index| &sides[index]) {
            match across(side) {
                Some((border, neighbour)) if neighbour > SOLID => {
                    for piece in exposed(self.palette, side, border, neighbour).iter().flatten() {
                        self.edge(cell, around, piece, backing);
                    }
                }
                _ => self.edge(cell, around, side, backing),
            }
        }
    }

    fn edge(&mut self, cell: Cell, around: Neighbourhood, side: &Side<T>, backing: Backing) {
        let [start, end] = [side.start, side.end].map(|end| self.lines.point(cell, end));
        let id = cell[1] * self.columns + cell[0];
        let mut edge =
            BoundaryEdge::alone(Edge { start, end, normal: side.normal }, id as u32, backing);
        if self.is_within_limit(self.lower_bound(edge.bounds())) {
            edge.material = around.tile([0, 0]);
            if let Some(before) = neighbour(self.palette, around, side, End::Start) {
                (edge.before, edge.is_under_ledge[0]) =
                    (before.normal, before.ledge == Some(Ledge::Back));
                edge.joins_ledge |= before.ledge.is_some();
            }
            if let Some(after) = neighbour(self.palette, around, side, End::End) {
                (edge.after, edge.is_under_ledge[1]) =
                    (after.normal, after.ledge == Some(Ledge::Back));
                edge.joins_ledge |= after.ledge.is_some();
            }
            self.limit = (self.visit)(&edge, self.limit);
        }
    }
}

/// The pieces of a side before and after what the tile across the border covers of it.
fn exposed<T: Real>(
    palette: &Palette<T>,
    side: &Side<T>,
    border: Border,
    neighbour: u8,
) -> [Option<Side<T>>; 2] {
    let faces_us = |other: &&Side<T>| {
        other.border.is_some_and(|it| it.across == border.across.map(|step| -step))
    };
    let cover = palette.sides(neighbour).iter().find(faces_us);
    let Some(cover) = cover.filter(|_| !palette.is_one_way(neighbour)) else {
        return [Some(*side), None];
    };
    let (across, along) = (vector(border.across), vector(border.along));
    let is_ordered = |a: Vec2<f64>, b: Vec2<f64>| a.dot(along) < b.dot(along);
    let piece = |start, end| is_ordered(start, end).then_some(Side { start, end, ..*side });
    // The cover runs the other way.
    let (first, last) = (cover.end + across, cover.start + across);
    [
        piece(side.start, if is_ordered(first, side.end) { first } else { side.end }),
        piece(if is_ordered(side.start, last) { last } else { side.start }, side.end),
    ]
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Start,
    End,
}

struct Neighbour<T> {
    normal: Vec2<T>,
    /// Set if it is a one-way tile, and the side that it joins is not.
    ledge: Option<Ledge>,
}

#[derive(Clone, Copy, PartialEq)]
enum Ledge {
    Front,
    Back,
}

/// The boundary edge that joins an exposed side at one of its ends.
///
/// Of all the tiles' sides that meet there, it is the one that leaves the least empty angle. A
/// one-way tile counts as a thin solid, so that nothing catches where it joins the ground.
#[inline]
fn neighbour<T: Real>(
    palette: &Palette<T>,
    around: Neighbourhood,
    side: &Side<T>,
    end: End,
) -> Option<Neighbour<T>> {
    let (vertex, sign) = if end == End::End { (side.end, 1) } else { (side.start, -1) };
    let onward = side.normal.left() * T::of(sign.into());

    // Between square tiles the cells ahead settle it, without a look at their sides.
    if let Some(Border { across, along }) = side.border {
        let ahead = along.map(|step| sign * step);
        let diagonal = [ahead[0] + across[0], ahead[1] + across[1]];
        let square = |normal| Some(Neighbour { normal, ledge: None });
        match [[0, 0], across, diagonal, ahead].map(|step| around.tile(step)) {
            [SOLID, 0, SOLID, _] => return square(-onward),
            [SOLID, 0, 0, SOLID] => return square(side.normal),
            [SOLID, 0, 0, 0] => return square(onward),
            _ => {}
        }
    }

    // The turn is measured from -2 to 2, where a right turn is negative and 2 doubles back.
    let (mut sharpest, mut least_turn) = (None, T::of(2.0));
    let steps = |at: f64| -i32::from(at == 0.0)..=i32::from(at == 1.0);
    for step in steps(vertex.y).flat_map(|up| steps(vertex.x).map(move |right| [right, up])) {
        let vertex = vertex - vector(step);
        let sides = palette.sides(around.tile(step));
        for (index, other) in sides.iter().enumerate().filter(|it| goes_on(it.1, vertex, end)) {
            let (sine, cosine) = (onward.dot(other.normal), side.normal.dot(other.normal));
            let turn = (T::ONE - cosine).vabs().vcopysign(sine);
            if turn < least_turn && other.normal != -side.normal {
                let is_ledge = sides.len() == 2 && !palette.is_one_way(around.tile([0, 0]));
                let ledge = is_ledge.then_some(if index == 0 { Ledge::Front } else { Ledge::Back });
                (sharpest, least_turn) = (Some(Neighbour { normal: other.normal, ledge }), turn);
            }
        }
    }
    sharpest
}

/// Whether a side could go on from another that has this end at `vertex`.
fn goes_on<T: Real>(side: &Side<T>, vertex: Vec2<f64>, end: End) -> bool {
    let (to_start, to_end) = (side.start - vertex, side.end - vertex);
    let passes_through =
        |border: Border| to_start.dot(vector(border.across)) == 0.0 && to_start.dot(to_end) < 0.0;
    vertex == if end == End::End { side.start } else { side.end }
        || side.border.is_some_and(passes_through)
}

#[inline]
fn vector([right, up]: Cell) -> Vec2<f64> {
    Vec2::new(right.into(), up.into())
}
