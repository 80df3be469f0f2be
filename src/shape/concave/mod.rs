//! Concave shapes. Each is one [`Solid`] with a boundary, however it was put together.

mod boundary;
mod chain;
mod compound;
mod exposed;
#[cfg(feature = "union")]
mod multi_polygon;
mod polygon;
mod solid;
mod tile_map;

pub(crate) use boundary::{Backing, BoundaryEdge, Corner, Owner};
pub use chain::{Chain, Sides};
pub use compound::{Compound, CompoundPart};
pub(crate) use exposed::{EdgeSpan, Exposed, is_flat};
#[cfg(feature = "union")]
pub use multi_polygon::MultiPolygon;
pub use polygon::Polygon;
pub(crate) use solid::{Concave, Solid, Traits, Walk};
#[cfg(feature = "serde")]
pub(crate) use tile_map::{MAX_TILE_VERTICES, MAX_TILES};
pub use tile_map::{Tile, TileMap};

/// The most parts that a compound, or cells that a tile map, may have.
pub const MAX_PARTS: usize = 1 << 24;
