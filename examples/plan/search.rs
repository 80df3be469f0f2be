//! A* over the cells and headings of a configuration space, for a robot that can move any way.
//!
//! A cell is free only if all of it is, at all the headings of its slice. So every step to a free
//! neighbour is safe, and so is every turn on the spot.

use anyhow::{Context, ensure};
use narrowphase::planning::{ConfigurationSpace, Coverage, Grid, OccupancyGrid};
use narrowphase::prelude::*;
use pathfinding::prelude::{astar, dijkstra_all};

/// The most cells of all headings together. Each takes a byte.
const MAX_STATES: usize = 1 << 30;

/// The most states that a search looks at.
const MAX_VISITS: usize = 5_000_000;

/// The costs of a step along a row, of a diagonal one, and of a turn to the next heading.
const STRAIGHT: u32 = 10;
const DIAGONAL: u32 = 14;
const TURN: u32 = 15;

type Cell = [usize; 2];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    cell: Cell,
    slice: usize,
}

pub struct Lattice<'a> {
    space: &'a ConfigurationSpace<f64>,
    grid: Grid<f64>,
    /// By slice.
    blocked: Vec<OccupancyGrid<f64>>,
}

impl<'a> Lattice<'a> {
    pub fn new(space: &'a ConfigurationSpace<f64>, grid: Grid<f64>) -> anyhow::Result<Self> {
        ensure!(
            grid.cells().len() <= MAX_STATES / space.slices().len(),
            "there are over {MAX_STATES} states to search; raise --step or lower --headings"
        );
        Ok(Self { space, grid, blocked: space.occupancies(grid, Coverage::WholeCell).collect() })
    }

    /// The cells that are blocked at the heading of a pose.
    pub fn blocked_at(&self, pose: Pose<f64>) -> &OccupancyGrid<f64> {
        &self.blocked[self.space.slice_index(pose)]
    }

    /// The poses from the start to the goal, both included.
    pub fn search(&self, start: Pose<f64>, goal: Pose<f64>) -> anyhow::Result<Vec<Pose<f64>>> {
        let (first, last) = (self.state("start", start)?, self.state("goal", goal)?);
        let count = self.blocked.len();

        // The search is guided by the distances that a robot would travel if it could turn anywhere.
        let mut is_open = vec![false; self.grid.cells().len()];
        for blocked in &self.blocked {
            is_open
                .iter_mut()
                .zip(blocked.values())
                .for_each(|(is_open, is_blocked)| *is_open |= !is_blocked);
        }
        let is_open =
            |&([column, row], _): &(Cell, u32)| is_open[row * self.grid.size()[0] + column];
        let mut distances = dijkstra_all(&last.cell, |&cell| self.neighbours(cell).filter(is_open));
        distances.insert(last.cell, (last.cell, 0));
        let no_path = "there is no path; try a smaller robot, a smaller --step or more --headings";
        ensure!(distances.contains_key(&first.cell), no_path);
        // Overrating the distance gives up the shortest path for a much quicker search.
        let estimate = |state: &State| distances[&state.cell].1 * 5 / 4;

        let mut visits = 0;
        let successors = |&from: &State| {
            visits += 1;
            let steps =
                self.neighbours(from.cell).map(move |(cell, cost)| (State { cell, ..from }, cost));
            let turns = [1, count - 1]
                .map(|turn| (State { slice: (from.slice + turn) % count, ..from }, TURN));
            steps.chain(turns).filter(move |&(to, _)| visits <= MAX_VISITS && self.is_free(to))
        };
        let found = astar(&first, successors, estimate, |&state| state == last);
        ensure!(
            found.is_some() || visits <= MAX_VISITS,
            "no path was found in {MAX_VISITS} states; raise --step or lower --headings"
        );
        let pose = |state: &State| {
            Pose::new(self.grid.center(state.cell), self.space.heading(state.slice))
        };
        let poses: Vec<_> = found.context(no_path)?.0.iter().map(pose).collect::<Result<_, _>>()?;
        Ok([&[start], &poses[..], &[goal]].concat())
    }

    fn state(&self, name: &str, pose: Pose<f64>) -> anyhow::Result<State> {
        let slice = self.space.slice_index(pose);
        let state = self.grid.cell_at(pose.translation()).map(|cell| State { cell, slice });
        state.filter(|&state| self.is_free(state)).with_context(|| {
            format!("the {name} is too near an obstacle; try a smaller --step or more --headings")
        })
    }

    fn is_free(&self, state: State) -> bool {
        self.blocked[state.slice].is_occupied(state.cell) == Some(false)
    }

    fn neighbours(&self, [column, row]: Cell) -> impl Iterator<Item = (Cell, u32)> + use<> {
        let [columns, rows] = self.grid.size();
        let offsets = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
        offsets.into_iter().filter_map(move |[x, y]| {
            let cell = [column.checked_add_signed(x)?, row.checked_add_signed(y)?];
            let cost = if x * y == 0 { STRAIGHT } else { DIAGONAL };
            (cell[0] < columns && cell[1] < rows).then_some((cell, cost))
        })
    }
}
