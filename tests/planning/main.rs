//! Minkowski sums, configuration space, distance fields and the checks for planners.

mod arcs;
mod blobs;
mod clearance;
mod distance_field;
mod edits;
mod maps;
mod minkowski;
mod scene;
mod setting;
