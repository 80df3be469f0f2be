//! The cells of a tile map, as a tree of blocks of eight by eight that clones share.
//!
//! A block of one kind of cell takes no memory, and a change copies only the blocks above its cell.
//! Each block knows which of its children hold some of the boundary, so a search skips the rest.

use alloc::sync::Arc;
use core::array;
use core::hint::select_unpredictable;
use core::ops::Range;

use crate::math::rows::each_bit;

/// The tile of an empty cell, and of all that is outside the map.
pub(super) const EMPTY: u8 = 0;
/// The tile that fills its cell.
pub(super) const SOLID: u8 = 1;

/// A column and a row.
pub(super) type Cell = [i32; 2];

/// The cells from `min` up to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CellRange {
    pub(super) min: Cell,
    pub(super) max: Cell,
}

impl CellRange {
    fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }
}

/// Some of a block's 64 children: bit `8 * row + column` stands for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Children(pub(super) u64);

impl Children {
    /// The lowest bit of each row.
    const FIRST_COLUMN: u64 = u64::MAX / 0xff;

    /// The children in these columns and rows, which may reach outside the block.
    #[inline]
    fn within(CellRange { min, max }: CellRange) -> Self {
        let first =
            |count: i32, width: u32| !u64::MAX.unbounded_shl(width * count.clamp(0, 8) as u32);
        let between = |axis: usize, width| first(max[axis] + 1, width) & !first(min[axis], width);
        Self((between(0, 1) * Self::FIRST_COLUMN) & between(1, 8))
    }

    /// The columns and rows that the children span. There is at least one.
    #[inline]
    fn range(self) -> CellRange {
        let columns =
            [32, 16, 8].into_iter().fold(self.0, |bits, shift| bits | bits >> shift) as u8;
        CellRange {
            min: [columns.trailing_zeros(), self.0.trailing_zeros() / 8].map(|at| at as i32),
            max: [columns.ilog2(), self.0.ilog2() / 8].map(|at| at as i32),
        }
    }

    /// Two or more children, parted across their longer extent.
    #[inline]
    pub(super) fn halves(self) -> [Self; 2] {
        let mut low = self.range();
        let axis = usize::from(low.max[1] - low.min[1] > low.max[0] - low.min[0]);
        low.max[axis] = (low.min[axis] + low.max[axis]) / 2;
        let low = Self::within(low).0;
        [Self(self.0 & low), Self(self.0 & !low)]
    }

    #[inline]
    pub(super) fn indices(self) -> impl Iterator<Item = usize> {
        each_bit(self.0)
    }

    #[inline]
    pub(super) fn is_several(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    /// The least index, or the greatest if `is_reversed`. There is at least one.
    #[inline]
    pub(super) fn first(self, is_reversed: bool) -> usize {
        select_unpredictable(is_reversed, self.0.leading_zeros() ^ 63, self.0.trailing_zeros())
            as usize
            % 64
    }

    /// Takes out those that share a row with this one.
    #[inline]
    pub(super) fn take_row_of(&mut self, index: usize) -> Self {
        let row = self.0 & 0xff << (index / 8 * 8);
        self.0 ^= row;
        Self(row)
    }
}

/// Where a block is in the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Area {
    /// Its first cell.
    pub(super) origin: Cell,
    /// Each of its children is `1 << shift` cells wide.
    shift: u32,
}

impl Area {
    #[inline]
    pub(super) fn child(self, index: usize) -> Self {
        let step = [index % 8, index / 8].map(|at| (at as i32) << self.shift);
        let origin = [self.origin[0] + step[0], self.origin[1] + step[1]];
        Self { origin, shift: self.shift.saturating_sub(3) }
    }

    /// The children that hold any of these cells.
    #[inline]
    pub(super) fn children_in(self, cells: CellRange) -> Children {
        let child = |cell: Cell| [0, 1].map(|axis| (cell[axis] - self.origin[axis]) >> self.shift);
        Children::within(CellRange { min: child(cells.min), max: child(cells.max) })
    }

    #[inline]
    pub(super) fn cells_of_child(self, index: usize) -> CellRange {
        let min = self.child(index).origin;
        CellRange { min, max: min.map(|at| at + (1 << self.shift) - 1) }
    }

    /// The cells that some children span. There is at least one.
    #[inline]
    pub(super) fn cells_of(self, children: Children) -> CellRange {
        let CellRange { min, max } = children.range();
        CellRange {
            min: [0, 1].map(|axis| self.origin[axis] + (min[axis] << self.shift)),
            max: [0, 1].map(|axis| self.origin[axis] + ((max[axis] + 1) << self.shift) - 1),
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Block {
    /// Its cells and those around it are all [`EMPTY`] or all [`SOLID`].
    Uniform(u8),
    Leaf(Arc<Leaf>),
    Branch(Arc<Branch>),
}

/// Eight by eight cells.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Leaf {
    /// By row, with a copy of the cells around them, so that a leaf alone gives its edges.
    tiles: [[u8; 10]; 10],
    /// The cells that are neither empty nor solid between four solid ones.
    pub(super) on_boundary: Children,
}

/// The tile that all of a leaf's cells and those around it have, if that is empty or solid.
#[inline]
fn uniform_tile(tiles: &[[u8; 10]; 10]) -> Option<u8> {
    let first = tiles[0][0];
    (first <= SOLID && *tiles == [[first; 10]; 10]).then_some(first)
}

impl Leaf {
    fn new(tiles: [[u8; 10]; 10]) -> Self {
        let mut leaf = Self { tiles, on_boundary: Children(0) };
        leaf.mark_boundary(0..8);
        leaf
    }

    /// Brings some rows of [`Leaf::on_boundary`] up to date, with the eight cells of each in one word.
    #[inline]
    fn mark_boundary(&mut self, rows: Range<usize>) {
        const ONES: u64 = Children::FIRST_COLUMN;
        let eight =
            |x: usize, y: usize| u64::from_le_bytes(array::from_fn(|it| self.tiles[y][x + it]));
        // The lowest bit of each byte that is not zero.
        let nonzero = |bytes: u64| (((bytes & (127 * ONES)) + 127 * ONES) | bytes) >> 7 & ONES;
        for row in rows {
            let own = eight(1, row + 1);
            let cross =
                [own, eight(0, row + 1), eight(2, row + 1), eight(1, row), eight(1, row + 2)];
            let not_solid =
                cross.iter().fold(0, |all, bytes| all | bytes ^ (u64::from(SOLID) * ONES));
            // The product gathers those bits in its top byte.
            let bits =
                (nonzero(own) & nonzero(not_solid)).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            self.on_boundary.0 = self.on_boundary.0 & !(0xff << (8 * row)) | bits << (8 * row);
        }
    }

    /// The tile of one of its cells, given in the map's columns and rows.
    #[inline]
    pub(super) fn tile_of(&self, [column, row]: Cell) -> u8 {
        self.tiles[(row & 7) as usize + 1][(column & 7) as usize + 1]
    }
}

/// Eight by eight smaller blocks.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Branch {
    pub(super) children: [Block; 64],
    /// The children with a cell on the boundary.
    pub(super) on_boundary: Children,
    /// What [`Block::summary`] gives.
    summary: Option<Summary>,
}

/// The cells of a block that are on the boundary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Summary {
    pub(super) range: CellRange,
    pub(super) count: u32,
}

/// A cell of a leaf, with the eight around it.
#[derive(Clone, Copy)]
pub(super) struct Neighbourhood<'a> {
    pub(super) leaf: &'a Leaf,
    pub(super) index: usize,
}

impl Neighbourhood<'_> {
    /// The tile at most one step away along each axis.
    #[inline]
    pub(super) fn tile(self, [right, up]: Cell) -> u8 {
        let at = |inner: usize, step: i32| inner + (1 + step) as usize;
        self.leaf.tiles[at(self.index / 8, up)][at(self.index % 8, right)]
    }
}

impl Block {
    /// `None` if no cell is on the boundary.
    #[inline]
    pub(super) fn summary(&self, area: Area) -> Option<Summary> {
        match self {
            Self::Uniform(_) => None,
            Self::Leaf(leaf) => (leaf.on_boundary.0 != 0).then(|| Summary {
                range: area.cells_of(leaf.on_boundary),
                count: leaf.on_boundary.0.count_ones(),
            }),
            Self::Branch(branch) => branch.summary,
        }
    }

    fn leaf(tiles: [[u8; 10]; 10]) -> Self {
        match uniform_tile(&tiles) {
            Some(tile) => Self::Uniform(tile),
            None => Self::Leaf(Arc::new(Leaf::new(tiles))),
        }
    }

    fn branch(children: [Self; 64]) -> Self {
        Self::Branch(Arc::new(Branch { children, on_boundary: Children(0), summary: None }))
    }

    /// Brings a branch up to date with its children.
    fn summarize(&mut self, area: Area) {
        let Self::Branch(branch) = self else { return };
        let Branch { children, on_boundary, summary } = Arc::make_mut(branch);
        if let Self::Uniform(tile) = children[0]
            && children.iter().all(|child| *child == children[0])
        {
            *self = Self::Uniform(tile);
            return;
        }
        (*on_boundary, *summary) = (Children(0), None);
        for (index, child) in children.iter().enumerate() {
            let Some(new) = child.summary(area.child(index)) else { continue };
            on_boundary.0 |= 1 << index;
            *summary = Some(summary.map_or(new, |old| Summary {
                range: old.range.union(new.range),
                count: old.count + new.count,
            }));
        }
    }

    /// Writes the tile into every leaf that holds some of `around`, which is the cell's
    /// neighbourhood within the map. Blocks that no clone shares are changed in place.
    fn set(&mut self, area: Area, cell: Cell, tile: u8, around: CellRange) {
        if let Self::Uniform(old) = *self {
            *self = match area.shift {
                0 => Self::Leaf(Arc::new(Leaf::new([[old; 10]; 10]))),
                _ => Self::branch(array::from_fn(|_| Self::Uniform(old))),
            };
        }
        match self {
            Self::Uniform(_) => {}
            Self::Leaf(leaf) => {
                let leaf = Arc::make_mut(leaf);
                let [x, y] = [0, 1].map(|axis| (cell[axis] - area.origin[axis] + 1) as usize);
                // The rows are those around the cell's, or the nearest three.
                let first = y.clamp(2, 7) - 2;
                leaf.tiles[y][x] = tile;
                leaf.mark_boundary(first..first + 3);
                if leaf.on_boundary.0 == 0
                    && let Some(tile) = uniform_tile(&leaf.tiles)
                {
                    *self = Self::Uniform(tile);
                }
            }
            Self::Branch(branch) => {
                let (branch, mut is_current) = (Arc::make_mut(branch), true);
                for index in area.children_in(around).indices() {
                    let (child, area) = (&mut branch.children[index], area.child(index));
                    let old = child.summary(area);
                    child.set(area, cell, tile, around);
                    is_current &= match (old, child.summary(area), &mut branch.summary) {
                        (Some(old), Some(new), Some(all)) => all.replace(old, new),
                        (old, new, _) => old == new && !matches!(child, Self::Uniform(_)),
                    };
                }
                if !is_current {
                    self.summarize(area);
                }
            }
        }
    }
}

impl Summary {
    /// Takes in a change to one child's summary. It returns false if that may have shrunk the range.
    #[inline]
    fn replace(&mut self, old: Self, new: Self) -> bool {
        *self =
            Self { range: self.range.union(new.range), count: self.count + new.count - old.count };
        let (all, old, new) = (self.range, old.range, new.range);
        let holds = |all: i32, old: i32, new: i32| (old != all) | (new == all);
        (0..2).fold(true, |is_same, it| {
            is_same
                & holds(all.min[it], old.min[it], new.min[it])
                & holds(all.max[it], old.max[it], new.max[it])
        })
    }
}

/// A tile for each cell of a map.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Cells {
    pub(super) root: Block,
    pub(super) area: Area,
    /// The numbers of columns and of rows.
    pub(super) size: [i32; 2],
}

/// A block that has no children.
pub(super) enum Surroundings<'a> {
    Uniform { tile: u8, width: i32 },
    Leaf(&'a Leaf),
}

/// Cells of one row that hold the same tile.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Run {
    pub(super) start: i32,
    pub(super) end: i32,
    pub(super) tile: u8,
}

impl Cells {
    /// `tiles` makes whole rows.
    pub(super) fn new(tiles: &[u8], columns: usize) -> Self {
        let size = [columns, tiles.len() / columns].map(|count| count as i32);
        let shift = (size[0].max(size[1]) - 1).max(1).ilog2() / 3 * 3;
        let area = Area { origin: [0; 2], shift };
        Self { root: build(tiles, size, area), area, size }
    }

    /// The cell is in the map.
    pub(super) fn set(&mut self, cell: Cell, tile: u8) {
        let around = CellRange {
            min: cell.map(|at| at - 1),
            max: [0, 1].map(|axis| (cell[axis] + 1).min(self.size[axis] - 1)),
        };
        self.root.set(self.area, cell, tile, around);
    }

    /// The smallest block that holds a cell of the map.
    #[inline]
    pub(super) fn surroundings(&self, [column, row]: Cell) -> Surroundings<'_> {
        let (mut block, mut shift) = (&self.root, self.area.shift);
        loop {
            match block {
                Block::Uniform(tile) => {
                    return Surroundings::Uniform { tile: *tile, width: 8 << shift };
                }
                Block::Leaf(leaf) => return Surroundings::Leaf(leaf),
                Block::Branch(branch) => {
                    let index = (row >> shift & 7) * 8 + (column >> shift & 7);
                    (block, shift) = (&branch.children[index as usize], shift - 3);
                }
            }
        }
    }

    /// The tile of a cell of the map, and how far along the row its block shows it to go on.
    #[inline]
    pub(super) fn run_from(&self, [column, row]: Cell) -> Run {
        let (tile, end) = match self.surroundings([column, row]) {
            Surroundings::Uniform { tile, width } => (tile, (column | (width - 1)) + 1),
            Surroundings::Leaf(leaf) => (leaf.tile_of([column, row]), column + 1),
        };
        Run { start: column, end: end.min(self.size[0]), tile }
    }

    /// The longest runs of a row, left to right.
    pub(super) fn runs(&self, row: i32) -> impl Iterator<Item = Run> {
        let from = move |column| (column < self.size[0]).then(|| self.run_from([column, row]));
        let mut pieces = core::iter::successors(from(0), move |run| from(run.end)).peekable();
        core::iter::from_fn(move || {
            let mut run = pieces.next()?;
            while let Some(next) = pieces.next_if(|next| next.tile == run.tile) {
                run.end = next.end;
            }
            Some(run)
        })
    }
}

fn build(tiles: &[u8], [columns, rows]: [i32; 2], area: Area) -> Block {
    let [left, bottom] = area.origin;
    if left >= columns || bottom >= rows {
        return Block::Uniform(EMPTY);
    }
    if area.shift > 0 {
        let mut block =
            Block::branch(array::from_fn(|index| build(tiles, [columns, rows], area.child(index))));
        block.summarize(area);
        return block;
    }
    let (mut leaf, start, end) = ([[EMPTY; 10]; 10], (left - 1).max(0), (left + 9).min(columns));
    for row in (bottom - 1).max(0)..(bottom + 9).min(rows) {
        let source = &tiles[(row * columns + start) as usize..(row * columns + end) as usize];
        let target = &mut leaf[(row - bottom + 1) as usize][(start - left + 1) as usize..];
        target[..source.len()].copy_from_slice(source);
    }
    Block::leaf(leaf)
}
