//! The public shapes.

mod adaptors;
mod any;
mod concave;
mod convex_polygon;
mod ellipse;
mod half_plane;
mod mass;
mod outline;
mod placed;
mod primitives;
mod scale;
mod stretched;

pub use adaptors::{Posed, Reflected, Sum, Swept};
pub use any::{CustomShape, Shape};
#[cfg(feature = "union")]
pub use concave::MultiPolygon;
pub(crate) use concave::{
    Backing, BoundaryEdge, Concave, Corner, EdgeSpan, Exposed, Owner, Solid, Traits, Walk, is_flat,
};
pub use concave::{Chain, Compound, CompoundPart, MAX_PARTS, Polygon, Sides, Tile, TileMap};
#[cfg(feature = "serde")]
pub(crate) use concave::{MAX_TILE_VERTICES, MAX_TILES};
pub use convex_polygon::ConvexPolygon;
pub use ellipse::Ellipse;
pub use half_plane::HalfPlane;
pub use mass::MassProperties;
#[cfg(feature = "union")]
pub(crate) use outline::outline_of;
pub(crate) use outline::{Tracing, trace};
pub(crate) use placed::ShapeRef;
pub use placed::{Place, Placed};
pub use primitives::{Capsule, Circle, Point, Rectangle, Segment};
pub use stretched::Stretched;
