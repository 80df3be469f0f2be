//! The tiles that a map's cells can hold.

use alloc::vec;
use alloc::vec::Vec;

use nalgebra::{Point2, Vector2};

use super::blocks::Cell;
use crate::convex::Edge;
use crate::geometry::{convex_outline, hull_of};
use crate::math::{IntoPoint, Real, Vec2, check, tolerance};
use crate::{Argument, Error};

/// The most vertices of a tile. A cell's edges take time in the square of this.
pub(crate) const MAX_TILE_VERTICES: usize = 64;
/// The most tiles of a palette: a byte names each, after the empty and the solid one.
pub(crate) const MAX_TILES: usize = 254;

/// A slope, a half block or a one-way platform, for the palette of a [`TileMap`](crate::TileMap).
///
/// Its coordinates are fractions of a cell, from 0 to 1, in the directions in which the columns and
/// the rows count up. So in a map whose rows go downward, y does too.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile<T: Real> {
    vertices: Vec<Point2<T>>,
}

impl<T: Real> Tile<T> {
    /// A solid, convex part of the cell. The outline may be as untidy as a
    /// [`ConvexPolygon`](crate::ConvexPolygon)'s.
    ///
    /// # Errors
    /// If the outline is concave or flat, has more than 64 points, or leaves the cell.
    pub fn convex(vertices: impl IntoIterator<Item = impl IntoPoint<T>>) -> Result<Self, Error> {
        let vertices = check::points("vertices", vertices, 3, MAX_TILE_VERTICES)?;
        for (index, &vertex) in vertices.iter().enumerate() {
            in_cell(Argument::item("vertices", index), vertex)?;
        }
        match convex_outline(&vertices)? {
            hull if hull.len() < 3 => Err(Error::NoArea),
            hull => Ok(Self { vertices: hull.into_iter().map(Vec2::point).collect() }),
        }
    }

    /// A segment that blocks only from the side that `facing` points to, as a one-sided
    /// [`Chain`](crate::Chain) does.
    ///
    /// # Errors
    /// If an end is outside the cell, the ends are equal, or `facing` points to neither side.
    pub fn one_way(
        a: impl IntoPoint<T>,
        b: impl IntoPoint<T>,
        facing: impl IntoPoint<T>,
    ) -> Result<Self, Error> {
        let (a, b) = (in_cell("a".into(), a.into_vec2())?, in_cell("b".into(), b.into_vec2())?);
        check::direction("b - a", b - a)?;
        let side = Edge::new(a, b).normal.dot(check::direction("facing", facing)?);
        let is_forward = check::nonzero("the part of `facing` across the tile", side)? > T::ZERO;
        Ok(Self { vertices: if is_forward { [a, b] } else { [b, a] }.map(Vec2::point).into() })
    }

    /// The corners, counter-clockwise, or the two ends of a one-way tile.
    pub fn vertices(&self) -> &[Point2<T>] {
        &self.vertices
    }

    /// The unit normal of the side from which a one-way tile blocks; `None` for a solid tile.
    pub fn facing(&self) -> Option<Vector2<T>> {
        let &[start, end] = self.vertices() else { return None };
        Some(Edge::new(start.into(), end.into()).normal.vector())
    }
}

fn in_cell<T: Real>(argument: Argument, point: Vec2<T>) -> Result<Vec2<T>, Error> {
    let fraction = |value| check::between(argument, value, T::ZERO, T::ONE);
    Ok(Vec2::new(fraction(point.x)?, fraction(point.y)?))
}

/// One side of a tile. In the map's frame, the tile is on its left.
#[derive(Clone, Copy)]
pub(super) struct Side<T> {
    /// In fractions of a cell.
    pub(super) start: Vec2<f64>,
    pub(super) end: Vec2<f64>,
    /// In the map's frame.
    pub(super) normal: Vec2<T>,
    /// Set if the side lies on the cell's border and faces outward.
    pub(super) border: Option<Border>,
}

/// The steps from a cell to its neighbours, as one of its sides sees them.
#[derive(Clone, Copy)]
pub(super) struct Border {
    /// To the cell that the side faces.
    pub(super) across: Cell,
    /// To the next cell in the side's direction.
    pub(super) along: Cell,
}

/// The sides of every tile, at one cell size.
pub(super) struct Palette<T: Real> {
    /// As the user gave them.
    pub(super) tiles: Vec<Tile<T>>,
    /// By the tile's number. A one-way tile has two sides: its front, then its back.
    sides: Vec<Vec<Side<T>>>,
}

impl<T: Real> Palette<T> {
    pub(super) fn new(tiles: Vec<Tile<T>>, cell_size: Vec2<T>) -> Self {
        let square = [Vec2::ZERO, Vec2::X, Vec2::X + Vec2::Y, Vec2::Y];
        let mut welder = Welder { known: Vec::new() };
        let mut sides = vec![Vec::new(), sides_of(&square, cell_size.cast())];
        for tile in &tiles {
            sides.push(sides_of(&welder.outline_of(tile), cell_size.cast()));
        }
        Self { tiles, sides }
    }

    #[inline]
    pub(super) fn sides(&self, tile: u8) -> &[Side<T>] {
        &self.sides[usize::from(tile)]
    }

    #[inline]
    pub(super) fn is_one_way(&self, tile: u8) -> bool {
        self.sides(tile).len() == 2
    }
}

#[inline(never)]
fn sides_of<T: Real>(outline: &[Vec2<f64>], cell_size: Vec2<f64>) -> Vec<Side<T>> {
    let is_mirrored = (cell_size.x < 0.0) != (cell_size.y < 0.0);
    let side = |(&start, &end): (&Vec2<f64>, &Vec2<f64>)| {
        let outward = Edge::new(start, end).normal;
        let is_on_border = (outward.x == 0.0 || outward.y == 0.0)
            && outward.dot(start) == (outward.x + outward.y).clamp(0.0, 1.0);
        let (start, end) = if is_mirrored { (end, start) } else { (start, end) };
        let step = |unit: Vec2<f64>| [unit.x as i32, unit.y as i32];
        let along = step(Edge::new(start, end).normal.left());
        let normal = Edge::new(Vec2::ZERO, (end - start).times(cell_size)).normal.cast();
        Side {
            start,
            end,
            normal,
            border: is_on_border.then_some(Border { across: step(outward), along }),
        }
    };
    outline.iter().zip(outline.iter().cycle().skip(1)).map(side).collect()
}

/// Makes vertices that are meant to meet on a cell's border equal, as 1/3 and 1 - 2/3 are not.
struct Welder {
    /// The positions along a border that vertices have had so far, in order.
    known: Vec<f64>,
}

impl Welder {
    /// The tile's vertices, or none if it is too thin to survive.
    #[inline(never)]
    fn outline_of<T: Real>(&mut self, tile: &Tile<T>) -> Vec<Vec2<f64>> {
        let vertices = tile.vertices.iter().map(|&vertex| self.vertex(Vec2::from(vertex).cast()));
        let vertices: Vec<_> = vertices.collect();
        match hull_of(&vertices) {
            hull if hull.len() < vertices.len().min(3) => Vec::new(),
            _ if vertices.len() == 2 => vertices,
            hull => hull,
        }
    }

    fn vertex(&mut self, Vec2 { x, y }: Vec2<f64>) -> Vec2<f64> {
        let border =
            |at: f64| [0.0, 1.0].into_iter().find(|end| (at - end).abs() <= tolerance::SEAM);
        match (border(x), border(y)) {
            (Some(x), Some(y)) => Vec2::new(x, y),
            (Some(x), None) => Vec2::new(x, self.position(y)),
            (None, Some(y)) => Vec2::new(self.position(x), y),
            (None, None) => Vec2::new(x, y),
        }
    }

    fn position(&mut self, at: f64) -> f64 {
        let index = self.known.partition_point(|&known| known < at - tolerance::SEAM);
        if self.known.get(index).is_none_or(|&known| known > at + tolerance::SEAM) {
            self.known.insert(index, at);
        }
        self.known[index]
    }
}
