//! [`SupportMap`] and the shapes.

mod adaptors;
mod any;
mod bounds;
mod concave;
mod convex;
mod convex_polygon;
mod core;
mod edge;
mod ellipse;
mod half_plane;
mod mass;
mod placed;
mod primitives;
mod ring;
mod rod;
mod scale;
mod small_polygon;
mod stretched;
mod support_map;

pub use self::core::Core;
pub(crate) use self::core::Kind;
pub use adaptors::{Posed, Reflected, Sum, Swept};
pub(crate) use any::{CLASSES, if_common};
pub use any::{CustomShape, Shape};
pub use bounds::BoundingCircle;
pub use concave::{Chain, Compound, CompoundPart, MAX_PARTS, Polygon, Sides, TileMap};
pub(crate) use concave::{Concave, Part};
pub(crate) use convex::Convex;
pub use convex_polygon::ConvexPolygon;
pub(crate) use convex_polygon::PolygonCore;
pub(crate) use edge::{Edge, LABELS};
pub use ellipse::Ellipse;
pub use half_plane::HalfPlane;
pub use mass::MassProperties;
pub(crate) use placed::ShapeRef;
pub use placed::{Place, Placed};
pub use primitives::{Capsule, Circle, Point, Rectangle, Segment};
pub(crate) use ring::{Discs, Ring};
pub(crate) use rod::Rod;
pub(crate) use small_polygon::SmallPolygon;
#[cfg(feature = "serde")]
pub(crate) use stretched::Linear;
pub use stretched::Stretched;
pub use support_map::{SupportEdge, SupportMap};
