//! Signed distance, sampled on a grid.

use alloc::vec;
use alloc::vec::Vec;

use nalgebra::Vector2;

use super::distance_transform::for_each_squared_distance;
use super::free_space::{FreeSpaceBoundary, SEAM_WIDTH};
use super::{Grid, OccupancyGrid, Scene};
use crate::convex::Convex;
use crate::math::{IntoPoint, Lanes, Real, Vec2, check, tolerance};

/// Roundings by which a sample of a distance field may be off.
const SAMPLE_ERROR: f64 = 32.0;

/// The signed distance to a set of obstacles, sampled at the centre of each cell of a grid.
///
/// It is positive in free space. Inside obstacles it is minus the distance to free space, so
/// seams and overlaps leave no trace. With nothing to measure to, its size is [`Real::RANGE`].
///
/// ```
/// use narrowphase::planning::{DistanceField, Grid, Scene};
/// use narrowphase::prelude::*;
///
/// let scene = Scene::new([(Circle::new(1.0)?, Pose::IDENTITY)])?;
/// let field = DistanceField::new(&scene, Grid::new([-4.0, -4.0], 0.1, [80, 80])?);
/// assert!((1.99..2.01).contains(&field.distance([3.0, 0.0]).unwrap()));
/// assert!((1.9..=2.0).contains(&field.clearance_bound([3.0, 0.0])));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceField<T: Real> {
    grid: Grid<T>,
    values: Vec<T>,
    error_bound: T,
}

impl<T: Real> DistanceField<T> {
    /// The field of a scene. Obstacles outside the grid count too, but only those that are near
    /// a sample take any time.
    ///
    /// Samples are within [`error_bound`](Self::error_bound) of the truth. For those inside an
    /// obstacle, a gap narrower than that counts as closed, and a curved side may count as up to a
    /// thousandth of a cell, or a millionth of its shape's size, farther out.
    pub fn new(scene: &Scene<T>, grid: Grid<T>) -> Self {
        let mut boundary = FreeSpaceBoundary::new(scene, grid);
        let scale = grid.aabb().scale() + scene.scale();
        let widest_seam = scene.greatest(|shape, _| shape.seam);
        // A sample on a seam may round to just outside both of its sides.
        let seam = tolerance::roundings(SEAM_WIDTH, scale);
        let sample = |cell| {
            let center = grid.exact_center(cell).cast();
            let gap = scene.distance_to(center);
            let is_free =
                gap > seam && (gap > widest_seam || !scene.touches(&Convex::point(center)));
            let value = if is_free { gap } else { T::ZERO - boundary.distance_to(center) };
            value.vclamp(-T::RANGE, T::RANGE)
        };
        let values = grid.cells().map(sample).collect();
        Self { grid, values, error_bound: tolerance::roundings(SAMPLE_ERROR, scale) }
    }

    /// The field of the occupied cells as solid squares, exactly and in linear time.
    ///
    /// All is free outside the grid.
    pub fn from_occupancy(occupancy: &OccupancyGrid<T>) -> Self {
        let OccupancyGrid { grid, ref occupied } = *occupancy;
        let half_cell = 0.5 * grid.cell_size().widen();
        let mut values = vec![T::RANGE; occupied.len()];
        for_each_squared_distance(occupied, grid.size()[0], |index, square| {
            if let Some(square) = square {
                let distance = T::of((square as f64).vsqrt() * half_cell);
                values[index] = if occupied[index] { -distance } else { distance };
            }
        });
        let error_bound = tolerance::roundings(SAMPLE_ERROR, grid.aabb().scale());
        Self { grid, values, error_bound }
    }

    /// Where the samples are.
    pub fn grid(&self) -> &Grid<T> {
        &self.grid
    }

    /// The samples, row by row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The sample at the centre of a cell; `None` outside the grid.
    pub fn value(&self, cell: [usize; 2]) -> Option<T> {
        Some(self.values[self.grid.index(cell)?])
    }

    /// How far rounding may have put a sample off: 32 epsilons of the coordinates involved.
    pub fn error_bound(&self) -> T {
        self.error_bound
    }

    /// The distance at a point, interpolated bilinearly; `None` outside the grid.
    ///
    /// Between samples it is off by at most 0.71 cells. The outermost half cell is extrapolated,
    /// and off by at most 2.3.
    pub fn distance(&self, point: impl IntoPoint<T>) -> Option<T> {
        let BilinearCell { values: [low, high], fraction } =
            self.bilinear_cell(point.into_vec2())?;
        Some(T::of(lerp([lerp(low, fraction.x), lerp(high, fraction.x)], fraction.y)))
    }

    /// The gradient of [`distance`](Self::distance), which points away from the nearest obstacle.
    ///
    /// Its length is near 1, but falls toward 0 where two obstacles are equally near.
    pub fn gradient(&self, point: impl IntoPoint<T>) -> Option<Vector2<T>> {
        let BilinearCell { values: [low, high], fraction } =
            self.bilinear_cell(point.into_vec2())?;
        let along_x = lerp([low[1] - low[0], high[1] - high[0]], fraction.y);
        let along_y = lerp([high[0] - low[0], high[1] - low[1]], fraction.x);
        Some((Vec2::new(along_x, along_y) * self.grid.cell_size().widen().recip()).cast().vector())
    }

    /// A distance that the nearest obstacle is sure to be at or beyond; 0 if there is no such room.
    ///
    /// Within the grid it is at most 1.42 cells short, rounding aside. It holds outside it too.
    pub fn clearance_bound(&self, point: impl IntoPoint<T>) -> T {
        let point = point.into_vec2();
        let [columns, rows] = self.samples_around(self.grid.to_cells(point));
        let mut bound = 0.0;
        // Distance changes no faster than position does.
        for cell in rows.into_iter().flat_map(|row| columns.map(|column| [column, row])) {
            let offset = point.cast() - self.grid.exact_center(cell);
            bound = (self.sample(cell) - offset.length()).vmax(bound);
        }
        check::allowance(T::of(bound) - self.error_bound)
    }

    /// The cells whose centres are within `radius` of an obstacle. NaN and negative count as 0.
    ///
    /// Add 0.71 cells to the radius to cover every point of a cell, not only its centre.
    pub fn inflated(&self, radius: T) -> OccupancyGrid<T> {
        let radius = check::allowance(radius);
        let occupied = self.values.iter().map(|&value| value <= radius).collect();
        OccupancyGrid { grid: self.grid, occupied }
    }

    fn sample(&self, [column, row]: [usize; 2]) -> f64 {
        self.values[row * self.grid.size()[0] + column].widen()
    }

    /// The two nearest columns and the two nearest rows of samples, to a position in cells.
    fn samples_around(&self, position: Vec2<f64>) -> [[usize; 2]; 2] {
        let pair = |position: f64, count: usize| {
            let first = ((position - 0.5) as usize).min(count.saturating_sub(2));
            [first, (first + 1).min(count - 1)]
        };
        let [columns, rows] = self.grid.size();
        [pair(position.x, columns), pair(position.y, rows)]
    }

    fn bilinear_cell(&self, point: Vec2<T>) -> Option<BilinearCell> {
        self.grid.aabb().contains_point(point).then(|| {
            let position = self.grid.to_cells(point);
            let [columns, rows] = self.samples_around(position);
            BilinearCell {
                values: rows.map(|row| columns.map(|column| self.sample([column, row]))),
                fraction: position - Vec2::new(columns[0] as f64 + 0.5, rows[0] as f64 + 0.5),
            }
        })
    }
}

/// The four samples around a point, by row, and how far across them the point is.
struct BilinearCell {
    values: [[f64; 2]; 2],
    fraction: Vec2<f64>,
}

fn lerp([from, to]: [f64; 2], fraction: f64) -> f64 {
    from + (to - from) * fraction
}
