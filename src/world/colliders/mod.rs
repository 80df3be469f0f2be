//! What a world keeps of its colliders and bodies, and which of them have changed.

mod bodies;
mod bounds;
mod by_slot;
mod filter;
mod list;
mod poses;
mod registry;

pub(crate) use bodies::{Bodies, Member};
pub(crate) use bounds::{Bounds, turning_bounds};
pub(crate) use by_slot::BySlot;
pub(crate) use filter::Exclusions;
#[cfg(feature = "serde")]
pub(crate) use filter::PairSet;
pub(crate) use list::{ColliderList, LEAST_UNCACHED, SLOTS_AHEAD};
pub(crate) use registry::{Change, Registry};
