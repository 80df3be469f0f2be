//! Regions with many cuts, seams and corners, and every shape that can stand for each.

use std::f64::consts::TAU;

use narrowphase::Core;
use narrowphase::prelude::*;

use super::dice::Dice;
use super::figure::{Edge, Figure, V, heading, narrow, pose, rounded};

/// A way to make a shape of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Polygon,
    TileMap,
    /// A multi-polygon with each piece as a ring.
    #[cfg(feature = "union")]
    Merged,
    /// A compound of flush boxes, each with a pose.
    Boxes,
    /// A compound of the convex pieces, which are flush.
    Pieces,
    /// The same, as a user's shapes that offer `Core::polygon`.
    UserPieces,
    /// A compound of pieces that overlap.
    Overlapping,
    /// The rings as a loop that collides from outside.
    Fence,
    /// The rings as a loop that collides from both sides.
    Loop,
    /// Some of the edges, as an open chain that collides from both sides.
    Strand,
}

impl Form {
    pub const ALL: &[Self] = &[
        Self::Polygon,
        Self::TileMap,
        #[cfg(feature = "union")]
        Self::Merged,
        Self::Boxes,
        Self::Pieces,
        Self::UserPieces,
        Self::Overlapping,
        Self::Fence,
        Self::Loop,
        Self::Strand,
    ];

    pub fn is_solid(self) -> bool {
        !matches!(self, Self::Fence | Self::Loop | Self::Strand)
    }
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub cells: Vec<bool>,
    pub columns: usize,
    pub cell_size: V,
}

/// A solid, whose coordinates the scalar under test holds exactly.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub boundary: Vec<Edge>,
    /// About the length of an edge.
    pub size: f64,
    pub grid: Option<Grid>,
    /// Convex and counter-clockwise, to build compounds from, to aim at and to judge depths by.
    pub pieces: Vec<Vec<V>>,
    pub overlapping: Vec<Vec<V>>,
}

impl Region {
    pub fn any<T: Real>(dice: &mut Dice) -> Self {
        let size = dice.pick(&[1.0, 0.1, 0.3, 16.0]);
        match dice.below(8) {
            0..4 => Self::of_grid::<T>(Grid::any::<T>(dice, size)),
            4 | 5 => Self::star::<T>(dice, size),
            6 => Self::hills::<T>(dice, size),
            _ => Self::heap::<T>(dice, size),
        }
    }

    pub fn of_grid<T: Real>(grid: Grid) -> Self {
        let (columns, rows) = (grid.columns, grid.cells.len() / grid.columns);
        let is_solid = |x: usize, y: usize| x < columns && y < rows && grid.cells[y * columns + x];
        let block = |x: [usize; 2], y: [usize; 2]| {
            let corner = |(i, j): (usize, usize)| V::new(x[i] as f64, y[j] as f64);
            let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(corner);
            let mut ring = corners.map(|p| rounded::<T>(p * grid.cell_size)).to_vec();
            if grid.cell_size.x * grid.cell_size.y < 0.0 {
                ring.reverse();
            }
            ring
        };
        let (mut pieces, mut overlapping) = (Vec::new(), Vec::new());
        for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
            if is_solid(x, y) {
                pieces.push(block([x, x + 1], [y, y + 1]));
                let wide = x + 1 + usize::from(is_solid(x + 1, y));
                overlapping.push(block([x, wide], [y, y + 1]));
                overlapping.extend(is_solid(x, y + 1).then(|| block([x, x + 1], [y, y + 2])));
            }
        }
        let size = grid.cell_size.abs().min_element();
        Self { overlapping, grid: Some(grid), ..Self::of_pieces(pieces, size) }
    }

    /// The boundary is the edges that no two pieces share.
    fn of_pieces(pieces: Vec<Vec<V>>, size: f64) -> Self {
        let edges = Figure::of_rings(&pieces).edges;
        let boundary = edges.iter().copied().filter(|edge| !edges.contains(&edge.reversed()));
        Self { boundary: boundary.collect(), size, pieces, ..Self::default() }
    }

    /// Spikes around the origin, perhaps on a lattice and perhaps with a hole.
    pub fn star<T: Real>(dice: &mut Dice, size: f64) -> Self {
        let (count, has_hole, snaps) = (5 + dice.below(7), dice.one_in(3), dice.one_in(2));
        let spoke = |index: usize| heading(TAU * index as f64 / count as f64);
        let mut ring = |low: f64, high: f64| -> Vec<V> {
            let snap = |p: V| if snaps { (p * 4.0).round() / 4.0 } else { p };
            let point = |index| rounded::<T>(snap(spoke(index) * dice.between(low, high)) * size);
            (0..count).map(point).collect()
        };
        let (outer, inner) = (ring(1.5, 4.0), ring(0.8, 1.1));
        let mut pieces = Vec::new();
        for (outer, inner) in Edge::around(&outer).zip(Edge::around(&inner)) {
            if has_hole {
                pieces.push(vec![inner.start, outer.start, outer.end]);
                pieces.push(vec![inner.start, outer.end, inner.end]);
            } else {
                pieces.push(vec![V::ZERO, outer.start, outer.end]);
            }
        }
        if pieces.iter().any(|piece| Figure::convex(piece, 0.0).area() < 0.01 * size * size) {
            return Self::star::<T>(dice, size);
        }
        let core = (!has_hole).then(|| (0..3).map(|i| heading(2.0 * f64::from(i)) * size * 0.9));
        let core = core.map(|core| core.map(rounded::<T>).collect());
        let overlapping = pieces.iter().chain(&pieces[..2]).cloned().chain(core).collect();
        Self { overlapping, ..Self::of_pieces(pieces, size) }
    }

    /// Ground in columns, thick or thin, with flat, nearly flat and steep stretches.
    fn hills<T: Real>(dice: &mut Dice, size: f64) -> Self {
        let (mut height, floor) = (0.0_f64, dice.pick(&[-0.05, -0.5, -4.0]));
        let mut tops = Vec::new();
        for column in 0..4 + dice.below(6) {
            let rise = dice.pick(&[0.0, 0.0, 1e-3, 0.03, 0.25, 0.5, 2.0]) * dice.pick(&[1.0, -1.0]);
            height = (height + rise).max(0.0);
            tops.push(rounded::<T>(V::new(column as f64 - 3.0, height) * size));
        }
        let below = |top: V| rounded::<T>(V::new(top.x, floor * size));
        let column = |tops: &[V]| vec![below(tops[0]), below(tops[1]), tops[1], tops[0]];
        Self::of_pieces(tops.windows(2).map(column).collect(), size)
    }

    /// Turned planks that cross. The boundary is what no other plank covers.
    fn heap<T: Real>(dice: &mut Dice, size: f64) -> Self {
        let plank = |index: usize| -> Vec<V> {
            // The uneven steps keep the planks in general position whatever the dice say.
            let step = index as f64;
            let half = V::new(dice.between(1.0, 2.0), dice.between(0.2, 0.6) + 0.013 * step);
            let middle = dice.spot(1.0) + V::new(0.0371, 0.0533) * step;
            let turn = heading(dice.between(0.0, 0.4) + 0.7 * step);
            let place = |corner: V| rounded::<T>((corner.rotate(turn) + middle) * size);
            box_corners(half).map(place).to_vec()
        };
        let overlapping: Vec<_> = (0..4).map(plank).collect();
        let mut boundary = Vec::new();
        for plank in &overlapping {
            let others = Figure::of_rings(overlapping.iter().filter(|&other| other != plank));
            let pieces = Edge::around(plank).flat_map(|edge| edge.cut_by(&others.edges));
            boundary.extend(pieces.filter(|piece| !others.winds_around(piece.at(0.5))));
        }
        if boundary.iter().any(|edge| edge.length() < 0.02 * size) {
            return Self::star::<T>(dice, size);
        }
        // Two planks each work out their crossing, so one is made to take the other's point.
        let starts: Vec<_> = boundary.iter().map(|edge| edge.start).collect();
        for edge in &mut boundary {
            edge.end = *starts.iter().find(|&&p| (p - edge.end).length() < 1e-6 * size).unwrap();
        }
        Self { boundary, size, overlapping, ..Self::default() }
    }

    /// The boundary as rings, the largest first; `None` if it touches itself.
    pub fn rings(&self) -> Option<Vec<Vec<V>>> {
        let (mut edges, mut rings) = (self.boundary.clone(), Vec::new());
        while let Some(first) = edges.pop() {
            let (mut ring, mut end) = (vec![first.start], first.end);
            while let Some(next) = edges.iter().position(|edge| edge.start == end) {
                ring.push(end);
                end = edges.swap_remove(next).end;
            }
            rings.push(ring);
        }
        let all = rings.concat();
        let is_simple = (1..all.len()).all(|index| !all[..index].contains(&all[index]));
        rings.sort_by(|p, q| area(q).total_cmp(&area(p)));
        is_simple.then_some(rings)
    }

    /// Convex sets that make up the `figure` of a form.
    pub fn convex_pieces(&self, form: Form, figure: &Figure) -> Vec<Figure> {
        let rings = if self.pieces.is_empty() { &self.overlapping } else { &self.pieces };
        match form.is_solid() {
            true => rings.iter().map(|ring| Figure::convex(ring, 0.0)).collect(),
            false => figure.edges.iter().step_by(2).map(|&edge| Figure::line([edge])).collect(),
        }
    }

    /// The shape of this form and the set that it should be; `None` if the form does not apply.
    pub fn build<T: Real>(&self, form: Form) -> Option<(Shape<T>, Figure)> {
        let solid = Figure { edges: self.boundary.clone(), radius: 0.0 };
        let only_ring = || self.rings().filter(|rings| rings.len() == 1)?.pop();
        let polygon = |ring: &Vec<V>| (ConvexPolygon::new(points(ring)).unwrap().into(), V::ZERO);
        let shape = match form {
            Form::Polygon => {
                let rings = self.rings().filter(|_| !self.pieces.is_empty())?;
                let holes = rings[1..].iter().map(|ring| (area(ring) < 0.0).then(|| points(ring)));
                let holes: Vec<_> = holes.collect::<Option<_>>()?;
                Polygon::with_holes(points(&rings[0]), holes).unwrap().into()
            }
            Form::TileMap => {
                let Grid { cells, columns, cell_size } = self.grid.clone()?;
                TileMap::new(cells, columns, narrow::<T>(cell_size)).unwrap().into()
            }
            #[cfg(feature = "union")]
            Form::Merged => {
                let rings = if self.pieces.is_empty() { &self.overlapping } else { &self.pieces };
                MultiPolygon::from_rings(
                    rings.iter().map(|ring| points::<T>(ring)),
                    FillRule::NonZero,
                )
                .unwrap()
                .into()
            }
            Form::Boxes => {
                let half = narrow::<T>(self.grid.as_ref()?.cell_size.abs() / 2.0);
                let cell = Shape::from(Rectangle::new(half).unwrap());
                compound(self.pieces.iter().map(|ring| (cell.clone(), (ring[0] + ring[2]) / 2.0)))?
            }
            Form::Pieces => compound(self.pieces.iter().map(polygon))?,
            Form::UserPieces => {
                let shard = |ring: &Vec<V>| Shape::custom(Shard::new(ring, true)).unwrap();
                compound(self.pieces.iter().map(|ring| (shard(ring), V::ZERO)))?
            }
            Form::Overlapping => compound(self.overlapping.iter().map(polygon))?,
            Form::Fence | Form::Loop => {
                let ring = only_ring().filter(|_| !self.pieces.is_empty())?;
                let sides = if form == Form::Fence { Sides::Right } else { Sides::Both };
                let chain = Chain::closed(points(&ring), sides).unwrap();
                return Some((chain.into(), Figure::line(solid.edges)));
            }
            Form::Strand => {
                let mut ring = only_ring().filter(|_| !self.pieces.is_empty())?;
                ring.truncate(ring.len() * 3 / 4);
                let chain = Chain::open(points(&ring), Sides::Both).unwrap();
                return Some((
                    chain.into(),
                    Figure::line(Edge::around(&ring).take(ring.len() - 1)),
                ));
            }
        };
        Some((shape, solid))
    }
}

impl Grid {
    /// Random cells, which often meet only at corners; or a thick block with a few missing.
    fn any<T: Real>(dice: &mut Dice, size: f64) -> Self {
        let (columns, rows) = (2 + dice.below(5), 1 + dice.below(5));
        let empty_one_in = dice.pick(&[2, 3, 6, 12]);
        let mut cells: Vec<_> = (0..columns * rows).map(|_| !dice.one_in(empty_one_in)).collect();
        cells[0] = true;
        let stretch = dice.pick(&[[1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [3.0, 1.0], [-1.0, 1.5]]);
        Self { cells, columns, cell_size: rounded::<T>(V::from(stretch) * size) }
    }

    /// `#` is solid, and the first row is on top.
    pub fn drawn<T: Real>(rows: &[&str], size: f64) -> Self {
        let cells = rows.iter().rev().flat_map(|row| row.chars()).map(|cell| cell == '#').collect();
        Self { cells, columns: rows[0].len(), cell_size: rounded::<T>(V::splat(size)) }
    }
}

impl std::fmt::Display for Grid {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let row = |row: &[bool]| row.iter().map(|&cell| if cell { '#' } else { '.' }).collect();
        let rows: Vec<String> = self.cells.chunks(self.columns).rev().map(row).collect();
        write!(f, "{rows:?} in cells of {:?}", self.cell_size)
    }
}

pub fn box_corners(half: V) -> [V; 4] {
    [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(|s| half * V::from(s))
}

fn area(ring: &[V]) -> f64 {
    Figure::convex(ring, 0.0).area()
}

pub fn points<T: Real>(ring: &[V]) -> Vec<[T; 2]> {
    ring.iter().copied().map(narrow).collect()
}

fn compound<T: Real>(parts: impl Iterator<Item = (Shape<T>, V)>) -> Option<Shape<T>> {
    let parts: Vec<_> = parts.map(|(shape, origin)| (shape, pose(origin, 0.0))).collect();
    (!parts.is_empty()).then(|| Compound::new(parts).unwrap().into())
}

/// A user's convex polygon.
pub struct Shard<T> {
    vertices: Vec<[T; 2]>,
    offers_core: bool,
}

impl<T: Real> Shard<T> {
    pub fn new(ring: &[V], offers_core: bool) -> Self {
        Self { vertices: points(ring), offers_core }
    }
}

impl<T: Real> SupportMap for Shard<T> {
    type Scalar = T;

    fn support(&self, direction: Vector2<T>) -> Point2<T> {
        let height = |&[x, y]: &[T; 2]| (x * direction.x + y * direction.y).to_double();
        (*self.vertices.iter().max_by(|p, q| height(p).total_cmp(&height(q))).unwrap()).into()
    }

    fn core(&self) -> Option<Core<'_, T>> {
        self.offers_core.then(|| Core::polygon(&self.vertices).unwrap())
    }
}
