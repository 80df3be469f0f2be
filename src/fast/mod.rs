//! Closed forms, SAT and clipping: the fast paths for points, segments, boxes and polygons.
//!
//! A kernel that is generic over [`Lanes`](crate::math::Lanes) serves one pair or a batch of eight.
//! SAT on polygons puts the edges of one pair in the lanes instead. A kernel that meets a case it
//! cannot settle says so, and its caller turns to GJK.

pub(crate) mod advance;
pub(crate) mod boxes;
pub(crate) mod clip;
pub(crate) mod landing;
pub(crate) mod points;
pub(crate) mod rays;
pub(crate) mod reference_edge;
pub(crate) mod sat;
pub(crate) mod segments;
pub(crate) mod shared_area;
pub(crate) mod splat;
pub(crate) mod swept;
