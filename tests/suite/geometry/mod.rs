//! The exact geometry on lists of points.

mod decomposition;
mod hull;
mod outlines;
