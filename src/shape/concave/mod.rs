//! Concave shapes. Each is one [`Solid`] with a boundary, however it was put together.

mod boundary;
mod chain;
mod compound;
mod exposed;
mod polygon;
mod solid;
mod tile_map;

pub(crate) use boundary::{Backing, BoundaryEdge, Corner, Owner};
pub use chain::{Chain, Sides};
pub use compound::{Compound, CompoundPart};
pub use polygon::Polygon;
pub(crate) use solid::{Concave, Solid};
pub use tile_map::TileMap;

/// The most parts that a compound, or cells that a tile map, may have.
pub const MAX_PARTS: usize = 1 << 24;
