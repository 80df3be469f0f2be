//! A made-up laser scan of an office floor, for the planning benchmarks.

use fastrand::Rng;
use narrowphase::planning::{Grid, OccupancyGrid};

const CELL: f32 = 0.05;
const ROOM: [f32; 2] = [6.0, 5.0];
const DOOR: f32 = 1.2;

/// The angle between the building and the grid.
const SKEW: f32 = 0.12;

/// Rooms with ragged walls, doors and the legs of furniture. One room in eleven was never seen, and
/// is occupied all over.
pub fn office(size: [usize; 2]) -> OccupancyGrid<f32> {
    let (grid, mut rng) = (Grid::new([0.0, 0.0], CELL, size).unwrap(), Rng::with_seed(1));
    let (sin, cos) = SKEW.sin_cos();
    let is_occupied = |cell| {
        let center = grid.center(cell);
        let place = [cos * center.x + sin * center.y, cos * center.y - sin * center.x];
        let [column, row] = [0, 1].map(|axis| place[axis].div_euclid(ROOM[axis]) as i32);
        let from_middle =
            [0, 1].map(|axis| (place[axis].rem_euclid(ROOM[axis]) - ROOM[axis] / 2.0).abs());
        let half_wall = CELL * (0.6 + rng.f32());
        let is_wall = |axis: usize| {
            ROOM[axis] / 2.0 - from_middle[axis] < half_wall && from_middle[1 - axis] > DOOR / 2.0
        };
        (3 * column + 5 * row).rem_euclid(11) == 7 || is_wall(0) || is_wall(1) || rng.f32() < 5e-4
    };
    OccupancyGrid::new(grid, grid.cells().map(is_occupied)).unwrap()
}
