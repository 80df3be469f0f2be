//! The queries when a shape is concave. They read its boundary and its inside, never its parts.

mod buried;
mod cleanup;
mod contacts;
mod convex_contact;
mod depth;
mod edge_pair;
mod flat_side;
mod nearby;
mod nearest;
mod ray;
mod separation;
mod solid_pair;
mod sweep;

pub(crate) use cleanup::{Contacts, PartContact};
pub(crate) use contacts::{contacts, warm_contacts};
pub(crate) use nearby::Nearby;
pub(crate) use nearest::project;
pub(crate) use ray::{cast_ray, ray_crossings};
pub(crate) use separation::{contact, distance};
pub(crate) use solid_pair::SolidPair;
pub(crate) use sweep::{Sweep, sweep};
