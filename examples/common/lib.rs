//! A small solver, pictures, a platformer's level, and scenes to time.

pub mod boxes;
pub mod drawing;
pub mod level;
pub mod scan;
pub mod solver;
