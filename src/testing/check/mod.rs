//! The checkers. They measure from vertices and support points, and call none of the queries.

mod cast;
mod contact;
mod distance;
mod fault;
mod gap;
mod judge;
mod manifold;
mod part;
mod precise;
mod support_map;

pub use cast::{HitClaim, check_cast, check_ray};
pub use contact::{Claim, check_contact, check_normal};
pub use distance::{check_distance, check_intersects, check_signed_distance};
pub use fault::Fault;
pub(super) use judge::size_of_pair;
pub use manifold::{ManifoldClaim, check_manifold};
pub use support_map::check_support_map;
