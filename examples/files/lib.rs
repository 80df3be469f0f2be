//! The JSON files that the examples `answer` and `replay` read.

pub mod format;
pub mod scene;
