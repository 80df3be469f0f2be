//! Tools for motion planners: pose and motion checks, configuration space and distance fields.
//!
//! A [`Scene`] holds fixed obstacles, and a [`Robot`] moves among them. Touching is colliding.

mod checks;
mod distance_transform;
mod field;
mod free_space;
mod grid;
mod obb;
mod part;
mod prefilter;
mod robot;
mod scene;
mod space;

pub use checks::{Clearance, Collision};
pub use field::DistanceField;
pub use grid::{Grid, MAX_CELLS, OccupancyGrid};
pub use robot::Robot;
pub use scene::Scene;
pub use space::{ConfigurationSpace, MAX_SLICES};
