//! Tools for motion planners: pose and motion checks, configuration space and distance fields.
//!
//! A [`Scene`] holds obstacles, and a [`Robot`] moves among them. Touching is colliding.

mod clearance;
mod distance_transform;
mod edits;
mod field;
mod free_space;
mod grid;
mod layout;
mod leg;
mod lookup;
mod motion;
mod obb;
mod part;
mod prefilter;
mod raster;
mod robot;
mod scene;
mod slice;
mod space;
mod stamp;
mod sweep;

pub use clearance::Clearance;
pub use field::DistanceField;
pub use grid::{Grid, MAX_CELLS, OccupancyGrid};
pub use leg::Leg;
pub use motion::Collision;
pub use raster::Coverage;
pub use robot::Robot;
pub use scene::Scene;
pub use space::{ConfigurationSpace, MAX_SLICES};
