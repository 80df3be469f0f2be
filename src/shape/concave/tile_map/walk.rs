//! A ray's walk from cell to cell, after Amanatides and Woo.
//!
//! The walk proves its answer. The ray must start clear of every tile, and pass each tile's corners at
//! a given distance. Then no rounding can matter, and nor can the neighbours of the side that it
//! hits. Any other ray is left to the search of the boundary.

use core::hint::select_unpredictable;

use super::Inner;
use super::blocks::{Cell, EMPTY, Leaf, Neighbourhood, SOLID, Surroundings};
use super::palette::Side;
use crate::math::{Lanes, Ray, Real, Vec2, tolerance};
use crate::shape::concave::solid::{Entered, WALK_SPREAD, Walk};

/// The least clearance, in cells. The rounding of the steps across any map adds up to less.
const LEAST_CLEARANCE: f64 = 1e-6;
/// With more clearance than this, in cells, a ray is near too many cells to tell.
const MAX_CLEARANCE: f64 = 0.125;
/// More steps than a ray takes through a leaf.
const LONGEST_CROSSING: i32 = 16;

/// A number under 8, in the fixed point in which the walk counts. Adding a large power of two leaves it
/// in the low bits, sooner than a cast does.
#[inline(always)]
fn fixed(value: f64) -> i64 {
    const SHIFT: f64 = 24.0;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i64
}

/// A ray in columns and rows.
#[derive(Clone, Copy)]
struct Track {
    start: Vec2<f64>,
    /// Of unit taxicab length, so that the distance along it counts the steps.
    direction: Vec2<f64>,
    /// Along each axis, 1 or -1.
    step: Cell,
    /// In cells, at the start.
    clearance: f64,
    /// By how much that grows with each step.
    spread: f64,
}

#[inline(always)]
pub(super) fn walk<T: Real>(
    map: &Inner<T>,
    ray: &Ray<T>,
    max_time: T,
    clearance: T,
) -> Walk<Entered<T>> {
    let (per_unit, size) = (map.lines.cells_per_unit, map.cells.size);
    let (start, velocity) =
        (ray.origin.cast().times(per_unit), ray.direction.cast().times(per_unit));
    let (finest, speed) = (per_unit.x.vabs().vmax(per_unit.y.vabs()), velocity.taxicab_length());
    let track = Track {
        start,
        direction: velocity / speed,
        step: [1 - 2 * i32::from(velocity.x < 0.0), 1 - 2 * i32::from(velocity.y < 0.0)],
        clearance: clearance.widen() * finest + LEAST_CLEARANCE,
        spread: WALK_SPREAD * T::PRECISION * finest * map.lines.cell_size.taxicab_length(),
    };
    if !(track.clearance < MAX_CLEARANCE
        && ray.direction.length_squared() > tolerance::resolution())
    {
        return Walk::Unsure;
    }
    let length = speed * max_time.widen();
    let cell = [start.x as i32, start.y as i32];
    let from_middle = (start - corner_of(cell) - Vec2::new(0.5, 0.5)).vabs();
    let is_plain =
        (from_middle.x.vmax(from_middle.y) < 0.5 - track.clearance) & is_within(cell, size);
    let cell = match is_plain {
        true => cell,
        false => match set_out(map, &{ track }, length) {
            Ok(cell) => cell,
            Err(end) => return end,
        },
    };
    track.run(map, cell, length)
}

#[inline(always)]
pub(super) fn is_within(cell: Cell, size: Cell) -> bool {
    ((cell[0] as u32) < size[0] as u32) & ((cell[1] as u32) < size[1] as u32)
}

#[inline(always)]
fn corner_of([column, row]: Cell) -> Vec2<f64> {
    Vec2::new(column.into(), row.into())
}

/// The first cell of a ray that starts near a line of the grid or outside the map, or else how it ends.
#[inline(never)]
fn set_out<T: Real>(map: &Inner<T>, track: &Track, length: f64) -> Result<Cell, Walk<Entered<T>>> {
    let (size, Track { start, direction, clearance, .. }) = (map.cells.size, *track);
    let (half, padding) = (corner_of(size) * 0.5, Vec2::new(clearance, clearance));
    let entry = Ray::unchecked(start - half, direction).slab_entry(half + padding);
    let way = entry.map(|it| it.x.vmax(it.y)).filter(|&way| way <= length).ok_or(Walk::Clear)?;
    let point = start + direction * way;
    let cell_at =
        |at: Vec2<f64>| [(at.x as i32).clamp(0, size[0] - 1), (at.y as i32).clamp(0, size[1] - 1)];
    let (cell, low, high) =
        (cell_at(point), cell_at(point - padding * 2.0), cell_at(point + padding * 2.0));
    let around = [low, high, [low[0], high[1]], [high[0], low[1]]];
    let is_empty = |&cell: &Cell| map.cells.run_from(cell).tile == EMPTY;
    // Just outside the map, a ray that runs along its side is in no cell.
    let is_across = direction.x.vabs().vmin(direction.y.vabs()) > 4.0 * clearance;
    let meets_cell = direction.cross(corner_of(cell) + Vec2::new(0.5, 0.5) - point).vabs() <= 0.5;
    match around.iter().all(is_empty) {
        true if is_across || meets_cell => Ok(cell),
        // A ray that comes from outside may hit the first cell, as long as it is near no other.
        false if way > 0.0 && low == high => {
            match track.enter(
                map,
                cell,
                map.cells.run_from(cell).tile,
                clearance + track.spread * way,
            ) {
                Walk::Clear => Err(Walk::Unsure),
                end => Err(end),
            }
        }
        _ => Err(Walk::Unsure),
    }
}

/// The distances from a ray to the corners of the cell that it is in, in fixed point. They are taken in
/// the mirror in which the ray goes right and up.
#[derive(Clone, Copy)]
struct Corners {
    /// How far the corner ahead is above the ray.
    ahead: i64,
    /// By how much a step up raises that, and a step right lowers it.
    run: i64,
    rise: i64,
}

impl Track {
    /// Goes from the first cell, at least as far as `length`.
    #[inline(always)]
    fn run<T: Real>(&self, map: &Inner<T>, first: Cell, length: f64) -> Walk<Entered<T>> {
        let (size, mut cell) = (map.cells.size, first);
        let (run, rise) = (fixed(self.direction.x.vabs()), fixed(self.direction.y.vabs()));
        let mut corners = Corners { ahead: self.corner_ahead(first), run, rise };
        // A cell that is `n` steps from the first is at least `n - 4` farther along the ray.
        let before = (corner_of(first) - self.start).taxicab_length();
        let last_step = (length - before + 4.0) as i32;
        loop {
            let steps = (cell[0] - first[0]).abs() + (cell[1] - first[1]).abs();
            let clearance =
                self.clearance + self.spread * (before + f64::from(steps + LONGEST_CROSSING));
            if steps > last_step {
                return Walk::Clear;
            } else if clearance > MAX_CLEARANCE {
                return Walk::Unsure;
            } else if !is_within(cell, size) {
                // A ray that leaves at a shallow angle stays near the cells along the map's side.
                let across =
                    if is_within([0, cell[1]], size) { self.direction.x } else { self.direction.y };
                return if across.vabs() > 4.0 * clearance { Walk::Clear } else { Walk::Unsure };
            }
            match map.cells.surroundings(cell) {
                Surroundings::Leaf(leaf) if steps > 0 || leaf.tile_of(cell) == EMPTY => {
                    match self.cross_leaf(map, leaf, &mut cell, &mut corners, clearance) {
                        Walk::Clear => {}
                        end => return end,
                    }
                }
                Surroundings::Uniform { tile: EMPTY, width } => {
                    cell = self.cross_void(cell, width, size);
                    corners.ahead = self.corner_ahead(cell);
                }
                _ => return Walk::Unsure,
            }
        }
    }

    /// As [`Corners::ahead`].
    #[inline(always)]
    fn corner_ahead(&self, cell: Cell) -> i64 {
        let [right, up] = self.step;
        let ahead = corner_of([cell[0] + i32::from(right > 0), cell[1] + i32::from(up > 0)]);
        fixed(self.direction.cross(ahead - self.start) * f64::from(right * up))
    }

    /// The cell after an empty block. The cells around such a block are empty too, so rounding is harmless.
    #[inline(always)]
    fn cross_void(&self, cell: Cell, width: i32, size: Cell) -> Cell {
        let [x, y] = [0, 1].map(
            #[inline(always)]
            |axis| {
                let first = cell[axis] & -width;
                if self.step[axis] > 0 { (first + width).min(size[axis]) - 1 } else { first }
            },
        );
        let border = corner_of([x + i32::from(self.step[0] > 0), y + i32::from(self.step[1] > 0)]);
        let (gap, speed) = ((border - self.start).vabs(), self.direction.vabs());
        // It never goes back, so that the walk ends.
        let between = |at: f64, a: i32, b: i32| (at as i32).clamp(a.min(b), a.max(b));
        if (gap.x * speed.y <= gap.y * speed.x) & (speed.x > 0.0) {
            [
                x + self.step[0],
                between(self.start.y + self.direction.y * (gap.x / speed.x), cell[1], y),
            ]
        } else {
            [
                between(self.start.x + self.direction.x * (gap.y / speed.y), cell[0], x),
                y + self.step[1],
            ]
        }
    }

    /// Moves on to the first cell beyond a leaf, if the way is clear.
    #[inline(always)]
    fn cross_leaf<T: Real>(
        &self,
        map: &Inner<T>,
        leaf: &Leaf,
        cell: &mut Cell,
        corners: &mut Corners,
        clearance: f64,
    ) -> Walk<Entered<T>> {
        // One number holds the column, the row and the index in the leaf, a byte each, so that one sum
        // makes a step. The first two count from 8, and so lose that bit as they leave.
        let pack = |[x, y]: Cell| x + (y << 8) + ((x + 8 * y) << 16);
        let (origin, inside) = ([(cell[0] & !7) - 8, (cell[1] & !7) - 8], 0x808);
        let unpack = |place: i32| [origin[0] + (place & 0xff), origin[1] + (place >> 8 & 0xff)];
        let mut place = pack([cell[0] & 7, cell[1] & 7]) + inside;
        let (to_right, to_top) = (pack([self.step[0], 0]), pack([0, self.step[1]]));
        let (Corners { mut ahead, run, rise }, near) = (*corners, fixed(clearance));
        while place & inside == inside {
            let around = Neighbourhood { leaf, index: (place >> 16) as usize % 64 };
            if leaf.on_boundary.0 >> around.index & 1 != 0 {
                let end = match around.tile([0, 0]) {
                    // The ray was clear of the ends of the side that it came in by. The sides of a
                    // square go counter-clockwise from the bottom.
                    SOLID => {
                        let side = select_unpredictable(
                            ahead < run - rise,
                            2 + self.step[0],
                            1 - self.step[1],
                        );
                        entered(map, unpack(place), &map.palette.sides(SOLID)[side as usize])
                    }
                    tile => { *self }.enter(map, unpack(place), tile, clearance),
                };
                if !matches!(end, Walk::Clear) {
                    return end;
                }
            }
            // The side that the ray leaves by has the corner ahead at one end, and this at the other.
            let goes_right = ahead > 0;
            let other_end = select_unpredictable(goes_right, run - ahead, rise + ahead);
            if ahead.abs().min(other_end) <= near
                && is_near_tile(around, self.step, Corners { ahead, run, rise }, near)
            {
                return Walk::Unsure;
            }
            ahead += select_unpredictable(goes_right, -rise, run);
            place += select_unpredictable(goes_right, to_right, to_top);
        }
        (*cell, corners.ahead) = (unpack(place), ahead);
        Walk::Clear
    }

    /// Where the ray enters any tile in a cell.
    #[inline(never)]
    fn enter<T: Real>(
        &self,
        map: &Inner<T>,
        cell: Cell,
        tile: u8,
        clearance: f64,
    ) -> Walk<Entered<T>> {
        let (sides, offset) = (map.palette.sides(tile), corner_of(cell) - self.start);
        let aside = |at: Vec2<f64>| self.direction.cross(offset + at);
        let is_entered = |side: &Side<T>| {
            (aside(side.start) > 0.0) != (aside(side.end) > 0.0)
                && side.normal.cast().dot(self.direction.times(map.lines.cell_size)) < 0.0
        };
        match sides.iter().position(is_entered) {
            _ if sides.iter().any(|side| aside(side.start).vabs() <= clearance) => Walk::Unsure,
            None => Walk::Clear,
            // A ray passes the back of a one-way tile, but it is not clear of that.
            Some(1) if map.palette.is_one_way(tile) => Walk::Unsure,
            Some(index) => entered(map, cell, &sides[index]),
        }
    }
}

#[inline(always)]
fn entered<T: Real>(map: &Inner<T>, cell: Cell, side: &Side<T>) -> Walk<Entered<T>> {
    let part = (cell[1] * map.cells.size[0] + cell[0]) as u32;
    Walk::Hit(Entered { vertex: map.lines.point(cell, side.start), normal: side.normal, part })
}

/// Whether a tile touches one of those corners of a cell that the ray passes `near`.
#[cold]
fn is_near_tile(
    around: Neighbourhood,
    [right, up]: Cell,
    Corners { ahead, run, rise }: Corners,
    near: i64,
) -> bool {
    let has_tile =
        |[x, y]: Cell| [[x, 0], [0, y], [x, y], [0, 0]].iter().any(|&it| around.tile(it) != EMPTY);
    (ahead.abs() <= near && has_tile([right, up]))
        || (run - ahead <= near && has_tile([right, -up]))
        || (rise + ahead <= near && has_tile([-right, up]))
}
