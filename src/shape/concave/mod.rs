//! Shapes made of many convex parts.

mod chain;
mod compound;
mod parts;
mod polygon;
mod tile_map;
mod tree;

pub use chain::{Chain, Sides};
pub use compound::{Compound, CompoundPart};
pub(crate) use parts::{Concave, Part};
pub use polygon::Polygon;
pub use tile_map::TileMap;

/// The most parts that a compound, or cells that a tile map, may have.
pub const MAX_PARTS: usize = 1 << 24;
