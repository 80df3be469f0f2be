//! The order in which a search goes through the blocks and cells of a tile map.

use super::blocks::{Area, Block, CellRange, Cells, Children, Neighbourhood};
use super::edges::{CellEdges, GridLines};
use crate::bvh::Probe;
use crate::math::{Lanes, Real, Vec2, tolerance};

/// Up to this many cells of a leaf are taken in any order, which costs less than ordering them.
const FEW_CELLS: u32 = 6;

/// Visits the edges that may be within the limit of a probe, and returns the last limit.
pub(super) fn search<T: Real>(cells: &Cells, probe: &Probe<T>, edges: CellEdges<T>) -> T {
    let order = match *probe {
        Probe::Near(_) if edges.limit == T::ZERO => Order::AsStored,
        Probe::Near(_) => Order::NearestFirst,
        Probe::Path { ray, half_size } => {
            Order::Along(Track::new(edges.lines, cells, ray.origin, ray.direction, half_size))
        }
    };
    let window = edges.lines.cells_touching(&probe.region(edges.limit), cells.size);
    let mut search = Search { edges, order, window };
    search.block(&cells.root, cells.area);
    search.edges.limit
}

enum Order {
    /// For the edges that touch a box. Their order does not depend on the box.
    AsStored,
    NearestFirst,
    Along(Track),
}

/// A box that moves in a straight line, in columns and rows.
#[derive(Clone, Copy)]
struct Track {
    start: Vec2<f64>,
    velocity: Vec2<f64>,
    /// The time to cross a column and a row. It is finite, to keep NaN out.
    slowness: Vec2<f64>,
    /// It allows for the rounding of the lines between the cells.
    half_size: Vec2<f64>,
}

impl Track {
    fn new<T: Real>(
        lines: GridLines,
        cells: &Cells,
        start: Vec2<T>,
        velocity: Vec2<T>,
        half_size: Vec2<T>,
    ) -> Self {
        let (start, velocity) = (lines.position(start), lines.position(velocity));
        let size = Vec2::new(cells.size[0].into(), cells.size[1].into());
        let doubt = (start.vabs() + size) * (tolerance::CULLING * T::PRECISION);
        let slowness = velocity.map(|speed| (1.0 / speed).vclamp(f64::MIN, f64::MAX));
        Self { start, velocity, slowness, half_size: lines.position(half_size).vabs() + doubt }
    }

    /// When the box comes to some cells, and when it has left them, along each axis by itself.
    #[inline]
    fn times(&self, CellRange { min, max }: CellRange) -> [Vec2<f64>; 2] {
        let low = Vec2::new(min[0].into(), min[1].into()) - self.half_size;
        let high = Vec2::new((max[0] + 1).into(), (max[1] + 1).into()) + self.half_size;
        let [low, high] = [low, high].map(|side| (side - self.start).times(self.slowness));
        [low.vmin(high), low.vmax(high)]
    }

    /// The first and the last column that the box is in between two times.
    #[inline]
    fn columns(&self, times: [f64; 2], within: CellRange) -> [i32; 2] {
        let [a, b] = times.map(|time| self.start.x + self.velocity.x * time);
        let (first, last) = (f64::from(within.min[0] - 1), f64::from(within.max[0] + 1));
        [a.vmin(b) - self.half_size.x, a.vmax(b) + self.half_size.x]
            .map(|position| position.vclamp(first, last) as i32)
    }
}

struct Search<'a, 'v, T: Real> {
    edges: CellEdges<'a, 'v, T>,
    order: Order,
    /// No cell outside it is within the limit.
    window: CellRange,
}

impl<T: Real> Search<'_, '_, T> {
    fn block(&mut self, block: &Block, area: Area) {
        let on_boundary = match block {
            Block::Uniform(_) => return,
            Block::Leaf(leaf) => leaf.on_boundary,
            Block::Branch(branch) => branch.on_boundary,
        };
        let children = Children(on_boundary.0 & area.children_in(self.window).0);
        match self.order {
            Order::Along(track) if children.is_several() => {
                self.row_by_row(block, area, children, &track)
            }
            Order::NearestFirst => self.by_halves(block, area, children),
            _ => self.as_stored(block, area, children),
        }
    }

    #[inline]
    fn child(&mut self, block: &Block, area: Area, index: usize) {
        match block {
            Block::Uniform(_) => {}
            Block::Leaf(leaf) => {
                self.edges.visit_cell(area.child(index).origin, Neighbourhood { leaf, index })
            }
            Block::Branch(branch) => self.block(&branch.children[index], area.child(index)),
        }
    }

    #[inline]
    fn as_stored(&mut self, block: &Block, area: Area, children: Children) {
        for index in children.indices() {
            if self.edges.limit >= T::ZERO {
                self.child(block, area, index);
            }
        }
    }

    /// Halves the children until few are left, and takes the nearer half first.
    fn by_halves(&mut self, block: &Block, area: Area, children: Children) {
        let is_leaf = matches!(block, Block::Leaf(_));
        if !children.is_several() || (is_leaf && children.0.count_ones() <= FEW_CELLS) {
            return self.as_stored(block, area, children);
        }
        let bound = |half| self.edges.lower_bound(self.edges.lines.bounds(area.cells_of(half)));
        let mut halves = children.halves().map(|half| (bound(half), half));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (bound, half) in halves {
            if self.edges.is_within_limit(bound) {
                self.by_halves(block, area, half);
            }
        }
    }

    /// Takes the rows in the order that the box comes to them, and in each the columns that it crosses.
    fn row_by_row(&mut self, block: &Block, area: Area, mut children: Children, track: &Track) {
        let (goes_left, goes_down) = (track.velocity.x < 0.0, track.velocity.y < 0.0);
        while children.0 != 0 {
            let first = children.first(goes_down);
            let row = children.take_row_of(first);
            let cells = area.cells_of_child(first);
            let ([enter, leave], limit) = (track.times(cells), self.limit());
            if enter.y > limit {
                return;
            }
            let [left, right] =
                track.columns([enter.y.vmax(0.0), leave.y.vclamp(0.0, limit)], self.window);
            let crossed = CellRange { min: [left, cells.min[1]], max: [right, cells.max[1]] };
            let mut crossed = Children(row.0 & area.children_in(crossed).0);
            while crossed.0 != 0 {
                let index = crossed.first(goes_left);
                crossed.0 ^= 1 << index;
                if track.times(area.cells_of_child(index))[0].x.vmax(0.0) > self.limit() {
                    break;
                }
                self.child(block, area, index);
            }
        }
    }

    #[inline]
    fn limit(&self) -> f64 {
        self.edges.limit.vmin(T::GREATEST).widen()
    }
}
