//! Closed forms, SAT and clipping: the fast paths for points, segments, boxes and polygons.
//!
//! A kernel that is generic over [`Lanes`](crate::math::Lanes) serves one pair or a batch of eight.
//! Those for polygons put the sides of one pair in the lanes instead.

pub(crate) mod advance;
mod boundary;
pub(crate) mod boxes;
mod clip;
mod face;
pub(crate) mod half_plane;
pub(crate) mod large;
mod lead;
mod outline;
pub(crate) mod points;
pub(crate) mod rays;
pub(crate) mod sat;
pub(crate) mod segments;
pub(crate) mod solo;
pub(crate) mod swept;

pub(crate) use clip::{Facing, Patch, PatchPoint};
pub(crate) use lead::Lead;

/// How much a caller needs to know about cores that overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overlap {
    /// Only that they do.
    Verdict,
    /// The depth, the normal and the witness points.
    Depth,
}
