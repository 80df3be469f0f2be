//! A convex shape as the algorithms see it: a core, a radius and a pose.

mod core;
mod edge;
mod enclosing;
mod perimeter;
mod placed;
mod polygon;
mod rim;
mod small_polygon;
mod support_map;

pub(crate) use self::core::ellipse_support;
pub(crate) use edge::{Edge, IndexedEdge};
pub(crate) use enclosing::{FINEST_CURVE, enclosing_core, enclosing_polygon, local_corners};
pub(crate) use perimeter::Perimeter;
pub use placed::BoundingCircle;
pub(crate) use placed::Convex;
pub(crate) use polygon::{PolygonCore, pseudo_angle};
pub(crate) use rim::{Chord, Rim, Tangent};
pub(crate) use small_polygon::{SmallPolygon, first_lanes};
pub use support_map::{Core, SupportEdge, SupportMap};
pub(crate) use support_map::{Image, Kind, Private};
