//! Tile maps, multi-polygons and unions, against judges that know only cells, rings and the edits made.

mod judge;
#[cfg(feature = "union")]
mod multi_polygon;
mod tile_map;
#[cfg(feature = "union")]
mod union;
mod world;
