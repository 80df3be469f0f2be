//! The queries when a shape is concave. They read its boundary and its inside, never its parts.

mod cleanup;
mod contacts;
mod convex_contact;
mod edge_pair;
mod nearest;
mod ray;
mod solid_pair;
mod sweep;

pub(crate) use cleanup::{Contacts, PartContact};
pub(crate) use contacts::{contact, contacts};
pub(crate) use nearest::{distance, project};
pub(crate) use ray::{cast_ray, ray_crossings};
pub(crate) use solid_pair::SolidPair;
pub(crate) use sweep::{Sweep, sweep};
