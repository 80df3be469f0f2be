//! The exact Euclidean distance transform in linear time, after Meijster, Roerdink and Hesselink.
//!
//! Their distances are between the centres of cells. Ours run from a centre to the nearest point
//! of a square, so lengths are counted in half cells, where centres are odd and borders even.

use alloc::vec;
use alloc::vec::Vec;

/// Farther than any grid is wide, in half cells, and small enough to square.
const FAR: u32 = 1 << 29;

/// Calls `visit` with each cell's index and its squared distance, in half cells, to the nearest
/// cell of the other kind. Outside the grid all is free; with nothing occupied there is no distance.
pub(super) fn for_each_squared_distance(
    occupied: &[bool],
    columns: usize,
    mut visit: impl FnMut(usize, Option<i64>),
) {
    let heights = vertical_distances(occupied, columns);
    let mut envelope = Envelope::default();
    for (row, (kinds, heights)) in occupied.chunks(columns).zip(heights.chunks(columns)).enumerate()
    {
        // A cell of the other kind hides all beyond it, so each run of like cells stands alone.
        let mut start = 0;
        for run in kinds.chunk_by(|a, b| a == b) {
            let end = start + run.len();
            let height_at = |border: usize| match border {
                0 if !run[0] => heights[0],
                _ if border == columns && !run[0] => heights[columns - 1],
                _ if border == start || border == end => 0,
                _ => heights[border - 1].min(heights[border]),
            };
            envelope.rebuild((start..=end).map(|border| Parabola::new(border, height_at(border))));
            for column in (start..end).rev() {
                let square = envelope.least_at(2 * column as i64 + 1);
                let square = square.min(i64::from(heights[column]).pow(2));
                visit(row * columns + column, (square < i64::from(FAR).pow(2)).then_some(square));
            }
            start = end;
        }
    }
}

/// For each cell, the distance within its column to a cell of the other kind, or [`FAR`].
fn vertical_distances(occupied: &[bool], columns: usize) -> Vec<u32> {
    let step = |heights: &[u32], index: usize, neighbour: Option<usize>| match neighbour {
        Some(neighbour) if occupied[neighbour] == occupied[index] => heights[neighbour] + 2,
        None if !occupied[index] => FAR,
        _ => 1,
    };
    let mut heights = vec![FAR; occupied.len()];
    for index in 0..occupied.len() {
        heights[index] = step(&heights, index, index.checked_sub(columns)).min(FAR);
    }
    for index in (0..occupied.len()).rev() {
        let above = Some(index + columns).filter(|&above| above < occupied.len());
        heights[index] = step(&heights, index, above).min(heights[index]);
    }
    heights
}

/// The squared distance, along a row, to a point at some height over a border between cells.
#[derive(Clone, Copy)]
struct Parabola {
    x: i64,
    height: i64,
}

impl Parabola {
    fn new(border: usize, height: u32) -> Self {
        Self { x: 2 * border as i64, height: height.into() }
    }

    fn at(self, x: i64) -> i64 {
        (x - self.x).pow(2) + self.height.pow(2)
    }

    /// The first x at which this parabola is below one to its left.
    fn overtakes(self, earlier: Self) -> i64 {
        (self.at(0) - earlier.at(0)).div_euclid(2 * (self.x - earlier.x)) + 1
    }
}

/// The parabolas that are the lowest somewhere, left to right, each with the x where that starts.
#[derive(Default)]
struct Envelope(Vec<(i64, Parabola)>);

impl Envelope {
    fn rebuild(&mut self, parabolas: impl Iterator<Item = Parabola>) {
        self.0.clear();
        for parabola in parabolas {
            let start = loop {
                let Some(&(since, last)) = self.0.last() else { break i64::MIN };
                match parabola.overtakes(last) {
                    start if start > since => break start,
                    _ => self.0.pop(),
                };
            };
            self.0.push((start, parabola));
        }
    }

    /// The lowest value at `x`, which must not grow from call to call.
    fn least_at(&mut self, x: i64) -> i64 {
        while self.0.pop_if(|&mut (start, _)| start > x).is_some() {}
        self.0.last().map_or(i64::MAX, |(_, parabola)| parabola.at(x))
    }
}
