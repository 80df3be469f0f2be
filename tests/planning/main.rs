//! Minkowski sums, configuration space, distance fields and the checks for planners.

mod blobs;
mod distance_field;
mod minkowski;
mod scene;
